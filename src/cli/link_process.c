// The start and the end of a link's process. The thresholds of size here come from timing links on
// both sides of them.
#include "cli/link_process.h"

#include "base/file.h"
#include "base/mappings.h"
#include "base/parallel.h"
#include "base/process.h"
#include "base/reproduce.h"
#include "base/resources.h"
#include "base/timing.h"
#include "cli/run.h"
#include "lto/jobs/session.h"

#include <stdio.h>

enum { BYTES_PER_THREAD = 4 << 20, FILES_PER_THREAD = 64, LARGE_LINK = 16 << 20 };

// The critical path is about a twentieth of a large link's work, so more threads would mostly wait.
enum { MOST_USEFUL_THREADS = 32 };

bool answer_common_questions(const CommonOptions *options) {
  if (options->print_ld_dir)
    puts(find_ld_folder());
  bool is_about_cache = options->lto.cache_stats || options->lto.cache_clear;
  if (is_about_cache)
    manage_cache(&options->lto);
  return is_about_cache || options->print_ld_dir;
}

void start_any_replay(CommonOptions *options) {
  if (!options->replay)
    return;
  start_replaying(".", options->replay);
  replay_plugin_files(&options->lto);
}

// The plugin opens some files for itself. They are read here only to be recorded.
static void record_link(const CommonOptions *options) {
  start_recording(options->reproduce, options->arguments);
  StringList paths = list_plugin_inputs(&options->lto);
  EACH(path, paths)
    read_input(*path, &(Bytes){0});
}

void begin_link(const CommonOptions *options) {
  if (options->reproduce)
    record_link(options);
  if (options->perf || options->time_trace || options->report.count)
    start_timing();
  install_fault_handlers();
}

void scale_to_inputs(const CommonOptions *options, u32 input_count, u64 input_size) {
  // With one thread, the tar file of --reproduce is in the same order each time.
  if (options->reproduce)
    return;
  u64 useful = max(input_size / BYTES_PER_THREAD, input_count / FILES_PER_THREAD);
  if (options->threads)
    set_thread_count(options->threads, false);
  else if (useful > 1)
    set_thread_count(min(min(useful, MOST_USEFUL_THREADS), available_processors()), true);
}

void end_link(const CommonOptions *options, u64 input_size) {
  if (options->perf)
    print_phase_times();
  if (options->time_trace)
    write_time_trace(options->time_trace);
  exit_successfully(input_size >= LARGE_LINK && !options->no_fork);
}
