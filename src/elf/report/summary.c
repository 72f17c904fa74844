// Makes the LinkSummary of an ELF link: first the sizes, then the objects that LTO made, then what
// the report's advice needs.
#include "elf/report/summary.h"

#include "base/parallel.h"
#include "elf/layout/addresses.h"
#include "elf/layout/thunks.h"

typedef struct {
  const Link *link;
  ReportFile *files; // Indexed by FileId.
  // Indexed by SectionId: the section's position among its file's contributions, counted from 1. It
  // is 0 if the section has none.
  u32 *contribution_numbers;
} FileSummaries;

// Sizes

static ReportSection summarise_output(const Layout *layout, const OutputSection *output) {
  bool has_inputs = false;
  for (u32 i = output->first_input; i < output->end_input && !has_inputs; i++)
    has_inputs = layout->inputs.sizes[i];
  bool is_loaded_in_place = !output->lma_region && output->lma == output->vma;
  return (ReportSection){.name = output->name,
                         .file_size = has_file_bytes(output) ? output->size : 0,
                         .memory_size = output->flags & SHF_ALLOC ? output->size : 0,
                         .has_addresses = output->size && takes_memory(output),
                         .is_reserved = !has_inputs && !has_file_bytes(output),
                         .run_address = output->vma,
                         .load_address = output->lma,
                         .run_region = output->region,
                         .load_region = is_loaded_in_place ? output->region : output->lma_region};
}

// Returns an array that gives each output section's position in the summary, counted from 1. It has
// 0 if the output does not hold the input sections as they were laid out: the output section may
// have been compressed or moved to a separate debug file.
static const u32 *list_output_sections(LinkSummary *summary, const Layout *layout,
                                       FileSizes sizes) {
  u32 *numbers = NEW_ARRAY(u32, layout->output_limit);
  EACH_OUTPUT(output, layout) {
    if (!output->is_present || (sizes.are_non_alloc_changed && !(output->flags & SHF_ALLOC)))
      continue;
    PUSH(&summary->sections, summarise_output(layout, output));
    numbers[output - layout->outputs] = summary->sections.count;
  }
  EACH(section, sizes.non_alloc)
    PUSH(&summary->sections, (ReportSection){.name = section->name, .file_size = section->size});
  return numbers;
}

bool reports_regions(const Link *link) {
  return link->plan->script->regions.count && !is_relocatable(link->options);
}

static void list_regions(LinkSummary *summary, const Layout *layout) {
  const Script *script = layout->plan->script;
  for (u32 i = 0; i < script->regions.count; i++) {
    const Region *region = &layout->regions[i + 1];
    PUSH(&summary->regions,
         (ReportRegion){.name = script->regions.items[i].name,
                        .origin = region->origin,
                        .length = region->length,
                        .used = region->next - min(region->next, region->origin)});
  }
}

static void list_contributions(FileSummaries *summaries, const u32 *section_numbers) {
  const Link *link = summaries->link;
  const OrderedInputs *inputs = &link->layout->inputs;
  u64 *sizes = NEW_ARRAY(u64, link->sections->limit);
  for (u32 i = 0; i < inputs->count; i++) {
    // The layout counts thunks with the section before them, but they are the linker's.
    const ThunkSection *thunks = thunks_after(link->layout, inputs->ids[i]);
    sizes[inputs->ids[i]] = thunks ? thunks->follows.size : inputs->sizes[i];
  }
  for (SectionId id = 1; id < link->sections->first_synthetic; id++) {
    u32 number = sizes[id] ? section_numbers[output_of(link->plan, id)] : 0;
    if (!number)
      continue;
    ReportFile *file = &summaries->files[link->sections->all[id].file];
    u64 offset = link->layout->section_addresses[id] - output_holding(link->layout, id)->vma;
    PUSH(&file->contributions,
         (ReportContribution){.section = number - 1, .offset = offset, .size = sizes[id]});
    summaries->contribution_numbers[id] = file->contributions.count;
  }
}

// Returns the section and offset of a symbol's first byte. A common symbol has no section in its
// own file, and the linker made one for it.
static Symbol definition_of(const Link *link, const SymbolView *view, u32 index) {
  return index >= view->table.first_global && is_common(&view->table.entries[index])
             ? link->symbols->globals[id_in(view, index)]
             : without_isa_bit(link->target, own_symbol(view, index));
}

// Only a plain section is copied whole. In any other, such as a mergeable one, a symbol's value
// does not say which bytes of the output it covers.
static void list_symbols(FileSummaries *summaries, FileId id) {
  const Link *link = summaries->link;
  const SymbolView *view = &link->symbols->views[id];
  const Relaxation *relaxation = &link->layout->relaxation;
  for (u32 i = 1; i < view->table.count; i++) {
    Symbol symbol = definition_of(link, view, i);
    u64 size = view->table.entries[i].st_size;
    u32 number = summaries->contribution_numbers[symbol.section];
    if (!size || !number || link->sections->kinds[symbol.section] != SECTION_PLAIN)
      continue;
    // Another file's definition may have won over a common symbol, and a non-alloc section of a
    // discarded COMDAT group stands for the copy in another file.
    if (link->sections->all[symbol.section].file != id)
      continue;
    u64 start = relaxed_offset(relaxation, symbol.section, symbol.value);
    u64 end = relaxed_offset(relaxation, symbol.section, symbol.value + size);
    PUSH(&summaries->files[id].symbols, (ReportSymbol){.name = symbol_name(&view->table, i),
                                                       .offset = start,
                                                       .size = end - start,
                                                       .contribution = number - 1,
                                                       .is_local = i < view->table.first_global});
  }
}

