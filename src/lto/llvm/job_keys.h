// The cache keys of ThinLTO's jobs. A job's key covers its module, its index (index.h), and what it
// imports from each other module (imports.h).
#pragma once

#include "lto/llvm/index.h"

// What the thin link decided. The arrays are indexed by module.
typedef struct {
  const Modules *modules;
  const ModuleIndex *indexes;
  const GuidSet *dso_locals;
} ThinLink;

// Returns an array indexed by module, with only the parts `code` and `dependencies` filled in.
const KeyParts *make_job_keys(Cache *cache, ThinLink link);
