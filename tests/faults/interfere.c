// Preloaded into weld, this makes the system fail in the way that $FAULT names.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
#define NEXT(name) ((typeof(name) *)dlsym(RTLD_NEXT, #name))

static bool wants(const char *fault) {
  const char *list = getenv("FAULT");
  return list && strstr(list, fault);
}

static int fail_with(int error) {
  errno = error;
  return -1;
}

// Linux has had close_range since 5.9.
__attribute__((constructor)) static void age_kernel(void) {
  struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), // the call's number
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_close_range, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
  if (wants("old-kernel") && (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
                              prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)))
    abort();
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *run(void *),
                   void *argument) {
  return wants("no-threads") ? EAGAIN : NEXT(pthread_create)(thread, attributes, run, argument);
}

static void cut_input(const char *moment) {
  const char *path = getenv("VICTIM"), *size = getenv("LEFT");
  if (wants(moment) && path && size && truncate(path, strtol(size, NULL, 10)) != 0)
    abort();
}

int fallocate(int fd, int mode, off_t offset, off_t size) {
  cut_input("cut-late");
  if (wants("no-reserving"))
    return fail_with(EOPNOTSUPP);
  return wants("full") ? fail_with(ENOSPC) : NEXT(fallocate)(fd, mode, offset, size);
}

ssize_t write(int fd, const void *data, size_t size) {
  if (wants("full") && fd > STDERR_FILENO)
    return fail_with(ENOSPC);
  return NEXT(write)(fd, data, wants("short-writes") && size > 1000 ? 1000 : size);
}

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset) {
  void *mapping = NEXT(mmap)(address, size, protection, flags, fd, offset);
  if (fd >= 0)
    cut_input("cut-early");
  return mapping;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
