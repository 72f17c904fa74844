// What is done to an image once it is complete: indexing, compressing and setting aside its debug
// information. A link that asks for none of this writes straight to its output.
#pragma once

#include "cli/options.h"
#include "elf/class.h"

static inline bool needs_finishing(const Options *options) {
  return options->gdb_index || options->debug_compression || options->debug_file;
}

// Writes the output, and the debug file if there is to be one.
void finish_image(Bytes image, const ElfClass *class, const Options *options);
