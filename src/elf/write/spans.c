// Spans, which write.h explains: dividing the file into them, and then writing one, by copying and
// relocating its input sections and filling the gaps between them.
#include "elf/write/spans.h"

#include "base/atomic.h"
#include "base/parallel.h"
#include "elf/relocs/apply.h"
#include "elf/sections/eh_frame.h"

#include <stdlib.h>

enum { SPAN_SIZE = 256 << 10 };

static u64 input_offset(const Layout *layout, const OutputSection *output, u32 input) {
  return output->offset + layout->section_addresses[layout->inputs.ids[input]] - output->vma;
}

// Returns the first input section, from `low` on, that starts at or after a file offset.
static u32 first_input_from(const Layout *layout, const OutputSection *output, u32 low,
                            u64 offset) {
  for (u32 high = output->end_input; low < high;) {
    u32 middle = low + (high - low) / 2;
    if (input_offset(layout, output, middle) < offset)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

// A section can straddle spans only if any range of its bytes can be written on its own.
static bool can_be_divided(const InputSection *section) {
  return section->kind == SECTION_SYNTHETIC || section->kind == SECTION_SFRAME ||
         (section->kind == SECTION_PLAIN && !section->reloc_count);
}

static void divide_output(Spans *spans, const Layout *layout, const InputSections *sections,
                          const OutputSection *output) {
  u32 first = output->first_input;
  for (u64 begin = output->offset, end; begin < output->offset + output->size; begin = end) {
    end = begin + SPAN_SIZE;
    u32 next = first_input_from(layout, output, first, end), last = next - 1;
    u64 last_end =
        next > first ? input_offset(layout, output, last) + layout->inputs.sizes[last] : 0;
    if (last_end > end && !can_be_divided(&sections->all[layout->inputs.ids[last]]))
      end = last_end;
    PUSH(
        spans,
        (Span){
            .begin = begin, .end = end, .output = output, .first_input = first, .end_input = next});
    first = last_end > end ? last : next;
  }
}

static int compare_spans(const void *left, const void *right) {
  const Span *a = left, *b = right;
  return (a->begin > b->begin) - (a->begin < b->begin);
}

Spans divide_into_spans(const Layout *layout, const InputSections *sections) {
  Spans spans = {0};
  PUSH(&spans, (Span){0}); // The ELF header and the program headers.
  EACH_OUTPUT(output, layout)
    if (has_file_bytes(output))
      divide_output(&spans, layout, sections, output);
  qsort(spans.items, spans.count, sizeof(Span), compare_spans);
  for (u64 at = layout->tail_offset; at < layout->file_size; at += SPAN_SIZE)
    PUSH(&spans, (Span){.begin = at, .end = layout->file_size});
  // Each span ends where the next begins, so an output section's last span takes the gap after it.
  for (u32 i = 0; i + 1 < spans.count; i++)
    spans.items[i].end = spans.items[i + 1].begin;
  spans.items[spans.count - 1].end = layout->file_size;
  return spans;
}

u32 count_spans_up_to(Spans spans, u64 offset) {
  u32 low = 0;
  for (u32 high = spans.count; low < high;) {
    u32 middle = low + (high - low) / 2;
    if (spans.items[middle].end <= offset)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

// Writing a span

// Copies a section without the bytes that relaxation has deleted.
static void copy_relaxed(u8 *out, const InputSection *section, const RelaxedSection *relaxed) {
  u64 from = 0, removed = 0;
  EACH(deletion, relaxed->deletions) {
    memcpy(out + from - removed, section->data + from, deletion->offset - from);
    from = deletion->offset + deletion->total - removed;
    removed = deletion->total;
  }
  memcpy(out + from - removed, section->data + from, section->size - from);
}

// A large non-alloc section, such as the .debug_info that LTO makes, is written in *slices*. A
// slice is a run of its relocations, and the bytes from the first of those to the next slice's.
enum { RELOCS_PER_SLICE = FINEST_GRAIN ? 16 : 8192 };

typedef struct {
  RelocContext whole;
  bool is_unsorted;
} Slicer;

static void check_order(void *context, u32 begin, u32 end) {
  Slicer *slicer = context;
  const ElfRela *relocs = slicer->whole.relocs;
  bool is_sorted = relocs[end - 1].r_offset <= slicer->whole.end;
  for (u32 i = max(begin, 1); i < end; i++)
    is_sorted &= relocs[i - 1].r_offset <= relocs[i].r_offset;
  if (!is_sorted)
    STORE_RELAXED(&slicer->is_unsorted, true);
}

// The relocations of one field stay in one slice, since they may add to one another.
static u32 slice_boundary(const RelocContext *whole, u32 index) {
  while (index && index < whole->reloc_count &&
         whole->relocs[index].r_offset == whole->relocs[index - 1].r_offset)
    index++;
  return index;
}

static u64 offset_of_boundary(const RelocContext *whole, u32 index) {
  return index == whole->reloc_count ? whole->end : index ? whole->relocs[index].r_offset : 0;
}

// Whether a field that starts before a boundary reaches past it.
static bool is_straddled(const RelocContext *whole, u32 boundary) {
  u64 offset = offset_of_boundary(whole, boundary);
  for (u32 i = boundary; i-- && whole->relocs[i].r_offset + sizeof(u64) > offset;)
    if (whole->relocs[i].r_offset +
            look_up_reloc(&whole->link->target->relocs, whole->relocs[i].r_type).width >
        offset)
      return true;
  return false;
}

static bool can_be_sliced(Slicer *slicer) {
  const RelocContext *whole = &slicer->whole;
  parallel_ranges(whole->reloc_count, 4 * RELOCS_PER_SLICE, check_order, slicer);
  bool can_be = !slicer->is_unsorted;
  for (u32 at = RELOCS_PER_SLICE; can_be && at < whole->reloc_count; at += RELOCS_PER_SLICE)
    can_be = !is_straddled(whole, slice_boundary(whole, at));
  return can_be;
}

static void write_slice(void *context, u32 number) {
  const RelocContext *whole = &((const Slicer *)context)->whole;
  u32 first = slice_boundary(whole, number * RELOCS_PER_SLICE);
  u32 end = slice_boundary(whole, min((number + 1) * (u64)RELOCS_PER_SLICE, whole->reloc_count));
  u64 offset = offset_of_boundary(whole, first);
  memcpy(whole->image->data + whole->file_offset + offset, whole->section->data + offset,
         offset_of_boundary(whole, end) - offset);
  RelocContext slice = *whole;
  slice.relocs += first;
  slice.reloc_count = end - first;
  relocate_non_alloc(&slice);
}

// Returns false, having written nothing, unless the section is large and can be sliced.
static bool write_in_slices(const Image *image, SectionId id) {
  const InputSection *section = &image->link->sections->all[id];
  if (section->reloc_count <= 2 * RELOCS_PER_SLICE || is_alloc(section) ||
      is_relocatable(image->link->options))
    return false;
  Slicer slicer = {.whole = make_reloc_context(image, id)};
  if (!can_be_sliced(&slicer))
    return false;
  parallel_for(divide_up(section->reloc_count, RELOCS_PER_SLICE), write_slice, &slicer);
  return true;
}

// Returns false if the range includes space for thunks after the section, which are written later.
static bool write_plain(const Image *image, SectionId id, u64 offset, u64 begin, u64 end) {
  const InputSection *section = &image->link->sections->all[id];
  const RelaxedSection *relaxed = relaxed_section_of(&image->link->layout->relaxation, id);
  if (!relaxed && end - begin == section->size && write_in_slices(image, id))
    return true;
  u64 own_end = section->data ? max(begin, min(end, offset + section->size)) : begin;
  if (relaxed && section->data)
    copy_relaxed(image->data + offset, section, relaxed);
  else if (own_end > begin)
    memcpy(image->data + begin, section->data + (begin - offset), own_end - begin);
  if (end > own_end)
    memset(image->data + own_end, 0, end - own_end);
  if (section->reloc_count && !is_relocatable(image->link->options)) {
    RelocContext context = make_reloc_context(image, id);
    (is_alloc(section) ? image->link->target->relocate : relocate_non_alloc)(&context);
  }
  return end <= offset + section->size;
}

// Writes the part of an input section that lies from `begin` to `end` in the file. The section
// starts at `offset`. Returns whether those bytes are final.
static bool write_input(const Image *image, SectionId id, u64 offset, u64 begin, u64 end) {
  const Link *link = image->link;
  const InputSection *section = &link->sections->all[id];
  if (section->kind == SECTION_PLAIN)
    return write_plain(image, id, offset, begin, end);
  if (section->kind == SECTION_MERGEABLE) {
    write_fragments(mergeable_section_of(link->merged, id), image->data + offset);
  } else if (section->kind == SECTION_EH_FRAME) {
    write_eh_frame(image, id);
  } else if (section->kind == SECTION_SFRAME) {
    return false; // write_sframe_table writes it later.
  } else if (section->type == SHT_NOBITS) {
    memset(image->data + begin, 0, end - begin);
  } else {
    const u8 *contents = link->synthetic->contents[id - link->sections->first_synthetic];
    if (contents)
      memcpy(image->data + begin, contents + (begin - offset), end - begin);
    return contents;
  }
  return true;
}

// Input sections are small and far apart in memory, so the processor cannot predict the next read.
// The InputSection is fetched first, since it holds the addresses of the data and the relocations.
static void prefetch_inputs(const Image *image, u32 input, u32 end) {
  const Link *link = image->link;
  const DynRelocCounts *first_dyn_relocs = link->synthetic->dynamic.relocs.section_starts;
  enum { FAR = 12, MIDDLE = 6, NEAR = 2 };
  const InputSection *all = link->sections->all;
  const SectionId *ids = link->layout->inputs.ids;
  if (input + FAR < end) {
    prefetch_bytes(&all[ids[input + FAR]], 1);
    prefetch(&link->layout->section_addresses[ids[input + FAR]]);
    prefetch(&link->plan->section_steps[ids[input + FAR]]);
    if (first_dyn_relocs)
      prefetch(&first_dyn_relocs[ids[input + FAR]]);
  }
  if (input + MIDDLE < end) {
    const InputSection *section = &all[ids[input + MIDDLE]];
    prefetch_bytes(section->data, section->data ? min(section->size, 2048) : 0);
    prefetch_relocs(section);
  }
  if (input + NEAR < end && image->own_addresses) {
    const InputSection *section = &all[ids[input + NEAR]];
    const SymbolView *view = &link->symbols->views[section->file];
    const u64 *addresses = image->own_addresses[section->file];
    for (u32 i = 0; i < min(section->reloc_count, PREFETCHED_RELOCS); i++)
      prefetch(&addresses[min(section->relocs[i].r_sym, view->table.count)]);
  }
}

// A file offset is congruent to its address, so the pattern's instructions come out aligned.
static void fill_gap(u8 *data, u64 begin, u64 end, u32 pattern) {
  if (pattern == (u8)pattern * 0x01010101U)
    memset(data + begin, (u8)pattern, end - begin);
  else
    for (u64 at = begin; at < end; at++)
      data[at] = pattern >> at % 4 * 8;
}

bool write_span(const Image *image, const Span *span) {
  const Layout *layout = image->link->layout;
  const OutputSection *output = span->output;
  if (!output) {
    memset(image->data + span->begin, 0, span->end - span->begin);
    return false;
  }
  // The input sections of .init and .fini run one into the next, so gaps in code must hold no-ops.
  u32 fill = output->flags & SHF_EXECINSTR ? image->link->target->code_fill : 0;
  // A script's bytes come later, and so do the addends that -r stores in place under REL.
  bool is_final = !output->has_own_bytes && !is_relocatable(image->link->options);
  u64 done = span->begin;
  for (u32 i = span->first_input; i < span->end_input; i++) {
    prefetch_inputs(image, i, span->end_input);
    u64 offset = input_offset(layout, output, i);
    u64 start = max(offset, span->begin), end = min(offset + layout->inputs.sizes[i], span->end);
    if (start >= end)
      continue;
    fill_gap(image->data, done, start, fill);
    is_final &= write_input(image, layout->inputs.ids[i], offset, start, end);
    done = end;
  }
  u64 output_end = min(output->offset + output->size, span->end);
  fill_gap(image->data, done, output_end, fill);
  memset(image->data + output_end, 0, span->end - output_end);
  return is_final;
}
