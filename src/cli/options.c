// The option engine: the usual actions, the search of the tables, and GNU ld's syntax.
#include "cli/options.h"

#include "base/diagnostics.h"
#include "base/edit_distance.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

// Values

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
  fatal("%s must be %s, not '%s'", option, choices, text);
}

// The usual actions

void ignore_option(void *state, OptionUse use) {}

void refuse_option(void *state, OptionUse use) {
  report_error(0, "%s is not supported. %s.", use.spelling, use.option->help);
}

void set_flag(void *state, OptionUse use) { *(bool *)field_for(state, use) = use.option->value; }

void set_choice(void *state, OptionUse use) { *(u32 *)field_for(state, use) = use.option->value; }

void set_bits(void *state, OptionUse use) { *(u32 *)field_for(state, use) |= use.option->value; }

void set_number(void *state, OptionUse use) {
  *(u64 *)field_for(state, use) = parse_number(use.spelling, use.argument);
}

void set_string(void *state, OptionUse use) {
  *(const char **)field_for(state, use) = use.argument ? use.argument : "";
}

void add_string_to_list(void *state, OptionUse use) {
  PUSH((StringList *)field_for(state, use), use.argument);
}

void add_string_to_set(void *state, OptionUse use) {
  add_to_set(field_for(state, use), use.argument);
}

void set_word(void *state, OptionUse use) {
  u32 position = use.argument ? parse_word(use.spelling, use.argument, use.option->text) : 0;
  *(u32 *)field_for(state, use) = use.option->value + position;
}

// Searching the tables

// Takes the next of a row's names.
static Text take_name(const char **names) {
  Text name = {*names, strchrnul(*names, ' ') - *names};
  *names += name.size + (name.data[name.size] == ' ');
  return name;
}

typedef struct {
  Text name;
  const Option *option;
} OptionName;

// A command line may have thousands of options, so the names are indexed by their first letters.
typedef struct {
  VEC(OptionName) by_letter[UINT8_MAX + 1];
} OptionIndex;

static const OptionIndex *index_options(const Option *const *tables) {
  OptionIndex *index = NEW(OptionIndex);
  EACH_OPTION(option, tables)
    for (const char *names = option->names; names && *names;) {
      Text name = take_name(&names);
      PUSH(&index->by_letter[(u8)*name.data], (OptionName){name, option});
    }
  return index;
}

// With `may_be_abbreviated`, the start of a name will do, if only one option's names start so.
static const Option *find_option(const OptionIndex *index, Text wanted, bool may_be_abbreviated) {
  const Option *found = NULL;
  EACH(entry, index->by_letter[(u8)*wanted.data]) {
    if (entry->name.size < wanted.size || memcmp(entry->name.data, wanted.data, wanted.size) != 0)
      continue;
    if (entry->name.size == wanted.size)
      return entry->option;
    may_be_abbreviated &= !found || found == entry->option;
    found = entry->option;
  }
  return may_be_abbreviated ? found : NULL;
}

const char *dashes_for(const char *name) {
  static const char *const traditional[] = {"static",   "shared", "pie", "plugin",
                                            "nostdlib", "Map",    "dT",  "EL"};
  for (u32 i = 0; i < COUNT_OF(traditional); i++)
    if (equal(name, traditional[i]))
      return "-";
  return !name[1] || *name == 'B' || *name == 'T' ? "-" : "--";
}

// Returns "; did you mean ...?" for an unknown option, or "". It never suggests an option's
// opposite.
static const char *suggest(const Option *const *tables, Text wanted, bool is_keyword) {
  u32 least = 1 + min(wanted.size / 4, 3);
  const char *nearest = NULL;
  EACH_OPTION(option, tables)
    for (const char *names = option->names; names && *names;) {
      Text name = take_name(&names);
      u32 distance = edit_distance(name, wanted, least - 1);
      bool is_opposite = starts_with(name.data, "no") != starts_with(wanted.data, "no");
      if (distance < least && least > 1 && !is_opposite) {
        least = max(distance, 1);
        nearest = copy_text(name);
      }
    }
  return nearest ? format("; did you mean %s%s?", is_keyword ? "-z " : dashes_for(nearest), nearest)
                 : "";
}

// GNU ld's syntax
//
// A long option takes one dash or two, and its value after `=` or as the next argument. A
// one-letter option takes its value joined or next. With one dash the long reading is tried first,
// so `-export-dynamic` is not `-e xport-dynamic`. But `-oX` always names the output. Last, a long
// option may be abbreviated. See "Command-line Options" in the GNU ld manual.

