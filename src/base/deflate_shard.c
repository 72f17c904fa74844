// Deflate data is a series of blocks, which need not start on a byte. The first bit of each,
// BFINAL, is set in the last. So a shard that others follow must end as zlib's Z_SYNC_FLUSH does:
// with BFINAL clear, and then an empty stored block, which reaches the next byte.
//
// libdeflate is over twice as fast as zlib, but it always ends the stream, and does not say where
// its last block starts. That block is found by searching from the end for a bit at which zlib can
// decode the end of the shard. zlib itself compresses a shard whose last block has no Huffman codes
// of its own to find it by. ISA-L is faster still, but its output depends on the processor.
#include "base/deflate_shard.h"

#include "base/arena.h"
#include "base/diagnostics.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <zlib.h>

enum { WINDOW_BITS = 15, WINDOW_SIZE = 1 << WINDOW_BITS, FLUSH_SIZE = 32 };

// One shard, and room for its compressed and its decoded form.
typedef struct {
  Bytes plain;
  u8 *packed, *decoded;
  u64 size, capacity; // Of `packed`.
} Shard;

// Returns 57 bits or more.
static u64 bits_at(const Shard *shard, u64 bit) {
  return load64(shard->packed + bit / 8) >> bit % 8;
}

// A quick test for the header of a final block with dynamic Huffman codes (section 3.2.7). The
// lengths of the code that follows it must use up all the bit patterns.
static bool may_start_last_block(const Shard *shard, u64 bit) {
  enum { FINAL_AND_DYNAMIC = 5, HCLEN_AT = 13, LENGTHS_AT = 17, ALL_PATTERNS = 1 << 7 };
  u64 header = bits_at(shard, bit);
  if (header % 8 != FINAL_AND_DYNAMIC)
    return false;
  u64 lengths =
      bits_at(shard, bit + LENGTHS_AT) & (((u64)1 << 3 * (4 + (header >> HCLEN_AT) % 16)) - 1);
  u32 patterns = 0;
#pragma GCC unroll 19
  for (u32 i = 0; i < 19; i++)
    patterns += (ALL_PATTERNS >> (lengths >> 3 * i) % 8) % ALL_PATTERNS;
  return patterns == ALL_PATTERNS;
}

// Decodes one block that follows `before`. Returns whether it ends with the shard's last byte.
static bool decode_last_block(z_stream *stream, const Shard *shard, u64 bit, Bytes before) {
  u64 kept = min(before.size, WINDOW_SIZE);
  inflateReset(stream);
  inflateSetDictionary(stream, before.data + before.size - kept, kept);
  inflatePrime(stream, 8 - (int)(bit % 8), shard->packed[bit / 8] >> bit % 8);
  stream->next_in = shard->packed + bit / 8 + 1;
  stream->avail_in = shard->size - bit / 8 - 1;
  stream->next_out = shard->decoded;
  stream->avail_out = shard->plain.size;
  enum { AT_END_OF_BLOCK = 128 };
  return inflate(stream, Z_BLOCK) == Z_OK && stream->data_type & AT_END_OF_BLOCK &&
         !stream->avail_in;
}

// The first decoding only measures the block, so any window will do. That tells what comes before
// it, with which the second must give the very bytes that end the shard.
static bool starts_last_block(z_stream *stream, const Shard *shard, u64 bit) {
  if (!decode_last_block(stream, shard, bit, shard->plain) || !stream->total_out)
    return false;
  u64 size = stream->total_out, start = shard->plain.size - size;
  return decode_last_block(stream, shard, bit, (Bytes){shard->plain.data, start}) &&
         memcmp(shard->decoded, shard->plain.data + start, size) == 0;
}

// The zeros that pad the last byte serve as the stored block's header, if there are three of them.
static void append_stored_block(Shard *shard, u32 unused_bits) {
  shard->packed[shard->size - 1] &= 0xff >> unused_bits;
  shard->size += unused_bits < 3;
  store32(shard->packed + shard->size, 0xffff0000); // LEN and its complement.
  shard->size += sizeof(u32);
}

static bool leave_stream_open(Shard *shard) {
  z_stream stream = {0};
  if (inflateInit2(&stream, -WINDOW_BITS) != Z_OK)
    die_out_of_memory();
  memset(shard->packed + shard->size, 0, FLUSH_SIZE);
  bool is_found = false;
  u64 bit = shard->size * 8;
  while (bit && !is_found)
    is_found = may_start_last_block(shard, --bit) && starts_last_block(&stream, shard, bit);
  if (is_found) {
    shard->packed[bit / 8] ^= 1 << bit % 8;
    append_stored_block(shard, stream.data_type % 8);
  }
  inflateEnd(&stream);
  return is_found;
}

static bool use_libdeflate(Shard *shard, u32 level, bool is_last) {
  struct libdeflate_compressor *compressor = libdeflate_alloc_compressor((int)level);
  if (!compressor)
    die_out_of_memory();
  shard->size = libdeflate_deflate_compress(compressor, shard->plain.data, shard->plain.size,
                                            shard->packed, shard->capacity - FLUSH_SIZE);
  libdeflate_free_compressor(compressor);
  return shard->size && (is_last || leave_stream_open(shard));
}

static void use_zlib(Shard *shard, u32 level, bool is_last) {
  enum { MEMORY_LEVEL = 8 };
  z_stream stream = {.next_in = (u8 *)shard->plain.data,
                     .avail_in = shard->plain.size,
                     .next_out = shard->packed,
                     .avail_out = shard->capacity};
  if (deflateInit2(&stream, (int)level, Z_DEFLATED, -WINDOW_BITS, MEMORY_LEVEL,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    die_out_of_memory();
  deflate(&stream, is_last ? Z_FINISH : Z_SYNC_FLUSH);
  deflateEnd(&stream);
  shard->size = stream.total_out;
}

// The room comes from malloc, so that the next shard can use it again.
Bytes deflate_shard(Bytes plain, u32 level, bool is_last) {
  Shard shard = {.plain = plain, .capacity = compressBound(plain.size) + FLUSH_SIZE};
  shard.packed = malloc(shard.capacity + plain.size);
  if (!shard.packed)
    die_out_of_memory();
  shard.decoded = shard.packed + shard.capacity;
  if (level == Z_NO_COMPRESSION || !use_libdeflate(&shard, level, is_last))
    use_zlib(&shard, level, is_last);
  Bytes result = {enlarge(shard.packed, shard.size, shard.size), shard.size};
  free(shard.packed);
  return result;
}
