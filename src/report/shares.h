// Shares: the attribution of every byte of the output to one object and one symbol.
//
// A *breakdown* describes either the output file or one memory region. It consists of *extents*,
// which are ranges of the output's sections, and each extent is cut into shares. A symbol gets the
// bytes that it covers and that no earlier symbol has taken. What an object has left in the extent
// is one more share, with no symbol, and what the extent has left belongs to the linker. For the
// example in summary.h:
//
//   extent   object         symbol        size
//   .text    main.o         main            30
//   .text    main.o         usage           12
//   .text    main.o         (no symbol)      6
//   .text    (the linker)   (no symbol)   4048     if there is no other object
//
// The JSON lists the shares as "symbols". The placeholders in brackets make each of its lists add
// up to the same total.
#pragma once

#include "report/document.h"

#define NO_SECTION UINT32_MAX

typedef struct {
  u32 section;      // An index into LinkSummary.sections, or NO_SECTION for padding.
  u64 offset, size; // The range of that section which counts.
} Extent;

typedef struct {
  VEC(Extent) extents;
  json_t *description; // Its "sections" are parallel to `extents`.
} Breakdown;

// Adds "archives", "objects" and "symbols" to the description of each breakdown. A section may have
// extents in several, as initialised data has in RAM and in flash.
void describe_shares(const LinkSummary *summary, const IrIndex *index, const Breakdown *breakdowns,
                     u32 count);
