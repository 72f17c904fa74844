// Starts from the files that are certain to be linked, and follows their references.
#include "elf/resolve/read_ahead.h"

#include "base/atomic.h"
#include "base/worklist.h"

typedef struct {
  const Catalog *catalog;
  bool *asked; // by name
} Job;

// For each name that a file needs, reaches the first candidate that offers it.
static void reach_providers(const Job *job, const NamedFile *named, IdList *found) {
  const Catalog *catalog = job->catalog;
  for (u32 i = 0; i < named->count; i++) {
    if (role_at(named, i) != ROLE_REFERENCE && role_at(named, i) != ROLE_HIDDEN_REFERENCE)
      continue;
    u32 first = first_offer_of(catalog, named->names[i]);
    if (!first || !claim(&job->asked[named->names[i]]))
      continue;
    for (u32 offer = first; offer; offer = catalog->offers[offer].next)
      first = lesser(first, offer);
    u32 candidate = catalog->offers[first].candidate;
    if (claim(&catalog->candidates[candidate].reached))
      PUSH(found, candidate);
  }
}

static void visit_candidate(void *context, u32 candidate, IdList *found) {
  const Job *job = context;
  reach_providers(job, read_candidate(job->catalog, candidate), found);
}

void read_ahead(const Catalog *catalog) {
  Job job = {catalog, NEW_ARRAY(bool, catalog->name_limit)};
  IdList seeds = {0};
  for (u32 i = 0; i < catalog->candidate_count; i++) {
    const Source *source = source_at(catalog, catalog->candidates[i].source);
    if ((source->kind == SOURCE_OBJECT && !source->ever_optional) || source->ever_whole) {
      catalog->candidates[i].reached = true;
      PUSH(&seeds, i);
    }
  }
  reach_providers(&job, catalog->internal, &seeds);
  parallel_traverse(seeds, visit_candidate, &job);
}
