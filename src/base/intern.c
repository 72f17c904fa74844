// String interning, by a concurrent hash table with open addressing and linear probing.
//
// A slot is one 64-bit word, with a string's hash in the high half and its number in the low half,
// or 0 if it is empty. To insert a string, a thread stores it in `strings` under the thread's next
// unused number, and then publishes that number with a compare-and-swap on an empty slot. If
// another thread fills the slot first, the loser compares the two strings, and either returns the
// winner's number or goes on probing.
//
// The table is not lock-free. Every batch holds a read-write lock for reading, which lets any
// number of threads insert at once. A thread that must grow the table takes the lock for writing,
// and all other threads wait until it has rehashed. Lookups by find_interned take no lock.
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

enum { BLOCK_SIZE = 16 * INTERN_CHUNK };

// The numbers that one thread has reserved and not yet used.
typedef struct {
  u32 next, end;
  u8 rest_of_cache_line[56];
} NumberBlock;

struct Interner {
  u64 *slots;
  Text *strings; // Indexed by number.
  u32 slot_bits;
  u32 capacity;        // The length of `strings`, which is three quarters of the number of slots.
  NumberBlock *blocks; // Indexed by thread number.
  u8 rest_of_cache_line[64]; // Keeps the often written fields below away from those above.
  pthread_rwlock_t lock;
  u32 limit; // The first number that no thread has reserved.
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
  Text *strings = NEW_ARRAY(Text, capacity);
  if (interner->strings)
    memcpy(strings, interner->strings, interner->capacity * sizeof(Text));
  interner->strings = strings;
  interner->capacity = capacity;
}

Interner *new_interner(u64 expected) {
  Interner *interner = NEW(Interner);
  pthread_rwlockattr_t attributes;
  pthread_rwlockattr_init(&attributes);
#ifdef __GLIBC__
  // Without this, a writer waits until the readers have used up their blocks too.
  pthread_rwlockattr_setkind_np(&attributes, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
#endif
  pthread_rwlock_init(&interner->lock, &attributes);
  interner->blocks = NEW_ARRAY(NumberBlock, MOST_THREADS);
  interner->limit = 1;
  resize(interner, expected + (u64)thread_count() * BLOCK_SIZE);
  return interner;
}

// Takes the read lock, with at least `count` numbers in the calling thread's block.
static NumberBlock *lock_with_room(Interner *interner, u32 count) {
  NumberBlock *block = &interner->blocks[thread_number()];
  pthread_rwlock_rdlock(&interner->lock);
  if (block->end - block->next >= count)
    return block;
  block->next = ATOMIC_ADD(&interner->limit, BLOCK_SIZE);
  block->end = block->next + BLOCK_SIZE;
  if (block->end <= interner->capacity)
    return block;

  pthread_rwlock_unlock(&interner->lock);
  pthread_rwlock_wrlock(&interner->lock);
  if (block->end > interner->capacity)
    resize(interner, 2 * (u64)block->end);
  pthread_rwlock_unlock(&interner->lock);
  pthread_rwlock_rdlock(&interner->lock);
  return block;
}

static bool slot_holds(const Interner *interner, u64 entry, Text string, u32 hash) {
  if (entry >> 32 != hash)
    return false;
  Text held = interner->strings[(u32)entry];
  return held.size == string.size && memcmp(held.data, string.data, string.size) == 0;
}

static u32 insert(Interner *interner, NumberBlock *block, Text string, u32 hash) {
  for (u64 slot = first_slot(interner, hash);; slot = next_slot(interner, slot)) {
    u64 entry = __atomic_load_n(&interner->slots[slot], __ATOMIC_ACQUIRE);
    if (!entry) {
      interner->strings[block->next] = string;
      if (__atomic_compare_exchange_n(&interner->slots[slot], &entry, (u64)hash << 32 | block->next,
                                      false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return block->next++;
      // The number may stay unused, and must then have no text.
      interner->strings[block->next] = (Text){0};
    }
    if (slot_holds(interner, entry, string, hash))
      return (u32)entry;
  }
}

// A string that is present costs three dependent cache misses: its slot, its entry in `strings`,
// and its bytes. Taking the whole batch through each step in turn lets them overlap.
static void prefetch_matches(const Interner *interner, const u32 *hashes, u32 count) {
  u32 likely[INTERN_CHUNK];
  for (u32 i = 0; i < count; i++) {
    u64 entry =
        __atomic_load_n(&interner->slots[first_slot(interner, hashes[i])], __ATOMIC_ACQUIRE);
    likely[i] = entry >> 32 == hashes[i] ? (u32)entry : 0;
    __builtin_prefetch(&interner->strings[likely[i]]);
  }
  for (u32 i = 0; i < count; i++)
    __builtin_prefetch(interner->strings[likely[i]].data);
}

void intern_chunk(Interner *interner, const Text *strings, u32 count, u32 *numbers) {
  assert(count <= INTERN_CHUNK);
  u32 hashes[INTERN_CHUNK];
  NumberBlock *block = lock_with_room(interner, count);
  for (u32 i = 0; i < count; i++) {
    hashes[i] = hash_text(strings[i]);
    __builtin_prefetch(&interner->slots[first_slot(interner, hashes[i])]);
  }
  prefetch_matches(interner, hashes, count);
  for (u32 i = 0; i < count; i++)
    numbers[i] = insert(interner, block, strings[i], hashes[i]);
  pthread_rwlock_unlock(&interner->lock);
}

u32 intern(Interner *interner, Text string) {
  u32 number;
  intern_chunk(interner, &string, 1, &number);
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

Text interned_text(const Interner *interner, u32 number) { return interner->strings[number]; }
u32 interned_limit(const Interner *interner) { return interner->limit; }
