// Linker scripts, and the syntax tree that weld parses them into. The language is GNU ld's, and the
// terms are those of the chapter "Linker Scripts" in its manual.
//
// A linker script says which input sections make up each output section, and at what addresses the
// output sections go. This one is for a microcontroller that starts from flash memory:
//
//     MEMORY {
//       flash (rx) : ORIGIN = 0x08000000, LENGTH = 64K
//       ram (rw)   : ORIGIN = 0x20000000, LENGTH = 8K
//     }
//     SECTIONS {
//       .text : { KEEP(*(.vectors)) *(.text .text.*) } >flash
//       .data : { data_start = .; *(.data .data.*) data_end = .; } >ram AT>flash
//       data_image = LOADADDR(.data);
//     }
//
// MEMORY declares two memory regions. SECTIONS holds two output section descriptions, for .text and
// .data. Inside their braces are input section descriptions, which weld calls rules for short:
// `*(.text .text.*)` selects, from every file, the sections named .text or .text.SOMETHING. An
// input section goes to the first rule that matches it. One that matches no rule is an orphan, and
// the linker finds a place for it near similar sections.
//
// The statements run in order. The location counter, written `.`, is the address of the next byte,
// and each section that is placed advances it. So `data_start = .` defines a symbol at the start of
// .data. That value is section-relative: it is an offset in .data, and moves with the section.
// LOADADDR is a builtin function, and its value is absolute. evaluate.h has the rules for both
// kinds.
//
// Every output section has two addresses. Its virtual memory address (VMA) is where the program
// uses it, and its load memory address (LMA) is where its bytes are stored. They are usually equal.
// Here, with 0x100 bytes of code and 0x10 of data, they are:
//
//     section  VMA         LMA
//     .text    0x08000000  0x08000000
//     .data    0x20000000  0x08000100    data_start = 0x20000000, data_image = 0x08000100
//
// The variables' initial values are in flash, and the startup code copies them to RAM with the help
// of the three symbols.
//
// All the scripts of a link add to one Script: those named with -T, implicit scripts that stand in
// for libraries (such as libc.so), each --defsym, and the built-in script that has the default
// layout. This folder only parses scripts and evaluates expressions. elf/sections/script_rules.c
// matches input sections to rules, and elf/layout/ runs the statements.
#pragma once

#include "elf/script/expression.h"
#include "elf/script/rule.h"
#include "elf/script/version_script.h"

// The group markers must stay last, because elf/input/inputs.c compares kinds by order.
typedef enum {
  SCRIPT_FILE,         // From INPUT, GROUP or LIB.
  SCRIPT_STARTUP_FILE, // From STARTUP. It is linked before all other files.
  SCRIPT_FILE_IN_RULE, // A rule names it. It becomes an input unless it is one already.
  SCRIPT_GROUP_START,
  SCRIPT_GROUP_END,
} ScriptInputKind;

typedef struct {
  ScriptInputKind kind;
  const char *name; // A path, or -lNAME.
  bool as_needed;
  bool is_lazy; // It is inside LIB, so it is linked only if it is needed, as an archive member is.
  bool is_binary;
  FilePattern *pattern; // The file pattern of the rule that names the file, or NULL.
} ScriptInput;

// An assignment, `symbol = value`. `symbol` is NULL for an assignment to the location counter.
typedef struct {
  const char *symbol;
  const Expression *value;
  SymbolUses operands; // The symbols that the value uses.
  Text source;         // The assignment as it is written.
  bool provide;        // PROVIDE: define the symbol only if it is used and no input defines it.
  bool hidden;
  bool is_in_output; // The assignment is inside an output section description.
  u32 number;        // The index in Script.symbols.
} Assignment;

// Output section data, such as LONG(x), or a fill pattern. It is `size` literal bytes if `bytes` is
// set, and otherwise the low `size` bytes of `value`.
typedef struct {
  const u8 *bytes;
  const Expression *value;
  u32 size;
} ScriptData;

// A name as it appears in a script, such as that of a memory region, a program header or an output
// section. `name` is NULL if the script gives none.
typedef struct {
  const char *name;
  ScriptLocation where;
} ScriptName;

typedef VEC(ScriptName) ScriptNames;

// The type in parentheses after an output section's name.
typedef enum {
  OUTPUT_AS_INPUTS, // None is given, so the input sections decide.
  OUTPUT_NOLOAD,    // NOLOAD: the section has addresses, but no bytes in the file.
  OUTPUT_NON_ALLOC, // INFO, COPY, DSECT or OVERLAY: the section is non-alloc.
} OutputType;

// A constraint makes a description apply only if its input sections are all read-only, or only if
// they are not. ALWAYS means that there is no constraint.
typedef enum { ALWAYS, ONLY_IF_RO, ONLY_IF_RW } OutputConstraint;

typedef struct Statement Statement;
typedef VEC(Statement) Statements;

// An output section description. Only the name, the colon and the body are required:
//
//     name vma (type) : AT(lma) ALIGN(align) SUBALIGN(subalign) constraint
//       { body } >region AT>lma_region :phdr =fill
typedef struct {
  const char *name;
  ScriptLocation where;
  const Expression *vma, *lma, *align, *subalign; // Each may be NULL.
  // For the last section of an OVERLAY, the value of the location counter after it. Otherwise NULL.
  const Expression *overlay_end;
  OutputType type;
  u32 elf_type; // From (TYPE = SHT_...), or 0.
  bool is_read_only, align_with_input;
  bool is_orphan; // It is from OVERWRITE_SECTIONS, and no SECTIONS command gives it a position.
  OutputConstraint constraint;
  Statements body;
  ScriptName region, lma_region;
  ScriptNames phdrs;
  const ScriptData *fill;
} OutputStatement;

