// The constructors and destructors in a file of bitcode, which its irsymtab does not list.
//
// A module has them in two arrays, `llvm.global_ctors` and `llvm.global_dtors`:
//
//   @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }]
//                        [{ i32, ptr, ptr } { i32 65535, ptr @set_up, ptr null }]
//
// An entry has a priority, a function, and perhaps a key. The key is a global, and the entry is
// dropped if that global's COMDAT is. See "The 'llvm.global_ctors' Global Variable" in the LLVM
// Language Reference.
#pragma once

#include "base/arena.h"

typedef struct {
  bool is_destructor;
  u32 priority;
  Text function; // The function's name, or empty if it is static.
  Text key;      // The key's name, or empty.
  bool has_local_key;
} LlvmConstructor;

typedef VEC(LlvmConstructor) LlvmConstructors;

// Lists the entries in the order of their arrays.
LlvmConstructors list_llvm_constructors(Bytes file);

// LLVM's GlobalOpt pass evaluates at compile time any constructor that it can, which in effect runs
// it ahead of those of earlier files. Returns a copy of the file whose constructors LLVM will leave
// alone, or the file itself if it has none.
Bytes forbid_constructor_evaluation(Bytes file);
