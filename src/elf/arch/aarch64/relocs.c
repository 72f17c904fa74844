// Scanning and applying AArch64's relocations, with the rewrites of GOT loads (synthetic/got.h) and
// TLS sequences (relocs/tls.h). See "Relocation optimization" in AAELF64.
//
// A compiler may move an ADRP away from the instruction that supplies the low 12 bits, or share one
// ADRP among several of those. So a rewrite cannot count on seeing the whole sequence. Most
// rewrites here depend on the symbol alone, and change each instruction in the same way wherever it
// stands.
//
// The listings show the input on the left and the output on the right. Relocation types are given
// without "R_AARCH64_", and those on the right are the ones that the new instructions would have.
#include "elf/arch/aarch64/aarch64.h"
#include "elf/arch/aarch64/thunks.h"
#include "elf/arch/site.h"
#include "elf/relocs/apply_loop.h"
#include "elf/relocs/scan_loop.h"

enum {
  ADD = 0x91000000,
  ADR = 0x10000000,
  LDR = 0xf9400000,
  LDR_LITERAL = 0x58000000,
  MOVZ_LSL_16 = 0xd2a00000,
  MOVZ = 0xd2800000,
  MOVK = 0xf2800000,
  IS_MOVK = 1 << 29,    // The bit that tells MOVK from MOVZ and MOVN.
  MAKES_MOVZ = 1 << 30, // The bit that tells MOVZ from MOVN.
  OPCODE_BITS = 0xffc00000,
  MRS_X1_TPIDR_EL0 = 0xd53bd041,
  ADD_X0_X1_X0 = 0x8b000020,
};

// Rd is the destination register, and Rn is the first source or the base of an address.
static u32 rd_of(u32 instruction) { return instruction & 31; }
static u32 rn_of(u32 instruction) { return instruction >> 5 & 31; }

// Decisions that scanning and applying share

// A symbol that is defined in this module and cannot be preempted needs no load:
//
//   adrp x0, :got:v              ADR_GOT_PAGE      =>  adrp x0, v             ADR_PREL_PG_HI21
//   ldr  x0, [x0, :got_lo12:v]   LD64_GOT_LO12_NC      add  x0, x0, :lo12:v   ADD_ABS_LO12_NC
//
// The scan decides this before addresses are known, so it must be safe to assume that the symbol is
// within ADRP's 4 GiB. That is not so for a linker script's symbol, nor if the user gives sections
// their addresses. Nor can ADRP produce the tag that HWASan puts in a symbol's top byte.
// Under --emit-relocs, neither this rewrite nor relax_adrp_add() is made.
static ALWAYS_INLINE bool relaxes_got_load(OutputMode mode, Symbol symbol) {
  return can_relax_got_load(mode, symbol) && !mode.may_be_scattered && !mode.emits_relocs &&
         symbol.kind == SYMBOL_IN_SECTION && !(symbol.value >> 56);
}

// Whether `first` starts the four adjacent instructions that relax_gd_sequence() shows. Any other
// general-dynamic code stays as it is.
static bool is_gd_sequence(RelocSite site, const ElfRela *first) {
  u64 offset = first->r_offset;
  return first + 2 < site.relocs_end && first->r_type == R_AARCH64_TLSGD_ADR_PAGE21 &&
         first[1].r_type == R_AARCH64_TLSGD_ADD_LO12_NC && first[1].r_offset == offset + 4 &&
         first[2].r_type == R_AARCH64_CALL26 && first[2].r_offset == offset + 8 &&
         fits(offset, 16, site.end) && load32(site.code + offset + 12) == NOP;
}

// The TLS model that a relocation has in the output. Initial exec becomes local exec only in the
// small code model's ADRP and LDR. The sequences of the tiny and large models stay as they are.
static TlsModel model_for(OutputMode mode, Symbol symbol, RelocType type) {
  TlsModel best = best_tls_model(mode, symbol);
  bool is_small_model = type.form == FORM_PAGE || type.form == FORM_PAGE_OFFSET;
  return type.kind == R_TLS_IE && (!is_small_model || best == TLS_DYNAMIC) ? TLS_INITIAL_EXEC
                                                                           : best;
}

