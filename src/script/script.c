// A recursive-descent parser for linker scripts.
#include "script/script.h"

typedef struct {
  Lexer lexer;
  Script script;
} Parser;

// Each function is entered after the opening bracket, and consumes the closing one.

static void parse_files(Parser *parser, bool as_needed) {
  Lexer *lexer = &parser->lexer;
  enter_nesting(lexer);
  while (!accept(lexer, ")")) {
    if (accept_pair(lexer, "AS_NEEDED", "(")) {
      parse_files(parser, true);
    } else if (!accept(lexer, ",")) {
      const char *name = take_word(lexer, WORD_FILE, "a file name or ')'").text;
      PUSH(&parser->script.inputs, (ScriptInput){SCRIPT_FILE, name, as_needed});
    }
  }
  leave_nesting(lexer);
}

static void parse_group(Parser *parser) {
  PUSH(&parser->script.inputs, (ScriptInput){.kind = SCRIPT_GROUP_START});
  parse_files(parser, false);
  PUSH(&parser->script.inputs, (ScriptInput){.kind = SCRIPT_GROUP_END});
}

// Returns the first of a list of names.
static const char *parse_names(Lexer *lexer) {
  const char *first = take_word(lexer, WORD_FILE, "a name").text;
  while (accept(lexer, ","))
    take_word(lexer, WORD_FILE, "a name");
  expect(lexer, ")");
  return first;
}

static Glob glob_of(Word word) {
  return word.quoted ? make_literal_glob(word.text) : make_glob(word.text);
}

static void parse_section_pattern(Lexer *lexer, InputRule *rule) {
  SectionPattern pattern = {0};
  if (accept_pair(lexer, "EXCLUDE_FILE", "("))
    while (!accept(lexer, ")"))
      PUSH(&pattern.excluded_files, glob_of(take_word(lexer, WORD_PATTERN, "a file or ')'")));
  pattern.name = glob_of(take_word(lexer, WORD_PATTERN, "a section name or ')'"));
  PUSH(&rule->patterns, pattern);
}

static SortOrder parse_sort(Lexer *lexer) {
  if (accept_pair(lexer, "SORT", "(") || accept_pair(lexer, "SORT_BY_NAME", "("))
    return SORT_BY_NAME;
  return accept_pair(lexer, "SORT_BY_INIT_PRIORITY", "(") ? SORT_BY_INIT_PRIORITY : SORT_NOT;
}

static InputRule *parse_rule(Lexer *lexer, Word file) {
  InputRule *rule = NEW(InputRule);
  rule->file = glob_of(file);
  while (!accept(lexer, ")")) {
    SortOrder sort = parse_sort(lexer);
    if (rule->patterns.count && sort != rule->sort)
      script_error(lexer, "the patterns of one rule must all be sorted the same way");
    rule->sort = sort;
    parse_section_pattern(lexer, rule);
    if (sort != SORT_NOT)
      expect(lexer, ")");
  }
  return rule;
}

static const InputRule *parse_kept_rule(Lexer *lexer) {
  Word file = take_word(lexer, WORD_PATTERN, "a file pattern");
  expect(lexer, "(");
  InputRule *rule = parse_rule(lexer, file);
  rule->keep = true;
  expect(lexer, ")");
  return rule;
}

// Entered after the `=`.
static Assignment *parse_assignment(Parser *parser, const char *name) {
  Assignment *assignment = NEW(Assignment);
  assignment->value = parse_expression(&parser->lexer);
  if (!equal(name, ".")) {
    assignment->symbol = name;
    assignment->number = parser->script.symbols.count;
    PUSH(&parser->script.symbols, assignment);
  }
  return assignment;
}

static const Assignment *parse_provide(Parser *parser, bool hidden) {
  const char *name = take_word(&parser->lexer, WORD_IDENTIFIER, "a symbol").text;
  expect(&parser->lexer, "=");
  Assignment *assignment = parse_assignment(parser, name);
  assignment->provide = true;
  assignment->hidden = hidden;
  expect(&parser->lexer, ")");
  return assignment;
}

static void parse_statements(Parser *parser, Statements *statements, bool in_output);

// Entered after the name.
static const OutputStatement *parse_output(Parser *parser, const char *name) {
  OutputStatement *output = NEW(OutputStatement);
  output->name = name;
  if (peek(&parser->lexer) != ':')
    output->address = parse_expression(&parser->lexer);
  expect(&parser->lexer, ":");
  expect(&parser->lexer, "{");
  parse_statements(parser, &output->body, true);
  return output;
}

static Statement parse_statement(Parser *parser, bool in_output) {
  Lexer *lexer = &parser->lexer;
  if (accept_pair(lexer, "PROVIDE", "("))
    return (Statement){.assignment = parse_provide(parser, false)};
  if (accept_pair(lexer, "PROVIDE_HIDDEN", "("))
    return (Statement){.assignment = parse_provide(parser, true)};
  if (in_output && accept_pair(lexer, "KEEP", "("))
    return (Statement){.rule = parse_kept_rule(lexer)};

  Word word = take_word(lexer, WORD_PATTERN, "a statement or '}'");
  if (accept(lexer, "="))
    return (Statement){.assignment = parse_assignment(parser, word.text)};
  if (!in_output)
    return (Statement){.output = parse_output(parser, word.text)};
  expect(lexer, "(");
  return (Statement){.rule = parse_rule(lexer, word)};
}

static void parse_statements(Parser *parser, Statements *statements, bool in_output) {
  while (!accept(&parser->lexer, "}"))
    if (!accept(&parser->lexer, ";"))
      PUSH(statements, parse_statement(parser, in_output));
}

static void parse_command(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  Script *script = &parser->script;
  if (accept_pair(lexer, "INPUT", "(")) {
    parse_files(parser, false);
  } else if (accept_pair(lexer, "GROUP", "(")) {
    parse_group(parser);
  } else if (accept_pair(lexer, "SEARCH_DIR", "(")) {
    PUSH(&script->search_paths, parse_names(lexer));
  } else if (accept_pair(lexer, "OUTPUT_FORMAT", "(")) {
    script->format = parse_names(lexer);
  } else if (accept_pair(lexer, "OUTPUT_ARCH", "(")) {
    parse_names(lexer); // the inputs and the format settle the processor
  } else if (accept_pair(lexer, "SECTIONS", "{")) {
    parse_statements(parser, &script->sections, false);
  } else {
    Lexer start = *lexer;
    const char *word = take_word(lexer, WORD_IDENTIFIER, "a linker script command").text;
    script_error(&start, "unknown or unsupported linker script command '%s'", word);
  }
}

Script parse_script(const char *text, const char *path) {
  Parser parser = {.lexer = new_lexer(text, path)};
  while (peek(&parser.lexer))
    if (!accept(&parser.lexer, ";"))
      parse_command(&parser);
  return parser.script;
}
