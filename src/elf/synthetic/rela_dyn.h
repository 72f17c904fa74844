// .rela.dyn: the dynamic relocations that the loader applies at start-up. On i386 it is .rel.dyn.
//
// A *relative* relocation adds the load address to its addend. All others are called *symbolic*
// here, since nearly all of them have the loader look a symbol up. The section has six parts:
//
//   relative, for input sections    written as each section is relocated (relocs/apply.h)
//   relative, for GOT entries       got.h
//   symbolic, for input sections    written as each section is relocated
//   symbolic, for GOT entries       got.h
//   copy relocations                copy_relocs.h
//   IRELATIVE, on Arm               plt.h
//
// The relocation scan has counted each input section's share. So every writer knows its own range
// of entries beforehand, and threads need no lock.
//
// The relative relocations come first because DT_RELACOUNT then lets the loader apply them in a
// tight loop. The symbolic ones are finally sorted by symbol, because the loader remembers its last
// lookup. GNU ld calls this order -z combreloc.
//
// The PLT's relocations are elsewhere (plt.h), and relative ones may be packed instead (relr.h).
// Android has a packed form of the whole section (android_relocs.h).
#pragma once

#include "elf/sections/icf.h"
#include "elf/synthetic/copy_relocs.h"
#include "elf/synthetic/got.h"

// Where each part starts, in entries.
typedef struct {
  DynRelocCounts *section_starts; // Indexed by SectionId.
  u32 first_got_relative, first_symbolic, first_got_symbolic, first_copy, first_irelative;
  u32 count;
} RelaDynPlan;

RelaDynPlan plan_rela_dyn(const Link *link, const Got *got, const CopyRelocs *copies);
void size_rela_dyn(Extent *extents, const RelaDynPlan *plan, const ElfClass *class);

// Sorts the symbolic relocations, which must all have been written. Those against the output's own
// ifuncs go last, since a resolver may read what the others fill in.
void sort_rela_dyn(const struct Image *image);
