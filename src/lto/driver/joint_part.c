// Keeps the joint part's symbol resolutions the same from one edit to the next.
//
// A symbol that the optimiser has made local cannot be used without optimising again. So a symbol
// stays visible once the working set has used it, and the likeliest others are visible from the
// start.
#include "lto/driver/working_set.h"

static const IrSymbol *winning_symbol(const LtoState *lto, const ResolvedSymbol *resolved) {
  return &file_at(lto, resolved->file)->ir->symbols.items[resolved->global];
}

// A file that calls an inline function has its own copy, so there is no need to keep one for it.
static bool is_inline_function(const IrSymbol *symbol) {
  return symbol->comdat.size && symbol->type != IR_VARIABLE;
}

static void note_uses_of(const LtoState *lto, const InputFile *object) {
  WorkingSet *set = lto->working_set;
  for (u32 i = 0; i < object->global_count; i++) {
    const ResolvedSymbol *resolved = resolved_name(lto->resolution, object->names[i]);
    Text name = interned_text(lto->lazy->interner, resolved->name);
    if (!is_defined_here(resolved) || !file_at(lto, resolved->file)->ir ||
        number_in_set(&set->history.used, name))
      continue;
    add_to_set(&set->history.used, copy_text(name));
    set->uses_new_symbols |= !winning_symbol(lto, resolved)->comdat.size;
  }
}

void note_used_symbols(const LtoState *lto) {
  if (!lto->working_set)
    return;
  EACH_MEMBER(file, lto->working_set)
    EACH(object, lto->lazy->files[file->lazy_file].replacements)
      note_uses_of(lto, *object);
}

// Returns an array indexed by symbol: whether files or modules already share it, or could.
static const bool *find_shared_symbols(const BatchView *view) {
  const Resolution *resolution = view->lto->resolution;
  bool *is_shared = NEW_ARRAY(bool, resolution->symbol_limit);
  for (FileId id = 0; id < resolution->file_count; id++) {
    const LinkedFile *linked = &resolution->files[id];
    for (u32 i = 0; view->is_inside[id] && i < linked->file->global_count; i++) {
      const IrSymbol *symbol = &linked->file->ir->symbols.items[i];
      is_shared[linked->symbols[i]] |= symbol->kind == IR_UNDEFINED || symbol->comdat.size ||
                                       view->exports[linked->symbols[i]] != EXPORT_NONE;
    }
  }
  return is_shared;
}

// The guess is that the set will next use what other files use. Keeping every symbol from the start
// would also keep all the dead code.
void keep_for_working_set(BatchView *view) {
  if (!view->lto->working_set)
    return;
  const EditHistory *history = &view->lto->working_set->history;
  const Resolution *resolution = view->lto->resolution;
  const bool *is_shared = find_shared_symbols(view);
  // A guess could keep alive some code that refers to an undefined symbol.
  bool may_guess = !history->removed.list.count;
  for (SymbolId id = 1; id < resolution->symbol_limit; id++) {
    const ResolvedSymbol *resolved = &resolution->resolved[id];
    if (!view->is_inside[resolved->file] || !is_defined_here(resolved))
      continue;
    bool is_likely = (history->keeps_all || is_shared[id]) &&
                     !is_inline_function(winning_symbol(view->lto, resolved));
    view->is_kept[id] =
        (may_guess && is_likely) || number_in_set(&history->used, name_of(resolution, id));
  }
}

bool is_missing(const LtoState *lto, const ResolvedSymbol *resolved) {
  return resolved->rank == RANK_HIDDEN_UNDEFINED ||
         (resolved->rank == RANK_UNDEFINED &&
          lto->host->must_be_defined(lto->host->format,
                                     interned_text(lto->lazy->interner, resolved->name)));
}
