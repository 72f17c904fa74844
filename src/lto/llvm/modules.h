// The bitcode of a request, as the plugin and the jobs are to see it.
#pragma once

#include "lto/cache/stamps.h"
#include "lto/llvm/survey.h"
#include "lto/plugin/request.h"

typedef struct {
  IrInput *input; // in the request below
  Survey survey;
} Module;

typedef struct {
  LtoRequest request; // a copy, whose inputs the functions here change
  VEC(Module) all;
  u32 thin_count;
  bool has_full;
  const char *folder; // once they are written
} Modules;

Modules survey_modules(const LtoRequest *request, bool in_depth);

// LLVM orders some things by path. These names sort in link order, and start with that number.
void rename_modules(Modules *modules, const char *folder);

// Takes out of each module the hashes that would make an edit to it seem to change every module
// that imports from it. Returns what must be put back in the objects. `sources` counts names.
Swaps steady_modules(Modules *modules, Map *sources);

// Gives each a file of its own, in a new folder.
void write_modules(Modules *modules);
