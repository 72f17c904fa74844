// Sets of globs: choosing the run by which each pattern is indexed, and then looking strings up.
#include "base/glob_set.h"

#include "base/map.h"

// Fewer patterns than this with one prefix are quicker to try than to look for.
enum { FEWEST_TO_INDEX = 8, SHORTEST_RUN = 2 };

typedef VEC(Text) Runs;

static void add_runs(Runs *runs, const char *at, const char *end) {
  while (at < end) {
    u32 size = min(strcspn(at, "*?["), end - at);
    if (size >= SHORTEST_RUN)
      PUSH(runs, (Text){at, size});
    at += size + 1;
  }
}

// Returns literal text that every match must contain. The text between the first bracket and the
// last is left out, as is all that follows a backslash, since only fnmatch knows how to read those.
static Runs list_runs(const char *pattern) {
  Runs runs = {0};
  const char *special = pattern + strcspn(pattern, "[\\"), *last = strrchr(special, ']');
  add_runs(&runs, pattern, special);
  if (last && !strchr(pattern, '\\'))
    add_runs(&runs, last + 1, last + strlen(last));
  return runs;
}

// Returns the run that the fewest patterns have, and among those the longest. It may be empty.
static Text rarest_run(const char *pattern, const Map *counts) {
  Runs runs = list_runs(pattern);
  Text best = {0};
  u64 least = UINT64_MAX;
  EACH(run, runs) {
    u64 cost = (u64)map_get(counts, *run) << 32 | ~run->size;
    best = cost < least ? *run : best;
    least = min(least, cost);
  }
  return best;
}

static u32 pair_at(const char *text) { return (u8)text[0] << 8 | (u8)text[1]; }
static Text prefix_of(Glob glob) { return (Text){glob.pattern, glob.literal_size}; }

void finish_glob_set(GlobSet *set) {
  Map prefix_counts = {0}, run_counts = {0};
  EACH(entry, set->globs) {
    if (entry->glob.kind != GLOB_GENERAL)
      continue;
    ++*map_slot(&prefix_counts, prefix_of(entry->glob));
    Runs runs = list_runs(entry->glob.pattern);
    EACH(run, runs)
      ++*map_slot(&run_counts, *run);
  }
  for (u32 i = 0; i < set->globs.count; i++) {
    Glob glob = set->globs.items[i].glob;
    bool is_crowded =
        glob.kind == GLOB_GENERAL && map_get(&prefix_counts, prefix_of(glob)) >= FEWEST_TO_INDEX;
    Text run = is_crowded ? rarest_run(glob.pattern, &run_counts) : (Text){0};
    if (!run.size) {
      add_glob(&set->by_prefix, glob, i);
      continue;
    }
    add_glob(&set->by_run, (Glob){run.data, run.size, GLOB_PREFIX}, i);
    set->starts_run = set->starts_run ? set->starts_run : allocate((1 << 16) / 8);
    set->starts_run[pair_at(run.data) / 8] |= 1 << pair_at(run.data) % 8;
  }
  finish_glob_index(&set->by_prefix);
  finish_glob_index(&set->by_run);
}

void visit_matching_globs(const GlobSet *set, const char *string, GlobVisitor *visit,
                          void *context) {
  for (const IndexedGlob *at = first_possible_match(&set->by_prefix, string); at; at = at->next)
    if (glob_matches(&at->glob, string))
      visit(context, set->globs.items[at->value].value);
  for (const char *rest = string; set->starts_run && *rest; rest++) {
    if (!(set->starts_run[pair_at(rest) / 8] >> pair_at(rest) % 8 & 1))
      continue;
    for (const IndexedGlob *at = first_possible_match(&set->by_run, rest); at; at = at->next)
      if (glob_matches(&at->glob, rest) && glob_matches(&set->globs.items[at->value].glob, string))
        visit(context, set->globs.items[at->value].value);
  }
}
