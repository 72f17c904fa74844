// Chooses the working set from the output's edit history, revises it if an attempt shows that it
// must, and completes the history for the next link.
//
// A change to the set costs a compilation of the joint part. So a file that has been left alone
// stays in the set until that must be done anyway.
#include "lto/driver/working_set.h"

#include "base/diagnostics.h"
#include "base/glob.h"
#include "base/parallel.h"
#include "lto/llvm/scan.h"
#include "lto/llvm_options.h"

#include <time.h>

// The set may have a quarter of the program's files, within these bounds.
enum { LEAST_LIMIT = 4, GREATEST_LIMIT = 32 };
// A file is idle after this many links with edits to other files, or this long without an edit.
enum { IDLE_LINKS = 16, IDLE_SECONDS = 24 * 60 * 60 };

// The files of the link

static const InputFile *ir_file_of(const LazyIndex *lazy, const WorkingFile *file) {
  return lazy->files[file->lazy_file].file;
}

typedef struct {
  const LazyIndex *lazy;
  const WorkingFile *files;
} FileHashing;

static void hash_file(void *context, u32 number) {
  const FileHashing *hashing = context;
  const WorkingFile *file = &hashing->files[number];
  file->history->contents = digest(ir_file_of(hashing->lazy, file)->ir->bytes, 0);
}

static void list_files(WorkingSet *set, const LtoState *lto) {
  FileHistory *histories = NEW_ARRAY(FileHistory, lto->resolution->file_count);
  EACH_FILE(linked, lto->resolution)
    if (linked->file->ir) {
      histories[set->files.count].name = file_name(linked->file);
      PUSH(&set->files,
           (WorkingFile){&histories[set->files.count], .lazy_file = linked->lazy_file});
    }
  set->history.files = (FileHistories){histories, .count = set->files.count};
  parallel_for(set->files.count, hash_file, &(FileHashing){lto->lazy, set->files.items});
}

// An archive may have several members of one name, so a name is numbered by its repeats.
static Text numbered_name(Map *counts, const char *name) {
  return text_of(format("%u %s", (*map_slot(counts, text_of(name)))++, name));
}

// Carries over what the previous link knew of each file. Returns how many are new or changed.
static u32 compare_files(WorkingSet *set, FileHistories before) {
  Map numbers = {0}, old_counts = {0}, new_counts = {0};
  EACH(file, before)
    *map_slot(&numbers, numbered_name(&old_counts, file->name)) = file - before.items + 1;
  u32 changed = 0;
  EACH(file, set->files) {
    u32 number = map_get(&numbers, numbered_name(&new_counts, file->history->name));
    Digest contents = file->history->contents;
    if (number)
      *file->history = before.items[number - 1];
    file->is_changed = !number || memcmp(&contents, &file->history->contents, sizeof contents) != 0;
    file->history->contents = contents;
    changed += file->is_changed;
  }
  return changed;
}

// Leaving the set

static u32 count_members(const WorkingSet *set) {
  u32 count = 0;
  EACH_MEMBER(file, set)
    count++;
  return count;
}

// Makes the link exact, and forgets what was kept visible for the set.
static void empty_set(WorkingSet *set, const char *why) {
  EACH(file, set->history.files)
    file->is_in_working_set = false;
  set->history.used = (StringSet){0};
  set->history.keeps_all = false;
  set->why_empty = why;
}

static void drop_idle_files(WorkingSet *set) {
  EACH(file, set->history.files)
    if (file->idle_links >= IDLE_LINKS || time(NULL) - file->changed_at >= IDLE_SECONDS)
      file->is_in_working_set = false;
}

static void drop_least_recent_file(WorkingSet *set) {
  FileHistory *oldest = NULL;
  EACH_MEMBER(file, set)
    if (!oldest || file->history->idle_links > oldest->idle_links)
      oldest = file->history;
  if (oldest)
    oldest->is_in_working_set = false;
}

// Joining the set

static bool tests_types(const LtoState *lto) {
  EACH_FILE(linked, lto->resolution)
    if (linked->file->ir && linked->file->ir->tests_types)
      return true;
  return false;
}

// CFI and whole-program devirtualisation must see every class, and every function whose address is
// taken. Any of LLVM's files may have one.
static const char *why_not_alone(const LtoState *lto, const WorkingFile *file,
                                 bool has_type_tests) {
  const IrModule *module = ir_file_of(lto->lazy, file)->ir;
  if (file->history->must_be_joint)
    return format("%s links only as part of the whole program", file->history->name);
  if (module->compiler != COMPILER_LLVM)
    return NULL;
  if (has_type_tests)
    return "CFI and devirtualisation need all the files together";
  // LLVM makes a whole program position-independent if the output needs that, but not one file.
  return lto->host->output_type != LDPO_EXEC && !scan_bitcode(module->bytes, false).is_pic
             ? format("%s was compiled with -fno-pic", file->history->name)
             : NULL;
}

// Returns NULL, or why one of the members could not stay.
static const char *drop_inseparable_files(WorkingSet *set, const LtoState *lto) {
  bool has_type_tests = tests_types(lto);
  const char *latest = NULL;
  EACH_MEMBER(file, set) {
    const char *why = why_not_alone(lto, file, has_type_tests);
    file->history->is_in_working_set = !why;
    latest = why ? why : latest;
  }
  return latest;
}

// Returns whether any of them was not in the set before.
static bool add_changed_files(WorkingSet *set, bool has_edits) {
  bool has_added = false;
  EACH(file, set->files) {
    FileHistory *history = file->history;
    history->idle_links = file->is_changed ? 0 : history->idle_links + has_edits;
    history->changed_at = file->is_changed ? time(NULL) : history->changed_at;
    has_added |= file->is_changed && !history->is_in_working_set;
    history->is_in_working_set |= file->is_changed;
  }
  return has_added;
}

