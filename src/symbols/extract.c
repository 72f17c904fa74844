// Archive member extraction. The worklist comes first, then the state of each name, and then the
// searches that take files.
#include "symbols/extract.h"

#include "base/diagnostics.h"
#include "base/number_set.h"
#include "base/sort.h"

// The worklist
//
// GNU ld goes through a whole archive or group again whenever it has taken a file from it. The
// worklist has the only things that such a search could find: the lazy symbols whose names have
// come to be needed, and the items of the command line where those are. Visiting them in order
// takes the same files as GNU ld does, in time that grows only with their number.

// `group` and `previous_mention` count items from 1, so that 0 means none.
typedef struct {
  u32 group;            // The start of the innermost group that the item is in.
  u32 previous_mention; // The previous item with the same source.
  u32 group_end;        // For the start of a group: the index of its end.
} ItemLinks;

typedef struct {
  NumberSet *symbols, *items;
  ItemLinks *links;   // Indexed by item.
  u32 *last_mentions; // Indexed by source: its last item, from 1.
  bool *is_listed;    // Indexed by source: all its items are on the worklist.
} Worklist;

// The worklist starts with every item, and with no lazy symbol.
static Worklist make_worklist(const LazyIndex *lazy) {
  const InputList *inputs = lazy->inputs;
  Worklist list = {.symbols = make_number_set(lazy->symbol_limit),
                   .items = make_number_set(inputs->items.count),
                   .links = NEW_ARRAY(ItemLinks, inputs->items.count),
                   .last_mentions = NEW_ARRAY(u32, inputs->sources.count),
                   .is_listed = NEW_ARRAY(bool, inputs->sources.count)};
  for (u32 at = 0, group = 0; at < inputs->items.count; at++) {
    const InputItem *item = &inputs->items.items[at];
    if (item->kind == ITEM_GROUP_END) {
      list.links[group - 1].group_end = at;
      group = list.links[group - 1].group;
      continue;
    }
    add_number(list.items, at);
    list.links[at].group = group;
    if (item->kind == ITEM_GROUP_START) {
      group = at + 1;
    } else {
      list.links[at].previous_mention = list.last_mentions[item->source];
      list.last_mentions[item->source] = at + 1;
    }
  }
  return list;
}

// The starts of the enclosing groups are listed too, so that a search enters them.
static void list_mentions(Worklist *list, u32 source) {
  list->is_listed[source] = true;
  for (u32 item = list->last_mentions[source]; item; item = list->links[item - 1].previous_mention)
    for (u32 at = item; at; at = list->links[at - 1].group)
      add_number(list->items, at - 1);
}

// Removes and returns the first number in [from, end), or returns `end` if there is none.
static u32 pop_next(NumberSet *set, u32 from, u32 end) {
  u32 next = min(next_number(set, from), end);
  if (next < end)
    remove_number(set, next);
  return next;
}

// The state of each name

struct Extractor {
  LazyIndex *lazy;
  ExtractHooks hooks;
  LinkedFiles files;
  Worklist worklist;
  NameState *states;       // Indexed by name, up to the lazy index's name_limit.
  bool *is_left_to_format; // Indexed by name.
  bool *is_taken;          // Indexed by lazy file.
  Map libraries;           // The names of the shared libraries that have been taken.
  u32 position;            // The furthest item that the search has reached.
  u32 item;                // The item being searched. In a group it may be an earlier one.
  bool is_backward;
};

NameState state_for_rank(SymbolRank rank) {
  static const NameState states[RANK_MASK + 1] = {
      [RANK_SHARED_UNDEFINED] = NAME_NEEDED_BY_SHARED,
      [RANK_UNDEFINED] = NAME_NEEDED,
      [RANK_HIDDEN_UNDEFINED] = NAME_NEEDED_HIDDEN,
      [RANK_SHARED] = NAME_DEFINED_BY_SHARED,
      [RANK_WEAK] = NAME_DEFINED_WEAKLY,
      [RANK_COMMON] = NAME_COMMON,
      [RANK_DEFINED] = NAME_DEFINED,
      [RANK_ASSIGNED] = NAME_DEFINED,
  };
  return states[rank];
}

Need need_of(NameState state, bool is_member) {
  if (state & (NAME_DEFINED | NAME_DEFINED_WEAKLY))
    return NOT_NEEDED;
  if (state & NAME_NEEDED_HIDDEN)
    return is_member ? NEEDED_BY_OBJECT : NOT_NEEDED;
  if (state & NAME_DEFINED_BY_SHARED || !(state & NAME_ANY_NEED))
    return NOT_NEEDED;
  return state & NAME_NEEDED ? NEEDED_BY_OBJECT : NEEDED_BY_SHARED_ONLY;
}

