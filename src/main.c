// weld: a linker.
#include "base/diagnostics.h"
#include "base/file.h"
#include "base/jobserver.h"
#include "base/process.h"
#include "base/timing.h"
#include "elf/effort.h"
#include "elf/layout/default_script.h"
#include "elf/link.h"
#include "elf/target.h"

#include <stdio.h>

// Build systems decide what a linker can do from this line, and some trust only GNU's own form.
static void print_version(const char *program) {
  const char *name = base_name(program);
  if (equal(name, "ld") || equal(name, "ld.bfd"))
    puts("GNU ld (2.40 compatible; this is weld " WELD_VERSION ", not GNU Binutils) 2.40");
  else
    puts("weld v" WELD_VERSION " (compatible with GNU ld 2.40)");
}

// Builds cut the script out from between the rules.
static void print_default_script(const Options *options, const Target *target) {
  const char *rule = "==================================================";
  printf("using internal linker script:\n%s\n%s\n%s\n", rule, default_script(options, target),
         rule);
}

static bool has_files(const Options *options) {
  EACH(input, options->inputs)
    if (input->kind <= INPUT_SCRIPT || input->kind == INPUT_JUST_SYMBOLS)
      return true;
  return false;
}

int main(int argc, char **argv) {
  find_jobserver();
  Options options = parse_options(argc, argv);
  if (options.show_help) {
    print_help();
    print_targets();
    return 0;
  }
  if (options.show_version || options.stop_after_version || options.verbose) {
    const Target *target = find_target(options.emulation);
    print_version(argv[0]);
    if (options.verbose)
      print_default_script(&options, target);
    if (options.stop_after_version || !has_files(&options))
      return 0;
  }
  if (!has_files(&options))
    fatal("no input files");

  make_warnings_fatal(options.fatal_warnings);
  if (options.perf || options.time_trace)
    start_timing();
  u64 input_size = link_elf(&options);
  if (options.perf)
    print_phase_times();
  if (options.time_trace)
    write_time_trace(options.time_trace);
  exit_successfully(is_large_link(input_size));
}
