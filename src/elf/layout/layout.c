// The driver of the layout. The first part of this file runs the script until the addresses
// converge, the second chooses sections for the script's symbols, and the third lays out the part
// of the file that no segment loads. lay_out, at the end, calls them in order.
#include "elf/layout/layout.h"

#include "base/diagnostics.h"
#include "elf/layout/checks.h"
#include "elf/layout/exidx_partial.h"
#include "elf/layout/output_sections.h"
#include "elf/layout/segments.h"
#include "elf/synthetic/android_relocs.h"
#include "elf/synthetic/relr.h"

enum { MOST_RUNS = 100 };

// Assigning addresses

static LayoutState start_layout(Layout *layout, const Link *link) {
  const ElfOptions *options = link->options;
  const Script *script = layout->plan->script;
  u64 common = options->z_common_page_size ? options->z_common_page_size : link->target->page_size;
  u64 largest = options->z_max_page_size ? options->z_max_page_size
                                         : max(link->target->max_page_size, common);
  LayoutState state = {
      .layout = layout,
      .link = link,
      .output_addresses = NEW_ARRAY(u64, layout->output_limit),
      .block_starts = NEW_ARRAY(BlockStart, layout->inputs.blocks.count),
      .earlier_output_addresses = NEW_ARRAY(u64, layout->output_limit),
      .assignment_sites = NEW_ARRAY(AssignmentSite, script->symbols.count),
      .data_segment = {.relro_align = 1, .starts_page = options->z_separate_loadable_segments}};
  state.scope = (ExpressionScope){.section_addresses = state.output_addresses,
                                  .max_page_size = largest,
                                  .common_page_size = min(common, largest),
                                  .sane_expr = script->sane_expr,
                                  .evaluate_builtin = evaluate_builtin};
  return state;
}

// Fills in Layout.section_addresses. A section that ICF has folded gets the address of its leader.
static void assign_input_addresses(LayoutState *state) {
  Layout *layout = state->layout;
  place_inputs(&layout->inputs, state->block_starts, layout->section_addresses);
  const SectionId *leaders = state->link->folding->leaders;
  for (SectionId id = 0; leaders && id < state->link->sections->limit; id++)
    if (leaders[id])
      layout->section_addresses[id] = layout->section_addresses[leaders[id]];
  memcpy(state->earlier_output_addresses, state->output_addresses,
         layout->output_limit * sizeof(u64));
}

// The size of .relr.dyn depends on the addresses that it encodes. The section never shrinks, or it
// could alternate between two sizes for ever. Returns whether it has grown.
static bool resize_relr(LayoutState *state) {
  Layout *layout = state->layout;
  u32 room = layout->relr.count;
  assign_input_addresses(state);
  layout->relr = encode_relr(layout, state->link);
  while (layout->relr.count < room)
    PUSH(&layout->relr, 1); // An empty bitmap relocates nothing.
  resize_input(&layout->inputs, layout->plan,
               synthetic_section_id(state->link->sections, SYN_RELR_DYN),
               layout->relr.count * state->link->target->class->word);
  return layout->relr.count > room;
}

// Does the same for Android's packed relocations. They hold symbols' addresses, and are slower to
// compute, so this waits until the layout has otherwise settled.
static bool resize_android_relocs(Layout *layout, const Link *link) {
  if (!link->synthetic->dynamic.has_android_relocs)
    return false;
  u64 room = layout->android_relocs.count;
  layout->android_relocs = encode_android_relocs(layout, link, room);
  resize_input(&layout->inputs, layout->plan,
               synthetic_section_id(link->sections, SYN_ANDROID_RELA),
               layout->android_relocs.count);
  return layout->android_relocs.count > room;
}

// Runs the script once more, to name the first section that is still moving.
static _Noreturn void report_divergence(LayoutState *state) {
  const Layout *layout = state->layout;
  const OutputSection *before =
      ENLARGE(layout->outputs, layout->output_limit, layout->output_limit);
  assign_addresses(state);
  OutputId id = layout->output_limit - 1, moving = 0;
  for (; id; id--)
    if (layout->outputs[id].vma != before[id].vma || layout->outputs[id].size != before[id].size)
      moving = id;
  script_error(
      layout->plan->outputs.items[moving]->where,
      "the layout does not settle after %d runs of the linker script; does %s depend on itself?",
      MOST_RUNS, moving ? format("the address or size of %s", before[moving].name) : "some value");
}

