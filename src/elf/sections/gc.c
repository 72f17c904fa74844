// Garbage collection and the relocation scan, in the one traversal that gc.h explains. This file
// has the visit to one section, then the roots, then the checks that follow the traversal.
#include "elf/sections/gc.h"

#include "base/diagnostics.h"
#include "base/parallel.h"
#include "base/worklist.h"
#include "elf/diagnostics/places.h"
#include "elf/diagnostics/undefined.h"
#include "elf/relocs/scan.h"
#include "elf/relocs/slices.h"
#include "elf/sections/reachability.h"

// Visiting a live section

typedef struct {
  MarkLive *mark;
  IdList *found; // As in Scan.
} SectionVisit;

static ScanResult scan_run(MarkLive *mark, RelocRun run, IdList *found) {
  const InputSection *section = &mark->sections->all[run.section];
  Scan scan = {.mark = mark,
               .mode = *mark->link->mode,
               .view = &mark->symbols->views[section->file],
               .section = section,
               .id = run.section,
               .relocs = section->relocs + run.first,
               .reloc_count = run.count,
               .end = run.end,
               .found = found};
  (is_relocatable(mark->link->options) ? scan_references : mark->link->target->scan)(&scan);
  if (scan.branch_reaches)
    ATOMIC_OR(&mark->result->branch_reaches[run.section], scan.branch_reaches);
  return scan.result;
}

typedef struct {
  const SectionVisit *visit;
  RelocRun whole;
  Slices slices;
  ScanResult *results; // Both arrays are indexed by slice.
  IdList *found;
} SliceScanner;

static void scan_slice(void *context, u32 number) {
  const SliceScanner *scanner = context;
  RelocRun run = scanner->whole;
  run.first = scanner->slices.items[number].first;
  run.count = scanner->slices.items[number].count;
  scanner->results[number] =
      scan_run(scanner->visit->mark, run, scanner->visit->found ? &scanner->found[number] : NULL);
}

static ScanResult scan_in_slices(const SectionVisit *visit, RelocRun whole) {
  const Link *link = visit->mark->link;
  Slices slices = divide_into_slices(&link->sections->all[whole.section], link->target);
  SliceScanner scanner = {visit, whole, slices, NEW_ARRAY(ScanResult, slices.count),
                          NEW_ARRAY(IdList, slices.count)};
  parallel_for(slices.count, scan_slice, &scanner);
  ScanResult total = {0};
  for (u32 i = 0; i < slices.count; i++) {
    ScanResult own = scanner.results[i];
    total.dyn_relocs.relative += own.dyn_relocs.relative;
    total.dyn_relocs.symbolic += own.dyn_relocs.symbolic;
    if (!total.problem) {
      total.faulty = own.faulty;
      total.problem = own.problem;
    }
    append_ids(visit->found, scanner.found[i]);
  }
  return total;
}

static DynRelocCounts scan_and_report(const SectionVisit *visit, RelocRun run) {
  MarkLive *mark = visit->mark;
  bool is_sliced =
      run.kind == RUN_ALLOC && may_be_sliced(&mark->sections->all[run.section], mark->link->target);
  ScanResult result = is_sliced ? scan_in_slices(visit, run) : scan_run(mark, run, visit->found);
  if (UNLIKELY(result.problem))
    report_reloc(mark->sections, mark->symbols, mark->link->target, run.section, result.faulty,
                 report_error, result.problem);
  return result.dyn_relocs;
}

// A non-alloc section is not scanned. Its relocations need no GOT entry or the like, and are
// checked when they are applied.
static void mark_from_non_alloc(const MarkLive *mark, SectionId id, IdList *found) {
  const InputSection *section = &mark->sections->all[id];
  for (u32 i = 0; i < section->reloc_count; i++) {
    Symbol symbol = symbol_of_reloc(mark->symbols, section, &section->relocs[i]);
    if (symbol.kind == SYMBOL_IN_SECTION)
      mark_section_live(mark, symbol.section, found);
  }
}

