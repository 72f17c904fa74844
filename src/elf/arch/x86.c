// In an executable, the general ways to reach a thread-local variable are rewritten to faster ones.
#include "elf/arch/x86.h"

PropertyRule x86_property_rule(u32 type) {
  if (type >= 0xc0000002 && type <= 0xc0007fff)
    return PROPERTY_AND;
  if (type >= 0xc0008000 && type <= 0xc000ffff)
    return PROPERTY_OR;
  return type >= 0xc0010000 && type <= 0xc0017fff ? PROPERTY_OR_AND : PROPERTY_DROPPED;
}

// An operand's ModRM byte, which comes just before any other such field, is never one of these.
bool x86_is_branch(RelocKind kind, const u8 *code, const ElfReloc *reloc) {
  u8 last = reloc->offset > 0 ? code[reloc->offset - 1] : 0,
     before = reloc->offset > 1 ? code[reloc->offset - 2] : 0;
  if (kind == RELOC_RELAXABLE_SLOT)
    return before == 0xff && ((last & 0x38) == 0x10 || (last & 0x38) == 0x20);
  return (kind == RELOC_CALL || kind == RELOC_RELATIVE || kind == RELOC_DISTANCE) &&
         (last == 0xe8 || last == 0xe9 || (before == 0x0f && (last & 0xf0) == 0x80));
}

TlsCall if_whole(Site site, TlsCall call) {
  u64 start = site.reloc->offset - call.before;
  bool is_whole = site.reloc + 1 < site.relocs_end && site.reloc[1].offset - start < call.size &&
                  fits(start, call.size, site.end);
  return is_whole ? call : (TlsCall){0};
}

static u32 scan_call(Scan *scan, const ElfReloc *reloc, bool is_module, Referent referent,
                     const TlsPatterns *patterns) {
  TlsModel model = best_tls_model(scan->linkage, referent.symbol);
  i64 offset = patterns->offset_into_variable(SITE_OF(scan, reloc));
  if (model != TLS_DYNAMIC && patterns->match_call(SITE_OF(scan, reloc)).size) {
    if (!is_module && model == TLS_INITIAL_EXEC)
      need_slot(scan, reloc, referent, NEEDS_TP_OFFSET, offset);
    return 1;
  }
  if (!is_module)
    need_slot(scan, reloc, referent, NEEDS_TLS_INDEX, offset);
  else if (offset)
    refuse_addend(scan, reloc);
  else if (model == TLS_DYNAMIC)
    POKE(&scan->tracer->result->needs_tls_module, true);
  else // the offsets that are added to its result will count from the thread pointer
    refuse_sequence(scan, reloc);
  return 0;
}

u32 scan_x86_tls(Scan *scan, const ElfReloc *reloc, RelocKind kind, Referent referent,
                 const TlsPatterns *patterns) {
  Site site = SITE_OF(scan, reloc);
  TlsModel model = best_tls_model(scan->linkage, referent.symbol);
  switch (kind) {
  case RELOC_TLS_INDEX:
  case RELOC_TLS_MODULE:
    return scan_call(scan, reloc, kind == RELOC_TLS_MODULE, referent, patterns);
  case RELOC_TP_SLOT:
    if (model != TLS_LOCAL_EXEC || !patterns->can_inline_tp_offset(site))
      need_slot(scan, reloc, referent, NEEDS_TP_OFFSET, patterns->offset_into_variable(site));
    return 0;
  case RELOC_DESCRIPTOR:
    if (model != TLS_LOCAL_EXEC)
      need_slot(scan, reloc, referent,
                model == TLS_DYNAMIC ? NEEDS_TLS_DESCRIPTOR : NEEDS_TP_OFFSET,
                patterns->offset_into_variable(site));
    if (model != TLS_DYNAMIC && !patterns->is_descriptor_load(site))
      refuse_sequence(scan, reloc);
    return 0;
  case RELOC_DESCRIPTOR_CALL:
    if (model != TLS_DYNAMIC && !HAS(site, 0, "\xff\x10")) // call *(%rax)
      refuse_sequence(scan, reloc);
    return 0;
  default:
    need_tls_offset(scan, reloc, kind, referent);
    return 0;
  }
}

u64 x86_tls_offset(const Patch *patch, const ElfReloc *reloc, RelocKind kind, Symbol symbol) {
  return symbol.value + reloc->addend -
         (counts_from_pointer(patch, kind) ? patch->addresses->thread_pointer
                                           : patch->addresses->tls_start);
}
