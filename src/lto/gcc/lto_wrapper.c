// Prepares a run of GCC's lto-wrapper: first the syntax of its flags and which of them rule out the
// cache, then weld's edits to the flags, and then the cache key. plan_gcc puts these together.
#include "lto/gcc/lto_wrapper.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/jobserver.h"
#include "base/resources.h"
#include "base/scratch.h"
#include "base/split_arguments.h"
#include "lto/cache/hidden_inputs.h"
#include "lto/gcc/bodies.h"
#include "lto/init_array.h"
#include "lto/plugin/plan.h"

#include <stdlib.h>

// A quote within a flag is written '\''.
StringList split_flags(const char *text) {
  StringList flags = {0};
  text = text ? text : "";
  char *out = allocate(strlen(text) + 1);
  while (*(text += strspn(text, " "))) {
    PUSH(&flags, out);
    for (bool is_quoted = false; *text && (is_quoted || *text != ' '); text++)
      if (*text == '\'')
        is_quoted = !is_quoted;
      else
        *out++ = !is_quoted && *text == '\\' && text[1] ? *++text : *text;
    out++;
  }
  return flags;
}

const char *join_flags(StringList flags) {
  Buffer text = {0};
  EACH(flag, flags) {
    append_format(&text, "%s'", text.count ? " " : "");
    for (const char *at = *flag; *at; at++)
      append_format(&text, *at == '\'' ? "'\\'%c" : "%c", *at);
    PUSH(&text, '\'');
  }
  return copy_text((Text){(const char *)text.items, text.count});
}

StringList without_output_names(StringList flags) {
  StringList kept = {0};
  for (u32 i = 0; i < flags.count; i++)
    if (matches_one_of(flags.items[i], "-o -dumpdir -dumpbase"))
      i++;
    else
      PUSH(&kept, flags.items[i]);
  return kept;
}

// The assembler has few flags, so the harmless ones are listed.
const char *why_assembler_is_uncacheable(StringList words) {
  for (u32 i = 0; i < words.count; i++)
    if (matches_one_of(words.items[i], "-o -I --defsym --debug-prefix-map"))
      i++;
    else if (!matches_one_of(
                 words.items[i],
                 "--32 --64 -m* -EL -fpic -fno-pic -O* -W -L -I* --*execstack --*warn* --g* "
                 "--*compress-debug-sections* --defsym=* --debug-prefix-map=* "
                 "--traditional-format"))
      return format("the assembler is given %s", words.items[i]);
  return NULL;
}

const char *why_xassembler_is_uncacheable(StringList flags) {
  StringList words = {0};
  for (u32 i = 1; i < flags.count; i++)
    if (equal(flags.items[i - 1], "-Xassembler"))
      PUSH(&words, flags.items[i]);
  return why_assembler_is_uncacheable(words);
}

// The compiler has too many flags to list the harmless ones, so the harmful ones are listed.
const char *why_gcc_is_uncacheable(StringList flags) {
  const char *flag = first_match(
      without_output_names(flags),
      "-v -Q -time* -wrapper -save-temps* -fdump-* -fplugin* -fopt-info*=* -f*-report* "
      "-fsave-optimization-record -fcompare-debug* -fauto-profile -ftest-coverage --coverage "
      "-gsplit-dwarf -fdiagnostics-*file* -fdiagnostics-*-output=* -flto-incremental* @*");
  return flag ? format("the link has %s", flag) : why_xassembler_is_uncacheable(flags);
}

// lto-wrapper puts the words of its makefile in single quotes without escaping them, so some flags
// could not be read back.
static bool would_garble_makefile(StringList flags) {
  EACH(flag, flags)
    if (strstr(format("'%s'", *flag), "' '") || strchr(*flag, '\n'))
      return true;
  return false;
}

// Whether an unpartitioned compilation must go through one partition all the same. GCC reverses a
// file's variables each time that it writes and reads IR, so the extra trip puts hand-made entries
// of .init_array back in order. Also, only a partition shows which file a static came from
// (bodies.h).
static bool needs_partition(const LtoRequest *request) {
  return request->goal == MAKE_AS_WITHOUT_LTO
             ? fills_arrays_by_hand(request->inputs.items[0].module)
             : may_confuse_constructors(request);
}

static bool asks_for_no_partitions(StringList flags) {
  const char *last = "";
  EACH(flag, flags)
    last = starts_with(*flag, "-flto-partition=") ? *flag : last;
  return equal(last, "-flto-partition=none");
}

