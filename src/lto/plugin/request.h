// An LTO request: a set of IR files that one compiler is to turn into native objects.
//
// This is where the LTO driver (lto/driver/driver.h) hands over to the compilers. The driver
// chooses the files and supplies the symbol resolutions. compile_request hides the rest: the cache,
// the plugin, and the jobs of the back end.
#pragma once

#include "base/compression.h"
#include "lto/backend.h"
#include "lto/jobs/session.h"
#include "lto/plugin/api.h"

typedef struct {
  const char *name;      // For messages, such as "libx.a(y.o)".
  const char *disk_path; // The file that contains the IR, which may be an archive.
  u64 offset;
  Bytes bytes;
  const IrModule *module;
  // Every answer that `resolve` will give for this file, in any encoding. It goes into the cache
  // key.
  Bytes resolutions;
  bool is_unused; // The link has not extracted this file, so get_symbols answers LDPS_NO_SYMS.
} IrInput;

// Returns the resolution of one symbol of the request's `input`th file.
typedef ld_plugin_symbol_resolution ResolveSymbol(const void *context, u32 input,
                                                  const ld_plugin_symbol *symbol);

typedef struct {
  const Backend *backend;
  const LtoOptions *options;
  ld_plugin_output_file_type output_kind;
  CompileGoal goal;
  VEC(IrInput) inputs;
  ResolveSymbol *resolve;
  const void *context;
  bool is_quiet; // Suppress warnings, which would repeat those of another request.
  // The objects may have code that nothing uses, which --gc-sections must be able to remove.
  bool may_keep_dead_code;
  bool only_from_cache; // Compile nothing if the cache misses.
} LtoRequest;

typedef struct {
  ByteList objects;
  bool has_missed;          // There are no objects, because of `only_from_cache`.
  const char *why_uncached; // Why the cache may not keep the objects, or NULL.
} LtoReply;

// A failure is a fatal error.
LtoReply compile_request(LtoSession *session, const LtoRequest *request);

// Puts the results of the requests in the cache, working on several at once. It reports nothing.
typedef VEC(LtoRequest) LtoRequests;
void compile_ahead(LtoSession *session, LtoRequests requests);

// Has LLVM write the ThinLTO index of each input beside it, and compiles nothing.
void write_thinlto_indexes(LtoSession *session, LtoRequest request);

// Returns text such as "a.o and 3 more".
const char *describe_inputs(const LtoRequest *request);
