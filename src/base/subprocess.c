// Child processes: first the process group that holds them, then starting them, waiting for them
// and reading their output.
//
// All children are in one process group, so that one signal ends them and their own children. weld
// sends that signal as a cleanup action, but a weld that is killed by SIGKILL runs no cleanup. The
// group's leader, called the guard, covers that case. It is a watchdog process that only reads from
// a pipe whose writing end weld holds. When weld dies the pipe closes, and the guard kills the
// group. weld is also a subreaper, so that orphaned grandchildren become its children and it can
// wait for them.
#include "base/subprocess.h"

#include "base/diagnostics.h"
#include "base/file.h"
#include "base/parallel.h"
#include "base/process.h"
#include "base/status_line.h"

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

static _Atomic pid_t group;
static _Atomic pid_t
    // The one child that may stay outside the group, in order to read from the terminal.
    foreground_child;

// The guard kills the group when this pipe has no writer left. A new child holds the writing end
// until it has joined the group and closed that end or called exec, so the guard cannot act too
// early and miss the child. The pipe also tells the guard the ID of the foreground child.
static Pipe guard_pipe;

static void set_foreground_child(pid_t child) {
  foreground_child = child;
  write_descriptor(guard_pipe.writer, BYTES_OF(child));
}

void end_children(void) {
  sigset_t previous = hold_signals();
  pid_t foreground = atomic_exchange(&foreground_child, 0), guard = atomic_exchange(&group, 0);
  if (foreground > 0)
    kill(foreground, SIGTERM);
  if (guard > 0) {
    kill(-guard, SIGKILL);
    close(guard_pipe.reader);
    close(guard_pipe.writer);
    while (waitpid(-guard, NULL, 0) > 0 || errno == EINTR)
      continue;
  }
  release_signals(previous);
}

// Ctrl-Z sends SIGTSTP only to weld's own process group, so weld stops and resumes the children
// itself. Children ignore SIGTSTP: a child that received it just as it left weld's group would stop
// where `fg` cannot wake it.
static void stop_with_children(int number) {
  pid_t guard = group;
  if (guard > 0) {
    kill(-guard, SIGSTOP);
    kill(guard, SIGCONT);
  }
  raise(SIGSTOP);
  if (guard > 0)
    kill(-guard, SIGCONT);
}

static _Noreturn void run_guard(void) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, NULL);
  prctl(PR_SET_NAME, "lto-guard"); // `killall weld` must not kill the guard.
  dup2(guard_pipe.reader, STDIN_FILENO);
  close_descriptors_from(STDIN_FILENO + 1);
  fcntl(STDIN_FILENO, F_SETFL, 0);
  pid_t foreground = 0;
  while (read_fully(STDIN_FILENO, &foreground, sizeof foreground) > 0)
    continue;
  if (foreground > 0)
    kill(foreground, SIGTERM);
  kill(-getpid(), SIGKILL);
  _exit(1);
}

// Forks a child into the process group of `leader`, or into a new group if `leader` is 0.
static pid_t fork_into(pid_t leader) {
  fflush(NULL);
  wait_for_idle_threads();
  // Without this, a handler could kill the group just before the child joins it, and would then
  // wait for a child that is still running.
  sigset_t previous = hold_signals();
  pid_t child = fork();
  if (child < 0)
    fatal("cannot start a process: %s", strerror(errno));
  setpgid(child, leader); // Both processes make this call, since either may run first.
  if (child == 0) {
    forget_cleanups();
    signal(SIGTSTP, SIG_IGN);
    close(guard_pipe.writer);
    guard_pipe.writer = -1; // The child may fork in its turn.
  }
  release_signals(previous);
  return child;
}

static pid_t find_group(void) {
  if (group)
    return group;
  register_cleanup(end_children);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  signal(SIGCHLD, SIG_DFL); // If SIGCHLD were ignored, there would be no status to wait for.
  signal(SIGTTOU, SIG_IGN); // Children are in the background, and may have to print.
  catch_signal(SIGTSTP, stop_with_children);
  guard_pipe = make_pipe();
  pid_t guard = fork_into(0);
  if (guard == 0)
    run_guard();
  group = guard;
  return guard;
}

