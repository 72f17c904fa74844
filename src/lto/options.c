// Sorts plugins and their options by compiler, and finds the files that LLVM's options name.
#include "lto/options.h"

#include "base/diagnostics.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/output_file.h"
#include "base/process.h"
#include "base/reproduce.h"
#include "base/resources.h"
#include "lto/llvm_options.h"

#include <stdlib.h>

// Vendors of LLVM name their plugins as they like, so any plugin that is not GCC's counts as
// LLVM's. The exception is binutils' libdep, which compiles nothing.
void add_plugin(LtoOptions *options, const char *path) {
  if (starts_with(base_name(path), "libdep."))
    return;
  options->last_plugin = strstr(base_name(path), "lto_plugin") ? COMPILER_GCC : COMPILER_LLVM;
  options->plugins[options->last_plugin] = path;
}

void set_job_count(LtoOptions *options, const char *count) {
  if (count[strspn(count, "0123456789")] && !equal(count, "all"))
    fatal("the number of LTO jobs must be a count or 'all', not '%s'", count);
  options->jobs =
      equal(count, "all") ? available_processors() : min(strtoul(count, NULL, 10), UINT16_MAX);
}

void add_plugin_option(LtoOptions *options, const char *option) {
  // GCC's plugin takes the path of lto-wrapper, and after that only options with a dash. So that
  // path also identifies a GCC plugin whose file has an unusual name.
  if (ends_with(option, "lto-wrapper") && !options->plugins[COMPILER_GCC]) {
    options->plugins[COMPILER_GCC] = options->plugins[COMPILER_LLVM];
    options->plugins[COMPILER_LLVM] = NULL;
    options->last_plugin = COMPILER_GCC;
  }
  bool is_gccs = options->plugins[COMPILER_GCC] && options->last_plugin == COMPILER_GCC &&
                 (*option == '-' || strstr(option, "lto-wrapper"));
  if (matches_one_of(option, "jobs=* thinlto-jobs=*"))
    set_job_count(options, strchr(option, '=') + 1);
  else if (starts_with(option, "cache-dir="))
    options->cache = strchr(option, '=') + 1;
  else if (starts_with(option, "cache-policy="))
    options->cache_policy = strchr(option, '=') + 1;
  else
    PUSH(&options->plugin_opt[is_gccs ? COMPILER_GCC : COMPILER_LLVM], option);
}

#define WRITES_FILE "obj-path=?* opt-remarks-filename=?* stats-file=?* thinlto-index-only=?*"

static bool reads_file(const LtoOptions *options, const char *option) {
  if (matches_one_of(option, "cs-profile-path=?*"))
    return !first_match(options->plugin_opt[COMPILER_LLVM], "cs-profile-generate");
  return matches_one_of(option, "sample-profile=?*") || names_cluster_file(option) ||
         names_plugin_file(option);
}

StringList list_plugin_inputs(const LtoOptions *options) {
  StringList paths = {0};
  EACH(option, options->plugin_opt[COMPILER_LLVM])
    if (reads_file(options, *option))
      PUSH(&paths, strchr(*option, '=') + 1);
  return paths;
}

StringList list_plugin_outputs(const LtoOptions *options) {
  return option_values(options->plugin_opt[COMPILER_LLVM], WRITES_FILE);
}

void replay_plugin_files(LtoOptions *options) {
  EACH(option, options->plugin_opt[COMPILER_LLVM]) {
    bool is_read = reads_file(options, *option);
    if (!is_read && !matches_one_of(*option, WRITES_FILE))
      continue;
    const char *path = strchr(*option, '=') + 1;
    *option = format("%.*s%s", (int)(path - *option), *option,
                     is_read ? locate_input(path) : base_name(path));
  }
}

bool ends_in_plugin(const LtoOptions *options) {
  EACH(option, options->plugin_opt[COMPILER_LLVM])
    if (starts_with(*option, "thinlto-index-only") || starts_with(*option, "emit-"))
      return true;
  return false;
}

void end_without_plugin(const LtoOptions *options) {
  StringList paths =
      option_values(options->plugin_opt[COMPILER_LLVM], "thinlto-index-only=* obj-path=*");
  EACH(path, paths)
    write_whole_file(*path, (Bytes){0});
  exit_successfully(false);
}
