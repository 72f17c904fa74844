// XXH3 again. The makefile compiles this file alone with AVX2, and xxHash then uses it.
#include "base/digest.h"
#include "base/hash.h"

Digest digest_with_avx2(Bytes bytes, u64 seed) {
  XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data, bytes.size, seed);
  return (Digest){hash.low64, hash.high64};
}
