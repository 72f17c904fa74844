// Protecting the user's files from a slip on the command line, such as `-o main.o main.o` or
// `-Map=prog -o prog`. Each check ends the process with an error before anything is overwritten.
//
// A *side output* is a file that the link writes besides its output: a map, a report or a
// dependency file, for example.
#pragma once

#include "input/archive.h"

typedef VEC(const Archive *) ArchiveList;

// Checks that each side output can be written, and that no two outputs have the same destination.
// This needs no input, so that a long link can fail before it starts.
void check_side_outputs(const char *output, StringList side_outputs);

// These check that no file to be written is one of `inputs`, or a member of a thin archive among
// `archives`. A member counts even if the link never opened it. `what` is a phrase for the error,
// such as "a report".
void check_output_is_not_input(const char *output, StringList inputs, ArchiveList archives);
void check_side_outputs_are_not_inputs(StringList side_outputs, StringList inputs,
                                       ArchiveList archives, const char *what);
