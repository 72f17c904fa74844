// Segments: see segments.h. The first part of this file decides which sections each segment has, by
// default or by PHDRS. The second turns those lists into program headers.
#include "elf/layout/segments.h"

#include <assert.h>
#include <stdlib.h>

// A segment as a list of sections, before it has a size and an offset.
typedef struct {
  u32 type;
  u32 flags; // The permissions of the sections are added to these, unless `has_fixed_flags`.
  OutputList outputs;
  // The section with the lowest address. If the segment holds only the headers, this is the section
  // that follows them.
  const OutputSection *first;
  bool has_fixed_flags;
  bool has_headers; // The segment starts with the ELF header and the program headers.
  bool has_lma;     // PHDRS gives `lma`, with AT.
  u64 lma;
} SegmentPlan;

typedef VEC(SegmentPlan) SegmentPlans;

static u32 permissions_of(const OutputSection *output) {
  if (output->is_execute_only)
    return PF_X;
  return PF_R | (output->flags & SHF_WRITE ? PF_W : 0) | (output->flags & SHF_EXECINSTR ? PF_X : 0);
}

// Sections with SHF_GNU_MBIND are so rare that InputSection does not keep their sh_info.
u32 mbind_kind_of(const Layout *layout, const InputSections *sections,
                  const OutputSection *output) {
  SectionId id = layout->inputs.ids[output->first_input];
  FileId file_id = sections->all[id].file;
  const ElfFile *file = elf_file(sections->resolution, file_id);
  for (u32 i = 1; i < file->section_count; i++)
    if (sections->ids[file_id][i] == id)
      return section_header(file, i).sh_info % PT_GNU_MBIND_NUM;
  return 0;
}

static int compare_outputs(const void *left, const void *right, void *by_lma) {
  const OutputSection *a = *(OutputSection *const *)left, *b = *(OutputSection *const *)right;
  if (*(bool *)by_lma && a->lma != b->lma)
    return a->lma < b->lma ? -1 : 1;
  if (a->vma != b->vma)
    return a->vma < b->vma ? -1 : 1;
  return (a > b) - (a < b);
}

static void sort_outputs(OutputList list, bool by_lma) {
  if (list.count)
    qsort_r(list.items, list.count, sizeof(OutputSection *), compare_outputs, &by_lma);
}

OutputList sort_alloc_outputs(const Layout *layout, bool by_lma) {
  OutputList list = {0};
  EACH_OUTPUT(output, layout)
    if (output->size && output->flags & SHF_ALLOC)
      PUSH(&list, output);
  sort_outputs(list, by_lma);
  return list;
}

// Choosing the sections of each segment

static SegmentPlan *add_segment(SegmentPlans *plans, u32 type, OutputSection *output) {
  PUSH(plans, (SegmentPlan){type, .flags = PF_R});
  SegmentPlan *planned = &plans->items[plans->count - 1];
  if (output)
    PUSH(&planned->outputs, output);
  return planned;
}

// The PT_LOAD segment to which sections are being added.
typedef struct {
  u64 end;
  u64 lma_delta; // LMA - VMA, which is the same throughout a segment.
  u32 flags;
  bool ends_in_bss;
} OpenLoad;

// Returns whether a section can join the open segment. One that shares a page with the segment
// joins it whatever its permissions. Otherwise it needs the same permissions (except under -n and
// -N), must not put bytes after .bss, and must be near enough that the gap wastes little of the
// file.
static bool can_join_load(OpenLoad load, const OutputSection *output, const LayoutState *state) {
  u64 page_size = state->scope.max_page_size, next_page = align_up(load.end, page_size);
  bool has_bytes = output->type != SHT_NOBITS;
  if (output->vma < load.end || (has_bytes && output->lma - output->vma != load.lma_delta))
    return false;
  bool is_paged = state->link->options->paging == PAGING_USUAL;
  if (output->vma < next_page && is_paged)
    return true;
  return (permissions_of(output) == load.flags || !is_paged) && !(load.ends_in_bss && has_bytes) &&
         output->vma - load.end < next_page - load.end + max(page_size, output->align);
}

