// Calls into the compression libraries.
#include "base/compression.h"

#include "base/arena.h"

#include <zlib.h>
#include <zstd.h>

// The most that each format can expand. A larger claim is damage, and is not worth allocating for.
enum { ZLIB_BEST_RATIO = 1032, ZSTD_BEST_RATIO = 1 << 15 };

const u8 *decompress(Compression method, Bytes compressed, u64 size) {
  if (size / (method == COMPRESSION_ZLIB ? ZLIB_BEST_RATIO : ZSTD_BEST_RATIO) > compressed.size)
    return NULL;
  u8 *data = allocate(size);
  if (method == COMPRESSION_ZSTD)
    return ZSTD_decompress(data, size, compressed.data, compressed.size) == size ? data : NULL;
  uLongf got = size;
  bool whole = uncompress(data, &got, compressed.data, compressed.size) == Z_OK && got == size;
  return whole ? data : NULL;
}
