// Finds the first of a script's rules that takes an input section.
#pragma once

#include "script/script.h"

typedef struct {
  const InputRule *rule;
  const OutputStatement *output;
  bool discards;
} RuleEntry;

typedef struct {
  u64 head, head_mask; // the first eight characters that the pattern demands
  const SectionPattern *pattern;
  u32 rule;
  bool checks_file;
} Probe;

typedef struct {
  VEC(RuleEntry) entries; // in the script's order, after a blank one for ORPHAN
  VEC(Probe) probes[256]; // the patterns that could match, by a name's second character
} Rules;

// The rule number of a section that no rule takes.
enum { ORPHAN = 0 };

const Rules *compile_rules(const Script *script);
u32 match_rule(const Rules *rules, const char *file_name, const char *section_name);

static inline bool is_discard(const OutputStatement *output) {
  return equal(output->name, "/DISCARD/");
}
