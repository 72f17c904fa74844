// The index that ThinLTO's thin link writes for one module: what is to be imported into it, and
// what the whole program has shown about its symbols.
#pragma once

#include "lto/cache/key.h"

// The codes of its records: that of a module's path, and those in the block of summaries.
enum { PATH_ENTRY = 1 };
enum {
  FUNCTION = 4,
  PROFILED_FUNCTION = 5,
  VARIABLE = 6,
  ALIAS = 8,
  ORIGINAL_NAME = 9,
  VERSION = 10,
  IDENTIFIER = 16,
  FLAGS = 20,
  TOTAL_BLOCK_COUNT = 24,
};

static inline bool is_summary(u32 code) {
  return (code >= FUNCTION && code <= VARIABLE) || code == ALIAS;
}

// Of an IDENTIFIER record. Later versions split it in two.
static inline u64 read_guid(const u64 *operands, u32 count) {
  return count > 2 ? operands[1] << 32 | operands[2] : operands[1];
}

static inline const char *index_path(const char *module_path) {
  return format("%s.thinlto.bc", module_path);
}

typedef struct {
  Key key;
  bool is_readable;
  bool is_read_late; // by passes that come after importing, as those of CFI do
} IndexDigest;

// The key is for use beside those of the modules. It is the same for any `folder` that holds them.
IndexDigest digest_index(Bytes index, const char *folder, bool has_profile);
