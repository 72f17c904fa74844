// Only the tables of names are read, and they are kept for the next symbol.
#include "elf/explain/libraries.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/map.h"
#include "elf/input/archive.h"

typedef struct {
  const char *path;
  Bytes names;           // one after another
  const InputFile *file; // of a shared library
} Library;

typedef VEC(Library) Libraries;

static void add_file(Libraries *libraries, const SearchPath *search, const char *path,
                     Bytes bytes) {
  Archive archive;
  if (is_archive(bytes) && !open_archive(&archive, path, bytes) && archive.has_index) {
    PUSH(libraries, (Library){path, .names = archive.index.names});
    return;
  }
  const InputFile *file =
      parse_file((Origin){path, .bytes = bytes}, &(ParseRules){.target = search->target});
  if (file->shared)
    PUSH(libraries,
         (Library){path, {(const u8 *)file->symbols.names.data, file->symbols.names.size}, file});
}

// A library may be a script, such as libm.so. The first file that it names is the real one.
static void add_library(Libraries *libraries, const SearchPath *search, const char *path) {
  Bytes bytes = {0};
  if (read_file(path, &bytes))
    return;
  const char *text = is_archive(bytes) ? NULL : bytes_as_string(bytes);
  StringList words = split_string(text ? text : "", " \t\r\n(),");
  EACH(word, words)
    if (starts_with(base_name(*word), "lib") && !read_file(path_beside(path, *word), &bytes))
      break;
  add_file(libraries, search, path, bytes);
}

static Libraries list_libraries(const SearchPath *search) {
  Libraries libraries = {0};
  Map seen = {0};
  EACH(folder, search->folders) {
    StringList paths = {0};
    if (!search->is_static)
      list_matching_paths(&paths, real_path(*folder), "lib*.so");
    list_matching_paths(&paths, real_path(*folder), "lib*.a");
    // The sanitizers' libraries define most of the C library's names, and are never the answer.
    EACH(path, paths)
      if (map_add(&seen, text_of(*path)) && !strstr(base_name(*path), "san."))
        add_library(&libraries, search, *path);
  }
  return libraries;
}

static bool defines(const Library *library, const char *name) {
  const u8 *start = library->names.data, *end = start + library->names.size;
  for (const u8 *at = start; at && (at = memmem(at, end - at, name, strlen(name) + 1)); at++) {
    if (!library->file && (at == start || !at[-1]))
      return true;
    const SymbolTable *table = library->file ? &library->file->symbols : &(SymbolTable){0};
    for (u32 i = table->first_global; i < table->count; i++)
      if (table->entries[i].name == at - start && table->entries[i].section != SHN_UNDEF)
        return true;
  }
  return false;
}

const char *find_in_libraries(const SearchPath *search, Text name) {
  static Libraries libraries;
  if (!libraries.count)
    libraries = list_libraries(search);
  const Library *best = NULL;
  const char *wanted = copy_text(name);
  // Of several, the one with the shortest name is the most likely to be the well-known one.
  EACH(library, libraries)
    if ((!best || strcspn(base_name(library->path), ".") < strcspn(base_name(best->path), ".")) &&
        defines(library, wanted))
      best = library;
  if (!best)
    return NULL;
  const char *stem = base_name(best->path) + strlen("lib");
  return format("%s defines it; add -l%.*s", best->path, (int)(strrchr(stem, '.') - stem), stem);
}