// Scanning

// Two transitions cannot be made. The large model's TLSDESC sequence has no initial-exec form here.
// And an initial-exec LDR can become a MOVK only of the register that its ADRP has set.
static bool is_impossible_transition(const Scan *scan, const ElfRela *reloc, TlsModel model) {
  if (model == TLS_INITIAL_EXEC)
    return reloc->r_type == R_AARCH64_TLSDESC_OFF_G1;
  if (reloc->r_type != R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC)
    return false;
  u32 instruction = load32(scan->section->data + reloc->r_offset);
  return rd_of(instruction) != rn_of(instruction);
}

// Returns how many of the following relocations a transition consumes.
static u32 scan_tls(Scan *scan, const ElfRela *reloc, RelocKind kind, RelocSymbol sym) {
  RelocType type = look_up_reloc(&aarch64_target.relocs, reloc->r_type);
  TlsModel model = model_for(scan->mode, sym.symbol, type);
  if (kind == R_DTPOFF || kind == R_TLS_LE) {
    need_tls_offset(scan, reloc, kind, sym);
  } else if (kind == R_TLS_LD) {
    STORE_RELAXED(&scan->mark->result->needs_tls_ld, true);
  } else if (kind == R_TLS_GD &&
             (model == TLS_DYNAMIC || !is_gd_sequence(SITE_OF(scan, reloc), reloc))) {
    need_got_entry(scan, reloc, sym, NEEDS_TLS_GD, reloc->r_addend);
  } else if (model == TLS_DYNAMIC) {
    need_got_entry(scan, reloc, sym, NEEDS_TLSDESC, reloc->r_addend);
  } else {
    if (model == TLS_INITIAL_EXEC)
      need_got_entry(scan, reloc, sym, NEEDS_TLS_IE, reloc->r_addend);
    if (is_impossible_transition(scan, reloc, model))
      refuse_tls_sequence(scan, reloc);
    return kind == R_TLS_GD ? 2 : 0;
  }
  return 0;
}

static ALWAYS_INLINE u32 scan_arch_reloc(Scan *scan, const ElfRela *reloc, RelocKind kind,
                                         RelocSymbol sym) {
  Symbol symbol = sym.symbol;
  if (kind == R_BRANCH) {
    need_call(scan, reloc, sym, 0);
    if (UNLIKELY(!(scan->mark->sections->traits[symbol.section] & TRAIT_CODE)) &&
        is_defined(symbol))
      STORE_RELAXED(&scan->mark->result->branches_out_of_code, true);
  } else if (kind != R_RELAX_GOT) {
    return scan_tls(scan, reloc, kind, sym);
  } else if (!relaxes_got_load(scan->mode, symbol)) {
    need_got_entry(scan, reloc, sym, NEEDS_GOT, reloc->r_addend);
  } else if (reloc->r_type == R_AARCH64_LD64_GOT_LO12_NC &&
             (load32(scan->section->data + reloc->r_offset) & OPCODE_BITS) != LDR) {
    scan_error(scan, reloc, "is not on a 64-bit load; link with --no-relax");
  }
  return 0;
}

void aarch64_scan(Scan *scan) { scan_section(scan, &aarch64_target.relocs, scan_arch_reloc); }

// Storing a value in an instruction

static u32 with_bits(u32 instruction, u32 lowest, u32 count, u64 value) {
  u32 mask = ((1 << count) - 1) << lowest;
  return (instruction & ~mask) | (value << lowest & mask);
}

