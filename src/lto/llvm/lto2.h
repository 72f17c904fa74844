// Runs llvm-lto2 in place of LLVM's plugin, for the settings that the plugin has no option for:
// pass plugins, pipelines, the code generator's level, and the validation of vtables.
//
// lld, the plugin and llvm-lto2 are all thin layers over one library, llvm::lto::LTO, and each
// exposes a different part of its configuration. llvm-lto2 is installed with LLVM's other tools. It
// takes bitcode files and a resolution for each of their symbols, and writes numbered objects:
//
//   llvm-lto2 run -O2 -load-pass-plugin=./pass.so -o out main.o shape.o
//       -r=main.o,main,plx  -r=main.o,area,l  -r=shape.o,area,pl
//
//   p   This definition prevails.
//   l   The symbol is defined in the output, and cannot be preempted.
//   x   Something outside the IR can see it.
//
// out.0 is then the object of full LTO, and out.1 and so on are those of ThinLTO's modules.
#pragma once

#include "lto/llvm/modules.h"

// Returns the command that does with llvm-lto2 what the settled `options` ask for, or an empty list
// if the plugin is to do the work. In that case, what the plugin cannot obey is taken out of
// `options` if that only costs optimisation, and is otherwise a fatal error.
StringList plan_lto2(const LtoRequest *request, StringList *options);

// Returns the objects. The modules must have been written to files. A failure is a fatal error.
ByteList run_lto2(LtoSession *session, const Modules *modules, StringList command);
