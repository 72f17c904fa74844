// The atomic operations with which threads update shared results.
//
// Each update is commutative, so the result of a parallel loop does not depend on which thread runs
// first. Relaxed memory order is enough, because the end of the loop synchronises the threads. The
// operands are plain integers and not _Atomic ones, because later phases read the same arrays when
// no thread is writing. Where it can, an operation loads first and skips a write that would change
// nothing, so that a popular entry's cache line does not bounce between processors.
#pragma once

#include "base/types.h"

#define LOAD_RELAXED(address) __atomic_load_n(address, __ATOMIC_RELAXED)
#define STORE_RELAXED(address, value) __atomic_store_n(address, value, __ATOMIC_RELAXED)
#define ATOMIC_ADD(address, value) __atomic_fetch_add(address, value, __ATOMIC_RELAXED)

#define ATOMIC_OR(address, bits)                                                                   \
  do {                                                                                             \
    if ((LOAD_RELAXED(address) & (bits)) != (bits))                                                \
      __atomic_fetch_or(address, bits, __ATOMIC_RELAXED);                                          \
  } while (0)

// Sets a flag, and returns true to exactly one of the threads that try.
static inline bool set_once(bool *flag) {
  return !LOAD_RELAXED(flag) && !__atomic_exchange_n(flag, true, __ATOMIC_RELAXED);
}

// Raises `*maximum` to `value` if that is larger, and returns whether it was.
#define ATOMIC_MAX(maximum, value)                                                                 \
  ({                                                                                               \
    __auto_type maximum_ = (maximum);                                                              \
    __typeof__(*maximum_) value_ = (value), seen_ = LOAD_RELAXED(maximum_);                        \
    while (value_ > seen_ && !__atomic_compare_exchange_n(maximum_, &seen_, value_, true,          \
                                                          __ATOMIC_RELAXED, __ATOMIC_RELAXED))     \
      continue;                                                                                    \
    value_ > seen_;                                                                                \
  })
