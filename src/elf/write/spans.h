// Spans: the ranges of the output file that threads write independently. write.h explains them.
#pragma once

#include "elf/write/image.h"

typedef struct {
  u64 begin, end; // File offsets.
  // This is NULL for the headers at the start of the file, and from Layout.tail_offset on.
  const OutputSection *output;
  u32 first_input, end_input; // The input sections that overlap the span, in Layout.inputs.
} Span;

typedef VEC(Span) Spans;

// Returns spans that cover the whole file, in order.
Spans divide_into_spans(const Layout *layout, const InputSections *sections);

// Returns how many spans end at or before a file offset.
u32 count_spans_up_to(Spans spans, u64 offset);

// Returns whether the span's bytes are final. If not, a later writer fills some of them in.
bool write_span(const Image *image, const Span *span);
