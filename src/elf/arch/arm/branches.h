// Branches: where one must go, and whether it can get there by itself. The scan, the search for
// veneers and the writer all ask these functions, so they cannot disagree.
//
// A compiler knows neither how far away a function is nor which state it needs. It writes BL for a
// call and B for a jump, and the linker does the rest ("Call and Jump relocations" in AAELF32):
//
//   instruction          reach                 to the other state
//   Arm BL               32 MiB                becomes BLX, from Armv5T on
//   Arm B, BL<cond>      32 MiB                through a veneer
//   Thumb BL             16 MiB, or 4 MiB      becomes BLX, from Armv5T on
//   Thumb B.W            16 MiB                through a veneer
//   Thumb B<cond>.W      1 MiB                 through a veneer
//   16-bit branches      2 KiB or less         never
//
// A *veneer* is Arm's word for a thunk: see passes/thunks.h, and veneer_code.c for the
// instructions. Any of these branches but the 16-bit ones gets one if its destination is too far.
//
// Only a function's symbol tells its state, or an address that the linker gives to a name, such as
// that of a routine in ROM or of an overlay. A branch to any other label does what it says.
#pragma once

#include "elf/arch/arm/fields.h"
#include "elf/arch/arm/veneer_code.h"
#include "elf/layout/thunks.h"

typedef struct {
  u32 place;
  u32 destination; // With the Thumb bit.
  u32 addend;      // The destination's distance from the symbol, also with the Thumb bit.
  u8 bits;         // The offset is a signed number of this many bits.
  bool is_thumb;
  bool can_exchange; // It may be written as BLX.
} Branch;

// Thumb's BLX can go wrong on the ARM1176, so it is avoided in code that such a core could run.
static inline bool can_use_blx(const Link *link) {
  return link->options->use_blx ||
         (core_has(link, ARM_HAS_BLX) &&
          (link->options->no_fix_arm1176 || !core_has(link, ARM_MAY_BE_ARM1176)));
}

static ALWAYS_INLINE bool can_exchange(const Link *link, const ElfRela *reloc) {
  return (reloc->r_type == R_ARM_THM_CALL || reloc->r_type == R_ARM_CALL) && can_use_blx(link);
}

static ALWAYS_INLINE u32 offset_bits(const Link *link, RelocType type) {
  return type.form == FORM_THUMB_BRANCH && !core_has(link, ARM_HAS_WIDE_BL) ? 23 : type.bits;
}

// A branch that stays in its state, and has no destination yet.
static ALWAYS_INLINE Branch branch_at(const RelocContext *context, const ElfRela *reloc,
                                      RelocType type) {
  return (Branch){.place = context->address + reloc->r_offset,
                  .bits = offset_bits(context->link, type),
                  .is_thumb = is_thumb_form(type.form)};
}

// A branch to a weak symbol that nothing defines does nothing. If an option has let a strong one
// stay undefined, the branch goes to address 0, so that the program stops there.
static ALWAYS_INLINE bool is_absent(Symbol symbol) {
  return is_unresolved_weak(symbol) && symbol.flags & IS_WEAK;
}

// Whether a linker-defined symbol only stands for an object's label, or for an offset from one.
static inline bool stands_for_label(const Symbols *symbols, SymbolId id) {
  SymbolAnchor anchor = unpack_anchor(symbols->globals[id].value);
  return anchor.kind == ANCHOR_ASSIGNED && symbols->script_symbols[anchor.number].is_from_object;
}

// As in GNU ld, an even address from the linker is Arm code if the core has that state. If it has
// not, even an absolute function, as in a ROM's table, must be Thumb code.
static ALWAYS_INLINE bool tells_state(const RelocContext *context, const ElfRela *reloc,
                                      Symbol symbol) {
  if (has_plt_entry_for_calls(context->mode, symbol))
    return true;
  if (!core_has(context->link, ARM_HAS_ARM_STATE))
    return symbol.flags & IS_FUNCTION && !is_absolute_value(symbol);
  return symbol.flags & IS_FUNCTION ||
         (is_anchored(symbol) && !stands_for_label(context->link->symbols, id_of(context, reloc)));
}

static ALWAYS_INLINE Branch branch_for(const RelocContext *context, const ElfRela *reloc,
                                       RelocType type, Symbol symbol) {
  Branch branch = branch_at(context, reloc, type);
  u32 address = call_address_for(context, reloc, symbol);
  bool is_to_thumb = address & THUMB_BIT;
  branch.can_exchange = can_exchange(context->link, reloc);
  if (!tells_state(context, reloc, symbol)) {
    branch.can_exchange =
        is_blx(load_instruction(context->section->data + reloc->r_offset, type), type.form);
    is_to_thumb = branch.is_thumb != branch.can_exchange;
  }
  branch.addend = (reloc->r_addend + pc_bias(branch.is_thumb)) | is_to_thumb;
  branch.destination = (address & ~THUMB_BIT) + branch.addend;
  return branch;
}

static ALWAYS_INLINE bool changes_state(Branch branch) {
  return (branch.destination & THUMB_BIT) != branch.is_thumb;
}

// Returns what the instruction must hold. Thumb's BLX counts from a multiple of 4.
static ALWAYS_INLINE i32 offset_of_branch(Branch branch) {
  u32 pc = branch.place + pc_bias(branch.is_thumb);
  return (i32)((branch.destination & ~THUMB_BIT) - (changes_state(branch) ? pc & ~3 : pc));
}

static ALWAYS_INLINE bool needs_veneer(Branch branch) {
  return (changes_state(branch) && !branch.can_exchange) ||
         !fits_in_bits(offset_of_branch(branch), RANGE_SIGNED, branch.bits);
}

static inline bool may_have_veneer(RelocType type) { return type.width == 4; }

// No instruction and no veneer can take a Cortex-M to Arm state.
static ALWAYS_INLINE bool enters_missing_state(const Link *link, Branch branch) {
  return branch.is_thumb && changes_state(branch) && !core_has(link, ARM_HAS_ARM_STATE);
}

// These return the veneer for a branch, for a call through a TLS descriptor, and for a BX under
// --fix-v4bx-interworking.
Thunk veneer_for(const RelocContext *context, const ElfRela *reloc, Branch branch);
Thunk tlsdesc_veneer_for(const RelocContext *context, Branch branch);
Thunk bx_veneer_for(const RelocContext *context, const ElfRela *reloc);

// Returns a branch that goes to a veneer instead, or the same branch if there is no such veneer.
Branch through_veneer(const Link *link, Branch branch, Thunk veneer);

// Returns whether the requested veneers have changed the size of any section.
bool make_room_for_veneers(RelaxPass *relax);

// Makes a relocation's instruction into this branch, and reports one that is impossible.
void store_branch(const RelocContext *context, const ElfRela *reloc, RelocType type, Branch branch);

// The register that a BX jumps through. `bx pc` needs no change for Armv4.
enum { REGISTER_PC = 15 };
static inline u32 register_of_bx(const InputSection *section, const ElfRela *reloc) {
  return section->data[reloc->r_offset] & 15;
}
