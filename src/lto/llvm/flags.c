// Plans a run of LLVM: the plugin's options, the Clang flags that mean the same, and the cache key.
//
// The plugin runs ThinLTO's backends in its own threads, as fast as weld could. But to cache or
// distribute them, weld needs them as commands (see thinlto.c). The commands run the Clang that
// came with the plugin, and must make the very objects that the plugin would. So each of the
// plugin's options is translated:
//
//   O3                     -O3
//   mcpu=znver3            -Xclang -target-cpu -Xclang znver3
//   -inline-threshold=50   -mllvm -inline-threshold=50
//
// If an option has no faithful translation, the plugin does the work itself. This file has the
// RISC-V ABI's flags (Arm's are in arm.h), then the options that Clang ignores, then the
// translation, and last plan_llvm.
#include "base/file.h"
#include "base/glob.h"
#include "lto/cache/hidden_inputs.h"
#include "lto/llvm/arm.h"
#include "lto/llvm/lto2.h"
#include "lto/llvm/settings.h"
#include "lto/plugin/plan.h"

// The values of the "target-abi" module flag that weld knows, as glob patterns.
#define KNOWN_ABIS "ilp32 ilp32[efd] lp64 lp64[efd]"

// A RISC-V module names its floating-point ABI, but the plugin makes objects for the ABI and the
// extensions that its own options give. Older plugins ignore the module's, so weld passes it on.
static StringList options_for_abi(const char *abi) {
  StringList options = STRINGS(format("-target-abi=%s", abi));
  if (matches_one_of(abi, "*[fd]"))
    PUSH(&options, "-mattr=+f");
  if (matches_one_of(abi, "*d"))
    PUSH(&options, "-mattr=+d");
  return options;
}

// Each function has its own list of extensions. By default Clang would claim more for the whole
// object, and weld would take that as permission to use compressed instructions.
static StringList clang_flags_for_abi(const char *abi) {
  const char *extensions = matches_one_of(abi, "*e")   ? "e"
                           : matches_one_of(abi, "*d") ? "ifd"
                           : matches_one_of(abi, "*f") ? "if"
                                                       : "i";
  return STRINGS(format("-march=rv%d%s", starts_with(abi, "lp64") ? 64 : 32, extensions),
                 format("-mabi=%s", abi), "-Xclang", "-target-abi", "-Xclang", abi);
}

// Most of LLVM's options are read by the pass that they tune, whichever program runs that pass. The
// ones listed here are read only by tools, such as the plugin, that fill in TargetOptions and
// MCTargetOptions from them. Clang fills those in from its own flags. Depending on how it was
// built, Clang either rejects these options or silently ignores them, so running it would not tell.

// A later version of LLVM may have more such options, so there every untranslated option counts.
enum { NEWEST_LISTED_VERSION = 23 };

// Declared in llvm/lib/CodeGen/CommandFlags.cpp.
#define FOR_CODE_GENERATOR                                                                         \
  "addrsig align-loops basic-block-address-map basic-block-sections call-graph-section "           \
  "code-model data-sections debug-entry-values debugger-tune denormal-fp-math* "                   \
  "disable-tail-calls emit-call-site-info emulated-tls enable-*-fp-math enable-jmc-instrument "    \
  "enable-tlsdesc exception-model experimental-debug-variable-locations filetype float-abi "       \
  "force-dwarf-frame-section fp-contract frame-pointer function-sections large-data-threshold "    \
  "large-eh-encoding "                                                                             \
  "lower-global-dtors-via-cxa-atexit march mattr mcpu meabi no-integrated-as "                     \
  "no-xray-index nozero-initialized-in-bss partition-static-data-sections "                        \
  "pseudo-probe-for-profiling relax-elf-relocations relocation-model separate-named-sections "     \
  "split-machine-functions stack-protector-guard* stack-size-section stack-symbol-ordering "       \
  "stackrealign strict-dwarf swift-async-fp tailcallopt thread-model tls-size trap-func "          \
  "unique-*section-names use-ctors vec-extabi vector-library xray-function-index *xcoff*"

// Declared in llvm/lib/MC/MCTargetOptionsCommandFlags.cpp.
#define FOR_ASSEMBLER                                                                              \
  "W as-secure-log-file asm-show-inst crel dwarf-version dwarf64 emit-*-unwind* fatal-warnings "   \
  "fdpic gsframe implicit-mapsyms incremental-linker-compatible mc-relax-all no-deprecated-warn "  \
  "no-type-check no-warn reloc-section-sym save-temp-labels target-abi x86-relax-relocations "     \
  "x86-sse2avx"

// Whether Clang may accept `option` after -mllvm and then ignore it. `version` is LLVM's major
// version, or 0 if that is unknown.
static bool clang_may_ignore(const char *option, u32 version) {
  option += strspn(option, "-");
  const char *name = copy_text((Text){option, strcspn(option, "=")});
  return !version || version > NEWEST_LISTED_VERSION ||
         matches_one_of(name, FOR_CODE_GENERATOR " " FOR_ASSEMBLER);
}

