// A map from strings to numbers, for one thread to fill and any to read.
#pragma once

#include "base/types.h"

// A zeroed map is empty. Keys must stay in place.
typedef struct {
  struct MapEntry *entries;
  u32 count, capacity;
} Map;

// The key's value, which starts as 0. The pointer holds until the next call.
u32 *map_slot(Map *map, Text key);

// The key's value, or 0 if it is absent.
u32 map_get(const Map *map, Text key);