static OutputSection *alloc_output(const LayoutState *state, OutputId id) {
  OutputSection *output = &state->layout->outputs[id];
  return output->size && output->flags & SHF_ALLOC ? output : NULL;
}

// Returns the alloc output section that contains a synthetic section, or NULL.
static OutputSection *output_of_synthetic(const LayoutState *state, SyntheticSection synthetic) {
  OutputId id =
      output_of(state->layout->plan, synthetic_section_id(state->link->sections, synthetic));
  return state->link->synthetic->extents[synthetic].size ? alloc_output(state, id) : NULL;
}

// Falls back on the output section with the synthetic section's name, because an object may bring
// its own. A shared library that can be run has an .interp, as do klibc's programs.
static OutputSection *output_of_synthetic_or_name(const LayoutState *state,
                                                  SyntheticSection synthetic) {
  OutputSection *output = output_of_synthetic(state, synthetic);
  const char *name = kind_of_synthetic(synthetic, state->link->target->class).name;
  return output ? output : alloc_output(state, find_output(state->layout->plan, name));
}

// Returns whether the first PT_LOAD includes the ELF header and the program headers. The dynamic
// loader and the C library read those from memory, but firmware has no use for them.
static bool maps_headers(const LayoutState *state, const OutputSection *first) {
  const Layout *layout = state->layout;
  u64 size = state->scope.headers_size;
  if (state->link->options->paging != PAGING_USUAL || first->vma < size || first->lma < size)
    return false;
  bool has_room = (first->vma & (state->scope.max_page_size - 1)) >= size;
  return state->uses_sizeof_headers || (has_room && !layout->plan->script->regions.count) ||
         state->link->mode->is_dynamic || output_of_synthetic_or_name(state, SYN_INTERP);
}

static OpenLoad start_with_headers(SegmentPlans *loads, const OutputSection *first,
                                   const LayoutState *state) {
  SegmentPlan *planned = add_segment(loads, PT_LOAD, NULL);
  planned->first = first;
  planned->has_headers = true;
  u64 size = state->scope.headers_size, start = (first->vma - size) & -state->scope.max_page_size;
  return (OpenLoad){.end = start + size, .lma_delta = first->lma - first->vma, .flags = PF_R};
}

// Returns, by OutputId, whether LMA - VMA differs from that of the section before it in LMA order.
// For example, constants in flash may follow the initial values of .data. Such a section starts a
// new segment, because a segment that spanned the gap would load zeros over those values.
static const bool *find_lma_delta_changes(const Layout *layout) {
  bool *changes = NEW_ARRAY(bool, layout->output_limit);
  OutputList outputs = sort_alloc_outputs(layout, true);
  const OutputSection *last = NULL;
  EACH(item, outputs) {
    const OutputSection *output = *item;
    if (!has_file_bytes(output))
      continue;
    changes[output - layout->outputs] = last && last->lma - last->vma != output->lma - output->vma;
    last = output;
  }
  return changes;
}

static SegmentPlans plan_loads(const LayoutState *state, OutputList outputs) {
  const bool *delta_changes = find_lma_delta_changes(state->layout);
  SegmentPlans loads = {0};
  OpenLoad load = {0};
  if (outputs.count && maps_headers(state, outputs.items[0]))
    load = start_with_headers(&loads, outputs.items[0], state);
  EACH(item, outputs) {
    OutputSection *output = *item;
    if (is_tbss(output) && loads.count && output->vma < load.end) {
      PUSH(&loads.items[loads.count - 1].outputs, output);
      continue;
    }
    if (!loads.count || delta_changes[output - state->layout->outputs] ||
        !can_join_load(load, output, state)) {
      add_segment(&loads, PT_LOAD, NULL);
      load = (OpenLoad){.end = output->vma, .lma_delta = output->lma - output->vma};
    }
    PUSH(&loads.items[loads.count - 1].outputs, output);
    u64 size = is_tbss(output) ? 0 : output->size;
    load = (OpenLoad){.end = output->vma + size,
                      .lma_delta = load.lma_delta,
                      .flags = load.flags | permissions_of(output),
                      .ends_in_bss = size && output->type == SHT_NOBITS};
  }
  return loads;
}

