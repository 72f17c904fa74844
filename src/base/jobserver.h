// A client of GNU make's jobserver, through which all the processes of a build share the limit on
// running jobs that `make -j` sets.
//
// A process may run one job for free. For each further job it takes a token, which is a byte in a
// pipe, and it writes the token back when the job is done. See "POSIX Jobserver Interaction" in the
// GNU make manual.
#pragma once

#include "base/types.h"

// Looks for a jobserver in MAKEFLAGS. Call it before opening any file: make 4.3 may name
// descriptors that it has closed, and a file that weld opened could then be mistaken for the pipe.
void find_jobserver(void);

// Takes free tokens until weld holds `wanted`, and never waits. Returns how many jobs may run
// besides the free one, which is `wanted` if there is no jobserver.
u32 take_tokens(u32 wanted);

// Returns tokens to the jobserver until weld holds at most `count`.
void keep_tokens(u32 count);

bool has_jobserver(void);

// A forked child calls this, because the tokens that it has inherited are its parent's to return.
void forget_jobserver(void);
