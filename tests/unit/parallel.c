// The parallel primitives give what their plain serial counterparts give.
#include "base/parallel.h"
#include "base/atomic.h"
#include "base/sort.h"
#include "base/worklist.h"
#include "check.h"

static bool is_odd(const void *values, u32 index) { return ((const u64 *)values)[index] & 1; }

static void check_filter_and_sum(u32 count) {
  u64 *values = NEW_ARRAY(u64, count), *sums = NEW_ARRAY(u64, count);
  for (u32 i = 0; i < count; i++)
    sums[i] = values[i] = random_below(1000);
  IdList odd = parallel_filter(count, is_odd, values);
  u64 end = prefix_sum(sums, count, 5), total = 5;
  u32 seen = 0;
  for (u32 i = 0; i < count; total += values[i++]) {
    CHECK(sums[i] == total);
    if (values[i] & 1)
      CHECK(seen < odd.count && odd.items[seen++] == i);
  }
  CHECK(end == total && seen == odd.count);
}

static int compare_items(const void *a, const void *b) {
  return (*(const Keyed *)a > *(const Keyed *)b) - (*(const Keyed *)a < *(const Keyed *)b);
}

// The values rise, so sorting by the whole item is what a stable sort by key must give.
static void check_sort(u32 count, u32 largest_key) {
  Keyed *items = NEW_ARRAY(Keyed, count), *expected = NEW_ARRAY(Keyed, count);
  for (u32 i = 0; i < count; i++)
    expected[i] = items[i] = keyed(random_below((u64)largest_key + 1), i);
  qsort(expected, count, sizeof(Keyed), compare_items);
  items = sort_by_key(items, count, largest_key);
  CHECK(memcmp(items, expected, count * sizeof(Keyed)) == 0);
  u32 key = largest_key / 2, at = find_key(items, count, key);
  CHECK((at == count || key_of(items[at]) >= key) && (at == 0 || key_of(items[at - 1]) < key));
}

enum { NODES = 30000 };

typedef struct {
  u32 edges[NODES][2];
  bool reached[NODES];
  u32 visits[NODES];
} Graph;

static void visit(void *context, const u32 *nodes, u32 count, IdList *found) {
  Graph *graph = context;
  for (const u32 *node = nodes; node < nodes + count; node++) {
    ATOMIC_ADD(&graph->visits[*node], 1);
    for (u32 i = 0; i < 2; i++)
      if (set_once(&graph->reached[graph->edges[*node][i]]))
        PUSH(found, graph->edges[*node][i]);
  }
}

// If edges lead only a short way forward, the paths are far longer than loops may nest.
static void check_traversal(u32 grain, u32 reach) {
  Graph *graph = NEW(Graph), *serial = NEW(Graph);
  for (u32 i = 0; i < 2 * NODES; i++)
    graph->edges[i / 2][i % 2] = (i / 2 + 1 + i % 2 + random_below(reach)) % NODES;
  graph->reached[0] = true;
  *serial = *graph;
  IdList stack = {0};
  PUSH(&stack, 0);
  parallel_traverse(stack, grain, visit, graph);
  while (stack.count)
    visit(serial, &(u32){stack.items[--stack.count]}, 1, &stack);
  CHECK(memcmp(graph->visits, serial->visits, sizeof graph->visits) == 0);
}

typedef struct {
  u32 depth;
  u32 leaves[4]; // By index: how many tasks ran at the bottom of its loops.
} Nest;

static void count_leaves(void *context, u32 index) {
  Nest *outer = context, inner = {.depth = outer->depth - 1};
  if (outer->depth)
    parallel_for(COUNT_OF(inner.leaves), count_leaves, &inner);
  outer->leaves[index] =
      !outer->depth + inner.leaves[0] + inner.leaves[1] + inner.leaves[2] + inner.leaves[3];
}

// Each task runs once, and a loop returns only when the loops inside it have.
static void check_nested_loops(void) {
  Nest nest = {.depth = 6};
  count_leaves(&nest, 0);
  CHECK(nest.leaves[0] == 1U << 2 * nest.depth);
}

int main(void) {
  static const u32 counts[] = {0, 1, 63, FINE_GRAIN, FINE_GRAIN + 1, 100000};
  static const u32 largest_keys[] = {0, 1, 2047, 2048, UINT32_MAX};
  for (u32 threads = 1; threads <= 5; threads += 2) {
    set_thread_count(threads, false);
    for (u32 i = 0; i < COUNT_OF(counts); i++) {
      check_filter_and_sum(counts[i]);
      for (u32 j = 0; j < COUNT_OF(largest_keys); j++)
        check_sort(counts[i], largest_keys[j]);
    }
    check_traversal(1, NODES);
    check_traversal(16, NODES);
    check_traversal(1, 3);
    check_nested_loops();
  }
}
