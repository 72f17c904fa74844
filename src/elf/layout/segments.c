// Loaded sections are gathered into as few PT_LOAD segments as their permissions allow. The other
// program headers only point at parts of those.
#include "elf/layout/segments.h"

#define EACH_LOADED(output, layout)                                                                \
  for (Output *output = (layout)->outputs; output < (layout)->outputs + (layout)->output_limit;    \
       output++)                                                                                   \
    if (output->size && output->flags & SHF_ALLOC)

static u32 permissions_of(const Output *output) {
  return PF_R | (output->flags & SHF_WRITE ? PF_W : 0) | (output->flags & SHF_EXECINSTR ? PF_X : 0);
}

static u64 end_of(const ElfSegment *segment) { return segment->address + segment->memory_size; }

static void extend(ElfSegment *segment, const Output *output) {
  segment->memory_size = output->address + output->size - segment->address;
  if (output->type != SHT_NOBITS)
    segment->file_size = segment->memory_size;
}

// A page has one set of permissions, so sections that share a page must share a segment.
static bool continues(const ElfSegment *load, const Output *output, u64 page_size) {
  u64 next_page = align_up(end_of(load), page_size);
  if (output->address < next_page)
    return true;
  bool follows_zeros = load->file_size < load->memory_size && output->type != SHT_NOBITS;
  return permissions_of(output) == load->flags && !follows_zeros &&
         (output->address < next_page + greater(page_size, output->align) ||
          output->type == SHT_NOBITS);
}

static Segments make_loads(Layout *layout, const SegmentSources *from) {
  Segments loads = {0};
  PUSH(&loads, (ElfSegment){PT_LOAD, PF_R, 0, layout->image_base, .file_size = from->headers_size,
                            .memory_size = from->headers_size, .align = from->page_size});
  EACH_LOADED(output, layout) {
    ElfSegment *load = &loads.items[loads.count - 1];
    if (!continues(load, output, from->page_size)) {
      PUSH(&loads, (ElfSegment){PT_LOAD, .address = output->address, .align = from->page_size});
      load = &loads.items[loads.count - 1];
    }
    load->flags |= permissions_of(output);
    // The loader honours a segment's alignment when it is the one to choose the address.
    if (is_position_independent(from->options))
      load->align = greater(load->align, output->align);
    if (is_tls_zeros(output))
      load->file_size = load->memory_size = output->address - load->address;
    else
      extend(load, output);
  }
  return loads;
}

// A segment's offset must match its address, modulo its alignment.
static void give_offsets(Layout *layout, Segments loads) {
  u64 offset = 0;
  EACH(load, loads) {
    load->offset = offset + ((load->address - offset) & (load->align - 1));
    offset = load->offset + load->file_size;
  }
  ElfSegment *load = loads.items;
  EACH_LOADED(output, layout) {
    while (load + 1 < loads.items + loads.count && load[1].address <= output->address)
      load++;
    output->offset = load->offset + output->address - load->address;
  }
}

static ElfSegment segment_for(u32 type, const Output *output) {
  ElfSegment segment = {type, permissions_of(output), output->offset, output->address,
                        .align = output->align};
  extend(&segment, output);
  return segment;
}

static void add_table(Segments *segments, u32 type, Table table, const Layout *layout,
                      const Sections *sections) {
  const Output *output = output_holding(layout, table_section(sections, table));
  if (output->size)
    PUSH(segments, segment_for(type, output));
}

// Readers step through a segment's notes by one alignment, and cannot skip gaps.
static void add_notes(Segments *segments, const Layout *layout) {
  EACH_LOADED(output, layout) {
    ElfSegment *last = &segments->items[segments->count - 1];
    if (output->type != SHT_NOTE)
      continue;
    if (last->type == PT_NOTE && last->align == output->align && end_of(last) == output->address)
      extend(last, output);
    else
      PUSH(segments, segment_for(PT_NOTE, output));
  }
}

static void add_tls(Segments *segments, const Layout *layout) {
  ElfSegment tls = {0};
  EACH_LOADED(output, layout) {
    if (!(output->flags & SHF_TLS))
      continue;
    if (tls.type != PT_TLS)
      tls = segment_for(PT_TLS, output);
    extend(&tls, output);
    tls.align = greater(tls.align, output->align);
    tls.flags = PF_R;
  }
  if (tls.type == PT_TLS)
    PUSH(segments, tls);
}

// The protected range ends at a page's end, and its segment is made to reach that far.
static ElfSegment cover_relro(Segments loads, AddressRange relro, u64 page_size) {
  EACH(load, loads) {
    if (load->address < relro.start || load->address >= relro.end)
      continue;
    u64 size = relro.end - load->address;
    if (load + 1 != load_end)
      size = lesser(size, (load[1].address & -page_size) - load->address);
    load->memory_size = greater(load->memory_size, size);
    return (ElfSegment){PT_GNU_RELRO,
                        PF_R,
                        load->offset,
                        load->address,
                        .file_size = lesser(size, load->file_size),
                        .memory_size = size,
                        .align = 1};
  }
  return (ElfSegment){0};
}

static ElfSegment stack_segment(const SegmentSources *from) {
  StackMode mode = from->options->stack;
  bool executable =
      mode == STACK_FROM_INPUTS ? from->sections->wants_executable_stack : mode == STACK_EXECUTABLE;
  return (ElfSegment){PT_GNU_STACK, PF_R | PF_W | (executable ? PF_X : 0),
                      .memory_size = from->options->stack_size, .align = 16};
}

Segments make_segments(Layout *layout, const SegmentSources *from) {
  const Sections *sections = from->sections;
  Segments loads = make_loads(layout, from), all = {0};
  give_offsets(layout, loads);
  ElfSegment relro = cover_relro(loads, from->relro, from->page_size);

  PUSH(&all, (ElfSegment){PT_PHDR, PF_R, sizeof(ElfHeader), layout->image_base + sizeof(ElfHeader),
                          .align = 8});
  add_table(&all, PT_INTERP, TABLE_INTERP, layout, sections);
  EACH(load, loads)
    if (load->memory_size || load == loads.items)
      PUSH(&all, *load);
  add_table(&all, PT_DYNAMIC, TABLE_DYNAMIC, layout, sections);
  add_notes(&all, layout);
  add_tls(&all, layout);
  add_table(&all, PT_GNU_PROPERTY, TABLE_PROPERTIES, layout, sections);
  add_table(&all, PT_GNU_EH_FRAME, TABLE_EH_FRAME_HDR, layout, sections);
  PUSH(&all, stack_segment(from));
  if (relro.type)
    PUSH(&all, relro);

  all.items[0].file_size = all.items[0].memory_size = all.count * sizeof(ElfSegment);
  EACH(segment, all)
    segment->load_address = segment->address;
  return all;
}

const ElfSegment *find_segment(const Layout *layout, u32 type) {
  EACH(segment, layout->segments)
    if (segment->type == type)
      return segment;
  return NULL;
}
