// A short list of actions, and the signal handlers that run them.
#include "base/cleanup.h"

#include "base/arena.h"

#include <signal.h>
#include <unistd.h>

typedef struct Entry {
  Cleanup *action;
  struct Entry *next;
} Entry;

static Entry *_Atomic entries;

void clean_up(void) {
  for (Entry *entry = entries; entry; entry = entry->next)
    entry->action();
}

void forget_cleanups(void) { entries = NULL; }

static void clean_up_and_die(int number) {
  sigset_t own;
  sigemptyset(&own);
  sigaddset(&own, number);
  clean_up();
  signal(number, SIG_DFL);
  sigprocmask(SIG_UNBLOCK, &own, NULL);
  raise(number);
  _exit(128 + number);
}

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGXCPU};

void catch_signal(int number, void handler(int)) {
  struct sigaction old;
  if (sigaction(number, NULL, &old) == 0 && old.sa_handler != SIG_IGN)
    signal(number, handler);
}

sigset_t hold_signals(void) {
  sigset_t held, usual;
  sigemptyset(&held);
  sigaddset(&held, SIGTSTP);
  for (u32 i = 0; i < COUNT_OF(fatal_signals); i++)
    sigaddset(&held, fatal_signals[i]);
  pthread_sigmask(SIG_BLOCK, &held, &usual);
  return usual;
}

void release_signals(sigset_t usual) { pthread_sigmask(SIG_SETMASK, &usual, NULL); }

void register_cleanup(Cleanup *action) {
  for (Entry *entry = entries; entry; entry = entry->next)
    if (entry->action == action)
      return;
  if (!entries)
    for (u32 i = 0; i < COUNT_OF(fatal_signals); i++)
      catch_signal(fatal_signals[i], clean_up_and_die);
  Entry *entry = NEW(Entry);
  *entry = (Entry){action, entries};
  entries = entry;
}
