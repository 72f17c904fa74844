// The options that every format shares: their actions, their table, and their defaults.
#include "cli/common_options.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/parallel.h"
#include "cli/response_file.h"
#include "lto/itanium.h"
#include "lto/llvm_options.h"

#include <stdlib.h>

static LtoOptions *lto_of(void *options) { return &((CommonOptions *)options)->lto; }

static void name_plugin(void *options, OptionUse use) { add_plugin(lto_of(options), use.argument); }

static void pass_to_plugin(void *options, OptionUse use) {
  add_plugin_option(lto_of(options), use.argument);
}

// The row's text is the plugin's name for the option.
static void pass_to_llvm(void *options, OptionUse use) {
  const char *name = use.option->text;
  PUSH(&lto_of(options)->plugin_opt[COMPILER_LLVM],
       format("%s%s%s", name, use.argument && *name ? "=" : "", use.argument ? use.argument : ""));
}

static void withdraw_from_llvm(void *options, OptionUse use) {
  StringList *given = &lto_of(options)->plugin_opt[COMPILER_LLVM];
  *given = without_options(*given, format("%s %s=*", use.option->text, use.option->text));
}

// Only the last use of such an option counts.
static void replace_for_llvm(void *options, OptionUse use) {
  withdraw_from_llvm(options, use);
  pass_to_llvm(options, use);
}

static void choose_unified_mode(void *options, OptionUse use) {
  parse_word("--lto", use.argument, "thin full default");
  replace_for_llvm(options, use);
}

// The level is the last character of the option's name.
static void set_codegen_level(void *options, OptionUse use) {
  use.argument = use.option->names + strlen(use.option->names) - 1;
  replace_for_llvm(options, use);
}

static void add_safe_vtables(void *options, OptionUse use) {
  if (!starts_with(use.argument, VTABLE_PREFIX))
    fatal("--lto-known-safe-vtables needs a pattern that starts with " VTABLE_PREFIX ", not '%s'",
          use.argument);
  pass_to_llvm(options, use);
}

// The plugin cannot keep only some stages, so the argument is ignored.
static void save_temporaries(void *options, OptionUse use) {
  PUSH(&lto_of(options)->plugin_opt[COMPILER_LLVM], "save-temps");
}

static void limit_jobs(void *options, OptionUse use) {
  set_job_count(lto_of(options), use.argument);
}

static void use_no_cache(void *options, OptionUse use) {
  lto_of(options)->cache = NULL;
  lto_of(options)->working_set = false;
}

static void set_threads(void *state, OptionUse use) {
  CommonOptions *options = state;
  u64 count = use.argument ? parse_number("--threads", use.argument) : 0;
  if (use.argument && count == 0)
    fatal("--threads needs a count of at least 1");
  options->threads = min(count, MOST_THREADS);
}

static void set_colour(void *state, OptionUse use) {
  CommonOptions *options = state;
  options->diagnostics.color_diagnostics =
      use.argument ? parse_word("--color-diagnostics", use.argument, "auto always never")
                   : COLOUR_ALWAYS;
}

// The option has had its effect already, in expand_response_files.
static void check_quoting(void *options, OptionUse use) { parse_quoting(use.argument); }

static void refuse_late_run(void *options, OptionUse use) {
  fatal("--run must be the first argument");
}

#define OPTION_STATE CommonOptions
#define LLVM(name) .action = pass_to_llvm, .text = (name)
#define LLVM_LAST(name) .action = replace_for_llvm, .text = (name)
#define LLVM_WITHOUT(name) .action = withdraw_from_llvm, .text = (name)
#define LLVM_CALL(function, name) .action = (function), .text = (name)

