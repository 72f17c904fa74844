// Keeps the wall and processor time of each phase.
#include "base/phase.h"

#include "base/arena.h"
#include "base/diagnostics.h"

#include <stdio.h>
#include <time.h>

typedef struct {
  const char *name; // of the phase that ended here
  double wall, processor;
} Mark;

static VEC(Mark) marks;

static double milliseconds(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void mark(const char *name) {
  PUSH(&marks, (Mark){name, milliseconds(CLOCK_MONOTONIC), milliseconds(CLOCK_PROCESS_CPUTIME_ID)});
}

void start_timing_phases(void) { mark(NULL); }

void end_phase(const char *name) {
  stop_on_errors();
  if (marks.count)
    mark(name);
}

static void print_row(const char *name, const Mark *from, const Mark *to) {
  printf("%9.2f %9.2f  %s\n", to->wall - from->wall, to->processor - from->processor, name);
}

void print_phase_times(void) {
  printf("%9s %9s  %s\n", "wall ms", "cpu ms", "phase");
  for (u32 i = 1; i < marks.count; i++)
    print_row(marks.items[i].name, &marks.items[i - 1], &marks.items[i]);
  print_row("total", &marks.items[0], &marks.items[marks.count - 1]);
}
