// Sections with SHF_GNU_MBIND are so rare that their kind of memory is not kept, but looked up in
// the input when it is needed.
#include "elf/layout/mbind.h"

u32 mbind_kind_of(const Layout *layout, const Sections *sections, const Output *output) {
  SectionId id = layout->members.ids[output->first_member];
  UnitId unit = sections->all[id].unit;
  const InputFile *file = sections->resolution->units[unit].file;
  for (u32 i = 1; i < file->section_count; i++)
    if (sections->ids[unit][i] == id)
      return file->sections[i].info % PT_GNU_MBIND_NUM;
  return 0;
}
