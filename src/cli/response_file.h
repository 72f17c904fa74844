// Response files: `@FILE` on the command line stands for the arguments that FILE holds.
#pragma once

#include "base/arena.h"

// Splits text at white space. Quotes of either kind group, and a backslash protects what follows.
// A # starts a comment. `path` names the text in errors.
StringList split_arguments(const char *text, const char *path);

// The arguments after the program's name, with response files expanded. Those are added to `files`.
StringList expand_response_files(int argc, char **argv, StringList *files);
