// The local scheduler of LTO jobs, which is one thread that polls pipes.
//
// A job has ended when the pipe for its messages closes.
#include "lto/jobs/schedule.h"

#include "base/diagnostics.h"
#include "base/jobserver.h"
#include "base/resources.h"
#include "base/timing.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

// A lane runs one job at a time.
typedef struct {
  Job *job; // NULL if the lane is idle.
  pid_t process;
  int messages; // The reading end of a pipe.
} Lane;

typedef struct {
  const Jobs *jobs;
  JobWatcher watcher;
  Lane *lanes;
  u32 lane_count, running;
  u64 memory, memory_in_use;
  bool is_abandoned;
} Scheduler;

static int compare_weights(const void *left, const void *right) {
  const Job *a = *(Job *const *)left, *b = *(Job *const *)right;
  return a->weight != b->weight ? (a->weight < b->weight) - (a->weight > b->weight)
                                : strcmp(a->name, b->name);
}

JobList longest_first(JobList list) {
  if (list.count)
    qsort(list.items, list.count, sizeof(Job *), compare_weights);
  return list;
}

static pid_t start_process(const Jobs *jobs, const Job *job, int messages) {
  pid_t process = 0;
  if (jobs->in_worker) {
    if ((process = fork_worker((StringList){0}, messages)) != 0)
      return process;
    jobs->in_worker(jobs->context, job);
    _exit(0);
  }
  Command command = jobs->shared;
  command.arguments = join_lists(command.arguments, job->arguments);
  int error = start_program(command, STDOUT_FILENO, messages, &process);
  if (error)
    fatal("cannot run %s: %s", command.arguments.items[0], strerror(error));
  return process;
}

static void start_job(Scheduler *scheduler, Job *job) {
  Lane *lane = scheduler->lanes;
  while (lane->job)
    lane++;
  Pipe pipe = make_pipe();
  *lane = (Lane){.job = job, .messages = pipe.reader};
  job->messages = (Buffer){0};
  job->work.start = timing_start();
  job->work.lane = 1 + (lane - scheduler->lanes);
  lane->process = start_process(scheduler->jobs, job, pipe.writer);
  close(pipe.writer);
  scheduler->running++;
  scheduler->memory_in_use += memory_for_job(job->weight);
}

static void finish_job(Scheduler *scheduler, Lane *lane) {
  Job *job = lane->job;
  if (scheduler->is_abandoned)
    kill(lane->process, SIGKILL);
  int status = wait_for_child(lane->process);
  close(lane->messages);
  lane->job = NULL;
  scheduler->running--;
  scheduler->memory_in_use -= memory_for_job(job->weight);
  job->work.end = timing_start();
  if (!scheduler->is_abandoned)
    scheduler->is_abandoned = !scheduler->watcher.at_end(scheduler->watcher.context, job, status);
}

// The timeout lets the caller redraw the progress, and take jobserver tokens that have come free.
static void poll_lanes(Scheduler *scheduler, struct pollfd *pipes) {
  for (u32 i = 0; i < scheduler->lane_count; i++) {
    const Lane *lane = &scheduler->lanes[i];
    pipes[i] = (struct pollfd){lane->job ? lane->messages : -1, POLLIN, 0};
  }
  poll(pipes, scheduler->lane_count, PROGRESS_INTERVAL_MS);
  for (u32 i = 0; i < scheduler->lane_count; i++) {
    Lane *lane = &scheduler->lanes[i];
    if (pipes[i].revents && !read_waiting(lane->messages, &lane->job->messages))
      finish_job(scheduler, lane);
  }
}

// One job may always run, and a limit that the user gave overrides memory and the jobserver.
static bool has_room_for(const Scheduler *scheduler, const Job *job) {
  u32 running = scheduler->running;
  if (!running || running == scheduler->lane_count || scheduler->jobs->job_limit)
    return running < scheduler->lane_count;
  return scheduler->memory_in_use + memory_for_job(job->weight) <= scheduler->memory &&
         take_tokens(running) == running;
}

// Each lane needs a file descriptor.
static u32 count_lanes(const Jobs *jobs, JobList list) {
  enum { SPARE_DESCRIPTORS = 16 };
  struct rlimit files = {RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_NOFILE, &files);
  u64 wanted = jobs->job_limit ? jobs->job_limit : available_processors();
  u64 possible = max(files.rlim_cur, SPARE_DESCRIPTORS + 1) - SPARE_DESCRIPTORS;
  return min(min(wanted, possible), list.count);
}

void schedule_jobs(const Jobs *jobs, JobList list, Progress *progress, JobWatcher watcher) {
  u32 count = count_lanes(jobs, list);
  Scheduler scheduler = {.jobs = jobs,
                         .watcher = watcher,
                         .lanes = NEW_ARRAY(Lane, count),
                         .lane_count = count,
                         .memory = count > 1 ? available_memory() : 0};
  struct pollfd *pipes = NEW_ARRAY(struct pollfd, count);
  for (u32 next = 0; !scheduler.is_abandoned && (next < list.count || scheduler.running);) {
    while (next < list.count && has_room_for(&scheduler, list.items[next]))
      start_job(&scheduler, list.items[next++]);
    keep_tokens(scheduler.running - 1);
    poll_lanes(&scheduler, pipes);
    show_progress(progress);
  }
  for (u32 i = 0; i < count; i++)
    if (scheduler.lanes[i].job)
      finish_job(&scheduler, &scheduler.lanes[i]);
}
