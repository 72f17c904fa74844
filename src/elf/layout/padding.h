// A few bytes of a script or of a section header can ask for a file of any size.
#pragma once

#include "elf/layout/layout.h"

// Ends the process if the file would have more than --padding-limit bytes that no input gives.
void check_padding(const Layout *layout, const LayoutSources *from);
