// Range-extension thunks: see thunks.h. The functions are in the order in which a link calls them.
// Requests are interned as byte strings, which removes duplicates from many threads at once.
#include "passes/thunks.h"

#include <assert.h>
#include <stdlib.h>

enum { THUNK_ALIGN = 4 };

_Static_assert(sizeof(Thunk) == 4 * sizeof(u32) + sizeof(u64), "a Thunk must have no padding");

ThunkSections plan_thunk_sections(const CodeSection *code, u32 count, const u64 *addresses,
                                  u32 id_limit, u64 spacing) {
  ThunkSections sections = {.next = NEW_ARRAY(u32, id_limit), .addresses = addresses};
  for (u32 first = 0, end = 0; first < count; first = end) {
    u64 start = addresses[code[first].id];
    do
      sections.next[code[end++].id] = sections.list.count;
    while (end < count && code[end].output == code[first].output &&
           addresses[code[end].id] + code[end].size - start <= spacing);
    CodeSection last = code[end - 1];
    PUSH(&sections.list,
         (ThunkSection){.follows = last, .position = end - 1, .full_size = last.size});
  }
  return sections;
}

static u64 start_of(const ThunkSections *sections, u32 index) {
  const CodeSection *code = &sections->list.items[index].follows;
  return align_up(sections->addresses[code->id] + code->size, THUNK_ALIGN);
}

static u64 distance(u64 a, u64 b) { return max(a, b) - min(a, b); }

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

// If the code is less aligned than a thunk, the padding depends on its address. Allowing for the
// worst case keeps sizes independent of addresses.
static u64 padding_after(const CodeSection *code) {
  return (u64)1 << code->align_log2 < THUNK_ALIGN ? THUNK_ALIGN : -code->size % THUNK_ALIGN;
}

bool pack_thunks(ThunkSections *sections, const Interner *thunks, u32 thunk_size) {
  assert(thunk_size % THUNK_ALIGN == 0);
  sections->thunks = thunks;
  sections->offsets = NEW_ARRAY(u64, interned_limit(thunks));
  EACH(section, sections->list)
    section->size = section->thunks.count = 0;
  NumberedThunks sorted = sort_thunks(thunks);
  EACH(item, sorted) {
    ThunkSection *section = &sections->list.items[item->thunk.thunk_section];
    sections->offsets[item->number] = section->size;
    section->size += thunk_size;
    PUSH(&section->thunks, item->thunk);
  }

  bool has_grown = false;
  EACH(section, sections->list) {
    u64 extra = section->size ? padding_after(&section->follows) + section->size : 0;
    u64 full_size = section->follows.size + extra;
    assert(full_size >= section->full_size);
    has_grown |= full_size > section->full_size;
    section->full_size = full_size;
  }
  return has_grown;
}

static u32 number_of(const ThunkSections *sections, Thunk thunk) {
  return find_interned(sections->thunks, key_of_thunk(&thunk));
}

bool locate_thunk(const ThunkSections *sections, u32 id, u64 address, u64 reach, Thunk *thunk) {
  if (!sections->thunks)
    return false;
  thunk->thunk_section = nearest_thunk_section(sections, id, address);
  return number_of(sections, *thunk) &&
         distance(address, address_of_thunk(sections, *thunk)) < reach;
}

u64 address_of_thunk(const ThunkSections *sections, Thunk thunk) {
  return start_of(sections, thunk.thunk_section) + sections->offsets[number_of(sections, thunk)];
}
