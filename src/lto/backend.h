// Finds the back end for some IR: an installed compiler that can read it, and that compiler's
// linker plugin.
//
// The plugin that the command line names is only the first one to try. A compiler driver passes its
// own plugin, or none, whatever the files contain, so weld chooses by the IR's producer and
// version. gcc/find.c and llvm/find.c do the searching.
#pragma once

#include "lto/options.h"

typedef struct {
  Compiler compiler;
  const char *plugin; // The plugin's path, or NULL if none was found.
  u32 version;        // The major version, or 0 if unknown.
  StringList options; // For the plugin. GCC's start with the path of lto-wrapper.
  const char *driver; // The GCC driver to use, or NULL for the one that is running weld.
  const char *flag;   // A flag that selects the target in `driver`, such as -m32, or "".
  const char *clang;  // The Clang that came with LLVM's plugin, or NULL.
  const char *vendor; // The vendor whose IR the plugin reads besides upstream LLVM's, or NULL.
  bool is_chosen;     // The user named this plugin, so it gets every vendor's IR.
} Backend;

// What one run of a plugin is to produce.
typedef enum {
  MAKE_FOR_OUTPUT,     // Whatever suits the output. For -r, GCC then writes IR again.
  MAKE_MACHINE_CODE,   // Machine code, even for -r.
  MAKE_AS_WITHOUT_LTO, // The object that compiling one file without LTO would have made.
} CompileGoal;

typedef struct {
  u32 version;          // GCC reads IR only of its own major version.
  const char *release;  // As in IrModule. Of several compilers, the one that made the IR is best.
  const char *machines; // Glob patterns for the triple that -dumpmachine prints, best first.
  const char *flag;     // Selects among the targets of a multilib compiler.
} WantedGcc;

Backend find_gcc(const LtoOptions *options, WantedGcc wanted);

// Returns the major version of the GCC that is running weld, or 0 if unknown.
u32 named_gcc_version(const LtoOptions *options);

// LLVM reads IR of its own version and of older ones. A vendor's IR needs that vendor's LLVM.
Backend find_llvm(const LtoOptions *options, const char *vendor, u32 version);
