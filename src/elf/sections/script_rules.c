// Matching of script rules. This builds the indexes, looks sections up in them, and lastly compiles
// a script, which needs lookups of its own for ONLY_IF_RO and ONLY_IF_RW.
#include "elf/sections/script_rules.h"

#include "base/atomic.h"
#include "base/parallel.h"
#include "base/sort.h"

// Indexing

// A rule for an archive's members goes by the archive's pattern, unless that matches any. A plain
// name also selects the file that it was found as.
static GlobIndex *index_for(ScriptRules *rules, const FilePattern *file) {
  bool is_by_archive =
      file->has_colon && *file->archive.pattern && !glob_matches_all(&file->archive);
  Glob glob = is_by_archive ? file->archive : file->name;
  if (glob_matches_all(&glob))
    return &rules->any_file;
  u32 known = rules->by_file.count;
  const char *key = format("%d %u %s%s", glob.kind, glob.literal_size, glob.pattern,
                           file->path ? file->path : "");
  GlobIndex *index = MAP_ITEM(&rules->file_numbers, &rules->by_file, text_of(key));
  if (rules->by_file.count > known)
    add_to_glob_set(&rules->file_patterns, glob, known);
  if (rules->by_file.count > known && file->path)
    add_to_glob_set(&rules->file_patterns, make_literal_glob(file->path), known);
  return index;
}

static void add_patterns(ScriptRules *rules, const InputRule *rule) {
  const Glob *file = &rule->file.name;
  GlobIndex *index = index_for(rules, &rule->file);
  EACH(pattern, rule->patterns) {
    add_glob(index, pattern->name, rules->patterns.count);
    bool tests_file_or_flags = !glob_matches_all(file) || rule->file.has_colon ||
                               pattern->excluded_files.count || rule->needed_flags ||
                               rule->forbidden_flags;
    PUSH(&rules->patterns, (RulePattern){.pattern = pattern,
                                         .rule = rule,
                                         .tests_file_or_flags = tests_file_or_flags,
                                         .keeps = rule->keep});
  }
}

static void finish_indexes(ScriptRules *rules) {
  finish_glob_set(&rules->file_patterns);
  finish_glob_index(&rules->any_file);
  EACH(index, rules->by_file)
    finish_glob_index(index);
}

// Matching

static bool selects_file(const InputRule *rule, const SectionPattern *pattern,
                         const Origin *origin) {
  const char *archive = origin->member ? origin->path : NULL;
  const char *name = origin->member ? origin->member : origin->path;
  return file_matches(&rule->file, archive, name) &&
         !file_is_excluded(pattern->excluded_files, archive, name);
}

bool distinguishes_files(const ScriptRules *rules, const Origin *a, const Origin *b) {
  for (const RuleEntry *entry = rules->entries; entry < rules->entries + rules->count; entry++)
    for (u32 i = 0; entry->rule && i < entry->rule->patterns.count; i++)
      if (selects_file(entry->rule, &entry->rule->patterns.items[i], a) !=
          selects_file(entry->rule, &entry->rule->patterns.items[i], b))
        return true;
  return false;
}

typedef struct {
  const Origin *origin;
  const char *name;
  u64 flags;
  u32 first_match; // The earliest pattern that has matched so far, or the number of patterns.
  bool is_kept;
  IdList *matches; // If this is set, it gets every pattern that matches, and `first_match` stays.
} SectionQuery;

static void try_pattern(const ScriptRules *rules, SectionQuery *query, u32 number) {
  const RulePattern *entry = &rules->patterns.items[number];
  const InputRule *rule = entry->rule;
  // A pattern after the first match matters only if it has KEEP.
  if ((number >= query->first_match && !entry->keeps) ||
      !glob_matches(&entry->pattern->name, query->name))
    return;
  if (!entry->tests_file_or_flags || !query->origin ||
      ((query->flags & (rule->needed_flags | rule->forbidden_flags)) == rule->needed_flags &&
       selects_file(rule, entry->pattern, query->origin))) {
    if (UNLIKELY(query->matches))
      PUSH(query->matches, number);
    else
      query->first_match = min(query->first_match, number);
    query->is_kept |= entry->keeps;
  }
}

static void try_index(const ScriptRules *rules, SectionQuery *query, const GlobIndex *index) {
  for (const IndexedGlob *at = first_possible_match(index, query->name); at; at = at->next)
    try_pattern(rules, query, at->value);
}

static void add_index(void *indexes, u32 number) { PUSH((IdList *)indexes, number); }

FileRules rules_for_file(const ScriptRules *rules, const Origin *origin) {
  FileRules file = {.rules = rules, .origin = origin};
  while (!origin && file.indexes.count < rules->by_file.count)
    add_index(&file.indexes, file.indexes.count);
  if (origin && origin->path)
    visit_matching_globs(&rules->file_patterns, origin->path, add_index, &file.indexes);
  if (origin && origin->member)
    visit_matching_globs(&rules->file_patterns, origin->member, add_index, &file.indexes);
  sort_ids(&file.indexes);
  return file;
}

