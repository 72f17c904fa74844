// -z mark-plt, which tells the loader where x86-64's PLT is. See "Dynamic Section" in the psABI.
//
// A PLT entry (plt.h) makes an indirect jump, since the linker does not know where the function
// will be. The loader does know. If it binds everything at start-up, it can replace each such jump
// by a direct one, as glibc does with the tunable glibc.cpu.plt_rewrite. It needs to be told:
//
//   DT_X86_64_PLT      1020           The section that calls go to: .plt, or with IBT .plt.sec.
//   DT_X86_64_PLTSZ    0x30           The size of that section.
//   DT_X86_64_PLTENT   16             The size of an entry.
//   R_X86_64_JUMP_SLOT puts + 0x1030  The addend is the address of the entry's indirect jump.
//
// The psABI has always given that relocation no use for its addend, but glibc added it to the
// function's address until version 2.36. So the output needs a version that such a loader lacks
// (glibc_abi_tags.h).
#pragma once

#include "elf/synthetic/plt.h"

static inline bool marks_plt(const Link *link) {
  return link->options->z_mark_plt && link->target->machine == EM_X86_64;
}

// The address of the indirect jump in the entry that a symbol's calls go to.
u64 indirect_jump_address(const Link *link, SymbolId id);
