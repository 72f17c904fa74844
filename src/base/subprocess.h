// Other processes.
#pragma once

#include "base/arena.h"

#include <sys/types.h>

// Like fork, but neither the child nor anything that it starts can outlive weld. There is one such
// worker at a time.
pid_t fork_worker(void);

// Returns the worker's status, as waitpid does.
int wait_for_worker(void);

// The first line that a program prints when given one option, or NULL if it fails.
const char *ask_program(const char *program, const char *option);

// The folders in PATH.
StringList program_folders(void);
