// A recursive-descent parser for the commands of linker scripts. A function for a command is
// entered after its opening bracket, and consumes the closing one.
#include "base/file.h"
#include "script/parser.h"

#include <ctype.h>
#include <elf.h>

enum { DEEPEST_INCLUDE = 16 };

static const char *parse_name(Parser *parser) {
  const char *name = take_word(&parser->lexer, WORD_FILE, "a name").text;
  expect(&parser->lexer, ")");
  return name;
}

static StringList parse_names(Lexer *lexer) {
  StringList names = {0};
  while (!accept(lexer, ")"))
    if (!accept(lexer, ","))
      PUSH(&names, take_word(lexer, WORD_FILE, "a name or ')'").text);
  return names;
}

Reference parse_reference(Lexer *lexer, const char *what) {
  Location where = here(lexer);
  return (Reference){take_word(lexer, WORD_PATTERN, what).text, where};
}

const Expression *parse_value(Parser *parser) {
  const Expression *value = parse_expression(&parser->lexer);
  list_mentions(value, false, &parser->script->mentions);
  return value;
}

static const char *find_included(const Parser *parser, const char *name) {
  const StringList lists[] = {parser->folders, parser->script->search_paths};
  for (u32 i = 0; i < COUNT_OF(lists) && !input_exists(name); i++)
    EACH(folder, lists[i])
      if (input_exists(format("%s/%s", *folder, name)))
        return format("%s/%s", *folder, name);
  return input_exists(name) ? name : path_beside(parser->lexer.path, name);
}

static void parse_item_or_include(Parser *parser, ItemParser *parse_item) {
  Location where = here(&parser->lexer);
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
  while (peek(&inner.lexer))
    parse_item_or_include(&inner, parse_item);
}

void parse_block(Parser *parser, ItemParser *parse_item) {
  while (!accept(&parser->lexer, "}")) {
    if (!peek(&parser->lexer))
      report_missing(&parser->lexer, "'}'");
    parse_item_or_include(parser, parse_item);
  }
}

// `x = DEFINED(x) ? x : y` must leave an object's definition of x standing, as PROVIDE does.
static bool is_fallback(const Assignment *assignment) {
  const Expression *const *parts = assignment->value->operands;
  return assignment->value->operation == OP_CHOOSE && parts[0]->operation == OP_DEFINED &&
         parts[1]->operation == OP_SYMBOL && equal(parts[0]->name, assignment->symbol) &&
         equal(parts[1]->name, assignment->symbol);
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
  list_mentions(kept->value, kept->provide, &script->mentions);
  PUSH(parser->statements, (Statement){STATEMENT_ASSIGNMENT, .assignment = kept});
}

