// The working set of --lto-working-set: the IR files that the user is editing.
//
// Any edit changes the input of the whole-program optimiser, and so costs most of a link. But
// people edit the same few files again and again. So those are compiled by themselves, as if there
// were no LTO, and the *joint part* is optimised without them:
//
//   Edit      Working set   Joint part      Compiled
//   none                    a.o b.o c.o     everything
//   b.c       b.o           a.o c.o         everything
//   b.c       b.o           a.o c.o         b.o; the joint part comes from the cache
//   c.c       b.o c.o       a.o             c.o and the joint part
//
// To the joint part, the working set is machine code like any other, so the choice of files affects
// only speed. A link whose set is empty is *exact*: it is the link without the option.
//
// The joint part misses the cache when its symbol resolutions change. Most of the work is therefore
// to keep them the same while the working set starts and stops using its symbols.
//
// working_set.c chooses the files, working_files.c compiles them, and joint_part.c steadies the
// resolutions of the rest.
#pragma once

#include "lto/cache/edit_history.h"
#include "lto/driver/state.h"

typedef struct {
  FileHistory *history;
  u32 lazy_file;
  bool is_changed;    // It is new, or differs from what the latest successful link had.
  InputFiles objects; // Kept from one attempt to the next, so that no warning is printed twice.
} WorkingFile;

struct WorkingSet {
  EditHistory history;    // As it will be stored.
  VEC(WorkingFile) files; // Every IR file of the link, whether or not it is in the set.
  const char *why_empty;  // NULL unless the set is empty.
  // The joint part should be in the cache. If it is not, the set is revised before it is compiled.
  bool expects_hit;
  bool uses_new_symbols; // The set uses a symbol of the joint part that it has not used before.
};

#define EACH_MEMBER(file, set)                                                                     \
  EACH(file, (set)->files)                                                                         \
    if (file->history->is_in_working_set)

// working_set.c

// Returns NULL if the link does not ask for a working set, or cannot have one.
WorkingSet *choose_working_set(const LtoState *lto);

// Looks at an attempt to compile the link's IR. If that will do, it completes the history and
// returns true. Otherwise it revises the set for another attempt.
bool settle_working_set(WorkingSet *set, const LtoState *lto, Batches batches);

// The other functions do nothing unless `lto->working_set` is set.

// working_files.c

// Replaces those of the files that are in the working set, in the lazy index. Returns whether there
// were any.
bool compile_working_files(LtoState *lto, const Backend *backend, IdList file_ids);

// joint_part.c

// Notes which of the joint part's symbols the compiled working set uses.
void note_used_symbols(const LtoState *lto);

// Sets `is_kept` for whatever the working set has used, or may well use next.
void keep_for_working_set(BatchView *view);

// Whether the symbol is undefined, and the link will fail if live code refers to it.
bool is_missing(const LtoState *lto, const ResolvedSymbol *resolved);
