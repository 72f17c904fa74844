// The plan: see plan.h. The first part of this file builds a list of the script's top-level
// statements, with INSERT carried out. orphans.c adds to that list, and the second part flattens it
// into steps.
#include "elf/layout/plan.h"

#include "base/atomic.h"
#include "base/parallel.h"
#include "elf/layout/orphans.h"
#include "elf/layout/spill.h"

// The list of statements

typedef struct {
  const Script *script;
  const InputSections *sections;
  const Liveness *liveness;
  u8 *traits; // By rule number: the TRAIT_ bits of all the live sections that the rule matches.
} RuleTraits;

static void collect_rule_traits(void *context, u32 begin, u32 end) {
  const RuleTraits *rule_traits = context;
  for (SectionId id = begin; id < end; id++)
    if (rule_traits->liveness->live[id])
      ATOMIC_OR(&rule_traits->traits[rule_traits->sections->rules[id]],
                rule_traits->sections->traits[id]);
}

// Returns the TRAIT_ bits that an output section will have, for orphans to be compared with.
static u8 traits_of(const OutputStatement *output, const u8 *by_rule) {
  u8 traits = 0, own = 0;
  EACH(statement, output->body)
    if (statement->kind == STATEMENT_RULE)
      traits |= by_rule[statement->rule->number];
    else if (statement->kind == STATEMENT_DATA)
      own = TRAIT_EXISTS | TRAIT_ALLOC | TRAIT_HAS_BYTES;
  // A section that has only data statements has no type from an input, so it is a poor match for
  // ordinary orphans.
  traits |= own && !traits ? own | TRAIT_SPECIAL_TYPE : own;
  if (output->is_read_only)
    traits &= ~TRAIT_WRITABLE;
  if (output->type == OUTPUT_NOLOAD)
    traits &= ~TRAIT_HAS_BYTES;
  return output->type == OUTPUT_NON_ALLOC ? traits & ~TRAIT_ALLOC : traits;
}

// Returns the last output section before a node, or the head if there is none.
static StatementNode *output_before(const TopLevelStatements *statements,
                                    const StatementNode *wanted) {
  StatementNode *found = statements->head;
  for (StatementNode *node = found; node != wanted; node = node->next)
    found = output_at(node) ? node : found;
  return found;
}

// Adds the script's statement `number` after a node, if it has a position of its own in the layout.
// Returns the node that the next statement should follow.
static StatementNode *add_statement(TopLevelStatements *statements, const RuleTraits *rule_traits,
                                    StatementNode *after, u32 number) {
  const ScriptRules *rules = rule_traits->sections->script_rules;
  Statement statement = rule_traits->script->statements.items[number];
  if (rules->fails_constraint[number] || statement.kind == STATEMENT_CLASS)
    return after;
  if (statement.kind != STATEMENT_OUTPUT)
    return insert_node(statements, after, statement);
  u8 traits = traits_of(statement.output, rule_traits->traits);
  if (statement.output->is_orphan) {
    PUSH(&statements->unplaced, (StatementNode){statement, .traits = traits});
    return after;
  }
  return register_output(statements, insert_node(statements, after, statement), traits);
}

// Carries out one INSERT command. Returns false if the output section that it names is not in the
// list yet.
static bool try_insertion(TopLevelStatements *statements, const RuleTraits *rule_traits,
                          u32 command) {
  const Insertion *insertion = rule_traits->script->statements.items[command].insertion;
  StatementNode *anchor = find_node(statements, insertion->anchor.name);
  if (!anchor)
    return false;
  StatementNode *gap =
      gap_after(statements, insertion->goes_after ? anchor : output_before(statements, anchor));
  for (u32 i = insertion->first; i < command; i++)
    gap = add_statement(statements, rule_traits, gap, i);
  return true;
}

// An INSERT may name a section that a later INSERT adds, so this repeats while it makes progress.
static void carry_out_insertions(TopLevelStatements *statements, const RuleTraits *rule_traits,
                                 IdList commands) {
  for (u32 before = 0; commands.count != before;) {
    before = commands.count;
    commands.count = 0;
    for (u32 i = 0; i < before; i++)
      if (!try_insertion(statements, rule_traits, commands.items[i]))
        commands.items[commands.count++] = commands.items[i];
  }
  if (!commands.count)
    return;
  ScriptName anchor = rule_traits->script->statements.items[commands.items[0]].insertion->anchor;
  script_error(anchor.where, "INSERT names the output section %s, which does not exist",
               anchor.name);
}

