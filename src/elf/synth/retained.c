// Counts the relocations that will be written, and notes the symbols that they cannot do without.
#include "elf/synth/retained.h"

#include "base/atomic.h"
#include "base/diagnostics.h"
#include "base/parallel.h"

typedef struct {
  Retained *retained;
  const Sections *sections;
  const Symbols *symbols;
  const Plan *plan;
  const Liveness *liveness;
  const Unwind *unwind;
} Job;

static void retain_relocs(const Job *job, SectionId id, u32 first, u32 count) {
  const Section *section = &job->sections->all[id];
  const SymbolView *view = &job->symbols->views[section->unit];
  job->retained->reloc_counts[id] += count;
  for (u32 i = first; i < first + count; i++) {
    const ElfReloc *reloc = &section->relocs[i];
    if (reloc->symbol >= view->table.count || reloc->offset > section->size) {
      report_error(id, "%s: a relocation has no symbol, or lies outside its section",
                   describe_place(job->sections, id, reloc->offset));
      return;
    }
    SET_BITS((u8 *)&job->retained->is_named[id_in(view, reloc->symbol)], 1);
  }
}

static void retain_sections(void *context, u32 begin, u32 end) {
  const Job *job = context;
  for (SectionId id = begin; id < end; id++) {
    const Section *section = &job->sections->all[id];
    if (!job->liveness->is_written[id] || section->kind == SECTION_TABLE)
      continue;
    POKE(&job->retained->has_sections[output_of(job->plan, id)], true);
    if (section->kind != SECTION_FRAMES) {
      retain_relocs(job, id, 0, section->reloc_count);
      continue;
    }
    for (Records at = records_of(job->unwind, id); next_record(&at);)
      retain_relocs(job, id, at.frame->first_reloc, at.frame->reloc_count);
  }
}

static void retain_group(const Job *job, UnitId id, u32 index) {
  const Resolution *resolution = job->sections->resolution;
  const Unit *unit = &resolution->units[id];
  const Group *group = &unit->file->groups.items[index];
  RetainedGroup kept = {.is_comdat = group->is_comdat};
  for (u32 i = 0; group->signature && i < group->member_count; i++) {
    u32 member = group->members[i].value;
    SectionId section = job->sections->ids[id][member];
    if (unit->section_uses[member] >= USE_LOADED && job->liveness->live[section] &&
        job->sections->all[section].flags & SHF_GROUP)
      PUSH(&kept.outputs, output_of(job->plan, section));
  }
  if (!kept.outputs.count)
    return;
  kept.signature = signature_of(unit->file, group);
  SymbolId symbol = find_symbol(resolution, text_of(kept.signature));
  Symbol global = job->symbols->globals[symbol];
  if (job->liveness->live[global.section] && !resolution->bindings[symbol].has_version)
    kept.symbol = symbol;
  job->retained->is_named[kept.symbol] = true;
  PUSH(&job->retained->groups, kept);
}

Retained retain(const Sections *sections, const Symbols *symbols, const Plan *plan,
                const Liveness *liveness, const Unwind *unwind, const Options *options) {
  if (!retains_relocs(options))
    return (Retained){0};
  Retained retained = {NEW_ARRAY(u32, sections->limit), NEW_ARRAY(bool, symbols->limit),
                       .has_sections = NEW_ARRAY(bool, plan->outputs.count)};
  Job job = {&retained, sections, symbols, plan, liveness, unwind};
  parallel_ranges(sections->limit, 128, retain_sections, &job);
  for (UnitId id = 0; retains_groups(options) && id < sections->resolution->unit_count; id++) {
    const InputFile *file = sections->resolution->units[id].file;
    for (u32 i = 0; file->kind == FILE_OBJECT && i < file->groups.count; i++)
      retain_group(&job, id, i);
  }
  return retained;
}
