// Diagnostics: errors and warnings.
//
// Any thread may report a diagnostic and carry on without the item at fault, so one run finds many
// errors. Diagnostics are held until the driver ends the phase. They are then sorted by `order`, a
// number that the reporter derives from the input, such as a file's position on the command line.
// What the user reads therefore does not depend on the timing of threads.
#pragma once

#include "base/types.h"

typedef enum { COLOUR_ON_TERMINAL, COLOUR_ALWAYS, COLOUR_NEVER } Colour;

typedef struct {
  u64 error_limit; // 0 means no limit.
  Colour color_diagnostics;
  bool fatal_warnings, no_warnings, no_demangle;
  bool noinhibit_exec;
} DiagnosticStyle;

enum { DEFAULT_ERROR_LIMIT = 20 };

void set_diagnostic_style(DiagnosticStyle wanted);
u64 most_errors_shown(void);

typedef void Reporter(u64 order, const char *pattern, ...) PRINTF_LIKE(2);
COLD Reporter report_error, report_warning;

// Reports an error that does not prevent an output, and that --noinhibit-exec turns into a warning.
COLD Reporter report_recoverable;

// Returns whether an error is waiting to be printed. It is for serial code.
bool has_errors(void);

// Prints what has been reported, and exits with status 1 if there was an error.
void stop_on_errors(void);

// Prints the pending diagnostics and this error, and exits. It is for serial code that cannot go
// on.
_Noreturn void fatal(const char *pattern, ...) PRINTF_LIKE(1) COLD;
_Noreturn void die_out_of_memory(void) COLD;

// Returns a symbol's name as messages show it: demangled, unless --no-demangle was given.
const char *demangle(Text name);
