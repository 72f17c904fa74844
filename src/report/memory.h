// --print-memory-usage: how full each memory region is, in the table that GNU ld prints.
#pragma once

#include "elf/layout/layout.h"

void print_memory_usage(const Layout *layout);