static void add_segment_for(SegmentPlans *plans, u32 type, OutputSection *output) {
  if (output)
    add_segment(plans, type, output);
}

// A reader steps through a PT_NOTE with a single alignment, and cannot skip gaps. So note sections
// share a segment only if they are adjacent and equally aligned.
static void add_notes(SegmentPlans *plans, OutputList outputs) {
  const OutputSection *last = NULL;
  EACH(item, outputs) {
    OutputSection *output = *item;
    if (output->type != SHT_NOTE)
      continue;
    if (last && last->align == output->align && last->vma + last->size == output->vma)
      PUSH(&plans->items[plans->count - 1].outputs, output);
    else
      add_segment(plans, PT_NOTE, output);
    last = output;
  }
}

static void add_tls(SegmentPlans *plans, OutputList outputs) {
  SegmentPlan tls = {.type = PT_TLS, .flags = PF_R, .has_fixed_flags = true};
  EACH(output, outputs)
    if ((*output)->flags & SHF_TLS)
      PUSH(&tls.outputs, *output);
  if (tls.outputs.count)
    PUSH(plans, tls);
}

static void add_relro(SegmentPlans *plans, OutputList outputs, const DataSegment *data) {
  SegmentPlan relro = {.type = PT_GNU_RELRO, .flags = PF_R, .has_fixed_flags = true};
  EACH(output, outputs)
    if (is_relro(data, *output))
      PUSH(&relro.outputs, *output);
  if (relro.outputs.count)
    PUSH(plans, relro);
}

// Adds a section to the segments that its `:phdr` list names. A section that only inherits the list
// stays out of PT_INTERP, which must hold nothing but the path.
static void join_segments(SegmentPlans *plans, const Script *script, ScriptNames names,
                          OutputSection *output, bool is_inherited) {
  EACH(name, names) {
    u32 i = 0;
    while (i < plans->count && !equal(script->phdrs.items[i].name, name->name))
      i++;
    if (i == plans->count && !equal(name->name, "NONE"))
      script_error(name->where, "PHDRS has no segment %s", name->name);
    if (i < plans->count && !(is_inherited && plans->items[i].type == PT_INTERP))
      PUSH(&plans->items[i].outputs, output);
  }
}

static SegmentPlans plan_default_segments(const LayoutState *state) {
  const Plan *plan = state->layout->plan;
  // Without PHDRS, any `:phdr` but :NONE is an error, which this reports.
  EACH(output, plan->outputs)
    join_segments(&(SegmentPlans){0}, plan->script, (*output)->phdrs, NULL, false);
  OutputList outputs = sort_alloc_outputs(state->layout, false);

  SegmentPlans loads = plan_loads(state, outputs), all = {0};
  if (loads.count && loads.items[0].has_headers)
    add_segment(&all, PT_PHDR, NULL);
  add_segment_for(&all, PT_INTERP, output_of_synthetic_or_name(state, SYN_INTERP));
  EACH(load, loads)
    PUSH(&all, *load);
  add_segment_for(&all, PT_DYNAMIC, output_of_synthetic_or_name(state, SYN_DYNAMIC));
  add_notes(&all, outputs);
  add_tls(&all, outputs);
  add_segment_for(&all, PT_GNU_PROPERTY, output_of_synthetic(state, SYN_GNU_PROPERTY));
  add_segment_for(&all, PT_GNU_EH_FRAME, output_of_synthetic(state, SYN_EH_FRAME_HDR));
  OutputId sframe =
      sframe_output(state->layout, state->link->sections, &state->link->synthetic->sframe);
  add_segment_for(&all, PT_GNU_SFRAME, alloc_output(state, sframe));
  if (!state->link->options->z_nognustack)
    add_segment(&all, PT_GNU_STACK, NULL)->flags =
        PF_R | PF_W | (state->link->sections->has_executable_stack ? PF_X : 0);
  add_relro(&all, outputs, &state->data_segment);
  EACH(output, outputs)
    if ((*output)->flags & SHF_GNU_MBIND)
      add_segment(&all,
                  PT_GNU_MBIND_LO + mbind_kind_of(state->layout, state->link->sections, *output),
                  *output);
  return all;
}

