// Garbage collection (GC) of sections, which --gc-sections asks for, and the relocation scan.
//
// A program uses only part of the code in its objects. The linker cannot look inside a section, but
// it can leave a whole one out, and -ffunction-sections and -fdata-sections give every function and
// variable a section of its own. The sections form a graph whose edges are relocations. GC marks as
// *live* every section that can be reached from a set of *roots*, and the output omits the rest.
//
//   int count;                                    .text._start       .text.unused
//   int limit = 9;                                      |             |        |
//   int used(void) { return count; }                    v             |        v
//   int unused(void) { return limit + used(); }    .text.used <-------+   .data.limit
//   void _start(void) { used(); }                       |
//                                                       v
//                                                  .bss.count
//
// The entry point makes .text._start a root, so the left column is live. Nothing live leads to
// .text.unused, so it is removed, and so is .data.limit, although a relocation refers to that.
//
// The roots are the sections that something other than a relocation uses:
//
//   - those that define the entry point, an exported symbol, or one that -u or a script names;
//   - those that the runtime finds by their type: .init_array, .fini_array and notes;
//   - those that have SHF_GNU_RETAIN, or that a script matches with KEEP.
//
// Relocations are most of the edges, with these additions and exceptions:
//
//   - The sections of a group are live together, as are an SHF_LINK_ORDER section and the section
//     that it describes.
//   - A reference to __start_NAME or __stop_NAME keeps every section called NAME, unless the link
//     has -z start-stop-gc.
//   - .eh_frame refers to every function, so its relocations would keep them all. Instead each FDE
//     counts as part of its function, which thereby keeps its exception table and personality
//     routine. See eh_frame.h.
//   - Debug information is kept, but keeps nothing else. Its references to removed sections get a
//     tombstone value. See relocs/non_alloc.c.
//
// reachability.h has these rules as code. GNU ld's manual gives its own under --gc-sections.
//
// Marking is fused with the relocation scan. Before layout, a linker must read every relocation to
// learn which symbols need GOT entries, PLT entries and dynamic relocations (see relocs/scan.h).
// Marking reads the same relocations and looks up the same symbols, so weld does both in one
// parallel traversal, and reads them once. It follows that a dead section is never scanned: it adds
// nothing to the GOT, and its undefined symbols are not errors. Without --gc-sections, every
// section is live and only the scan remains.
#pragma once

#include "elf/sections/definitions.h"

// A relocation against a symbol that is undefined, or that may turn out to be.
typedef struct {
  SymbolId symbol;
  SectionId section;
  u64 offset;
} UndefinedUse;

typedef VEC(UndefinedUse) UseList;

// What the output must have for a symbol, because of the relocations that refer to it.
enum {
  NEEDS_GOT = 1 << 0,
  NEEDS_PLT = 1 << 1,
  NEEDS_CANONICAL_PLT = 1 << 2, // The PLT entry is the function's address in every module.
  NEEDS_COPY = 1 << 3,          // A copy relocation.
  NEEDS_TLS_IE = 1 << 4,        // This and the next two are GOT entries: see relocs/tls.h.
  NEEDS_TLS_GD = 1 << 5,
  NEEDS_TLSDESC = 1 << 6,
  NEEDS_DYNSYM = 1 << 7, // An input section has a symbolic dynamic relocation against the symbol.
  // i386 has a form of initial exec whose GOT entry holds the offset negated. A thread-local symbol
  // has no use for an ordinary GOT entry, so the two share a bit.
  NEEDS_NEGATED_TLS_IE = NEEDS_GOT,
};

// How many entries of each kind one section has in .rela.dyn.
typedef struct {
  u32 relative, symbolic;
} DynRelocCounts;

// The reach of a branch that may need a thunk at any distance.
enum { MAY_NEED_THUNK = 1 };

// Which sections are live, and what their relocations need.
typedef struct Liveness {
  bool *live;                 // Indexed by SectionId.
  DynRelocCounts *dyn_relocs; // Indexed by SectionId.
  // Indexed by SectionId: the offsets of the relative relocations that go in .relr.dyn. The array
  // is NULL unless OutputMode.has_relr is set.
  IdList *relr_offsets;
  u8 *needs;               // Indexed by SymbolId, local symbols included: the NEEDS_ bits.
  UseList ehdr_start_uses; // __ehdr_start turns out undefined if no segment maps the ELF header.
  bool needs_tls_ld;       // Some code needs the module's local dynamic GOT entries.
  // Some branch goes to a symbol outside the code sections, such as an absolute address, and so may
  // need a thunk however small the code is.
  bool branches_out_of_code;
  // Indexed by SectionId, for a processor whose branches differ in reach: the OR of the reaches of
  // the section's branches, which are powers of two, and of MAY_NEED_THUNK.
  u32 *branch_reaches;
  bool has_text_relocations, has_relr;
} Liveness;

// Also reports undefined symbols, and relocations that the output cannot satisfy.
const Liveness *mark_live_and_scan(const Link *link);
