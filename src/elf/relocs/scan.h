// The relocation scan: the first of the two passes over relocations. apply.h is the second.
//
// Some relocations need the linker to make something: a GOT entry, a PLT entry, a copy relocation
// or a dynamic relocation. Those take up space, so they must be counted before any address is
// known. The scan reads each relocation of each live alloc section, checks it, and records what it
// needs in the Liveness. It also marks the section that the relocation refers to: see
// sections/gc.h.
//
// A processor supplies Target.scan, which is a single call of scan_section (scan_loop.h) with the
// processor's RelocTable and an ArchScan function. The loop checks each relocation's bounds, finds
// its symbol, and handles every RelocKind before FIRST_ARCH_RELOC. For the other kinds, the
// ArchScan function must:
//
//   - say what the relocation needs, with need_call, need_got_entry, need_address, need_tls_offset
//     or add_needs;
//   - decide whether the instruction will be relaxed, since a relaxed one may need no GOT entry.
//     The processor's ArchApply function must later decide in the same way, so both should call one
//     predicate, built on references.h and tls.h;
//   - report with scan_error whatever cannot be linked. Applying checks only what depends on
//     addresses, such as range and alignment;
//   - return how many of the following relocations to skip. That is 0, unless relaxing removes
//     their instructions, as it does a call of __tls_get_addr.
//
// It may look only at the bytes and relocations within SLICE_MARGIN of the field: see slices.h.
// Many threads scan at once, so anything that is written to the Liveness is written atomically. For
// a short ArchScan function, see scan_arch_reloc in arch/x86_64/relocs.c.
#pragma once

#include "base/atomic.h"
#include "elf/relocs/references.h"
#include "elf/sections/eh_frame.h"
#include "elf/sections/gc.h"

#include <pthread.h>

// The state of the whole traversal, which all threads share.
typedef struct {
  Liveness *result;
  const Link *link;
  // These two repeat what the Link has, to save the loop a load for each relocation.
  const Symbols *symbols;
  const InputSections *sections;
  // Indexed by the first section with a given name: whether its __start_ or __stop_ symbol has been
  // reached.
  bool *start_stop_reached;
  pthread_mutex_t lock; // Guards the two lists below, and Liveness.ehdr_start_uses.
  UseList undefined;
  UseList start_stop_uses; // References to __start_ and __stop_ symbols, under -z start-stop-gc.
} MarkLive;

typedef struct {
  DynRelocCounts dyn_relocs;
  const ElfRela *faulty; // The first relocation that cannot be linked, or NULL.
  const char *problem;
} ScanResult;

// The state of one thread's scan of one section, one slice or one .eh_frame record.
typedef struct Scan {
  MarkLive *mark;
  OutputMode mode;
  const SymbolView *view;
  const InputSection *section;
  SectionId id;
  const ElfRela *relocs;
  u32 reloc_count;
  u64 end;            // The offset in the section before which every field must end.
  IdList *found;      // The worklist for newly marked sections. NULL without --gc-sections.
  u32 branch_reaches; // For Liveness.branch_reaches.
  ScanResult result;
} Scan;

// The symbol that a relocation refers to.
typedef struct RelocSymbol {
  Symbol symbol;
  SymbolId id;
} RelocSymbol;

// Makes the error "PLACE: relocation TYPE against SYMBOL " and then the pattern. Only a section's
// first is reported.
void scan_error(Scan *scan, const ElfRela *reloc, const char *pattern, ...) PRINTF_LIKE(3) COLD;

// The rare cases of scan_symbol, need_address and need_call, which are kept out of the loop.
bool scan_unusual_symbol(Scan *scan, const ElfRela *reloc, RelocSymbol sym);
void need_unusual_address(Scan *scan, const ElfRela *reloc, RelocSymbol sym, RelocAction action);
void need_absolute_call(Scan *scan, const ElfRela *reloc, RelocSymbol sym, u32 pc_bias) COLD;

// These report a relocation of an unknown type, and one with an addend that it must not have.
void refuse_unknown(Scan *scan, const ElfRela *reloc) COLD;
void refuse_addend(Scan *scan, const ElfRela *reloc) COLD;

