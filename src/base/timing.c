// Timing: recording phases and the threads' work, then printing them as a table or as a trace.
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
  double wall, processor, parallel, path;
} PhaseEnd;

// One thread's part in one parallel loop.
typedef struct {
  double start, end;
  u32 phase;
} WorkInterval;

typedef VEC(WorkInterval) WorkIntervals;

static struct {
  double origin, parallel;
  double off_path; // The time so far that is not on the critical path.
  VEC(PhaseEnd) phase_ends;
  WorkIntervals *intervals; // Indexed by thread number. NULL if timing is off.
} timing;

static double read_clock(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

double seconds_now(void) { return read_clock(CLOCK_MONOTONIC) / 1e3; }

double timing_start(void) {
  return timing.intervals ? read_clock(CLOCK_MONOTONIC) - timing.origin : 0;
}

void start_timing(void) {
  timing.origin = read_clock(CLOCK_MONOTONIC);
  timing.intervals = NEW_ARRAY(WorkIntervals, MOST_THREADS);
  note_phase("");
}

void note_phase(const char *name) {
  if (timing.intervals)
    PUSH(&timing.phase_ends, (PhaseEnd){.name = name,
                                        .wall = timing_start(),
                                        .processor = read_clock(CLOCK_PROCESS_CPUTIME_ID),
                                        .parallel = timing.parallel,
                                        .path = critical_path()});
}

void note_work(u32 thread, double start) {
  if (timing.intervals)
    PUSH(&timing.intervals[thread], (WorkInterval){start, timing_start(), timing.phase_ends.count});
}

void note_loop(double start) { timing.parallel += timing_start() - start; }

bool measures_critical_path(void) { return timing.intervals && thread_count() == 1; }
double critical_path(void) { return timing_start() - timing.off_path; }
void set_critical_path(double length) { timing.off_path = timing_start() - length; }

PhaseTimes list_phase_times(void) {
  PhaseTimes times = {0};
  for (const PhaseEnd *end = timing.phase_ends.items + 1;
       end < timing.phase_ends.items + timing.phase_ends.count; end++)
    PUSH(&times, (PhaseTime){end->name, end[-1].wall, end->wall});
  return times;
}

static void print_row(const char *name, const PhaseEnd *from, const PhaseEnd *to) {
  double wall = to->wall - from->wall, serial = wall - (to->parallel - from->parallel);
  printf("%9.2f %9.2f %9.2f  %s%s\n", wall, to->processor - from->processor, serial, name,
         serial > wall / 2 ? " (serial)" : "");
}

void print_phase_times(void) {
  const PhaseEnd *phase_ends = timing.phase_ends.items;
  printf("%9s %9s %9s  %s\n", "wall ms", "cpu ms", "serial ms", "phase");
  for (u32 i = 1; i < timing.phase_ends.count; i++)
    print_row(phase_ends[i].name, &phase_ends[i - 1], &phase_ends[i]);
  print_row("total", &phase_ends[0], &phase_ends[timing.phase_ends.count - 1]);
}

static json_t *trace_event(const char *name, u32 thread, double start, double end) {
  return json_pack("{ss ss si si sf sf}", "name", name, "ph", "X", "pid", 1, "tid", thread, "ts",
                   start * 1e3, "dur", (end - start) * 1e3);
}

// The main thread's row has the phases, with its share of each loop nested in them.
void write_time_trace(const char *path) {
  const PhaseEnd *phase_ends = timing.phase_ends.items;
  json_t *events = json_array();
  for (const PhaseEnd *end = phase_ends + 1; end < phase_ends + timing.phase_ends.count; end++) {
    json_t *event = trace_event(end->name, 0, end[-1].wall, end->wall);
    if (measures_critical_path())
      json_object_set_new(event, "args",
                          json_pack("{sf}", "critical_path", (end->path - end[-1].path) * 1e3));
    json_array_append_new(events, event);
  }
  for (u32 thread = 0; thread < MOST_THREADS; thread++) {
    if (thread && !timing.intervals[thread].count)
      continue;
    json_array_append_new(events, json_pack("{ss ss si si s{ss}}", "name", "thread_name", "ph", "M",
                                            "pid", 1, "tid", thread, "args", "name",
                                            thread ? format("helper %u", thread) : "main"));
    EACH(interval, timing.intervals[thread])
      json_array_append_new(events,
                            trace_event(format("%s: loop", phase_ends[interval->phase].name),
                                        thread, interval->start, interval->end));
  }
  if (json_dump_file(json_pack("{so}", "traceEvents", events), path,
                     JSON_COMPACT | JSON_REAL_PRECISION(12)) != 0)
    fatal("cannot write %s: %s", path, strerror(errno));
}
