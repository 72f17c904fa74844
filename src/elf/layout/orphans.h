// Orphan sections: the input sections that no input section description in the linker script
// matches. The linker must still put them somewhere ("Orphan Sections" in the GNU ld manual).
//
// Orphans of one name stay together. If the script has an output section of that name, they go at
// its end. Otherwise they get a new output section of that name, next to sections of the same kind
// (code, read-only data, data, .bss and so on), so that they need no segment of their own. As in
// GNU ld, the new section follows the first of these that exists:
//
//   1. the last output section that was made for orphans of the same kind;
//   2. the usual output section for that kind, such as .text or .rodata;
//   3. the last output section whose type and flags are most like the orphans'.
//
// It inherits the memory regions and the segments of the section that it follows. Suppose that the
// inputs have code in .text.hot and in .boot, and the script is:
//
//   .text : { *(.text) } >flash
//   etext = .;
//                                  <- .text.hot and .boot go here, each with >flash
//   . = ALIGN(0x1000);
//   .data : { *(.data) } >ram
//
// Which side of an assignment an orphan lands on changes the program. The rule is that assignments
// belong to the section before them, up to the first assignment to `.`, which prepares for the
// next section ("The Location Counter" in the manual).
#pragma once

#include "elf/sections/gc.h"

// One of the script's top-level statements.
typedef struct StatementNode {
  Statement statement;
  u8 traits;      // For an output section: the TRAIT_ bits of all its live inputs.
  IdList orphans; // For an output section: the orphans that go at its end.
  struct StatementNode *next;
} StatementNode;

// The script's top-level statements, as a linked list so that orphans and INSERT can add to the
// middle of it. The head is a dummy node.
typedef struct {
  StatementNode *head, *tail;
  Map numbers; // From an output section's name to its position in `named`, counted from 1.
  VEC(StatementNode *) named;  // The script's own output sections: the first of each name.
  VEC(StatementNode) unplaced; // The descriptions from OVERWRITE_SECTIONS that need a position.
} TopLevelStatements;

// Returns NULL if the statement is not an output section.
static inline const OutputStatement *output_at(const StatementNode *node) {
  return node->statement.kind == STATEMENT_OUTPUT ? node->statement.output : NULL;
}

// Returns the script's output section of that name, or NULL.
StatementNode *find_node(const TopLevelStatements *statements, const char *name);
StatementNode *insert_node(TopLevelStatements *statements, StatementNode *after,
                           Statement statement);

// Records the traits and the name of one of the script's output sections. Returns the node.
StatementNode *register_output(TopLevelStatements *statements, StatementNode *node, u8 traits);

// Returns the node after which to insert a section that is to follow `output`, by the rule for
// assignments above. If `output` is the head, the section is to come first.
StatementNode *gap_after(const TopLevelStatements *statements, StatementNode *output);

// Adds every live orphan to an output section, and inserts the new output sections that this needs.
void place_orphans(TopLevelStatements *statements, const InputSections *sections,
                   const Liveness *liveness, const ElfOptions *options);
