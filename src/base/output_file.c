// The output is built under a temporary name and renamed into place. Where the folder allows no
// new file, it is built in memory. What cannot be renamed is copied over the previous output.
#include "base/output_file.h"

#include "base/arena.h"
#include "base/cleanup.h"
#include "base/diagnostics.h"
#include "base/file.h"
#include "base/in_place.h"
#include "base/reuse.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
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

static void check(const char *path, int error) {
  if (error)
    fatal("cannot write %s: %s", path, strerror(error));
}

static const char *temporary_name(const char *path) {
  unsigned long long random = getpid();
  if (getrandom(&random, sizeof random, GRND_NONBLOCK) < 0)
    random = getpid();
  return path_beside(path, format(".weld-%016llx", random));
}

// `error` says why the folder takes no new file.
static bool can_write_in_place(const char *destination, int error) {
  return forbids_replacing(error) && access(destination, W_OK) == 0;
}

static int create_temporary(OutputFile *output, mode_t mode) {
  int flags = O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC;
  int fd = TEMP_FAILURE_RETRY(open(output->temporary, flags, mode)), error = errno;
  if (fd >= 0)
    return fd;
  if (!can_write_in_place(output->destination, error))
    check(output->path, error);
  replace_unfinished(output->temporary, NULL);
  output->temporary = NULL;
  fd = memfd_create("output", MFD_CLOEXEC);
  check(output->path, fd < 0 ? errno : 0);
  return fd;
}

static void open_temporary(OutputFile *output) {
  bool is_large = output->size >= SMALLEST_MAPPED_OUTPUT;
  mode_t mode = output->role == AS_PROGRAM ? 0777 : 0666;
  output->temporary = temporary_name(output->destination);
  replace_unfinished(NULL, output->temporary);
  register_cleanup(remove_unfinished);
  output->fd = is_large && output->role != AS_REPORT
                   ? reuse_file(output->destination, output->temporary, mode, output->size)
                   : -1;
  if (output->fd < 0) {
    output->fd = create_temporary(output, mode);
    int error = reserve_space(output->fd, output->size, 0);
    if (is_lack_of_space(error))
      check(output->path, error);
    // Without its blocks reserved, a mapping would meet a full disk as SIGBUS.
    if (error)
      return;
  }
  if (is_large) {
    output->data = mmap(NULL, output->size, PROT_READ | PROT_WRITE, MAP_SHARED, output->fd, 0);
    output->mapped = output->data != MAP_FAILED;
  }
}

static void open_stream(OutputFile *output) {
  // It may be a build's log, which is not to be overwritten.
  int flags = O_WRONLY | O_CLOEXEC | (identify_file(output->path).inode ? O_APPEND : 0);
  output->fd = TEMP_FAILURE_RETRY(open(output->path, flags));
  check(output->path, output->fd < 0 ? errno : 0);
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
    open_temporary(&output);
  else
    open_stream(&output);
  if (!output.mapped)
    output.data = allocate(size);
  return output;
}

static bool is_in_memory(const OutputFile *output) {
  return output->destination && !output->temporary;
}

void close_output(const OutputFile *output) {
  // While a writable mapping or descriptor remains, running the file fails as busy.
  if (output->mapped)
    munmap(output->data, output->size);
  else
    check(output->path, write_descriptor(output->fd, (Bytes){output->data, output->size}));
  if (!is_in_memory(output) && close(output->fd) != 0)
    check(output->path, errno);
}

int try_to_publish(const OutputFile *output) {
  if (!output->destination)
    return 0;
  if (is_in_memory(output))
    return copy_in_place(output->fd, output->destination, output->role == AS_PROGRAM);
  if (TEMP_FAILURE_RETRY(rename(output->temporary, output->destination)) == 0)
    return 0;
  int source = forbids_replacing(errno) ? open(output->temporary, O_RDONLY | O_CLOEXEC) : -1;
  if (source < 0)
    return errno;
  int error = copy_in_place(source, output->destination, output->role == AS_PROGRAM);
  close(source);
  unlink(output->temporary);
  return error;
}

void publish_output(const OutputFile *output) {
  check(output->path, try_to_publish(output));
  if (output->temporary)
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
  if (equal(path, "-")) {
    fflush(stdout);
    check("the standard output", write_descriptor(STDOUT_FILENO, contents));
  } else {
    write_whole_file(path, contents);
  }
}

void check_writable(const char *path) {
  struct stat status;
  const char *destination = destination_of(path, AS_REPORT);
  if (!destination && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
    check(path, EISDIR);
  int error = destination && access(path_beside(destination, "."), W_OK) != 0 ? errno : 0;
  if (error && !can_write_in_place(destination, error))
    check(path, error);
}