static ALWAYS_INLINE u32 encode(u32 instruction, RelocType type, u64 value) {
  u64 scaled = (i64)value >> type.shift;
  switch ((Form)type.form) {
  case FORM_ADR:
    return with_adr_immediate(instruction, value);
  case FORM_PAGE:
    return with_adr_immediate(instruction, value >> 12);
  case FORM_HI12:
    return with_bits(instruction, 10, 12, value >> 12);
  case FORM_MOVN_OR_MOVZ:
    if (instruction & IS_MOVK) // HWASan adds an address's tag with a MOVK, which must stay one.
      return with_bits(instruction, 5, 16, scaled);
    instruction = (i64)value < 0 ? instruction & ~MAKES_MOVZ : instruction | MAKES_MOVZ;
    return with_bits(instruction, 5, 16, (i64)value < 0 ? ~scaled : scaled);
  case FORM_MOVK:
    return with_bits(instruction, 5, 16, scaled);
  case FORM_IMM14:
    return with_bits(instruction, 5, 14, scaled);
  case FORM_IMM19:
    return with_bits(instruction, 5, 19, scaled);
  case FORM_IMM26:
    return with_bits(instruction, 0, 26, scaled);
  default: // The other forms of imm12. A load or store scales it by the size of the access.
    return with_bits(instruction, 10, 12, (type.bits ? value : value & 0xfff) >> type.shift);
  }
}

// One instruction is enough for a symbol within 1 MiB:
//
//   adrp x0, v             ADR_PREL_PG_HI21   =>   nop
//   add  x0, x0, :lo12:v   ADD_ABS_LO12_NC         adr x0, v   ADR_PREL_LO21
//
// The two must be adjacent and use one register throughout. The ADD then overwrites the page's
// address, so no later instruction can depend on the ADRP. A relaxed GOT load qualifies too.
static ALWAYS_INLINE void relax_adrp_add(const RelocContext *context, const ElfRela *reloc,
                                         u64 distance) {
  if (reloc == context->relocs || reloc[-1].r_offset + 4 != reloc->r_offset ||
      reloc[-1].r_sym != reloc->r_sym || reloc[-1].r_addend != reloc->r_addend ||
      !fits_in_bits(distance, RANGE_SIGNED, 21) || !context->mode.relaxes_code ||
      context->mode.emits_relocs)
    return;
  u8 *field = field_of(context, reloc);
  u32 first = load32(field - 4), second = load32(field), rd = rd_of(second);
  if (is_adrp(first) && (second & OPCODE_BITS) == ADD && rd_of(first) == rd &&
      rn_of(second) == rd) {
    store32(field - 4, NOP);
    store32(field, with_adr_immediate(ADR | rd, distance));
  }
}

// For the forms with PAGE in their names, `value` is the distance from the instruction.
static ALWAYS_INLINE void store_instruction(const RelocContext *context, const ElfRela *reloc,
                                            RelocType type, u64 value) {
  u64 place = context->address + reloc->r_offset, distance = value;
  if (type.form == FORM_PAGE)
    value = page_of(place + distance) - page_of(place);
  else if (type.form == FORM_PAGE_OFFSET)
    value = place + distance;
  else if (type.form == FORM_GOT_PAGE)
    value = place + distance - page_of(context->addresses->got_base);
  check_range(context, reloc, type, value);
  if (type.shift < 16) // A larger shift selects a MOVW group, and is no scale.
    check_alignment(context, reloc, value, 1 << type.shift);
  u8 *field = field_of(context, reloc);
  store32(field, encode(load32(field), type, value));
  if (type.form == FORM_PAGE_OFFSET && !type.shift)
    relax_adrp_add(context, reloc, distance);
}

static void store(const RelocContext *context, const ElfRela *reloc, RelocType type, u64 value) {
  if (type.form)
    store_instruction(context, reloc, type, value);
  else
    store_field(context, reloc, type, field_of(context, reloc), value);
}

// Overwrites the relocated instruction, and applies a relocation of the given type to the new one.
static void replace_instruction(const RelocContext *context, const ElfRela *reloc, u32 instruction,
                                u32 type, u64 value) {
  store32(field_of(context, reloc), instruction);
  store(context, reloc, look_up_reloc(&aarch64_target.relocs, type), value);
  note_new_type(context, reloc, type);
}

