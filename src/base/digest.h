// A fast 128-bit fingerprint of bulk data. It guards against accident, not against an attacker.
#pragma once

#include "base/types.h"

typedef struct {
  u64 low, high;
} Digest;

Digest digest(Bytes bytes, u64 seed);

// Only for `digest`, which checks that the processor can run it.
Digest digest_with_avx2(Bytes bytes, u64 seed);
