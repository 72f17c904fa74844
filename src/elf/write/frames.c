// Writes the unwind records that were kept, and .eh_frame_hdr: a table of them, sorted by the
// address of their functions, in which the unwinder makes a binary search.
#include "base/diagnostics.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "elf/write/parts.h"
#include "elf/write/patch.h"

// Copies a record to `offset` in its section's part of the output, and relocates it.
static u8 *write_record(const Patch *whole, const Frame *frame, u32 offset) {
  u8 *out = memcpy(whole->image->data + whole->file_offset + offset,
                   whole->section->data + frame->offset, frame->size);
  for (u32 i = frame->size; i < padded_size(frame); i++)
    out[i] = 0;
  store32(out, padded_size(frame) - 4);
  if (!frame->reloc_count)
    return out;
  Patch patch = *whole;
  patch.relocs += frame->first_reloc;
  patch.reloc_count = frame->reloc_count;
  patch.end = frame->offset + frame->size;
  patch.file_offset += (u64)offset - frame->offset;
  patch.address += (u64)offset - frame->offset;
  whole->image->target->relocate(&patch);
  return out;
}

// An entry is two signed offsets from the index. With its sign flipped, the first sorts as a key.
static Keyed index_entry(const Patch *patch, const Frame *fde, u64 fde_address) {
  const ElfReloc *reloc = &patch->relocs[fde->first_reloc];
  u64 base = table_address(patch->addresses, TABLE_EH_FRAME_HDR);
  u64 function = locate(patch, reloc).value + reloc->addend - base, record = fde_address - base;
  if ((i64)function != (i32)function || (i64)record != (i32)record)
    report_bad_reloc(patch, reloc,
                     "is more than 2 GiB from .eh_frame_hdr; link with --no-eh-frame-hdr");
  return keyed((u32)function ^ 1U << 31, record);
}

void write_frames(const Image *image, SectionId id) {
  const Addresses *addresses = image->addresses;
  const KeptFrames *kept = kept_frames_of(image->unwind, id);
  Patch patch = make_patch(image, id);
  // Of a section's equal CIEs, the first has the home.
  for (u32 i = 0, next = 0; i < kept->frames->cies.count; i++)
    if (kept->cie_homes[i].section == id && kept->cie_homes[i].offset == next) {
      write_record(&patch, &kept->frames->cies.items[i], next);
      next += padded_size(&kept->frames->cies.items[i]);
    }

  u32 offset = kept->cies_size, number = kept->first_fde;
  EACH(fde, kept->frames->fdes) {
    if (!addresses->liveness->live[fde->function])
      continue;
    Home cie = kept->cie_homes[fde->cie];
    u64 address = patch.address + offset,
        cie_address = addresses->layout->section_addresses[cie.section] + cie.offset;
    store32(write_record(&patch, fde, offset) + FRAME_CIE_POINTER,
            address + FRAME_CIE_POINTER - cie_address);
    if (image->fde_table)
      image->fde_table[number++] = index_entry(&patch, fde, address);
    offset += padded_size(fde);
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
