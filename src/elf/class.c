// Conversion between ELF32's and ELF64's records. A table lists the fields of each record, and one
// loop copies them in either direction.
#include "elf/class.h"

#include "base/arena.h"

// clang-format off
#define SIZES(Elf, Reloc) \
  {[RECORD_EHDR] = sizeof(Elf##Ehdr), [RECORD_SHDR] = sizeof(Elf##Shdr), \
   [RECORD_PHDR] = sizeof(Elf##Phdr), [RECORD_SYM] = sizeof(Elf##Sym), \
   [RECORD_RELA] = sizeof(Elf##Reloc), [RECORD_DYN] = sizeof(Elf##Dyn), \
   [RECORD_CHDR] = sizeof(Elf##Chdr)}
// clang-format on

const ElfClass elf64 = {.word = 8, .is_rela = true, .sizes = SIZES(Elf, Rela)};
const ElfClass elf32 = {.word = 4, .is_rela = true, .sizes = SIZES(Elf32, Rela)};
const ElfClass elf32_rel = {.word = 4, .is_rela = false, .sizes = SIZES(Elf32, Rel)};

// Where a field is in each class. Hosts and targets are little-endian, so an ELF32 field has the
// same bytes as the start of its ELF64 counterpart.
typedef struct {
  u8 wide, narrow, size; // The offsets in ELF64 and in ELF32, and the size in ELF32.
} FieldLayout;

#define FIELD(Record, name)                                                                        \
  { offsetof(Elf##Record, name), offsetof(Elf32##Record, name), sizeof(((Elf32##Record *)0)->name) }

enum { MOST_FIELDS = 14 };

static const FieldLayout fields[RECORD_KIND_COUNT][MOST_FIELDS] = {
    [RECORD_EHDR] = {FIELD(Ehdr, e_ident), FIELD(Ehdr, e_type), FIELD(Ehdr, e_machine),
                     FIELD(Ehdr, e_version), FIELD(Ehdr, e_entry), FIELD(Ehdr, e_phoff),
                     FIELD(Ehdr, e_shoff), FIELD(Ehdr, e_flags), FIELD(Ehdr, e_ehsize),
                     FIELD(Ehdr, e_phentsize), FIELD(Ehdr, e_phnum), FIELD(Ehdr, e_shentsize),
                     FIELD(Ehdr, e_shnum), FIELD(Ehdr, e_shstrndx)},
    [RECORD_SHDR] = {FIELD(Shdr, sh_name), FIELD(Shdr, sh_type), FIELD(Shdr, sh_flags),
                     FIELD(Shdr, sh_addr), FIELD(Shdr, sh_offset), FIELD(Shdr, sh_size),
                     FIELD(Shdr, sh_link), FIELD(Shdr, sh_info), FIELD(Shdr, sh_addralign),
                     FIELD(Shdr, sh_entsize)},
    [RECORD_PHDR] = {FIELD(Phdr, p_type), FIELD(Phdr, p_flags), FIELD(Phdr, p_offset),
                     FIELD(Phdr, p_vaddr), FIELD(Phdr, p_paddr), FIELD(Phdr, p_filesz),
                     FIELD(Phdr, p_memsz), FIELD(Phdr, p_align)},
    [RECORD_SYM] = {FIELD(Sym, st_name), FIELD(Sym, st_info), FIELD(Sym, st_other),
                    FIELD(Sym, st_shndx), FIELD(Sym, st_value), FIELD(Sym, st_size)},
    // ELF32's r_info has the type in its low byte, and the symbol in the other three.
    [RECORD_RELA] = {{offsetof(ElfRela, r_offset), 0, 4},
                     {offsetof(ElfRela, r_type), 4, 1},
                     {offsetof(ElfRela, r_sym), 5, 3},
                     {offsetof(ElfRela, r_addend), 8, 4}},
    [RECORD_DYN] = {FIELD(Dyn, d_tag), FIELD(Dyn, d_val)},
    [RECORD_CHDR] = {FIELD(Chdr, ch_type), FIELD(Chdr, ch_size), FIELD(Chdr, ch_addralign)},
};

// A REL record ends before r_addend, which is then left out.
static ALWAYS_INLINE void convert_records(RecordKind record, u64 narrow_size, u8 *wide, u8 *narrow,
                                          u64 count, bool widens) {
  for (; count--; wide += elf64.sizes[record], narrow += narrow_size) {
#pragma GCC unroll 14
    for (u32 i = 0; i < MOST_FIELDS; i++) {
      FieldLayout field = fields[record][i];
      if (field.size && field.narrow < narrow_size)
        memcpy(widens ? wide + field.wide : narrow + field.narrow,
               widens ? narrow + field.narrow : wide + field.wide, field.size);
    }
  }
}

// A link has millions of two kinds of record. With the kind as a constant, the compiler turns its
// row of the table into plain moves.
static ALWAYS_INLINE void convert(const ElfClass *class, RecordKind record, u8 *wide, u8 *narrow,
                                  u64 count, bool widens) {
  if (record == RECORD_SYM)
    convert_records(RECORD_SYM, sizeof(Elf32Sym), wide, narrow, count, widens);
  else if (record == RECORD_RELA && !class->is_rela)
    convert_records(RECORD_RELA, sizeof(Elf32Rel), wide, narrow, count, widens);
  else
    convert_records(record, class->sizes[record], wide, narrow, count, widens);
}

const void *widen(const ElfClass *class, RecordKind record, Bytes bytes) {
  if (is_elf64(class))
    return bytes.data;
  u64 count = bytes.size / class->sizes[record];
  void *wide = allocate(count * elf64.sizes[record]);
  convert(class, record, wide, (u8 *)bytes.data, count, true);
  // The addend is signed.
  for (ElfRela *reloc = wide; record == RECORD_RELA && class->is_rela && count--; reloc++)
    reloc->r_addend = (i32)reloc->r_addend;
  return wide;
}

void narrow(const ElfClass *class, RecordKind record, const void *wide, u64 count, void *out) {
  if (!is_elf64(class))
    convert(class, record, (u8 *)wide, out, count, false);
  else if (count)
    memcpy(out, wide, count * class->sizes[record]);
}
