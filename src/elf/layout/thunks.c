// Thunks in the ELF layout: describes the code sections to passes/thunks.h, which explains the
// subject, and copies the sizes that come back into the layout.
#include "elf/layout/thunks.h"

#include "base/atomic.h"
#include "base/parallel.h"
#include "elf/write/image.h"

// The pieces of .init, and those of .fini, together make up one function.
static bool runs_into_next(const void *context, SectionId id, SectionId next) {
  const InputSections *sections = context;
  const char *name = sections->all[id].name;
  return (equal(name, ".init") || equal(name, ".fini")) && equal(name, sections->all[next].name);
}

void place_thunk_sections(RelaxPass *relax, u64 spacing) {
  Layout *layout = relax->layout;
  Relaxation *relaxation = &layout->relaxation;
  const OrderedInputs *inputs = &layout->inputs;
  CodeSection *code = NEW_ARRAY(CodeSection, relaxation->code.count);
  for (u32 i = 0; i < relaxation->code.count; i++) {
    u32 input = relaxation->code.items[i];
    code[i] = (CodeSection){.id = inputs->ids[input],
                            .output = output_of(layout->plan, inputs->ids[input]),
                            .size = inputs->sizes[input],
                            .align_log2 = inputs->align_log2s[input]};
  }
  relaxation->thunks = new_interner(0);
  relaxation->thunk_sections =
      plan_thunk_sections(&(ThunkPlanning){.code = code,
                                           .count = relaxation->code.count,
                                           .addresses = layout->section_addresses,
                                           .id_limit = relax->link->sections->limit,
                                           .spacing = spacing,
                                           .runs_into_next = runs_into_next,
                                           .context = relax->link->sections});
}

bool size_thunk_sections(RelaxPass *relax, const ThunkSizes *sizes) {
  Relaxation *relaxation = &relax->layout->relaxation;
  relaxation->thunk_sizes = *sizes;
  bool has_grown = pack_thunks(&relaxation->thunk_sections, relaxation->thunks, sizes);
  EACH(section, relaxation->thunk_sections.list)
    relax->layout->inputs.sizes[relaxation->code.items[section->position]] = section->full_size;
  return has_grown;
}

u32 count_used_thunk_sections(const Layout *layout) {
  u32 count = 0;
  EACH(section, layout->relaxation.thunk_sections.list)
    count += section->size != 0;
  return count;
}

AddressRange range_of_code(const Layout *layout) {
  u64 start = UINT64_MAX, end = 0;
  EACH_OUTPUT(output, layout)
    if (output->size && output->flags & SHF_EXECINSTR) {
      start = min(start, output->vma);
      end = max(end, output->vma + output->size);
    }
  return (AddressRange){min(start, end), end};
}

AddressRange shared_thunk_range(const Layout *layout, SectionId id, u32 reach_log2) {
  const ThunkSections *all = &layout->relaxation.thunk_sections;
  const ThunkSection *section = &all->list.items[all->list.items[all->next[id]].shared[reach_log2]];
  u64 address = layout->section_addresses[section->follows.id];
  return (AddressRange){address + section->follows.size, address + section->full_size};
}

typedef struct {
  const Layout *layout;
  u64 farthest_move;
} DriftMeter;

static u64 difference(u64 a, u64 b) { return max(a, b) - min(a, b); }

static void measure_moves(void *context, u32 begin, u32 end) {
  DriftMeter *meter = context;
  const Layout *layout = meter->layout;
  const Relaxation *relaxation = &layout->relaxation;
  u64 farthest = 0;
  for (u32 i = begin; i < end; i++) {
    u64 address = layout->section_addresses[layout->inputs.ids[relaxation->code.items[i]]];
    if (!relaxation->pass)
      relaxation->first_addresses[i] = address;
    farthest = max(farthest, difference(address, relaxation->first_addresses[i]));
  }
  ATOMIC_MAX(&meter->farthest_move, farthest);
}

// Two sections may have moved in opposite directions, and one of them may end in new thunks.
u64 measure_drift(RelaxPass *relax) {
  Relaxation *relaxation = &relax->layout->relaxation;
  u64 plt = synthetic_address(relax->link, SYN_PLT), growth = 0;
  if (!relaxation->pass) {
    relaxation->first_addresses = NEW_ARRAY(u64, relaxation->code.count);
    relaxation->slacks = NEW_ARRAY(u32, relaxation->code.count);
    relaxation->first_plt_address = plt;
  }
  DriftMeter meter = {relax->layout, difference(plt, relaxation->first_plt_address)};
  parallel_ranges(relaxation->code.count, 4 * FINE_GRAIN, measure_moves, &meter);
  EACH(section, relaxation->thunk_sections.list)
    growth = max(growth, section->full_size - section->follows.size);
  return 2 * meter.farthest_move + growth;
}

u32 thunk_section_near(const Layout *layout, SectionId id, u64 address) {
  return nearest_thunk_section(&layout->relaxation.thunk_sections, id, address);
}

bool find_thunk(const Layout *layout, SectionId id, u64 address, u64 reach, Thunk *thunk) {
  return locate_thunk(&layout->relaxation.thunk_sections, id, address, reach, thunk);
}

u64 thunk_address(const Layout *layout, Thunk thunk) {
  return address_of_thunk(&layout->relaxation.thunk_sections, thunk);
}

static u64 thunk_file_offset(const Layout *layout, Thunk thunk) {
  const ThunkSection *section = &layout->relaxation.thunk_sections.list.items[thunk.thunk_section];
  const OutputSection *output = &layout->outputs[section->follows.output];
  return output->offset + thunk_address(layout, thunk) - output->vma;
}

typedef struct {
  const Image *image;
  WriteThunk *write;
} ThunkWriter;

static void write_thunks(void *context, u32 begin, u32 end) {
  const ThunkWriter *writer = context;
  const Layout *layout = writer->image->link->layout;
  Thunk thunk;
  for (u32 number = max(begin, 1); number < end; number++)
    if (get_thunk(layout->relaxation.thunks, number, &thunk))
      writer->write(writer->image, thunk, writer->image->data + thunk_file_offset(layout, thunk));
}

void write_each_thunk(const Image *image, WriteThunk *write) {
  const Interner *thunks = image->link->layout->relaxation.thunks;
  u32 limit = thunks ? interned_limit(thunks) : 0;
  ThunkWriter writer = {image, write};
  // Under --emit-relocs, two patches for one section would both change its list of relocations.
  if (image->rewritten_relocs)
    write_thunks(&writer, 0, limit);
  else
    parallel_ranges(limit, FINE_GRAIN, write_thunks, &writer);
}
