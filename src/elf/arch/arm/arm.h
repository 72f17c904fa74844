// The 32-bit Arm targets, for Linux and for bare metal. The reference is "ELF for the Arm
// Architecture" (AAELF32), at https://github.com/ARM-software/abi-aa.
//
// The processor has two instruction sets, and is in one of two *states* to match. Arm instructions
// have 4 bytes. Thumb instructions have 2 or 4, and are all that a Cortex-M (the M profile) has.
// Every instruction is at an even address, so bit 0 of a function's address is free to tell its
// state: the *Thumb bit*, T in AAELF32's formulas. It is part of the value of an STT_FUNC symbol.
// Calling a function of the other state is *interworking*, and is the linker's job: see branches.h.
//
// Reading the program counter gives the instruction's address plus 8 in Arm state, and plus 4 in
// Thumb state. Relocations are REL, so that bias is in the addend, and the addend is in the bits of
// the instruction: see fields.h.
//
// What the linker may write depends on the core, which the objects' build attributes describe: see
// attributes.h. sections/exidx.h explains the unwind tables. The thread pointer points at an 8-byte
// thread control block, which the executable's thread-local variables follow.
#pragma once

#include "elf/arch/arm/attributes.h"
#include "elf/relocs/apply.h"
#include "elf/relocs/scan.h"

enum { THUMB_BIT = 1 };

static inline u32 pc_bias(bool is_thumb) { return is_thumb ? 4 : 8; }

// Whether the core that the output is for has one of the features in attributes.h.
static inline bool core_has(const Link *link, u32 feature) {
  return link->sections->abi.features & feature;
}

// relocs.c
void arm_scan(Scan *scan);
void arm_relocate(RelocContext *context);

// tls.c
void arm_scan_tls(Scan *scan, const ElfRela *reloc, RelocKind kind, RelocSymbol sym);
void arm_relocate_tls(const RelocContext *context, const ElfRela *reloc, RelocType type,
                      Symbol symbol);

// fields.c
void arm_read_relocs(Bytes contents, const Elf32Rel *table, u32 count, ElfRela *relocs);
void arm_write_addend(const RelocContext *context, const ElfRela *reloc, i64 addend);

// plt.c
PltShape arm_shape_plt(PltOptions plt_options);
void arm_write_plt(const PltImage *image);

// veneer_search.c
bool arm_add_veneers(RelaxPass *relax);

// veneers.c
void arm_name_veneer(ThunkNamer *namer, const Thunk *veneer);
void arm_write_veneers(const Image *image);