static void count_savings(LinkSummary *summary, const Link *link) {
  const InputSections *sections = link->sections;
  for (SectionId id = 1; id < sections->first_synthetic; id++) {
    u64 size = sections->kinds[id] && sections->all[id].data ? sections->all[id].size : 0;
    const MergeableSection *mergeable = mergeable_section_of(link->merged, id);
    summary->collected_size += link->liveness->live[id] ? 0 : size;
    summary->folded_size += written_section(link->folding, id) != id ? size : 0;
    summary->merged_size += mergeable ? size - min(size, mergeable->kept_size) : 0;
  }
}

// The objects that LTO made

static IrType ir_type_of(const ElfSym *entry) {
  if (st_type(entry) == STT_NOTYPE)
    return IR_UNKNOWN;
  return is_function(entry) ? IR_FUNCTION : IR_VARIABLE;
}

static CompiledSymbol compiled_symbol(const Link *link, const SymbolView *view, u32 index) {
  const ElfSym *entry = &view->table.entries[index];
  bool is_local = index < view->table.first_global;
  Symbol symbol = definition_of(link, view, index);
  bool is_in_section = symbol.section && !(symbol.flags & IS_SECTION);
  return (CompiledSymbol){.name = symbol_name(&view->table, index),
                          .is_local = is_local,
                          .is_defined = is_in_section,
                          .is_live = is_in_section && link->liveness->live[symbol.section],
                          .is_global_in_output =
                              !is_local &&
                              !(link->addresses->globals[id_in(view, index)].flags & IS_LOCAL),
                          .type = ir_type_of(entry),
                          .section = symbol.section,
                          .offset = symbol.value,
                          .size = entry->st_size};
}

// A call is a branch relocation that lies within a function's symbol.
static void list_external_calls(ReportFile *file, const Link *link, const SymbolView *view) {
  for (u32 i = 1; i < view->table.count; i++) {
    Symbol caller = definition_of(link, view, i);
    const InputSection *section = &link->sections->all[caller.section];
    if (!(caller.flags & IS_FUNCTION) || !link->liveness->live[caller.section])
      continue;
    for (const ElfRela *reloc = section->relocs;
         reloc && reloc < section->relocs + section->reloc_count; reloc++)
      if (reloc->r_offset - caller.value < view->table.entries[i].st_size &&
          reloc->r_sym < view->table.count &&
          view->table.entries[reloc->r_sym].st_shndx == SHN_UNDEF &&
          link->target->is_branch(section->data, reloc))
        PUSH(&file->external_calls, (ExternalCall){.caller = i, .callee = reloc->r_sym});
  }
}

static void summarise_file(void *context, FileId id) {
  FileSummaries *summaries = context;
  const Link *link = summaries->link;
  const LinkedFile *linked = &link->resolution->files[id];
  const SymbolView *view = &link->symbols->views[id];
  ReportFile *file = &summaries->files[id];
  file->is_made_by_linker = as_elf(linked->file)->has_no_code;
  list_symbols(summaries, id);
  if (!linked->is_compiled)
    return;
  // The null symbol is listed too, so that a relocation's r_sym is an index into the list.
  for (u32 i = 0; i < view->table.count; i++)
    PUSH(&file->compiled_symbols, compiled_symbol(link, view, i));
  if (linked->file->is_from_ir)
    list_external_calls(file, link, view);
}

// Advice

static void add_if_unused_fat_object(LinkSummary *summary, const InputFile *file) {
  UnusedIr unused = file ? as_elf(file)->unused_ir : NO_UNUSED_IR;
  if (unused)
    PUSH(&summary->unused_fat_objects,
         (UnusedFatObject){.file = file, .is_mismatched = unused == IR_NOT_MATCHING});
}

// Extraction runs again after LTO, so the log may name a file that is no longer in the link.
static void list_unused_fat_objects(LinkSummary *summary, const Link *link) {
  EACH_FILE(linked, link->resolution)
    add_if_unused_fat_object(summary, linked->file);
  EACH(definition, link->lto->definitions)
    add_if_unused_fat_object(summary, definition->preserved.file);
}

static FormatAdvice elf_advice(const ElfOptions *options) {
  return (FormatAdvice){
      .for_mismatched_ir = "Link it as it was compiled, without objcopy or ld -r.",
      .export_dynamic_title = "-rdynamic exports symbols that nothing in the link needs",
      .for_export_dynamic = "Drop -rdynamic, and name what plugins use with "
                            "--export-dynamic-symbol or --dynamic-list.",
      .for_library_exports =
          options->version_script.count
              ? NULL
              : "Export only its interface, with a version script or -fvisibility=hidden.",
      .toolchain_files = "*crt*.o libgcc*.a lib[cm].a libm-*.a libc_nonshared.a libstdc++*.a "
                         "libc++*.a libclang_rt*"};
}

const LinkSummary *summarise_link(const Link *link, const FileSizes *written) {
  FileSizes sizes = written ? *written : (FileSizes){0};
  u32 file_count = link->resolution->file_count;
  FileSummaries summaries = {.link = link,
                             .files = NEW_ARRAY(ReportFile, file_count),
                             .contribution_numbers = NEW_ARRAY(u32, link->sections->limit)};
  LinkSummary summary = {.target = link->target->name,
                         .has_failed = !written,
                         .file_size = sizes.total,
                         .resolution = link->resolution,
                         .files = summaries.files,
                         .lto = link->lto,
                         .advice = elf_advice(link->options),
                         .default_version_mark = "@@"};
  list_contributions(&summaries, list_output_sections(&summary, link->layout, sizes));
  if (reports_regions(link))
    list_regions(&summary, link->layout);
  parallel_for(file_count, summarise_file, &summaries);
  count_savings(&summary, link);
  list_unused_fat_objects(&summary, link);
  return NEW_COPY(summary);
}
