// The option engine. A linker's options are rows in tables, and one row drives the parser, --help,
// the manual page and the shells' completion:
//
//   {"e entry", "SYMBOL", "Start the program at SYMBOL (default: _start)", STRING(entry)},
//
// The row gives the option's names, its argument, its help, and an action that writes to a struct.
// The file that has the table defines OPTION_STATE as that struct's type. The macros below then
// check each field's type, so that a row such as NUMBER on a `bool` does not compile.
#pragma once

#include "base/map.h"

#include <stddef.h>

typedef struct Option Option;

// One use of an option on the command line.
typedef struct {
  const Option *option;
  const char *spelling; // The option as the user wrote it, for errors.
  const char *argument; // NULL if none was given.
} OptionUse;

typedef void OptionAction(void *state, OptionUse use);

struct Option {
  const char *names;    // Without dashes, and separated by spaces. NULL for a heading in --help.
  const char *argument; // Its name in --help, in brackets if it is optional. NULL if there is none.
  const char *help;     // NULL at the end of a table.
  OptionAction *action;
  // What these mean is up to the action.
  u32 field; // An offset in the state.
  u32 value;
  const char *text;
};

// One linker's command line. Each list of tables ends with NULL.
typedef struct {
  const Option *const *options;
  const Option *const *keywords; // What may follow -z.
  const char *summary;           // What the linker is, for the manual page.
  const char *flag_letters;      // The one-letter options that may share a dash, as in -sx.
  OptionAction *add_file;        // It is called for each argument that is not an option.
} Dialect;

// Applies the arguments to the state, in GNU ld's syntax. An unknown option is reported and passed
// over, and a bad value ends the process.
void parse_arguments(const Dialect *dialect, StringList arguments, void *state);

// Reads the arguments in the same way, but calls `visit` in place of each action, with a NULL
// spelling for a file. It passes over -z keywords and all that it cannot read, in silence.
void visit_arguments(const Dialect *dialect, StringList arguments, OptionAction *visit,
                     void *state);

// Rows

// The offset of a field. An enum counts as u32.
#define FIELD_OF(Type, name)                                                                       \
  .field = _Generic(&((OPTION_STATE *)0)->name, Type * : offsetof(OPTION_STATE, name))

#define HEADING(title)                                                                             \
  { .help = (title) }
#define IGNORED .action = ignore_option
// The row's help says why the option is refused.
#define REFUSED .action = refuse_option
#define CALL(function) .action = (function)
#define SET(name, on) .action = set_flag, FIELD_OF(bool, name), .value = (on)
#define CHOOSE(name, choice) .action = set_choice, FIELD_OF(u32, name), .value = (choice)
#define BITS(name, bits) .action = set_bits, FIELD_OF(u32, name), .value = (bits)
#define NUMBER(name) .action = set_number, FIELD_OF(u64, name)
// An optional argument that is left out gives "".
#define STRING(name) .action = set_string, FIELD_OF(const char *, name)
#define ADD(name) .action = add_string_to_list, FIELD_OF(StringList, name)
#define INCLUDE(name) .action = add_string_to_set, FIELD_OF(StringSet, name)
// The field gets `first` plus the argument's position among `words`, which are separated by spaces.
// So the words must be in the order of the field's enum.
#define WORD(name, first, words)                                                                   \
  .action = set_word, FIELD_OF(u32, name), .value = (first), .text = (words)

OptionAction ignore_option, refuse_option, set_flag, set_choice, set_bits, set_number, set_string,
    add_string_to_list, add_string_to_set, set_word;

// For actions

static inline void *field_for(void *state, OptionUse use) {
  return (u8 *)state + use.option->field;
}

// These end the process if the text is bad. `option` is for the error.
u64 parse_number(const char *option, const char *text);
// An address is hexadecimal, with or without 0x.
u64 parse_address(const char *option, const char *text);
// Returns the position of `text` among `words`, which are separated by spaces.
u32 parse_word(const char *option, const char *text, const char *words);

// For help.c

static inline bool needs_argument(const Option *option) {
  return option->argument && *option->argument != '[';
}

// The dashes with which a name is usually written.
const char *dashes_for(const char *name);

// Visits each row of a list of tables, headings included.
#define EACH_OPTION(option, tables)                                                                \
  for (const Option *const *table = (tables); *table; table++)                                     \
    for (const Option *option = *table; option->help; option++)
