// Other processes. None that is started here can outlive weld, nor can any that it starts in turn.
#pragma once

#include "base/arena.h"

#include <sys/types.h>

typedef struct {
  StringList arguments;   // from the program's name on
  StringList environment; // changes to weld's own: NAME=VALUE, or NAME to leave it out
  bool may_prompt;        // on the terminal, as ssh does; its own children are then its own concern
} Command;

// Like fork. What the child and its children print as errors goes to `messages`.
pid_t fork_worker(StringList environment, int messages);

// Returns 0 or an errno value. Its errors go to `messages`, and its other output to `output`.
int start_program(Command command, int output, int messages, pid_t *child);

// Returns the child's status, as waitpid does.
int wait_for_child(pid_t child);
bool has_ended(pid_t child, int *status);

// Kills all that is still running, and waits until the last of it has stopped writing files.
void end_children(void);

// "exited with status 1", or "was killed by a signal: Aborted"
const char *describe_status(int status);

// All that a program prints on both its outputs, or NULL if it fails.
const char *capture_output(Command command);

// The first line of its standard output when it is given one option, or NULL.
const char *ask_program(const char *program, const char *option);

// A pipe that closes on exec, and whose reading end never blocks.
typedef struct {
  int reader, writer;
} Pipe;
Pipe make_pipe(void);

// Adds what is waiting in such a pipe. Returns false at its end.
bool read_waiting(int reader, Buffer *buffer);

// The folders in PATH.
StringList program_folders(void);

// The file that would run under this name, or NULL.
const char *find_program(const char *name);
