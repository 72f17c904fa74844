// Checks on the layout, in three parts: regions, overlaps and permissions; padding; and
// NOCROSSREFS. Where it can, an error says by how much a limit is exceeded and which input to look
// at first.
#include "elf/layout/checks.h"

#include "base/diagnostics.h"
#include "base/parallel.h"
#include "elf/diagnostics/undefined.h"
#include "elf/layout/segments.h"

// Regions, overlaps and permissions

enum { LARGEST_SHOWN = 3 };

// Lists the largest input sections in a region, for the end of an error message.
static const char *describe_largest(const Layout *layout, const InputSections *sections,
                                    u32 region) {
  const OrderedInputs *inputs = &layout->inputs;
  const char *text = "";
  u32 shown[LARGEST_SHOWN];
  for (u32 n = 0; n < LARGEST_SHOWN; n++) {
    u32 best = UINT32_MAX;
    EACH_OUTPUT(output, layout)
      for (u32 i = output->first_input; is_in_region(output, region) && i < output->end_input; i++)
        if (inputs->sizes[i] > (best == UINT32_MAX ? 0 : inputs->sizes[best]) &&
            !memmem(shown, n * sizeof i, &i, sizeof i))
          best = i;
    if (best == UINT32_MAX)
      break;
    const InputSection *section = &sections->all[inputs->ids[shown[n] = best]];
    text = format("%s\n  %10lu bytes: %s of %s", text, inputs->sizes[best], section->name,
                  file_name(sections->resolution->files[section->file].file));
  }
  return *text ? format("; the largest things in it are%s", text) : "";
}

u64 overflow_of(const Layout *layout, const OutputSection *output, u32 region) {
  u64 start = start_in_region(output, region), origin = layout->regions[region].origin;
  u64 used = start < origin ? 0 : start - origin + output->size;
  return used - min(used, layout->regions[region].length);
}

static void check_region(const Layout *layout, const InputSections *sections, u32 number) {
  const Region *region = &layout->regions[number];
  const char *name = layout->plan->script->regions.items[number - 1].name;
  const OutputSection *first_over = NULL;
  u64 overflow = 0;
  EACH_OUTPUT(output, layout) {
    if (!is_in_region(output, number))
      continue;
    u64 start = start_in_region(output, number);
    if (start < region->origin) {
      report_error(number, "section %s starts at %#lx, before its memory region %s", output->name,
                   start, name);
      continue;
    }
    overflow = max(overflow, overflow_of(layout, output, number));
    first_over = first_over || !overflow ? first_over : output;
  }
  if (first_over)
    report_error(number,
                 "section %s does not fit in memory region %s, which overflows by %lu bytes%s",
                 first_over->name, name, overflow, describe_largest(layout, sections, number));
}

static u64 start_of(const OutputSection *output, bool by_lma) {
  return by_lma ? output->lma : output->vma;
}

static void check_overlaps(const Layout *layout, bool by_lma, bool skips_same_addresses) {
  OutputList outputs = sort_alloc_outputs(layout, by_lma);
  const OutputSection *last = NULL;
  EACH(item, outputs) {
    const OutputSection *output = *item;
    if (!takes_memory(output) || (by_lma && !has_file_bytes(output)))
      continue;
    u64 start = start_of(output, by_lma), last_start = last ? start_of(last, by_lma) : 0;
    if (last && start - last_start < last->size &&
        !(skips_same_addresses && start == output->vma && last_start == last->vma))
      report_error(start, "sections %s [%#lx, %#lx] and %s [%#lx, %#lx] overlap%s", last->name,
                   last_start, last_start + last->size - 1, output->name, start,
                   start + output->size - 1, by_lma ? " where they are loaded" : "");
    if (!last || start + output->size > last_start + last->size)
      last = output;
  }
}

// Sections that start at the same VMA are overlays: they use the same memory at different times.
static bool has_overlays(const Layout *layout) {
  OutputList outputs = sort_alloc_outputs(layout, false);
  const OutputSection *last = NULL;
  EACH(output, outputs) {
    if (!takes_memory(*output))
      continue;
    if (last && last->vma == (*output)->vma)
      return true;
    last = *output;
  }
  return false;
}

