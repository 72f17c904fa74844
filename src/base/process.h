// How the process ends: cleanup, fatal signals and early exit.
//
// Some things must be undone however the link ends: temporary files must go, child processes must
// stop, and make must get its job tokens back. The code that acquires such a thing registers a
// cleanup action. The actions run on success, after an error, and in the handler of a fatal signal,
// which includes the SIGABRT of a failed assertion. The handler then raises the signal again, so
// that weld's parent sees the true cause.
#pragma once

#include "base/types.h"

#include <signal.h>

// Registers an action, unless it is registered already. An action may run in a signal handler, may
// run twice, and must be harmless when there is nothing to undo. Only the main thread may register.
typedef void Cleanup(void);
void register_cleanup(Cleanup *action);

// Runs the actions, the latest first.
void clean_up(void);

// Drops the actions. A forked child calls this, because running them is its parent's job.
void forget_cleanups(void);

// Installs a handler, unless the signal is ignored, as SIGHUP is under nohup.
void catch_signal(int number, void handler(int));

// Blocks the signals that end or suspend a link, and returns the previous mask for release_signals.
// Hold them between acquiring something and recording it for a cleanup action.
//
// A new thread inherits the mask. Helper threads are started with the signals held, so the handlers
// run in the main thread. The exception is abort(), which unblocks SIGABRT in the thread that calls
// it.
sigset_t hold_signals(void);
void release_signals(sigset_t previous);

// Opens /dev/null in place of any closed standard descriptor. Otherwise a file that weld opens
// could become descriptor 2, and error messages would be written into it.
void fill_standard_descriptors(void);

// Closes the descriptor `first`, and all higher ones.
void close_descriptors_from(int first);

// Runs the cleanup actions and exits with status 0. After a `large` link it uses the early exit
// that process.c describes, so that weld's parent does not wait while the kernel frees weld's
// memory.
_Noreturn void exit_successfully(bool large);
