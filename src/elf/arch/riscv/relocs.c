// Scanning and applying RISC-V's relocations. riscv.h explains high and low parts.
//
// Applying has a loop of its own, because relaxation (layout/relax.h) may have deleted bytes from
// the section and given some relocations shorter types. relax.h here shows those sequences before
// and after. The rewrites that delete nothing are shown in this file in the same way: the input is
// on the left, the output is on the right, and types are given without "R_RISCV_".
#include "elf/arch/riscv/relax.h"
#include "elf/relocs/apply_loop.h"
#include "elf/relocs/scan_loop.h"

enum {
  JAL = 0x6f,
  C_J = 0xa001,
  C_JAL = 0x2001,
  C_LUI = 0x6001,
  C_LI = 0x4001,
};

// Scanning

// Only TLSDESC has transitions. When it becomes initial exec, an ADDI in place of the call adds the
// addend, so any addend of 12 bits is allowed.
static ALWAYS_INLINE u32 scan_arch_reloc(Scan *scan, const ElfRela *reloc, RelocKind kind,
                                         RelocSymbol sym) {
  TlsModel model = best_tls_model(scan->mode, sym.symbol);
  if (kind == R_BRANCH)
    need_call(scan, reloc, sym, 0);
  else if (kind == R_TLS_GD)
    need_got_entry(scan, reloc, sym, NEEDS_TLS_GD, reloc->r_addend);
  else if (kind == R_TLS_IE)
    need_got_entry(scan, reloc, sym, NEEDS_TLS_IE, reloc->r_addend);
  else if (kind == R_TLSDESC && model == TLS_INITIAL_EXEC)
    need_got_entry(scan, reloc, sym, NEEDS_TLS_IE,
                   fits_in_bits(reloc->r_addend, RANGE_SIGNED, 12) ? 0 : reloc->r_addend);
  else if (kind == R_TLSDESC && model == TLS_DYNAMIC)
    need_got_entry(scan, reloc, sym, NEEDS_TLSDESC, reloc->r_addend);
  else if (kind == R_TLS_LE || kind == R_DTPOFF)
    need_tls_offset(scan, reloc, kind, sym);
  else if (kind == R_ADD_SUB && sym.symbol.kind == SYMBOL_IMPORTED)
    need_address(scan, reloc, sym, ADDRESS_PC);
  return 0;
}

void riscv_scan(Scan *scan) {
  scan_section(scan, &scan->mark->link->target->relocs, scan_arch_reloc);
}

// Storing a value in an instruction

static ALWAYS_INLINE u32 encode(u32 old, Form form, u64 value) {
  switch (form) {
  case FORM_I:
    return with_lo12(old, value);
  case FORM_S:
    return (old & 0x01fff07f) | move_bits(value, 5, 7, 25) | move_bits(value, 0, 5, 7);
  case FORM_B:
    return (old & 0x01fff07f) | move_bits(value, 12, 1, 31) | move_bits(value, 5, 6, 25) |
           move_bits(value, 1, 4, 8) | move_bits(value, 11, 1, 7);
  case FORM_J:
    return (old & 0xfff) | move_bits(value, 20, 1, 31) | move_bits(value, 1, 10, 21) |
           move_bits(value, 11, 1, 20) | move_bits(value, 12, 8, 12);
  case FORM_CB:
    return (old & 0xe383) | move_bits(value, 8, 1, 12) | move_bits(value, 3, 2, 10) |
           move_bits(value, 6, 2, 5) | move_bits(value, 1, 2, 3) | move_bits(value, 5, 1, 2);
  case FORM_CJ:
    return (old & 0xe003) | move_bits(value, 11, 1, 12) | move_bits(value, 4, 1, 11) |
           move_bits(value, 8, 2, 9) | move_bits(value, 10, 1, 8) | move_bits(value, 6, 1, 7) |
           move_bits(value, 7, 1, 6) | move_bits(value, 1, 3, 3) | move_bits(value, 5, 1, 2);
  case FORM_CLUI: // C.LUI cannot encode 0, so `c.li rd, 0` takes its place.
    if (!move_bits(value + 0x800, 12, 6, 0))
      return (old & 0x0f80) | C_LI;
    return (old & 0xef83) | move_bits(value + 0x800, 17, 1, 12) |
           move_bits(value + 0x800, 12, 5, 2);
  default:
    return with_hi20(old, value);
  }
}

