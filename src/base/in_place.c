// Copies a finished output over the old file, which is touched only once the space is reserved.
#include "base/in_place.h"

#include "base/cleanup.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

bool forbids_replacing(int error) {
  return error == EBUSY || error == EXDEV || error == EACCES || error == EPERM || error == EROFS;
}

// The kernel keeps a running program from being overwritten, but not a library that is loaded.
static bool is_in_use(int fd) {
  signal(SIGIO, SIG_IGN); // sent if someone opens the file during the lease
  bool is_refused = fcntl(fd, F_SETLEASE, F_WRLCK) != 0 && errno == EAGAIN;
  fcntl(fd, F_SETLEASE, F_UNLCK);
  return is_refused;
}

// Only the owner can. GNU ld also passes over a failure.
static void make_executable(int fd) {
  mode_t mask = umask(0);
  umask(mask);
  struct stat status;
  if (fstat(fd, &status) == 0)
    fchmod(fd, (status.st_mode | (0111 & ~mask)) & 0777);
}

static int overwrite(int source, int fd) {
  off_t size = lseek(source, 0, SEEK_END);
  if (size < 0 || lseek(source, 0, SEEK_SET) != 0)
    return errno;
  int error = reserve_space(fd, size, 0);
  if (is_lack_of_space(error))
    return error;
  u8 block[1 << 14];
  for (ssize_t got; (got = read_fully(source, block, sizeof block));) {
    error = got < 0 ? errno : write_descriptor(fd, (Bytes){block, got});
    if (error)
      return error;
  }
  return TEMP_FAILURE_RETRY(ftruncate(fd, size)) == 0 ? 0 : errno;
}

int copy_in_place(int source, const char *path, bool is_program) {
  // With O_CREAT the kernel applies fs.protected_regular to a stranger's file in a sticky folder.
  int fd = TEMP_FAILURE_RETRY(open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  if (fd < 0)
    return errno;
  sigset_t usual = hold_signals();
  int error = is_program && is_in_use(fd) ? ETXTBSY : overwrite(source, fd);
  if (!error && is_program)
    make_executable(fd);
  if (close(fd) != 0 && !error)
    error = errno;
  release_signals(usual);
  return error;
}
