// Scans and applies i386's own relocations.
//
// An instruction here is an opcode, a ModRM byte and the 32-bit field. Position-independent code
// keeps the GOT's address in a register, which ModRM names in its low three bits. Other code has
// no such base, which ModRM says with 00...101, and its field is an address.
#include "elf/arch/i386/i386.h"
#include "elf/arch/relocating.h"
#include "elf/arch/scanning.h"
#include "elf/arch/x86.h"

enum { MOV = 0x8b, LEA = 0x8d, ADD = 0x03, INDIRECT = 0xff, NOP = 0x90 };
enum { NO_BASE = 0x05, HAS_BASE = 0x80, REGISTER_BITS = 0x38, CALLS = 0x10, JUMPS = 0x20, EBX = 3 };

static bool has_base(Site site) {
  return site.reloc->offset >= 2 && (field_at(site)[-1] & 0xc0) == HAS_BASE &&
         (field_at(site)[-1] & 7) != 4;
}

static bool wants_address(Site site, const Section *section) {
  return site.reloc->type == R_386_TLS_IE ||
         (section->flags & SHF_EXECINSTR && site.reloc->offset >= 2 &&
          (field_at(site)[-1] & 0xc7) == NO_BASE && field_at(site)[-2] != LEA);
}

static bool can_skip_got(Site site) {
  if (site.reloc->type != R_386_GOT32X || site.reloc->addend || !has_base(site))
    return false;
  u8 opcode = field_at(site)[-2], operation = field_at(site)[-1] & REGISTER_BITS;
  return opcode == MOV || (opcode == INDIRECT && (operation == CALLS || operation == JUMPS));
}

static bool is_based_lea(Site site) { return has_base(site) && field_at(site)[-2] == LEA; }

static TlsCall match_tls_call(Site site) {
  if (HAS(site, -3, "\x8d\x04\x1d") && HAS(site, 4, "\xe8")) // lea x(,%ebx,1), %eax; call
    return if_whole(site, (TlsCall){3, 12});
  if (!is_based_lea(site))
    return (TlsCall){0};
  if (HAS(site, 4, "\xe8") && site.reloc->type == R_386_TLS_LDM)
    return if_whole(site, (TlsCall){2, 11});
  bool calls = HAS(site, 4, "\xff") || HAS(site, 4, "\x67\xe8") ||
               (HAS(site, 4, "\xe8") && HAS(site, 9, "\x90"));
  return if_whole(site, (TlsCall){2, calls ? 12 : 0});
}

// Never: the load from the GOT stays, and its slot holds the constant.
static bool can_inline_tp_offset(Site site) { return false; }

static ALWAYS_INLINE u32 scan_own(Scan *scan, const ElfReloc *reloc, RelocKind kind,
                                  Referent referent) {
  static const TlsPatterns patterns = {match_tls_call, can_inline_tp_offset, is_based_lea};
  Site site = SITE_OF(scan, reloc);
  if ((kind == RELOC_RELAXABLE_SLOT || reloc->type == R_386_TLS_IE) && scan->linkage.relocatable &&
      wants_address(site, scan->section))
    scan_error(scan, reloc, "needs the GOT at a fixed address; recompile with -fPIC");
  if (kind != RELOC_RELAXABLE_SLOT)
    return scan_x86_tls(scan, reloc, kind, referent, &patterns);
  if (!can_bypass_got(scan->linkage, referent.symbol) || !can_skip_got(site))
    need(scan, referent, NEEDS_GOT);
  return 0;
}

void i386_scan(Scan *scan) { scan_section(scan, &i386_target.relocs, scan_own); }

static u32 slot_offset(const Patch *patch, u32 word) {
  return got_word_address(patch->addresses, word) - patch->addresses->got_base;
}

