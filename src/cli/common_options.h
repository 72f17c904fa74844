// The options that mean the same for every object format: LTO, reports, messages, and how weld
// itself runs. A format's own options start with this struct, and its Dialect lists this table.
#pragma once

#include "base/diagnostics.h"
#include "cli/help.h"
#include "lto/options.h"

// For a pair of options such as --foo and --no-foo, where the default depends on the link.
typedef enum { CHOICE_DEFAULT, CHOICE_YES, CHOICE_NO } Choice;

// A field is named for its option.
typedef struct {
  StringList arguments;      // The command line, with response files expanded.
  StringList response_files; // The paths of those files.
  const char *output;

  LtoOptions lto;
  Choice fat_lto_objects;

  StringList report, why_live;
  const char *why_extract, *print_archive_stats, *dependency_file, *time_trace, *reproduce, *replay;
  DiagnosticStyle diagnostics;

  u32 threads; // 0 leaves the number to weld.
  bool no_fork, perf, print_ld_dir;
  HelpFormat help;
} CommonOptions;

extern const Option common_option_table[];

// Expands response files, and sets the defaults.
CommonOptions start_common_options(int argc, char **argv);

// Call this when all arguments have been parsed and `output` is set.
void finish_common_options(CommonOptions *options);

// Under --replay, all that a link writes stays in the current folder. This changes a path to suit.
const char *output_path_for(const CommonOptions *options, const char *path);

// The files that these options have the link write, besides the output. An entry is NULL for an
// option that was not given, and "-" for the standard output.
StringList list_side_outputs(const CommonOptions *options);
