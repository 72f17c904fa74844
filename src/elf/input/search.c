// Library search. The first half is the search along the -L path, and the second is the search for
// DT_NEEDED libraries, which has a path of its own.
#include "elf/input/search.h"

#include "base/diagnostics.h"
#include "base/file.h"
#include "base/glob.h"
#include "input/archive.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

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

SearchPath make_search_path(const ElfOptions *options, const Target *target) {
  SearchPath search = {.target = target,
                       .sysroot = equal(options->sysroot, "/") ? "" : options->sysroot,
                       .is_static = options->final_mode.bstatic,
                       .index = options->verbose ? NULL : NEW(FolderIndex),
                       .files = NEW(FileCache),
                       .is_verbose = options->verbose};
  EACH(folder, options->library_path)
    add_search_folder(&search, *folder);
  if (!options->nostdlib)
    for (const char *const *folder = target->library_paths; *folder; folder++)
      add_search_folder(&search, *folder);
  return search;
}

Bytes first_member_or_self(const char *path, Bytes bytes) {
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

// Whether a file is for another target. A script such as libc.so says so with OUTPUT_FORMAT.
static bool is_for_other_target(const char *path, Bytes bytes, const Target *target) {
  const char *text =
      bytes_start_with(bytes, ELFMAG) || is_archive(bytes) ? NULL : bytes_as_string(bytes);
  if (text)
    return strstr(text, "OUTPUT_FORMAT(elf") && !strstr(text, target->format);
  return describe_other_target(first_member_or_self(path, bytes), target);
}

// A compiler names its own libraries several times, and mapping a file again is not cheap.
static int read_once(FileCache *cache, const char *path, Bytes *contents) {
  u32 number = map_get(&cache->numbers, text_of(path));
  if (number) {
    *contents = cache->contents.items[number - 1];
    return 0;
  }
  int error = read_input(path, contents);
  if (!error)
    *MAP_ITEM(&cache->numbers, &cache->contents, text_of(path)) = *contents;
  return error;
}

static bool try_path(const SearchPath *search, const char *path, FoundFile *found) {
  int error = read_once(search->files, path, &found->bytes);
  if (search->is_verbose)
    printf("attempt to open %s %s\n", path, error ? "failed" : "succeeded");
  if (error == ENOENT || error == ENOTDIR || error == EISDIR || (error && !input_exists(path)))
    return false;
  if (error)
    fatal("cannot open %s: %s", path, strerror(error));
  if (is_for_other_target(path, found->bytes, search->target)) {
    found->skipped = path;
    return false;
  }
  found->path = path;
  return true;
}

// Tries all the names in one folder before it goes on to the next.
static FoundFile find_any_file(const SearchPath *search, StringList names, FoundFile found) {
  IdList numbers =
      folders_to_try(search->index ? search->index : &(FolderIndex){0}, search->folders, names);
  EACH(number, numbers)
    EACH(name, names)
      if (try_path(search, format("%s/%s", search->folders.items[*number], *name), &found))
        return found;
  return found;
}

static FoundFile find_file(const SearchPath *search, const char *name, FoundFile found) {
  return find_any_file(search, STRINGS(name), found);
}

FoundFile find_library(const SearchPath *search, const char *name, bool static_only) {
  const char *first = *name == ':' ? name + 1 : format("lib%s.%s", name, static_only ? "a" : "so");
  return *name == ':' || static_only
             ? find_file(search, first, (FoundFile){0})
             : find_any_file(search, STRINGS(first, format("lib%s.a", name)), (FoundFile){0});
}

static bool is_in_sysroot(const SearchPath *search, const char *path) {
  return *search->sysroot &&
         starts_with(real_path(path), format("%s/", real_path(search->sysroot)));
}

FoundFile find_script_input(const SearchPath *search, const char *name, const char *script_path) {
  FoundFile found = {0};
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
  const char *path = input_exists(name) ? NULL : find_file(search, name, (FoundFile){0}).path;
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

// The search for DT_NEEDED libraries

// This imitates the dynamic loader, in the order that GNU ld's manual gives under -rpath-link.

static const char *replace_origin(const char *folder, const ElfFile *needer) {
  const char *rest = NULL;
  if (starts_with(folder, "$ORIGIN"))
    rest = folder + strlen("$ORIGIN");
  else if (starts_with(folder, "${ORIGIN}"))
    rest = folder + strlen("${ORIGIN}");
  return rest ? path_beside(needer->base.origin.path, format(".%s", rest)) : folder;
}

// Adds the folders of a colon-separated list. `root` is put before each absolute one.
static void add_folders(SearchPath *search, const char *root, const char *list,
                        const ElfFile *needer) {
  for (const char *at = list; at && *at;) {
    Text folder = {at, strchrnul(at, ':') - at};
    const char *path = format("%s%.*s", *at == '/' ? root : "", TEXT_ARGS(folder));
    PUSH(&search->folders, folder.size ? replace_origin(path, needer) : ".");
    at += folder.size + (at[folder.size] == ':');
  }
}

static void add_configured_folders(SearchPath *search, const char *path, u32 depth);

static void add_included_folders(SearchPath *search, const char *pattern, u32 depth) {
  StringList paths = {0};
  if (depth <= 4)
    list_matching_paths(&paths, "", pattern);
  EACH(path, paths)
    add_configured_folders(search, *path, depth + 1);
}

// ld.so.conf has a folder on each line, or `include` and a pattern for more such files.
static void add_configured_folders(SearchPath *search, const char *path, u32 depth) {
  for (const char *at = try_read_text(path); at && *at; at = strchrnul(at, '\n')) {
    at += strspn(at, " \t\r\n");
    bool includes = starts_with(at, "include") && isblank((u8)at[strlen("include")]);
    if (includes)
      at += strlen("include") + strspn(at + strlen("include"), " \t");
    const char *word =
        format("%s%.*s", *at == '/' ? search->sysroot : "", (int)strcspn(at, " \t\r\n#"), at);
    if (includes)
      add_included_folders(search, path_beside(path, word), depth);
    else if (*word)
      PUSH(&search->folders, word);
  }
}

FoundFile find_needed_library(const ElfOptions *options, const SearchPath *search,
                              const ElfFile *needer, const char *name) {
  SearchPath own = {search->target, .sysroot = search->sysroot, .files = search->files};
  if (strchr(name, '/'))
    return find_script_input(&own, name, "");
  EACH(list, options->rpath_link)
    add_folders(&own, "", *list, needer);
  EACH(list, options->rpath)
    add_folders(&own, own.sysroot, *list, needer);
  if (!own.folders.count)
    add_folders(&own, "", getenv("LD_RUN_PATH"), needer);
  add_folders(&own, "", getenv("LD_LIBRARY_PATH"), needer);
  add_folders(&own, own.sysroot, needer->shared->runpath, needer);
  add_configured_folders(&own, format("%s/etc/ld.so.conf", own.sysroot), 0);
  // GNU ld stops at the system's folders. Those given with -L can only help.
  SearchPath quiet = *search;
  quiet.is_verbose = false;
  FoundFile found = find_file(&own, name, (FoundFile){0});
  return found.path ? found : find_file(&quiet, name, found);
}
