// A parallel worklist, for traversing a graph in which visiting one item may discover more. Garbage
// collection is an example: the seeds are the roots, and visiting a section finds those it refers
// to.
//
// The worklist does not remember what has been visited. The visitor must push each item only once,
// typically by calling set_once on a flag for that item.
#pragma once

#include "base/arena.h"

// Visits a batch of items, and pushes onto `found` each item that it is the first to reach.
typedef void Visitor(void *context, const u32 *items, u32 count, IdList *found);

// Visits the seeds and all that is reachable from them, in no particular order. A batch has at most
// `grain` items.
void parallel_traverse(IdList seeds, u32 grain, Visitor *visit, void *context);
