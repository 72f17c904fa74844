// Finding the libraries that other libraries need.
//
// They are not linked against, but they will be loaded. An executable has to export what they use
// of it, and only they can tell whether a library's undefined symbol is an error.
#pragma once

#include "elf/input/file.h"
#include "elf/input/search.h"

Found find_needed_library(const Options *options, const SearchPath *search, const InputFile *needer,
                          const char *name);
