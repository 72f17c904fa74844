// Decides which sections each segment has. Loaded sections are gathered into as few PT_LOAD
// segments as their addresses and permissions allow. The others only point at parts of those.
#include "elf/layout/mbind.h"
#include "elf/layout/segments.h"

#include <stdlib.h>

static int compare_outputs(const void *left, const void *right, void *by_load_address) {
  const Output *a = *(Output *const *)left, *b = *(Output *const *)right;
  if (*(bool *)by_load_address && a->load_address != b->load_address)
    return a->load_address < b->load_address ? -1 : 1;
  if (a->address != b->address)
    return a->address < b->address ? -1 : 1;
  return (a > b) - (a < b);
}

OutputList sort_loaded_outputs(const Layout *layout, bool by_load_address) {
  OutputList list = {0};
  EACH_OUTPUT(output, layout)
    if (output->size && output->flags & SHF_ALLOC)
      PUSH(&list, output);
  if (list.count)
    qsort_r(list.items, list.count, sizeof(Output *), compare_outputs, &by_load_address);
  return list;
}

static Draft *add_draft(Drafts *drafts, u32 type, Output *output) {
  PUSH(drafts, (Draft){type, .flags = PF_R});
  Draft *draft = &drafts->items[drafts->count - 1];
  if (output)
    PUSH(&draft->outputs, output);
  return draft;
}

// The end of a PT_LOAD segment so far.
typedef struct {
  u64 end, shift; // from addresses to load addresses
  u32 flags;
  bool ends_in_zeros;
} Edge;

// A page has one set of permissions, so sections that share a page must share a segment.
static bool continues(Edge edge, const Output *output, const Walk *walk) {
  u64 page_size = walk->scope.max_page_size, next_page = align_up(edge.end, page_size);
  bool has_bytes = output->type != SHT_NOBITS;
  if (output->address < edge.end ||
      (has_bytes && output->load_address - output->address != edge.shift))
    return false;
  bool is_paged = walk->from->options->paging == PAGING_USUAL;
  if (output->address < next_page && is_paged)
    return true;
  return (permissions_of(output) == edge.flags || !is_paged) &&
         !(edge.ends_in_zeros && has_bytes) &&
         output->address - edge.end < next_page - edge.end + greater(page_size, output->align);
}

static Output *if_loaded(const Walk *walk, OutputId id) {
  Output *output = &walk->layout->outputs[id];
  return output->size && output->flags & SHF_ALLOC ? output : NULL;
}

// The loaded section that holds one of weld's tables, or NULL.
static Output *holder_of(const Walk *walk, Table table) {
  OutputId id = output_of(walk->layout->plan, table_section(walk->from->sections, table));
  return walk->from->tables->extents[table].size ? if_loaded(walk, id) : NULL;
}

// An object may bring its own: a library that can be run has an `.interp`, as do klibc's programs.
static Output *holder_or_namesake(const Walk *walk, Table table) {
  Output *holder = holder_of(walk, table);
  const char *name = kind_of_table(table, walk->layout->class).name;
  return holder ? holder : if_loaded(walk, find_output(walk->layout->plan, name));
}

// The loader and the C library read the program headers from memory. Firmware has no use for them.
static bool maps_headers(const Walk *walk, const Output *first) {
  const Layout *layout = walk->layout;
  u64 size = walk->scope.headers_size;
  if (walk->from->options->paging != PAGING_USUAL || first->address < size ||
      first->load_address < size)
    return false;
  bool has_room = (first->address & (walk->scope.max_page_size - 1)) >= size;
  return walk->has_room_for_headers || (has_room && !layout->plan->script->regions.count) ||
         is_dynamic(walk->from->options, walk->from->symbols->resolution) ||
         holder_or_namesake(walk, TABLE_INTERP);
}

static Edge start_with_headers(Drafts *loads, const Output *first, const Walk *walk) {
  Draft *draft = add_draft(loads, PT_LOAD, NULL);
  draft->first = first;
  draft->has_headers = true;
  u64 size = walk->scope.headers_size, start = (first->address - size) & -walk->scope.max_page_size;
  return (Edge){start + size, first->load_address - first->address, .flags = PF_R};
}

// By output: whether it is loaded just after a section that runs elsewhere, as flash contents may
// follow the image of `.data`. A segment that spanned the gap would load zeros over that image.
static const bool *find_followers_of_images(const Layout *layout) {
  bool *follows = NEW_ARRAY(bool, layout->output_limit);
  OutputList outputs = sort_loaded_outputs(layout, true);
  const Output *last = NULL;
  EACH(item, outputs) {
    const Output *output = *item;
    if (!has_file_bytes(output))
      continue;
    follows[output - layout->outputs] =
        last && last->load_address - last->address != output->load_address - output->address;
    last = output;
  }
  return follows;
}

static Drafts draft_loads(const Walk *walk, OutputList outputs) {
  const bool *follows_image = find_followers_of_images(walk->layout);
  Drafts loads = {0};
  Edge edge = {0};
  if (outputs.count && maps_headers(walk, outputs.items[0]))
    edge = start_with_headers(&loads, outputs.items[0], walk);
  EACH(item, outputs) {
    Output *output = *item;
    if (is_tls_zeros(output) && loads.count && output->address < edge.end) {
      PUSH(&loads.items[loads.count - 1].outputs, output);
      continue;
    }
    if (!loads.count || follows_image[output - walk->layout->outputs] ||
        !continues(edge, output, walk)) {
      add_draft(&loads, PT_LOAD, NULL);
      edge = (Edge){output->address, .shift = output->load_address - output->address};
    }
    PUSH(&loads.items[loads.count - 1].outputs, output);
    u64 size = is_tls_zeros(output) ? 0 : output->size;
    edge = (Edge){output->address + size, edge.shift, edge.flags | permissions_of(output),
                  size && output->type == SHT_NOBITS};
  }
  return loads;
}

