// The parallel traversal, by nested loops.
//
// The amount of work is not known in advance, and one seed may lead to most of the graph. So a task
// visits a batch of items, and then starts a loop of its own over the items that those turned up.
// Threads share nothing but the loops' counters, and no item waits for any but the one that found
// it.
#include "base/worklist.h"

#include "base/parallel.h"

// A long path in the graph must not overflow the stack, so deeper items wait for another round.
enum { DEEPEST_LOOP = 48 };

typedef struct {
  Visitor *visit;
  void *context;
  u32 grain;
  IdList *postponed; // Indexed by thread number.
} Traversal;

typedef struct {
  const Traversal *traversal;
  IdList items;
  u32 depth;
} Level;

static void move_items(IdList *from, IdList *to) {
  append_ids(to, *from);
  from->count = 0;
}

static void visit_batch(void *context, u32 begin, u32 end) {
  const Level *level = context;
  const Traversal *traversal = level->traversal;
  Level next = {traversal, .depth = level->depth + 1};
  IdList spare = {0};
  traversal->visit(traversal->context, level->items.items + begin, end - begin, &next.items);
  // Too few items to share are visited here, in two lists that take turns.
  while (next.items.count && next.items.count <= traversal->grain) {
    IdList batch = next.items;
    next.items = spare;
    traversal->visit(traversal->context, batch.items, batch.count, &next.items);
    spare = (IdList){batch.items, 0, batch.capacity};
  }
  if (next.depth < DEEPEST_LOOP)
    parallel_ranges(next.items.count, traversal->grain, visit_batch, &next);
  else
    move_items(&next.items, &traversal->postponed[thread_number()]);
}

void parallel_traverse(IdList seeds, u32 grain, Visitor *visit, void *context) {
  Traversal traversal = {visit, context, GRAIN_OF(grain), NEW_ARRAY(IdList, thread_count())};
  while (seeds.count) {
    parallel_ranges(seeds.count, grain, visit_batch, &(Level){&traversal, seeds, 0});
    seeds = (IdList){0};
    for (u32 thread = 0; thread < thread_count(); thread++)
      move_items(&traversal.postponed[thread], &seeds);
  }
}