// An overlay may consist of several sections, of which only the first shows that it is one. So, as
// in GNU ld, one overlay turns off the check of VMAs. Two sections that overlap by both VMA and LMA
// are reported once.
static void check_all_overlaps(const Layout *layout) {
  bool checks_vmas = !has_overlays(layout);
  if (checks_vmas)
    check_overlaps(layout, false, false);
  check_overlaps(layout, true, checks_vmas);
}

static void check_output(const Layout *layout, OutputId id, const ElfClass *class,
                         const ElfOptions *options) {
  const OutputSection *output = &layout->outputs[id];
  u64 last = is_elf64(class) ? UINT64_MAX : UINT32_MAX;
  if (output->size >= SIZE_LIMIT ||
      (output->size && !fits(max(output->vma, output->lma), output->size - 1, last)))
    fatal("section %s does not fit in the address space", output->name);
  if (layout->plan->script->regions.count && is_in_region(output, 0) && !output->region &&
      !layout->plan->outputs.items[id]->vma && !is_relocatable(options))
    report_error(id, "no memory region takes section %s; name one with >REGION", output->name);
}

// GNU ld warns by default, so there --error-rwx-segments is enough by itself to make an error.
static void check_rwx_segments(const Layout *layout, const ElfOptions *options) {
  if (options->warn_rwx_segments == CHOICE_DEFAULT ? !options->error_rwx_segments
                                                   : options->warn_rwx_segments == CHOICE_NO)
    return;
  Reporter *report = options->error_rwx_segments ? report_error : report_warning;
  EACH(segment, layout->segments) {
    if (!segment->p_memsz || !(segment->p_flags & PF_X))
      continue;
    if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
      report(0, "%s has a segment that is both writable and executable", options->common.output);
    else if (segment->p_type == PT_TLS)
      report(0, "%s has a thread-local segment that is executable", options->common.output);
  }
}

// A program could not read data that its script puts among execute-only code.
static void check_code_has_no_data(const Layout *layout, const InputSections *sections) {
  EACH_OUTPUT(output, layout)
    for (u32 i = output->first_input; output->is_execute_only && i < output->end_input; i++) {
      SectionId id = layout->inputs.ids[i];
      if (layout->inputs.sizes[i] && !(sections->traits[id] & TRAIT_CODE))
        report_error(id, "%s: section %s is data, and --execute-only makes %s unreadable",
                     file_name(sections->resolution->files[sections->all[id].file].file),
                     sections->all[id].name, output->name);
    }
}

void check_layout(const Layout *layout, const Link *link) {
  for (OutputId id = 1; id < layout->output_limit; id++)
    check_output(layout, id, link->target->class, link->options);
  if (is_relocatable(link->options))
    return;
  if (!layout->loads_header)
    report_undefined_uses(link, link->liveness->ehdr_start_uses,
                          "no segment loads the file's header");
  for (u32 i = 0; i < layout->plan->script->regions.count; i++)
    check_region(layout, link->sections, i + 1);
  check_rwx_segments(layout, link->options);
  if (link->options->execute_only)
    check_code_has_no_data(layout, link->sections);
  if (link->options->no_check_sections)
    return;
  check_all_overlaps(layout);
}

// Padding
//
// Padding comes from alignment, from assignments to `.`, and from SHT_NOBITS inputs that have to be
// stored as zeros. The error names the output section with the most.

// Returns how many of a section's bytes come from its inputs.
static u64 size_from_inputs(const Layout *layout, const InputSections *sections,
                            const OutputSection *output) {
  u64 size = 0;
  for (u32 i = output->first_input; i < output->end_input; i++)
    if (sections->traits[layout->inputs.ids[i]] & TRAIT_HAS_BYTES)
      size += layout->inputs.sizes[i] -
              added_reloc_of(&layout->relaxation, layout->inputs.ids[i]).r_addend;
  return min(size, output->size);
}

