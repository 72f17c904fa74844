// The order and the blocks of input sections: see input_blocks.h. This file sorts the sections,
// measures the blocks, sorts again for SHF_LINK_ORDER, and computes addresses.
#include "elf/layout/input_blocks.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "elf/sections/merge_strings.h"
#include "elf/sections/order.h"
#include "elf/synthetic/synthetic.h"

#include <stdlib.h>

enum { BLOCK_SIZE = GRAIN_OF(512) };

typedef struct {
  OrderedInputs *inputs;
  const Link *link;
  Keyed *order; // Each key is a step, and each value a SectionId.
} InputOrdering;

// Sorting

// An empty synthetic section is left out, so that its alignment has no effect.
static bool is_in_output(const void *context, SectionId id) {
  const InputOrdering *ordering = context;
  const InputSections *sections = ordering->link->sections;
  return ordering->link->folding->is_written[id] &&
         (sections->kinds[id] != SECTION_SYNTHETIC ||
          ordering->link->synthetic->extents[id - sections->first_synthetic].size);
}

// Whether a step places sections, by a rule that does not amend the script or as orphans.
static bool is_ordinary_rule(const Step *step) {
  return step->kind == STEP_SECTIONS &&
         (!step->statement.rule || step->statement.rule->context == RULE_IN_SECTIONS);
}

// The default script groups code by name, as with .text.hot and .text.unlikely. An explicit order
// overrides that, so an ordered section moves to the first of the adjacent rules.
static u32 step_of(const InputOrdering *ordering, SectionId id) {
  const Plan *plan = ordering->link->plan;
  u32 step = plan->section_steps[id];
  if (UNLIKELY(ordering->link->section_order) && ordering->link->section_order[id] &&
      !plan->script->has_own_layout)
    while (is_ordinary_rule(&plan->steps.items[step]) &&
           is_ordinary_rule(&plan->steps.items[step - 1]))
      step--;
  return step;
}

static void key_by_step(void *context, u32 begin, u32 end) {
  const InputOrdering *ordering = context;
  for (u32 i = begin; i < end; i++)
    ordering->order[i] =
        keyed(step_of(ordering, ordering->inputs->ids[i]), ordering->inputs->ids[i]);
}

// Returns the N of `.init_array.N`, for SORT_BY_INIT_PRIORITY. The numbers in `.ctors.N` and
// `.dtors.N` count down, since those tables are run in the opposite direction.
static i64 priority_of(const char *name) {
  const char *digits = strrchr(name, '.');
  char *end;
  i64 number = digits ? (i64)min(strtoull(digits + 1, &end, 10), UINT32_MAX) : 0;
  if (!digits || end == digits + 1 || *end)
    return INT64_MAX;
  return starts_with(name, ".ctors.") || starts_with(name, ".dtors.") ? 65535 - number : number;
}

typedef struct {
  const InputSections *input_sections;
  SortOrder files, sections;
} SortCriteria;

static int compare_numbers(i64 a, i64 b) { return (a > b) - (a < b); }

static int compare_by(SortKey key, const InputSection *a, const InputSection *b) {
  if (key == SORT_BY_ALIGNMENT)
    return compare_numbers(b->align_log2, a->align_log2);
  int by_priority = key == SORT_BY_INIT_PRIORITY
                        ? compare_numbers(priority_of(a->name), priority_of(b->name))
                        : 0;
  return by_priority || key <= SORT_NONE ? by_priority : strcmp(a->name, b->name);
}

static int compare_files(const Origin *a, const Origin *b) {
  int by_path = strcmp(a->path, b->path);
  return by_path || !a->member || !b->member ? by_path : strcmp(a->member, b->member);
}

static int compare_inputs(const void *left, const void *right, void *context) {
  const SortCriteria *criteria = context;
  const InputSections *sections = criteria->input_sections;
  const LinkedFile *files = sections->resolution->files;
  const InputSection *a = &sections->all[value_of(*(const Keyed *)left)],
                     *b = &sections->all[value_of(*(const Keyed *)right)];
  int order = 0;
  if (criteria->files.first > SORT_NONE)
    order = compare_files(&files[a->file].file->origin, &files[b->file].file->origin) *
            (criteria->files.is_reversed ? -1 : 1);
  if (!order) {
    order = compare_by(criteria->sections.first, a, b);
    order = order ? order : compare_by(criteria->sections.second, a, b);
    order = criteria->sections.is_reversed ? -order : order;
  }
  return order ? order : compare_numbers(a - b, 0);
}

