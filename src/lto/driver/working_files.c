// Keeps an edit to the working set from changing the joint part's symbol resolutions. The first
// half of this file compiles the set so that it shares fewer symbols, and the second keeps the
// joint part's symbols visible before they are needed.
#include "lto/driver/working_set.h"

// Inline functions
//
// Most edits to C++ change which inline functions and templates a file has. So a file in the set
// keeps only those that it has not inlined, and keeps them to itself.

typedef struct {
  Map optional; // The functions that the compiler may drop, since no other file relies on them.
  Map private;  // Those of them that no other module can see either.
} InlineFunctions;

static InlineFunctions find_inline_functions(const LtoState *lto, FileId id) {
  enum { RELIED_ON = STRONGLY_REFERENCED | REFERENCED_BY_SHARED | SEEN_ON_COMMAND_LINE };
  const Resolution *resolution = lto->resolution;
  const LinkedFile *linked = &resolution->files[id];
  u8 *exports = NEW_ARRAY(u8, resolution->symbol_limit);
  bool *has_exports = NEW_ARRAY(bool, resolution->file_count);
  InlineFunctions functions = {0};
  for (u32 i = 0; i < linked->file->global_count; i++) {
    const IrSymbol *symbol = &linked->file->ir->symbols.items[i];
    const ResolvedSymbol *resolved = &resolution->resolved[linked->symbols[i]];
    if (symbol->kind != IR_DEFINED || symbol->type != IR_FUNCTION || !symbol->comdat.size ||
        resolved->flags & RELIED_ON || resolved->has_version)
      continue;
    if (!has_exports[resolved->file])
      lto->host->find_exports(lto->host->format, resolution, resolved->file, exports);
    has_exports[resolved->file] = true;
    map_add(&functions.optional, symbol->name);
    if (exports[linked->symbols[i]] == EXPORT_NONE)
      map_add(&functions.private, symbol->name);
  }
  return functions;
}

static InputFiles compile_working_file(LtoState *lto, const Backend *backend, FileId id) {
  const LtoHost *host = lto->host;
  InlineFunctions functions = find_inline_functions(lto, id);
  InputFiles objects =
      objects_for(lto, backend, id, (AloneOptions){.optional = &functions.optional});
  const char *suffix = format(".private.%u", lto->resolution->files[id].lazy_file);
  EACH(object, objects) {
    if ((*object)->problem || !functions.private.count)
      continue;
    Origin origin = (*object)->origin;
    origin.bytes = host->make_copies_private(host->format, *object, &functions.private, suffix);
    *object = adopt_object(lto, host->parse_machine_code(host->format, origin));
  }
  return objects;
}

bool compile_working_files(LtoState *lto, const Backend *backend, IdList file_ids) {
  const WorkingSet *set = lto->working_set;
  if (!set)
    return false;
  FileId *ids = NEW_ARRAY(FileId, lto->lazy->file_count);
  EACH(id, file_ids)
    ids[lto->resolution->files[*id].lazy_file] = *id;
  bool has_replaced = false;
  for (u32 i = 0; i < set->history.files.count; i++) {
    WorkingFile *file = &set->files[i];
    if (!set->history.files.items[i].is_in_working_set || !ids[file->lazy_file])
      continue;
    if (!file->objects.count)
      file->objects = compile_working_file(lto, backend, ids[file->lazy_file]);
    lto->lazy->files[file->lazy_file].replacements = file->objects;
    has_replaced = true;
  }
  return has_replaced;
}

// The joint part's symbols
//
// A symbol that the optimiser has made local cannot be used without optimising again. So a symbol
// stays visible once the set has used it, and the likeliest others are visible from the start.

void note_used_symbols(const LtoState *lto) {
  WorkingSet *set = lto->working_set;
  for (u32 n = 0; set && n < set->history.files.count; n++) {
    if (!set->history.files.items[n].is_in_working_set)
      continue;
    EACH(object, lto->lazy->files[set->files[n].lazy_file].replacements)
      for (u32 i = 0; i < (*object)->global_count; i++) {
        SymbolId id = symbol_named(lto->resolution, (*object)->names[i]);
        const ResolvedSymbol *resolved = &lto->resolution->resolved[id];
        Text name = name_of(lto->resolution, id);
        if (!is_defined_here(resolved) || !file_at(lto, resolved->file)->ir ||
            number_in_set(&set->history.used, name))
          continue;
        add_to_set(&set->history.used, copy_text(name));
        set->uses_new_symbols = true;
      }
  }
}

// Returns an array indexed by symbol: whether some file of the batch refers to it.
static const bool *find_references(const BatchView *view) {
  const Resolution *resolution = view->lto->resolution;
  bool *is_referenced = NEW_ARRAY(bool, resolution->symbol_limit);
  for (FileId id = 0; id < resolution->file_count; id++) {
    const LinkedFile *linked = &resolution->files[id];
    for (u32 i = 0; view->is_inside[id] && i < linked->file->global_count; i++)
      is_referenced[linked->symbols[i]] |= is_object_reference(rank_of(linked->file, i));
  }
  return is_referenced;
}

// The guess is that the set will next use what other files or modules use. Keeping every symbol
// from the start would also keep all the dead code. COMDATs are left out, as a file that uses one
// has its own copy.
void keep_for_working_set(BatchView *view) {
  if (!view->lto->working_set)
    return;
  const EditHistory *history = &view->lto->working_set->history;
  const Resolution *resolution = view->lto->resolution;
  const bool *is_referenced = find_references(view);
  // A guess could keep alive some code that refers to an undefined symbol.
  bool may_guess = !history->removed.list.count;
  for (SymbolId id = 1; id < resolution->symbol_limit; id++) {
    const ResolvedSymbol *resolved = &resolution->resolved[id];
    if (!view->is_inside[resolved->file] || !is_defined_here(resolved))
      continue;
    const IrModule *module = file_at(view->lto, resolved->file)->ir;
    bool is_likely = !module->symbols.items[resolved->global].comdat.size &&
                     (history->keeps_all || is_referenced[id] || view->exports[id] != EXPORT_NONE);
    view->is_kept[id] =
        (may_guess && is_likely) || number_in_set(&history->used, name_of(resolution, id));
  }
}
