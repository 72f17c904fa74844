// Compiles the files of the working set, in such a way that their COMDATs do not affect the joint
// part.
//
// Files that share a COMDAT depend on each other: the link takes the first copy, and that file must
// keep it for the rest. Most edits to C++ change which COMDATs a file has. So a file in the set
// drops the inline functions that it has inlined, and makes private copies of the others. A
// variable, such as a virtual table, must be unique, so the file borrows the joint part's.
#include "lto/builtins.h"
#include "lto/driver/working_set.h"
#include "lto/itanium.h"

// What the other files do with each symbol. The arrays are indexed by symbol.
typedef struct {
  bool *is_referenced; // Some file has it as an undefined symbol.
  bool *is_in_joint;   // Some file of the joint part has a COMDAT copy.
  u8 *exports;         // An ExportKind.
} SymbolUses;

static SymbolUses find_symbol_uses(const LtoState *lto) {
  const Resolution *resolution = lto->resolution;
  u32 limit = resolution->symbol_limit;
  SymbolUses uses = {NEW_ARRAY(bool, limit), NEW_ARRAY(bool, limit), NEW_ARRAY(u8, limit)};
  bool *is_member = NEW_ARRAY(bool, lto->lazy->file_count);
  EACH_MEMBER(file, lto->working_set)
    is_member[file->lazy_file] = true;
  for (FileId id = 0; id < resolution->file_count; id++) {
    const LinkedFile *linked = &resolution->files[id];
    const IrModule *module = linked->file->ir;
    if (module)
      lto->host->find_exports(lto->host->format, resolution, id, uses.exports);
    for (u32 i = 0; i < linked->file->global_count; i++) {
      uses.is_referenced[linked->symbols[i]] |= rank_of(linked->file, i) < RANK_SHARED;
      uses.is_in_joint[linked->symbols[i]] |=
          module && !is_member[linked->lazy_file] && module->symbols.items[i].comdat.size;
    }
  }
  return uses;
}

// Whether the link chooses among copies in IR, all of them alike. Otherwise the winner may be
// another definition altogether, such as a template's specialisation.
static bool is_won_by_copy(const LtoState *lto, SymbolId id) {
  const ResolvedSymbol *resolved = &lto->resolution->resolved[id];
  const IrModule *winner = file_at(lto, resolved->file)->ir;
  return winner && winner->symbols.items[resolved->global].comdat.size && !resolved->has_version;
}

// Returns the names of the functions that have static variables, among other strings. Such a
// variable may point into its function. The variable `n` of _Z5countv is _ZZ5countvE1n.
static Map find_owners_of_statics(const IrModule *module) {
  Map owners = {0};
  EACH(symbol, module->symbols) {
    Text rest = mangled_class(symbol->name, LOCAL_NAME_PREFIX);
    for (u32 size = 0; symbol->type == IR_VARIABLE && size < rest.size; size++)
      if (rest.data[size] == 'E')
        map_add(&owners, text_of(format("_Z%.*s", (int)size, rest.data)));
  }
  return owners;
}

// Assembly may add an entry to a table for each copy of its function.
static bool switches_sections(const IrModule *module) {
  StringList texts = list_llvm_assembly(module->bytes).of_functions;
  EACH(text, texts)
    if (strstr(*text, "section"))
      return true;
  return false;
}

// Returns the keys of the COMDATs that the compiler must neither drop nor make local.
static Map find_required_comdats(const LtoState *lto, const SymbolUses *uses,
                                 const LinkedFile *linked) {
  const IrModule *module = linked->file->ir;
  // Only LLVM makes a function local. It looks neither at assembly, nor at how the file uses a
  // virtual function.
  bool is_llvm = module->compiler == COMPILER_LLVM;
  bool requires_all = is_llvm && switches_sections(module);
  Map required = {0}, owners = is_llvm ? find_owners_of_statics(module) : (Map){0};
  for (u32 i = 0; i < linked->file->global_count; i++) {
    const IrSymbol *symbol = &module->symbols.items[i];
    if (requires_all || symbol->type != IR_FUNCTION || symbol->is_used ||
        uses->is_referenced[linked->symbols[i]] || !is_won_by_copy(lto, linked->symbols[i]) ||
        (symbol->has_unnamed_addr && map_get(&owners, symbol->name)))
      map_add(&required, symbol->comdat);
  }
  return required;
}

typedef struct {
  WorkingFile *file;
  FileId id;
  Map optional; // As in AloneOptions.
  ComdatPlan plan;
} Member;

typedef VEC(Member) Members;

