// A record is described as a list of its fields, and one loop copies them in either direction.
#include "elf/class.h"

#include "base/arena.h"

#define NARROW_SIZES(reloc)                                                                        \
  {                                                                                                \
    sizeof(Elf32_Ehdr), sizeof(Elf32_Shdr), sizeof(Elf32_Phdr), sizeof(Elf32_Sym), sizeof(reloc),  \
        sizeof(Elf32_Dyn), sizeof(Elf32_Chdr)                                                      \
  }

const ElfClass elf64 = {8,
                        true,
                        {sizeof(ElfHeader), sizeof(ElfSection), sizeof(ElfSegment),
                         sizeof(ElfSymbol), sizeof(ElfReloc), sizeof(ElfDynamic),
                         sizeof(ElfCompression)}};
const ElfClass elf32 = {4, true, NARROW_SIZES(Elf32_Rela)};
const ElfClass elf32_without_addends = {4, false, NARROW_SIZES(Elf32_Rel)};

// Hosts and targets are little-endian, so a narrow field is the start of its wide one.
typedef struct {
  u8 wide, narrow, size;
} Field;

#define FIELD(Wide, wide, Narrow, narrow)                                                          \
  { offsetof(Wide, wide), offsetof(Narrow, narrow), sizeof(((Narrow *)0)->narrow) }
#define HEADER(wide, narrow) FIELD(ElfHeader, wide, Elf32_Ehdr, e_##narrow)
#define SECTION(wide, narrow) FIELD(ElfSection, wide, Elf32_Shdr, sh_##narrow)
#define SEGMENT(wide, narrow) FIELD(ElfSegment, wide, Elf32_Phdr, p_##narrow)
#define SYMBOL(wide, narrow) FIELD(ElfSymbol, wide, Elf32_Sym, st_##narrow)

enum { MOST_FIELDS = 15 };

static const Field fields[RECORD_KIND_COUNT][MOST_FIELDS] = {
    [RECORD_HEADER] = {HEADER(ident, ident), HEADER(type, type), HEADER(machine, machine),
                       HEADER(version, version), HEADER(entry, entry),
                       HEADER(segments_offset, phoff), HEADER(sections_offset, shoff),
                       HEADER(flags, flags), HEADER(header_size, ehsize),
                       HEADER(segment_size, phentsize), HEADER(segment_count, phnum),
                       HEADER(section_size, shentsize), HEADER(section_count, shnum),
                       HEADER(section_names, shstrndx)},
    [RECORD_SECTION] = {SECTION(name, name), SECTION(type, type), SECTION(flags, flags),
                        SECTION(address, addr), SECTION(offset, offset), SECTION(size, size),
                        SECTION(link, link), SECTION(info, info), SECTION(align, addralign),
                        SECTION(entry_size, entsize)},
    [RECORD_SEGMENT] = {SEGMENT(type, type), SEGMENT(flags, flags), SEGMENT(offset, offset),
                        SEGMENT(address, vaddr), SEGMENT(load_address, paddr),
                        SEGMENT(file_size, filesz), SEGMENT(memory_size, memsz),
                        SEGMENT(align, align)},
    [RECORD_SYMBOL] = {SYMBOL(name, name), SYMBOL(info, info), SYMBOL(other, other),
                       SYMBOL(section, shndx), SYMBOL(value, value), SYMBOL(size, size)},
    // The type is the low byte of the second word, and the symbol is the rest of it.
    [RECORD_RELOC] = {{offsetof(ElfReloc, offset), 0, 4},
                      {offsetof(ElfReloc, type), 4, 1},
                      {offsetof(ElfReloc, symbol), 5, 3},
                      {offsetof(ElfReloc, addend), 8, 4}},
    [RECORD_DYNAMIC] = {FIELD(ElfDynamic, tag, Elf32_Dyn, d_tag),
                        FIELD(ElfDynamic, value, Elf32_Dyn, d_un)},
    [RECORD_COMPRESSION] = {FIELD(ElfCompression, type, Elf32_Chdr, ch_type),
                            FIELD(ElfCompression, size, Elf32_Chdr, ch_size),
                            FIELD(ElfCompression, align, Elf32_Chdr, ch_addralign)},
};

static void convert(const ElfClass *class, Record record, u8 *wide, u8 *narrow, u64 count,
                    bool widens) {
  for (; count--; wide += elf64.sizes[record], narrow += class->sizes[record])
    for (const Field *field = fields[record]; field->size && field->narrow < class->sizes[record];
         field++)
      memcpy(widens ? wide + field->wide : narrow + field->narrow,
             widens ? narrow + field->narrow : wide + field->wide, field->size);
}

const void *widen(const ElfClass *class, Record record, Bytes bytes) {
  if (is_wide(class))
    return bytes.data;
  u64 count = bytes.size / class->sizes[record];
  void *wide = allocate(count * elf64.sizes[record]);
  convert(class, record, wide, (u8 *)bytes.data, count, true);
  for (ElfReloc *reloc = wide; record == RECORD_RELOC && count--; reloc++)
    reloc->addend = (i32)reloc->addend;
  return wide;
}

void narrow(const ElfClass *class, Record record, const void *wide, u64 count, void *out) {
  if (!is_wide(class))
    convert(class, record, (u8 *)wide, out, count, false);
  else if (count)
    memcpy(out, wide, count * class->sizes[record]);
}
