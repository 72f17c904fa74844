// --shuffle-sections, which shows up programs and benchmarks that depend on the order of the link.
#pragma once

#include "base/sort.h"
#include "elf/gather/sections.h"

// `members` are the sections of one rule. Those that a pattern matches change places.
void shuffle_members(Keyed *members, u32 count, const Sections *sections, const Options *options);
