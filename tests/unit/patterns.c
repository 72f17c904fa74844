// The shortcuts for globs and for a script's rules agree with plain fnmatch.
#include "check.h"
#include "elf/gather/rules.h"

#include <fnmatch.h>

static void check_globs(void) {
  for (u32 i = 0; i < 100000; i++) {
    const char *pattern = random_string("aab.**?[]\\", 6), *string = random_string("ab.*", 5);
    Glob glob = make_glob(pattern);
    CHECK(glob_matches(&glob, string) == (fnmatch(pattern, string, 0) == 0));
  }
}

static void check_rules(void) {
  enum { RULES = 12 };
  const char *patterns[RULES], *text = "";
  for (u32 i = 0; i < RULES; i++) {
    patterns[i] = format("%s%s", random_string("..a", 9), random_below(2) ? "a*" : "?");
    text = format("%s *(%s)", text, patterns[i]);
  }
  Script script = {0};
  parse_script(&script, format("SECTIONS { out : { %s } }", text), "test", (StringList){0});
  const Rules *rules = compile_rules(&script, NULL);
  for (u32 i = 0; i < 500; i++) {
    const char *name = random_string("..a", 11);
    u32 first = 0;
    while (first < RULES && fnmatch(patterns[first], name, 0) != 0)
      first++;
    CHECK(match_rule(rules, NULL, name, 0) == (first < RULES ? first + 1 : ORPHAN));
  }
}

int main(void) {
  check_globs();
  for (u32 i = 0; i < 200; i++)
    check_rules();
}
