// Link-time optimisation, as resolution sees it: IR files go in, and native objects come out.
#pragma once

#include "elf/resolve/exports.h"

// Has the IR compiled, and returns the resolution extended by the result and by what it needs.
Resolution compile_ir(const Resolution *resolution, const Catalog *catalog, Selector *selector,
                      const ExportPolicy *policy);
