// Parses the commands that declare what output sections are put in: MEMORY and REGION_ALIAS for
// memory regions, and PHDRS for segments.
#include "elf/constants.h"
#include "elf/script/parser.h"

static void name_region(Script *script, ScriptName name, u32 number) {
  u32 *known = map_slot(&script->region_numbers, text_of(name.name));
  if (*known)
    script_error(name.where, "memory region %s is defined twice", name.name);
  *known = number;
}

void parse_region_alias(Parser *parser) {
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

void parse_memory(Parser *parser) { parse_block(parser, parse_region); }
void parse_phdrs(Parser *parser) { parse_block(parser, parse_phdr); }
