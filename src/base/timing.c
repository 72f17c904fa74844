// Times are in milliseconds from the start of the link.
#include "base/timing.h"

#include "base/diagnostics.h"
#include "base/parallel.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <time.h>

// The totals so far, at the end of a phase.
typedef struct {
  const char *name;
  double wall, processor, parallel;
} Mark;

typedef struct {
  double start, end;
  u32 phase;
} Stint;

typedef VEC(Stint) Stints;

static struct {
  double origin, parallel;
  VEC(Mark) marks;
  Stints *stints; // by thread; NULL if timing is off
} timing;

static double read_clock(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

double seconds_now(void) { return read_clock(CLOCK_MONOTONIC) / 1e3; }

double timing_start(void) {
  return timing.stints ? read_clock(CLOCK_MONOTONIC) - timing.origin : 0;
}

void start_timing(void) {
  timing.origin = read_clock(CLOCK_MONOTONIC);
  timing.stints = NEW_ARRAY(Stints, MOST_THREADS);
  note_phase("");
}

void note_phase(const char *name) {
  if (timing.stints)
    PUSH(&timing.marks,
         (Mark){name, timing_start(), read_clock(CLOCK_PROCESS_CPUTIME_ID), timing.parallel});
}

void note_work(u32 thread, double start) {
  if (timing.stints)
    PUSH(&timing.stints[thread], (Stint){start, timing_start(), timing.marks.count});
}

void note_loop(double start) { timing.parallel += timing_start() - start; }

PhaseTimes list_phase_times(void) {
  PhaseTimes times = {0};
  for (const Mark *mark = timing.marks.items + 1; mark < timing.marks.items + timing.marks.count;
       mark++)
    PUSH(&times, (PhaseTime){mark->name, mark[-1].wall, mark->wall});
  return times;
}

static void print_row(const char *name, const Mark *from, const Mark *to) {
  double wall = to->wall - from->wall, serial = wall - (to->parallel - from->parallel);
  printf("%9.2f %9.2f %9.2f  %s%s\n", wall, to->processor - from->processor, serial, name,
         serial > wall / 2 ? " (serial)" : "");
}

void print_phase_times(void) {
  const Mark *marks = timing.marks.items;
  printf("%9s %9s %9s  %s\n", "wall ms", "cpu ms", "serial ms", "phase");
  for (u32 i = 1; i < timing.marks.count; i++)
    print_row(marks[i].name, &marks[i - 1], &marks[i]);
  print_row("total", &marks[0], &marks[timing.marks.count - 1]);
}

static json_t *trace_event(const char *name, u32 thread, double start, double end) {
  return json_pack("{ss ss si si sf sf}", "name", name, "ph", "X", "pid", 1, "tid", thread, "ts",
                   start * 1e3, "dur", (end - start) * 1e3);
}

// The main thread's row has the phases, with its share of each loop nested in them.
void write_time_trace(const char *path) {
  const Mark *marks = timing.marks.items;
  json_t *events = json_array();
  PhaseTimes phases = list_phase_times();
  EACH(phase, phases)
    json_array_append_new(events, trace_event(phase->name, 0, phase->start, phase->end));
  for (u32 thread = 0; thread < MOST_THREADS; thread++) {
    if (thread && !timing.stints[thread].count)
      continue;
    json_array_append_new(events, json_pack("{ss ss si si s{ss}}", "name", "thread_name", "ph", "M",
                                            "pid", 1, "tid", thread, "args", "name",
                                            thread ? format("helper %u", thread) : "main"));
    EACH(stint, timing.stints[thread])
      json_array_append_new(events, trace_event(format("%s: loop", marks[stint->phase].name),
                                                thread, stint->start, stint->end));
  }
  if (json_dump_file(json_pack("{so}", "traceEvents", events), path,
                     JSON_COMPACT | JSON_REAL_PRECISION(12)) != 0)
    fatal("cannot write %s: %s", path, strerror(errno));
}
