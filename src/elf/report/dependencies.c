// Prints the table of --print-dependencies: first the relocations of objects, and then the
// undefined symbols of shared libraries.
#include "elf/report/dependencies.h"

#include "base/output_file.h"

typedef struct {
  const InputSections *sections;
  const Symbols *symbols;
  SectionId *last_users; // Indexed by SymbolId. It keeps a section from listing a symbol twice.
  Buffer text;
} DependencyTable;

static void put_place(DependencyTable *table, FileId file, SectionId section) {
  const Origin *origin = &table->sections->resolution->files[file].file->origin;
  append_format(&table->text, "%s", file == INTERNAL_FILE ? "<internal>" : origin->path);
  if (origin->member)
    append_format(&table->text, "(%s)", origin->member);
  if (section)
    append_format(&table->text, ":(%s)", table->sections->all[section].name);
  PUSH(&table->text, '\t');
}

// Adds a row if `user` is an undefined symbol that another file defines. `section` is 0 for a
// shared library.
static void put_dependency(DependencyTable *table, SymbolRef user, SectionId section) {
  const Resolution *resolution = table->sections->resolution;
  const ElfSym *reference = elf_sym_at(resolution, user);
  SymbolId id = resolution->files[user.file].symbols[user.index];
  const ResolvedSymbol *definition = &resolution->resolved[id];
  if (reference->st_shndx != SHN_UNDEF || definition->rank < RANK_SHARED ||
      definition->file == user.file || (section && table->last_users[id] == section))
    return;
  table->last_users[id] = section;
  Symbol symbol = table->symbols->globals[id];
  bool is_in_section = symbol.kind == SYMBOL_IN_SECTION && definition->file != INTERNAL_FILE;
  put_place(table, user.file, section);
  put_place(table, definition->file, is_in_section ? symbol.section : 0);
  append_format(&table->text, "%c\t%s\n", st_bind(reference) == STB_WEAK ? 'w' : 'u',
                demangle(name_of(resolution, id)));
}

static void put_section(DependencyTable *table, SectionId id) {
  const InputSection *section = &table->sections->all[id];
  const SymbolTable *symbols = &table->symbols->views[section->file].table;
  for (u32 i = 0; i < section->reloc_count; i++) {
    u32 index = section->relocs[i].r_sym;
    if (index >= symbols->first_global && index < symbols->count)
      put_dependency(table, (SymbolRef){section->file, index - symbols->first_global}, id);
  }
}

void print_dependencies(const InputSections *sections, const Symbols *symbols) {
  const Resolution *resolution = sections->resolution;
  DependencyTable table = {sections, symbols,
                           .last_users = NEW_ARRAY(SectionId, symbols->global_limit)};
  append_format(
      &table.text,
      "# Tabs separate four columns: the section or library that uses a symbol, the one\n"
      "# that defines it, u for an ordinary reference or w for a weak one, and its name.\n"
      "\n");
  for (SectionId id = 1; id < sections->first_synthetic; id++)
    if (sections->kinds[id] != SECTION_DROPPED)
      put_section(&table, id);
  EACH_FILE(linked, resolution)
    for (u32 i = 0; is_direct_library(linked) && i < linked->file->global_count; i++)
      put_dependency(&table, (SymbolRef){linked - resolution->files, i}, 0);
  write_file_or_print("-", bytes_in(table.text));
}
