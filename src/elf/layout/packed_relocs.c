// Places come in the order of the output. One that goes back merely starts a new run.
#include "elf/layout/packed_relocs.h"

enum { WORD = sizeof(u64), BITMAP_REACH = 63 * WORD };

typedef struct {
  PackedRelocs words;
  u64 base; // the first address that the bitmap covers
  u64 bitmap;
} Packer;

static void flush(Packer *packer) {
  if (!packer->bitmap)
    return;
  PUSH(&packer->words, packer->bitmap << 1 | 1);
  packer->bitmap = 0;
  packer->base += BITMAP_REACH;
}

static void add_place(Packer *packer, u64 address) {
  if (address - packer->base >= BITMAP_REACH)
    flush(packer);
  u64 distance = address - packer->base;
  if (packer->words.count && distance < BITMAP_REACH && distance % WORD == 0) {
    packer->bitmap |= (u64)1 << distance / WORD;
    return;
  }
  flush(packer);
  PUSH(&packer->words, address);
  packer->base = address + WORD;
}

PackedRelocs pack_relocs(const Layout *layout, const LayoutSources *from) {
  const Got *got = &from->tables->got;
  Packer packer = {0};
  EACH_OUTPUT(output, layout)
    for (u32 i = output->first_member; output->flags & SHF_WRITE && i < output->end_member; i++) {
      SectionId id = layout->members.ids[i];
      EACH(offset, from->liveness->packed[id])
        add_place(&packer, layout->section_addresses[id] + *offset);
    }
  u64 got_address = layout->section_addresses[table_section(from->sections, TABLE_GOT)];
  for (u64 i = 0; i < got->counts.words; i++)
    if (got->words[i].is_packed)
      add_place(&packer, got_address + i * WORD);
  flush(&packer);
  return packer.words;
}
