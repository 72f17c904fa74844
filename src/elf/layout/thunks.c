// Thunks in the ELF layout: describes the code sections to passes/thunks.h, which explains the
// subject, and copies the sizes that come back into the layout.
#include "elf/layout/thunks.h"

void place_thunk_sections(RelaxPass *relax, u64 spacing) {
  Layout *layout = relax->layout;
  Relaxation *relaxation = &layout->relaxation;
  const OrderedInputs *inputs = &layout->inputs;
  CodeSection *code = NEW_ARRAY(CodeSection, relaxation->code.count);
  for (u32 i = 0; i < relaxation->code.count; i++) {
    u32 input = relaxation->code.items[i];
    code[i] = (CodeSection){.id = inputs->ids[input],
                            .output = output_of(layout->plan, inputs->ids[input]),
                            .size = inputs->sizes[input],
                            .align_log2 = inputs->align_log2s[input]};
  }
  relaxation->thunks = new_interner(0);
  relaxation->thunk_sections =
      plan_thunk_sections(code, relaxation->code.count, layout->section_addresses,
                          relax->link->sections->limit, spacing);
}

bool size_thunk_sections(RelaxPass *relax, u32 thunk_size, NameThunk *name_thunk) {
  Relaxation *relaxation = &relax->layout->relaxation;
  relaxation->thunk_size = thunk_size;
  bool has_grown = pack_thunks(&relaxation->thunk_sections, relaxation->thunks, thunk_size);
  EACH(section, relaxation->thunk_sections.list)
    relax->layout->inputs.sizes[relaxation->code.items[section->position]] = section->full_size;
  return name_thunks(relax, name_thunk) || has_grown;
}

u32 thunk_section_near(const Layout *layout, SectionId id, u64 address) {
  return nearest_thunk_section(&layout->relaxation.thunk_sections, id, address);
}

bool find_thunk(const Layout *layout, SectionId id, u64 address, u64 reach, Thunk *thunk) {
  return locate_thunk(&layout->relaxation.thunk_sections, id, address, reach, thunk);
}

u64 thunk_address(const Layout *layout, Thunk thunk) {
  return address_of_thunk(&layout->relaxation.thunk_sections, thunk);
}

u64 thunk_file_offset(const Layout *layout, Thunk thunk) {
  const ThunkSection *section = &layout->relaxation.thunk_sections.list.items[thunk.thunk_section];
  const OutputSection *output = &layout->outputs[section->follows.output];
  return output->offset + thunk_address(layout, thunk) - output->vma;
}
