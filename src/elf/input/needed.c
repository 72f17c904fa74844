// The search imitates the loader's, in the order that GNU ld's manual gives under -rpath-link.
#include "elf/input/needed.h"

#include "base/file.h"
#include "base/glob.h"

#include <ctype.h>

#include <stdlib.h>

static const char *replace_origin(const char *folder, const InputFile *needer) {
  const char *rest = NULL;
  if (starts_with(folder, "$ORIGIN"))
    rest = folder + strlen("$ORIGIN");
  else if (starts_with(folder, "${ORIGIN}"))
    rest = folder + strlen("${ORIGIN}");
  return rest ? path_beside(needer->origin.path, format(".%s", rest)) : folder;
}

// Adds the folders in a list that has colons between them.
static void add_folders(SearchPath *search, const char *root, const char *list,
                        const InputFile *needer) {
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

Found find_needed_library(const Options *options, const SearchPath *search, const InputFile *needer,
                          const char *name) {
  SearchPath own = {search->target, .sysroot = search->sysroot};
  if (strchr(name, '/'))
    return find_script_input(&own, name, "");
  EACH(list, options->link_time_run_paths)
    add_folders(&own, "", *list, needer);
  EACH(list, options->run_paths)
    add_folders(&own, own.sysroot, *list, needer);
  if (!own.folders.count)
    add_folders(&own, "", getenv("LD_RUN_PATH"), needer);
  add_folders(&own, "", getenv("LD_LIBRARY_PATH"), needer);
  add_folders(&own, own.sysroot, needer->shared->run_path, needer);
  add_configured_folders(&own, format("%s/etc/ld.so.conf", own.sysroot), 0);
  // GNU ld stops at the system's folders. Those given with -L can only help.
  EACH(folder, search->folders)
    PUSH(&own.folders, *folder);
  return find_library(&own, format(":%s", name), false);
}
