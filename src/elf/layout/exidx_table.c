// The tables of .ARM.exidx, which exidx_table.h explains: listing the entries, choosing the rows,
// and writing them.
#include "elf/layout/exidx_table.h"

#include "base/atomic.h"
#include "base/parallel.h"
#include "elf/layout/thunks.h"
#include "elf/relocs/apply.h"

// Listing

typedef struct {
  const Link *link;
  const Layout *layout;
  ExidxTables *all;
  u64 *first_items;     // Parallel to ExidxTables.inputs.
  u32 *table_numbers;   // Likewise.
  ExidxEntry *entries;  // Parallel to the items.
  bool *starts_covered; // By SectionId: an entry is for the section's first byte.
} ItemLister;

static bool is_exidx(const void *context, u32 input) {
  const ItemLister *lister = context;
  return lister->link->sections->kinds[lister->layout->inputs.ids[input]] == SECTION_EXIDX;
}

static bool is_uncovered_code(const void *context, u32 input) {
  const ItemLister *lister = context;
  const OrderedInputs *inputs = &lister->layout->inputs;
  const u8 wanted = TRAIT_ALLOC | TRAIT_CODE;
  return (lister->link->sections->traits[inputs->ids[input]] & wanted) == wanted &&
         inputs->sizes[input] && !lister->starts_covered[inputs->ids[input]];
}

// A script's statement between two sections, such as `__exidx_end = .`, ends a table. `*step` is a
// cursor, which is moved on to the step of `input`.
static bool follows_statement(const Layout *layout, u32 input, u32 *step) {
  bool has_statement = false;
  while (layout->inputs.step_starts[*step + 1] <= input)
    has_statement |= layout->plan->steps.items[++*step].kind != STEP_SECTIONS;
  return has_statement;
}

static void count_items(void *context, u32 begin, u32 end) {
  const ItemLister *lister = context;
  for (u32 i = begin; i < end; i++)
    lister->first_items[i] =
        lister->layout->inputs.sizes[lister->all->inputs.items[i]] / EXIDX_ENTRY_SIZE;
}

// The sections are tiny and far apart in memory. Each step here needs the one before it.
static void prefetch_items(const ItemLister *lister, u32 i, u32 end) {
  enum { FAR = 18, MIDDLE = 12, NEAR = 6 };
  const Link *link = lister->link;
  const SectionId *ids = lister->layout->inputs.ids;
  const u32 *inputs = lister->all->inputs.items;
  const InputSection *all = link->sections->all,
                     *middle = &all[ids[inputs[min(i + MIDDLE, end - 1)]]],
                     *near = &all[ids[inputs[min(i + NEAR, end - 1)]]];
  prefetch_bytes(&all[ids[inputs[min(i + FAR, end - 1)]]], sizeof *all);
  prefetch(middle->data);
  prefetch_relocs(middle);
  prefetch(&all[middle->linked_to].size);
  for (u32 n = 0; n < min(near->reloc_count, 2); n++)
    prefetch(&link->symbols->views[near->file].table.entries[near->relocs[n].r_sym]);
}

static void read_items(void *context, u32 begin, u32 end) {
  const ItemLister *lister = context;
  for (u32 i = begin; i < end; i++) {
    u32 input = lister->all->inputs.items[i];
    prefetch_items(lister, i, end);
    read_exidx_entries(lister->link, lister->layout->inputs.ids[input],
                       lister->entries + lister->first_items[i]);
    for (u64 n = lister->first_items[i]; n < lister->first_items[i + 1]; n++) {
      ExidxEntry entry = lister->entries[n];
      lister->all->items[n] = (ExidxItem){entry, input, lister->table_numbers[i]};
      if (!entry.code_offset)
        STORE_RELAXED(&lister->starts_covered[entry.code], true);
    }
  }
}

static void divide_into_tables(const ItemLister *lister) {
  ExidxTables *all = lister->all;
  for (u32 i = 0, step = 0; i < all->inputs.count; i++) {
    u32 input = all->inputs.items[i];
    if (follows_statement(lister->layout, input, &step) || !i ||
        all->inputs.items[i - 1] + 1 != input)
      PUSH(&all->tables, (ExidxTable){.first = lister->layout->inputs.ids[input]});
    lister->table_numbers[i] = all->tables.count;
  }
}

