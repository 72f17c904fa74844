// A module for RISC-V names its floating-point ABI, but LLVM's plugin makes its objects for the
// ABI and the extensions that its own options give. Older ones would ignore the module's.
#include "lto/llvm/abi.h"

#include "base/glob.h"

StringList options_for_abi(const char *abi) {
  StringList options = STRINGS(format("-target-abi=%s", abi));
  if (matches_one_of(abi, "*[fd]"))
    PUSH(&options, "-mattr=+f");
  if (matches_one_of(abi, "*d"))
    PUSH(&options, "-mattr=+d");
  return options;
}

// Each function has its own extensions. Left to itself, Clang would claim more for the object, and
// weld would take that as leave to use compressed instructions.
StringList clang_flags_for_abi(const char *abi) {
  const char *extensions = matches_one_of(abi, "*e")   ? "e"
                           : matches_one_of(abi, "*d") ? "ifd"
                           : matches_one_of(abi, "*f") ? "if"
                                                       : "i";
  return STRINGS(format("-march=rv%d%s", starts_with(abi, "lp64") ? 64 : 32, extensions),
                 format("-mabi=%s", abi), "-Xclang", "-target-abi", "-Xclang", abi);
}
