// The fields of Arm and Thumb instructions: reading an addend from one, and storing a value in it.
// See "Static Arm relocations" and the two sections on Thumb that follow it, in AAELF32.
//
// A 32-bit Thumb instruction is stored as two halfwords. Here it is one number with the first
// halfword on top, as the architecture's manuals write it.
#pragma once

#include "elf/arch/arm/arm.h"

// The values of RelocType.form.
typedef enum {
  FORM_DATA,   // Whole bytes, and no instruction.
  FORM_PREL31, // The low 31 bits of a word in an unwind table.

  FORM_ARM_BRANCH, // imm24 of B, BL and BLX.
  FORM_NO_FIELD,   // An instruction that may be replaced whole, such as a BX for Armv4.
  FORM_ARM_MOV,    // imm4:imm12 of MOVW and MOVT.
  // For the next four, RelocType.shift is the number of a group: see residual() in fields.c.
  FORM_ARM_ALU,  // The rotated byte of ADD or SUB.
  FORM_ARM_LDR,  // U and imm12 of LDR, LDRB and the stores.
  FORM_ARM_LDRS, // U and imm4:imm4 of LDRD, LDRH, LDRSB and the like.
  FORM_ARM_LDC,  // U and imm8 of LDC and VLDR.

  FORM_THUMB_BRANCH, // B.W, BL and BLX.
  FORM_THUMB_JUMP19, // B<cond>.W.
  FORM_THUMB_JUMP11, // The 16-bit B.
  FORM_THUMB_JUMP8,  // The 16-bit B<cond>.
  FORM_THUMB_CBZ,    // CBZ and CBNZ.
  FORM_THUMB_BF,     // immA:immB:immC of Armv8.1-M's BF and its kin, which differ in immA's size.
  FORM_THUMB_MOV,    // imm4:i:imm3:imm8 of MOVW and MOVT.
  FORM_THUMB_BYTE,   // imm8 of MOVS and ADDS, with which Armv6-M builds an address.
  FORM_THUMB_ABS5,   // imm5 of the 16-bit LDR and STR.
  // These three count from the program counter rounded down to a word.
  FORM_THUMB_PC8,  // imm8 of the 16-bit LDR (literal) and ADR.
  FORM_THUMB_PC12, // U and imm12 of LDR.W (literal).
  FORM_THUMB_ADR,  // i:imm3:imm8 of ADR.W.
} Form;
_Static_assert(FORM_DATA == 0, "the generic code takes form 0 for a field of whole bytes");

static inline bool is_thumb_form(Form form) { return form >= FORM_THUMB_BRANCH; }

enum { ARM_NOP = 0xe1a00000, THUMB_NOP = 0x46c0 }; // `mov r0, r0` and `mov r8, r8` suit any core.
enum { ARM_CONDITION = 0xf0000000, ARM_B = 0xea000000, ARM_BL = 0xeb000000, ARM_BLX = 0xfa000000 };
enum { THUMB_B = 0xf0009000, THUMB_BL = 0xf000d000, THUMB_BLX = 0xf000c000 };
enum { THUMB_B_COND = 0xf0008000, THUMB_BRANCH_OPCODE = 0xf800d000 };

static inline u32 swap_halfwords(u32 word) { return word << 16 | word >> 16; }
static inline u32 load_thumb32(const u8 *from) { return swap_halfwords(load32(from)); }
static inline void store_thumb32(u8 *to, u32 bits) { store32(to, swap_halfwords(bits)); }

static ALWAYS_INLINE u32 load_instruction(const u8 *field, RelocType type) {
  if (type.width == 2)
    return load_sized(field, 2);
  return is_thumb_form(type.form) ? load_thumb32(field) : load32(field);
}

static ALWAYS_INLINE void store_instruction(u8 *field, RelocType type, u32 instruction) {
  if (type.width == 2)
    store16(field, instruction);
  else
    store32(field, is_thumb_form(type.form) ? swap_halfwords(instruction) : instruction);
}

static inline u32 bits_of(u32 word, u32 lowest, u32 count) {
  return word >> lowest & ((1U << count) - 1);
}

static inline i32 sign_extend(u32 value, u32 bits) {
  return (i32)(value << (32 - bits)) >> (32 - bits);
}

static inline bool is_blx(u32 instruction, Form form) {
  return form == FORM_THUMB_BRANCH ? (instruction & THUMB_BRANCH_OPCODE) == THUMB_BLX
                                   : form == FORM_ARM_BRANCH && instruction >= ARM_CONDITION;
}

// BLX keeps bit 1 of the offset in bit 24.
static inline i32 arm_branch_offset(u32 instruction) {
  u32 halfword = is_blx(instruction, FORM_ARM_BRANCH) ? bits_of(instruction, 24, 1) : 0;
  return sign_extend(instruction << 2 | halfword << 1, 26);
}

static inline u32 with_arm_branch_offset(u32 instruction, u32 offset) {
  u32 opcode = is_blx(instruction, FORM_ARM_BRANCH) ? ARM_BLX | bits_of(offset, 1, 1) << 24
                                                    : instruction & 0xff000000;
  return opcode | bits_of(offset, 2, 24);
}

// The top bits of the offset are S, then J1 and J2, each of which is inverted unless S is set.
// Within 4 MiB both come out as 1, which makes the instruction the older cores' pair of halfwords.
static inline i32 thumb_branch_offset(u32 instruction) {
  u32 s = bits_of(instruction, 26, 1), i1 = bits_of(instruction, 13, 1) == s,
      i2 = bits_of(instruction, 11, 1) == s;
  return sign_extend(s << 24 | i1 << 23 | i2 << 22 | bits_of(instruction, 16, 10) << 12 |
                         bits_of(instruction, 0, 11) << 1,
                     25);
}

static inline u32 with_thumb_branch_offset(u32 instruction, u32 offset) {
  u32 s = bits_of(offset, 24, 1), j1 = bits_of(offset, 23, 1) == s,
      j2 = bits_of(offset, 22, 1) == s;
  return (instruction & THUMB_BRANCH_OPCODE) | s << 26 | bits_of(offset, 12, 10) << 16 | j1 << 13 |
         j2 << 11 | bits_of(offset, 1, 11);
}

// Returns the number that an instruction holds. For a MOVT that is not shifted, since it is the
// addend of the whole address.
i32 decode_field(u32 instruction, RelocType type);

// Returns the instruction with as much of a value in it as its field has room for.
u32 encode_field(u32 instruction, RelocType type, u32 value);

// Stores a relocation's value in its field, and reports one that does not fit.
void store_arm_field(const RelocContext *context, const ElfRela *reloc, RelocType type, u64 value);
