// The LinkSummary: all that the report needs to know about a link, as plain data in no
// object format's terms. A format makes one only if --report is given. See report.h.
//
// Sizes are described at three levels. Here main.o has 48 bytes of .text, of which two functions
// cover 42:
//
//   ReportSection        .text, 4096 bytes in the file
//   ReportContribution   48 bytes of that section, which are one input section of main.o
//   ReportSymbol         main, 30 bytes at offset 0 of that contribution
//   ReportSymbol         usage, 12 bytes at offset 32
//
// The objects that LTO made are also described in more detail, whether or not their code reached
// the output, so that the report can compare them with the IR.
#pragma once

#include "lto/driver/log.h"
#include "symbols/resolve.h"

// A section of the output.
typedef struct {
  const char *name;
  u64 file_size, memory_size;

  // The rest means nothing unless the section has addresses of its own in memory.
  bool has_addresses;
  bool is_reserved; // No input has bytes in it: a script only sets room aside, as for a stack.
  u64 run_address, load_address; // Only a section with bytes in the file is loaded.
  // The regions that the script chose for the two addresses, as positions in LinkSummary.regions
  // counted from 1. They are 0 if only the address says where the section is.
  u32 run_region, load_region;
} ReportSection;

// A range of memory that a linker script names, such as a microcontroller's flash or RAM.
typedef struct {
  const char *name;
  u64 origin, length;
  u64 used; // From the origin to the region's next free address. It may exceed the length.
} ReportRegion;

// The bytes that one input section takes in the output, in the file or in memory. There is at least
// one.
typedef struct {
  u32 section; // An index into LinkSummary.sections.
  u64 offset, size;
} ReportContribution;

// A symbol that covers part of a contribution. Symbols may overlap, or reach past its end.
typedef struct {
  const char *name;
  u64 offset, size; // These are as in the output, after any relaxation.
  u32 contribution; // An index into the same file's contributions.
  bool is_local;
} ReportSymbol;

// An entry in the symbol table of an object that LTO made.
typedef struct {
  const char *name;
  bool is_local;
  // The symbol names code or data in one of the link's sections. If not, the rest means nothing.
  bool is_defined;
  bool is_live; // Garbage collection kept its section.
  bool is_global_in_output;
  IrType type;
  u32 section; // Any number that tells the input sections apart.
  u64 offset, size;
} CompiledSymbol;

// A call from a live function to one that its object does not define. Both members are indexes into
// the object's compiled_symbols.
typedef struct {
  u32 caller, callee;
} ExternalCall;

typedef struct {
  VEC(ReportContribution) contributions;
  VEC(ReportSymbol) symbols;
  VEC(CompiledSymbol) compiled_symbols; // Empty unless LinkedFile.is_compiled is set.
  VEC(ExternalCall) external_calls;     // Empty unless ThinLTO made the object from one module.
  bool is_made_by_linker;               // As from raw data, so that there is no source to compile.
} ReportFile;

// A fat object, with both machine code and IR, whose IR the link did not use.
typedef struct {
  const InputFile *file;
  bool is_mismatched; // The IR does not match the machine code. Otherwise it was not asked for.
} UnusedFatObject;

// The sentences that name one format's options and tools.
typedef struct {
  const char *for_mismatched_ir;
  const char *export_dynamic_title, *for_export_dynamic; // An executable exports all its symbols.
  const char *for_library_exports; // NULL if the user has already chosen what the library exports.
  // Globs, separated by spaces, for the toolchain's own start-up files and libraries. The report
  // does not advise recompiling those.
  const char *toolchain_files;
} FormatAdvice;

typedef struct {
  const char *target;
  bool has_failed; // The layout had errors, so there is no file and `file_size` means nothing.
  u64 file_size;
  // The input bytes that garbage collection, ICF and string merging left out.
  u64 collected_size, folded_size, merged_size;
  VEC(ReportSection) sections;
  VEC(ReportRegion) regions;
  const Resolution *resolution;
  const ReportFile *files; // Indexed by FileId.

  const LtoLog *lto;
  // In link order. It covers the files of both `resolution` and `lto`, and may repeat some.
  VEC(UnusedFatObject) unused_fat_objects;
  FormatAdvice advice;
  // A symbol is resolved by the part of its name before this mark, as `f@@V1` is by `f`. NULL if
  // the format has no symbol versions.
  const char *default_version_mark;
} LinkSummary;
