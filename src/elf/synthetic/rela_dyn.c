// .rela.dyn, which rela_dyn.h explains: giving each writer its range of entries, and sorting the
// symbolic relocations once they are written.
#include "elf/synthetic/rela_dyn.h"

#include "base/diagnostics.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "elf/write/image.h"

enum { GRAIN = GRAIN_OF(8 * FINE_GRAIN) };

typedef struct {
  const DynRelocCounts *counts;
  const SectionId *icf_leaders;
  DynRelocCounts *starts;
  u64 *relative, *symbolic; // Indexed by range: first its count, and then its first index.
} RelocNumbering;

// A section that ICF has folded is not written, so its dynamic relocations are not either.
static ALWAYS_INLINE DynRelocCounts counts_of(const RelocNumbering *numbering, SectionId id) {
  return UNLIKELY(numbering->icf_leaders) && numbering->icf_leaders[id] ? (DynRelocCounts){0}
                                                                        : numbering->counts[id];
}

static void count_range(void *context, u32 begin, u32 end) {
  const RelocNumbering *numbering = context;
  u64 relative = 0, symbolic = 0;
  for (SectionId id = begin; id < end; id++) {
    DynRelocCounts counts = counts_of(numbering, id);
    relative += counts.relative;
    symbolic += counts.symbolic;
  }
  numbering->relative[begin / GRAIN] = relative;
  numbering->symbolic[begin / GRAIN] = symbolic;
}

static void number_range(void *context, u32 begin, u32 end) {
  const RelocNumbering *numbering = context;
  DynRelocCounts next = {numbering->relative[begin / GRAIN], numbering->symbolic[begin / GRAIN]};
  for (SectionId id = begin; id < end; id++) {
    numbering->starts[id] = next;
    DynRelocCounts counts = counts_of(numbering, id);
    next.relative += counts.relative;
    next.symbolic += counts.symbolic;
  }
}

RelaDynPlan plan_rela_dyn(const Link *link, const Got *got, const CopyRelocs *copies) {
  u32 limit = link->sections->limit, ranges = divide_up(limit, GRAIN);
  RelocNumbering numbering = {.counts = link->liveness->dyn_relocs,
                              .icf_leaders = link->folding->leaders,
                              .starts = NEW_SHARED_ARRAY(DynRelocCounts, limit),
                              .relative = NEW_ARRAY(u64, ranges),
                              .symbolic = NEW_ARRAY(u64, ranges)};
  parallel_ranges(limit, GRAIN, count_range, &numbering);
  u64 first_got_relative = prefix_sum(numbering.relative, ranges, 0);
  u64 first_symbolic = first_got_relative + got->counts.relocs[RELOCS_RELATIVE];
  u64 first_got_symbolic = prefix_sum(numbering.symbolic, ranges, first_symbolic);
  u64 first_copy = first_got_symbolic + got->counts.relocs[RELOCS_SYMBOLIC];
  u64 first_irelative = first_copy + copies->all.count;
  u64 count = first_irelative + irelative_count(got) - rela_iplt_count(link, got);
  if (count > INT32_MAX)
    fatal("the output may have at most %d dynamic relocations", INT32_MAX);
  parallel_ranges(limit, GRAIN, number_range, &numbering);
  return (RelaDynPlan){.section_starts = numbering.starts,
                       .first_got_relative = first_got_relative,
                       .first_symbolic = first_symbolic,
                       .first_got_symbolic = first_got_symbolic,
                       .first_copy = first_copy,
                       .first_irelative = first_irelative,
                       .count = count};
}

void size_rela_dyn(Extent *extents, const RelaDynPlan *plan, const ElfClass *class) {
  extents[SYN_RELA_DYN].size = (u64)plan->count * class->sizes[RECORD_RELA];
}

// Sorting

typedef struct {
  const Symbols *symbols;
  const Dynsym *dynsym;
  ElfRela *relocs, *unsorted;
  Keyed *order;
} RelocSort;

static void key_by_symbol(void *context, u32 begin, u32 end) {
  const RelocSort *sort = context;
  for (u32 i = begin; i < end; i++) {
    sort->unsorted[i] = sort->relocs[i];
    u32 index = sort->relocs[i].r_sym;
    bool is_own_ifunc = sort->symbols->exports_ifuncs &&
                        is_preemptible_ifunc(sort->symbols, sort->dynsym->symbols[index]);
    sort->order[i] = keyed(is_own_ifunc ? sort->dynsym->count + index : index, i);
  }
}

static void put_in_order(void *context, u32 begin, u32 end) {
  const RelocSort *sort = context;
  for (u32 i = begin; i < end; i++)
    sort->relocs[i] = sort->unsorted[value_of(sort->order[i])];
}

void sort_rela_dyn(const Image *image) {
  const Dynamic *dynamic = &image->link->synthetic->dynamic;
  u32 count = dynamic->relocs.first_copy - dynamic->relocs.first_symbolic;
  if (!count)
    return;
  const Symbols *symbols = image->link->symbols;
  RelocSort sort = {.symbols = symbols,
                    .dynsym = &dynamic->dynsym,
                    .relocs = (ElfRela *)synthetic_data(image, SYN_RELA_DYN) +
                              dynamic->relocs.first_symbolic,
                    .unsorted = NEW_ARRAY(ElfRela, count),
                    .order = NEW_ARRAY(Keyed, count)};
  parallel_ranges(count, 4 * FINE_GRAIN, key_by_symbol, &sort);
  sort.order =
      sort_by_key(sort.order, count, (1 + symbols->exports_ifuncs) * dynamic->dynsym.count);
  parallel_ranges(count, 4 * FINE_GRAIN, put_in_order, &sort);
}
