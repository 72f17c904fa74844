// Makes the compilers' messages read the same however their work was shared out.
#pragma once

#include "base/arena.h"

// A name under which a compiler is shown an input. It starts with the input's number, in
// ALIAS_DIGITS digits, and a dash.
typedef struct {
  const char *alias, *name;
} InputAlias;

typedef VEC(InputAlias) InputAliases; // by number

enum { ALIAS_DIGITS = 8 };

// Puts each input's own name in place of its alias.
Bytes with_input_names(Bytes messages, InputAliases aliases);

// Sorts warnings and errors by their text. Each keeps the lines that follow it.
Bytes sort_messages(Bytes messages);

bool has_warning(Bytes messages);
