// One pass of the relaxation loop that relax.h explains: finds the code, computes provisional
// symbol addresses, and calls the processor. The bitmap of deletions comes last.
#include "elf/layout/relax.h"

#include "base/parallel.h"
#include "elf/layout/addresses.h"

enum { MOST_PASSES = 100 };

static bool is_code(const void *context, u32 input) {
  const Link *link = context;
  SectionId id = link->layout->inputs.ids[input];
  // Firmware sometimes has code in a section that is not marked as executable.
  const u32 *branches = link->liveness->branch_reaches;
  const u8 wanted = TRAIT_ALLOC | TRAIT_HAS_BYTES | (branches && branches[id] ? 0 : TRAIT_CODE);
  return link->sections->kinds[id] == SECTION_PLAIN &&
         (link->sections->traits[id] & wanted) == wanted &&
         has_file_bytes(output_holding(link->layout, id));
}

bool run_relax_pass(Layout *layout, const Link *link) {
  // Under -r, the only work is to prepare for a later link that will delete bytes.
  if (!link->target->relax || (is_relocatable(link->options) && !link->target->deletes_code))
    return false;
  Link provisional = *link;
  provisional.layout = layout;
  if (!layout->relaxation.pass)
    layout->relaxation.code = parallel_filter(layout->inputs.count, is_code, &provisional);
  if (layout->relaxation.pass == MOST_PASSES)
    fatal("relaxation does not converge after %d passes", MOST_PASSES);
  provisional.addresses = find_addresses(&provisional);
  bool has_changed = link->target->relax(&(RelaxPass){layout, &provisional});
  layout->relaxation.pass++;
  if (has_changed)
    remeasure_inputs(&layout->inputs);
  return has_changed;
}

void mark_deletions(RelaxedSection *relaxed) {
  DeletionBlock *blocks = relaxed->blocks, *end = blocks + deletion_block_count(relaxed);
  memset(blocks, 0, (end - blocks) * sizeof *blocks);
  u32 total = 0;
  EACH(deletion, relaxed->deletions)
    for (u32 at = deletion->offset; total < deletion->total; total++, at++)
      blocks[at / 32].deleted |= 1U << at % 32;
  for (DeletionBlock *block = blocks + 1; block < end; block++)
    block->earlier = block[-1].earlier + count_bits(block[-1].deleted);
}
