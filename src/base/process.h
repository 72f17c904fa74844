// How the process starts and ends.
#pragma once

#include "base/types.h"

// Opens /dev/null in place of any that is closed, so that no file gets its number and its messages.
void fill_standard_descriptors(void);

// Exits with status 0. After a large link, whoever waits for it need not also wait while the
// kernel takes its memory apart, unless sparing it that could leave a zombie.
_Noreturn void exit_successfully(bool large);