// Names the input section that asks for the most alignment or zeros, if that is over 1 MiB.
static const char *describe_cause(const Layout *layout, const InputSections *sections,
                                  const OutputSection *output) {
  const InputSection *worst = NULL;
  u64 most = 1 << 20;
  for (u32 i = output->first_input; i < output->end_input; i++) {
    SectionId id = layout->inputs.ids[i];
    u64 wanted = max((u64)1 << layout->inputs.align_log2s[i],
                     sections->traits[id] & TRAIT_HAS_BYTES ? 0 : layout->inputs.sizes[i]);
    worst = wanted > most ? &sections->all[id] : worst;
    most = max(most, wanted);
  }
  return worst ? format("; %s of %s asks for %s of alignment or zeros", worst->name,
                        file_name(sections->resolution->files[worst->file].file), spell_size(most))
               : "";
}

static u64 gap_before(const Layout *layout, const OutputSection *output) {
  u64 end = 0;
  EACH_OUTPUT(other, layout)
    if (has_file_bytes(other) && other->offset < output->offset)
      end = max(end, other->offset + other->size);
  return output->offset - min(end, output->offset);
}

void check_padding(const Layout *layout, const InputSections *sections, const ElfOptions *options) {
  u64 limit = options->padding_limit, from_inputs = 0;
  if (layout->tail_offset <= limit)
    return;
  EACH_OUTPUT(output, layout)
    from_inputs += has_file_bytes(output) ? size_from_inputs(layout, sections, output) : 0;
  if (layout->tail_offset - min(from_inputs, layout->tail_offset) <= limit)
    return;
  const OutputSection *worst = layout->outputs;
  u64 most = 0;
  EACH_OUTPUT(output, layout) {
    if (!has_file_bytes(output))
      continue;
    u64 padding =
        output->size - size_from_inputs(layout, sections, output) + gap_before(layout, output);
    worst = padding > most ? output : worst;
    most = max(most, padding);
  }
  fatal("the output would have %s of padding, and --padding-limit is %s; most is in or before "
        "section %s%s",
        spell_size(layout->tail_offset - from_inputs), spell_size(limit), worst->name,
        describe_cause(layout, sections, worst));
}

// NOCROSSREFS
//
// Few links use it, so it reads the relocations again instead of slowing the main scan.

enum { MAY_NOT_REFER = 1, MAY_NOT_BE_REFERRED_TO = 2 };

typedef struct {
  const Link *link;
  u8 *bans; // By OutputId: MAY_NOT_ bits.
} CrossRefCheck;

static void check_section(const CrossRefCheck *check, SectionId id) {
  const InputSection *section = &check->link->sections->all[id];
  const SymbolView *view = &check->link->symbols->views[section->file];
  OutputId from = output_of(check->link->plan, id);
  for (u32 i = 0; i < section->reloc_count; i++) {
    const ElfRela *reloc = &section->relocs[i];
    SymbolId symbol = reloc->r_sym < view->table.count ? id_in(view, reloc->r_sym) : 0;
    OutputId to = output_of(check->link->plan, symbol_by_id(check->link->symbols, symbol).section);
    if (to != from && check->bans[to] & MAY_NOT_BE_REFERRED_TO)
      report_error(id, "%s: the linker script forbids this reference from %s to %s in %s",
                   describe_place(check->link->sections, id, reloc->r_offset),
                   check->link->plan->outputs.items[from]->name,
                   describe_symbol(check->link->symbols, section->file, reloc->r_sym),
                   check->link->plan->outputs.items[to]->name);
  }
}

static void check_range(void *context, u32 begin, u32 end) {
  const CrossRefCheck *check = context;
  for (SectionId id = begin; id < end; id++)
    if (check->link->liveness->live[id] &&
        check->bans[output_of(check->link->plan, id)] & MAY_NOT_REFER &&
        check->link->sections->all[id].reloc_count)
      check_section(check, id);
}

void check_nocrossrefs(const Link *link) {
  const Plan *plan = link->plan;
  EACH(command, plan->script->nocrossrefs) {
    CrossRefCheck check = {link, NEW_ARRAY(u8, plan->outputs.count)};
    for (u32 i = 0; i < command->outputs.count; i++)
      check.bans[find_output(plan, command->outputs.items[i])] =
          MAY_NOT_REFER | (i && command->only_to_first ? 0 : MAY_NOT_BE_REFERRED_TO);
    check.bans[0] = 0;
    parallel_ranges(link->sections->limit, FINE_GRAIN, check_range, &check);
  }
}
