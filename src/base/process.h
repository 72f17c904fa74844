// What this process may use, and how it ends.
#pragma once

#include "base/types.h"

// The number of processors that the process may run on.
u32 available_processors(void);

// Exits with status 0. After a large link, whoever waits for it need not also wait while the
// kernel takes its memory apart.
_Noreturn void exit_successfully(bool large);
