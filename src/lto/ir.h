// The symbol tables of the compilers' intermediate representations (IR).
//
// weld reads these itself, so that it can resolve a link in parallel and without loading a
// compiler. The plugin is then shown only the files that the link turned out to use.
#pragma once

#include "base/arena.h"

typedef enum { COMPILER_GCC, COMPILER_LLVM, COMPILER_COUNT } Compiler;
typedef enum { IR_DEFINED, IR_COMMON, IR_UNDEFINED } IrKind;
typedef enum { IR_DEFAULT, IR_PROTECTED, IR_HIDDEN } IrVisibility;

typedef struct {
  Text name;
  Text comdat; // the key of its group, or empty
  IrKind kind;
  IrVisibility visibility;
  bool weak;
  u64 size, align; // of a common symbol
} IrSymbol;

typedef struct {
  Compiler compiler;
  VEC(IrSymbol) symbols;
} IrModule;

bool is_llvm_bitcode(Bytes file);

// Both add to `module`, and return NULL or what is wrong with the file.
const char *read_llvm_symbols(Bytes file, IrModule *module);
const char *read_gcc_symbols(Bytes section, IrModule *module);

static inline const char *compiler_name(Compiler compiler) {
  return compiler == COMPILER_GCC ? "GCC" : "LLVM";
}
