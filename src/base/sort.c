// A least-significant-digit radix sort. In each pass, every range of items counts its digits, the
// counts become output positions, and every range scatters its items to those positions. Positions
// are assigned by digit and then by range, which makes the sort stable. Keys are usually small, so
// one or two passes are enough.
#include "base/sort.h"

#include "base/parallel.h"

#include <stdlib.h>

enum { MOST_DIGIT_BITS = 11, SORT_GRAIN = 1 << 15 };

typedef struct {
  Keyed *from, *to;
  u32 count, grain;
  u32 shift, radix;
  u32 *positions; // Indexed by range, then by digit.
} RadixPass;

// Each range has a row of counters, so a grain of 1 would take too much memory for a long list.
static u32 grain_for(u32 count) { return FINEST_GRAIN ? divide_up(count, 16) : SORT_GRAIN; }

static u32 start_of(const RadixPass *pass, u32 range) {
  return min((u64)range * pass->grain, pass->count);
}

static u32 *positions_of(const RadixPass *pass, u32 range) {
  return pass->positions + (u64)range * pass->radix;
}

static void count_digits(void *context, u32 range) {
  const RadixPass pass = *(RadixPass *)context;
  u32 *counts = memset(positions_of(&pass, range), 0, pass.radix * sizeof(u32));
  for (u32 i = start_of(&pass, range), end = start_of(&pass, range + 1); i < end; i++)
    counts[(pass.from[i] >> pass.shift) & (pass.radix - 1)]++;
}

static void counts_to_positions(const RadixPass *pass, u32 ranges) {
  u32 total = 0;
  for (u32 digit = 0; digit < pass->radix; digit++)
    for (u64 range = 0; range < ranges; range++) {
      u32 *slot = &pass->positions[range * pass->radix + digit];
      u32 count = *slot;
      *slot = total;
      total += count;
    }
}

static void scatter(void *context, u32 range) {
  const RadixPass pass = *(RadixPass *)context;
  u32 *positions = positions_of(&pass, range);
  for (u32 i = start_of(&pass, range), end = start_of(&pass, range + 1); i < end; i++)
    pass.to[positions[(pass.from[i] >> pass.shift) & (pass.radix - 1)]++] = pass.from[i];
}

Keyed *sort_by_key(Keyed *items, u32 count, u32 largest_key) {
  u32 key_bits = ceil_log2((u64)largest_key + 1);
  if (count < 2 || key_bits == 0)
    return items;
  u32 digit_bits = divide_up(key_bits, divide_up(key_bits, MOST_DIGIT_BITS));
  u32 ranges = divide_up(count, grain_for(count));
  RadixPass pass = {.from = items,
                    .to = NEW_SHARED_ARRAY(Keyed, count),
                    .count = count,
                    .grain = grain_for(count),
                    .radix = 1 << digit_bits,
                    .positions = NEW_ARRAY(u32, (u64)ranges << digit_bits)};
  for (pass.shift = 32; pass.shift < 32 + key_bits; pass.shift += digit_bits) {
    parallel_for(ranges, count_digits, &pass);
    counts_to_positions(&pass, ranges);
    parallel_for(ranges, scatter, &pass);
    Keyed *sorted = pass.to;
    pass.to = pass.from;
    pass.from = sorted;
  }
  return pass.from;
}

int compare_keyed(const void *a, const void *b) {
  return (*(const Keyed *)a > *(const Keyed *)b) - (*(const Keyed *)a < *(const Keyed *)b);
}

static int compare_ids(const void *a, const void *b) {
  return (load32(a) > load32(b)) - (load32(a) < load32(b));
}

void sort_ids(IdList *ids) {
  if (ids->count < 2)
    return;
  qsort(ids->items, ids->count, sizeof(u32), compare_ids);
  u32 count = 1;
  EACH(id, *ids)
    if (*id != ids->items[count - 1])
      ids->items[count++] = *id;
  ids->count = count;
}

u32 find_key(const Keyed *items, u32 count, u32 key) {
  u32 low = 0, high = count;
  while (low < high) {
    u32 middle = low + (high - low) / 2;
    if (key_of(items[middle]) < key)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}
