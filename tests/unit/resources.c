// A control group's quota is read in both versions of the interface, and from its ancestors.
#include "base/resources.h"
#include "check.h"

#include <sys/stat.h>

static void put(const char *folder, const char *name, const char *text) {
  mkdir(folder, 0777);
  FILE *file = fopen(format("%s/%s", folder, name), "w");
  CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

int main(void) {
  put("m", "memory.max", "4096\n");
  put("m/n", "memory.max", "max\n");
  CHECK(memory_quota("0::/m/n\n", ".") == 4096 && memory_quota("0::/\n", ".") == UINT64_MAX);

  CHECK(processor_quota("0::/a/b\n", ".") == UINT32_MAX);
  put("a", "cpu.max", "250000 100000\n");
  put("a/b", "cpu.max", "max 100000\n");
  CHECK(processor_quota("0::/a/b\n", ".") == 3);
  CHECK(processor_quota("0::/\n", "a") == 3);
  CHECK(processor_quota("0::/ab\n", ".") == UINT32_MAX);

  put("cpu,cpuacct", "cpu.cfs_quota_us", "-1\n");
  put("cpu,cpuacct", "cpu.cfs_period_us", "100000\n");
  put("cpu,cpuacct/job", "cpu.cfs_quota_us", "50000\n");
  put("cpu,cpuacct/job", "cpu.cfs_period_us", "100000\n");
  CHECK(processor_quota("3:cpuset:/job\n2:cpu,cpuacct:/\n", ".") == UINT32_MAX);
  CHECK(processor_quota("3:cpuset:/\n2:cpu,cpuacct:/job", ".") == 1);
}