static ALWAYS_INLINE void visit_run(void *context, RelocRun run) {
  const SectionVisit *visit = context;
  if (run.kind == RUN_NON_ALLOC && visit->found)
    mark_from_non_alloc(visit->mark, run.section, visit->found);
  if (run.kind == RUN_NON_ALLOC || !run.count)
    return;
  DynRelocCounts counts = scan_and_report(visit, run);
  if (run.kind == RUN_EH_RECORD) // The scan allows .eh_frame no dynamic relocations.
    return;
  Liveness *result = visit->mark->result;
  if (result->relr_offsets && result->relr_offsets[run.section].count)
    STORE_RELAXED(&result->has_relr, true);
  if (counts.relative | counts.symbolic)
    result->dyn_relocs[run.section] = counts;
}

static void visit_section(MarkLive *mark, SectionId id, IdList *found) {
  const InputSection *section = &mark->sections->all[id];
  if (found && section->next_dependent)
    mark_section_live(mark, next_kept_dependent(mark->sections, id), found);
  each_reloc_run(mark->link, section, id, visit_run, &(SectionVisit){mark, found});
}

// Prefetches what the scan will read for a section's first relocations, which should be in the
// cache already: their symbols, and the instructions that load from the GOT. They have not been
// checked.
static ALWAYS_INLINE void prefetch_for_scan(const MarkLive *mark, const InputSection *section) {
  const SymbolView *view = &mark->symbols->views[section->file];
  const RelocTable types = mark->link->target->relocs;
  u32 first_global = view->table.first_global, count = view->table.count;
  if (first_global == count || !section->relocs)
    return;
  for (u32 i = 0, end = min(section->reloc_count, PREFETCHED_RELOCS); i < end; i++) {
    const ElfRela *reloc = &section->relocs[i];
    u32 index = min(reloc->r_sym, count - 1);
    prefetch(&mark->symbols->globals[view->globals[max(index, first_global) - first_global]]);
    prefetch(&view->table.entries[min(index, first_global)]);
    if (UNLIKELY(look_up_reloc(&types, reloc->r_type).kind == R_RELAX_GOT))
      prefetch(section->data + min(reloc->r_offset, section->size));
  }
}

static void visit_found(void *context, const SectionId *ids, u32 count, IdList *found) {
  enum { FAR = 10, MIDDLE = 6, NEAR = 2 };
  MarkLive *mark = context;
  for (u32 i = 0; i < count; i++) {
    if (i + FAR < count)
      prefetch(&mark->sections->all[ids[i + FAR]]);
    if (i + MIDDLE < count) {
      prefetch_relocs(&mark->sections->all[ids[i + MIDDLE]]);
      prefetch(&mark->link->eh_frames->fdes_to_scan[ids[i + MIDDLE]]);
      prefetch(&mark->symbols->views[mark->sections->all[ids[i + MIDDLE]].file]);
    }
    if (i + NEAR < count)
      prefetch_for_scan(mark, &mark->sections->all[ids[i + NEAR]]);
    visit_section(mark, ids[i], found);
  }
}

// Without --gc-sections, every section is visited in order.
static void visit_all(void *context, u32 begin, u32 end) {
  MarkLive *mark = context;
  for (SectionId id = begin; id < end; id++) {
    if (id + 8 < end && is_alloc(&mark->sections->all[id + 8]))
      prefetch_relocs(&mark->sections->all[id + 8]);
    if (id + 3 < end && is_alloc(&mark->sections->all[id + 3]))
      prefetch_for_scan(mark, &mark->sections->all[id + 3]);
    mark->result->live[id] = mark->sections->kinds[id] != SECTION_DROPPED;
    if (mark->result->live[id])
      visit_section(mark, id, NULL);
  }
}

// Roots

static ALWAYS_INLINE void mark_root_section(void *context, SectionId id, bool through_start_stop) {
  const MarkLive *mark = context;
  STORE_RELAXED(&mark->result->live[id], true);
}

