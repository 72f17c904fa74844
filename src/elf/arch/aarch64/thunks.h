// The code that weld adds to an AArch64 program: range-extension thunks, which Arm calls veneers,
// and patches for Cortex-A53 errata. passes/thunks.h explains thunks and how they are placed.
#pragma once

#include "elf/layout/thunks.h"
#include "elf/relocs/apply.h"

// The values of Thunk.kind. Thunk.subject is a SymbolId for the first two, and a SectionId for the
// third. Thunk.offset counts from that symbol or section.
enum {
  THUNK_LONG_BRANCH,   // Jumps to a symbol that a B or BL cannot reach.
  THUNK_LANDING_PAD,   // Gives a long-branch thunk a BTI landing pad, near a symbol that lacks one.
  THUNK_ERRATUM_PATCH, // Holds an instruction that errata.c has moved out of its sequence.
};

// Returns the address of the thunk for a branch that cannot reach `target`. If there is no thunk,
// it returns `target`, and the caller reports the overflow.
u64 thunk_for(const RelocContext *context, const ElfRela *reloc, u64 target);

// Requests a patch for each sequence in a section that has an erratum which the options name.
void find_errata(RelaxPass *relax, SectionId id);

void name_erratum_patch(ThunkNamer *namer, Thunk patch);

// Moves the instruction from its section to `code`, the contents of the patch. The section must
// have been relocated already.
void write_erratum_patch(const Image *image, Thunk patch, u32 *code);
