// What a compiler's result depends on besides its IR and its options.
#pragma once

#include "lto/cache/store.h"

// Whether there is an .incbin or an .include, by which the assembler reads files of its choice, or
// a macro that could make one.
bool assembly_reads_files(Bytes text);

// Mixes in a file's contents, or that there is none. The cache remembers the hashes of large files.
void mix_file(KeyMaker *maker, Cache *cache, const char *path);

// The same for a program or a plugin, with the libraries that it loads.
void mix_program(KeyMaker *maker, Cache *cache, const char *path);

// Mixes in the files that options of the form NAME=FILE name.
void mix_named_files(KeyMaker *maker, Cache *cache, StringList options);
