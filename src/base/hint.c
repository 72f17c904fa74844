// Hints: the child process that finds them, and the parent's side of the exchange.
//
// The child is a fork, so a request can name a function by its address. Each request and each reply
// is one packet on a socket, and the child exits when the socket closes.
#include "base/hint.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/process.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_SECONDS = 10, MOST_MEMORY = 1 << 30, LONGEST_HINT = 64 << 10 };

typedef struct {
  HintFinder *find;
  u64 first, second;
} HintRequest;

static HintProcess *_Atomic processes;

static void end_process(HintProcess *process) {
  sigset_t previous = hold_signals();
  pid_t child = atomic_exchange(&process->child, 0);
  if (child) {
    kill(child, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    close(process->socket);
  }
  release_signals(previous);
}

static void end_processes(void) {
  for (HintProcess *process = processes; process; process = process->next)
    end_process(process);
}

// The limit is on top of what the child has inherited.
static void limit_memory(void) {
  const char *status = try_read_text("/proc/self/status");
  const char *line = status ? strstr(status, "VmData:") : NULL;
  struct rlimit limit;
  if (!line || getrlimit(RLIMIT_DATA, &limit) != 0)
    return;
  u64 inherited = strtoull(line + strlen("VmData:"), NULL, 10) << 10;
  limit.rlim_cur = min(limit.rlim_cur, inherited + MOST_MEMORY);
  setrlimit(RLIMIT_DATA, &limit);
}

// Whatever goes wrong in the child, it must print nothing, delete nothing and dump no core.
static void isolate_child(int socket) {
  forget_cleanups();
  dup2(socket, STDIN_FILENO);
  close_descriptors_from(STDIN_FILENO + 1);
  fill_standard_descriptors();
  limit_memory();
  prctl(PR_SET_DUMPABLE, 0);
  signal(SIGALRM, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  release_signals(none);
}

static _Noreturn void serve_requests(const void *subject) {
  HintRequest request;
  while (TEMP_FAILURE_RETRY(recv(STDIN_FILENO, &request, sizeof request, 0)) > 0) {
    alarm(MOST_SECONDS);
    const char *hint = request.find(subject, request.first, request.second);
    alarm(0);
    hint = hint && strlen(hint) < LONGEST_HINT ? hint : "";
    if (TEMP_FAILURE_RETRY(send(STDIN_FILENO, hint, strlen(hint) + 1, MSG_NOSIGNAL)) < 0)
      break;
  }
  _exit(0);
}

static void start_process(HintProcess *process, const void *subject) {
  if (!process->subject) {
    process->next = atomic_exchange(&processes, process);
    register_cleanup(end_processes);
    // If SIGCHLD were ignored, the kernel would reap the child and could reuse its process ID, and
    // end_process might then kill an unrelated process.
    signal(SIGCHLD, SIG_DFL);
  }
  process->subject = subject;
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
    return;
  sigset_t previous = hold_signals();
  pid_t child = fork();
  if (child == 0) {
    isolate_child(ends[1]);
    serve_requests(subject);
  }
  close(ends[1]);
  process->socket = ends[0];
  if (child > 0)
    process->child = child;
  else
    close(ends[0]);
  release_signals(previous);
}

static const char *send_request(HintProcess *process, HintRequest request) {
  int socket = process->socket;
  ssize_t size = TEMP_FAILURE_RETRY(send(socket, &request, sizeof request, MSG_NOSIGNAL));
  if (size > 0)
    size = TEMP_FAILURE_RETRY(recv(socket, NULL, 0, MSG_PEEK | MSG_TRUNC));
  char *answer = size > 0 ? allocate(size) : NULL;
  if (answer && TEMP_FAILURE_RETRY(recv(socket, answer, size, 0)) == size)
    return *answer ? answer : NULL;
  end_process(process);
  return NULL;
}

const char *find_hint(HintProcess *process, HintFinder *find, const void *subject, u64 first,
                      u64 second) {
#ifdef WELD_SANITIZED
  // A child process would hide the faults that a sanitizer looks for.
  return find(subject, first, second);
#endif
  if (process->subject != subject) {
    end_process(process);
    start_process(process, subject);
  }
  return process->child ? send_request(process, (HintRequest){find, first, second}) : NULL;
}
