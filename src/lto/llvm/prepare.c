// LLVM's plugin runs ThinLTO's back end in threads of its own, as fast as weld could. But to cache
// or send the jobs weld must have them as commands. Those are for the Clang that came with the
// plugin, and are given the plugin's settings in Clang's spelling.
#include "base/file.h"
#include "base/glob.h"
#include "lto/cache/hidden_inputs.h"
#include "lto/llvm/abi.h"
#include "lto/llvm/thin_jobs.h"
#include "lto/plugin/recipe.h"

// These say how to run, and not what to make.
#define WITHOUT_EFFECT "thinlto disable-verify"
#define FOR_WHOLE_PROGRAM "lto-partitions=* whole-program-visibility"
#define FOR_PLUGIN_ALONE "cs-profile-* new-pass-manager legacy-pass-manager unifiedlto fintel-*"

static void add_unless_given(StringList *options, const char *option) {
  if (!first_match(*options, format("%s*", option)))
    PUSH(options, option);
}

// An option with a dash is for LLVM's libraries, and nothing says which of those read or write
// files.
static bool is_replayable(const char *option) {
  if (*option != '-')
    return matches_one_of(option, "O? mcpu=* sample-profile=* " WITHOUT_EFFECT " " FOR_WHOLE_PROGRAM
                                  " " FOR_PLUGIN_ALONE);
  const char *sign = strchr(option, '=');
  return !matches_one_of(
             option,
             "*/* *file* *output* *dump* *print* *view* *dir* *load* *time* *stats* *dot-*") &&
         !(sign && file_exists(sign + 1));
}

static const char *find_obstacle(StringList options) {
  EACH(option, options)
    if (!is_replayable(*option))
      return format("the link has %s", *option);
  return NULL;
}

static StringList translate(const char *option) {
  const char *sign = strchr(option, '='), *value = sign ? sign + 1 : "1";
  if (*option == 'O')
    return STRINGS(format("-%s", option));
  if (starts_with(option, "mcpu="))
    return STRINGS("-Xclang", "-target-cpu", "-Xclang", value);
  if (starts_with(option, "-target-abi=") && matches_one_of(value, KNOWN_ABIS))
    return clang_flags_for_abi(value);
  if (starts_with(option, "-mattr=") && !strchr(value, ','))
    return STRINGS("-Xclang", "-target-feature", "-Xclang", value);
  if (starts_with(option, "-pass-remarks"))
    return STRINGS(format("-Rpass%s", option + strlen("-pass-remarks")), "-fno-caret-diagnostics");
  if (starts_with(option, "sample-profile="))
    return STRINGS(format("-fprofile-sample-use=%s", value));
  if (matches_one_of(option, "-function-sections* -data-sections*"))
    return STRINGS(format("-f%s%.*s", matches_one_of(value, "0 false") ? "no-" : "",
                          (int)strcspn(option + 1, "="), option + 1));
  return *option == '-' && !equal(option, "-addrsig") ? STRINGS("-mllvm", option) : (StringList){0};
}

// The result is empty if Clang cannot do what the plugin would.
static StringList start_command(const LtoRequest *request, StringList options) {
  static const char *const models[] = {[PLUGIN_MAKES_EXECUTABLE] = "-fno-pic",
                                       [PLUGIN_MAKES_SHARED] = "-fPIC",
                                       [PLUGIN_MAKES_PIE] = "-fPIE"};
  const char *clang = request->backend->clang;
  clang = clang ? clang : request->options->remote_compiler;
  if (!clang || request->output_kind == PLUGIN_MAKES_OBJECT ||
      first_match(options, FOR_PLUGIN_ALONE))
    return (StringList){0};
  StringList command =
      STRINGS(clang, "-c", "-xir", format("--target=%s", request->inputs.items[0].module->triple),
              "-O2", models[request->output_kind], "-ffunction-sections", "-fdata-sections",
              "-Xclang", "-target-abi", "-Xclang", "", "-faddrsig", "-fintegrated-cc1",
              "-fno-crash-diagnostics", "-Qunused-arguments");
  EACH(option, options)
    command = join_lists(command, translate(*option));
  return join_lists(command, request->options->remote_arguments);
}

// The plugin has options for code generation that Clang lacks.
static bool is_accepted(StringList command) {
  return !first_match(command, "-mllvm") ||
         capture_output(
             (Command){.arguments = join_lists(command, STRINGS("-S", "/dev/null", "-o", "-"))});
}

static void identify(Recipe *recipe, Cache *cache, const LtoRequest *request) {
  KeyMaker compiler = start_key("llvm"), options = start_key("llvm options");
  mix_program(&compiler, cache, request->backend->plugin);
  if (recipe->job_start.count)
    mix_program(&compiler, cache, find_program(recipe->job_start.items[0]));
  recipe->compiler = finish_key(&compiler);

  mix_strings(&options, recipe->job_start);
  mix_named_files(&options, cache,
                  join_lists(recipe->plugin_options, request->options->remote_arguments));
  KeyMaker job_options = options;
  recipe->job_options = finish_key(&job_options);
  mix_number(&options, request->options->fatal_warnings);
  EACH(option, recipe->plugin_options)
    if (!matches_one_of(*option, WITHOUT_EFFECT))
      mix_string(&options, *option);
  recipe->options = finish_key(&options);
}

static StringList with_abi(StringList options, const IrInput *first) {
  const char *abi = survey_bitcode(first->bytes, false).abi;
  return abi && matches_one_of(abi, KNOWN_ABIS) && !first_match(options, "-target-abi*")
             ? join_lists(options, options_for_abi(abi))
             : options;
}

Recipe prepare_llvm(LtoSession *session, const LtoRequest *request) {
  const LtoOptions *options = request->options;
  Recipe recipe = {with_abi(copy_strings(request->backend->options), request->inputs.items),
                   .given_limit = options->jobs};
  add_unless_given(&recipe.plugin_options, "-addrsig");
  if (request->product == MAKE_AS_COMPILER)
    PUSH(&recipe.plugin_options, "lto-partitions=1");
  if (request->product == MAKE_AS_COMPILER && options->splits_sections) {
    add_unless_given(&recipe.plugin_options, "-function-sections");
    add_unless_given(&recipe.plugin_options, "-data-sections");
  }
  recipe.obstacle = find_obstacle(recipe.plugin_options);
  if (options->wants_remarks && first_match(recipe.plugin_options, "-pass-remarks*"))
    session->why_no_remarks = "the link asks LLVM for remarks of its own";
  else if ((recipe.has_remarks = options->wants_remarks))
    recipe.plugin_options = join_lists(recipe.plugin_options, STRINGS(LLVM_REMARK_OPTIONS));
  if (recipe.obstacle || (!session->cache && !options->distributor))
    return recipe;
  recipe.job_start = start_command(request, recipe.plugin_options);
  if (session->cache)
    identify(&recipe, session->cache, request);
  return recipe;
}

bool clang_can_run_jobs(const Recipe *recipe) {
  return recipe->job_start.count && is_accepted(recipe->job_start);
}