// Applies the rule's SORT keywords and --sort-section. That option leaves alone the sections whose
// order has a meaning: for example, the .init sections together make up one function.
static void sort_step(const InputOrdering *ordering, const Step *step, Keyed *order, u32 count) {
  const InputRule *rule = step->statement.rule;
  const InputSection *first = &ordering->link->sections->all[value_of(*order)];
  SortCriteria criteria = {.input_sections = ordering->link->sections};
  if (rule) {
    criteria.files = rule->file_sort;
    criteria.sections = rule->sort;
    if (!rule->sort.second && rule->sort.first != SORT_NONE && !equal(first->name, ".init") &&
        !equal(first->name, ".fini") && first->kind != SECTION_EH_FRAME &&
        first->type != SHT_INIT_ARRAY && first->type != SHT_FINI_ARRAY)
      *(rule->sort.first ? &criteria.sections.second : &criteria.sections.first) =
          ordering->link->options->sort_section;
  }
  if (criteria.files.first > SORT_NONE || criteria.sections.first > SORT_NONE)
    qsort_r(order, count, sizeof(Keyed), compare_inputs, &criteria);
  else
    shuffle_sections(order, count, ordering->link->sections, ordering->link->options);
}

// A section with no rank has 0 in `section_order`, which wraps round to the largest key.
static void put_ranked_first(const u32 *section_order, Keyed *order, u32 count) {
  u32 step = key_of(*order);
  for (u32 i = 0; i < count; i++)
    order[i] = keyed(section_order[value_of(order[i])] - 1, value_of(order[i]));
  const Keyed *sorted = sort_by_key(order, count, UINT32_MAX);
  for (u32 i = 0; i < count; i++)
    order[i] = keyed(step, value_of(sorted[i]));
}

static void sort_and_form_blocks(InputOrdering *ordering) {
  OrderedInputs *inputs = ordering->inputs;
  u32 step_count = ordering->link->plan->steps.count;
  inputs->step_starts = NEW_ARRAY(u32, step_count + 1);
  inputs->step_blocks = NEW_ARRAY(u32, step_count + 1);
  for (u32 step = 0; step < step_count; step++) {
    u32 first = inputs->step_starts[step], end = find_key(ordering->order, inputs->count, step + 1);
    if (end - first > 1)
      sort_step(ordering, &ordering->link->plan->steps.items[step], ordering->order + first,
                end - first);
    if (end - first > 1 && ordering->link->section_order)
      put_ranked_first(ordering->link->section_order, ordering->order + first, end - first);
    for (; first < end; first += BLOCK_SIZE)
      PUSH(&inputs->blocks, (Block){.first = first, .end = min(first + BLOCK_SIZE, end)});
    inputs->step_starts[step + 1] = end;
    inputs->step_blocks[step + 1] = inputs->blocks.count;
  }
}

// Measuring

// Returns the size and alignment that a section has in the output.
static Extent extent_of(const InputOrdering *ordering, SectionId id) {
  const InputSection *section = &ordering->link->sections->all[id];
  u64 align = (u64)1 << section->align_log2;
  if (LIKELY(section->kind == SECTION_PLAIN) || section->kind == SECTION_EXIDX)
    return (Extent){section->size, align};
  if (section->kind == SECTION_EH_FRAME)
    return (Extent){kept_eh_section_of(ordering->link->kept_eh_frames, id)->size, EH_RECORD_ALIGN};
  if (section->kind == SECTION_SFRAME) {
    const SframeTable *table = &ordering->link->synthetic->sframe;
    return id == table->section ? (Extent){table->size, SFRAME_ALIGN} : (Extent){0, 1};
  }
  Extent extent =
      section->kind == SECTION_SYNTHETIC
          ? ordering->link->synthetic->extents[id - ordering->link->sections->first_synthetic]
          : (Extent){mergeable_section_of(ordering->link->merged, id)->kept_size, 0};
  return (Extent){extent.size, extent.size ? max(extent.align, align) : 1};
}

