// The layout that weld uses unless it is given another.
#pragma once

#include "cli/options.h"
#include "elf/target.h"
#include "script/script.h"

Script default_script(const Options *options, const Target *target);

// The address of the file's first byte.
static inline u64 image_base(const Options *options, const Target *target) {
  return is_position_independent(options)
             ? 0
             : align_up(target->image_base, greater(options->max_page_size, 1));
}
