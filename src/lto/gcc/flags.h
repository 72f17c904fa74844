// GCC's flags as its programs pass them to each other, and which of them rule out the cache.
#pragma once

#include "base/arena.h"

// This pass would join the constructors of all files into one function, last file first.
#define JOINING_PASS "ipa-cdtor"
#define KEEP_CONSTRUCTORS_APART "-fdisable-" JOINING_PASS

// Each is in single quotes. `text` may be NULL.
StringList split_flags(const char *text);
const char *join_flags(StringList flags);

StringList without_output_names(StringList flags);

// These return NULL, or which word makes the program do what weld cannot see or cannot replay.
const char *find_gcc_obstacle(StringList flags);
const char *find_assembler_obstacle(StringList words);
const char *find_passed_obstacle(StringList flags); // among those for the assembler
