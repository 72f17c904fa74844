// Parallel loops, on a pool of threads.
//
// A loop's body is a function that is called once for each index, with a `context` pointer to what
// the body reads and where it writes:
//
//     static void scan_file(void *context, u32 index) { ... }
//     parallel_for(files.count, scan_file, &scan);
//
// Indexes run in no particular order, on any thread. The calling thread takes part, and returns
// when every index is done, after which it sees all that the bodies wrote. To keep the output
// deterministic, a body writes only to its own index's results, or uses the operations in atomic.h.
//
// Loops nest. A task that finds much to do, such as one for a very large file, starts a loop of its
// own, and threads that have run out of work join that.
#pragma once

#include "base/arena.h"

enum { MOST_THREADS = 256 };

// Sets how many threads later loops may use, the main thread included. Helper threads start when a
// loop first has work for them. With `shares_jobs`, each needs a token from make's jobserver.
void set_thread_count(u32 count, bool shares_jobs);
u32 thread_count(void);

// Returns the calling thread's number, which is 0 for the main thread.
u32 thread_number(void);

// Waits until every helper thread has finished starting. Call it before a fork, so
// that the child does not inherit a lock that a helper holds.
void wait_for_idle_threads(void);

typedef void Task(void *context, u32 index);
void parallel_for(u32 count, Task *task, void *context);

// A loop's grain is the number of items that a thread takes at a time. A build for testing, `make
// FINEST_GRAIN=1`, runs even a tiny link in parallel: every grain is 1, and every thread has a
// fixed share of each loop. Its output must equal the usual build's.
#ifndef FINEST_GRAIN
#define FINEST_GRAIN 0
#endif
#define GRAIN_OF(usual) (FINEST_GRAIN ? 1 : (usual))

// A loop over items that are too cheap to hand out singly. Ranges start at multiples of
// GRAIN_OF(grain), so a caller that keeps a result for each range must define its grain with that
// macro.
typedef void RangeTask(void *context, u32 begin, u32 end);
void parallel_ranges(u32 count, u32 grain, RangeTask *task, void *context);

// Allocates a large array that a loop is about to fill. When several threads fault on one untouched
// huge page, the kernel clears a page for each and discards all but one. So this function first
// touches every page from exactly one thread.
void *allocate_for_threads(u64 size);
#define NEW_SHARED_ARRAY(Type, count) ((Type *)allocate_for_threads(sizeof(Type) * (u64)(count)))

// A good grain for items that take nanoseconds each.
enum { FINE_GRAIN = 2048 };

// Returns the numbers below `count` that pass a test, in increasing order.
typedef bool Predicate(const void *context, u32 index);
IdList parallel_filter(u32 count, Predicate *test, const void *context);

// Turns sizes into offsets: each size is replaced by `base` plus the sum of the sizes before it.
// Returns the end. With a base of 100, {8, 4, 16} becomes {100, 108, 112}, and the result is 128.
u64 prefix_sum(u64 *sizes, u32 count, u64 base);
