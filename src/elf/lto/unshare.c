// Unshares COMDAT groups: first it finds how the object uses each, and then it edits a copy.
//
// An unshared group loses its GRP_COMDAT flag, so it neither displaces another file's nor is
// displaced. A private function gets a new name. A borrowed variable becomes a reference, and its
// bytes are left unused. The new names go in a longer string table at the end of the object, so
// nothing else in it moves.
#include "elf/lto/unshare.h"

#include "base/glob.h"
#include "elf/sections/contents.h"

// Groups are counted from 1 here, and 0 stands for whatever is in no COMDAT group.
typedef struct {
  const ElfFile *object;
  u32 *groups;      // Indexed by section.
  bool *is_taken;   // Indexed by symbol: the object does more with it than call it.
  bool *is_virtual; // Indexed by group: it is in a virtual table, so C++ cannot take its address.
  // Indexed by group: the program could tell if there were a second copy. The group has a section
  // that the program may walk as an array. Or it points into the middle of another group, or is
  // pointed into, as with a computed goto's table of labels.
  bool *is_tied;
} Uses;

static u32 group_of_symbol(const Uses *uses, u32 symbol) {
  u32 section = section_index_of(&uses->object->symbols, symbol);
  return section < uses->object->section_count ? uses->groups[section] : 0;
}

static void note_address(Uses *uses, u32 section, u32 symbol) {
  u32 from = uses->groups[section], to = group_of_symbol(uses, symbol);
  if (matches_one_of(section_name(uses->object, section), "*._ZT[VC]*"))
    uses->is_virtual[to] = true;
  else if (symbol >= uses->object->symbols.first_global)
    uses->is_taken[symbol] = true;
  else if (to && to != from)
    uses->is_tied[to] = uses->is_tied[from] = true;
}

static bool is_unwind_table(const ElfFile *object, u32 section) {
  return matches_one_of(section_name(object, section),
                        ".eh_frame .sframe .gcc_except_table* .ARM.exidx* .ARM.extab*");
}

static void read_uses(Uses *uses, u32 table, const Target *target) {
  const ElfFile *object = uses->object;
  u32 index = section_header(object, table).sh_info;
  if (object->section_uses[index] != USE_ALLOC || is_unwind_table(object, index))
    return;
  Bytes bytes = section_bytes(object, index);
  InputSection section = {bytes.data, .size = bytes.size};
  read_relocs(&section, section_header(object, table).sh_type, section_bytes(object, table),
              target);
  bool is_code = section_header(object, index).sh_flags & SHF_EXECINSTR;
  for (u32 i = 0; i < section.reloc_count; i++) {
    const ElfRela *reloc = &section.relocs[i];
    if (reloc->r_sym < object->symbols.count && reloc->r_offset < bytes.size &&
        !(is_code && target->is_branch(bytes.data, reloc)))
      note_address(uses, index, reloc->r_sym);
  }
}

// Whether the compiler chose the section's name, which it then makes from the symbol's.
static bool is_named_after(const char *section, const char *symbol) {
  return ends_with(section, symbol) &&
         matches_one_of(copy_text((Text){section, strlen(section) - strlen(symbol)}),
                        ".text. .text.unlikely. .text.startup. .text.hot. .text.exit. .rodata. "
                        ".srodata. .data. .data.rel. .data.rel.ro. .data.rel*.local. .[st]data. "
                        ".bss. .[st]bss.");
}

static void tie_named_sections(Uses *uses) {
  const ElfFile *object = uses->object;
  bool *is_ordinary = NEW_ARRAY(bool, object->section_count);
  for (u32 symbol = object->symbols.first_global; symbol < object->symbols.count; symbol++) {
    u32 number = group_of_symbol(uses, symbol);
    for (u32 i = 0; number && i < object->groups.items[number - 1].member_count; i++) {
      u32 section = object->groups.items[number - 1].members[i].value;
      is_ordinary[section] |=
          is_named_after(section_name(object, section), symbol_name(&object->symbols, symbol));
    }
  }
  for (u32 i = 1; i < object->section_count; i++)
    uses->is_tied[uses->groups[i]] |=
        object->section_uses[i] == USE_ALLOC && !is_ordinary[i] && !is_unwind_table(object, i);
}

static Uses find_uses(const ElfFile *object, const Target *target) {
  Uses uses = {object, .groups = NEW_ARRAY(u32, object->section_count),
               .is_taken = NEW_ARRAY(bool, object->symbols.count),
               .is_virtual = NEW_ARRAY(bool, object->groups.count + 1),
               .is_tied = NEW_ARRAY(bool, object->groups.count + 1)};
  EACH(group, object->groups)
    for (u32 i = 0; group->is_comdat && group->signature && i < group->member_count; i++)
      uses.groups[group->members[i].value] = group - object->groups.items + 1;
  for (u32 i = 1; i < object->section_count; i++)
    if (object->section_uses[i] == USE_RELOCATIONS)
      read_uses(&uses, i, target);
  tie_named_sections(&uses);
  return uses;
}

