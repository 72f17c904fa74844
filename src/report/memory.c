// Firmware tools read this table, so its columns are exactly GNU ld's.
#include "report/memory.h"

#include <stdio.h>

static void print_size(u64 size) {
  static const char *const units[] = {"GB", "MB", "KB"};
  for (u32 i = 0, shift = 30; i < COUNT_OF(units); i++, shift -= 10)
    if (size % ((u64)1 << shift) == 0) {
      printf("%10lu %s", size >> shift, units[i]);
      return;
    }
  printf(" %10lu B", size);
}

void print_memory_usage(const Layout *layout) {
  const Script *script = layout->plan->script;
  printf("Memory region         Used Size  Region Size  %%age Used\n");
  for (u32 i = 0; i < script->regions.count; i++) {
    const Region *region = &layout->regions[i + 1];
    u64 used = region->next - region->origin;
    printf("%16s: ", script->regions.items[i].name);
    print_size(used);
    print_size(region->length);
    if (region->length)
      printf("    %6.2f%%", 100.0 * (double)used / (double)region->length);
    printf("\n");
  }
}
