// make's jobserver, by which all the processes of a build share one limit on running jobs.
//
// A process may run one job for free. For each further one it takes a token, which is a byte in a
// pipe, and it puts the token back when it is done.
#pragma once

#include "base/types.h"

// Looks for a jobserver in MAKEFLAGS. It must be called before any file is opened: make 4.3 names
// descriptors that it has closed, and a file of weld's own could pass for one.
void find_jobserver(void);

// Takes what tokens are free, up to `wanted` in all, and never waits. Returns how many jobs may run
// beside the free one, which is `wanted` if there is no jobserver.
u32 take_tokens(u32 wanted);

// Puts back all but so many.
void keep_tokens(u32 count);

bool has_jobserver(void);
