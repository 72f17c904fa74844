// A section with SHF_GNU_MBIND is meant for a special kind of memory, whose number is its sh_info.
// It gets pages of its own, and a segment that tells the run time which kind to bind them to. See
// "Linux Extensions to gABI".
#pragma once

#include "elf/layout/layout.h"

// The kind of memory for an output section that has the flag.
u32 mbind_kind_of(const Layout *layout, const Sections *sections, const Output *output);
