// Spilling: moving input sections that overflow a memory region to a later rule that matches them.
//
// A microcontroller may have several banks of RAM, none of which holds all the variables. With
// --enable-non-contiguous-regions, or with a section class, a script can offer them all:
//
//   MEMORY { bank0 : ORIGIN = 0x1000, LENGTH = 20    bank1 : ORIGIN = 0x2000, LENGTH = 64 }
//   SECTIONS {
//     .first  : { *(.data.*) } >bank0
//     .second : { *(.data.*) } >bank1
//   }
//
// Each section starts at the first rule that matches it. The layout is then tried, and sections
// are taken from the end of a region that overflows until the rest would fit:
//
//   section   size   first try   second try
//   .data.a   8      0x1000      0x1000
//   .data.b   16     0x1008      0x2000       bank0 overflows by 8 bytes, so .data.c and
//   .data.c   4      0x1018      0x2010       then .data.b move on to .second.
//
// A try is a whole layout, so it counts thunks, relaxed code, load addresses, and whatever follows
// in the region and cannot move. Moving code may lengthen calls, and the next bank may overflow in
// its turn, so the tries go on until nothing moves. A section never moves back, so they end. They
// take about one layout for each region that fills up.
//
// Strings are merged and code is folded before any of this. Sections share contents only if they
// have the same list of places, so the copy that is kept is always where all of them may be.
#pragma once

#include "elf/layout/plan.h"

// Fills in the plan's spill lists. `rule_steps` has each rule's step, by rule number.
void list_spills(Plan *plan, const u32 *rule_steps, const Link *link);

// Returns a plan in which sections have spilled as far as is needed or possible, or the link's own
// plan if none has moved. The layout reports a region that still overflows.
const Plan *spill_sections(const Link *link);
