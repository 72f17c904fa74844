// The output file while it is being filled in.
#pragma once

#include "elf/layout/addresses.h"

typedef struct {
  u8 *data;
  const Addresses *addresses;
  const Unwind *unwind;
  const Target *target;
  const Options *options;
  u64 *fde_table; // for .eh_frame_hdr, filled in as the FDEs are written; or NULL
} Image;

static inline void *table_data(const Image *image, Table table) {
  const Addresses *addresses = image->addresses;
  return image->data + file_offset_of(addresses->layout, table_section(addresses->sections, table));
}

static inline u64 table_size(const Image *image, Table table) {
  return image->addresses->tables->extents[table].size;
}
