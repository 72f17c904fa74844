// Splitting a command line that is written as text, such as a response file, into its arguments.
#pragma once

#include "base/arena.h"

// Splits text at white space. Single or double quotes keep an argument together, a backslash
// escapes the next character, and a # at the start of a word begins a comment. `path` names the
// text in errors.
StringList split_arguments(const char *text, const char *path);

// Adds a line to a response file, which split_arguments and LLVM's tools read back as `argument`.
void append_argument(Buffer *text, const char *argument);

// Splits text as a Windows program splits its command line. Only double quotes keep an argument
// together, and a backslash is an ordinary character unless it comes before one:
//
//   C:\lib\a.o    =>  C:\lib\a.o       "a ""b"" c"   =>  a "b" c
//   "my dir\\"    =>  my dir\          a\"b          =>  a"b
//
// There are no comments, and a quote that is never closed runs to the end of the text.
StringList split_windows_arguments(const char *text);
