// Splitting text into arguments: first by GCC's rules, since GCC writes most response files, and
// then by those in Microsoft's "Parsing C command-line arguments".
#include "base/split_arguments.h"

#include "base/diagnostics.h"
#include "base/file.h"

#include <ctype.h>

// Copies one argument to `*out` without its quoting, and returns where it ended.
static const char *unquote(const char *at, char **out, const char *path) {
  char quote = '\0';
  for (; *at && (quote || !isspace((u8)*at)); at++) {
    if (*at == '\\' && at[1])
      *(*out)++ = *++at;
    else if (*at == quote)
      quote = '\0';
    else if (!quote && (*at == '"' || *at == '\''))
      quote = *at;
    else
      *(*out)++ = *at;
  }
  if (quote)
    fatal("%s: a %c quote is never closed", path, quote);
  *(*out)++ = '\0';
  return at;
}

// GCC does not quote a file name that starts with #. So such a word is not a comment if it names an
// existing file or follows -o.
static bool is_comment(const char *text, StringList before) {
  const char *word = copy_text((Text){text, *text == '#' ? strcspn(text, " \t\r\n") : 0});
  return *word && !file_exists(word) &&
         !(before.count && equal(before.items[before.count - 1], "-o"));
}

StringList split_arguments(const char *text, const char *path) {
  StringList arguments = {0};
  char *out = allocate(strlen(text) + 1);
  while (*text) {
    if (isspace((u8)*text)) {
      text++;
      continue;
    }
    if (is_comment(text, arguments)) {
      text += strcspn(text, "\r\n");
      continue;
    }
    PUSH(&arguments, out);
    text = unquote(text, &out, path);
  }
  return arguments;
}

void append_argument(Buffer *text, const char *argument) {
  PUSH(text, '"');
  for (; *argument; argument++) {
    if (*argument == '"' || *argument == '\\')
      PUSH(text, '\\');
    PUSH(text, *argument);
  }
  append(text, "\"\n", 2);
}

#define WINDOWS_SPACE " \t\r\n"

// Before a quote, each pair of backslashes stands for one, and an odd one escapes the quote.
// Returns where the backslashes, and any quote that they escape, end.
static const char *copy_backslashes(const char *at, char **out) {
  u64 count = strspn(at, "\\");
  bool is_before_quote = at[count] == '"', escapes = is_before_quote && count % 2;
  *out = mempcpy(*out, at, is_before_quote ? count / 2 : count);
  if (escapes)
    *(*out)++ = '"';
  return at + count + escapes;
}

static const char *unquote_windows(const char *at, char **out) {
  for (bool is_quoted = false; *at && (is_quoted || !strchr(WINDOWS_SPACE, *at));) {
    if (*at == '\\') {
      at = copy_backslashes(at, out);
    } else if (*at != '"') {
      *(*out)++ = *at++;
    } else if (is_quoted && at[1] == '"') {
      *(*out)++ = '"';
      at += 2;
    } else {
      is_quoted = !is_quoted;
      at++;
    }
  }
  *(*out)++ = '\0';
  return at;
}

StringList split_windows_arguments(const char *text) {
  StringList arguments = {0};
  char *out = allocate(strlen(text) + 1);
  while (*(text += strspn(text, WINDOWS_SPACE))) {
    PUSH(&arguments, out);
    text = unquote_windows(text, &out);
  }
  return arguments;
}
