// The PLT's unwind records, which plt_unwind.h explains. The code divides the PLT into ranges, and
// then encodes them for .eh_frame: see sections/eh_frame.h, and "Call Frame Information" in
// DWARF 5.
#include "elf/synthetic/plt_unwind.h"

#include "elf/write/image.h"

#include <dwarf.h>

// Ranges

static void add_range(PltUnwind *unwind, PltRange range) {
  range.row_count = 1;
  while (range.row_count < MOST_FRAME_ROWS && range.rows[range.row_count].start)
    range.row_count++;
  if (range.block_size && range.block_count)
    PUSH(&unwind->ranges, range);
}

static void add_ranges(PltUnwind *unwind, const PltShape *shape, u32 count) {
  static const FrameRow only_jumps[MOST_FRAME_ROWS] = {0};
  const PltFrames *frames = unwind->frames;
  u32 alike = shape->ifunc_entry_size == shape->entry_size ? count : shape->imported_count;
  add_range(unwind, (PltRange){SYN_PLT, .block_size = shape->header_size, .block_count = 1,
                               .rows = frames->header});
  add_range(unwind,
            (PltRange){SYN_PLT, .offset = shape->header_size, .block_size = shape->entry_size,
                       .block_count = alike, .rows = frames->entry});
  add_range(unwind,
            (PltRange){SYN_PLT, .offset = shape->header_size + plt_entry_offset(shape, alike),
                       .block_size = shape->ifunc_entry_size, .block_count = count - alike,
                       .rows = frames->ifunc_entry});
  add_range(unwind, (PltRange){SYN_PLT_SEC, .block_size = shape->entry_size,
                               .block_count = shape->has_plt_sec ? count : 0, .rows = only_jumps});
}

PltUnwind plan_plt_unwind(const Link *link, const PltShape *shape, const PltEntries *entries) {
  PltUnwind unwind = {.frames = shape->frames};
  if (!link->options->no_ld_generated_unwind_info)
    add_ranges(&unwind, shape, plt_count(entries));
  if (link->kept_eh_frames->count && is_kept_synthetic(link->sections, SYN_PLT_EH_FRAME))
    unwind.eh_fde_count = unwind.ranges.count;
  return unwind;
}

// Encoding for .eh_frame. Every LEB128 number here is small enough for one byte.

#define APPEND_BYTES(buffer, ...) append(buffer, (u8[]){__VA_ARGS__}, sizeof((u8[]){__VA_ARGS__}))

static u8 negative_sleb128(u32 magnitude) { return -magnitude & 0x7f; }

// Pads the record that starts at `start`, and fills in its length.
static void finish_record(Buffer *out, u32 start) {
  while (out->count % EH_RECORD_ALIGN)
    PUSH(out, DW_CFA_nop);
  store32(out->items + start, out->count - start - sizeof(u32));
}

static Buffer encode_cie(const PltFrames *frames, const ElfClass *class) {
  enum { VERSION = 1, CODE_ALIGNMENT = 1, AUGMENTATION_SIZE = 1 };
  Buffer out = {0};
  append(&out, (u32[]){0, 0}, EH_PC_BEGIN_OFFSET);
  APPEND_BYTES(&out, VERSION, 'z', 'R', 0, CODE_ALIGNMENT, negative_sleb128(class->word),
               frames->ra_register, AUGMENTATION_SIZE, DW_EH_PE_pcrel | DW_EH_PE_sdata4);
  APPEND_BYTES(&out, DW_CFA_def_cfa, frames->sp_register, frames->ra_size);
  if (frames->ra_size)
    APPEND_BYTES(&out, DW_CFA_offset | frames->ra_register, frames->ra_size / class->word);
  finish_record(&out, 0);
  return out;
}

