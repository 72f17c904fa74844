// Compression with zlib and zstd: first decompression and its limits, then parallel compression.
#include "base/compression.h"

#include "base/arena.h"
#include "base/deflate_shard.h"
#include "base/diagnostics.h"
#include "base/parallel.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>

// The ratios are the most that each format can expand. A stated size beyond that means damage, so
// no memory is allocated for it. MOST_EXCESS is the budget of allows_expansion.
enum { ZLIB_BEST_RATIO = 1032, ZSTD_BEST_RATIO = 1 << 15, MOST_EXCESS = 256 << 20 };

static bool is_plausible_size(Compression method, Bytes compressed, u64 size) {
  return size / (method == COMPRESSION_ZLIB ? ZLIB_BEST_RATIO : ZSTD_BEST_RATIO) <= compressed.size;
}

static Bytes decompress_up_to(Compression method, Bytes compressed, u8 *data, u64 most) {
  if (method == COMPRESSION_ZSTD) {
    // The context is kept because creating one queries the processor's features, which is slow in a
    // virtual machine.
    static _Thread_local ZSTD_DCtx *context;
    if (!context && !(context = ZSTD_createDCtx()))
      fatal("out of memory");
    size_t size = ZSTD_decompressDCtx(context, data, most, compressed.data, compressed.size);
    return ZSTD_isError(size) ? (Bytes){0} : (Bytes){data, size};
  }
  static _Thread_local struct libdeflate_decompressor *inflater;
  if (!inflater && !(inflater = libdeflate_alloc_decompressor()))
    die_out_of_memory();
  size_t size;
  return libdeflate_zlib_decompress(inflater, compressed.data, compressed.size, data, most,
                                    &size) == LIBDEFLATE_SUCCESS
             ? (Bytes){data, size}
             : (Bytes){0};
}

bool allows_expansion(Bytes compressed, u64 size) {
  static u64 excess;
  u64 own = min(size - min(size, compressed.size * ZLIB_BEST_RATIO), MOST_EXCESS + 1);
  return !own || __atomic_add_fetch(&excess, own, __ATOMIC_RELAXED) <= MOST_EXCESS;
}

const u8 *decompress(Compression method, Bytes compressed, u64 size) {
  if (!is_plausible_size(method, compressed, size))
    return NULL;
  Bytes bytes = decompress_up_to(method, compressed, allocate(size), size);
  return bytes.size == size ? bytes.data : NULL;
}

// A zlib header is a multiple of 31, and 0x78 means deflate with a 32 KiB window.
static bool starts_like_zlib(const u8 *data) {
  return data[0] == 0x78 && (0x7800 + data[1]) % 31 == 0;
}

Bytes decompress_unlabelled(Bytes compressed, Buffer *buffer) {
  bool is_zstd = compressed.size >= 4 && load32(compressed.data) == ZSTD_MAGICNUMBER;
  Bytes bytes = {0};
  if (!is_zstd && (compressed.size < 2 || !starts_like_zlib(compressed.data)))
    return bytes;
  for (u64 ratio = 8; !bytes.data && ratio <= ZSTD_BEST_RATIO; ratio *= 4) {
    while (buffer->capacity < min(ratio * compressed.size, 1 << 30))
      buffer->items = grow_array(NULL, &buffer->capacity, 1);
    bytes = decompress_up_to(is_zstd ? COMPRESSION_ZSTD : COMPRESSION_ZLIB, compressed,
                             buffer->items, buffer->capacity);
  }
  return bytes;
}

CompressionLevels levels_of(Compression method) {
  // On debug information, zstd's own default of 3 takes half as long again to save 2%.
  enum { USUAL_ZSTD_LEVEL = 2 };
  return method == COMPRESSION_ZLIB
             ? (CompressionLevels){Z_NO_COMPRESSION, Z_BEST_SPEED, Z_BEST_COMPRESSION}
             : (CompressionLevels){1, USUAL_ZSTD_LEVEL, ZSTD_maxCLevel()};
}

// The input is split into shards that are compressed independently and then concatenated. With zstd
// each shard is a frame, and a series of frames is a valid stream. With zlib each shard is raw
// deflate data, as deflate_shard.h describes. One zlib header goes before the shards,
// and the big-endian Adler-32 checksum of the whole input goes after them.
enum { SHARD_SIZE = 1 << 20 };

typedef struct {
  Compression method;
  u32 level;
  Bytes bytes;
  Bytes *shards;
  u32 *checksums;
} ShardedStream;

// The room comes from malloc, so that the next shard can use it again.
static Bytes make_zstd_frame(Bytes shard, u32 level) {
  static _Thread_local ZSTD_CCtx *context;
  u64 capacity = ZSTD_compressBound(shard.size);
  u8 *room = malloc(capacity);
  if (!room || (!context && !(context = ZSTD_createCCtx())))
    die_out_of_memory();
  u64 size = ZSTD_compressCCtx(context, room, capacity, shard.data, shard.size, (int)level);
  if (ZSTD_isError(size))
    die_out_of_memory();
  Bytes frame = {enlarge(room, size, size), size};
  free(room);
  return frame;
}

static void compress_shard(void *context, u32 number) {
  const ShardedStream *stream = context;
  u64 start = (u64)number * SHARD_SIZE;
  Bytes shard = {stream->bytes.data + start, min(SHARD_SIZE, stream->bytes.size - start)};
  if (stream->method == COMPRESSION_ZLIB) {
    stream->shards[number] =
        deflate_shard(shard, stream->level, start + shard.size == stream->bytes.size);
    stream->checksums[number] = libdeflate_adler32(1, shard.data, shard.size);
  } else {
    stream->shards[number] = make_zstd_frame(shard, stream->level);
  }
}

void compress_in_parallel(Compression method, u32 level, Bytes bytes, ByteList *chunks) {
  u32 count = divide_up(bytes.size, SHARD_SIZE), *checksum = NEW(u32);
  ShardedStream stream = {.method = method,
                          .level = level,
                          .bytes = bytes,
                          .shards = NEW_ARRAY(Bytes, count),
                          .checksums = NEW_ARRAY(u32, count)};
  parallel_for(count, compress_shard, &stream);
  if (method == COMPRESSION_ZLIB)
    PUSH(chunks, (Bytes){(const u8 *)"\x78\x01", 2});
  *checksum = 1;
  for (u64 i = 0; i < count; i++) {
    PUSH(chunks, stream.shards[i]);
    *checksum = adler32_combine(*checksum, stream.checksums[i],
                                (long)min(SHARD_SIZE, bytes.size - i * SHARD_SIZE));
  }
  *checksum = __builtin_bswap32(*checksum);
  if (method == COMPRESSION_ZLIB)
    PUSH(chunks, (Bytes){(const u8 *)checksum, sizeof *checksum});
}
