// The LTO session: the state that all the compiling in one link shares. That is the cache, the
// progress line on the terminal, the compilers' messages and remarks, and a log of the work done.
#pragma once

#include "lto/cache/edit_history.h"
#include "lto/jobs/messages.h"
#include "lto/options.h"
#include "lto/remarks.h"

typedef struct {
  bool is_watched;         // There is a terminal to show progress on.
  double start, drawn;     // When LTO began and when the line was last drawn, in seconds.
  u32 total, done, cached; // Counts of jobs.
  // The estimate of the time left goes by the jobs that really run, and not by cache hits.
  double jobs_start;
  u64 weight_done, weight_left;
} Progress;

// How long a caller may block before it should call show_progress again.
enum { PROGRESS_INTERVAL_MS = 100 };

Progress start_progress(void);

void expect_job(Progress *progress, u64 weight);
void count_job(Progress *progress, u64 weight, bool is_cached);

// Does nothing in the first second, or if there is no terminal.
void show_progress(Progress *progress);

typedef enum { RAN_HERE, RAN_ELSEWHERE, FOUND_IN_CACHE } WorkOutcome;

// The log's record of one job or one request, for --perf and the report.
typedef struct {
  const char *name;
  WorkOutcome outcome;
  const char *miss_cause; // Why the cache missed. NULL after a hit, or if there is no cache.
  double start, end;      // Times from timing_start().
  bool is_whole;          // This is a whole request, whose time includes that of its jobs.
  u32 lane; // The scheduler's lane, from 1, or 0 for none. Jobs in a lane do not overlap.
} WorkItem;

typedef VEC(WorkItem) WorkLog;

typedef struct {
  const LtoOptions *options;
  Cache *cache; // NULL if there is no cache.
  CacheCounts counts;
  Progress progress;
  Buffer messages; // What the compiler has printed for this request, to be cached.
  Buffer held;     // Messages that wait for release_messages.
  bool holds_messages;
  InputAliases aliases; // The aliases of the inputs of LLVM's latest request.
  Buffer remarks;
  const char *why_no_remarks; // Why the report lacks remarks, or NULL.
  bool sifts_remarks;         // LLVM's remarks are mixed with its messages at present.
  u32 llvm_batches; // How many requests LLVM has had, apart from those for relocatable output.
  WorkLog log;
  const EditHistory *history; // What to store if the link succeeds, or NULL.
} LtoSession;

LtoSession *start_lto(const LtoOptions *options);
void finish_lto(LtoSession *session);

// Call this once the link has succeeded. A link that fails leaves the working set as it was, so
// that undoing the mistake undoes everything.
void remember_edits(const LtoSession *session);

// Prints a compiler's messages, or holds them if `holds_messages` is set.
void report_messages(LtoSession *session, Bytes messages);

// Prints the held messages and stops holding. They are sorted, because LLVM's threads report in any
// order.
void release_messages(LtoSession *session);

// Carries out --lto-cache-stats and --lto-cache-clear.
void manage_cache(const LtoOptions *options);

// Returns text such as "ran here" or "cached".
const char *describe_outcome(WorkOutcome outcome);

// Prints the log, for --perf.
void print_work(WorkLog log);
