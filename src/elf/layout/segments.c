// Measures the segments, and lays those that are loaded out in the file.
#include "elf/layout/segments.h"

#include <stdlib.h>

static int compare_addresses(const void *left, const void *right) {
  const Output *a = *(Output *const *)left, *b = *(Output *const *)right;
  return a->address != b->address ? (a->address > b->address) - (a->address < b->address)
                                  : (a > b) - (a < b);
}

// From the start of the segment. Bytes lie in the file as they are to be loaded, which differs from
// how they are to run only in a segment that PHDRS has made.
static u64 distance_in_file(const ElfSegment *segment, const Draft *draft, const Output *output) {
  if (segment->type != PT_LOAD || output->type == SHT_NOBITS ||
      output->load_address < draft->first->load_address)
    return output->address - segment->address;
  return draft->first->address - segment->address + output->load_address -
         draft->first->load_address;
}

static void cover(ElfSegment *segment, const Draft *draft) {
  EACH(item, draft->outputs) {
    const Output *output = *item;
    segment->flags |= draft->has_fixed_flags ? 0 : permissions_of(output);
    bool is_point = is_tls_zeros(output) && segment->type != PT_TLS;
    u64 size = is_point ? 0 : output->size;
    if (output->type != SHT_NOBITS || is_point)
      segment->file_size =
          greater(segment->file_size, distance_in_file(segment, draft, output) + size);
    segment->memory_size = greater(greater(segment->memory_size, segment->file_size),
                                   output->address + size - segment->address);
  }
}

// The loader honours a segment's alignment when it is the one to choose the address.
static u64 alignment_of(const Draft *draft, const Walk *walk) {
  const Options *options = walk->from->options;
  bool is_paged = draft->type == PT_LOAD && options->paging == PAGING_USUAL;
  u64 align = is_paged ? walk->scope.max_page_size : 1;
  EACH(output, draft->outputs)
    if (draft->type != PT_GNU_RELRO && (!is_paged || is_position_independent(options)))
      align = greater(align, (*output)->align);
  return align;
}

static ElfSegment measure(Draft *draft, const Walk *walk) {
  ElfSegment segment = {draft->type, draft->flags, .align = alignment_of(draft, walk)};
  if (draft->outputs.count) {
    qsort(draft->outputs.items, draft->outputs.count, sizeof(Output *), compare_addresses);
    draft->first = draft->outputs.items[0];
  }
  if (draft->first) {
    segment.address = draft->first->address;
    segment.load_address = draft->first->load_address;
  }
  if (draft->has_headers) {
    u64 size = walk->scope.headers_size;
    u64 lead =
        segment.address < size ? 0 : segment.address - ((segment.address - size) & -segment.align);
    segment.address -= lead;
    segment.load_address -= lead;
    segment.file_size = segment.memory_size = size;
  }
  if (draft->has_load_address)
    segment.load_address = draft->load_address;
  cover(&segment, draft);
  return segment;
}

// A segment's offset must match its address, modulo its alignment. Returns where it ends.
static u64 place_load(ElfSegment *load, const Draft *draft, u64 offset) {
  load->offset = draft->has_headers ? 0 : offset + ((load->address - offset) & (load->align - 1));
  EACH(item, draft->outputs) {
    Output *output = *item;
    if (output->is_in_segment) // in two of them, and the first has placed it
      load->offset = output->offset - distance_in_file(load, draft, output);
  }
  EACH(output, draft->outputs) {
    (*output)->offset = load->offset + distance_in_file(load, draft, *output);
    (*output)->is_in_segment = true;
  }
  return greater(offset, load->offset + load->file_size);
}

// The protected range ends at a page's end, and its segment is made to reach that far.
static void extend_relro(ElfSegment *relro, Segments all, const Walk *walk) {
  u64 end = walk->data.relro_end;
  ElfSegment *holder = NULL;
  EACH(load, all) {
    if (load->type != PT_LOAD)
      continue;
    if (load->address <= relro->address)
      holder = load;
    else
      end = lesser(end, greater(load->address & -walk->scope.max_page_size, relro->address));
  }
  if (!holder || end <= relro->address)
    return;
  holder->memory_size = greater(holder->memory_size, end - holder->address);
  relro->memory_size = end - relro->address;
  relro->file_size =
      lesser(relro->memory_size,
             holder->file_size - lesser(holder->file_size, relro->address - holder->address));
}

static void finish(ElfSegment *segment, const Draft *draft, const Walk *walk) {
  const Layout *layout = walk->layout;
  if (segment->type != PT_LOAD && draft->outputs.count)
    segment->offset = draft->outputs.items[0]->offset;
  if (segment->type == PT_GNU_RELRO) {
    extend_relro(segment, layout->segments, walk);
  } else if (segment->type == PT_GNU_STACK) {
    segment->memory_size = walk->from->options->stack_size;
    segment->align = 16;
  } else if (segment->type == PT_PHDR) {
    u64 offset = layout->class->sizes[RECORD_HEADER], size = headers_size_of(layout) - offset,
        address = layout->image_base + offset;
    *segment = (ElfSegment){PT_PHDR, segment->flags, offset, address,
                            address, size,           size,   layout->class->word};
  }
}

void make_segments(Walk *walk) {
  Layout *layout = walk->layout;
  Drafts drafts = draft_segments(walk);
  layout->segments = (Segments){NEW_ARRAY(ElfSegment, drafts.count), 0, drafts.count};
  layout->image_base = 0;
  layout->loads_header = false;
  EACH_OUTPUT(output, layout)
    output->is_in_segment = false;

  u64 offset = walk->scope.headers_size;
  EACH(draft, drafts) {
    ElfSegment segment = measure(draft, walk);
    if (segment.type == PT_LOAD)
      offset = place_load(&segment, draft, offset);
    if (draft->has_headers) {
      layout->image_base = segment.address;
      layout->loads_header = true;
      if (draft->outputs.count && draft->outputs.items[0]->offset < walk->scope.headers_size &&
          !walk->problem)
        walk->problem = format("there is no room for the program headers before section %s",
                               draft->outputs.items[0]->name);
    }
    PUSH(&layout->segments, segment);
  }
  for (u32 i = 0; i < drafts.count; i++)
    finish(&layout->segments.items[i], &drafts.items[i], walk);
}

Output *attributes_output(const Layout *layout, const LayoutSources *from) {
  Output *output =
      &layout->outputs[output_of(layout->plan, table_section(from->sections, TABLE_ATTRIBUTES))];
  return output->size && output->type == from->target->attributes.type ? output : NULL;
}

void place_unloaded_segments(Walk *walk) {
  Drafts drafts = walk->layout->segments.count ? draft_segments(walk) : (Drafts){0};
  for (u32 i = 0; i < drafts.count; i++) {
    OutputList outputs = drafts.items[i].outputs;
    if (!outputs.count || outputs.items[0]->is_in_segment || outputs.items[0]->flags & SHF_ALLOC)
      continue;
    const Output *first = outputs.items[0], *last = outputs.items[outputs.count - 1];
    ElfSegment *segment = &walk->layout->segments.items[i];
    segment->offset = first->offset;
    segment->file_size =
        greater(first->offset, last->offset + (has_file_bytes(last) ? last->size : 0)) -
        first->offset;
    segment->memory_size = 0;
  }
}

const ElfSegment *find_segment(const Layout *layout, u32 type) {
  EACH(segment, layout->segments)
    if (segment->type == type)
      return segment;
  return NULL;
}