static char **change_environment(StringList changes) {
  StringList result = {0};
  for (char **variable = environ; *variable; variable++) {
    u64 size = strcspn(*variable, "=");
    bool is_changed = false;
    EACH(change, changes)
      is_changed |= strcspn(*change, "=") == size && strncmp(*change, *variable, size) == 0;
    if (!is_changed)
      PUSH(&result, *variable);
  }
  EACH(change, changes)
    if (strchr(*change, '='))
      PUSH(&result, *change);
  PUSH(&result, NULL);
  return (char **)result.items;
}

pid_t fork_worker(StringList environment, int messages) {
  pid_t child = fork_into(find_group());
  if (child == 0) {
    environ = change_environment(environment);
    dup2(messages, STDERR_FILENO);
  }
  return child;
}

int start_program(Command command, int output, int messages, pid_t *child) {
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  // Only the foreground group may read from a terminal.
  bool is_foreground = command.may_prompt && has_terminal();
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGMASK | (is_foreground ? 0 : POSIX_SPAWN_SETPGROUP));
  posix_spawnattr_setpgroup(&attributes, find_group());
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, messages, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  StringList arguments = copy_strings(command.arguments);
  PUSH(&arguments, NULL);
  sigset_t previous = hold_signals(); // Held until the handler can find the child.
  posix_spawnattr_setsigmask(&attributes, &previous);
  struct sigaction ignore = {.sa_handler = SIG_IGN}, on_suspend;
  sigaction(SIGTSTP, is_foreground ? NULL : &ignore, &on_suspend); // The child inherits this.
  int error = posix_spawnp(child, arguments.items[0], &actions, &attributes,
                           (char **)arguments.items, change_environment(command.environment));
  sigaction(SIGTSTP, &on_suspend, NULL);
  if (is_foreground && !error)
    set_foreground_child(*child);
  release_signals(previous);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  return error;
}

static bool reap(pid_t child, int *status, int flags) {
  pid_t ended;
  while ((ended = waitpid(child, status, flags)) < 0 && errno == EINTR)
    continue;
  if (ended == child && child == foreground_child)
    set_foreground_child(0); // The kernel may now give its ID to an unrelated process.
  return ended == child;
}

int wait_for_child(pid_t child) {
  int status = 0;
  reap(child, &status, 0);
  return status;
}

bool has_ended(pid_t child, int *status) { return reap(child, status, WNOHANG); }

const char *describe_status(int status) {
  return WIFSIGNALED(status) ? format("was killed by a signal: %s", strsignal(WTERMSIG(status)))
                             : format("exited with status %d", WEXITSTATUS(status));
}

Pipe make_pipe(void) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0 || fcntl(ends[0], F_SETFL, O_NONBLOCK) != 0)
    fatal("cannot make a pipe: %s", strerror(errno));
  return (Pipe){ends[0], ends[1]};
}

bool read_waiting(int reader, Buffer *buffer) {
  u8 block[1 << 14];
  ssize_t got;
  while ((got = TEMP_FAILURE_RETRY(read(reader, block, sizeof block))) > 0)
    append(buffer, block, got);
  return got < 0 && errno == EAGAIN;
}

static const char *capture(Command command, bool with_errors) {
  Pipe pipe = make_pipe();
  int errors = with_errors ? dup(pipe.writer) : open("/dev/null", O_WRONLY | O_CLOEXEC);
  pid_t child;
  int error = start_program(command, pipe.writer, errors, &child);
  close(pipe.writer);
  close(errors);
  Bytes printed = {0};
  fcntl(pipe.reader, F_SETFL, 0);
  read_descriptor(pipe.reader, &printed);
  close(pipe.reader);
  return error || wait_for_child(child) ? NULL : bytes_as_string(printed);
}

const char *capture_output(Command command) { return capture(command, true); }

const char *ask_command(Command command) {
  const char *text = capture(command, false);
  return text ? copy_text((Text){text, strcspn(text, "\n")}) : NULL;
}

const char *ask_program(const char *program, const char *option) {
  return ask_command((Command){.arguments = STRINGS(program, option)});
}

StringList program_folders(void) {
  const char *path = getenv("PATH");
  return split_string(path ? path : "/usr/local/bin:/usr/bin", ":");
}

const char *find_program(const char *name) {
  StringList folders = strchr(name, '/') ? STRINGS("") : program_folders();
  EACH(folder, folders) {
    const char *path = **folder ? format("%s/%s", *folder, name) : name;
    if (file_exists(path) && access(path, X_OK) == 0)
      return path;
  }
  return NULL;
}
