// The end of the process: first the list of cleanup actions and the signal handlers that run them,
// then early exit.
#include "base/process.h"

#include "base/arena.h"
#include "base/diagnostics.h"
#include "base/file.h"
#include "base/glob.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct CleanupEntry {
  Cleanup *action;
  struct CleanupEntry *next;
} CleanupEntry;

static CleanupEntry *_Atomic cleanups;

void clean_up(void) {
  for (CleanupEntry *entry = cleanups; entry; entry = entry->next)
    entry->action();
}

void forget_cleanups(void) { cleanups = NULL; }

static void clean_up_and_die(int number) {
  sigset_t own;
  sigemptyset(&own);
  sigaddset(&own, number);
  clean_up();
  signal(number, SIG_DFL);
  sigprocmask(SIG_UNBLOCK, &own, NULL);
  raise(number);
  _exit(128 + number);
}

static const int fatal_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                    SIGPIPE, SIGALRM, SIGXCPU, SIGABRT};

void catch_signal(int number, void handler(int)) {
  struct sigaction old;
  if (sigaction(number, NULL, &old) == 0 && old.sa_handler != SIG_IGN)
    signal(number, handler);
}

sigset_t hold_signals(void) {
  sigset_t held, previous;
  sigemptyset(&held);
  sigaddset(&held, SIGTSTP);
  for (u32 i = 0; i < COUNT_OF(fatal_signals); i++)
    sigaddset(&held, fatal_signals[i]);
  pthread_sigmask(SIG_BLOCK, &held, &previous);
  return previous;
}

void release_signals(sigset_t previous) { pthread_sigmask(SIG_SETMASK, &previous, NULL); }

void register_cleanup(Cleanup *action) {
  for (CleanupEntry *entry = cleanups; entry; entry = entry->next)
    if (entry->action == action)
      return;
  if (!cleanups)
    for (u32 i = 0; i < COUNT_OF(fatal_signals); i++)
      catch_signal(fatal_signals[i], clean_up_and_die);
  CleanupEntry *entry = NEW(CleanupEntry);
  *entry = (CleanupEntry){action, cleanups};
  cleanups = entry;
}

void fill_standard_descriptors(void) {
  for (int fd = 0; fd <= STDERR_FILENO; fd++)
    if (fcntl(fd, F_GETFD) < 0)
      open("/dev/null", O_RDWR);
}

// musl has no closefrom, and kernels before Linux 5.9 have no close_range.
void close_descriptors_from(int first) {
#ifdef __GLIBC__
  closefrom(first);
#else
  if (syscall(SYS_close_range, first, ~0U, 0) != 0)
    for (int fd = first, limit = getdtablesize(); fd < limit; fd++)
      close(fd);
#endif
}

// --- Early exit ----------------------------------------------------------------------------------
//
// Freeing gigabytes of memory and mappings takes the kernel a noticeable part of a large link, and
// normally the parent's wait() returns only afterwards. But that work falls to the last process
// that uses the address space. So just before it exits, weld starts a teardown process with
// clone(CLONE_VM). That process shares weld's memory, closes its descriptors, waits for weld to
// exit, and then exits too. weld's own exit has no memory to free, and the build goes on while the
// teardown process pays the cost.
//
// The teardown process is an orphan by then, and would remain as a zombie unless its new parent
// reaps it. So weld exits early only where it knows that orphans are reaped.

// The body of the teardown process. The read returns when the pipe's writing end closes, which
// happens once the last of weld's threads has released its memory and its files.
static int outlive_parent(void *pipe_end) {
  long fd = *(int *)pipe_end;
  char byte;
  // Under this policy, waking up does not take the processor from weld before it has quite exited.
  syscall(SYS_sched_setscheduler, 0, SCHED_BATCH, &(struct sched_param){0});
  // Other descriptors are closed, or a reader of weld's output would wait for this process too.
  if (syscall(SYS_close_range, 0, fd - 1, 0) == 0 && syscall(SYS_close_range, fd + 1, ~0U, 0) == 0)
    syscall(SYS_read, fd, &byte, 1);
  return 0;
}

// Orphans become children of process 1. On the host that is an init, which reaps them, but in a
// container it is whatever the user ran, such as `sleep`. A subreaper would get the orphans first.
// The kernel does not reveal whether there is one, but a subreaper has volunteered to reap.
static bool are_orphans_reaped(void) {
  const ino_t initial_namespace = 0xeffffffc; // The kernel's PROC_PID_INIT_INO.
  struct stat namespace;
  if (stat("/proc/self/ns/pid", &namespace) == 0 && namespace.st_ino == initial_namespace)
    return true;
  // /proc may belong to an outer PID namespace, and would then describe a different process 1.
  if (!equal(real_path("/proc/self"), format("/proc/%d", getpid())))
    return false;
  const char *name = try_read_text("/proc/1/comm");
  return name && matches_one_of(copy_text((Text){name, strcspn(name, "\n")}),
                                "init systemd docker-init podman-init tini tini-static dumb-init "
                                "catatonit s6-svscan runit bwrap");
}

static void start_teardown_process(void) {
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
  large = false; // The sanitizers cannot follow a process that shares their memory.
#endif
  if (large && are_orphans_reaped())
    start_teardown_process();
  _exit(0);
}
