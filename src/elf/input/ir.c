// Input files that hold compiler IR, for LTO. The first half of this file reads the IR in an ELF
// object, and the second makes any IR look like an object.
//
// GCC always puts its IR in sections of an ELF object. The object is *slim* if it has nothing else,
// and *fat* if it also has machine code, for links without LTO. LLVM's bitcode is normally a file
// of its own, and is in an ELF section, .llvm.lto, only in a fat object.
#include "base/map.h"
#include "elf/input/parse.h"
#include "elf/input/symbol_builder.h"
#include "lto/builtins.h"

// GCC marks an object that has IR and no machine code with this symbol.
static bool is_slim(const SymbolTable *symbols) {
  for (u32 i = symbols->first_global; i < symbols->count; i++)
    if (equal(symbol_name(symbols, i), "__gnu_lto_slim"))
      return true;
  return false;
}

// The .comment section reads like "GCC: (Debian 12.2.0-14) 12.2.0".
static void read_producer(Bytes comment, IrModule *module) {
  const char *line = comment.size ? memmem(comment.data, comment.size, "GCC: (", 6) : NULL;
  if (!line || comment.data[comment.size - 1] != '\0' || !strstr(line, ") "))
    return;
  module->producer = format("GCC %s", strrchr(line, ')') + 2);
  module->release = strchr(line, '(');
}

static bool is_machine_code(const ElfFile *file, u32 index) {
  ElfShdr section = section_header(file, index);
  return (section.sh_flags & SHF_ALLOC && section.sh_size && section.sh_type != SHT_NOTE) ||
         equal(section_name(file, index), ".gnu_object_only");
}

// Lists the symbols in GCC's early debug information, which the compiled code will refer to.
static StringList list_debug_symbols(const ElfFile *file) {
  StringList names = {0};
  for (u32 i = file->symbols.first_global; i < file->symbols.count; i++) {
    u32 section = section_index_of(&file->symbols, i);
    if (section < file->section_count && starts_with(section_name(file, section), ".gnu.debuglto_"))
      PUSH(&names, symbol_name(&file->symbols, i));
  }
  return names;
}

static IrModule *read_gcc_module(ElfFile *file) {
  IrModule *module = NEW(IrModule);
  *module = (IrModule){.compiler = COMPILER_GCC,
                       .bytes = file->base.origin.bytes,
                       .is_fat = !is_slim(&file->symbols)};
  for (u32 i = 1; i < file->section_count && !file->base.problem; i++) {
    const char *name = section_name(file, i);
    if (starts_with(name, GCC_IR_PREFIX))
      file->base.problem =
          read_gcc_section(name + strlen(GCC_IR_PREFIX), section_bytes(file, i), module);
    else if (equal(name, ".comment"))
      read_producer(section_bytes(file, i), module);
    else if (!module->is_fat && is_machine_code(file, i))
      reject(file, "it joins GCC's IR to other machine code, which GCC would drop; "
                   "make it again with weld -r, or link its parts");
  }
  add_assembly_symbols(module);
  module->has_offload_ir = file->has_offload_ir;
  module->debug_symbols = list_debug_symbols(file);
  if (!module->producer)
    module->producer = module->version ? format("GCC %u", module->version) : "a GCC before 10";
  return module;
}

static bool are_all_builtins(StringList names) {
  StringSet builtins = {0};
  StringList list = list_builtins();
  EACH(name, list)
    add_to_set(&builtins, *name);
  EACH(name, names)
    if (!number_in_set(&builtins, text_of(*name)))
      return false;
  return true;
}

// Whether a fat object's IR still describes its machine code. It may not: another linker's -r may
// have joined the object to one that had no IR, and objcopy renames symbols only in the machine
// code. Code generation often drops a reference. The only ones that it adds are to built-in
// functions and to the compiler's support routines, whose names start with `_`. So a dropped
// reference together with any other new one is taken for a renaming.
static bool is_covered_by_ir(const ElfFile *file, const IrModule *module) {
  enum { USED = 1, DEFINED };
  Map names = {0};
  u32 sources = 0, unmet_uses = 0;
  StringList new_uses = {0};
  EACH(symbol, module->symbols) {
    *map_slot(&names, symbol->name) = symbol->kind == IR_UNDEFINED ? USED : DEFINED;
    unmet_uses += symbol->kind == IR_UNDEFINED;
  }
  for (u32 i = 1; i < file->symbols.count; i++) {
    const ElfSym *entry = &file->symbols.entries[i];
    const char *name = symbol_name(&file->symbols, i);
    u32 known = map_get(&names, text_of(name));
    sources += st_type(entry) == STT_FILE;
    unmet_uses -= known == USED && st_bind(entry) != STB_LOCAL;
    if (entry->st_shndx == SHN_UNDEF && !known && *name != '_')
      PUSH(&new_uses, name);
    u32 section = section_index_of(&file->symbols, i);
    bool is_in_group =
        section < file->section_count && section_header(file, section).sh_flags & SHF_GROUP;
    if (st_bind(entry) == STB_GLOBAL && entry->st_shndx != SHN_UNDEF && known != DEFINED &&
        !is_in_group)
      return false;
  }
  return sources <= max(module->nodes.count, 1) && (!unmet_uses || are_all_builtins(new_uses));
}

