// One error for each symbol, with its first few uses.
#include "elf/live/undefined.h"

#include "base/diagnostics.h"

#include <stdlib.h>

enum { USES_SHOWN = 3 };

void note_undefined_use(UndefinedUses *undefined, UndefinedUse use) {
  pthread_mutex_lock(&undefined->lock);
  PUSH(&undefined->uses, use);
  pthread_mutex_unlock(&undefined->lock);
}

static int compare_uses(const void *left, const void *right) {
  const UndefinedUse *a = left, *b = right;
  if (a->symbol != b->symbol)
    return a->symbol < b->symbol ? -1 : 1;
  if (a->section != b->section)
    return a->section < b->section ? -1 : 1;
  return (a->offset > b->offset) - (a->offset < b->offset);
}

static const char *describe_use(const UndefinedUse *use, const Symbols *symbols,
                                const Sections *sections) {
  const char *place = describe_place(sections, use->section, use->offset);
  UnitId unit = sections->all[use->section].unit;
  const SymbolView *view = &symbols->views[unit];
  for (u32 i = 1; i < view->table.count; i++) {
    const ElfSymbol *entry = &view->table.entries[i];
    if (use->offset - entry->value < entry->size && own_symbol(view, i).section == use->section)
      return format("%s, in %s", place, describe_symbol(symbols, unit, i));
  }
  return place;
}

// Compiled code is made of many files, and is named for none of them.
static const char *find_ir_user(const Resolution *resolution, SymbolId id) {
  for (UnitId user = 0; user < resolution->unit_count; user++) {
    const Unit *unit = &resolution->units[user];
    for (u32 i = 0; unit->file->ir && i < unit->named->count; i++)
      if (unit->symbols[i] == id)
        return format("\n  first used in the IR of %s", file_name(unit->file));
  }
  return "";
}

static const char *likely_cause(const Symbols *symbols, SymbolId id) {
  const Resolution *resolution = symbols->resolution;
  const Binding *binding = &resolution->bindings[id];
  const Unit *unit = &resolution->units[binding->unit];
  if (binding->role == ROLE_SHARED_DEFINITION)
    return format("\n  it is declared hidden, so the definition in %s cannot serve",
                  file_name(unit->file));
  for (UnitId other = 0; binding->traits & DEFINED_BY_SHARED && other < resolution->unit_count;
       other++) {
    const Unit *library = &resolution->units[other];
    for (u32 i = 0; library->is_indirect && i < library->named->count; i++)
      if (library->symbols[i] == id && role_at(library->named, i) == ROLE_SHARED_DEFINITION)
        return format("\n  %s defines it, but is not on the command line",
                      file_name(library->file));
  }
  if (role_at(unit->named, binding->global) >= ROLE_WEAK_DEFINITION &&
      unit->file->kind == FILE_OBJECT)
    return format(
        "\n  %s defines it in a COMDAT group, but the copy of that group that was kept does not",
        file_name(unit->file));
  return unit->is_compiled ? find_ir_user(resolution, id) : "";
}

void report_undefined_uses(UndefinedUses *undefined, const Symbols *symbols,
                           const Sections *sections) {
  UndefinedUse *uses = undefined->uses.items;
  u32 count = undefined->uses.count;
  if (count)
    qsort(uses, count, sizeof *uses, compare_uses);
  for (u32 begin = 0, end = 0, reported = 0; begin < count; begin = end, reported++) {
    SymbolId id = uses[begin].symbol;
    const char *places = "";
    for (; end < count && uses[end].symbol == id; end++)
      if (end - begin < USES_SHOWN && reported < MOST_ERRORS_SHOWN)
        places =
            format("%s\n  referenced by %s", places, describe_use(&uses[end], symbols, sections));
    if (end - begin > USES_SHOWN)
      places = format("%s\n  and %u more", places, end - begin - USES_SHOWN);
    report_error(id, "undefined symbol: %s%s%s", demangle(name_of(symbols->resolution, id)), places,
                 reported < MOST_ERRORS_SHOWN ? likely_cause(symbols, id) : "");
  }
}
