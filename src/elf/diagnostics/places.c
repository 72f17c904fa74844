// Descriptions of places in input sections. The enclosing symbol is found by a linear search,
// because a link that succeeds would have no use for an index.
#include "elf/diagnostics/places.h"

#include "elf/diagnostics/source_line.h"

// The uses in one file. The arrays are parallel.
typedef struct {
  DescribedUse *uses;
  u32 count;
  u32 *enclosing; // The index of the last symbol that covers the place, or 0.
  u32 *shndx;     // The index of the section's header.
} FileUses;

static u32 first_use_from(const FileUses *file, SectionId id, u64 offset) {
  u32 low = 0;
  for (u32 high = file->count; low < high;) {
    u32 middle = low + (high - low) / 2;
    const DescribedUse *use = &file->uses[middle];
    if (use->section < id || (use->section == id && use->offset < offset))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void find_symbols_and_headers(const FileUses *file, const SymbolView *view,
                                     const Target *target) {
  const DescribedUse *uses = file->uses;
  for (u32 i = 1; i < view->table.count; i++) {
    Symbol symbol = without_isa_bit(target, own_symbol(view, i));
    u64 size = view->table.entries[i].st_size;
    for (u32 n = size ? first_use_from(file, symbol.section, symbol.value) : file->count;
         n < file->count && uses[n].section == symbol.section &&
         uses[n].offset - symbol.value < size;
         n++)
      file->enclosing[n] = i;
  }
  for (u32 i = view->section_count; i--;)
    for (u32 n = first_use_from(file, view->sections[i], 0);
         n < file->count && uses[n].section == view->sections[i]; n++)
      file->shndx[n] = i;
}

// Code has a line for each instruction, but data only for each variable.
static void describe_uses_in_file(const InputSections *sections, const Symbols *symbols,
                                  DescribedUse *uses, u32 count) {
  FileId file_id = sections->all[uses->section].file;
  const ElfFile *file = elf_file(sections->resolution, file_id);
  FileUses found = {uses, count, NEW_ARRAY(u32, count), NEW_ARRAY(u32, count)};
  find_symbols_and_headers(&found, &symbols->views[file_id], symbols->target);
  for (u32 i = 0; i < count; i++) {
    u32 enclosing = found.enclosing[i];
    const char *line = sections->all[uses[i].section].flags & SHF_EXECINSTR
                           ? source_of_code(file, found.shndx[i], uses[i].offset)
                       : enclosing ? source_of_symbol(file, enclosing)
                                   : "";
    uses[i].text = format("%s%s%s%s", describe_place(sections, uses[i].section, uses[i].offset),
                          enclosing ? ", in " : "",
                          enclosing ? describe_symbol(symbols, file_id, enclosing) : "", line);
  }
}

void describe_sorted_uses(const InputSections *sections, const Symbols *symbols, DescribedUse *uses,
                          u32 count) {
  for (u32 begin = 0, end = 0; begin < count; begin = end) {
    while (end < count &&
           sections->all[uses[end].section].file == sections->all[uses[begin].section].file)
      end++;
    describe_uses_in_file(sections, symbols, uses + begin, end - begin);
  }
}

const char *describe_use(const InputSections *sections, const Symbols *symbols, SectionId id,
                         u64 offset) {
  DescribedUse use = {.section = id, .offset = offset};
  describe_sorted_uses(sections, symbols, &use, 1);
  return use.text;
}

void report_reloc(const InputSections *sections, const Symbols *symbols, const Target *target,
                  SectionId id, const ElfRela *reloc, Reporter *report, const char *problem) {
  FileId file_id = sections->all[id].file;
  bool has_symbol = reloc->r_sym && reloc->r_sym < symbols->views[file_id].table.count;
  report((u64)id << 32 | min(reloc->r_offset, UINT32_MAX), "%s: relocation %s%s%s %s",
         describe_place(sections, id, reloc->r_offset), reloc_name(target, reloc->r_type),
         has_symbol ? " against " : "",
         has_symbol ? describe_symbol(symbols, file_id, reloc->r_sym) : "", problem);
}
