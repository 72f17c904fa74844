// .ARM.exidx, the index table by which 32-bit Arm programs unwind the stack. It takes the place of
// .eh_frame: see "Exception Handling ABI for the Arm Architecture" (EHABI32).
//
// An entry is two words. The first is the 31-bit distance to the start of a function. The second is
// EXIDX_CANTUNWIND, or up to three bytes of unwinding instructions, or the distance to a longer
// description in .ARM.extab. An entry has no length: it holds until the next one's address, and the
// unwinder finds it by binary search. Each code section has its own .ARM.exidx section, tied to it
// by SHF_LINK_ORDER, so the two are kept or removed together. The linker must then
//
//   - sort the entries by the final address of their code;
//   - end the range of an entry that code without one follows, or that code would be unwound by its
//     neighbour's instructions;
//   - and it may drop an entry that says the same as the one before it.
//
//   code                input entries           the output's table
//   0x100  f            f: pop {r4, lr}         0x100  pop {r4, lr}
//   0x120  g            g: pop {r4, lr}
//   0x140  (assembly)                           0x140  EXIDX_CANTUNWIND
//   0x150  h            h: see .ARM.extab       0x150  see .ARM.extab
//   0x180  (the end)                            0x180  EXIDX_CANTUNWIND
//
// This file reads the entries, and layout/exidx_table.h makes the table. For -r, see
// layout/exidx_partial.h.
#pragma once

#include "elf/sections/definitions.h"

enum { EXIDX_ENTRY_SIZE = 8, EXIDX_CANTUNWIND = 1 };

typedef struct {
  SectionId code; // 0 if the function is not in the output.
  u32 code_offset;
  u32 data; // The second word.
  // The positions of the words' relocations among the section's, counted from 1, or 0 for none.
  u32 code_reloc, data_reloc;
} ExidxEntry;

static inline u32 exidx_entry_count(const InputSection *section) {
  return section->size / EXIDX_ENTRY_SIZE;
}

// Fills in the zeroed `entries` from a section of the kind SECTION_EXIDX, and reports any damage.
void read_exidx_entries(const Link *link, SectionId id, ExidxEntry *entries);
