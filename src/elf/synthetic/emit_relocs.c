// Emitted relocations and section groups, which emit_relocs.h explains. Planning counts them and
// marks the symbols that they refer to. Writing translates them to the output's sections and
// symbols.
#include "elf/synthetic/emit_relocs.h"

#include "base/atomic.h"
#include "base/diagnostics.h"
#include "base/parallel.h"
#include "elf/relocs/apply.h"
#include "elf/write/image.h"

enum { SECTIONS_PER_TASK = 128 };

typedef struct {
  EmittedRelocs *emitted;
  const Link *link;
} RelocCounter;

static void count_relocs(const RelocCounter *counter, SectionId id, u32 first, u32 count) {
  const InputSection *section = &counter->link->sections->all[id];
  const SymbolView *view = &counter->link->symbols->views[section->file];
  counter->emitted->reloc_counts[id] += count;
  for (u32 i = first; i < first + count; i++) {
    const ElfRela *reloc = &section->relocs[i];
    if (reloc->r_sym >= view->table.count || reloc->r_offset > section->size) {
      report_error(id, "%s: a relocation has no symbol, or lies outside its section",
                   describe_place(counter->link->sections, id, reloc->r_offset));
      return;
    }
    ATOMIC_OR((u8 *)&counter->emitted->is_referenced[id_in(view, reloc->r_sym)], 1);
  }
}

static void count_sections(void *context, u32 begin, u32 end) {
  const RelocCounter *counter = context;
  for (SectionId id = begin; id < end; id++) {
    const InputSection *section = &counter->link->sections->all[id];
    if (!counter->link->folding->is_written[id] || section->kind == SECTION_SYNTHETIC ||
        section->kind == SECTION_SFRAME)
      continue;
    STORE_RELAXED(&counter->emitted->has_sections[output_of(counter->link->plan, id)], true);
    if (section->kind != SECTION_EH_FRAME) {
      count_relocs(counter, id, 0, section->reloc_count);
      continue;
    }
    for (EhRecordIterator at = kept_eh_records(counter->link, id); next_eh_record(&at);)
      count_relocs(counter, id, at.record->first_reloc, at.record->reloc_count);
  }
}

// Keeps an input's section group, unless none of its sections is in the output.
static void add_group(EmittedRelocs *emitted, const Link *link, FileId id,
                      const SectionGroup *group) {
  const Resolution *resolution = link->resolution;
  OutputGroup kept = {.is_comdat = group->is_comdat};
  for (u32 i = 0; group->signature && i < group->member_count; i++) {
    u32 shndx = group->members[i].value;
    SectionId section = link->sections->ids[id][shndx];
    if (kept_sections_of(resolution, id)->uses[shndx] >= USE_ALLOC &&
        link->liveness->live[section] && link->sections->all[section].flags & SHF_GROUP)
      PUSH(&kept.outputs, output_of(link->plan, section));
  }
  if (!kept.outputs.count)
    return;
  kept.signature = signature_of(elf_file(resolution, id), group);
  SymbolId symbol = find_symbol(resolution, text_of(kept.signature));
  Symbol global = link->symbols->globals[symbol];
  if (link->liveness->live[global.section] && !resolution->resolved[symbol].has_version)
    kept.symbol = symbol;
  emitted->is_referenced[kept.symbol] = true;
  PUSH(&emitted->groups, kept);
}

EmittedRelocs plan_emitted_relocs(const Link *link) {
  const ElfOptions *options = link->options;
  const InputSections *sections = link->sections;
  if (!emits_relocs(options))
    return (EmittedRelocs){0};
  EmittedRelocs emitted = {.reloc_counts = NEW_ARRAY(u32, sections->limit),
                           .is_referenced = NEW_ARRAY(bool, link->symbols->limit),
                           .has_sections = NEW_ARRAY(bool, link->plan->outputs.count)};
  RelocCounter counter = {&emitted, link};
  parallel_ranges(sections->limit, SECTIONS_PER_TASK, count_sections, &counter);
  for (FileId id = 0; keeps_groups(options) && id < sections->resolution->file_count; id++) {
    const ElfFile *file = elf_file(sections->resolution, id);
    for (u32 i = 0; file->base.kind == FILE_OBJECT && i < file->groups.count; i++)
      add_group(&emitted, link, id, &file->groups.items[i]);
  }
  return emitted;
}

// Writing

// Returns an input relocation as the output has it.
static ElfRela translate_reloc(const RelocContext *context, const ElfRela *reloc) {
  const Image *image = context->image;
  const Relaxation *relaxation = &image->link->layout->relaxation;
  const RelaxedSection *relaxed = relaxed_section_of(relaxation, context->id);
  ElfRela result = {.r_offset =
                        context->address + relaxed_offset(relaxation, context->id, reloc->r_offset),
                    .r_type = reloc->r_type,
                    .r_addend = reloc->r_addend};
  Symbol symbol = symbol_for(context, reloc);
  if (relaxed && !reloc->r_sym &&
      look_up_reloc(&image->link->target->relocs, reloc->r_type).kind == R_NONE) {
    // The addend is a length within the section, such as the padding of R_RISCV_ALIGN, and
    // relaxation may have deleted some of those bytes.
    result.r_addend =
        (i64)(context->address +
              relaxed_offset(relaxation, context->id, reloc->r_offset + reloc->r_addend) -
              result.r_offset);
  } else if (symbol.kind == SYMBOL_DISCARDED) {
    // The relocation becomes R_*_NONE, unless it has to produce a tombstone other than 0.
    result.r_addend = (i64)tombstone_for(context, reloc);
    result.r_type = result.r_addend ? reloc->r_type : 0;
  } else if (symbol.flags & IS_SECTION && symbol.kind == SYMBOL_IN_SECTION) {
    // The output has a section symbol only for each output section.
    const Layout *layout = image->link->layout;
    OutputId output = output_of(layout->plan, symbol.section);
    result.r_sym = image->link->synthetic->symtab.section_symbols[output];
    result.r_addend = (i64)(result.r_addend + symbol.value - layout->outputs[output].vma);
  } else {
    result.r_sym = image->symbol_indexes[id_of(context, reloc)];
  }
  return result;
}

