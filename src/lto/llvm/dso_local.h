// Tells ThinLTO's jobs which symbols are dso_local.
//
// A symbol is dso_local if it is defined within the output and cannot be preempted, so that code
// can reach it without the GOT or the PLT.
//
// LLVM marks a declaration dso_local if the symbol's summary says so. The plugin's own backend sees
// every summary. A job's index has only the summaries of what the job defines or imports, so the
// job would reach another module's variable through the GOT where the plugin reaches it directly.
// To get the same code, weld adds a summary for each such symbol.
#pragma once

#include "lto/llvm/index.h"

// Returns an array indexed by module: the dso_local symbols that it declares or defines.
const GuidSet *find_dso_locals(const Modules *modules, const ModuleIndex *indexes);

// Rewrites one module's index file. `dso_locals` is the result of find_dso_locals.
void add_dso_locals(const Modules *modules, u32 module, const ModuleIndex *index,
                    const GuidSet *dso_locals);
