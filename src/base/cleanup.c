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

static void catch_fatal_signals(void) {
  static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE};
  for (u32 i = 0; i < COUNT_OF(numbers); i++)
    if (signal(numbers[i], clean_up_and_die) == SIG_IGN)
      signal(numbers[i], SIG_IGN); // as under nohup
}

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