LinkedFiles files_taken(const Extractor *extractor) { return extractor->files; }

bool is_searching_backward(const Extractor *extractor) { return extractor->is_backward; }

bool has_taken_library(const Extractor *extractor, const char *library_name) {
  return map_get(&extractor->libraries, text_of(library_name));
}

NameState name_state(const Extractor *extractor, NameId name) {
  return name < extractor->lazy->name_limit ? extractor->states[name] : 0;
}

void leave_to_format(Extractor *extractor, NameId name) {
  if (name < extractor->lazy->name_limit)
    extractor->is_left_to_format[name] = true;
}

void reconsider_name(Extractor *extractor, NameId name) {
  const LazyIndex *lazy = extractor->lazy;
  for (u32 at = lazy->first_symbols[name]; at; at = lazy->symbols[at].next) {
    add_number(extractor->worklist.symbols, at);
    u32 source = lazy->files[lazy->symbols[at].file].source;
    if (!extractor->worklist.is_listed[source])
      list_mentions(&extractor->worklist, source);
  }
}

// Returns whether the name must be reconsidered.
static ALWAYS_INLINE bool add_state(NameState *state, NameState added) {
  NameState before = *state;
  *state = before | added;
  // A common symbol replaces a weak definition, and so opens the search again.
  NameState needs = before & NAME_DEFINED_WEAKLY ? NAME_COMMON : NAME_ANY_NEED & ~before;
  return !!(added & needs) & !(before & NAME_DEFINED);
}

// The reference is in no file, so the format's `taken` has not seen it. Its `wants` must decide.
void need_name(Extractor *extractor, NameId name) {
  leave_to_format(extractor, name);
  if (name < extractor->lazy->name_limit && add_state(&extractor->states[name], NAME_NEEDED))
    reconsider_name(extractor, name);
}

// Taking files

static void add_file(Extractor *extractor, LinkedFile linked) {
  if (linked.file->problem)
    report_error(extractor->files.count, "%s: %s", file_name(linked.file), linked.file->problem);
  linked.position = extractor->position;
  linked.named_at = extractor->is_backward ? extractor->position : extractor->item;
  PUSH(&extractor->files, linked);
}

// This is most of the link's longest serial stretch, so it works on a chunk of names at a time.
// That avoids a branch on each name, and lets the cache misses of the needed ones overlap.
enum { NAME_CHUNK = 512 };

static void add_names(Extractor *extractor, const NameId *names, const u8 *ranks, u32 count) {
  const LazyIndex *lazy = extractor->lazy;
  NameState *states = extractor->states;
  NameId needed[NAME_CHUNK], limit = lazy->name_limit;
  u32 needed_count = 0;
  prefetch_bytes(names, count * sizeof *names);
  prefetch_bytes(ranks, count);
  for (u32 i = 0; i < count; i++)
    if (LIKELY(names[i] < limit)) {
      needed[needed_count] = names[i];
      needed_count += add_state(&states[names[i]], state_for_rank(ranks[i] & RANK_MASK));
    }
  for (u32 i = 0; i < needed_count; i++)
    prefetch(&lazy->symbols[lazy->first_symbols[needed[i]]]);
  for (u32 i = 0; i < needed_count; i++)
    reconsider_name(extractor, needed[i]);
}

static void add_file_and_names(Extractor *extractor, LinkedFile linked) {
  add_file(extractor, linked);
  const InputFile *file = linked.file;
  for (u32 done = 0, count; (count = min(file->global_count - done, NAME_CHUNK)); done += count)
    add_names(extractor, file->names + done, file->ranks + done, count);
  extractor->hooks.taken(extractor->hooks.format, &linked);
}

void add_indirect_library(Extractor *extractor, const InputFile *library,
                          const char *library_name) {
  add_file(extractor, (LinkedFile){library, library_name, .is_indirect = true});
  for (u32 i = 0; i < library->global_count; i++)
    if (rank_of(library, i) == RANK_SHARED && library->names[i] < extractor->lazy->name_limit)
      extractor->states[library->names[i]] |= NAME_DEFINED_BY_INDIRECT;
}

static void take_file(Extractor *extractor, u32 number, NameId wanted_for) {
  if (extractor->is_taken[number])
    return;
  extractor->is_taken[number] = true;
  const InputFile *file = read_lazy_file(extractor->lazy, number);
  // Two paths may lead to the same library.
  if (file->library_name && !map_add(&extractor->libraries, text_of(file->library_name)))
    return;
  LinkedFile linked = {.file = file,
                       .library_name = file->library_name,
                       .lazy_file = number,
                       .wanted_for = wanted_for,
                       .is_backward = extractor->is_backward && wanted_for};
  const LazyFile *entry = &extractor->lazy->files[number];
  if (!entry->replacements.count)
    add_file_and_names(extractor, linked);
  EACH(replacement, entry->replacements) {
    linked.file = *replacement;
    add_file_and_names(extractor, linked);
  }
  EACH(name, entry->unlisted_references)
    need_name(extractor, *name);
}

