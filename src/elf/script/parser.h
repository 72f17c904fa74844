// The parser of linker scripts works by recursive descent. This header has its state, and the
// constructs that may appear anywhere. The rest of the grammar is divided among these files:
//
//   script.c            the top-level commands
//   memory_and_phdrs.c  MEMORY, REGION_ALIAS and PHDRS
//   sections_command.c  what SECTIONS contains
//   rule.c              input section descriptions
//   expression.c        expressions
//
// A function for a command is called after the command's opening parenthesis or brace, and consumes
// the closing one. A function that returns bool consumes nothing if its construct is not next.
#pragma once

#include "elf/script/script.h"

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

// Parses one item of a list, such as a command or a memory region.
typedef void ItemParser(Parser *parser);

// These parse items, and the files that INCLUDE names among them. A block ends with a brace.
void parse_to_end(Parser *parser, ItemParser *parse_item);
void parse_block(Parser *parser, ItemParser *parse_item);

// Parses a name and the parenthesis that closes it.
const char *parse_name_argument(Parser *parser);
ScriptName parse_script_name(Lexer *lexer, const char *what);

// Parses an expression, and records the symbols that it uses as references of the link.
const Expression *parse_value(Parser *parser);

typedef struct {
  const char *name;
  u32 type;
} NamedType;

// A segment's or a section's type is one of some names, or a number. `expected` is for the error.
u32 parse_named_type(Lexer *lexer, const NamedType *types, u32 count, const char *expected);

void add_assignment(Parser *parser, Assignment assignment);

// Completes `assignment` and adds it, if an assignment comes next.
bool parse_assignment(Parser *parser, Assignment assignment);

// Parses a statement that may appear anywhere: an assignment, ASSERT or ENTRY.
bool parse_common_statement(Parser *parser);

// In memory_and_phdrs.c
ItemParser parse_memory, parse_region_alias, parse_phdrs;

// In sections_command.c
ItemParser parse_sections, parse_overwrite_sections;
