// ELF's LtoHost, and the loop that runs LTO and then compiles device code.
#include "elf/lto/host.h"

#include "base/file.h"
#include "elf/gateways.h"
#include "elf/lto/constructors.h"
#include "elf/lto/init_array_variables.h"
#include "elf/lto/offload.h"
#include "elf/lto/unshare.h"
#include "elf/sections/init_array.h"
#include "elf/sections/script_rules.h"
#include "elf/symbols/extract.h"
#include "elf/symbols/linker_defined.h"

#include <stdio.h>

typedef struct {
  Inputs *inputs;
  LazyIndex *lazy;
  const ExportPolicy *policy;
  const ElfOptions *options;
  FileRules script_rules; // For any file.
  Map bounded_sections;   // Each X for which the latest resolution has `__start_X` or `__stop_X`.
} ElfLto;

// Files

static LinkedFiles extract(void *format) {
  ElfLto *elf = format;
  return extract_files(elf->inputs, elf->lazy, elf->options);
}

static Map find_bounded_sections(const Resolution *resolution) {
  Map sections = {0};
  for (SymbolId id = 1; id < resolution->symbol_limit; id++) {
    const char *section = section_bounded_by(name_of(resolution, id));
    if (section)
      map_add(&sections, text_of(section));
  }
  return sections;
}

static const Resolution *resolve(void *format, LinkedFiles files, const Resolution *before_lto) {
  ElfLto *elf = format;
  const Resolution *resolution =
      resolve_symbols(elf->lazy->interner, files, before_lto, elf->options);
  if (resolution->has_ir)
    elf->bounded_sections = find_bounded_sections(resolution);
  return resolution;
}

static InputFile *parse_compiled(void *format, Origin origin) {
  const ElfLto *elf = format;
  return &parse_with_ir_rule(origin, &elf->inputs->rules, IR_IS_DATA)->base;
}

static InputFile *parse_machine_code(void *format, Origin origin) {
  const ElfLto *elf = format;
  return &parse_with_ir_rule(origin, &elf->inputs->rules, IR_IS_IGNORED)->base;
}

static const char *source_name(const InputFile *object) {
  const SymbolTable *table = &as_elf(object)->symbols;
  for (u32 i = 1; i < table->first_global; i++)
    if (st_type(&table->entries[i]) == STT_FILE)
      return base_name(symbol_name(table, i));
  return "";
}

static Bytes unshare(void *format, const InputFile *object, const ComdatPlan *plan) {
  const ElfLto *elf = format;
  return unshare_comdats(as_elf(object), plan, elf->inputs->rules.target);
}

static bool must_be_defined(void *format, Text name) {
  const ElfOptions *options = ((const ElfLto *)format)->options;
  return !allows_undefined(options) && !options->warn_unresolved_symbols &&
         !section_bounded_by(name) && !is_ignored_if_undefined(options, name);
}

// Uses that the optimiser cannot see

static void find_exports(void *format, const Resolution *resolution, FileId file, u8 *exports) {
  const ElfLto *elf = format;
  const LinkedFile *linked = &resolution->files[file];
  for (u32 i = 0; i < linked->file->global_count; i++) {
    SymbolId id = linked->symbols[i];
    if (resolution->resolved[id].file == file && is_defined_here(&resolution->resolved[id]) &&
        export_status_of(elf->policy, elf->options, resolution, id).exported)
      exports[id] = is_seen_by_library(resolution, id) ? EXPORT_REFERENCED : EXPORT_UNREFERENCED;
  }
}

// A program walks such a section between two symbols: the script's, or `__start_` and `__stop_`.
static bool is_table_section(void *format, const char *name) {
  const ElfLto *elf = format;
  return match_rule(&elf->script_rules, name, 0).is_kept ||
         (elf->bounded_sections.count && map_get(&elf->bounded_sections, text_of(name)));
}