static ALWAYS_INLINE void store(const RelocContext *context, const ElfRela *reloc, RelocType type,
                                u64 value) {
  u8 *field = field_of(context, reloc);
  bool has_high_part = type.form == FORM_U || type.form == FORM_CALL || type.form == FORM_CLUI;
  u64 rounded = as_signed(context, value + (has_high_part ? 0x800 : 0));
  if (type.kind == R_BRANCH) {
    check_branch_range(context, reloc, rounded, type.bits);
    check_alignment(context, reloc, type.form == FORM_CALL ? 0 : value, 2);
  } else {
    check_range(context, reloc, type, rounded);
  }
  if (type.width == 2)
    store16(field, encode(field[0] | field[1] << 8, type.form, value));
  else
    store32(field, encode(load32(field), type.form, value));
  if (type.form == FORM_CALL)
    store32(field + 4, with_lo12(load32(field + 4), value));
}

static void set_rs1(u8 *field, u32 base) {
  store32(field, (load32(field) & ~(31 << 15)) | base << 15);
}

// PC-relative high and low parts

// The value that a high part and its low parts add up to. With FROM_ZERO the AUIPC becomes a LUI.
// With FROM_BASE_REGISTER relaxation has deleted the AUIPC, and the value is the target's address.
typedef struct {
  u64 value;
  enum { FROM_PC, FROM_ZERO, FROM_BASE_REGISTER } origin;
} HiLoValue;

// Sets *is_absolute if the result is a constant, which must not be made relative to the PC.
static u64 target_of_high_part(const RelocContext *context, const ElfRela *high, Symbol symbol,
                               bool *is_absolute) {
  switch (high->r_type) {
  case R_RISCV_GOT_HI20:
    return got_entry_address(context, high);
  case R_RISCV_TLS_GOT_HI20:
    return got_address(context->link, got_indexes_for(context, high)->tls_ie);
  case R_RISCV_TLS_GD_HI20:
    return got_address(context->link, got_indexes_for(context, high)->tls_gd);
  case R_RISCV_TLSDESC_HI20:
    *is_absolute = best_tls_model(context->mode, symbol) == TLS_LOCAL_EXEC;
    if (*is_absolute)
      return tpoff_for(context, high, symbol);
    return got_address(context->link, context->mode.is_shared
                                          ? got_indexes_for(context, high)->tlsdesc
                                          : got_indexes_for(context, high)->tls_ie);
  default:
    *is_absolute = symbol.kind == SYMBOL_UNDEFINED;
    return address_for(context, high, symbol) + high->r_addend;
  }
}

// An undefined weak symbol is 0, which may be beyond AUIPC's reach. So may a constant that a linker
// script defines, such as the size of a stack. Both are loaded as absolute values:
//
//   1: auipc a0, %pcrel_hi(w)    PCREL_HI20     =>   lui  a0, %hi(w)       HI20
//   addi a0, a0, %pcrel_lo(1b)   PCREL_LO12_I        addi a0, a0, %lo(w)   LO12_I
static HiLoValue hi_lo_value_of(const RelocContext *context, const ElfRela *high) {
  const Layout *layout = context->link->layout;
  const RelaxedSection *relaxed = relaxed_section_of(&layout->relaxation, context->id);
  bool is_absolute = false;
  u64 target = target_of_high_part(context, high, symbol_for(context, high), &is_absolute);
  if (relaxed && !relaxed->types[high - context->relocs])
    return (HiLoValue){target, FROM_BASE_REGISTER};
  u64 place = layout->section_addresses[context->id] +
              relaxed_offset(&layout->relaxation, context->id, high->r_offset);
  is_absolute |= high->r_type == R_RISCV_PCREL_HI20 && !context->mode.is_pic &&
                 !fits_in_bits(as_signed(context, target - place + 0x800), RANGE_SIGNED, 32);
  return is_absolute ? (HiLoValue){target, FROM_ZERO} : (HiLoValue){target - place, FROM_PC};
}

