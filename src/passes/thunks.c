// Range-extension thunks: see thunks.h. The functions are in the order in which a link calls them.
// Requests are interned as byte strings, which removes duplicates from many threads at once.
#include "passes/thunks.h"

#include <stdlib.h>

enum { THUNK_ALIGN = 4 };

_Static_assert(sizeof(Thunk) == 4 * sizeof(u32) + sizeof(u64), "a Thunk must have no padding");

static u64 start_of(const ThunkSections *sections, u32 index) {
  const CodeSection *code = &sections->list.items[index].follows;
  return align_up(sections->addresses[code->id] + code->size, THUNK_ALIGN);
}

static u64 distance(u64 a, u64 b) { return max(a, b) - min(a, b); }

// Whether the section at `next` belongs to the run that starts with the one at `first`.
static bool continues_run(const ThunkPlanning *planning, u32 first, u32 next) {
  const CodeSection *code = planning->code;
  if (next == planning->count || code[next].output != code[first].output)
    return false;
  u64 end = planning->addresses[code[next].id] + code[next].size;
  return end - planning->addresses[code[first].id] <= planning->spacing ||
         (planning->runs_into_next &&
          planning->runs_into_next(planning->context, code[next - 1].id, code[next].id));
}

// Whether all of a run is within `radius` of a thunk section. Another output section could be an
// overlay, which is not in memory when the branch runs.
static bool serves(const ThunkSections *sections, const u64 *run_starts, u32 index, u32 run,
                   u64 radius) {
  const ThunkSection *list = sections->list.items;
  return index < sections->list.count && list[index].follows.output == list[run].follows.output &&
         distance(start_of(sections, index), run_starts[run]) <= radius &&
         distance(start_of(sections, index), start_of(sections, run)) <= radius;
}

// A run goes on using its predecessor's thunk section while it can, and then takes the farthest one
// ahead. A quarter of the reach is left for the thunks that will come between.
static void choose_shared(ThunkSections *sections, const u64 *run_starts, u32 reach_log2) {
  u64 radius = ((u64)3 << reach_log2) / 4;
  for (u32 run = 0, shared = 0; run < sections->list.count; run++) {
    if (!run || !serves(sections, run_starts, shared, run, radius))
      for (shared = run; serves(sections, run_starts, shared + 1, run, radius);)
        shared++;
    sections->list.items[run].shared[reach_log2] = shared;
  }
}

ThunkSections plan_thunk_sections(const ThunkPlanning *planning) {
  const CodeSection *code = planning->code;
  ThunkSections sections = {.next = NEW_ARRAY(u32, planning->id_limit),
                            .addresses = planning->addresses};
  VEC(u64) run_starts = {0};
  for (u32 first = 0, end = 0; first < planning->count; first = end) {
    PUSH(&run_starts, planning->addresses[code[first].id]);
    do
      sections.next[code[end++].id] = sections.list.count;
    while (continues_run(planning, first, end));
    CodeSection last = code[end - 1];
    PUSH(&sections.list,
         (ThunkSection){.follows = last, .position = end - 1, .full_size = last.size});
  }
  for (u32 reach_log2 = 0; reach_log2 < REACH_LOG2_LIMIT; reach_log2++)
    choose_shared(&sections, run_starts.items, reach_log2);
  return sections;
}

u32 nearest_thunk_section(const ThunkSections *sections, u32 id, u64 address) {
  const ThunkSection *list = sections->list.items;
  u32 next = sections->next[id];
  // Another output section could be an overlay, which is not in memory when the branch runs.
  if (!next || list[next - 1].follows.output != list[next].follows.output)
    return next;
  u64 behind = distance(address, start_of(sections, next - 1));
  u64 ahead = distance(address, start_of(sections, next));
  return behind < ahead ? next - 1 : next;
}

// The whole thunk section must be in reach, since a new thunk may go anywhere in it.
u32 shared_thunk_section(const ThunkSections *sections, u32 id, u64 address, u32 reach_log2) {
  u32 shared = sections->list.items[sections->next[id]].shared[reach_log2];
  const ThunkSection *section = &sections->list.items[shared];
  u64 start = start_of(sections, shared);
  u64 end = sections->addresses[section->follows.id] + section->full_size;
  u64 farthest = max(distance(address, start), distance(address, end)) + LARGEST_PC_BIAS;
  return farthest >> reach_log2 ? nearest_thunk_section(sections, id, address) : shared;
}

