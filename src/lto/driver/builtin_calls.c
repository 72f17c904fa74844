// Calls to built-in functions such as `strlen`, which extract archive members as any call does.
//
// IR does not list these calls. The compiled objects show only those that LTO has left, and not
// which file they were in. That matters where an archive has its own `strlen` or `malloc`.
//
// A file may mention a built-in function and yet not call it. The only way to tell is to compile
// the file by itself. That is slow, so weld does it only if the call would extract a member that
// changes what the program does.
#include "base/parallel.h"
#include "lto/builtins.h"
#include "lto/driver/state.h"

typedef struct {
  const LazyIndex *lazy;
  const Batch *batch;
  Map names;        // The functions to look for, each with its NameId.
  IdList *mentions; // For each IR file of the batch: those of the names that it mentions.
} BuiltinSearch;

typedef struct {
  const Map *names;
  IdList *found;
} MentionFilter;

static void add_mention(void *context, Text name) {
  const MentionFilter *filter = context;
  if (map_get(filter->names, name))
    PUSH(filter->found, map_get(filter->names, name));
}

static void read_mentions(void *context, u32 position) {
  const BuiltinSearch *search = context;
  const InputFile *file = search->lazy->files[search->batch->inputs[position].lazy_file].file;
  visit_builtins(file->ir, add_mention,
                 &(MentionFilter){&search->names, &search->mentions[position]});
}

static const IdList *find_mentions(const LazyIndex *lazy, const Batch *batch, Map names) {
  BuiltinSearch search = {lazy, batch, names, NEW_ARRAY(IdList, batch->file_ids.count)};
  if (names.count)
    parallel_for(batch->file_ids.count, read_mentions, &search);
  return search.mentions;
}

// Whether an archive member defines the name. Only the lazy files below `limit` count, and not
// those that `is_taken` marks. That array may be NULL.
static bool is_in_member(const LazyIndex *lazy, NameId name, u32 limit, const bool *is_taken) {
  for (u32 at = first_lazy_symbol(lazy, name); at; at = lazy->symbols[at].next) {
    u32 file = lazy->symbols[at].file;
    if (file < limit && !(is_taken && is_taken[file]) &&
        source_at(lazy, lazy->files[file].source)->kind != SOURCE_SHARED)
      return true;
  }
  return false;
}

typedef struct {
  const LazyIndex *lazy;
  bool has_found;
} MemberSearch;

static void check_mention(void *context, Text name) {
  MemberSearch *search = context;
  const LazyIndex *lazy = search->lazy;
  NameId id = find_interned(lazy->interner, name);
  search->has_found |= id && is_in_member(lazy, id, lazy->file_count, NULL);
}

bool may_call_builtin_in_archive(const LazyIndex *lazy, const IrModule *module) {
  MemberSearch search = {.lazy = lazy};
  visit_builtins(module, check_mention, &search);
  return search.has_found;
}

// Which file made the call matters only if an archive among the batch's files defines the name.
u32 find_first_caller(const LazyIndex *lazy, const Batch *batch, NameId name) {
  u32 last = 0;
  for (u32 n = 0; n < batch->file_ids.count; n++)
    last = max(last, batch->inputs[n].lazy_file);
  Map names = {0};
  if (is_in_member(lazy, name, last, NULL))
    *map_slot(&names, interned_text(lazy->interner, name)) = name;
  const IdList *mentions = find_mentions(lazy, batch, names);
  for (u32 n = 0; n < batch->file_ids.count; n++)
    if (mentions[n].count)
      return batch->inputs[n].lazy_file;
  return batch->inputs[0].lazy_file;
}

static Map find_untaken_builtins(const LazyIndex *lazy, const bool *is_taken) {
  Map untaken = {0};
  StringList builtins = list_builtins();
  EACH(builtin, builtins) {
    NameId name = find_interned(lazy->interner, text_of(*builtin));
    if (name && is_in_member(lazy, name, lazy->file_count, is_taken))
      *map_slot(&untaken, text_of(*builtin)) = name;
  }
  return untaken;
}

static IdList *unlisted_references_at(LtoState *lto, const Batch *batch, u32 position) {
  return &lto->lazy->files[batch->inputs[position].lazy_file].unlisted_references;
}

// Runs extraction as if each mention were a call, and looks at the members that this adds.
static bool try_extraction_with(LtoState *lto, const Batch *batch, const IdList *mentions,
                                const bool *is_taken) {
  const LtoHost *host = lto->host;
  u32 added = 0, known = lto->lazy->file_count;
  for (u32 n = 0; n < batch->file_ids.count; n++) {
    EACH(name, mentions[n])
      PUSH(unlisted_references_at(lto, batch, n), *name);
    added += mentions[n].count;
  }
  LinkedFiles files = added ? host->extract(host->format) : (LinkedFiles){0};
  for (u32 n = 0; n < batch->file_ids.count; n++)
    unlisted_references_at(lto, batch, n)->count -= mentions[n].count;
  EACH(linked, files)
    if (linked->wanted_for && (linked->lazy_file >= known || !is_taken[linked->lazy_file]) &&
        (linked->file->ir || host->is_noticeable(host->format, lto->resolution, linked->file)))
      return true;
  return false;
}

static bool add_calls(IdList *references, InputFiles objects, const Map *names,
                      const Interner *interner) {
  u32 before = references->count;
  EACH(object, objects)
    for (u32 i = 0; i < (*object)->global_count; i++)
      if (rank_of(*object, i) == RANK_UNDEFINED &&
          map_get(names, interned_text(interner, (*object)->names[i])))
        PUSH(references, (*object)->names[i]);
  return references->count > before;
}

bool restore_builtin_calls(LtoState *lto, const Backend *backend, const Batch *batch) {
  bool *is_taken = NEW_ARRAY(bool, lto->lazy->file_count), has_added = false;
  EACH_FILE(linked, lto->resolution)
    is_taken[linked->lazy_file] |= !linked->is_indirect;
  Map names = find_untaken_builtins(lto->lazy, is_taken);
  const IdList *mentions = find_mentions(lto->lazy, batch, names);
  if (!try_extraction_with(lto, batch, mentions, is_taken))
    return false;
  for (u32 n = 0; n < batch->file_ids.count; n++)
    if (mentions[n].count) {
      InputFiles objects =
          compile_alone(lto, backend, batch->file_ids.items[n], (AloneOptions){.is_quiet = true});
      has_added |=
          add_calls(unlisted_references_at(lto, batch, n), objects, &names, lto->lazy->interner);
    }
  return has_added;
}
