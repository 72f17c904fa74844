// C says that two functions, or two variables, have different addresses. --icf=all gives that up
// for functions, and --icf=safe only for those whose addresses the program never looks at.
#include "base/atomic.h"
#include "base/parallel.h"
#include "base/reader.h"
#include "elf/merge/fold.h"

typedef struct {
  const FoldSources *from;
  bool *is_significant; // by section: its address may be compared
  bool *is_pinned;      // by section: the user, or something that describes it, needs it apart
  bool *is_foldable;
} Job;

static Symbol symbol_at(const Symbols *symbols, const SymbolView *view, u32 index) {
  return index < view->table.first_global ? own_symbol(view, index)
                                          : symbols->globals[id_in(view, index)];
}

static void mark_significant(const Job *job, const SymbolView *view, u64 index) {
  if (index < view->table.count)
    POKE(&job->is_significant[symbol_at(job->from->symbols, view, index).section], true);
}

// Any use of a function other than a call may be of its address.
static void mark_by_relocs(const Job *job, const SymbolView *view, const Section *section) {
  const Target *target = job->from->target;
  for (u32 i = 0; i < section->reloc_count; i++)
    if (!(section->flags & SHF_EXECINSTR) || !target->is_branch(section->data, &section->relocs[i]))
      mark_significant(job, view, section->relocs[i].symbol);
}

// The assembler leaves no relocation for a reference to a static function of the same section.
static void mark_unrelocated_uses(const Job *job, SectionId id) {
  const Section *section = &job->from->sections->all[id];
  const Target *target = job->from->target;
  if (section->flags & SHF_EXECINSTR && section->data && target->takes_own_address &&
      target->takes_own_address((Bytes){section->data, section->size}))
    POKE(&job->is_significant[id], true);
}

// Likewise, a function that shares its section may have had its address taken by a neighbour.
static void mark_shared_code(const Job *job, const SymbolView *view) {
  for (u32 i = 1; i < view->table.count; i++) {
    Symbol symbol = own_symbol(view, i);
    if (symbol.flags & IS_FUNCTION && symbol.value)
      POKE(&job->is_significant[symbol.section], true);
  }
}

// Compilers put the jump tables of `.text.f` just after it, in `.rodata.f`. No variable of the same
// file can have that name, unless `.text.f` is named for how hot its code is.
static bool is_jump_table(const Sections *sections, SectionId id) {
  const Section *table = &sections->all[id], *code = table - 1;
  return code->flags & SHF_EXECINSTR && code->unit == table->unit &&
         starts_with(table->name, ".rodata.") &&
         ends_with(code->name, table->name + strlen(".rodata")) &&
         !matches_one_of(code->name, ".text.hot .text.unlikely .text.startup .text.exit");
}

// Any of an object's constants may be a variable whose address is compared, even if `strip` has
// left it no name. So may any that the object names in another file.
static void mark_data(const Job *job, const SymbolView *view) {
  const Sections *sections = job->from->sections;
  for (u32 i = 1; i < view->section_count; i++) {
    SectionId id = view->sections[i];
    if (job->from->liveness->live[id] &&
        (sections->traits[id] & (TRAIT_LOADED | TRAIT_CODE)) == TRAIT_LOADED &&
        !is_jump_table(sections, id))
      POKE(&job->is_significant[id], true);
  }
  for (u32 i = view->table.first_global; i < view->table.count; i++) {
    SectionId id = symbol_at(job->from->symbols, view, i).section;
    if (!(sections->traits[id] & TRAIT_CODE))
      POKE(&job->is_significant[id], true);
  }
}

// Clang lists the symbols whose addresses matter. For other objects, weld must assume the worst.
static void mark_unit(void *context, UnitId id) {
  const Job *job = context;
  const FoldSources *from = job->from;
  const InputFile *file = from->sections->resolution->units[id].file;
  const SymbolView *view = &from->symbols->views[id];
  if (file->significant_symbols) {
    for (Reader list = {.rest = section_bytes(file, file->significant_symbols)}; list.rest.size;)
      mark_significant(job, view, read_unsigned(&list));
    return;
  }
  mark_data(job, view);
  if (from->options->folding != FOLD_SAFE)
    return;
  mark_shared_code(job, view);
  for (u32 i = 1; i < view->section_count; i++) {
    const Section *section = &from->sections->all[view->sections[i]];
    if (from->liveness->live[view->sections[i]] && is_loaded(section) &&
        section->kind == SECTION_PLAIN) {
      mark_by_relocs(job, view, section);
      mark_unrelocated_uses(job, view->sections[i]);
    }
  }
}

static void mark_globals(void *context, u32 begin, u32 end) {
  const Job *job = context;
  const Symbols *symbols = job->from->symbols;
  for (SymbolId id = begin; id < end; id++) {
    Symbol symbol = symbols->globals[id];
    u16 traits = symbols->resolution->bindings[id].traits;
    if (symbol.flags & IS_EXPORTED || traits & SEEN_ON_COMMAND_LINE)
      POKE(&job->is_significant[symbol.section], true);
  }
}

static void pin_described(void *context, u32 begin, u32 end) {
  const Job *job = context;
  for (SectionId id = begin; id < end; id++) {
    const Section *section = &job->from->sections->all[id];
    if (section->linked_to && job->from->liveness->live[id] && is_loaded(section))
      POKE(&job->is_pinned[section->linked_to], true);
  }
}

static bool may_be_shared(const Job *job, SectionId id) {
  const Section *section = &job->from->sections->all[id];
  const Options *options = job->from->options;
  if (section->flags & SHF_EXECINSTR)
    return options->folding == FOLD_ALL || options->folds_any_function || !job->is_significant[id];
  return options->folds_any_data || !job->is_significant[id] ||
         starts_with(section->name, ".gcc_except_table");
}

// A section that is kept for its own sake, or has a name of the user's, may be found by its place.
static void judge_sections(void *context, u32 begin, u32 end) {
  const Job *job = context;
  for (SectionId id = begin; id < end; id++) {
    const Section *section = &job->from->sections->all[id];
    if (!job->from->liveness->live[id] || section->kind != SECTION_PLAIN || !is_loaded(section) ||
        !section->data || !section->size || section->size > UINT32_MAX || section->is_root ||
        section->linked_to || job->is_pinned[id])
      continue;
    const char *name = section->name;
    bool is_ordinary = section->flags & SHF_WRITE ? starts_with(name, ".data.rel.ro")
                       : section->flags & SHF_EXECINSTR
                           ? starts_with(name, ".text")
                           : starts_with(name, ".rodata") || starts_with(name, ".gcc_except_table");
    job->is_foldable[id] = is_ordinary && may_be_shared(job, id);
  }
}

const bool *find_foldable(const FoldSources *from) {
  const Resolution *resolution = from->sections->resolution;
  u32 limit = from->sections->limit;
  Job job = {from, NEW_ARRAY(bool, limit), NEW_ARRAY(bool, limit), NEW_ARRAY(bool, limit)};
  parallel_for(resolution->unit_count, mark_unit, &job);
  parallel_ranges(from->symbols->global_limit, FINE_GRAIN, mark_globals, &job);
  parallel_ranges(limit, FINE_GRAIN, pin_described, &job);
  EACH(name, from->options->kept_unique) {
    SymbolId id = find_symbol(resolution, text_of(*name));
    if (!id)
      report_warning(0, "--keep-unique: there is no symbol %s", *name);
    job.is_pinned[from->symbols->globals[id].section] = true;
  }
  parallel_ranges(limit, FINE_GRAIN, judge_sections, &job);
  return job.is_foldable;
}