static SectionQuery try_indexes(const FileRules *file, const char *name, u64 flags,
                                IdList *matches) {
  const ScriptRules *rules = file->rules;
  SectionQuery query = {file->origin, name, flags, .first_match = rules->patterns.count,
                        .matches = matches};
  try_index(rules, &query, &rules->any_file);
  EACH(number, file->indexes)
    try_index(rules, &query, &rules->by_file.items[*number]);
  return query;
}

RuleMatch match_rule(const FileRules *file, const char *section_name, u64 flags) {
  SectionQuery query = try_indexes(file, section_name, flags, NULL);
  return (RuleMatch){query.first_match < file->rules->patterns.count
                         ? file->rules->patterns.items[query.first_match].rule->number
                         : ORPHAN,
                     query.is_kept};
}

void match_all_rules(const FileRules *file, const char *section_name, u64 flags, IdList *numbers) {
  const ScriptRules *rules = file->rules;
  numbers->count = 0;
  try_indexes(file, section_name, flags, numbers);
  sort_ids(numbers);
  // The patterns of one rule are neighbours, and several of them may have matched.
  u32 count = 0;
  EACH(position, *numbers) {
    u32 number = rules->patterns.items[*position].rule->number;
    if (!count || numbers->items[count - 1] != number)
      numbers->items[count++] = number;
  }
  numbers->count = count;
}

// Compiling a script

typedef struct {
  const Resolution *resolution;
  ScriptRules rules; // Only those of the one output section.
  bool is_writable;
} ConstraintCheck;

static void find_writable_section(void *context, FileId id) {
  ConstraintCheck *check = context;
  const ElfFile *file = elf_file(check->resolution, id);
  FileRules rules = rules_for_file(&check->rules, &file->base.origin);
  for (u32 i = 1; file->base.kind == FILE_OBJECT && i < file->section_count; i++)
    if (kept_sections_of(check->resolution, id)->uses[i] >= USE_ALLOC &&
        section_header(file, i).sh_flags & SHF_WRITE &&
        match_rule(&rules, section_name(file, i), section_header(file, i).sh_flags).number)
      STORE_RELAXED(&check->is_writable, true);
}

// ONLY_IF_RW is met if the output section's rules match some writable section, and ONLY_IF_RO if
// they match none.
static bool meets_constraint(const OutputStatement *output, const Resolution *resolution) {
  if (output->constraint == ALWAYS)
    return true;
  ConstraintCheck check = {.resolution = resolution};
  EACH(statement, output->body)
    if (statement->kind == STATEMENT_RULE)
      add_patterns(&check.rules, statement->rule);
  finish_indexes(&check.rules);
  parallel_for(resolution->file_count, find_writable_section, &check);
  return check.is_writable == (output->constraint == ONLY_IF_RW);
}

static void add_entries(ScriptRules *rules, const OutputStatement *output) {
  EACH(statement, output->body)
    if (statement->kind == STATEMENT_RULE)
      rules->entries[statement->rule->number] =
          (RuleEntry){statement->rule, output, is_discard(output)};
}

// Adds the patterns of either the rules from OVERWRITE_SECTIONS or the others. The copies of a
// class's rules are not added with their output sections, but where the class is defined.
static void add_statement(ScriptRules *rules, const Statement *statement, bool of_overwrites) {
  if (statement->kind == STATEMENT_OUTPUT) {
    EACH(part, statement->output->body)
      if (part->kind == STATEMENT_RULE && !part->rule->original &&
          (part->rule->context == RULE_IN_OVERWRITE) == of_overwrites)
        add_patterns(rules, part->rule);
  } else if (statement->kind == STATEMENT_CLASS && !of_overwrites) {
    EACH(copy, statement->class->copies)
      if (rules->entries[(*copy)->number].rule)
        add_patterns(rules, *copy);
  }
}

static void add_statements(ScriptRules *rules, bool of_overwrites) {
  for (u32 i = 0; i < rules->script->statements.count; i++)
    if (!rules->fails_constraint[i])
      add_statement(rules, &rules->script->statements.items[i], of_overwrites);
}

const ScriptRules *compile_rules(const Script *script, const Resolution *resolution) {
  ScriptRules *rules = NEW(ScriptRules);
  rules->script = script;
  rules->count = script->rule_count + 1;
  rules->entries = NEW_ARRAY(RuleEntry, rules->count);
  rules->fails_constraint = NEW_ARRAY(bool, script->statements.count);
  for (u32 i = 0; i < script->statements.count; i++) {
    const Statement *statement = &script->statements.items[i];
    if (statement->kind != STATEMENT_OUTPUT)
      continue;
    rules->fails_constraint[i] = !meets_constraint(statement->output, resolution);
    if (!rules->fails_constraint[i])
      add_entries(rules, statement->output);
  }
  add_statements(rules, true);
  add_statements(rules, false);
  finish_indexes(rules);
  return rules;
}
