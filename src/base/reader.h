// A bounds-checked reader of numbers and strings from untrusted bytes. Reading past the end gives
// zeros and sets `failed`, so a parser can read a whole record and check for damage once.
#pragma once

#include "base/types.h"

typedef struct {
  Bytes rest;
  bool failed;
} Reader;

static inline Bytes read_part(Reader *reader, u64 size) {
  reader->failed |= size > reader->rest.size;
  Bytes part = {reader->rest.data, min(size, reader->rest.size)};
  reader->rest = (Bytes){part.data + part.size, reader->rest.size - part.size};
  return part;
}

// Reads a little-endian number of up to eight bytes.
static inline u64 read_fixed(Reader *reader, u32 size) {
  u64 value = 0;
  Bytes part = read_part(reader, size);
  memcpy(&value, part.data, part.size);
  return value;
}

// LEB128 stores seven bits in each byte, lowest first, and sets the top bit if more bytes follow.
// For example, 300 is the bytes 0xac 0x02.
static inline u64 read_leb128(Reader *reader, bool is_signed) {
  u64 value = 0, shift = 0, byte;
  do {
    byte = read_fixed(reader, 1);
    value |= shift < 64 ? (byte & 0x7f) << shift : 0;
    shift += 7;
  } while (byte & 0x80);
  return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

static inline u64 read_unsigned(Reader *reader) { return read_leb128(reader, false); }
static inline u64 read_signed(Reader *reader) { return read_leb128(reader, true); }

static inline const char *read_string(Reader *reader) {
  Bytes part = read_part(reader, strnlen((const char *)reader->rest.data, reader->rest.size) + 1);
  return reader->failed ? "" : (const char *)part.data;
}
