// The script as a flat list of steps, with statements added for the sections it does not mention.
#pragma once

#include "base/map.h"
#include "elf/gather/sections.h"

// From 1, in the script's order.
typedef u32 OutputId;

typedef enum { STEP_ASSIGN, STEP_OPEN, STEP_SECTIONS, STEP_CLOSE } StepKind;

typedef struct {
  StepKind kind;
  OutputId output; // that it is part of, or 0
  const Assignment *assignment;
  SortOrder sort;
} Step;

typedef struct {
  const char *name;
  const Expression *address; // or NULL
  IdList orphans;
} PlannedOutput;

typedef struct {
  VEC(Step) steps;
  VEC(PlannedOutput) outputs; // the first is blank
  Map output_ids;             // by name
  u32 *section_steps;         // by section: the step that places it
  u32 assignment_count;       // of assignments to symbols
} Plan;

Plan make_plan(const Script *script, const Sections *sections);

static inline OutputId output_of(const Plan *plan, SectionId id) {
  return plan->steps.items[plan->section_steps[id]].output;
}
