// What is built on parallel_for: loops over ranges, the filter and the prefix sum. The threads
// themselves are in thread_pool.c.
#include "base/parallel.h"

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
  if (thread_count() > 1 && size > HUGE_PAGE)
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
