// A short list of paths, and the signal handlers that remove them.
#include "base/temporary.h"

#include "base/arena.h"

#include <signal.h>
#include <unistd.h>

typedef struct Temporary {
  const char *_Atomic path;
  struct Temporary *next;
} Temporary;

static Temporary *_Atomic temporaries;

void remove_temporaries(void) {
  for (Temporary *entry = temporaries; entry; entry = entry->next) {
    const char *path = entry->path;
    if (path)
      unlink(path);
  }
}

static void clean_up_and_die(int number) {
  remove_temporaries();
  signal(number, SIG_DFL);
  raise(number);
}

static void catch_fatal_signals(void) {
  static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGBUS};
  for (u32 i = 0; i < COUNT_OF(numbers); i++)
    if (signal(numbers[i], clean_up_and_die) == SIG_IGN)
      signal(numbers[i], SIG_IGN); // as under nohup
}

void register_temporary(const char *path) {
  if (!temporaries)
    catch_fatal_signals();
  Temporary *entry = NEW(Temporary);
  entry->path = path;
  entry->next = temporaries;
  temporaries = entry;
}

void forget_temporary(const char *path) {
  for (Temporary *entry = temporaries; entry; entry = entry->next)
    if (entry->path == path)
      entry->path = NULL;
}
