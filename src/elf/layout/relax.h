// Linker relaxation: replacing an instruction sequence by a cheaper one, once the linker knows what
// the compiler could not.
//
// A compiler does not know where a symbol will be, or even in which module, so it emits code that
// works in the worst case. A relocation marks the sequence, and the processor's ABI says what the
// linker may turn it into. See "Linker Optimization" in the x86-64 psABI, and "Linker Relaxation"
// in RISC-V's. There are two kinds of relaxation.
//
// The first kind keeps sizes. On x86-64, a load of an address from the GOT becomes a computation of
// that address, if the symbol is defined in the output and cannot be preempted:
//
//   48 8b 05 ...  mov v@GOTPCREL(%rip), %rax      48 8d 05 ...  lea v(%rip), %rax
//
// AArch64 likewise turns `adrp; ldr` into `adrp; add`, and fills any word left over with a `nop`.
// Nothing moves, so the layout takes no part: the relocation scan decides, and the code is
// rewritten as it is relocated. See arch/x86_64/relax.h, arch/i386/relocs.c, arch/aarch64/relocs.c
// and, for thread-local variables, relocs/tls.h.
//
// The second kind deletes bytes. On RISC-V a call is two instructions, which reach 2 GiB. If the
// callee is within 1 MiB, one is enough (see arch/riscv/relax.c):
//
//   input offset                                  output offset
//    0  start: auipc ra, 0   R_RISCV_CALL_PLT f    0  start: jal f
//    4         jalr  ra      and R_RISCV_RELAX
//    8         auipc ra, 0   the same again        4         jal f
//   12         jalr  ra
//   16  done:  ret                                 8  done:  ret
//   20  f:     ret                                12  f:     ret
//
// Everything after a deletion moves: symbols, relocations, and whatever debug information points
// at. weld does not edit those. They keep their input offsets, and the section gets a sorted list
// of deletions, each with a running total. Here the list is {offset 4, total 4} and {offset 12,
// total 8}. relaxed_offset subtracts the number of deleted bytes before an offset, so `f` goes from
// 20 to 12. An offset inside deleted bytes maps to the first byte that follows them. Debug
// information asks this millions of times, so the deleted bytes are also marked in a bitmap, in
// which counting them takes constant time.
//
// Deleting bytes needs addresses and also changes them: one shortened call may bring another into
// range, and the padding before aligned code may grow or shrink. So the layout loops:
//
//   assign addresses
//   while Target.relax changes the size of some section:
//     assign addresses again
//
// The last pass changes nothing, so every choice holds for the final addresses. The processor must
// see to it that the loop ends. RISC-V shortens code only in its first passes, and after those only
// lengthens again what has gone out of range. AArch64 uses the same loop to add range-extension
// thunks, which it never removes: see passes/thunks.h.
#pragma once

#include "elf/layout/thunk_symbols.h"
#include "elf/sections/input_sections.h"
#include "passes/thunks.h"

// A run of bytes that is deleted from an input section.
typedef struct {
  u32 offset; // The input offset of the first deleted byte.
  u32 total;  // The size of this deletion and of all earlier ones in the section.
} Deletion;

// The part of the bitmap that covers 32 bytes of a section.
typedef struct {
  u32 deleted; // Bit n is set if byte n is deleted.
  u32 earlier; // The number of deleted bytes in earlier blocks.
} DeletionBlock;

typedef struct {
  DeletionBlock *blocks;   // They cover the offsets from 0 up to and including `size`.
  u32 size;                // Before any deletion.
  VEC(Deletion) deletions; // Sorted by offset.
  u8 *types;               // By relocation: its new type, or 0 if its instruction is deleted.
  IdList candidates;       // The indexes of the relocations that may be relaxed.
  bool needs_whole_words;  // The section's alignment padding assumes no 2-byte instructions.
} RelaxedSection;

// What Target.relax has done to the code so far.
typedef struct {
  IdList code; // The indexes in Layout.inputs of the sections that hold code.
  u32 pass;    // The number of passes that are complete.

  // By SectionId. An entry is NULL if the section has nothing to relax, and the array is NULL if
  // the link deletes no bytes.
  RelaxedSection **sections;
  // By SectionId: the relocation for what -r adds at the section's end, which is padding on RISC-V
  // and an unwind entry on Arm, or a relocation of type 0. The array is NULL in other links.
  ElfRela *added_relocs;

  ThunkSections thunk_sections;
  Interner *thunks; // The requested thunks. It is NULL until the thunk sections are placed.
  ThunkSizes thunk_sizes;
  ThunkSymbols thunk_symbols;
  // Two arrays parallel to `code`, which measure_drift makes: each section's address in the first
  // pass, and how much farther its branches could then have gone, or 0 if that is not known.
  u64 *first_addresses;
  u32 *slacks;
  u64 first_plt_address;
} Relaxation;

// The argument of Target.relax, which changes `layout`. `link` is a copy of the Link that points at
// that layout and at its provisional addresses.
typedef struct RelaxPass {
  struct Layout *layout;
  const Link *link;
} RelaxPass;

// Runs one pass of Target.relax. Returns whether addresses must be assigned again.
bool run_relax_pass(struct Layout *layout, const Link *link);

// Makes the bitmap agree with the list of deletions.
void mark_deletions(RelaxedSection *relaxed);

static inline u32 deletion_block_count(const RelaxedSection *relaxed) {
  return relaxed->size / 32 + 1;
}

// Returns how many bytes are deleted before an input offset.
static ALWAYS_INLINE u32 deleted_before(const RelaxedSection *relaxed, u64 offset) {
  offset = min(offset, relaxed->size);
  DeletionBlock block = relaxed->blocks[offset / 32];
  return block.earlier + count_bits(block.deleted & ((1U << offset % 32) - 1));
}

static ALWAYS_INLINE const RelaxedSection *relaxed_section_of(const Relaxation *relaxation,
                                                              SectionId id) {
  return UNLIKELY(relaxation->sections) ? relaxation->sections[id] : NULL;
}

static inline ElfRela added_reloc_of(const Relaxation *relaxation, SectionId id) {
  return relaxation->added_relocs ? relaxation->added_relocs[id] : (ElfRela){0};
}

// Maps an offset in an input section to the offset of the same byte after relaxation. An addend can
// make the offset negative, and then no deletion comes before it.
static ALWAYS_INLINE u64 relaxed_offset(const Relaxation *relaxation, SectionId id, u64 offset) {
  const RelaxedSection *relaxed = relaxed_section_of(relaxation, id);
  return relaxed && (i64)offset > 0 ? offset - deleted_before(relaxed, offset) : offset;
}
