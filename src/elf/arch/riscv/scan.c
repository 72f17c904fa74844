// What RISC-V's own relocations need.
#include "elf/arch/riscv/riscv.h"
#include "elf/arch/scanning.h"

static ALWAYS_INLINE u32 scan_own(Scan *scan, const ElfReloc *reloc, RelocKind kind,
                                  Referent referent) {
  TlsModel model = best_tls_model(scan->linkage, referent.symbol);
  if (kind == RELOC_BRANCH)
    need_call(scan, referent);
  else if (kind == RELOC_TLS_INDEX)
    need(scan, referent, NEEDS_TLS_INDEX);
  else if (kind == RELOC_TP_SLOT || (kind == RELOC_DESCRIPTOR && model == TLS_INITIAL_EXEC))
    need(scan, referent, NEEDS_TP_OFFSET);
  else if (kind == RELOC_DESCRIPTOR && model == TLS_DYNAMIC)
    need(scan, referent, NEEDS_TLS_DESCRIPTOR);
  else if (kind == RELOC_TP_OFFSET || kind == RELOC_TLS_OFFSET)
    need_tls_offset(scan, reloc, kind, referent);
  else if (kind == RELOC_ARITHMETIC && referent.symbol.kind == SYMBOL_IMPORTED)
    need_address(scan, reloc, referent, FIELD_RELATIVE);
  return 0;
}

void riscv_scan(Scan *scan) { scan_section(scan, &scan->tracer->target->relocs, scan_own); }
