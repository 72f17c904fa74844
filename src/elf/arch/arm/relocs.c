// Scanning and applying Arm's relocations. The generic loops compute most values, and fields.c
// stores them. This file adds the branches, which branches.h explains, and the Thumb bit. tls.c has
// the rest.
#include "elf/arch/arm/branches.h"
#include "elf/relocs/apply_loop.h"
#include "elf/relocs/scan_loop.h"

// Scanning

// Whether a branch needs no veneer as long as all the code lies within its reach.
static ALWAYS_INLINE bool is_plain_branch(const Scan *scan, const ElfRela *reloc, RelocType type,
                                          Symbol symbol) {
  const Link *link = scan->mark->link;
  bool is_thumb = is_thumb_form(type.form), is_in_plt = is_called_through_plt(symbol);
  bool is_to_thumb = is_in_plt                    ? !core_has(link, ARM_HAS_ARM_STATE)
                     : symbol.flags & IS_FUNCTION ? symbol.value & THUMB_BIT
                                                  : is_thumb;
  return (is_thumb == is_to_thumb || can_exchange(link, reloc)) &&
         (is_in_plt || scan->mark->sections->traits[symbol.section] & TRAIT_CODE) &&
         reloc->r_addend + pc_bias(is_thumb) == 0;
}

static ALWAYS_INLINE u32 scan_arch_reloc(Scan *scan, const ElfRela *reloc, RelocKind kind,
                                         RelocSymbol sym) {
  RelocType type = look_up_reloc(&scan->mark->link->target->relocs, reloc->r_type);
  if (kind != R_BRANCH) {
    arm_scan_tls(scan, reloc, kind, sym);
  } else if (UNLIKELY(type.form == FORM_NO_FIELD)) {
    may_need_thunk(scan);
  } else {
    need_call(scan, reloc, sym, pc_bias(is_thumb_form(type.form)));
    if (UNLIKELY(!is_plain_branch(scan, reloc, type, sym.symbol)))
      may_need_thunk(scan);
    else if (may_have_veneer(type))
      scan->branch_reaches |= 1U << (offset_bits(scan->mark->link, type) - 1);
  }
  return 0;
}

void arm_scan(Scan *scan) {
  scan_section(scan, &scan->mark->link->target->relocs, scan_arch_reloc);
}

// Branches

// Turns BL into BLX or back, as the destination's state requires.
static ALWAYS_INLINE u32 choose_opcode(u32 instruction, Form form, bool exchanges) {
  if (LIKELY(is_blx(instruction, form) == exchanges))
    return instruction;
  if (form == FORM_THUMB_BRANCH)
    return exchanges ? THUMB_BLX : THUMB_BL;
  return exchanges ? ARM_BLX : ARM_BL;
}

static const char *explain_state_change(const Link *link, Branch branch) {
  if (enters_missing_state(link, branch))
    return "goes to Arm code, but the output is for a core that has only Thumb; compile every file "
           "with that core's -mcpu, and mark an assembly function with .thumb_func";
  return branch.can_exchange
             ? NULL
             : "goes between Thumb code and Arm code or the PLT, which this branch cannot";
}

void store_branch(const RelocContext *context, const ElfRela *reloc, RelocType type,
                  Branch branch) {
  i32 offset = offset_of_branch(branch);
  const char *problem = changes_state(branch) ? explain_state_change(context->link, branch) : NULL;
  if (UNLIKELY(problem))
    report_bad_reloc(context, reloc, problem);
  else if (UNLIKELY(!fits_in_bits(offset, type.range, branch.bits)))
    report_branch_range(context, reloc, (i32)((branch.destination & ~THUMB_BIT) - branch.place),
                        branch.bits + (type.range == RANGE_UNSIGNED));
  else if (!(branch.destination & THUMB_BIT))
    check_alignment(context, reloc, branch.destination, 4);
  u8 *field = field_of(context, reloc);
  u32 instruction = choose_opcode(load_instruction(field, type), type.form, changes_state(branch));
  store_instruction(field, type, encode_field(instruction, type, offset));
}

static void store_nop(const RelocContext *context, const ElfRela *reloc, RelocType type) {
  enum { THUMB2_NOP = 0xf3af8000 };
  u32 nop = !is_thumb_form(type.form) ? ARM_NOP
            : type.width == 4 && core_has(context->link, ARM_HAS_THUMB2)
                ? THUMB2_NOP
                : THUMB_NOP << 16 | THUMB_NOP;
  store_instruction(field_of(context, reloc), type, nop);
}

