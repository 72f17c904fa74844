// The command line's options for link-time optimisation, including those that it passes to the
// plugins with -plugin and -plugin-opt.
#pragma once

#include "lto/ir.h"

typedef struct {
  const char *plugins[COMPILER_COUNT];   // From -plugin, or NULL.
  StringList plugin_opt[COMPILER_COUNT]; // From -plugin-opt, sorted by compiler.
  // The compiler of the latest -plugin, which the next -plugin-opt most likely belongs to.
  Compiler last_plugin;
  // From --lto-gcc and --lto-llvm-plugin, or NULL. They override the search for a compiler.
  const char *gcc, *llvm_plugin;
  const char *output;
  bool fatal_warnings, gc_sections, wants_remarks;
  u32 jobs; // How many jobs may run at once. With 0, weld decides.

  const char *cache; // The cache's folder, "" for the default one, or NULL for no cache.
  const char *cache_policy;
  bool cache_stats, cache_clear, working_set;

  const char *distributor, *remote_compiler; // Programs, or NULL.
  StringList distributor_arg;
  // These go before and after the arguments that weld gives the remote compiler.
  StringList remote_compiler_prepend_arg, remote_compiler_arg;
} LtoOptions;

void add_plugin(LtoOptions *options, const char *path);

void set_job_count(LtoOptions *options, const char *count);

// Handles -plugin-opt. A driver may pass one compiler's plugin with options meant for the other's.
void add_plugin_option(LtoOptions *options, const char *option);

// List the files that LLVM's options name. The plugin opens them itself.
StringList list_plugin_inputs(const LtoOptions *options);
StringList list_plugin_outputs(const LtoOptions *options);

// Edits LLVM's options for a link that is replayed from a --reproduce archive, so that the plugin
// reads its inputs from the archive's files and writes its outputs to the current folder.
void replay_plugin_files(LtoOptions *options);

// Whether LLVM is asked for something other than objects, such as ThinLTO's indexes.
bool ends_in_plugin(const LtoOptions *options);

// Does what the plugin would have done if there had been any IR: writes empty files, and exits.
_Noreturn void end_without_plugin(const LtoOptions *options);
