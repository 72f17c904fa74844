// String interning: giving each distinct string a small number, from many threads at once.
//
// Once names are interned, comparing two of them is comparing integers, and whatever is known about
// a name can live in a plain array that its number indexes.
//
// Which string gets which number depends on the timing of threads, and some numbers go unused. The
// numbers must therefore never decide the order of anything that reaches the output.
#pragma once

#include "base/types.h"

typedef struct Interner Interner;

// `expected` is a guess at the number of distinct strings. The table grows past it if need be.
Interner *new_interner(u64 expected);

// Callers gather this many strings at a time, so that their cache misses overlap.
enum { INTERN_CHUNK = 256 };

// Stores the number of each of `count` strings in `numbers`. `count` is at most INTERN_CHUNK, and
// no number is 0. The strings' bytes are not copied, so they must not move or change.
void intern_chunk(Interner *interner, const Text *strings, u32 count, u32 *numbers);
u32 intern(Interner *interner, Text string);

// Works like intern_chunk, and has each distinct string remember the highest priority of any of its
// copies. Lists in `leaders` the indexes of the copies that have raised that, and counts them.
u32 intern_with_priorities(Interner *interner, const Text *strings, u32 count, u32 *numbers,
                           const u32 *priorities, u32 *leaders);

// These five must not run while another thread interns.
u32 find_interned(const Interner *interner, Text string); // Returns 0 if the string is absent.
// Returns an empty text if the number is unused.
Text interned_text(const Interner *interner, u32 number);
void prefetch_interned(const Interner *interner, u32 number); // Makes interned_text quick.
u32 interned_priority(const Interner *interner, u32 number);  // Returns 0 if the number is unused.
u32 interned_limit(const Interner *interner); // Returns a bound above every number in use.
