// Takes LTO jobs through the cache, the distributor and the local scheduler. complete_jobs, at the
// end, shows the order. The parts of a job's cache entry are its messages, and then its outputs.
#include "lto/jobs/jobs.h"

#include "base/diagnostics.h"
#include "base/file.h"
#include "base/output_file.h"
#include "base/parallel.h"
#include "base/scratch.h"
#include "base/timing.h"
#include "lto/jobs/distribute.h"
#include "lto/jobs/schedule.h"

typedef struct {
  LtoSession *session;
  const Jobs *jobs;
  const char *why_abandoned; // NULL unless the jobs are to be left to the plugin.
} JobRun;

static bool is_cacheable(const JobRun *run, const Job *job) {
  return run->session->cache && !job->why_uncacheable;
}

static void mark_done(JobRun *run, Job *job, WorkOutcome outcome) {
  bool is_cached = outcome == FOUND_IN_CACHE;
  Buffer messages = job->messages;
  if (run->jobs->reword && !run->jobs->reword(&messages))
    run->why_abandoned = format("Clang words a message about %s differently", job->name);
  job->is_done = true;
  job->work.outcome = outcome;
  job->work.miss_cause = is_cached ? NULL : job->work.miss_cause;
  count_job(&run->session->progress, job->weight, is_cached);
}

static bool has_input_names(const Job *job) { return !is_same_key(job->input_names, (Key){0}); }

static Key key_of_job(const Job *job, bool with_input_names) {
  if (!with_input_names)
    return result_key(job->key_parts);
  Key keys[] = {result_key(job->key_parts), job->input_names};
  return make_key("named result", BYTES_OF(keys));
}

static bool look_up(const JobRun *run, const Job *job, ByteList *parts) {
  const Cache *cache = run->session->cache;
  return (load_entry(cache, key_of_job(job, false), parts) ||
          (has_input_names(job) && load_entry(cache, key_of_job(job, true), parts))) &&
         parts->count == job->outputs.count + 1;
}

static void restore(const JobRun *run, Job *job, ByteList parts) {
  job->messages = (Buffer){(u8 *)parts.items[0].data, parts.items[0].size, parts.items[0].size};
  if (run->jobs->keeps_objects_in_memory)
    job->object = parts.items[1];
  for (u32 i = job->object.size ? 1 : 0; i < job->outputs.count; i++)
    write_whole_file(job->outputs.items[i], parts.items[i + 1]);
}

static void store_result(const JobRun *run, const Job *job, bool names_inputs) {
  ByteList parts = {0};
  PUSH(&parts, bytes_in(job->messages));
  EACH(path, job->outputs) {
    Bytes bytes = parts.count == 1 ? job->object : (Bytes){0};
    if (!bytes.size && read_file(*path, &bytes))
      return;
    PUSH(&parts, parts.count == 1 ? apply_replacements(&run->jobs->to_placeholders, bytes) : bytes);
  }
  store_entry(run->session->cache, key_of_job(job, names_inputs), parts);
}

static void try_cache(JobRun *run, Job *job) {
  const char *history = format("%s\n%s", run->session->options->output, job->name);
  job->work.miss_cause = explain_miss(run->session->cache, history, job->key_parts);
  ByteList parts;
  if (!look_up(run, job, &parts))
    return;
  restore(run, job, parts);
  mark_done(run, job, FOUND_IN_CACHE);
}

static void accept_result(JobRun *run, Job *job, WorkOutcome outcome) {
  bool names_inputs =
      has_input_names(job) && bytes_contain(bytes_in(job->messages), scratch_folder());
  job->messages = without_scratch_folder(job->messages);
  mark_done(run, job, outcome);
  if (is_cacheable(run, job) && !job->is_unverified)
    store_result(run, job, names_inputs);
}

static _Noreturn void fail_job(const JobRun *run, const Job *job, int status) {
  const Jobs *jobs = run->jobs;
  report_messages(run->session, bytes_in(without_scratch_folder(job->messages)));
  fatal("the plugin's compiler did not compile %s: %s %s",
        jobs->whole ? format("%s of %s", job->name, jobs->whole) : job->name,
        jobs->shared.arguments.items[0], describe_status(status));
}

