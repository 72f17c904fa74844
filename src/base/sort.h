// A parallel, stable radix sort of 32-bit values by 32-bit keys.
#pragma once

#include "base/arena.h"

// A key in the high half, and in the low half the value that it carries.
typedef u64 Keyed;
typedef VEC(Keyed) KeyedList;

static inline Keyed keyed(u32 key, u32 value) { return (u64)key << 32 | value; }
static inline u32 key_of(Keyed item) { return item >> 32; }
static inline u32 value_of(Keyed item) { return (u32)item; }

// Returns the sorted items, which may be in a new array. The given array is overwritten. No key may
// exceed `largest_key`.
Keyed *sort_by_key(Keyed *items, u32 count, u32 largest_key);

// A comparison function for qsort, which is quicker than sort_by_key on short lists.
int compare_keyed(const void *a, const void *b);

// Sorts a short list of numbers, and removes any repeats.
void sort_ids(IdList *ids);

// Returns the position of the first of the sorted items whose key is at least `key`, or `count`.
u32 find_key(const Keyed *items, u32 count, u32 key);
