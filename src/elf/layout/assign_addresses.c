// Address assignment: one run of the linker script. The file has the script's statements, then the
// opening and closing of output sections, the run itself, and last the symbols and builtin
// functions that expressions use.
//
// The rules are GNU ld's. The surprising one is that an output section starts at the next free
// address of its memory region, and not at `.`. A section with no region uses region 0, the whole
// address space, whose next free address follows assignments to `.` between sections.
#include "elf/layout/assign_addresses.h"

#include "base/diagnostics.h"
#include "elf/layout/addresses.h"
#include "elf/sections/script_symbols.h"
#include "elf/symbols/versions.h"

// The state of one run.
typedef struct {
  LayoutState *state;
  AssignmentSite site; // What to record for a symbol that is assigned now.
  u64 tbss_end;        // The end of the latest .tbss section, which `.` does not advance past.

  // These describe the output section that is open.
  u64 dot_outside;  // The location counter before the section was opened.
  u64 padding;      // The bytes that were skipped to align its VMA.
  u64 used_align;   // The alignment that was applied to its VMA.
  u64 stated_align; // Its ALIGN, or 1.
  u64 subalign;     // Its SUBALIGN, or 0.
  bool has_symbols; // The script assigns to a symbol inside it.
} ScriptRun;

// Expressions and statements

// Mixes a value into the hash of the run. Two runs with the same hash mean that nothing has moved.
static void add_to_hash(LayoutState *state, u64 value) {
  state->hash = (state->hash ^ value ^ state->hash >> 29) * 0x9e3779b97f4a7c15;
}

void note_layout_error(LayoutState *state, ScriptLocation where, const char *error) {
  if (state->error || !error)
    return;
  state->error = error;
  state->where = where;
}

static ExpressionResult evaluate_here(LayoutState *state, const Expression *expression) {
  ExpressionResult result = evaluate(expression, &state->scope);
  note_layout_error(state, result.where, result.error);
  add_to_hash(state, result.value.offset);
  state->uses_sizeof_headers |= result.uses_sizeof_headers;
  return result;
}

u64 evaluate_outside(LayoutState *state, const Expression *expression) {
  u32 section = state->scope.section;
  state->scope.section = 0;
  u64 value = numeric_value(evaluate_here(state, expression).value, &state->scope);
  state->scope.section = section;
  return value;
}

static void move_dot(ScriptRun *run, const Expression *expression) {
  LayoutState *state = run->state;
  ExpressionScope *scope = &state->scope;
  ExpressionResult result = evaluate_here(state, expression);
  u64 address = address_of(result.value, scope);
  if (result.error)
    return;
  if (!scope->section) {
    scope->dot = state->layout->regions[0].next = address;
    run->site.dot_has_moved = true;
  } else if (address < scope->dot) {
    note_layout_error(state, expression->where,
                      format("this moves the location counter backwards, from %#lx to %#lx",
                             scope->dot, address));
  } else {
    scope->dot = address;
  }
}

static Symbol current_definition(const LayoutState *state, SymbolId id);

// Lists the symbols that a value is made of, which leaves out conditions and the branches not
// taken.
static void list_operands(LayoutState *state, const Expression *value, StringList *names) {
  if (value->operation == OP_CONDITIONAL) {
    ScriptValue condition = evaluate(value->operands[0], &state->scope).value;
    list_operands(state, value->operands[numeric_value(condition, &state->scope) ? 1 : 2], names);
    return;
  }
  if (value->operation == OP_SYMBOL)
    PUSH(names, value->name);
  for (u32 i = 0; i < COUNT_OF(value->operands) && value->operands[i]; i++)
    list_operands(state, value->operands[i], names);
}

// Returns the bit that a symbol with this value has, beside its address.
static u8 isa_bit_of(LayoutState *state, const Expression *value) {
  const Link *link = state->link;
  if (!link->target->isa_bit)
    return 0;
  StringList names = {0};
  list_operands(state, value, &names);
  const char *name = names.count == 1 ? names.items[0] : NULL;
  Symbol symbol = current_definition(
      state, name ? find_script_operand(link->resolution, link->options, name) : 0);
  SymbolAnchor anchor = unpack_anchor(symbol.value);
  if (is_anchored(symbol))
    return anchor.kind == ANCHOR_ASSIGNED ? state->layout->assigned[anchor.number].isa_bit : 0;
  return symbol.value - without_isa_bit(link->target, symbol).value;
}

