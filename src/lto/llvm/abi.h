// The settings that go with the ABI that a module's "target-abi" flag names.
#pragma once

#include "base/arena.h"

// The names that these are for, as patterns.
#define KNOWN_ABIS "ilp32 ilp32[efd] lp64 lp64[efd]"

StringList options_for_abi(const char *abi);
StringList clang_flags_for_abi(const char *abi);
