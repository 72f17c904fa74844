// The hidden inputs of a compilation: what its result depends on besides the IR and the options.
//
// The compiler's own programs and the files that options name can be hashed into the key. Files
// that the assembler reads cannot, since weld does not know which they are, so code that may read
// any is never cached.
#pragma once

#include "base/subprocess.h"
#include "lto/cache/store.h"

// Whether the text has an .incbin or .include directive, or a macro that could expand to one.
bool assembly_reads_files(Bytes text);

// Hashes a file's contents into the key, or the fact that there is no such file. `path` may be
// NULL.
void mix_file(KeyMaker *maker, Cache *cache, const char *path);

// Does the same for a program or a plugin, and adds the shared libraries that it loads.
void mix_program(KeyMaker *maker, Cache *cache, const char *path);

// Hashes the file that each option of the form NAME=FILE names.
void mix_named_files(KeyMaker *maker, Cache *cache, StringList options);

// Acts as capture_output, but runs each command only once in a link, which may have many requests.
const char *ask_once(Cache *cache, Command command);
