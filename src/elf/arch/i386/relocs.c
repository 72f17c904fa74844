// Scanning and applying i386's relocations.
//
// The generic loops handle every type that is a plain formula. This file adds the types that may
// rewrite an instruction: loads from the GOT (synthetic/got.h) and TLS sequences (relocs/tls.h).
// The predicates that recognise instructions come first, since scanning and applying share them.
// arch/x86.h explains the encoding.
//
// The listings show the input on the left and the output on the right. Relocation types are given
// without "R_386_", and those on the right are what --emit-relocs writes. %ebx stands for whichever
// register holds the GOT's address.
#include "elf/arch/i386/i386.h"
#include "elf/arch/x86.h"
#include "elf/relocs/apply_loop.h"
#include "elf/relocs/scan_loop.h"

enum { MOV = 0x8b, LEA = 0x8d, ADD = 0x03, INDIRECT = 0xff, NOP = 0x90 };
enum { MOV_TO_EAX = 0xa1, MOV_IMMEDIATE_TO_EAX = 0xb8, MOV_IMMEDIATE = 0xc7, ADD_IMMEDIATE = 0x81 };
enum {
  MODRM_ABSOLUTE = 0x05, // mod and r/m of an operand with no base register.
  MODRM_BASE = 0x80,     // mod of an operand with a base register and a 32-bit displacement.
  MODRM_REG = 0x38,      // The mask of the reg field.
  MODRM_CALL = 0x10,     // reg of an indirect `call`.
  MODRM_JMP = 0x20,      // reg of an indirect `jmp`.
  EBX = 3,
};

// Recognising instructions

// Whether the operand is N(%reg). An r/m of 4 is no register: it announces a SIB byte.
static bool has_base(RelocSite site) {
  return site.reloc->r_offset >= 2 && (field_at(site)[-1] & 0xc0) == MODRM_BASE &&
         (field_at(site)[-1] & 7) != 4;
}

// R_386_GOT32 and R_386_GOT32X have two formulas. In `mov x@GOT(%ebx), %eax` the field is the
// entry's offset in the GOT, but in `mov x@GOT, %eax` it is the entry's address.
static bool has_absolute_operand(RelocSite site, const InputSection *section) {
  return section->flags & SHF_EXECINSTR && site.reloc->r_offset >= 2 &&
         (field_at(site)[-1] & 0xc7) == MODRM_ABSOLUTE && field_at(site)[-2] != LEA;
}

static bool is_relaxable_got_load(RelocSite site) {
  if (site.reloc->r_type != R_386_GOT32X || site.reloc->r_addend || !has_base(site))
    return false;
  u8 opcode = field_at(site)[-2], operation = field_at(site)[-1] & MODRM_REG;
  return opcode == MOV ||
         (opcode == INDIRECT && (operation == MODRM_CALL || operation == MODRM_JMP));
}

static bool is_based_lea(RelocSite site) { return has_base(site) && field_at(site)[-2] == LEA; }

// A general-dynamic or local-dynamic sequence has one of these forms:
//
//   lea x@tlsgd(,%ebx,1), %eax;   call ___tls_get_addr@PLT            12 bytes
//   lea x@tlsgd(%ebx), %eax;      call ___tls_get_addr@PLT; nop       12 bytes
//   lea x@tlsgd(%ebx), %eax;      call *___tls_get_addr@GOT(%ebx)     12 bytes
//   lea x@tlsgd(%ebx), %eax;      addr16 call ___tls_get_addr         12 bytes
//   lea x@tlsldm(%ebx), %eax;     call ___tls_get_addr@PLT            11 bytes
static TlsCall match_tls_call(RelocSite site) {
  if (HAS(site, -3, "\x8d\x04\x1d") && HAS(site, 4, "\xe8"))
    return checked_tls_call(site, (TlsCall){3, 12});
  if (!is_based_lea(site))
    return (TlsCall){0};
  if (HAS(site, 4, "\xe8") && site.reloc->r_type == R_386_TLS_LDM)
    return checked_tls_call(site, (TlsCall){2, 11});
  bool calls = HAS(site, 4, "\xff") || HAS(site, 4, "\x67\xe8") ||
               (HAS(site, 4, "\xe8") && HAS(site, 9, "\x90"));
  return checked_tls_call(site, (TlsCall){2, calls ? 12 : 0});
}

