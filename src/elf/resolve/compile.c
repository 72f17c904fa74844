// The optimiser may inline, change or delete a definition only if it knows of every use. So what
// it is told about each symbol decides both how good the code is and whether it is right.
#include "elf/resolve/compile.h"

#include "base/diagnostics.h"
#include "base/parallel.h"
#include "lto/plugin.h"

typedef struct {
  const Resolution *resolution;
  const ExportPolicy *policy;
  IdList units;      // by input
  bool *may_be_used; // by name: a library that the compiled code may yet bring in refers to it
} Court;

static Verdict judge_winner(const Court *court, SymbolId id) {
  const Binding *binding = &court->resolution->bindings[id];
  if (binding->traits & (SEEN_IN_OBJECT | SEEN_ON_COMMAND_LINE) ||
      court->may_be_used[binding->name])
    return VERDICT_PREVAILS;
  Exposure exposure = exposure_of(court->policy, court->resolution, id);
  if (!exposure.exported)
    return VERDICT_PREVAILS_IN_IR;
  return binding->traits & SEEN_IN_SHARED || binding->has_version ? VERDICT_PREVAILS
                                                                  : VERDICT_PREVAILS_AND_EXPORTED;
}

static Verdict judge(const void *context, u32 input, const PluginSymbol *symbol) {
  const Court *court = context;
  const Resolution *resolution = court->resolution;
  SymbolId id = find_symbol(resolution, name_key(symbol->name));
  const Binding *binding = &resolution->bindings[id];
  bool in_ir = is_defined_here(binding) && resolution->units[binding->unit].file->ir;
  if (symbol->kind == PLUGIN_UNDEFINED || symbol->kind == PLUGIN_WEAK_UNDEFINED) {
    if (is_defined_here(binding))
      return in_ir ? VERDICT_BOUND_TO_IR : VERDICT_BOUND_TO_NATIVE;
    return binding->role == ROLE_SHARED_DEFINITION ? VERDICT_BOUND_TO_SHARED : VERDICT_UNDEFINED;
  }
  if (in_ir && binding->unit == court->units.items[input])
    return judge_winner(court, id);
  return in_ir ? VERDICT_LOST_TO_IR : VERDICT_LOST_TO_NATIVE;
}

static void check_plugin(const InputFile *file, const Options *options) {
  Compiler compiler = file->ir->compiler;
  if (!options->plugin || compiler_of_plugin(options->plugin) != compiler)
    fatal("%s: it holds %s IR, and the link has no %s plugin to compile it; link with %s -flto",
          file_name(file), compiler_name(compiler), compiler_name(compiler),
          compiler == COMPILER_GCC ? "gcc" : "clang");
}

static bool *find_library_references(const Catalog *catalog, NameId name_limit) {
  bool *referenced = NEW_ARRAY(bool, name_limit);
  for (u32 source = 0; source < catalog->inputs->sources.count; source++) {
    if (catalog->inputs->sources.items[source].kind != SOURCE_SHARED)
      continue;
    const NamedFile *named = read_candidate(catalog, catalog->shelves[source].first_candidate);
    for (u32 i = 0; i < named->count; i++)
      referenced[named->names[i]] |= role_at(named, i) == ROLE_SHARED_REFERENCE;
  }
  return referenced;
}

static CompiledObjects compile(const Resolution *resolution, const Catalog *catalog,
                               const ExportPolicy *policy) {
  static const PluginOutput output_kinds[] = {[OUTPUT_EXECUTABLE] = PLUGIN_MAKES_EXECUTABLE,
                                              [OUTPUT_PIE] = PLUGIN_MAKES_PIE,
                                              [OUTPUT_SHARED] = PLUGIN_MAKES_SHARED};
  const Options *options = policy->options;
  Court court = {.resolution = resolution,
                 .policy = policy,
                 .may_be_used = find_library_references(catalog, resolution->name_limit)};
  LtoRequest request = {.plugin = options->plugin,
                        .options = options->plugin_options,
                        .output_kind = output_kinds[options->kind],
                        .output_name = options->output,
                        .fatal_warnings = options->fatal_warnings,
                        .judge = judge,
                        .context = &court};
  for (UnitId id = 0; id < resolution->unit_count; id++) {
    const InputFile *file = resolution->units[id].file;
    if (!file->ir)
      continue;
    check_plugin(file, options);
    PUSH(&court.units, id);
    PUSH(&request.inputs,
         (IrInput){file_name(file), file->origin.holder, file->origin.offset, file->origin.bytes});
  }
  return run_plugin(&request);
}

typedef struct {
  const Catalog *catalog;
  CompiledObjects objects;
  NamedFile *named;
} Reading;

static void read_object(void *job, u32 number) {
  const Reading *reading = job;
  const CompiledObject *object = &reading->objects.items[number];
  Origin origin = {.path = object->path, .bytes = object->bytes, .holder = object->path};
  InputFile *file = parse_file(origin, &(ParseRules){reading->catalog->rules.target, false});
  reading->named[number] = name_file(reading->catalog->interner, file);
}

static void refuse_late_ir(const Catalog *catalog, ChosenFiles files) {
  EACH(chosen, files) {
    const InputFile *file = chosen->named->file;
    if (file->ir && chosen->arrival == ARRIVED_FROM_IR)
      report_error(0, "%s: the plugin made IR, not machine code", file_name(file));
    else if (file->ir && chosen->arrival == ARRIVED_AFTER_IR)
      report_error(0,
                   "%s: it is needed for %s only after the IR has been compiled, but holds IR "
                   "itself; compile it without -flto, or link with -u %.*s",
                   file_name(file), demangle(interned_text(catalog->interner, chosen->wanted_for)),
                   TEXT_ARGS(interned_text(catalog->interner, chosen->wanted_for)));
  }
}

Resolution compile_ir(const Resolution *resolution, const Catalog *catalog, Selector *selector,
                      const ExportPolicy *policy) {
  Reading reading = {catalog, compile(resolution, catalog, policy), NULL};
  reading.named = NEW_ARRAY(NamedFile, reading.objects.count);
  parallel_for(reading.objects.count, read_object, &reading);
  select_after_compiling(selector, reading.named, reading.objects.count);
  ChosenFiles files = chosen_files(selector);
  refuse_late_ir(catalog, files);
  stop_on_errors();
  return resolve_symbols(catalog->interner, files, resolution, policy->options);
}
