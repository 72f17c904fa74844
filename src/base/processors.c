// A container often sees all the host's processors, but is given the time of only a few.
#include "base/processors.h"

#include "base/arena.h"
#include "base/file.h"

#include <sched.h>
#include <stdlib.h>

// Version 2 has "QUOTA PERIOD" in one file, and version 1 has a file for each. No limit is "max"
// or -1.
static u32 quota_in(const char *folder) {
  const char *quota = try_read_text(format("%s/cpu.max", folder));
  const char *period = quota ? strchr(quota, ' ') : NULL;
  if (!quota) {
    quota = try_read_text(format("%s/cpu.cfs_quota_us", folder));
    period = quota ? try_read_text(format("%s/cpu.cfs_period_us", folder)) : NULL;
  }
  i64 time = period ? strtoll(quota, NULL, 10) : 0, span = period ? strtoll(period, NULL, 10) : 0;
  return time > 0 && span > 0 ? lesser(divide_up(time, span), UINT32_MAX) : UINT32_MAX;
}

// A group is limited by all those above it too.
static u32 quota_along(const char *mount, Text path) {
  u32 quota = quota_in(mount);
  for (u32 end = 2; end <= path.size; end++)
    if (end == path.size || path.data[end] == '/')
      quota = lesser(quota, quota_in(format("%s%.*s", mount, (int)end, path.data)));
  return quota;
}

// Each line is "NUMBER:CONTROLLERS:PATH". Version 2 names no controllers.
u32 processor_quota(const char *groups, const char *root) {
  u32 quota = UINT32_MAX;
  for (const char *line = groups; *line; line += strspn(line, "\n")) {
    const char *end = strchrnul(line, '\n'), *first = memchr(line, ':', end - line);
    const char *second = first ? memchr(first + 1, ':', end - first - 1) : NULL;
    line = end;
    if (!second)
      continue;
    Text controllers = {first + 1, second - first - 1}, path = {second + 1, end - second - 1};
    if (!controllers.size || strstr(format(",%.*s,", TEXT_ARGS(controllers)), ",cpu,"))
      quota = lesser(quota, quota_along(format("%s/%.*s", root, TEXT_ARGS(controllers)), path));
  }
  return quota;
}

u32 available_processors(void) {
  cpu_set_t sets[16]; // room for 16,384 processors
  u32 count = sched_getaffinity(0, sizeof sets, sets) == 0 ? CPU_COUNT_S(sizeof sets, sets) : 1;
  const char *groups = count > 1 ? try_read_text("/proc/self/cgroup") : NULL;
  return groups ? lesser(count, processor_quota(groups, "/sys/fs/cgroup")) : count;
}
