// Shards of any kind of data join into one stream, which zlib reads back.
#include "base/compression.h"

#include "base/deflate_shard.h"
#include "check.h"

#include <zlib.h>

// Runs of zeros, words, noise, and deflate data, whose headers could be taken for a shard's own.
static void append_random_run(Buffer *data) {
  u32 end = data->count + 1 + random_below(1 << random_below(17)), kind = random_below(5);
  while (kind < 4 && data->count < end)
    PUSH(data, kind == 0 ? 0 : random_below(kind == 1 ? 256 : 6));
  if (kind == 4 && data->count) {
    Bytes inner = deflate_shard((Bytes){data->items, min(data->count, 5000)}, 1, true);
    append(data, inner.data, inner.size);
  }
}

static void check_stream(Bytes plain, ByteList chunks, int window_bits) {
  u8 *joined = allocate(total_size(chunks)), *back = allocate(plain.size + 1);
  join_chunks(chunks, joined);
  z_stream stream = {.next_in = joined,
                     .avail_in = total_size(chunks),
                     .next_out = back,
                     .avail_out = plain.size + 1};
  CHECK(inflateInit2(&stream, window_bits) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END);
  CHECK(!stream.avail_in && stream.total_out == plain.size &&
        memcmp(back, plain.data, plain.size) == 0);
  inflateEnd(&stream);
  if (window_bits > 0)
    CHECK(decompress(COMPRESSION_ZLIB, (Bytes){joined, total_size(chunks)}, plain.size));
}

int main(void) {
  Buffer data = {0};
  ByteList chunks = {0};
  for (u32 left = 150; left--;) {
    u32 start = data.count;
    while (data.count == start || random_below(3))
      append_random_run(&data);
    u32 level = random_below(2) ? 1 : random_below(7);
    PUSH(&chunks, deflate_shard((Bytes){data.items + start, data.count - start}, level, !left));
  }
  check_stream(bytes_in(data), chunks, -MAX_WBITS);

  CHECK(data.count > 1 << 20);
  chunks.count = 0;
  compress_in_parallel(COMPRESSION_ZLIB, 1, bytes_in(data), &chunks);
  check_stream(bytes_in(data), chunks, MAX_WBITS);
}
