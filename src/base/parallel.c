// Parallel loops: first the thread pool, then the filter and the prefix sum that are built on it.
//
// The pool runs one loop at a time, so it needs no queue of tasks:
//
// 1. The main thread stores the loop in `pool.loop` and wakes the helper threads.
// 2. Every thread, the main one included, takes indexes from the loop's atomic counter until none
//    is left. A thread that gets cheap items simply takes more of them, which balances the load.
// 3. The main thread sets `pool.loop` to NULL, and waits for the helpers that are still running a
//    task. A helper that wakes too late finds no loop and sleeps again, so a short loop never waits
//    for the scheduler.
#include "base/parallel.h"

#include "base/atomic.h"
#include "base/jobserver.h"
#include "base/process.h"
#include "base/timing.h"

#include <pthread.h>

typedef struct {
  Task *task;
  void *context;
  u32 count;
  u32 helpers; // The number of helper threads that may join.
  u32 next;    // The first index that no thread has taken.
} Loop;

static struct {
  pthread_mutex_t lock;
  pthread_cond_t loop_opened, helpers_left;
  pthread_barrier_t all_joined; // Used only with FINEST_GRAIN.
  Loop *loop;                   // The loop that helpers may join, or NULL.
  u64 generation;               // Counts loops, so that a helper joins each only once.
  u32 helping;                  // Helpers that are inside the current loop.
  u32 started;                  // Helpers that have been created.
  u32 arrived;                  // Helpers that have finished starting.
  u32 threads;                  // The limit, which includes the main thread.
  bool shares_jobs;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER,
          .loop_opened = PTHREAD_COND_INITIALIZER,
          .helpers_left = PTHREAD_COND_INITIALIZER,
          .threads = 1};

static _Thread_local u32 own_number;
static _Thread_local bool inside_loop;

void set_thread_count(u32 count, bool shares_jobs) {
  pool.threads = min(max(count, 1), MOST_THREADS);
  pool.shares_jobs = shares_jobs;
}

u32 thread_count(void) { return pool.threads; }
u32 thread_number(void) { return own_number; }

// Runs this thread's share with FINEST_GRAIN, where neighbouring indexes go to different threads.
// No thread starts until all have released the pool's lock. Otherwise ThreadSanitizer would
// conclude that the lock orders their work, and would miss their races.
static void run_fixed_share(const Loop *loop) {
  pthread_barrier_wait(&pool.all_joined);
  for (u64 index = own_number; index < loop->count; index += loop->helpers + 1)
    loop->task(loop->context, index);
}

static void run_tasks(Loop *loop) {
  double start = timing_start();
  inside_loop = true;
  if (FINEST_GRAIN && loop->helpers)
    run_fixed_share(loop);
  else
    for (u32 index; (index = ATOMIC_ADD(&loop->next, 1)) < loop->count;)
      loop->task(loop->context, index);
  inside_loop = false;
  note_work(own_number, start);
}

static void *run_helper(void *number) {
  own_number = *(u32 *)number;
  u64 joined = 0;
  pthread_mutex_lock(&pool.lock);
  pool.arrived++;
  pthread_cond_signal(&pool.helpers_left);
  for (;;) {
    while (!pool.loop || pool.generation == joined || own_number > pool.loop->helpers)
      pthread_cond_wait(&pool.loop_opened, &pool.lock);
    Loop *loop = pool.loop;
    joined = pool.generation;
    pool.helping++;
    pthread_mutex_unlock(&pool.lock);
    run_tasks(loop);
    pthread_mutex_lock(&pool.lock);
    if (--pool.helping == 0)
      pthread_cond_signal(&pool.helpers_left);
  }
  return NULL;
}

// A task may need as much stack as the main thread usually has. musl's default is only 128 KiB.
static int start_helper(u32 *number) {
  enum { STACK_SIZE = 8 << 20 };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  size_t usual;
  pthread_attr_getstacksize(&attributes, &usual);
  pthread_attr_setstacksize(&attributes, max(usual, STACK_SIZE));
  pthread_t thread;
  int error = pthread_create(&thread, &attributes, run_helper, number);
  pthread_attr_destroy(&attributes);
  // Only this call makes the thread sanitizer forget the id, which a forked child may use again.
  if (!error)
    pthread_detach(thread);
  return error;
}

static void start_helpers(u32 wanted) {
  while (pool.started < wanted) {
    u32 *number = NEW(u32);
    *number = pool.started + 1;
    // The helper inherits the blocked signals. If it handled a signal itself, the main thread would
    // go on creating files while the helper removed them.
    sigset_t previous = hold_signals();
    int error = start_helper(number);
    release_signals(previous);
    if (error) {
      pool.threads = pool.started + 1; // The link is correct with any number of threads.
      return;
    }
    pool.started++;
  }
}

void wait_for_idle_threads(void) {
  pthread_mutex_lock(&pool.lock);
  while (pool.arrived < pool.started)
    pthread_cond_wait(&pool.helpers_left, &pool.lock);
  pthread_mutex_unlock(&pool.lock);
}

static void run_on_pool(Loop *loop) {
  start_helpers(loop->helpers);
  loop->helpers = min(loop->helpers, pool.started);
  if (FINEST_GRAIN)
    pthread_barrier_init(&pool.all_joined, NULL, loop->helpers + 1);
  pthread_mutex_lock(&pool.lock);
  pool.loop = loop;
  pool.generation++;
  pthread_mutex_unlock(&pool.lock);
  pthread_cond_broadcast(&pool.loop_opened);

  run_tasks(loop);

  // A helper that has not woken yet is not waited for.
  pthread_mutex_lock(&pool.lock);
  pool.loop = NULL;
  while (pool.helping)
    pthread_cond_wait(&pool.helpers_left, &pool.lock);
  pthread_mutex_unlock(&pool.lock);
  if (FINEST_GRAIN)
    pthread_barrier_destroy(&pool.all_joined);
}

