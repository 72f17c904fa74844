// Tells ThinLTO's jobs which of the symbols that they only declare are dso_local: defined within
// the output, and so reached without the GOT or the PLT.
#pragma once

#include "lto/llvm/modules.h"

typedef struct DsoLocals DsoLocals;

// Reads the indexes that the thin link has written.
DsoLocals *find_dso_locals(const Modules *modules);

// Rewrites the index of one module, which is `index` so far. Returns a key for what was added.
Key add_dso_locals(const DsoLocals *locals, u32 module, IdList imports, Bytes index);
