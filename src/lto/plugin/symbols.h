// Has LLVM's plugin list the symbols of bitcode that has no table which weld can read.
#pragma once

#include "lto/options.h"

// Completes a module that `lacks_table`. Returns NULL or what is wrong. Any thread may call.
const char *ask_plugin_for_symbols(const LtoOptions *options, IrModule *module);

// For when weld is started with AS_SYMBOL_READER as its first argument.
#define AS_SYMBOL_READER "--as-symbol-reader"
_Noreturn void act_as_symbol_reader(char **arguments);