// Assigns to a symbol, and returns its value as an address.
static u64 assign(ScriptRun *run, const Assignment *assignment) {
  LayoutState *state = run->state;
  const Resolution *resolution = state->link->resolution;
  u32 slot = state->link->symbols->script_symbols[assignment->number].slot;
  if (slot == NO_SLOT)
    return 0;
  ExpressionResult result = evaluate(assignment->value, &state->scope);
  // An error in a PROVIDE counts only if an input uses the symbol. If another expression uses it,
  // that expression reports an undefined symbol.
  u16 flags = resolution->resolved[find_symbol(resolution, name_key(assignment->symbol))].flags;
  if (!assignment->provide || flags & (SEEN_IN_OBJECT | REFERENCED_BY_SHARED))
    note_layout_error(state, result.where, result.error);
  if (result.value.section == PLAIN_NUMBER)
    result.value.section = state->scope.section;
  u8 isa_bit = isa_bit_of(state, assignment->value);
  state->layout->assigned[slot] =
      (AssignedSymbol){result.value, .is_defined = !result.error, .isa_bit = isa_bit};
  state->assignment_sites[slot] = run->site;
  state->assignment_sites[slot].is_from_dot = result.is_from_dot;
  add_to_hash(state, result.value.offset + isa_bit + !result.error);
  run->has_symbols = true;
  return address_of(result.value, &state->scope);
}

static u64 value_of_data(LayoutState *state, const ScriptData *data) {
  return data && data->value ? numeric_value(evaluate_here(state, data->value).value, &state->scope)
                             : 0;
}

static void run_statement(ScriptRun *run, const Statement *statement, StepResult *result) {
  LayoutState *state = run->state;
  if (statement->kind == STATEMENT_ASSERTION) {
    evaluate_here(state, statement->assertion);
  } else if (statement->kind != STATEMENT_ASSIGNMENT) {
    result->value = value_of_data(state, statement->data);
    state->scope.dot += statement->kind == STATEMENT_DATA ? statement->data->size : 0;
  } else if (statement->assignment->symbol) {
    result->value = assign(run, statement->assignment);
  } else {
    move_dot(run, statement->assignment->value);
  }
}

// Output sections

// Returns the value rounded up to a power of two, or `otherwise` if there is no expression.
static u64 evaluate_alignment(LayoutState *state, const Expression *expression, u64 otherwise) {
  u64 value = expression ? evaluate_outside(state, expression) : otherwise;
  if (value > 1 << 30)
    note_layout_error(state, expression->where, "an alignment may be at most 1 GiB");
  return expression ? (u64)1 << ceil_log2(min(value, 1 << 30)) : otherwise;
}

// Returns the section's VMA before alignment.
static u64 choose_vma(ScriptRun *run, const OutputSection *output,
                      const OutputStatement *statement) {
  LayoutState *state = run->state;
  if (statement->vma)
    state->scope.dot = evaluate_outside(state, statement->vma);
  bool has_address = output->flags & SHF_ALLOC || statement->type == OUTPUT_NON_ALLOC;
  if (is_relocatable(state->link->options) || !(has_address || statement->vma))
    return 0;
  if (statement->vma)
    return state->scope.dot;
  u64 next = state->layout->regions[output->region].next;
  return is_tbss(output) ? max(next, run->tbss_end) : next;
}

static void open_output(ScriptRun *run, OutputId id, StepResult *result) {
  LayoutState *state = run->state;
  OutputSection *output = &state->layout->outputs[id];
  const OutputStatement *statement = state->layout->plan->outputs.items[id];
  run->stated_align = evaluate_alignment(state, statement->align, 1);
  run->subalign = evaluate_alignment(state, statement->subalign, 0);
  output->align =
      max(output->align,
          max(run->stated_align, output->first_input < output->end_input ? run->subalign : 0));
  run->used_align = statement->vma ? run->stated_align : output->align;

  run->dot_outside = state->scope.dot;
  u64 start = choose_vma(run, output, statement);
  output->vma = state->output_addresses[id] = align_up(start, run->used_align);
  run->padding = output->vma - start;
  run->has_symbols = false;
  run->site.last_output = state->last_output = id;
  state->scope.dot = output->vma;
  state->scope.section = id;
  result->value = value_of_data(state, statement->fill);
}

