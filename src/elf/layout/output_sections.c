// The attributes of output sections: see output_sections.h. The type and flags come first, and then
// the memory regions.
#include "elf/layout/output_sections.h"

#include "base/glob.h"

// The output has a flag in `from_any` if any input has it, and one in `from_all` if every input
// does.
static u32 flags_for(CombinedHeader header, const ElfOptions *options, const Target *target) {
  u32 from_any = SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR | SHF_TLS | SHF_X86_64_LARGE,
      from_all = SHF_LINK_ORDER | SHF_GNU_MBIND | target->execute_only_flag;
  if (is_relocatable(options)) {
    from_any |= SHF_GNU_RETAIN;
    from_all |= SHF_EXCLUDE | (keeps_groups(options) ? SHF_GROUP : 0);
  }
  if (header.entsize)
    from_all |= SHF_MERGE | SHF_STRINGS;
  u32 flags = (header.any_flags & from_any) | (header.all_flags & from_all);
  return flags | (options->paging == PAGING_NONE_WRITABLE && flags & SHF_EXECINSTR ? SHF_WRITE : 0);
}

// Returns whether a statement assigns to `.` in a way that keeps an otherwise empty section in the
// output. `. = 0` and `. = . + 0` do not. Nor does `. = ALIGN(. != 0 ? 8 : 1)`, with which scripts
// pad a section only if it has contents.
static bool keeps_section(const Statement *statement) {
  if (statement->kind != STATEMENT_ASSIGNMENT || statement->assignment->symbol)
    return false;
  const Expression *value = statement->assignment->value;
  if (value->operation == OP_ALIGN_DOT)
    return value->operands[0]->operation != OP_CONDITIONAL;
  if (value->operation == OP_ADD && value->operands[0]->operation == OP_DOT)
    value = value->operands[1];
  return value->operation != OP_NUMBER || value->number;
}

static void set_type_and_flags(OutputSection *output, const OutputStatement *statement,
                               CombinedHeader header, const ElfOptions *options,
                               const Target *target) {
  output->has_own_bytes = statement->fill;
  EACH(part, statement->body) {
    if (part->kind == STATEMENT_DATA)
      header = combine_headers(
          header, (CombinedHeader){SHT_PROGBITS, .any_flags = header.type ? 0 : SHF_ALLOC});
    output->has_own_bytes |= part->kind == STATEMENT_DATA || part->kind == STATEMENT_FILL;
    output->is_present |= keeps_section(part);
  }
  // A section with no inputs and no data can only reserve memory, as for a stack.
  if (header.type == SHT_NULL)
    header = (CombinedHeader){statement->fill ? SHT_PROGBITS : SHT_NOBITS,
                              .any_flags = SHF_ALLOC | SHF_WRITE};
  output->name = statement->name;
  output->type = statement->type == OUTPUT_NOLOAD ? SHT_NOBITS
                 : statement->elf_type            ? statement->elf_type
                                                  : header.type;
  output->flags = flags_for(header, options, target) & ~(statement->is_read_only ? SHF_WRITE : 0) &
                  ~(statement->type == OUTPUT_NON_ALLOC ? SHF_ALLOC : 0);
  output->is_execute_only = (output->flags & (SHF_EXECINSTR | SHF_WRITE)) == SHF_EXECINSTR &&
                            (options->execute_only || output->flags & target->execute_only_flag);
  output->entsize = header.entsize;
  output->align = (u64)1 << header.align_log2;
}

static u32 region_named(const Script *script, ScriptName region) {
  u32 number = region.name ? map_get(&script->region_numbers, text_of(region.name)) : 0;
  if (region.name && !number && script->regions.count)
    script_error(region.where, "there is no memory region %s", region.name);
  if (region.name && !number)
    report_warning(0, "%s: there is no memory region %s, nor any MEMORY command", region.where.path,
                   region.name);
  return number;
}

// Returns the first region whose attributes, such as (rx) or (!w), accept the section, or 0.
static u32 region_by_attributes(const Script *script, const OutputSection *output) {
  bool is_code = output->flags & SHF_EXECINSTR, has_bytes = output->type != SHT_NOBITS;
  u8 kind = REGION_ALLOCATABLE | (output->flags & SHF_WRITE ? 0 : REGION_READ_ONLY) |
            (has_bytes ? REGION_INITIALIZED : 0);
  kind |= is_code                                  ? REGION_EXECUTABLE
          : has_bytes || output->flags & SHF_WRITE ? REGION_READ_WRITE
                                                   : 0;
  for (u32 i = 0; i < script->regions.count; i++)
    if (script->regions.items[i].attributes & kind &&
        !(script->regions.items[i].negated_attributes & kind))
      return i + 1;
  return 0;
}