// Plugin options that do not affect the objects.
#define WITHOUT_EFFECT "thinlto disable-verify"
// Plugin options that the backends do not need.
#define FOR_WHOLE_PROGRAM                                                                          \
  "lto-partitions=* unifiedlto " WHOLE_PROGRAM_VISIBILITY " " VALIDATE_VTABLES " " VTABLES_ARE_VALID
// Options of the plugin, or of llvm-lto2, that Clang has no equivalent of.
#define FOR_PLUGIN_ALONE                                                                           \
  "cs-profile-* new-pass-manager legacy-pass-manager fintel-* " OPT_PIPELINE "=* " AA_PIPELINE     \
  "=* " CG_OPT_LEVEL "=*"

static void add_unless_given(StringList *options, const char *option) {
  if (!first_match(*options, format("%s*", option)))
    PUSH(options, option);
}

// Whether a cached result is as good as running the plugin with this option. An option with a dash
// is for LLVM's libraries. Nothing says which of those read or write files, so this guesses from
// the name and the value.
static bool is_replayable(const char *option) {
  if (names_cluster_file(option) || names_plugin_file(option))
    return true;
  if (*option != '-')
    return matches_one_of(option, "O? mcpu=* sample-profile=* " WITHOUT_EFFECT " " FOR_WHOLE_PROGRAM
                                  " " FOR_PLUGIN_ALONE);
  const char *sign = strchr(option, '=');
  return !matches_one_of(
             option,
             "*/* *file* *output* *dump* *print* *view* *dir* *load* *time* *stats* *dot-*") &&
         !(sign && file_exists(sign + 1));
}

static const char *why_llvm_is_uncacheable(StringList options) {
  EACH(option, options)
    if (!is_replayable(*option))
      return format("the link has %s", *option);
  return NULL;
}

// Returns Clang's own flags for a plugin option, or none if Clang has no such flag.
static StringList translate(const char *option) {
  const char *sign = strchr(option, '='), *value = sign ? sign + 1 : "1";
  const char *name = copy_text((Text){option, strcspn(option, "=")});
  if (*option == 'O')
    return STRINGS(format("-%s", option));
  if (equal(name, "mcpu"))
    return STRINGS("-Xclang", "-target-cpu", "-Xclang", value);
  if (equal(name, "-target-abi") && matches_one_of(value, KNOWN_ABIS))
    return clang_flags_for_abi(value);
  if (equal(name, "-mattr") && matches_one_of(value, "[-+]*") && !strchr(value, ','))
    return STRINGS("-Xclang", "-target-feature", "-Xclang", value);
  if (matches_one_of(option, ARM_RELOCATION_MODEL))
    return STRINGS("-Xclang", "-mrelocation-model", "-Xclang", value);
  if (equal(option, NO_TRAPPING))
    return STRINGS("-fno-trapping-math");
  if (equal(name, "-debugger-tune"))
    return STRINGS("-Xclang", format("-debugger-tuning=%s", value));
  if (equal(option, "-enable-tlsdesc"))
    return STRINGS("-Xclang", option);
  if (starts_with(name, "-pass-remarks"))
    return STRINGS(format("-Rpass%s", option + strlen("-pass-remarks")));
  if (equal(name, "sample-profile"))
    return STRINGS(format("-fprofile-sample-use=%s", value));
  if (equal(name, PASS_PLUGIN))
    return STRINGS(format("-fpass-plugin=%s", value));
  if (names_cluster_file(option))
    return STRINGS("-Xclang", format(CLANG_CLUSTER_FLAG "%s", value));
  if (matches_one_of(option, BLOCK_SECTIONS "=* " BLOCK_ADDRESS_MAP " " UNIQUE_BLOCK_NAMES))
    return STRINGS("-Xclang", format("-f%s", option + 1));
  if (matches_one_of(name, "-addrsig -function-sections -data-sections -emulated-tls"))
    return STRINGS(
        format("-f%s%s", matches_one_of(value, "0 [Ff]alse FALSE") ? "no-" : "", name + 1));
  return (StringList){0};
}

// Returns flags for those of the plugin's defaults that differ from Clang's.
static StringList plugin_defaults(void) {
  return STRINGS("-O2", "-ffunction-sections", "-fdata-sections", "-funroll-loops",
                 "-mno-relax-all", "-Xclang", "-target-abi", "-Xclang", "", "-Xclang",
                 "-target-cpu", "-Xclang", "");
}

// Earlier versions of Clang accept -fpass-plugin for a ThinLTO backend, and ignore it.
enum { FIRST_WITH_PASS_PLUGINS_IN_JOBS = 23 };

// Returns an option that only the plugin can obey, or NULL.
static const char *find_option_for_plugin(const LtoRequest *request, StringList options) {
  const char *found = first_match(request->backend->options, "*-pass-remarks*");
  found = found ? found : first_match(options, FOR_PLUGIN_ALONE);
  if (!found && request->backend->version < FIRST_WITH_PASS_PLUGINS_IN_JOBS)
    found = first_match(options, PASS_PLUGIN "=*");
  EACH(option, options)
    if (!found && **option == '-' && !translate(*option).count &&
        clang_may_ignore(*option, request->backend->version))
      found = *option;
  return found;
}

