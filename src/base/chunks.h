// Chunks: byte ranges that make up one text or file when they are put end to end. Threads can each
// make some, and nothing is copied until they are joined.
#pragma once

#include "base/arena.h"

typedef VEC(Bytes) ByteList;

u64 total_size(ByteList chunks);

// Copies the chunks to `out`, one after another.
void join_chunks(ByteList chunks, u8 *out);
