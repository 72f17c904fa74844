// Keeps an edit to the working set from changing the joint part's symbol resolutions. The first
// half of this file compiles the set so that it shares fewer symbols, and the second keeps the
// joint part's symbols visible before they are needed.
#include "lto/driver/working_set.h"

// Returns an array indexed by symbol: whether a file has it as an undefined symbol. Only the files
// that `is_counted` marks are read, or all if that is NULL.
static const bool *find_references(const Resolution *resolution, const bool *is_counted) {
  bool *is_referenced = NEW_ARRAY(bool, resolution->symbol_limit);
  for (FileId id = 0; id < resolution->file_count; id++) {
    const LinkedFile *linked = &resolution->files[id];
    for (u32 i = 0; (!is_counted || is_counted[id]) && i < linked->file->global_count; i++)
      is_referenced[linked->symbols[i]] |= rank_of(linked->file, i) < RANK_SHARED;
  }
  return is_referenced;
}

// Inline functions
//
// Most edits to C++ change which inline functions and templates a file has. So a file in the set
// keeps only those that it has not inlined, and keeps them to itself.

typedef struct {
  Map optional; // The functions that the compiler may drop, since no other file relies on them.
  Map private;  // Those of them that no other module can see either.
} InlineFunctions;

// Returns the keys of the file's COMDATs that have a variable, or a function that another file
// calls without having a copy.
static Map find_required_comdats(const Resolution *resolution, const LinkedFile *linked) {
  const bool *is_referenced = find_references(resolution, NULL);
  Map required = {0};
  for (u32 i = 0; i < linked->file->global_count; i++) {
    const IrSymbol *symbol = &linked->file->ir->symbols.items[i];
    if (symbol->type != IR_FUNCTION || is_referenced[linked->symbols[i]] ||
        resolution->resolved[linked->symbols[i]].has_version)
      map_add(&required, symbol->comdat);
  }
  return required;
}

static InlineFunctions find_inline_functions(const LtoState *lto, FileId id) {
  const Resolution *resolution = lto->resolution;
  const LinkedFile *linked = &resolution->files[id];
  Map required = find_required_comdats(resolution, linked);
  u8 *exports = NEW_ARRAY(u8, resolution->symbol_limit);
  bool *has_exports = NEW_ARRAY(bool, resolution->file_count);
  InlineFunctions functions = {0};
  for (u32 i = 0; i < linked->file->global_count; i++) {
    const IrSymbol *symbol = &linked->file->ir->symbols.items[i];
    if (!symbol->comdat.size || map_get(&required, symbol->comdat))
      continue;
    FileId winner = resolution->resolved[linked->symbols[i]].file;
    if (!has_exports[winner])
      lto->host->find_exports(lto->host->format, resolution, winner, exports);
    has_exports[winner] = true;
    map_add(&functions.optional, symbol->name);
    if (exports[linked->symbols[i]] == EXPORT_NONE)
      map_add(&functions.private, symbol->name);
  }
  return functions;
}

// Compiling

typedef struct {
  WorkingFile *file;
  FileId id;
  InlineFunctions functions;
} Member;

typedef VEC(Member) Members;

static Members find_members(const LtoState *lto, IdList file_ids) {
  const WorkingSet *set = lto->working_set;
  FileId *ids = NEW_ARRAY(FileId, lto->lazy->file_count);
  EACH(id, file_ids)
    ids[lto->resolution->files[*id].lazy_file] = *id;
  Members members = {0};
  for (u32 i = 0; i < set->history.files.count; i++) {
    FileId id = ids[set->files[i].lazy_file];
    if (id && set->history.files.items[i].is_in_working_set)
      PUSH(&members, (Member){&set->files[i], id, find_inline_functions(lto, id)});
  }
  return members;
}

static AloneOptions options_for(const Member *member) {
  return (AloneOptions){.optional = &member->functions.optional};
}

static InputFiles compile_member(LtoState *lto, const Backend *backend, const Member *member) {
  const LtoHost *host = lto->host;
  InputFiles objects = objects_for(lto, backend, member->id, options_for(member));
  const char *suffix = format(".private.%u", member->file->lazy_file);
  EACH(object, objects) {
    if ((*object)->problem || !member->functions.optional.count)
      continue;
    Origin origin = (*object)->origin;
    origin.bytes =
        host->make_copies_private(host->format, *object, &member->functions.private, suffix);
    *object = adopt_object(lto, host->parse_machine_code(host->format, origin));
  }
  return objects;
}

bool compile_working_files(LtoState *lto, const Backend *backend, IdList file_ids) {
  Members members = lto->working_set ? find_members(lto, file_ids) : (Members){0};
  LtoRequests requests = {0};
  EACH(member, members)
    if (member->file->is_changed && !member->file->objects.count &&
        !file_at(lto, member->id)->ir->is_fat)
      PUSH(&requests, request_alone(lto, backend, member->id, options_for(member)));
  compile_ahead(lto->session, requests);
  EACH(member, members) {
    if (!member->file->objects.count)
      member->file->objects = compile_member(lto, backend, member);
    lto->lazy->files[member->file->lazy_file].replacements = member->file->objects;
  }
  return members.count;
}

// The joint part's symbols
//
// A symbol that the optimiser has made local cannot be used without optimising again. So a symbol
// stays visible once the set has used it, and the likeliest others are visible from the start.

static const IrSymbol *symbol_of_winner(const LtoState *lto, const ResolvedSymbol *resolved) {
  return &file_at(lto, resolved->file)->ir->symbols.items[resolved->global];
}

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
        set->uses_new_symbols |= !symbol_of_winner(lto, resolved)->comdat.size;
      }
  }
}

// The guess is that the set will next use what other files or modules use. Keeping every symbol
// from the start would also keep all the dead code. COMDATs are left out, as a file that uses one
// has its own copy.
void keep_for_working_set(BatchView *view) {
  if (!view->lto->working_set)
    return;
  const EditHistory *history = &view->lto->working_set->history;
  const Resolution *resolution = view->lto->resolution;
  const bool *is_referenced = find_references(resolution, view->is_inside);
  // A guess could keep alive some code that refers to an undefined symbol.
  bool may_guess = !history->removed.list.count;
  for (SymbolId id = 1; id < resolution->symbol_limit; id++) {
    const ResolvedSymbol *resolved = &resolution->resolved[id];
    if (!view->is_inside[resolved->file] || !is_defined_here(resolved))
      continue;
    bool is_likely = !symbol_of_winner(view->lto, resolved)->comdat.size &&
                     (history->keeps_all || is_referenced[id] || view->exports[id] != EXPORT_NONE);
    view->is_kept[id] =
        (may_guess && is_likely) || number_in_set(&history->used, name_of(resolution, id));
  }
}
