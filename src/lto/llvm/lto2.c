// llvm-lto2 as a stand-in for the plugin: first the symbol resolutions, then its options, and then
// running it.
#include "lto/llvm/lto2.h"

#include "base/diagnostics.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/output_file.h"
#include "base/scratch.h"
#include "base/split_arguments.h"
#include "base/subprocess.h"
#include "lto/itanium.h"
#include "lto/llvm_options.h"
#include "lto/plugin/process.h"

#include <poll.h>
#include <unistd.h>

// Resolutions

static ld_plugin_symbol_resolution resolve(const LtoRequest *request, u32 input,
                                           const IrSymbol *symbol) {
  ld_plugin_symbol asked = {.name = copy_text(symbol->name),
                            .def = symbol->kind == IR_UNDEFINED ? LDPK_UNDEF : LDPK_DEF};
  return request->resolve(request->context, input, &asked);
}

static bool is_exported_vtable(const LtoRequest *request, u32 input, const IrSymbol *symbol) {
  if (!mangled_class(symbol->name, VTABLE_PREFIX).size)
    return false;
  ld_plugin_symbol_resolution resolution = resolve(request, input, symbol);
  return resolution == LDPR_PREVAILING_DEF_IRONLY_EXP || resolution == LDPR_RESOLVED_DYN;
}

// What some module says of a name, and what holds for its mentions in all the others.
typedef struct {
  Map hidden;           // Names whose visibility is not the default.
  Map exported_classes; // The classes whose vtables the dynamic loader can see.
} SharedFacts;

static SharedFacts find_shared_facts(const LtoRequest *request) {
  SharedFacts facts = {0};
  for (u32 i = 0; i < request->inputs.count; i++)
    EACH(symbol, request->inputs.items[i].module->symbols) {
      if (symbol->visibility != IR_DEFAULT)
        map_add(&facts.hidden, symbol->name);
      if (is_exported_vtable(request, i, symbol))
        map_add(&facts.exported_classes, mangled_class(symbol->name, VTABLE_PREFIX));
    }
  return facts;
}

static const char *spell_resolution(const LtoRequest *request, const SharedFacts *facts, u32 input,
                                    const IrSymbol *symbol) {
  ld_plugin_symbol_resolution resolution = resolve(request, input, symbol);
  bool is_visible =
      resolution == LDPR_PREVAILING_DEF || resolution == LDPR_PREVAILING_DEF_IRONLY_EXP;
  bool prevails = is_visible || resolution == LDPR_PREVAILING_DEF_IRONLY;
  bool is_elsewhere = resolution == LDPR_UNDEF || resolution == LDPR_RESOLVED_DYN;
  bool is_executable = request->output_kind == LDPO_EXEC || request->output_kind == LDPO_PIE;
  bool is_final = !is_elsewhere && (is_executable || map_get(&facts->hidden, symbol->name));
  // The plugin keeps whatever __start_ and __stop_ symbols could reach.
  is_visible |= prevails && is_c_identifier(copy_text(symbol->section));
  // Code outside the IR may derive from a class if it has the class's type information.
  Text class = mangled_class(symbol->name, TYPE_INFO_PREFIX);
  if (class.size)
    is_visible |= is_elsewhere || resolution == LDPR_RESOLVED_EXEC ||
                  resolution == LDPR_PREEMPTED_REG || map_get(&facts->exported_classes, class);
  return format("%s%s%s", prevails ? "p" : "", is_final ? "l" : "", is_visible ? "x" : "");
}

// The arguments would be too long for a command line. Returns the one that names their file.
static const char *write_response_file(const Modules *modules) {
  const LtoRequest *request = &modules->request;
  SharedFacts facts = find_shared_facts(request);
  Buffer text = {0};
  for (u32 i = 0; i < request->inputs.count; i++) {
    const IrInput *input = &request->inputs.items[i];
    append_argument(&text, input->disk_path);
    EACH(symbol, input->module->symbols)
      if (!symbol->is_unlisted)
        append_argument(&text,
                        format("-r=%s,%.*s,%s", input->disk_path, (int)symbol->name.size,
                               symbol->name.data, spell_resolution(request, &facts, i, symbol)));
  }
  const char *path = format("%s/resolutions", modules->folder);
  write_whole_file(path, bytes_in(text));
  return format("@%s", path);
}