static void plan_comdats(const LtoState *lto, const SymbolUses *uses, Member *member) {
  const LinkedFile *linked = &lto->resolution->files[member->id];
  Map required = find_required_comdats(lto, uses, linked);
  member->plan.suffix = format(".private.%u", linked->lazy_file);
  for (u32 i = 0; i < linked->file->global_count; i++) {
    const IrSymbol *symbol = &linked->file->ir->symbols.items[i];
    SymbolId id = linked->symbols[i];
    if (!symbol->comdat.size)
      continue;
    if (symbol->type == IR_VARIABLE && uses->is_in_joint[id] && is_won_by_copy(lto, id))
      map_add(&member->plan.borrowed, symbol->name);
    if (map_get(&required, symbol->comdat))
      continue;
    *map_slot(&member->optional, symbol->name) = LDPR_PREVAILING_DEF_IRONLY_EXP;
    if (uses->exports[id] == EXPORT_NONE)
      map_add(&member->plan.private, symbol->name);
  }
}

static bool is_defined_elsewhere(const LtoState *lto, const LinkedFile *linked, u32 global) {
  const LazyIndex *lazy = lto->lazy;
  for (u32 at = first_lazy_symbol(lazy, linked->file->names[global]); at;
       at = lazy->symbols[at].next)
    if (lazy->symbols[at].file != linked->lazy_file)
      return true;
  return lto->resolution->resolved[linked->symbols[global]].flags & DEFINED_BY_SHARED;
}

// A function that no other file mentions may be made local or dropped, as in an exact link. The
// joint part may yet call one unseen, as a built-in function or from assembly. That must not end up
// at some library's function of the same name.
static void plan_local_functions(const LtoState *lto, const StringSet *builtins, Member *member) {
  const LinkedFile *linked = &lto->resolution->files[member->id];
  // Such a call must extract its member even if it is dead, and only the compiled code shows it.
  if (may_call_builtin_in_archive(lto->lazy, linked->file->ir))
    return;
  BatchView view = view_from_batch(lto, (IdList){&member->id, .count = 1});
  for (u32 i = 0; i < linked->file->global_count; i++) {
    const IrSymbol *symbol = &linked->file->ir->symbols.items[i];
    if (symbol->kind == IR_DEFINED && symbol->type == IR_FUNCTION && !symbol->comdat.size &&
        resolution_at(&view, member->id, i) == LDPR_PREVAILING_DEF_IRONLY &&
        !number_in_set(builtins, symbol->name) && !is_defined_elsewhere(lto, linked, i))
      *map_slot(&member->optional, symbol->name) = LDPR_PREVAILING_DEF_IRONLY;
  }
}

static void plan_members(const LtoState *lto, Members members) {
  SymbolUses uses = find_symbol_uses(lto);
  StringSet builtins = {0};
  StringList names = list_builtins();
  EACH(name, names)
    add_to_set(&builtins, *name);
  // A member is seen here as in an exact link, with nothing kept for the set's sake.
  LtoState exact = *lto;
  exact.working_set = NULL;
  EACH(member, members) {
    plan_comdats(lto, &uses, member);
    plan_local_functions(&exact, &builtins, member);
  }
}

static Members find_members(const LtoState *lto, IdList file_ids) {
  FileId *ids = NEW_ARRAY(FileId, lto->lazy->file_count);
  EACH(id, file_ids)
    ids[lto->resolution->files[*id].lazy_file] = *id;
  Members members = {0};
  EACH_MEMBER(file, lto->working_set)
    if (ids[file->lazy_file])
      PUSH(&members, (Member){file, .id = ids[file->lazy_file]});
  if (members.count)
    plan_members(lto, members);
  return members;
}

static InputFiles unshare(LtoState *lto, InputFiles objects, const ComdatPlan *plan) {
  const LtoHost *host = lto->host;
  InputFiles unshared = {0};
  EACH(object, objects) {
    Origin origin = (*object)->origin;
    if (!(*object)->problem)
      origin.bytes = host->unshare_comdats(host->format, *object, plan);
    PUSH(&unshared, adopt_object(lto, host->parse_machine_code(host->format, origin)));
  }
  return unshared;
}

// A reference extracts an archive member or a library even if the compiler drops it.
static IdList list_strong_references(const InputFile *file) {
  IdList names = {0};
  for (u32 i = 0; i < file->global_count; i++)
    if (is_object_reference(rank_of(file, i)) && rank_of(file, i) != RANK_WEAK_UNDEFINED)
      PUSH(&names, file->names[i]);
  return names;
}

bool compile_working_files(LtoState *lto, const Backend *backend, IdList file_ids) {
  Members members = lto->working_set ? find_members(lto, file_ids) : (Members){0};
  LtoRequests requests = {0};
  EACH(member, members)
    if (member->file->is_changed && !member->file->objects.count &&
        !file_at(lto, member->id)->ir->is_fat)
      PUSH(&requests,
           request_alone(lto, backend, member->id, (AloneOptions){.optional = &member->optional}));
  compile_ahead(lto->session, requests);
  EACH(member, members) {
    WorkingFile *file = member->file;
    if (!file->objects.count)
      file->objects =
          objects_for(lto, backend, member->id, (AloneOptions){.optional = &member->optional});
    LazyFile *lazy_file = &lto->lazy->files[file->lazy_file];
    lazy_file->replacements = unshare(lto, file->objects, &member->plan);
    lazy_file->unlisted_references = list_strong_references(lazy_file->file);
  }
  return members.count;
}
