// The RISC-V targets, RV32 and RV64, which differ only in the size of a word. The reference is the
// psABI, "RISC-V ELF Specification" (https://github.com/riscv-non-isa/riscv-elf-psabi-doc).
//
// An instruction is 4 bytes, or 2 with the C (compressed) extension, which the psABI calls RVC. An
// address takes two instructions. LUI or AUIPC supplies the *high part*, which is the upper 20
// bits, and an ADDI, load or store adds the *low part*, which is a signed 12-bit immediate:
//
//   Absolute                                 PC-relative
//   lui a0, %hi(v)       R_RISCV_HI20        1: auipc a0, %pcrel_hi(v)     R_RISCV_PCREL_HI20
//   lw  a1, %lo(v)(a0)   R_RISCV_LO12_I         lw a1, %pcrel_lo(1b)(a0)   R_RISCV_PCREL_LO12_I
//
// A PC-relative low part is part of a distance from the AUIPC, and not from its own place. So its
// relocation names a label on the AUIPC, and the linker must look up the relocation there to find
// the real symbol ("PC-Relative Symbol Addresses" in the psABI). Branches reach this far either
// way:
//
//   AUIPC and JALR   2 GiB     BEQ and the like   4 KiB     C.BEQZ and C.BNEZ   256 bytes
//   JAL              1 MiB     C.J and C.JAL      2 KiB
//
// Compilers emit the longest sequence for each call and address, and the linker deletes what is not
// needed: see layout/relax.h, and relax.h here. The thread pointer is the register tp, which points
// at the start of the executable's thread-local variables.
#pragma once

#include "elf/target.h"

// The values of RelocType.form. Most are the instruction formats of the ISA manual, each of which
// scatters the bits of its immediate in its own way.
typedef enum {
  FORM_DATA, // Whole bytes, and no instruction.
  FORM_I,    // ADDI, JALR and loads.
  FORM_S,    // Stores.
  FORM_B,    // Conditional branches.
  FORM_U,    // LUI and AUIPC.
  FORM_J,    // JAL.
  FORM_CALL, // An AUIPC and the JALR after it.
  FORM_CB,   // C.BEQZ and C.BNEZ.
  FORM_CJ,   // C.J and C.JAL.
  FORM_CLUI, // C.LUI, which has the format CI.
  // The rest are for R_ADD_SUB, and say what is done to the number in the field.
  FORM_ADD,
  FORM_SUB,
  FORM_SET,
  FORM_ULEB128,
} Form;
_Static_assert(FORM_DATA == 0, "the generic code takes form 0 for a field of whole bytes");

// Register numbers, and opcodes.
enum { ZERO = 0, RA = 1, SP = 2, GP = 3, TP = 4, A0 = 10 };
enum { LUI = 0x37, AUIPC = 0x17, ADDI = 0x13, NOP = ADDI, C_NOP = 0x0001 };

static inline u32 rd_of(u32 instruction) { return instruction >> 7 & 31; }

// Returns the `count` bits of `value` that start at bit `from`, moved to start at bit `to`.
static inline u32 move_bits(u64 value, u32 from, u32 count, u32 to) {
  return (value >> from & ((1 << count) - 1)) << to;
}

// The processor sign-extends the low part, so the high part is rounded to the nearest multiple of
// 0x1000. For example, 0x12fff is 0x13000 - 1.
static inline u32 with_hi20(u32 instruction, u64 value) {
  return (instruction & 0xfff) | ((value + 0x800) & 0xfffff000);
}
static inline u32 with_lo12(u32 instruction, u64 value) {
  return (instruction & 0xfffff) | move_bits(value, 0, 12, 20);
}

// `lw rd, 0(base)` or `ld rd, 0(base)`, for a word of 4 or 8 bytes.
static inline u32 encode_load_word(u32 word, u32 rd, u32 base) {
  return 0x03 | rd << 7 | (word == 8 ? 3 : 2) << 12 | base << 15;
}

static inline void fill_with_nops(u8 *code, u64 size) {
  for (; size >= 4; size -= 4, code += 4)
    store32(code, NOP);
  if (size >= 2)
    store16(code, C_NOP);
}

void riscv_scan(struct Scan *scan);
bool riscv_relax(struct RelaxPass *relax);
void riscv_write_padding(const struct Image *image);
void riscv_relocate(struct RelocContext *context);
void riscv_apply_add_sub(const struct RelocContext *context, const ElfRela *reloc, RelocType type);
PltShape riscv_shape_plt(PltOptions plt_options);
void riscv_write_plt(const PltImage *image);
Abi riscv_merge_abis(const FileAbi *abis, u32 count);
