// A plugin is a whole compiler. It may crash or call `exit`, and it never gives its memory back.
// So it runs in a child process, which inherits the resolved symbols and needs to be told nothing.
// The child sends back the paths of the objects, and deletes them once the parent has them mapped.
#include "lto/plugin.h"

#include "base/cleanup.h"
#include "base/diagnostics.h"
#include "base/file.h"
#include "base/parallel.h"
#include "base/process.h"
#include "lto/host.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

Compiler compiler_of_plugin(const char *path) {
  return strstr(base_name(path), "LLVM") ? COMPILER_LLVM : COMPILER_GCC;
}

// Each path ends in a NUL, and an empty one ends the list.
static _Noreturn void serve(const LtoRequest *request, FILE *parent) {
  forget_cleanups();
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  StringList objects = host_plugin(request);
  PUSH(&objects, "");
  EACH(path, objects)
    fwrite(*path, 1, strlen(*path) + 1, parent);
  fflush(NULL);
  fgetc(parent);
  dismiss_plugin();
  fflush(NULL);
  _exit(0);
}

// Returns false if the list is not complete.
static bool receive_objects(FILE *child, CompiledObjects *objects) {
  char *line = NULL;
  size_t capacity = 0;
  while (getdelim(&line, &capacity, '\0', child) > 0) {
    if (!*line)
      return true;
    CompiledObject object = {.path = copy_text(text_of(line))};
    int error = read_file(object.path, &object.bytes);
    if (error)
      report_error(objects->count, "cannot open %s, which the plugin made: %s", object.path,
                   strerror(error));
    PUSH(objects, object);
  }
  return false;
}

CompiledObjects run_plugin(const LtoRequest *request) {
  int ends[2];
  fflush(NULL);
  rest_threads();
  signal(SIGCHLD, SIG_DFL); // if it were ignored, there would be no status to wait for
  pid_t child = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
  if (child < 0)
    fatal("cannot start a process for the plugin: %s", strerror(errno));
  close(ends[child == 0]);
  FILE *other = fdopen(ends[child != 0], "r+");
  if (!other)
    die_out_of_memory();
  if (child == 0)
    serve(request, other);

  CompiledObjects objects = {0};
  bool complete = receive_objects(other, &objects);
  fclose(other);
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status))
    fatal("the plugin %s was killed by a signal: %s", request->plugin, strsignal(WTERMSIG(status)));
  if (!complete && status == 0)
    exit_successfully(false); // the plugin's options asked for some other result, such as an index
  if (status != 0)
    fatal("link-time optimisation failed");
  stop_on_errors();
  return objects;
}
