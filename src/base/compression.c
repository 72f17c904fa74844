// Calls into the compression libraries.
#include "base/compression.h"

#include "base/arena.h"

#include <zlib.h>
#include <zstd.h>

// The most that each format can expand. A larger claim is damage, and is not worth allocating for.
enum { ZLIB_BEST_RATIO = 1032, ZSTD_BEST_RATIO = 1 << 15 };

static bool is_possible(Compression method, Bytes compressed, u64 size) {
  return size / (method == COMPRESSION_ZLIB ? ZLIB_BEST_RATIO : ZSTD_BEST_RATIO) <= compressed.size;
}

static Bytes decompress_up_to(Compression method, Bytes compressed, u64 most) {
  u8 *data = allocate(most);
  if (method == COMPRESSION_ZSTD) {
    size_t size = ZSTD_decompress(data, most, compressed.data, compressed.size);
    return ZSTD_isError(size) ? (Bytes){0} : (Bytes){data, size};
  }
  uLongf size = most;
  bool whole = uncompress(data, &size, compressed.data, compressed.size) == Z_OK;
  return whole ? (Bytes){data, size} : (Bytes){0};
}

const u8 *decompress(Compression method, Bytes compressed, u64 size) {
  if (!is_possible(method, compressed, size))
    return NULL;
  Bytes bytes = decompress_up_to(method, compressed, size);
  return bytes.size == size ? bytes.data : NULL;
}

Bytes decompress_unlabelled(Bytes compressed) {
  bool is_zstd = compressed.size >= 4 && load32(compressed.data) == ZSTD_MAGICNUMBER;
  Bytes bytes = {0};
  for (u64 ratio = 8; !bytes.data && ratio <= ZLIB_BEST_RATIO; ratio *= 4)
    bytes = decompress_up_to(is_zstd ? COMPRESSION_ZSTD : COMPRESSION_ZLIB, compressed,
                             ratio * compressed.size);
  return bytes;
}