// Searching

// The name for which a lazy symbol's file should be taken, or 0.
static NameId wanted_name(const Extractor *extractor, const LazySymbol *symbol, bool is_member) {
  if (extractor->is_taken[symbol->file])
    return 0;
  NameState state = extractor->states[symbol->name];
  Need need = need_of(state, is_member);
  if (UNLIKELY(need == NEEDED_BY_SHARED_ONLY || is_still_common(state) ||
               extractor->is_left_to_format[symbol->name]))
    return extractor->hooks.wants(extractor->hooks.format, symbol, is_member);
  return need == NEEDED_BY_OBJECT ? symbol->name : 0;
}

// Runs the statement that follows again and again, until it takes no more files.
#define UNTIL_SETTLED(extractor)                                                                   \
  for (u32 before = UINT32_MAX;                                                                    \
       before != (extractor)->files.count && (before = (extractor)->files.count, true);)

static void search_source_once(Extractor *extractor, u32 number) {
  const LazyIndex *lazy = extractor->lazy;
  const LazySource *source = &lazy->sources[number];
  bool is_member = source_at(lazy, number)->kind != SOURCE_SHARED;
  u32 at = source->first_symbol, end = at + source->symbol_count;
  for (; (at = pop_next(extractor->worklist.symbols, at, end)) < end; at++) {
    NameId name = wanted_name(extractor, &lazy->symbols[at], is_member);
    if (name)
      take_file(extractor, lazy->symbols[at].file, name);
  }
}

static void search_source(Extractor *extractor, const InputItem *item) {
  extractor->worklist.is_listed[item->source] = false;
  if (item->is_lazy) {
    UNTIL_SETTLED(extractor)
      search_source_once(extractor, item->source);
    return;
  }
  const LazySource *source = &extractor->lazy->sources[item->source];
  for (u32 i = 0; i < source->file_count; i++)
    take_file(extractor, source->first_file + i, 0);
}

static void search_items(Extractor *extractor, u32 at, u32 end) {
  for (; (at = pop_next(extractor->worklist.items, at, end)) < end; at++) {
    const InputItem *item = &extractor->lazy->inputs->items.items[at];
    if (!extractor->is_backward)
      extractor->position = max(extractor->position, at);
    if (item->kind == ITEM_SOURCE) {
      extractor->item = at;
      search_source(extractor, item);
      continue;
    }
    u32 first = at + 1;
    at = extractor->worklist.links[at].group_end;
    UNTIL_SETTLED(extractor)
      search_items(extractor, first, at);
  }
}

Extractor *start_extraction(LazyIndex *lazy, ExtractHooks hooks) {
  Extractor *extractor = NEW(Extractor);
  *extractor = (Extractor){.lazy = lazy,
                           .hooks = hooks,
                           .worklist = make_worklist(lazy),
                           .states = NEW_ARRAY(NameState, lazy->name_limit),
                           .is_left_to_format = NEW_ARRAY(bool, lazy->name_limit),
                           .is_taken = NEW_ARRAY(bool, lazy->file_count)};
  return extractor;
}

void search_in_order(Extractor *extractor) {
  const InputList *inputs = extractor->lazy->inputs;
  add_file_and_names(extractor, (LinkedFile){.file = extractor->lazy->internal});
  search_items(extractor, 0, inputs->items.count);
  // What is taken from here on goes where the last library stands. That puts it ahead of the C
  // runtime's closing files, such as crtend.o, which must stay last.
  for (u32 i = 0; i < inputs->items.count; i++)
    if (inputs->items.items[i].is_lazy)
      extractor->position = i;
  extractor->is_backward = true;
}

bool search_backward(Extractor *extractor) {
  u32 before = extractor->files.count;
  search_items(extractor, 0, extractor->lazy->inputs->items.count);
  return extractor->files.count > before;
}

LinkedFiles finish_extraction(const Extractor *extractor) {
  u32 count = extractor->files.count;
  Keyed *order = NEW_ARRAY(Keyed, count);
  for (u32 i = 0; i < count; i++)
    order[i] = keyed(extractor->files.items[i].position, i);
  order = sort_by_key(order, count, extractor->lazy->inputs->items.count);
  LinkedFiles files = {NEW_ARRAY(LinkedFile, count), count, count};
  for (u32 i = 0; i < count; i++)
    files.items[i] = extractor->files.items[value_of(order[i])];
  return files;
}