// lto-wrapper takes most target flags from the IR, but two of Arm's habits need more. The size of
// enums goes into the build attributes. And GCC drops -fPIC for an executable, though firmware with
// -msingle-pic-base relies on it to move its data.
static StringList with_arm_flags(StringList flags, const LtoRequest *request) {
  StringList own = split_flags(copy_text(request->inputs.items[0].module->options));
  if (!first_match(own, "-mfloat-abi=*"))
    return flags;
  if (first_match(own, "-f*short-enums") && !first_match(flags, "-f*short-enums"))
    PUSH(&flags, first_match(own, "-f*short-enums"));
  if (request->output_kind == LDPO_EXEC && first_match(own, "-msingle-pic-base") &&
      !first_match(flags, "-flinker-output=*"))
    PUSH(&flags, "-flinker-output=dyn");
  return flags;
}

static StringList edit_flags(StringList given, const LtoRequest *request, CompilePlan *plan) {
  const Backend *backend = request->backend;
  StringList flags = {0};
  bool is_unpartitioned = request->goal == MAKE_AS_WITHOUT_LTO || asks_for_no_partitions(given);
  EACH(flag, given) {
    if (starts_with(*flag, "-flto="))
      plan->job_limit = min(strtoul(*flag + strlen("-flto="), NULL, 10), UINT16_MAX);
    else if (!equal(*flag, "-flto-partition=none") &&
             (!backend->driver || !matches_one_of(*flag, "-fno-lto -fno-use-linker-plugin")))
      PUSH(&flags, *flag);
  }
  // One file is not the whole program.
  if (request->goal == MAKE_AS_WITHOUT_LTO && first_match(flags, "-fwhole-program"))
    PUSH(&flags, "-fno-whole-program");
  PUSH(&flags, DISABLE_CDTOR_PASS);
  if (request->is_quiet)
    PUSH(&flags, "-w");
  if (backend->driver && *backend->flag)
    PUSH(&flags, backend->flag);
  if (request->goal != MAKE_FOR_OUTPUT)
    PUSH(&flags, "-flinker-output=nolto-rel");
  flags = with_arm_flags(flags, request);
  if (is_unpartitioned)
    PUSH(&flags, needs_partition(request) ? "-flto-partition=one" : "-flto-partition=none");
  if (request->may_keep_dead_code && request->options->gc_sections)
    flags = join_lists(flags, STRINGS("-ffunction-sections", "-fdata-sections"));
  // With several partitions, GCC repeats the table of offloaded code or leaves its names undefined.
  EACH(input, request->inputs)
    if (input->module->has_offload_ir && !first_match(flags, "-flto-partition=none"))
      return join_lists(flags, STRINGS("-flto-partition=one"));
  return flags;
}

// Makes the compiler's and the options' key parts. With -###, the driver prints the commands that
// it would run, which shows the programs and what its specs and -march=native expand to. The first
// command is lto1, and the next is the assembler.
static void key_gcc(CompilePlan *plan, Cache *cache, const LtoRequest *request, StringList flags) {
  const char *driver = request->backend->driver ? request->backend->driver : getenv("COLLECT_GCC");
  StringList query = STRINGS(driver, "-###", "-pipe", "-c", "-xlto", "/dev/null", "-o", "job.o");
  const char *answer =
      ask_once(cache, (Command){join_lists(query, flags), .environment = plan->environment});
  StringList lines = split_string(answer ? answer : "", "\n");
  KeyMaker compiler = start_key("gcc"), options = start_key("gcc options");
  mix_file(&compiler, cache, find_program(driver));
  mix_file(&compiler, cache, request->backend->plugin);
  mix_file(&compiler, cache, request->backend->options.items[0]);
  u32 programs = 0;
  EACH(line, lines) {
    StringList words = split_arguments(**line == ' ' ? *line : "", driver);
    if (!words.count)
      continue;
    StringList arguments = {words.items + 1, words.count - 1, 0};
    if (!plan->why_uncacheable)
      plan->why_uncacheable =
          (programs ? why_assembler_is_uncacheable : why_gcc_is_uncacheable)(arguments);
    mix_program(&compiler, cache, find_program(words.items[0]));
    mix_strings(&options, arguments);
    mix_named_files(&options, cache, words);
    programs++;
  }
  if (programs < 2)
    plan->why_uncacheable = format("%s did not say which programs it runs", driver);

  const char *const variables[] = {"COLLECT_AS_OPTIONS", "LANG",        "LANGUAGE", "LC_ALL",
                                   "LC_CTYPE",           "LC_MESSAGES", "PWD"};
  for (u32 i = 0; i < COUNT_OF(variables); i++)
    mix_string(&options, getenv(variables[i]));
  mix_string(&options, real_path("."));
  plan->compiler = finish_key(&compiler);
  plan->options = plan->job_options = finish_key(&options);
}