// The range covers GOT_HI20, TLS_GOT_HI20, TLS_GD_HI20 and PCREL_HI20.
static bool is_high_part(u32 type) {
  return (type >= R_RISCV_GOT_HI20 && type <= R_RISCV_PCREL_HI20) || type == R_RISCV_TLSDESC_HI20;
}

// Returns the high part at the label that a low part names, or NULL. Relocations are in order of
// offset, and the high part is nearly always one of the last four, so the search tries those first.
static const ElfRela *find_high_part(const RelocContext *context, const ElfRela *low) {
  Symbol label = own_symbol(context->view, low->r_sym);
  u64 offset = label.value + (label.flags & IS_SECTION ? low->r_addend : 0);
  const ElfRela *first = context->relocs, *end = first + context->reloc_count;
  if (low - first > 4 && low[-4].r_offset < offset && low->r_offset > offset) {
    first = low - 4;
    end = low;
  }
  for (const ElfRela *last = end; first < last;) {
    const ElfRela *middle = first + (last - first) / 2;
    if (middle->r_offset < offset)
      first = middle + 1;
    else
      last = middle;
  }
  for (; label.section == context->id && first < end && first->r_offset == offset; first++)
    if (is_high_part(first->r_type))
      return first;
  return NULL;
}

// Tells --emit-relocs that an instruction now refers to the high part's symbol, and not to a label.
static void note_direct(const RelocContext *context, const ElfRela *reloc, const ElfRela *high,
                        u32 type, u64 extra) {
  note_rewrite(context, reloc,
               (ElfRela){.r_offset = reloc->r_offset,
                         .r_type = type,
                         .r_sym = high->r_sym,
                         .r_addend = (i64)(high->r_addend + extra)});
}

// The type of a low part that counts from gp, or else from 0. The psABI has withdrawn the GPREL
// types, but it has nothing in their place, and GNU tools still know them.
static u32 direct_low_type(RelocType type, u32 base) {
  if (base == GP)
    return type.form == FORM_S ? R_RISCV_GPREL_S : R_RISCV_GPREL_I;
  return type.form == FORM_S ? R_RISCV_LO12_S : R_RISCV_LO12_I;
}

// Rewrites one instruction of a TLSDESC sequence in an executable, which needs no call to get the
// variable's offset into a0 (see relocs/tls.h). The input's types are given without "TLSDESC_".
//
// TLSDESC to local exec:
//
//   1: auipc a0, %tlsdesc_hi(x)         HI20       =>  lui  a0, %tprel_hi(x)       TPREL_HI20
//   ld   a1, %tlsdesc_load_lo(1b)(a0)   LOAD_LO12      nop
//   addi a0, a0, %tlsdesc_add_lo(1b)    ADD_LO12       addi a0, a0, %tprel_lo(x)   TPREL_LO12_I
//   jalr t0, a1, %tlsdesc_call(1b)      CALL           nop
//
// TLSDESC to initial exec:
//
//   1: auipc a0, %tlsdesc_hi(x)         HI20       =>  auipc a0, %tls_ie_pcrel_hi(x)  TLS_GOT_HI20
//   ld   a1, %tlsdesc_load_lo(1b)(a0)   LOAD_LO12      nop
//   addi a0, a0, %tlsdesc_add_lo(1b)    ADD_LO12       ld a0, %pcrel_lo(1b)(a0)       PCREL_LO12_I
//   jalr t0, a1, %tlsdesc_call(1b)      CALL           nop, or addi a0, a0, addend
static void relax_tlsdesc(const RelocContext *context, const ElfRela *reloc, const ElfRela *high,
                          HiLoValue hi_lo) {
  u8 *field = field_of(context, reloc);
  u32 old = load32(field), base = old >> 15 & 31;
  bool is_local_exec = hi_lo.origin == FROM_ZERO;
  if (reloc == high) {
    store32(field, (is_local_exec ? LUI : AUIPC) | rd_of(old) << 7);
    store(context, reloc, look_up_reloc(&riscv64_target.relocs, reloc->r_type), hi_lo.value);
    note_new_type(context, reloc, is_local_exec ? R_RISCV_TPREL_HI20 : R_RISCV_TLS_GOT_HI20);
  } else if (reloc->r_type != R_RISCV_TLSDESC_ADD_LO12) {
    bool adds = reloc->r_type == R_RISCV_TLSDESC_CALL && !is_local_exec && high->r_addend;
    store32(field, adds ? with_lo12(ADDI | A0 << 7 | A0 << 15, high->r_addend) : NOP);
    note_new_type(context, reloc, R_RISCV_NONE);
  } else if (is_local_exec) {
    store32(field, with_lo12(ADDI | A0 << 7 | base << 15, hi_lo.value));
    note_direct(context, reloc, high, R_RISCV_TPREL_LO12_I, 0);
  } else {
    store32(field,
            with_lo12(encode_load_word(context->link->target->class->word, A0, base), hi_lo.value));
    note_new_type(context, reloc, R_RISCV_PCREL_LO12_I);
  }
}

