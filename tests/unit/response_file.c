// Any arguments survive being quoted, in any of the ways there are, and split again.
#include "check.h"

#include "base/split_arguments.h"
#include "cli/response_file.h"

static void quote(Buffer *text, const char *argument) {
  u8 mark = "\0\"'"[*argument ? random_below(3) : 1];
  if (mark)
    PUSH(text, mark);
  for (const char *c = argument; *c; c++) {
    if (*c == '\\' || (mark ? (u8)*c == mark : strchr(" \t\r\n\"'", *c) != NULL))
      PUSH(text, '\\');
    PUSH(text, *c);
  }
  if (mark)
    PUSH(text, mark);
}

// Backslashes are doubled only before a quote, which may be the closing one.
static void quote_for_windows(Buffer *text, const char *argument) {
  bool is_quoted = !*argument || strpbrk(argument, " \t\r\n") || random_below(2);
  append_format(text, "%s", is_quoted ? "\"" : "");
  for (const char *c = argument; *c; c++) {
    char after_backslashes = c[strspn(c, "\\")];
    if (*c == '"')
      PUSH(text, is_quoted && random_below(2) ? '"' : '\\');
    else if (*c == '\\' && (after_backslashes == '"' || (is_quoted && !after_backslashes)))
      PUSH(text, '\\');
    PUSH(text, *c);
  }
  append_format(text, "%s", is_quoted ? "\"" : "");
}

int main(void) {
  for (u32 round = 0; round < 10000; round++) {
    bool is_windows = round % 2;
    StringList arguments = {0};
    Buffer text = {0};
    for (u32 left = random_below(5); left; left--) {
      PUSH(&arguments, random_string("ab \t\r\n\"'\\\xc3\xa9", 6));
      (is_windows ? quote_for_windows : quote)(&text, arguments.items[arguments.count - 1]);
      const char *space = format("%s ", random_string(" \t\r\n", 2));
      append(&text, space, strlen(space));
    }
    PUSH(&text, '\0');
    StringList split = is_windows ? split_windows_arguments((const char *)text.items)
                                  : split_arguments((const char *)text.items, "test");
    CHECK(split.count == arguments.count);
    for (u32 i = 0; i < split.count; i++)
      CHECK(equal(split.items[i], arguments.items[i]));
  }
}
