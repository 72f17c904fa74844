// The Image: the output file while it is being written, and the arrays that one writer leaves for
// another. Writers take it as const, since they change only what it points to.
#pragma once

#include "elf/layout/addresses.h"

typedef struct Image {
  u8 *data;
  const Link *link;
  // Where each synthetic section is written. Usually that is in `data`. It is a separate buffer if
  // the section has no bytes in the file, or if its records must be narrowed to ELF32 afterwards.
  u8 *synthetic[SYN_COUNT];
  u64 *fde_table; // The entries of .eh_frame_hdr, filled in as FDEs are written; or NULL.
  // Indexed by SymbolId: the index in .symtab. It is NULL unless relocations are emitted.
  u32 *symbol_indexes;
  // Indexed by SectionId, under --emit-relocs: the relocations of a section whose instructions were
  // rewritten, or NULL if the input's relocations still hold.
  ElfRela **rewritten_relocs;
  u64 **own_addresses; // Indexed by FileId, or NULL. See find_own_addresses.
} Image;

static inline void *synthetic_data(const Image *image, SyntheticSection synthetic) {
  return image->synthetic[synthetic];
}

static inline u64 synthetic_size(const Image *image, SyntheticSection synthetic) {
  if (synthetic == SYN_RELR_DYN)
    return image->link->layout->relr.count * image->link->target->class->word;
  if (synthetic == SYN_ANDROID_RELA)
    return image->link->layout->android_relocs.count;
  if (synthetic >= SYN_SYMTAB && synthetic <= SYN_STRTAB)
    return final_symtab_size(image->link, synthetic);
  return image->link->synthetic->extents[synthetic].size;
}