// Only R_386_TLS_IE is worth rewriting. Its field is the absolute address of a GOT entry, which in
// a PIE would need a text relocation. The other initial-exec types stay, and their GOT entries hold
// the constant.
static bool can_relax_ie_to_le(RelocSite site) {
  const u8 *field = field_at(site);
  if (site.reloc->r_type != R_386_TLS_IE || !site.reloc->r_offset)
    return false;
  return field[-1] == MOV_TO_EAX ||
         (site.reloc->r_offset >= 2 && (field[-1] & 0xc7) == MODRM_ABSOLUTE &&
          (field[-2] == MOV || field[-2] == ADD));
}

static bool relaxes_ie_to_le(RelocSite site, TlsModel model) {
  return model == TLS_LOCAL_EXEC && can_relax_ie_to_le(site);
}

static i64 offset_into_variable(RelocSite site) { return site.reloc->r_addend; }

// Lets the generic code for absolute addresses treat a GOT entry's address like a symbol's.
static Symbol got_entry_as_symbol(u64 address) {
  return (Symbol){address, .kind = SYMBOL_ANCHORED};
}

// Scanning

// R_386_TLS_IE_32 is for code that subtracts from the thread pointer, so its entry is negated.
static u32 scan_tls(Scan *scan, const ElfRela *reloc, RelocKind kind, RelocSymbol sym) {
  static const TlsPatterns patterns = {.match_call = match_tls_call,
                                       .can_relax_ie_to_le = can_relax_ie_to_le,
                                       .is_tlsdesc_lea = is_based_lea,
                                       .offset_into_variable = offset_into_variable};
  if (reloc->r_type == R_386_TLS_IE_32) {
    if (!(sym.symbol.flags & IS_TLS))
      scan_error(scan, reloc, "needs the symbol of a thread-local variable");
    need_got_entry(scan, reloc, sym, NEEDS_NEGATED_TLS_IE, reloc->r_addend);
    return 0;
  }
  if (reloc->r_type == R_386_TLS_IE &&
      !relaxes_ie_to_le(SITE_OF(scan, reloc), best_tls_model(scan->mode, sym.symbol)))
    need_address(scan, reloc, (RelocSymbol){.symbol = got_entry_as_symbol(0)}, ADDRESS_ABS_WORD);
  return scan_x86_tls(scan, reloc, kind, sym, &patterns);
}

static ALWAYS_INLINE u32 scan_arch_reloc(Scan *scan, const ElfRela *reloc, RelocKind kind,
                                         RelocSymbol sym) {
  if (kind != R_RELAX_GOT)
    return scan_tls(scan, reloc, kind, sym);
  RelocSite site = SITE_OF(scan, reloc);
  if (scan->mode.is_pic && has_absolute_operand(site, scan->section))
    scan_error(scan, reloc, "needs the GOT at a fixed address; recompile with -fPIC");
  if (!can_relax_got_load(scan->mode, sym.symbol) || !is_relaxable_got_load(site))
    add_needs(scan, sym, NEEDS_GOT);
  return 0;
}

void i386_scan(Scan *scan) { scan_section(scan, &i386_target.relocs, scan_arch_reloc); }

// Applying

static u32 got_offset(const RelocContext *context, u32 got_index) {
  return got_address(context->link, got_index) - context->addresses->got_base;
}

// A symbol that is defined in this module and cannot be preempted needs no load:
//
//   mov x@GOT(%ebx), %eax   GOT32X   =>   lea x@GOTOFF(%ebx), %eax   GOTOFF
//   call *f@GOT(%ebx)       GOT32X   =>   addr16 call f              PC32
//   jmp *f@GOT(%ebx)        GOT32X   =>   nop; jmp f                 PC32
static void relocate_got_load(const RelocContext *context, const ElfRela *reloc, Symbol symbol) {
  RelocSite site = SITE_OF(context, reloc);
  u8 *field = field_of(context, reloc);
  u64 got = context->addresses->got_base;
  if (!can_relax_got_load(context->mode, symbol) || !is_relaxable_got_load(site)) {
    store32(field, got_entry_address(context, reloc) + reloc->r_addend -
                       (has_absolute_operand(site, context->section) ? 0 : got));
  } else if (field[-2] == MOV) {
    field[-2] = LEA;
    store32(field, symbol.value - got);
    note_new_type(context, reloc, R_386_GOTOFF);
  } else {
    memcpy(field - 2,
           (field[-1] & MODRM_REG) == MODRM_CALL ? (u8[]){0x67, 0xe8} : (u8[]){NOP, 0xe9}, 2);
    store32(field, symbol.value - (context->address + reloc->r_offset + 4));
    note_new_type(context, reloc, R_386_PC32);
  }
}

