// Scans a file of bitcode for what weld must know, beyond its symbols, to cache or distribute its
// compilation: whether it is for ThinLTO, where its hashes are, and whether its assembly reads
// files.
#pragma once

#include "base/arena.h"

typedef struct {
  const char *directory, *name; // The source file whose MD5 checksum the debug information has.
  u64 offset; // Where the checksum's 32 hexadecimal digits are in the file of bitcode.
} SourceChecksum;

// A file has one module, for ThinLTO or for full LTO. Under CFI it may have one of each.
typedef struct {
  bool has_thin, has_full, has_full_summary;
  bool is_pic;         // Compiled with -fPIC or -fPIE.
  bool is_for_library; // Compiled with -fPIC, and not -fPIE.
  // Whether top-level or inline assembly reads other files. They are told apart because ThinLTO
  // imports only functions.
  bool module_reads_files, function_reads_files;
  u64 hash_start, hash_end; // The range of the ThinLTO module's hash, in bits.
  const char *abi;          // The "target-abi" module flag, or NULL.
  VEC(SourceChecksum) checksums;
} BitcodeFacts;

// With `only_kinds`, metadata and assembly are skipped, which is much quicker.
BitcodeFacts scan_bitcode(Bytes file, bool only_kinds);

// Overwrites the module's hash in place. When ThinLTO promotes a static to a global so that another
// module can use it, the hash gives the suffix of its new name, as in `count.llvm.123`.
void set_module_hash(u8 *file, const BitcodeFacts *facts, u64 hash);
