// ThinLTO's back end as jobs. The thin link has left beside each module an index, which says what
// it is to import and export, and a list of the modules that it imports from.
#pragma once

#include "lto/llvm/modules.h"
#include "lto/plugin/recipe.h"

// Whether the recipe has a command for them that works.
bool clang_can_run_jobs(const Recipe *recipe);

Jobs make_thin_jobs(const LtoSession *session, const Modules *modules, const Recipe *recipe);
