// OVERWRITE_SECTIONS and --section-ordering-file, which amendments.h explains.
#include "elf/script/amendments.h"

// Maps each output section's name to the index of its first description, plus 1.
static Map index_outputs(const Script *script) {
  Map numbers = {0};
  for (u32 i = script->statements.count; i; i--)
    if (script->statements.items[i - 1].kind == STATEMENT_OUTPUT)
      *map_slot(&numbers, text_of(script->statements.items[i - 1].output->name)) = i;
  return numbers;
}

// Returns `body` with `addition` inserted before its statement `position`.
static Statements splice(Statements body, u32 position, Statements addition) {
  Statements whole = {0};
  for (u32 i = 0; i < position; i++)
    PUSH(&whole, body.items[i]);
  EACH(statement, addition)
    PUSH(&whole, *statement);
  for (u32 i = position; i < body.count; i++)
    PUSH(&whole, body.items[i]);
  return whole;
}

// lld's built-in layout is not a script. Whatever overwrites .text or .init_array, lld still adds
// .text.* to the one, and defines __init_array_start and __init_array_end around the other. So the
// built-in body stays, and the new one goes after its opening assignments.
static Statements inside_built_in(Statements built_in, Statements addition) {
  u32 position = 0;
  while (position < built_in.count && built_in.items[position].kind == STATEMENT_ASSIGNMENT)
    position++;
  return splice(built_in, position, addition);
}

void overwrite_sections(Script *script, u32 first_built_in) {
  Map numbers = script->overwrites.count ? index_outputs(script) : (Map){0};
  EACH(item, script->overwrites) {
    OutputStatement *output = *item;
    u32 *number = map_slot(&numbers, text_of(output->name));
    if (!*number) {
      output->is_orphan = true;
      PUSH(&script->statements, (Statement){STATEMENT_OUTPUT, .output = output});
      *number = script->statements.count;
      continue;
    }
    Statement *old = &script->statements.items[*number - 1];
    output->is_orphan = old->output->is_orphan;
    if (*number > first_built_in && !output->is_orphan)
      output->body = inside_built_in(old->output->body, output->body);
    old->output = output;
  }
}

// Returns, by statement, all that `additions` has for the first description of each name.
static const Statements *gather_additions(const Script *script, const Map *numbers,
                                          OutputStatements additions) {
  Statements *bodies = NEW_ARRAY(Statements, script->statements.count);
  EACH(item, additions) {
    const OutputStatement *addition = *item;
    u32 number = map_get(numbers, text_of(addition->name));
    if (!number)
      script_error(addition->where, "the linker script has no output section %s", addition->name);
    EACH(statement, addition->body)
      PUSH(&bodies[number - 1], *statement);
  }
  return bodies;
}

void prepend_to_outputs(Script *script, OutputStatements additions) {
  Map numbers = index_outputs(script);
  const Statements *bodies = gather_additions(script, &numbers, additions);
  for (u32 i = 0; i < script->statements.count; i++) {
    Statement *statement = &script->statements.items[i];
    if (statement->kind != STATEMENT_OUTPUT)
      continue;
    OutputStatement output = *statement->output;
    u32 first = map_get(&numbers, text_of(output.name)) - 1;
    // Of two descriptions with ONLY_IF_RO and ONLY_IF_RW, either may be the one that applies.
    if (!bodies[first].count || (i != first && output.constraint == ALWAYS))
      continue;
    output.body = splice(output.body, 0, bodies[first]);
    statement->output = NEW_COPY(output);
  }
}