// clang-format off
const Option common_option_table[] = {
  HEADING("Link-time optimisation"),
  {"plugin", "PLUGIN", "Use this compiler plugin for the IR that it can read", CALL(name_plugin)},
  {"plugin-opt", "OPTION", "Pass OPTION to the plugin", CALL(pass_to_plugin)},
  {"lto-gcc", "DRIVER", "Compile GCC's IR with this gcc, and search for no other", STRING(lto.gcc)},
  {"lto-llvm-plugin", "PLUGIN", "Compile LLVM's IR with this LLVMgold.so, and search for no other", STRING(lto.llvm_plugin)},
  {"fat-lto-objects", NULL, "Use the IR of objects that have machine code too", CHOOSE(fat_lto_objects, CHOICE_YES)},
  {"no-fat-lto-objects", NULL, "Use the machine code of such fat objects, even if their compiler's plugin is given", CHOOSE(fat_lto_objects, CHOICE_NO)},

  HEADING("Link-time optimisation: jobs, cache and distribution"),
  {"lto-jobs thinlto-jobs", "N", "Compile N partitions or modules at once; 'all' means one for each processor", CALL(limit_jobs)},
  {"lto-cache", "[DIR]", "Cache compiled code for later links, in DIR, $WELD_LTO_CACHE or $XDG_CACHE_HOME/weld", STRING(lto.cache)},
  {"thinlto-cache-dir", "DIR", "Act as --lto-cache=DIR", STRING(lto.cache)},
  {"no-lto-cache", NULL, "Use no LTO cache (default, unless WELD_LTO_CACHE is set)", CALL(use_no_cache)},
  {"lto-cache-policy thinlto-cache-policy", "POLICY", "Limit the cache, with settings such as cache_size_bytes=2g:prune_after=48h", STRING(lto.cache_policy)},
  {"lto-working-set", NULL, "Cache, and compile the files that are being edited by themselves; for development builds", SET(lto.working_set, true)},
  {"no-lto-working-set", NULL, "Optimise all files together (default, unless WELD_LTO_WORKING_SET is 1)", SET(lto.working_set, false)},
  {"lto-cache-stats", NULL, "Print the cache's size, hits and misses", SET(lto.cache_stats, true)},
  {"lto-cache-clear", NULL, "Delete weld's entries from the cache", SET(lto.cache_clear, true)},
  {"lto-distributor thinlto-distributor", "PROGRAM", "Have PROGRAM, such as weld-distcc, run LTO jobs on other machines", STRING(lto.distributor)},
  {"lto-distributor-arg thinlto-distributor-arg", "ARGUMENT", "Pass ARGUMENT to the distributor", ADD(lto.distributor_arg)},
  {"thinlto-remote-compiler", "PROGRAM", "Have the distributor run this Clang", STRING(lto.remote_compiler)},
  {"thinlto-remote-compiler-arg", "ARGUMENT", "Pass ARGUMENT to the remote compiler, after weld's own arguments", ADD(lto.remote_compiler_arg)},
  {"thinlto-remote-compiler-prepend-arg", "ARGUMENT", "Pass ARGUMENT to the remote compiler, before weld's own arguments", ADD(lto.remote_compiler_prepend_arg)},

  HEADING("Link-time optimisation with LLVM"),
  {"lto-O0", NULL, "Do not optimise the IR", LLVM("O0")},
  {"lto-O1", NULL, "Optimise the IR at level 1", LLVM("O1")},
  {"lto-O2", NULL, "Optimise the IR at level 2 (default)", LLVM("O2")},
  {"lto-O3", NULL, "Optimise the IR at level 3", LLVM("O3")},
  {"lto-CGO0", NULL, "Generate code at level 0 (default: the level of --lto-O)", LLVM_CALL(set_codegen_level, CG_OPT_LEVEL)},
  {"lto-CGO1", NULL, "Generate code at level 1", LLVM_CALL(set_codegen_level, CG_OPT_LEVEL)},
  {"lto-CGO2", NULL, "Generate code at level 2", LLVM_CALL(set_codegen_level, CG_OPT_LEVEL)},
  {"lto-CGO3", NULL, "Generate code at level 3", LLVM_CALL(set_codegen_level, CG_OPT_LEVEL)},
  {"lto", "MODE", "Compile -funified-lto's IR with thin or full LTO, or as it was compiled (default)", LLVM_CALL(choose_unified_mode, UNIFIED_MODE)},
  {"load-pass-plugin", "PLUGIN", "Run the passes that PLUGIN adds", LLVM(PASS_PLUGIN)},
  {"lto-newpm-passes", "PIPELINE", "Run these passes in place of the usual ones", LLVM_LAST(OPT_PIPELINE)},
  {"lto-aa-pipeline", "PIPELINE", "Use these alias analyses in place of the usual ones", LLVM_LAST(AA_PIPELINE)},
  {"lto-partitions", "N", "Generate full LTO's code in N threads", LLVM("lto-partitions")},
  {"thinlto-index-only", "[FILE]", "Write each module's index, list the modules in FILE, and stop", LLVM("thinlto-index-only")},
  {"thinlto-emit-index-files", NULL, "Write each module's index, and link as usual", LLVM(EMIT_INDEX_FILES)},
  {"thinlto-emit-imports-files", NULL, "Beside each index, list the files that each module imports from", LLVM("thinlto-emit-imports-files")},
  {"thinlto-prefix-replace", "OLD;NEW", "With --thinlto-index-only, write the files under NEW instead of OLD", LLVM("thinlto-prefix-replace")},
  {"thinlto-object-suffix-replace", "OLD;NEW", "With --thinlto-index-only, name the modules with the suffix NEW instead of OLD", LLVM("thinlto-object-suffix-replace")},
  {"lto-obj-path", "FILE", "Keep full LTO's object as FILE", LLVM("obj-path")},
  {"lto-emit-asm", NULL, "Write assembly, and stop", LLVM("emit-asm")},
  {"lto-emit-llvm", NULL, "Write the merged bitcode, and stop", LLVM("emit-llvm")},
  {"save-temps", "[STAGE]", "Keep the bitcode of every stage, and the objects", CALL(save_temporaries)},
  {"mllvm", "OPTION", "Pass OPTION to LLVM itself", LLVM("")},
  {"lto-sample-profile", "FILE", "Optimise with the sampled profile in FILE", LLVM("sample-profile")},
  {"lto-cs-profile-generate", NULL, "Instrument for a context-sensitive profile", LLVM("cs-profile-generate")},
  {"lto-cs-profile-file", "FILE", "Write the context-sensitive profile to FILE, or read it from there", LLVM("cs-profile-path")},
  {"lto-whole-program-visibility", NULL, "Assume that no code outside the IR derives from its classes", LLVM(WHOLE_PROGRAM_VISIBILITY)},
  {"no-lto-whole-program-visibility", NULL, "Do not assume that (default)", LLVM_WITHOUT(WHOLE_PROGRAM_VISIBILITY)},
  {"lto-validate-all-vtables-have-type-infos", NULL, "Assume that only of classes whose type information no machine code uses, and of none if a vtable lacks its own", LLVM_LAST(VALIDATE_VTABLES)},
  {"no-lto-validate-all-vtables-have-type-infos", NULL, "Do not check machine code for derived classes (default)", LLVM_WITHOUT(VALIDATE_VTABLES)},
  {"lto-known-safe-vtables", "GLOB", "Let the vtables that match GLOB lack type information", LLVM_CALL(add_safe_vtables, KNOWN_SAFE_VTABLES)},
  {"lto-basic-block-sections", "WHICH", "Give a section to all basic blocks, to none (default), or to the clusters in the file WHICH", LLVM_LAST(BLOCK_SECTIONS)},
  {"lto-unique-basic-block-section-names", NULL, "Give each such section a name of its own", LLVM_LAST(UNIQUE_BLOCK_NAMES)},
  {"no-lto-unique-basic-block-section-names", NULL, "Name each such section after its function (default)", LLVM_WITHOUT(UNIQUE_BLOCK_NAMES)},
  {"lto-basic-block-address-map", NULL, "Record the address of each basic block, in .llvm_bb_addr_map", LLVM_LAST(BLOCK_ADDRESS_MAP)},
  {"no-lto-basic-block-address-map", NULL, "Do not record them (default)", LLVM_WITHOUT(BLOCK_ADDRESS_MAP)},
  {"lto-debug-pass-manager", NULL, "Print each pass as it runs", LLVM("debug-pass-manager")},
  {"disable-verify", NULL, "Do not run LLVM's verifier on the IR", LLVM("disable-verify")},
  {"opt-remarks-filename", "FILE", "Write the optimiser's remarks to FILE", LLVM("opt-remarks-filename")},
  {"opt-remarks-passes", "REGEX", "Keep only the remarks of the passes that match REGEX", LLVM("opt-remarks-passes")},
  {"opt-remarks-format", "FORMAT", "Write remarks as yaml (default) or bitstream", LLVM("opt-remarks-format")},
  {"opt-remarks-with-hotness", NULL, "Say in each remark how often the code runs", LLVM("opt-remarks-with-hotness")},
  {"opt-remarks-hotness-threshold", "N", "Keep only the remarks on code that runs N times or more", LLVM("opt-remarks-hotness-threshold")},

  HEADING("Reports"),
  {"report", "FILE", "Write a report on LTO, size and time: JSON if FILE ends in .json, a page for .html, else text; - prints it", ADD(report)},
  {"why-live", "GLOB", "Print the shortest chain of references that keeps each symbol that matches GLOB", ADD(why_live)},
  {"why-extract", "FILE", "Write which reference caused each archive member to be linked; - prints it", STRING(why_extract)},
  {"print-archive-stats", "FILE", "Write how many members each archive has, and how many are linked; - prints it", STRING(print_archive_stats)},
  {"dependency-file", "FILE", "Write a makefile rule with the files that the link read", STRING(dependency_file)},
  {"reproduce", "FILE", "Put every file that the link reads in a tar file, in which weld @response.txt links again", STRING(reproduce)},
  {"replay", "DIR", "Link from the files that --reproduce saved; DIR is the original working folder", STRING(replay)},

  HEADING("Errors and warnings"),
  {"error-limit", "N", "Show at most N errors (default: 20), or all if N is 0", NUMBER(diagnostics.error_limit)},
  {"color-diagnostics", "[WHEN]", "Colour messages always, never or auto (default: on a terminal, unless NO_COLOR is set)", CALL(set_colour)},
  {"no-color-diagnostics", NULL, "Never colour messages", CHOOSE(diagnostics.color_diagnostics, COLOUR_NEVER)},
  {"demangle", "[STYLE]", "Demangle C++ and Rust names in messages (default)", SET(diagnostics.no_demangle, false)},
  {"no-demangle", NULL, "Leave names mangled in messages", SET(diagnostics.no_demangle, true)},
  {"noinhibit-exec", NULL, "Write the output despite undefined or duplicate symbols, or overflows", SET(diagnostics.noinhibit_exec, true)},
  {"fatal-warnings", NULL, "Treat warnings as errors", SET(diagnostics.fatal_warnings, true)},
  {"no-fatal-warnings", NULL, "Do not treat warnings as errors (default)", SET(diagnostics.fatal_warnings, false)},
  {"w no-warnings", NULL, "Show no warnings", SET(diagnostics.no_warnings, true)},

  HEADING("Running weld"),
  {"threads", "[N]", "Use N threads; the output is the same for any N", CALL(set_threads)},
  {"thread-count", "N", "Act as --threads=N", CALL(set_threads)},
  {"no-threads", NULL, "Use one thread", CHOOSE(threads, 1)},
  {"fork", NULL, "After a large link, exit early and leave a child to free the memory, unless that would leave a zombie (default)", SET(no_fork, false)},
  {"no-fork", NULL, "Leave no process behind", SET(no_fork, true)},
  {"perf stats", NULL, "Print the time that each phase took", SET(perf, true)},
  {"run", "COMMAND...", "Run COMMAND with weld as its linker; this must be the first argument", CALL(refuse_late_run)},
  {"rsp-quoting", "STYLE", "Read response files with posix (default) or windows quoting", CALL(check_quoting)},
  {"print-ld-dir", NULL, "Print the folder to pass to a compiler's -B, to make it use weld", SET(print_ld_dir, true)},
  {"time-trace", "[FILE]", "Write what each thread did, in Chrome's trace format, to FILE (default: the output's name plus .time-trace)", STRING(time_trace)},
  {"help target-help", "[FORMAT]", "Print this list and stop; FORMAT is plain, man, or bash or zsh for a completion script", WORD(help, HELP_PLAIN, "plain man bash zsh")},
  {0},
};
// clang-format on

