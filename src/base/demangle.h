// Demangling: turning a C++ or Rust symbol such as _Z1fi back into its source form, f(int).
#pragma once

#include "base/arena.h"

// `with_parameters` chooses between f(int) and f. A name that is not mangled is returned unchanged,
// and so is a version suffix such as @V1.
const char *demangle_name(Text name, bool with_parameters);
void append_demangled(Buffer *out, Text name, bool with_parameters);
