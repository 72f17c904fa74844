// --oformat binary: the bytes as they would be loaded, and nothing else.
#pragma once

#include "elf/layout/layout.h"

u64 binary_size(const Layout *layout);

// Copies them out of the finished ELF image.
void write_binary(u8 *out, const u8 *image, const Layout *layout);
