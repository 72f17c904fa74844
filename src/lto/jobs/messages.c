// Normalises the compilers' diagnostics: first aliases and order, then GCC's note about a disabled
// pass, and then Clang's wording.
#include "lto/jobs/messages.h"

#include "base/glob.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>

static const InputAlias *alias_at(Bytes text, InputAliases aliases) {
  if (text.size <= ALIAS_DIGITS || text.data[ALIAS_DIGITS] != '-' || !isdigit(*text.data))
    return NULL;
  u64 number = strtoul((const char *)text.data, NULL, 10);
  return number < aliases.count && bytes_start_with(text, aliases.items[number].alias)
             ? &aliases.items[number]
             : NULL;
}

Bytes with_input_names(Bytes messages, InputAliases aliases) {
  Buffer result = {0};
  for (u64 at = 0; at < messages.size;) {
    const InputAlias *found = alias_at((Bytes){messages.data + at, messages.size - at}, aliases);
    if (found)
      append(&result, found->name, strlen(found->name));
    else
      PUSH(&result, messages.data[at]);
    at += found ? strlen(found->alias) : 1;
  }
  return bytes_in(result);
}

static int compare_messages(const void *left, const void *right) {
  const Bytes *a = left, *b = right;
  int order = memcmp(a->data, b->data, min(a->size, b->size));
  return order ? order : (a->size > b->size) - (a->size < b->size);
}

Bytes sort_messages(Bytes messages) {
  VEC(Bytes) all = {0};
  for (u64 at = 0; at < messages.size; at++) {
    Bytes rest = {messages.data + at, messages.size - at};
    if (!at || (rest.data[-1] == '\n' && (bytes_start_with(rest, "weld: warning: ") ||
                                          bytes_start_with(rest, "weld: error: "))))
      PUSH(&all, (Bytes){rest.data, 0});
    all.items[all.count - 1].size++;
  }
  if (all.count)
    qsort(all.items, all.count, sizeof(Bytes), compare_messages);
  Buffer sorted = {0};
  EACH(message, all)
    append(&sorted, message->data, message->size);
  return bytes_in(sorted);
}

bool has_warning(Bytes messages) { return bytes_contain(messages, "warning: "); }

// With -fmessage-length a message may go on in lines that are indented.
static bool starts_message(Bytes messages, u64 at) {
  return at == messages.size || (messages.data[at - 1] == '\n' && messages.data[at] != ' ');
}

static bool is_json(Bytes message) { return *message.data == '[' || *message.data == '{'; }

// GCC 16 spreads a JSON document over many lines, and a pipe may deliver only some of them.
u64 size_of_whole_messages(Bytes text) {
  while (text.size && text.data[text.size - 1] != '\n')
    text.size--;
  u64 last = text.size - !!text.size;
  while (last && !starts_message(text, last))
    last--;
  return text.size && is_json((Bytes){text.data + last, text.size - last}) ? last : text.size;
}

#define NOTE_MARK " " CDTOR_PASS

// One JSON document holds all the compiler's messages. With -fdiagnostics-format=json it is an
// array of them. With sarif-stderr the array is `runs[0].results`, and each text is one level
// deeper.
static const char *without_note_in_json(Bytes line) {
  json_t *document = json_loadb((const char *)line.data, line.size, 0, NULL), *all = document;
  json_unpack(document, "{s[{so}]}", "runs", "results", &all);
  for (size_t i = json_array_size(all); i--;) {
    json_t *message = json_object_get(json_array_get(all, i), "message");
    const char *text =
        json_string_value(json_is_object(message) ? json_object_get(message, "text") : message);
    if (text && strstr(text, NOTE_MARK))
      json_array_remove(all, i);
  }
  char *dump = json_dumps(document, 0);
  const char *rest =
      dump ? format("%s\n", dump) : copy_text((Text){(const char *)line.data, line.size});
  free(dump);
  json_decref(document);
  return rest;
}

// The note may be translated, so it is recognised by the name of the pass.
Bytes without_cdtor_note(Bytes messages) {
  Buffer kept = {0};
  for (u64 start = 0, end = 1; end <= messages.size; end++) {
    if (!starts_message(messages, end))
      continue;
    Bytes message = {messages.data + start, end - start};
    if (!bytes_contain(message, NOTE_MARK))
      append(&kept, message.data, message.size);
    else if (is_json(message))
      append_format(&kept, "%s", without_note_in_json(message));
    start = end;
  }
  return bytes_in(kept);
}

// For some kinds of warning, Clang and the plugin both print LLVM's own text, with different words
// around it:
//
//   warning: TEXT [-Wframe-larger-than]
//   weld: warning: LLVM gold plugin: TEXT
//
// Clang writes the other kinds afresh, repeats them, or leaves out the notes that go with them.

#define WARNING "warning: "

// Rewords the warning at `start` and returns its end, or returns NULL if it is not of those kinds.
static const char *reword_warning(Buffer *reworded, const char *start) {
  const char *flag = starts_with(start, WARNING) ? strstr(start, " [-W") : NULL;
  const char *end = flag ? strstr(flag, "]\n") : NULL;
  if (!end)
    return NULL;
  const char *text = start + strlen(WARNING), *kind = flag + strlen(" [-W");
  kind = copy_text((Text){kind, end - kind});
  if (!matches_one_of(kind, "frame-larger-than* backend-plugin linker-warnings"))
    return NULL;
  text = copy_text((Text){text, flag - text});
  if (strstr(text, "\n" WARNING))
    return NULL;
  if (starts_with(text, "linking module '") && strstr(text, "': "))
    text = strstr(text, "': ") + strlen("': ");
  append_format(reworded, "weld: warning: LLVM gold plugin: %s\n", text);
  return end + strlen("]\n");
}

// Jobs print remarks only for weld's report, which reads them in either wording.
static bool is_remark_line(const char *line) {
  return strstr(line, "remark: ") ||
         strstr(line, "note: could not determine the original source location");
}

bool reword_as_llvm_plugin(Buffer *messages) {
  if (!messages->count)
    return true;
  Buffer reworded = {0};
  bool is_exact = true;
  const char *text = copy_text((Text){(const char *)messages->items, messages->count});
  for (const char *next; *text; text = next) {
    if ((next = reword_warning(&reworded, text)))
      continue;
    next = strchrnul(text, '\n');
    next += *next == '\n';
    is_exact &= is_remark_line(copy_text((Text){text, next - text}));
    append(&reworded, text, next - text);
  }
  *messages = reworded;
  return is_exact;
}
