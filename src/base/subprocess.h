// Child processes, such as LTO's plugins and compilers. No child that is started here outlives
// weld, and neither do the child's own descendants, even if weld is killed by SIGKILL.
#pragma once

#include "base/arena.h"

#include <sys/types.h>

typedef struct {
  StringList arguments;   // The program's name comes first.
  StringList environment; // Changes to weld's environment: NAME=VALUE sets, and NAME unsets.
  // The program may prompt on the terminal, as ssh does. It then stays in weld's process group, and
  // must end its own children.
  bool may_prompt;
} Command;

// Works like fork. The child's standard error is the descriptor `messages`, and `environment` lists
// changes as in a Command.
pid_t fork_worker(StringList environment, int messages);

// Starts a program with `output` as its standard output and `messages` as its standard error.
// Returns 0 or an errno value.
int start_program(Command command, int output, int messages, pid_t *child);

// These give the child's status in waitpid's form. has_ended does not wait.
int wait_for_child(pid_t child);
bool has_ended(pid_t child, int *status);

// Kills every descendant that is still running, and waits for them, so that none writes any more
// files.
void end_children(void);

// Returns a phrase such as "exited with status 1" or "was killed by a signal: Aborted".
const char *describe_status(int status);

// Runs a program, and returns all that it prints on both its outputs, or NULL if it fails.
const char *capture_output(Command command);

// These run a program, and return the first line of its standard output, or NULL if it fails.
const char *ask_command(Command command);
const char *ask_program(const char *program, const char *option);

// A pipe that closes on exec, and whose reading end never blocks.
typedef struct {
  int reader, writer;
} Pipe;
Pipe make_pipe(void);

// Appends to `buffer` what can be read from a Pipe without waiting. Returns false at the pipe's
// end.
bool read_waiting(int reader, Buffer *buffer);

// Returns the folders in PATH.
StringList program_folders(void);

// Returns the path of the executable that `name` would run, or NULL.
const char *find_program(const char *name);
