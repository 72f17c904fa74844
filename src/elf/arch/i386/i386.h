// What the parts of the i386 target share.
#pragma once

#include "elf/target.h"

void i386_scan(struct Scan *scan);
void i386_relocate(struct Patch *patch);
PltShape i386_shape_plt(PltWishes wishes);
void i386_write_plt(const PltImage *image);
