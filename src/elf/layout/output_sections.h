// The attributes of output sections: all that can be known about one before it has an address.
//
// An output section takes its type, flags and alignment from its input sections. It is writable if
// any of them is, for example, but has SHF_MERGE only if all do. The script can override that, with
// NOLOAD, READONLY or TYPE. The section's memory regions come from >REGION and AT>REGION, or else
// from matching its flags against the attributes in the MEMORY command.
#pragma once

#include "elf/layout/layout.h"

// Fills in those attributes in Layout.outputs, with the range of input sections that each has.
void describe_outputs(Layout *layout, const Link *link);
