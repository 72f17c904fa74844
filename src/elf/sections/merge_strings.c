// ELF's part in string merging: handing the live SHF_MERGE sections to passes/merge_strings.h.
// input_sections.c has already checked that each SECTION_MERGEABLE section is a valid MergeInput.
#include "elf/sections/merge_strings.h"

#include "base/parallel.h"
#include "elf/layout/plan.h"

static bool is_live_and_mergeable(const void *context, SectionId id) {
  const Link *link = context;
  return link->sections->kinds[id] == SECTION_MERGEABLE && link->liveness->live[id];
}

// A good guess matters, because every thread waits while an interner grows. Debug information
// repeats itself far more than a program's own strings do.
static u32 expected_fragments(const InputSection *section) {
  return divide_up(section->size, is_alloc(section) ? 32 : 512);
}

static MergeInput merge_input_for(const Link *link, SectionId id) {
  const InputSection *section = &link->sections->all[id];
  return (MergeInput){.bytes = {section->data, section->size},
                      .section = id,
                      .pool = pool_of(link->plan, id),
                      .expected_fragments = expected_fragments(section),
                      .entry_size = section->entsize,
                      .align_log2 = section->align_log2,
                      .is_strings = section->flags & SHF_STRINGS};
}

const Merged *merge_strings(const Link *link) {
  IdList ids = parallel_filter(link->sections->limit, is_live_and_mergeable, link);
  MergeInput *inputs = NEW_ARRAY(MergeInput, ids.count);
  u32 *of_section = NEW_ARRAY(u32, link->sections->limit);
  for (u32 i = 0; i < ids.count; i++) {
    inputs[i] = merge_input_for(link, ids.items[i]);
    of_section[ids.items[i]] = i + 1;
  }
  // Firmware is small enough for the sort to cost nothing, and every byte of flash counts.
  bool merges_tails = link->options->tail_merge || link->target->is_bare_metal;
  Merged merged = {merge_fragments(inputs, ids.count, pool_count(link->plan), merges_tails),
                   of_section};
  return NEW_COPY(merged);
}
