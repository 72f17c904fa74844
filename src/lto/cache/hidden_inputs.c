// The hidden inputs of a compilation: first the scan of assembly for directives that read files,
// and then the hashing of files and programs.
#include "lto/cache/hidden_inputs.h"

#include "base/file.h"
#include "base/subprocess.h"

#include <ctype.h>
#include <dlfcn.h>
#include <strings.h>
#include <sys/stat.h>
#include <time.h>

// Whether the text starts with the directive, as a whole word that may have operands.
static bool starts_with_directive(Bytes text, const char *directive) {
  u64 size = strlen(directive);
  return text.size > size && strncasecmp((const char *)text.data, directive, size) == 0 &&
         (isspace(text.data[size]) || (text.data[size] && strchr("\"\\/%${&<;", text.data[size])));
}

static bool starts_with_one_of(Bytes text, const char *const *directives) {
  while (*directives && !starts_with_directive(text, *directives))
    directives++;
  return *directives;
}

// Whether the macro or loop at the start of `text` could build a directive from its arguments. It
// can if an argument is substituted into a statement's first word, as in `.inc\suffix "file"`. The
// answer is also yes if the body does not end in this string, since it may go on in any other. Sets
// `size` to the number of bytes that have been checked.
static bool may_spell_directive(Bytes text, u64 *size) {
  static const char *const openers[] = {".macro", ".irp",  ".irpc", ".irep",
                                        ".irepc", ".rept", ".rep",  NULL};
  bool is_first_word = true, has_begun = false, is_substituted = false;
  for (u64 at = 0, depth = 0; at < text.size && text.data[at]; at++) {
    Bytes rest = {text.data + at, text.size - at};
    u8 letter = *rest.data;
    if (letter == '.' && is_first_word && !has_begun) {
      depth += starts_with_one_of(rest, openers);
      bool is_end = rest.size >= 5 && (strncasecmp((const char *)rest.data, ".endm", 5) == 0 ||
                                       strncasecmp((const char *)rest.data, ".endr", 5) == 0);
      *size = at;
      if (is_end && --depth == 0)
        return false;
    }
    if (letter == ':') { // The word so far was a label.
      has_begun = is_substituted = false;
    } else if (letter == ';' || isspace(letter)) {
      if (is_substituted)
        return true;
      is_first_word = letter == ';' || letter == '\n' || (is_first_word && !has_begun);
      has_begun = false;
    } else {
      has_begun = true;
      is_substituted |= is_first_word && (letter == '\\' || letter == '&');
    }
  }
  return true;
}

// .altmacro always counts, because under it an argument is substituted wherever its bare name
// appears.
bool assembly_reads_files(Bytes text) {
  static const char *const readers[] = {".incbin", ".include", NULL};
  static const char *const substituters[] = {".macro", ".irp", ".irpc", ".irep", ".irepc", NULL};
  const u8 *end = text.data + text.size, *checked = text.data;
  for (const u8 *at = text.data; at < end && (at = memchr(at, '.', end - at)); at++) {
    Bytes rest = {at, end - at};
    if (rest.size < 2 || !strchr("aimAIM", at[1]))
      continue;
    if (starts_with_one_of(rest, readers) ||
        (rest.size >= 9 && strncasecmp((const char *)at, ".altmacro", 9) == 0))
      return true;
    u64 size = 0;
    if (at >= checked && starts_with_one_of(rest, substituters) && may_spell_directive(rest, &size))
      return true;
    checked = checked > at + size ? checked : at + size;
  }
  return false;
}

static Key hash_file(const char *path) {
  Bytes contents = {0};
  return read_file(path, &contents) ? (Key){0} : make_key("file", contents);
}

// Only a large file's hash is worth a record. File times advance in coarse steps, so a file that
// has just changed could change again and keep the same times.
static bool is_worth_remembering(const struct stat *status) {
  return status->st_size >= 1 << 18 && time(NULL) - status->st_ctime > 2;
}

// A compiler is tens of megabytes. So its hash is kept in the cache, under a key made of its path,
// inode, size and times.
void mix_file(KeyMaker *maker, Cache *cache, const char *path) {
  struct stat status;
  if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
    mix_key(maker, (Key){0});
    return;
  }
  u64 identity[] = {status.st_dev,         status.st_ino,          status.st_size,
                    status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
                    status.st_ctim.tv_nsec};
  Key inode = make_key(path, BYTES_OF(identity)), hash;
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

const char *ask_once(Cache *cache, Command command) {
  KeyMaker maker = start_key("command");
  mix_strings(&maker, command.arguments);
  mix_strings(&maker, command.environment);
  const char **answer =
      MAP_ITEM(&cache->questions, &cache->answers, text_of(spell_key(finish_key(&maker))));
  if (!*answer)
    *answer = capture_output(command);
  return *answer;
}

// The dynamic loader lists the libraries, as it does for ldd. They are larger still than the
// program, so only their names, sizes and dates are hashed.
void mix_program(KeyMaker *maker, Cache *cache, const char *path) {
  mix_file(maker, cache, path);
  Dl_info loader;
  const char *listing =
      path && dladdr(dlsym(RTLD_NEXT, "_r_debug"), &loader)
          ? ask_once(cache,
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
