// Writes the unwind records that were kept, and .eh_frame_hdr: a table of them, sorted by the
// address of their functions, in which the unwinder makes a binary search.
#include "base/diagnostics.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "elf/write/parts.h"
#include "elf/write/patch.h"

// Copies a record to its place in the output, and relocates it.
static u8 *write_record(const Patch *whole, const Records *at) {
  const Frame *frame = at->frame;
  u8 *out = memcpy(whole->image->data + whole->file_offset + at->offset,
                   whole->section->data + frame->offset, frame->size);
  for (u32 i = frame->size; i < padded_size(frame); i++)
    out[i] = 0;
  store32(out, padded_size(frame) - 4);
  if (frame->reloc_count && !is_partial(whole->image->options)) {
    Patch patch = patch_for_record(whole, at);
    whole->image->target->relocate(&patch);
  }
  return out;
}

// An entry is two signed offsets from the index. With its sign flipped, the first sorts as a key.
static Keyed index_entry(const Patch *patch, const Frame *fde, u64 fde_address) {
  const ElfReloc *reloc = &patch->relocs[fde->first_reloc];
  u64 base = table_address(patch->addresses, TABLE_EH_FRAME_HDR);
  u64 function = locate(patch, reloc).value + reloc->addend - base, record = fde_address - base;
  if (is_wide(patch->image->target->class) &&
      ((i64)function != (i32)function || (i64)record != (i32)record))
    report_bad_reloc(patch, reloc,
                     "is more than 2 GiB from .eh_frame_hdr; link with --no-eh-frame-hdr");
  return keyed((u32)function ^ 1U << 31, record);
}

void write_frames(const Image *image, SectionId id) {
  Patch patch = make_patch(image, id);
  Records at = records_of(image->unwind, id);
  for (u32 number = at.kept->first_fde; next_record(&at);) {
    u8 *record = write_record(&patch, &at);
    if (!at.frame->function)
      continue;
    Home cie = at.kept->cie_homes[at.frame->cie];
    u64 address = patch.address + at.offset;
    u64 cie_address = image->addresses->layout->section_addresses[cie.section] + cie.offset;
    store32(record + FRAME_CIE_POINTER, address + FRAME_CIE_POINTER - cie_address);
    if (image->fde_table)
      image->fde_table[number++] = index_entry(&patch, at.frame, address);
  }
}

typedef struct {
  const Keyed *entries;
  ElfWord *out;
} Index;

static void write_entries(void *job, u32 begin, u32 end) {
  const Index *index = job;
  for (u64 i = begin; i < end; i++) {
    index->out[2 * i].value = key_of(index->entries[i]) ^ 1U << 31;
    index->out[2 * i + 1].value = value_of(index->entries[i]);
  }
}

void write_frame_index(const Image *image) {
  enum { VERSION = 1, UNSIGNED_32 = 0x03, FROM_HERE_32 = 0x1b, FROM_INDEX_32 = 0x3b };
  const Addresses *addresses = image->addresses;
  if (!image->fde_table)
    return;
  u32 count = image->unwind->fde_count;
  u64 frames =
      output_holding(addresses->layout, table_section(addresses->sections, TABLE_EH_FRAME_END))
          ->address;
  u8 *out = table_data(image, TABLE_EH_FRAME_HDR);
  memcpy(out, (u8[]){VERSION, FROM_HERE_32, UNSIGNED_32, FROM_INDEX_32}, 4);
  store32(out + 4, frames - (table_address(addresses, TABLE_EH_FRAME_HDR) + 4));
  store32(out + 8, count);
  Index index = {sort_by_key(image->fde_table, count, UINT32_MAX),
                 (ElfWord *)(out + EH_FRAME_HDR_HEADER_SIZE)};
  parallel_ranges(count, 8 * FINE_GRAIN, write_entries, &index);
}