// The high part is computed without the low part's addend, so the addend must not carry into it.
static void check_low_addend(const RelocContext *context, const ElfRela *low, const ElfRela *high,
                             HiLoValue hi_lo) {
  if (high->r_type != R_RISCV_PCREL_HI20)
    report_bad_reloc(context, low, "has an addend, which a reference to a GOT entry cannot have");
  else if (hi_lo.origin != FROM_BASE_REGISTER &&
           with_hi20(0, hi_lo.value) != with_hi20(0, hi_lo.value + low->r_addend))
    report_bad_reloc(context, low, "has an addend that takes it out of its high part's reach");
}

// Applies a PC-relative high part, or a low part that refers to one.
static void relocate_hi_lo(const RelocContext *context, const ElfRela *reloc, RelocType type) {
  const ElfRela *high = type.kind == R_PCREL_LO ? find_high_part(context, reloc) : reloc;
  if (!high) {
    report_bad_reloc(context, reloc, "has no high part (a HI20 relocation) at that label");
    return;
  }
  HiLoValue hi_lo = hi_lo_value_of(context, high);
  u8 *field = field_of(context, reloc);
  u64 extra = 0;
  if (UNLIKELY(reloc->r_addend) && high != reloc &&
      !(own_symbol(context->view, reloc->r_sym).flags & IS_SECTION)) {
    check_low_addend(context, reloc, high, hi_lo);
    hi_lo.value += extra = reloc->r_addend;
  }
  if (high->r_type == R_RISCV_TLSDESC_HI20 && !context->mode.is_shared) {
    relax_tlsdesc(context, reloc, high, hi_lo);
  } else if (hi_lo.origin == FROM_BASE_REGISTER) {
    BaseOffset direct = base_for_address(context, hi_lo.value);
    if (!direct.exists)
      report_bad_reloc(context, reloc,
                       "is too far from its high part's address; link with --no-relax");
    set_rs1(field, direct.base);
    store(context, reloc, type, direct.offset);
    note_direct(context, reloc, high, direct_low_type(type, direct.base), extra);
  } else if (reloc->r_type != R_RISCV_TLSDESC_CALL) {
    if (hi_lo.origin == FROM_ZERO && high == reloc)
      store32(field, (load32(field) & ~0x7f) | LUI);
    if (hi_lo.origin == FROM_ZERO)
      note_direct(context, reloc, high, high == reloc ? R_RISCV_HI20 : direct_low_type(type, ZERO),
                  extra);
    store(context, reloc, type, hi_lo.value);
  }
}

// Absolute addresses and branches

// A low part switches to a base register whenever it can, because it cannot tell whether relaxation
// has deleted its high part.
static void relocate_absolute(const RelocContext *context, const ElfRela *reloc, RelocType type,
                              u64 value) {
  BaseOffset direct = type.form == FORM_I || type.form == FORM_S
                          ? base_for_low_part(context, reloc, value)
                          : (BaseOffset){0};
  if (direct.exists) {
    set_rs1(field_of(context, reloc), direct.base);
    value = direct.offset;
    if (direct.base == GP)
      note_new_type(context, reloc, direct_low_type(type, GP));
  }
  store(context, reloc, type, value);
}