// What a group defines, ORed together. A group is unshared whole, or not at all.
enum { HAS_LOCAL_CODE = 1, HAS_PRIVATE = 2, HAS_BORROWED = 4, HAS_SHARED = 8 };

static u8 classify(const Uses *uses, const ComdatPlan *plan, u32 symbol) {
  const SymbolTable *table = &uses->object->symbols;
  bool is_code = st_type(&table->entries[symbol]) == STT_FUNC;
  if (symbol < table->first_global)
    return is_code ? HAS_LOCAL_CODE : 0;
  Text name = text_of(symbol_name(table, symbol));
  u32 group = group_of_symbol(uses, symbol);
  if (uses->is_tied[group])
    return HAS_SHARED;
  if (!is_code)
    return map_get(&plan->borrowed, name) ? HAS_BORROWED : HAS_SHARED;
  bool may_be_compared = uses->is_taken[symbol] && !uses->is_virtual[group];
  return map_get(&plan->private, name) && !may_be_compared ? HAS_PRIVATE : HAS_SHARED;
}

// Returns an array indexed by group. A group with only local code is one that LLVM has made private
// already, but has left able to displace the other files' copies.
static const bool *choose_groups(const Uses *uses, const ComdatPlan *plan) {
  u32 count = uses->object->groups.count + 1;
  u8 *contents = NEW_ARRAY(u8, count);
  for (u32 i = 1; i < uses->object->symbols.count; i++)
    contents[group_of_symbol(uses, i)] |= classify(uses, plan, i);
  bool *is_chosen = NEW_ARRAY(bool, count);
  for (u32 i = 1; i < count; i++) {
    u8 globals = contents[i] & ~HAS_LOCAL_CODE;
    is_chosen[i] = globals ? globals == HAS_PRIVATE || globals == HAS_BORROWED : contents[i];
  }
  return is_chosen;
}

// The reference to a borrowed variable is weak, so that it extracts no archive member.
static ElfSym unshare_symbol(ElfSym symbol, const char *private_name, Buffer *strings) {
  if (st_type(&symbol) != STT_FUNC)
    return (ElfSym){symbol.st_name, ELF64_ST_INFO(STB_WEAK, st_type(&symbol)),
                    .st_other = symbol.st_other};
  symbol.st_name = append(strings, private_name, strlen(private_name) + 1);
  symbol.st_other = symbol.st_other - st_visibility(&symbol) + STV_HIDDEN;
  return symbol;
}

static u8 *replace_symbols(const ElfFile *object, const ElfSym *symbols, Bytes strings) {
  u32 index = 0;
  while (section_header(object, index).sh_type != SHT_SYMTAB)
    index++;
  ElfShdr symtab = section_header(object, index);
  Bytes old = object->base.origin.bytes;
  ElfShdr strtab = section_header(object, symtab.sh_link);
  strtab.sh_offset = old.size;
  strtab.sh_size = strings.size;
  u8 *copy = enlarge(old.data, old.size, old.size + strings.size);
  memcpy(copy + old.size, strings.data, strings.size);
  narrow(object->class, RECORD_SYM, symbols, object->symbols.count, copy + symtab.sh_offset);
  narrow(object->class, RECORD_SHDR, &strtab, 1,
         copy + object->header->e_shoff + symtab.sh_link * object->class->sizes[RECORD_SHDR]);
  return copy;
}

Bytes unshare_comdats(const ElfFile *object, const ComdatPlan *plan, const Target *target) {
  const SymbolTable *table = &object->symbols;
  Bytes old = object->base.origin.bytes;
  if (!object->groups.count || !table->count)
    return old;
  Uses uses = find_uses(object, target);
  const bool *is_chosen = choose_groups(&uses, plan);

  ElfSym *symbols = ENLARGE(table->entries, table->count, table->count);
  Buffer strings = {0};
  append(&strings, table->names.data, table->names.size);
  for (u32 i = table->first_global; i < table->count; i++)
    if (is_chosen[group_of_symbol(&uses, i)])
      symbols[i] =
          unshare_symbol(symbols[i], format("%s%s", symbol_name(table, i), plan->suffix), &strings);
  u8 *copy = replace_symbols(object, symbols, bytes_in(strings));

  // A group's flags are the word before its members.
  EACH(group, object->groups)
    if (is_chosen[group - object->groups.items + 1])
      store32(copy + ((const u8 *)(group->members - 1) - old.data), 0);
  return (Bytes){copy, old.size + strings.count};
}
