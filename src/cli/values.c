// Parses the values of options. Each function is given the option's name, for its errors.
#include "cli/values.h"

#include "base/arena.h"
#include "base/diagnostics.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

static u64 parse_in_base(const char *option, const char *text, int base) {
  char *end;
  errno = 0;
  u64 number = strtoull(text, &end, base);
  if (!isxdigit((u8)*text) || *end || errno)
    fatal("%s needs a %snumber, not '%s'", option, base ? "hexadecimal " : "", text);
  return number;
}

u64 parse_number(const char *option, const char *text) { return parse_in_base(option, text, 0); }
u64 parse_address(const char *option, const char *text) { return parse_in_base(option, text, 16); }

u32 parse_word(const char *option, const char *text, const char *words) {
  StringList list = split_string(words, " ");
  const char *choices = "";
  for (u32 i = 0; i < list.count; i++) {
    if (equal(list.items[i], text))
      return i;
    choices = format("%s%s%s", choices,
                     !i                   ? ""
                     : i + 1 < list.count ? ", "
                                          : " or ",
                     list.items[i]);
  }
  fatal("%s is %s, not '%s'", option, choices, text);
}
