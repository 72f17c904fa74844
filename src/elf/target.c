// The list of processors.
#include "elf/target.h"

#include "base/diagnostics.h"

#include <stdio.h>

static const Target *const targets[] = {&x86_64_target};

const Target *find_target(const char *emulation) {
  for (u32 i = 0; i < COUNT_OF(targets); i++)
    if (!emulation || equal(emulation, targets[i]->emulation))
      return targets[i];
  fatal("unsupported emulation: -m %s", emulation);
}

void print_targets(void) {
  printf("\nweld: supported targets:");
  for (u32 i = 0; i < COUNT_OF(targets); i++)
    printf(" %s", targets[i]->format);
  printf("\nweld: supported emulations:");
  for (u32 i = 0; i < COUNT_OF(targets); i++)
    printf(" %s", targets[i]->emulation);
  printf("\n");
}
