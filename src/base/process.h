// How the process ends.
#pragma once

#include "base/types.h"

// Exits with status 0. After a large link, whoever waits for it need not also wait while the
// kernel takes its memory apart.
_Noreturn void exit_successfully(bool large);
