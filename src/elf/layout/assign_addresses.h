// Address assignment: running the linker script, to give each output section its VMA and LMA.
//
// A *run* goes through the plan's steps with the location counter, `.`. Opening an output section
// sets `.` to the section's address, each input section or item of data advances it, and closing
// the output section fixes its size and LMA.
//
// An expression may refer to something that comes later in the script:
//
//   .header : { LONG(SIZEOF(.text)) }
//   .text   : { *(.text) }
//
// It gets the value from the previous run, or 0 in the first. So layout.c repeats the run until two
// runs agree. An error in an expression counts only if the last run still has it.
#pragma once

#include "elf/layout/layout.h"
#include "elf/layout/relro.h"

// When and where the script assigned to a symbol.
typedef struct {
  u32 run;              // The latest run that made the assignment.
  OutputId last_output; // The output section that was opened last before the assignment.
  bool dot_has_moved;   // `.` has been assigned to since that section was closed.
  bool is_from_dot;     // The value derives from the location counter.
} AssignmentSite;

// The state that lasts from one run to the next, and is dropped when the layout is finished.
typedef struct {
  Layout *layout;
  const Link *link;
  ExpressionScope scope;
  u64 *output_addresses;            // By OutputId: a copy of the VMAs, as `scope` needs them.
  BlockStart *block_starts;         // Parallel to OrderedInputs.blocks.
  u64 *earlier_output_addresses;    // The VMAs when Layout.section_addresses was filled in.
  AssignmentSite *assignment_sites; // Indexed by assignment number.
  DataSegment data_segment;
  bool uses_input_addresses; // Some expression uses a symbol that an input section defines.
  bool uses_sizeof_headers;  // Some expression uses SIZEOF_HEADERS.

  // These describe the latest run.
  u32 run;              // Its number, from 1.
  OutputId last_output; // The output section that it opened last.
  u64 hash;             // A hash of every value that it computed.
  const char *error;    // Its first error, or NULL.
  ScriptLocation where;
} LayoutState;

// Does one run. It positions blocks of input sections, but leaves Layout.section_addresses alone.
void assign_addresses(LayoutState *state);

// Records an error of the current run, unless `error` is NULL or the run has one already.
void note_layout_error(LayoutState *state, ScriptLocation where, const char *error);

// Evaluates an expression as if it were outside any output section. An error goes into `state`.
u64 evaluate_outside(LayoutState *state, const Expression *expression);

// The function for ExpressionScope.evaluate_builtin. `state` is the LayoutState.
const char *evaluate_builtin(void *state, const Expression *call, const u64 *operands,
                             ScriptValue *result);
