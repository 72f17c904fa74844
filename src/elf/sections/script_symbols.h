// What can be known before layout about the symbols that a linker script or --defsym assigns.
//
// Their values depend on the layout, but relocations are scanned before that. The scan must already
// know whether a symbol is an address, which moves when position-independent output is loaded, or
// an absolute number. It must also know whether the symbol is a function:
//
//   stack_size = 0x4000;      absolute
//   image_end = .;            an address
//   handler = on_reset;       an alias, with the type and the size of on_reset
//
// A script may assign to one symbol many times. All those assignments share a *slot*, in which the
// symbol's value is kept. The slot's number is that of one of the assignments: the one in the
// symbol's SymbolAnchor.
#pragma once

#include "elf/link.h"
#include "elf/sections/script_rules.h"

#define NO_SLOT UINT32_MAX

// Assignments and slots are numbered alike, so element n of an array of these describes both.
typedef struct {
  u32 slot; // The slot that assignment n writes, or NO_SLOT if the assignment has no effect.

  // The rest describes slot n.
  bool is_assigned; // Some assignment to the slot has an effect.
  bool is_absolute;
  bool is_from_object;   // Its only operand is an object's symbol. Set only with a Target.isa_bit.
  u8 type;               // For an alias, the STT_ type of the symbol that it stands for.
  u64 size;              // For an alias, the size of that symbol.
  SymbolRef overridden;  // An object's definition of the symbol. Its file is 0 if there is none.
  bool reads_overridden; // The first assignment uses the object's definition, as `limit += 8` does.
} ScriptSymbol;

// Returns an array that is indexed by Assignment.number.
const ScriptSymbol *analyse_script_symbols(const Link *link);

// Returns the symbol that a name in a script's expression refers to, after --wrap, or 0.
SymbolId find_script_operand(const Resolution *resolution, const ElfOptions *options,
                             const char *name);