// Follows "Output Section LMA" in the GNU ld manual: AT(...) decides, or else AT>REGION, or else
// the section keeps the LMA - VMA of the last section in its region.
static u64 choose_lma(ScriptRun *run, const OutputSection *output,
                      const OutputStatement *statement) {
  const Layout *layout = run->state->layout;
  if (statement->lma)
    return evaluate_outside(run->state, statement->lma);
  if (output->lma_region) {
    u64 next = layout->regions[output->lma_region].next;
    if (statement->align_with_input)
      return next + run->padding;
    return align_up(next,
                    output->lma_region == output->region ? run->used_align : run->stated_align);
  }
  const OutputSection *last = &layout->outputs[layout->regions[output->region].last];
  bool went_back =
      output->size && output->vma < last->vma && output->vma + output->size <= last->vma;
  if (went_back || !(output->flags & SHF_ALLOC))
    return output->vma;
  return align_up(output->vma + last->lma - last->vma, run->used_align);
}

// Advances the section's regions past it.
static void advance_regions(LayoutState *state, const OutputSection *output,
                            const OutputStatement *statement) {
  Region *regions = state->layout->regions;
  regions[output->region].next = state->scope.dot;
  if (output->lma_region && output->lma_region != output->region &&
      (output->type != SHT_NOBITS || statement->align_with_input))
    regions[output->lma_region].next = output->lma + (is_tbss(output) ? 0 : output->size);
}

// Makes this the section whose LMA - VMA the next section in the region inherits. An empty section
// counts only if it does not go backwards or, as the region's first, if its LMA and VMA differ.
static void note_lma_delta(const ScriptRun *run, OutputId id) {
  const Layout *layout = run->state->layout;
  const OutputSection *output = &layout->outputs[id];
  Region *region = &layout->regions[output->region];
  bool counts = output->size || (region->last ? output->vma >= layout->outputs[region->last].vma
                                              : output->vma != output->lma);
  if (takes_memory(output) && counts && !output->lma_region)
    region->last = id;
}

static void close_output(ScriptRun *run, OutputId id) {
  LayoutState *state = run->state;
  OutputSection *output = &state->layout->outputs[id];
  const OutputStatement *statement = state->layout->plan->outputs.items[id];
  output->size = state->scope.dot - output->vma;
  state->scope.section = 0;
  state->scope.dot = output->vma;
  output->lma = choose_lma(run, output, statement);
  add_to_hash(state, output->vma + 3 * output->lma + 5 * output->size);
  if (output->size || output->is_present || output->first_input < output->end_input)
    note_lma_delta(run, id);
  // A section that is left out of the output does not move the location counter.
  if (!output->size && !output->is_present && !run->has_symbols && !statement->overlay_end) {
    state->scope.dot = run->dot_outside;
    return;
  }
  run->site.dot_has_moved = false;
  note_relro_alignment(&state->data_segment, output);
  *(is_tbss(output) ? &run->tbss_end : &state->scope.dot) = output->vma + output->size;
  if (statement->overlay_end)
    state->scope.dot = evaluate_outside(state, statement->overlay_end);
  if (output->flags & SHF_ALLOC && (output->size || output->first_input < output->end_input))
    advance_regions(state, output, statement);
}

// The run

static void place_blocks(ScriptRun *run, u32 step) {
  LayoutState *state = run->state;
  const OrderedInputs *inputs = &state->layout->inputs;
  for (u32 block = inputs->step_blocks[step]; block < inputs->step_blocks[step + 1]; block++) {
    // The sections of .ARM.exidx become one table, which must have no gaps.
    CombinedHeader header = inputs->blocks.items[block].header;
    bool is_exidx =
        header.type == state->link->target->exidx.type && header.all_flags & SHF_LINK_ORDER;
    state->block_starts[block] = (BlockStart){state->scope.dot, is_exidx ? 0 : run->subalign};
    state->scope.dot = step_over(inputs, &inputs->blocks.items[block], state->block_starts[block]);
    add_to_hash(state, state->scope.dot);
  }
}

static void open_regions(LayoutState *state) {
  const Script *script = state->layout->plan->script;
  state->layout->regions[0] = (Region){.length = UINT64_MAX};
  for (u32 i = 0; i < script->regions.count; i++) {
    Region *region = &state->layout->regions[i + 1];
    region->origin = region->next = evaluate_outside(state, script->regions.items[i].origin);
    region->length = evaluate_outside(state, script->regions.items[i].length);
    region->last = 0;
  }
}