// Stores a reference to an undefined weak symbol. In a PC-relative relocation, AAELF64 gives such a
// symbol the address of the place itself. But code compares the address with 0, so weld produces 0
// wherever it can. In position-independent output, that takes another instruction:
//
//   adrp x0, w             ADR_PREL_PG_HI21   =>   movz x0, #0            MOVW_UABS_G0
//   add  x0, x0, :lo12:w   ADD_ABS_LO12_NC         add  x0, x0, #0        ADD_ABS_LO12_NC
//
//   adr  x0, w             ADR_PREL_LO21      =>   movz x0, #0            MOVW_UABS_G0
static void store_undefined(const RelocContext *context, const ElfRela *reloc, RelocType type,
                            u64 value) {
  bool makes_address = type.form == FORM_PAGE || type.form == FORM_ADR;
  bool is_relative = type.kind == R_PC ||
                     (type.kind == R_PLT_PC && is_unresolved_weak(symbol_for(context, reloc)));
  if (!is_relative || type.form == FORM_PAGE_OFFSET)
    store(context, reloc, type, value);
  else if (makes_address && context->mode.is_pic)
    replace_instruction(context, reloc, MOVZ | rd_of(load32(field_of(context, reloc))),
                        R_AARCH64_MOVW_UABS_G0,
                        type.form == FORM_PAGE ? page_of(reloc->r_addend) : (u64)reloc->r_addend);
  else
    store(context, reloc, type,
          type.form && !context->mode.is_pic && fits_in_bits(value, type.range, type.bits)
              ? value
              : (u64)reloc->r_addend);
}

// TLS

// A GOT entry's offset in the GOT for a MOVW type, and its distance from the place for any other.
static u64 got_entry_operand(const RelocContext *context, const ElfRela *reloc, RelocType type,
                             u32 got_index) {
  bool is_from_got = type.form == FORM_MOVK || type.form == FORM_MOVN_OR_MOVZ;
  return got_address(context->link, got_index) -
         (is_from_got ? context->addresses->got_base : context->address + reloc->r_offset);
}

// Rewrites one instruction of a TLS sequence for a faster model. Two instructions at most are
// needed to put the variable's offset from the thread pointer in a register, and the rest become
// no-ops. The types are given without their prefixes, such as TLSDESC_, TLSIE_ and TLSLE_.
//
// TLSDESC to local exec:
//
//   adrp x0, :tlsdesc:v              ADR_PAGE21  =>  movz x0, :tprel_g1:v       MOVW_TPREL_G1
//   ldr  x1, [x0, :tlsdesc_lo12:v]   LD64_LO12       movk x0, :tprel_g0_nc:v    MOVW_TPREL_G0_NC
//   add  x0, x0, :tlsdesc_lo12:v     ADD_LO12        nop
//   blr  x1                          CALL            nop
//
// TLSDESC to initial exec:
//
//   adrp x0, :tlsdesc:v              ADR_PAGE21  =>  adrp x0, :gottprel:v       ADR_GOTTPREL_PAGE21
//   ldr  x1, [x0, :tlsdesc_lo12:v]   LD64_LO12       ldr  x0, [x0, :gottprel_lo12:v]
//                                                                             LD64_GOTTPREL_LO12_NC
//   add  x0, x0, :tlsdesc_lo12:v     ADD_LO12        nop
//   blr  x1                          CALL            nop
//
// The tiny code model's TLSDESC to local exec, and to initial exec:
//
//   ldr  x1, :tlsdesc:v              LD_PREL19   =>  movz x0, :tprel_g1:v       MOVW_TPREL_G1
//   adr  x0, :tlsdesc:v              ADR_PREL21      movk x0, :tprel_g0_nc:v    MOVW_TPREL_G0_NC
//   blr  x1                          CALL            nop
//
//   ldr  x1, :tlsdesc:v              LD_PREL19   =>  ldr  x0, :gottprel:v       LD_GOTTPREL_PREL19
//   adr  x0, :tlsdesc:v              ADR_PREL21      nop
//   blr  x1                          CALL            nop
//
// The large code model's TLSDESC to local exec, where x2 holds the GOT's address:
//
//   movz x0, :tlsdesc_off_g1:v       OFF_G1      =>  movz x0, :tprel_g1:v       MOVW_TPREL_G1
//   movk x0, :tlsdesc_off_g0_nc:v    OFF_G0_NC       movk x0, :tprel_g0_nc:v    MOVW_TPREL_G0_NC
//   ldr  x1, [x2, x0]                LDR             nop
//   add  x0, x2, x0                  ADD             nop
//   blr  x1                          CALL            nop
//
// Initial exec to local exec, in any register:
//
//   adrp x5, :gottprel:v             ADR_GOTTPREL_PAGE21
//   ldr  x5, [x5, :gottprel_lo12:v]  LD64_GOTTPREL_LO12_NC
//                                                =>  movz x5, :tprel_g1:v       MOVW_TPREL_G1
//                                                    movk x5, :tprel_g0_nc:v    MOVW_TPREL_G0_NC
static void relax_tls_instruction(const RelocContext *context, const ElfRela *reloc, RelocType type,
                                  Symbol symbol, TlsModel model) {
  bool is_first =
      type.form == FORM_PAGE || type.form == FORM_IMM19 || type.form == FORM_MOVN_OR_MOVZ;
  u32 rd = type.kind == R_TLS_IE ? rd_of(load32(field_of(context, reloc))) : 0;
  if (type.kind == R_TLSDESC_CALL || reloc->r_type == R_AARCH64_TLSDESC_ADD_LO12 ||
      (model == TLS_INITIAL_EXEC && type.form == FORM_ADR)) {
    store32(field_of(context, reloc), NOP);
    note_new_type(context, reloc, R_AARCH64_NONE);
  } else if (model == TLS_LOCAL_EXEC) {
    replace_instruction(context, reloc, (is_first ? MOVZ_LSL_16 : MOVK) | rd,
                        is_first ? R_AARCH64_MOVW_UABS_G1 : R_AARCH64_MOVW_UABS_G0_NC,
                        tpoff_for(context, reloc, symbol));
    note_new_type(context, reloc,
                  is_first ? R_AARCH64_TLSLE_MOVW_TPREL_G1 : R_AARCH64_TLSLE_MOVW_TPREL_G0_NC);
  } else {
    u64 distance = got_entry_operand(context, reloc, type, got_indexes_for(context, reloc)->tls_ie);
    if (type.form == FORM_PAGE)
      replace_instruction(context, reloc, load32(field_of(context, reloc)),
                          R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21, distance);
    else
      replace_instruction(context, reloc, is_first ? LDR_LITERAL : LDR,
                          is_first ? R_AARCH64_TLSIE_LD_GOTTPREL_PREL19
                                   : R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC,
                          distance);
  }
}

