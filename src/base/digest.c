// XXH3, from xxHash.
#include "base/digest.h"

#include "base/hash.h"

Digest digest(Bytes bytes, u64 seed) {
  XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data, bytes.size, seed);
  return (Digest){hash.low64, hash.high64};
}
