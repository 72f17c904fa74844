// Undefined symbols. Their uses are collected while tracing, and reported together afterwards.
#pragma once

#include "elf/gather/symbols.h"

#include <pthread.h>

typedef struct {
  SymbolId symbol;
  SectionId section;
  u64 offset;
} UndefinedUse;

typedef struct {
  pthread_mutex_t lock;
  VEC(UndefinedUse) uses;
} UndefinedUses;

#define NO_UNDEFINED_USES                                                                          \
  { .lock = PTHREAD_MUTEX_INITIALIZER }

void note_undefined_use(UndefinedUses *undefined, UndefinedUse use);
void report_undefined_uses(UndefinedUses *undefined, const Symbols *symbols,
                           const Sections *sections, const Options *options);