// Options

enum { FIRST_WITH_X86_RELAX_OPTION = 19, FIRST_WITH_VALIDATION = 22 };

#define FOR_LTO2_ALONE                                                                             \
  PASS_SETTINGS " " ARM_RELOCATION_MODEL " " CG_OPT_LEVEL "=* " VALIDATE_VTABLES                   \
                " " VTABLES_ARE_VALID
// These are translated elsewhere, or do not change what the program does.
#define NOT_PASSED_ON "O? thinlto unifiedlto lto-partitions=* new-pass-manager"
#define SAME_BUT_FOR_DASH                                                                          \
  FOR_LTO2_ALONE " mcpu=* save-temps stats-file=* debug-pass-manager disable-verify "              \
                 "time-trace-granularity=*"

// Returns llvm-lto2's spelling of one of the plugin's options, or NULL if it has none.
static const char *translate(const char *option, u32 version) {
  static const char *const prefixes[][2] = {
      {"-", "-"},
      {"sample-profile=", "-lto-sample-profile-file="},
      {"cs-profile-generate", "-lto-cspgo-gen"},
      {"cs-profile-path=", "-lto-cspgo-profile-file="},
      {"opt-remarks-filename=", "-pass-remarks-output="},
      {"opt-remarks-passes=", "-pass-remarks-filter="},
      {"opt-remarks-", "-pass-remarks-"},
  };
  if (equal(option, WHOLE_PROGRAM_VISIBILITY))
    return version < FIRST_WITH_VALIDATION ? "-" WHOLE_PROGRAM_VISIBILITY
                                           : "-" WHOLE_PROGRAM_VISIBILITY "-enabled-in-lto";
  if (matches_one_of(option, SAME_BUT_FOR_DASH))
    return format("-%s", option);
  for (u32 i = 0; i < COUNT_OF(prefixes); i++)
    if (starts_with(option, prefixes[i][0]))
      return format("%s%s", prefixes[i][1], option + strlen(prefixes[i][0]));
  return NULL;
}

static char optimisation_level(StringList options) {
  char level = '2';
  EACH(option, options)
    if (matches_one_of(*option, "O?"))
      level = (*option)[1];
  return level;
}

// Returns options for what the plugin does by default, and llvm-lto2 does not.
static StringList plugin_defaults(const LtoRequest *request, StringList options) {
  char level = optimisation_level(options);
  StringList flags = STRINGS(format("-O%c", level));
  if (!first_match(options, CG_OPT_LEVEL "=*"))
    PUSH(&flags, format("-" CG_OPT_LEVEL "=%c", level));
  if (!first_match(options, "-function-sections*"))
    PUSH(&flags, "-function-sections");
  if (!first_match(options, "-data-sections*"))
    PUSH(&flags, "-data-sections");
  if (request->output_kind != LDPO_REL && !first_match(options, ARM_RELOCATION_MODEL))
    PUSH(&flags,
         format("-relocation-model=%s", request->output_kind == LDPO_EXEC ? "static" : "pic"));
  if (request->backend->version >= FIRST_WITH_X86_RELAX_OPTION)
    PUSH(&flags, "-x86-relax-relocations=false");
  if (first_match(options, "unifiedlto"))
    PUSH(&flags, merges_thin_modules(options) ? "-unified-lto=full" : "-unified-lto=thin");
  return flags;
}

// The plugin tells LLVM which vtables are exported, so that it leaves their classes' calls virtual.
// llvm-lto2 can say that only of their type information, which LLVM consults when it validates.
static bool needs_validation(const LtoRequest *request, StringList options) {
  return first_match(options, "*" WHOLE_PROGRAM_VISIBILITY) &&
         find_shared_facts(request).exported_classes.count;
}

// Returns NULL if llvm-lto2 can obey all the options.
static const char *why_lto2_cannot_run(const char *program, StringList options, u32 version) {
  if (!find_program(program))
    return format("%s is not installed", program);
  EACH(option, options)
    if (!matches_one_of(*option, NOT_PASSED_ON) && !translate(*option, version))
      return format("llvm-lto2 has no equivalent of the plugin's option %s", *option);
  return NULL;
}