// A section whose size wrapped round the address space would look small in the end, so each step is
// checked.
static void check_wraparound(LayoutState *state, const Step *step, u64 before) {
  if (!state->scope.section || step->kind == STEP_OPEN)
    return;
  const OutputSection *output = &state->layout->outputs[state->scope.section];
  if (state->scope.dot - output->vma < before - output->vma)
    note_layout_error(state, (ScriptLocation){0},
                      format("section %s does not fit in the address space", output->name));
}

void assign_addresses(LayoutState *state) {
  const Plan *plan = state->layout->plan;
  state->hash = state->scope.dot = 0;
  state->error = NULL;
  state->last_output = 0;
  // As in GNU ld, MEMORY sees every symbol of the run before, wherever that was assigned.
  open_regions(state);
  ScriptRun run = {.state = state, .site.run = ++state->run};
  for (u32 i = 0; i < plan->steps.count; i++) {
    const Step *step = &plan->steps.items[i];
    StepResult *result = &state->layout->steps[i];
    result->address = state->scope.dot;
    if (step->kind == STEP_OPEN)
      open_output(&run, step->output, result);
    else if (step->kind == STEP_SECTIONS)
      place_blocks(&run, i);
    else if (step->kind == STEP_CLOSE)
      close_output(&run, step->output);
    else
      run_statement(&run, &step->statement, result);
    check_wraparound(state, step, result->address);
  }
}

// Symbols and builtin functions in expressions

// Returns a location in an input section as an offset in its output section. The addresses of input
// sections date from an earlier run, but such an offset seldom changes when the output section
// moves.
static ScriptValue in_input_section(LayoutState *state, SectionId id, u64 offset) {
  const u64 *addresses = state->layout->section_addresses;
  const MergeableSection *mergeable = mergeable_section_of(state->link->merged, id);
  OutputId output = output_of(state->layout->plan, id);
  u64 address = mergeable ? merged_address(mergeable, addresses, (i64)offset)
                          : addresses[id] + relaxed_offset(&state->layout->relaxation, id, offset);
  state->uses_input_addresses = true;
  return (ScriptValue){output, address - state->earlier_output_addresses[output]};
}

// Returns the definition that a symbol has at this point of the run. A shared library's variable
// that has a copy relocation is at its copy. In `limit += 8`, `limit` has an object's definition
// until the script has assigned to it.
static Symbol current_definition(const LayoutState *state, SymbolId id) {
  const Symbols *symbols = state->link->symbols;
  const CopyReloc *copy = copy_reloc_of(&state->link->synthetic->copies, id);
  if (copy)
    return (Symbol){copy->offset, synthetic_section_id(state->link->sections, copy->section),
                    .kind = SYMBOL_IN_SECTION};
  Symbol symbol = symbols->globals[id];
  SymbolAnchor anchor = unpack_anchor(symbol.value);
  if (!is_anchored(symbol) || anchor.kind != ANCHOR_ASSIGNED ||
      !symbols->script_symbols[anchor.number].reads_overridden ||
      state->assignment_sites[anchor.number].run == state->run)
    return symbol;
  return overridden_symbol(symbols, anchor.number);
}

static const char *find_symbol_value(LayoutState *state, const char *name, ScriptValue *result) {
  SymbolId id = find_script_operand(state->link->resolution, state->link->options, name);
  Symbol symbol = current_definition(state, id);
  SymbolAnchor anchor = unpack_anchor(symbol.value);
  if (symbol.kind == SYMBOL_IMPORTED)
    return format("%s is in a shared library, so its address is not known",
                  demangle(text_of(name)));
  if (symbol.kind == SYMBOL_DISCARDED)
    return format("%s is in a section that was discarded", demangle(text_of(name)));
  if (!is_defined(symbol) || (is_anchored(symbol) && anchor.kind == ANCHOR_ASSIGNED &&
                              !state->layout->assigned[anchor.number].is_defined))
    return format("undefined symbol: %s",
                  demangle(text_of(wrapped_name(&state->link->options->wrap, name))));

  symbol = without_isa_bit(state->link->target, symbol);
  if (symbol.kind == SYMBOL_ABSOLUTE)
    *result = (ScriptValue){ABSOLUTE_ADDRESS, symbol.value};
  else if (symbol.kind == SYMBOL_IN_SECTION)
    *result = in_input_section(state, symbol.section, symbol.value);
  else if (anchor.kind == ANCHOR_SYNTHETIC)
    *result =
        in_input_section(state, synthetic_section_id(state->link->sections, anchor.number), 0);
  else
    *result = value_of_anchor(state->layout, state->link->sections, anchor);
  return NULL;
}

