// XXH3, from xxHash. Its result is the same whichever instructions compute it.
#include "base/digest.h"

#include "base/hash.h"

Digest digest(Bytes bytes, u64 seed) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2"))
    return digest_with_avx2(bytes, seed);
#endif
  XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data, bytes.size, seed);
  return (Digest){hash.low64, hash.high64};
}
