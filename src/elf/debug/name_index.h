// Reading a name index, which is what .debug_names holds (DWARF 5, section 6.1.1).
//
// A name index tells a debugger which debugging information entries (DIEs) define each name, so
// that it need not read them all. After a header, the index has these tables:
//
//   compilation units   0: at offset 0 of .debug_info    1: at 0x5e
//   local type units    the same, for the units that hold one type each
//   foreign type units  the signatures of the type units that are in .dwo files
//   buckets, hashes     a hash table, which leads to a position in the next two tables
//   string offsets      0: "parse", as an offset in .debug_str    1: "Lexer"
//   entry offsets       0: at offset 0 of the entry pool          1: at 13
//   abbreviations       code 1: DW_TAG_subprogram, with a unit in 1 byte and a DIE's offset in 4
//   entry pool          0: {code 1, unit 0, DIE 0x23} {code 1, unit 1, DIE 0x31} 0    13: ...
//
// So each name has a *series* of entries that ends with a 0, and an entry's abbreviation says which
// attributes it has and in which forms. An index of just one compilation unit leaves the unit out
// of its entries.
#pragma once

#include "base/reader.h"
#include "base/sort.h"

#include <dwarf.h>

// Only recent versions of <dwarf.h> have these.
#define DW_IDX_compile_unit 1
#define DW_IDX_type_unit 2 // The local type units are numbered first, and then the foreign ones.
#define DW_IDX_parent 4

enum { NAME_INDEX_VERSION = 5, MOST_INDEX_ATTRIBUTES = 16 };

typedef enum { UNIT_COMPILATION, UNIT_LOCAL_TYPE, UNIT_FOREIGN_TYPE, UNIT_KIND_COUNT } UnitKind;

typedef struct {
  u16 name, form; // DW_IDX_* and DW_FORM_*.
  u8 size;        // The size of a value, or LEB128_SIZED.
} IndexAttribute;

enum { LEB128_SIZED = UINT8_MAX };

typedef struct {
  u64 tag;
  u32 count;
  IndexAttribute attributes[MOST_INDEX_ATTRIBUTES];
} IndexAbbreviation;

// An array of little-endian numbers.
typedef struct {
  const u8 *data;
  u32 count, item_size;
} IndexTable;

typedef struct {
  u32 offset_size;
  Bytes augmentation; // It names the producer's conventions, as in "LLVM0700".
  IndexTable units[UNIT_KIND_COUNT];
  IndexTable hashes; // It is empty if the index has no hash table.
  IndexTable string_offsets, entry_offsets;
  VEC(IndexAbbreviation) abbreviations;
  KeyedList codes; // Sorted. Each key is a code, and its value is a position in `abbreviations`.
  Bytes entry_pool;
} NameIndex;

// Reads the next index of a section, all but its entries. Returns NULL, or what is wrong with it.
const char *read_name_index(Reader *section, NameIndex *index);

static inline u64 table_item(IndexTable table, u32 position) {
  const u8 *item = table.data + (u64)position * table.item_size;
  return table.item_size == 4 ? load32(item) : load64(item);
}

// Returns NULL if the index does not define the code.
static inline const IndexAbbreviation *find_abbreviation(const NameIndex *index, u64 code) {
  const Keyed *codes = index->codes.items;
  u32 count = index->codes.count;
  // Codes usually count up from 1.
  u32 at =
      code - 1 < count && key_of(codes[code - 1]) == code ? code - 1 : find_key(codes, count, code);
  return at < count && key_of(codes[at]) == code ? &index->abbreviations.items[value_of(codes[at])]
                                                 : NULL;
}

// Returns the bytes of an attribute's value.
static inline Bytes read_attribute(Reader *entries, IndexAttribute attribute) {
  if (attribute.size != LEB128_SIZED)
    return read_part(entries, attribute.size);
  const u8 *start = entries->rest.data;
  read_unsigned(entries);
  return (Bytes){start, entries->rest.data - start};
}

// Decodes what read_attribute has returned.
static inline u64 attribute_number(Bytes value, IndexAttribute attribute) {
  Reader reader = {.rest = value};
  if (attribute.size == LEB128_SIZED)
    return read_unsigned(&reader);
  return value.size == 4 ? load32(value.data) : read_fixed(&reader, min(value.size, 8));
}
