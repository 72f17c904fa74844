// The C library's functions that compilers have built in.
//
// IR does not list calls to these among its symbols, since the compiler may yet replace them with
// instructions. See "Library Builtins" in GCC's manual.
#pragma once

#include "base/arena.h"

StringList list_builtins(void);
