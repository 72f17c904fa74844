// String interning, by a concurrent hash table with open addressing and linear probing.
//
// A slot is one 64-bit word, with a string's hash in the high half and its number in the low half,
// or 0 if it is empty. To insert a string, a thread stores it in `strings` under the thread's next
// unused number, and then publishes that number with a compare-and-swap on an empty slot. If
// another thread fills the slot first, the loser compares the two strings, and either returns the
// winner's number or goes on probing.
//
// Any number of threads insert at once, and they share no lock. Each sets a flag of its own while
// it is in the table. A thread that must grow the table says so, and waits until no flag is set.
// The others then wait until it has rehashed.
//
// Each thread reserves numbers in blocks. That keeps the shared counter cold, and gives strings
// that are met together neighbouring numbers, so arrays indexed by them are read nearly in order.
#include "base/intern.h"

#include "base/atomic.h"
#include "base/diagnostics.h"
#include "base/hash.h"
#include "base/parallel.h"

#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { BLOCK_SIZE = 4 * INTERN_CHUNK };

// The numbers that one thread has reserved and not yet used.
typedef struct {
  u32 next, end;
  _Atomic bool is_inserting;
  u8 rest_of_cache_line[55];
} NumberBlock;

typedef struct {
  const char *data;
  u32 size;
  u32 priority; // The highest that intern_with_priorities has been given for the string.
} Interned;

struct Interner {
  u64 *slots;
  Interned *strings; // Indexed by number.
  u32 slot_bits;
  u32 capacity;        // The length of `strings`, which is three quarters of the number of slots.
  NumberBlock *blocks; // Indexed by thread number.
  _Atomic bool is_growing;
  u8 rest_of_cache_line[64]; // Keeps the often written fields below away from those above.
  pthread_mutex_t growth;    // The thread that grows the table holds this.
  u32 limit;                 // The first number that no thread has reserved.
};

static u64 first_slot(const Interner *interner, u32 hash) {
  return hash >> (32 - interner->slot_bits);
}

static u64 next_slot(const Interner *interner, u64 slot) {
  return (slot + 1) & (((u64)1 << interner->slot_bits) - 1);
}

static void resize(Interner *interner, u64 wanted) {
  const u64 *old_slots = interner->slots;
  u64 old_count = old_slots ? (u64)1 << interner->slot_bits : 0;
  interner->slot_bits = ceil_log2(wanted + wanted / 3 + 1);
  if (interner->slot_bits > 32)
    die_out_of_memory();
  interner->slots = NEW_SHARED_ARRAY(u64, (u64)1 << interner->slot_bits);
  for (u64 i = 0; i < old_count; i++) {
    if (!old_slots[i])
      continue;
    u64 slot = first_slot(interner, old_slots[i] >> 32);
    while (interner->slots[slot])
      slot = next_slot(interner, slot);
    interner->slots[slot] = old_slots[i];
  }

  u32 capacity = ((u64)3 << interner->slot_bits) / 4;
  Interned *strings = NEW_ARRAY(Interned, capacity);
  if (interner->strings)
    memcpy(strings, interner->strings, interner->capacity * sizeof *strings);
  interner->strings = strings;
  interner->capacity = capacity;
}

Interner *new_interner(u64 expected) {
  Interner *interner = NEW(Interner);
  pthread_mutex_init(&interner->growth, NULL);
  interner->blocks = NEW_ARRAY(NumberBlock, MOST_THREADS);
  interner->limit = 1;
  resize(interner, expected + min(thread_count(), 2 + expected / INTERN_CHUNK) * BLOCK_SIZE + 1);
  return interner;
}

static void grow_to_hold(Interner *interner, u32 limit) {
  pthread_mutex_lock(&interner->growth);
  if (limit > interner->capacity) {
    interner->is_growing = true;
    for (u32 thread = 0; thread < thread_count(); thread++)
      while (interner->blocks[thread].is_inserting)
        sched_yield();
    resize(interner, (u64)limit * 3 / 2);
    interner->is_growing = false;
  }
  pthread_mutex_unlock(&interner->growth);
}

