// The parser of linker scripts, by recursive descent. It reads from the bottom up: what may appear
// anywhere, then MEMORY and PHDRS, then the contents of SECTIONS, and last the top-level commands.
// Expressions are parsed in expression.c, and input section descriptions in rule.c.
//
// A function for a command is called after the command's opening parenthesis or brace, and consumes
// the closing one. A function that returns bool consumes nothing if its construct is not next.
#include "elf/script/script.h"

#include "base/diagnostics.h"
#include "base/file.h"
#include "cli/help.h"
#include "elf/constants.h"
#include "elf/script/amendments.h"
#include "elf/script/section_classes.h"

#include <ctype.h>
#include <stdlib.h>

enum { DEEPEST_INCLUDE = 16 };

typedef struct {
  Lexer lexer;
  Script *script;
  StringList folders;     // Where INCLUDE searches.
  Statements *statements; // The list that new statements are added to.
  bool is_in_output;      // The parser is inside an output section description.
  bool is_target_binary;  // TARGET(binary) is in effect, so input files are raw data.
  u32 include_depth;
  RuleContext context;       // What the rules that are being parsed are part of.
  SectionClass *class;       // The class that is being defined.
  OutputStatements *outputs; // The list for the descriptions of a section ordering file.
} Parser;

// --- Names, INCLUDE and assignments --------------------------------------------------------------

// Parses one item of a list, such as a command or a memory region.
typedef void ItemParser(Parser *parser);
static void parse_to_end(Parser *parser, ItemParser *parse_item);

// Parses a name and the parenthesis that closes it.
static const char *parse_name_argument(Parser *parser) {
  const char *name = take_word(&parser->lexer, WORD_FILE, "a name").text;
  expect(&parser->lexer, ")");
  return name;
}

static ScriptName parse_script_name(Lexer *lexer, const char *what) {
  ScriptLocation where = here(lexer);
  return (ScriptName){take_word(lexer, WORD_PATTERN, what).text, where};
}

