// Chooses the working set from the output's edit history, revises it if an attempt shows that it
// must, and records the history for the next link.
//
// A change to the set costs a compilation of the joint part. So a file that has been left alone
// stays in the set until that must be done anyway.
#include "lto/driver/working_set.h"

#include "base/diagnostics.h"
#include "base/parallel.h"

#include <time.h>

// The set may have a quarter of the program's files, within these bounds.
enum { LEAST_LIMIT = 4, GREATEST_LIMIT = 32 };
// A file is idle after this many links with edits to other files, or this long without an edit.
enum { IDLE_LINKS = 16, IDLE_SECONDS = 24 * 60 * 60 };

// The files of the link

typedef struct {
  const LazyIndex *lazy;
  WorkingSet *set;
} FileHashing;

static const IrModule *module_of(const LazyIndex *lazy, const WorkingSet *set, u32 number) {
  return lazy->files[set->files[number].lazy_file].file->ir;
}

static void hash_file(void *context, u32 number) {
  const FileHashing *hashing = context;
  hashing->set->history.files.items[number].contents =
      digest(module_of(hashing->lazy, hashing->set, number)->bytes, 0);
}

static void list_files(WorkingSet *set, const LtoState *lto) {
  set->files = NEW_ARRAY(WorkingFile, lto->resolution->file_count);
  set->history.files = (typeof(set->history.files)){0};
  EACH_FILE(linked, lto->resolution)
    if (linked->file->ir) {
      set->files[set->history.files.count].lazy_file = linked->lazy_file;
      PUSH(&set->history.files, (FileHistory){.name = file_name(linked->file)});
    }
  parallel_for(set->history.files.count, hash_file, &(FileHashing){lto->lazy, set});
}

// An archive may have several members of one name, so a name is numbered by its repeats.
static Text numbered_name(Map *counts, const char *name) {
  return text_of(format("%u %s", (*map_slot(counts, text_of(name)))++, name));
}

// Carries over what the previous link knew of each file. Returns the files that are new or changed.
static IdList compare_files(EditHistory *now, const EditHistory *before) {
  Map numbers = {0}, old_counts = {0}, new_counts = {0};
  EACH(file, before->files)
    *map_slot(&numbers, numbered_name(&old_counts, file->name)) = file - before->files.items + 1;
  IdList changed = {0};
  EACH(file, now->files) {
    u32 number = map_get(&numbers, numbered_name(&new_counts, file->name));
    Digest contents = file->contents;
    if (number)
      *file = before->files.items[number - 1];
    if (!number || memcmp(&contents, &file->contents, sizeof contents) != 0)
      PUSH(&changed, file - now->files.items);
    file->contents = contents;
  }
  return changed;
}

// Joining and leaving

static u32 count_members(const WorkingSet *set) {
  u32 count = 0;
  EACH(file, set->history.files)
    count += file->is_in_working_set;
  return count;
}

static u32 size_limit(const WorkingSet *set) {
  u32 count = set->history.files.count;
  return min(count - 1, min(max(count / 4, LEAST_LIMIT), GREATEST_LIMIT));
}

static void empty_set(WorkingSet *set, const char *why) {
  EACH(file, set->history.files)
    file->is_in_working_set = false;
  set->history.used = (StringSet){0};
  set->history.keeps_all = false;
  set->why_exact = why;
}

static void drop_idle_files(WorkingSet *set) {
  EACH(file, set->history.files)
    if (file->idle_links >= IDLE_LINKS || time(NULL) - file->changed_at >= IDLE_SECONDS)
      file->is_in_working_set = false;
  if (!count_members(set))
    empty_set(set, "no file has been edited lately");
}

static void drop_least_recent_file(WorkingSet *set) {
  FileHistory *oldest = NULL;
  EACH(file, set->history.files)
    if (file->is_in_working_set && (!oldest || file->idle_links > oldest->idle_links))
      oldest = file;
  if (oldest)
    oldest->is_in_working_set = false;
}

// CFI and whole-program devirtualisation must see every class, and every function whose address is
// taken. Any of LLVM's files may have one.
static bool needs_all_bitcode(const LtoState *lto) {
  EACH_FILE(linked, lto->resolution)
    if (linked->file->ir && linked->file->ir->tests_types)
      return true;
  return false;
}

// Returns how many files have joined the set.
static u32 add_changed_files(WorkingSet *set, const LtoState *lto, IdList changed) {
  bool bitcode_stays = needs_all_bitcode(lto);
  EACH(file, set->history.files)
    file->idle_links += changed.count && file->is_in_working_set;
  u32 added = 0;
  EACH(number, changed) {
    FileHistory *file = &set->history.files.items[*number];
    added += !file->is_in_working_set;
    file->is_in_working_set = true;
    set->files[*number].is_changed = true;
    file->idle_links = 0;
    file->changed_at = time(NULL);
  }
  for (u32 i = 0; bitcode_stays && i < set->history.files.count; i++)
    if (module_of(lto->lazy, set, i)->compiler == COMPILER_LLVM)
      set->history.files.items[i].is_in_working_set = false;
  if (!count_members(set))
    empty_set(set, bitcode_stays && changed.count
                       ? "CFI and devirtualisation need all the files together"
                       : "no file has been edited lately");
  return added;
}

static bool is_much(const WorkingSet *set, u32 count) {
  return count > size_limit(set) || 2 * count > set->history.files.count;
}

