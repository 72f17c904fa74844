// GCC calls a function NAME/NUMBER, where the name is the short one of the source. Both dumps list
// its call graph, which has the linker's name for each number, and says which copies it has inlined
// where:
//
//   _ZN5shape4areaEv/15 (area)
//     Function area/15 is inline copy in main/1
//
// The inliner's also has its refusals:
//
//   missed:   not inlinable: main/1 -> big/12, --param max-inline-insns-auto limit reached
#include "lto/remarks.h"
#include "base/file.h"
#include "base/map.h"

#include <ctype.h>
#include <unistd.h>

typedef struct {
  Map numbers; // of the lines that define them, by GCC's number
  StringList names;
} Names;

// The digits of the first NAME/NUMBER in some text. An operator's name may have a slash too.
static Text number_in(const char *text) {
  while ((text = strchr(text, '/')) && !isdigit((u8)text[1]))
    text++;
  return text ? (Text){text + 1, strspn(text + 1, "0123456789")} : text_of("");
}

static const char *name_in(const Names *names, const char *text) {
  u32 number = map_get(&names->numbers, number_in(text));
  return number ? names->names.items[number - 1] : NULL;
}

static StringList read_lines(const char *path) {
  const char *text = try_read_text(path);
  unlink(path);
  return split_string(text ? text : "", "\n");
}

static Names read_names(StringList lines) {
  Names names = {0};
  EACH(line, lines) {
    Text number = number_in(*line);
    if (!number.size || strchr(*line, ' ') != number.data + number.size ||
        !starts_with(number.data + number.size, " ("))
      continue;
    const char *name = *line + (**line == '*');
    PUSH(&names.names, copy_text((Text){name, number.data - 1 - name}));
    *map_slot(&names.numbers, number) = names.names.count;
  }
  return names;
}

void read_gcc_remarks(Buffer *remarks, const char *graph_dump, const char *inline_dump) {
  StringList lines = join_lists(read_lines(graph_dump), read_lines(inline_dump));
  Names names = read_names(lines);
  EACH(line, lines) {
    const char *rest = strstr(*line, " is inline copy in ");
    if (rest && name_in(&names, *line) && name_in(&names, rest))
      add_remark(remarks, (Remark){name_in(&names, *line), name_in(&names, rest), ""});
  }
  EACH(line, lines) {
    const char *caller = strstr(*line, "not inlinable: "),
               *callee = caller ? strstr(caller, " -> ") : NULL;
    if (!callee || !name_in(&names, caller) || !name_in(&names, callee))
      continue;
    const char *reason = number_in(callee).data + number_in(callee).size;
    if (starts_with(reason, ", ") && reason[2])
      add_remark(remarks, (Remark){name_in(&names, callee), name_in(&names, caller), reason + 2});
  }
}
