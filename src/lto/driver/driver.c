// The LTO driver's loop. Each round either compiles some files separately or compiles one batch,
// and then resolves symbols again if that has changed anything.
#include "lto/driver/driver.h"

#include "base/diagnostics.h"
#include "lto/driver/working_set.h"

static void resolve_again(LtoState *lto) {
  LinkedFiles files = lto->host->extract(lto->host->format);
  stop_on_errors();
  lto->resolution = lto->host->resolve(lto->host->format, files, NULL);
  stop_on_errors();
}

// Drops the batches that were compiled on assumptions that no longer hold.
static void drop_stale_batches(Batches *batches, const LtoState *lto) {
  u32 kept = 0;
  EACH(batch, *batches)
    if (revalidate_batch(batch, lto))
      batches->items[kept++] = *batch;
  batches->count = kept;
}

// The IR files of one compiler that are in no batch.
static IdList find_uncompiled(Batches batches, const Resolution *resolution) {
  bool *is_done = NEW_ARRAY(bool, resolution->file_count);
  EACH(batch, batches)
    EACH(id, batch->file_ids)
      is_done[*id] = true;
  IdList waiting = {0};
  for (Compiler compiler = 0; compiler < COMPILER_COUNT && !waiting.count; compiler++)
    for (FileId id = 0; id < resolution->file_count; id++) {
      const IrModule *module = resolution->files[id].file->ir;
      if (module && module->compiler == compiler && !is_done[id])
        PUSH(&waiting, id);
    }
  return waiting;
}

// References that the IR did not list

enum { WEAK = 1, STRONG };

static u8 strength_of(SymbolRank rank) { return rank == RANK_WEAK_UNDEFINED ? WEAK : STRONG; }

// Returns whether the reference was not known before.
static bool learn_reference(LtoState *lto, const Batch *batch, NameId name, SymbolRank rank) {
  u32 *known = map_slot(&lto->learned, interned_text(lto->lazy->interner, name));
  if (*known >= strength_of(rank))
    return false;
  *known = strength_of(rank);
  // Which of the batch's files made the reference is not certain. So if a plain object defines the
  // name, nothing is extracted for it: a member that came earlier would clash with that object.
  const ResolvedSymbol *resolved = resolved_name(lto->resolution, name);
  bool is_in_object = is_defined_here(resolved) && !file_at(lto, resolved->file)->origin.member;
  if (rank != RANK_WEAK_UNDEFINED && !is_in_object)
    PUSH(&lto->lazy->files[find_first_caller(lto->lazy, batch, name)].unlisted_references, name);
  return true;
}

// Returns an array indexed by name: the strongest reference to it that the compiled objects may
// have without weld having to extract again.
static const u8 *find_expected_references(const LtoState *lto, const Batch *batch) {
  u8 *expected = NEW_ARRAY(u8, interned_limit(lto->lazy->interner));
  const bool *is_inside = mark_files(lto, batch->file_ids);
  EACH(id, batch->file_ids) {
    const InputFile *file = file_at(lto, *id);
    for (u32 i = 0; i < file->global_count; i++) {
      const ResolvedSymbol *resolved = resolved_name(lto->resolution, file->names[i]);
      if (!is_defined_here(resolved) || !is_inside[resolved->file])
        expected[file->names[i]] = max(expected[file->names[i]], strength_of(rank_of(file, i)));
    }
  }
  EACH(object, batch->objects)
    for (u32 i = 0; i < object->file->global_count; i++)
      if (!is_object_reference(rank_of(object->file, i)))
        expected[object->file->names[i]] = STRONG;
  return expected;
}

// Looks in the objects for references that the IR did not list, or listed as weak, or whose
// definition the optimiser has dropped. Returns whether there are any new ones.
static bool learn_references(LtoState *lto, const Batch *batch) {
  const u8 *expected = find_expected_references(lto, batch);
  bool has_learned = false;
  EACH(object, batch->objects)
    for (u32 i = 0; i < object->file->global_count; i++) {
      SymbolRank rank = rank_of(object->file, i);
      if (expected[object->file->names[i]] < strength_of(rank))
        has_learned |= learn_reference(lto, batch, object->file->names[i], rank);
    }
  return has_learned;
}

// Takes in what only compiling the batch could show. That may make the batch stale.
static void learn_from_batch(LtoState *lto, const Backend *backend, Batch *batch) {
  if (learn_references(lto, batch)) {
    // A new reference may come from assembly, to a static that LTO has renamed or deleted. That
    // file must then be compiled separately: see statics.c.
    compile_separately(lto, backend, batch->file_ids);
    resolve_again(lto);
    if (!revalidate_batch(batch, lto))
      return;
  }
  if (restore_builtin_calls(lto, backend, batch))
    resolve_again(lto);
}

