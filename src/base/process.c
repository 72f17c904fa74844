// An address space is torn down by the last process that uses it. So just before it exits, weld
// starts an heir that shares its memory, holds nothing else, and exits when weld has gone.
#include "base/process.h"

#include "base/arena.h"
#include "base/cleanup.h"
#include "base/diagnostics.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

void fill_standard_descriptors(void) {
  for (int fd = 0; fd <= STDERR_FILENO; fd++)
    if (fcntl(fd, F_GETFD) < 0)
      open("/dev/null", O_RDWR);
}

// `pipe_end` reaches its end when the last of weld's threads has let go of memory and files.
static int outlive_parent(void *pipe_end) {
  long fd = *(int *)pipe_end;
  char byte;
  // Whoever reads weld's output would otherwise wait for the heir too.
  if (syscall(SYS_close_range, 0, fd - 1, 0) == 0 && syscall(SYS_close_range, fd + 1, ~0U, 0) == 0)
    syscall(SYS_read, fd, &byte, 1);
  return 0;
}

static void start_heir(void) {
  enum { STACK_SIZE = 64 << 10 };
  int *ends = NEW_ARRAY(int, 2);
  if (pipe(ends) == 0 && ends[0] > 0)
    clone(outlive_parent, NEW_ARRAY(u8, STACK_SIZE) + STACK_SIZE, CLONE_VM, &ends[0]);
}

void exit_successfully(bool large) {
  if (fflush(stdout) != 0 || ferror(stdout))
    fatal("cannot write the standard output: %s", strerror(errno));
  clean_up();
#ifdef WELD_SANITIZED
  large = false; // the sanitizers cannot follow a process that shares their memory
#endif
  if (large)
    start_heir();
  _exit(0);
}
