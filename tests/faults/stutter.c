// Preloaded into weld, this interrupts every other transfer, and cuts the rest short.
#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
#define NEXT(name) ((typeof(name) *)dlsym(RTLD_NEXT, #name))

__attribute__((constructor)) static void spare_compilers(void) { unsetenv("LD_PRELOAD"); }

static bool is_interrupted(void) {
  static _Thread_local bool was;
  was = !was;
  if (was)
    errno = EINTR;
  return was;
}

static size_t part_of(size_t size) { return size - size / 2; }

ssize_t read(int fd, void *data, size_t size) {
  return is_interrupted() ? -1 : NEXT(read)(fd, data, part_of(size));
}

ssize_t write(int fd, const void *data, size_t size) {
  return is_interrupted() ? -1 : NEXT(write)(fd, data, part_of(size));
}

ssize_t recv(int fd, void *data, size_t size, int flags) {
  return is_interrupted() ? -1 : NEXT(recv)(fd, data, size, flags);
}

ssize_t send(int fd, const void *data, size_t size, int flags) {
  return is_interrupted() ? -1 : NEXT(send)(fd, data, size, flags);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
