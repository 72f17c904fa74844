// Compression and decompression with zlib and zstd, for compressed sections, LTO's IR and its
// cache.
#pragma once

#include "base/chunks.h"

typedef enum { COMPRESSION_ZLIB, COMPRESSION_ZSTD } Compression;

// Returns exactly `size` bytes, or NULL if the data is damaged or has another size.
const u8 *decompress(Compression method, Bytes compressed, u64 size);

// Decompresses data whose method and size are not recorded. The result is stored in `buffer`, which
// grows as needed. The result's `data` is NULL if the input is damaged or is not compressed.
Bytes decompress_unlabelled(Bytes compressed, Buffer *buffer);

// A higher level takes longer, and gives a smaller result.
typedef struct {
  u32 least, usual, most;
} CompressionLevels;

CompressionLevels levels_of(Compression method);

// Compresses `bytes`, and appends to `chunks` the byte ranges that together make one valid stream.
void compress_in_parallel(Compression method, u32 level, Bytes bytes, ByteList *chunks);

// Guards against decompression bombs, since a tiny zstd stream can expand to gigabytes. Expansion
// up to zlib's best ratio is always allowed. Anything beyond that is charged to one budget for the
// whole link, and this function returns false if the budget does not cover it.
bool allows_expansion(Bytes compressed, u64 size);
