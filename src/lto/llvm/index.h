// The summary index that ThinLTO's thin link writes for each module. thinlto.c explains ThinLTO.
//
// An index is a bitstream. It lists the paths of some modules, and has a summary for each global
// that the module defines or is to import. A summary has the thin link's decisions, such as the
// global's linkage and whether it is live. Globals are known by GUID, which is the first 64 bits of
// the MD5 hash of the name. In outline:
//
//   MODULE_STRTAB_BLOCK
//     MST_CODE_ENTRY        module 0 is a.o
//     MST_CODE_ENTRY        module 1 is b.o
//   GLOBALVAL_SUMMARY_BLOCK
//     FS_VALUE_GUID         value 1 is the GUID of main
//     FS_VALUE_GUID         value 2 is the GUID of twice
//     FS_COMBINED_PROFILE   value 1, module 0, flags, ...    a.o defines main
//     FS_COMBINED_PROFILE   value 2, module 1, flags, ...    and imports twice from b.o
//
// weld reads an index for the cache key of the module's job, and for what the job imports. It also
// adds to the index (dso_local.h).
#pragma once

#include "lto/cache/key.h"
#include "lto/llvm/guid.h"
#include "lto/llvm/modules.h"

// The record codes of the two blocks, as llvm/Bitcode/LLVMBitCodes.h names them.
enum { MST_CODE_ENTRY = 1 };
enum {
  FS_COMBINED = 4,
  FS_COMBINED_PROFILE = 5,
  FS_COMBINED_GLOBALVAR_INIT_REFS = 6,
  FS_COMBINED_ALIAS = 8,
  FS_COMBINED_ORIGINAL_NAME = 9,
  FS_VERSION = 10,
  FS_VALUE_GUID = 16,
  FS_FLAGS = 20,
  FS_BLOCK_COUNT = 24,
};

static inline const char *index_path(const char *module_path) {
  return format("%s.thinlto.bc", module_path);
}

// `fields` has the GUID, the module, the flags, and as many more operands as precede the lists.
typedef struct {
  u64 code, fields[6];
} Summary;

enum { SUMMARY_GUID, SUMMARY_MODULE, SUMMARY_FLAGS };

// What a job imports from one module.
typedef struct {
  u32 module; // An index into `Modules.all`.
  GuidSet guids;
} Import;

typedef struct {
  Bytes file;
  bool is_readable;
  // The index has records that weld does not know. They may make a job use more of other modules
  // than the summaries say.
  bool has_unknown_records;
  // It is only valid together with keys for the module and its imports. It depends on the order of
  // those modules, but not on their paths.
  Key key;
  VEC(Summary) summaries;
  VEC(Import) imports;

  // What it takes to add summaries.
  u64 version, own_id; // The summary format's version, and the module's ID in its own index.
  u32 value_count;
  bool splits_guids; // FS_VALUE_GUID records have the GUID in two operands.
} ModuleIndex;

// Returns an array indexed by module. A module for full LTO has an empty index.
const ModuleIndex *read_indexes(const Modules *modules, bool has_profile);
