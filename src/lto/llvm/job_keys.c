// Makes the keys of ThinLTO's jobs.
//
// Many jobs import from the same module, so the work goes by that source, which is read once for
// all of them. Its digests are kept in a record of the cache, so that a relink of a large program
// reads only the sources that an edit has affected.
#include "lto/llvm/job_keys.h"

#include "base/parallel.h"
#include "lto/llvm/imports.h"

// A module, as something to import from.
typedef struct {
  Key contents;
  Key whole;          // Covers all that any job could import.
  ImportLists lists;  // One for each importer, in the order of the modules.
  Key *digests;       // One for each list, or NULL if `whole` stands in for them all.
  Key unsaved_record; // Where to store the digests, or zero.
  u32 used;           // How many of the digests have gone into the keys of jobs.
} Source;

typedef struct {
  Cache *cache;
  ThinLink link;
  Source *sources; // Indexed by module.
  bool tests_types;
  ImportHasher *hashers[MOST_THREADS];
} KeyPlanner;

// LLVM upgrades the IR of an earlier version as it reads it, and may look at the whole module to do
// so. CFI and devirtualisation change a job's code for reasons that are in no imported function.
static bool can_digest(const KeyPlanner *planner, const IrModule *module) {
  const Backend *backend = planner->link.modules->request.backend;
  return !planner->tests_types && !module->vendor && !backend->vendor &&
         module->version == backend->version && module->version >= OLDEST_LAYOUT_VERSION &&
         module->version <= NEWEST_LAYOUT_VERSION;
}

static Key key_of_record(const Source *source) {
  KeyMaker maker = start_key("import digests " IMPORT_DIGEST_REVISION);
  mix_key(&maker, source->whole);
  EACH(list, source->lists)
    mix_bytes(&maker, bytes_in_set(*list));
  return finish_key(&maker);
}

static void find_digests(KeyPlanner *planner, Source *source, SourceModule module) {
  // A smaller module takes less time to read than its record takes to store.
  enum { SMALLEST_RECORDED = 8 << 10 };
  Key key = module.file.size >= SMALLEST_RECORDED ? key_of_record(source) : (Key){0};
  Bytes record;
  if (module.file.size >= SMALLEST_RECORDED && load_record(planner->cache, key, &record) &&
      record.size == source->lists.count * sizeof(Key)) {
    source->digests = (Key *)record.data;
    return;
  }
  ImportHasher **hasher = &planner->hashers[thread_number()];
  *hasher = *hasher ? *hasher : new_import_hasher();
  source->digests = NEW_ARRAY(Key, source->lists.count);
  source->unsaved_record = key;
  digest_imports(*hasher, module, source->lists, source->digests);
}

static void hash_source(void *context, u32 number) {
  KeyPlanner *planner = context;
  Source *source = &planner->sources[number];
  const IrInput *input = planner->link.modules->all.items[number].input;
  source->contents = make_key("module", input->bytes);
  KeyMaker whole = start_key("source");
  mix_key(&whole, source->contents);
  mix_bytes(&whole, bytes_in_set(planner->link.dso_locals[number]));
  source->whole = finish_key(&whole);
  if (source->lists.count && can_digest(planner, input->module))
    find_digests(
        planner, source,
        (SourceModule){input->bytes, input->module->version, planner->link.dso_locals[number]});
}

// The modules must be taken in order, as they were when the lists were made.
static Key key_dependencies(KeyPlanner *planner, u32 number) {
  const ModuleIndex *index = &planner->link.indexes[number];
  KeyMaker maker = start_key("imports " IMPORT_DIGEST_REVISION);
  mix_key(&maker, index->key);
  mix_bytes(&maker, bytes_in_set(planner->link.dso_locals[number]));
  EACH(import, index->imports) {
    Source *source = &planner->sources[import->module];
    Key digest = source->digests ? source->digests[source->used++] : (Key){0};
    mix_key(&maker,
            index->has_unknown_records || is_same_key(digest, (Key){0}) ? source->whole : digest);
  }
  return finish_key(&maker);
}

const KeyParts *make_job_keys(Cache *cache, ThinLink link) {
  u32 count = link.modules->all.count;
  KeyPlanner planner = {cache, link, .sources = NEW_ARRAY(Source, count)};
  for (u32 i = 0; i < count; i++) {
    planner.tests_types |= link.modules->all.items[i].input->module->tests_types;
    EACH(import, link.indexes[i].imports)
      PUSH(&planner.sources[import->module].lists, import->guids);
  }
  parallel_for(count, hash_source, &planner);
  KeyParts *keys = NEW_ARRAY(KeyParts, count);
  for (u32 i = 0; i < count; i++) {
    const Source *source = &planner.sources[i];
    keys[i] = (KeyParts){.code = source->contents, .dependencies = key_dependencies(&planner, i)};
    if (!is_same_key(source->unsaved_record, (Key){0}))
      store_record(cache, source->unsaved_record,
                   (Bytes){(const u8 *)source->digests, source->lists.count * sizeof(Key)});
  }
  return keys;
}
