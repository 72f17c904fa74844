// The search follows GNU ld: folder by folder, the shared library before the archive in each, and
// a file for another processor is passed over.
#include "elf/input/search.h"

#include "base/diagnostics.h"
#include "base/file.h"
#include "base/glob.h"
#include "elf/input/archive.h"

#include <errno.h>
#include <stdio.h>

// A leading "=" or "$SYSROOT" stands for the system root.
static const char *expand_sysroot(const SearchPath *search, const char *path) {
  if (*path == '=')
    return format("%s%s", search->sysroot, path + 1);
  if (starts_with(path, "$SYSROOT"))
    return format("%s%s", search->sysroot, path + strlen("$SYSROOT"));
  return path;
}

void add_search_folder(SearchPath *search, const char *folder) {
  PUSH(&search->folders, expand_sysroot(search, folder));
}

SearchPath make_search_path(const Options *options, const Target *target) {
  SearchPath search = {target, equal(options->sysroot, "/") ? "" : options->sysroot,
                       .is_static = options->final_mode.static_only,
                       .is_verbose = options->verbose};
  EACH(folder, options->library_paths)
    add_search_folder(&search, *folder);
  if (!options->only_given_paths)
    for (const char *const *folder = target->library_paths; *folder; folder++)
      add_search_folder(&search, *folder);
  return search;
}

// An archive is judged by its first member.
static Bytes first_member_or_self(const char *path, Bytes bytes) {
  Archive archive;
  Origin first = {0};
  return is_archive(bytes) && !open_archive(&archive, path, bytes) &&
                 !open_member(&archive, archive.first_member, &first)
             ? first.bytes
             : bytes;
}

const Target *target_of_file(const char *path, Bytes bytes) {
  IrModule module;
  bytes = first_member_or_self(path, bytes);
  return is_llvm_bitcode(bytes) && !read_llvm_module(bytes, &module)
             ? target_of_triple(module.triple)
             : target_of_elf(bytes);
}

// A script that stands for a library says what it is for.
static bool is_foreign(const char *path, Bytes bytes, const Target *target) {
  const char *text =
      bytes_start_with(bytes, ELFMAG) || is_archive(bytes) ? NULL : bytes_as_string(bytes);
  if (text)
    return strstr(text, "OUTPUT_FORMAT(elf") && !strstr(text, target->format);
  return foreign_kind(first_member_or_self(path, bytes), target);
}

static bool try_path(const SearchPath *search, const char *path, Found *found) {
  int error = read_input(path, &found->bytes);
  if (search->is_verbose)
    printf("attempt to open %s %s\n", path, error ? "failed" : "succeeded");
  if (error == ENOENT || error == ENOTDIR || error == EISDIR || (error && !input_exists(path)))
    return false;
  if (error)
    fatal("cannot open %s: %s", path, strerror(error));
  if (is_foreign(path, found->bytes, search->target)) {
    found->passed_over = path;
    return false;
  }
  found->path = path;
  return true;
}

static Found find_file(const SearchPath *search, const char *name, Found found) {
  EACH(folder, search->folders)
    if (try_path(search, format("%s/%s", *folder, name), &found))
      break;
  return found;
}

Found find_library(const SearchPath *search, const char *name, bool static_only) {
  Found found = {0};
  if (*name == ':')
    return find_file(search, name + 1, found);
  EACH(folder, search->folders)
    if ((!static_only && try_path(search, format("%s/lib%s.so", *folder, name), &found)) ||
        try_path(search, format("%s/lib%s.a", *folder, name), &found))
      break;
  return found;
}

static bool is_in_sysroot(const SearchPath *search, const char *path) {
  return *search->sysroot &&
         starts_with(real_path(path), format("%s/", real_path(search->sysroot)));
}

Found find_script_input(const SearchPath *search, const char *name, const char *script_path) {
  Found found = {0};
  const char *expanded = expand_sysroot(search, name);
  if (*name == '/' && is_in_sysroot(search, script_path))
    expanded = format("%s%s", search->sysroot, name);
  if (*expanded == '/' || (expanded != name && *search->sysroot)) {
    try_path(search, expanded, &found);
    return found;
  }
  name = expanded;
  if (try_path(search, path_beside(script_path, name), &found) || try_path(search, name, &found))
    return found;
  return find_file(search, name, found);
}

const char *find_script(const SearchPath *search, const char *name) {
  const char *path = input_exists(name) ? NULL : find_file(search, name, (Found){0}).path;
  return path ? path : name;
}

const char *explain_missing_library(const SearchPath *search, const char *name) {
  const char *const guesses[][2] = {
      {format("lib%s.so", name), "but this part of the link takes only static libraries"},
      {format("lib%s.so.*", name),
       "which is for running programs; install the library's development package"},
      {format("%s.[as]*", name), "but -l adds the 'lib' itself"}};
  for (u32 i = 0; i < COUNT_OF(guesses) - !starts_with(name, "lib"); i++) {
    StringList paths = {0};
    EACH(folder, search->folders)
      list_matching_paths(&paths, *folder, guesses[i][0]);
    if (paths.count)
      return format("\n  there is %s, %s", paths.items[0], guesses[i][1]);
  }
  return "";
}
