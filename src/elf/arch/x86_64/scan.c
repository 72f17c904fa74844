// What each x86-64 relocation needs. relocate.c has a case to match each one here.
#include "elf/live/scan.h"

#include "elf/arch/x86_64/relax.h"

static Site site_of(const Scan *scan, const ElfReloc *reloc) {
  return (Site){scan->section->data, scan->end, reloc, scan->relocs + scan->reloc_count};
}

static void refuse_sequence(Scan *scan, const ElfReloc *reloc) {
  scan_error(scan, reloc, "is not in the instructions that the ABI prescribes for it");
}

// Returns how many of the following relocations this one has made needless.
static u32 scan_tls_call(Scan *scan, const ElfReloc *reloc, Referent referent, TlsModel model) {
  bool is_module = reloc->type == R_X86_64_TLSLD;
  if (model != TLS_DYNAMIC && match_tls_call(site_of(scan, reloc)).size) {
    if (!is_module && model == TLS_INITIAL_EXEC)
      need(scan, referent, NEEDS_TP_OFFSET);
    return 1;
  }
  if (!is_module)
    need(scan, referent, NEEDS_TLS_INDEX);
  else if (model == TLS_DYNAMIC)
    POKE(&scan->tracer->result->needs_tls_module, true);
  else // the offsets that are added to its result will count from the thread pointer
    refuse_sequence(scan, reloc);
  return 0;
}

static u32 scan_tls(Scan *scan, const ElfReloc *reloc, RelocKind kind, Referent referent) {
  Site site = site_of(scan, reloc);
  TlsModel model = best_tls_model(scan->linkage, referent.symbol);
  switch (kind) {
  case RELOC_TLS_INDEX:
  case RELOC_TLS_MODULE:
    return scan_tls_call(scan, reloc, referent, model);
  case RELOC_TP_SLOT:
    if (model != TLS_LOCAL_EXEC || !can_inline_tp_offset(site))
      need(scan, referent, NEEDS_TP_OFFSET);
    return 0;
  case RELOC_DESCRIPTOR:
    if (model != TLS_LOCAL_EXEC)
      need(scan, referent, model == TLS_DYNAMIC ? NEEDS_TLS_DESCRIPTOR : NEEDS_TP_OFFSET);
    if (model != TLS_DYNAMIC && !is_descriptor_load(site))
      refuse_sequence(scan, reloc);
    return 0;
  case RELOC_DESCRIPTOR_CALL:
    if (model != TLS_DYNAMIC && !is_descriptor_call(site))
      refuse_sequence(scan, reloc);
    return 0;
  default:
    if (kind == RELOC_TP_OFFSET && model == TLS_DYNAMIC)
      scan_error(scan, reloc, "cannot be used in a shared library; recompile with -fPIC");
    else if (referent.symbol.kind == SYMBOL_IMPORTED)
      scan_error(scan, reloc, "cannot reach a shared library's variable; recompile with -fPIC");
    return 0;
  }
}

// C does not check that all the declarations of a variable agree about `__thread`.
static bool check_tls_use(Scan *scan, const ElfReloc *reloc, RelocKind kind, Referent referent) {
  Symbol symbol = referent.symbol;
  if (kind == RELOC_NONE || kind == RELOC_SIZE || symbol.kind == SYMBOL_UNDEFINED ||
      symbol.flags & IS_SECTION || !reloc->symbol)
    return true;
  const Resolution *resolution = scan->tracer->symbols->resolution;
  UnitId definer = referent.id < resolution->symbol_limit ? resolution->bindings[referent.id].unit
                                                          : scan->section->unit;
  scan_error(scan, reloc, "is for %s variable, but %s defines %s one",
             kind >= RELOC_TLS_INDEX ? "a thread-local" : "an ordinary",
             file_name(resolution->units[definer].file),
             kind >= RELOC_TLS_INDEX ? "an ordinary" : "a thread-local");
  return false;
}

void x86_64_scan(Scan *scan) {
  for (const ElfReloc *reloc = scan->relocs, *end = reloc + scan->reloc_count; reloc < end;
       reloc++) {
    RelocType type = type_of_reloc(reloc);
    Referent referent;
    if (!follow(scan, reloc, type.width, &referent))
      continue;
    if (UNLIKELY((type.kind >= RELOC_TLS_INDEX) != !!(referent.symbol.flags & IS_TLS)) &&
        !check_tls_use(scan, reloc, type.kind, referent))
      continue;
    switch ((RelocKind)type.kind) {
    case RELOC_UNKNOWN:
      scan_error(scan, reloc, "is not one that an object may have");
      break;
    case RELOC_NONE:
    case RELOC_GOT_BASE:
    case RELOC_SIZE:
      break;
    case RELOC_POINTER:
      need_address(scan, reloc, referent, FIELD_POINTER);
      break;
    case RELOC_ABSOLUTE:
      need_address(scan, reloc, referent, FIELD_NARROW);
      break;
    case RELOC_RELATIVE:
    case RELOC_FROM_GOT:
      need_address(scan, reloc, referent, FIELD_RELATIVE);
      break;
    case RELOC_CALL:
    case RELOC_CALL_FROM_GOT:
      need_call(scan, referent);
      break;
    case RELOC_RELAXABLE_SLOT:
      if (!can_bypass_got(scan->linkage, referent.symbol) || !can_skip_got(site_of(scan, reloc)))
        need(scan, referent, NEEDS_GOT);
      break;
    case RELOC_SLOT:
    case RELOC_SLOT_OFFSET:
      need(scan, referent, NEEDS_GOT);
      break;
    default:
      reloc += scan_tls(scan, reloc, type.kind, referent);
    }
  }
}
