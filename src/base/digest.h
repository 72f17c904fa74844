// A fast 128-bit fingerprint of bulk data. It guards against accident, not against an attacker.
#pragma once

#include "base/types.h"

typedef struct {
  u64 low, high;
} Digest;

Digest digest(Bytes bytes, u64 seed);
