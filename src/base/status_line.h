// One line at the foot of a terminal that says how a long link is getting on.
#pragma once

#include "base/types.h"

// Whether errors go to a terminal that understands escape sequences.
bool has_terminal(void);

void set_status_line(const char *text);

// Call it before printing anything else. It is also done however the link ends.
void clear_status_line(void);
