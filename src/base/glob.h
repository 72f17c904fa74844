// Shell-style patterns, as scripts use for files, sections and symbols.
#pragma once

#include "base/arena.h"

// Nearly every real pattern is a name or a name and a star, and those need no general matcher.
typedef enum { GLOB_EXACT, GLOB_PREFIX, GLOB_GENERAL } GlobKind;

typedef struct {
  const char *pattern;
  u32 literal_size; // of the part before the first special character
  GlobKind kind;
} Glob;

Glob make_glob(const char *pattern);
Glob make_literal_glob(const char *name);
bool glob_matches(const Glob *glob, const char *string);

static inline bool glob_matches_all(const Glob *glob) {
  return glob->kind == GLOB_PREFIX && glob->literal_size == 0;
}

// Adds the paths under a folder that match a pattern, in alphabetical order.
void list_matching_paths(StringList *paths, const char *folder, const char *pattern);

bool matches_any(const char *string, StringList patterns);

// For a short list of patterns with spaces between them. The second returns NULL if none matches.
bool matches_one_of(const char *string, const char *patterns);
const char *first_match(StringList strings, const char *patterns);
