// Shortcuts in front of the C library's fnmatch and glob.
#include "base/glob.h"

#include <fnmatch.h>
#include <glob.h>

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

void list_matching_paths(StringList *paths, const char *folder, const char *pattern) {
  Buffer whole = {0};
  for (const char *at = folder; *at; at++)
    append_format(&whole, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
  append_format(&whole, "%s%s", *folder ? "/" : "", pattern);
  PUSH(&whole, '\0');
  glob_t matches;
  if (glob((const char *)whole.items, 0, NULL, &matches) != 0)
    return;
  for (size_t i = 0; i < matches.gl_pathc; i++)
    PUSH(paths, copy_text(text_of(matches.gl_pathv[i])));
  globfree(&matches);
}

bool matches_any(const char *string, StringList patterns) {
  EACH(pattern, patterns) {
    Glob glob = make_glob(*pattern);
    if (glob_matches(&glob, string))
      return true;
  }
  return false;
}

bool matches_one_of(const char *string, const char *patterns) {
  for (char *rest = strdupa(patterns), *pattern; (pattern = strtok_r(rest, " ", &rest));) {
    Glob glob = make_glob(pattern);
    if (glob_matches(&glob, string))
      return true;
  }
  return false;
}

const char *first_match(StringList strings, const char *patterns) {
  StringList list = split_string(patterns, " ");
  EACH(string, strings)
    if (matches_any(*string, list))
      return *string;
  return NULL;
}
