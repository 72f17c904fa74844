// Input section descriptions, called rules for short. A rule has a pattern for files, and in
// parentheses patterns for section names:
//
//     *(.text .text.*)                        these sections of every file
//     libc.a:printf.o(.data)                  .data of one archive member
//     *(EXCLUDE_FILE(*crtend.o) .ctors)       .ctors of every file but one
//     KEEP(*(SORT_BY_NAME(.table.*)))         sorted, and safe from --gc-sections
//
// A rule selects the input sections that match it and that no earlier rule has selected. See "Input
// Section Description" in the GNU ld manual.
#pragma once

#include "base/arena.h"
#include "base/glob.h"
#include "elf/script/lexer.h"

// The order matters: the keys above SORT_NONE are those that really sort.
typedef enum {
  SORT_UNSPECIFIED, // The rule says nothing, so --sort-section applies.
  SORT_NONE,        // The rule forbids sorting, even by --sort-section.
  SORT_BY_NAME,
  SORT_BY_ALIGNMENT,
  SORT_BY_INIT_PRIORITY
} SortKey;

// Sort keywords can nest, as in SORT_BY_NAME(SORT_BY_ALIGNMENT(...)). `second` breaks ties.
typedef struct {
  SortKey first, second;
  bool is_reversed;
} SortOrder;

// A pattern for files: `name`, or `archive:name`. `archive:` matches every member, and `:name`
// matches only a file that is not in an archive.
typedef struct {
  Glob archive, name;
  bool has_colon;
  // If the pattern is a plain name, the path of the input that it was found as. Otherwise NULL.
  const char *path;
} FilePattern;

typedef VEC(FilePattern) FilePatterns;

typedef struct {
  Glob name;
  FilePatterns excluded_files;
} SectionPattern;

// Where a rule was written: see amendments.h.
typedef enum { RULE_IN_SECTIONS, RULE_IN_ORDERING_FILE, RULE_IN_OVERWRITE } RuleContext;

typedef struct InputRule {
  FilePattern file;
  VEC(SectionPattern) patterns;
  u64 needed_flags, forbidden_flags; // From INPUT_SECTION_FLAGS.
  SortOrder sort, file_sort;
  bool keep;   // KEEP: the sections are roots for garbage collection.
  Text source; // The rule as it is written, without any KEEP.
  u32 number;  // The rule's position among all the rules of the Script, counted from 1.
  RuleContext context;
  // For section classes, which section_classes.h explains. A reference to a class has only a name,
  // flags and KEEP. Each copy that replaces it points at the class's own rule.
  const char *class_name;
  const struct InputRule *original;
} InputRule;

typedef VEC(InputRule *) InputRules;

// Parses one input section description. It yields several rules if its section patterns are sorted
// in different ways: one for each run of patterns that are sorted alike.
InputRules parse_rule(Lexer *lexer);

// `archive` is NULL for a file that is not an archive member.
bool file_matches(const FilePattern *pattern, const char *archive, const char *name);
bool file_is_excluded(FilePatterns excluded, const char *archive, const char *name);