// Evaluates DEFINED. A symbol of the script's counts only after its assignment in this run.
static bool is_defined_by_now(const LayoutState *state, const char *name) {
  const Symbols *symbols = state->link->symbols;
  Symbol symbol =
      symbols->globals[find_script_operand(symbols->resolution, state->link->options, name)];
  SymbolAnchor anchor = unpack_anchor(symbol.value);
  if (is_anchored(symbol) && anchor.kind == ANCHOR_ASSIGNED)
    return (state->run && state->assignment_sites[anchor.number].run == state->run) ||
           symbols->script_symbols[anchor.number].overridden.file;
  return is_defined(symbol) || symbol.kind == SYMBOL_IMPORTED;
}

// Evaluates SIZEOF or ALIGNOF of NEXT_SECTION, which is the next alloc section in the output.
static u64 measure_next_section(const LayoutState *state, Operation operation) {
  for (OutputId id = state->last_output + 1; id < state->layout->output_limit; id++) {
    const OutputSection *output = &state->layout->outputs[id];
    if (output->flags & SHF_ALLOC && (output->size || output->is_present))
      return operation == OP_SIZEOF ? output->size : output->align;
  }
  return 0;
}

static const char *evaluate_section_function(const LayoutState *state, const Expression *call,
                                             ScriptValue *result) {
  if ((call->operation == OP_SIZEOF || call->operation == OP_ALIGNOF) &&
      equal(call->name, "NEXT_SECTION")) {
    *result = (ScriptValue){PLAIN_NUMBER, measure_next_section(state, call->operation)};
    return NULL;
  }
  OutputId id = find_output(state->layout->plan, call->name);
  const OutputSection *output = &state->layout->outputs[id];
  if (call->operation == OP_ADDR)
    *result = (ScriptValue){id, 0};
  else if (call->operation == OP_LOADADDR)
    *result = (ScriptValue){ABSOLUTE_ADDRESS, output->lma};
  else
    *result =
        (ScriptValue){PLAIN_NUMBER, call->operation == OP_SIZEOF ? output->size : output->align};
  return id || call->operation == OP_SIZEOF ? NULL
                                            : format("there is no output section %s", call->name);
}

static const char *evaluate_region_function(const LayoutState *state, const Expression *call,
                                            ScriptValue *result) {
  u32 number = map_get(&state->layout->plan->script->region_numbers, text_of(call->name));
  const Region *region = &state->layout->regions[number];
  *result = call->operation == OP_ORIGIN ? (ScriptValue){ABSOLUTE_ADDRESS, region->origin}
                                         : (ScriptValue){PLAIN_NUMBER, region->length};
  return number ? NULL : format("there is no memory region %s", call->name);
}

// Bare metal has no loader to protect the range, so ending it at a page would only waste memory.
static bool uses_relro(const Link *link) {
  Choice choice = link->options->z_relro;
  return choice ? choice == CHOICE_YES : !link->target->is_bare_metal || link->mode->is_dynamic;
}

// Evaluates the DATA_SEGMENT functions and SEGMENT_START.
static u64 evaluate_segment_function(LayoutState *state, const Expression *call,
                                     const u64 *operands) {
  switch (call->operation) {
  case OP_DATA_SEGMENT_ALIGN:
    return data_segment_align(&state->data_segment, state->scope.dot, operands[0]);
  case OP_DATA_SEGMENT_RELRO_END:
    if (!uses_relro(state->link))
      return operands[1];
    return data_segment_relro_end(&state->data_segment, operands[0], operands[1],
                                  state->scope.max_page_size);
  case OP_DATA_SEGMENT_END:
    return data_segment_end(&state->data_segment, operands[0]);
  default: {
    const u64 *given = find_start(&state->link->options->segment_start, call->name);
    return given ? *given : operands[0];
  }
  }
}

const char *evaluate_builtin(void *state, const Expression *call, const u64 *operands,
                             ScriptValue *result) {
  switch (call->operation) {
  case OP_SYMBOL:
    return find_symbol_value(state, call->name, result);
  case OP_DEFINED:
    *result = (ScriptValue){PLAIN_NUMBER, is_defined_by_now(state, call->name)};
    return NULL;
  case OP_ADDR ... OP_ALIGNOF:
    return evaluate_section_function(state, call, result);
  case OP_ORIGIN:
  case OP_LENGTH:
    return evaluate_region_function(state, call, result);
  default:
    *result = (ScriptValue){ABSOLUTE_ADDRESS, evaluate_segment_function(state, call, operands)};
    return NULL;
  }
}