static void apply_edits(WorkingSet *set, const LtoState *lto, IdList changed) {
  u32 added = add_changed_files(set, lto, changed);
  if (set->why_exact)
    return;
  if (added && is_much(set, changed.count)) {
    empty_set(set, "much of the program has changed");
    return;
  }
  if (added)
    drop_idle_files(set);
  while (count_members(set) > size_limit(set))
    drop_least_recent_file(set);
  if (!count_members(set))
    empty_set(set, "the program has only one file of IR");
  set->expects_hit = !added;
}

// Undefined symbols
//
// Some programs link only because LTO removes all the code that refers to an undefined symbol. With
// a working set that code may stay, and such a link must then be exact.

static void add_missing_symbols(StringSet *names, const LtoState *lto, const InputFile *file) {
  for (u32 i = 0; i < file->global_count; i++) {
    Text name = interned_text(lto->lazy->interner, file->names[i]);
    if (is_object_reference(rank_of(file, i)) && rank_of(file, i) != RANK_WEAK_UNDEFINED &&
        resolved_name(lto->resolution, file->names[i])->rank < RANK_SHARED &&
        lto->host->must_be_defined(lto->host->format, name))
      add_to_set(names, copy_text(name));
  }
}

static StringSet find_missing_in_ir(const WorkingSet *set, const LtoState *lto, bool only_joint) {
  StringSet names = {0};
  for (u32 i = 0; i < set->history.files.count; i++)
    if (!only_joint || !set->history.files.items[i].is_in_working_set)
      add_missing_symbols(&names, lto, lto->lazy->files[set->files[i].lazy_file].file);
  return names;
}

static StringSet find_missing_in_objects(const LtoState *lto, Batches batches) {
  StringSet names = {0};
  EACH(batch, batches)
    EACH(object, batch->objects)
      add_missing_symbols(&names, lto, object->file);
  EACH_FILE(linked, lto->resolution)
    if (linked->file->is_from_ir)
      add_missing_symbols(&names, lto, linked->file);
  return names;
}

// Only an exact link can show whether the joint part needs a symbol that has gone missing. The
// working set's own new references are most likely mistakes, and are reported without that wait.
static void check_joint_references(WorkingSet *set, const LtoState *lto) {
  StringList missing = find_missing_in_ir(set, lto, true).list;
  EACH(name, missing)
    if (!number_in_set(&set->history.removed, text_of(*name)) &&
        !number_in_set(&set->history.left, text_of(*name)))
      set->why_exact = format("%s is newly undefined", demangle(text_of(*name)));
}

static void check_removed_references(WorkingSet *set, const LtoState *lto, Batches batches) {
  StringList missing = find_missing_in_objects(lto, batches).list;
  EACH(name, missing)
    if (number_in_set(&set->history.removed, text_of(*name)))
      set->why_exact =
          format("only the whole program shows that %s is not needed", demangle(text_of(*name)));
}

static void note_undefined_symbols(WorkingSet *set, const LtoState *lto, Batches batches) {
  set->history.left = find_missing_in_objects(lto, batches);
  set->history.removed = (StringSet){0};
  StringList missing = find_missing_in_ir(set, lto, false).list;
  EACH(name, missing)
    if (!number_in_set(&set->history.left, text_of(*name)))
      add_to_set(&set->history.removed, *name);
}

// The whole

static const char *why_no_working_set(const LtoState *lto) {
  if (!lto->session->cache)
    return "there is no cache";
  if (lto->host->output_type == LDPO_REL || ends_in_plugin(lto->host->options))
    return "the output is not a program or a library";
  return lto->host->has_device_code ? "the program has code for offloading" : NULL;
}

WorkingSet *choose_working_set(const LtoState *lto) {
  const LtoOptions *options = lto->host->options;
  if (!options->working_set || (lto->log->why_exact = why_no_working_set(lto)))
    return NULL;
  EditHistory before = {0};
  load_edit_history(lto->session->cache, options->output, &before);
  WorkingSet *set = NEW(WorkingSet);
  set->history = before;
  list_files(set, lto);
  if (before.files.count)
    apply_edits(set, lto, compare_files(&set->history, &before));
  else
    set->why_exact = "the cache has no earlier link to compare with";
  if (!set->why_exact)
    check_joint_references(set, lto);
  return set;
}

// The joint part must be compiled after all, which is the chance to change it for free. If the
// cause is a symbol that weld did not expect the set to use, it is the last such miss.
static void revise_after_miss(WorkingSet *set) {
  set->expects_hit = false;
  set->history.keeps_all |= set->uses_new_symbols;
  drop_idle_files(set);
}

static const char *why_uncached(Batches batches) {
  EACH(batch, batches)
    if (batch->why_uncached)
      return batch->why_uncached;
  return NULL;
}

bool settle_working_set(WorkingSet *set, const LtoState *lto, Batches batches) {
  if (lto->has_missed) {
    revise_after_miss(set);
    return false;
  }
  // Without a history the next link is exact too, and does not spend an attempt on learning this.
  if (why_uncached(batches)) {
    set->history = (EditHistory){0};
    set->why_exact = why_uncached(batches);
  }
  if (lto->working_set && !set->why_exact)
    check_removed_references(set, lto, batches);
  if (lto->working_set && set->why_exact)
    return false;
  if (set->why_exact)
    note_undefined_symbols(set, lto, batches);
  store_edit_history(lto->session->cache, lto->host->options->output, &set->history);
  lto->log->why_exact = set->why_exact;
  EACH(file, set->history.files)
    if (file->is_in_working_set && !set->why_exact)
      PUSH(&lto->log->working_set, file->name);
  return true;
}
