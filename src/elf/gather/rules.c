// Section names nearly all start with a dot, so the second character picks a short list of
// patterns, and one comparison of eight bytes rules out most of those.
#include "elf/gather/rules.h"

#include "base/atomic.h"
#include "base/parallel.h"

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
                   .rule = rule,
                   .looks_further = !glob_matches_all(&rule->file.name) || rule->file.has_colon ||
                                    pattern->excluded_files.count || rule->needed_flags ||
                                    rule->forbidden_flags};
    if (fixed >= 2)
      PUSH(&rules->probes[(u8)(probe.head >> 8)], probe);
    for (u32 c = 0; fixed < 2 && c < COUNT_OF(rules->probes); c++)
      PUSH(&rules->probes[c], probe);
  }
}

static bool takes_file(const InputRule *rule, const SectionPattern *pattern, const Origin *origin) {
  const char *archive = origin->member ? origin->path : NULL;
  const char *name = origin->member ? origin->member : origin->path;
  return file_matches(&rule->file, archive, name) &&
         !file_is_excluded(pattern->excluded_files, archive, name);
}

static bool fits_further(const Probe *probe, const Origin *origin, u64 flags) {
  const InputRule *rule = probe->rule;
  return (flags & (rule->needed_flags | rule->forbidden_flags)) == rule->needed_flags &&
         takes_file(rule, probe->pattern, origin);
}

bool tells_apart(const Rules *rules, const Origin *a, const Origin *b) {
  for (const RuleEntry *entry = rules->entries; entry < rules->entries + rules->count; entry++)
    for (u32 i = 0; entry->rule && i < entry->rule->patterns.count; i++)
      if (takes_file(entry->rule, &entry->rule->patterns.items[i], a) !=
          takes_file(entry->rule, &entry->rule->patterns.items[i], b))
        return true;
  return false;
}

u32 match_rule(const Rules *rules, const Origin *origin, const char *section_name, u64 flags) {
  u64 head = head_of(section_name, 8);
  EACH(probe, rules->probes[(u8)(head >> 8)])
    if ((head & probe->head_mask) == probe->head &&
        glob_matches(&probe->pattern->name, section_name) &&
        (!probe->looks_further || !origin || fits_further(probe, origin, flags)))
      return probe->rule->number;
  return ORPHAN;
}

typedef struct {
  const Resolution *resolution;
  Rules rules;
  bool is_writable;
} Survey;

static void survey_unit(void *job, UnitId id) {
  Survey *survey = job;
  const Unit *unit = &survey->resolution->units[id];
  const InputFile *file = unit->file;
  for (u32 i = 1; file->kind == FILE_OBJECT && i < file->section_count; i++)
    if (unit->section_uses[i] >= USE_LOADED && file->sections[i].flags & SHF_WRITE &&
        match_rule(&survey->rules, &file->origin, section_name(file, i), file->sections[i].flags))
      POKE(&survey->is_writable, true);
}

static bool meets_condition(const OutputStatement *output, const Resolution *resolution) {
  if (output->condition == ALWAYS)
    return true;
  Survey survey = {.resolution = resolution};
  EACH(statement, output->body)
    if (statement->kind == STATEMENT_RULE)
      add_probes(&survey.rules, statement->rule);
  parallel_for(resolution->unit_count, survey_unit, &survey);
  return survey.is_writable == (output->condition == ONLY_IF_WRITABLE);
}

static void add_rules(Rules *rules, const OutputStatement *output) {
  EACH(statement, output->body)
    if (statement->kind == STATEMENT_RULE) {
      rules->entries[statement->rule->number] =
          (RuleEntry){statement->rule, output, is_discard(output)};
      add_probes(rules, statement->rule);
    }
}

const Rules *compile_rules(const Script *script, const Resolution *resolution) {
  Rules *rules = NEW(Rules);
  rules->script = script;
  rules->count = script->rule_count + 1;
  rules->entries = NEW_ARRAY(RuleEntry, rules->count);
  rules->is_void = NEW_ARRAY(bool, script->statements.count);
  for (u32 i = 0; i < script->statements.count; i++) {
    const Statement *statement = &script->statements.items[i];
    if (statement->kind != STATEMENT_OUTPUT)
      continue;
    rules->is_void[i] = !meets_condition(statement->output, resolution);
    if (!rules->is_void[i])
      add_rules(rules, statement->output);
  }
  return rules;
}