// General dynamic to local exec. This sequence yields an address, and not an offset:
//
//   adrp x0, :tlsgd:v             ADR_PAGE21   =>  movz x0, :tprel_g1:v       MOVW_TPREL_G1
//   add  x0, x0, :tlsgd_lo12:v    ADD_LO12_NC      movk x0, :tprel_g0_nc:v    MOVW_TPREL_G0_NC
//   bl   __tls_get_addr           CALL26           mrs  x1, tpidr_el0
//   nop                                            add  x0, x1, x0
//
// General dynamic to initial exec:
//
//   adrp x0, :tlsgd:v             ADR_PAGE21   =>  adrp x0, :gottprel:v       ADR_GOTTPREL_PAGE21
//   add  x0, x0, :tlsgd_lo12:v    ADD_LO12_NC      ldr  x0, [x0, :gottprel_lo12:v]
//                                                                           LD64_GOTTPREL_LO12_NC
//   bl   __tls_get_addr           CALL26           mrs  x1, tpidr_el0
//   nop                                            add  x0, x1, x0
static void relax_gd_sequence(const RelocContext *context, const ElfRela *reloc, RelocType type,
                              Symbol symbol, TlsModel model) {
  relax_tls_instruction(context, reloc, type, symbol, model);
  relax_tls_instruction(context, reloc + 1, look_up_reloc(&aarch64_target.relocs, reloc[1].r_type),
                        symbol, model);
  store32(field_of(context, reloc) + 8, MRS_X1_TPIDR_EL0);
  store32(field_of(context, reloc) + 12, ADD_X0_X1_X0);
  note_new_type(context, reloc + 2, R_AARCH64_NONE);
}

