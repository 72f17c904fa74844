// Matches arguments against the option table, in GNU ld's spellings.
//
// A long option takes one dash or two, and its value after `=` or as the next argument. A
// one-letter option takes its value joined or next. With one dash the long reading is tried first,
// so `-export-dynamic` is not `-e xport-dynamic`; but `-oX` always names the output.
#include "cli/options.h"

#include "base/diagnostics.h"
#include "cli/response_file.h"
#include "cli/table.h"
#include "cli/values.h"

#include <stdio.h>

typedef struct {
  StringList arguments;
  u32 next;
  OptionState state;
} Parser;

// Takes the next of an option's space-separated names.
static Text take_name(const char **names) {
  Text name = {*names, strchrnul(*names, ' ') - *names};
  *names += name.size + (name.data[name.size] == ' ');
  return name;
}

static const Option *find_option(const Option *table, Text wanted) {
  for (const Option *option = table; option->help; option++)
    for (const char *names = option->names; names && *names;) {
      Text name = take_name(&names);
      if (name.size == wanted.size && memcmp(name.data, wanted.data, name.size) == 0)
        return option;
    }
  return NULL;
}

static bool needs_argument(const Option *option) {
  return option->argument && *option->argument != '[';
}

static void apply(OptionState *state, const Option *option, const char *spelling,
                  const char *argument) {
  void *field = (u8 *)state + option->field;
  switch (option->action) {
  case OPTION_SETS_FLAG:
    *(bool *)field = option->value;
    break;
  case OPTION_SETS_CHOICE:
    store32(field, option->value);
    break;
  case OPTION_SETS_STRING:
    *(const char **)field = argument;
    break;
  case OPTION_SETS_WORD:
    store32(field, option->value + parse_word(spelling, argument, option->forward));
    break;
  case OPTION_ADDS_INPUT:
    PUSH(&state->options.inputs, (InputArgument){option->value, argument, state->mode});
    break;
  case OPTION_ADDS_START:
    PUSH((Starts *)field, (Start){option->forward, parse_address(spelling, argument)});
    break;
  case OPTION_ADDS_STRING:
    PUSH((StringList *)field, argument);
    break;
  case OPTION_GOES_TO_LLVM:
    PUSH(&state->options.lto.plugin_options[COMPILER_LLVM],
         format("%s%s%s", option->forward, argument && !option->value ? "=" : "",
                argument ? argument : ""));
    break;
  case OPTION_CALLS:
    option->call(state, argument);
    break;
  case OPTION_HEADING:
  case OPTION_IGNORED:
    break;
  }
}

static const char *take_argument(Parser *parser, const char *spelling) {
  if (parser->next == parser->arguments.count)
    fatal("option %s needs an argument", spelling);
  return parser->arguments.items[parser->next++];
}

// Splits NAME=VALUE. The value is NULL if there is no `=`.
static Text split_value(const char *text, const char **value) {
  const char *end = strchrnul(text, '=');
  *value = *end ? end + 1 : NULL;
  return (Text){text, end - text};
}

static void parse_keyword(Parser *parser, const char *keyword) {
  const char *value;
  const Option *option = find_option(keyword_table, split_value(keyword, &value));
  if (option && needs_argument(option) == (value != NULL))
    apply(&parser->state, option, format("-z %s", option->names), value);
  else
    report_error(parser->next, "unknown option: -z %s", keyword);
}

static bool parse_long(Parser *parser, const char *spelling) {
  bool two_dashes = spelling[1] == '-';
  const char *value;
  Text name = split_value(spelling + 1 + two_dashes, &value);
  if (name.size < 2 || (!two_dashes && *name.data == 'o'))
    return false;
  const Option *option = find_option(option_table, name);
  if (!option)
    return false;
  if (value && !option->argument)
    fatal("option %s takes no argument", spelling);
  if (!value && needs_argument(option))
    value = take_argument(parser, spelling);
  apply(&parser->state, option, copy_text((Text){spelling, name.data + name.size - spelling}),
        value);
  return true;
}