static SegmentPlan plan_from_phdr(LayoutState *state, const PhdrStatement *segment) {
  return (SegmentPlan){.type = segment->type,
                       .flags = segment->flags ? evaluate_outside(state, segment->flags) : PF_R,
                       .has_fixed_flags = segment->flags,
                       .has_headers = segment->type == PT_LOAD &&
                                      (segment->has_file_header || segment->has_program_headers),
                       .has_lma = segment->lma,
                       .lma = segment->lma ? evaluate_outside(state, segment->lma) : 0};
}

// Follows PHDRS. An alloc section with no `:phdr` inherits the list of the last section that has
// one. Sections before the first list inherit that one.
static SegmentPlans plan_script_segments(LayoutState *state) {
  const Layout *layout = state->layout;
  const Plan *plan = layout->plan;
  SegmentPlans plans = {0};
  EACH(segment, plan->script->phdrs)
    PUSH(&plans, plan_from_phdr(state, segment));
  ScriptNames names = {0};
  for (OutputId id = 1; id < layout->output_limit && !names.count; id++)
    names = plan->outputs.items[id]->phdrs;
  for (OutputId id = 1; id < layout->output_limit; id++) {
    ScriptNames own = plan->outputs.items[id]->phdrs;
    OutputSection *output = &layout->outputs[id];
    names = own.count ? own : names;
    if (output->size && (own.count || output->flags & SHF_ALLOC))
      join_segments(&plans, plan->script, names, output, !own.count);
  }
  return plans;
}

// Returns the output section that holds the processor's attributes, or NULL.
static OutputSection *attributes_output(Layout *layout, const InputSections *sections,
                                        const Target *target) {
  OutputSection *output =
      &layout->outputs[output_of(layout->plan, synthetic_section_id(sections, SYN_ATTRIBUTES))];
  return output->size && output->type == target->attributes.type ? output : NULL;
}

// Puts a section in the first segment of a type, unless PHDRS has filled that. Adds the segment if
// there is none.
static void ensure_segment(SegmentPlans *plans, u32 type, OutputSection *output) {
  if (!type || !output)
    return;
  EACH(planned, *plans)
    if (planned->type == type) {
      if (!planned->outputs.count)
        PUSH(&planned->outputs, output);
      return;
    }
  add_segment(plans, type, output);
}

// The processor's unwind table and attributes get their segments even if PHDRS omits them.
// Otherwise strip would try to add the segments, and find no room for their program headers.
static void add_processor_segments(SegmentPlans *plans, const LayoutState *state) {
  const Target *target = state->link->target;
  EACH_OUTPUT(output, state->layout)
    if (output->type == target->exidx.type && output->size && output->flags & SHF_ALLOC)
      ensure_segment(plans, target->exidx.segment_type, output);
  ensure_segment(plans, target->attributes.segment_type,
                 attributes_output(state->layout, state->link->sections, target));
}

static SegmentPlans plan_segments(LayoutState *state) {
  SegmentPlans plans = state->layout->plan->script->phdrs.count ? plan_script_segments(state)
                                                                : plan_default_segments(state);
  add_processor_segments(&plans, state);
  for (u64 i = 0; i < state->link->options->spare_program_headers; i++)
    PUSH(&plans, (SegmentPlan){.type = PT_NULL});
  return plans;
}

// Sizes and file offsets

// Returns a section's offset from the start of its segment in the file. Bytes are arranged in the
// file by LMA, which differs from their arrangement by VMA only in a segment that PHDRS has made.
static u64 distance_in_file(const ElfPhdr *segment, const SegmentPlan *planned,
                            const OutputSection *output) {
  if (segment->p_type != PT_LOAD || output->type == SHT_NOBITS || output->lma < planned->first->lma)
    return output->vma - segment->p_vaddr;
  return planned->first->vma - segment->p_vaddr + output->lma - planned->first->lma;
}