// A special type wins over SHT_PROGBITS, which wins over SHT_NOBITS.
static u32 combine_types(u32 a, u32 b) {
  if (a == SHT_NOBITS || (a == SHT_PROGBITS && b != SHT_NOBITS))
    return b;
  return a;
}

static ALWAYS_INLINE CombinedHeader combine_inline(CombinedHeader a, CombinedHeader b) {
  if (a.type == SHT_NULL || b.type == SHT_NULL)
    return a.type == SHT_NULL ? b : a;
  return (CombinedHeader){.type = combine_types(a.type, b.type),
                          .any_flags = a.any_flags | b.any_flags,
                          .all_flags = a.all_flags & b.all_flags,
                          .entsize = a.entsize == b.entsize ? a.entsize : 0,
                          .align_log2 = max(a.align_log2, b.align_log2)};
}

CombinedHeader combine_headers(CombinedHeader a, CombinedHeader b) { return combine_inline(a, b); }

static u64 align_for(const OrderedInputs *inputs, u32 input, u64 address) {
  return align_up(address, (u64)1 << inputs->align_log2s[input]);
}

static u64 step_through(const OrderedInputs *inputs, u32 first, u32 end, u64 address) {
  for (u32 i = first; i < end; i++)
    address = align_for(inputs, i, address) + inputs->sizes[i];
  return address;
}

static void remeasure_block(void *context, u32 number) {
  OrderedInputs *inputs = context;
  Block *block = &inputs->blocks.items[number];
  block->most_aligned = block->first;
  for (u32 i = block->first; i < block->end; i++)
    if (inputs->align_log2s[i] > inputs->align_log2s[block->most_aligned])
      block->most_aligned = i;
  block->rigid_size = step_through(inputs, block->most_aligned, block->end, 0);
}

static void measure_block(void *context, u32 number) {
  const InputOrdering *ordering = context;
  OrderedInputs *inputs = ordering->inputs;
  Block *block = &inputs->blocks.items[number];
  enum { AHEAD = 16 };
  CombinedHeader combined = block->header;
  for (u32 i = block->first; i < block->end; i++) {
    prefetch(
        &ordering->link->sections->all[value_of(ordering->order[min(i + AHEAD, block->end - 1)])]);
    SectionId id = inputs->ids[i] = value_of(ordering->order[i]);
    const InputSection *section = &ordering->link->sections->all[id];
    Extent extent = extent_of(ordering, id);
    inputs->sizes[i] = extent.size;
    inputs->align_log2s[i] = ceil_log2(extent.align);
    CombinedHeader header = {.type = section->type,
                             .any_flags = section->flags,
                             .all_flags = section->flags,
                             .entsize = section->entsize,
                             .align_log2 = inputs->align_log2s[i]};
    combined = combine_inline(combined, header);
  }
  block->header = combined;
  remeasure_block(inputs, number);
}

OrderedInputs order_inputs(const Link *link) {
  OrderedInputs inputs = {0};
  InputOrdering ordering = {.inputs = &inputs, .link = link};
  IdList live = parallel_filter(link->sections->limit, is_in_output, &ordering);
  inputs = (OrderedInputs){.ids = live.items,
                           .sizes = NEW_SHARED_ARRAY(u64, live.count),
                           .align_log2s = NEW_ARRAY(u8, live.count),
                           .count = live.count};
  ordering.order = NEW_SHARED_ARRAY(Keyed, live.count);
  parallel_ranges(live.count, 8 * FINE_GRAIN, key_by_step, &ordering);
  ordering.order = sort_by_key(ordering.order, live.count, link->plan->steps.count);
  sort_and_form_blocks(&ordering);
  parallel_for(inputs.blocks.count, measure_block, &ordering);
  return inputs;
}

void resize_input(OrderedInputs *inputs, const Plan *plan, SectionId id, u64 size) {
  u32 step = plan->section_steps[id];
  for (u32 number = inputs->step_blocks[step]; number < inputs->step_blocks[step + 1]; number++) {
    Block *block = &inputs->blocks.items[number];
    for (u32 i = block->first; i < block->end; i++)
      inputs->sizes[i] = inputs->ids[i] == id ? size : inputs->sizes[i];
    block->rigid_size = step_through(inputs, block->most_aligned, block->end, 0);
  }
}

void remeasure_inputs(OrderedInputs *inputs) {
  parallel_for(inputs->blocks.count, remeasure_block, inputs);
}

