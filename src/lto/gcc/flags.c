// The compiler's flags are too many to list the harmless ones. The assembler's are not.
#include "lto/gcc/flags.h"

#include "base/glob.h"
#include "lto/remarks.h"

// A quote within one is written '\''.
StringList split_flags(const char *text) {
  StringList flags = {0};
  text = text ? text : "";
  char *out = allocate(strlen(text) + 1);
  while (*(text += strspn(text, " "))) {
    PUSH(&flags, out);
    for (bool is_quoted = false; *text && (is_quoted || *text != ' '); text++)
      if (*text == '\'')
        is_quoted = !is_quoted;
      else
        *out++ = !is_quoted && *text == '\\' && text[1] ? *++text : *text;
    out++;
  }
  return flags;
}

const char *join_flags(StringList flags) {
  Buffer text = {0};
  EACH(flag, flags) {
    append_format(&text, "%s'", text.count ? " " : "");
    for (const char *at = *flag; *at; at++)
      append_format(&text, *at == '\'' ? "'\\'%c" : "%c", *at);
    PUSH(&text, '\'');
  }
  return copy_text((Text){(const char *)text.items, text.count});
}

StringList without_output_names(StringList flags) {
  StringList kept = {0};
  for (u32 i = 0; i < flags.count; i++)
    if (matches_one_of(flags.items[i], "-o -dumpdir -dumpbase"))
      i++;
    else
      PUSH(&kept, flags.items[i]);
  return kept;
}

const char *find_assembler_obstacle(StringList words) {
  for (u32 i = 0; i < words.count; i++)
    if (matches_one_of(words.items[i], "-o -I --defsym --debug-prefix-map"))
      i++;
    else if (!matches_one_of(
                 words.items[i],
                 "--32 --64 -m* -EL -fpic -fno-pic -O* -W -L -I* --*execstack --*warn* --g* "
                 "--*compress-debug-sections* --defsym=* --debug-prefix-map=* "
                 "--traditional-format"))
      return format("the assembler is given %s", words.items[i]);
  return NULL;
}

const char *find_passed_obstacle(StringList flags) {
  StringList words = {0};
  for (u32 i = 1; i < flags.count; i++)
    if (equal(flags.items[i - 1], "-Xassembler"))
      PUSH(&words, flags.items[i]);
  return find_assembler_obstacle(words);
}

const char *find_gcc_obstacle(StringList flags) {
  const char *flag = first_match(
      without_output_names(flags),
      "-v -Q -time* -wrapper -save-temps* -fdump-* -fplugin* -fopt-info*=* -f*-report* "
      "-fsave-optimization-record -fcompare-debug* -fauto-profile -ftest-coverage --coverage "
      "-gsplit-dwarf -fdiagnostics-*file* -fdiagnostics-*-output=* -flto-incremental* @*");
  return flag ? format("the link has %s", flag) : find_passed_obstacle(flags);
}

// With -fmessage-length a message may go on in lines that are indented.
static bool starts_message(Bytes messages, u64 at) {
  return !at || at == messages.size || (messages.data[at - 1] == '\n' && messages.data[at] != ' ');
}

// The note may be translated. A line of JSON has all the other messages too, and so must stay.
Bytes without_note_of_pass(Bytes messages) {
  static const char mark[] = " " JOINING_PASS;
  const u8 *at = messages.size ? memmem(messages.data, messages.size, mark, strlen(mark)) : NULL;
  if (!at)
    return messages;
  u64 start = at - messages.data, end = start + 1;
  while (!starts_message(messages, start))
    start--;
  while (!starts_message(messages, end))
    end++;
  if (messages.data[start] == '[' || messages.data[start] == '{')
    return messages;
  u64 size = messages.size - (end - start);
  u8 *kept = enlarge(messages.data, start, size + 1);
  memcpy(kept + start, messages.data + end, messages.size - end);
  return without_note_of_pass((Bytes){kept, size});
}
