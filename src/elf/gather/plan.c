// A section that no rule takes is an orphan. Orphans of one name stay together: at the end of the
// script's output section of that name if it has one, and otherwise in a new output section that
// follows the usual home of their kind.
#include "elf/gather/plan.h"

#include "base/parallel.h"

typedef struct {
  const char *name;
  u32 type, flags;
  IdList members;
  u32 step; // 0 until it is placed
} Family;

typedef struct {
  Plan plan;
  const Sections *sections;
  VEC(Family) families;
  Map family_numbers; // by name, from 1
  Map scripted;       // the names of the script's own output sections
  IdList rule_steps;
} Planner;

static bool is_orphan(const void *job, SectionId id) {
  const Sections *sections = job;
  return sections->rules[id] == ORPHAN && sections->kinds[id] != SECTION_DROPPED;
}

static void find_families(Planner *planner) {
  IdList orphans = parallel_filter(planner->sections->limit, is_orphan, planner->sections);
  EACH(id, orphans) {
    const Section *section = &planner->sections->all[*id];
    u32 *number = map_slot(&planner->family_numbers, text_of(section->name));
    if (!*number) {
      PUSH(&planner->families, (Family){.name = section->name, .type = section->type});
      *number = planner->families.count;
    }
    Family *family = &planner->families.items[*number - 1];
    family->flags |= section->flags;
    family->type = family->type == section->type ? family->type : SHT_PROGBITS;
    PUSH(&family->members, *id);
  }
}

static const char *home_of(const Family *family) {
  bool zeros = family->type == SHT_NOBITS, large = family->flags & SECTION_FLAG_LARGE;
  if (!(family->flags & SHF_ALLOC))
    return ".comment";
  if (family->flags & SHF_TLS)
    return zeros ? ".tbss" : ".tdata";
  if (family->flags & SHF_WRITE && large)
    return zeros ? ".lbss" : ".ldata";
  if (family->flags & SHF_WRITE)
    return zeros ? ".bss" : ".data";
  if (family->flags & SHF_EXECINSTR)
    return ".text";
  if (family->type == SHT_NOTE)
    return ".note.gnu.build-id";
  return large ? ".lrodata" : ".rodata";
}

static u32 add_step(Plan *plan, Step step) {
  PUSH(&plan->steps, step);
  return plan->steps.count - 1;
}

static OutputId open_output(Plan *plan, const char *name, const Expression *address) {
  OutputId id = plan->outputs.count;
  PUSH(&plan->outputs, (PlannedOutput){.name = name, .address = address});
  *map_slot(&plan->output_ids, text_of(name)) = id;
  add_step(plan, (Step){STEP_OPEN, .output = id});
  return id;
}

static void close_output(Planner *planner, OutputId id) {
  Plan *plan = &planner->plan;
  u32 number = map_get(&planner->family_numbers, text_of(plan->outputs.items[id].name));
  if (number && !planner->families.items[number - 1].step) {
    Family *family = &planner->families.items[number - 1];
    family->step = add_step(plan, (Step){STEP_SECTIONS, .output = id});
    plan->outputs.items[id].orphans = family->members;
  }
  add_step(plan, (Step){STEP_CLOSE, .output = id});
}

// Places the families whose home this is, or all that are left if it is NULL.
static void add_families_after(Planner *planner, const char *home) {
  EACH(family, planner->families)
    if (!family->step && (!home || equal(home, home_of(family))) &&
        !map_get(&planner->scripted, text_of(family->name)))
      close_output(planner, open_output(&planner->plan, family->name, NULL));
}

static void add_statements(Planner *planner, Statements statements, OutputId output) {
  Plan *plan = &planner->plan;
  EACH(statement, statements) {
    if (statement->assignment) {
      add_step(plan, (Step){STEP_ASSIGN, output, .assignment = statement->assignment});
    } else if (statement->rule) {
      PUSH(&planner->rule_steps,
           add_step(plan, (Step){STEP_SECTIONS, output, .sort = statement->rule->sort}));
    } else {
      OutputId id = open_output(plan, statement->output->name, statement->output->address);
      add_statements(planner, statement->output->body, id);
      close_output(planner, id);
      add_families_after(planner, statement->output->name);
    }
  }
}

static void find_steps(void *job, u32 begin, u32 end) {
  const Planner *planner = job;
  for (SectionId id = begin; id < end; id++)
    planner->plan.section_steps[id] = planner->rule_steps.items[planner->sections->rules[id]];
}

Plan make_plan(const Script *script, const Sections *sections) {
  Planner planner = {.sections = sections, .plan.assignment_count = script->symbols.count};
  PUSH(&planner.plan.outputs, (PlannedOutput){.name = ""});
  PUSH(&planner.rule_steps, 0); // for ORPHAN
  EACH(statement, script->sections)
    if (statement->output)
      *map_slot(&planner.scripted, text_of(statement->output->name)) = 1;

  find_families(&planner);
  add_statements(&planner, script->sections, 0);
  add_families_after(&planner, NULL);

  planner.plan.section_steps = NEW_ARRAY(u32, sections->limit);
  parallel_ranges(sections->limit, 8 * FINE_GRAIN, find_steps, &planner);
  EACH(family, planner.families)
    EACH(id, family->members)
      planner.plan.section_steps[*id] = family->step;
  return planner.plan;
}
