// Relocation types: what a relocation is, and how weld describes each processor's types.
//
// A compiler does not know where anything will be in memory. Wherever code or data needs an
// address, it leaves a gap and emits a *relocation*: an offset in the section, a symbol, a
// constant, and a type. The type gives a formula, and says how the result is stored. The psABIs
// write the formulas with these letters (see "Relocation Types" in the x86-64 psABI):
//
//   S     the symbol's address
//   A     the addend, which is the relocation's constant
//   P     the place: the address of the bytes that are being filled in
//   GOT   the address of the global offset table, a table of addresses that the loader can change
//   G     the offset of the symbol's entry in that table
//   L     the address of the symbol's entry in the procedure linkage table (PLT), through which
//         calls reach a shared library; if the symbol needs no such entry, L is S
//   Z     the symbol's size
//
// For example, `return counter;` compiles on x86-64 to:
//
//   0:  8b 05 00 00 00 00    mov 0x0(%rip), %eax
//          2: R_X86_64_PC32  counter - 4
//
// R_X86_64_PC32 is PC-relative: it stores S + A - P in 32 bits. If the linker puts this code at
// 0x401000 and `counter` at 0x404000, that is 0x404000 - 4 - 0x401002 = 0x2ffa:
//
//   401000:  8b 05 fa 2f 00 00    mov 0x2ffa(%rip), %eax
//
// The addend is -4 because the processor counts from the end of the instruction, which is 4 bytes
// after P.
//
// Processors have hundreds of types between them, but few formulas. So each processor has a table
// that maps its types to a RelocKind, which is the formula, and to the shape of the field. Most of
// the linker looks only at the kind.
#pragma once

#include "base/types.h"

typedef enum {
  R_UNKNOWN, // The type is unknown. If it has a name, it is known but not allowed in an object.
  R_NONE,
  R_ABS_WORD,    // S + A, as wide as an address, so that the loader can compute it too.
  R_ABS,         // S + A, in a narrower field.
  R_PC,          // S + A - P: PC-relative.
  R_PC_DYNAMIC,  // S + A - P, of a type that the loader can apply too.
  R_PLT_PC,      // L + A - P
  R_GOT_PC,      // G + GOT + A - P
  R_GOT_OFF,     // G + A
  R_GOTREL,      // S + A - GOT
  R_PLT_GOTREL,  // L + A - GOT
  R_GOT_BASE_PC, // GOT + A - P
  R_SEGMENT_REL, // S + A - B, where B is the start of the segment that holds the symbol.
  R_SIZE,        // Z + A

  // Each processor's own code handles the kinds from here on.
  R_RELAX_GOT, // A load from the GOT, in an instruction that may be rewritten to use S directly.
  R_BRANCH,    // L + A - P, in a branch instruction of limited range.
  R_PCREL_LO,  // RISC-V: the low 12 bits of the value of the relocation whose place is S.
  R_ADD_SUB,   // RISC-V: S + A is added to the field, subtracted from it, or stored in it.

  // The kinds from here on are for thread-local storage. relocs/tls.h explains the TLS models.
  R_TLS_GD,       // General dynamic: the GOT entries for the variable's module and offset.
  R_TLS_LD,       // Local dynamic: the GOT entries for this module.
  R_DTPOFF,       // The variable's offset in its module's TLS block.
  R_TLS_IE,       // Initial exec: the GOT entry for the offset from the thread pointer.
  R_TLS_LE,       // Local exec: the variable's offset from the thread pointer.
  R_TLSDESC,      // The variable's TLS descriptor, in the GOT.
  R_TLSDESC_CALL, // A marker on the call through that descriptor.

  FIRST_ARCH_RELOC = R_RELAX_GOT,
  FIRST_TLS_RELOC = R_TLS_GD,
} RelocKind;
_Static_assert(R_SIZE < FIRST_ARCH_RELOC && FIRST_ARCH_RELOC < FIRST_TLS_RELOC,
               "the loops over relocations tell the three groups apart by comparing kinds");

typedef enum {
  RANGE_ANY,      // The value is truncated, with no overflow check.
  RANGE_SIGNED,   // For a field of n bits, -2^(n-1) <= value < 2^(n-1).
  RANGE_UNSIGNED, // 0 <= value < 2^n
  RANGE_EITHER,   // -2^(n-1) <= value < 2^n
  RANGE_WRAPPING, // -2^n <= value < 2^n, for code whose addresses are as narrow as the field.
} RelocRange;

// The description of one relocation type. It is aligned so that one load fetches all of it.
typedef struct __attribute__((aligned(8))) {
  u8 kind;  // A RelocKind.
  u8 width; // The field's size, in bytes.
  u8 range; // A Range.
  // The rest describe a field that is only some bits of an instruction.
  u8 form;            // The processor's number for the encoding, or 0 if the field is whole bytes.
  u8 shift, bits;     // How many low bits of the value are dropped, and the n of its range.
  bool omits_isa_bit; // S is taken without Target.isa_bit.
} RelocType;

static ALWAYS_INLINE bool fits_in_bits(u64 value, RelocRange range, u32 bits) {
  return range == RANGE_ANY ||
         (value + (range == RANGE_SIGNED ? (u64)1 << (bits - 1) : 0)) >> bits == 0;
}

typedef struct {
  // Indexed by r_type. It has an extra entry at `limit`, of the kind R_UNKNOWN.
  const RelocType *types;
  const char *const *names; // Indexed by r_type, and without the prefix.
  u32 limit;
  const char *prefix; // Such as "R_X86_64_".
} RelocTable;

// These make the two arrays from one list of X(number, name, kind, width, range).
#define AS_RELOC_TYPE(number, name, KIND, WIDTH, RANGE)                                            \
  [number] = {.kind = R_##KIND, .width = (WIDTH), .range = RANGE_##RANGE},
#define AS_RELOC_NAME(number, name, ...) [number] = #name,

static ALWAYS_INLINE RelocType look_up_reloc(const RelocTable *table, u32 type) {
  return table->types[min(type, table->limit)];
}
