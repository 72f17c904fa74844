// The AArch64 target. The references are "ELF for the Arm 64-bit Architecture" (AAELF64) and
// "System V ABI for the Arm 64-bit Architecture" (SYSVABI64), at
// https://github.com/ARM-software/abi-aa.
//
// Every instruction is 4 bytes, so none can hold a whole address, and a relocation fills in only
// some bits of one. An address usually takes two instructions. ADRP computes the address of the
// symbol's 4 KiB page from that of its own page, and an ADD, load or store supplies the low 12
// bits:
//
//   adrp x0, v              R_AARCH64_ADR_PREL_PG_HI21   Page(S + A) - Page(P)
//   add  x0, x0, :lo12:v    R_AARCH64_ADD_ABS_LO12_NC    (S + A) & 0xfff
//
// The pair is position-independent, because the loader moves a module by whole pages. In a type's
// name, NC means that overflow is not checked, and G0 to G3 are the 16-bit groups of a value, from
// which MOVZ and MOVK build it. Each instruction reaches this far in either direction:
//
//   ADRP     4 GiB       ADR, LDR (literal), B.cond, CBZ   1 MiB
//   B, BL    128 MiB     TBZ                               32 KiB
//
// Only B and BL can be extended, by a thunk (see passes/thunks.h, and thunks.c here). The thread
// pointer is the register TPIDR_EL0. It points at a 16-byte thread control block, which the
// executable's thread-local variables follow.
#pragma once

#include "elf/target.h"

// The values of RelocType.form: which bits of an instruction a relocation fills in, and with what.
// For the three forms with PAGE in their names, the RelocKind gives a PC-relative value, from which
// store_instruction() recovers the address.
typedef enum {
  FORM_DATA,         // Whole bytes, and no instruction.
  FORM_ADR,          // ADR's immhi:immlo.
  FORM_PAGE,         // ADRP's immhi:immlo, with Page(address) - Page(P).
  FORM_PAGE_OFFSET,  // imm12, with the low 12 bits of the address.
  FORM_LO12,         // imm12, with the low bits of the value.
  FORM_HI12,         // imm12, with bits 12 to 23 of the value.
  FORM_GOT_PAGE,     // imm12, with address - Page(GOT).
  FORM_MOVK,         // imm16 of a MOVK or MOVZ, whose opcode stays.
  FORM_MOVN_OR_MOVZ, // imm16, and the opcode becomes MOVN if the value is negative, or else MOVZ.
  FORM_IMM14,        // TBZ and TBNZ.
  FORM_IMM19,        // B.cond, CBZ, CBNZ and LDR (literal).
  FORM_IMM26,        // B and BL.
} Form;
_Static_assert(FORM_DATA == 0, "the generic code takes form 0 for a field of whole bytes");

enum { NOP = 0xd503201f, BTI_C = 0xd503245f, BRANCH = 0x14000000, BRANCH_REACH = 1 << 27 };

static inline u64 page_of(u64 address) { return address & ~(u64)0xfff; }
static inline bool is_adrp(u32 instruction) { return (instruction & 0x9f000000) == 0x90000000; }

// The 21-bit immediate of ADR and ADRP is split: immlo is bits 29-30, and immhi is bits 5-23.
static inline u32 with_adr_immediate(u32 instruction, u64 value) {
  return (instruction & 0x9f00001f) | (value & 3) << 29 | (value >> 2 & 0x7ffff) << 5;
}

static inline u32 encode_b(u64 distance) { return BRANCH | (distance >> 2 & 0x3ffffff); }

void aarch64_read_markings(const char *file, struct FileSummary *summary);
void aarch64_scan(struct Scan *scan);
void aarch64_relocate(struct RelocContext *context);
PltShape aarch64_shape_plt(PltOptions plt_options);
void aarch64_write_plt(const PltImage *image);
bool aarch64_add_thunks(struct RelaxPass *relax);
void aarch64_name_thunk(struct ThunkNamer *namer, const struct Thunk *named);
void aarch64_write_thunks(const struct Image *image);