static void relocate_got_load(const Patch *patch, const ElfReloc *reloc, Symbol symbol) {
  Site site = SITE_OF(patch, reloc);
  u8 *field = field_of(patch, reloc);
  u64 got = patch->addresses->got_base;
  if (!can_bypass_got(patch->linkage, symbol) || !can_skip_got(site)) {
    store32(field, slot_address(patch, reloc) + reloc->addend -
                       (wants_address(site, patch->section) ? 0 : got));
  } else if (field[-2] == MOV) {
    field[-2] = LEA;
    store32(field, symbol.value - got);
  } else {
    memcpy(field - 2, (field[-1] & REGISTER_BITS) == CALLS ? (u8[]){0x67, 0xe8} : (u8[]){NOP, 0xe9},
           2); // addr16 call, or nop; jmp
    store32(field, symbol.value - (patch->address + reloc->offset + 4));
  }
}

static u32 relocate_tls_call(const Patch *patch, const ElfReloc *reloc, Symbol symbol,
                             TlsModel model) {
  static const u8 load_thread_pointer[] = {0x65, 0xa1, 0, 0, 0, 0}; // mov %gs:0, %eax
  u8 *field = field_of(patch, reloc);
  bool is_module = reloc->type == R_386_TLS_LDM;
  TlsCall call = model == TLS_DYNAMIC ? (TlsCall){0} : match_tls_call(SITE_OF(patch, reloc));
  if (!call.size) {
    store32(field, slot_offset(patch, is_module ? patch->addresses->tables->got.tls_module
                                                : slots_for(patch, reloc)->tls_index));
    return 0;
  }
  u8 base = call.before == 3 ? EBX : field[-1] & 7;
  u8 *next = mempcpy(memset(field - call.before, NOP, call.size), load_thread_pointer,
                     sizeof load_thread_pointer);
  if (!is_module && model == TLS_LOCAL_EXEC) // lea N(%eax), %eax
    store32(mempcpy(next, (u8[]){LEA, HAS_BASE}, 2),
            x86_tls_offset(patch, reloc, RELOC_TP_OFFSET, symbol));
  else if (!is_module) // add N(%base), %eax
    store32(mempcpy(next, (u8[]){ADD, HAS_BASE | base}, 2),
            slot_offset(patch, slots_for(patch, reloc)->tp_offset));
  return 1;
}

static void relocate_descriptor(const Patch *patch, const ElfReloc *reloc, Symbol symbol,
                                TlsModel model) {
  u8 *field = field_of(patch, reloc);
  if (model == TLS_DYNAMIC) {
    store32(field, slot_offset(patch, slots_for(patch, reloc)->tls_descriptor));
  } else if (model == TLS_INITIAL_EXEC) {
    field[-2] = MOV;
    store32(field, slot_offset(patch, slots_for(patch, reloc)->tp_offset));
  } else {
    field[-1] = (field[-1] & REGISTER_BITS) | NO_BASE;
    store32(field, x86_tls_offset(patch, reloc, RELOC_TP_OFFSET, symbol));
  }
}

static ALWAYS_INLINE u32 relocate_own(Patch *patch, const ElfReloc *reloc, RelocType type,
                                      Symbol symbol) {
  TlsModel model = best_tls_model(patch->linkage, symbol);
  u8 *field = field_of(patch, reloc);
  switch (type.kind) {
  case RELOC_RELAXABLE_SLOT:
    relocate_got_load(patch, reloc, symbol);
    return 0;
  case RELOC_TLS_INDEX:
  case RELOC_TLS_MODULE:
    return relocate_tls_call(patch, reloc, symbol, model);
  case RELOC_TP_SLOT:
    store32(field, slot_offset(patch, slots_for(patch, reloc)->tp_offset) +
                       (reloc->type == R_386_TLS_IE ? patch->addresses->got_base : 0));
    return 0;
  case RELOC_DESCRIPTOR:
    relocate_descriptor(patch, reloc, symbol, model);
    return 0;
  case RELOC_DESCRIPTOR_CALL:
    if (model != TLS_DYNAMIC)
      drop_descriptor_call(field);
    return 0;
  default: {
    u64 offset = x86_tls_offset(patch, reloc, type.kind, symbol);
    store32(field, reloc->type == R_386_TLS_LE_32 ? -offset : offset);
    return 0;
  }
  }
}

void i386_relocate(Patch *patch) {
  relocate_section(patch, &i386_target.relocs, NULL, relocate_own);
}
