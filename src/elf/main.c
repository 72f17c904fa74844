// The ELF linker's entry point. It handles the options that only print something, such as --help
// and --version, and then starts the link if there are input files.
#include "elf/main.h"

#include "base/file.h"
#include "base/output_file.h"
#include "cli/link_process.h"
#include "cli/run.h"
#include "elf/foreign.h"
#include "elf/input/paths.h"
#include "elf/link.h"
#include "elf/script/default_script.h"
#include "elf/version_line.h"

#include <stdio.h>

// Builds such as glibc's take the default script from between the two lines of = signs.
static void print_default_script(const ElfOptions *options, const Target *target) {
  const char *rule = "==================================================";
  printf("using internal linker script:\n%s\n", rule);
  printf("OUTPUT_FORMAT(\"%s\")\n", target->format);
  for (const char *const *folder = target->library_paths; *folder; folder++)
    printf("SEARCH_DIR(\"%s\");\n", *folder);
  printf("%s\n%s\n", default_script(options, target), rule);
}

static bool has_input_files(const ElfOptions *options) {
  EACH(input, options->inputs)
    if (input->kind == INPUT_PATH || input->kind == INPUT_LIBRARY || input->kind == INPUT_SCRIPT ||
        input->kind == INPUT_JUST_SYMBOLS)
      return true;
  return false;
}

// Prints what options such as --version ask for. Returns whether any such option was given.
static bool print_information(const ElfOptions *options, const char *program) {
  const Target *target = find_target(options->emulation);
  bool shows_version =
      options->show_version || options->show_emulations || options->version || options->verbose;
  if (options->common.help)
    print_help(&elf_dialect, options->common.help);
  if (options->common.help == HELP_PLAIN)
    print_targets();
  if (shows_version)
    puts(version_line(program));
  if (options->show_emulations)
    print_emulations();
  if (options->verbose)
    print_default_script(options, target);
  if (options->print_output_format)
    puts(target->format);
  if (options->print_sysroot)
    puts(options->sysroot);
  return answer_common_questions(&options->common) || shows_version || options->common.help ||
         options->print_output_format || options->print_sysroot;
}

void elf_main(int argc, char **argv) {
  const char *program = base_name(argv[0]);
  const char *foreign = is_under_run() ? find_foreign_processor(argc, argv) : NULL;
  if (foreign)
    run_usual_linker(argv, foreign);
  // A name such as aarch64-linux-gnu-ld has the default of the cross linker that it stands in for.
  const Target *named = target_of_triple(program);
  if (named)
    set_default_target(named);
  ElfOptions options = parse_elf_options(argc, argv);
  bool links = has_input_files(&options) && !options.common.help && !options.version;
  if (links)
    reserve_standard_output(options.common.output);
  bool has_printed = print_information(&options, program);
  if (links) {
    start_any_replay(&options.common);
    check_written_paths(&options);
    begin_link(&options.common);
    end_link(&options.common, link_elf(&options));
  }
  if (!has_printed)
    fatal("no input files");
}
