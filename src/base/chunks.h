// Chunks: byte ranges that make up one text or file when they are put end to end. Threads can each
// make some, and nothing is copied until they are joined.
#pragma once

#include "base/arena.h"

typedef VEC(Bytes) ByteList;

u64 total_size(ByteList chunks);

// Copies the chunks to `out`, one after another.
void join_chunks(ByteList chunks, u8 *out);

// Chunks, with the offset that each has once they are joined, and then the total size.
typedef struct {
  ByteList chunks;
  const u64 *offsets;
} JoinedChunks;

JoinedChunks locate_chunks(ByteList chunks);

// Fills in one range of what join_chunks would. A chunk whose data is NULL is skipped.
void copy_joined(const JoinedChunks *joined, u8 *out, u64 begin, u64 end);