static bool may_define_entries(void *format, const IrModule *module) {
  const GatewayHooks *gateways = ((const ElfLto *)format)->inputs->rules.target->gateways;
  return gateways && gateways->may_define_entries(module);
}

static bool distinguishes(void *format, const Origin *a, const Origin *b) {
  const ElfLto *elf = format;
  return distinguishes_files(elf->script_rules.rules, a, b);
}

// Archive members that a program would notice

static bool is_in_group(const ElfFile *file, u32 global) {
  u32 section = section_index_of(&file->symbols, file->symbols.first_global + global);
  return section < file->section_count && section_header(file, section).sh_flags & SHF_GROUP;
}

// Whether a member's definition would change what a name means, or what the output exports.
static bool changes_meaning(const Resolution *resolution, const InputFile *member, u32 global,
                            const ElfOptions *options) {
  SymbolId id = symbol_named(resolution, member->names[global]);
  const ResolvedSymbol *resolved = &resolution->resolved[id];
  bool is_visible = st_visibility(global_at(member, global)) != STV_HIDDEN;
  if (!id)
    return is_visible && (is_shared(options) || options->export_dynamic);
  if (is_defined_here(resolved))
    return !is_in_group(as_elf(member), global);
  // The members of one library may refer weakly to each other, and they work either way.
  return !equal(resolution->files[resolved->file].file->origin.path, member->origin.path) &&
         (is_visible || resolved->flags & (SEEN_IN_OBJECT | STRONGLY_REFERENCED));
}

// A member is noticed if it adds a constructor or a table entry, or overrides a definition. The GNU
// C library's own tables do not count, since they serve only the code beside them.
static bool is_noticeable(void *format, const Resolution *resolution, const InputFile *member) {
  const ElfLto *elf = format;
  const ElfFile *file = as_elf(member);
  if (member->kind != FILE_OBJECT)
    return false;
  for (u32 i = 1; i < file->section_count; i++) {
    u32 type = section_header(file, i).sh_type;
    const char *name = section_name(file, i);
    if (type == SHT_INIT_ARRAY || type == SHT_FINI_ARRAY ||
        (file->section_uses[i] == USE_ALLOC &&
         !matches_one_of(name, ".eh_frame .sframe .ARM.ex* __libc_*") &&
         is_table_section(format, name)))
      return true;
  }
  for (u32 i = 0; i < member->global_count; i++)
    if (rank_of(member, i) >= RANK_WEAK && changes_meaning(resolution, member, i, elf->options))
      return true;
  return false;
}

// Reasons, for the report

static bool is_named_by_script(const Script *script, Text name) {
  EACH(mention, script->symbol_uses)
    if (text_is(name, mention->name))
      return true;
  EACH(assignment, script->symbols)
    EACH(operand, (*assignment)->operands)
      if (text_is(name, operand->name))
        return true;
  return false;
}

static PreserveReason why_named(void *format, Text name) {
  const ElfLto *elf = format;
  const ElfOptions *options = elf->options;
  const Script *script = &elf->inputs->script;
  if (is_named_by_script(script, name))
    return (PreserveReason){PRESERVED_FOR_SCRIPT, .name = "a linker script or --defsym"};
  if (text_is(name, entry_name(options)) || text_is(name, preferred_entry_name(options, script)))
    return (PreserveReason){PRESERVED_FOR_OPTION, .name = "the entry point"};
  if (text_is(name, options->init) || text_is(name, options->fini))
    return (PreserveReason){PRESERVED_FOR_OPTION, .name = "-init or -fini"};
  return (PreserveReason){PRESERVED_FOR_OPTION, .name = "-u or EXTERN"};
}

static PreserveReason why_exported(const ElfOptions *options) {
  if (is_shared(options))
    return (PreserveReason){PRESERVED_FOR_SHARED_OUTPUT, .name = options->version_script.count
                                                                     ? "the version script"
                                                                     : "-shared"};
  if (options->export_dynamic)
    return (PreserveReason){PRESERVED_FOR_EXPORT_DYNAMIC, .name = "-rdynamic"};
  return (PreserveReason){PRESERVED_FOR_OPTION, .name = "a dynamic list"};
}

