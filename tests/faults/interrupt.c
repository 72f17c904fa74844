// Preloaded into weld, this sends it $SIGNAL at moment number $MOMENT. The moments lie just before
// and just after each call that gains or gives up something that must not be left behind.
// It leaves a symbolic link, `interrupted`, that names the call.
#include <dlfcn.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
#define NEXT(name) ((typeof(name) *)dlsym(RTLD_NEXT, #name))

#define AROUND(call)                                                                               \
  ({                                                                                               \
    pass_moment(__func__);                                                                         \
    typeof(call) result = call;                                                                    \
    pass_moment(__func__);                                                                         \
    result;                                                                                        \
  })

enum { CHILD_DELAY_US = 10000 };

static pid_t weld;
static long moments_left, signal_number;

static long setting(const char *name) {
  const char *text = getenv(name);
  return text ? strtol(text, NULL, 10) : 0;
}

__attribute__((constructor)) static void begin(void) {
  unsetenv("LD_PRELOAD"); // the compilers are left alone
  weld = getpid();
  moments_left = setting("MOMENT");
  signal_number = setting("SIGNAL");
}

static void pass_moment(const char *call) {
  if (getpid() == weld && --moments_left == 0 && symlink(call, "interrupted") == 0)
    raise((int)signal_number);
}

// A child is slow to start, and its parent slow to go on after killing, so that it runs in between.
pid_t fork(void) {
  pid_t child = AROUND(NEXT(fork)());
  if (child == 0)
    usleep(CHILD_DELAY_US);
  return child;
}

int kill(pid_t process, int number) {
  int outcome = AROUND(NEXT(kill)(process, number));
  usleep(3 * CHILD_DELAY_US);
  return outcome;
}

// A plugin that weld has left behind stays for long enough to be seen.
void *dlopen(const char *path, int flags) {
  if (getpid() != weld && getppid() != weld)
    sleep(100);
  return NEXT(dlopen)(path, flags);
}

int posix_spawnp(pid_t *child, const char *program, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, char *const *arguments,
                 char *const *environment) {
  return AROUND(NEXT(posix_spawnp)(child, program, actions, attributes, arguments, environment));
}

char *mkdtemp(char *pattern) { return AROUND(NEXT(mkdtemp)(pattern)); }
int rename(const char *from, const char *to) { return AROUND(NEXT(rename)(from, to)); }

static bool is_jobserver(int fd) {
  struct stat file, tokens;
  return fstat(fd, &file) == 0 && stat("tokens", &tokens) == 0 && file.st_ino == tokens.st_ino &&
         file.st_dev == tokens.st_dev;
}

ssize_t read(int fd, void *data, size_t size) {
  return is_jobserver(fd) ? AROUND(NEXT(read)(fd, data, size)) : NEXT(read)(fd, data, size);
}

ssize_t write(int fd, const void *data, size_t size) {
  return is_jobserver(fd) ? AROUND(NEXT(write)(fd, data, size)) : NEXT(write)(fd, data, size);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