// Runs the script until two runs agree. Even the default script needs several: the program headers
// come before the first section, and their number depends on where the sections fall.
static void run_until_converged(LayoutState *state) {
  u32 last_run = state->run + MOST_RUNS;
  for (u64 before = 0; state->run < last_run; before = state->hash) {
    assign_addresses(state);
    bool has_grown = state->link->synthetic->dynamic.has_relr && resize_relr(state);
    if (state->uses_input_addresses)
      assign_input_addresses(state);
    if (!is_relocatable(state->link->options))
      make_segments(state);
    u64 headers_size = headers_size_of(state->layout, state->link->target->class);
    bool headers_fit = headers_size <= state->scope.headers_size;
    state->scope.headers_size = max(state->scope.headers_size, headers_size);
    if (state->run == 1)
      shift_data_segment(&state->data_segment, state->scope.common_page_size);
    else if (headers_fit && !has_grown && state->hash == before) {
      assign_input_addresses(state);
      return;
    }
  }
  report_divergence(state);
}

// The order of SHF_LINK_ORDER sections depends on addresses. Returns whether it has changed.
static bool update_link_order(Layout *layout, const Link *link) {
  u64 *lma_deltas = NEW_ARRAY(u64, layout->output_limit);
  for (OutputId id = 0; id < layout->output_limit; id++)
    lma_deltas[id] = layout->outputs[id].lma - layout->outputs[id].vma;
  return sort_link_order(&layout->inputs, link, layout->section_addresses, lma_deltas);
}

// The sections of the script's symbols

static bool can_hold_symbols(const OutputSection *output) {
  return output->is_present && (output->flags & (SHF_ALLOC | SHF_TLS)) == SHF_ALLOC;
}

// Chooses a section for a symbol that is assigned between output sections. The symbol goes with the
// section before it, or with the next one if an assignment to `.` came in between.
static OutputId find_adjacent_output(const Layout *layout, AssignmentSite site) {
  OutputId id = site.last_output;
  for (OutputId next = id + 1;
       site.dot_has_moved && id == site.last_output && next < layout->output_limit; next++)
    id = layout->outputs[next].is_present ? next : id;
  while (id && !can_hold_symbols(&layout->outputs[id]))
    id--;
  for (OutputId next = 1; !id && next < layout->output_limit; next++)
    id = can_hold_symbols(&layout->outputs[next]) ? next : 0;
  return id;
}

// The dynamic loader does not relocate an absolute symbol, so a symbol whose value is an address in
// the output must belong to a section.
static void choose_symbol_sections(LayoutState *state) {
  Layout *layout = state->layout;
  const ElfOptions *options = state->link->options;
  for (u32 i = 0; i < layout->plan->script->symbols.count; i++) {
    AssignedSymbol *assigned = &layout->assigned[i];
    bool moves = is_pic(options)
                     ? !state->link->symbols->script_symbols[i].is_absolute
                     : state->assignment_sites[i].is_from_dot && !is_relocatable(options);
    assigned->output = assigned->value.section;
    if (assigned->is_defined && !assigned->output && moves)
      assigned->output = find_adjacent_output(layout, state->assignment_sites[i]);
  }
}

// The rest of the file
//
// After the segments come the non-alloc sections, the emitted relocations and section groups,
// .shstrtab, and the section headers.

// Counts each output section's emitted relocations, and fills in Layout.first_relocs.
static void count_relocs(Layout *layout, const EmittedRelocs *emitted, const u8 *kinds) {
  EACH_OUTPUT(output, layout)
    for (u32 i = output->first_input; i < output->end_input; i++) {
      SectionId id = layout->inputs.ids[i];
      layout->first_relocs[id] = output->reloc_count;
      u32 count = kinds[id] == SECTION_EXIDX ? exidx_reloc_count(&layout->exidx, id)
                                             : emitted->reloc_counts[id] +
                                                   !!added_reloc_of(&layout->relaxation, id).r_type;
      if (__builtin_add_overflow(output->reloc_count, count, &output->reloc_count))
        fatal("section %s would have more than %u relocations", output->name, UINT32_MAX);
    }
}

