// What the status line says while compilers run.
#pragma once

#include "base/types.h"

typedef struct {
  bool is_watched;         // on a terminal
  double start, drawn;     // in seconds
  u32 total, done, cached; // jobs
  // For the estimate, which goes by the jobs that are really run
  double jobs_start;
  u64 weight_done, weight_left;
} Progress;

// How long to wait for anything else before show_progress is due again.
enum { PROGRESS_INTERVAL_MS = 100 };

Progress start_progress(void);

void expect_job(Progress *progress, u64 weight);
void count_job(Progress *progress, u64 weight, bool is_cached);

// Does nothing in the first second, or if nobody is watching.
void show_progress(Progress *progress);