static bool parse_short(Parser *parser, const char *spelling) {
  const char *joined = spelling + 2;
  if (spelling[1] == 'z') {
    parse_keyword(parser, *joined ? joined : take_argument(parser, spelling));
    return true;
  }
  const Option *option = find_option(option_table, (Text){spelling + 1, 1});
  if (!option || (*joined && !option->argument))
    return false;
  bool separate = option->argument && !*joined;
  apply(&parser->state, option, copy_text((Text){spelling, 2}),
        separate ? take_argument(parser, spelling) : joined);
  return true;
}

static void finish_partial(Options *options) {
  if (options->gc_sections && !options->entry && !options->undefined.count)
    fatal("--gc-sections with -r needs a symbol to start from; name one with -e or -u");
  EACH(input, options->inputs)
    input->mode.static_only = true;
  options->eh_frame_hdr = false;
  if (options->strip == STRIP_ALL) {
    options->strip = STRIP_DEBUG;
    options->discard = DISCARD_ALL;
  }
}

// What can be settled only when all the options are in.
static void finish(OptionState *state) {
  Options *options = &state->options;
  for (; state->open_groups; state->open_groups--)
    PUSH(&options->inputs, (InputArgument){.kind = INPUT_GROUP_END});
  if (options->paging != PAGING_USUAL)
    options->separate_code = options->relro = false;
  if (is_partial(options))
    finish_partial(options);
  if (options->emit_relocs && options->strip == STRIP_ALL)
    fatal("--emit-relocs needs the symbol table that -s leaves out");
  options->final_mode = state->mode;
  options->has_output_name = options->output;
  options->lto.output = options->output = options->output ? options->output : "a.out";
  options->lto.fatal_warnings = options->fatal_warnings;
  options->lto.splits_sections = options->gc_sections;
}

Options parse_options(int argc, char **argv) {
  Parser parser = {.arguments = expand_response_files(argc, argv)};
  Options *options = &parser.state.options;
  *options = (Options){.sysroot = "",
                       .init = "_init",
                       .fini = "_fini",
                       .hash_style = HASH_SYSV | HASH_GNU,
                       .dependent_libraries = true,
                       .relax = true,
                       .relro = true,
                       .separate_code = true,
                       .new_dtags = true};

  while (parser.next < parser.arguments.count) {
    const char *argument = parser.arguments.items[parser.next++];
    if (argument[0] != '-' || !argument[1])
      PUSH(&options->inputs, (InputArgument){INPUT_PATH, argument, parser.state.mode});
    else if (!parse_long(&parser, argument) && !parse_short(&parser, argument))
      report_error(parser.next, "unknown option: %s", argument);
  }
  finish(&parser.state);
  stop_on_errors();
  return *options;
}

static const char *dashes_for(Text name) {
  static const char *const traditional[] = {"static", "shared", "pie", "plugin", "nostdlib"};
  for (u32 i = 0; i < COUNT_OF(traditional); i++)
    if (text_is(name, traditional[i]))
      return "-";
  return name.size == 1 || *name.data == 'B' ? "-" : "--";
}

static void print_option(const Option *option, bool is_keyword) {
  enum { HELP_COLUMN = 32 };
  int column = printf("  ");
  for (const char *names = option->names; *names;) {
    Text name = take_name(&names);
    column += printf("%s%.*s", is_keyword ? "-z " : dashes_for(name), TEXT_ARGS(name));
    if (needs_argument(option))
      column += printf("%c%s", is_keyword ? '=' : ' ', option->argument);
    else if (option->argument)
      column += printf("[=%s", option->argument + 1);
    column += printf("%s", *names ? ", " : "");
  }
  if (column >= HELP_COLUMN - 1)
    column = printf("\n") - 1;
  printf("%*s%s\n", HELP_COLUMN - column, "", option->help);
}

static void print_table(const Option *table) {
  for (const Option *option = table; option->help; option++)
    if (option->action == OPTION_HEADING)
      printf("\n%s:\n", option->help);
    else
      print_option(option, table == keyword_table);
}

void print_help(void) {
  puts("Usage: weld [options] file...\n\nAn argument @FILE stands for the arguments in FILE.");
  print_table(option_table);
  print_table(keyword_table);
}
