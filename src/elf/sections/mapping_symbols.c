// The search for a mapping symbol: see mapping_symbols.h.
#include "elf/sections/mapping_symbols.h"

Mapping mapping_at(const InputSections *sections, const Symbols *symbols, SectionId id,
                   u64 offset) {
  const SymbolView *view = &symbols->views[sections->all[id].file];
  Mapping nearest = {0};
  for (u32 i = 1; i < view->table.first_global; i++) {
    Symbol symbol = own_symbol(view, i);
    if (symbol.section == id && symbol.value <= offset && symbol.value >= nearest.start &&
        is_mapping_symbol(symbol_name(&view->table, i)))
      nearest = (Mapping){symbol_name(&view->table, i)[1], symbol.value};
  }
  return nearest;
}
