// ELF64's records, for reading and writing in place.
//
// The constants come from <elf.h>. Its structs will not do, because they assume natural alignment
// and an archive aligns its members to two bytes only.
#pragma once

#include "base/types.h"

#include <elf.h>

typedef struct PACKED {
  u8 ident[EI_NIDENT];
  u16 type, machine;
  u32 version;
  u64 entry, segments_offset, sections_offset;
  u32 flags;
  u16 header_size, segment_size, segment_count, section_size, section_count, section_names;
} ElfHeader;

typedef struct PACKED {
  u32 name, type;
  u64 flags, address, offset, size;
  u32 link, info;
  u64 align, entry_size;
} ElfSection;

typedef struct PACKED {
  u32 type, flags;
  u64 offset, address, load_address, file_size, memory_size, align;
} ElfSegment;

typedef struct PACKED {
  u32 name;
  u8 info, other;
  u16 section;
  u64 value, size;
} ElfSymbol;

typedef struct PACKED {
  u64 offset;
  u32 type, symbol;
  i64 addend;
} ElfReloc;

typedef struct PACKED {
  u64 tag, value;
} ElfDynamic;

typedef struct PACKED {
  u32 name_size, data_size, type;
} ElfNote;

typedef struct PACKED {
  u32 type, reserved;
  u64 size, align;
} ElfCompression;

typedef struct PACKED {
  u32 value;
} ElfWord;

typedef struct PACKED {
  u16 value;
} ElfHalf;

typedef struct PACKED {
  u16 format, flags, index, name_count;
  u32 hash, first_name, next;
} ElfVersionDefinition;

typedef struct PACKED {
  u32 name, next;
} ElfVersionName;

typedef struct PACKED {
  u16 format, version_count;
  u32 file, first_version, next;
} ElfVersionedFile;

typedef struct PACKED {
  u32 hash;
  u16 flags, index;
  u32 name, next;
} ElfVersionNeed;

// Values that <elf.h> lacks, at least in older C libraries.
enum {
  VERSION_HIDDEN = 0x8000, // in a symbol's version: not the default one
  SYMBOL_HAS_VARIANT_CALL =
      0x80, // in its `other`: the function does not follow the usual convention
  SECTION_TYPE_CREL = 0x40000014,
  SECTION_TYPE_ADDRESS_SIGNIFICANCE = 0x6fff4c03,
  SECTION_TYPE_DEPENDENT_LIBRARIES = 0x6fff4c04,
  SECTION_TYPE_CALL_GRAPH = 0x6fff4c09,
  SECTION_TYPE_X86_64_UNWIND = 0x70000001,
  SECTION_FLAG_RETAIN = 1 << 21,
  SHF_GNU_MBIND = 1 << 24,
  SECTION_FLAG_LARGE = 1 << 28,
  PT_GNU_MBIND_LO = 0x6474e555,
  PT_GNU_MBIND_NUM = 4096,
  SECTION_INDEX_LARGE_COMMON = 0xff02,
  COMPRESSED_BY_ZSTD = 2,
  SECTION_TYPE_RELR = 19,
  TAG_RELR_SIZE = 35,
  TAG_RELR = 36,
  TAG_RELR_ENTRY = 37,
  TAG_GNU_FLAGS = 0x6ffffdf4,
};

static inline u8 binding_of(const ElfSymbol *symbol) { return ELF64_ST_BIND(symbol->info); }
static inline u8 type_of(const ElfSymbol *symbol) { return ELF64_ST_TYPE(symbol->info); }
static inline u8 visibility_of(const ElfSymbol *symbol) {
  return ELF64_ST_VISIBILITY(symbol->other);
}

static inline bool is_common(const ElfSymbol *symbol) {
  return symbol->section == SHN_COMMON || symbol->section == SECTION_INDEX_LARGE_COMMON;
}

static inline bool is_function(const ElfSymbol *symbol) {
  return type_of(symbol) == STT_FUNC || type_of(symbol) == STT_GNU_IFUNC;
}

// A section's index, for a field of 16 bits. One that is too large stands elsewhere.
static inline u16 narrow_index(u32 index) { return index < SHN_LORESERVE ? index : SHN_XINDEX; }

// The names are in the last section. Counts that are too large for the file's header stand in the
// first section's.
static inline void count_sections(ElfHeader *header, ElfSection *sections, u32 count) {
  header->section_count = count < SHN_LORESERVE ? count : 0;
  header->section_names = narrow_index(count - 1);
  sections[0] = (ElfSection){.size = count < SHN_LORESERVE ? 0 : count,
                             .link = count - 1 < SHN_LORESERVE ? 0 : count - 1};
}
