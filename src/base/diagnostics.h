// Errors and warnings.
//
// Any thread may report one and carry on without the item at fault. Reports are held until the
// driver ends the phase, then printed by `order`, so what the user reads does not depend on timing.
#pragma once

#include "base/types.h"

enum { MOST_ERRORS_SHOWN = 20 };

void report_error(u64 order, const char *pattern, ...) PRINTF_LIKE(2) COLD;
void report_warning(u64 order, const char *pattern, ...) PRINTF_LIKE(2) COLD;

// Prints what has been reported, and exits with status 1 if there was an error.
void stop_on_errors(void);

// For errors after which serial code cannot go on.
_Noreturn void fatal(const char *pattern, ...) PRINTF_LIKE(1) COLD;
_Noreturn void die_out_of_memory(void) COLD;

void make_warnings_fatal(bool fatal);

// A symbol's name as its programmer wrote it, or unchanged if it is not mangled.
const char *demangle(Text name);