// A REL relocation has its addend in the section's contents, where the next link will read it.
static void store_addend(const RelocContext *context, const ElfRela *reloc, i64 addend) {
  const Target *target = context->link->target;
  RelocType type = look_up_reloc(&target->relocs, reloc->r_type);
  if (type.kind == R_UNKNOWN && addend != reloc->r_addend)
    report_bad_reloc(context, reloc, explain_unknown_reloc(target, reloc->r_type));
  else if (!type.width || !fits(reloc->r_offset, type.width, context->end))
    return;
  else if (type.form)
    target->write_addend(context, reloc, addend);
  else
    store_checked(context, reloc, type, field_of(context, reloc), addend);
}

// This function and the next return the position after what they have written.
static ALWAYS_INLINE u8 *write_reloc(const ElfClass *class, ElfRela reloc, u8 *out) {
  if (LIKELY(is_elf64(class)))
    *(ElfRela *)out = reloc;
  else
    narrow(class, RECORD_RELA, (ElfRela[]){reloc}, 1, out);
  return out + class->sizes[RECORD_RELA];
}

static u8 *write_context_relocs(const RelocContext *context, u8 *out) {
  const ElfClass *class = context->link->target->class;
  for (u32 i = 0; i < context->reloc_count; i++) {
    const ElfRela *reloc = &context->relocs[i];
    ElfRela translated = translate_reloc(context, reloc);
    out = write_reloc(class, translated, out);
    if (!class->is_rela && is_relocatable(context->link->options))
      store_addend(context, reloc, translated.r_addend);
  }
  return out;
}

u8 *emitted_reloc_data(const Image *image, SectionId id, u32 index) {
  const Layout *layout = image->link->layout;
  return image->data + output_holding(layout, id)->relocs_offset +
         ((u64)layout->first_relocs[id] + index) * image->link->target->class->sizes[RECORD_RELA];
}

static void write_exidx_relocs(const Image *image, const ExidxTable *table) {
  u8 *out = emitted_reloc_data(image, table->first, 0);
  for (u32 row = 0; row < table->rows.count; row++)
    for (u32 word = 0; word < 2; word++) {
      RelocContext context = context_for_exidx_word(image, table, row, word);
      out = write_context_relocs(&context, out);
    }
}

static void write_relocs_of(const Image *image, SectionId id) {
  const Layout *layout = image->link->layout;
  u8 kind = image->link->sections->kinds[id];
  if (kind == SECTION_SFRAME || kind == SECTION_EXIDX) // Each table has relocations of its own.
    return;
  u8 *out = emitted_reloc_data(image, id, 0);
  RelocContext context = make_reloc_context(image, id);
  if (image->rewritten_relocs && image->rewritten_relocs[id])
    context.relocs = image->rewritten_relocs[id];
  if (context.section->kind != SECTION_EH_FRAME) {
    out = write_context_relocs(&context, out);
    ElfRela added = added_reloc_of(&layout->relaxation, id);
    added.r_offset += context.address;
    if (added.r_type)
      write_reloc(image->link->target->class, added, out);
    return;
  }
  for (EhRecordIterator at = kept_eh_records(image->link, id); next_eh_record(&at);) {
    RelocContext record = context_for_eh_record(&context, &at);
    out = at.record->reloc_count ? write_context_relocs(&record, out) : out;
  }
}

static void write_relocs(void *context, u32 begin, u32 end) {
  const Image *image = context;
  for (SectionId id = begin; id < end; id++)
    if (image->link->synthetic->emitted.reloc_counts[id] ||
        added_reloc_of(&image->link->layout->relaxation, id).r_type)
      write_relocs_of(image, id);
}

// An SHT_GROUP section is a word of flags followed by section indexes. A section's relocations
// belong to its group, and their section header comes directly after its own.
static void write_group(const Image *image, u32 number) {
  const Layout *layout = image->link->layout;
  const OutputGroup *group = &image->link->synthetic->emitted.groups.items[number];
  ElfWord *out = (ElfWord *)(image->data + layout->group_offsets[number]);
  out++->value = group->is_comdat ? GRP_COMDAT : 0;
  EACH(id, group->outputs) {
    out++->value = layout->outputs[*id].shndx;
    if (layout->outputs[*id].reloc_count)
      out++->value = layout->outputs[*id].shndx + 1;
  }
}

void write_emitted_relocs(const Image *image) {
  const EmittedRelocs *emitted = &image->link->synthetic->emitted;
  if (!emitted->reloc_counts)
    return;
  parallel_ranges(image->link->sections->limit, SECTIONS_PER_TASK, write_relocs, (void *)image);
  EACH(table, image->link->layout->exidx.tables)
    write_exidx_relocs(image, table);
  for (u32 i = 0; i < emitted->groups.count; i++)
    write_group(image, i);
}
