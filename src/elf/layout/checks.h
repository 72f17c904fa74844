// What can be wrong with a layout: sections that overlap, or do not fit where they were put.
#pragma once

#include "elf/layout/layout.h"

void check_layout(const Layout *layout, const LayoutSources *from);

// Whether a section takes room in a region, to run there or to be loaded there.
static inline bool is_in_region(const Output *output, u32 region) {
  return output->size && takes_memory(output) &&
         (output->region == region || (output->load_region == region && has_file_bytes(output)));
}
