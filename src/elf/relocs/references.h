// How a reference reaches its symbol: directly, through the GOT or the PLT, or by a dynamic
// relocation. synthetic/got.h and synthetic/plt.h explain those two tables.
//
// The linker can store an address only if it knows it, and there are two reasons why it may not. A
// position-independent (PIC) output, which is a shared library or a position-independent executable
// (PIE), can be loaded at any address. And a preemptible symbol (see symbols/exports.h) may turn
// out to be in another module. The linker then leaves a *dynamic relocation* in .rela.dyn, which
// the loader applies:
//
//   static int own;             R_X86_64_RELATIVE at &p, addend 0x2010
//   extern int ext;             R_X86_64_64 at &q, symbol `ext`
//   int *p = &own, *q = &ext;
//
// For a *relative* relocation, the loader adds the module's load address to the addend, which is
// the address that `own` has in the file. For a *symbolic* one, the loader looks the name up in
// every module, which is much slower.
//
// The loader applies few types of relocation, and in general only to a whole pointer. What can be
// done therefore depends on the output, the symbol, and the form of the address in the field:
//
//   output       symbol            ABS_WORD     ABS      PC       PC_DYNAMIC
//   not PIC      its own           static       static   static   static
//                absolute          static       static   static   static
//                a library's       symbolic*    copy     copy     copy
//                undefined         symbolic*    static   static   static
//   any PIC      its own           relative     error    static   static
//                absolute          static       static   error    error
//   PIE          a library's       symbolic     error    copy     symbolic
//                undefined         symbolic     error    error    symbolic
//   shared       preemptible       symbolic     error    error    symbolic
//
//   * In a writable section. In a read-only one, the action is that for ABS.
//
// "Its own" is a symbol that the output defines and that is not preemptible. "Undefined" is one,
// usually weak, that the loader is to look for; any other undefined symbol is the absolute address
// 0. "Copy" is a copy relocation or a canonical PLT entry (see synthetic/copy_relocs.h). "Error" is
// the familiar "recompile with -fPIC", which makes the compiler go through the GOT.
//
// A dynamic relocation in a read-only section is a *text relocation*. The loader has to make the
// pages writable to apply it, after which processes no longer share them, and some systems forbid
// that. weld warns of one by default, refuses it with -z text, and accepts it with -z notext.
//
// Each of these questions is asked twice: by the scan, to reserve space, and when relocations are
// applied, to fill that space. Both passes call the functions here, so their answers cannot differ.
#pragma once

#include "elf/output_mode.h"
#include "elf/relocs/tls.h"
#include "elf/sections/definitions.h"

// How a field holds an address.
typedef enum {
  ADDRESS_ABS_WORD,   // Absolute, and as wide as a pointer.
  ADDRESS_ABS,        // Absolute, and narrower than a pointer.
  ADDRESS_PC,         // Relative to the field, or to the GOT.
  ADDRESS_PC_DYNAMIC, // PC-relative, of a type that the loader can apply, such as R_386_PC32.
} AddressForm;
_Static_assert(ADDRESS_ABS_WORD < ADDRESS_PC && ADDRESS_ABS < ADDRESS_PC &&
                   ADDRESS_PC < ADDRESS_PC_DYNAMIC,
               "action_for takes the forms from ADDRESS_PC on to be the relative ones");

// The entries of the table above.
typedef enum {
  ACTION_STATIC, // The linker stores the final value.
  ACTION_RELATIVE,
  ACTION_SYMBOLIC,
  ACTION_COPY_OR_CANONICAL_PLT,
  ACTION_ERROR,
} RelocAction;