// Completes a transition to local exec.
static void store_tpoff(const RelocContext *context, const ElfRela *reloc, u8 *field,
                        Symbol symbol) {
  store32(field, x86_tls_offset(context, reloc, R_TLS_LE, symbol));
  note_new_field(context, reloc, field, R_386_TLS_LE, reloc->r_addend);
}

// Completes a transition to initial exec.
static void store_gottpoff(const RelocContext *context, const ElfRela *reloc, u8 *field) {
  store32(field, got_offset(context, got_indexes_for(context, reloc)->tls_ie));
  note_new_field(context, reloc, field, R_386_TLS_GOTIE, 0);
}

// General dynamic to local exec:
//
//   lea x@tlsgd(,%ebx,1), %eax   TLS_GD       =>   mov %gs:0, %eax
//   call ___tls_get_addr@PLT     PLT32             lea x@ntpoff(%eax), %eax      TLS_LE
//
// General dynamic to initial exec:
//
//   lea x@tlsgd(,%ebx,1), %eax   TLS_GD       =>   mov %gs:0, %eax
//   call ___tls_get_addr@PLT     PLT32             add x@gotntpoff(%ebx), %eax   TLS_GOTIE
//
// Local dynamic to local exec, in which relocate_tls_offset() changes the third instruction:
//
//   lea x@tlsldm(%ebx), %eax     TLS_LDM      =>   mov %gs:0, %eax
//   call ___tls_get_addr@PLT     PLT32             nop; nop; nop; nop; nop
//   lea x@dtpoff(%eax), %ecx     TLS_LDO_32        lea x@ntpoff(%eax), %ecx      TLS_LE
//
// Returns 1 if the call, and so its relocation, is gone.
static u32 relocate_tls_call(const RelocContext *context, const ElfRela *reloc, Symbol symbol,
                             TlsModel model) {
  static const u8 load_thread_pointer[] = {0x65, 0xa1, 0, 0, 0, 0}; // mov %gs:0, %eax
  u8 *field = field_of(context, reloc);
  bool is_local_dynamic = reloc->r_type == R_386_TLS_LDM;
  TlsCall call = model == TLS_DYNAMIC ? (TlsCall){0} : match_tls_call(SITE_OF(context, reloc));
  if (!call.size) {
    store32(field, got_offset(context, is_local_dynamic ? context->link->synthetic->got.tls_ld
                                                        : got_indexes_for(context, reloc)->tls_gd));
    return 0;
  }
  u8 base = call.field_offset == 3 ? EBX : field[-1] & 7;
  u8 *next = mempcpy(memset(field - call.field_offset, NOP, call.size), load_thread_pointer,
                     sizeof load_thread_pointer);
  if (is_local_dynamic)
    note_new_type(context, reloc, R_386_NONE);
  else if (model == TLS_LOCAL_EXEC) // lea N(%eax), %eax
    store_tpoff(context, reloc, mempcpy(next, (u8[]){LEA, MODRM_BASE}, 2), symbol);
  else // add N(%base), %eax
    store_gottpoff(context, reloc, mempcpy(next, (u8[]){ADD, MODRM_BASE | base}, 2));
  note_new_type(context, reloc + 1, R_386_NONE);
  return 1;
}