// Returns whether `output` can take the symbols of `absent`, a section that has no header.
static bool can_take_symbols_of(const OutputSection *output, const OutputSection *absent) {
  return output->is_present && output->flags & SHF_ALLOC &&
         !((output->flags ^ absent->flags) & SHF_TLS);
}

// Numbers the section headers: the null header, the section groups, each output section followed by
// its relocation section, and .shstrtab. The symbols of a section that has no header go to the
// section that starts at the same address, or else to the one before.
static void number_headers(Layout *layout, u32 group_count) {
  // The latest alloc section without SHF_TLS, and the latest with it.
  const OutputSection *before[2] = {layout->outputs, layout->outputs};
  layout->header_count = 1 + group_count;
  EACH_OUTPUT(output, layout) {
    const OutputSection **previous = &before[!!(output->flags & SHF_TLS)];
    output->shndx = output->is_present ? layout->header_count++ : max((*previous)->shndx, 1);
    layout->header_count += output->reloc_count > 0;
    if (!can_take_symbols_of(output, output))
      continue;
    for (OutputSection *absent = output - 1; absent > *previous && !absent->is_present; absent--)
      if (can_take_symbols_of(output, absent) && absent->vma == output->vma)
        absent->shndx = output->shndx;
    *previous = output;
  }
  layout->header_count++;
}

// Gives offsets to the sections that no PT_LOAD contains. Returns where they end.
static u64 place_non_alloc_sections(Layout *layout, const ElfClass *class) {
  u64 offset = headers_size_of(layout, class);
  EACH(segment, layout->segments)
    offset = max(offset, segment->p_offset + segment->p_filesz);
  EACH_OUTPUT(output, layout)
    if (output->is_present && !output->is_in_segment) {
      output->offset = align_up(offset, output->align);
      offset = output->offset + (has_file_bytes(output) ? output->size : 0);
    }
  return offset;
}

// Gives offsets to the emitted relocations and section groups, and returns where they end. A group
// is a word of flags, and a section index for each of its sections and relocation sections.
static u64 place_relocs_and_groups(Layout *layout, const ElfClass *class,
                                   const EmittedRelocs *emitted, u64 offset) {
  offset = align_up(offset, 8);
  EACH_OUTPUT(output, layout) {
    output->relocs_offset = offset;
    offset += output->reloc_count * (u64) class->sizes[RECORD_RELA];
  }
  u64 *next = layout->group_offsets = NEW_ARRAY(u64, emitted->groups.count + 1);
  EACH(group, emitted->groups) {
    *next++ = offset;
    offset += sizeof(ElfWord);
    EACH(id, group->outputs)
      offset += (layout->outputs[*id].reloc_count ? 2 : 1) * sizeof(ElfWord);
  }
  return *next = offset;
}

// Returns the size of .shstrtab, in which ".text" is stored as the tail of ".rela.text". The writer
// must produce exactly this many bytes.
static u64 measure_shstrtab(const Layout *layout, const ElfClass *class,
                            const EmittedRelocs *emitted) {
  u64 size = 1 + sizeof SECTION_NAMES_NAME + (emitted->groups.count ? sizeof GROUP_NAME : 0);
  EACH_OUTPUT(output, layout)
    if (output->is_present)
      size +=
          (output->reloc_count ? 1 + strlen(reloc_prefix(class)) : 0) + strlen(output->name) + 1;
  return size;
}

// Without section headers, only a program header can lead to a section. So the non-alloc sections
// are left out, except those that a segment describes.
static void lay_out_headerless_file(Layout *layout, const Target *target) {
  number_headers(layout, 0); // .dynsym still tells defined symbols by their section indexes.
  for (OutputId id = 1; id < layout->output_limit; id++) {
    OutputSection *output = &layout->outputs[id];
    if (output->flags & SHF_ALLOC || layout->plan->outputs.items[id]->phdrs.count ||
        (target->attributes.segment_type && output->type == target->attributes.type))
      continue;
    output->size = 0;
    output->is_present = false;
  }
  layout->file_size = layout->tail_offset = place_non_alloc_sections(layout, target->class);
}