void read_embedded_ir(ElfFile *file, u32 marker, const ParseRules *rules) {
  bool is_gccs = starts_with(section_name(file, marker), GCC_IR_PREFIX);
  bool is_fat = !is_gccs || !is_slim(&file->symbols);
  if (is_fat && !rules->wants_fat_ir[is_gccs ? COMPILER_GCC : COMPILER_LLVM]) {
    file->unused_ir = IR_NOT_WANTED;
    return;
  }
  IrModule *module =
      is_gccs ? read_gcc_module(file) : read_bitcode(file, section_bytes(file, marker), rules);
  module->is_fat = is_fat;
  if (!is_fat || (!file->base.problem && is_covered_by_ir(file, module))) {
    make_ir_file(file, module);
    return;
  }
  file->base.problem = NULL;
  file->unused_ir = IR_NOT_MATCHING;
}

// IR as an ELF object

// Symbol resolution and COMDAT selection work on ELF symbols and section groups, so an IR file gets
// made-up ones. For a module that defines `f`, has an inline function `g`, and calls `h`:
//
//   sections   1   stands for all ordinary definitions
//              2   the only member of a COMDAT group, whose signature is symbol 1
//   symbols    1   g   local: a COMDAT key
//              2   f   in section 1
//              3   g   in section 2
//              4   h   undefined
//
// Other code relies on these facts:
//
//   - The sections have indexes and uses, but no headers.
//   - The global symbols are the module's symbols, in the same order.
//   - Every definition has SHN_XINDEX, so that there can be any number of groups.
//   - Every symbol has STT_NOTYPE.

enum { ORDINARY_SECTION = 1, FIRST_GROUP_SECTION = 2 };

static ElfSym to_elf_symbol(const IrSymbol *symbol) {
  static const u8 visibilities[] = {
      [IR_DEFAULT] = STV_DEFAULT, [IR_PROTECTED] = STV_PROTECTED, [IR_HIDDEN] = STV_HIDDEN};
  static const u16 sections[] = {
      [IR_DEFINED] = SHN_XINDEX, [IR_COMMON] = SHN_COMMON, [IR_UNDEFINED] = SHN_UNDEF};
  return (ElfSym){.st_info = ELF64_ST_INFO(symbol->weak ? STB_WEAK : STB_GLOBAL, STT_NOTYPE),
                  .st_other = visibilities[symbol->visibility],
                  .st_shndx = sections[symbol->kind],
                  .st_value = symbol->kind == IR_COMMON ? symbol->align : 0,
                  .st_size = symbol->size};
}

// Makes a group for each COMDAT key, and returns a map from the keys to the groups' sections.
static Map add_groups(ElfFile *file, SymbolBuilder *builder, const IrModule *module) {
  Map sections = {0};
  EACH(symbol, module->symbols) {
    u32 *section = symbol->comdat.size ? map_slot(&sections, symbol->comdat) : NULL;
    if (!section || *section)
      continue;
    *section = FIRST_GROUP_SECTION + file->groups.count;
    add_group_of_one(file, *section, builder->entries.count);
    add_symbol(builder, symbol->comdat, (ElfSym){0});
  }
  return sections;
}

void make_ir_file(ElfFile *file, const IrModule *module) {
  *file = (ElfFile){.base.origin = file->base.origin,
                    .base.kind = FILE_IR,
                    .base.problem = file->base.problem,
                    .base.ir = module,
                    .libraries = module->libraries,
                    .has_offload_ir = file->has_offload_ir};
  SymbolBuilder builder = new_symbol_builder();
  Map group_sections = add_groups(file, &builder, module);

  u32 first_global = builder.entries.count;
  ElfWord *sections = NEW_ARRAY(ElfWord, first_global + module->symbols.count);
  EACH(symbol, module->symbols) {
    sections[builder.entries.count].value =
        symbol->comdat.size ? map_get(&group_sections, symbol->comdat) : ORDINARY_SECTION;
    add_symbol(&builder, symbol->name, to_elf_symbol(symbol));
  }

  file->symbols = built_symbols(&builder, first_global);
  file->symbols.symtab_shndx = sections;
  file->section_count = FIRST_GROUP_SECTION + file->groups.count;
  file->section_uses = memset(allocate(file->section_count), USE_ALLOC, file->section_count);
}
