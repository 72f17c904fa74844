// How much of the machine this process may use.
#pragma once

#include "base/types.h"

// The processors that it may run on, or fewer if its control group's quota is less.
u32 available_processors(void);

// The bytes that could be had now without swapping, or fewer likewise.
u64 available_memory(void);

// The quotas, in processors rounded up and in bytes, or the type's largest value if there is none.
// `groups` is the text of /proc/self/cgroup, and `root` is where the groups are mounted.
u32 processor_quota(const char *groups, const char *root);
u64 memory_quota(const char *groups, const char *root);
