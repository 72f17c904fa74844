// --print-dependencies: which section needs which other file's section, and for which symbol. The
// table has mold's form, and so includes the sections that --gc-sections goes on to remove.
#pragma once

#include "elf/sections/definitions.h"

void print_dependencies(const InputSections *sections, const Symbols *symbols);
