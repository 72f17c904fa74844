// The constructors and destructors of a file of bitcode, which its symbol table does not list.
//
// A module has them in two arrays, `llvm.global_ctors` and `llvm.global_dtors`. An entry has a
// priority, a function, and perhaps a key: a global, with whose COMDAT it is kept or dropped. See
// "The 'llvm.global_ctors' Global Variable" in the LLVM Language Reference.
#pragma once

#include "base/arena.h"

typedef struct {
  bool is_destructor;
  u32 priority;
  Text key; // or empty
  bool has_local_key;
} LlvmConstructor;

typedef VEC(LlvmConstructor) LlvmConstructors;

// In the order of the arrays.
LlvmConstructors list_llvm_constructors(Bytes file);

// LLVM runs what constructors it can while it compiles, and so ahead of those of earlier files.
// Returns a copy of the file in which it leaves them alone, or the file itself if it has none.
Bytes forbid_constructor_evaluation(Bytes file);
