// Makes COMDAT functions private by renaming them. The new names go in a longer copy of the string
// table, at the end of the object, so nothing else in it moves.
#include "elf/lto/private_copies.h"

#include "elf/sections/contents.h"

// Returns an array indexed by symbol: whether the object does more than call it. A weak symbol is
// always referred to by its own name, so the relocations show every use.
static const bool *find_taken_addresses(const ElfFile *object, const Target *target) {
  bool *is_taken = NEW_ARRAY(bool, object->symbols.count);
  for (u32 i = 1; i < object->section_count; i++) {
    u32 owner = object->sections[i].sh_info;
    if (object->section_uses[i] != USE_RELOCATIONS || object->section_uses[owner] != USE_ALLOC)
      continue;
    Bytes bytes = section_bytes(object, owner);
    InputSection section = {bytes.data, .size = bytes.size};
    read_relocs(&section, object->sections[i].sh_type, section_bytes(object, i), target);
    bool is_code = object->sections[owner].sh_flags & SHF_EXECINSTR;
    for (u32 n = 0; n < section.reloc_count; n++) {
      const ElfRela *reloc = &section.relocs[n];
      if (reloc->r_sym < object->symbols.count)
        is_taken[reloc->r_sym] |=
            !is_code || reloc->r_offset >= bytes.size || !target->is_branch(bytes.data, reloc);
    }
  }
  return is_taken;
}

// Returns an array indexed by symbol: the COMDAT group that defines it, counted from 1, or 0.
static const u32 *find_defining_groups(const ElfFile *object) {
  u32 *of_sections = NEW_ARRAY(u32, object->section_count);
  EACH(group, object->groups)
    for (u32 i = 0; group->is_comdat && group->signature && i < group->member_count; i++)
      of_sections[group->members[i].value] = group - object->groups.items + 1;
  u32 *of_symbols = NEW_ARRAY(u32, object->symbols.count);
  for (u32 i = 1; i < object->symbols.count; i++) {
    u32 section = section_index_of(&object->symbols, i);
    of_symbols[i] = section < object->section_count ? of_sections[section] : 0;
  }
  return of_symbols;
}

// Returns an array indexed by symbol. A group is renamed whole, with its signature, or not at all.
// That includes a group whose functions LLVM has made local: under its old signature, it would
// displace the other files' copies.
static const bool *choose_symbols(const ElfFile *object, const Map *names, const Target *target) {
  const SymbolTable *table = &object->symbols;
  const bool *is_taken = find_taken_addresses(object, target);
  const u32 *groups = find_defining_groups(object);
  bool *is_shared = NEW_ARRAY(bool, object->groups.count + 1);
  is_shared[0] = true;
  for (u32 i = table->first_global; i < table->count; i++)
    is_shared[groups[i]] |= st_type(&table->entries[i]) != STT_FUNC || is_taken[i] ||
                            !map_get(names, text_of(symbol_name(table, i)));
  bool *is_chosen = NEW_ARRAY(bool, table->count);
  for (u32 i = 1; i < table->count; i++)
    if (!is_shared[groups[i]] && st_type(&table->entries[i]) == STT_FUNC) {
      is_chosen[i] |= i >= table->first_global;
      is_chosen[object->groups.items[groups[i] - 1].signature] = true;
    }
  return is_chosen;
}

static u32 find_symbol_table(const ElfFile *object) {
  u32 index = object->section_count - 1;
  while (index && object->sections[index].sh_type != SHT_SYMTAB)
    index--;
  return index;
}

Bytes make_copies_private(const ElfFile *object, const Map *names, const char *suffix,
                          const Target *target) {
  const SymbolTable *table = &object->symbols;
  const bool *is_chosen = choose_symbols(object, names, target);
  ElfSym *symbols = ENLARGE(table->entries, table->count, table->count);
  Buffer strings = {0};
  append(&strings, table->names.data, table->names.size);
  for (u32 i = 1; i < table->count; i++) {
    if (!is_chosen[i])
      continue;
    const char *name = format("%s%s", symbol_name(table, i), suffix);
    symbols[i].st_name = append(&strings, name, strlen(name) + 1);
    symbols[i].st_other = (symbols[i].st_other & ~STV_PROTECTED) | STV_HIDDEN;
  }
  Bytes old = object->base.origin.bytes;
  if (strings.count == table->names.size)
    return old;

  const ElfShdr *symtab = &object->sections[find_symbol_table(object)];
  ElfShdr strtab = object->sections[symtab->sh_link];
  strtab.sh_offset = old.size;
  strtab.sh_size = strings.count;
  u8 *copy = enlarge(old.data, old.size, old.size + strings.count);
  memcpy(copy + old.size, strings.items, strings.count);
  narrow(object->class, RECORD_SYM, symbols, table->count, copy + symtab->sh_offset);
  narrow(object->class, RECORD_SHDR, &strtab, 1,
         copy + object->header->e_shoff + symtab->sh_link * object->class->sizes[RECORD_SHDR]);
  return (Bytes){copy, old.size + strings.count};
}
