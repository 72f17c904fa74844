// The LTO session: first the progress line, then opening and closing the cache, and then messages
// and the log.
#include "lto/jobs/session.h"

#include "base/arena.h"
#include "base/diagnostics.h"
#include "base/file.h"
#include "base/jobserver.h"
#include "base/status_line.h"
#include "base/subprocess.h"
#include "base/timing.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

Progress start_progress(void) { return (Progress){has_terminal(), .start = seconds_now()}; }

void expect_job(Progress *progress, u64 weight) {
  if (progress->done == progress->total) {
    progress->jobs_start = seconds_now();
    progress->weight_done = 0;
  }
  progress->total++;
  progress->weight_left += weight;
}

void count_job(Progress *progress, u64 weight, bool is_cached) {
  progress->done++;
  progress->cached += is_cached;
  progress->weight_left -= weight;
  progress->weight_done += is_cached ? 0 : weight;
}

// The estimate assumes that the remaining IR compiles at the same pace as that of the finished
// jobs.
static const char *guess_time_left(const Progress *progress, double now) {
  if (!progress->weight_done)
    return "";
  double pace = (now - progress->jobs_start) / (double)progress->weight_done;
  u64 left = 1 + (u64)(pace * (double)progress->weight_left);
  return left < 120 ? format(", about %lu s left", left)
                    : format(", about %lu min left", (left + 30) / 60);
}

void show_progress(Progress *progress) {
  double now = seconds_now();
  if (!progress->is_watched || now - progress->start < 1 ||
      now - progress->drawn < PROGRESS_INTERVAL_MS / 2e3)
    return;
  progress->drawn = now;
  if (progress->done == progress->total)
    set_status_line(
        format("weld: LTO: optimising the whole program, %.0f s so far", now - progress->start));
  else
    set_status_line(format("weld: LTO: %u of %u jobs done, %u cached%s", progress->done,
                           progress->total, progress->cached, guess_time_left(progress, now)));
}

// A cache reveals what its owner has compiled, so the default folder is private. Returns NULL if
// there is no home folder.
static const char *default_root(bool creates) {
  const char *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
  if (!caches || *caches != '/')
    caches = home && *home ? format("%s/.cache", home) : NULL;
  const char *root = caches ? format("%s/weld", caches) : NULL;
  if (root && creates) {
    make_folders_for(root, 0700);
    mkdir(root, 0700);
  }
  return root;
}

static const char *cache_root(const LtoOptions *options, bool creates) {
  const char *named = options->cache && *options->cache ? options->cache : getenv("WELD_LTO_CACHE");
  return named && *named ? named : default_root(creates);
}

static CachePolicy policy_of(const LtoOptions *options) {
  return parse_cache_policy(options->cache_policy ? options->cache_policy
                                                  : getenv("WELD_LTO_CACHE_POLICY"));
}

LtoSession *start_lto(const LtoOptions *options) {
  LtoSession *session = NEW(LtoSession);
  const char *root = options->cache ? cache_root(options, true) : NULL;
  *session = (LtoSession){
      .options = options, .cache = root ? open_cache(root) : NULL, .progress = start_progress()};
  if (session->cache)
    policy_of(options); // Report a mistake in the policy now, and not after compiling.
  keep_tokens(0);
  return session;
}

void finish_lto(LtoSession *session) {
  end_children();
  clear_status_line();
  if (session->cache)
    close_cache(session->cache, session->counts, policy_of(session->options));
}

void remember_edits(const LtoSession *session) {
  if (session->history)
    store_edit_history(session->cache, session->options->output, session->history);
}

static void print_messages(LtoSession *session, Bytes messages) {
  if (!messages.size)
    return;
  clear_status_line();
  write_descriptor(STDERR_FILENO, with_input_names(messages, session->aliases));
  if (session->cache)
    append(&session->messages, messages.data, messages.size);
}

void report_messages(LtoSession *session, Bytes messages) {
  if (session->sifts_remarks && messages.size)
    messages = sift_llvm_remarks(&session->remarks, messages);
  messages = without_cdtor_note(messages);
  if (!session->holds_messages)
    print_messages(session, messages);
  else if (messages.size)
    append(&session->held, messages.data, messages.size);
}

void release_messages(LtoSession *session) {
  print_messages(session, sort_messages(bytes_in(session->held)));
  session->held.count = 0;
  session->holds_messages = false;
}

void manage_cache(const LtoOptions *options) {
  const char *root = cache_root(options, false);
  if (!root)
    fatal("there is no home folder for the LTO cache; name one with --lto-cache=DIR");
  if (options->cache_clear)
    clear_cache(open_cache(root));
  if (options->cache_stats)
    print_cache_stats(open_cache(root), policy_of(options));
}

const char *describe_outcome(WorkOutcome outcome) {
  static const char *const texts[] = {
      [RAN_HERE] = "ran here", [RAN_ELSEWHERE] = "ran elsewhere", [FOUND_IN_CACHE] = "cached"};
  return texts[outcome];
}

void print_work(WorkLog log) {
  printf("%9s %9s  %s\n", "wall ms", "start ms", "LTO work");
  EACH(work, log)
    printf("%9.2f %9.2f  %s: %s%s%s\n", work->end - work->start, work->start, work->name,
           describe_outcome(work->outcome), work->miss_cause ? ", since " : "",
           work->miss_cause ? work->miss_cause : "");
}
