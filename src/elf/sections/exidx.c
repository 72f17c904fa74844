// Reading the entries of .ARM.exidx, which exidx.h explains.
#include "elf/sections/exidx.h"

#include "elf/sections/icf.h"

// An entry describes its own file's code, even if another file's definition of the name has won. An
// entry at the very end of a section is a terminator from an earlier link, and is made afresh.
static void find_code(const Link *link, const InputSection *section, const ElfRela *reloc,
                      ExidxEntry *entry) {
  Symbol symbol = own_symbol(&link->symbols->views[section->file], reloc->r_sym);
  u64 offset = (symbol.value + reloc->r_addend) & ~(u64)link->target->isa_bit;
  if (link->folding->is_written[symbol.section] &&
      offset < link->sections->all[symbol.section].size) {
    entry->code = symbol.section;
    entry->code_offset = offset;
  }
}

// The scan has checked each relocation's symbol and offset. One that changes nothing only names the
// personality routine that the entry needs.
void read_exidx_entries(const Link *link, SectionId id, ExidxEntry *entries) {
  const InputSection *section = &link->sections->all[id];
  bool is_damaged = section->size % EXIDX_ENTRY_SIZE;
  for (u32 i = 0; i < section->reloc_count && !is_damaged; i++) {
    const ElfRela *reloc = &section->relocs[i];
    if (!reloc->r_type)
      continue;
    is_damaged = reloc->r_type != link->target->exidx.prel31 || reloc->r_offset % sizeof(u32);
    if (is_damaged)
      break;
    ExidxEntry *entry = &entries[reloc->r_offset / EXIDX_ENTRY_SIZE];
    if (reloc->r_offset % EXIDX_ENTRY_SIZE) {
      entry->data_reloc = i + 1;
    } else {
      entry->code_reloc = i + 1;
      find_code(link, section, reloc, entry);
    }
  }
  for (u32 i = 0; i < exidx_entry_count(section); i++) {
    entries[i].data = load32(section->data + (u64)i * EXIDX_ENTRY_SIZE + sizeof(u32));
    is_damaged |= !entries[i].code_reloc;
  }
  if (is_damaged)
    report_error(id, "%s: its unwind entries are damaged", describe_place(link->sections, id, 0));
}
