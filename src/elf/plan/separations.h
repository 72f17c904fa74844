// NOCROSSREFS: output sections that are never in memory together must not refer to each other.
#pragma once

#include "elf/plan/plan.h"

void check_separations(const Plan *plan, const Sections *sections, const Symbols *symbols,
                       const Liveness *liveness);
