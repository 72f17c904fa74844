// Builds the list, and notes what kind of thing each output section holds.
#include "elf/plan/outline.h"

#include "base/atomic.h"
#include "base/parallel.h"

Node *find_node(const Outline *outline, const char *name) {
  u32 number = map_get(&outline->numbers, text_of(name));
  return number ? outline->named.items[number - 1] : NULL;
}

Node *insert_node(Outline *outline, Node *after, Statement statement) {
  Node *node = NEW(Node);
  *node = (Node){statement, .next = after->next};
  after->next = node;
  if (outline->tail == after)
    outline->tail = node;
  return node;
}

static bool moves_dot(const Node *node) {
  return node->statement.kind == STATEMENT_ASSIGNMENT && !node->statement.assignment->symbol;
}

Node *gap_after(const Outline *outline, Node *output) {
  bool skips_first_move = output == outline->head; // it sets where the program starts
  Node *node = output, *before_move = NULL;
  for (; node->next && !output_at(node->next); node = node->next) {
    if (!moves_dot(node->next))
      continue;
    before_move = before_move || skips_first_move ? before_move : node;
    skips_first_move = false;
  }
  bool next_is_loaded = node->next && (!node->next->traits || node->next->traits & TRAIT_LOADED);
  return before_move && next_is_loaded ? before_move : node;
}

typedef struct {
  const Sections *sections;
  const Liveness *liveness;
  u8 *traits; // by rule
} Survey;

static void survey_sections(void *job, u32 begin, u32 end) {
  const Survey *survey = job;
  for (SectionId id = begin; id < end; id++)
    if (survey->liveness->live[id])
      SET_BITS(&survey->traits[survey->sections->rules[id]], survey->sections->traits[id]);
}

static u8 traits_of(const OutputStatement *output, const u8 *by_rule) {
  u8 traits = 0, own = 0;
  EACH(statement, output->body)
    if (statement->kind == STATEMENT_RULE)
      traits |= by_rule[statement->rule->number];
    else if (statement->kind == STATEMENT_DATA)
      own = TRAIT_EXISTS | TRAIT_LOADED | TRAIT_HAS_BYTES;
  // Data alone makes a section of no particular type.
  traits |= own && !traits ? own | TRAIT_SPECIAL_TYPE : own;
  if (output->is_read_only)
    traits &= ~TRAIT_WRITABLE;
  if (output->type == OUTPUT_NO_LOAD)
    traits &= ~TRAIT_HAS_BYTES;
  return output->type == OUTPUT_NOT_ALLOCATED ? traits & ~TRAIT_LOADED : traits;
}

static Node *node_before(const Outline *outline, const Node *wanted, bool only_outputs) {
  Node *found = outline->head;
  for (Node *node = found; node != wanted; node = node->next)
    found = !only_outputs || output_at(node) ? node : found;
  return found;
}

// Moves what comes before the command.
static void carry_out_insertion(Outline *outline, Node *command) {
  const Reference *name = command->statement.anchor;
  Node *anchor = command->next;
  while (anchor && !(output_at(anchor) && equal(output_at(anchor)->name, name->name)))
    anchor = anchor->next;
  if (!anchor)
    script_error(name->where, "there is no output section %s to insert at", name->name);
  Node *first = outline->head->next, *last = node_before(outline, command, false);
  outline->head->next = command->next;
  if (first == command)
    return;
  Node *gap = gap_after(outline, command->statement.kind == STATEMENT_INSERT_AFTER
                                     ? anchor
                                     : node_before(outline, anchor, true));
  last->next = gap->next;
  gap->next = first;
  outline->tail = outline->tail == gap ? last : outline->tail;
}

static void add_node(Outline *outline, Statement statement, const u8 *traits) {
  Node *node = insert_node(outline, outline->tail, statement);
  if (!output_at(node))
    return;
  node->traits = traits_of(statement.output, traits);
  PUSH(&outline->named, node);
  u32 *number = map_slot(&outline->numbers, text_of(statement.output->name));
  *number = *number ? *number : outline->named.count;
}

Outline make_outline(const Script *script, const Sections *sections, const Liveness *liveness) {
  Survey survey = {sections, liveness, NEW_ARRAY(u8, script->rule_count + 1)};
  parallel_ranges(sections->first_table, 16 * FINE_GRAIN, survey_sections, &survey);

  Outline outline = {.head = NEW(Node)};
  outline.head->statement.kind = STATEMENT_ASSERTION;
  outline.tail = outline.head;
  VEC(Node *) insertions = {0};
  for (u32 i = 0; i < script->statements.count; i++) {
    Statement statement = script->statements.items[i];
    if (!sections->rule_book->is_void[i])
      add_node(&outline, statement, survey.traits);
    if (statement.kind == STATEMENT_INSERT_BEFORE || statement.kind == STATEMENT_INSERT_AFTER)
      PUSH(&insertions, outline.tail);
  }
  EACH(command, insertions)
    carry_out_insertion(&outline, *command);
  return outline;
}