static bool is_switched_on(const char *variable) {
  const char *value = getenv(variable);
  StringList words = split_string(value ? value : "", " \t\r\n");
  if (words.count > 1 || (words.count && !matches_one_of(words.items[0], "0 1")))
    fatal("%s must be 0 or 1, not '%s'", variable, value);
  return words.count && equal(words.items[0], "1");
}

CommonOptions start_common_options(int argc, char **argv) {
  CommonOptions options = {.diagnostics.error_limit = DEFAULT_ERROR_LIMIT};
  options.arguments = expand_response_files(argc, argv, &options.response_files);
  const char *cache = getenv("WELD_LTO_CACHE");
  options.lto.cache = cache && *cache ? cache : NULL;
  options.lto.working_set = is_switched_on("WELD_LTO_WORKING_SET");
  return options;
}

const char *output_path_for(const CommonOptions *options, const char *path) {
  return options->replay && path ? base_name(path) : path;
}

void finish_common_options(CommonOptions *options) {
  const char **paths[] = {&options->output, &options->dependency_file, &options->time_trace,
                          &options->why_extract, &options->print_archive_stats};
  for (u32 i = 0; i < COUNT_OF(paths); i++)
    *paths[i] = output_path_for(options, *paths[i]);
  EACH(path, options->report)
    *path = output_path_for(options, *path);
  if (options->replay)
    options->reproduce = NULL;
  if (options->time_trace && !*options->time_trace)
    options->time_trace = format("%s.time-trace", options->output);
  // A link that depends on earlier ones could not be reproduced.
  options->lto.working_set &= !options->reproduce && !options->replay;
  if (options->lto.working_set && !options->lto.cache)
    options->lto.cache = "";
  options->lto.output = options->output;
  options->lto.fatal_warnings = options->diagnostics.fatal_warnings;
  options->lto.wants_remarks = options->report.count;
  options->lto.jobs = options->lto.jobs ? options->lto.jobs : options->threads;
}

StringList list_side_outputs(const CommonOptions *options) {
  StringList paths = STRINGS(options->reproduce, options->dependency_file, options->time_trace,
                             options->why_extract, options->print_archive_stats);
  return join_lists(list_plugin_outputs(&options->lto), join_lists(paths, options->report));
}
