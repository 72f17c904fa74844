// The contents of the synthetic sections, which the linker makes itself. synthetic_sections.h lists
// the sections, and each file in this folder covers one or a few of them in three steps:
//
//   plan_X   decides which entries there are. No address is known yet.
//   size_X   sets the sections' sizes in `extents`, which is indexed by SyntheticSection.
//   write_X  fills in every byte of the sections, after layout.
//
// This file only runs those steps in order. got.h and plt.h are the ones to read first.
#pragma once

#include "elf/sections/eh_frame.h"
#include "elf/synthetic/dynamic.h"
#include "elf/synthetic/sframe_table.h"
#include "elf/synthetic/symtab.h"

typedef struct Synthetic {
  CopyRelocs copies;
  Got got;
  PltShape plt;
  PltUnwind plt_unwind;
  Dynamic dynamic;
  EmittedRelocs emitted;
  SframeTable sframe;
  Symtab symtab;
  Extent extents[SYN_COUNT];
  // A section whose bytes are here needs no writer, and is copied like an input section.
  const u8 *contents[SYN_COUNT];
} Synthetic;

const Synthetic *size_synthetic_sections(const Link *link);

// The input sections must be written first, since they fill in their shares of .rela.dyn and of the
// table for .eh_frame_hdr.
void write_synthetic_sections(const struct Image *image);
