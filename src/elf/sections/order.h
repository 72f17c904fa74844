// ELF's part in section ordering: --symbol-ordering-file, --call-graph-ordering-file, Clang's call
// graph profiles, --print-symbol-order and --shuffle-sections. passes/order.h explains the subject.
#pragma once

#include "base/sort.h"
#include "elf/sections/input_sections.h"

// Returns an array that is indexed by SectionId: the section's position, counted from 1, among
// those that go first, or 0 for the rest. Returns NULL if no order is asked for.
const u32 *order_sections(const Link *link);

// Applies --shuffle-sections to the input sections of one script rule. The values in `order` are
// their SectionIds. The sections that match a pattern change places with each other.
void shuffle_sections(Keyed *order, u32 count, const InputSections *sections,
                      const ElfOptions *options);
