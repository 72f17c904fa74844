// Vendors' builds of LLVM. Their IR may rely on passes, intrinsics and attributes that no other
// build has, and their plugins take options of their own.
//
// A vendor is known by the word that its Clang's --version shows, such as "Intel". NULL stands for
// upstream LLVM, which distributions and Rust ship with no such changes.
#pragma once

#include "base/arena.h"

#define UPSTREAM_PLUGIN "LLVMgold.so"

// The names of the compilers beside which a plugin is looked for.
#define LLVM_COMPILERS "clang clang-[0-9]* amdclang icx"

// Whether a file has the name of the plugin that a known vendor ships, and whose that is.
const char *vendor_of_plugin_name(const char *path);

// From the name that LLVM gives itself in bitcode, less any "LLVM" at its start.
const char *vendor_of_producer(const char *producer);

// From the strings of a module's metadata, which have Clang's version line.
const char *vendor_of_metadata(Bytes strings);

// What is left of a driver's options when its vendor's plugin is not the one that runs.
StringList without_vendor_options(StringList options);

static inline bool is_same_vendor(const char *a, const char *b) {
  return a && b ? equal(a, b) : a == b;
}
