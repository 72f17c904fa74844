// Hashing, by xxHash's XXH3.
#pragma once

#include "base/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

// XXH3 takes longer texts in stripes, for which `digest` has wider instructions.
enum { LONGEST_SHORT_TEXT = 240 };

static inline u32 hash_text(Text text) {
  return text.size > LONGEST_SHORT_TEXT ? digest((Bytes){(const u8 *)text.data, text.size}, 0).low
                                        : XXH3_64bits(text.data, text.size);
}
