// Two CIEs are the same if their bytes are and their relocations mean the same. The first copy is
// the one that is kept, because an FDE can only point backwards.
#include "elf/merge/unwind.h"

#include "base/atomic.h"
#include "base/parallel.h"

typedef struct {
  Unwind *unwind;
  const Sections *sections;
  const Symbols *symbols;
  const Liveness *liveness;
  Interner *interner;
  u32 **numbers; // by list and CIE: the same for equal ones, and 0 if it is unused
  u64 *bids;     // by number
  Home *homes;   // by number
} Job;

static Text identity_of(const Job *job, const Frame *cie) {
  const Section *section = &job->sections->all[cie->section];
  if (!cie->reloc_count)
    return (Text){(const char *)section->data + cie->offset, cie->size};
  Buffer identity = {0};
  append(&identity, section->data + cie->offset, cie->size);
  for (u32 i = 0; i < cie->reloc_count; i++) {
    ElfReloc reloc = section->relocs[cie->first_reloc + i];
    reloc.offset -= cie->offset;
    reloc.symbol = id_in(&job->symbols->views[section->unit], reloc.symbol);
    append(&identity, &reloc, sizeof reloc);
  }
  return (Text){(const char *)identity.items, identity.count};
}

static void number_cies(void *context, u32 index) {
  const Job *job = context;
  KeptFrames *kept = &job->unwind->all[index];
  u32 *numbers = job->numbers[index] = NEW_ARRAY(u32, kept->frames->cies.count);
  EACH(fde, kept->frames->fdes) {
    if (!job->liveness->is_written[fde->function])
      continue;
    kept->fde_count++;
    kept->size += padded_size(fde);
    if (!numbers[fde->cie])
      numbers[fde->cie] =
          intern(job->interner, identity_of(job, &kept->frames->cies.items[fde->cie]));
  }
}

static u64 bid_for(u32 index, u32 cie) { return ~((u64)index << 32 | cie); }

static void bid_for_cies(void *context, u32 index) {
  const Job *job = context;
  for (u32 i = 0; i < job->unwind->all[index].frames->cies.count; i++)
    if (job->numbers[index][i])
      bid(&job->bids[job->numbers[index][i]], bid_for(index, i));
}

static void house_cies(void *context, u32 index) {
  const Job *job = context;
  KeptFrames *kept = &job->unwind->all[index];
  for (u32 i = 0; i < kept->frames->cies.count; i++) {
    u32 number = job->numbers[index][i];
    if (job->bids[number] != bid_for(index, i))
      continue;
    job->homes[number] = (Home){kept->frames->section, kept->cies_size};
    kept->cies_size += padded_size(&kept->frames->cies.items[i]);
  }
  kept->size += kept->cies_size;
}

static void find_homes(void *context, u32 index) {
  const Job *job = context;
  KeptFrames *kept = &job->unwind->all[index];
  kept->cie_homes = NEW_ARRAY(Home, kept->frames->cies.count);
  for (u32 i = 0; i < kept->frames->cies.count; i++)
    kept->cie_homes[i] = job->homes[job->numbers[index][i]];
}

Unwind prune_frames(const Frames *frames, const Sections *sections, const Symbols *symbols,
                    const Liveness *liveness) {
  u32 count = frames->list_count;
  Unwind unwind = {
      .all = NEW_ARRAY(KeptFrames, count), .count = count, .live = liveness->is_written};
  for (u32 i = 0; i < count; i++)
    unwind.all[i].frames = &frames->lists[i];

  Job job = {&unwind,  sections,        symbols,
             liveness, new_interner(0), .numbers = NEW_ARRAY(u32 *, count)};
  parallel_for(count, number_cies, &job);
  job.bids = NEW_ARRAY(u64, interned_limit(job.interner));
  job.homes = NEW_ARRAY(Home, interned_limit(job.interner));
  parallel_for(count, bid_for_cies, &job);
  parallel_for(count, house_cies, &job);
  parallel_for(count, find_homes, &job);

  for (u32 i = 0; i < count; i++) {
    unwind.all[i].first_fde = unwind.fde_count;
    unwind.fde_count += unwind.all[i].fde_count;
  }
  return unwind;
}

const KeptFrames *kept_frames_of(const Unwind *unwind, SectionId id) {
  u32 low = 0, high = unwind->count;
  while (high - low > 1) {
    u32 middle = low + (high - low) / 2;
    *(unwind->all[middle].frames->section <= id ? &low : &high) = middle;
  }
  return &unwind->all[low];
}
