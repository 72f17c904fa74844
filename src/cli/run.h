// weld --run, and --print-ld-dir: how weld becomes the linker of a build that does not know of it.
#pragma once

#include "base/types.h"

// The folder in which weld is `ld`, for a compiler's -B.
const char *find_ld_folder(void);

// weld --run COMMAND...
_Noreturn void run_with_weld(char **command);

// For when weld is started as `cc`. It runs the real one, with weld as its linker.
_Noreturn void run_compiler(char **arguments);

// Whether this process is part of a build that `weld --run` started.
bool is_under_run(void);

// Hands a link to the linker that the build would have used without --run, and says so. `cause` is
// the argument which shows that the link is for a processor that weld does not support.
_Noreturn void run_usual_linker(char **arguments, const char *cause);