// A call of an undefined weak symbol goes to address 0, which may be beyond AUIPC's reach:
//
//   auipc ra, 0       CALL_PLT   =>   lui  ra, 0       HI20
//   jalr  ra, 0(ra)                   jalr ra, 0(ra)
static void relocate_branch(const RelocContext *context, const ElfRela *reloc, RelocType type,
                            Symbol symbol) {
  u64 target = call_address_for(context, reloc, symbol) + reloc->r_addend;
  if (!is_unresolved_weak(symbol)) {
    store(context, reloc, type, target - (context->address + reloc->r_offset));
  } else if (type.form == FORM_CALL) {
    store32(field_of(context, reloc), (load32(field_of(context, reloc)) & ~0x7f) | LUI);
    store(context, reloc, type, target);
    note_new_type(context, reloc, R_RISCV_HI20);
  } else { // A shorter branch cannot reach 0. It is never meant to be taken, and targets itself.
    store(context, reloc, type, 0);
  }
}

// Differences between labels
//
// Relaxation changes the distance between two labels in code, so the assembler cannot compute it.
// For `.word end - start` it emits R_RISCV_ADD32 for `end` and R_RISCV_SUB32 for `start`, both at
// the same place. Debug information and exception tables are full of such pairs.

// Relocations in non-alloc sections have not been scanned, so the index may be invalid.
static ALWAYS_INLINE Symbol symbol_of(const RelocContext *context, const ElfRela *reloc) {
  return reloc->r_sym < context->view->table.count ? quick_symbol_for(context, reloc) : (Symbol){0};
}

static u64 operand_of(Symbol symbol, const ElfRela *reloc) {
  return symbol.kind == SYMBOL_DISCARDED ? 0 : symbol.value + reloc->r_addend;
}

// The number keeps the length that the assembler gave it. In a relaxed section, where no ULEB128
// belongs, any byte after the first may have been deleted, so only the first is written.
static void store_uleb128(const RelocContext *context, const ElfRela *reloc, u64 value) {
  u8 *field = field_of(context, reloc);
  u64 room = relaxed_section_of(&context->link->layout->relaxation, context->id)
                 ? 1
                 : context->end - reloc->r_offset;
  for (bool more = true; more && room--; field++, value >>= 7) {
    more = *field & 0x80;
    *field = (*field & 0x80) | (value & 0x7f);
  }
  if (value)
    report_bad_reloc(context, reloc, "gives a value that does not fit in the bytes of its ULEB128");
}

static bool is_uleb128_pair(const RelocContext *context, i64 first) {
  const ElfRela *relocs = context->relocs;
  return first >= 0 && first + 1 < context->reloc_count &&
         relocs[first].r_type == R_RISCV_SET_ULEB128 &&
         relocs[first + 1].r_type == R_RISCV_SUB_ULEB128 &&
         relocs[first].r_offset == relocs[first + 1].r_offset;
}

// R_RISCV_SET_ULEB128 and R_RISCV_SUB_ULEB128 are applied together, since only their difference is
// sure to fit. A distance within a discarded section is 0.
static void apply_uleb128(const RelocContext *context, const ElfRela *reloc) {
  bool is_second = reloc->r_type == R_RISCV_SUB_ULEB128;
  if (!is_uleb128_pair(context, reloc - context->relocs - is_second)) {
    report_bad_reloc(context, reloc,
                     is_second ? "does not follow an R_RISCV_SET_ULEB128"
                               : "is not followed by an R_RISCV_SUB_ULEB128");
  } else if (is_second) {
    Symbol end = symbol_of(context, reloc - 1), start = symbol_of(context, reloc);
    bool is_dropped = end.kind == SYMBOL_DISCARDED || start.kind == SYMBOL_DISCARDED;
    store_uleb128(context, reloc,
                  is_dropped ? 0 : operand_of(end, reloc - 1) - operand_of(start, reloc));
  }
}

void riscv_apply_add_sub(const RelocContext *context, const ElfRela *reloc, RelocType type) {
  if (type.form == FORM_ULEB128) {
    apply_uleb128(context, reloc);
    return;
  }
  u64 operand = operand_of(symbol_of(context, reloc), reloc);
  u64 old = load_sized(field_of(context, reloc), type.width);
  u64 new = type.form == FORM_SET ? operand : type.form == FORM_ADD ? old + operand : old - operand;
  // SET6 and SUB6 are for DW_CFA_advance_loc, whose opcode is the top two bits of the byte.
  new = type.bits == 6 ? (old & 0xc0) | (new & 0x3f) : new;
  store_sized(field_of(context, reloc), type.width, new);
}