static bool at_end(void *context, Job *job, int status) {
  JobRun *run = context;
  if (status && run->jobs->reword) {
    run->why_abandoned = format("Clang %s on %s", describe_status(status), job->name);
    return false;
  }
  if (!status)
    accept_result(run, job, RAN_HERE);
  else
    fail_job(run, job, status);
  return !run->why_abandoned;
}

typedef bool JobTest(const Job *job);

static bool can_be_sent(const Job *job) { return !job->why_uncacheable && !job->is_local_only; }

static JobList list_waiting(const Jobs *jobs, JobTest *test) {
  JobList list = {0};
  EACH(job, jobs->all)
    if (!(*job)->is_done && (!test || test(*job)))
      PUSH(&list, *job);
  return longest_first(list);
}

static void run_remotely(JobRun *run) {
  JobList list = list_waiting(run->jobs, can_be_sent);
  Delivery *deliveries = distribute_jobs(run->session, run->jobs, list);
  for (u32 i = 0; i < list.count; i++) {
    list.items[i]->is_unverified = deliveries[i] == DELIVERED;
    if (deliveries[i] != NOT_DELIVERED)
      accept_result(run, list.items[i], RAN_ELSEWHERE);
  }
}

static void finish_inputs(void *context, u32 number) {
  const Jobs *jobs = ((const JobRun *)context)->jobs;
  if (!jobs->all.items[number]->is_done)
    jobs->finish_inputs(jobs->context, jobs->all.items[number]);
}

static void run_separately(JobRun *run) {
  const Jobs *jobs = run->jobs;
  if (jobs->finish_inputs)
    parallel_for(jobs->all.count, finish_inputs, run);
  if (run->session->options->distributor && !run->why_abandoned)
    run_remotely(run);
  if (!run->why_abandoned)
    schedule_jobs(jobs, list_waiting(jobs, NULL), &run->session->progress,
                  (JobWatcher){at_end, run});
}

// One run of the compiler saves all but one of the starts, but compiles the hits again too. A start
// takes about as long as compiling START_WEIGHT bytes of IR.
static bool is_cheaper_together(const Jobs *jobs) {
  enum { START_WEIGHT = 4 << 10 };
  u64 misses = 0, hit_weight = 0;
  EACH(job, jobs->all) {
    if ((*job)->messages.count)
      return false;
    misses += !(*job)->is_done;
    hit_weight += (*job)->is_done ? (*job)->weight : 0;
  }
  return misses > 1 && hit_weight <= (misses - 1) * START_WEIGHT;
}

static void run_together(JobRun *run) {
  const Jobs *jobs = run->jobs;
  double start = timing_start();
  ByteList objects = jobs->compile_together(jobs->context);
  double end = timing_start();
  for (u32 i = 0; i < jobs->all.count; i++) {
    Job *job = jobs->all.items[i];
    const char *cause = job->is_done ? "nearly every other job missed" : job->work.miss_cause;
    job->work = (WorkItem){job->name, RAN_HERE, cause, .start = start, .end = end};
    if (objects.count == jobs->all.count && !job->is_done && is_cacheable(run, job)) {
      job->object = objects.items[i];
      store_result(run, job, false);
    }
  }
}

static void report(LtoSession *session, const Jobs *jobs, Job *job) {
  CacheCounts *counts = &session->counts;
  *(job->work.outcome == FOUND_IN_CACHE ? &counts->job_hits : &counts->job_misses) += 1;
  if (jobs->reword)
    jobs->reword(&job->messages);
  report_messages(session, bytes_in(job->messages));
  PUSH(&session->log, job->work);
}

const char *complete_jobs(LtoSession *session, const Jobs *jobs) {
  JobRun run = {session, .jobs = jobs};
  Progress before = session->progress;
  EACH(item, jobs->all) {
    Job *job = *item;
    expect_job(&session->progress, job->weight);
    job->work = (WorkItem){job->name, .miss_cause = session->cache ? job->why_uncacheable : NULL};
    job->work.start = job->work.end = timing_start();
    if (is_cacheable(&run, job))
      try_cache(&run, job);
  }
  if (jobs->compile_together && is_cheaper_together(jobs)) {
    session->progress = before; // That run counts the jobs itself.
    run_together(&run);
  } else {
    run_separately(&run);
  }
  if (run.why_abandoned) {
    session->progress = before;
    return run.why_abandoned;
  }
  EACH(job, jobs->all)
    report(session, jobs, *job);
  return NULL;
}
