// Dresses a module of compiler IR as an ELF object.
//
// It gets a symbol table, and make-believe sections: one for ordinary definitions, and one in a
// group of its own for each COMDAT key. The keys become the file's local symbols.
#include "base/map.h"
#include "elf/input/builder.h"
#include "elf/input/parse.h"

enum { ORDINARY_SECTION = 1, FIRST_GROUP_SECTION = 2 };

static ElfSymbol convert(const IrSymbol *symbol) {
  static const u8 visibilities[] = {
      [IR_DEFAULT] = STV_DEFAULT, [IR_PROTECTED] = STV_PROTECTED, [IR_HIDDEN] = STV_HIDDEN};
  static const u16 sections[] = {
      [IR_DEFINED] = SHN_XINDEX, [IR_COMMON] = SHN_COMMON, [IR_UNDEFINED] = SHN_UNDEF};
  return (ElfSymbol){.info = ELF64_ST_INFO(symbol->weak ? STB_WEAK : STB_GLOBAL, STT_NOTYPE),
                     .other = visibilities[symbol->visibility],
                     .section = sections[symbol->kind],
                     .value = symbol->kind == IR_COMMON ? symbol->align : 0,
                     .size = symbol->size};
}

// Makes a group for each key, and returns a map from keys to sections.
static Map add_groups(InputFile *file, SymbolBuilder *builder, const IrModule *module) {
  Map sections = {0};
  EACH(symbol, module->symbols) {
    u32 *section = symbol->comdat.size ? map_slot(&sections, symbol->comdat) : NULL;
    if (!section || *section)
      continue;
    *section = FIRST_GROUP_SECTION + file->groups.count;
    ElfWord *member = NEW(ElfWord);
    member->value = *section;
    PUSH(&file->groups, (Group){member, 1, builder->entries.count, true});
    add_symbol(builder, symbol->comdat, (ElfSymbol){0});
  }
  return sections;
}

void adopt_ir(InputFile *file, const IrModule *module) {
  *file = (InputFile){.origin = file->origin,
                      .kind = FILE_IR,
                      .problem = file->problem,
                      .libraries = module->libraries,
                      .ir = module,
                      .has_offload_ir = file->has_offload_ir};
  SymbolBuilder builder = new_symbol_builder();
  Map group_sections = add_groups(file, &builder, module);

  u32 first_global = builder.entries.count;
  ElfWord *sections = NEW_ARRAY(ElfWord, first_global + module->symbols.count);
  EACH(symbol, module->symbols) {
    sections[builder.entries.count].value =
        symbol->comdat.size ? map_get(&group_sections, symbol->comdat) : ORDINARY_SECTION;
    add_symbol(&builder, symbol->name, convert(symbol));
  }

  file->symbols = built_symbols(&builder, first_global);
  file->symbols.wide_sections = sections;
  file->section_count = FIRST_GROUP_SECTION + file->groups.count;
  file->section_uses = memset(allocate(file->section_count), USE_LOADED, file->section_count);
}