static void mark_root_symbols(void *context, u32 begin, u32 end) {
  const Link *link = ((const MarkLive *)context)->link;
  const Symbols *symbols = link->symbols;
  for (SymbolId id = begin; id < end; id++)
    if (why_symbol_is_root(symbols, link->options, id) != ROOT_NONE)
      each_section_kept_by(link, symbols->globals[id], mark_root_section, context);
}

// The only sections that are live so far are those that mark_root_symbols has marked.
static bool is_root(const void *context, SectionId id) {
  const MarkLive *mark = context;
  return mark->result->live[id] || why_section_is_root(&mark->sections->all[id]) != ROOT_NONE;
}

static IdList mark_roots(MarkLive *mark) {
  parallel_ranges(mark->symbols->global_limit, FINE_GRAIN, mark_root_symbols, mark);
  IdList roots = parallel_filter(mark->sections->limit, is_root, mark);
  EACH(id, roots)
    mark->result->live[*id] = true;
  return roots;
}

// After the traversal

// -z start-stop-gc may collect every section between a __start_ and a __stop_ symbol. The symbols
// are then reported as undefined, or else the program would silently walk an empty array.
static void report_empty_start_stop(const MarkLive *mark) {
  enum { UNKNOWN, EMPTY, FILLED };
  u8 *states = NEW_ARRAY(u8, mark->start_stop_uses.count ? mark->symbols->global_limit : 0);
  UseList empty = {0};
  EACH(use, mark->start_stop_uses) {
    u8 *state = &states[use->symbol];
    if (*state == UNKNOWN) {
      IdList bounded = sections_bounded_by(mark->sections, mark->symbols->globals[use->symbol]);
      *state = EMPTY;
      EACH(id, bounded)
        *state = mark->result->live[*id] ? FILLED : *state;
    }
    if (*state == EMPTY)
      PUSH(&empty, *use);
  }
  report_undefined_uses(
      mark->link, empty,
      "-z start-stop-gc has let all of its sections be collected; give them the retain attribute");
}

// The loader relocates libraries before the executable, so it cannot run the executable's ifunc
// resolvers for them. An exported ifunc therefore gets a canonical PLT entry, which they can bind
// to.
static void give_ifuncs_plt_entries(const Symbols *symbols, Liveness *liveness) {
  for (SymbolId id = 1; id < symbols->global_limit; id++)
    if ((symbols->globals[id].flags & (IS_IFUNC | IS_EXPORTED)) == (IS_IFUNC | IS_EXPORTED))
      liveness->needs[id] |= NEEDS_PLT | NEEDS_CANONICAL_PLT;
}

const Liveness *mark_live_and_scan(const Link *link) {
  const ElfOptions *options = link->options;
  const InputSections *sections = link->sections;
  const Symbols *symbols = link->symbols;
  Liveness liveness = {.live = NEW_ARRAY(bool, sections->limit),
                       .dyn_relocs = NEW_SHARED_ARRAY(DynRelocCounts, sections->limit),
                       .needs = NEW_ARRAY(u8, symbols->limit)};
  if (link->target->write_thunks)
    liveness.branch_reaches = NEW_ARRAY(u32, sections->limit);
  if (link->mode->has_relr)
    liveness.relr_offsets = NEW_ARRAY(IdList, sections->limit);
  MarkLive mark = {.result = &liveness,
                   .link = link,
                   .symbols = symbols,
                   .sections = sections,
                   .start_stop_reached = NEW_ARRAY(bool, sections->limit),
                   .lock = PTHREAD_MUTEX_INITIALIZER};
  if (options->gc_sections) {
    parallel_traverse(mark_roots(&mark), 128, visit_found, &mark);
  } else {
    parallel_ranges(sections->limit, 512, visit_all, &mark);
  }
  if (symbols->exports_ifuncs && !is_shared(options))
    give_ifuncs_plt_entries(symbols, &liveness);
  report_undefined_uses(link, mark.undefined, NULL);
  report_empty_start_stop(&mark);
  return NEW_COPY(liveness);
}