// A section with no AT of its own inherits the LMA region of the section before it, if both have
// the same VMA region.
static void choose_regions(Layout *layout) {
  const Script *script = layout->plan->script;
  for (OutputId id = 1; id < layout->output_limit; id++) {
    const OutputStatement *statement = layout->plan->outputs.items[id];
    OutputSection *output = &layout->outputs[id];
    output->region = region_named(script, statement->region);
    output->lma_region = region_named(script, statement->lma_region);
    if (statement->vma)
      continue;
    output->region = output->region ? output->region : output->lma_region;
    if (!output->lma_region && !statement->lma && output->region == output[-1].region)
      output->lma_region = output[-1].lma_region;
  }
  for (OutputId id = 1; id < layout->output_limit; id++) {
    OutputSection *output = &layout->outputs[id];
    if (!output->region && !layout->plan->outputs.items[id]->vma && output->flags & SHF_ALLOC)
      output->region = region_by_attributes(script, output);
  }
}

// The loader aligns the TLS block as a whole, so its first section takes the greatest alignment.
static void align_tls(Layout *layout) {
  OutputSection *first = NULL;
  EACH_OUTPUT(output, layout)
    if (output->flags & SHF_TLS) {
      first = first ? first : output;
      first->align = max(first->align, output->align);
    }
}

// Firmware often has its constructors, notes or unwind table at the end of .text or .rodata, which
// stays an ordinary section. But .init_array may start with a .ctors section.
static bool only_ends_in_table(const Layout *layout, const Link *link, OutputId id,
                               CombinedHeader header) {
  const OutputSection *output = &layout->outputs[id];
  if (header.type && header.type == link->target->exidx.type)
    return !(header.all_flags & SHF_LINK_ORDER);
  bool is_table = header.type == SHT_NOTE || header.type == SHT_INIT_ARRAY ||
                  header.type == SHT_FINI_ARRAY || header.type == SHT_PREINIT_ARRAY;
  return is_table &&
         link->sections->all[layout->inputs.ids[output->first_input]].type == SHT_PROGBITS &&
         !matches_one_of(layout->plan->outputs.items[id]->name, ".*_array .note*");
}

static bool has_variables(const Layout *layout, const Link *link, const OutputSection *output) {
  for (u32 i = output->first_input; i < output->end_input; i++) {
    u8 traits = link->sections->traits[layout->inputs.ids[i]];
    if ((traits & (TRAIT_WRITABLE | TRAIT_SPECIAL_TYPE)) == TRAIT_WRITABLE &&
        layout->inputs.sizes[i])
      return true;
  }
  return false;
}

// A list of constructors is writable only for the dynamic loader's sake. As in GNU ld, it does not
// make .text writable.
static CombinedHeader without_table(const Layout *layout, const Link *link, OutputId id,
                                    CombinedHeader header) {
  header.type = SHT_PROGBITS;
  if (equal(layout->plan->outputs.items[id]->name, ".text") && !link->mode->is_dynamic &&
      !is_relocatable(link->options) && !has_variables(layout, link, &layout->outputs[id]))
    header.any_flags &= ~SHF_WRITE;
  return header;
}

void describe_outputs(Layout *layout, const Link *link) {
  const OrderedInputs *inputs = &layout->inputs;
  const bool *has_sections = link->synthetic->emitted.has_sections;
  CombinedHeader header = {0};
  for (u32 i = 0; i < layout->plan->steps.count; i++) {
    const Step *step = &layout->plan->steps.items[i];
    OutputSection *output = &layout->outputs[step->output];
    if (step->kind == STEP_OPEN) {
      header = (CombinedHeader){0};
      output->first_input = inputs->step_starts[i];
    }
    for (u32 block = inputs->step_blocks[i]; block < inputs->step_blocks[i + 1]; block++)
      header = combine_headers(header, inputs->blocks.items[block].header);
    // KEEP keeps the output section even if the sections that it matches are empty.
    if (step->kind == STEP_SECTIONS && step->statement.rule && step->statement.rule->keep)
      output->is_present |=
          inputs->step_starts[i] < inputs->step_starts[i + 1] &&
          link->sections->kinds[inputs->ids[inputs->step_starts[i]]] == SECTION_PLAIN;
    if (step->kind != STEP_CLOSE)
      continue;
    output->end_input = inputs->step_starts[i];
    output->is_present |= has_sections && has_sections[step->output];
    if (only_ends_in_table(layout, link, step->output, header))
      header = without_table(layout, link, step->output, header);
    if (step->output == sframe_output(layout, link->sections, &link->synthetic->sframe))
      header.type = link->synthetic->sframe.type;
    set_type_and_flags(output, layout->plan->outputs.items[step->output], header, link->options,
                       link->target);
  }
  choose_regions(layout);
  align_tls(layout);
}