// The whole

static const bool *trace_constructors(void *format, const Resolution *resolution, Batch *batch) {
  const ElfLto *elf = format;
  return trace_init_arrays(resolution, batch, elf->inputs->rules.target);
}

static bool has_device_code(const Resolution *resolution) {
  EACH_FILE(linked, resolution)
    if (as_elf(linked->file)->has_offload_ir)
      return true;
  return false;
}

static LtoHost make_host(ElfLto *elf, const Resolution *resolution) {
  static const ld_plugin_output_file_type output_types[] = {[OUTPUT_EXECUTABLE] = LDPO_EXEC,
                                                            [OUTPUT_PIE] = LDPO_PIE,
                                                            [OUTPUT_SHARED] = LDPO_DYN,
                                                            [OUTPUT_RELOCATABLE] = LDPO_REL};
  const ElfOptions *options = elf->options;
  const Target *target = elf->inputs->rules.target;
  return (LtoHost){.format = elf,
                   .options = &options->common.lto,
                   .output_type = output_types[options->kind],
                   .gcc_machines = target->compilers,
                   .gcc_flag = target->compiler_flag,
                   // IR cannot record a renaming, or a symbol that a script defines.
                   .may_output_ir = !options->wrap.list.count && !elf->inputs->script.symbols.count,
                   .has_device_code = has_device_code(resolution),
                   .why_exported = why_exported(options),
                   .extract = extract,
                   .resolve = resolve,
                   .parse_compiled = parse_compiled,
                   .parse_machine_code = parse_machine_code,
                   .source_name = source_name,
                   .find_exports = find_exports,
                   .is_table_section = is_table_section,
                   .may_define_entries = may_define_entries,
                   .distinguishes = distinguishes,
                   .is_noticeable = is_noticeable,
                   .must_be_defined = must_be_defined,
                   .why_named = why_named,
                   .trace_constructors = trace_constructors,
                   .put_variables_first = put_variables_first,
                   .unshare_comdats = unshare};
}

static LtoResult compile_host_ir(ElfLto *elf, const Resolution *resolution, LtoLog *log) {
  if (!resolution->has_ir)
    return (LtoResult){.resolution = resolution};
  end_phase("resolve IR");
  LtoSession *session = start_lto(&elf->options->common.lto);
  elf->script_rules = rules_for_file(compile_rules(&elf->inputs->script, resolution), NULL);
  elf->bounded_sections = find_bounded_sections(resolution);
  LtoHost host = make_host(elf, resolution);
  LtoResult result = run_lto(&host, resolution, elf->lazy, session, log);
  finish_lto(session);
  if (elf->options->common.perf)
    print_work(session->log);
  if (elf->options->common.perf && describe_working_set(log))
    puts(describe_working_set(log));
  end_phase("compile IR");
  return result;
}

LtoResult compile_ir(const Resolution *resolution, Inputs *inputs, LazyIndex *lazy,
                     const ExportPolicy *policy, const ElfOptions *options, LtoLog *log) {
  ElfLto elf = {.inputs = inputs, .lazy = lazy, .policy = policy, .options = options};
  for (;;) {
    LtoResult result = compile_host_ir(&elf, resolution, log);
    const Resolution *whole = add_device_code(result.resolution, lazy, &inputs->rules, elf.options);
    if (whole)
      return (LtoResult){whole,
                         renumber_constructors(result.constructors, result.resolution, whole)};
    // The device code needs files that the link lacks, which is rare. All must be done again.
    *log = (LtoLog){.separate_files = log->separate_files};
    LinkedFiles files = extract(&elf);
    end_phase("select files");
    resolution = resolve(&elf, files, NULL);
  }
}
