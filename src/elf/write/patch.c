// The parts of relocating that are the same for every processor.
#include "elf/write/patch.h"

#include "base/diagnostics.h"
#include "elf/explain/places.h"

Patch make_patch(const Image *image, SectionId id) {
  const Addresses *addresses = image->addresses;
  const Section *section = &addresses->sections->all[id];
  const FixCounts *starts = addresses->tables->dynamic.relocs.section_starts;
  return (Patch){.image = image,
                 .addresses = addresses,
                 .linkage = addresses->liveness->linkage,
                 .view = &addresses->symbols->views[section->unit],
                 .section = section,
                 .id = id,
                 .relocs = section->relocs,
                 .reloc_count = section->reloc_count,
                 .end = section->size,
                 .file_offset = file_offset_of(addresses->layout, id),
                 .address = addresses->layout->section_addresses[id],
                 .next = starts ? starts[id] : (FixCounts){0}};
}

u64 pointer_for(Patch *patch, const ElfReloc *reloc, Symbol symbol) {
  const Target *target = patch->image->target;
  u64 value = address_for(patch, reloc, symbol) + reloc->addend,
      place = patch->address + reloc->offset;
  Fix fix = fix_for(patch->linkage, symbol, FIELD_POINTER, is_writable(patch->section));
  if (fix == FIX_BY_BASE ? is_packed(patch->linkage, patch->section, reloc->offset)
                         : fix != FIX_BY_NAME)
    return value;
  ElfReloc *table = table_data(patch->image, TABLE_RELA_DYN);
  if (fix == FIX_BY_BASE) {
    table[patch->next.by_base++] = (ElfReloc){place, target->dynamic.relative, 0, (i64)value};
    return value;
  }
  u32 index = patch->addresses->tables->dynamic.symbols.indexes[id_of(patch, reloc)];
  table[patch->next.by_name++] = (ElfReloc){place, target->dynamic.word, index, reloc->addend};
  return 0;
}

u64 tombstone_for(const Section *section) {
  // In these two, a pair of zeros would end the list early.
  return equal(section->name, ".debug_loc") || equal(section->name, ".debug_ranges");
}

MainStrings find_main_strings(const Patch *patch) {
  enum { SAMPLE_SIZE = 32 };
  MainStrings largest = {UINT32_MAX, NULL};
  for (u32 i = 0; i < lesser(patch->reloc_count, SAMPLE_SIZE); i++) {
    u32 index = patch->relocs[i].symbol;
    if (index >= patch->view->table.first_global)
      continue;
    Symbol symbol = own_symbol(patch->view, index);
    const Pieces *pieces = symbol.flags & IS_SECTION && !symbol.value
                               ? pieces_of(patch->addresses->merged, symbol.section)
                               : NULL;
    if (pieces && (!largest.pieces || pieces->size > largest.pieces->size))
      largest = (MainStrings){index, pieces};
  }
  if (largest.pieces && patch->reloc_count > largest.pieces->size / 256)
    prefetch_map(largest.pieces);
  return largest;
}

void report_bad_reloc(const Patch *patch, const ElfReloc *reloc, const char *problem) {
  report_reloc(patch->addresses->sections, patch->addresses->symbols, patch->image->target,
               patch->id, reloc, report_defect, problem);
}

static const char *advise_on_overflow(const Patch *patch, i64 most) {
  if (most < INT32_MAX)
    return "";
  return is_loaded(patch->section) ? "; recompile with -mcmodel=medium, or with -mcmodel=large if "
                                     "it is the code that is so far off"
                                   : "; recompile with -gdwarf64 or -gsplit-dwarf";
}

void report_overflow(const Patch *patch, const ElfReloc *reloc, u64 value, i64 least, i64 most) {
  report_bad_reloc(patch, reloc,
                   format("is out of range: %ld is not in [%ld, %ld]%s", (i64)value, least, most,
                          advise_on_overflow(patch, most)));
}
