// Spilling: see spill.h. The first part of this file lists where each section may go, and the
// second moves sections along those lists.
#include "elf/layout/spill.h"

#include "elf/layout/checks.h"
#include "elf/sections/icf.h"

// Where sections may go

// Unwind records, thread-local data, constructor arrays and the linker's own tables are each read
// as one range of addresses, so they must not be divided.
static bool may_spill(const Link *link, SectionId id) {
  const InputSections *sections = link->sections;
  return link->liveness->live[id] && sections->rules[id] != ORPHAN &&
         sections->kinds[id] != SECTION_EH_FRAME && sections->kinds[id] != SECTION_SFRAME &&
         (sections->traits[id] & (TRAIT_ALLOC | TRAIT_TLS | TRAIT_SPECIAL_TYPE)) == TRAIT_ALLOC;
}

// A section of a class spills only to the references to that class. No section loses its contents
// by spilling, as it would in /DISCARD/ or under NOLOAD.
static bool may_spill_to(const RuleEntry *first, const RuleEntry *later, bool has_bytes) {
  return later != first && later->rule->original == first->rule->original && !later->discards &&
         (later->output->type == first->output->type ||
          (!has_bytes && later->output->type != OUTPUT_NON_ALLOC));
}

// Replaces the contents of `steps` by the steps that may place a section, the preferred one first.
static void find_places(IdList *steps, const u32 *rule_steps, const InputSections *sections,
                        SectionId id) {
  const InputSection *section = &sections->all[id];
  const RuleEntry *entries = sections->script_rules->entries;
  FileRules file = rules_for_file(sections->script_rules,
                                  &sections->resolution->files[section->file].file->origin);
  match_all_rules(&file, section->name, section->flags, steps);
  u32 count = 0;
  EACH(rule, *steps)
    if (*rule == sections->rules[id] ||
        may_spill_to(&entries[sections->rules[id]], &entries[*rule], section->data))
      steps->items[count++] = rule_steps[*rule];
  steps->count = count;
}

// Returns the number of the plan's spill list that equals `steps`, after adding it if it is new.
static u32 intern_list(Plan *plan, Map *numbers, IdList steps) {
  Text key = {(const char *)steps.items, steps.count * sizeof(u32)};
  u32 number = map_get(numbers, key);
  if (number)
    return number;
  IdList copy = {ENLARGE(steps.items, steps.count, steps.count), steps.count, steps.count};
  PUSH(&plan->spill_lists, copy);
  key.data = (const char *)copy.items;
  return *map_slot(numbers, key) = plan->spill_lists.count;
}

void list_spills(Plan *plan, const u32 *rule_steps, const Link *link) {
  const InputSections *sections = link->sections;
  bool spills_all = link->options->enable_non_contiguous_regions;
  if (!(spills_all || plan->script->classes.count) || !plan->script->regions.count ||
      is_relocatable(link->options))
    return;
  plan->spill_numbers = NEW_ARRAY(u32, sections->limit);
  Map numbers = {0};
  IdList steps = {0};
  for (SectionId id = 1; id < sections->first_synthetic; id++) {
    if (!may_spill(link, id) ||
        !(spills_all || sections->script_rules->entries[sections->rules[id]].rule->original))
      continue;
    find_places(&steps, rule_steps, sections, id);
    if (steps.count > 1)
      plan->spill_numbers[id] = intern_list(plan, &numbers, steps);
  }
}

// Moving sections

// Alignment can swallow the room that a move frees, and two full regions can trade sections. Moving
// only the excess might then take a try for each section. So once a region has given up sections
// this many times, it gives up at least a quarter of what it has given up since.
enum { EXACT_TRIES = 8 };

typedef struct {
  u32 tries;      // How many tries have moved sections out of the region.
  u64 late_bytes; // The room that those after the first EXACT_TRIES have freed.
} RegionHistory;

// Returns, by region, how many bytes it overflows by.
static u64 *measure_overflows(const Layout *layout) {
  u64 *overflows = NEW_ARRAY(u64, layout->plan->script->regions.count + 1);
  EACH_OUTPUT(output, layout) {
    const u32 numbers[] = {output->region, output->lma_region};
    for (u32 i = 0; i < COUNT_OF(numbers); i++)
      if (numbers[i] && is_in_region(output, numbers[i]))
        overflows[numbers[i]] = max(overflows[numbers[i]], overflow_of(layout, output, numbers[i]));
  }
  return overflows;
}

