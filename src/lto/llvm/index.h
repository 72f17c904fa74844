// The index that ThinLTO's thin link writes for one module: what is to be imported into it, and
// what the whole program has shown about its symbols.
#pragma once

#include "lto/cache/key.h"

typedef struct {
  Key key;
  bool is_readable;
  bool is_read_late; // by passes that come after importing, as those of CFI do
} IndexDigest;

// The key is for use beside those of the modules. It is the same for any `folder` that holds them.
IndexDigest digest_index(Bytes index, const char *folder, bool has_profile);
