// Analyses a script's symbols. The first part finds the assignments that take effect, and the
// second finds what kind of value each gives.
#include "elf/sections/script_symbols.h"

#include "elf/sections/input_sections.h"
#include "elf/symbols/linker_defined.h"
#include "elf/symbols/versions.h"
#include "symbols/wrap.h"

// Assignments that depend on each other in a cycle might never settle.
enum { MAX_PASSES = 100 };

typedef struct {
  const Resolution *resolution;
  const ElfOptions *options;
  const Target *target;
  ScriptSymbol *symbols;
  VEC(const Assignment *) assignments; // All except those in discarded or ignored output sections.
  // While the assignment that gives a slot its number is analysed, this is that slot, and the
  // symbol's own name means the definition that it overrides. Otherwise this is NO_SLOT.
  u32 overriding_slot;
} AssignmentAnalysis;

SymbolId find_script_operand(const Resolution *resolution, const ElfOptions *options,
                             const char *name) {
  return find_symbol(resolution, text_of(wrapped_name(&options->wrap, name)));
}

// Which assignments take effect

static u32 slot_of_symbol(const Resolution *resolution, SymbolId id) {
  const ResolvedSymbol *resolved = &resolution->resolved[id];
  if (resolved->file != INTERNAL_FILE || !is_defined_here(resolved))
    return NO_SLOT;
  SymbolAnchor anchor = unpack_anchor(elf_sym_of(resolution, id)->st_value);
  return anchor.kind == ANCHOR_ASSIGNED ? anchor.number : NO_SLOT;
}

static void list_assignments(AssignmentAnalysis *analysis, const Statement *statement) {
  if (statement->kind == STATEMENT_ASSIGNMENT && statement->assignment->symbol)
    PUSH(&analysis->assignments, statement->assignment);
  if (statement->kind == STATEMENT_OUTPUT && !is_discard(statement->output))
    EACH(part, statement->output->body)
      list_assignments(analysis, part);
}

// Handles either the plain assignments or the PROVIDEs. The plain ones must come first, since a
// PROVIDE takes effect only if its symbol is referenced and nothing else assigns to it.
static void assign_slots(AssignmentAnalysis *analysis, bool to_provides) {
  const Resolution *resolution = analysis->resolution;
  EACH(item, analysis->assignments) {
    const Assignment *assignment = *item;
    SymbolId id = find_symbol(resolution, name_key(assignment->symbol));
    u32 slot = slot_of_symbol(resolution, id);
    if (assignment->provide != to_provides || slot == NO_SLOT)
      continue;
    ScriptSymbol *script_symbol = &analysis->symbols[slot];
    if (to_provides &&
        (script_symbol->is_assigned || !(resolution->resolved[id].flags & WANTS_PROVIDE)))
      continue;
    script_symbol->reads_overridden |= !script_symbol->is_assigned && reads_itself(assignment);
    script_symbol->is_assigned = true;
    analysis->symbols[assignment->number].slot = slot;
  }
}

// Finds the best definition in an object of each symbol that the script assigns. The linker's
// symbols have the lowest ids, so one comparison rules out nearly all other symbols.
static void find_overridden(AssignmentAnalysis *analysis) {
  const Resolution *resolution = analysis->resolution;
  SymbolId limit = 1;
  bool is_any_seen = false;
  for (; limit < resolution->symbol_limit && resolution->resolved[limit].file == INTERNAL_FILE;
       limit++)
    is_any_seen |= resolution->resolved[limit].rank == RANK_ASSIGNED &&
                   resolution->resolved[limit].flags & SEEN_IN_OBJECT;
  for (FileId id = 1; is_any_seen && id < resolution->file_count; id++) {
    const LinkedFile *linked = &resolution->files[id];
    for (u32 i = 0; linked->file->kind == FILE_OBJECT && i < linked->file->global_count; i++) {
      u32 slot = linked->symbols[i] < limit && rank_of(linked->file, i) >= RANK_WEAK
                     ? slot_of_symbol(resolution, linked->symbols[i])
                     : NO_SLOT;
      if (slot == NO_SLOT)
        continue;
      SymbolRef *best = &analysis->symbols[slot].overridden;
      if (!best->file ||
          rank_of(linked->file, i) > rank_of(resolution->files[best->file].file, best->index))
        *best = (SymbolRef){id, i};
    }
  }
}

// What kind of value each gives

static ScriptSymbol attributes_of_entry(const ElfSym *entry) {
  return (ScriptSymbol){.is_absolute = entry->st_shndx == SHN_ABS,
                        .is_from_object = true,
                        .type = st_type(entry),
                        .size = entry->st_size};
}

