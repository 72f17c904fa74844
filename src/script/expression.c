// Parses expressions by precedence climbing, and evaluates them.
#include "script/expression.h"

#include "base/arena.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

typedef enum {
  NUMBER,
  DOT,
  HEADERS_SIZE,
  MAX_PAGE_SIZE,
  COMMON_PAGE_SIZE,
  ADD,
  SUBTRACT,
  MULTIPLY,
  AND,
  OR,
  ALIGN,
  DATA_SEGMENT_ALIGN,
  DATA_SEGMENT_RELRO_END,
} Operation;

struct Expression {
  Operation operation;
  u64 number;
  const Expression *left, *right;
};

static const struct {
  const char *token;
  Operation operation;
  u32 precedence;
} operators[] = {
    {"|", OR, 1}, {"&", AND, 2}, {"+", ADD, 3}, {"-", SUBTRACT, 3}, {"*", MULTIPLY, 4}};

static const struct {
  const char *name;
  Operation operation;
} functions[] = {{"ALIGN", ALIGN},
                 {"DATA_SEGMENT_ALIGN", DATA_SEGMENT_ALIGN},
                 {"DATA_SEGMENT_RELRO_END", DATA_SEGMENT_RELRO_END}};

static Expression *node(Operation operation, const Expression *left, const Expression *right) {
  Expression *expression = NEW(Expression);
  *expression = (Expression){.operation = operation, .left = left, .right = right};
  return expression;
}

static const Expression *parse_number(Lexer *lexer) {
  const char *text = take_word(lexer, WORD_IDENTIFIER, "a number").text;
  char *suffix;
  errno = 0;
  Expression *expression = node(NUMBER, NULL, NULL);
  expression->number = strtoull(text, &suffix, 0);
  if (!strcasecmp(suffix, "K"))
    expression->number <<= 10;
  else if (!strcasecmp(suffix, "M"))
    expression->number <<= 20;
  else if (*suffix || errno)
    script_error(lexer, "'%s' is not a 64-bit number", text);
  return expression;
}

static const Expression *parse_constant(Lexer *lexer) {
  bool max = accept(lexer, "MAXPAGESIZE");
  if (!max)
    expect(lexer, "COMMONPAGESIZE");
  expect(lexer, ")");
  return node(max ? MAX_PAGE_SIZE : COMMON_PAGE_SIZE, NULL, NULL);
}

static const Expression *parse_call(Lexer *lexer, Operation operation) {
  const Expression *left = parse_expression(lexer);
  if (operation == ALIGN && accept(lexer, ")"))
    return node(ALIGN, node(DOT, NULL, NULL), left);
  expect(lexer, ",");
  const Expression *right = parse_expression(lexer);
  expect(lexer, ")");
  return node(operation, left, right);
}

static const Expression *parse_operand(Lexer *lexer) {
  if (isdigit((u8)peek(lexer)))
    return parse_number(lexer);
  if (accept(lexer, "(")) {
    const Expression *inner = parse_expression(lexer);
    expect(lexer, ")");
    return inner;
  }
  if (accept(lexer, "."))
    return node(DOT, NULL, NULL);
  if (accept(lexer, "SIZEOF_HEADERS"))
    return node(HEADERS_SIZE, NULL, NULL);
  if (accept_pair(lexer, "CONSTANT", "("))
    return parse_constant(lexer);
  for (u32 i = 0; i < COUNT_OF(functions); i++)
    if (accept_pair(lexer, functions[i].name, "("))
      return parse_call(lexer, functions[i].operation);
  const char *name = take_word(lexer, WORD_IDENTIFIER, "an expression").text;
  script_error(lexer, "'%s' is not supported in an expression", name);
}

static const Expression *parse_above(Lexer *lexer, u32 precedence) {
  u32 depth = lexer->depth;
  enter_nesting(lexer);
  const Expression *left = parse_operand(lexer);
  for (u32 i = 0; i < COUNT_OF(operators);) {
    if (operators[i].precedence <= precedence || !accept(lexer, operators[i].token)) {
      i++;
      continue;
    }
    enter_nesting(lexer); // a chain of operators is as deep a tree as nested brackets are
    left = node(operators[i].operation, left, parse_above(lexer, operators[i].precedence));
    i = 0;
  }
  lexer->depth = depth;
  return left;
}

const Expression *parse_expression(Lexer *lexer) { return parse_above(lexer, 0); }

static u64 round_up(u64 value, u64 unit) { return unit ? divide_up(value, unit) * unit : value; }

static Value in_section(u32 section, u64 address, const Scope *scope) {
  return (Value){section, address - scope->section_addresses[section]};
}

// Moving or aligning an address keeps it in its section. Other arithmetic gives a plain number.
static Value combine(Operation operation, Value left, Value right, const Scope *scope) {
  u64 a = address_of(left, scope), b = address_of(right, scope);
  switch (operation) {
  case ADD:
    return in_section(left.section ? left.section : right.section, a + b, scope);
  case SUBTRACT:
    return in_section(right.section ? 0 : left.section, a - b, scope);
  case MULTIPLY:
    return (Value){0, a * b};
  case AND:
    return (Value){0, a & b};
  case OR:
    return (Value){0, a | b};
  case ALIGN:
    return in_section(left.section, round_up(a, b), scope);
  case DATA_SEGMENT_ALIGN: {
    u64 dot = address_of(scope->dot, scope);
    u64 shift = scope->relro ? scope->data_segment_shift : dot & (a - 1);
    return in_section(scope->dot.section, round_up(dot, a) + shift, scope);
  }
  case DATA_SEGMENT_RELRO_END:
    if (!scope->relro)
      return right;
    return in_section(right.section, align_up(a + b, scope->max_page_size) - a, scope);
  default:
    __builtin_unreachable();
  }
}

Value evaluate(const Expression *expression, const Scope *scope) {
  switch (expression->operation) {
  case NUMBER:
    return (Value){0, expression->number};
  case DOT:
    return scope->dot;
  case HEADERS_SIZE:
    return (Value){0, scope->headers_size};
  case MAX_PAGE_SIZE:
    return (Value){0, scope->max_page_size};
  case COMMON_PAGE_SIZE:
    return (Value){0, scope->common_page_size};
  default:
    return combine(expression->operation, evaluate(expression->left, scope),
                   evaluate(expression->right, scope), scope);
  }
}

Landmark landmark_of(const Expression *expression) {
  if (expression->operation == DATA_SEGMENT_ALIGN)
    return MARKS_DATA_START;
  return expression->operation == DATA_SEGMENT_RELRO_END ? MARKS_RELRO_END : MARKS_NOTHING;
}