// Remarks name the inputs, which the cache otherwise knows only by their contents.
static Key key_with_remarks(Key options, const LtoRequest *request) {
  KeyMaker maker = start_key("with remarks");
  mix_bytes(&maker, BYTES_OF(options));
  EACH(input, request->inputs)
    mix_string(&maker, base_name(input->disk_path));
  return finish_key(&maker);
}

// Remarks come from dumps, because GCC records every other kind of flag in debug information. The
// LTRANS jobs do not get the dump flags, and so have the same keys as without them.
static void ask_for_remarks(LtoSession *session, const LtoRequest *request, CompilePlan *plan,
                            StringList *flags) {
  const char *own = first_match(*flags, "-fdump-ipa-*");
  if (own || !plan->owns_jobs) {
    session->why_no_remarks = own ? format("the link has %s", own) : "GCC ran its own jobs";
    return;
  }
  plan->has_remarks = true;
  plan->options = key_with_remarks(plan->options, request);
  PUSH(flags, format("-fdump-ipa-cgraph=%s/" GRAPH_DUMP, scratch_folder()));
  PUSH(flags, format("-fdump-ipa-inline-optimized-missed=%s/" INLINE_DUMP, scratch_folder()));
}

// The driver puts -dumpdir last. GCC's plugin relies on that: under -save-temps, it takes all the
// rest of COLLECT_GCC_OPTIONS for the start of a file's name.
static StringList with_dumpdir_last(StringList flags) {
  StringList others = {0}, dumpdir = {0};
  for (u32 i = 0; i < flags.count; i++)
    if (equal(flags.items[i], "-dumpdir") && i + 1 < flags.count)
      dumpdir = copy_strings((StringList){flags.items + i++, 2, 0});
    else
      PUSH(&others, flags.items[i]);
  return join_lists(others, dumpdir);
}

CompilePlan plan_gcc(LtoSession *session, const LtoRequest *request) {
  const Backend *backend = request->backend;
  CompilePlan plan = {.plugin_options = copy_strings(backend->options),
                      .environment = STRINGS("MAKEFLAGS")};
  StringList flags = edit_flags(split_flags(getenv("COLLECT_GCC_OPTIONS")), request, &plan);
  StringList for_assembler = split_flags(getenv("COLLECT_AS_OPTIONS"));
  plan.job_limit = plan.job_limit ? plan.job_limit : request->options->jobs;
  plan.owns_jobs = !would_garble_makefile(join_lists(flags, for_assembler));
  plan.why_uncacheable = why_gcc_is_uncacheable(flags)
                             ? why_gcc_is_uncacheable(flags)
                             : why_assembler_is_uncacheable(for_assembler);
  if (first_match(flags, "-fstack-usage -fcallgraph-info*"))
    plan.why_whole_uncacheable = "its jobs write side files";
  if (first_match(flags, "-flinker-output=*"))
    PUSH(&plan.plugin_options, "-linker-output-known");
  // The paths that the link's own GCC has set would lead another driver to the wrong lto1.
  if (backend->driver)
    plan.environment = STRINGS("MAKEFLAGS", "COMPILER_PATH", "GCC_EXEC_PREFIX",
                               format("COLLECT_GCC=%s", backend->driver));

  // With a partition for each file, an edit changes the fewest partitions.
  if (session->cache && backend->version >= FIRST_GCC_WITH_STABLE_PARTITIONS &&
      !first_match(flags, "-flto-partition=* -flto-incremental* *lto-*partition*=*"))
    PUSH(&flags, "-flto-partition=1to1");
  if (session->cache && !plan.why_uncacheable)
    key_gcc(&plan, session->cache, request, without_output_names(flags));

  if (request->options->wants_remarks)
    ask_for_remarks(session, request, &plan, &flags);

  // N in -flto=N is also the number of processes with which WPA writes partitions. It must be at
  // least 2 for lto-wrapper to use make.
  u32 writers = plan.job_limit ? plan.job_limit : has_jobserver() ? 2 : available_processors();
  PUSH(&flags, format("-flto=%lu", plan.owns_jobs ? max(writers, 2) : 1));
  PUSH(&plan.environment, format("COLLECT_GCC_OPTIONS=%s", join_flags(with_dumpdir_last(flags))));
  return plan;
}
