// Hashing, by xxHash's XXH3.
#pragma once

#include "base/types.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static inline u32 hash_text(Text text) { return XXH3_64bits(text.data, text.size); }