// `a-b = 1` assigns to one symbol, and `a-=1` to another.
static bool parse_assignment(Parser *parser, Assignment assignment) {
  Lexer start = parser->lexer;
  for (WordKind kind = WORD_IDENTIFIER; kind <= WORD_PATTERN; kind++) {
    assignment.symbol = try_word(&parser->lexer, kind).text;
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
    parser->script->entry = parse_name(parser);
  else
    return parse_assignment(parser, (Assignment){0});
  return true;
}

static void parse_files(Parser *parser, bool as_needed) {
  Lexer *lexer = &parser->lexer;
  enter_nesting(lexer);
  while (!accept(lexer, ")")) {
    if (accept_pair(lexer, "AS_NEEDED", "(")) {
      parse_files(parser, true);
    } else if (!accept(lexer, ",")) {
      const char *name = take_word(lexer, WORD_FILE, "a file name or ')'").text;
      PUSH(&parser->script->inputs,
           (ScriptInput){SCRIPT_FILE, name, as_needed, parser->takes_binary});
    }
  }
  leave_nesting(lexer);
}

static void parse_input(Parser *parser) { parse_files(parser, false); }

static void parse_group(Parser *parser) {
  PUSH(&parser->script->inputs, (ScriptInput){.kind = SCRIPT_GROUP_START});
  parse_files(parser, false);
  PUSH(&parser->script->inputs, (ScriptInput){.kind = SCRIPT_GROUP_END});
}

static void parse_startup(Parser *parser) {
  PUSH(&parser->script->inputs, (ScriptInput){SCRIPT_FIRST_FILE, .name = parse_name(parser)});
}

static void parse_search_dir(Parser *parser) {
  PUSH(&parser->script->search_paths, parse_name(parser));
}
static void parse_output_name(Parser *parser) { parser->script->output = parse_name(parser); }
static void parse_target(Parser *parser) {
  parser->takes_binary = equal(parse_name(parser), "binary");
}

// The inputs and the format settle the processor.
static void parse_architecture(Parser *parser) { parse_name(parser); }

// Of three formats, the first is the default; and of several commands, the first holds.
static void parse_format(Parser *parser) {
  Reference format = parse_reference(&parser->lexer, "a format");
  parser->script->format = parser->script->format.name ? parser->script->format : format;
  parse_names(&parser->lexer);
}

static void parse_extern(Parser *parser) {
  StringList names = parse_names(&parser->lexer);
  EACH(name, names)
    PUSH(&parser->script->undefined, *name);
}

static void parse_no_cross_refs(Parser *parser) {
  PUSH(&parser->script->separations, (Separation){parse_names(&parser->lexer), false});
}

static void parse_no_cross_refs_to(Parser *parser) {
  PUSH(&parser->script->separations, (Separation){parse_names(&parser->lexer), true});
}

static void parse_feature(Parser *parser) {
  Location where = here(&parser->lexer);
  if (strcasecmp(parse_name(parser), "SANE_EXPR") != 0)
    script_error(where, "the only feature is SANE_EXPR");
  parser->script->keeps_numbers = true;
}

static void name_region(Script *script, Reference name, u32 number) {
  u32 *known = map_slot(&script->region_numbers, text_of(name.name));
  if (*known)
    script_error(name.where, "there is a memory region %s already", name.name);
  *known = number;
}

static void parse_region_alias(Parser *parser) {
  Reference alias = parse_reference(&parser->lexer, "a name");
  expect(&parser->lexer, ",");
  Reference region = parse_reference(&parser->lexer, "a memory region");
  expect(&parser->lexer, ")");
  u32 number = map_get(&parser->script->region_numbers, text_of(region.name));
  if (!number)
    script_error(region.where, "there is no memory region %s", region.name);
  name_region(parser->script, alias, number);
}

static void parse_attributes(Lexer *lexer, MemoryRegion *region) {
  static const char letters[] = "rwxail";
  for (bool refuses = false; !accept(lexer, ")"); lexer->at++) {
    const char *letter = peek(lexer) ? strchr(letters, tolower((u8)*lexer->at)) : NULL;
    if (letter)
      *(refuses ? &region->refuses : &region->takes) |=
          lesser(1 << (letter - letters), TAKES_LOADED);
    else if (*lexer->at == '!')
      refuses = !refuses;
    else
      report_missing(lexer, "one of the attributes r, w, x, a, i and l");
  }
}

static const Expression *parse_extent(Parser *parser, const char *full, const char *brief,
                                      const char *letter) {
  if (!accept(&parser->lexer, brief) && !accept(&parser->lexer, letter))
    expect(&parser->lexer, full);
  expect(&parser->lexer, "=");
  return parse_value(parser);
}

static void parse_region(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  Reference name = parse_reference(lexer, "a memory region or '}'");
  MemoryRegion region = {.name = name.name};
  if (accept(lexer, "("))
    parse_attributes(lexer, &region);
  expect(lexer, ":");
  region.origin = parse_extent(parser, "ORIGIN", "org", "o");
  accept(lexer, ",");
  region.length = parse_extent(parser, "LENGTH", "len", "l");
  PUSH(&parser->script->regions, region);
  name_region(parser->script, name, parser->script->regions.count);
}

static u32 parse_segment_type(Lexer *lexer) {
#define TYPE(name)                                                                                 \
  { #name, name }
  static const struct {
    const char *name;
    u32 type;
  } types[] = {TYPE(PT_NULL),      TYPE(PT_LOAD),      TYPE(PT_DYNAMIC),
               TYPE(PT_INTERP),    TYPE(PT_NOTE),      TYPE(PT_SHLIB),
               TYPE(PT_PHDR),      TYPE(PT_TLS),       TYPE(PT_GNU_EH_FRAME),
               TYPE(PT_GNU_STACK), TYPE(PT_GNU_RELRO), TYPE(PT_GNU_PROPERTY)};
#undef TYPE
  for (u32 i = 0; i < COUNT_OF(types); i++)
    if (accept(lexer, types[i].name))
      return types[i].type;
  if (!isdigit((u8)peek(lexer)))
    report_missing(lexer, "a segment type such as PT_LOAD");
  return parse_expression(lexer)->number;
}

static void parse_segment(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  SegmentStatement segment = {.name = parse_reference(lexer, "a segment or '}'").name};
  segment.type = parse_segment_type(lexer);
  for (;;) {
    if (accept(lexer, "FILEHDR"))
      segment.has_file_header = true;
    else if (accept(lexer, "PHDRS"))
      segment.has_program_headers = true;
    else if (accept(lexer, "AT"))
      segment.load_address = parse_value(parser);
    else if (accept(lexer, "FLAGS"))
      segment.flags = parse_value(parser);
    else
      break;
  }
  expect(lexer, ";");
  PUSH(&parser->script->segments, segment);
}

static void parse_memory(Parser *parser) { parse_block(parser, parse_region); }
static void parse_segments(Parser *parser) { parse_block(parser, parse_segment); }
static void parse_sections(Parser *parser) { parse_block(parser, parse_layout_statement); }

static void parse_versions(Parser *parser) {
  while (!accept(&parser->lexer, "}"))
    parse_version_node(&parser->script->versions, &parser->lexer);
}

static void parse_insertion(Parser *parser, StatementKind kind) {
  Reference *anchor = NEW(Reference);
  *anchor = parse_reference(&parser->lexer, "an output section");
  PUSH(parser->statements, (Statement){kind, .anchor = anchor});
  parser->script->has_insertions = true;
}

static void parse_insert_before(Parser *parser) {
  parse_insertion(parser, STATEMENT_INSERT_BEFORE);
}
static void parse_insert_after(Parser *parser) { parse_insertion(parser, STATEMENT_INSERT_AFTER); }

static const struct {
  const char *name, *opener;
  ItemParser *parse;
} commands[] = {
    {"EXTERN", "(", parse_extern},
    {"GROUP", "(", parse_group},
    {"INPUT", "(", parse_input},
    {"INSERT", "AFTER", parse_insert_after},
    {"INSERT", "BEFORE", parse_insert_before},
    {"LD_FEATURE", "(", parse_feature},
    {"MEMORY", "{", parse_memory},
    {"NOCROSSREFS", "(", parse_no_cross_refs},
    {"NOCROSSREFS_TO", "(", parse_no_cross_refs_to},
    {"OUTPUT", "(", parse_output_name},
    {"OUTPUT_ARCH", "(", parse_architecture},
    {"OUTPUT_FORMAT", "(", parse_format},
    {"PHDRS", "{", parse_segments},
    {"REGION_ALIAS", "(", parse_region_alias},
    {"SEARCH_DIR", "(", parse_search_dir},
    {"SECTIONS", "{", parse_sections},
    {"STARTUP", "(", parse_startup},
    {"TARGET", "(", parse_target},
    {"VERSION", "{", parse_versions},
};

static void parse_command(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  for (u32 i = 0; i < COUNT_OF(commands); i++)
    if (accept_pair(lexer, commands[i].name, commands[i].opener)) {
      commands[i].parse(parser);
      return;
    }
  if (accept(lexer, "FORCE_COMMON_ALLOCATION")) {
    parser->script->allocates_commons = true;
  } else if (accept(lexer, "FORCE_GROUP_ALLOCATION")) {
    parser->script->dissolves_groups = true;
  } else if (!parse_common_statement(parser)) {
    Reference word = parse_reference(lexer, "a linker script command");
    script_error(word.where, "unknown linker script command '%s'", word.name);
  }
}

void parse_script(Script *script, const char *text, const char *path, StringList folders) {
  Parser parser = {new_lexer(text, path), script, folders, .statements = &script->statements};
  while (peek(&parser.lexer))
    parse_item_or_include(&parser, parse_command);
}

void parse_definition(Script *script, const char *text) {
  Parser parser = {new_lexer(text, "--defsym"), script, .statements = &script->statements};
  if (!parse_assignment(&parser, (Assignment){0}))
    report_missing(&parser.lexer, "SYMBOL=EXPRESSION");
  if (peek(&parser.lexer))
    report_missing(&parser.lexer, "an operator");
}
