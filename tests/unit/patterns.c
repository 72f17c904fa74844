// The shortcuts for globs and for a script's rules agree with plain fnmatch.
#include "check.h"

#include "elf/sections/script_rules.h"

#include <fnmatch.h>

static void check_globs(void) {
  for (u32 i = 0; i < 100000; i++) {
    const char *pattern = random_string("aab.**?[]\\", 6), *string = random_string("ab.*", 5);
    Glob glob = make_glob(pattern);
    CHECK(glob_matches(&glob, string) == (fnmatch(pattern, string, 0) == 0));
  }
}

static void set_flag_of(void *flags, u32 value) { ((bool *)flags)[value] = true; }

static void check_glob_set(void) {
  enum { GLOBS = 80 };
  GlobSet set = {0};
  for (u32 i = 0; i < GLOBS; i++)
    add_to_glob_set(
        &set, make_glob(format("%s%s*", i % 4 ? "*" : "", random_string("aaaabbbb**?[]!\\", 7))),
        i);
  finish_glob_set(&set);
  CHECK(set.by_run.count);
  for (u32 i = 0; i < 100; i++) {
    const char *string = random_string("aaabbb[]", 12);
    bool is_found[GLOBS] = {0};
    visit_matching_globs(&set, string, set_flag_of, is_found);
    EACH(entry, set.globs)
      CHECK(is_found[entry->value] == (fnmatch(entry->glob.pattern, string, 0) == 0));
  }
}

static void check_rules(void) {
  enum { RULES = 30 };
  static const char *const files[] = {"*", "*", "*", "*x.o", "x.o", "dir/x.o", "y.o"};
  static const char *const paths[] = {"x.o", "dir/x.o", "other/x.o", "y.o", "xx.o"};
  static const char *const endings[] = {"a*", "?", "a", "*a"};
  const char *file_patterns[RULES], *patterns[RULES], *text = "";
  for (u32 i = 0; i < RULES; i++) {
    file_patterns[i] = files[random_below(COUNT_OF(files))];
    patterns[i] = format("%s%s", random_string("....a", 11), endings[random_below(4)]);
    text = format("%s %s(%s)", text, file_patterns[i], patterns[i]);
  }
  Script script = {0};
  parse_script(&script, format("SECTIONS { out : { %s } }", text), "test", (StringList){0});
  const ScriptRules *rules = compile_rules(&script, NULL);
  for (u32 i = 0; i < 500; i++) {
    const char *name = random_string("....a", 13), *path = paths[random_below(COUNT_OF(paths))];
    const Origin *origin = random_below(4) ? &(Origin){.path = path} : NULL;
    u32 first = 0;
    while (first < RULES && (fnmatch(patterns[first], name, 0) != 0 ||
                             (origin && fnmatch(file_patterns[first], path, 0) != 0)))
      first++;
    FileRules file = rules_for_file(rules, origin);
    CHECK(match_rule(&file, name, 0).number == (first < RULES ? first + 1 : ORPHAN));
  }
}

int main(void) {
  check_globs();
  for (u32 i = 0; i < 200; i++) {
    check_glob_set();
    check_rules();
  }
}
