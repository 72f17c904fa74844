// Spans, which write.h explains: dividing the file into them, and then writing one, by copying and
// relocating its input sections and filling the gaps between them.
#include "elf/write/spans.h"

#include "base/parallel.h"
#include "elf/relocs/apply.h"
#include "elf/relocs/slices.h"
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
         section->kind == SECTION_EXIDX ||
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

static void relocate(RelocContext *context) {
  (is_alloc(context->section) ? context->link->target->relocate : relocate_non_alloc)(context);
}

typedef struct {
  RelocContext whole;
  Slices slices;
} SliceWriter;

static void write_slice(void *context, u32 number) {
  const SliceWriter *writer = context;
  Slice slice = writer->slices.items[number];
  RelocContext part = writer->whole;
  memcpy(part.image->data + part.file_offset + slice.begin, part.section->data + slice.begin,
         slice.end - slice.begin);
  part.relocs += slice.first;
  part.reloc_count = slice.count;
  relocate(&part);
}

// Code with text relocations is written whole, because it takes its entries of .rela.dyn in order.
static bool is_written_in_slices(const Link *link, SectionId id) {
  const InputSection *section = &link->sections->all[id];
  if (!may_be_sliced(section, link->target) || is_relocatable(link->options))
    return false;
  DynRelocCounts counts = link->liveness->dyn_relocs[id];
  return !counts.relative && !counts.symbolic;
}

static void write_in_slices(const Image *image, SectionId id) {
  SliceWriter writer = {.whole = make_reloc_context(image, id)};
  writer.slices = divide_into_slices(writer.whole.section, image->link->target);
  parallel_for(writer.slices.count, write_slice, &writer);
}

// `out` is where the section starts in the image. Only its bytes from `begin` to `end` are copied.
static void copy_and_relocate(const Image *image, SectionId id, u8 *out, u64 begin, u64 end) {
  const InputSection *section = &image->link->sections->all[id];
  const RelaxedSection *relaxed = relaxed_section_of(&image->link->layout->relaxation, id);
  if (!relaxed && is_written_in_slices(image->link, id)) {
    write_in_slices(image, id);
    return;
  }
  if (relaxed && section->data)
    copy_relaxed(out, section, relaxed);
  else if (end > begin)
    memcpy(out + begin, section->data + begin, end - begin);
  if (section->reloc_count && !is_relocatable(image->link->options)) {
    RelocContext context = make_reloc_context(image, id);
    relocate(&context);
  }
}

// Returns false if the range includes space for thunks after the section, which are written later.
static bool write_plain(const Image *image, SectionId id, u64 offset, u64 begin, u64 end) {
  const InputSection *section = &image->link->sections->all[id];
  u64 own_end = section->data ? max(begin, min(end, offset + section->size)) : begin;
  if (end > own_end)
    memset(image->data + own_end, 0, end - own_end);
  copy_and_relocate(image, id, image->data + offset, begin - offset, own_end - offset);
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
  } else if (section->kind == SECTION_SFRAME || section->kind == SECTION_EXIDX) {
    return false; // The whole table is written later.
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
    for (u32 i = 0; section->relocs && i < min(section->reloc_count, PREFETCHED_RELOCS); i++)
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
