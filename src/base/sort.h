// A parallel, stable sort of 32-bit values by 32-bit keys.
#pragma once

#include "base/arena.h"

// A key in the high half, and in the low half the value that it carries.
typedef u64 Keyed;
typedef VEC(Keyed) KeyedList;

static inline Keyed keyed(u32 key, u32 value) { return (u64)key << 32 | value; }
static inline u32 key_of(Keyed item) { return item >> 32; }
static inline u32 value_of(Keyed item) { return (u32)item; }

// Returns the sorted items, overwriting the array given. No key may exceed `largest_key`.
Keyed *sort_by_key(Keyed *items, u32 count, u32 largest_key);

// For qsort, which suits many short lists better.
int compare_keyed(const void *a, const void *b);

// In sorted items, the position of the first whose key is at least `key`.
u32 find_key(const Keyed *items, u32 count, u32 key);
