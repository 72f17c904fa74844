// The archive is in GNU tar's format, which allows for long names.
#include "base/replay.h"

#include "base/diagnostics.h"
#include "base/file.h"
#include "base/map.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>

enum { BLOCK = 512 };

typedef struct {
  char name[100], mode[8], user[8], group[8], size[12], time[12], sum[8], type, link[100], magic[8],
      rest[247];
} TarHeader;

static struct {
  const char *path, *top, *folder;
  FILE *file;
  Map stored;
  pthread_mutex_t lock;
} tar = {.lock = PTHREAD_MUTEX_INITIALIZER};

static const char *replay_root, *replay_folder;

// Where `..` leads depends on symbolic links, which the archive lacks. So it becomes a folder.
static const char *absolute_path(const char *folder, const char *path) {
  StringList parts = split_string(*path == '/' ? path : format("%s/%s", folder, path), "/");
  const char *result = "";
  EACH(part, parts)
    if (!equal(*part, "."))
      result = format("%s/%s", result, equal(*part, "..") ? "[up]" : *part);
  return result;
}

static void write_entry(const char *name, char type, Bytes contents) {
  static const u8 zeros[2 * BLOCK];
  TarHeader header = {.mode = "0000644",
                      .user = "0000000",
                      .group = "0000000",
                      .time = "00000000000",
                      .type = type,
                      .magic = "ustar  "};
  if (strlen(name) >= sizeof header.name)
    write_entry("././@LongLink", 'L', (Bytes){(const u8 *)name, strlen(name) + 1});
  memcpy(header.name, name, lesser(strlen(name), sizeof header.name - 1));
  header.size[0] = (char)0x80; // in binary, which has no limit
  store64(header.size + 4, __builtin_bswap64(contents.size));
  u32 sum = ' ' * sizeof header.sum;
  for (u32 i = 0; i < sizeof header; i++)
    sum += ((const u8 *)&header)[i];
  memcpy(header.sum, format("%06o", sum), sizeof "000000");

  fwrite(&header, 1, sizeof header, tar.file);
  fwrite(contents.data ? contents.data : zeros, 1, contents.size, tar.file);
  fwrite(zeros, 1, -contents.size % BLOCK, tar.file);
  // Two empty blocks end the archive, until there is more.
  fwrite(zeros, 1, sizeof zeros, tar.file);
  if (ferror(tar.file) || fseek(tar.file, -(long)sizeof zeros, SEEK_CUR) != 0)
    fatal("cannot write %s: %s", tar.path, strerror(errno));
}

static void add_quoted(Buffer *text, const char *argument) {
  PUSH(text, '"');
  for (const char *at = argument; *at; at++)
    append_format(text, *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
  append_format(text, "\"\n");
}

void start_recording(const char *tar_path, StringList arguments) {
  Bytes old = {0};
  if (file_exists(tar_path) && !read_file(tar_path, &old) && old.size &&
      (old.size < BLOCK || memcmp(((const TarHeader *)old.data)->magic, "ustar", 5) != 0))
    fatal("--reproduce: %s exists, and is not a tar file", tar_path);
  tar.path = tar_path;
  tar.file = fopen(tar_path, "we");
  if (!tar.file)
    fatal("cannot write %s: %s", tar_path, strerror(errno));
  const char *name = base_name(tar_path), *dot = strrchr(name, '.');
  tar.top = dot && dot != name && dot[-1] != '.' ? copy_text((Text){name, dot - name}) : "link";
  tar.folder = real_path(".");

  Buffer text = {0};
  add_quoted(&text, format("--replay=%s", tar.folder));
  EACH(argument, arguments)
    add_quoted(&text, *argument);
  write_entry(format("%s/response.txt", tar.top), '0', (Bytes){text.items, text.count});
}

void record_input(const char *path, Bytes contents) {
  if (!tar.file)
    return;
  const char *name = format("%s%s", tar.top, absolute_path(tar.folder, path));
  pthread_mutex_lock(&tar.lock);
  if (!(*map_slot(&tar.stored, text_of(name)))++)
    write_entry(name, '0', contents);
  pthread_mutex_unlock(&tar.lock);
}

void start_replaying(const char *root, const char *folder) {
  replay_root = root;
  replay_folder = folder;
}

const char *locate_input(const char *path) {
  return replay_root ? format("%s%s", replay_root, absolute_path(replay_folder, path)) : path;
}
