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

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE};

static void catch_fatal_signals(void) {
  for (u32 i = 0; i < COUNT_OF(fatal_signals); i++)
    if (signal(fatal_signals[i], clean_up_and_die) == SIG_IGN)
      signal(fatal_signals[i], SIG_IGN); // as under nohup
}

sigset_t hold_signals(void) {
  sigset_t held, usual;
  sigemptyset(&held);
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
    catch_fatal_signals();
  Entry *entry = NEW(Entry);
  *entry = (Entry){action, entries};
  entries = entry;
}
