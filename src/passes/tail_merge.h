// Tail merging: finding the strings that are the end of another, as "ld" is of "weld".
#pragma once

#include "base/arena.h"
#include "base/intern.h"

// `numbers` are those of some interned strings. Returns an array that is indexed by number. For a
// string that is the end of others, it has one of those that is itself the end of none, which is
// called the *container*. For any other string it has 0.
u32 *find_containers(const Interner *interner, IdList numbers);
