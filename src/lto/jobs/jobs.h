// LTO jobs: the commands that make up the back end of a partitioned link. Each turns some IR into
// one object, and none depends on another. A job compiles one of GCC's LTRANS partitions
// (gcc/ltrans.c) or one ThinLTO module (llvm/thinlto.c).
//
// Nearly all the time of an LTO link goes to these jobs. The compilers could run them, but weld
// does, so that it can avoid the work or share it out. Each job is tried in this order:
//
//   1. The cache is searched for the job's key (cache/store.h).
//   2. The distributor, if there is one, runs the job on another machine (distribute.h).
//   3. The job runs on this machine (schedule.h).
//
// If nearly all of ThinLTO's jobs miss the cache, one run of the compiler may do them all instead.
#pragma once

#include "base/subprocess.h"
#include "lto/cache/key.h"
#include "lto/jobs/session.h"

typedef struct {
  const char *name;
  StringList arguments; // These follow the arguments of `Jobs.shared`.
  StringList inputs;
  StringList outputs; // The object, and then any side files.
  u64 weight;         // The size of the IR, from which time and memory are estimated.

  KeyParts key_parts;
  // A key for the names of the inputs, if `key_parts` leaves them out. It is part of the job's key
  // only if the job's messages have those names.
  Key input_names;
  const char *why_uncacheable; // Why the job may be neither cached nor distributed, or NULL.
  bool is_local_only;          // The job may be cached, but not distributed.

  // The remaining fields are filled in as the job proceeds.
  WorkItem work;
  Buffer messages;
  Bytes object; // Set only under `keeps_objects_in_memory`, and only if there is no file for it.
  bool is_done;
  bool is_unverified; // A distributor's result that was not DELIVERED_IN_FULL. It is not cached.
} Job;

typedef VEC(Job *) JobList;

typedef struct {
  Command shared; // The program, first arguments and environment of every job.
  JobList all;
  // For error messages, what the jobs are parts of, or NULL if their own names are those of files.
  const char *whole;
  u32 job_limit; // How many jobs may run at once, or 0 if weld decides.
  // Turns source hashes into placeholders in an object that is to be cached.
  Replacements to_placeholders;

  // Set only if the plugin could do the jobs' work itself. The function rewrites a job's messages
  // in the plugin's wording, and returns false if it cannot.
  bool (*reword)(Buffer *messages);
  bool quotes_source; // The compiler's warnings quote the source, if its machine has the file.

  // If not empty, this replaces the program's name in jobs that are distributed.
  StringList remote_command;

  bool keeps_objects_in_memory; // An object from the cache need not be written to its file.
  // Does whatever work on a job's input files a cache hit makes needless. May be NULL. It is called
  // for several jobs at once.
  void (*finish_inputs)(void *context, const Job *job);
  // Compiles every job in one run of the compiler, and keeps the results itself. Returns the
  // objects in the order of the jobs, or none if they may not be cached. May be NULL.
  ByteList (*compile_together)(void *context);
  // If set, a job is no command, but a call of this function in a forked copy of weld.
  void (*in_worker)(void *context, const Job *job);
  void *context;
} Jobs;

// Makes each job's outputs, prints its messages, and returns NULL. A job that fails
// is a fatal error, unless `reword` is set. In that case the jobs are abandoned silently as soon as
// one fails or cannot be reworded, and the result says why the plugin must do their work.
const char *complete_jobs(LtoSession *session, const Jobs *jobs);
