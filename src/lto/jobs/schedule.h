// The local scheduler, which runs LTO jobs on this machine: as many at once as its processors, its
// free memory and make's jobserver allow.
#pragma once

#include "lto/jobs/jobs.h"

typedef struct {
  // Returns whether the other jobs should go on.
  bool (*at_end)(void *context, Job *job, int status);
  void *context;
} JobWatcher;

// Sorts the list in place. Starting the longest jobs first makes it least likely that one is left
// running alone at the end.
JobList longest_first(JobList list);

// Starts the jobs in the order of the list, and returns when all have ended or been abandoned.
void schedule_jobs(const Jobs *jobs, JobList list, Progress *progress, JobWatcher watcher);

// A generous estimate of a job's peak memory, in bytes.
static inline u64 memory_for_job(u64 weight) { return ((u64)128 << 20) + 64 * weight; }
