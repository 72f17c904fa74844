// The symbols of thunks, by which debuggers, profilers and disassemblers know them.
//
// A thunk lies after the end of an input section, so without a symbol it would seem to be part of
// that section's last function. If the section ends in data, the thunk would also seem to be data.
// So each thunk gets a local function symbol, and a *mapping symbol* such as `$x` wherever the kind
// of contents may change ("Mapping symbols" in AAELF64 and AAELF32). The processor chooses the
// names.
//
// .symtab is planned before the layout, when no thunk exists. So once the addresses have settled,
// the layout lists the thunks' symbols, and enlarges .symtab and .strtab to hold them.
#pragma once

#include "elf/synthetic/symtab.h"
#include "passes/thunks.h"

// The state of naming the thunks, one after another.
typedef struct ThunkNamer {
  const Link *link;
  ThunkSymbolList *symbols;
  u32 section;
  u64 address;         // The address of the current thunk.
  const char *mapping; // The latest mapping symbol in its thunk section, or "".

  // These lead from a position to the local function there, for the files that have been searched.
  Map indexed_files, local_functions;
} ThunkNamer;

// Target.name_thunk calls these two. Offsets count from the thunk's start.
void add_thunk_symbol(ThunkNamer *namer, const char *name, u32 offset, u32 size);
void add_mapping_symbol(ThunkNamer *namer, const char *name, u32 offset);

// Returns the name of a thunk's target, for a thunk whose `subject` is a SymbolId.
const char *name_thunk_target(ThunkNamer *namer, Thunk thunk);

// Sets Relaxation.thunk_symbols. Returns whether the size of .symtab or
// .strtab has changed.
bool name_thunks(struct Layout *layout, const Link *link);