// Returns the next step on a section's list that is outside a region, or 0.
static u32 next_place(const Layout *layout, SectionId id, u32 region) {
  const Plan *plan = layout->plan;
  if (!plan->spill_numbers[id])
    return 0;
  bool is_later = false;
  EACH(step, plan->spill_lists.items[plan->spill_numbers[id] - 1]) {
    const OutputSection *output = &layout->outputs[plan->steps.items[*step].output];
    if (is_later && output->region != region && output->lma_region != region)
      return *step;
    is_later |= *step == plan->section_steps[id];
  }
  return 0;
}

// Returns the size of an input of a step, with the padding before it.
static u64 room_taken(const Layout *layout, u32 step, u32 input) {
  const OrderedInputs *inputs = &layout->inputs;
  u64 start = input == inputs->step_starts[step]
                  ? layout->steps[step].address
                  : layout->section_addresses[inputs->ids[input - 1]] + inputs->sizes[input - 1];
  return layout->section_addresses[inputs->ids[input]] + inputs->sizes[input] - start;
}

// Moves the last sections of a region that can move, until `excess` bytes are free. The moves go
// into `section_steps`. Returns whether there were any.
static bool relieve_region(u32 *section_steps, RegionHistory *history, const Layout *layout,
                           u32 region, u64 excess) {
  const OrderedInputs *inputs = &layout->inputs;
  u64 wanted = max(excess, history->late_bytes / 4), freed = 0;
  bool has_moved = false;
  for (u32 step = layout->plan->steps.count - 1; step && freed < wanted; step--) {
    if (!is_in_region(&layout->outputs[layout->plan->steps.items[step].output], region))
      continue;
    for (u32 i = inputs->step_starts[step + 1]; i > inputs->step_starts[step] && freed < wanted;) {
      SectionId id = inputs->ids[--i];
      u32 next = next_place(layout, id, region);
      if (!next)
        continue;
      section_steps[id] = next;
      freed += room_taken(layout, step, i);
      has_moved = true;
    }
  }
  history->tries += has_moved;
  history->late_bytes += history->tries > EXACT_TRIES ? freed : 0;
  return has_moved;
}

// Relieves one region: the first, in the order of the output sections, that overflows and has
// something to move. Later regions wait, since what they will have to hold is not known yet.
static bool relieve_first_region(u32 *section_steps, RegionHistory *histories,
                                 const Layout *layout) {
  u64 *overflows = measure_overflows(layout);
  EACH_OUTPUT(output, layout) {
    const u32 numbers[] = {output->region, output->lma_region};
    for (u32 i = 0; i < COUNT_OF(numbers); i++) {
      u32 region = numbers[i];
      if (overflows[region] &&
          relieve_region(section_steps, &histories[region], layout, region, overflows[region]))
        return true;
      overflows[region] = 0;
    }
  }
  return false;
}

// A section that ICF has folded is wherever its leader is.
static void follow_leaders(u32 *section_steps, const Link *link) {
  const SectionId *leaders = link->folding->leaders;
  for (SectionId id = 1; leaders && id < link->sections->limit; id++)
    if (leaders[id])
      section_steps[id] = section_steps[leaders[id]];
}

static void warn_of_spills(const Plan *after, const Link *link) {
  const Plan *before = link->plan;
  for (SectionId id = 1; id < link->sections->first_synthetic; id++) {
    const InputSection *section = &link->sections->all[id];
    if (section->size && after->section_steps[id] != before->section_steps[id])
      report_warning(id, "%s: section %s spills from %s to %s",
                     file_name(link->resolution->files[section->file].file), section->name,
                     before->outputs.items[output_of(before, id)]->name,
                     after->outputs.items[output_of(after, id)]->name);
  }
}

const Plan *spill_sections(const Link *link) {
  if (!link->plan->spill_lists.count)
    return link->plan;
  Plan plan = *link->plan;
  plan.section_steps = ENLARGE(plan.section_steps, link->sections->limit, link->sections->limit);
  Link provisional = *link;
  provisional.plan = &plan;
  RegionHistory *histories = NEW_ARRAY(RegionHistory, plan.script->regions.count + 1);
  bool has_moved = false;
  while (relieve_first_region(plan.section_steps, histories, try_layout(&provisional))) {
    follow_leaders(plan.section_steps, link);
    has_moved = true;
  }
  if (link->options->enable_non_contiguous_regions_warnings)
    warn_of_spills(&plan, link);
  return has_moved ? NEW_COPY(plan) : link->plan;
}
