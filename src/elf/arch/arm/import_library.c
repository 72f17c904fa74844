// Import libraries: first the checks on one that is read, and then the making of one.
#include "elf/arch/arm/import_library.h"

#include "base/file.h"
#include "elf/arch/arm/arm.h"
#include "elf/input/object_builder.h"
#include "elf/input/symbol_builder.h"

// Reading

static _Noreturn void refuse(const char *path, const char *problem) {
  fatal("%s: not an import library of secure gateways: %s", path, problem);
}

static const ElfFile *parse_library(const char *path, const Target *target) {
  Origin origin = {.path = path};
  int error = read_input(path, &origin.bytes);
  if (error)
    fatal("cannot read the import library %s: %s", path, strerror(error));
  const ElfFile *file = parse_file(origin, &(ParseRules){target, .ir = IR_IS_IGNORED});
  if (file->base.problem)
    refuse(path, file->base.problem);
  if (file->base.kind != FILE_OBJECT)
    refuse(path, "it is not a relocatable object");
  if (!file->symbols.count)
    refuse(path, "it has no symbol table");
  return file;
}

static bool is_absolute_thumb_function(const ElfSym *symbol) {
  return symbol->st_shndx == SHN_ABS && st_type(symbol) == STT_FUNC && symbol->st_value & THUMB_BIT;
}

ImportLibrary read_import_library(const char *path, const Target *target) {
  const SymbolTable *table = &parse_library(path, target)->symbols;
  ImportLibrary library = {.path = path};
  for (u32 i = table->first_global; i < table->count; i++) {
    const ElfSym *symbol = &table->entries[i];
    const char *name = symbol_name(table, i);
    if (!*name)
      refuse(path, format("symbol %u has no name", i));
    if (!is_absolute_thumb_function(symbol))
      refuse(path, format("%s is not an absolute Thumb function", name));
    ImportedGateway *gateway = MAP_ITEM(&library.numbers, &library.gateways, text_of(name));
    if (gateway->name)
      refuse(path, format("it has two symbols called %s", name));
    *gateway = (ImportedGateway){name, symbol->st_value & ~THUMB_BIT, symbol->st_size};
  }
  return library;
}

// Writing

IdList list_global_definitions(const Link *link) {
  IdList ids = {0};
  for (SymbolId id = 1; id < link->symbols->global_limit; id++) {
    Symbol symbol = link->addresses->globals[id];
    if (is_defined(symbol) && !(symbol.flags & (IS_LOCAL | IS_TLS | IS_IFUNC)) &&
        link->resolution->resolved[id].file != INTERNAL_FILE)
      PUSH(&ids, id);
  }
  return ids;
}

Bytes build_import_library(const Link *link, IdList symbols) {
  SymbolBuilder builder = new_symbol_builder();
  EACH(id, symbols) {
    const ElfSym *own = elf_sym_of(link->resolution, *id);
    add_symbol(&builder, name_of(link->resolution, *id),
               (ElfSym){.st_info = own->st_info,
                        .st_shndx = SHN_ABS,
                        .st_value = link->addresses->globals[*id].value,
                        .st_size = own->st_size});
  }
  return build_object(link->target, link->sections->abi.flags, NULL, 0, built_symbols(&builder, 1));
}
