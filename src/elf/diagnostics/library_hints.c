// The search for a library that defines an undefined symbol. The search path may hold gigabytes, so
// one library is mapped at a time. Only the position of each library's string table is kept, with
// which the search for the next symbol can rule most libraries out without parsing them.
#include "elf/diagnostics/library_hints.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/map.h"
#include "input/archive.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef __GLIBC__
#define mmap64 mmap
#endif

typedef struct {
  const char *path;
  const char *binary_path; // The same as `path`, unless that is a linker script.
  // Where the symbols' names are in the binary. The size is UINT64_MAX until it has been parsed.
  u64 names_offset, names_size;
  u32 position; // The library's position in the order of the search path.
} Library;

typedef VEC(Library) Libraries;

// A library may be a linker script, as libm.so is. The first library that it names is then
// searched.
static const char *find_binary(const char *path) {
  enum { LARGEST_SCRIPT = 4096 };
  u64 size = identify_file(path).size;
  const char *text = size && size <= LARGEST_SCRIPT ? try_read_text(path) : NULL;
  StringList words = split_string(text && !is_archive(bytes_of(text)) ? text : "", " \t\r\n(),");
  EACH(word, words)
    if (starts_with(base_name(*word), "lib") && file_exists(path_beside(path, *word)))
      return path_beside(path, *word);
  return path;
}

// If several libraries define a symbol, the one with the shortest name is probably the well-known
// one.
static int compare_libraries(const void *left, const void *right) {
  const Library *a = left, *b = right;
  int longer = (int)strcspn(base_name(a->path), ".") - (int)strcspn(base_name(b->path), ".");
  return longer ? longer : (int)a->position - (int)b->position;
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
        PUSH(&libraries, (Library){.path = *path,
                                   .binary_path = find_binary(*path),
                                   .names_size = UINT64_MAX,
                                   .position = libraries.count});
  }
  if (libraries.count)
    qsort(libraries.items, libraries.count, sizeof(Library), compare_libraries);
  return libraries;
}

// Returns the next occurrence of `name` that ends a string in `names`, or NULL.
static const u8 *find_suffix(Bytes names, const u8 *from, const char *name) {
  return memmem(from, names.data + names.size - from, name, strlen(name) + 1);
}

// This function and the next also set `names` to the library's string table.
static bool archive_defines(Origin origin, const char *name, Bytes *names) {
  Archive archive;
  if (open_archive(&archive, origin.path, origin.bytes) || !archive.has_index)
    return false;
  *names = archive.index.names;
  for (const u8 *at = names->data; (at = find_suffix(*names, at, name)); at++)
    if (at == names->data || !at[-1])
      return true;
  return false;
}

static bool shared_library_defines(Origin origin, const Target *target, const char *name,
                                   Bytes *names) {
  const ElfFile *file = parse_file(origin, &(ParseRules){.target = target});
  const SymbolTable *table = &file->symbols;
  if (!file->shared || !table->count)
    return false;
  *names = (Bytes){(const u8 *)table->names.data, table->names.size};
  for (u32 i = table->first_global; i < table->count; i++)
    if (table->entries[i].st_shndx != SHN_UNDEF && equal(symbol_name(table, i), name))
      return true;
  return false;
}

// Parsing takes memory that is never freed, so a library is parsed again only if its string table
// contains the name.
static bool search_library(Library *library, Bytes bytes, const Target *target, const char *name) {
  if (fits(library->names_offset, library->names_size, bytes.size)) {
    Bytes known = {bytes.data + library->names_offset, library->names_size};
    if (!find_suffix(known, known.data, name))
      return false;
  }
  Origin origin = {.path = library->path, .bytes = bytes};
  Bytes names = {bytes.data, 0};
  bool is_defined = is_archive(bytes) ? archive_defines(origin, name, &names)
                                      : shared_library_defines(origin, target, name, &names);
  library->names_offset = names.data - bytes.data;
  library->names_size = names.size;
  return is_defined;
}

static bool defines(Library *library, const Target *target, const char *name) {
  u64 size = identify_file(library->binary_path).size; // This is 0 for a pipe or a device.
  int fd = size ? open(library->binary_path, O_RDONLY | O_CLOEXEC) : -1;
  if (fd < 0)
    return false;
  // This is mmap64 because the fuzzer's harness wraps mmap, and would unmap the file a second time.
  void *data = mmap64(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
  close(fd);
  if (data == MAP_FAILED)
    return false;
  bool is_defined = search_library(library, (Bytes){data, size}, target, name);
  munmap(data, size);
  return is_defined;
}

const char *find_in_libraries(const SearchPath *search, Text name) {
  static Libraries libraries;
  if (!libraries.count)
    libraries = list_libraries(search);
  const char *wanted = copy_text(name);
  EACH(library, libraries)
    if (defines(library, search->target, wanted)) {
      const char *stem = base_name(library->path) + strlen("lib");
      return format("%s defines it; add -l%.*s", library->path, (int)(strrchr(stem, '.') - stem),
                    stem);
    }
  return NULL;
}
