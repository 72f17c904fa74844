// A plugin is a whole compiler. It may crash or call `exit`, and it never gives its memory back.
// So it runs in a child process, which inherits the resolved symbols and needs to be told nothing.
// The child sends back the paths of the objects, and deletes them once the parent has them mapped.
#include "lto/plugin.h"

#include "base/diagnostics.h"
#include "base/file.h"
#include "base/process.h"
#include "base/scratch.h"
#include "base/subprocess.h"
#include "lto/host.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// Each path ends in a NUL, and an empty one ends the list.
static _Noreturn void serve(const LtoRequest *request, FILE *parent) {
  setenv("TMPDIR", scratch_folder(), true);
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

static Bytes read_object(const char *path) {
  Bytes bytes = {0};
  int error = read_file(path, &bytes);
  if (error)
    fatal("cannot open %s, which the plugin made: %s", path, strerror(error));
  // Under a name that the user chose, the plugin's next run would overwrite it.
  if (!starts_with(path, scratch_folder()))
    bytes.data = memcpy(allocate(bytes.size), bytes.data, bytes.size);
  return bytes;
}

// Returns false if the list is not complete.
static bool receive_objects(FILE *child, CompiledObjects *objects) {
  char *line = NULL;
  size_t capacity = 0;
  while (getdelim(&line, &capacity, '\0', child) > 0) {
    if (!*line)
      return true;
    PUSH(objects, read_object(line));
  }
  return false;
}

static const char *describe_inputs(const LtoRequest *request) {
  const char *first = request->inputs.items[0].name;
  u32 more = request->inputs.count - 1;
  return more ? format("%s and %u more", first, more) : first;
}

CompiledObjects run_plugin(const LtoRequest *request) {
  int ends[2];
  scratch_folder();
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    fatal("cannot start a process for the plugin: %s", strerror(errno));
  pid_t child = fork_worker();
  close(ends[child == 0]);
  FILE *other = fdopen(ends[child != 0], "r+");
  if (!other)
    die_out_of_memory();
  if (child == 0)
    serve(request, other);

  CompiledObjects objects = {0};
  bool complete = receive_objects(other, &objects);
  fclose(other);
  int status = wait_for_worker();
  const char *plugin = request->backend->plugin;
  if (WIFSIGNALED(status))
    fatal("the plugin %s was killed by a signal while it compiled %s: %s", plugin,
          describe_inputs(request), strsignal(WTERMSIG(status)));
  if (!complete && status == 0 && ends_in_plugin(request->options))
    exit_successfully(false);
  if (!complete || status != 0)
    fatal("the plugin %s did not compile the IR of %s", plugin, describe_inputs(request));
  return objects;
}
