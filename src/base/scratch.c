// The scratch folder: removing it, creating it, and hiding its name in messages. Removal may run in
// a signal handler, so it uses only system calls.
#include "base/scratch.h"

#include "base/arena.h"
#include "base/diagnostics.h"
#include "base/process.h"
#include "base/subprocess.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { RANDOM_SIZE = 6 };

static const char *_Atomic folder;

// On a 64-bit host, struct dirent is the kernel's record.
static void remove_tree(int parent, const char *name) {
  int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  _Alignas(struct dirent) char entries[4096];
  for (ssize_t size; fd >= 0 && (size = syscall(SYS_getdents64, fd, entries, sizeof entries)) > 0;)
    for (const char *at = entries; at < entries + size;) {
      const struct dirent *entry = (const struct dirent *)at;
      if (!equal(entry->d_name, ".") && !equal(entry->d_name, "..") &&
          unlinkat(fd, entry->d_name, 0) != 0)
        remove_tree(fd, entry->d_name);
      at += entry->d_reclen;
    }
  if (fd >= 0)
    close(fd);
  unlinkat(parent, name, AT_REMOVEDIR);
}

// Child processes are ended first, so that they add no more files. Other threads may still add
// some, so removal is repeated until the folder has gone.
static void remove_folder(void) {
  enum { MOST_TRIES = 100 };
  end_children();
  for (u32 tries = 0; folder && tries < MOST_TRIES && access(folder, F_OK) == 0; tries++)
    remove_tree(AT_FDCWD, folder);
}

const char *scratch_folder(void) {
  if (folder)
    return folder;
  register_cleanup(remove_folder);
  // An unusable TMPDIR is skipped, as compilers do.
  const char *const parents[] = {getenv("TMPDIR"), "/tmp", "/var/tmp", "."};
  sigset_t previous = hold_signals();
  for (u32 i = 0; i < COUNT_OF(parents) && !folder; i++)
    if (parents[i] && *parents[i])
      folder = mkdtemp(format("%s/weld-XXXXXX", parents[i]));
  release_signals(previous);
  if (!folder)
    fatal("cannot make a folder for temporary files: %s; set TMPDIR", strerror(errno));
  return folder;
}

// Whether the text starts with the prefix, six letters or digits as mkstemp makes, and `end`.
static bool is_random_name(Bytes text, const char *prefix, u8 end) {
  u64 size = strlen(prefix) + RANDOM_SIZE;
  bool is_random = bytes_start_with(text, prefix) && text.size > size && text.data[size] == end;
  for (u64 i = strlen(prefix); is_random && i < size; i++)
    is_random = isalnum(text.data[i]);
  return is_random;
}

Buffer without_scratch_folder(Buffer text) {
  const char *prefix = format("%s/", scratch_folder());
  Buffer result = {0};
  for (u32 at = 0; at < text.count;) {
    const u8 *found = memmem(text.items + at, text.count - at, prefix, strlen(prefix));
    u32 end = found ? found - text.items : text.count;
    append(&result, text.items + at, end - at);
    if (!found)
      break;
    at = end + strlen(prefix);
    Bytes rest = {text.items + at, text.count - at};
    if (is_random_name(rest, "weld-", '/')) {
      at += strlen("weld-/") + RANDOM_SIZE;
    } else if (is_random_name(rest, "cc", '.')) { // GCC names its temporary files so.
      at += strlen("cc") + RANDOM_SIZE;
      append_format(&result, "<lto>");
    }
  }
  return result;
}
