// The constructs that may appear anywhere in a linker script: names, INCLUDE and assignments.
#include "elf/script/parser.h"

#include "base/file.h"

enum { DEEPEST_INCLUDE = 16 };

const char *parse_name_argument(Parser *parser) {
  const char *name = take_word(&parser->lexer, WORD_FILE, "a name").text;
  expect(&parser->lexer, ")");
  return name;
}

ScriptName parse_script_name(Lexer *lexer, const char *what) {
  ScriptLocation where = here(lexer);
  return (ScriptName){take_word(lexer, WORD_PATTERN, what).text, where};
}

const Expression *parse_value(Parser *parser) {
  const Expression *value = parse_expression(&parser->lexer);
  list_symbol_uses(value, false, &parser->script->symbol_uses);
  return value;
}

u32 parse_named_type(Lexer *lexer, const NamedType *types, u32 count, const char *expected) {
  for (u32 i = 0; i < count; i++)
    if (accept(lexer, types[i].name))
      return types[i].type;
  if (!isdigit((u8)peek(lexer)))
    report_missing(lexer, expected);
  return parse_expression(lexer)->number;
}

// Searches the working folder, the search paths, and last the folder of the including script.
static const char *find_included(const Parser *parser, const char *name) {
  const StringList lists[] = {parser->folders, parser->script->search_paths};
  for (u32 i = 0; i < COUNT_OF(lists) && !input_exists(name); i++)
    EACH(folder, lists[i])
      if (input_exists(format("%s/%s", *folder, name)))
        return format("%s/%s", *folder, name);
  return input_exists(name) ? name : path_beside(parser->lexer.path, name);
}

static void parse_item_or_include(Parser *parser, ItemParser *parse_item) {
  ScriptLocation where = here(&parser->lexer);
  if (accept(&parser->lexer, ";") || accept(&parser->lexer, ","))
    return;
  if (!accept(&parser->lexer, "INCLUDE")) {
    parse_item(parser);
    return;
  }
  const char *name = take_word(&parser->lexer, WORD_FILE, "a file name").text;
  const char *path = find_included(parser, name);
  if (!input_exists(path))
    script_error(where, "cannot find %s", name);
  Parser inner = *parser;
  if (++inner.include_depth > DEEPEST_INCLUDE)
    script_error(where, "INCLUDE nests more than %d deep; does %s include itself?", DEEPEST_INCLUDE,
                 name);
  PUSH(&parser->script->included, path);
  const char *text = read_text_file(path, "linker script");
  count_inclusion(path, text);
  inner.lexer = new_lexer(text, path);
  parse_to_end(&inner, parse_item);
}

void parse_to_end(Parser *parser, ItemParser *parse_item) {
  while (peek(&parser->lexer))
    parse_item_or_include(parser, parse_item);
}

void parse_block(Parser *parser, ItemParser *parse_item) {
  while (!accept(&parser->lexer, "}")) {
    if (!peek(&parser->lexer))
      report_missing(&parser->lexer, "'}'");
    parse_item_or_include(parser, parse_item);
  }
}

// `x = DEFINED(x) ? x : y` must not override an object's definition of x, so it is treated like
// PROVIDE.
static bool is_fallback(const Assignment *assignment) {
  const Expression *const *parts = assignment->value->operands;
  return assignment->symbol && assignment->value->operation == OP_CONDITIONAL &&
         parts[0]->operation == OP_DEFINED && parts[1]->operation == OP_SYMBOL &&
         equal(parts[0]->name, assignment->symbol) && equal(parts[1]->name, assignment->symbol);
}

bool reads_itself(const Assignment *assignment) {
  EACH(operand, assignment->operands)
    if (equal(operand->name, assignment->symbol))
      return true;
  return false;
}

void add_assignment(Parser *parser, Assignment assignment) {
  Script *script = parser->script;
  Assignment *kept = memcpy(NEW(Assignment), &assignment, sizeof assignment);
  kept->is_in_output = parser->is_in_output;
  if (equal(kept->symbol, ".")) {
    kept->symbol = NULL;
  } else {
    kept->provide |= is_fallback(kept);
    kept->number = script->symbols.count;
    PUSH(&script->symbols, kept);
  }
  list_symbol_uses(kept->value, false, &kept->operands);
  // Unlike PROVIDE, a fallback defines its symbol even if nothing else uses it.
  if (is_fallback(kept))
    PUSH(&script->symbol_uses, (SymbolUse){kept->symbol, .is_optional = true});
  if (!kept->provide || !kept->symbol)
    list_symbol_uses(kept->value, false, &script->symbol_uses);
  PUSH(parser->statements, (Statement){STATEMENT_ASSIGNMENT, .assignment = kept});
}

// The symbol is read first as an identifier and then as a wider word, because `a-=1` assigns to `a`
// but `a-b = 1` assigns to `a-b`.
bool parse_assignment(Parser *parser, Assignment assignment) {
  Lexer start = parser->lexer;
  static const WordKind kinds[] = {WORD_IDENTIFIER, WORD_PATTERN};
  for (u32 i = 0; i < COUNT_OF(kinds); i++) {
    assignment.symbol = try_word(&parser->lexer, kinds[i]).text;
    assignment.value =
        assignment.symbol ? parse_assigned_value(&parser->lexer, assignment.symbol) : NULL;
    if (assignment.value) {
      const char *begin = here(&start).at;
      assignment.source = (Text){begin, parser->lexer.end - begin};
      add_assignment(parser, assignment);
      return true;
    }
    parser->lexer = start;
  }
  return false;
}

static void parse_assertion(Parser *parser) {
  PUSH(parser->statements, (Statement){STATEMENT_ASSERTION, .assertion = parse_value(parser)});
}

bool parse_common_statement(Parser *parser) {
  static const struct {
    const char *name;
    bool provide, hidden;
  } wrappers[] = {
      {"PROVIDE", true, false}, {"PROVIDE_HIDDEN", true, true}, {"HIDDEN", false, true}};
  Lexer *lexer = &parser->lexer, ahead = *lexer;
  for (u32 i = 0; i < COUNT_OF(wrappers); i++)
    if (accept_pair(lexer, wrappers[i].name, "(")) {
      if (!parse_assignment(
              parser, (Assignment){.provide = wrappers[i].provide, .hidden = wrappers[i].hidden}))
        report_missing(lexer, "an assignment");
      expect(lexer, ")");
      return true;
    }
  if (accept_pair(&ahead, "ASSERT", "("))
    parse_assertion(parser);
  else if (accept_pair(lexer, "ENTRY", "("))
    parser->script->entry = parse_name_argument(parser);
  else
    return parse_assignment(parser, (Assignment){0});
  return true;
}
