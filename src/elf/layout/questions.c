// Answers what expressions ask about symbols, sections and regions.
#include "base/diagnostics.h"
#include "elf/gather/assigned.h"
#include "elf/layout/addresses.h"
#include "elf/layout/walk.h"

// Sections move between runs, but what is in them seldom moves within them.
static Value in_input_section(Walk *walk, SectionId id, u64 offset) {
  const u64 *addresses = walk->layout->section_addresses;
  const Pieces *pieces = pieces_of(walk->from->merged, id);
  OutputId output = output_of(walk->layout->plan, id);
  u64 address = pieces ? merged_address(pieces, addresses, (i64)offset)
                       : addresses[id] + shrunk_offset(&walk->layout->adjustments, id, offset);
  walk->asks_about_inputs = true;
  return (Value){output, address - walk->output_addresses_then[output]};
}

// A library's variable is where the program's copy of it is. In `limit += 8`, `limit` is the
// object's until the script has assigned to it.
static Symbol current_meaning(const Walk *walk, SymbolId id) {
  const Symbols *symbols = walk->from->symbols;
  const Copy *copy = copy_of(&walk->from->tables->copies, id);
  if (copy)
    return (Symbol){copy->offset, table_section(walk->from->sections, copy->table),
                    .kind = SYMBOL_IN_SECTION};
  Symbol symbol = symbols->globals[id];
  Place place = unpack_place(symbol.value);
  if (!is_placed(symbol) || place.kind != PLACE_ASSIGNED ||
      !symbols->natures[place.number].reads_overridden ||
      walk->provenances[place.number].run == walk->run)
    return symbol;
  return overridden_symbol(symbols, place.number);
}

static const char *find_symbol_value(Walk *walk, const char *name, Value *answer) {
  SymbolId id = find_mentioned(walk->from->symbols->resolution, walk->from->options, name);
  Symbol symbol = current_meaning(walk, id);
  Place place = unpack_place(symbol.value);
  if (symbol.kind == SYMBOL_IMPORTED)
    return format("%s is in a shared library, so its address is not known",
                  demangle(text_of(name)));
  if (symbol.kind == SYMBOL_DISCARDED)
    return format("%s is in a section that was discarded", demangle(text_of(name)));
  if (!is_defined(symbol) || (is_placed(symbol) && place.kind == PLACE_ASSIGNED &&
                              !walk->layout->assigned[place.number].is_defined))
    return format("undefined symbol: %s",
                  demangle(text_of(wrapped_name(&walk->from->options->wrapped, name))));

  if (symbol.kind == SYMBOL_ABSOLUTE)
    *answer = (Value){ABSOLUTE_ADDRESS, symbol.value};
  else if (symbol.kind == SYMBOL_IN_SECTION)
    *answer = in_input_section(walk, symbol.section, symbol.value);
  else if (place.kind == PLACE_TABLE)
    *answer = in_input_section(walk, table_section(walk->from->sections, place.number), 0);
  else
    *answer = value_of_place(walk->layout, walk->from->sections, place);
  return NULL;
}

static bool is_defined_by_now(const Walk *walk, const char *name) {
  const Symbols *symbols = walk->from->symbols;
  Symbol symbol = symbols->globals[find_mentioned(symbols->resolution, walk->from->options, name)];
  Place place = unpack_place(symbol.value);
  if (is_placed(symbol) && place.kind == PLACE_ASSIGNED)
    return walk->provenances[place.number].run == walk->run ||
           symbols->natures[place.number].overridden.unit;
  return is_defined(symbol) || symbol.kind == SYMBOL_IMPORTED;
}

static const char *answer_about_output(const Walk *walk, const Expression *question,
                                       Value *answer) {
  OutputId id = find_output(walk->layout->plan, question->name);
  const Output *output = &walk->layout->outputs[id];
  if (question->operation == OP_ADDRESS)
    *answer = (Value){id, 0};
  else if (question->operation == OP_LOAD_ADDRESS)
    *answer = (Value){ABSOLUTE_ADDRESS, output->load_address};
  else
    *answer = (Value){PLAIN_NUMBER, question->operation == OP_SIZE ? output->size : output->align};
  return id || question->operation == OP_SIZE
             ? NULL
             : format("there is no output section %s", question->name);
}

static const char *answer_about_region(const Walk *walk, const Expression *question,
                                       Value *answer) {
  u32 number = map_get(&walk->layout->plan->script->region_numbers, text_of(question->name));
  const Region *region = &walk->layout->regions[number];
  *answer = question->operation == OP_ORIGIN ? (Value){ABSOLUTE_ADDRESS, region->origin}
                                             : (Value){PLAIN_NUMBER, region->length};
  return number ? NULL : format("there is no memory region %s", question->name);
}

static u64 start_data_segment(Walk *walk, u64 page_size) {
  DataSegment *data = &walk->data;
  u64 dot = walk->scope.dot;
  data->relro_align = 1;
  return data->start =
             round_up(dot, page_size) + ((data->is_shifted ? data->shift : dot) & (page_size - 1));
}

// `extra` bytes after `end` are to be protected too.
static u64 end_relro(Walk *walk, u64 extra, u64 end) {
  DataSegment *data = &walk->data;
  if (!walk->from->options->relro)
    return end;
  data->relro_used = align_up(end + extra - data->start, data->relro_align);
  data->relro_end = align_up(end + extra, walk->scope.max_page_size);
  return data->relro_end - extra;
}

static u64 find_landmark(Walk *walk, const Expression *question, const u64 *operands) {
  switch (question->operation) {
  case OP_DATA_SEGMENT_ALIGN:
    return start_data_segment(walk, operands[0]);
  case OP_DATA_SEGMENT_RELRO_END:
    return end_relro(walk, operands[0], operands[1]);
  case OP_DATA_SEGMENT_END:
    return walk->data.end = operands[0];
  default: {
    const u64 *given = find_start(&walk->from->options->segment_starts, question->name);
    return given ? *given : operands[0];
  }
  }
}

const char *answer_question(void *walk, const Expression *question, const u64 *operands,
                            Value *answer) {
  switch (question->operation) {
  case OP_SYMBOL:
    return find_symbol_value(walk, question->name, answer);
  case OP_DEFINED:
    *answer = (Value){PLAIN_NUMBER, is_defined_by_now(walk, question->name)};
    return NULL;
  case OP_ADDRESS ... OP_ALIGNMENT:
    return answer_about_output(walk, question, answer);
  case OP_ORIGIN:
  case OP_LENGTH:
    return answer_about_region(walk, question, answer);
  default:
    *answer = (Value){ABSOLUTE_ADDRESS, find_landmark(walk, question, operands)};
    return NULL;
  }
}
