// Expressions in linker scripts.
#pragma once

#include "script/lexer.h"

typedef struct Expression Expression;

// Either a number, or an offset from the start of an output section, which moves with the program
// when it is loaded. Sections are numbered by the layout, from 1.
typedef struct {
  u32 section;
  u64 offset;
} Value;

// The state of the layout at the point where an expression stands.
typedef struct {
  Value dot;
  const u64 *section_addresses; // by number; the first is 0
  u64 headers_size;
  u64 max_page_size, common_page_size;
  u64 data_segment_shift; // how far into its first page the data segment starts
  bool relro;
} Scope;

// The functions that mark a place in the layout as well as giving a value.
typedef enum { MARKS_NOTHING, MARKS_DATA_START, MARKS_RELRO_END } Landmark;

const Expression *parse_expression(Lexer *lexer);
Value evaluate(const Expression *expression, const Scope *scope);
Landmark landmark_of(const Expression *expression);

static inline u64 address_of(Value value, const Scope *scope) {
  return scope->section_addresses[value.section] + value.offset;
}
