// Shortcuts in front of the C library's fnmatch.
#include "base/glob.h"

#include <fnmatch.h>

Glob make_literal_glob(const char *name) { return (Glob){name, strlen(name), GLOB_EXACT}; }

Glob make_glob(const char *pattern) {
  u32 literal_size = strcspn(pattern, "*?[\\");
  const char *rest = pattern + literal_size;
  GlobKind kind = GLOB_GENERAL;
  if (!*rest)
    kind = GLOB_EXACT;
  else if (equal(rest, "*"))
    kind = GLOB_PREFIX;
  return (Glob){pattern, literal_size, kind};
}

bool glob_matches(const Glob *glob, const char *string) {
  u32 size = glob->literal_size;
  for (u32 i = 0; i < size; i++)
    if (string[i] != glob->pattern[i])
      return false;
  if (glob->kind == GLOB_GENERAL)
    return fnmatch(glob->pattern + size, string + size, 0) == 0;
  return glob->kind == GLOB_PREFIX || string[size] == '\0';
}
