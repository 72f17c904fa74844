// What the files of the LTO driver share. driver.h explains how they fit together.
#pragma once

#include "lto/backend.h"
#include "lto/driver/driver.h"
#include "lto/plugin/request.h"

typedef struct WorkingSet WorkingSet; // working_set.h
typedef VEC(Batch) Batches;

// What LTO has found out so far.
typedef struct {
  const LtoHost *host;
  LazyIndex *lazy;
  LtoSession *session;
  LtoLog *log;
  const Resolution *resolution; // The latest one, in which the IR files still stand for themselves.
  Map learned;     // The names that compiled code used unexpectedly, each with its strength.
  Map untraceable; // The lazy files whose constructors could not be found in compiled code.
  VEC(StringList *) assembly_operands; // Indexed by lazy file. NULL until the file has been read.
  WorkingSet *working_set;             // NULL if the link is exact.
  bool has_missed; // The attempt has ended, as a batch was not in the cache: see working_set.h.
} LtoState;

static inline const InputFile *file_at(const LtoState *lto, FileId id) {
  return lto->resolution->files[id].file;
}

// Returns an array indexed by file: whether it is one of `file_ids`.
static inline const bool *mark_files(const LtoState *lto, IdList file_ids) {
  bool *is_listed = NEW_ARRAY(bool, lto->resolution->file_count);
  EACH(id, file_ids)
    is_listed[*id] = true;
  return is_listed;
}

// The key of a file in LtoState.untraceable.
static inline Text key_of_lazy_file(u32 number) { return text_of(format("%u", number)); }

// For messages: the options for which ends_in_plugin is true.
#define NO_OBJECT_OPTIONS "--thinlto-index-only or --lto-emit-*"

// resolutions.c: what a compiler is told about each symbol.

// The link as one batch sees it. To a batch, all other IR is as opaque as machine code.
typedef struct {
  const LtoState *lto;
  const bool *is_inside; // Indexed by file.
  bool *has_hidden_use;  // Indexed by symbol: it has a use that its flags do not show.
  bool *is_kept;         // Indexed by symbol: it stays visible for the sake of the working set.
  u8 *exports;           // Indexed by symbol: an ExportKind, for those that the batch defines.
  // Indexed by symbol: a file inside that is told that its definition prevails, although a file
  // outside has won. It is 0 for nearly every symbol.
  FileId *nominal_winners;
} BatchView;

BatchView view_from_batch(const LtoState *lto, IdList file_ids);

// The resolution of a file's definition of a name, or of its reference to one.
ld_plugin_symbol_resolution resolution_of(const BatchView *view, FileId file, const char *name,
                                          bool is_reference);

// The same, given the number of one of the file's global symbols.
ld_plugin_symbol_resolution resolution_at(const BatchView *view, FileId id, u32 global);

// Whether code that was compiled under the resolution `given` is still right under `actual`.
bool resolution_covers(ld_plugin_symbol_resolution given, ld_plugin_symbol_resolution actual);

// backends.c: which compiler to use.

typedef struct {
  Backend found[COMPILER_COUNT];
  const InputFile *chosen_for[COMPILER_COUNT]; // The file that decided each choice.
} Backends;

// The files all hold one compiler's IR. Those that need another vendor's LLVM, or a newer one than
// the vendor's, are taken off the list. If no compiler is found, that is an error unless the files
// are all fat; the result then has no plugin.
const Backend *choose_backend(Backends *backends, const LtoState *lto, IdList *file_ids);

bool can_read(const Backend *backend, const IrModule *module);

// batch.c: running a plugin.

// With `only_from_cache`, a miss compiles nothing and sets `has_missed`.
Batch compile_batch(LtoState *lto, const Backend *backend, IdList file_ids, bool only_from_cache);

typedef struct {
  bool is_quiet; // Hide the warnings, as the file has been compiled in a batch too.
  // The functions that the compiler may drop, each with its LDPR_* value. May be NULL.
  const Map *optional;
} AloneOptions;

// These ask for one file to be compiled as if there were no LTO, and compile it so.
LtoRequest request_alone(const LtoState *lto, const Backend *backend, FileId id,
                         AloneOptions options);
InputFiles compile_alone(LtoState *lto, const Backend *backend, FileId id, AloneOptions options);

// Acts as compile_alone, except that a fat object's own machine code is used.
InputFiles objects_for(LtoState *lto, const Backend *backend, FileId id, AloneOptions options);

// Prepares an object to stand for the one IR file that it was made from.
const InputFile *adopt_object(LtoState *lto, InputFile *object);

// Finds the batch's files in the latest resolution, and returns whether its objects are still
// right.
bool revalidate_batch(Batch *batch, const LtoState *lto);

// separate.c: files that must not be in a batch.

// Replaces those of the files that need it, in the lazy index. Returns whether there were any.
bool compile_separately(LtoState *lto, const Backend *backend, IdList file_ids);

// statics.c: assembly that names a static.

// Returns an array indexed by file: a name in its assembly that LTO might break, or NULL.
const char **find_unsafe_operands(LtoState *lto, IdList file_ids);

// builtin_calls.c: calls that IR does not list.

// Gives the batch's files the references to built-in functions that they would have without LTO,
// where those extract a member that the program could notice. Returns whether it has given any.
bool restore_builtin_calls(LtoState *lto, const Backend *backend, const Batch *batch);

bool may_call_builtin_in_archive(const LazyIndex *lazy, const IrModule *module);

// A reference shows only in the batch's objects. This returns the lazy file to attribute it to.
u32 find_first_caller(const LazyIndex *lazy, const Batch *batch, NameId name);

// vtables.c: whether machine code may derive from the batch's classes unseen.

// Returns the back end, with the result among its options if the link asks for this check.
const Backend *validate_vtables(const LtoState *lto, const Backend *backend, IdList file_ids);

// log.c

void log_definitions(LtoLog *log, const LtoState *lto, IdList file_ids);
