// What request.c needs from each compiler, in two steps. Planning works out how the compiler would
// be run, which is enough to make the cache key. Compiling follows only if the cache misses.
#pragma once

#include "lto/jobs/jobs.h"
#include "lto/plugin/request.h"

typedef struct {
  StringList plugin_options, environment;
  bool owns_jobs;          // GCC only: weld runs the LTRANS jobs, in place of lto-wrapper.
  StringList lto2_command; // LLVM only: if not empty, this runs in place of the plugin.
  StringList job_command;  // LLVM only: the Clang command that every job starts with.
  const char *why_no_jobs; // LLVM only: why there is no such command, or NULL.
  bool has_remarks;        // The compiler is asked for optimisation remarks.
  u32 job_limit;           // How many jobs may run at once, or 0 if weld decides.

  const char *why_uncacheable;       // Why nothing may be cached or distributed, or NULL.
  const char *why_whole_uncacheable; // Why only single jobs may be cached, or NULL.
  Key compiler, options;             // Key parts, set only if the request is cacheable.
  Key job_options; // `options` without those that only the whole-program step reads.
} CompilePlan;

typedef struct {
  ByteList objects;
  const char *why_uncacheable; // Why the objects may not be cached as a whole, or NULL.
  const char *why_no_jobs;     // Why the plugin had to run the back end itself, or NULL.
  // Some object is an unverified result of the distributor, and so may not be cached.
  bool is_unverified;
} CompileResult;

CompilePlan plan_gcc(LtoSession *session, const LtoRequest *request);
CompilePlan plan_llvm(LtoSession *session, const LtoRequest *request);

typedef void Compile(LtoSession *session, const LtoRequest *request, const CompilePlan *plan,
                     CompileResult *result);
Compile compile_with_gcc, compile_with_llvm;

// The files in the scratch folder to which GCC dumps its remarks.
#define GRAPH_DUMP "weld-graph-dump"
#define INLINE_DUMP "weld-inline-dump"

// A value for `why_uncacheable`.
#define READS_FILES "its assembly reads other files"

// Completes the jobs, and notes in `result` whether they let the whole request be cached.
static inline void run_jobs_for(CompileResult *result, LtoSession *session, const Jobs *jobs) {
  if ((result->why_no_jobs = complete_jobs(session, jobs)))
    return;
  EACH(job, jobs->all) {
    result->why_uncacheable =
        result->why_uncacheable ? result->why_uncacheable : (*job)->why_uncacheable;
    result->is_unverified |= (*job)->is_unverified;
  }
}