// Extends the sizes and flags of a segment to cover its sections. .tbss has a size only in PT_TLS.
static void cover_sections(ElfPhdr *segment, const SegmentPlan *planned) {
  EACH(item, planned->outputs) {
    const OutputSection *output = *item;
    segment->p_flags |= planned->has_fixed_flags ? 0 : permissions_of(output);
    bool takes_no_room = is_tbss(output) && segment->p_type != PT_TLS;
    u64 size = takes_no_room ? 0 : output->size;
    if (output->type != SHT_NOBITS || takes_no_room)
      segment->p_filesz = max(segment->p_filesz, distance_in_file(segment, planned, output) + size);
    segment->p_memsz =
        max(max(segment->p_memsz, segment->p_filesz), output->vma + size - segment->p_vaddr);
  }
}

// A PT_LOAD is aligned to a page. In position-independent output the loader chooses the address, so
// p_align must also tell it about any section that needs more.
static u64 alignment_of(const SegmentPlan *planned, const LayoutState *state) {
  const ElfOptions *options = state->link->options;
  bool is_paged = planned->type == PT_LOAD && options->paging == PAGING_USUAL;
  u64 align = is_paged ? state->scope.max_page_size : 1;
  EACH(output, planned->outputs)
    if (planned->type != PT_GNU_RELRO && (!is_paged || is_pic(options)))
      align = max(align, (*output)->align);
  return align;
}

static ElfPhdr measure_segment(SegmentPlan *planned, const LayoutState *state) {
  ElfPhdr segment = {
      .p_type = planned->type, .p_flags = planned->flags, .p_align = alignment_of(planned, state)};
  // A PT_LOAD is readable only if something in it has to be.
  if (planned->type == PT_LOAD && planned->outputs.count && !planned->has_fixed_flags &&
      !planned->has_headers)
    segment.p_flags = 0;
  if (planned->outputs.count) {
    sort_outputs(planned->outputs, false);
    planned->first = planned->outputs.items[0];
  }
  if (planned->first) {
    segment.p_vaddr = planned->first->vma;
    segment.p_paddr = planned->first->lma;
  }
  if (planned->has_headers) {
    // The segment starts at the last aligned address that leaves room for the headers.
    u64 size = state->scope.headers_size;
    u64 lead = segment.p_vaddr < size
                   ? 0
                   : segment.p_vaddr - ((segment.p_vaddr - size) & -segment.p_align);
    segment.p_vaddr -= lead;
    segment.p_paddr -= lead;
    segment.p_filesz = segment.p_memsz = size;
  }
  if (planned->has_lma)
    segment.p_paddr = planned->lma;
  cover_sections(&segment, planned);
  return segment;
}

// Returns whether no page of the file may belong to two PT_LOADs. The built-in layout for
// --rosegment needs that, because its variables would otherwise be mapped with the end of the code.
static bool separates_file_pages(const LayoutState *state) {
  const ElfOptions *options = state->link->options;
  return options->z_separate_loadable_segments ||
         (options->rosegment && options->z_separate_code == CHOICE_YES &&
          !state->layout->plan->script->has_own_layout);
}

// Returns the error for code that --execute-only should hide, and that is in a readable PT_LOAD, or
// else NULL. PHDRS has the last word if it gives the flags.
static const char *check_execute_only(const ElfPhdr *segment, const SegmentPlan *planned) {
  if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_R) || planned->has_fixed_flags)
    return NULL;
  const OutputSection *code = NULL, *data = NULL;
  EACH(output, planned->outputs)
    *((*output)->is_execute_only ? &code : &data) = *output;
  return code ? format("--execute-only cannot hide section %s, which shares a segment with %s; "
                       "start a new page between them",
                       code->name, data ? data->name : "the ELF header")
              : NULL;
}

