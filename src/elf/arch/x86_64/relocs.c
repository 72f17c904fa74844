// Scanning and applying x86-64's relocations.
//
// The generic loops handle every type that is a plain formula. This file adds the types that may
// rewrite an instruction, and picks the rewrite; relax.h shows each one. The scan must request
// exactly the table entries that applying then uses, so both call the same predicates.
#include "elf/arch/x86_64/relax.h"
#include "elf/arch/x86_64/x86_64.h"
#include "elf/relocs/apply_loop.h"
#include "elf/relocs/scan_loop.h"

// Scanning

static ALWAYS_INLINE u32 scan_arch_reloc(Scan *scan, const ElfRela *reloc, RelocKind kind,
                                         RelocSymbol sym) {
  static const TlsPatterns patterns = {.match_call = match_tls_call,
                                       .can_relax_ie_to_le = can_relax_ie_to_le,
                                       .is_tlsdesc_lea = is_tlsdesc_lea,
                                       .offset_into_variable = offset_into_variable};
  if (kind != R_RELAX_GOT)
    return scan_x86_tls(scan, reloc, kind, sym, &patterns);
  if (!can_relax_got_load(scan->mode, sym.symbol) || !is_relaxable_got_load(SITE_OF(scan, reloc)))
    add_needs(scan, sym, NEEDS_GOT);
  return 0;
}

void x86_64_scan(Scan *scan) { scan_section(scan, &x86_64_target.relocs, scan_arch_reloc); }

// Applying

static const RelocType signed_word32 = {.width = 4, .range = RANGE_SIGNED};

// Stores a %rip-relative reference to a GOT entry. A rewrite may have moved `field`.
static void store_got_pcrel(const RelocContext *context, const ElfRela *reloc, u8 *field,
                            u32 got_index) {
  u64 place = context->address + reloc->r_offset + (field - field_of(context, reloc));
  store_field(context, reloc, signed_word32, field,
              got_address(context->link, got_index) + reloc->r_addend - place);
}

// Completes a transition to local exec. The old field was relative to %rip and the new one is not,
// so the -4 in the addend must be undone.
static void store_tpoff(const RelocContext *context, const ElfRela *reloc, u8 *field,
                        Symbol symbol) {
  store_field(context, reloc, signed_word32, field,
              symbol.value + reloc->r_addend + 4 - context->addresses->tp);
  note_new_field(context, reloc, field, R_X86_64_TPOFF32, (i64)((u64)reloc->r_addend + 4));
}

// Completes a transition to initial exec.
static void store_gottpoff(const RelocContext *context, const ElfRela *reloc, u8 *field) {
  store_got_pcrel(context, reloc, field, got_indexes_for(context, reloc)->tls_ie);
  note_new_field(context, reloc, field,
                 reloc->r_type == R_X86_64_CODE_4_GOTPC32_TLSDESC ? R_X86_64_CODE_4_GOTTPOFF
                                                                  : R_X86_64_GOTTPOFF,
                 reloc->r_addend);
}

// General dynamic and local dynamic. Returns 1 if the call, and so its relocation, is gone.
static u32 relocate_tls_call(const RelocContext *context, const ElfRela *reloc, Symbol symbol,
                             TlsModel model) {
  u8 *field = field_of(context, reloc);
  bool is_local_dynamic = reloc->r_type == R_X86_64_TLSLD;
  TlsCall call = model == TLS_DYNAMIC ? (TlsCall){0} : match_tls_call(SITE_OF(context, reloc));
  if (!call.size) {
    store_got_pcrel(context, reloc, field,
                    is_local_dynamic ? context->link->synthetic->got.tls_ld
                                     : got_indexes_for(context, reloc)->tls_gd);
    return 0;
  }
  if (is_local_dynamic) {
    relax_ld_to_le(field, call);
    note_new_type(context, reloc, R_X86_64_NONE);
  } else if (model == TLS_LOCAL_EXEC) {
    store_tpoff(context, reloc, relax_gd_to_le(field, call), symbol);
  } else {
    store_gottpoff(context, reloc, relax_gd_to_ie(field, call));
  }
  note_new_type(context, reloc + 1, R_X86_64_NONE);
  return 1;
}

// Initial exec, and the first instruction of a TLSDESC sequence.
static void relocate_tls_load(const RelocContext *context, const ElfRela *reloc, bool is_tlsdesc,
                              Symbol symbol, TlsModel model) {
  u8 *field = field_of(context, reloc);
  if (model == TLS_LOCAL_EXEC && (is_tlsdesc || can_relax_ie_to_le(SITE_OF(context, reloc)))) {
    relax_load_to_le(field, reloc);
    store_tpoff(context, reloc, field, symbol);
  } else if (is_tlsdesc && model == TLS_DYNAMIC) {
    store_got_pcrel(context, reloc, field, got_indexes_for(context, reloc)->tlsdesc);
  } else if (is_tlsdesc) {
    relax_tlsdesc_to_ie(field);
    store_gottpoff(context, reloc, field);
  } else {
    store_got_pcrel(context, reloc, field, got_indexes_for(context, reloc)->tls_ie);
  }
}

static void relocate_tls_offset(const RelocContext *context, const ElfRela *reloc, RelocType type,
                                Symbol symbol) {
  store_field(context, reloc, type, field_of(context, reloc),
              x86_tls_offset(context, reloc, type.kind, symbol));
  if (is_tp_relative(context, type.kind))
    note_new_type(context, reloc, type.width == 8 ? R_X86_64_TPOFF64 : R_X86_64_TPOFF32);
}

static u32 relocate_tls(const RelocContext *context, const ElfRela *reloc, RelocType type,
                        Symbol symbol) {
  TlsModel model = best_tls_model(context->mode, symbol);
  if (type.kind == R_TLS_GD || type.kind == R_TLS_LD)
    return relocate_tls_call(context, reloc, symbol, model);
  if (type.kind == R_TLS_IE || type.kind == R_TLSDESC)
    relocate_tls_load(context, reloc, type.kind == R_TLSDESC, symbol, model);
  else if (type.kind != R_TLSDESC_CALL)
    relocate_tls_offset(context, reloc, type, symbol);
  else if (model != TLS_DYNAMIC)
    relax_tlsdesc_call(context, reloc);
  return 0;
}

static bool has_got_entry(const RelocContext *context, const ElfRela *reloc) {
  return got_needs(context->link)[id_of(context, reloc)] & NEEDS_GOT;
}

static ALWAYS_INLINE u32 apply_arch_reloc(RelocContext *context, const ElfRela *reloc,
                                          RelocType type, Symbol symbol) {
  if (type.kind != R_RELAX_GOT)
    return relocate_tls(context, reloc, type, symbol);
  u8 *field = field_of(context, reloc);
  // If the symbol is out of range and has no GOT entry, store_field() reports the overflow.
  if (can_relax_got_load(context->mode, symbol) && is_relaxable_got_load(SITE_OF(context, reloc)) &&
      LIKELY(is_within_pc32_range(context, reloc, symbol) || !has_got_entry(context, reloc))) {
    relax_got_load(field);
    note_new_type(context, reloc, R_X86_64_PC32);
  } else {
    symbol.value = got_entry_address(context, reloc);
  }
  store_field(context, reloc, signed_word32, field,
              symbol.value + reloc->r_addend - (context->address + reloc->r_offset));
  return 0;
}

void x86_64_relocate(RelocContext *context) {
  relocate_section(context, &x86_64_target.relocs,
                   (ArchRelocator){.relocate_own = apply_arch_reloc});
}
