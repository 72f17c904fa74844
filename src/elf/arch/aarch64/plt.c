// AArch64's PLT code, as SYSVABI64 gives it. synthetic/plt.h explains the PLT and lazy binding.
//
//   .plt:  [bti c]                                f@plt:  [bti c]
//          stp  x16, x30, [sp, #-16]!                     adrp x16, f@got.plt
//          adrp x16, .got.plt+16                          ldr  x17, [x16, :lo12:f@got.plt]
//          ldr  x17, [x16, :lo12:.got.plt+16]             add  x16, x16, :lo12:f@got.plt
//          add  x16, x16, :lo12:.got.plt+16               [autia1716]
//          br   x17                                       br   x17
//
// An entry's word of .got.plt has an R_AARCH64_JUMP_SLOT relocation, and points at the header until
// the loader has bound the function. The loader tells which function is meant from the address of
// that word, which the entry leaves in x16.
//
// With branch target identification (BTI), an entry starts with a landing pad, because it may serve
// as the function's address. With -z pac-plt, the loader signs each word of .got.plt, and
// `autia1716` checks the signature. No-ops pad the header to 32 bytes, and an entry with either of
// these instructions to 24.
#include "base/diagnostics.h"
#include "elf/arch/aarch64/aarch64.h"
#include "elf/synthetic/plt_unwind.h"

enum { PLT_HEADER_SIZE = 32, GOT_PLT_HEADER_WORDS = 3 };
enum {
  STP_X16_X30 = 0xa9bf7bf0,
  ADRP_X16 = 0x90000010,
  LDR_X17 = 0xf9400211,
  ADD_X16 = 0x91000210,
  AUTIA1716 = 0xd503219f,
  BR_X17 = 0xd61f0220,
};

// Only the header's `stp` moves the stack pointer. The return address stays in x30 throughout.
enum { DWARF_X30 = 30, DWARF_SP = 31 };
static const PltFrames frames = {DWARF_SP, DWARF_X30, .header = {{0, 0}, {4, 16}}};
static const PltFrames bti_frames = {DWARF_SP, DWARF_X30, .header = {{0, 0}, {8, 16}}};

PltShape aarch64_shape_plt(PltOptions plt_options) {
  u32 size = plt_options.has_landing_pads || plt_options.has_pac ? 24 : 16;
  return (PltShape){.header_size = PLT_HEADER_SIZE,
                    .entry_size = size,
                    .ifunc_entry_size = size,
                    .got_plt_header_words = GOT_PLT_HEADER_WORDS,
                    .frames = plt_options.has_landing_pads ? &bti_frames : &frames,
                    .options = plt_options,
                    .tags = {plt_options.has_landing_pads ? DT_AARCH64_BTI_PLT : 0,
                             plt_options.has_pac ? DT_AARCH64_PAC_PLT : 0}};
}

// Writes the header or an entry, which jumps through the word `slot_number` of .got.plt.
static void write_code(const PltImage *image, u64 offset, u32 size, u64 slot_number) {
  bool is_header = slot_number < GOT_PLT_HEADER_WORDS;
  u32 code[] = {NOP, NOP, NOP, NOP, NOP, NOP, NOP, NOP}, *next = code;
  if (image->shape.options.has_landing_pads)
    *next++ = BTI_C;
  if (is_header)
    *next++ = STP_X16_X30;
  u64 slot = image->got_plt_address + slot_number * sizeof(u64);
  u64 pages = page_of(slot) - page_of(image->plt_address + offset + (next - code) * sizeof *code);
  if (!fits_in_bits(pages, RANGE_SIGNED, 33))
    report_error(0, "the PLT is more than 4 GiB from .got.plt");
  *next++ = with_adr_immediate(ADRP_X16, pages >> 12);
  *next++ = LDR_X17 | (slot & 0xfff) >> 3 << 10;
  *next++ = ADD_X16 | (slot & 0xfff) << 10;
  if (image->shape.options.has_pac && !is_header)
    *next++ = AUTIA1716;
  *next = BR_X17;
  memcpy(image->plt + offset, code, size);
}

void aarch64_write_plt(const PltImage *image) {
  if (image->shape.header_size && image->begin == 0)
    write_code(image, 0, PLT_HEADER_SIZE, GOT_PLT_HEADER_WORDS - 1);
  for (u64 i = image->begin; i < image->end; i++) {
    write_code(image, image->shape.header_size + plt_entry_offset(&image->shape, i),
               image->shape.entry_size, GOT_PLT_HEADER_WORDS + i);
    store64(image->got_plt + (GOT_PLT_HEADER_WORDS + i) * sizeof(u64), image->plt_address);
  }
}