typedef struct {
  const Dialect *dialect;
  const OptionIndex *options, *keywords;
  StringList arguments;
  u32 next;
  void *state;
  OptionAction *visit; // For visit_arguments, and otherwise NULL.
} ArgumentParser;

static void apply(const ArgumentParser *parser, const Option *option, const char *spelling,
                  const char *argument) {
  OptionAction *action = parser->visit ? parser->visit : option->action;
  action(parser->state, (OptionUse){option, spelling, argument});
}

static const char *take_argument(ArgumentParser *parser, const char *spelling) {
  if (parser->next < parser->arguments.count)
    return parser->arguments.items[parser->next++];
  if (!parser->visit)
    fatal("option %s needs an argument", spelling);
  return "";
}

// Splits NAME=VALUE. The value is NULL if there is no `=`.
static Text split_value(const char *text, const char **value) {
  const char *end = strchrnul(text, '=');
  *value = *end ? end + 1 : NULL;
  return (Text){text, end - text};
}

// Each release of binutils adds keywords, and compilers soon pass them, so an unknown one is only a
// warning. Configure scripts look for the words "-z NAME ignored".
static void parse_keyword(ArgumentParser *parser, const char *keyword) {
  if (parser->visit)
    return;
  const char *value;
  Text name = split_value(keyword, &value);
  const Option *option = find_option(parser->keywords, name, false);
  if (!option)
    report_warning(parser->next, "-z %s ignored, since weld does not know it%s", keyword,
                   suggest(parser->dialect->keywords, name, true));
  else if (value ? !option->argument : needs_argument(option))
    report_error(parser->next, "option -z %s %s", keyword,
                 value ? "takes no value" : "needs a value");
  else
    apply(parser, option, format("-z %.*s", TEXT_ARGS(name)), value);
}

// This and the next two return false if the argument cannot be read in their way.
static bool parse_long(ArgumentParser *parser, const char *spelling, bool may_be_abbreviated) {
  bool has_two_dashes = spelling[1] == '-';
  const char *value;
  Text name = split_value(spelling + 1 + has_two_dashes, &value);
  const Option *option =
      name.size < 2 ? NULL : find_option(parser->options, name, may_be_abbreviated);
  if (!option ||
      (!has_two_dashes && *name.data == 'o' && !starts_with(name.data, "orphan-handling")))
    return false;
  if (value && !option->argument && !parser->visit)
    fatal("option %s takes no argument", spelling);
  if (!value && needs_argument(option))
    value = take_argument(parser, spelling);
  apply(parser, option, copy_text((Text){spelling, name.data + name.size - spelling}), value);
  return true;
}

static bool parse_short(ArgumentParser *parser, const char *spelling) {
  const char *joined = spelling + 2;
  if (spelling[1] == 'z') {
    parse_keyword(parser, *joined ? joined : take_argument(parser, spelling));
    return true;
  }
  const Option *option = find_option(parser->options, (Text){spelling + 1, 1}, false);
  if (!option || (*joined && !option->argument))
    return false;
  const char *value = needs_argument(option) && !*joined ? take_argument(parser, spelling) : joined;
  apply(parser, option, copy_text((Text){spelling, 2}),
        *value || needs_argument(option) ? value : NULL);
  return true;
}

static bool parse_flag_letters(ArgumentParser *parser, const char *spelling) {
  if (strspn(spelling + 1, parser->dialect->flag_letters) != strlen(spelling + 1))
    return false;
  for (const char *letter = spelling + 1; *letter; letter++)
    parse_short(parser, format("-%c", *letter));
  return true;
}

static void parse_argument(ArgumentParser *parser, const char *argument) {
  if (argument[0] != '-' || !argument[1]) {
    apply(parser, &(Option){.action = parser->dialect->add_file}, NULL, argument);
  } else if (!parse_long(parser, argument, false) && !parse_short(parser, argument) &&
             !parse_long(parser, argument, true) && !parse_flag_letters(parser, argument) &&
             !parser->visit) {
    Text name = split_value(argument + strspn(argument, "-"), &(const char *){0});
    report_error(parser->next, "unknown option: %s%s", argument,
                 suggest(parser->dialect->options, name, false));
  }
}

void visit_arguments(const Dialect *dialect, StringList arguments, OptionAction *visit,
                     void *state) {
  ArgumentParser parser = {.dialect = dialect,
                           .options = index_options(dialect->options),
                           .keywords = index_options(dialect->keywords),
                           .arguments = arguments,
                           .state = state,
                           .visit = visit};
  while (parser.next < arguments.count)
    parse_argument(&parser, arguments.items[parser.next++]);
}

void parse_arguments(const Dialect *dialect, StringList arguments, void *state) {
  visit_arguments(dialect, arguments, NULL, state);
}
