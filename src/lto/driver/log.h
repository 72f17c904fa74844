// The LTO log: what the compilers were told about each definition in the IR, and why. --report is
// made from it.
#pragma once

#include "input/file.h"
#include "lto/jobs/session.h"

// Why a definition must be preserved, so that the optimiser may neither change nor delete it.
typedef enum {
  NOT_PRESERVED,
  PRESERVED_FOR_OBJECT,
  PRESERVED_FOR_OTHER_IR,
  PRESERVED_FOR_LIBRARY,
  PRESERVED_FOR_OPTION,
  PRESERVED_FOR_SCRIPT,
  PRESERVED_FOR_EXPORT_DYNAMIC,
  PRESERVED_FOR_SHARED_OUTPUT,
  PRESERVED_FOR_COMPILER,
} PreserveKind;

typedef struct {
  PreserveKind kind;
  const char *name;      // The file or option, as the report shows it.
  const InputFile *file; // The file that uses the definition, if the reason is a file.
} PreserveReason;

typedef struct {
  Text name;
  const InputFile *file;
  IrType type;
  bool is_static; // The source made it static.
  PreserveReason preserved;
  bool is_replaceable; // It is weak, and not one of the identical copies of a COMDAT.
  bool is_used;        // It has the attribute `used`.
  IrDetail detail;
} IrDefinition;

// An IR file that was compiled separately.
typedef struct {
  const char *file;
  // The rest of a sentence that starts with "it", such as "has top-level assembly".
  const char *reason;
} SeparateFile;

typedef struct {
  VEC(IrDefinition) definitions; // They are listed only if a report is wanted.
  VEC(SeparateFile) separate_files;
  StringList working_set;    // The names of its files. It is empty if the link is exact.
  const char *why_exact;     // Why it is empty, if the link asked for one. Otherwise NULL.
  const LtoSession *session; // NULL if the link has no IR.
} LtoLog;

// Returns "LTO working set: " and the names of its files, or the reason that there are none.
// Returns NULL if the link did not ask for one.
const char *describe_working_set(const LtoLog *log);
