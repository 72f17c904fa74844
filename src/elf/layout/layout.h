// Where everything goes, in memory and in the file.
#pragma once

#include "elf/layout/members.h"

typedef struct {
  const char *name;
  u32 type, flags, entry_size;
  u64 align;
  u64 address, offset, size;
  u32 first_member, end_member;
  u32 header; // its index among the section headers; for an empty one, which has none, a
              // neighbour's
} Output;

typedef VEC(ElfSegment) Segments;

typedef struct {
  u64 start, end;
} AddressRange;

typedef struct {
  const Plan *plan;
  Members members;
  Output *outputs; // by OutputId
  u32 output_limit;
  u64 *section_addresses; // by input section; for one that is not loaded, its offset in its output
  Value *assigned;        // by assignment number
  u64 image_base;
  Segments segments;

  // The file ends with the names of the sections, and their headers.
  u32 header_count;
  u64 names_offset, names_size, headers_offset, file_size;
} Layout;

Layout lay_out(const Sections *sections, const Plan *plan, Members members, const Target *target,
               const Options *options);

static inline const Output *output_holding(const Layout *layout, SectionId id) {
  return &layout->outputs[output_of(layout->plan, id)];
}

static inline u64 file_offset_of(const Layout *layout, SectionId id) {
  const Output *output = output_holding(layout, id);
  return output->offset + layout->section_addresses[id] - output->address;
}

static inline bool has_file_bytes(const Output *output) {
  return output->size && output->type != SHT_NOBITS;
}

// Zeroed thread-local data takes room in each thread, and none in the image.
static inline bool is_tls_zeros(const Output *output) {
  return output->flags & SHF_TLS && output->type == SHT_NOBITS;
}

#define SECTION_NAMES_NAME ".shstrtab"