static TopLevelStatements list_statements(const Script *script, const InputSections *sections,
                                          const Liveness *liveness) {
  RuleTraits rule_traits = {.script = script,
                            .sections = sections,
                            .liveness = liveness,
                            .traits = NEW_ARRAY(u8, script->rule_count + 1)};
  parallel_ranges(sections->first_generated, 16 * FINE_GRAIN, collect_rule_traits, &rule_traits);

  TopLevelStatements statements = {.head = NEW(StatementNode)};
  statements.head->statement.kind = STATEMENT_ASSERTION; // Any kind but an output section would do.
  statements.tail = statements.head;
  IdList commands = {0};
  for (u32 i = 0; i < script->statements.count; i++)
    if (script->statements.items[i].kind == STATEMENT_INSERTION)
      PUSH(&commands, i);
  // The statements that belong to an INSERT come just before it, and are skipped for now.
  u32 next = 0;
  EACH(command, commands) {
    for (; next < script->statements.items[*command].insertion->first; next++)
      add_statement(&statements, &rule_traits, statements.tail, next);
    next = *command + 1;
  }
  for (; next < script->statements.count; next++)
    add_statement(&statements, &rule_traits, statements.tail, next);
  carry_out_insertions(&statements, &rule_traits, commands);
  return statements;
}

// Steps

typedef struct {
  Plan plan;
  const InputSections *sections;
  const ElfOptions *options;
  u32 *rule_steps; // By rule number: its step.
} Planner;

static u32 add_step(Plan *plan, Step step) {
  PUSH(&plan->steps, step);
  return plan->steps.count - 1;
}

// --section-start, -Ttext and the like override the script's address for a section.
static const OutputStatement *with_given_address(const OutputStatement *output,
                                                 const ElfOptions *options) {
  const u64 *start = find_start(&options->section_start, output->name);
  if (!start)
    return output;
  OutputStatement *moved = memcpy(NEW(OutputStatement), output, sizeof *output);
  moved->vma = number_expression(*start);
  return moved;
}

static void add_output(Planner *planner, const StatementNode *node) {
  Plan *plan = &planner->plan;
  const OutputStatement *output = with_given_address(output_at(node), planner->options);
  OutputId id = plan->outputs.count;
  PUSH(&plan->outputs, output);
  u32 *known = map_slot(&plan->output_ids, text_of(output->name));
  *known = *known ? *known : id;

  add_step(plan, (Step){STEP_OPEN, .output = id});
  EACH(statement, output->body)
    if (statement->kind == STATEMENT_RULE)
      planner->rule_steps[statement->rule->number] =
          add_step(plan, (Step){STEP_SECTIONS, id, *statement});
    else
      add_step(plan, (Step){STEP_STATEMENT, id, *statement});
  u32 step = node->orphans.count ? add_step(plan, (Step){STEP_SECTIONS, .output = id}) : 0;
  EACH(orphan, node->orphans)
    plan->section_steps[*orphan] = step;
  add_step(plan, (Step){STEP_CLOSE, .output = id});
}

static void find_steps(void *context, u32 begin, u32 end) {
  const Planner *planner = context;
  for (SectionId id = begin; id < end; id++)
    if (planner->sections->rules[id] != ORPHAN)
      planner->plan.section_steps[id] = planner->rule_steps[planner->sections->rules[id]];
}

const Plan *make_plan(const Link *link) {
  static const OutputStatement blank = {.name = ""};
  const Script *script = &link->inputs->script;
  const ElfOptions *options = link->options;
  const InputSections *sections = link->sections;
  TopLevelStatements statements = list_statements(script, sections, link->liveness);
  place_orphans(&statements, sections, link->liveness, options);

  Planner planner = {
      .plan = {.script = script, .section_steps = NEW_SHARED_ARRAY(u32, sections->limit)},
      .sections = sections,
      .options = options,
      .rule_steps = NEW_ARRAY(u32, script->rule_count + 1)};
  PUSH(&planner.plan.outputs, &blank);
  add_step(&planner.plan, (Step){.kind = STEP_SECTIONS}); // Step 0, for the discarded sections.
  for (const StatementNode *node = statements.head->next; node; node = node->next)
    if (!output_at(node))
      add_step(&planner.plan, (Step){STEP_STATEMENT, 0, node->statement});
    else if (!is_discard(output_at(node)))
      add_output(&planner, node);
  parallel_ranges(sections->limit, 8 * FINE_GRAIN, find_steps, &planner);
  list_spills(&planner.plan, planner.rule_steps, link);
  return NEW_COPY(planner.plan);
}
