// Each shelf's offers are counted and then filled in, from its index or else from its files. Last,
// the offers of each name are chained together, in no particular order.
#include "elf/resolve/offers.h"

#include "base/diagnostics.h"
#include "base/parallel.h"

// Lists the definitions in a shelf's files, or only counts them if `offers` is NULL.
static u32 offer_definitions(const Catalog *catalog, const Shelf *shelf, Offer *offers) {
  u32 count = 0;
  for (u32 n = shelf->first_candidate; n < shelf->first_candidate + shelf->candidate_count; n++) {
    const NamedFile *named = &catalog->candidates[n].named;
    // With no index to go by, nobody can tell that a damaged object is not needed.
    if (!offers && named->file->problem &&
        (!named->file->origin.bytes.data || bytes_start_with(named->file->origin.bytes, ELFMAG)))
      report_error(n, "%s: %s", file_name(named->file), named->file->problem);
    for (u32 i = 0; i < named->count; i++) {
      if (role_at(named, i) < ROLE_SHARED_DEFINITION)
        continue;
      if (offers)
        offers[count] = (Offer){.name = named->names[i], .candidate = n};
      count++;
    }
  }
  return count;
}

static void offer_index(const Catalog *catalog, const Shelf *shelf, Offer *offers) {
  const ArchiveIndex *index = &shelf->archive.index;
  const char *name = (const char *)index->names.data, *end = name + index->names.size;
  while (end > name && end[-1] != '\0')
    end--;
  u32 candidate = shelf->first_candidate;
  for (u32 begin = 0; begin < index->count; begin += INTERN_BATCH) {
    Text keys[INTERN_BATCH];
    NameId names[INTERN_BATCH];
    u32 size = lesser(index->count - begin, INTERN_BATCH);
    for (u32 i = 0; i < size; i++) {
      if (name == end) {
        report_error(candidate, "%s: the archive's symbol index is cut short", shelf->archive.path);
        return;
      }
      keys[i] = name_key(name);
      name += (name[keys[i].size] ? strlen(name) : keys[i].size) + 1;
    }
    intern_batch(catalog->interner, keys, size, names);
    for (u32 i = 0; i < size; i++) {
      candidate += indexed_member(index, begin + i) != catalog->candidates[candidate].member;
      offers[begin + i] = (Offer){.name = names[i], .candidate = candidate};
    }
  }
}

static void count_offers(void *context, u32 source) {
  const Catalog *catalog = context;
  Shelf *shelf = &catalog->shelves[source];
  if (shelf->trusts_index)
    shelf->offer_count = shelf->archive.index.count;
  else if (source_at(catalog, source)->ever_optional)
    shelf->offer_count = offer_definitions(catalog, shelf, NULL);
}

static void fill_offers(void *context, u32 source) {
  const Catalog *catalog = context;
  const Shelf *shelf = &catalog->shelves[source];
  if (shelf->trusts_index)
    offer_index(catalog, shelf, catalog->offers + shelf->first_offer);
  else if (shelf->offer_count)
    offer_definitions(catalog, shelf, catalog->offers + shelf->first_offer);
}

static void chain_offers(void *context, u32 begin, u32 end) {
  const Catalog *catalog = context;
  for (u32 i = greater(begin, 1); i < end; i++) {
    Offer *offer = &catalog->offers[i];
    offer->next = __atomic_exchange_n(&catalog->first_offers[offer->name], i, __ATOMIC_RELAXED);
  }
}

void list_offers(Catalog *catalog) {
  u32 source_count = catalog->inputs->sources.count;
  parallel_for(source_count, count_offers, catalog);
  catalog->offer_limit = 1;
  for (u32 i = 0; i < source_count; i++) {
    catalog->shelves[i].first_offer = catalog->offer_limit;
    catalog->offer_limit += catalog->shelves[i].offer_count;
  }
  catalog->offers = NEW_SHARED_ARRAY(Offer, catalog->offer_limit);
  parallel_for(source_count, fill_offers, catalog);
  catalog->name_limit = interned_limit(catalog->interner);
  catalog->first_offers = NEW_ARRAY(u32, catalog->name_limit);
  parallel_ranges(catalog->offer_limit, FINE_GRAIN, chain_offers, catalog);
}
