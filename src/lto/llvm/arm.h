// Variants of 32-bit Arm in LLVM bitcode.
//
// Each function records its own CPU, FPU and instruction set. A few things belong to the module,
// and LLVM cannot combine modules that differ in them, though a linker can combine their objects:
//
//   - The sizes of enums and of wchar_t are module flags, and a conflict is an error.
//   - The float ABI is the end of the triple, as in thumbv7em-none-eabihf. A function that moves to
//     another module silently changes its calling convention.
//   - The architecture is the start of the triple. Full LTO compiles everything for one triple, so
//     code for Armv7 may get instructions of Armv8, or assembly for Armv8 may be refused.
#pragma once

#include "lto/plugin/request.h"

// A field is 0 if the module does not say.
typedef struct {
  u32 min_enum_size, wchar_size;
  enum { SOFT_FLOAT_ABI = 1, HARD_FLOAT_ABI } float_abi;
  const char *architecture; // Such as "v7em", without the "arm" or "thumb".
} ArmVariant;

bool is_for_arm(const IrModule *module); // False for all of GCC's IR.
ArmVariant read_arm_variant(const IrModule *module);

// Adds a module to those that `common` describes, or returns false if it conflicts with them.
// `is_merged` says that it goes through full LTO.
bool join_arm_variant(ArmVariant *common, ArmVariant added, bool is_merged);

// Adds to the plugin's options the FPU and the extensions that all the request's functions have.
// They decide the objects' build attributes. Otherwise LLVM would go by the CPU's name, from which
// the plugin and Clang do not infer the same.
StringList with_arm_features(StringList options, const LtoRequest *request);
