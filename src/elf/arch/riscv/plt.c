// RISC-V's PLT code, as the psABI gives it. synthetic/plt.h explains the PLT and lazy binding.
//
//   .plt:   [lpad 0]
//        1: auipc t2, %pcrel_hi(.got.plt)
//           sub   t1, t1, t3                     t1 - .plt
//           ld    t3, %pcrel_lo(1b)(t2)          the loader's resolver
//           addi  t1, t1, -(header + pad + 12)   16 * the entry's number
//           addi  t0, t2, %pcrel_lo(1b)
//           srli  t1, t1, 1                      8 * the entry's number
//           ld    t0, 8(t0)                      the loader's link map
//           jr    t3
//
//   f@plt:  [lpad 0]
//        1: auipc t3, %pcrel_hi(f@got.plt)
//           ld    t3, %pcrel_lo(1b)(t3)
//           jalr  t1, t3
//           nop                                  (if there is no `lpad`)
//
// An entry's word of .got.plt has an R_RISCV_JUMP_SLOT relocation, and points at the header until
// the loader has bound the function. So the header finds its own address in t3, and the address
// after the entry's JALR in t1, and works out the entry's number from those.
//
// RV32 has `lw` for `ld`, shifts by 2, and finds the link map at 4(t0). With the Zicfilp extension,
// the header and each entry start with a landing pad, and no-ops pad the header to 48 bytes.
#include "base/diagnostics.h"
#include "elf/arch/riscv/riscv.h"
#include "elf/synthetic/plt_unwind.h"

enum {
  PLT_HEADER_SIZE = 32,
  CFI_PLT_HEADER_SIZE = 48,
  PLT_ENTRY_SIZE = 16,
  GOT_PLT_HEADER_WORDS = 2
};
enum { T0 = 5, T1 = 6, T2 = 7, T3 = 28, LPAD = AUIPC | ZERO << 7 };

// The PLT changes neither the stack pointer nor the return address.
static const PltFrames frames = {.sp_register = 2, .ra_register = 1};

PltShape riscv_shape_plt(PltOptions plt_options) {
  return (PltShape){.header_size =
                        plt_options.has_landing_pads ? CFI_PLT_HEADER_SIZE : PLT_HEADER_SIZE,
                    .entry_size = PLT_ENTRY_SIZE,
                    .ifunc_entry_size = PLT_ENTRY_SIZE,
                    .got_plt_header_words = GOT_PLT_HEADER_WORDS,
                    .frames = &frames,
                    .options = plt_options};
}

static u32 encode_i_type(u32 opcode, u32 rd, u32 rs1, u64 value) {
  return with_lo12(opcode | rd << 7 | rs1 << 15, value);
}

static u32 landing_pad_size(const PltImage *image) {
  return image->shape.options.has_landing_pads ? 4 : 0;
}

// Fills the `room` bytes of the header or an entry: a landing pad if needed, `code`, and no-ops.
static void write_code(const PltImage *image, u64 offset, u32 room, const u32 *code, u32 size) {
  for (u32 at = 0; at < room; at += 4)
    store32(image->plt + offset + at, at ? NOP : LPAD);
  memcpy(image->plt + offset + landing_pad_size(image), code, size);
}

static void write_header(const PltImage *image) {
  enum { SUB_OPCODE = 0x40000033, SRLI = 0x5013, JALR = 0x67 };
  u32 size = image->shape.header_size, pad = landing_pad_size(image);
  u64 distance = image->got_plt_address - (image->plt_address + pad);
  u32 code[] = {
      with_hi20(AUIPC | T2 << 7, distance),
      SUB_OPCODE | T1 << 7 | T1 << 15 | T3 << 20,
      with_lo12(encode_load_word(image->word, T3, T2), distance),
      encode_i_type(ADDI, T1, T1, -(size + pad + 12)),
      encode_i_type(ADDI, T0, T2, distance),
      encode_i_type(SRLI, T1, T1, ceil_log2(PLT_ENTRY_SIZE / image->word)),
      with_lo12(encode_load_word(image->word, T0, T0), image->word),
      JALR | T3 << 15,
  };
  write_code(image, 0, size, code, sizeof code);
}

void riscv_write_plt(const PltImage *image) {
  enum { JALR_T1_T3 = 0x67 | T1 << 7 | T3 << 15 };
  if (image->shape.header_size && image->begin == 0)
    write_header(image);
  for (u64 i = image->begin; i < image->end; i++) {
    u64 offset = image->shape.header_size + i * PLT_ENTRY_SIZE,
        slot = (GOT_PLT_HEADER_WORDS + i) * image->word;
    u64 distance =
        image->got_plt_address + slot - (image->plt_address + offset + landing_pad_size(image));
    if (image->word == 8 && !fits_in_bits(distance + 0x800, RANGE_SIGNED, 32))
      report_error(0, "the PLT is more than 2 GiB from .got.plt");
    u32 code[] = {with_hi20(AUIPC | T3 << 7, distance),
                  with_lo12(encode_load_word(image->word, T3, T3), distance), JALR_T1_T3};
    write_code(image, offset, PLT_ENTRY_SIZE, code, sizeof code);
    memcpy(image->got_plt + slot, &image->plt_address, image->word);
  }
}
