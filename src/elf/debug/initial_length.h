// DWARF's "initial length", with which every unit, list and index starts. It gives the size of what
// follows, and tells whether the offsets in that have 4 bytes or 8 (DWARF 5, section 7.4).
#pragma once

#include "base/reader.h"

// In the 64-bit format, the length has 8 bytes and comes after this word.
#define DWARF64_ESCAPE UINT32_MAX

static inline u64 read_initial_length(Reader *reader, u32 *offset_size) {
  u64 size = read_fixed(reader, 4);
  *offset_size = size == DWARF64_ESCAPE ? 8 : 4;
  return size == DWARF64_ESCAPE ? read_fixed(reader, 8) : size;
}

// Reads an initial length, and returns a reader for the bytes that it covers.
static inline Reader read_block(Reader *reader, u32 *offset_size) {
  return (Reader){.rest = read_part(reader, read_initial_length(reader, offset_size))};
}