// Gives a PT_LOAD and its sections their file offsets, at or after `offset`. p_offset must equal
// p_vaddr modulo p_align. Returns the next free offset.
static u64 place_load(ElfPhdr *load, const SegmentPlan *planned, u64 offset) {
  load->p_offset =
      planned->has_headers ? 0 : offset + ((load->p_vaddr - offset) & (load->p_align - 1));
  EACH(item, planned->outputs) {
    OutputSection *output = *item;
    // PHDRS can put a section in two PT_LOADs. The first one has then fixed its offset.
    if (output->is_in_segment)
      load->p_offset = output->offset - distance_in_file(load, planned, output);
  }
  EACH(output, planned->outputs) {
    (*output)->offset = load->p_offset + distance_in_file(load, planned, *output);
    (*output)->is_in_segment = true;
  }
  return max(offset, load->p_offset + load->p_filesz);
}

// Fills in what depends on the PT_LOADs, or on the number of program headers.
static void finish_segment(ElfPhdr *segment, const SegmentPlan *planned, const LayoutState *state) {
  const Layout *layout = state->layout;
  if (segment->p_type != PT_LOAD && planned->outputs.count)
    segment->p_offset = planned->outputs.items[0]->offset;
  if (segment->p_type == PT_GNU_RELRO) {
    extend_relro(segment, layout->segments, &state->data_segment, state->scope.max_page_size);
  } else if (segment->p_type == PT_GNU_STACK) {
    segment->p_memsz = state->link->options->z_stack_size;
    segment->p_align = 16;
  } else if (segment->p_type == PT_PHDR) {
    const ElfClass *class = state->link->target->class;
    segment->p_offset = class->sizes[RECORD_EHDR];
    segment->p_vaddr = segment->p_paddr = layout->image_base + segment->p_offset;
    segment->p_filesz = segment->p_memsz = headers_size_of(layout, class) - segment->p_offset;
    segment->p_align = class->word;
  }
}

void make_segments(LayoutState *state) {
  Layout *layout = state->layout;
  SegmentPlans plans = plan_segments(state);
  layout->segments = (Segments){.items = NEW_ARRAY(ElfPhdr, plans.count), .capacity = plans.count};
  layout->image_base = 0;
  layout->loads_header = false;
  EACH_OUTPUT(output, layout)
    output->is_in_segment = false;

  u64 offset = state->scope.headers_size;
  u64 file_page = separates_file_pages(state) ? state->scope.max_page_size : 1;
  EACH(planned, plans) {
    ElfPhdr segment = measure_segment(planned, state);
    if (segment.p_type == PT_LOAD)
      offset =
          place_load(&segment, planned, align_up(offset, planned->has_headers ? 1 : file_page));
    if (state->link->options->execute_only)
      note_layout_error(state, (ScriptLocation){0}, check_execute_only(&segment, planned));
    if (planned->has_headers) {
      layout->image_base = segment.p_vaddr;
      layout->loads_header = true;
      if (planned->outputs.count && planned->outputs.items[0]->offset < state->scope.headers_size)
        note_layout_error(state, (ScriptLocation){0},
                          format("there is no room for the program headers before section %s",
                                 planned->outputs.items[0]->name));
    }
    PUSH(&layout->segments, segment);
  }
  for (u32 i = 0; i < plans.count; i++)
    finish_segment(&layout->segments.items[i], &plans.items[i], state);
}

void place_non_alloc_segments(LayoutState *state) {
  SegmentPlans plans = state->layout->segments.count ? plan_segments(state) : (SegmentPlans){0};
  // Nothing has moved since make_segments, so the plans are parallel to the segments.
  assert(plans.count == state->layout->segments.count);
  for (u32 i = 0; i < plans.count; i++) {
    OutputList outputs = plans.items[i].outputs;
    if (!outputs.count || outputs.items[0]->is_in_segment || outputs.items[0]->flags & SHF_ALLOC)
      continue;
    const OutputSection *first = outputs.items[0], *last = outputs.items[outputs.count - 1];
    ElfPhdr *segment = &state->layout->segments.items[i];
    segment->p_offset = first->offset;
    segment->p_filesz =
        max(first->offset, last->offset + (has_file_bytes(last) ? last->size : 0)) - first->offset;
    segment->p_memsz = 0;
  }
}
