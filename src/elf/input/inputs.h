// The link's input files: finding and opening all that the command line names.
//
// An input can be a linker script that names more inputs. glibc's libc.so, for example, is a text
// file with `GROUP ( libc.so.6 libc_nonshared.a ... )`. So scripts are parsed here too, and the
// files that they name take their place in the list. Objects and libraries are only mapped, and are
// parsed later.
#pragma once

#include "base/map.h"
#include "elf/input/search.h"
#include "elf/script/script.h"
#include "input/list.h"
#include "input/remap.h"

// How a file is read: normally, under `-b binary`, or under --just-symbols.
typedef enum { TAKE_AS_IS, TAKE_AS_BINARY, TAKE_JUST_SYMBOLS } Treatment;

// What ELF adds to an InputSource.
typedef struct {
  const char *given_name; // The output depends on a library by this name, if it has no soname.
  Treatment treatment;
  bool copy_dt_needed_entries; // The libraries that this one needs may be used too.
} SourceOptions;

typedef struct Inputs {
  InputList list;
  VEC(SourceOptions) source_options; // Parallel to the list's sources.
  ParseRules rules;
  Script script;      // All the linker scripts and --defsym options, as one script.
  StringList scripts; // The paths of the scripts.
  SearchPath search;
  Remaps remaps;
  Map libraries;  // From a library's path to its index in the list's sources, plus one.
  Map requested;  // The names of the dependent libraries that have been searched for.
  u64 total_size; // The size of all objects and archives.
} Inputs;

Inputs open_inputs(const ElfOptions *options);

// Appends a dependent library to the inputs. `asker` is the name of the object that asks for it.
void add_dependent_library(Inputs *inputs, const char *name, const char *asker,
                           const ElfOptions *options);

// Appends a library that a shared library has in its DT_NEEDED, as if under --as-needed.
void add_needed_library(Inputs *inputs, FoundFile found, const char *name,
                        const ElfOptions *options);
