// The output's SFrame table. sections/sframe.h explains the format, and reads the inputs' tables.
//
// The table has the functions of the inputs, and then the PLT (plt_unwind.h). Their FREs stay in
// that order, and only the FDEs are sorted by address. Under -r there are no addresses yet, so the
// FDEs stay in order too. Each then has one relocation, as it does in an assembler's output.
#pragma once

#include "elf/sections/sframe.h"
#include "elf/synthetic/emit_relocs.h"
#include "elf/synthetic/plt_unwind.h"

enum { SFRAME_ALIGN = 8 };

typedef struct {
  u64 fdes, fres;
  u64 fre_len; // The number of bytes in the FRE sub-section.
} SframeCounts;

// The functions of one input section, or of the PLT.
typedef struct {
  SframeFunctions functions;
  SframeCounts before; // The totals of the earlier parts.
} SframePart;

// All is zero if the output has no table.
typedef struct {
  SectionId section; // The input section whose place the table takes.
  u32 type;          // The sh_type of an output section that starts with the table.
  u64 size;
  SframeCounts total;
  SframePart *parts;
  u32 part_count;
} SframeTable;

// Under -r and --emit-relocs, this adds the table's relocations to `emitted`.
SframeTable plan_sframe_table(const Link *link, const PltUnwind *plt, EmittedRelocs *emitted);

// Returns the number of the output section that starts with the table, or 0. A script may put the
// table after other sections. No reader would find it there by a section type or a program header.
u32 sframe_output(const struct Layout *layout, const InputSections *sections,
                  const SframeTable *table);

void write_sframe_table(const struct Image *image);
