// Checks on the layout. A linker script or an option can ask for sections that overlap, that
// overflow a memory region, that need a huge file, or that refer to each other against NOCROSSREFS.
#pragma once

#include "elf/layout/layout.h"
#include "elf/layout/plan.h"

// Reports sections that overlap, or that do not fit in their region or in the address space.
void check_layout(const Layout *layout, const Link *link);

// Returns whether a section takes room in a memory region, at its VMA or at its LMA.
static inline bool is_in_region(const OutputSection *output, u32 region) {
  return output->size && takes_memory(output) &&
         (output->region == region || (output->lma_region == region && has_file_bytes(output)));
}

// Returns the address of a section in a region that it takes room in.
static inline u64 start_in_region(const OutputSection *output, u32 region) {
  return output->region == region ? output->vma : output->lma;
}

// Returns by how many bytes such a section extends past the region's end, or 0.
u64 overflow_of(const Layout *layout, const OutputSection *output, u32 region);

// A few bytes of a script or of a section header can ask for a file of any size. This ends the
// process if the file would have more than --padding-limit bytes that come from no input.
void check_padding(const Layout *layout, const InputSections *sections, const ElfOptions *options);

// Reports the references that NOCROSSREFS and NOCROSSREFS_TO forbid. Scripts use those commands for
// output sections that are never in memory together, such as overlays.
void check_nocrossrefs(const Link *link);