// Parses an expression, and records the symbols that it uses as references of the link.
static const Expression *parse_value(Parser *parser) {
  const Expression *value = parse_expression(&parser->lexer);
  list_symbol_uses(value, false, &parser->script->symbol_uses);
  return value;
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

static void parse_to_end(Parser *parser, ItemParser *parse_item) {
  while (peek(&parser->lexer))
    parse_item_or_include(parser, parse_item);
}

// Parses items up to and including a closing brace.
static void parse_block(Parser *parser, ItemParser *parse_item) {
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

static void add_assignment(Parser *parser, Assignment assignment) {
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

// Completes `assignment` and adds it, if an assignment comes next. The symbol is read first as an
// identifier and then as a wider word, because `a-=1` assigns to `a` but `a-b = 1` assigns to
// `a-b`.
static bool parse_assignment(Parser *parser, Assignment assignment) {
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

// Parses a statement that may appear anywhere: an assignment, ASSERT or ENTRY.
static bool parse_common_statement(Parser *parser) {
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

// --- MEMORY, REGION_ALIAS and PHDRS --------------------------------------------------------------

static void name_region(Script *script, ScriptName name, u32 number) {
  u32 *known = map_slot(&script->region_numbers, text_of(name.name));
  if (*known)
    script_error(name.where, "memory region %s is defined twice", name.name);
  *known = number;
}

static void parse_region_alias(Parser *parser) {
  ScriptName alias = parse_script_name(&parser->lexer, "a name");
  expect(&parser->lexer, ",");
  ScriptName region = parse_script_name(&parser->lexer, "a memory region");
  expect(&parser->lexer, ")");
  u32 number = map_get(&parser->script->region_numbers, text_of(region.name));
  if (!number)
    script_error(region.where, "there is no memory region %s", region.name);
  name_region(parser->script, alias, number);
}

static void parse_region_attributes(Lexer *lexer, MemoryRegion *region) {
  static const char letters[] = "rwxail";
  static const u8 bits[] = {REGION_READ_ONLY,   REGION_READ_WRITE,  REGION_EXECUTABLE,
                            REGION_ALLOCATABLE, REGION_INITIALIZED, REGION_INITIALIZED};
  for (bool is_negated = false; !accept(lexer, ")"); lexer->at++) {
    const char *letter = peek(lexer) ? strchr(letters, tolower((u8)*lexer->at)) : NULL;
    if (letter)
      *(is_negated ? &region->negated_attributes : &region->attributes) |= bits[letter - letters];
    else if (*lexer->at == '!')
      is_negated = !is_negated;
    else
      report_missing(lexer, "one of the attributes r, w, x, a, i and l");
  }
}

// Parses `ORIGIN = value` or `LENGTH = value`. Each keyword has two abbreviations.
static const Expression *parse_region_field(Parser *parser, const char *full, const char *brief,
                                            const char *letter) {
  if (!accept(&parser->lexer, brief) && !accept(&parser->lexer, letter))
    expect(&parser->lexer, full);
  expect(&parser->lexer, "=");
  return parse_value(parser);
}

static void parse_region(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  ScriptName name = parse_script_name(lexer, "a memory region or '}'");
  MemoryRegion region = {.name = name.name};
  if (accept(lexer, "("))
    parse_region_attributes(lexer, &region);
  expect(lexer, ":");
  region.origin = parse_region_field(parser, "ORIGIN", "org", "o");
  accept(lexer, ",");
  region.length = parse_region_field(parser, "LENGTH", "len", "l");
  PUSH(&parser->script->regions, region);
  name_region(parser->script, name, parser->script->regions.count);
}

typedef struct {
  const char *name;
  u32 type;
} NamedType;

// A segment's or a section's type is one of some names, or a number. `expected` is for the error.
static u32 parse_named_type(Lexer *lexer, const NamedType *types, u32 count, const char *expected) {
  for (u32 i = 0; i < count; i++)
    if (accept(lexer, types[i].name))
      return types[i].type;
  if (!isdigit((u8)peek(lexer)))
    report_missing(lexer, expected);
  return parse_expression(lexer)->number;
}

static u32 parse_phdr_type(Lexer *lexer) {
#define TYPE(name)                                                                                 \
  { #name, name }
  static const NamedType types[] = {TYPE(PT_NULL),      TYPE(PT_LOAD),      TYPE(PT_DYNAMIC),
                                    TYPE(PT_INTERP),    TYPE(PT_NOTE),      TYPE(PT_SHLIB),
                                    TYPE(PT_PHDR),      TYPE(PT_TLS),       TYPE(PT_GNU_EH_FRAME),
                                    TYPE(PT_GNU_STACK), TYPE(PT_GNU_RELRO), TYPE(PT_GNU_PROPERTY),
                                    TYPE(PT_GNU_SFRAME)};
#undef TYPE
  return parse_named_type(lexer, types, COUNT_OF(types), "a segment type such as PT_LOAD");
}

static void parse_phdr(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  PhdrStatement segment = {.name = parse_script_name(lexer, "a segment or '}'").name};
  segment.type = parse_phdr_type(lexer);
  for (;;) {
    if (accept(lexer, "FILEHDR"))
      segment.has_file_header = true;
    else if (accept(lexer, "PHDRS"))
      segment.has_program_headers = true;
    else if (accept(lexer, "AT"))
      segment.lma = parse_value(parser);
    else if (accept(lexer, "FLAGS"))
      segment.flags = parse_value(parser);
    else
      break;
  }
  expect(lexer, ";");
  PUSH(&parser->script->phdrs, segment);
}

static void parse_memory(Parser *parser) { parse_block(parser, parse_region); }
static void parse_phdrs(Parser *parser) { parse_block(parser, parse_phdr); }

// --- SECTIONS: output section descriptions and overlays ------------------------------------------

static const Expression *parse_parenthesised(Parser *parser) {
  const Expression *value = parse_value(parser);
  expect(&parser->lexer, ")");
  return value;
}

// A fill that is a bare hexadecimal number is a byte pattern of any length, such as 0x90 or
// 0x0102030405. Any other expression gives a pattern of four bytes.
static const ScriptData *parse_fill(Parser *parser) {
  Lexer *lexer = &parser->lexer, ahead = *lexer;
  ScriptData *fill = NEW(ScriptData);
  const char *word = try_word(&ahead, WORD_IDENTIFIER).text;
  u32 digits = word && !strncasecmp(word, "0x", 2) ? strlen(word + 2) : 0;
  if (!digits || strspn(word + 2, "0123456789abcdefABCDEF") != digits ||
      (strchr("+-*&|<>", peek(&ahead)) && *ahead.at)) {
    *fill = (ScriptData){.value = parse_value(parser), .size = 4};
    return fill;
  }
  *lexer = ahead;
  u8 *bytes = allocate(divide_up(digits, 2));
  for (u32 i = 0, at = digits % 2; i < digits; i++, at++)
    bytes[at / 2] = bytes[at / 2] << 4 | strtoul((char[]){word[2 + i], '\0'}, NULL, 16);
  *fill = (ScriptData){bytes, .size = divide_up(digits, 2)};
  return fill;
}

// Reads the digits of an octal escape, of which there are up to three, and advances past them.
static u8 read_octal(const char **at) {
  u32 value = 0;
  for (u32 i = 0; i < 3 && **at >= '0' && **at <= '7' && value * 8 <= UINT8_MAX; i++)
    value = value * 8 + *(*at)++ - '0';
  return value;
}

// The string of ASCIZ may have \n, \r, \t and octal escapes. A backslash before any other character
// is dropped.
static ScriptData string_data(const char *text) {
  Buffer bytes = {0};
  for (const char *at = text; *at;) {
    char c = *at++;
    if (c != '\\') {
      PUSH(&bytes, c);
    } else if (*at >= '0' && *at <= '7') {
      PUSH(&bytes, read_octal(&at));
    } else if (*at) {
      c = *at++;
      PUSH(&bytes, c == 'n' ? '\n' : c == 'r' ? '\r' : c == 't' ? '\t' : c);
    }
  }
  PUSH(&bytes, 0);
  return (ScriptData){bytes.items, .size = bytes.count};
}

static bool parse_data(Parser *parser) {
  static const struct {
    const char *name;
    u32 size;
  } sizes[] = {{"BYTE", 1}, {"SHORT", 2}, {"LONG", 4}, {"QUAD", 8}, {"SQUAD", 8}};
  ScriptData data = {0};
  for (u32 i = 0; i < COUNT_OF(sizes) && !data.size; i++)
    if (accept_pair(&parser->lexer, sizes[i].name, "("))
      data = (ScriptData){.value = parse_parenthesised(parser), .size = sizes[i].size};
  if (!data.size && accept(&parser->lexer, "ASCIZ"))
    data = string_data(take_word(&parser->lexer, WORD_PATTERN, "a string").text);
  if (!data.size && accept(&parser->lexer, "LINKER_VERSION")) {
    if (!parser->script->enable_linker_version)
      return true;
    data = string_data("weld " WELD_VERSION);
  }
  if (data.size)
    PUSH(parser->statements,
         (Statement){STATEMENT_DATA, .data = memcpy(NEW(ScriptData), &data, sizeof data)});
  return data.size;
}

// CONSTRUCTORS and CREATE_OBJECT_SYMBOLS are for older object formats, and mean nothing for ELF.
static bool skip_constructors(Lexer *lexer) {
  Lexer ahead = *lexer;
  bool is_sorted = accept_pair(&ahead, "SORT", "(") || accept_pair(&ahead, "SORT_BY_NAME", "(");
  if (!accept(&ahead, "CREATE_OBJECT_SYMBOLS") &&
      (!accept(&ahead, "CONSTRUCTORS") || (is_sorted && !accept(&ahead, ")"))))
    return false;
  *lexer = ahead;
  return true;
}

static void add_rule(Parser *parser, InputRule *rule) {
  Script *script = parser->script;
  if (!rule->file.has_colon && rule->file.name.kind == GLOB_EXACT)
    PUSH(&script->inputs, (ScriptInput){.kind = SCRIPT_FILE_IN_RULE,
                                        .name = rule->file.name.pattern,
                                        .is_binary = parser->is_target_binary,
                                        .pattern = &rule->file});
  rule->number = ++script->rule_count;
  rule->context = parser->context;
  PUSH(parser->statements, (Statement){STATEMENT_RULE, .rule = rule});
}

static void parse_output_section_command(Parser *parser) {
  if (accept_pair(&parser->lexer, "FILL", "(")) {
    PUSH(parser->statements, (Statement){STATEMENT_FILL, .data = parse_fill(parser)});
    expect(&parser->lexer, ")");
    return;
  }
  if (parse_data(parser) || skip_constructors(&parser->lexer) || parse_common_statement(parser))
    return;
  ScriptLocation where = here(&parser->lexer);
  InputRules rules = parse_rule(&parser->lexer);
  if (rules.count && rules.items[0]->class_name)
    rules = expand_class(parser->script, rules.items[0], where);
  EACH(rule, rules)
    add_rule(parser, *rule);
}

static u32 parse_elf_type(Lexer *lexer) {
#define TYPE(name)                                                                                 \
  { #name, name }
  static const NamedType types[] = {
      TYPE(SHT_PROGBITS),   TYPE(SHT_STRTAB),     TYPE(SHT_NOTE),         TYPE(SHT_NOBITS),
      TYPE(SHT_INIT_ARRAY), TYPE(SHT_FINI_ARRAY), TYPE(SHT_PREINIT_ARRAY)};
#undef TYPE
  return parse_named_type(lexer, types, COUNT_OF(types), "a section type such as SHT_NOTE");
}

// Parses an output section's type, such as (NOLOAD). A parenthesis after the section's name may
// instead start its address, so the parser looks ahead.
static bool parse_type(Lexer *lexer, OutputStatement *output) {
  Lexer ahead = *lexer;
  if (!accept(&ahead, "("))
    return false;
  if (accept(&ahead, "NOLOAD")) {
    output->type = OUTPUT_NOLOAD;
  } else if (accept(&ahead, "INFO") || accept(&ahead, "COPY") || accept(&ahead, "DSECT") ||
             accept(&ahead, "OVERLAY")) {
    output->type = OUTPUT_NON_ALLOC;
  } else if (accept_pair(&ahead, "TYPE", "=")) {
    output->elf_type = parse_elf_type(&ahead);
  } else if (!output->is_read_only && accept(&ahead, "READONLY")) {
    output->is_read_only = true;
    parse_type(&ahead, output);
  } else if (peek(&ahead) != ')') {
    return false;
  }
  expect(&ahead, ")");
  *lexer = ahead;
  return true;
}

static void parse_leading_attributes(Parser *parser, OutputStatement *output) {
  Lexer *lexer = &parser->lexer;
  for (;;) {
    if (accept_pair(lexer, "AT", "("))
      output->lma = parse_parenthesised(parser);
    else if (accept_pair(lexer, "ALIGN", "("))
      output->align = parse_parenthesised(parser);
    else if (accept_pair(lexer, "SUBALIGN", "("))
      output->subalign = parse_parenthesised(parser);
    else if (accept(lexer, "ALIGN_WITH_INPUT"))
      output->align_with_input = true;
    else if (accept(lexer, "ONLY_IF_RO"))
      output->constraint = ONLY_IF_RO;
    else if (accept(lexer, "ONLY_IF_RW"))
      output->constraint = ONLY_IF_RW;
    else if (!accept(lexer, "SPECIAL"))
      return;
  }
}

static void parse_body(Parser *parser, OutputStatement *output) {
  Statements *outer = parser->statements;
  expect(&parser->lexer, "{");
  parser->statements = &output->body;
  parser->is_in_output = true;
  parse_block(parser, parse_output_section_command);
  parser->is_in_output = false;
  parser->statements = outer;
}

static void parse_trailing_attributes(Parser *parser, OutputStatement *output) {
  Lexer *lexer = &parser->lexer;
  if (accept(lexer, ">"))
    output->region = parse_script_name(lexer, "a memory region");
  if (accept_pair(lexer, "AT", ">"))
    output->lma_region = parse_script_name(lexer, "a memory region");
  if (output->lma_region.name && output->lma)
    script_error(output->lma_region.where, "the section already has a load address");
  while (accept(lexer, ":"))
    PUSH(&output->phdrs, parse_script_name(lexer, "a segment"));
  if (accept(lexer, "="))
    output->fill = parse_fill(parser);
}

static OutputStatement *start_output(Parser *parser) {
  ScriptName name = parse_script_name(&parser->lexer, "a statement or '}'");
  OutputStatement *output = NEW(OutputStatement);
  *output = (OutputStatement){.name = name.name, .where = name.where};
  return output;
}

static OutputStatement *parse_output_section(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  OutputStatement *output = start_output(parser);
  if (peek(lexer) == '{')
    report_missing(lexer, "':'");
  if (!parse_type(lexer, output) && peek(lexer) != ':') {
    output->vma = parse_value(parser);
    parse_type(lexer, output);
  }
  expect(lexer, ":");
  parse_leading_attributes(parser, output);
  parse_body(parser, output);
  parse_trailing_attributes(parser, output);
  return output;
}

// Makes a call such as SIZEOF(section).
static const Expression *builtin_of(Operation operation, const OutputStatement *output) {
  Expression *call = NEW(Expression);
  *call = (Expression){operation, output->where, .name = output->name};
  return call;
}

static const Expression *load_end_of(const OutputStatement *output) {
  return make_expression(OP_ADD, builtin_of(OP_LOADADDR, output), builtin_of(OP_SIZEOF, output));
}

// Provides __load_start_NAME and __load_stop_NAME, with which the program copies an overlay's
// section into place. NAME is the section's name without the characters that C does not allow.
static void provide_load_bounds(Parser *parser, const OutputStatement *output) {
  char *name = allocate(strlen(output->name) + 1), *end = name;
  for (const char *at = output->name; *at; at++)
    if (isalnum((u8)*at) || *at == '_')
      *end++ = *at;
  add_assignment(parser, (Assignment){format("__load_start_%s", name),
                                      builtin_of(OP_LOADADDR, output), .provide = true});
  add_assignment(
      parser, (Assignment){format("__load_stop_%s", name), load_end_of(output), .provide = true});
}

// An OVERLAY is shorthand for output sections that share one VMA and have consecutive LMAs (see
// "Overlay Description" in the manual). This function expands it into ordinary descriptions.
// Afterwards the location counter is at the end of the largest section.
static void add_overlay(Parser *parser, OutputStatements sections, const OutputStatement *overlay) {
  const Expression *size = number_expression(0);
  for (u32 i = 0; i < sections.count; i++) {
    OutputStatement *section = sections.items[i];
    section->vma = i ? builtin_of(OP_ADDR, sections.items[0]) : overlay->vma;
    section->lma =
        i && !overlay->lma_region.name ? load_end_of(sections.items[i - 1]) : overlay->lma;
    section->subalign = overlay->subalign;
    section->region = overlay->region;
    section->lma_region = overlay->lma_region;
    section->phdrs = section->phdrs.count ? section->phdrs : overlay->phdrs;
    section->fill = section->fill ? section->fill : overlay->fill;
    size = make_expression(OP_MAX, builtin_of(OP_SIZEOF, section), size);
    if (i + 1 == sections.count)
      section->overlay_end = make_expression(OP_ADD, builtin_of(OP_ADDR, sections.items[0]), size);
    PUSH(parser->statements, (Statement){STATEMENT_OUTPUT, .output = section});
    provide_load_bounds(parser, section);
  }
}

static void parse_overlay(Parser *parser) {
  enum { MOST_SECTIONS = 4096 };
  Lexer *lexer = &parser->lexer;
  OutputStatement overlay = {.vma = peek(lexer) == ':' ? NULL : parse_value(parser)};
  expect(lexer, ":");
  bool has_nocrossrefs = accept(lexer, "NOCROSSREFS");
  parse_leading_attributes(parser, &overlay);
  expect(lexer, "{");
  OutputStatements sections = {0};
  NoCrossRefs nocrossrefs = {0};
  while (!accept(lexer, "}")) {
    OutputStatement *section = start_output(parser);
    if (sections.count == MOST_SECTIONS)
      script_error(section->where, "an overlay may have at most %d sections", MOST_SECTIONS);
    parse_body(parser, section);
    parse_trailing_attributes(parser, section);
    accept(lexer, ",");
    PUSH(&sections, section);
    PUSH(&nocrossrefs.outputs, section->name);
  }
  parse_trailing_attributes(parser, &overlay);
  add_overlay(parser, sections, &overlay);
  if (has_nocrossrefs)
    PUSH(&parser->script->nocrossrefs, nocrossrefs);
}

static void parse_class_rule(Parser *parser) {
  ScriptLocation where = here(&parser->lexer);
  InputRules rules = parse_rule(&parser->lexer);
  EACH(rule, rules) {
    if ((*rule)->class_name)
      script_error(where, "a section class cannot refer to another");
    PUSH(&parser->class->rules, *rule);
  }
}

static void parse_class(Parser *parser) {
  parser->class = define_class(parser->script, parse_script_name(&parser->lexer, "a name"));
  expect(&parser->lexer, ")");
  expect(&parser->lexer, "{");
  parse_block(parser, parse_class_rule);
  PUSH(parser->statements, (Statement){STATEMENT_CLASS, .class = parser->class});
}

static void parse_sections_command(Parser *parser) {
  if (accept(&parser->lexer, "OVERLAY"))
    parse_overlay(parser);
  else if (accept_pair(&parser->lexer, "CLASS", "("))
    parse_class(parser);
  else if (!parse_common_statement(parser))
    PUSH(parser->statements, (Statement){STATEMENT_OUTPUT, .output = parse_output_section(parser)});
}

static void parse_overwrite(Parser *parser) {
  if (parser->script->is_finished)
    script_error(here(&parser->lexer), "OVERWRITE_SECTIONS comes too late in a dependent library");
  PUSH(&parser->script->overwrites, parse_output_section(parser));
}

// A description in a section ordering file has only a name and a body.
static void parse_ordering_entry(Parser *parser) {
  OutputStatement *output = start_output(parser);
  expect(&parser->lexer, ":");
  parse_body(parser, output);
  PUSH(parser->outputs, output);
}

// --- Top-level commands --------------------------------------------------------------------------

static StringList parse_names(Lexer *lexer) {
  StringList names = {0};
  while (!accept(lexer, ")"))
    if (!accept(lexer, ","))
      PUSH(&names, take_word(lexer, WORD_FILE, "a name or ')'").text);
  return names;
}

static void parse_files(Parser *parser, ScriptInput file);

static void parse_grouped_files(Parser *parser, ScriptInput file) {
  PUSH(&parser->script->inputs, (ScriptInput){.kind = SCRIPT_GROUP_START});
  parse_files(parser, file);
  PUSH(&parser->script->inputs, (ScriptInput){.kind = SCRIPT_GROUP_END});
}

// `file` has the settings of the commands that enclose the list.
static void parse_files(Parser *parser, ScriptInput file) {
  Lexer *lexer = &parser->lexer;
  enter_nesting(lexer);
  file.kind = SCRIPT_FILE;
  file.is_binary = parser->is_target_binary;
  while (!accept(lexer, ")")) {
    if (accept_pair(lexer, "AS_NEEDED", "(")) {
      parse_files(parser, (ScriptInput){.as_needed = true, .is_lazy = file.is_lazy});
    } else if (!file.is_lazy && accept_pair(lexer, "LIB", "(")) {
      parse_grouped_files(parser, (ScriptInput){.as_needed = file.as_needed, .is_lazy = true});
    } else if (!accept(lexer, ",")) {
      file.name = take_word(lexer, WORD_FILE, "a file name or ')'").text;
      PUSH(&parser->script->inputs, file);
    }
  }
  leave_nesting(lexer);
}

static void parse_input(Parser *parser) { parse_files(parser, (ScriptInput){0}); }

static void parse_group(Parser *parser) { parse_grouped_files(parser, (ScriptInput){0}); }

// LIB is the script's form of --start-lib and --end-lib.
static void parse_lib(Parser *parser) {
  parse_grouped_files(parser, (ScriptInput){.is_lazy = true});
}

static void parse_startup(Parser *parser) {
  PUSH(&parser->script->inputs,
       (ScriptInput){SCRIPT_STARTUP_FILE, .name = parse_name_argument(parser)});
}

static void parse_search_dir(Parser *parser) {
  PUSH(&parser->script->search_paths, parse_name_argument(parser));
}

static void parse_output_name(Parser *parser) {
  parser->script->output = parse_name_argument(parser);
}

static void parse_target(Parser *parser) {
  parser->is_target_binary = equal(parse_name_argument(parser), "binary");
}

// OUTPUT_ARCH is ignored, because the inputs and the output format determine the processor.
static void parse_architecture(Parser *parser) { parse_name_argument(parser); }

// OUTPUT_FORMAT may list a default, a big-endian and a little-endian format, and weld uses the
// default. If there are several such commands, the first wins.
static void parse_format(Parser *parser) {
  ScriptName format = parse_script_name(&parser->lexer, "a format");
  parser->script->format = parser->script->format.name ? parser->script->format : format;
  parse_names(&parser->lexer);
}

static void parse_extern(Parser *parser) {
  StringList names = parse_names(&parser->lexer);
  EACH(name, names)
    PUSH(&parser->script->externs, *name);
}

static void parse_no_cross_refs(Parser *parser) {
  PUSH(&parser->script->nocrossrefs, (NoCrossRefs){parse_names(&parser->lexer), false});
}

static void parse_no_cross_refs_to(Parser *parser) {
  PUSH(&parser->script->nocrossrefs, (NoCrossRefs){parse_names(&parser->lexer), true});
}

static void parse_feature(Parser *parser) {
  ScriptLocation where = here(&parser->lexer);
  if (strcasecmp(parse_name_argument(parser), "SANE_EXPR") != 0)
    script_error(where, "LD_FEATURE accepts only SANE_EXPR");
  parser->script->sane_expr = true;
}

static void parse_sections(Parser *parser) {
  parser->script->sections_start = parser->statements->count;
  parse_block(parser, parse_sections_command);
}

static void parse_overwrite_sections(Parser *parser) {
  parser->context = RULE_IN_OVERWRITE;
  parse_block(parser, parse_overwrite);
  parser->context = RULE_IN_SECTIONS;
}

static void parse_versions(Parser *parser) {
  while (!accept(&parser->lexer, "}"))
    parse_version_node(&parser->script->versions, &parser->lexer);
}

static bool defines_output(const Script *script, u32 first, const char *name) {
  for (const Statement *at = script->statements.items + first;
       at < script->statements.items + script->statements.count; at++)
    if (at->kind == STATEMENT_OUTPUT && equal(at->output->name, name))
      return true;
  return false;
}

// GNU ld moves every statement since the last INSERT. If those statements describe the anchor
// itself, only the last SECTIONS can be meant, and that is what lld moves.
static void parse_insertion(Parser *parser, bool goes_after) {
  Script *script = parser->script;
  Insertion *insertion = NEW(Insertion);
  *insertion = (Insertion){parse_script_name(&parser->lexer, "an output section"), goes_after,
                           script->first_movable};
  if (script->statements.count && defines_output(script, insertion->first, insertion->anchor.name))
    insertion->first = max(insertion->first, script->sections_start);
  PUSH(parser->statements, (Statement){STATEMENT_INSERTION, .insertion = insertion});
  script->first_movable = script->statements.count;
  script->has_insertions = true;
}

static void parse_insert_before(Parser *parser) { parse_insertion(parser, false); }

static void parse_insert_after(Parser *parser) { parse_insertion(parser, true); }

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
    {"LIB", "(", parse_lib},
    {"MEMORY", "{", parse_memory},
    {"NOCROSSREFS", "(", parse_no_cross_refs},
    {"NOCROSSREFS_TO", "(", parse_no_cross_refs_to},
    {"OUTPUT", "(", parse_output_name},
    {"OUTPUT_ARCH", "(", parse_architecture},
    {"OUTPUT_FORMAT", "(", parse_format},
    {"OVERWRITE_SECTIONS", "{", parse_overwrite_sections},
    {"PHDRS", "{", parse_phdrs},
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
    parser->script->force_common_allocation = true;
  } else if (accept(lexer, "FORCE_GROUP_ALLOCATION")) {
    parser->script->force_group_allocation = true;
  } else if (!parse_common_statement(parser)) {
    ScriptName word = parse_script_name(lexer, "a linker script command");
    script_error(word.where, "unknown linker script command '%s'", word.name);
  }
}

void parse_script(Script *script, const char *text, const char *path, StringList folders) {
  Parser parser = {.lexer = new_lexer(text, path),
                   .script = script,
                   .folders = folders,
                   .statements = &script->statements};
  parse_to_end(&parser, parse_command);
}

void finish_script(Script *script, u32 first_built_in) {
  check_classes(script);
  overwrite_sections(script, first_built_in);
  script->is_finished = true;
}

void parse_section_ordering(Script *script, const char *text, const char *path,
                            StringList folders) {
  if (!strpbrk(text, ":/#") && !strstr(text, "INCLUDE") && strchr(text, '.'))
    fatal("%s: a list of section names, as gold reads, is not supported. Write "
          "'.text : { *(NAME) ... }', or use --symbol-ordering-file",
          path);
  OutputStatements outputs = {0};
  Parser parser = {.lexer = new_lexer(text, path),
                   .script = script,
                   .folders = folders,
                   .context = RULE_IN_ORDERING_FILE,
                   .outputs = &outputs};
  parse_to_end(&parser, parse_ordering_entry);
  prepend_to_outputs(script, outputs);
}

bool has_layout_from(const Script *script, u32 first) {
  for (u32 end = script->statements.count; end > first;) {
    const Statement *statement = &script->statements.items[--end];
    if (statement->kind == STATEMENT_INSERTION)
      end = statement->insertion->first;
    else if (statement->kind == STATEMENT_OUTPUT ||
             (statement->kind == STATEMENT_ASSIGNMENT && !statement->assignment->symbol))
      return true;
  }
  return false;
}

void parse_definition(Script *script, const char *text) {
  Parser parser = {new_lexer(text, "--defsym"), script, .statements = &script->statements};
  if (!parse_assignment(&parser, (Assignment){0}))
    report_missing(&parser.lexer, "SYMBOL=EXPRESSION");
  if (peek(&parser.lexer))
    report_missing(&parser.lexer, "an operator");
}
