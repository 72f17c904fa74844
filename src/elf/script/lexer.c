// The lexer of scripts: error messages, white space and comments, then keywords and words.
#include "elf/script/lexer.h"

#include "base/arena.h"
#include "base/diagnostics.h"

#include <ctype.h>

enum { DEEPEST_NESTING = 200 };

Lexer new_lexer(const char *text, const char *path) {
  return (Lexer){.path = path, .text = text, .at = text, .end = text};
}

static ScriptLocation location_of(const Lexer *lexer) {
  return (ScriptLocation){lexer->path, lexer->text, lexer->at};
}

ScriptLocation here(Lexer *lexer) {
  peek(lexer);
  return location_of(lexer);
}

// Whether a byte is a continuation byte of UTF-8.
static bool continues_character(char c) { return (c & 0xc0) == 0x80; }

// Returns the line, or the part of a long line around `at`, with a caret under `at`.
static const char *quote_line(const char *start, const char *at) {
  enum { CONTEXT = 60 };
  start = at - start > CONTEXT ? at - CONTEXT : start;
  const char *end = at + min(strcspn(at, "\r\n"), CONTEXT);
  while (start < at && continues_character(*start))
    start++;
  while (end > at && continues_character(*end))
    end--;
  char *line = copy_text((Text){start, end - start});
  int column = 0;
  for (char *c = line; *c; c++) {
    *c = iscntrl((u8)*c) ? ' ' : *c;
    column += c - line < at - start && !continues_character(*c);
  }
  return format("\n  %s\n  %*s^", line, column, "");
}

void script_error(ScriptLocation where, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  const char *message = format_list(pattern, arguments);
  va_end(arguments);
  if (!where.path)
    fatal("%s", message);
  u32 line = 1;
  const char *line_start = where.text;
  for (const char *at = where.text; at < where.at; at++)
    if (*at == '\n' || (*at == '\r' && at[1] != '\n')) {
      line++;
      line_start = at + 1;
    }
  fatal("%s:%u:%td: %s%s", where.path, line, where.at - line_start + 1, message,
        quote_line(line_start, where.at));
}

// Returns the size in bytes of the white space character at `at`, or 0. No-break spaces count,
// since text that is pasted from a web page has them. So do byte-order marks, which end up in the
// middle of concatenated files.
static u32 size_of_space(const char *at) {
  if (LIKELY((u8)*at < 0x80))
    return *at == ' ' || (*at >= '\t' && *at <= '\r');
  return starts_with(at, "\u00a0") ? 2 : starts_with(at, "\ufeff") ? 3 : 0;
}

char peek(Lexer *lexer) {
  for (;;) {
    if (size_of_space(lexer->at)) {
      lexer->at += size_of_space(lexer->at);
    } else if (*lexer->at == '#' || (starts_with(lexer->at, "//") && isspace((u8)lexer->at[2]))) {
      lexer->at += strcspn(lexer->at, "\r\n");
    } else if (lexer->at[0] == '/' && lexer->at[1] == '*') {
      const char *end = strstr(lexer->at + 2, "*/");
      if (!end)
        script_error(location_of(lexer), "this comment is never closed");
      lexer->at = end + 2;
    } else {
      return *lexer->at;
    }
  }
}

void report_missing(Lexer *lexer, const char *what) {
  if (!peek(lexer))
    script_error(location_of(lexer), "expected %s, but the file ends", what);
  int size = (int)min(strcspn(lexer->at, " \t\r\n"), 40);
  script_error(location_of(lexer), "expected %s, but found '%.*s'", what, size, lexer->at);
}

static bool is_in_identifier(const char *at) {
  return isalnum((u8)*at) || *at == '_' || *at == '.' || *at == '$' ||
         ((u8)*at >= 0x80 && !size_of_space(at));
}

bool accept(Lexer *lexer, const char *token) {
  if (peek(lexer) != *token || !starts_with(lexer->at, token))
    return false;
  const char *end = lexer->at + strlen(token);
  if (is_in_identifier(end - 1) && is_in_identifier(end))
    return false;
  lexer->at = lexer->end = end;
  return true;
}

void expect(Lexer *lexer, const char *token) {
  if (!accept(lexer, token))
    report_missing(lexer, format("'%s'", token));
}

bool accept_pair(Lexer *lexer, const char *keyword, const char *token) {
  peek(lexer);
  Lexer start = *lexer;
  if (accept(lexer, keyword) && accept(lexer, token))
    return true;
  *lexer = start;
  return false;
}

// Returns how many characters at `at` continue a word: 0 at its end, 2 for C++'s `::`, and
// otherwise 1.
static u32 word_step(const char *at, WordKind kind) {
  static const char *const delimiters[] = {[WORD_PATTERN] = "(){};,=:\"",
                                           [WORD_FILE_PATTERN] = "(){};,=\"",
                                           [WORD_FILE] = "();,\"",
                                           [WORD_SYMBOL_PATTERN] = "{};:#\""};
  if (is_in_identifier(at))
    return 1;
  if (kind == WORD_IDENTIFIER || size_of_space(at) || starts_with(at, "/*"))
    return 0;
  if (kind == WORD_SYMBOL_PATTERN && starts_with(at, "::"))
    return 2;
  return strchr(delimiters[kind], *at) == NULL;
}

static Word take_quoted(Lexer *lexer) {
  const char *start = lexer->at + 1, *end = strchr(start, '"');
  if (!end)
    script_error(location_of(lexer), "this quote is never closed");
  lexer->at = lexer->end = end + 1;
  return (Word){copy_text((Text){start, end - start}), true};
}

Word try_word(Lexer *lexer, WordKind kind) {
  if (peek(lexer) == '"')
    return take_quoted(lexer);
  const char *start = lexer->at;
  for (u32 step; (step = word_step(lexer->at, kind));)
    lexer->at += step;
  lexer->end = lexer->at == start ? lexer->end : lexer->at;
  return (Word){lexer->at == start ? NULL : copy_text((Text){start, lexer->at - start}), false};
}

Word take_word(Lexer *lexer, WordKind kind, const char *what) {
  Word word = try_word(lexer, kind);
  if (!word.text)
    report_missing(lexer, what);
  return word;
}

void enter_nesting(Lexer *lexer) {
  if (++lexer->depth > DEEPEST_NESTING)
    script_error(location_of(lexer), "this nests more than %d deep", DEEPEST_NESTING);
}
