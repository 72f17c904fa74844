// How much of the machine this process may use.
#pragma once

#include "base/types.h"

// The processors that it may run on, or fewer if its control group's quota is less.
u32 available_processors(void);

// The quota in processors, rounded up, or UINT32_MAX if there is none. `groups` is the text of
// /proc/self/cgroup, and `root` is where the groups are mounted.
u32 processor_quota(const char *groups, const char *root);
