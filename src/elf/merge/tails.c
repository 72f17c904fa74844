// Sorted by their bytes from the last to the first, strings follow those that end in them.
#include "elf/merge/tails.h"

#include "base/parallel.h"
#include "base/sort.h"

#include <stdlib.h>

enum { BUCKETS = 256 };

typedef struct {
  const Interner *contents;
  const bool *may_move;
  Keyed *order; // by the last byte before the NUL
  u32 count;
  u32 *hosts;
} Job;

static u32 common_tail(Text a, Text b) {
  u32 size = 0;
  while (size < lesser(a.size, b.size) && a.data[a.size - size - 1] == b.data[b.size - size - 1])
    size++;
  return size;
}

static int compare_backwards(const void *left, const void *right, void *contents) {
  Text a = interned_text(contents, value_of(*(const Keyed *)left)),
       b = interned_text(contents, value_of(*(const Keyed *)right));
  u32 same = common_tail(a, b);
  if (same == a.size || same == b.size)
    return (a.size < b.size) - (a.size > b.size);
  return (u8)a.data[a.size - same - 1] - (u8)b.data[b.size - same - 1];
}

static void search_bucket(void *context, u32 bucket) {
  const Job *job = context;
  u32 begin = find_key(job->order, job->count, bucket),
      end = find_key(job->order, job->count, bucket + 1);
  qsort_r(job->order + begin, end - begin, sizeof(Keyed), compare_backwards, (void *)job->contents);
  for (u32 i = begin, host = 0; i < end; i++) {
    u32 number = value_of(job->order[i]);
    Text string = interned_text(job->contents, number);
    if (!host || common_tail(interned_text(job->contents, host), string) < string.size)
      host = number;
    else if (job->may_move[number])
      job->hosts[number] = host;
  }
}

u32 *find_hosts(const Interner *contents, IdList strings, const bool *may_move) {
  Job job = {contents, may_move, NEW_ARRAY(Keyed, strings.count), strings.count,
             NEW_ARRAY(u32, interned_limit(contents))};
  for (u32 i = 0; i < strings.count; i++) {
    Text string = interned_text(contents, strings.items[i]);
    job.order[i] = keyed(string.size > 1 ? (u8)string.data[string.size - 2] : 0, strings.items[i]);
  }
  job.order = sort_by_key(job.order, job.count, BUCKETS - 1);
  parallel_for(BUCKETS, search_bucket, &job);
  return job.hosts;
}