void parallel_for(u32 count, Task *task, void *context) {
  if (inside_loop || count <= 1) {
    for (u32 index = 0; index < count; index++)
      task(context, index);
    return;
  }
  double start = timing_start();
  Loop loop = {
      .task = task, .context = context, .count = count, .helpers = min(pool.threads, count) - 1};
  if (loop.helpers && pool.shares_jobs)
    loop.helpers = take_tokens(loop.helpers);
  if (loop.helpers)
    run_on_pool(&loop);
  else
    run_tasks(&loop);
  note_loop(start);
}

typedef struct {
  RangeTask *task;
  void *context;
  u32 count, grain;
} Ranges;

static void run_range(void *context, u32 index) {
  const Ranges *ranges = context;
  u64 begin = (u64)index * ranges->grain;
  ranges->task(ranges->context, begin, min(begin + ranges->grain, ranges->count));
}

void parallel_ranges(u32 count, u32 grain, RangeTask *task, void *context) {
  grain = GRAIN_OF(grain);
  Ranges ranges = {.task = task, .context = context, .count = count, .grain = grain};
  parallel_for(divide_up(count, grain), run_range, &ranges);
}

static void touch_page(void *memory, u32 index) {
  ((volatile u8 *)memory)[(u64)index * HUGE_PAGE] = 0;
}

void *allocate_for_threads(u64 size) {
  void *memory = allocate(size);
  if (pool.threads > 1)
    parallel_for(divide_up(size, HUGE_PAGE), touch_page, memory);
  return memory;
}

// The filter takes two passes. The first tests each index and counts the hits in each range. A
// prefix sum of the counts then tells the second pass where each range's results go.
enum { FILTER_GRAIN = GRAIN_OF(FINE_GRAIN), WORDS_PER_RANGE = (FILTER_GRAIN + 63) / 64 };

typedef struct {
  Predicate *test;
  const void *context;
  u64 (*passed)[WORDS_PER_RANGE]; // For each range, a bit for each index.
  u64 *starts;                    // For each range, its count, and then its first position.
  u32 *results;
} Filter;

static void test_range(void *context, u32 begin, u32 end) {
  Filter *filter = context;
  u64 *passed = filter->passed[begin / FILTER_GRAIN];
  u32 count = 0;
  for (u32 i = 0; i < end - begin; i++)
    if (filter->test(filter->context, begin + i)) {
      passed[i / 64] |= (u64)1 << i % 64;
      count++;
    }
  filter->starts[begin / FILTER_GRAIN] = count;
}

static void list_range(void *context, u32 begin, u32 end) {
  Filter *filter = context;
  const u64 *passed = filter->passed[begin / FILTER_GRAIN];
  u32 *out = filter->results + filter->starts[begin / FILTER_GRAIN];
  for (u32 base = begin; base < end; base += 64)
    for (u64 bits = *passed++; bits; bits &= bits - 1)
      *out++ = base + __builtin_ctzll(bits);
}

IdList parallel_filter(u32 count, Predicate *test, const void *context) {
  u32 ranges = divide_up(count, FILTER_GRAIN);
  Filter filter = {.test = test,
                   .context = context,
                   .passed = allocate(ranges * sizeof *filter.passed),
                   .starts = NEW_ARRAY(u64, ranges)};
  parallel_ranges(count, FILTER_GRAIN, test_range, &filter);
  u32 total = prefix_sum(filter.starts, ranges, 0);
  filter.results = NEW_ARRAY(u32, total);
  if (total)
    parallel_ranges(count, FILTER_GRAIN, list_range, &filter);
  return (IdList){filter.results, total, total};
}

// The prefix sum totals each range in parallel, sums the totals serially, and then fills in each
// range in parallel from its own start.
enum { SUM_GRAIN = GRAIN_OF(1 << 15) };

typedef struct {
  u64 *sizes;
  u64 *range_starts;
} PrefixSum;

static u64 accumulate(u64 *sizes, u32 count, u64 total) {
  for (u32 i = 0; i < count; i++) {
    u64 size = sizes[i];
    sizes[i] = total;
    total += size;
  }
  return total;
}

static void total_range(void *context, u32 begin, u32 end) {
  PrefixSum *sums = context;
  u64 total = 0;
  for (u32 i = begin; i < end; i++)
    total += sums->sizes[i];
  sums->range_starts[begin / SUM_GRAIN] = total;
}

static void accumulate_range(void *context, u32 begin, u32 end) {
  PrefixSum *sums = context;
  accumulate(sums->sizes + begin, end - begin, sums->range_starts[begin / SUM_GRAIN]);
}

u64 prefix_sum(u64 *sizes, u32 count, u64 base) {
  u32 ranges = divide_up(count, SUM_GRAIN);
  if (ranges <= 2)
    return accumulate(sizes, count, base);
  PrefixSum sums = {sizes, NEW_ARRAY(u64, ranges)};
  parallel_ranges(count, SUM_GRAIN, total_range, &sums);
  u64 end = accumulate(sums.range_starts, ranges, base);
  parallel_ranges(count, SUM_GRAIN, accumulate_range, &sums);
  return end;
}
