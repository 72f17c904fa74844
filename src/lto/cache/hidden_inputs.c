// A compiler is tens of megabytes, so it is hashed once and then known by its inode and its times.
#include "lto/cache/hidden_inputs.h"

#include "base/file.h"
#include "base/subprocess.h"

#include <ctype.h>
#include <dlfcn.h>
#include <strings.h>
#include <sys/stat.h>
#include <time.h>

bool assembly_reads_files(Bytes text) {
  static const char *const directives[] = {".incbin", ".include"};
  const u8 *end = text.data + text.size;
  for (const u8 *at = text.data; at < end && (at = memchr(at, '.', end - at)); at++)
    for (u32 i = 0; i < COUNT_OF(directives); i++) {
      i64 size = (i64)strlen(directives[i]);
      if (end - at > size && strncasecmp((const char *)at, directives[i], size) == 0 &&
          (isspace(at[size]) || at[size] == '"' || at[size] == '\\'))
        return true;
    }
  return false;
}

static Key hash_file(const char *path) {
  Bytes contents = {0};
  return read_file(path, &contents) ? (Key){0} : make_key("file", contents);
}

// A file's times move in steps, so one that has just changed could change again unseen.
static bool is_worth_remembering(const struct stat *status) {
  return status->st_size >= 1 << 18 && time(NULL) - status->st_ctime > 2;
}

void mix_file(KeyMaker *maker, Cache *cache, const char *path) {
  struct stat status;
  if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
    mix_key(maker, (Key){0});
    return;
  }
  u64 facts[] = {status.st_dev,         status.st_ino,          status.st_size,
                 status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
                 status.st_ctim.tv_nsec};
  Key inode = make_key(path, BYTES_OF(facts)), hash;
  Bytes known;
  if (load_record(cache, inode, &known) && known.size == sizeof hash) {
    memcpy(&hash, known.data, sizeof hash);
  } else {
    hash = hash_file(path);
    if (is_worth_remembering(&status))
      store_record(cache, inode, BYTES_OF(hash));
  }
  mix_key(maker, hash);
}

// The libraries are larger still, and shared by much else. They go by their sizes and dates.
void mix_program(KeyMaker *maker, Cache *cache, const char *path) {
  mix_file(maker, cache, path);
  Dl_info loader;
  const char *listing =
      path && dladdr(dlsym(RTLD_NEXT, "_r_debug"), &loader)
          ? capture_output(
                (Command){.arguments = STRINGS(loader.dli_fname, "--list", real_path(path))})
          : NULL;
  StringList words = split_string(listing ? listing : "", " \t\n");
  EACH(word, words) {
    struct stat status;
    if (**word != '/' || stat(*word, &status) != 0)
      continue;
    mix_string(maker, base_name(*word));
    mix_number(maker, status.st_size);
    mix_number(maker, status.st_mtime);
  }
}

void mix_named_files(KeyMaker *maker, Cache *cache, StringList options) {
  EACH(option, options)
    if (strchr(*option, '='))
      mix_file(maker, cache, strchr(*option, '=') + 1);
}
