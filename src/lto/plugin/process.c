// The plugin's process: first the child's side, and then the parent's.
//
// The child reports over a socket, in packets of a letter and a path. The parent answers a packet
// that has a makefile when it has run the makefile. It answers the last packet when it has mapped
// the objects, and the child then lets the plugin delete them.
#include "lto/plugin/process.h"

#include "base/diagnostics.h"
#include "base/file.h"
#include "base/scratch.h"
#include "base/subprocess.h"
#include "lto/plugin/host.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HAS_OBJECT = 'O', HAS_MAKEFILE = 'M', IS_DONE = 'D' };

static void send_packet(int socket, char letter, const char *path) {
  TEMP_FAILURE_RETRY(send(socket, format("%c%s", letter, path), strlen(path) + 1, MSG_NOSIGNAL));
}

static bool wait_for_answer(int socket) {
  return TEMP_FAILURE_RETRY(recv(socket, &(char){0}, 1, 0)) == 1;
}

static _Noreturn void run_child(const LtoRequest *request, StringList options, int socket) {
  // Let `weld --as-make`, which is a descendant of this process, inherit the socket.
  fcntl(socket, F_SETFD, 0);
  StringList objects = host_plugin(request, options);
  EACH(path, objects)
    send_packet(socket, HAS_OBJECT, *path);
  send_packet(socket, IS_DONE, "");
  wait_for_answer(socket);
  clean_up_plugin();
  fflush(NULL);
  _exit(0);
}

void act_as_make(char **arguments) {
  if (!arguments[0] || !arguments[1] || !equal(arguments[1], "-f") || !arguments[2])
    fatal(AS_MAKE " is for weld's own use");
  int socket = (int)strtol(arguments[0], NULL, 10);
  send_packet(socket, HAS_MAKEFILE, arguments[2]);
  _exit(!wait_for_answer(socket));
}

// GCC splits $MAKE into words as a shell would, so every character of the path is escaped.
static const char *make_variable(int socket) {
  Buffer path = {0};
  for (const char *at = real_path("/proc/self/exe"); *at; at++)
    append_format(&path, "\\%c", *at);
  return format("MAKE=%.*s " AS_MAKE " %d", (int)path.count, (const char *)path.items, socket);
}

Bytes read_compiled(const char *path) {
  Bytes bytes = {0};
  int error = read_file(path, &bytes);
  if (error)
    fatal("cannot open %s, which the compiler made: %s", path, strerror(error));
  // A file whose name the user chose would be overwritten by the plugin's next run, so it is
  // copied.
  if (!starts_with(path, scratch_folder()))
    bytes.data = enlarge(bytes.data, bytes.size, bytes.size);
  return bytes;
}

typedef struct {
  LtoSession *session;
  const PluginRun *run;
  int socket, messages;
  Buffer pending; // Messages that have been read but not yet forwarded.
  ByteList objects;
  bool is_complete;
} PluginProcess;

// Only whole messages are forwarded, so that the status line never cuts into one.
static void forward_messages(PluginProcess *process, bool is_last) {
  Buffer *pending = &process->pending;
  if (process->messages >= 0 && !read_waiting(process->messages, pending)) {
    close(process->messages);
    process->messages = -1;
  }
  if (!pending->count)
    return;
  u32 size = is_last ? pending->count : size_of_whole_messages(bytes_in(*pending));
  if (!size)
    return;
  report_messages(process->session,
                  bytes_in(without_scratch_folder((Buffer){pending->items, size, size})));
  memmove(pending->items, pending->items + size, pending->count -= size);
}

// Returns false once every process that had the socket has closed it.
static bool receive_packet(PluginProcess *process) {
  char packet[PATH_MAX + 2] = "";
  if (TEMP_FAILURE_RETRY(recv(process->socket, packet, sizeof packet - 1, 0)) <= 0)
    return false;
  if (*packet == HAS_OBJECT) {
    PUSH(&process->objects, read_compiled(packet + 1));
    return true;
  }
  if (*packet == HAS_MAKEFILE && process->run->make)
    process->run->make(process->run->context, packet + 1);
  process->is_complete = *packet == IS_DONE;
  send_packet(process->socket, IS_DONE, "");
  return true;
}

static void listen_to_child(PluginProcess *process) {
  for (;;) {
    struct pollfd events[] = {{process->socket, POLLIN, 0}, {process->messages, POLLIN, 0}};
    poll(events, COUNT_OF(events), PROGRESS_INTERVAL_MS);
    forward_messages(process, false);
    if (events[0].revents && !receive_packet(process))
      break;
    if (process->run->update_progress && process->session->progress.is_watched)
      process->run->update_progress(process->run->context);
    show_progress(&process->session->progress);
  }
  forward_messages(process, true);
  close(process->messages);
  close(process->socket);
}

ByteList run_plugin(LtoSession *session, const LtoRequest *request, const PluginRun *run) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
    fatal("cannot start a process for the plugin: %s", strerror(errno));
  StringList environment = copy_strings(run->environment);
  PUSH(&environment, format("TMPDIR=%s", scratch_folder()));
  PUSH(&environment, OFFLOAD_TARGETS);
  if (run->make)
    PUSH(&environment, make_variable(ends[1]));
  Pipe messages = make_pipe();
  pid_t child = fork_worker(environment, messages.writer);
  close(ends[child != 0]);
  close(messages.writer);
  if (child == 0)
    run_child(request, run->options, ends[1]);

  PluginProcess process = {
      .session = session, .run = run, .socket = ends[0], .messages = messages.reader};
  listen_to_child(&process);
  int status = wait_for_child(child);
  if (status != 0 || !(process.is_complete || run->exits_early))
    release_messages(session);
  const char *plugin = request->backend->plugin;
  if (WIFSIGNALED(status))
    fatal("the plugin %s was killed by a signal while it compiled %s: %s", plugin,
          describe_inputs(request), strsignal(WTERMSIG(status)));
  if (status != 0 || !(process.is_complete || run->exits_early))
    fatal("the plugin %s did not compile the IR of %s", plugin, describe_inputs(request));
  return process.objects;
}
