// What the two halves of the parser share: script.c has the commands, and sections.c the layout.
#pragma once

#include "script/script.h"

typedef struct {
  Lexer lexer;
  Script *script;
  StringList folders;
  Statements *statements; // that are being added to
  bool is_in_output, takes_binary;
  u32 include_depth;
} Parser;

// Parses items up to a closing brace, following INCLUDE.
typedef void ItemParser(Parser *parser);
void parse_block(Parser *parser, ItemParser *parse_item);

// An expression whose symbols the link must have.
const Expression *parse_value(Parser *parser);

Reference parse_reference(Lexer *lexer, const char *what);

// Parses an assignment, ASSERT or ENTRY, which may stand anywhere, if one comes next.
bool parse_common_statement(Parser *parser);
void add_assignment(Parser *parser, Assignment assignment);

// An item of SECTIONS.
void parse_layout_statement(Parser *parser);
