// GUIDs, by which ThinLTO knows globals. A GUID is the first 64 bits of the MD5 hash of the name.
#pragma once

#include "base/arena.h"

typedef VEC(u64) Guids;

// GUIDs in increasing order, with no repeats.
typedef struct {
  const u64 *items;
  u32 count;
} GuidSet;

// A static's name is hashed after a `prefix`, which is its source file's name and a separator.
u64 guid_of(Text prefix, Text name);

// Sorts the list in place.
GuidSet make_guid_set(Guids guids);

bool has_guid(GuidSet set, u64 guid);

static inline Bytes bytes_in_set(GuidSet set) {
  return (Bytes){(const u8 *)set.items, set.count * sizeof(u64)};
}
