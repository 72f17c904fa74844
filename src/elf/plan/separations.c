// Reads the relocations of the sections concerned once more.
#include "elf/plan/separations.h"

#include "base/diagnostics.h"
#include "base/parallel.h"

enum { MAY_NOT_REFER = 1, MAY_NOT_BE_REFERRED_TO = 2 };

typedef struct {
  const Plan *plan;
  const Sections *sections;
  const Symbols *symbols;
  const Liveness *liveness;
  u8 *bans; // by output
} Job;

static void check_section(const Job *job, SectionId id) {
  const Section *section = &job->sections->all[id];
  const SymbolView *view = &job->symbols->views[section->unit];
  OutputId from = output_of(job->plan, id);
  for (u32 i = 0; i < section->reloc_count; i++) {
    const ElfReloc *reloc = &section->relocs[i];
    SymbolId symbol = reloc->symbol < view->table.count ? id_in(view, reloc->symbol) : 0;
    OutputId to = output_of(job->plan, symbol_by_id(job->symbols, symbol).section);
    if (to != from && job->bans[to] & MAY_NOT_BE_REFERRED_TO)
      report_error(id, "%s: the linker script forbids this reference from %s to %s in %s",
                   describe_place(job->sections, id, reloc->offset),
                   job->plan->outputs.items[from]->name,
                   describe_symbol(job->symbols, section->unit, reloc->symbol),
                   job->plan->outputs.items[to]->name);
  }
}

static void check_range(void *context, u32 begin, u32 end) {
  const Job *job = context;
  for (SectionId id = begin; id < end; id++)
    if (job->liveness->live[id] && job->bans[output_of(job->plan, id)] & MAY_NOT_REFER &&
        job->sections->all[id].reloc_count)
      check_section(job, id);
}

void check_separations(const Plan *plan, const Sections *sections, const Symbols *symbols,
                       const Liveness *liveness) {
  EACH(separation, plan->script->separations) {
    Job job = {plan, sections, symbols, liveness, NEW_ARRAY(u8, plan->outputs.count)};
    for (u32 i = 0; i < separation->outputs.count; i++)
      job.bans[find_output(plan, separation->outputs.items[i])] =
          MAY_NOT_REFER | (i && separation->only_first ? 0 : MAY_NOT_BE_REFERRED_TO);
    job.bans[0] = 0;
    parallel_ranges(sections->limit, FINE_GRAIN, check_range, &job);
  }
}
