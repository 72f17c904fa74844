// What the optimisers say about inlining, in one form for both compilers.
#pragma once

#include "base/arena.h"

typedef struct {
  const char *callee, *caller; // as the linker knows them
  const char *refusal;         // the compiler's reason; "" if it did inline the call
} Remark;

typedef VEC(Remark) Remarks;

// Remarks are kept as their strings one after another, so that the cache can hold them.
void add_remark(Buffer *remarks, Remark remark);
Remarks list_remarks(Bytes remarks);

// A symbol's name, less what a compiler adds to that of a copy, a part or a promoted static.
const char *original_name(Text name);

// LLVM prints them among its messages, when it has these options. Returns the other messages.
#define LLVM_REMARK_OPTIONS "-pass-remarks=^inline$", "-pass-remarks-missed=^inline$"
Bytes sift_llvm_remarks(Buffer *remarks, Bytes messages);

// GCC's whole-program step dumps them, when it has the flags for these two files.
void read_gcc_remarks(Buffer *remarks, const char *graph_dump, const char *inline_dump);
