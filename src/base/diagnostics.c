// Diagnostics: collecting them from all threads, and printing them in a fixed order.
#include "base/diagnostics.h"

#include "base/arena.h"
#include "base/demangle.h"
#include "base/map.h"
#include "base/mappings.h"
#include "base/process.h"
#include "base/status_line.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
  u64 order;
  const char *text;
  bool is_error;
} Diagnostic;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static VEC(Diagnostic) pending;
// The texts that have been printed. A phase that runs twice would otherwise repeat its warnings.
static Map printed;
static DiagnosticStyle style = {.error_limit = DEFAULT_ERROR_LIMIT};

void set_diagnostic_style(DiagnosticStyle wanted) { style = wanted; }
u64 most_errors_shown(void) { return style.error_limit ? style.error_limit : UINT64_MAX; }

static void record(Diagnostic diagnostic) {
  pthread_mutex_lock(&lock);
  PUSH(&pending, diagnostic);
  pthread_mutex_unlock(&lock);
}

#define RECORD(order, is_error, pattern)                                                           \
  do {                                                                                             \
    va_list arguments;                                                                             \
    va_start(arguments, pattern);                                                                  \
    record((Diagnostic){order, format_list(pattern, arguments), is_error});                        \
    va_end(arguments);                                                                             \
  } while (0)

void report_error(u64 order, const char *pattern, ...) { RECORD(order, true, pattern); }
void report_recoverable(u64 order, const char *pattern, ...) {
  RECORD(order, !style.noinhibit_exec, pattern);
}

void report_warning(u64 order, const char *pattern, ...) { RECORD(order, false, pattern); }

static int compare_diagnostics(const void *left, const void *right) {
  const Diagnostic *a = left, *b = right;
  if (a->order != b->order)
    return a->order < b->order ? -1 : 1;
  return strcmp(a->text, b->text);
}

static bool wants_colour(void) {
  if (style.color_diagnostics != COLOUR_ON_TERMINAL)
    return style.color_diagnostics == COLOUR_ALWAYS;
  const char *no_color = getenv("NO_COLOR");
  return has_terminal() && !(no_color && *no_color);
}

// Control characters are replaced, so that a name in an input cannot send commands to the terminal.
static void print_diagnostic(const Diagnostic *diagnostic) {
  char *text = copy_text(text_of(diagnostic->text));
  for (char *at = text; *at; at++)
    *at = ((u8)*at < ' ' && *at != '\n' && *at != '\t') || *at == 0x7f ? '?' : *at;
  const char *label = diagnostic->is_error ? "error" : "warning";
  int headline = (int)strcspn(text, "\n");
  if (wants_colour())
    fprintf(stderr, "weld: \033[1;%dm%s:\033[0;1m %.*s\033[0m%s\n", diagnostic->is_error ? 31 : 35,
            label, headline, text, text + headline);
  else
    fprintf(stderr, "weld: %s: %s\n", label, text);
}

// This waits until the diagnostics are printed, since a warning about one option may be reported
// before --fatal-warnings or -w has been read.
static void apply_warning_options(void) {
  u32 kept = 0;
  EACH(diagnostic, pending)
    if (diagnostic->is_error || !style.no_warnings) {
      diagnostic->is_error |= style.fatal_warnings && !style.noinhibit_exec;
      pending.items[kept++] = *diagnostic;
    }
  pending.count = kept;
}

// Returns the number of errors.
static u64 print_pending(void) {
  u64 errors = 0;
  fflush(stdout);
  clear_status_line();
  apply_warning_options();
  qsort(pending.items, pending.count, sizeof(Diagnostic), compare_diagnostics);
  EACH(diagnostic, pending)
    if (map_add(&printed, text_of(diagnostic->text)) &&
        (!diagnostic->is_error || ++errors <= most_errors_shown()))
      print_diagnostic(diagnostic);
  if (errors > most_errors_shown())
    fprintf(stderr, "weld: %lu more errors are not shown; --error-limit=0 shows all\n",
            errors - most_errors_shown());
  pending.count = 0;
  return errors;
}

static _Noreturn void fail(void) {
  // If an input changed during the link, the user must be told, since that is the real cause.
  check_mappings();
  clean_up();
  fflush(stdout);
  _exit(1);
}

bool has_errors(void) {
  EACH(diagnostic, pending)
    if (diagnostic->is_error)
      return true;
  return false;
}

void stop_on_errors(void) {
  if (pending.count && print_pending())
    fail();
}

void fatal(const char *pattern, ...) {
  RECORD(UINT64_MAX, true, pattern);
  pthread_mutex_lock(&lock);
  print_pending();
  fail();
}

void die_out_of_memory(void) {
  fputs("weld: error: out of memory\n", stderr);
  fail();
}

const char *demangle(Text name) {
  return style.no_demangle ? copy_text(name) : demangle_name(name, true);
}
