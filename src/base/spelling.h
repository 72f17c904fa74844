// How near one word is to another, for suggestions.
#pragma once

#include "base/types.h"

// How many characters must be added, dropped, changed or swapped with their neighbours. Case does
// not count. Any result above `most` means only that.
u32 edit_distance(Text a, Text b, u32 most);