static ScriptSymbol attributes_of(const AssignmentAnalysis *analysis, const char *name) {
  const Resolution *resolution = analysis->resolution;
  SymbolId id = find_script_operand(resolution, analysis->options, name);
  u32 slot = slot_of_symbol(resolution, id);
  if (slot != NO_SLOT) {
    SymbolRef old = analysis->symbols[slot].overridden;
    return slot == analysis->overriding_slot && old.file
               ? attributes_of_entry(global_at(resolution->files[old.file].file, old.index))
               : analysis->symbols[slot];
  }
  const ResolvedSymbol *resolved = &resolution->resolved[id];
  if (resolved->rank < RANK_SHARED || resolved->file == INTERNAL_FILE)
    return (ScriptSymbol){0};
  return attributes_of_entry(elf_sym_of(resolution, id));
}

static bool names_address(const void *analysis, const char *name) {
  return !attributes_of(analysis, name).is_absolute;
}

// Reduces `DEFINED(y) ? y : z` to the branch that applies, so that it can be seen to be an alias.
static const Expression *resolve_defined_tests(const AssignmentAnalysis *analysis,
                                               const Expression *value) {
  while (value->operation == OP_CONDITIONAL && value->operands[0]->operation == OP_DEFINED) {
    SymbolId id =
        find_script_operand(analysis->resolution, analysis->options, value->operands[0]->name);
    const ResolvedSymbol *resolved = &analysis->resolution->resolved[id];
    if (id && resolved->file == INTERNAL_FILE && is_defined_here(resolved))
      break; // For a script's own symbol, DEFINED depends on the order of the statements.
    value = value->operands[resolved->rank >= RANK_SHARED ? 1 : 2];
  }
  return value;
}

// Returns the name of the only symbol in an expression, or NULL. If that is a Thumb function, then
// so is the result of the expression, as in GNU ld: see Target.isa_bit.
static const char *only_operand(const Expression *expression) {
  SymbolUses uses = {0};
  list_symbol_uses(expression, false, &uses);
  return uses.count == 1 ? uses.items->name : NULL;
}

// Inside an output section description, a plain number is an offset in the section, and so is an
// address unless ABSOLUTE says otherwise.
static void analyse_assignment(const AssignmentAnalysis *analysis, const Assignment *assignment,
                               ScriptSymbol *script_symbol) {
  const Expression *value = resolve_defined_tests(analysis, assignment->value);
  ScriptSymbol alias =
      value->operation == OP_SYMBOL ? attributes_of(analysis, value->name) : (ScriptSymbol){0};
  script_symbol->is_absolute = (!assignment->is_in_output || value->operation == OP_ABSOLUTE) &&
                               !is_address(value, names_address, analysis);
  const char *operand = analysis->target->isa_bit ? only_operand(value) : NULL;
  ScriptSymbol source = operand ? attributes_of(analysis, operand) : (ScriptSymbol){0};
  script_symbol->is_from_object = source.is_from_object;
  script_symbol->type = source.type == STT_FUNC ? STT_FUNC : alias.type;
  script_symbol->size = alias.size;
}

static void analyse_assignments(AssignmentAnalysis *analysis) {
  EACH(item, analysis->assignments) {
    u32 slot = analysis->symbols[(*item)->number].slot;
    analysis->overriding_slot = slot == (*item)->number ? slot : NO_SLOT;
    if (slot != NO_SLOT)
      analyse_assignment(analysis, *item, &analysis->symbols[slot]);
  }
}

const ScriptSymbol *analyse_script_symbols(const Link *link) {
  const ScriptRules *rules = link->sections->script_rules;
  const Script *script = rules->script;
  u32 count = script->symbols.count;
  AssignmentAnalysis analysis = {.resolution = link->resolution,
                                 .options = link->options,
                                 .target = link->target,
                                 .symbols = NEW_ARRAY(ScriptSymbol, count)};
  for (u32 i = 0; i < count; i++)
    analysis.symbols[i].slot = NO_SLOT;
  for (u32 i = 0; i < script->statements.count; i++)
    if (!rules->fails_constraint[i])
      list_assignments(&analysis, &script->statements.items[i]);
  assign_slots(&analysis, false);
  assign_slots(&analysis, true);
  find_overridden(&analysis);
  // An assignment may use a symbol that a later one defines, so repeat until nothing changes.
  ScriptSymbol *before = NEW_ARRAY(ScriptSymbol, count);
  for (u32 pass = 0, changes = 1; changes && pass < MAX_PASSES; pass++) {
    memcpy(before, analysis.symbols, count * sizeof(ScriptSymbol));
    analyse_assignments(&analysis);
    changes = 0;
    for (u32 i = 0; i < count; i++)
      changes += before[i].is_absolute != analysis.symbols[i].is_absolute ||
                 before[i].type != analysis.symbols[i].type;
  }
  return analysis.symbols;
}
