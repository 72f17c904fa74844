// The sections of the ELF files in which compilers pass IR and objects around.
#pragma once

#include "base/arena.h"

typedef struct {
  const char *name;
  Bytes bytes;
} NamedBytes;

typedef VEC(NamedBytes) ContainedSections;

// There are none if the file is not ELF, or is not whole.
ContainedSections list_sections(Bytes file);
