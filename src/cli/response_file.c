// Replaces each @FILE argument by the words in that file, which may name other such files in turn.
#include "cli/response_file.h"

#include "base/diagnostics.h"
#include "base/file.h"
#include "base/split_arguments.h"
#include "cli/options.h"

enum { DEEPEST_NESTING = 32 };

typedef struct {
  StringList arguments, *files;
  Quoting quoting;
} Expansion;

static void expand(Expansion *expansion, const char *argument, u32 depth) {
  // As in GCC, an argument such as the run path @loader_path stays as it is.
  const char *path = argument + 1;
  if (*argument != '@' || !file_exists(path)) {
    PUSH(&expansion->arguments, argument);
    return;
  }
  if (depth == DEEPEST_NESTING)
    fatal("%s: response files nest more than %d deep; does it name itself?", path, DEEPEST_NESTING);
  PUSH(expansion->files, path);
  const char *text = read_text_file(path, "response file");
  if (depth)
    count_inclusion(path, text);
  StringList inner = expansion->quoting == QUOTING_WINDOWS ? split_windows_arguments(text)
                                                           : split_arguments(text, path);
  EACH(word, inner)
    expand(expansion, *word, depth + 1);
}

Quoting parse_quoting(const char *style) {
  return parse_word("--rsp-quoting", style, "posix windows");
}

// The option engine cannot run until the files have been expanded, so this option is found by hand.
static Quoting find_quoting(int argc, char **argv) {
  Quoting quoting = QUOTING_POSIX;
  for (int i = 1; i < argc; i++) {
    const char *option = argv[i] + starts_with(argv[i], "--");
    if (starts_with(option, "-rsp-quoting="))
      quoting = parse_quoting(option + strlen("-rsp-quoting="));
    else if (equal(option, "-rsp-quoting") && i + 1 < argc)
      quoting = parse_quoting(argv[++i]);
  }
  return quoting;
}

StringList expand_response_files(int argc, char **argv, StringList *files) {
  Expansion expansion = {.files = files, .quoting = find_quoting(argc, argv)};
  for (int i = 1; i < argc; i++)
    expand(&expansion, argv[i], 0);
  return expansion.arguments;
}
