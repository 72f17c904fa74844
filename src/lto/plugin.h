// Has a compiler's linker plugin turn IR into native objects.
#pragma once

#include "lto/ir.h"
#include "lto/plugin_abi.h"

typedef struct {
  const char *name;   // for people
  const char *holder; // the file on disk that has it
  u64 offset;
  Bytes bytes;
} IrInput;

// What became of the `input`th file's mention of a name.
typedef Verdict Judge(const void *context, u32 input, const PluginSymbol *symbol);

typedef struct {
  const char *plugin;
  StringList options;
  PluginOutput output_kind;
  const char *output_name;
  bool fatal_warnings;
  VEC(IrInput) inputs;
  Judge *judge;
  const void *context;
} LtoRequest;

// The file itself is gone by the time that the caller sees it.
typedef struct {
  const char *path;
  Bytes bytes;
} CompiledObject;

typedef VEC(CompiledObject) CompiledObjects;

// A failure ends the process.
CompiledObjects run_plugin(const LtoRequest *request);

// Whose IR a plugin reads, going by its name.
Compiler compiler_of_plugin(const char *path);
