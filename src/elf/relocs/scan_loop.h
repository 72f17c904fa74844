// The loop of the relocation scan, which scan.h explains. It is inlined into each processor's
// Target.scan, so that the processor's ArchScan function is inlined in turn.
#pragma once

#include "elf/relocs/scan.h"

// Scans a relocation whose kind is FIRST_ARCH_RELOC or later. Returns how many of the following
// relocations to skip.
typedef u32 ArchScan(Scan *scan, const ElfRela *reloc, RelocKind kind, RelocSymbol sym);

static ALWAYS_INLINE void scan_generic(Scan *scan, const ElfRela *reloc, RelocType type,
                                       RelocSymbol sym) {
  switch (type.kind) {
  case R_UNKNOWN:
    refuse_unknown(scan, reloc);
    break;
  case R_ABS_WORD:
    need_address(scan, reloc, sym, ADDRESS_ABS_WORD);
    break;
  case R_ABS:
    need_address(scan, reloc, sym, ADDRESS_ABS);
    break;
  case R_PC:
  case R_GOTREL:
  case R_SEGMENT_REL:
    need_address(scan, reloc, sym, ADDRESS_PC);
    break;
  case R_PC_DYNAMIC:
    need_address(scan, reloc, sym, ADDRESS_PC_DYNAMIC);
    break;
  case R_PLT_PC:
  case R_PLT_GOTREL:
    need_call(scan, reloc, sym, 0);
    break;
  case R_GOT_PC:
  case R_GOT_OFF:
    // In a field of whole bytes, as on x86, the addend is added to the GOT entry's address. In an
    // instruction's bit field, it would be added to the symbol's.
    need_got_entry(scan, reloc, sym, NEEDS_GOT, type.form ? reloc->r_addend : 0);
    break;
  case R_SIZE:
    need_size(scan, reloc, sym);
    break;
  default:
    break;
  }
}

static ALWAYS_INLINE void scan_section(Scan *scan, const RelocTable *table, ArchScan *scan_own) {
  const RelocTable types = *table;
  for (const ElfRela *reloc = scan->relocs, *end = reloc + scan->reloc_count; reloc < end;
       reloc++) {
    RelocType type = look_up_reloc(&types, reloc->r_type);
    RelocSymbol sym;
    if (!scan_symbol(scan, reloc, type.width, &sym))
      continue;
    if (UNLIKELY((type.kind >= FIRST_TLS_RELOC) != !!(sym.symbol.flags & IS_TLS)) &&
        !check_tls_use(scan, reloc, type.kind, sym))
      continue;
    if (type.kind < FIRST_ARCH_RELOC)
      scan_generic(scan, reloc, type, sym);
    else
      reloc += scan_own(scan, reloc, type.kind, sym);
  }
}
