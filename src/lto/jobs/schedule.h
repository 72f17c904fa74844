// Runs jobs on this machine, as many at once as its processors, its memory and make allow.
#pragma once

#include "lto/jobs/jobs.h"

typedef struct {
  // Returns whether the job should go on. If not, `at_end` is called before anything else.
  bool (*at_checkpoint)(void *context, Job *job, Bytes ir);
  // Returns whether the other jobs should go on.
  bool (*at_end)(void *context, Job *job, bool was_stopped, int status);
  void *context;
} JobWatcher;

// The order in which a long job is least likely to be left running alone at the end.
JobList longest_first(JobList list);

// Starts them in the order of the list.
void schedule_jobs(const Jobs *jobs, JobList list, Progress *progress, JobWatcher watcher);

// A guess, from above.
static inline u64 memory_for_job(u64 weight) { return ((u64)128 << 20) + 64 * weight; }
