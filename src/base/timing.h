// Measuring where a link's time goes, for --perf, --time-trace and the report. Nothing is measured
// until start_timing is called. Times are in milliseconds from that call.
#pragma once

#include "base/arena.h"

void start_timing(void);

// Returns the seconds since some fixed moment, whether or not timing is on.
double seconds_now(void);

// Ends a phase, which covers all the time since the previous call.
void note_phase(const char *name);

// The thread pool calls these. timing_start returns the current time, and note_work records that a
// thread has worked in a parallel loop from `start` until now.
double timing_start(void);
void note_work(u32 thread, double start);

// Records that a parallel loop ran from `start` until now, even if only one thread ran it. The rest
// of a phase's time counts as serial.
void note_loop(double start);

// The *critical path* is how long the link would take with unlimited processors: its serial
// stretches, plus the longest task of each loop. Only a link on one thread measures it. These read
// and set its length so far, which otherwise grows as time passes.
bool measures_critical_path(void);
double critical_path(void);
void set_critical_path(double length);

typedef struct {
  const char *name;
  double start, end;
} PhaseTime;

typedef VEC(PhaseTime) PhaseTimes;
PhaseTimes list_phase_times(void);

void print_phase_times(void);
// Writes the phases and each thread's work as JSON, in Chrome's trace event format.
void write_time_trace(const char *path);
