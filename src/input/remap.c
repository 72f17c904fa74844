// Reads the rules for remapping inputs, and matches names against them. GNU ld's manual gives the
// syntax under --remap-inputs.
#include "input/remap.h"

#include "base/diagnostics.h"
#include "base/file.h"

#include <ctype.h>

static void add_rule(Remaps *remaps, const char *pattern, const char *file, u32 position) {
  bool is_left_out = equal(file, "/dev/null") || equal(file, "NUL");
  add_glob(&remaps->index, make_glob(pattern), remaps->rules.count);
  PUSH(&remaps->rules, (Remap){pattern, is_left_out ? NULL : file, position});
}

void add_remap(Remaps *remaps, const char *rule, u32 position) {
  const char *equals = strchr(rule, '=');
  if (!equals || equals == rule || !equals[1])
    fatal("--remap-inputs needs PATTERN=FILE, not '%s'", rule);
  add_rule(remaps, copy_text((Text){rule, equals - rule}), equals + 1, position);
}

static const char *trim(const char *begin, const char *end) {
  while (begin < end && isspace((u8)*begin))
    begin++;
  while (begin < end && isspace((u8)end[-1]))
    end--;
  return copy_text((Text){begin, end - begin});
}

// The pattern ends at the first `=`. Only if there is none does it end at white space, so that
// names can have spaces in them. Returns false if either half is missing.
static bool add_line(Remaps *remaps, const char *line, u32 position) {
  const char *separator = line + strcspn(line, strchr(line, '=') ? "=" : " \t");
  if (separator == line || !*separator || !separator[1])
    return false;
  add_rule(remaps, trim(line, separator), trim(separator + 1, line + strlen(line)), position);
  return true;
}

void read_remap_file(Remaps *remaps, const char *path, u32 position) {
  PUSH(&remaps->files, path);
  const char *at = read_text_file(path, "remap file");
  for (u32 number = 1; *at; number++) {
    const char *line = trim(at, at + strcspn(at, "#\r\n"));
    if (*line && !add_line(remaps, line, position))
      fatal("%s:%u: expected PATTERN=FILE, not '%s'", path, number, line);
    at += strcspn(at, "\r\n");
    at += starts_with(at, "\r\n") ? 2 : *at != '\0';
  }
}

const Remap *find_remap(const Remaps *remaps, const char *name, u32 position) {
  u32 first = remaps->rules.count;
  if (!first)
    return NULL;
  for (const IndexedGlob *at = first_possible_match(&remaps->index, name); at; at = at->next)
    if (at->value < first && glob_matches(&at->glob, name))
      first = at->value;
  return first < remaps->rules.count && remaps->rules.items[first].position < position
             ? &remaps->rules.items[first]
             : NULL;
}
