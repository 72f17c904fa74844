// The back end of a partitioned LTO link: commands that each turn some IR into an object, and that
// do not depend on each other. They are GCC's LTRANS partitions or LLVM's ThinLTO modules.
//
// A job is looked for in the cache, offered to the distributor, and failing both, run here.
#pragma once

#include "base/subprocess.h"
#include "lto/cache/ingredients.h"
#include "lto/cache/stamps.h"
#include "lto/jobs/session.h"

typedef struct {
  const char *name;
  StringList arguments; // after those that all the jobs share
  StringList inputs;
  StringList outputs; // the object, and then any side files
  u64 weight;         // the size of its IR, for guessing its time and memory

  Ingredients ingredients;
  const char *obstacle; // why it may be neither cached nor sent, or NULL
  bool stays_here;

  // With these arguments it writes to this path, early on, all the IR that it will go on to
  // compile. That makes a second key, which holds when the first has changed for no reason that
  // matters.
  StringList checkpoint_arguments;
  const char *checkpoint; // or NULL

  Work work;
  Buffer messages;
  Key second_key; // zero until it is known
  bool is_done, is_unverified;
} Job;

typedef VEC(Job *) JobList;

typedef struct {
  Command shared;
  JobList all;
  const char *whole; // what they are parts of, if their own names do not name files
  u32 given_limit;   // on how many run at once, or 0 to leave it to weld
  Swaps stamps;      // from the real ones to those that the cache has in its objects

  StringList remote_start; // stands for the program's name when they are sent, if it is not empty
} Jobs;

// Leaves each job's outputs in their files and prints its messages. A failure ends the process.
void complete_jobs(LtoSession *session, const Jobs *jobs);
