// Hashes just what ThinLTO jobs import from a module, for their cache keys.
//
// Suppose that a.o imports `twice` from b.o, and some other function of b.o is edited. The object
// for a.o will not change, so its key should not. The key therefore has a digest of the body of
// `twice` and of all that the body leads to: types, constants, attributes, debug information, and
// the declarations of the globals that it uses. The digest also covers the little of b.o that
// affects every importer (graph.c).
#pragma once

#include "lto/cache/key.h"
#include "lto/llvm/graph.h"

// Raise this when the same imports start to have a different digest.
#define IMPORT_DIGEST_REVISION "1"

// The memory that one thread reuses from module to module.
typedef struct ImportHasher ImportHasher;
ImportHasher *new_import_hasher(void);

typedef VEC(GuidSet) ImportLists;

// Fills in a digest for each of the lists. A digest is zero if weld cannot tell what those imports
// depend on.
void digest_imports(ImportHasher *hasher, SourceModule module, ImportLists lists, Key *digests);
