// The plan: the linker script's SECTIONS command, completed and flattened into a list of steps.
//
// In the terms of the GNU ld manual, SECTIONS holds symbol assignments and *output section
// descriptions*, and those hold *input section descriptions* (InputRule in weld), assignments and
// data. The plan is what remains once INSERT has been carried out, /DISCARD/ and the sections that
// fail ONLY_IF_RO or ONLY_IF_RW have been dropped, and orphans have been placed (see orphans.h):
//
//   . = 0x1000;            STEP_STATEMENT
//   .text : {              STEP_OPEN        output 1
//     *(.text .text.*)     STEP_SECTIONS    output 1
//     etext = .;           STEP_STATEMENT   output 1
//   }                      STEP_CLOSE       output 1
//   (the orphan .boot)     STEP_OPEN        output 2
//                          STEP_SECTIONS    output 2
//                          STEP_CLOSE       output 2
//
// Every input section belongs to one step, so sorting the sections by step puts them in the order
// of the output. The plan has no sizes or addresses. It is made early, because string merging and
// ICF need to know which sections share an output section.
#pragma once

#include "elf/sections/gc.h"

// Output sections are numbered from 1, in the order of the steps.
typedef u32 OutputId;

typedef enum { STEP_OPEN, STEP_SECTIONS, STEP_CLOSE, STEP_STATEMENT } StepKind;

typedef struct {
  StepKind kind;
  OutputId output;     // The output section that the step is part of, or 0.
  Statement statement; // For STEP_SECTIONS this has the rule, which is NULL for orphans.
} Step;

typedef struct Plan {
  const Script *script;                 // The steps refer to its assignments and regions by number.
  VEC(Step) steps;                      // Step 0 stands for the discarded sections.
  VEC(const OutputStatement *) outputs; // Indexed by OutputId. Entry 0 is blank.
  Map output_ids;                       // From a name to the first OutputId that has it.
  u32 *section_steps;                   // By SectionId: the step that places the section.

  // The different lists of steps that sections may spill along: see spill.h.
  VEC(IdList) spill_lists;
  u32 *spill_numbers; // By SectionId: its list, counted from 1, or 0. It is NULL in most links.
} Plan;

const Plan *make_plan(const Link *link);

// Returns 0 for a section that was discarded.
static inline OutputId output_of(const Plan *plan, SectionId id) {
  return plan->steps.items[plan->section_steps[id]].output;
}

// Returns 0 for a section that cannot spill.
static inline u32 spill_number_of(const Plan *plan, SectionId id) {
  return UNLIKELY(plan->spill_numbers) ? plan->spill_numbers[id] : 0;
}

// Mergeable sections may share strings if they have the same pool. That is their output section,
// unless they can spill.
static inline u32 pool_of(const Plan *plan, SectionId id) {
  u32 list = spill_number_of(plan, id);
  return list ? plan->outputs.count + list - 1 : output_of(plan, id);
}

static inline u32 pool_count(const Plan *plan) {
  return plan->outputs.count + plan->spill_lists.count;
}

// Returns 0 if no output section has the name.
static inline OutputId find_output(const Plan *plan, const char *name) {
  return map_get(&plan->output_ids, text_of(name));
}