static void list_items(Layout *layout, const Link *link) {
  ExidxTables *all = &layout->exidx;
  ItemLister lister = {.link = link, .layout = layout, .all = all};
  all->inputs = parallel_filter(layout->inputs.count, is_exidx, &lister);
  u32 count = all->inputs.count;
  lister.first_items = NEW_ARRAY(u64, count + 1);
  lister.table_numbers = NEW_ARRAY(u32, count);
  lister.starts_covered = NEW_ARRAY(bool, link->sections->limit);
  divide_into_tables(&lister);
  parallel_ranges(count, FINE_GRAIN, count_items, &lister);
  u64 total = lister.first_items[count] = prefix_sum(lister.first_items, count, 0);
  if (total + layout->inputs.count > INT32_MAX)
    fatal("a link may have at most %d unwind entries", INT32_MAX);
  lister.entries = NEW_SHARED_ARRAY(ExidxEntry, total);
  all->items = NEW_ARRAY(ExidxItem, total + layout->inputs.count);
  parallel_ranges(count, 256, read_items, &lister);
  IdList uncovered = parallel_filter(count ? layout->inputs.count : 0, is_uncovered_code, &lister);
  EACH(input, uncovered)
    all->items[total++] = (ExidxItem){.entry.code = layout->inputs.ids[*input]};
  all->order = NEW_ARRAY(Keyed, total);
  for (u32 i = 0; i < total; i++)
    if (all->items[i].entry.code)
      all->order[all->count++] = keyed(0, i);
}

// Choosing the rows

static void key_by_address(void *context, u32 begin, u32 end) {
  const Layout *layout = context;
  for (u32 i = begin; i < end; i++) {
    u32 index = value_of(layout->exidx.order[i]);
    const ExidxEntry *entry = &layout->exidx.items[index].entry;
    layout->exidx.order[i] =
        keyed(layout->section_addresses[entry->code] + entry->code_offset, index);
  }
}

// Returns whether the order has changed.
static bool sort_items(Layout *layout) {
  ExidxTables *all = &layout->exidx;
  parallel_ranges(all->count, 4 * FINE_GRAIN, key_by_address, layout);
  u32 in_order = 1;
  while (in_order < all->count && key_of(all->order[in_order - 1]) <= key_of(all->order[in_order]))
    in_order++;
  if (in_order < all->count)
    all->order = sort_by_key(all->order, all->count, UINT32_MAX);
  return in_order < all->count;
}

static ExidxEntry entry_of(const ExidxTables *all, ExidxRow row) {
  ExidxEntry entry = all->items[row.item].entry;
  if (row.is_terminator) {
    entry.data = EXIDX_CANTUNWIND;
    entry.data_reloc = 0;
  }
  return entry;
}

// An entry in .ARM.extab is never shared, since it counts from its own function's start.
static void add_row(Layout *layout, ExidxRow row, bool may_merge) {
  const ExidxTables *all = &layout->exidx;
  const ExidxItem *item = &all->items[row.item];
  ExidxTable *table = &all->tables.items[item->table - 1];
  ExidxEntry entry = entry_of(all, row);
  if (may_merge && table->rows.count && !entry.data_reloc) {
    ExidxEntry last = entry_of(all, table->rows.items[table->rows.count - 1]);
    if (!last.data_reloc && last.data == entry.data)
      return;
  }
  PUSH(&table->rows, row);
  table->reloc_count += entry.data_reloc ? 2 : 1;
  layout->inputs.sizes[item->input] += EXIDX_ENTRY_SIZE;
}

// Whether anything that an item's entry does not describe comes between it and the next item.
static bool needs_terminator(const Layout *layout, const ExidxItem *item, const ExidxItem *next) {
  return next->table != item->table ||
         (next->entry.code != item->entry.code && thunks_after(layout, item->entry.code));
}

static void choose_rows(Layout *layout, bool may_merge) {
  const ExidxTables *all = &layout->exidx;
  for (u32 i = 0; i < all->count; i++) {
    u32 index = value_of(all->order[i]);
    const ExidxItem *item = &all->items[index];
    if (!item->table)
      continue;
    add_row(layout, (ExidxRow){index, .is_terminator = false}, may_merge);
    if (i + 1 == all->count ||
        needs_terminator(layout, item, &all->items[value_of(all->order[i + 1])]))
      add_row(layout, (ExidxRow){index, .is_terminator = true}, true);
  }
}

