// The GOT (global offset table), .got: the words from which code loads values that only the dynamic
// loader knows. See "Global Offset Table" in the gABI's chapter 5, and in each psABI.
//
// A shared library's code is mapped once and shared by every process that uses it, so the loader
// must not write addresses into it. Position-independent code therefore keeps each such address in
// a GOT entry. The GOT is private to the process and at a fixed distance from the code. In a
// library, `int counter; int get(void) { return counter; }` becomes:
//
//   1000  mov 0x2ff1(%rip), %rax      Loads the GOT entry at 0x3ff8, which holds &counter.
//   1007  mov (%rax), %eax
//   1009  ret
//
//   3ff8  R_X86_64_GLOB_DAT  counter  A dynamic relocation has the loader fill the entry in.
//
// The compiler only asks for "the GOT entry of counter", with a relocation such as
// R_X86_64_GOTPCREL. The linker makes one entry however many instructions ask, and chooses its
// dynamic relocation by what is still unknown at link time:
//
//   The symbol is                         Relocation  The loader stores
//   preemptible                           GLOB_DAT    the address that it finds by name
//   an ifunc (see plt.h)                  IRELATIVE   what the ifunc's resolver returns
//   in a position-independent output      RELATIVE    the load address plus the addend
//   at a fixed address                    none        nothing; the linker has stored the address
//
// A symbol is *preemptible* if the loader may bind it to a definition in another module. That is
// true of `counter` even though the library defines it, since the executable may define it too.
// With -Bsymbolic it is not preemptible, and a GOT entry for it gets `R_X86_64_RELATIVE 0x4018`.
// Often the load can then be rewritten to compute the address, and no entry is needed.
//
// Thread-local variables have entries of other kinds, one for each access model that the code uses.
// relocs/tls.h teaches the models. Here too a value that the linker knows needs no relocation.
//
//   Model            Words  Contents                                  Relocations
//   initial exec     1      the offset from the thread pointer        TPOFF
//   general dynamic  2      a module id, and an offset in its block   DTPMOD, DTPOFF
//   local dynamic    2      this module's id, and 0; one per output   DTPMOD
//   TLS descriptor   2      a function and its argument               TLSDESC
//
// The words that PLT entries jump through are in a separate section, .got.plt, which plt.h covers.
#pragma once

#include "elf/sections/gc.h"
#include "elf/synthetic/plt.h"

// What the linker computes for an entry: its contents, or the addend of its dynamic relocation.
typedef enum {
  GOT_ZERO,
  GOT_ONE, // The TLS module id of an executable.
  GOT_ADDRESS,
  GOT_RESOLVER,           // The address of an ifunc's resolver.
  GOT_TLS_OFFSET,         // The offset from the start of the module's TLS block.
  GOT_DTPOFF,             // The offset that __tls_get_addr takes, which some psABIs bias.
  GOT_TPOFF,              // The offset from the thread pointer.
  GOT_NEGATED_TLS_OFFSET, // Some of i386's code sequences subtract the entry.
  GOT_NEGATED_TPOFF,
  GOT_DYNAMIC_SECTION, // The address of .dynamic.
} GotValue;

// Where an entry's dynamic relocation goes. The first two are the parts of .rela.dyn (rela_dyn.h).
// The third is .rela.iplt, which the loader processes last because it runs the ifuncs' resolvers.
typedef enum { RELOCS_RELATIVE, RELOCS_SYMBOLIC, RELOCS_IRELATIVE, RELOC_LIST_COUNT } RelocList;

// One word of .got.
typedef struct {
  SymbolId symbol;
  u32 reloc_type;    // 0 if the entry has no ElfRela.
  u32 reloc_index;   // The position among the GOT's relocations in `list`.
  u8 list;           // A RelocList.
  u8 value;          // A GotValue.
  bool names_symbol; // The relocation refers to `symbol`, rather than to symbol 0.
  bool is_relr;      // The entry is relocated through .relr.dyn.
} GotEntry;

// The numbers of one symbol's GOT entries and of its PLT entry. A field has a meaning only if the
// symbol has the matching NEEDS_ bit.
typedef struct {
  SymbolId symbol;
  u32 address; // On i386, a TLS symbol keeps its negated offset here.
  u32 tls_ie, tls_gd, tlsdesc;
  u32 plt;
} GotIndexes;

typedef struct {
  u32 entries;
  u32 relocs[RELOC_LIST_COUNT];
} GotCounts;

typedef struct Got {
  GotIndexes *indexes; // One for each symbol that has a GOT or PLT entry.
  u32 *index_numbers;  // Indexed by SymbolId: a position in `indexes`.
  GotEntry *entries;
  GotCounts counts;
  u32 tls_ld;     // The first of the two entries for local-dynamic TLS.
  PltEntries plt; // PLT entries are numbered in the same pass over the symbols.
  bool uses_static_tls, has_tls_descriptors, has_relr;
} Got;

Got plan_got(const Link *link);
void size_got(Extent *extents, const Got *got, const ElfClass *class);
// Writes .got, and its entries' dynamic relocations.
void write_got(const struct Image *image);

// Indexed by SymbolId: the NEEDS_ bits from which the GOT is planned.
static inline const u8 *got_needs(const Link *link) {
  return link->far_got_needs ? link->far_got_needs : link->liveness->needs;
}

// Whether any relocation goes in .relr.dyn.
static inline bool uses_relr(const Liveness *liveness, const Got *got) {
  return liveness->has_relr || got->has_relr;
}

static inline const GotIndexes *got_indexes_of(const Got *got, SymbolId id) {
  return &got->indexes[got->index_numbers[id]];
}

// Whether the linker defines _GLOBAL_OFFSET_TABLE_, which it does if some input refers to it.
static inline bool defines_got_symbol(const Symbols *symbols) {
  return symbols->globals[find_symbol(symbols->resolution, text_of("_GLOBAL_OFFSET_TABLE_"))]
             .kind == SYMBOL_ANCHORED;
}