typedef VEC(OutputStatement *) OutputStatements;

// CLASS(name) { rules }, which section_classes.h explains.
typedef struct {
  ScriptName name;
  InputRules rules;
  InputRules copies; // The rules that stand for its references, in the order of the script.
  bool is_referenced;
} SectionClass;

// INSERT BEFORE or INSERT AFTER, which moves the statements from `first` up to itself next to the
// output section `anchor`. It lets a script add to the default layout without replacing it.
typedef struct {
  ScriptName anchor;
  bool goes_after;
  u32 first; // An index in Script.statements.
} Insertion;

typedef enum {
  STATEMENT_ASSIGNMENT,
  STATEMENT_ASSERTION,
  STATEMENT_OUTPUT,
  STATEMENT_INSERTION,
  STATEMENT_CLASS,
  STATEMENT_RULE,
  STATEMENT_DATA,
  STATEMENT_FILL,
} StatementKind;

struct Statement {
  StatementKind kind;
  union {
    const Assignment *assignment;
    const Expression *assertion;
    const OutputStatement *output;
    const Insertion *insertion;
    const SectionClass *class;
    const InputRule *rule;
    const ScriptData *data; // For STATEMENT_DATA and STATEMENT_FILL.
  };
};

// A memory region's attributes: the letters r, w, x, a, and i or l. An output section that names no
// region goes to the first region that has one of its attributes, and negates none of them with
// `!`.
enum {
  REGION_READ_ONLY = 1,
  REGION_READ_WRITE = 2,
  REGION_EXECUTABLE = 4,
  REGION_ALLOCATABLE = 8,
  REGION_INITIALIZED = 16
};

typedef struct {
  const char *name;
  const Expression *origin, *length;
  u8 attributes, negated_attributes;
} MemoryRegion;

// An entry of PHDRS, which describes one program header.
typedef struct {
  const char *name;
  u32 type;
  bool has_file_header, has_program_headers;
  const Expression *lma, *flags; // Each may be NULL.
} PhdrStatement;

// NOCROSSREFS lists output sections that must not refer to one another. NOCROSSREFS_TO, which sets
// `only_to_first`, forbids only references from the others to the first.
typedef struct {
  StringList outputs;
  bool only_to_first;
} NoCrossRefs;

typedef struct Script {
  // Files
  VEC(ScriptInput) inputs;
  StringList search_paths; // From SEARCH_DIR.
  StringList included;     // The paths that INCLUDE has read.
  ScriptName format;       // From OUTPUT_FORMAT.
  const char *output;      // From OUTPUT.

  // Layout
  Statements statements;
  u32 rule_count;
  VEC(MemoryRegion) regions;
  Map region_numbers; // Maps a name or an alias to its index in `regions`, plus 1.
  VEC(PhdrStatement) phdrs;
  VEC(NoCrossRefs) nocrossrefs;
  OutputStatements overwrites; // From OVERWRITE_SECTIONS.
  VEC(SectionClass *) classes;
  Map class_numbers;   // Maps a name to its index in `classes`, plus 1.
  u32 copied_patterns; // How many section patterns the references to classes stand for.
  u32 sections_start;  // The index of the first statement of the last SECTIONS.
  // The first statement that the next INSERT may move. Earlier statements have been moved already,
  // or belong to a script that is a complete layout.
  u32 first_movable;
  bool has_own_layout; // The user's scripts replace the built-in one.
  bool has_insertions, sane_expr, force_common_allocation, force_group_allocation;
  bool is_finished;           // finish_script has been called.
  bool enable_linker_version; // LINKER_VERSION has its effect in the script that is parsed next.

  // Symbols
  VEC(const Assignment *) symbols; // Every assignment to a symbol, in order.
  // The symbols that expressions use, except in a PROVIDE, where they count only if it takes
  // effect.
  SymbolUses symbol_uses;
  StringList externs; // From EXTERN.
  const char *entry;
  VersionScript versions;
} Script;

// Parses a script and adds it to `script`. A syntax error ends the process. INCLUDE searches
// `folders` and the folders of SEARCH_DIR.
void parse_script(Script *script, const char *text, const char *path, StringList folders);

// Checks and completes the layout, after the last script that may describe it. The statements from
// `first_built_in` on are those of the built-in script.
void finish_script(Script *script, u32 first_built_in);

// Parses the file of --section-ordering-file, and applies it to a finished script.
void parse_section_ordering(Script *script, const char *text, const char *path, StringList folders);

// Parses the SYMBOL=EXPRESSION of --defsym, and adds it to `script`.
void parse_definition(Script *script, const char *text);

// Whether the statements from `first` on describe an output section or set the location counter.
// Statements that an INSERT moves do not count.
bool has_layout_from(const Script *script, u32 first);

// Whether a symbol's new value is computed from its old one.
bool reads_itself(const Assignment *assignment);

static inline bool is_discard(const OutputStatement *output) {
  return equal(output->name, "/DISCARD/");
}
