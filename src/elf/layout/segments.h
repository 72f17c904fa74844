// Program headers, which tell the kernel and the loader what to map and where to find things.
#pragma once

#include "elf/layout/layout.h"

typedef struct {
  const Sections *sections;
  const Options *options;
  u64 page_size;
  u64 headers_size;
  AddressRange relro;
} SegmentSources;

// Derives the segments from the outputs' addresses, and gives the loaded outputs their offsets.
Segments make_segments(Layout *layout, const SegmentSources *from);

// The first of a type, or NULL.
const ElfSegment *find_segment(const Layout *layout, u32 type);