// Without whole-program visibility, fewer calls are devirtualised and nothing needs validating.
static StringList without_visibility(StringList options, const char *why) {
  report_warning(0,
                 "--lto-whole-program-visibility is ignored, since LLVM's plugin cannot "
                 "validate vtables and %s",
                 why);
  return without_options(options,
                         "*" WHOLE_PROGRAM_VISIBILITY " " VALIDATE_VTABLES " " VTABLES_ARE_VALID);
}

StringList plan_lto2(const LtoRequest *request, StringList *options) {
  *options = without_options(*options, format(CG_OPT_LEVEL "=%c", optimisation_level(*options)));
  if (!first_match(*options, FOR_LTO2_ALONE))
    return (StringList){0};
  const Backend *backend = request->backend;
  const char *program = path_beside(real_path(backend->plugin), "../bin/llvm-lto2");
  const char *why_not = why_lto2_cannot_run(program, *options, backend->version);
  if (why_not && first_match(*options, PASS_SETTINGS))
    fatal("--load-pass-plugin, --lto-newpm-passes and --lto-aa-pipeline need llvm-lto2, but %s",
          why_not);
  if (why_not && first_match(*options, ARM_RELOCATION_MODEL))
    fatal("%s needs llvm-lto2, but %s", first_match(*options, ARM_RELOCATION_MODEL), why_not);
  if (!why_not && !first_match(*options, VALIDATE_VTABLES) && needs_validation(request, *options))
    *options = join_lists(*options, STRINGS(VALIDATE_VTABLES, VTABLES_ARE_VALID));
  if (first_match(*options, VALIDATE_VTABLES) &&
      (why_not || backend->version < FIRST_WITH_VALIDATION))
    *options = without_visibility(
        *options,
        why_not ? why_not : format("llvm-lto2 can only from LLVM %d", FIRST_WITH_VALIDATION));
  if (why_not)
    *options = without_options(*options, FOR_LTO2_ALONE);
  if (!first_match(*options, FOR_LTO2_ALONE))
    return (StringList){0};
  StringList command = join_lists(STRINGS(program, "run"), plugin_defaults(request, *options));
  EACH(option, *options)
    if (!matches_one_of(*option, NOT_PASSED_ON))
      PUSH(&command, translate(*option, backend->version));
  return command;
}

// Running

// Returns the program's wait status, and leaves all that it printed in `printed`.
static int run_to_end(LtoSession *session, StringList arguments, Buffer *printed) {
  Pipe pipe = make_pipe();
  pid_t child;
  int error = start_program((Command){.arguments = arguments}, pipe.writer, pipe.writer, &child);
  if (error)
    fatal("cannot run %s: %s", arguments.items[0], strerror(error));
  close(pipe.writer);
  while (read_waiting(pipe.reader, printed)) {
    poll(&(struct pollfd){pipe.reader, POLLIN, 0}, 1, PROGRESS_INTERVAL_MS);
    show_progress(&session->progress);
  }
  close(pipe.reader);
  return wait_for_child(child);
}

ByteList run_lto2(LtoSession *session, const Modules *modules, StringList command) {
  // The files of -save-temps are named after the objects, and belong beside the output.
  const char *stem = first_match(command, "-save-temps")
                         ? format("%s.lto", session->options->output)
                         : format("%s/object", modules->folder);
  for (u32 task = 0; task <= modules->thin_count; task++)
    unlink(format("%s.%u", stem, task));
  Buffer printed = {0};
  int status = run_to_end(
      session, join_lists(command, STRINGS("-o", stem, write_response_file(modules))), &printed);
  report_messages(session, bytes_in(without_scratch_folder(printed)));
  if (status) {
    release_messages(session);
    fatal("%s did not compile the IR of %s: it %s", command.items[0],
          describe_inputs(&modules->request), describe_status(status));
  }
  ByteList objects = {0};
  for (u32 task = 0; task <= modules->thin_count; task++)
    if (file_exists(format("%s.%u", stem, task)))
      PUSH(&objects, read_compiled(format("%s.%u", stem, task)));
  return objects;
}
