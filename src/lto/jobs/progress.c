// The time left is guessed from how much IR the finished jobs had, and how long they took.
#include "lto/jobs/progress.h"

#include "base/arena.h"
#include "base/status_line.h"
#include "base/timing.h"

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