static void add_segment_for(Drafts *drafts, u32 type, Output *output) {
  if (output)
    add_draft(drafts, type, output);
}

// Readers step through a segment's notes by one alignment, and cannot skip gaps.
static void add_notes(Drafts *drafts, OutputList outputs) {
  const Output *last = NULL;
  EACH(item, outputs) {
    Output *output = *item;
    if (output->type != SHT_NOTE)
      continue;
    if (last && last->align == output->align && last->address + last->size == output->address)
      PUSH(&drafts->items[drafts->count - 1].outputs, output);
    else
      add_draft(drafts, PT_NOTE, output);
    last = output;
  }
}

static void add_tls(Drafts *drafts, OutputList outputs) {
  Draft tls = {PT_TLS, PF_R, .has_fixed_flags = true};
  EACH(output, outputs)
    if ((*output)->flags & SHF_TLS)
      PUSH(&tls.outputs, *output);
  if (tls.outputs.count)
    PUSH(drafts, tls);
}

static void add_relro(Drafts *drafts, OutputList outputs, const DataSegment *data) {
  Draft relro = {PT_GNU_RELRO, PF_R, .has_fixed_flags = true};
  EACH(output, outputs)
    if ((*output)->address >= data->start && (*output)->address < data->relro_end)
      PUSH(&relro.outputs, *output);
  if (relro.outputs.count)
    PUSH(drafts, relro);
}

static void join_segments(Drafts *drafts, const Script *script, References names, Output *output,
                          bool is_inherited) {
  EACH(name, names) {
    u32 i = 0;
    while (i < drafts->count && !equal(script->segments.items[i].name, name->name))
      i++;
    if (i == drafts->count && !equal(name->name, "NONE"))
      script_error(name->where, "PHDRS has no segment %s", name->name);
    if (i < drafts->count && !(is_inherited && drafts->items[i].type == PT_INTERP))
      PUSH(&drafts->items[i].outputs, output);
  }
}

static Drafts draft_by_default(const Walk *walk) {
  const Plan *plan = walk->layout->plan;
  EACH(output, plan->outputs)
    join_segments(&(Drafts){0}, plan->script, (*output)->segments, NULL, false);
  OutputList outputs = sort_loaded_outputs(walk->layout, false);

  Drafts loads = draft_loads(walk, outputs), all = {0};
  if (loads.count && loads.items[0].has_headers)
    add_draft(&all, PT_PHDR, NULL);
  add_segment_for(&all, PT_INTERP, holder_or_namesake(walk, TABLE_INTERP));
  EACH(load, loads)
    PUSH(&all, *load);
  add_segment_for(&all, PT_DYNAMIC, holder_or_namesake(walk, TABLE_DYNAMIC));
  add_notes(&all, outputs);
  add_tls(&all, outputs);
  add_segment_for(&all, PT_GNU_PROPERTY, holder_of(walk, TABLE_PROPERTIES));
  add_segment_for(&all, PT_GNU_EH_FRAME, holder_of(walk, TABLE_EH_FRAME_HDR));
  if (!walk->from->options->no_stack_segment)
    add_draft(&all, PT_GNU_STACK, NULL)->flags =
        PF_R | PF_W | (walk->from->sections->has_executable_stack ? PF_X : 0);
  add_relro(&all, outputs, &walk->data);
  EACH(output, outputs)
    if ((*output)->flags & SHF_GNU_MBIND)
      add_draft(&all, PT_GNU_MBIND_LO + mbind_kind_of(walk->layout, walk->from->sections, *output),
                *output);
  return all;
}

static Draft start_draft(Walk *walk, const SegmentStatement *segment) {
  return (Draft){.type = segment->type,
                 .flags = segment->flags ? evaluate_outside(walk, segment->flags) : PF_R,
                 .has_fixed_flags = segment->flags,
                 .has_headers = segment->type == PT_LOAD &&
                                (segment->has_file_header || segment->has_program_headers),
                 .has_load_address = segment->load_address,
                 .load_address =
                     segment->load_address ? evaluate_outside(walk, segment->load_address) : 0};
}

// A section that names no segments is in those of the last one that did, or else of the first.
static Drafts draft_by_script(Walk *walk) {
  const Layout *layout = walk->layout;
  const Plan *plan = layout->plan;
  Drafts drafts = {0};
  EACH(segment, plan->script->segments)
    PUSH(&drafts, start_draft(walk, segment));
  References names = {0};
  for (OutputId id = 1; id < layout->output_limit && !names.count; id++)
    names = plan->outputs.items[id]->segments;
  for (OutputId id = 1; id < layout->output_limit; id++) {
    References own = plan->outputs.items[id]->segments;
    Output *output = &layout->outputs[id];
    names = own.count ? own : names;
    if (output->size && (own.count || output->flags & SHF_ALLOC))
      join_segments(&drafts, plan->script, names, output, !own.count);
  }
  return drafts;
}

// strip would add this segment if it were missing, and find no room for its header.
static void add_attributes(Drafts *drafts, const Walk *walk) {
  u32 type = walk->from->target->attributes.segment_type;
  Output *output = attributes_output(walk->layout, walk->from);
  if (!type || !output)
    return;
  EACH(draft, *drafts)
    if (draft->type == type) {
      if (!draft->outputs.count)
        PUSH(&draft->outputs, output);
      return;
    }
  add_draft(drafts, type, output);
}

Drafts draft_segments(Walk *walk) {
  Drafts drafts =
      walk->layout->plan->script->segments.count ? draft_by_script(walk) : draft_by_default(walk);
  add_attributes(&drafts, walk);
  return drafts;
}