static void plan_command(CompilePlan *plan, const LtoRequest *request) {
  static const char *const models[] = {
      [LDPO_EXEC] = "-fno-pic", [LDPO_DYN] = "-fPIC", [LDPO_PIE] = "-fPIE"};
  const char *clang = request->backend->clang;
  clang = clang ? clang : request->options->remote_compiler;
  const char *for_plugin = find_option_for_plugin(request, plan->plugin_options);
  plan->why_no_jobs = request->output_kind == LDPO_REL            ? "the output is relocatable"
                      : merges_thin_modules(plan->plugin_options) ? "unified LTO merges them"
                      : for_plugin ? format("Clang has no equivalent of %s", for_plugin)
                      : !clang     ? "its Clang was not found"
                                   : NULL;
  if (plan->why_no_jobs)
    return;
  StringList command =
      STRINGS(clang, "-c", "-xir", models[request->output_kind], "-fintegrated-cc1",
              "-fno-crash-diagnostics", "-fno-caret-diagnostics", "-Wno-override-module",
              "-Qunused-arguments");
  command = join_lists(command, plugin_defaults());
  EACH(option, plan->plugin_options) {
    StringList flags = translate(*option);
    command =
        join_lists(command, flags.count || **option != '-' ? flags : STRINGS("-mllvm", *option));
  }
  plan->job_command = join_lists(command, request->options->remote_compiler_arg);
}

static void key_llvm(CompilePlan *plan, const LtoSession *session, const LtoRequest *request) {
  Cache *cache = session->cache;
  KeyMaker compiler = start_key("llvm"), options = start_key("llvm options");
  mix_program(&compiler, cache, request->backend->plugin);
  if (plan->job_command.count)
    mix_program(&compiler, cache, find_program(plan->job_command.items[0]));
  if (plan->lto2_command.count)
    mix_program(&compiler, cache, plan->lto2_command.items[0]);
  StringList pass_plugins = option_values(plan->plugin_options, PASS_PLUGIN "=*");
  EACH(path, pass_plugins)
    mix_program(&compiler, cache, *path);
  plan->compiler = finish_key(&compiler);

  mix_strings(&options, plan->job_command);
  mix_named_files(&options, cache,
                  join_lists(plan->plugin_options, request->options->remote_compiler_arg));
  KeyMaker job_options = options;
  plan->job_options = finish_key(&job_options);
  mix_number(&options, request->options->fatal_warnings);
  if (request->output_kind != LDPO_REL) // The count goes into the modules' hashes.
    mix_number(&options, session->llvm_batches);
  EACH(option, plan->plugin_options)
    if (!matches_one_of(*option, WITHOUT_EFFECT))
      mix_string(&options, *option);
  if (first_match(plan->plugin_options, "unifiedlto"))
    mix_number(&options, merges_thin_modules(plan->plugin_options));
  plan->options = finish_key(&options);
}

static StringList with_abi(StringList options, const LtoRequest *request) {
  const IrInput *first = request->inputs.items;
  if (is_for_arm(first->module))
    return with_arm_features(options, request);
  const char *abi = scan_bitcode(first->bytes, false).abi;
  return abi && matches_one_of(abi, KNOWN_ABIS) && !first_match(options, "-target-abi*")
             ? join_lists(options, options_for_abi(abi))
             : options;
}

CompilePlan plan_llvm(LtoSession *session, const LtoRequest *request) {
  const LtoOptions *options = request->options;
  CompilePlan plan = {.plugin_options = with_abi(settle_llvm_options(request->backend), request),
                      .job_limit = options->jobs};
  add_unless_given(&plan.plugin_options, "-addrsig");
  if (request->goal == MAKE_AS_WITHOUT_LTO)
    PUSH(&plan.plugin_options, "lto-partitions=1");
  if (request->may_keep_dead_code && options->gc_sections) {
    add_unless_given(&plan.plugin_options, "-function-sections");
    add_unless_given(&plan.plugin_options, "-data-sections");
  }
  plan.why_uncacheable = why_llvm_is_uncacheable(plan.plugin_options);
  if (options->wants_remarks && first_match(plan.plugin_options, "-pass-remarks*"))
    session->why_no_remarks = "the link asks LLVM for remarks of its own";
  else if ((plan.has_remarks = options->wants_remarks))
    plan.plugin_options = join_lists(plan.plugin_options, STRINGS(LLVM_REMARK_OPTIONS));
  plan.lto2_command = plan_lto2(request, &plan.plugin_options);
  session->aliases = list_aliases(request);
  session->llvm_batches += request->output_kind != LDPO_REL;
  if (plan.why_uncacheable || (!session->cache && !options->distributor))
    return plan;
  plan_command(&plan, request);
  if (session->cache)
    key_llvm(&plan, session, request);
  return plan;
}
