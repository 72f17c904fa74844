// Response files: `@FILE` on the command line stands for the arguments that FILE holds.
#pragma once

#include "base/arena.h"

// The values of --rsp-quoting. base/split_arguments.h has the rules of each.
typedef enum { QUOTING_POSIX, QUOTING_WINDOWS } Quoting;

// An unknown style ends the process.
Quoting parse_quoting(const char *style);

// The arguments after the program's name, with response files expanded. Their paths go in `files`.
// The last --rsp-quoting on the command line itself applies to every file, as in lld.
StringList expand_response_files(int argc, char **argv, StringList *files);
