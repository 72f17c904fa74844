// The edit history of one output: what its latest successful link with --lto-working-set leaves for
// the next. driver/working_set.c explains how it is used.
//
// The history only guides choices that are all correct. No result is taken from the cache on its
// word, so a history that is lost, damaged or out of date costs only time.
#pragma once

#include "base/digest.h"
#include "lto/cache/store.h"

typedef struct {
  const char *name;
  Digest contents;
  bool is_in_working_set;
  bool must_be_joint; // In the working set, it has caused an undefined symbol.
  u32 idle_links;     // How many links have seen other files change since this one did.
  i64 changed_at;     // In seconds since the epoch.
} FileHistory;

typedef VEC(FileHistory) FileHistories;

typedef struct {
  FileHistories files; // Every IR file of the link.
  StringSet used;      // The symbols that the working set has ever shared with other IR.
  bool keeps_all;      // The other IR keeps all its symbols visible, in case they are used next.
  // The undefined symbols to which the latest exact link had references in IR, but none in code.
  StringSet removed;
} EditHistory;

// Leaves `history` as it is if the cache has no sound one for the output.
void load_edit_history(const Cache *cache, const char *output, EditHistory *history);
void store_edit_history(Cache *cache, const char *output, const EditHistory *history);
