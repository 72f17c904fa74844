// Questions about a list of options for LLVM's plugin.
#include "lto/llvm_options.h"

#include "base/glob.h"

StringList without_options(StringList options, const char *patterns) {
  StringList kept = {0};
  EACH(option, options)
    if (!matches_one_of(*option, patterns))
      PUSH(&kept, *option);
  return kept;
}

StringList option_values(StringList options, const char *patterns) {
  StringList values = {0};
  EACH(option, options)
    if (matches_one_of(*option, patterns))
      PUSH(&values, strchr(*option, '=') + 1);
  return values;
}

bool names_cluster_file(const char *option) {
  return starts_with(option, BLOCK_SECTIONS "=") &&
         !matches_one_of(strchr(option, '=') + 1, "all none labels");
}

// The dynamic loader searches for a name that has no slash, so weld does not know that file.
bool names_plugin_file(const char *option) { return matches_one_of(option, PASS_PLUGIN "=*/*"); }

// The plugin's `unifiedlto` means full LTO unless it has `thinlto` too.
bool merges_thin_modules(StringList options) {
  if (first_match(options, UNIFIED_MODE "=*"))
    return first_match(options, UNIFIED_MODE "=full");
  return first_match(options, "unifiedlto") && !first_match(options, "thinlto");
}
