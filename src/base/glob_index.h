// Narrows thousands of patterns down to those that start as a string does.
//
//     for (const IndexedGlob *at = first_candidate(index, name); at; at = at->next)
//       if (glob_matches(&at->glob, name)) ...
#pragma once

#include "base/glob.h"

typedef struct IndexedGlob IndexedGlob;
struct IndexedGlob {
  Glob glob;
  u32 value;
  u64 head;                // the first characters of its literal part, as a number that sorts alike
  const IndexedGlob *next; // the nearest one whose literal part this one's starts with
};

// A zeroed one is empty.
typedef VEC(IndexedGlob) GlobIndex;

static inline void add_glob(GlobIndex *index, Glob glob, u32 value) {
  PUSH(index, (IndexedGlob){glob, .value = value});
}

// Call it after the last addition.
void finish_glob_index(GlobIndex *index);

// Of patterns with equal literal parts, those with lower values come first.
const IndexedGlob *first_candidate(const GlobIndex *index, const char *string);
