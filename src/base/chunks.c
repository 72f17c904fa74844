// Joining chunks, in parallel.
#include "base/chunks.h"

#include "base/parallel.h"

typedef struct {
  ByteList chunks;
  u64 *offsets;
  u8 *out;
} ChunkCopy;

static void copy_chunk(void *context, u32 number) {
  const ChunkCopy *copy = context;
  memcpy(copy->out + copy->offsets[number], copy->chunks.items[number].data,
         copy->chunks.items[number].size);
}

// Large chunks are divided, since one section can be most of the file.
void join_chunks(ByteList chunks, u8 *out) {
  enum { PIECE_SIZE = 512 << 10 };
  ChunkCopy copy = {.out = out};
  EACH(chunk, chunks)
    for (u64 done = 0; done < chunk->size; done += PIECE_SIZE)
      PUSH(&copy.chunks, (Bytes){chunk->data + done, min(chunk->size - done, PIECE_SIZE)});
  copy.offsets = NEW_ARRAY(u64, copy.chunks.count);
  for (u32 i = 0; i < copy.chunks.count; i++)
    copy.offsets[i] = copy.chunks.items[i].size;
  prefix_sum(copy.offsets, copy.chunks.count, 0);
  parallel_for(copy.chunks.count, copy_chunk, &copy);
}

u64 total_size(ByteList chunks) {
  u64 size = 0;
  EACH(chunk, chunks)
    size += chunk->size;
  return size;
}
