// Collects reports from all threads, and prints them in a fixed order.
#include "base/diagnostics.h"

#include "base/arena.h"
#include "base/cleanup.h"
#include "base/map.h"

#include <libiberty/demangle.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
  u64 order;
  const char *text;
  bool is_error;
} Report;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static VEC(Report) reports;
static Map printed; // a phase that runs again finds the same things
static bool warnings_are_fatal;

void make_warnings_fatal(bool fatal) { warnings_are_fatal = fatal; }

static void record(Report report) {
  pthread_mutex_lock(&lock);
  PUSH(&reports, report);
  pthread_mutex_unlock(&lock);
}

#define RECORD(order, is_error, pattern)                                                           \
  do {                                                                                             \
    va_list arguments;                                                                             \
    va_start(arguments, pattern);                                                                  \
    record((Report){order, format_list(pattern, arguments), is_error});                            \
    va_end(arguments);                                                                             \
  } while (0)

void report_error(u64 order, const char *pattern, ...) { RECORD(order, true, pattern); }

void report_warning(u64 order, const char *pattern, ...) {
  RECORD(order, warnings_are_fatal, pattern);
}

static int compare_reports(const void *left, const void *right) {
  const Report *a = left, *b = right;
  if (a->order != b->order)
    return a->order < b->order ? -1 : 1;
  return strcmp(a->text, b->text);
}

// Returns the number of errors.
static u32 print_reports(void) {
  u32 errors = 0;
  qsort(reports.items, reports.count, sizeof(Report), compare_reports);
  EACH(report, reports) {
    if ((*map_slot(&printed, text_of(report->text)))++)
      continue;
    if (!report->is_error || ++errors <= MOST_ERRORS_SHOWN)
      fprintf(stderr, "weld: %s: %s\n", report->is_error ? "error" : "warning", report->text);
  }
  if (errors > MOST_ERRORS_SHOWN)
    fprintf(stderr, "weld: %u more errors are not shown\n", errors - MOST_ERRORS_SHOWN);
  reports.count = 0;
  return errors;
}

static _Noreturn void fail(void) {
  clean_up();
  fflush(stdout);
  _exit(1);
}

void stop_on_errors(void) {
  if (reports.count && print_reports())
    fail();
}

void fatal(const char *pattern, ...) {
  RECORD(UINT64_MAX, true, pattern);
  pthread_mutex_lock(&lock);
  print_reports();
  fail();
}

void die_out_of_memory(void) {
  fputs("weld: error: out of memory\n", stderr);
  fail();
}

const char *demangle(Text name) {
  const char *mangled = copy_text(name);
  char *readable = cplus_demangle(mangled, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI);
  if (!readable)
    return mangled;
  const char *kept = copy_text(text_of(readable));
  free(readable);
  return kept;
}