// The loop over a section

// Writes the opcode and register of the instruction that relaxation has chosen.
static void write_relaxed_instruction(const RelocContext *context, const ElfRela *reloc, u32 type) {
  const u8 *original = context->section->data + reloc->r_offset;
  u8 *field = field_of(context, reloc);
  if (type == R_RISCV_JAL)
    store32(field, JAL | rd_of(load32(original + 4)) << 7);
  else if (type == R_RISCV_RVC_JUMP)
    store16(field, rd_of(load32(original + 4)) == ZERO ? C_J : C_JAL);
  else if (type == R_RISCV_RVC_LUI)
    store16(field, C_LUI | rd_of(load32(original)) << 7);
  note_new_type(context, reloc, type);
}

// The deletion may have split a 4-byte no-op, so the padding that is left is written afresh.
static void rewrite_padding(const RelocContext *context, const ElfRela *reloc,
                            const RelaxedSection *relaxed) {
  u64 size = reloc->r_addend - (deleted_before(relaxed, reloc->r_offset + reloc->r_addend) -
                                deleted_before(relaxed, reloc->r_offset));
  fill_with_nops(field_of(context, reloc), size);
  if (reloc->r_addend && (context->address + reloc->r_offset + size) % alignment_of(reloc))
    report_bad_reloc(context, reloc,
                     format("has too little padding to align to %lu bytes", alignment_of(reloc)));
}

static ALWAYS_INLINE void relocate_one(RelocContext *context, const ElfRela *reloc,
                                       RelocType type) {
  if (type.kind == R_ADD_SUB) {
    riscv_apply_add_sub(context, reloc, type);
    return;
  }
  if (type.kind == R_PCREL_LO || is_high_part(reloc->r_type)) {
    relocate_hi_lo(context, reloc, type);
    return;
  }
  Symbol symbol =
      type.kind == R_TLS_LE ? symbol_for(context, reloc) : quick_symbol_for(context, reloc);
  if (UNLIKELY(symbol.kind == SYMBOL_DISCARDED))
    return;
  if (type.kind == R_BRANCH)
    relocate_branch(context, reloc, type, symbol);
  else if (type.kind == R_TLS_LE)
    relocate_absolute(context, reloc, type, tpoff_for(context, reloc, symbol));
  else if (type.form)
    relocate_absolute(context, reloc, type, address_for(context, reloc, symbol) + reloc->r_addend);
  else
    store_field(context, reloc, type, field_of(context, reloc),
                type.kind == R_DTPOFF ? symbol.value + reloc->r_addend - context->addresses->dtp
                                      : generic_value(context, reloc, type.kind, symbol));
}

// r_offset counts the input's bytes. As the loop passes each deletion, it moves the context's
// address and file offset back by the bytes deleted, so that adding r_offset still gives the place.
void riscv_relocate(RelocContext *context) {
  const RelocTable types = context->link->target->relocs;
  const RelaxedSection *relaxed =
      relaxed_section_of(&context->link->layout->relaxation, context->id);
  u64 address = context->address, file_offset = context->file_offset;
  for (u32 i = 0, passed = 0; i < context->reloc_count; i++) {
    const ElfRela *reloc = &context->relocs[i];
    u32 type = relaxed ? relaxed->types[i] : reloc->r_type;
    for (; relaxed && passed < relaxed->deletions.count &&
           relaxed->deletions.items[passed].offset < reloc->r_offset;
         passed++) {
      context->address = address - relaxed->deletions.items[passed].total;
      context->file_offset = file_offset - relaxed->deletions.items[passed].total;
    }
    if (type != reloc->r_type)
      write_relaxed_instruction(context, reloc, type);
    if (type == R_RISCV_ALIGN && relaxed)
      rewrite_padding(context, reloc, relaxed);
    if (look_up_reloc(&types, type).kind != R_NONE)
      relocate_one(context, reloc, look_up_reloc(&types, type));
  }
}
