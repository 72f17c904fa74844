// Library search: finding the files for -l, for the names in scripts, and for DT_NEEDED entries.
//
// The search follows GNU ld. For -lfoo it tries each folder in turn: those from -L, the target's
// default ones, and those from SEARCH_DIR. In each it prefers libfoo.so to libfoo.a. A file for
// another target is skipped, so that one search path can serve 32-bit and 64-bit links.
#pragma once

#include "base/folder_index.h"
#include "base/map.h"
#include "elf/input/file.h"
#include "elf/options.h"
#include "elf/target.h"

// The files that searches have read so far.
typedef struct {
  Map numbers; // For MAP_ITEM on `contents`, keyed by path.
  VEC(Bytes) contents;
} FileCache;

typedef struct {
  const Target *target;
  const char *sysroot;
  StringList folders;
  FileCache *files;
  FolderIndex *index;         // NULL if each folder is to be tried.
  bool is_static, is_verbose; // Whether the command line ends under -Bstatic, and has --verbose.
} SearchPath;

typedef struct {
  const char *path; // NULL if nothing was found.
  Bytes bytes;
  const char *skipped; // A file that was skipped because it is for another target, or NULL.
} FoundFile;

SearchPath make_search_path(const ElfOptions *options, const Target *target);
void add_search_folder(SearchPath *search, const char *folder);

// For -lNAME, or for -l:FILE if `name` starts with a colon.
FoundFile find_library(const SearchPath *search, const char *name, bool static_only);

// For a name in the script at `script_path`.
FoundFile find_script_input(const SearchPath *search, const char *name, const char *script_path);

// For -T and the like. Returns `name` itself if there is no such file anywhere.
const char *find_script(const SearchPath *search, const char *name);

// Returns a file's target, or NULL if weld knows none for it. An archive has its first member's.
const Target *target_of_file(const char *path, Bytes bytes);

// An archive's target is taken to be that of its first member.
Bytes first_member_or_self(const char *path, Bytes bytes);

// Returns a line for the error about a missing -lNAME that points out a similar file, or "".
const char *explain_missing_library(const SearchPath *search, const char *name);

// Finds the library `name`, which the shared library `needer` has in its DT_NEEDED.
// symbols/needed_libraries.h explains why the link reads those.

FoundFile find_needed_library(const ElfOptions *options, const SearchPath *search,
                              const ElfFile *needer, const char *name);
