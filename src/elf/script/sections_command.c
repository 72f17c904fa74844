// Parses output section descriptions, overlays and section classes. They appear in SECTIONS, and
// descriptions also in OVERWRITE_SECTIONS and in a section ordering file.
#include "base/diagnostics.h"
#include "cli/help.h"
#include "elf/constants.h"
#include "elf/script/amendments.h"
#include "elf/script/parser.h"
#include "elf/script/section_classes.h"

#include <stdlib.h>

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

void parse_sections(Parser *parser) {
  parser->script->sections_start = parser->statements->count;
  parse_block(parser, parse_sections_command);
}

static void parse_overwrite(Parser *parser) {
  if (parser->script->is_finished)
    script_error(here(&parser->lexer), "OVERWRITE_SECTIONS comes too late in a dependent library");
  PUSH(&parser->script->overwrites, parse_output_section(parser));
}

void parse_overwrite_sections(Parser *parser) {
  parser->context = RULE_IN_OVERWRITE;
  parse_block(parser, parse_overwrite);
  parser->context = RULE_IN_SECTIONS;
}

// A description in a section ordering file has only a name and a body.
static void parse_ordering_entry(Parser *parser) {
  OutputStatement *output = start_output(parser);
  expect(&parser->lexer, ":");
  parse_body(parser, output);
  PUSH(parser->outputs, output);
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