static void lay_out_file(Layout *layout, const Synthetic *synthetic, const InputSections *sections,
                         const Target *target) {
  const ElfClass *class = target->class;
  const EmittedRelocs *emitted = &synthetic->emitted;
  if (emitted->reloc_counts) {
    layout->first_relocs = NEW_ARRAY(u32, sections->limit);
    count_relocs(layout, emitted, sections->kinds);
  }
  number_headers(layout, emitted->groups.count);
  u64 offset = layout->tail_offset = place_non_alloc_sections(layout, class);
  layout->names_offset =
      emitted->reloc_counts ? place_relocs_and_groups(layout, class, emitted, offset) : offset;
  layout->names_size = measure_shstrtab(layout, class, emitted);
  layout->headers_offset = align_up(layout->names_offset + layout->names_size, 8);
  layout->file_size =
      layout->headers_offset + layout->header_count * (u64) class->sizes[RECORD_SHDR];
}

// The whole layout

// Returns whether any size has changed. The unwind table comes second, as it depends on the thunks.
static bool resize_for_addresses(Layout *layout, const Link *link) {
  bool has_code_changed = run_relax_pass(layout, link);
  return fit_exidx_tables(layout, link) || has_code_changed ||
         add_exidx_terminators(layout, link) || resize_android_relocs(layout, link);
}

// Gives `*state` a new layout, and runs the script and relaxation until its addresses are final.
static void settle_addresses(LayoutState *state, const Link *link) {
  const Plan *plan = link->plan;
  Layout *layout = NEW(Layout);
  *layout = (Layout){.plan = plan,
                     .inputs = order_inputs(link),
                     .outputs = NEW_ARRAY(OutputSection, plan->outputs.count),
                     .output_limit = plan->outputs.count,
                     .regions = NEW_ARRAY(Region, plan->script->regions.count + 1),
                     .steps = NEW_ARRAY(StepResult, plan->steps.count),
                     .section_addresses = NEW_ARRAY(u64, link->sections->limit),
                     .assigned = NEW_ARRAY(AssignedSymbol, plan->script->symbols.count)};
  describe_outputs(layout, link);
  *state = start_layout(layout, link);
  state->scope.context = state;
  EACH_OUTPUT(output, layout)
    if (output->flags & SHF_GNU_MBIND && !is_relocatable(link->options))
      output->align = max(output->align, state->scope.common_page_size);
  // An SHF_LINK_ORDER section may be linked to another, so one sort may call for the next. The
  // count is limited because the links in a damaged file can form a cycle.
  u32 sorts = 0;
  do
    run_until_converged(state);
  while (sorts++ < MAX_LINK_ORDER_DEPTH && update_link_order(layout, link));
  while (resize_for_addresses(layout, link))
    run_until_converged(state);
}

const Layout *try_layout(const Link *link) {
  LayoutState state;
  settle_addresses(&state, link);
  return state.layout;
}

const Layout *lay_out(const Link *link) {
  LayoutState state;
  settle_addresses(&state, link);
  Layout *layout = state.layout;
  if (name_thunks(layout, link))
    run_until_converged(&state);
  EACH_OUTPUT(output, layout)
    output->is_present |= output->size > 0;
  check_layout(layout, link);
  layout->error = state.error;
  layout->error_location = state.where;
  if (layout->error)
    return layout;
  choose_symbol_sections(&state);
  if (link->options->z_nosectionheader)
    lay_out_headerless_file(layout, link->target);
  else
    lay_out_file(layout, link->synthetic, link->sections, link->target);
  if (!is_elf64(link->target->class) && layout->file_size > UINT32_MAX)
    fatal("the output would be larger than the 4 GiB that ELF32 allows");
  check_padding(layout, link->sections, link->options);
  place_non_alloc_segments(&state);
  return layout;
}
