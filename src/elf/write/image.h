// The output file while it is being filled in.
#pragma once

#include "elf/layout/addresses.h"

typedef struct Image {
  u8 *data;
  const Addresses *addresses;
  const Unwind *unwind;
  const Target *target;
  const Options *options;
  u8 *tables[TABLE_COUNT]; // where each is written; to no effect, if the script left it out
  u64 *fde_table;          // for .eh_frame_hdr, filled in as the FDEs are written; or NULL
  u32 *symbol_indexes;     // by symbol, filled in as .symtab is written; NULL if nothing needs them
  ElfReloc **rewritten_relocs; // by section, under --emit-relocs; NULL for one with no change
} Image;

static inline void *table_data(const Image *image, Table table) { return image->tables[table]; }

static inline u64 table_size(const Image *image, Table table) {
  if (table == TABLE_RELR_DYN)
    return image->addresses->layout->packed_relocs.count * image->target->class->word;
  return image->addresses->tables->extents[table].size;
}