// Returns false if some file's constructors are in doubt. That file will be compiled separately.
static bool trace_constructors(LtoState *lto, Batch *batch) {
  const bool *in_doubt = lto->host->trace_constructors(lto->host->format, lto->resolution, batch);
  bool is_certain = true;
  for (u32 n = 0; n < batch->file_ids.count; n++)
    if (in_doubt[n]) {
      map_add(&lto->untraceable, key_of_lazy_file(batch->inputs[n].lazy_file));
      is_certain = false;
    }
  return is_certain;
}

static Batches compile_all(LtoState *lto) {
  Batches batches = {0};
  Backends backends = {0};
  for (;;) {
    drop_stale_batches(&batches, lto);
    IdList waiting = find_uncompiled(batches, lto->resolution);
    if (!waiting.count)
      return batches;
    const Backend *backend = choose_backend(&backends, lto, &waiting);
    if (compile_separately(lto, backend, waiting) || compile_working_files(lto, backend, waiting)) {
      resolve_again(lto);
      continue;
    }
    note_used_symbols(lto);
    Batch batch =
        compile_batch(lto, backend, waiting, lto->working_set && lto->working_set->expects_hit);
    if (lto->has_missed)
      return batches;
    if (!trace_constructors(lto, &batch))
      continue;
    PUSH(&batches, batch);
    learn_from_batch(lto, backend, &batches.items[batches.count - 1]);
  }
}

// Forgets all that an attempt has learned, so that it leaves no trace in the output of the next.
static void start_over(LtoState *lto) {
  for (u32 i = 0; i < lto->lazy->file_count; i++) {
    lto->lazy->files[i].replacements = (InputFiles){0};
    lto->lazy->files[i].unlisted_references = (IdList){0};
  }
  lto->learned = lto->untraceable = (Map){0};
  lto->has_missed = false;
  lto->log->separate_files.count = 0;
  lto->session->remarks.count = lto->session->llvm_batches = 0;
  resolve_again(lto);
}

// There are at most three attempts: from the cache, with a revised set, and exact.
static Batches compile_with_working_set(LtoState *lto, WorkingSet *set) {
  for (;; start_over(lto)) {
    lto->working_set = set->why_empty ? NULL : set;
    Batches batches = compile_all(lto);
    if (settle_working_set(set, lto, batches))
      return batches;
  }
}

// Joining the link

// Each object follows the IR file that it stands for. `new_ids` gets the new number of each file.
static LinkedFiles insert_objects(Batches batches, const Resolution *resolution, FileId *new_ids) {
  VEC(BatchObject *) *followers = allocate(sizeof *followers * resolution->file_count);
  EACH(batch, batches)
    EACH(object, batch->objects)
      PUSH(&followers[batch->file_ids.items[object->ir_number]], object);
  LinkedFiles files = {0};
  for (FileId id = 0; id < resolution->file_count; id++) {
    new_ids[id] = files.count;
    PUSH(&files, resolution->files[id]);
    EACH(object, followers[id]) {
      (*object)->file_id = files.count;
      PUSH(&files, (LinkedFile){(*object)->file, .is_compiled = true});
    }
  }
  return files;
}

static ConstructorEntries collect_constructors(Batches batches, const FileId *new_ids) {
  ConstructorEntries all = {0};
  EACH(batch, batches)
    EACH(entry, batch->constructors) {
      ConstructorEntry renumbered = *entry;
      renumbered.object = batch->objects.items[entry->object].file_id;
      renumbered.ir_file = new_ids[batch->file_ids.items[entry->ir_file]];
      PUSH(&all, renumbered);
    }
  return all;
}

LtoResult run_lto(const LtoHost *host, const Resolution *resolution, LazyIndex *lazy,
                  LtoSession *session, LtoLog *log) {
  LtoState lto = {
      .host = host, .lazy = lazy, .session = session, .log = log, .resolution = resolution};
  WorkingSet *set = choose_working_set(&lto);
  Batches batches = set ? compile_with_working_set(&lto, set) : compile_all(&lto);
  log->session = session;
  if (host->options->wants_remarks)
    EACH(batch, batches)
      log_definitions(log, &lto, batch->file_ids);
  FileId *new_ids = NEW_ARRAY(FileId, lto.resolution->file_count);
  LinkedFiles files = insert_objects(batches, lto.resolution, new_ids);
  return (LtoResult){host->resolve(host->format, files, lto.resolution),
                     collect_constructors(batches, new_ids)};
}
