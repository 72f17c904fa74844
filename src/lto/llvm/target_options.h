// The options of LLVM's libraries that the plugin obeys and that Clang does not.
#pragma once

#include "base/arena.h"

// Whether Clang may take this option after -mllvm and then ignore it. `version` is LLVM's major
// version, or 0 if that is not known.
bool clang_may_ignore(const char *option, u32 version);
