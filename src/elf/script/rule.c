// Input section descriptions: parsing them, and matching files against their file patterns.
#include "elf/script/rule.h"

#include "elf/constants.h"

static Glob glob_of(Word word) {
  // In GNU ld a backslash escapes only where there is a wildcard.
  return word.quoted || !strpbrk(word.text, "*?[") ? make_literal_glob(word.text)
                                                   : make_glob(word.text);
}

static FilePattern parse_file_pattern(Lexer *lexer) {
  Word word = take_word(lexer, WORD_FILE_PATTERN, "a file pattern");
  const char *colon = strchr(word.text, ':');
  if (!colon)
    return (FilePattern){.name = make_glob(word.text)};
  return (FilePattern){make_glob(copy_text((Text){word.text, colon - word.text})),
                       make_glob(colon[1] ? colon + 1 : "*"), .has_colon = true};
}

static void parse_exclusions(Lexer *lexer, FilePatterns *excluded) {
  if (accept_pair(lexer, "EXCLUDE_FILE", "("))
    while (!accept(lexer, ")"))
      PUSH(excluded, parse_file_pattern(lexer));
}

static SortKey parse_sort_key(Lexer *lexer) {
  static const struct {
    const char *name;
    SortKey key;
  } keys[] = {{"SORT", SORT_BY_NAME},
              {"SORT_BY_NAME", SORT_BY_NAME},
              {"SORT_NONE", SORT_NONE},
              {"SORT_BY_ALIGNMENT", SORT_BY_ALIGNMENT},
              {"SORT_BY_INIT_PRIORITY", SORT_BY_INIT_PRIORITY}};
  for (u32 i = 0; i < COUNT_OF(keys); i++)
    if (accept_pair(lexer, keys[i].name, "("))
      return keys[i].key;
  return SORT_UNSPECIFIED;
}

// Parses any nested sort keywords, and returns how many parentheses they have opened.
static u32 parse_sort(Lexer *lexer, SortOrder *order) {
  for (u32 opened = 0;; opened++) {
    ScriptLocation where = here(lexer);
    SortKey key = parse_sort_key(lexer);
    if (key && order->second)
      script_error(where, "sections can be sorted by two keys at most");
    if (key) {
      *(order->first && order->first != key ? &order->second : &order->first) = key;
    } else if (accept_pair(lexer, "REVERSE", "(")) {
      order->is_reversed = true;
    } else {
      order->first = order->is_reversed && !order->first ? SORT_BY_NAME : order->first;
      return opened;
    }
  }
}

static void close_parentheses(Lexer *lexer, u32 count) {
  while (count--)
    expect(lexer, ")");
}

static u64 parse_flag(Lexer *lexer) {
#define FLAG(name)                                                                                 \
  { #name, name }
  static const struct {
    const char *name;
    u64 bit;
  } flags[] = {
      FLAG(SHF_WRITE),   FLAG(SHF_ALLOC),     FLAG(SHF_EXECINSTR),  FLAG(SHF_MERGE),
      FLAG(SHF_STRINGS), FLAG(SHF_INFO_LINK), FLAG(SHF_LINK_ORDER), FLAG(SHF_OS_NONCONFORMING),
      FLAG(SHF_GROUP),   FLAG(SHF_TLS),       FLAG(SHF_MASKOS),     FLAG(SHF_EXCLUDE)};
#undef FLAG
  for (u32 i = 0; i < COUNT_OF(flags); i++)
    if (accept(lexer, flags[i].name))
      return flags[i].bit;
  report_missing(lexer, "a section flag such as SHF_WRITE");
}

static void parse_flags(Lexer *lexer, InputRule *rule) {
  if (!accept_pair(lexer, "INPUT_SECTION_FLAGS", "("))
    return;
  do {
    u64 *flags = accept(lexer, "!") ? &rule->forbidden_flags : &rule->needed_flags;
    *flags |= parse_flag(lexer);
  } while (accept(lexer, "&"));
  expect(lexer, ")");
}

// Adds the pattern to the last rule if that is sorted alike, and otherwise to a copy of `defaults`.
static void add_pattern(InputRules *rules, InputRule defaults, SectionPattern pattern) {
  const SortOrder *last = rules->count ? &rules->items[rules->count - 1]->sort : NULL;
  if (!last || last->first != defaults.sort.first || last->second != defaults.sort.second ||
      last->is_reversed != defaults.sort.is_reversed)
    PUSH(rules, memcpy(NEW(InputRule), &defaults, sizeof defaults));
  PUSH(&rules->items[rules->count - 1]->patterns, pattern);
}

static void parse_pattern(Lexer *lexer, InputRules *rules, InputRule defaults,
                          FilePatterns excluded) {
  SectionPattern pattern = {0};
  EACH(file, excluded)
    PUSH(&pattern.excluded_files, *file);
  parse_exclusions(lexer, &pattern.excluded_files);
  u32 opened = parse_sort(lexer, &defaults.sort);
  parse_exclusions(lexer, &pattern.excluded_files);
  pattern.name = glob_of(take_word(lexer, WORD_PATTERN, "a section name or ')'"));
  close_parentheses(lexer, opened);
  add_pattern(rules, defaults, pattern);
}

static InputRules parse_class_reference(Lexer *lexer, InputRule reference) {
  reference.class_name = take_word(lexer, WORD_PATTERN, "a section class").text;
  expect(lexer, ")");
  InputRules rules = {0};
  PUSH(&rules, NEW_COPY(reference));
  return rules;
}

static InputRules parse_patterns(Lexer *lexer, InputRule defaults) {
  FilePatterns excluded = {0};
  u32 opened = parse_sort(lexer, &defaults.file_sort);
  parse_exclusions(lexer, &excluded);
  defaults.file = parse_file_pattern(lexer);
  close_parentheses(lexer, opened);

  InputRules rules = {0};
  if (!accept(lexer, "("))
    add_pattern(&rules, defaults, (SectionPattern){make_glob("*"), excluded});
  else
    while (!accept(lexer, ")"))
      if (!accept(lexer, ","))
        parse_pattern(lexer, &rules, defaults, excluded);
  return rules;
}

InputRules parse_rule(Lexer *lexer) {
  InputRule defaults = {.keep = accept_pair(lexer, "KEEP", "(")};
  const char *begin = here(lexer).at;
  parse_flags(lexer, &defaults);
  InputRules rules = accept_pair(lexer, "CLASS", "(") ? parse_class_reference(lexer, defaults)
                                                      : parse_patterns(lexer, defaults);
  EACH(rule, rules)
    (*rule)->source = (Text){begin, lexer->end - begin};
  close_parentheses(lexer, defaults.keep);
  return rules;
}

bool file_matches(const FilePattern *pattern, const char *archive, const char *name) {
  if (pattern->has_colon)
    return glob_matches(&pattern->archive, archive ? archive : "") &&
           !archive == !*pattern->archive.pattern && glob_matches(&pattern->name, name);
  return glob_matches(&pattern->name, name) ||
         (pattern->path && equal(archive ? archive : name, pattern->path));
}

bool file_is_excluded(FilePatterns excluded, const char *archive, const char *name) {
  EACH(pattern, excluded)
    if (file_matches(pattern, archive, name) ||
        (archive && !pattern->has_colon && glob_matches(&pattern->name, archive)))
      return true;
  return false;
}
