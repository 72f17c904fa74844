// IR files that one compiler is to turn into native objects.
#pragma once

#include "base/compression.h"
#include "lto/backend.h"
#include "lto/jobs/session.h"

typedef struct {
  const char *name;   // for people
  const char *holder; // the file on disk that has it
  u64 offset;
  Bytes bytes;
  const IrModule *module;
  Bytes verdicts; // all that the judge will say of it, in any form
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
  bool is_quiet; // its warnings would repeat those of another request
} LtoRequest;

// Returns the objects. A failure ends the process.
Chunks compile_request(LtoSession *session, const LtoRequest *request);

// "a.o and 3 more"
const char *describe_inputs(const LtoRequest *request);
