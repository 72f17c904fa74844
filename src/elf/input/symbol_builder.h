// Builds an ELF symbol table in memory, for the inputs that do not come with one: IR, binary files,
// and the linker's own symbols.
#pragma once

#include "elf/input/file.h"

typedef struct {
  VEC(ElfSym) entries;
  Buffer names;
} SymbolBuilder;

static inline void add_symbol(SymbolBuilder *builder, Text name, ElfSym symbol) {
  symbol.st_name = append(&builder->names, name.data, name.size);
  PUSH(&builder->names, '\0');
  PUSH(&builder->entries, symbol);
}

// The new table has the null symbol, which ELF requires at index 0.
static inline SymbolBuilder new_symbol_builder(void) {
  SymbolBuilder builder = {0};
  add_symbol(&builder, text_of(""), (ElfSym){0});
  return builder;
}

// The new table starts as a copy of another, whose symbols keep their indexes.
static inline SymbolBuilder extend_symbols(const SymbolTable *table) {
  SymbolBuilder builder = {0};
  append(&builder.names, table->names.data, table->names.size);
  for (u32 i = 0; i < table->count; i++)
    PUSH(&builder.entries, table->entries[i]);
  return builder;
}

static inline SymbolTable built_symbols(const SymbolBuilder *builder, u32 first_global) {
  return (SymbolTable){.entries = builder->entries.items,
                       .count = builder->entries.count,
                       .first_global = first_global,
                       .names = {(const char *)builder->names.items, builder->names.count}};
}