static ALWAYS_INLINE RelocAction action_for_preemptible(OutputMode mode, Symbol symbol,
                                                        AddressForm form, bool writable) {
  if (form == ADDRESS_ABS_WORD && (writable || mode.is_pic))
    return ACTION_SYMBOLIC;
  if (form == ADDRESS_PC_DYNAMIC && mode.is_pic)
    return ACTION_SYMBOLIC;
  if (mode.is_shared || (mode.is_pic && form == ADDRESS_ABS))
    return ACTION_ERROR;
  if (symbol.kind == SYMBOL_IMPORTED)
    return ACTION_COPY_OR_CANONICAL_PLT;
  return mode.is_pic ? ACTION_ERROR : ACTION_STATIC; // The symbol is undefined, so its value is 0.
}

// Whether the symbol's value stays the same wherever the module is loaded.
static ALWAYS_INLINE bool is_absolute_value(Symbol symbol) {
  return symbol.kind == SYMBOL_ABSOLUTE || symbol.kind == SYMBOL_COMPUTED ||
         symbol.kind == SYMBOL_UNDEFINED;
}

static ALWAYS_INLINE RelocAction action_for(OutputMode mode, Symbol symbol, AddressForm form,
                                            bool writable) {
  if (symbol.flags & IS_PREEMPTIBLE)
    return action_for_preemptible(mode, symbol, form, writable);
  // In PIC, the linker knows an absolute symbol's address, and any other symbol's distance.
  if (!mode.is_pic || is_absolute_value(symbol) != (form >= ADDRESS_PC))
    return ACTION_STATIC;
  return form == ADDRESS_ABS_WORD ? ACTION_RELATIVE : ACTION_ERROR;
}

// Whether a relative relocation goes in .relr.dyn, which can encode only even addresses.
static ALWAYS_INLINE bool goes_in_relr(OutputMode mode, const InputSection *section, u64 offset) {
  return UNLIKELY(mode.has_relr) && is_writable(section) && !(section->flags & SHF_EXECINSTR) &&
         section->align_log2 && offset % 2 == 0 && offset <= UINT32_MAX;
}

static ALWAYS_INLINE bool is_called_through_plt(Symbol symbol) {
  return symbol.flags & (IS_PREEMPTIBLE | IS_IFUNC);
}

// Position-independent code does not know its distance from an absolute address, so a call to one
// also goes through a PLT entry. That entry's GOT slot holds a constant.
static ALWAYS_INLINE bool is_absolute_callee(OutputMode mode, Symbol symbol) {
  return UNLIKELY(symbol.kind == SYMBOL_ABSOLUTE || symbol.kind == SYMBOL_COMPUTED) &&
         mode.is_pic && !is_called_through_plt(symbol);
}

static ALWAYS_INLINE bool has_plt_entry_for_calls(OutputMode mode, Symbol symbol) {
  return is_called_through_plt(symbol) || is_absolute_callee(mode, symbol);
}

// Whether the symbol is undefined, and the loader will not look for it either.
static ALWAYS_INLINE bool is_unresolved_weak(Symbol symbol) {
  return symbol.kind == SYMBOL_UNDEFINED && !is_called_through_plt(symbol);
}

// Whether an R_SIZE relocation is left to the loader. An executable avoids that in two cases.
// glibc's loader crashes on the size of a weak symbol that it cannot find. And a reference to a
// library's variable from a read-only section would be a text relocation.
static ALWAYS_INLINE bool is_sized_by_loader(OutputMode mode, Symbol symbol, bool writable) {
  if (!(symbol.flags & IS_PREEMPTIBLE) || mode.is_shared)
    return symbol.flags & IS_PREEMPTIBLE;
  if (symbol.kind == SYMBOL_IMPORTED)
    return writable || mode.z_notext;
  return !(symbol.flags & IS_WEAK);
}

// Whether code may compute the symbol's address PC-relatively, instead of loading it from the GOT.
static ALWAYS_INLINE bool can_relax_got_load(OutputMode mode, Symbol symbol) {
  if (is_called_through_plt(symbol) || is_absolute_value(symbol))
    return false;
  return mode.got_relaxation >= (symbol.flags & IS_FUNCTION ? RELAX_FUNCTIONS : RELAX_EVERYTHING);
}
