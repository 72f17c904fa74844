// .ARM.exidx under -r. sections/exidx.h explains the table.
//
// The entries are copied, for the final link to sort. But -r joins code sections, after which that
// link can no longer see where one with no entries began. So the section before it gets its
// EXIDX_CANTUNWIND now, as a further entry with a relocation in Relaxation.added_relocs.
#pragma once

#include "elf/layout/layout.h"

struct Image;

// Returns whether it has added any entry. Only the first call does.
bool add_exidx_terminators(Layout *layout, const Link *link);

void write_exidx_terminators(const struct Image *image);
