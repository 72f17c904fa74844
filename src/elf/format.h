// ELF, the Executable and Linking Format: its records, for reading and writing in place.
//
// One format serves for the linker's input and its output. A file is a relocatable object (ET_REL),
// an executable at a fixed address (ET_EXEC), or a shared library or position-independent
// executable (ET_DYN). It starts with the *ELF header*, which locates two tables:
//
//   ELF header              ElfEhdr
//   program headers         ElfPhdr    one for each segment; an object has none
//   .text     \ segment                code
//   .rodata   /   r-x                  constants
//   .data     \ segment                variables
//   .bss      /   rw-                  variables that start as zero, and take no room in the file
//   .symtab                 ElfSym     symbols
//   .strtab                            their names
//   .shstrtab                          the sections' names
//   section headers         ElfShdr    one for each section
//
// The tables are two views of the same bytes. A *section* is the linker's unit: a named range of
// bytes that is moved as a whole. Those with the flag SHF_ALLOC (*alloc* sections) will be in the
// program's memory, and the others, such as debug information, are only for tools. A *segment* is
// the loader's unit: a run of alloc sections that is mapped with one set of permissions. A linker
// joins input sections into output sections, and groups those into segments.
//
// A *symbol* names a position in a section, or is undefined and so asks for another file's. For
// `extern int counter; int get(void) { return counter; }`, `readelf -s` shows:
//
//   Value  Size  Type    Bind    Vis      Ndx  Name
//       0     7  FUNC    GLOBAL  DEFAULT    1  get        7 bytes at offset 0 of section 1, .text
//       0     0  NOTYPE  GLOBAL  DEFAULT  UND  counter    some other file must define it
//
// The *binding* says who can see a symbol: only its own file (STB_LOCAL), or the whole link
// (STB_GLOBAL, and STB_WEAK, which yields to a global one). Local symbols come first in the table.
// A record holds a name as an offset into a *string table*.
//
// The compiler cannot know the address of `counter`. It leaves a gap in the instruction, and a
// *relocation* (ElfRela, in the section .rela.text) that tells the linker how to fill the gap.
// reloc_types.h continues this example.
//
// The format is defined by the generic System V ABI (the *gABI*), in chapter 4, "Object Files", and
// chapter 5, "Program Loading and Dynamic Linking". Each processor has a supplement, its *psABI*.
//
// The constants are in constants.h and psabi.h. The structs here are packed, because an archive
// aligns its members to two bytes only. weld works on ELF64's records, and class.h converts ELF32's
// to them.
#pragma once

#include "base/types.h"
#include "elf/constants.h"
#include "elf/psabi.h"

typedef struct PACKED {
  u8 e_ident[EI_NIDENT];
  u16 e_type, e_machine;
  u32 e_version;
  u64 e_entry, e_phoff, e_shoff;
  u32 e_flags;
  u16 e_ehsize, e_phentsize, e_phnum, e_shentsize, e_shnum, e_shstrndx;
} ElfEhdr;

typedef struct PACKED {
  u32 sh_name, sh_type;
  u64 sh_flags, sh_addr, sh_offset, sh_size;
  u32 sh_link, sh_info;
  u64 sh_addralign, sh_entsize;
} ElfShdr;

typedef struct PACKED {
  u32 p_type, p_flags;
  u64 p_offset, p_vaddr, p_paddr, p_filesz, p_memsz, p_align;
} ElfPhdr;

typedef struct PACKED {
  u32 st_name;
  u8 st_info, st_other;
  u16 st_shndx;
  u64 st_value, st_size;
} ElfSym;

typedef struct PACKED {
  u64 r_offset;
  u32 r_type, r_sym; // The low and high halves of the gABI's r_info.
  i64 r_addend;
} ElfRela;

typedef struct PACKED {
  u64 d_tag, d_val;
} ElfDyn;

