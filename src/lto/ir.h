// What weld reads of the compilers' intermediate representation (IR): GCC's GIMPLE bytecode and
// LLVM bitcode. lto/driver/driver.h explains link-time optimisation (LTO) as a whole.
//
// GNU ld has the compiler's plugin list the symbols of each IR file, one file after
// another. weld reads the IR's symbol table itself, so that it can resolve a link in parallel and
// without loading a compiler. The plugin then sees only the files that the link turned out to use.
//
// An IrModule has the same form for both compilers. gcc/ir.c fills it in for GCC, and
// llvm/irsymtab.c for LLVM. The functions below it find facts that a symbol table lacks.
#pragma once

#include "base/arena.h"

typedef enum { COMPILER_GCC, COMPILER_LLVM, COMPILER_COUNT } Compiler;
typedef enum { IR_DEFINED, IR_COMMON, IR_UNDEFINED } IrKind;
typedef enum { IR_DEFAULT, IR_PROTECTED, IR_HIDDEN } IrVisibility;
typedef enum { IR_UNKNOWN, IR_FUNCTION, IR_VARIABLE } IrType;

typedef struct {
  Text name;
  Text comdat;  // The key of the symbol's COMDAT group, or empty.
  Text section; // From a `section` attribute. Only LLVM records it.
  IrKind kind;
  IrType type;
  IrVisibility visibility;
  bool weak;
  bool is_used;          // Has the `used` attribute. Only LLVM records it.
  bool has_unnamed_addr; // The language gives its address no meaning. Only LLVM records it.
  bool is_unlisted;      // Only weld knows of it, from reading top-level assembly.
  u64 size, align;       // For common symbols.
} IrSymbol;

typedef VEC(IrSymbol) IrSymbols;

typedef struct {
  Compiler compiler;
  u32 version;          // The compiler's major version.
  const char *producer; // For messages, such as "GCC 12.2.0".
  Bytes bytes;          // The part of the file that the plugin reads.
  bool is_fat;          // The file has machine code beside its IR.
  IrSymbols symbols;    // Global symbols only.

  // For LLVM only.
  const char *vendor; // NULL for upstream LLVM. See llvm/vendor.h.
  const char *triple, *source;
  bool lacks_table;     // There is no usable irsymtab, so the plugin must list the symbols.
  StringList libraries; // The dependent libraries, from `#pragma comment(lib, ...)`.
  // The module uses CFI or whole-program devirtualisation, which must see every class.
  bool tests_types;
  // Top-level assembly has Arm's `.thumb_set`, which LLVM does not take for a definition.
  bool has_thumb_set;

  // For GCC only.
  VEC(Bytes) assembly, nodes; // The .asm and .symbol_nodes sections, still compressed.
  const char *release; // How its --version ends, such as "(Debian 12.2.0-14) 12.2.0", or NULL.
  Text options;        // The .opts section: the flags that the file was compiled with.
  bool has_offload_ir; // The file also has IR for offload devices. See gcc/offload.h.
  // The symbols through which compiled code will refer to the file's early debug information.
  StringList debug_symbols;
} IrModule;

bool is_llvm_bitcode(Bytes file);

// Both readers return NULL on success, and otherwise say what is wrong. `name` is what follows
// GCC_IR_PREFIX in the section's name.
const char *read_llvm_module(Bytes file, IrModule *module);
const char *read_gcc_section(const char *name, Bytes section, IrModule *module);

// Completes a module that `lacks_table` with the symbols that the plugin has listed.
void set_llvm_symbols(IrModule *module, IrSymbols symbols);

#define GCC_IR_PREFIX ".gnu.lto_"
#define GCC_OFFLOAD_PREFIX ".gnu.offload_lto_"

// List the static functions and variables that the source defines.
IrSymbols list_gcc_statics(const IrModule *module);
IrSymbols list_llvm_statics(const IrModule *module);

// Whether a static is a literal, table or helper that the compiler made, and not the programmer.
bool is_compiler_generated(Text name);

typedef struct {
  Text name;
  Text alias_of; // The aliasee, or empty if this is no alias.
  bool is_unoptimised, is_never_inlined, is_static;
} IrDetail;

typedef VEC(IrDetail) IrDetails;

// LLVM's IR gives details for each global. For GCC, weld knows only the flags of the whole file.
IrDetails list_llvm_details(const IrModule *module);
bool is_unoptimised_gcc(const IrModule *module);

// Whether a GCC module has top-level assembly that may define or use symbols which its symbol table
// does not list.
bool has_opaque_assembly(const IrModule *module);

// Adds the symbols that a GCC module's top-level assembly clearly defines, so that a reference to
// one of them extracts the module from its archive.
void add_assembly_symbols(IrModule *module);

// Whether a GCC module might put a symbol in a section whose name passes the test.
typedef bool SectionTest(const void *context, const char *name);
bool may_use_section(const IrModule *module, SectionTest *test, const void *context);

// Lists the sections that `section` attributes name in a file of bitcode.
StringList list_llvm_sections(Bytes file);

typedef struct {
  StringList of_modules, of_functions;
} LlvmAssembly;

// Collects the top-level assembly of each module, and the inline assembly of each function.
LlvmAssembly list_llvm_assembly(Bytes file);

// The text lasts only until the visitor returns.
typedef void NameVisitor(void *context, Text name);
// Visits the string constants of each function. GCC keeps inline assembly among them, unmarked.
void visit_gcc_function_strings(const IrModule *module, NameVisitor *visit, void *context);
// Visits every identifier in the module's declarations: symbols, types, fields and attributes.
void visit_gcc_identifiers(const IrModule *module, NameVisitor *visit, void *context);
// Visits the keys of the string attributes in an LLVM module, such as "target-cpu", and their
// values.
void visit_llvm_string_attributes(const IrModule *module, NameVisitor *visit, void *context);

static inline const char *compiler_name(Compiler compiler) {
  return compiler == COMPILER_GCC ? "GCC" : "LLVM";
}