// Sets the calling thread's flag, and returns its block, which has at least `count` numbers.
static NumberBlock *start_inserting(Interner *interner, u32 count) {
  NumberBlock *block = &interner->blocks[thread_number()];
  if (block->end - block->next < count) {
    block->next = ATOMIC_ADD(&interner->limit, BLOCK_SIZE);
    block->end = block->next + BLOCK_SIZE;
  }
  for (;;) {
    block->is_inserting = true;
    if (!interner->is_growing && block->end <= interner->capacity)
      return block;
    block->is_inserting = false;
    grow_to_hold(interner, block->end);
  }
}

Text interned_text(const Interner *interner, u32 number) {
  return (Text){interner->strings[number].data, interner->strings[number].size};
}

void prefetch_interned(const Interner *interner, u32 number) {
  prefetch(&interner->strings[number]);
}

static ALWAYS_INLINE bool is_number_of(const Interner *interner, u32 number, Text string) {
  Text held = interned_text(interner, number);
  return held.size == string.size && memcmp(held.data, string.data, string.size) == 0;
}

static ALWAYS_INLINE bool slot_holds(const Interner *interner, u64 entry, Text string, u32 hash) {
  return entry >> 32 == hash && is_number_of(interner, entry, string);
}

static ALWAYS_INLINE u32 insert(Interner *interner, NumberBlock *block, Text string, u32 hash) {
  for (u64 slot = first_slot(interner, hash);; slot = next_slot(interner, slot)) {
    u64 entry = __atomic_load_n(&interner->slots[slot], __ATOMIC_ACQUIRE);
    if (!entry) {
      prefetch(&interner->strings[min(block->next + 16, block->end)]);
      interner->strings[block->next] = (Interned){string.data, .size = string.size};
      if (__atomic_compare_exchange_n(&interner->slots[slot], &entry, (u64)hash << 32 | block->next,
                                      false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return block->next++;
      // The number may stay unused, and must then have no text.
      interner->strings[block->next] = (Interned){0};
    }
    if (slot_holds(interner, entry, string, hash))
      return (u32)entry;
  }
}

static void stop_inserting(NumberBlock *block) {
  atomic_store_explicit(&block->is_inserting, false, memory_order_release);
}

// Returns the number in the first slot for a hash, if it has that hash. Otherwise 0.
static ALWAYS_INLINE u32 likely_number(const Interner *interner, u32 hash) {
  u64 entry = __atomic_load_n(&interner->slots[first_slot(interner, hash)], __ATOMIC_ACQUIRE);
  return entry & -(u64)(entry >> 32 == hash);
}

static ALWAYS_INLINE void prefetch_ends(Text text) {
  prefetch(text.data);
  prefetch(text.size ? text.data + text.size - 1 : text.data);
}

// Some of the indexes in a chunk of strings.
typedef struct {
  u32 count;
  u16 items[INTERN_CHUNK + 1];
} Indexes;

// This has no branch, which the processor would often guess wrongly.
static ALWAYS_INLINE void add_if(Indexes *indexes, u32 index, bool condition) {
  indexes->items[indexes->count] = index;
  indexes->count += condition;
}

// Bucket 0 is for strings of up to 8 bytes, bucket 1 for up to 16, and so on.
enum { SIZE_BUCKETS = 7 };

static ALWAYS_INLINE u32 bucket_for_size(u32 size) {
  return min(ceil_log2(max(size, 8)) - ceil_log2(8), SIZE_BUCKETS - 1);
}

// Hashing and comparing both branch on a string's size. The processor predicts those branches only
// if strings of similar size come together, which makes hashing twice as fast.
static void order_by_size(const Text *strings, u32 count, Indexes *order) {
  Indexes buckets[SIZE_BUCKETS];
  for (u32 i = 0; i < SIZE_BUCKETS; i++)
    buckets[i].count = 0;
  for (u32 i = 0; i < count; i++) {
    Indexes *bucket = &buckets[bucket_for_size(strings[i].size)];
    bucket->items[bucket->count++] = i;
  }
  order->count = 0;
  for (const Indexes *bucket = buckets; bucket < buckets + SIZE_BUCKETS; bucket++) {
    memcpy(order->items + order->count, bucket->items, bucket->count * sizeof *bucket->items);
    order->count += bucket->count;
  }
}

// Compares the strings with those whose numbers they probably have. One that differs gets 0.
static void confirm_numbers(const Interner *interner, const Text *strings, u32 *numbers,
                            const Indexes *likely) {
  enum { AHEAD = 12 };
  for (u32 n = 0; n < min(likely->count, AHEAD); n++)
    prefetch_ends(interned_text(interner, numbers[likely->items[n]]));
  for (u32 n = 0; n < likely->count; n++) {
    if (n + AHEAD < likely->count)
      prefetch_ends(interned_text(interner, numbers[likely->items[n + AHEAD]]));
    u32 i = likely->items[n];
    if (UNLIKELY(!is_number_of(interner, numbers[i], strings[i])))
      numbers[i] = 0;
  }
}

// A string that is present costs three dependent cache misses: its slot, its entry in `strings`,
// and its bytes. Taking the whole chunk through each in turn lets the misses overlap. Insertions
// come last, because a compare-and-swap waits for every miss before it.
static NumberBlock *insert_chunk(Interner *interner, const Text *strings, u32 count, u32 *numbers) {
  assert(count <= INTERN_CHUNK);
  u32 hashes[INTERN_CHUNK] = {0};
  Indexes order, likely, unknown;
  order_by_size(strings, count, &order);
  likely.count = unknown.count = 0;
  NumberBlock *block = start_inserting(interner, count);
  EACH(i, order) {
    hashes[*i] = hash_text(strings[*i]);
    prefetch(&interner->slots[first_slot(interner, hashes[*i])]);
  }
  EACH(i, order) {
    numbers[*i] = likely_number(interner, hashes[*i]);
    prefetch_interned(interner, numbers[*i]);
    add_if(&likely, *i, numbers[*i]);
  }
  confirm_numbers(interner, strings, numbers, &likely);
  for (u32 i = 0; i < count; i++)
    add_if(&unknown, i, !numbers[i]);
  EACH(i, unknown)
    numbers[*i] = insert(interner, block, strings[*i], hashes[*i]);
  return block;
}

void intern_chunk(Interner *interner, const Text *strings, u32 count, u32 *numbers) {
  stop_inserting(insert_chunk(interner, strings, count, numbers));
}

u32 intern_with_priorities(Interner *interner, const Text *strings, u32 count, u32 *numbers,
                           const u32 *priorities, u32 *leaders) {
  NumberBlock *block = insert_chunk(interner, strings, count, numbers);
  u32 leader_count = 0;
  for (u32 i = 0; i < count; i++)
    if (ATOMIC_MAX(&interner->strings[numbers[i]].priority, priorities[i]))
      leaders[leader_count++] = i;
  stop_inserting(block);
  return leader_count;
}

u32 intern(Interner *interner, Text string) {
  NumberBlock *block = start_inserting(interner, 1);
  u32 number = insert(interner, block, string, hash_text(string));
  stop_inserting(block);
  return number;
}

u32 find_interned(const Interner *interner, Text string) {
  u32 hash = hash_text(string);
  for (u64 slot = first_slot(interner, hash);; slot = next_slot(interner, slot)) {
    u64 entry = interner->slots[slot];
    if (!entry || slot_holds(interner, entry, string, hash))
      return (u32)entry;
  }
}

u32 interned_priority(const Interner *interner, u32 number) {
  return interner->strings[number].priority;
}

u32 interned_limit(const Interner *interner) { return interner->limit; }
