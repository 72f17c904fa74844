// RISC-V's PLT code, as the psABI gives it. synthetic/plt.h explains the PLT and lazy binding.
//
//   .plt:
//        1: auipc t2, %pcrel_hi(.got.plt)
//           sub   t1, t1, t3                     t1 - .plt
//           ld    t3, %pcrel_lo(1b)(t2)          the loader's resolver
//           addi  t1, t1, -(32 + 12)             16 * the entry's number
//           addi  t0, t2, %pcrel_lo(1b)
//           srli  t1, t1, 1                      8 * the entry's number
//           ld    t0, 8(t0)                      the loader's link map
//           jr    t3
//
//   f@plt:
//        1: auipc t3, %pcrel_hi(f@got.plt)
//           ld    t3, %pcrel_lo(1b)(t3)
//           jalr  t1, t3
//           nop
//
// An entry's word of .got.plt has an R_RISCV_JUMP_SLOT relocation, and points at the header until
// the loader has bound the function. So the header finds its own address in t3, and the address
// after the entry's JALR in t1, and works out the entry's number from those.
//
// RV32 has `lw` for `ld`, shifts by 2, and finds the link map at 4(t0).
//
// With the Zicfilp extension, an entry starts with `lpad 0` in place of its no-op, and t2 and t3
// swap roles. A landing pad with the label 0 accepts any caller, and a jump through t2 needs no
// landing pad. So the same code serves whether or not the functions' landing pads have labels.
#include "base/diagnostics.h"
#include "elf/arch/riscv/riscv.h"
#include "elf/synthetic/plt_unwind.h"

enum { PLT_HEADER_SIZE = 32, PLT_ENTRY_SIZE = 16, GOT_PLT_HEADER_WORDS = 2 };
enum { T0 = 5, T1 = 6, T2 = 7, T3 = 28, JALR = 0x67, LPAD = AUIPC | ZERO << 7 };

// The PLT changes neither the stack pointer nor the return address.
static const PltFrames frames = {.sp_register = 2, .ra_register = 1};

PltShape riscv_shape_plt(PltOptions plt_options) {
  return (PltShape){.header_size = PLT_HEADER_SIZE,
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

// The register that the PLT jumps through.
static u32 jump_register(const PltImage *image) {
  return image->shape.options.has_landing_pads ? T2 : T3;
}

static void write_header(const PltImage *image) {
  enum { SUB_OPCODE = 0x40000033, SRLI = 0x5013 };
  u32 jump = jump_register(image), base = jump == T2 ? T3 : T2;
  u64 distance = image->got_plt_address - image->plt_address;
  u32 code[] = {
      with_hi20(AUIPC | base << 7, distance),
      SUB_OPCODE | T1 << 7 | T1 << 15 | jump << 20,
      with_lo12(encode_load_word(image->word, jump, base), distance),
      encode_i_type(ADDI, T1, T1, -(PLT_HEADER_SIZE + landing_pad_size(image) + 12)),
      encode_i_type(ADDI, T0, base, distance),
      encode_i_type(SRLI, T1, T1, ceil_log2(PLT_ENTRY_SIZE / image->word)),
      with_lo12(encode_load_word(image->word, T0, T0), image->word),
      JALR | jump << 15,
  };
  memcpy(image->plt, code, sizeof code);
}

void riscv_write_plt(const PltImage *image) {
  u32 jump = jump_register(image);
  if (image->shape.header_size && image->begin == 0)
    write_header(image);
  for (u64 i = image->begin; i < image->end; i++) {
    u64 offset = image->shape.header_size + i * PLT_ENTRY_SIZE,
        slot = (GOT_PLT_HEADER_WORDS + i) * image->word;
    u64 distance =
        image->got_plt_address + slot - (image->plt_address + offset + landing_pad_size(image));
    if (image->word == 8 && !fits_in_bits(distance + 0x800, RANGE_SIGNED, 32))
      report_error(0, "the PLT is more than 2 GiB from .got.plt");
    u32 code[] = {LPAD, with_hi20(AUIPC | jump << 7, distance),
                  with_lo12(encode_load_word(image->word, jump, jump), distance),
                  JALR | T1 << 7 | jump << 15, NOP};
    // An entry has either the first of these instructions or the last.
    memcpy(image->plt + offset, code + !image->shape.options.has_landing_pads, PLT_ENTRY_SIZE);
    memcpy(image->got_plt + slot, &image->plt_address, image->word);
  }
}
