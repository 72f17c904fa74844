// Synthetic sections: those that the linker makes itself, such as .got, .plt and .dynsym. This file
// only lists them, and synthetic/ has their contents: see got.h, plt.h and dynsym.h there. Layout
// treats them like input sections, so a linker script places them. Those that turn out empty are
// left out of the output.
#pragma once

#include "elf/class.h"
#include "elf/format.h"

typedef enum {
  SYN_INTERP,
  SYN_GNU_PROPERTY,
  SYN_BUILD_ID,
  SYN_PACKAGE,
  SYN_ANDROID_MEMTAG,
  SYN_SYSV_HASH,
  SYN_GNU_HASH,
  SYN_DYNSYM,
  SYN_DYNSTR,
  SYN_VERSYM,
  SYN_VERDEF,
  SYN_VERNEED,
  SYN_RELA_DYN,
  SYN_ANDROID_RELA, // .rela.dyn in Android's packed form. The options choose one of the two.
  SYN_RELR_DYN,
  SYN_RELA_PLT,
  SYN_RELA_IPLT,
  SYN_PLT,
  SYN_PLT_SEC,
  SYN_EH_FRAME_HDR,
  SYN_PLT_EH_FRAME, // The PLT's records in .eh_frame.
  SYN_EH_FRAME_END, // The zero word that ends .eh_frame.
  SYN_DYNAMIC,
  SYN_GOT,
  SYN_GOT_PLT,
  SYN_COPIES_RELRO, // Space for copy relocations of read-only variables.
  SYN_DYNBSS,       // Space for the other copy relocations.
  SYN_COMMENT,
  SYN_ATTRIBUTES,
  // A script cannot discard the sections from here on, or join them to others. They must stay last,
  // since they are recognised by comparing with SYN_GNU_STACK.
  SYN_GNU_STACK,
  SYN_SYMTAB,
  SYN_SYMTAB_SHNDX,
  SYN_STRTAB,
  SYN_COUNT,
} SyntheticSection;

// The fields of a synthetic section's header that do not depend on its contents.
typedef struct {
  const char *name;
  u32 type, flags;
  u8 align, entry_size;
  RecordKind record; // The kind of its entries, if they need narrowing for ELF32. Otherwise 0.
} SyntheticKind;

SyntheticKind kind_of_synthetic(SyntheticSection synthetic, const ElfClass *class);

typedef struct {
  u64 size;
  u64 align; // 0 means the alignment in the section's SyntheticKind.
} Extent;
