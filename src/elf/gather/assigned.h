// What can be known of a script's symbols before there is a layout.
#pragma once

#include "elf/resolve/resolution.h"
#include "script/script.h"

typedef struct {
  bool is_number; // it does not move with the program
  u8 type;        // an alias has that of the symbol that it stands for
  u64 size;       // likewise
} Nature;

// By the number of the assignment that a symbol's Place has.
const Nature *find_natures(const Script *script, const Resolution *resolution,
                           const Options *options);

// The number under which an assignment's value is kept, or UINT32_MAX if it has no effect.
u32 slot_of(const Assignment *assignment, const Resolution *resolution);

// The symbol that a name in an expression means, or 0.
SymbolId find_mentioned(const Resolution *resolution, const Options *options, const char *name);
