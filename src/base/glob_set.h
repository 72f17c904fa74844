// A set of globs, which finds those that match a string without trying them all.
//
// A GlobIndex narrows patterns down by their literal prefixes. That does nothing for thousands of
// patterns such as `_ZN*Class*` or `*/folder/main.o`. A set indexes each of those by a run of
// literal text that few others have, and looks for such runs at every position in the string.
#pragma once

#include "base/glob.h"

typedef struct {
  Glob glob;
  u32 value; // The caller's number for the pattern.
} NumberedGlob;

// A zeroed set is empty.
typedef struct {
  VEC(NumberedGlob) globs;
  GlobIndex by_prefix, by_run; // Their values are positions in `globs`.
  u8 *starts_run;              // A bit for each pair of bytes with which a run may start.
} GlobSet;

static inline void add_to_glob_set(GlobSet *set, Glob glob, u32 value) {
  PUSH(&set->globs, (NumberedGlob){glob, value});
}

// Call this after the last add_to_glob_set, and before the first lookup.
void finish_glob_set(GlobSet *set);

// Visits the value of each pattern that matches, at least once and in no set order.
typedef void GlobVisitor(void *context, u32 value);
void visit_matching_globs(const GlobSet *set, const char *string, GlobVisitor *visit,
                          void *context);
