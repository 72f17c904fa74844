// Where a link's time goes, for --perf and --time-trace. Until start_timing, none is measured.
#pragma once

#include "base/arena.h"

void start_timing(void);

// From some fixed moment, whether or not timing is on.
double seconds_now(void);

// Notes the cost of all since the previous call under `name`.
void note_phase(const char *name);

// For the thread pool: the time now, and then that a thread worked in a parallel loop since then.
double timing_start(void);
void note_work(u32 thread, double start);

// That a parallel loop lasted since then, whether or not there were threads to share it.
void note_loop(double start);

typedef struct {
  const char *name;
  double start, end;
} PhaseTime;

typedef VEC(PhaseTime) PhaseTimes;
PhaseTimes list_phase_times(void);

void print_phase_times(void);
void write_time_trace(const char *path);