// Local dynamic has no transition. Returns how many of the following relocations are consumed.
static u32 relocate_tls(const RelocContext *context, const ElfRela *reloc, RelocType type,
                        Symbol symbol) {
  TlsModel model = model_for(context->mode, symbol, type);
  if (type.kind == R_TLS_LE) {
    store(context, reloc, type, tpoff_for(context, reloc, symbol));
  } else if (type.kind == R_DTPOFF) {
    store(context, reloc, type, symbol.value + reloc->r_addend - context->addresses->dtp);
  } else if (type.kind == R_TLS_LD) {
    store(context, reloc, type,
          got_entry_operand(context, reloc, type, context->link->synthetic->got.tls_ld));
  } else if (type.kind == R_TLS_GD) {
    if (model == TLS_DYNAMIC || !is_gd_sequence(SITE_OF(context, reloc), reloc)) {
      store(context, reloc, type,
            got_entry_operand(context, reloc, type, got_indexes_for(context, reloc)->tls_gd));
      return 0;
    }
    relax_gd_sequence(context, reloc, type, symbol, model);
    return 2;
  } else if (type.kind == R_TLS_IE && model == TLS_INITIAL_EXEC) {
    store(context, reloc, type,
          got_entry_operand(context, reloc, type, got_indexes_for(context, reloc)->tls_ie));
  } else if (model != TLS_DYNAMIC) {
    relax_tls_instruction(context, reloc, type, symbol, model);
  } else if (type.kind == R_TLSDESC) {
    store(context, reloc, type,
          got_entry_operand(context, reloc, type, got_indexes_for(context, reloc)->tlsdesc));
  }
  return 0;
}

// Branches and GOT loads

// A branch to an undefined weak symbol goes to the next instruction, so that a call does nothing.
static ALWAYS_INLINE void relocate_branch(const RelocContext *context, const ElfRela *reloc,
                                          RelocType type, Symbol symbol) {
  u64 place = context->address + reloc->r_offset;
  u64 target = is_unresolved_weak(symbol)
                   ? place + 4
                   : call_address_for(context, reloc, symbol) + reloc->r_addend;
  if (UNLIKELY(!fits_in_bits(target - place, RANGE_SIGNED, type.bits)) && type.form == FORM_IMM26)
    target = thunk_for(context, reloc, target);
  check_branch_range(context, reloc, target - place, type.bits);
  check_alignment(context, reloc, target - place, 4);
  store32(field_of(context, reloc), encode(load32(field_of(context, reloc)), type, target - place));
}

// relaxes_got_load() must see the top byte that the scan saw. By now the value is an address, whose
// top byte may be set for another reason than a tag, as in a kernel.
static ALWAYS_INLINE Symbol as_scanned(const RelocContext *context, const ElfRela *reloc,
                                       Symbol symbol) {
  return symbol.value >> 56 ? symbol_by_id(context->link->symbols, id_of(context, reloc)) : symbol;
}

static ALWAYS_INLINE u32 apply_arch_reloc(RelocContext *context, const ElfRela *reloc,
                                          RelocType type, Symbol symbol) {
  u64 place = context->address + reloc->r_offset;
  if (type.kind == R_BRANCH)
    relocate_branch(context, reloc, type, symbol);
  else if (type.kind != R_RELAX_GOT)
    return relocate_tls(context, reloc, type, symbol);
  else if (!relaxes_got_load(context->mode, as_scanned(context, reloc, symbol)))
    store(context, reloc, type, got_entry_address(context, reloc) - place);
  else if (type.form == FORM_PAGE)
    store(context, reloc, type, symbol.value + reloc->r_addend - place);
  else
    replace_instruction(context, reloc, ADD | (load32(field_of(context, reloc)) & 0x3ff),
                        R_AARCH64_ADD_ABS_LO12_NC, symbol.value + reloc->r_addend - place);
  return 0;
}

void aarch64_relocate(RelocContext *context) {
  relocate_section(context, &aarch64_target.relocs,
                   (ArchRelocator){.store_own = store_instruction,
                                   .store_undefined = store_undefined,
                                   .relocate_own = apply_arch_reloc});
}