typedef struct PACKED {
  u32 n_namesz, n_descsz, n_type;
} ElfNhdr;

typedef struct PACKED {
  u32 ch_type, ch_reserved;
  u64 ch_size, ch_addralign;
} ElfChdr;

typedef struct PACKED {
  u32 value;
} ElfWord;

typedef struct PACKED {
  u16 value;
} ElfHalf;

typedef struct PACKED {
  u16 vd_version, vd_flags, vd_ndx, vd_cnt;
  u32 vd_hash, vd_aux, vd_next;
} ElfVerdef;

typedef struct PACKED {
  u32 vda_name, vda_next;
} ElfVerdaux;

typedef struct PACKED {
  u16 vn_version, vn_cnt;
  u32 vn_file, vn_aux, vn_next;
} ElfVerneed;

typedef struct PACKED {
  u32 vna_hash;
  u16 vna_flags, vna_other;
  u32 vna_name, vna_next;
} ElfVernaux;

// The records that ELF32 lays out differently

typedef struct PACKED {
  u8 e_ident[EI_NIDENT];
  u16 e_type, e_machine;
  u32 e_version, e_entry, e_phoff, e_shoff, e_flags;
  u16 e_ehsize, e_phentsize, e_phnum, e_shentsize, e_shnum, e_shstrndx;
} Elf32Ehdr;

typedef struct PACKED {
  u32 sh_name, sh_type, sh_flags, sh_addr, sh_offset, sh_size;
  u32 sh_link, sh_info, sh_addralign, sh_entsize;
} Elf32Shdr;

typedef struct PACKED {
  u32 p_type, p_offset, p_vaddr, p_paddr, p_filesz, p_memsz, p_flags, p_align;
} Elf32Phdr;

typedef struct PACKED {
  u32 st_name, st_value, st_size;
  u8 st_info, st_other;
  u16 st_shndx;
} Elf32Sym;

typedef struct PACKED {
  u32 r_offset, r_info;
} Elf32Rel;

typedef struct PACKED {
  u32 r_offset, r_info;
  i32 r_addend;
} Elf32Rela;

typedef struct PACKED {
  u32 d_tag, d_val;
} Elf32Dyn;

typedef struct PACKED {
  u32 ch_type, ch_size, ch_addralign;
} Elf32Chdr;

// Reading and writing fields

static inline u8 st_bind(const ElfSym *symbol) { return ELF64_ST_BIND(symbol->st_info); }
static inline u8 st_type(const ElfSym *symbol) { return ELF64_ST_TYPE(symbol->st_info); }
static inline u8 st_visibility(const ElfSym *symbol) {
  return ELF64_ST_VISIBILITY(symbol->st_other);
}

static inline bool is_common(const ElfSym *symbol) {
  return symbol->st_shndx == SHN_COMMON || symbol->st_shndx == SHN_X86_64_LCOMMON;
}

static inline bool is_function(const ElfSym *symbol) {
  return st_type(symbol) == STT_FUNC || st_type(symbol) == STT_GNU_IFUNC;
}

// Returns a section index as a 16-bit field stores it. SHN_XINDEX means that the real index is too
// large and is elsewhere: for a symbol, in .symtab_shndx.
static inline u16 shndx_or_xindex(u32 index) { return index < SHN_LORESERVE ? index : SHN_XINDEX; }

// Sets e_shnum and e_shstrndx, for a file whose last section is .shstrtab. Values that are too
// large for those fields go in section header 0 (gABI, "ELF Header").
static inline void set_section_count(ElfEhdr *header, ElfShdr *sections, u32 count) {
  header->e_shnum = count < SHN_LORESERVE ? count : 0;
  header->e_shstrndx = shndx_or_xindex(count - 1);
  sections[0] = (ElfShdr){.sh_size = count < SHN_LORESERVE ? 0 : count,
                          .sh_link = count - 1 < SHN_LORESERVE ? 0 : count - 1};
}
