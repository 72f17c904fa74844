// Slices cover a section in order, and each relocation's field lies well inside its own slice.
#include "elf/relocs/slices.h"
#include "check.h"

enum { COUNT = 5 * 8192, LONGEST_SEQUENCE = 22 };

static InputSection random_section(u32 flags) {
  static const u32 types[] = {R_X86_64_NONE, R_X86_64_32, R_X86_64_64};
  ElfRela *relocs = NEW_ARRAY(ElfRela, COUNT);
  u64 offset = 100;
  for (u32 i = 0; i < COUNT; i++) {
    offset += random_below(random_below(50) ? 10 : 100);
    relocs[i] = (ElfRela){.r_offset = offset, .r_type = types[random_below(COUNT_OF(types))]};
  }
  return (InputSection){
      .relocs = relocs, .size = offset + 100, .reloc_count = COUNT, .flags = flags};
}

static void check_slices(const InputSection *section, const Target *target) {
  Slices slices = divide_into_slices(section, target);
  u32 reach = is_alloc(section) ? LONGEST_SEQUENCE : 0, next = 0;
  u64 done = 0;
  EACH(slice, slices) {
    CHECK(slice->first == next && slice->count && slice->begin == done);
    for (; next < slice->first + slice->count; next++) {
      const ElfRela *reloc = &section->relocs[next];
      u32 width = look_up_reloc(&target->relocs, reloc->r_type).width;
      CHECK(reloc->r_offset >= slice->begin + reach);
      CHECK(reloc->r_offset + max(width, 1) + reach <= slice->end);
    }
    done = slice->end;
  }
  CHECK(slices.count >= 4 && next == COUNT && done == section->size);
}

int main(void) {
  const Target *target = find_target("elf_x86_64");
  for (u32 round = 0; round < 40; round++) {
    InputSection section = random_section(round % 2 ? SHF_ALLOC | SHF_EXECINSTR : 0);
    check_slices(&section, target);
    ((ElfRela *)section.relocs)[1 + random_below(COUNT - 1)].r_offset = 0;
    CHECK(divide_into_slices(&section, target).count == 1);
  }
}
