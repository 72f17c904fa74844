// Turns the settings of lto/llvm_options.h into options that one version of LLVM understands.
#pragma once

#include "lto/backend.h"
#include "lto/llvm_options.h"

// Returns the options for this version of LLVM. Any that it cannot obey is a fatal error.
StringList settle_llvm_options(const Backend *backend);
