// Joining chunks. Any range of the result can be made by itself, so threads can share the work.
#include "base/chunks.h"

#include "base/parallel.h"

JoinedChunks locate_chunks(ByteList chunks) {
  u64 *offsets = NEW_ARRAY(u64, chunks.count + 1);
  for (u32 i = 0; i < chunks.count; i++)
    offsets[i + 1] = offsets[i] + chunks.items[i].size;
  return (JoinedChunks){chunks, offsets};
}

void copy_joined(const JoinedChunks *joined, u8 *out, u64 begin, u64 end) {
  const u64 *offsets = joined->offsets;
  u32 low = 0;
  for (u32 high = joined->chunks.count; high - low > 1;) {
    u32 middle = low + (high - low) / 2;
    *(offsets[middle] <= begin ? &low : &high) = middle;
  }
  for (u32 i = low; begin < end; begin = offsets[++i])
    if (joined->chunks.items[i].data)
      memcpy(out + begin, joined->chunks.items[i].data + (begin - offsets[i]),
             min(end, offsets[i + 1]) - begin);
}

enum { PIECE_SIZE = 512 << 10 };

typedef struct {
  JoinedChunks joined;
  u8 *out;
  u64 size;
} ChunkCopy;

static void copy_piece(void *context, u32 number) {
  const ChunkCopy *copy = context;
  u64 begin = (u64)number * PIECE_SIZE;
  copy_joined(&copy->joined, copy->out, begin, min(begin + PIECE_SIZE, copy->size));
}

void join_chunks(ByteList chunks, u8 *out) {
  ChunkCopy copy = {locate_chunks(chunks), out, total_size(chunks)};
  parallel_for(divide_up(copy.size, PIECE_SIZE), copy_piece, &copy);
}

u64 total_size(ByteList chunks) {
  u64 size = 0;
  EACH(chunk, chunks)
    size += chunk->size;
  return size;
}