static void empty_if_no_members(WorkingSet *set, const char *why) {
  if (!count_members(set))
    empty_set(set, why ? why : "no file has been edited lately");
}

static void apply_edits(WorkingSet *set, const LtoState *lto, u32 changed) {
  u32 limit = min(max(set->files.count / 4, LEAST_LIMIT), GREATEST_LIMIT);
  set->expects_hit = !add_changed_files(set, changed);
  if (!set->expects_hit && (changed > limit || 2 * changed > set->files.count)) {
    empty_set(set, "much of the program has changed");
    EACH(file, set->history.files)
      file->must_be_joint = false;
    return;
  }
  const char *why_dropped = drop_inseparable_files(set, lto);
  if (!set->expects_hit)
    drop_idle_files(set);
  while (count_members(set) > limit)
    drop_least_recent_file(set);
  empty_if_no_members(set, why_dropped);
}

static const char *why_no_working_set(const LtoState *lto) {
  if (!lto->session->cache)
    return "there is no cache";
  if (lto->host->output_type == LDPO_REL || ends_in_plugin(lto->host->options))
    return "the output is not a program or a library";
  if (first_match(lto->host->options->plugin_opt[COMPILER_LLVM], EMIT_INDEX_FILES))
    return "the link is to write an index for every module";
  return lto->host->has_device_code ? "the program has code for offloading" : NULL;
}

WorkingSet *choose_working_set(const LtoState *lto) {
  const LtoOptions *options = lto->host->options;
  if (!options->working_set)
    return NULL;
  lto->log->why_exact = why_no_working_set(lto);
  if (lto->log->why_exact)
    return NULL;
  WorkingSet *set = NEW(WorkingSet);
  load_edit_history(lto->session->cache, options->output, &set->history);
  FileHistories before = set->history.files;
  list_files(set, lto);
  if (before.count)
    apply_edits(set, lto, compare_files(set, before));
  else
    empty_set(set, "the cache has no earlier link to compare with");
  return set;
}

// Undefined symbols
//
// A working set must not cause an undefined symbol. It could in two ways. Some programs link only
// because LTO removes all the code that refers to one. And a definition that a file in the set has
// given up may be needed after all, for example by assembly.

// Returns the names to which the compiled code refers, and that nothing defines.
static StringSet find_undefined_in_objects(const LtoState *lto, Batches batches) {
  InputFiles objects = {0};
  EACH(batch, batches)
    EACH(object, batch->objects)
      PUSH(&objects, object->file);
  EACH_FILE(linked, lto->resolution)
    if (linked->file->is_from_ir)
      PUSH(&objects, linked->file);
  StringSet names = {0};
  EACH(object, objects)
    for (u32 i = 0; i < (*object)->global_count; i++)
      if (is_object_reference(rank_of(*object, i)) &&
          resolved_name(lto->resolution, (*object)->names[i])->rank < RANK_SHARED)
        add_to_set(&names, copy_text(interned_text(lto->lazy->interner, (*object)->names[i])));
  return names;
}

static StringSet find_removed_references(const LtoState *lto, const StringSet *undefined) {
  StringSet removed = {0};
  for (SymbolId id = 1; id < lto->resolution->symbol_limit; id++)
    if (is_missing(lto, &lto->resolution->resolved[id]) &&
        !number_in_set(undefined, name_of(lto->resolution, id)))
      add_to_set(&removed, copy_text(name_of(lto->resolution, id)));
  return removed;
}

// Returns an undefined symbol that an exact link would not have, or an empty name.
static Text find_symbol_lost_by_set(const WorkingSet *set, const LtoState *lto,
                                    const StringSet *undefined) {
  EACH(name, set->history.removed.list)
    if (number_in_set(undefined, text_of(*name)))
      return text_of(*name);
  EACH_MEMBER(file, set)
    EACH(symbol, ir_file_of(lto->lazy, file)->ir->symbols) {
      // The resolution also has the references of libraries that have joined the link since.
      SymbolId id = find_symbol(lto->resolution, symbol->name);
      if (symbol->kind != IR_UNDEFINED &&
          (number_in_set(undefined, symbol->name) ||
           (id && lto->resolution->resolved[id].rank < RANK_SHARED)))
        return symbol->name;
    }
  return text_of("");
}

// The blame goes to the files that have just changed, so that edits to the others stay cheap.
static void give_up_on_symbol(WorkingSet *set, Text name) {
  EACH_MEMBER(file, set)
    file->history->must_be_joint = file->is_changed;
  empty_set(set, format("it would leave %s undefined", demangle(name)));
}

// Settling

// The joint part must be compiled after all, which is the chance to change it for free.
static void revise_after_miss(WorkingSet *set) {
  set->expects_hit = false;
  set->history.keeps_all |= set->uses_new_symbols;
  drop_idle_files(set);
  empty_if_no_members(set, NULL);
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
  StringSet undefined = find_undefined_in_objects(lto, batches);
  Text lost = lto->working_set ? find_symbol_lost_by_set(set, lto, &undefined) : text_of("");
  if (lost.size)
    give_up_on_symbol(set, lost);
  if (why_uncached(batches)) {
    empty_set(set, why_uncached(batches));
    set->history.files.count = 0; // Then the next link is exact at its first attempt.
  }
  if (lto->working_set && set->why_empty)
    return false;

  if (set->why_empty)
    set->history.removed = find_removed_references(lto, &undefined);
  lto->session->history = &set->history;
  lto->log->why_exact = set->why_empty;
  EACH_MEMBER(file, set)
    PUSH(&lto->log->working_set, file->history->name);
  return true;
}
