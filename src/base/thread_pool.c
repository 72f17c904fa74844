// The thread pool, which runs parallel_for. It has no lock and no queue of tasks:
//
// 1. The thread that starts a loop, its *owner*, adds it to the list of open loops.
// 2. Any thread with nothing to do finds the loop there. The loop's indexes are divided into a
//    *partition* for each thread, with an atomic counter. A thread works through its own partition,
//    and then helps with the others, which balances the load.
// 3. The owner does the same, and then waits for the tasks that others are still running.
//    Meanwhile it helps with any loop that those tasks start.
//
// Partitions keep threads off one another's cache lines. They also give a thread the same files in
// one loop after another, so that it finds their data in its own cache.
//
// Nobody waits for a thread that has taken no index, so a short loop never waits for the scheduler.
// Each thread that joins a loop wakes two more, and each new thread starts two more, so that the
// owner does not spend its time on either.
#include "base/parallel.h"

#include "base/atomic.h"
#include "base/jobserver.h"
#include "base/process.h"
#include "base/resources.h"
#include "base/timing.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FAN_OUT = 2 };

typedef struct {
  u32 next, end;   // The indexes that no thread has taken.
  u8 padding[120]; // Processors fetch cache lines in pairs.
} Partition;

// A Loop is never freed, so a thread may still look at one that has ended.
typedef struct Loop {
  Task *task;
  void *context;
  u32 count;
  pthread_barrier_t *all_joined; // NULL unless each thread has a fixed share.
  const struct Loop *outer;      // The loop whose task started this one, or NULL.
  struct Loop *older;            // The next in the list of open loops.
  Partition *partitions;
  u32 partition_count;
  _Atomic u32 done; // The number of tasks that have ended.
} Loop;

// Why a thread has nothing to do. The values are bits for the futex.
typedef enum { IDLE_HELPER = 1, WAITING_OWNER = 2 } Sleeper;

static struct {
  Loop *_Atomic newest; // The head of the list of open loops.
  _Atomic u32 events;   // It changes whenever a loop opens or ends, and threads sleep on it.
  _Atomic u32 sleepers[WAITING_OWNER + 1];

  // Numbers of helper threads
  _Atomic u32 allowed; // Those that may work at present.
  _Atomic u32 wanted;  // Those that should exist.
  _Atomic u32 started, arrived;

  u32 threads; // The limit, which includes the main thread.
  bool shares_jobs;
  _Atomic bool spins, is_out_of_threads;
} pool = {.threads = 1};

static _Thread_local u32 own_number;
static _Thread_local const Loop *current_loop;

// A thread that spins would only keep another one off its processor if there are too few.
void set_thread_count(u32 count, bool shares_jobs) {
  pool.threads = min(max(count, 1), MOST_THREADS);
  pool.shares_jobs = shares_jobs;
  pool.spins = !FINEST_GRAIN && count > 1 && (shares_jobs || count <= available_processors());
}

u32 thread_count(void) { return pool.threads; }
u32 thread_number(void) { return own_number; }

// Sleeping and waking

