// Sorts plugins and their options by compiler.
#include "lto/options.h"

#include "base/file.h"
#include "base/output_file.h"
#include "base/process.h"

void add_plugin(LtoOptions *options, const char *path) {
  options->last_plugin = strstr(base_name(path), "LLVM") ? COMPILER_LLVM : COMPILER_GCC;
  options->plugins[options->last_plugin] = path;
}

void add_plugin_option(LtoOptions *options, const char *option) {
  // GCC's plugin takes the path of lto-wrapper, and after that only options with a dash.
  bool is_gccs = options->plugins[COMPILER_GCC] && options->last_plugin == COMPILER_GCC &&
                 (*option == '-' || strstr(option, "lto-wrapper"));
  option += starts_with(option, "thinlto-jobs=") ? strlen("thinlto-") : 0;
  PUSH(&options->plugin_options[is_gccs ? COMPILER_GCC : COMPILER_LLVM], option);
}

bool ends_in_plugin(const LtoOptions *options) {
  EACH(option, options->plugin_options[COMPILER_LLVM])
    if (starts_with(*option, "thinlto-index-only") || starts_with(*option, "emit-"))
      return true;
  return false;
}

void end_without_plugin(const LtoOptions *options) {
  EACH(option, options->plugin_options[COMPILER_LLVM])
    if (starts_with(*option, "thinlto-index-only=") || starts_with(*option, "obj-path="))
      write_text_file(strchr(*option, '=') + 1, (Buffer){0});
  exit_successfully(false);
}