// Takes the place of Target.scan under -r. Relocations are then copied and not applied, so the scan
// only checks them and marks sections.
void scan_references(Scan *scan);

static ALWAYS_INLINE void mark_section_live(const MarkLive *mark, SectionId id, IdList *found) {
  if (set_once(&mark->result->live[id])) {
    prefetch(&mark->sections->all[id]);
    PUSH(found, id);
  }
}

// Checks a relocation whose field has `width` bytes, finds its symbol, and marks the symbol's
// section live. Returns false if the relocation is to be skipped, which usually means an error.
static ALWAYS_INLINE bool scan_symbol(Scan *scan, const ElfRela *reloc, u32 width,
                                      RelocSymbol *sym) {
  const SymbolView *view = scan->view;
  u32 index = reloc->r_sym;
  if (UNLIKELY(index >= view->table.count || !fits(reloc->r_offset, width, scan->end))) {
    scan_error(scan, reloc,
               index >= view->table.count ? "has no symbol" : "lies outside its section");
    return false;
  }
  sym->id = id_in(view, index);
  sym->symbol = symbol_by_index(scan->mark->symbols, view, index);
  if (sym->symbol.kind == SYMBOL_IN_SECTION) {
    if (scan->found)
      mark_section_live(scan->mark, sym->symbol.section, scan->found);
    return true;
  }
  return sym->symbol.kind == SYMBOL_IMPORTED || scan_unusual_symbol(scan, reloc, *sym);
}

static ALWAYS_INLINE void add_needs(const Scan *scan, RelocSymbol sym, u8 needs) {
  ATOMIC_OR(&scan->mark->result->needs[sym.id], needs);
}

// `offset` is how far past the symbol the reference points, and must be 0: the GOT has entries for
// symbols, and none for a symbol plus an offset. The ABIs either forbid such an offset or leave it
// undefined, and other linkers drop it or load from the wrong entry.
static ALWAYS_INLINE void need_got_entry(Scan *scan, const ElfRela *reloc, RelocSymbol sym,
                                         u8 needs, i64 offset) {
  if (UNLIKELY(offset))
    refuse_addend(scan, reloc);
  add_needs(scan, sym, needs);
}

// For a relocation that stores the symbol's address, whether absolute or relative. An ifunc's
// address is that of its PLT entry.
static ALWAYS_INLINE void need_address(Scan *scan, const ElfRela *reloc, RelocSymbol sym,
                                       AddressForm form) {
  bool writable = is_writable(scan->section);
  RelocAction action = action_for(scan->mode, sym.symbol, form, writable);
  if (UNLIKELY(sym.symbol.flags & IS_IFUNC))
    add_needs(scan, sym, NEEDS_PLT | NEEDS_CANONICAL_PLT);
  if (action == ACTION_RELATIVE && goes_in_relr(scan->mode, scan->section, reloc->r_offset))
    PUSH(&scan->mark->result->relr_offsets[scan->id], reloc->r_offset);
  else if (action == ACTION_RELATIVE && writable)
    scan->result.dyn_relocs.relative++;
  else if (action != ACTION_STATIC)
    need_unusual_address(scan, reloc, sym, action);
}

// A call to the symbol itself has the addend -pc_bias.
static ALWAYS_INLINE void need_call(Scan *scan, const ElfRela *reloc, RelocSymbol sym,
                                    u32 pc_bias) {
  Symbol symbol = sym.symbol;
  if (is_called_through_plt(symbol))
    add_needs(scan, sym, NEEDS_PLT);
  else if (is_absolute_callee(scan->mode, symbol))
    need_absolute_call(scan, reloc, sym, pc_bias);
}

// For a branch that may need a thunk however near its destination is.
static ALWAYS_INLINE void may_need_thunk(Scan *scan) { scan->branch_reaches |= MAY_NEED_THUNK; }

static ALWAYS_INLINE void need_size(Scan *scan, const ElfRela *reloc, RelocSymbol sym) {
  if (is_sized_by_loader(scan->mode, sym.symbol, is_writable(scan->section)))
    need_unusual_address(scan, reloc, sym, ACTION_SYMBOLIC);
}
