// Section names nearly all start with a dot, so the second character picks a short list of
// patterns, and one comparison of eight bytes rules out most of those.
#include "elf/gather/rules.h"

static u64 head_of(const char *name, u64 most) {
  u64 head = 0;
  for (u32 i = 0; i < lesser(most, 8) && name[i]; i++)
    head |= (u64)(u8)name[i] << 8 * i;
  return head;
}

static void add_probes(Rules *rules, const InputRule *rule) {
  EACH(pattern, rule->patterns) {
    const Glob *glob = &pattern->name;
    u32 fixed = glob->literal_size + (glob->kind == GLOB_EXACT); // the NUL is demanded too
    Probe probe = {.head = head_of(glob->pattern, glob->literal_size),
                   .head_mask = fixed >= 8 ? UINT64_MAX : ((u64)1 << 8 * fixed) - 1,
                   .pattern = pattern,
                   .rule = rules->entries.count - 1,
                   .checks_file = !glob_matches_all(&rule->file) || pattern->excluded_files.count};
    if (fixed >= 2)
      PUSH(&rules->probes[(u8)(probe.head >> 8)], probe);
    for (u32 c = 0; fixed < 2 && c < COUNT_OF(rules->probes); c++)
      PUSH(&rules->probes[c], probe);
  }
}

const Rules *compile_rules(const Script *script) {
  Rules *rules = NEW(Rules);
  PUSH(&rules->entries, (RuleEntry){0});
  EACH(outer, script->sections) {
    if (!outer->output)
      continue;
    EACH(inner, outer->output->body) {
      if (!inner->rule)
        continue;
      PUSH(&rules->entries, (RuleEntry){inner->rule, outer->output, is_discard(outer->output)});
      add_probes(rules, inner->rule);
    }
  }
  return rules;
}

static bool file_matches(const Rules *rules, const Probe *probe, const char *file_name) {
  EACH(excluded, probe->pattern->excluded_files)
    if (glob_matches(excluded, file_name))
      return false;
  return glob_matches(&rules->entries.items[probe->rule].rule->file, file_name);
}

u32 match_rule(const Rules *rules, const char *file_name, const char *section_name) {
  u64 head = head_of(section_name, 8);
  EACH(probe, rules->probes[(u8)(head >> 8)])
    if ((head & probe->head_mask) == probe->head &&
        glob_matches(&probe->pattern->name, section_name) &&
        (!probe->checks_file || file_matches(rules, probe, file_name)))
      return probe->rule;
  return ORPHAN;
}