// SHF_LINK_ORDER

typedef struct {
  bool is_linked; // The section has an sh_link.
  u64 linked_lma; // The LMA of the section that sh_link names.
  u32 old_index;
  SectionId id;
  u8 align_log2;
  u64 size;
} LinkOrderEntry;

// Sections with no sh_link go first, and ties keep their order.
static int compare_link_order(const void *left, const void *right) {
  const LinkOrderEntry *a = left, *b = right;
  if (a->is_linked != b->is_linked)
    return a->is_linked ? 1 : -1;
  if (a->linked_lma != b->linked_lma)
    return a->linked_lma < b->linked_lma ? -1 : 1;
  return compare_numbers(a->old_index, b->old_index);
}

static bool sort_step_by_links(OrderedInputs *inputs, u32 step, const Link *link,
                               const u64 *addresses, const u64 *lma_deltas) {
  u32 first = inputs->step_starts[step], count = inputs->step_starts[step + 1] - first;
  LinkOrderEntry *entries = NEW_ARRAY(LinkOrderEntry, count);
  for (u32 i = 0; i < count; i++) {
    SectionId id = inputs->ids[first + i], linked = link->sections->all[id].linked_to;
    entries[i] = (LinkOrderEntry){.is_linked = linked,
                                  .linked_lma =
                                      addresses[linked] + lma_deltas[output_of(link->plan, linked)],
                                  .old_index = i,
                                  .id = id,
                                  .align_log2 = inputs->align_log2s[first + i],
                                  .size = inputs->sizes[first + i]};
  }
  qsort(entries, count, sizeof(LinkOrderEntry), compare_link_order);
  bool has_moved = false;
  for (u32 i = 0; i < count; i++) {
    has_moved |= entries[i].old_index != i;
    inputs->ids[first + i] = entries[i].id;
    inputs->align_log2s[first + i] = entries[i].align_log2;
    inputs->sizes[first + i] = entries[i].size;
  }
  return has_moved;
}

// The sections of .ARM.exidx can stay where they are, since their entries are sorted one by one.
static bool has_link_order(const OrderedInputs *inputs, u32 step, const Link *link) {
  u32 exidx = is_relocatable(link->options) ? SHT_NULL : link->target->exidx.type;
  for (u32 block = inputs->step_blocks[step]; block < inputs->step_blocks[step + 1]; block++) {
    CombinedHeader header = inputs->blocks.items[block].header;
    if (header.any_flags & SHF_LINK_ORDER && header.type != exidx)
      return true;
  }
  return false;
}

bool sort_link_order(OrderedInputs *inputs, const Link *link, const u64 *addresses,
                     const u64 *lma_deltas) {
  bool has_moved = false;
  for (u32 step = 0; step < link->plan->steps.count; step++)
    if (has_link_order(inputs, step, link))
      has_moved |= sort_step_by_links(inputs, step, link, addresses, lma_deltas);
  if (has_moved)
    remeasure_inputs(inputs);
  return has_moved;
}

// Addresses

u64 step_over(const OrderedInputs *inputs, const Block *block, BlockStart start) {
  u64 address = start.address;
  if (start.subalign) {
    for (u32 i = block->first; i < block->end; i++)
      address = align_up(address, start.subalign) + inputs->sizes[i];
    return address;
  }
  address = step_through(inputs, block->first, block->most_aligned, address);
  return align_for(inputs, block->most_aligned, address) + min(block->rigid_size, SIZE_LIMIT);
}

typedef struct {
  const OrderedInputs *inputs;
  const BlockStart *starts;
  u64 *addresses;
} BlockPlacement;

static void place_block(void *context, u32 number) {
  const BlockPlacement *placement = context;
  const OrderedInputs *inputs = placement->inputs;
  const Block *block = &inputs->blocks.items[number];
  BlockStart at = placement->starts[number];
  for (u32 i = block->first; i < block->end; i++) {
    at.address = at.subalign ? align_up(at.address, at.subalign) : align_for(inputs, i, at.address);
    placement->addresses[inputs->ids[i]] = at.address;
    at.address += inputs->sizes[i];
  }
}

void place_inputs(const OrderedInputs *inputs, const BlockStart *starts, u64 *addresses) {
  parallel_for(inputs->blocks.count, place_block, &(BlockPlacement){inputs, starts, addresses});
}
