// Compressed debug sections (--compress-debug-sections) and the separate debug file
// (--separate-debug-file).
//
// Debug information is often most of a program's size, and there are two ways to make it cost less.
//
// A *compressed section* has SHF_COMPRESSED, and starts with an ElfChdr that gives the method and
// the original size (gABI, "Sections"). GNU's older style renames .debug_info to .zdebug_info, and
// starts it with "ZLIB" and the size in big-endian.
//
// A *separate debug file* takes the debug sections out of the program. The program gets a
// .gnu_debuglink section instead, with the file's name and its CRC-32. See "Debugging Information
// in Separate Files" in gdb's manual.
//
// Both work on the complete image in memory. --gdb-index and --debug-names are run from here too,
// but they change little of the image, so it may already be in the output file.
#pragma once

#include "base/output_file.h"
#include "elf/link.h"

typedef struct {
  const char *name;
  u64 size;
} SectionSize;

// The sizes in the file as it was finally written, for the report.
typedef struct {
  u64 total;
  bool are_non_alloc_changed; // If set, `non_alloc` replaces the layout's non-alloc sections.
  VEC(SectionSize) non_alloc;
} FileSizes;

bool rewrites_debug_sections(const Link *link);
bool needs_image_in_memory(const ElfOptions *options);

// Writes the output, and the debug file if there is to be one. `output` holds the image. It has no
// path if that is only in memory.
FileSizes rewrite_debug_sections(OutputFile *output, const Link *link);
