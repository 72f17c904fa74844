// At -O2, a string that is the end of another shares its bytes.
#pragma once

#include "base/arena.h"
#include "base/intern.h"

// For each of the interned `strings`, finds one that ends in it and is not itself the end of any.
// The result is by number, and 0 where there is none. `may_move` says which are looked for.
u32 *find_hosts(const Interner *contents, IdList strings, const bool *may_move);
