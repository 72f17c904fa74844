// The symbols of thunks: see thunk_symbols.h. synthetic/symtab.c chooses among them and writes
// them.
#include "elf/layout/thunk_symbols.h"

#include "elf/layout/thunks.h"
#include "elf/symbols/versions.h"

void add_thunk_symbol(ThunkNamer *namer, const char *name, u32 offset, u32 size) {
  PUSH(namer->symbols, (ThunkSymbol){name, namer->section, size, namer->address + offset});
}

void add_mapping_symbol(ThunkNamer *namer, const char *name, u32 offset) {
  if (!equal(name, namer->mapping))
    add_thunk_symbol(namer, name, offset, 0);
  namer->mapping = name;
}

typedef struct {
  u64 section, offset;
} Position;

static Text key_of_position(const Position *position) {
  return (Text){(const char *)position, sizeof *position};
}

// Returns the index of the local function at a position in the view's file, or 0.
static u32 find_local_function(ThunkNamer *namer, const SymbolView *view, Position position) {
  if (map_add(&namer->indexed_files, (Text){(const char *)&view->first_local, sizeof(SymbolId)}))
    for (u32 i = 1; i < view->table.first_global; i++) {
      Symbol symbol = own_symbol(view, i);
      Position own = {symbol.section, symbol.value};
      if (symbol.section && symbol.flags & IS_FUNCTION)
        *map_slot(&namer->local_functions, key_of_position(NEW_COPY(own))) = i;
    }
  return map_get(&namer->local_functions, key_of_position(&position));
}

static const char *with_addend(Text name, u64 addend) {
  return addend ? format("%.*s%c%#lx", TEXT_ARGS(name), (i64)addend < 0 ? '-' : '+',
                         min(addend, -addend))
                : copy_text(name);
}

// An assembler often refers to a static function by its section's symbol and an addend.
const char *name_thunk_target(ThunkNamer *namer, Thunk thunk) {
  const Link *link = namer->link;
  if (thunk.subject < link->symbols->global_limit)
    return with_addend(split_version(name_of(link->resolution, thunk.subject)).base, thunk.offset);
  const SymbolView *view = view_of_local(link->symbols, thunk.subject);
  u32 index = thunk.subject - view->first_local;
  Symbol symbol = own_symbol(view, index);
  if (!(symbol.flags & IS_SECTION) || !symbol.section)
    return with_addend(text_of(symbol_name(&view->table, index)), thunk.offset);
  u32 function = find_local_function(namer, view, (Position){symbol.section, thunk.offset});
  return function ? symbol_name(&view->table, function)
                  : with_addend(text_of(link->sections->all[symbol.section].name), thunk.offset);
}

static ThunkSymbolList list_symbols(const Link *link) {
  const Layout *layout = link->layout;
  const ThunkSections *sections = &layout->relaxation.thunk_sections;
  ThunkSymbolList all = {0};
  ThunkNamer namer = {link, .symbols = &all};
  EACH(section, sections->list) {
    namer.section = section->follows.id;
    namer.mapping = "";
    EACH(thunk, section->thunks) {
      namer.address = address_of_thunk(sections, *thunk);
      link->target->name_thunk(&namer, thunk);
    }
  }
  return all;
}

bool name_thunks(Layout *layout, const Link *link) {
  if (!count_used_thunk_sections(layout))
    return false;
  Link provisional = *link;
  provisional.layout = layout;
  provisional.addresses = find_addresses(&provisional);
  layout->relaxation.thunk_symbols = choose_thunk_symbols(link, list_symbols(&provisional));
  for (SyntheticSection table = SYN_SYMTAB; table <= SYN_STRTAB; table++)
    resize_input(&layout->inputs, layout->plan, synthetic_section_id(link->sections, table),
                 final_symtab_size(&provisional, table));
  return true;
}
