// The output is built under a temporary name and renamed into place.
//
// Filling a new file costs a fresh page of cache for every page written, so a large previous
// output is recycled where nobody can tell: it has no other link, and the kernel grants a write
// lease on it, which it does only if no process has the file open or mapped.
#include "base/output_file.h"

#include "base/arena.h"
#include "base/cleanup.h"
#include "base/diagnostics.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { SMALLEST_MAPPED_OUTPUT = 1 << 20 };

// A program and its debug information, beside the tar file of --reproduce.
static const char *_Atomic unfinished[3];

static void remove_unfinished(void) {
  for (u32 i = 0; i < COUNT_OF(unfinished); i++) {
    const char *path = unfinished[i];
    if (path)
      unlink(path);
  }
}

static void replace_unfinished(const char *old, const char *new) {
  u32 i = 0;
  while (i < COUNT_OF(unfinished) - 1 && unfinished[i] != old)
    i++;
  unfinished[i] = new;
}

static _Noreturn void cannot_write(const OutputFile *output) {
  fatal("cannot write %s: %s", output->path, strerror(errno));
}

static const char *temporary_name(const char *path) {
  unsigned long long random = getpid();
  if (getrandom(&random, sizeof random, GRND_NONBLOCK) < 0)
    random = getpid();
  return path_beside(path, format(".weld-%016llx", random));
}

static mode_t mode_of(const OutputFile *output) {
  mode_t mask = umask(0);
  umask(mask);
  return (output->role == AS_PROGRAM ? 0777 : 0666) & ~mask;
}

// Whether a file would pass for a new one, once its mode is reset.
static bool looks_new(int fd) {
  struct stat status;
  return fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 1 &&
         status.st_uid == geteuid() && status.st_gid == getegid() && flistxattr(fd, NULL, 0) <= 0;
}

// Moves the previous output to the temporary name, and returns its descriptor or -1.
static int recycle(const OutputFile *output) {
  int fd = open(output->path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (fd < 0)
    return -1;
  signal(SIGIO, SIG_IGN); // sent if someone opens the file during the lease
  if (looks_new(fd) && fcntl(fd, F_SETLEASE, F_WRLCK) == 0 &&
      rename(output->path, output->temporary) == 0) {
    // The name may have been opened, linked to or replaced just before the move.
    struct stat held, moved;
    bool ours = fcntl(fd, F_GETLEASE) == F_WRLCK && fstat(fd, &held) == 0 && held.st_nlink == 1 &&
                stat(output->temporary, &moved) == 0 && held.st_ino == moved.st_ino;
    fcntl(fd, F_SETLEASE, F_UNLCK);
    if (ours && fchmod(fd, mode_of(output)) == 0 && ftruncate(fd, (off_t)output->size) == 0)
      return fd;
    unlink(output->temporary);
  }
  close(fd);
  return -1;
}

static void create_temporary(OutputFile *output) {
  bool large = output->size >= SMALLEST_MAPPED_OUTPUT;
  output->temporary = temporary_name(output->destination);
  replace_unfinished(NULL, output->temporary);
  register_cleanup(remove_unfinished);
  output->fd = large && output->role != AS_REPORT ? recycle(output) : -1;
  if (output->fd < 0)
    output->fd = open(output->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode_of(output));
  if (output->fd < 0)
    cannot_write(output);

  // Without its blocks reserved, a mapping would meet a full disk as SIGBUS.
  if (output->size && fallocate(output->fd, 0, 0, (off_t)output->size) != 0) {
    if (errno != EOPNOTSUPP)
      cannot_write(output);
  } else if (large) {
    output->data = mmap(NULL, output->size, PROT_READ | PROT_WRITE, MAP_SHARED, output->fd, 0);
    output->mapped = output->data != MAP_FAILED;
  }
}

static void open_stream(OutputFile *output) {
  // It may be a build's log, which is not to be overwritten.
  int flags = O_WRONLY | O_CLOEXEC | (identify_file(output->path).inode ? O_APPEND : 0);
  output->fd = open(output->path, flags);
  if (output->fd < 0)
    cannot_write(output);
}

const char *destination_of(const char *path, FileRole role) {
  enum { MOST_LINKS = 40 };
  struct stat status;
  if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
    return NULL;
  char target[PATH_MAX];
  const char *end = path;
  ssize_t size;
  for (u32 i = 0; i < MOST_LINKS && (size = readlink(end, target, sizeof target)) > 0; i++) {
    if (starts_with(real_path(path_beside(end, ".")), "/proc/"))
      return NULL;
    end = path_beside(end, copy_text((Text){target, size}));
  }
  return role == AS_REPORT ? end : path;
}

OutputFile open_output(const char *path, u64 size, FileRole role) {
  OutputFile output = {
      .size = size, .path = path, .destination = destination_of(path, role), .role = role};
  signal(SIGXFSZ, SIG_IGN); // so that a limit on file size is an error like any other

  if (output.destination)
    create_temporary(&output);
  else
    open_stream(&output);
  if (!output.mapped)
    output.data = allocate(size);
  return output;
}

void close_output(const OutputFile *output) {
  // While a writable mapping or descriptor remains, running the file fails as busy.
  if (output->mapped)
    munmap(output->data, output->size);
  else if (write_descriptor(output->fd, (Bytes){output->data, output->size}))
    cannot_write(output);
  if (close(output->fd) != 0)
    cannot_write(output);
}

void publish_output(const OutputFile *output) {
  if (!output->temporary)
    return;
  if (rename(output->temporary, output->destination) != 0)
    cannot_write(output);
  replace_unfinished(output->temporary, NULL);
}

void commit_output(const OutputFile *output) {
  close_output(output);
  publish_output(output);
}

void write_whole_file(const char *path, Bytes contents) {
  OutputFile output = open_output(path, contents.size, AS_REPORT);
  if (contents.size)
    memcpy(output.data, contents.data, contents.size);
  commit_output(&output);
}

void write_file_or_print(const char *path, Bytes contents) {
  if (!equal(path, "-"))
    write_whole_file(path, contents);
  else if (contents.size)
    fwrite(contents.data, 1, contents.size, stdout);
}

void check_writable(const char *path) {
  struct stat status;
  const char *destination = destination_of(path, AS_REPORT);
  errno = EISDIR;
  if (destination ? access(path_beside(destination, "."), W_OK) != 0
                  : stat(path, &status) == 0 && S_ISDIR(status.st_mode))
    cannot_write(&(OutputFile){.path = path});
}