// TLSDESC to initial exec, in which relax_tlsdesc_call() changes the second instruction:
//
//   lea x@tlsdesc(%ebx), %eax   TLS_GOTDESC     =>   mov x@gotntpoff(%ebx), %eax   TLS_GOTIE
//   call *x@tlscall(%eax)       TLS_DESC_CALL        xchg %ax, %ax
//
// TLSDESC to local exec:
//
//   lea x@tlsdesc(%ebx), %eax   TLS_GOTDESC     =>   lea x@ntpoff, %eax            TLS_LE
//   call *x@tlscall(%eax)       TLS_DESC_CALL        xchg %ax, %ax
static void relocate_tlsdesc(const RelocContext *context, const ElfRela *reloc, Symbol symbol,
                             TlsModel model) {
  u8 *field = field_of(context, reloc);
  if (model == TLS_DYNAMIC) {
    store32(field, got_offset(context, got_indexes_for(context, reloc)->tlsdesc));
  } else if (model == TLS_INITIAL_EXEC) {
    field[-2] = MOV;
    store_gottpoff(context, reloc, field);
  } else {
    field[-1] = (field[-1] & MODRM_REG) | MODRM_ABSOLUTE;
    store_tpoff(context, reloc, field, symbol);
  }
}

// Initial exec to local exec. The first form has an opcode of its own, and no ModRM byte.
//
//   mov x@indntpoff, %eax   TLS_IE   =>   mov $x@ntpoff, %eax   TLS_LE
//   mov x@indntpoff, %reg   TLS_IE   =>   mov $x@ntpoff, %reg   TLS_LE
//   add x@indntpoff, %reg   TLS_IE   =>   add $x@ntpoff, %reg   TLS_LE
static void relocate_initial_exec(RelocContext *context, const ElfRela *reloc, Symbol symbol,
                                  TlsModel model) {
  u8 *field = field_of(context, reloc);
  if (relaxes_ie_to_le(SITE_OF(context, reloc), model)) {
    if (field[-1] == MOV_TO_EAX) {
      field[-1] = MOV_IMMEDIATE_TO_EAX;
    } else { // The register moves from ModRM's reg field to its r/m field.
      field[-2] = field[-2] == ADD ? ADD_IMMEDIATE : MOV_IMMEDIATE;
      field[-1] = 0xc0 | (field[-1] & MODRM_REG) >> 3;
    }
    store_tpoff(context, reloc, field, symbol);
    return;
  }
  const GotIndexes *indexes = got_indexes_for(context, reloc);
  // A thread-local symbol has no address in the GOT, so `address` indexes its negated offset.
  u32 got_index = reloc->r_type == R_386_TLS_IE_32 ? indexes->address : indexes->tls_ie;
  store32(field, reloc->r_type == R_386_TLS_IE
                     ? pointer_for(context, reloc,
                                   got_entry_as_symbol(got_address(context->link, got_index)))
                     : got_offset(context, got_index));
}

static void relocate_tls_offset(const RelocContext *context, const ElfRela *reloc, RelocKind kind,
                                Symbol symbol) {
  u64 offset = x86_tls_offset(context, reloc, kind, symbol);
  store32(field_of(context, reloc), reloc->r_type == R_386_TLS_LE_32 ? -offset : offset);
  if (kind == R_DTPOFF && is_tp_relative(context, kind))
    note_new_type(context, reloc, R_386_TLS_LE);
}

static ALWAYS_INLINE u32 apply_arch_reloc(RelocContext *context, const ElfRela *reloc,
                                          RelocType type, Symbol symbol) {
  TlsModel model = best_tls_model(context->mode, symbol);
  switch (type.kind) {
  case R_RELAX_GOT:
    relocate_got_load(context, reloc, symbol);
    return 0;
  case R_TLS_GD:
  case R_TLS_LD:
    return relocate_tls_call(context, reloc, symbol, model);
  case R_TLS_IE:
    relocate_initial_exec(context, reloc, symbol, model);
    return 0;
  case R_TLSDESC:
    relocate_tlsdesc(context, reloc, symbol, model);
    return 0;
  case R_TLSDESC_CALL:
    if (model != TLS_DYNAMIC)
      relax_tlsdesc_call(context, reloc);
    return 0;
  default:
    relocate_tls_offset(context, reloc, type.kind, symbol);
    return 0;
  }
}

void i386_relocate(RelocContext *context) {
  relocate_section(context, &i386_target.relocs, (ArchRelocator){.relocate_own = apply_arch_reloc});
}
