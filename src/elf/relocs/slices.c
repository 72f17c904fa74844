// Finding the boundaries between slices, which slices.h explains. The relocations have not been
// checked yet, so their offsets and types may be anything.
#include "elf/relocs/slices.h"

#include "base/atomic.h"

typedef struct {
  const InputSection *section;
  const Target *target;
  u64 margin;
  bool is_unsorted;
} Slicer;

static void check_order(void *context, u32 begin, u32 end) {
  Slicer *slicer = context;
  const ElfRela *relocs = slicer->section->relocs;
  bool is_sorted = relocs[end - 1].r_offset <= slicer->section->size;
  for (u32 i = max(begin, 1); i < end; i++)
    is_sorted &= relocs[i - 1].r_offset <= relocs[i].r_offset;
  if (!is_sorted)
    STORE_RELAXED(&slicer->is_unsorted, true);
}

// Even relocations with no width stay together at one offset, since they may qualify one another.
static bool can_start_slice(const Slicer *slicer, u32 index) {
  const ElfRela *relocs = slicer->section->relocs;
  for (u32 i = index; i--;) {
    u64 distance = relocs[index].r_offset - relocs[i].r_offset;
    if (distance >= sizeof(u64) + 2 * slicer->margin)
      break;
    u32 width = look_up_reloc(&slicer->target->relocs, relocs[i].r_type).width;
    if (distance < max(width, 1) + 2 * slicer->margin)
      return false;
  }
  return true;
}

Slices divide_into_slices(const InputSection *section, const Target *target) {
  Slicer slicer = {section, target, .margin = is_alloc(section) ? SLICE_MARGIN : 0};
  u32 count = section->reloc_count;
  parallel_ranges(count, 4 * RELOCS_PER_SLICE, check_order, &slicer);
  Slices slices = {0};
  Slice last = {0};
  for (u32 next = RELOCS_PER_SLICE; next < count && !slicer.is_unsorted;) {
    if (!can_start_slice(&slicer, next)) {
      next++;
      continue;
    }
    u64 boundary = section->relocs[next].r_offset - slicer.margin;
    PUSH(&slices, (Slice){last.first, next - last.first, last.begin, boundary});
    last = (Slice){next, .begin = boundary};
    next += RELOCS_PER_SLICE;
  }
  PUSH(&slices, (Slice){last.first, count - last.first, last.begin, section->size});
  return slices;
}
