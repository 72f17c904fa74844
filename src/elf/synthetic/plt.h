// The PLT (procedure linkage table): calls to functions in other modules, lazy binding, and ifuncs.
// See "Procedure Linkage Table" in the gABI's chapter 5, and in each psABI.
//
// A compiler emits a direct `call puts` without knowing where puts is. If it turns out to be in a
// shared library, the linker points the call at a *PLT entry*, which jumps through a word in
// .got.plt, its *slot*. A JUMP_SLOT relocation in .rela.plt tells the loader what belongs there:
//
//   .text      105b  call 1030              puts@plt
//
//   .plt       1020  push 0x2fe2(%rip)      The header pushes the word at 4008,
//              1026  jmp *0x2fe4(%rip)      and jumps through the word at 4010.
//              1030  jmp *0x2fe2(%rip)      The entry for puts jumps through its slot, at 4018.
//              1036  push $0                This is the index of its relocation in .rela.plt.
//              103b  jmp 1020
//
//   .got.plt   4000  0x3e30                 The address of .dynamic.
//              4008  0                      The loader stores its record of this module here,
//              4010  0                      and the address of its binding routine here.
//              4018  0x1036                 The slot for puts.
//
//   .rela.plt  4018  R_X86_64_JUMP_SLOT puts
//
// With *lazy binding*, the loader at first only adds the load address to the slot, which therefore
// points back into the entry. So the first call falls through to 1036, and reaches the loader with
// the module and the relocation's index on the stack. The loader looks puts up, stores its address
// in the slot, and jumps to it. Later calls go from 1030 straight to puts, and a function that is
// never called is never looked up.
//
// -z now sets DF_BIND_NOW, which has the loader fill every slot at start-up. The code is the same,
// but .got.plt can then be made read-only (layout/relro.h).
//
// With x86's indirect branch tracking, the target of an indirect jump must be an `endbr64`. A call
// through a pointer may arrive at an entry's `jmp`, and lazy binding arrives at its `push`. With
// two `endbr64`s the entry would not fit in 16 bytes, so the `jmp` moves to a second section,
// .plt.sec:
//
//   .plt.sec   1050  endbr64; jmp *0x2fbe(%rip)     The slot is still at 4018, but holds 0x1030.
//   .plt       1030  endbr64; push $0; jmp 1020
//
// An *ifunc* (STT_GNU_IFUNC) is a function whose code is chosen at run time, as glibc chooses a
// memcpy for the processor. The symbol's value is a *resolver*, which returns the address to use.
// So calls to an ifunc need a PLT entry even within its own module. If the ifunc is not
// preemptible, the slot has a relocation with no symbol, whose addend is the resolver:
//
//   .rela.iplt  4020  R_X86_64_IRELATIVE 0x1160
//
// In a dynamic output .rela.iplt is the end of .rela.plt. A static executable has no loader, so the
// C library's start-up code applies the relocations from __rela_iplt_start to __rela_iplt_end.
// On Arm, glibc accepts only JUMP_SLOT in .rel.plt, so there they are the end of .rel.dyn instead.
//
// Each target writes its own instructions (Target.write_plt). copy_relocs.h explains the canonical
// PLT entry, which also serves as a function's address. plt_unwind.h covers backtraces from inside
// the PLT, and mark_plt.h a loader that rewrites it.
#pragma once

#include "elf/sections/gc.h"

struct Got;

// The PLT has its entries in this order, and so have .got.plt and the relocations.
typedef enum {
  PLT_IMPORTED, // A preemptible function. Its slot has a JUMP_SLOT relocation.
  // The same, for an ifunc that this output defines. Binding it runs its resolver, which may call
  // through the entries above.
  PLT_PREEMPTIBLE_IFUNC,
  PLT_IFUNC, // Any other ifunc. Its slot has an IRELATIVE relocation.
  // An absolute address, which position-independent code cannot reach with a direct call. Its slot
  // is a constant.
  PLT_ABSOLUTE,
  PLT_KIND_COUNT,
} PltEntryKind;

typedef struct {
  u32 of_kind[PLT_KIND_COUNT];
} PltCounts;

typedef struct {
  PltCounts counts;
  SymbolId *symbols; // Indexed by entry.
} PltEntries;

// Allocates a symbol's entry, and returns its number. `next` counts within each kind. plan_got
// calls this in both of its passes: in the first, `plt` is all zero and only `next` changes.
u32 add_plt_entry(PltEntries *plt, PltCounts *next, const Symbols *symbols, SymbolId id,
                  Symbol symbol);

// Chooses the form of the PLT, and leaves out the headers that nothing would use.
PltShape plan_plt(const Link *link, const struct Got *got);

// These cover .plt, .plt.sec, .got.plt, .rela.plt and .rela.iplt.
void size_plt(Extent *extents, const Link *link, const PltShape *shape, const struct Got *got);
void write_plt(const struct Image *image);

// The IRELATIVE relocations are first those for PLT slots, and then those for GOT entries. These
// return how many there are, how many of them are in .rela.iplt, and where they are written.
u32 irelative_count(const struct Got *got);
u32 rela_iplt_count(const Link *link, const struct Got *got);
ElfRela *irelative_relocs(const struct Image *image);

static inline u32 first_plt_entry(const PltEntries *plt, PltEntryKind kind) {
  u32 first = 0;
  for (PltEntryKind earlier = 0; earlier < kind; earlier++)
    first += plt->counts.of_kind[earlier];
  return first;
}

static inline u32 jump_slot_count(const PltEntries *plt) { return first_plt_entry(plt, PLT_IFUNC); }
static inline u32 plt_count(const PltEntries *plt) { return first_plt_entry(plt, PLT_KIND_COUNT); }
