// Chooses the compiler for some IR files, or explains why there is none.
#pragma once

#include "elf/compile/verdicts.h"
#include "lto/backend.h"

// Those found so far.
typedef struct {
  Backend found[COMPILER_COUNT];
  const InputFile *reasons[COMPILER_COUNT]; // the file for whose sake each was chosen
} Backends;

// The files are all one compiler's. The result has no plugin if they are fat, and none was found.
const Backend *choose_backend(Backends *backends, const Trial *trial, IdList *units);

bool can_read(const Backend *backend, const IrModule *module);
