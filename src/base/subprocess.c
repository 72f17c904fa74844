// A worker leads a process group, so that one signal ends its whole family. weld adopts the
// orphans, and so can wait until the last of them has stopped writing temporary files.
#include "base/subprocess.h"

#include "base/cleanup.h"
#include "base/diagnostics.h"
#include "base/file.h"
#include "base/parallel.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static _Atomic pid_t worker;

static void end_worker(void) {
  pid_t group = atomic_exchange(&worker, 0);
  if (group <= 0)
    return;
  kill(-group, SIGKILL);
  while (waitpid(-group, NULL, 0) > 0 || errno == EINTR)
    continue;
}

static void end_own_group(int number) { kill(0, SIGKILL); }

static void become_worker(void) {
  forget_cleanups();
  signal(SIGTTOU, SIG_IGN); // it is no longer in the terminal's foreground, and may have to print
  signal(SIGUSR2, end_own_group);
  prctl(PR_SET_PDEATHSIG, SIGUSR2);
}

pid_t fork_worker(void) {
  fflush(NULL);
  rest_threads();
  register_cleanup(end_worker);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  signal(SIGCHLD, SIG_DFL); // if it were ignored, there would be no status to wait for
  pid_t child = fork();
  if (child < 0)
    fatal("cannot start a process: %s", strerror(errno));
  setpgid(child, 0); // by both, since either may run first
  worker = child;
  if (child == 0)
    become_worker();
  return child;
}

int wait_for_worker(void) {
  siginfo_t info = {0};
  while (waitid(P_PID, worker, &info, WEXITED | WNOWAIT) != 0 && errno == EINTR)
    continue;
  end_worker();
  return info.si_code == CLD_EXITED ? W_EXITCODE(info.si_status, 0) : info.si_status;
}

const char *ask_program(const char *program, const char *option) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return NULL;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child;
  char *arguments[] = {(char *)program, (char *)option, NULL};
  int error = posix_spawnp(&child, program, &actions, NULL, arguments, environ), status = 0;
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  Bytes printed = {0};
  read_descriptor(ends[0], &printed);
  close(ends[0]);
  if (!error)
    waitpid(child, &status, 0);
  const char *text = error || status ? NULL : bytes_as_string(printed);
  return text ? copy_text((Text){text, strcspn(text, "\n")}) : NULL;
}

StringList program_folders(void) {
  const char *path = getenv("PATH");
  return split_string(path ? path : "/usr/local/bin:/usr/bin", ":");
}
