// ELF classes: the differences between ELF32 and ELF64, and between REL and RELA relocations.
//
// The two classes have the same records, with fields of different sizes and sometimes in a
// different order. So that the linker is written only once, weld works on ELF64's records
// throughout. It uses those in place. It *widens* ELF32's records as it reads them, and *narrows*
// them again as it writes.
#pragma once

#include "elf/format.h"

typedef enum {
  RECORD_EHDR,
  RECORD_SHDR,
  RECORD_PHDR,
  RECORD_SYM,
  RECORD_RELA,
  RECORD_DYN,
  RECORD_CHDR,
  RECORD_KIND_COUNT,
} RecordKind;

typedef struct {
  u8 word; // The size of an address, in bytes.
  // Whether a relocation holds its own addend (RELA). With REL, the addend is in the bytes that the
  // relocation changes.
  bool is_rela;
  u8 sizes[RECORD_KIND_COUNT]; // The size of each kind of record in a file.
} ElfClass;

extern const ElfClass elf64, elf32, elf32_rel;

// Returns the records in `bytes` as ELF64's. For ELF64 that is `bytes` itself, and not a copy.
const void *widen(const ElfClass *class, RecordKind record, Bytes bytes);

// The same for one section header, where it is needed.
static ALWAYS_INLINE ElfShdr widen_section_header(const Elf32Shdr *header) {
  return (ElfShdr){header->sh_name,      header->sh_type,   header->sh_flags, header->sh_addr,
                   header->sh_offset,    header->sh_size,   header->sh_link,  header->sh_info,
                   header->sh_addralign, header->sh_entsize};
}

// The addend is left as 0. r_info has the type in its low byte, and the symbol in the other three.
static ALWAYS_INLINE ElfRela widen_rel(Elf32Rel rel) {
  return (ElfRela){.r_offset = rel.r_offset, .r_type = rel.r_info & 0xff, .r_sym = rel.r_info >> 8};
}

// Writes `count` ELF64 records to `out`, in the class's own layout.
void narrow(const ElfClass *class, RecordKind record, const void *wide, u64 count, void *out);

static inline bool is_elf64(const ElfClass *class) { return class->word == sizeof(u64); }

static inline void store_word(const ElfClass *class, void *to, u64 value) {
  if (is_elf64(class))
    store64(to, value);
  else
    store32(to, value);
}

static inline u32 reloc_section_type(const ElfClass *class) {
  return class->is_rela ? SHT_RELA : SHT_REL;
}
static inline const char *reloc_prefix(const ElfClass *class) {
  return class->is_rela ? "rela" : "rel";
}
