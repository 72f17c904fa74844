// Hints: the optional parts of a message, such as a line of source or the likely cause of an error.
//
// Finding one means reading files that the link has no need of, which may be huge, damaged or
// changing. So a child process finds it. If the child crashes, hangs or runs out of memory, the
// message only lacks the hint.
#pragma once

#include "base/types.h"

#include <sys/types.h>

// Returns a hint or NULL. What it keeps in static variables lasts as long as its process.
typedef const char *HintFinder(const void *subject, u64 first, u64 second);

// A zeroed one is ready for use. It must be static, and serve one thread at a time.
typedef struct HintProcess {
  const void *subject;
  _Atomic pid_t child; // 0 if there is none
  int socket;
  struct HintProcess *next;
} HintProcess;

// Calls `find` in the child, which sees memory as it was at the first question about `subject`.
// After a failure there are no more hints about that subject.
const char *find_hint(HintProcess *process, HintFinder *find, const void *subject, u64 first,
                      u64 second);
