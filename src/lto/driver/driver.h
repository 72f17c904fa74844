// Link-time optimisation (LTO): IR files go in, and ordinary objects come out.
//
// With -flto a compiler stops halfway, and writes its intermediate representation (IR) in place of
// machine code. At link time it gets all the IR at once, and so can inline across files and delete
// what nothing uses. To do that safely it must know which symbols are used from outside the IR, and
// only the linker can tell it. For example:
//
//   main.o  (IR)   defines main.     Calls area and log.
//   shape.o (IR)   defines area and scale.
//   log.o   (code) defines log.      Calls scale.
//   crt1.o  (code)                   Calls main.
//
// weld resolves the symbols as if all were objects, and gives the compiler's plugin a *resolution*
// for each symbol of the IR (plugin/api.h lists them):
//
//   main    LDPR_PREVAILING_DEF          Machine code uses it, so it must stay as it is.
//   scale   LDPR_PREVAILING_DEF          Likewise.
//   area    LDPR_PREVAILING_DEF_IRONLY   Only IR uses it. It may be inlined, changed or deleted.
//   log     LDPR_RESOLVED_EXEC           It is defined outside the IR.
//
// The plugin returns objects. They take the IR's place in the link order, and inherit the symbols
// that it had won. The files that one run of a plugin compiles together are a *batch*. A link with
// both GCC's and LLVM's IR has two.
//
// The aim is a program that behaves as it would without LTO, and three things make that hard:
//
// - IR does not list every symbol that its code will use. GCC lists no calls to `malloc` or `puts`,
//   and both compilers add calls to helpers. So after compiling, weld runs extraction again as if
//   the IR had listed them. That nearly always agrees with what the compiler was told, and the
//   objects stand. Otherwise the batch is compiled again.
// - Some files would change their meaning in a batch, such as one with top-level assembly. Those
//   are compiled separately: see separate.c.
// - A compiler reorders constructors when it joins files. Each one is traced back to its file, so
//   that it can run in that file's turn.
//
// With --lto-working-set, the files that are being edited are kept out of the batches too, so that
// those come from the cache: see working_set.h.
//
// Nothing here depends on the object format. What the driver needs from one is in LtoHost.
#pragma once

#include "lto/driver/log.h"
#include "lto/plugin/api.h"
#include "symbols/lazy.h"
#include "symbols/resolve.h"

// One entry of a compiled object's array of constructors or destructors, and the file it came from.
typedef struct {
  FileId object;
  u32 section; // An index in that object.
  u64 offset, size;
  FileId ir_file;
} ConstructorEntry;

// The entries of one IR file are in the order in which they must run.
typedef VEC(ConstructorEntry) ConstructorEntries;

typedef struct {
  const InputFile *file;
  u32 ir_number;  // The position, in the batch, of the IR file whose place in the link it takes.
  FileId file_id; // Its own number, once it has joined the link.
} BatchObject;

typedef struct {
  u32 lazy_file;
  u8 *resolutions; // Indexed by global symbol: the LDPR_* value that the plugin was given.
} BatchInput;

// The IR files that one run of a plugin compiles together, and what came of it.
typedef struct {
  IdList file_ids;    // In link order. They are updated whenever symbols are resolved again.
  BatchInput *inputs; // Parallel to `file_ids`.
  VEC(BatchObject) objects;
  // Here `object` is a position in `objects`, and `ir_file` is a position in `file_ids`.
  ConstructorEntries constructors;
  const char *why_uncached; // Why the cache may not keep the objects, or NULL.
} Batch;

// How other modules see a definition at run time.
typedef enum {
  EXPORT_NONE,
  EXPORT_UNREFERENCED, // It is exported, but no library in the link mentions it.
  EXPORT_REFERENCED,
} ExportKind;

// Which of an object's COMDATs are to stop competing with other files' copies, by name.
typedef struct {
  Map private;        // Functions that the object keeps for itself, hidden and under another name.
  const char *suffix; // What is added to their names.
  Map borrowed;       // Variables for which the object uses another file's copy.
} ComdatPlan;

// What the driver needs from an object format. Each function is given `format`.
typedef struct {
  void *format;
  const LtoOptions *options;
  ld_plugin_output_file_type output_type;
  const char *gcc_machines, *gcc_flag; // As find_gcc takes them.
  // No option stops the output of -r from being IR.
  bool may_output_ir;
  bool has_device_code;        // Some input has IR for offload devices.
  PreserveReason why_exported; // The option that makes symbols exported.

  // These two run the format's archive member extraction and its symbol resolution.
  LinkedFiles (*extract)(void *format);
  const Resolution *(*resolve)(void *format, LinkedFiles files, const Resolution *before_lto);

  // Parses an object that a compiler has made. Any IR in it is only data.
  InputFile *(*parse_compiled)(void *format, Origin origin);
  // Parses the machine code of a fat object, one that has IR too.
  InputFile *(*parse_machine_code)(void *format, Origin origin);
  // The base name of the source file that an object names, or "".
  const char *(*source_name)(const InputFile *object);

  // Sets exports[id] to an ExportKind, for each symbol that the file defines and has won.
  void (*find_exports)(void *format, const Resolution *resolution, FileId file, u8 *exports);
  // Whether the program walks the sections of this name as an array, as it does between
  // __start_NAME and __stop_NAME. Their contents are then used though nothing names them.
  bool (*is_table_section)(void *format, const char *name);
  // Whether another program may call a function of this module, though it is not exported.
  bool (*may_define_entries)(void *format, const IrModule *module);
  // Whether the layout would treat the sections of two files differently.
  bool (*distinguishes)(void *format, const Origin *a, const Origin *b);
  // Whether adding an archive member that nothing refers to could change what the program does.
  bool (*is_noticeable)(void *format, const Resolution *resolution, const InputFile *member);
  // Whether the link fails if live code refers to this name, with default visibility, and no
  // file defines it.
  bool (*must_be_defined)(void *format, Text name);
  // Which option or script has made a symbol SEEN_ON_COMMAND_LINE.
  PreserveReason (*why_named)(void *format, Text name);

  // Fills in the batch's constructors. Returns, for each of its IR files, whether that may have an
  // entry that could not be traced.
  const bool *(*trace_constructors)(void *format, const Resolution *resolution, Batch *batch);
  // Returns a copy of a compiled object's bytes, in which the variables that the source put into an
  // array of constructors come before the other entries, as they do without LTO.
  Bytes (*put_variables_first)(const InputFile *object);
  // Returns a copy of an object's bytes in which the plan has been carried out, for each COMDAT
  // where the program cannot tell. It could if it takes the address of a private function.
  Bytes (*unshare_comdats)(void *format, const InputFile *object, const ComdatPlan *plan);
} LtoHost;

typedef struct {
  const Resolution *resolution; // Compiled objects have taken the place of all IR.
  ConstructorEntries constructors;
} LtoResult;

// Compiles all the IR in the link. It records what it learns in `lazy`, and what it does in `log`.
LtoResult run_lto(const LtoHost *host, const Resolution *resolution, LazyIndex *lazy,
                  LtoSession *session, LtoLog *log);

// The name of an object that is made of many files. It ends in .o so that a linker script's
// patterns take it for an ordinary object.
static inline const char *batch_object_name(Compiler compiler, u32 number) {
  return format("%s-LTO-%u.o", compiler_name(compiler), number);
}