// Armv4 has no BX. Its place is taken by `mov pc, rN`, or by a branch to a veneer that uses BX only
// for a destination in Thumb state.
static void replace_bx(const RelocContext *context, const ElfRela *reloc) {
  enum { MOV_TO_PC = 0x01a0f000 };
  u8 *field = field_of(context, reloc);
  u32 condition = load32(field) & ARM_CONDITION, source = register_of_bx(context->section, reloc);
  if (context->link->options->fix_v4bx != V4BX_TO_VENEER || source == REGISTER_PC) {
    store32(field, condition | MOV_TO_PC | source);
    return;
  }
  RelocType type = look_up_reloc(&context->link->target->relocs, R_ARM_JUMP24);
  store32(field, condition | (ARM_B & ~ARM_CONDITION));
  store_branch(context, reloc, type,
               through_veneer(context->link, branch_at(context, reloc, type),
                              bx_veneer_for(context, reloc)));
}

static ALWAYS_INLINE void relocate_branch(const RelocContext *context, const ElfRela *reloc,
                                          RelocType type, Symbol symbol) {
  if (UNLIKELY(is_absent(symbol))) {
    store_nop(context, reloc, type);
    return;
  }
  Branch branch = branch_for(context, reloc, type, symbol);
  if (needs_veneer(branch) && may_have_veneer(type))
    branch = through_veneer(context->link, branch, veneer_for(context, reloc, branch));
  store_branch(context, reloc, type, branch);
}

static ALWAYS_INLINE u32 apply_arch_reloc(RelocContext *context, const ElfRela *reloc,
                                          RelocType type, Symbol symbol) {
  if (type.kind != R_BRANCH)
    arm_relocate_tls(context, reloc, type, symbol);
  else if (UNLIKELY(type.form == FORM_NO_FIELD))
    replace_bx(context, reloc);
  else
    relocate_branch(context, reloc, type, symbol);
  return 0;
}

// Most relocations are calls of the output's own functions, in the caller's state and within reach.
static ALWAYS_INLINE bool apply_plain_branch(const RelocContext *context, const ElfRela *reloc,
                                             RelocType type, bool is_thumb) {
  u8 *field = field_of(context, reloc);
  u32 address = own_address_for(context, reloc),
      old = is_thumb ? load_thumb32(field) : load32(field);
  i32 offset = (i32)(address - is_thumb + reloc->r_addend - (context->address + reloc->r_offset));
  if (!address || offset & (is_thumb ? 1 : 3) || is_blx(old, type.form) ||
      !fits_in_bits(offset, RANGE_SIGNED, offset_bits(context->link, type)))
    return false;
  if (is_thumb)
    store_thumb32(field, with_thumb_branch_offset(old, offset));
  else
    store32(field, with_arm_branch_offset(old, offset));
  return true;
}

// The Thumb bit

// A symbol's value includes T, so S + A is usually AAELF32's (S + A) | T already. It is not if the
// addend is odd, as in the `.word handler + 1` of many a vector table, nor if the type's formula
// has no T. In both cases the right value is S + A without the bit.
static ALWAYS_INLINE bool apply_without_thumb_bit(RelocContext *context, const ElfRela *reloc,
                                                  RelocType type) {
  if (LIKELY(!((reloc->r_addend & 1) | type.omits_isa_bit)) || type.kind <= R_NONE ||
      type.kind >= FIRST_ARCH_RELOC)
    return false;
  Symbol symbol = symbol_for(context, reloc);
  if (!is_defined(symbol) || !(symbol.flags & IS_FUNCTION))
    return false;
  symbol.value &= ~THUMB_BIT;
  store_arm_field(context, reloc, type, generic_value(context, reloc, type.kind, symbol));
  return true;
}

static ALWAYS_INLINE bool intercept(RelocContext *context, const ElfRela *reloc, RelocType type) {
  if (type.kind != R_BRANCH)
    return apply_without_thumb_bit(context, reloc, type);
  if (type.form == FORM_THUMB_BRANCH)
    return apply_plain_branch(context, reloc, type, true);
  return type.form == FORM_ARM_BRANCH && apply_plain_branch(context, reloc, type, false);
}

// Code never follows a reference to a weak symbol that nothing defines, so any value will do if 0
// is too far away.
static void store_undefined(const RelocContext *context, const ElfRela *reloc, RelocType type,
                            u64 value) {
  if (type.form && is_pc_relative(type.kind) && is_unresolved_weak(symbol_for(context, reloc)))
    type.range = RANGE_ANY;
  store_arm_field(context, reloc, type, value);
}

void arm_relocate(RelocContext *context) {
  relocate_section(context, &context->link->target->relocs,
                   (ArchRelocator){.intercept = intercept,
                                   .store_own = store_arm_field,
                                   .store_undefined = store_undefined,
                                   .relocate_own = apply_arch_reloc});
}