static Text key_of_thunk(const Thunk *thunk) { return (Text){(const char *)thunk, sizeof *thunk}; }

void add_thunk(Interner *thunks, Thunk thunk) { intern(thunks, key_of_thunk(NEW_COPY(thunk))); }

typedef struct {
  Thunk thunk;
  u32 number;
} NumberedThunk;

typedef VEC(NumberedThunk) NumberedThunks;

// Thunks that compare equal are in different thunk sections, so their order does not matter.
static int compare_thunks(const void *left, const void *right) {
  const Thunk *a = &((const NumberedThunk *)left)->thunk;
  const Thunk *b = &((const NumberedThunk *)right)->thunk;
  if (a->kind != b->kind)
    return a->kind < b->kind ? -1 : 1;
  if (a->subject != b->subject)
    return a->subject < b->subject ? -1 : 1;
  return (a->offset > b->offset) - (a->offset < b->offset);
}

// The interner's numbers depend on the timing of threads, so they must not decide the order.
static NumberedThunks sort_thunks(const Interner *thunks) {
  NumberedThunks sorted = {0};
  Thunk thunk;
  for (u32 number = 1; number < interned_limit(thunks); number++)
    if (get_thunk(thunks, number, &thunk))
      PUSH(&sorted, (NumberedThunk){thunk, number});
  if (sorted.count)
    qsort(sorted.items, sorted.count, sizeof(NumberedThunk), compare_thunks);
  return sorted;
}

// The padding before the thunks depends on the address of the code, if that is less aligned.
static u64 room_for_thunks(const ThunkSections *sections, const ThunkSection *section,
                           u64 page_size) {
  if (!section->size)
    return 0;
  u64 end_of_code = sections->addresses[section->follows.id] + section->follows.size;
  u64 room = -end_of_code % THUNK_ALIGN + section->size;
  bool is_last = section + 1 == sections->list.items + sections->list.count ||
                 section[1].follows.output != section->follows.output;
  return page_size && !is_last ? align_up(room + page_size, page_size) : room;
}

bool pack_thunks(ThunkSections *sections, const Interner *thunks, const ThunkSizes *sizes) {
  sections->thunks = thunks;
  sections->offsets = NEW_ARRAY(u64, interned_limit(thunks));
  EACH(section, sections->list)
    section->size = section->thunks.count = 0;
  NumberedThunks sorted = sort_thunks(thunks);
  EACH(item, sorted) {
    ThunkSection *section = &sections->list.items[item->thunk.thunk_section];
    sections->offsets[item->number] = section->size;
    section->size += sizes->of_kind[item->thunk.kind];
    PUSH(&section->thunks, item->thunk);
  }

  bool has_grown = false;
  EACH(section, sections->list) {
    u64 full_size = section->follows.size + room_for_thunks(sections, section, sizes->page_size);
    has_grown |= full_size > section->full_size;
    section->full_size = max(section->full_size, full_size);
  }
  return has_grown;
}

static u32 number_of(const ThunkSections *sections, Thunk thunk) {
  return find_interned(sections->thunks, key_of_thunk(&thunk));
}

bool look_up_thunk(const ThunkSections *sections, Thunk thunk, u64 *address) {
  u32 number = sections->thunks ? number_of(sections, thunk) : 0;
  if (number)
    *address = start_of(sections, thunk.thunk_section) + sections->offsets[number];
  return number;
}

bool locate_thunk(const ThunkSections *sections, u32 id, u64 address, u64 reach, Thunk *thunk) {
  if (!sections->thunks)
    return false;
  thunk->thunk_section = nearest_thunk_section(sections, id, address);
  u64 found;
  return look_up_thunk(sections, *thunk, &found) && distance(address, found) < reach;
}

u64 address_of_thunk(const ThunkSections *sections, Thunk thunk) {
  return start_of(sections, thunk.thunk_section) + sections->offsets[number_of(sections, thunk)];
}
