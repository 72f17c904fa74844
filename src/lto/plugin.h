// Has a compiler's linker plugin turn IR into native objects.
#pragma once

#include "lto/backend.h"

typedef struct {
  const char *name;   // for people
  const char *holder; // the file on disk that has it
  u64 offset;
  Bytes bytes;
  bool is_unused; // the link has not taken it
} IrInput;

// What became of the `input`th file's mention of a name.
typedef Verdict Judge(const void *context, u32 input, const PluginSymbol *symbol);

typedef struct {
  const Backend *backend;
  const LtoOptions *options;
  PluginOutput output_kind;
  Product product;
  VEC(IrInput) inputs;
  Judge *judge;
  const void *context;
} LtoRequest;

typedef VEC(Bytes) CompiledObjects;

// A failure ends the process.
CompiledObjects run_plugin(const LtoRequest *request);