static void pause_processor(void) {
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

// Returns once `pool.events` differs from `seen`, or sooner. Waking a thread takes longer than most
// of the gaps between a link's loops, so it spins for a moment before it sleeps.
static void await_event(u32 seen, Sleeper kind) {
  const double longest_spin = 200e-6;
  for (double start = seconds_now(); pool.spins && seconds_now() < start + longest_spin;) {
    if (pool.events != seen)
      return;
    pause_processor();
  }
  pool.sleepers[kind]++;
  syscall(SYS_futex, &pool.events, FUTEX_WAIT_BITSET_PRIVATE, seen, NULL, NULL, kind);
  pool.sleepers[kind]--;
}

static void wake(Sleeper kind, u32 count) {
  if (count && pool.sleepers[kind])
    syscall(SYS_futex, &pool.events, FUTEX_WAKE_BITSET_PRIVATE, count, NULL, NULL, kind);
}

static void announce_event(void) {
  pool.events++;
  wake(WAITING_OWNER, INT_MAX);
}

// Running tasks

static u32 tasks_in(const Partition *partition) {
  return partition->end - min(LOAD_RELAXED(&partition->next), partition->end);
}

// No caller needs to count further than FAN_OUT + 1.
static u32 tasks_left(const Loop *loop) {
  u32 count = 0;
  for (u32 i = 0; i < loop->partition_count && count <= FAN_OUT; i++)
    count += tasks_in(&loop->partitions[i]);
  return count;
}

static bool is_inside(const Loop *loop, const Loop *outer) {
  while (loop && loop != outer)
    loop = loop->outer;
  return loop == outer;
}

// Returns a loop that has tasks left, inside `outer` unless that is NULL. Loops with none left are
// taken off the head of the list.
static Loop *find_loop(const Loop *outer) {
  Loop *loop = pool.newest;
  while (loop && !tasks_left(loop))
    if (atomic_compare_exchange_weak(&pool.newest, &loop, loop->older))
      loop = loop->older;
  while (loop && !(tasks_left(loop) && (!outer || is_inside(loop, outer))))
    loop = loop->older;
  return loop;
}

// A helper that may not work would not pass the call on, so if there is one, all are woken.
static void call_for_help(const Loop *loop) {
  u32 left = tasks_left(loop);
  if (left > 1)
    wake(IDLE_HELPER,
         pool.allowed < pool.started || FINEST_GRAIN ? INT_MAX : min(left - 1, FAN_OUT));
}

// With FINEST_GRAIN, neighbouring indexes go to different threads. None starts until all have
// joined, or ThreadSanitizer could take one's work to come before another's, and miss their races.
static u32 run_fixed_share(Loop *loop) {
  u32 stride = pool.allowed + 1;
  pthread_barrier_wait(loop->all_joined);
  STORE_RELAXED(&loop->partitions->next, loop->count);
  u32 ran = 0;
  for (u64 index = own_number; index < loop->count; index += stride, ran++)
    loop->task(loop->context, index);
  return ran;
}

static u32 run_partition(const Loop *loop, Partition *partition) {
  u32 ran = 0;
  for (u32 index; tasks_in(partition) && (index = ATOMIC_ADD(&partition->next, 1)) < partition->end;
       ran++) {
    if (FINEST_GRAIN)
      sched_yield();
    loop->task(loop->context, index);
  }
  return ran;
}

static u32 run_any_share(Loop *loop) {
  u32 ran = 0;
  for (u32 i = 0; i < loop->partition_count; i++)
    ran += run_partition(loop, &loop->partitions[(own_number + i) % loop->partition_count]);
  return ran;
}

static void join_loop(Loop *loop) {
  const Loop *previous = current_loop;
  double start = timing_start();
  call_for_help(loop);
  current_loop = loop;
  u32 ran = loop->all_joined ? run_fixed_share(loop) : run_any_share(loop);
  current_loop = previous;
  if (!ran)
    return;
  if (!previous)
    note_work(own_number, start);
  if (atomic_fetch_add(&loop->done, ran) + ran == loop->count)
    announce_event();
}

// Helper threads

static void start_helpers(void);

static void *run_helper(void *number) {
  own_number = *(u32 *)number;
  start_helpers();
  pool.arrived++;
  for (;;) {
    u32 seen = pool.events;
    Loop *loop = find_loop(NULL);
    if (loop && own_number <= pool.allowed)
      join_loop(loop);
    else
      await_event(seen, IDLE_HELPER);
  }
  return NULL;
}

// Linux often queues a new thread behind its creator, where it waits for milliseconds although
// other processors are idle. Forbidding the creator's processor for a moment moves it.
static void move_to_another_processor(pthread_t thread) {
  cpu_set_t allowed; // The main thread's, since a helper may itself be in the middle of a move.
  if (sched_getaffinity(getpid(), sizeof allowed, &allowed) != 0)
    return;
  cpu_set_t others = allowed;
  CPU_CLR(sched_getcpu(), &others);
  if (pthread_setaffinity_np(thread, sizeof others, &others) == 0)
    pthread_setaffinity_np(thread, sizeof allowed, &allowed);
}

// A task may need as much stack as the main thread usually has. musl's default is only 128 KiB. The
// helper inherits blocked signals: if it handled one itself, the main thread would go on creating
// files while the helper removed them.
static bool start_helper(u32 number) {
  enum { STACK_SIZE = 8 << 20 };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  size_t usual;
  pthread_attr_getstacksize(&attributes, &usual);
  pthread_attr_setstacksize(&attributes, max(usual, STACK_SIZE));
  // A helper may get here while the main thread creates files, so it must not allocate: running out
  // of memory then would leave those files behind.
  static u32 numbers[MOST_THREADS];
  numbers[number] = number;
  pthread_t thread;
  sigset_t previous = hold_signals();
  int error = pthread_create(&thread, &attributes, run_helper, &numbers[number]);
  release_signals(previous);
  pthread_attr_destroy(&attributes);
  if (error)
    return false;
  move_to_another_processor(thread);
  // Only this call makes the thread sanitizer forget the id, which a forked child may use again.
  pthread_detach(thread);
  return true;
}

// The link is correct with any number of threads, so a failure only ends the attempts.
static void start_helpers(void) {
  for (u32 own = 0, last = pool.started; last < pool.wanted && !pool.is_out_of_threads;) {
    if (!atomic_compare_exchange_weak(&pool.started, &last, last + 1))
      continue;
    if (!start_helper(++last)) {
      pool.is_out_of_threads = true;
      pool.arrived++;
    }
    if (++own == FAN_OUT && !FINEST_GRAIN)
      return;
  }
}

void wait_for_idle_threads(void) {
  for (u32 arrived; arrived = pool.arrived, arrived < pool.started;)
    sched_yield();
}

// Loops

// One thread can measure a loop's part in the critical path, by starting each task at the same time
// on that path's clock.
static void run_alone(Loop loop) {
  double start = timing_start(), path_start = critical_path(), path_end = path_start;
  current_loop = &loop;
  for (u32 index = 0; index < loop.count; index++) {
    loop.task(loop.context, index);
    if (measures_critical_path()) {
      path_end = critical_path() > path_end ? critical_path() : path_end;
      set_critical_path(index + 1 < loop.count ? path_start : path_end);
    }
  }
  current_loop = loop.outer;
  if (!loop.outer)
    note_work(own_number, start);
}

// An inner loop has one partition, because most threads are busy with the outer one.
static void partition_loop(Loop *loop) {
  u32 count = loop->outer || FINEST_GRAIN ? 1 : min(pool.allowed + 1, loop->count);
  loop->partitions = NEW_ARRAY(Partition, count);
  loop->partition_count = count;
  for (u64 i = 0; i < count; i++)
    loop->partitions[i] =
        (Partition){.next = i * loop->count / count, .end = (i + 1) * loop->count / count};
}

static void run_on_pool(Loop *loop) {
  partition_loop(loop);
  pool.wanted = max(pool.wanted, loop->outer || FINEST_GRAIN ? pool.allowed
                                                             : min(pool.allowed, loop->count - 1));
  start_helpers();
  if (FINEST_GRAIN && !loop->outer && !pool.is_out_of_threads) {
    loop->all_joined = NEW(pthread_barrier_t);
    pthread_barrier_init(loop->all_joined, NULL, pool.allowed + 1);
  }
  loop->older = pool.newest;
  while (!atomic_compare_exchange_weak(&pool.newest, &loop->older, loop))
    continue;
  announce_event();
  join_loop(loop);
  for (u32 seen; seen = pool.events, loop->done < loop->count;) {
    Loop *inner = find_loop(loop);
    if (inner)
      join_loop(inner);
    else
      await_event(seen, WAITING_OWNER);
  }
}

void parallel_for(u32 count, Task *task, void *context) {
  if (count <= 1) {
    if (count)
      task(context, 0);
    return;
  }
  Loop loop = {.task = task, .context = context, .count = count, .outer = current_loop};
  double start = timing_start();
  if (!loop.outer)
    pool.allowed = pool.shares_jobs ? take_tokens(pool.threads - 1) : pool.threads - 1;
  if (pool.allowed)
    run_on_pool(NEW_COPY(loop));
  else
    run_alone(loop);
  if (!loop.outer)
    note_loop(start);
}