bool fit_exidx_tables(Layout *layout, const Link *link) {
  if (!link->target->exidx.type || is_relocatable(link->options))
    return false;
  ExidxTables *all = &layout->exidx;
  bool has_changed = !all->order;
  if (!all->order)
    list_items(layout, link);
  u32 thunk_sections = count_used_thunk_sections(layout);
  if (!sort_items(layout) && !has_changed && thunk_sections == all->thunk_sections)
    return false;
  all->thunk_sections = thunk_sections;
  ExidxTable *before = ENLARGE(all->tables.items, all->tables.count, all->tables.count);
  EACH(table, all->tables)
    table->rows.count = table->reloc_count = 0;
  EACH(input, all->inputs)
    layout->inputs.sizes[*input] = 0;
  choose_rows(layout, !link->options->no_merge_exidx_entries);
  for (u32 i = 0; i < all->tables.count; i++)
    has_changed |= all->tables.items[i].rows.count != before[i].rows.count;
  if (has_changed)
    remeasure_inputs(&layout->inputs);
  return has_changed && all->tables.count;
}

u32 exidx_reloc_count(const ExidxTables *tables, SectionId id) {
  EACH(table, tables->tables)
    if (table->first == id)
      return table->reloc_count;
  return 0;
}

// Writing

static u64 offset_in_table(u32 row, u32 word) {
  return (u64)row * EXIDX_ENTRY_SIZE + word * sizeof(u32);
}

RelocContext context_for_exidx_word(const Image *image, const ExidxTable *table, u32 row,
                                    u32 word) {
  const Layout *layout = image->link->layout;
  ExidxRow chosen = table->rows.items[row];
  ExidxEntry entry = entry_of(&layout->exidx, chosen);
  RelocContext context =
      make_reloc_context(image, layout->inputs.ids[layout->exidx.items[chosen.item].input]);
  u32 position = word ? entry.data_reloc : entry.code_reloc;
  context.reloc_count = position != 0;
  context.relocs += position ? position - 1 : 0;
  u64 shift = offset_in_table(row, word) - context.relocs->r_offset;
  context.address = layout->section_addresses[table->first] + shift;
  context.file_offset = file_offset_of(layout, table->first) + shift;
  return context;
}

typedef struct {
  const Image *image;
  const ExidxTable *table;
} TableWriter;

static void report_far_code(const TableWriter *writer, u32 row, i32 distance) {
  RelocContext context = context_for_exidx_word(writer->image, writer->table, row, 0);
  report_bad_reloc(&context, context.relocs,
                   format("is out of range: the code is %d bytes from its unwind entry, which "
                          "reaches 1 GiB; move .ARM.exidx, or discard the entries of that code",
                          distance));
}

static void write_rows(void *context, u32 begin, u32 end) {
  const TableWriter *writer = context;
  const Link *link = writer->image->link;
  const Layout *layout = link->layout;
  u8 *out = writer->image->data + file_offset_of(layout, writer->table->first);
  u64 start = layout->section_addresses[writer->table->first];
  for (u32 i = begin; i < end; i++) {
    ExidxRow row = writer->table->rows.items[i];
    ExidxEntry entry = entry_of(&layout->exidx, row);
    u64 code = layout->section_addresses[entry.code] +
               (row.is_terminator ? link->sections->all[entry.code].size : entry.code_offset);
    i32 distance = (i32)(code - (start + offset_in_table(i, 0)));
    if (!fits_in_bits(distance, RANGE_SIGNED, 31))
      report_far_code(writer, i, distance);
    store32(out + offset_in_table(i, 0), distance & INT32_MAX);
    store32(out + offset_in_table(i, 1), entry.data);
    if (entry.data_reloc) {
      RelocContext data = context_for_exidx_word(writer->image, writer->table, i, 1);
      link->target->relocate(&data);
    }
  }
}

void write_exidx_tables(const Image *image) {
  const Layout *layout = image->link->layout;
  EACH(table, layout->exidx.tables)
    if (has_file_bytes(output_holding(layout, table->first)))
      parallel_ranges(table->rows.count, FINE_GRAIN, write_rows, &(TableWriter){image, table});
}
