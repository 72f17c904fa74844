// weld runs once: it never frees memory, and an error ends its process. The harness makes that into
// something that a fuzzer can call again and again.
#pragma once

#include "base/types.h"

#include <signal.h>
#include <sys/types.h>

typedef void Trial(Bytes input);

// Runs a trial until it returns or exits, and then undoes all that it did to the process.
void run_trial(Trial *trial, Bytes input);

// What state.h has weld call.
void *trial_calloc(size_t count, size_t size);
void *trial_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset);
sighandler_t trial_signal(int number, sighandler_t handler);
_Noreturn void trial_exit(int status);
