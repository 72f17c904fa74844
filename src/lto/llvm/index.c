// Reads ThinLTO's summary indexes.
//
// LLVM numbers and orders an index's values by a hash table, and so differently in each run. The
// key therefore takes the summaries by GUID, sorted. It covers what the thin link decided for each,
// and leaves out their lists of calls and references, which the modules themselves determine.
#include "lto/llvm/index.h"

#include "base/file.h"
#include "base/parallel.h"
#include "lto/llvm/globals.h"

#include <stdlib.h>

// A module that the index lists.
typedef struct {
  u64 id;
  u32 module; // An index into `Modules.all`.
  Guids guids;
} ListedModule;

typedef struct {
  const Modules *modules;
  u32 own;
  bool has_profile;
  ModuleIndex *index;
  // `stable` does not depend on the numbering of values. `exact` covers the summary block as it is.
  KeyMaker stable, exact;
  Guids values; // Indexed by value ID.
  VEC(ListedModule) listed;
  u32 latest; // The place in `listed` of the latest summary's module.
  bool is_damaged;
} IndexReader;

static bool enters_all(void *context, u32 block) { return true; }

static void mix_record(KeyMaker *key, const BitRecord *record) {
  mix_number(key, (u64)record->block << 32 | record->code);
  mix_bytes(key, record->blob);
  mix_bytes(key, (Bytes){(const u8 *)record->operands.items, record->operands.count * sizeof(u64)});
}

// A file's name starts with the module's index. A job imports from modules in the order of their
// paths, and that is all that the key keeps of them, so that adding a file to a link changes no
// key.
static void note_module(IndexReader *reader, const BitRecord *record) {
  const char *path = characters(record, 1, UINT64_MAX);
  u64 module = strtoul(base_name(path), NULL, 10), count = reader->listed.count;
  if (module >= reader->modules->all.count ||
      !equal(path, reader->modules->all.items[module].input->disk_path) ||
      (count && module <= reader->listed.items[count - 1].module)) {
    reader->is_damaged = true;
    return;
  }
  PUSH(&reader->listed, (ListedModule){.id = operand(record, 0), .module = module});
  mix_number(&reader->stable, module == reader->own);
  if (module == reader->own)
    reader->index->own_id = operand(record, 0);
}

// Later versions of LLVM split the GUID into two operands.
static void note_guid(IndexReader *reader, const BitRecord *record) {
  u64 id = operand(record, 0);
  reader->is_damaged |= id > 8 * reader->index->file.size;
  if (reader->is_damaged)
    return;
  while (reader->values.count <= id)
    PUSH(&reader->values, 0);
  reader->index->splits_guids = record->operands.count > 2;
  reader->values.items[id] = reader->index->splits_guids
                                 ? operand(record, 1) << 32 | operand(record, 2)
                                 : operand(record, 1);
}

// The summaries of a module come together, so the search seldom takes more than a step.
static ListedModule *find_listed(IndexReader *reader, u64 id) {
  for (u32 left = reader->listed.count; left; left--) {
    if (reader->listed.items[reader->latest].id == id)
      return &reader->listed.items[reader->latest];
    reader->latest = (reader->latest + 1) % reader->listed.count;
  }
  return NULL;
}

static void note_summary(IndexReader *reader, const BitRecord *record) {
  Summary summary = {.code = record->code};
  u32 count = record->code == FS_COMBINED_ALIAS                 ? 3
              : record->code == FS_COMBINED_GLOBALVAR_INIT_REFS ? 4
                                                                : 6;
  for (u32 i = 0; i < count; i++)
    summary.fields[i] = operand(record, i);
  ListedModule *listed = find_listed(reader, summary.fields[SUMMARY_MODULE]);
  if (!listed || summary.fields[SUMMARY_GUID] >= reader->values.count) {
    reader->index->has_unknown_records = true;
    return;
  }
  summary.fields[SUMMARY_GUID] = reader->values.items[summary.fields[SUMMARY_GUID]];
  summary.fields[SUMMARY_MODULE] = listed - reader->listed.items;
  PUSH(&listed->guids, summary.fields[SUMMARY_GUID]);
  PUSH(&reader->index->summaries, summary);
}

static bool is_summary(u32 code) {
  return (code >= FS_COMBINED && code <= FS_COMBINED_GLOBALVAR_INIT_REFS) ||
         code == FS_COMBINED_ALIAS;
}

static void read_summary_record(IndexReader *reader, const BitRecord *record) {
  u32 code = record->code;
  // The program's count of basic blocks changes with most edits, and matters only with a profile.
  if (code == FS_BLOCK_COUNT && !reader->has_profile)
    return;
  mix_record(&reader->exact, record);
  if (code == FS_VERSION)
    reader->index->version = operand(record, 0);
  if (code == FS_VALUE_GUID)
    note_guid(reader, record);
  else if (is_summary(code))
    note_summary(reader, record);
  else if (code == FS_VERSION || code == FS_FLAGS || code == FS_BLOCK_COUNT)
    mix_record(&reader->stable, record);
  else
    reader->index->has_unknown_records |= code != FS_COMBINED_ORIGINAL_NAME;
}

static bool read_record(void *context, const BitRecord *record) {
  IndexReader *reader = context;
  if (record->block == GLOBALVAL_SUMMARY_BLOCK_ID)
    read_summary_record(reader, record);
  else if (record->block == MODULE_STRTAB_BLOCK_ID && record->code == MST_CODE_ENTRY &&
           record->operands.count)
    note_module(reader, record);
  else
    mix_record(&reader->stable, record);
  return true;
}

static int compare_summaries(const void *a, const void *b) { return memcmp(a, b, sizeof(Summary)); }

static Key finish_index_key(IndexReader *reader) {
  ModuleIndex *index = reader->index;
  if (index->summaries.count)
    qsort(index->summaries.items, index->summaries.count, sizeof(Summary), compare_summaries);
  mix_bytes(&reader->stable,
            (Bytes){(const u8 *)index->summaries.items, index->summaries.count * sizeof(Summary)});
  // Unknown records may refer to the IDs of values and modules, so the numbering then matters.
  if (index->has_unknown_records) {
    mix_key(&reader->stable, finish_key(&reader->exact));
    EACH(listed, reader->listed)
      mix_number(&reader->stable, listed->id);
  }
  return finish_key(&reader->stable);
}

typedef struct {
  const Modules *modules;
  bool has_profile;
  ModuleIndex *indexes;
} IndexesReader;

static void read_index(void *context, u32 number) {
  const IndexesReader *all = context;
  const Module *module = &all->modules->all.items[number];
  ModuleIndex *index = &all->indexes[number];
  if (!module->facts.has_thin || read_file(index_path(module->input->disk_path), &index->file))
    return;
  IndexReader reader = {all->modules,
                        number,
                        all->has_profile,
                        index,
                        .stable = start_key("index"),
                        .exact = start_key("index")};
  index->is_readable =
      index->file.size &&
      walk_bitstream(index->file, (BitVisitor){enters_all, read_record, &reader}) &&
      !reader.is_damaged;
  index->key = finish_index_key(&reader);
  index->value_count = reader.values.count;
  EACH(listed, reader.listed)
    if (listed->module != number)
      PUSH(&index->imports, (Import){listed->module, make_guid_set(listed->guids)});
}

const ModuleIndex *read_indexes(const Modules *modules, bool has_profile) {
  IndexesReader reader = {modules, has_profile, NEW_ARRAY(ModuleIndex, modules->all.count)};
  parallel_for(modules->all.count, read_index, &reader);
  return reader.indexes;
}
