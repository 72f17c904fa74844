// --reproduce: the tar writer, then recording and replaying. The file is in GNU tar's format, in
// which an entry of type 'L' carries a name that is too long for the next entry's header.
#include "base/reproduce.h"

#include "base/diagnostics.h"
#include "base/file.h"
#include "base/map.h"
#include "base/output_file.h"
#include "base/process.h"
#include "base/split_arguments.h"

#include <pthread.h>

enum { BLOCK = 512 };

typedef struct {
  char name[100], mode[8], user[8], group[8], size[12], time[12], sum[8], type, link[100], magic[8],
      rest[247];
} TarHeader;

_Static_assert(sizeof(TarHeader) == BLOCK, "a tar header is one block");

static struct {
  const char *top;    // The folder in the tar file that holds everything. NULL if not recording.
  const char *folder; // The link's working folder.
  OutputFile file;
  FileIdentity replaced; // The old file at the tar file's path, which must not be an input.
  _Atomic bool is_whole; // The file ends with a complete entry, and should be published.
  Map stored;
  pthread_mutex_t lock;
} tar = {.lock = PTHREAD_MUTEX_INITIALIZER};

static const char *replay_root, *replay_folder;

// Where `..` leads depends on symbolic links, which the tar file does not record. So each `..` is
// stored as an ordinary folder named [up].
static const char *absolute_path(const char *folder, const char *path) {
  StringList parts = split_string(*path == '/' ? path : format("%s/%s", folder, path), "/");
  const char *result = "";
  EACH(part, parts)
    if (!equal(*part, "."))
      result = format("%s/%s", result, equal(*part, "..") ? "[up]" : *part);
  return result;
}

static const u8 zeros[2 * BLOCK];

static void write_padded(Bytes bytes) {
  int error = write_descriptor(tar.file.fd, bytes);
  error = error ? error : write_descriptor(tar.file.fd, (Bytes){zeros, -bytes.size % BLOCK});
  if (error)
    fatal("cannot write %s: %s", tar.file.path, strerror(error));
}

// This is a cleanup action, so it may run in a signal handler. Two zero blocks end a tar file.
static void finish_recording(void) {
  if (tar.is_whole && !write_descriptor(tar.file.fd, (Bytes){zeros, sizeof zeros}))
    try_to_publish(&tar.file);
  tar.is_whole = false;
}

static void write_entry(const char *name, char type, Bytes contents) {
  tar.is_whole = false;
  TarHeader header = {.mode = "0000644",
                      .user = "0000000",
                      .group = "0000000",
                      .time = "00000000000",
                      .type = type,
                      .magic = "ustar  "};
  if (strlen(name) >= sizeof header.name)
    write_entry("././@LongLink", 'L', (Bytes){(const u8 *)name, strlen(name) + 1});
  memcpy(header.name, name, min(strlen(name), sizeof header.name - 1));
  header.size[0] = (char)0x80; // Marks the size as binary, since octal is limited to 8 GiB.
  store64(header.size + 4, __builtin_bswap64(contents.size));
  u32 sum = ' ' * sizeof header.sum;
  for (u32 i = 0; i < sizeof header; i++)
    sum += ((const u8 *)&header)[i];
  memcpy(header.sum, format("%06o", sum), sizeof "000000");

  write_padded(BYTES_OF(header));
  write_padded(contents);
  tar.is_whole = type != 'L';
}

void start_recording(const char *tar_path, StringList arguments) {
  Bytes old = {0};
  tar.replaced = destination_of(tar_path, AS_REPORT) ? identify_file(tar_path) : (FileIdentity){0};
  if (tar.replaced.size && !read_file(tar_path, &old) &&
      (old.size < BLOCK || memcmp(((const TarHeader *)old.data)->magic, "ustar", 5) != 0))
    fatal("--reproduce: %s exists, and is not a tar file", tar_path);
  tar.file = open_output(tar_path, 0, AS_REPORT);
  register_cleanup(finish_recording);
  const char *name = base_name(tar_path), *dot = strrchr(name, '.');
  tar.top = dot && dot != name && dot[-1] != '.' ? copy_text((Text){name, dot - name}) : "link";
  tar.folder = real_path(".");

  Buffer text = {0};
  append_argument(&text, format("--replay=%s", tar.folder));
  EACH(argument, arguments)
    append_argument(&text, *argument);
  write_entry(format("%s/response.txt", tar.top), '0', (Bytes){text.items, text.count});
}

void record_input(const char *path, Bytes contents) {
  if (!tar.top)
    return;
  if (is_same_file(identify_file(path), tar.replaced)) {
    tar.is_whole = false;
    fatal("%s is both an input and a report", path);
  }
  const char *name = format("%s%s", tar.top, absolute_path(tar.folder, path));
  pthread_mutex_lock(&tar.lock);
  if (map_add(&tar.stored, text_of(name)))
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
