// Compiles several requests at the same time.
//
// A request has the session to itself, and so a link serves one at a time. But a forked copy of
// weld can serve another, and leave the result in the cache for the link to find. Whatever the copy
// prints is dropped. The link gets the same warnings from the cache, or the same errors by trying
// again.
#include "base/jobserver.h"
#include "base/parallel.h"
#include "base/scratch.h"
#include "lto/jobs/schedule.h"
#include "lto/plugin/request.h"

typedef struct {
  LtoSession *session;
  LtoRequests requests;
  Job *jobs; // Parallel to `requests`.
} RequestJobs;

static void serve_in_worker(void *context, const Job *job) {
  const RequestJobs *all = context;
  forget_jobserver();
  set_thread_count(1, false);
  all->session->progress.is_watched = false;
  compile_request(all->session, &all->requests.items[job - all->jobs]);
}

static bool log_job(void *context, Job *job, int status) {
  LtoSession *session = context;
  count_job(&session->progress, job->weight, false);
  PUSH(&session->log, job->work);
  return true;
}

void compile_ahead(LtoSession *session, LtoRequests requests) {
  // GCC's remarks pass through files with fixed names.
  if (requests.count < 2 || !session->cache || session->options->wants_remarks)
    return;
  scratch_folder(); // The workers share it, and the link removes it.
  RequestJobs all = {session, requests, NEW_ARRAY(Job, requests.count)};
  Jobs jobs = {.job_limit = session->options->jobs, .in_worker = serve_in_worker, .context = &all};
  EACH(request, requests) {
    Job *job = &all.jobs[jobs.all.count];
    *job = (Job){.name = describe_inputs(request), .work.name = describe_inputs(request)};
    EACH(input, request->inputs)
      job->weight += input->bytes.size;
    expect_job(&session->progress, job->weight);
    PUSH(&jobs.all, job);
  }
  schedule_jobs(&jobs, longest_first(jobs.all), &session->progress, (JobWatcher){log_job, session});
}
