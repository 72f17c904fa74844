// Matches input sections against a linker script's rules (input section descriptions), whose syntax
// script/rule.h explains.
//
// The first rule that matches a section selects it, and so decides its output section. A section
// that no rule matches is an *orphan*. With these rules, .text.hot.f goes by rule 1, .text.f by
// rule 2, and .mine is an orphan:
//
//   .text : { *(.text.hot.*) *(.text .text.*) }
//
// A generated script may have a rule for each function or each file, so trying every rule on every
// section would take quadratic time. Instead the patterns are indexed by section name, and a rule
// that is only for some files is kept in an index for its file pattern.
#pragma once

#include "base/glob_set.h"
#include "elf/script/script.h"
#include "elf/symbols/resolve.h"

typedef struct {
  const InputRule *rule; // NULL for ORPHAN, and if the output section's constraint is not met.
  const OutputStatement *output;
  bool discards; // The rule is in /DISCARD/.
} RuleEntry;

// One section name pattern of a rule.
typedef struct {
  const SectionPattern *pattern;
  const InputRule *rule;
  bool tests_file_or_flags; // A match of the section's name is not enough.
  bool keeps;               // The rule is inside KEEP.
} RulePattern;

typedef struct {
  const Script *script;
  RuleEntry *entries; // Indexed by rule number.
  u32 count;
  VEC(RulePattern) patterns; // In the order of matching. The indexes hold positions in this.
  GlobIndex any_file;        // For the rules that match every file.
  VEC(GlobIndex) by_file;    // For the others, with one index for each file pattern.
  Map file_numbers;          // For MAP_ITEM on by_file, keyed by that pattern.
  GlobSet file_patterns;     // The values are positions in by_file.
  // Indexed by top-level statement: true for an output section whose ONLY_IF_RO or ONLY_IF_RW is
  // not met. The link ignores such a statement.
  bool *fails_constraint;
} ScriptRules;

// The rule number of a section that no rule selects.
enum { ORPHAN = 0 };

// `resolution` is read only for ONLY_IF_RO and ONLY_IF_RW, which depend on the objects' sections.
const ScriptRules *compile_rules(const Script *script, const Resolution *resolution);

typedef struct {
  u32 number;   // The first rule that matches, or ORPHAN.
  bool is_kept; // Some matching rule has KEEP, even if it is not the first.
} RuleMatch;

// The rules that may select a file's sections.
typedef struct {
  const ScriptRules *rules;
  const Origin *origin;
  IdList indexes; // Positions in ScriptRules.by_file.
} FileRules;

// If `origin` is NULL, only a section's name is tested: the results are for a section that may be
// in any file and have any flags.
FileRules rules_for_file(const ScriptRules *rules, const Origin *origin);

RuleMatch match_rule(const FileRules *file, const char *section_name, u64 flags);

// Replaces the contents of `numbers` by every rule that matches, in the order in which they are
// tried.
void match_all_rules(const FileRules *file, const char *section_name, u64 flags, IdList *numbers);

// Whether some rule's file patterns match one of two files and not the other.
bool distinguishes_files(const ScriptRules *rules, const Origin *a, const Origin *b);
