// The output's .ARM.exidx, which sections/exidx.h explains.
//
// A *table* replaces each run of .ARM.exidx input sections that follow one another in the output.
// Nearly every program has just one. Its rows depend on the order of the code's addresses, and its
// size may in turn move code, so the layout fits it again whenever the addresses have changed.
//
// The input sections keep their places in the layout, and each has the size of the rows that came
// from it. So the map and the report charge a file for its own rows, wherever sorting has put them.
#pragma once

#include "base/sort.h"
#include "elf/sections/exidx.h"

struct Image;
struct Layout;
struct RelocContext;

// An input's entry, or else the start of a code section that has no entry there.
typedef struct {
  ExidxEntry entry;
  u32 input; // The index in Layout.inputs of the .ARM.exidx section.
  u32 table; // Counted from 1. It is 0 for code with no entry.
} ExidxItem;

typedef struct {
  u32 item : 31;         // An index in ExidxTables.items.
  u32 is_terminator : 1; // The row is an EXIDX_CANTUNWIND at the end of that item's code section.
} ExidxRow;

typedef struct {
  SectionId first; // The table starts at this section's address.
  VEC(ExidxRow) rows;
  u32 reloc_count; // For --emit-relocs.
} ExidxTable;

typedef struct {
  VEC(ExidxTable) tables;
  IdList inputs; // The indexes in Layout.inputs of the .ARM.exidx sections.
  ExidxItem *items;
  Keyed *order; // The items' indexes, by address. It is NULL until the first fit.
  u32 count;
  u32 thunk_sections; // How many had thunks at the last fit.
} ExidxTables;

// Chooses the rows for the layout's addresses. Returns whether the size of a table has changed.
bool fit_exidx_tables(struct Layout *layout, const Link *link);

void write_exidx_tables(const struct Image *image);

// Returns the number of relocations that --emit-relocs gives to a section of the kind
// SECTION_EXIDX.
u32 exidx_reloc_count(const ExidxTables *tables, SectionId id);

// Returns a context with the relocation, if any, of a row's first or second word, moved to the row.
struct RelocContext context_for_exidx_word(const struct Image *image, const ExidxTable *table,
                                           u32 row, u32 word);
