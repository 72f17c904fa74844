// The entries that -r adds to .ARM.exidx, which exidx_partial.h explains.
#include "elf/layout/exidx_partial.h"

#include "elf/write/image.h"

// Returns, by SectionId, 1 more than the index in Layout.inputs of a section's last .ARM.exidx.
static const u32 *find_tables(const Layout *layout, const Link *link) {
  u32 *tables = NEW_ARRAY(u32, link->sections->limit);
  for (u32 i = 0; i < layout->inputs.count; i++) {
    const InputSection *section = &link->sections->all[layout->inputs.ids[i]];
    if (section->type == link->target->exidx.type && section->linked_to && section->size &&
        section->size % EXIDX_ENTRY_SIZE == 0)
      tables[section->linked_to] = i + 1;
  }
  return tables;
}

static bool add_terminator(Layout *layout, const Link *link, u32 input) {
  SectionId id = layout->inputs.ids[input];
  const InputSection *section = &link->sections->all[id];
  if (load32(section->data + section->size - sizeof(u32)) == EXIDX_CANTUNWIND)
    return false;
  OutputId code = output_of(layout->plan, section->linked_to);
  layout->relaxation.added_relocs[id] =
      (ElfRela){.r_offset = section->size,
                .r_type = link->target->exidx.prel31,
                .r_sym = link->synthetic->symtab.section_symbols[code]};
  layout->inputs.sizes[input] += EXIDX_ENTRY_SIZE;
  return true;
}

bool add_exidx_terminators(Layout *layout, const Link *link) {
  if (!link->target->exidx.type || !is_relocatable(link->options) ||
      layout->relaxation.added_relocs)
    return false;
  layout->relaxation.added_relocs = NEW_ARRAY(ElfRela, link->sections->limit);
  const u32 *tables = find_tables(layout, link);
  bool has_added = false;
  EACH_OUTPUT(output, layout)
    for (u32 i = output->first_input, before = 0; i < output->end_input; i++) {
      if (!layout->inputs.sizes[i])
        continue;
      u32 own = tables[layout->inputs.ids[i]];
      if (before && !own)
        has_added |= add_terminator(layout, link, before - 1);
      before = own;
    }
  remeasure_inputs(&layout->inputs);
  return has_added;
}

void write_exidx_terminators(const Image *image) {
  const Link *link = image->link;
  const Layout *layout = link->layout;
  if (!link->target->exidx.type || !layout->relaxation.added_relocs)
    return;
  for (SectionId id = 1; id < link->sections->limit; id++) {
    ElfRela added = added_reloc_of(&layout->relaxation, id);
    if (!added.r_type || !has_file_bytes(output_holding(layout, id)))
      continue;
    SectionId code = link->sections->all[id].linked_to;
    u8 *entry = image->data + file_offset_of(layout, id) + added.r_offset;
    store32(entry, layout->section_addresses[code] - output_holding(layout, code)->vma +
                       link->sections->all[code].size);
    store32(entry + sizeof(u32), EXIDX_CANTUNWIND);
  }
}