// Covers blocks of 16 bytes that push once, which only x86 has. There the return address's register
// is the instruction pointer. Some profilers cannot evaluate expressions, but know this one by its
// bytes. The second offset is 0 unless a script's SUBALIGN has misaligned the blocks.
static void encode_expression(Buffer *out, const PltFrames *frames, const PltRange *range,
                              u64 address) {
  const FrameRow *before = &range->rows[0], *after = &range->rows[1];
  u32 mask = range->block_size - 1;
  // clang-format off
  const u8 expression[] = {
    DW_OP_breg0 + frames->sp_register, cfa_offset(frames, before),
    DW_OP_breg0 + frames->ra_register, negative_sleb128(address & mask),
    DW_OP_lit0 + mask, DW_OP_and,
    DW_OP_lit0 + after->start, DW_OP_ge,
    DW_OP_lit0 + ceil_log2(after->pushed - before->pushed), DW_OP_shl,
    DW_OP_plus,
  };
  // clang-format on
  APPEND_BYTES(out, DW_CFA_def_cfa_expression, sizeof expression);
  append(out, expression, sizeof expression);
}

// Spells out each change of the CFA in each block.
static void encode_rows(Buffer *out, const PltFrames *frames, const PltRange *range) {
  u64 location = 0, pushed = 0;
  for (u64 block = 0; block < range->block_count; block++)
    for (const FrameRow *row = range->rows; row < range->rows + range->row_count; row++) {
      if (row->pushed == pushed)
        continue;
      u64 start = block * range->block_size + row->start;
      if (start > location)
        PUSH(out, DW_CFA_advance_loc | (start - location));
      APPEND_BYTES(out, DW_CFA_def_cfa_offset, cfa_offset(frames, row));
      location = start;
      pushed = row->pushed;
    }
}

// Adds an FDE for the range at `address`, with zeros for PC begin and PC range.
static void encode_fde(Buffer *out, const PltFrames *frames, const PltRange *range, u64 address) {
  enum { AUGMENTATION_SIZE = 0 };
  u32 start = out->count, fields[] = {0, start + EH_CIE_POINTER_OFFSET, 0, 0};
  append(out, fields, sizeof fields);
  PUSH(out, AUGMENTATION_SIZE);
  if (range->block_count > 1 && range->row_count == 2)
    encode_expression(out, frames, range, address);
  else
    encode_rows(out, frames, range);
  finish_record(out, start);
}

void size_plt_eh_frame(Extent *extents, const PltUnwind *unwind, const ElfClass *class) {
  if (!unwind->eh_fde_count)
    return;
  Buffer out = encode_cie(unwind->frames, class);
  EACH(range, unwind->ranges)
    encode_fde(&out, unwind->frames, range, 0);
  extents[SYN_PLT_EH_FRAME].size = out.count;
}

// Fills in PC begin and PC range, and returns the FDE's entry for .eh_frame_hdr. A script may put
// the PLT out of their reach. The program does not need the FDE, so it is then left empty.
static Keyed point_fde_at(const Image *image, u8 *fde, u64 fde_address, u64 code, u32 size) {
  const Link *link = image->link;
  u64 field = fde_address + EH_PC_BEGIN_OFFSET;
  u64 hdr = image->fde_table ? synthetic_address(link, SYN_EH_FRAME_HDR) : field;
  if (!is_in_sdata4_range(link->target->class, code - field) ||
      !is_in_sdata4_range(link->target->class, code - hdr))
    return eh_frame_hdr_entry(field - hdr, fde_address - hdr);
  store32(fde + EH_PC_BEGIN_OFFSET, code - field);
  store32(fde + EH_PC_BEGIN_OFFSET + sizeof(u32), size);
  return eh_frame_hdr_entry(code - hdr, fde_address - hdr);
}

void write_plt_eh_frame(const Image *image) {
  const Link *link = image->link;
  const PltUnwind *unwind = &link->synthetic->plt_unwind;
  if (!unwind->eh_fde_count)
    return;
  Buffer out = encode_cie(unwind->frames, link->target->class);
  for (u32 i = 0; i < unwind->ranges.count; i++) {
    const PltRange *range = &unwind->ranges.items[i];
    u64 code = synthetic_address(link, range->section) + range->offset, start = out.count;
    encode_fde(&out, unwind->frames, range, code);
    Keyed entry =
        point_fde_at(image, out.items + start, synthetic_address(link, SYN_PLT_EH_FRAME) + start,
                     code, range->block_count * range->block_size);
    if (image->fde_table)
      image->fde_table[link->kept_eh_frames->fde_count + i] = entry;
  }
  memcpy(synthetic_data(image, SYN_PLT_EH_FRAME), out.items, out.count);
}
