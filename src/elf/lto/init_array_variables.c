// Moves the variables of .init_array and .fini_array to the front, by rotating the section's bytes
// in a copy of the object. The section's relocations and symbols, and the references to them, are
// adjusted to match.
//
// The records are edited in the file's own class. In both classes, r_offset is a relocation's first
// word, r_addend is its third, and st_value is a symbol's second. A REL addend that goes with a
// section symbol is a whole word: on Arm, LLVM makes instructions refer to the variable's symbol.
#include "elf/lto/init_array_variables.h"

#include "elf/sections/contents.h"

_Static_assert(offsetof(Elf32Rela, r_addend) == 2 * sizeof(u32) &&
                   offsetof(ElfRela, r_addend) == 2 * sizeof(u64),
               "r_addend is the third word");
_Static_assert(offsetof(Elf32Sym, st_value) == sizeof(u32) &&
                   offsetof(ElfSym, st_value) == sizeof(u64),
               "st_value is the second word");

typedef struct {
  const ElfFile *object;
  u8 *copy;
  u32 word, section;
  u64 distance; // The offset of the first variable, and so how far the variables move back.
} Rotation;

static u64 read_word(const Rotation *rotation, u64 at) {
  u64 value = 0;
  memcpy(&value, rotation->copy + at, rotation->word);
  return value;
}

static void add_to_word(const Rotation *rotation, u64 at, u64 amount) {
  memcpy(rotation->copy + at, &(u64){read_word(rotation, at) + amount}, rotation->word);
}

static bool is_in_section(const Rotation *rotation, u32 symbol, u32 type) {
  const SymbolTable *table = &rotation->object->symbols;
  return symbol < table->count && section_index_of(table, symbol) == rotation->section &&
         st_type(&table->entries[symbol]) == type;
}

static void move_relocs(const Rotation *rotation, u32 index) {
  const ElfFile *object = rotation->object;
  ElfShdr table = section_header(object, index);
  ElfShdr target = section_header(object, table.sh_info);
  IdList symbols = list_reloc_symbols(table.sh_type, section_bytes(object, index), object->class);
  u64 word = rotation->word, size = (table.sh_type == SHT_REL ? 2 : 3) * word;
  for (u64 i = 0, at = table.sh_offset; i < symbols.count; i++, at += size) {
    u64 offset = read_word(rotation, at);
    if (table.sh_info == rotation->section)
      add_to_word(rotation, at,
                  (offset < rotation->distance ? target.sh_size : 0) - rotation->distance);
    else if (is_in_section(rotation, symbols.items[i], STT_SECTION) &&
             fits(offset, word, target.sh_size))
      add_to_word(rotation, table.sh_type == SHT_REL ? target.sh_offset + offset : at + 2 * word,
                  -rotation->distance);
  }
}

static void rotate(const Rotation *rotation) {
  const ElfFile *object = rotation->object;
  Bytes bytes = section_bytes(object, rotation->section);
  u8 *start = rotation->copy + section_header(object, rotation->section).sh_offset;
  u8 *rest = mempcpy(start, bytes.data + rotation->distance, bytes.size - rotation->distance);
  memcpy(rest, bytes.data, rotation->distance);
  for (u32 i = 1; i < object->section_count; i++) {
    ElfShdr header = section_header(object, i);
    if (object->section_uses[i] == USE_RELOCATIONS)
      move_relocs(rotation, i);
    for (u32 n = 1; header.sh_type == SHT_SYMTAB && n < object->symbols.count; n++)
      if (is_in_section(rotation, n, STT_OBJECT))
        add_to_word(rotation, header.sh_offset + n * header.sh_entsize + rotation->word,
                    -rotation->distance);
  }
}

static u64 find_first_variable(const Rotation *rotation) {
  const SymbolTable *table = &rotation->object->symbols;
  u64 size = section_header(rotation->object, rotation->section).sh_size, first = size;
  for (u32 n = 1; n < table->count; n++)
    if (is_in_section(rotation, n, STT_OBJECT))
      first = min(first, table->entries[n].st_value);
  return first < size ? first : 0;
}

static bool can_change_in_place(const ElfFile *object) {
  for (u32 i = 1; i < object->section_count; i++)
    if (section_header(object, i).sh_type == SHT_CREL ||
        (section_header(object, i).sh_flags & SHF_COMPRESSED && !is_elf64(object->class)))
      return false;
  return true;
}

Bytes put_variables_first(const InputFile *input) {
  const ElfFile *object = as_elf(input);
  Bytes bytes = object->base.origin.bytes;
  Rotation rotation = {object, enlarge(bytes.data, bytes.size, bytes.size),
                       .word = object->class->word};
  for (u32 i = 1; i < object->section_count; i++) {
    if (section_header(object, i).sh_type != SHT_INIT_ARRAY &&
        section_header(object, i).sh_type != SHT_FINI_ARRAY)
      continue;
    rotation.section = i;
    rotation.distance = find_first_variable(&rotation);
    if (rotation.distance && can_change_in_place(object))
      rotate(&rotation);
  }
  return (Bytes){rotation.copy, bytes.size};
}
