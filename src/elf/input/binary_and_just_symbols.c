// Makes objects for `-b binary` and --just-symbols. Their tables are built in memory, and need no
// checking.
#include "elf/input/binary_and_just_symbols.h"

#include "elf/input/parse.h"
#include "elf/input/symbol_builder.h"

#include <ctype.h>

ElfFile *wrap_binary(Origin origin) {
  static const char names[] = "\0.data";
  static const u8 uses[] = {USE_NOTHING, USE_ALLOC};
  char *stem = format("_binary_%s", origin.path);
  for (char *at = stem; *at; at++)
    *at = isalnum((u8)*at) ? *at : '_';

  SymbolBuilder builder = new_symbol_builder();
  u8 info = ELF64_ST_INFO(STB_GLOBAL, STT_NOTYPE);
  add_symbol(&builder, text_of(format("%s_start", stem)), (ElfSym){.st_info = info, .st_shndx = 1});
  add_symbol(&builder, text_of(format("%s_end", stem)),
             (ElfSym){.st_info = info, .st_shndx = 1, .st_value = origin.bytes.size});
  add_symbol(&builder, text_of(format("%s_size", stem)),
             (ElfSym){.st_info = info, .st_shndx = SHN_ABS, .st_value = origin.bytes.size});

  ElfShdr *sections = NEW_ARRAY(ElfShdr, COUNT_OF(uses));
  sections[1] = (ElfShdr){.sh_name = 1,
                          .sh_type = SHT_PROGBITS,
                          .sh_flags = SHF_ALLOC | SHF_WRITE,
                          .sh_size = origin.bytes.size,
                          .sh_addralign = 1};
  ElfFile *file = NEW(ElfFile);
  *file = (ElfFile){.base = {.origin = origin, .kind = FILE_OBJECT},
                    .symbols = built_symbols(&builder, 1),
                    .headers64 = sections,
                    .section_count = COUNT_OF(uses),
                    .section_names = {names, sizeof names},
                    .section_uses = memcpy(allocate(sizeof uses), uses, sizeof uses),
                    .has_no_code = true};
  return file;
}

ElfFile *take_just_symbols(Origin origin, const ParseRules *rules) {
  ElfFile *file = NEW(ElfFile);
  file->base.origin = origin;
  bool is_read = read_elf_header(file, rules);
  for (u32 i = 1; is_read && i < file->section_count; i++)
    if (section_header(file, i).sh_type == SHT_SYMTAB)
      is_read = check_section_extent(file, i) && read_symbol_table(file, i);

  SymbolBuilder builder = new_symbol_builder();
  for (u32 i = file->symbols.first_global; is_read && i < file->symbols.count; i++) {
    ElfSym symbol = file->symbols.entries[i];
    if (symbol.st_shndx == SHN_UNDEF || is_common(&symbol) || st_bind(&symbol) == STB_LOCAL)
      continue;
    symbol.st_shndx = SHN_ABS;
    add_symbol(&builder, text_of(symbol_name(&file->symbols, i)), symbol);
  }
  *file = (ElfFile){.base = {.origin = origin, .kind = FILE_OBJECT, .problem = file->base.problem},
                    .symbols = built_symbols(&builder, 1),
                    .section_count = 1,
                    .headers64 = NEW(ElfShdr),
                    .section_uses = allocate(1),
                    .is_just_symbols = true,
                    .has_no_code = true};
  return file;
}
