// Symbols that assembly code names, which the compiler does not see.
//
// To a compiler, the text of an `asm` statement is an opaque string:
//
//   static int count __attribute__((used));
//   void tick(void) { asm("incl count(%rip)"); }
//
// LTO may rename this static to `count.lto_priv.0`, move `tick` to another partition, or put both
// beside another file's `count`. The assembly then fails to link, or uses the wrong variable. The
// LTO driver foresees that by comparing each module's assembly operands with the names of statics.
//
// Both lists may have too many names, which costs a little optimisation at worst.
#pragma once

#include "base/map.h"
#include "lto/ir.h"

// Lists the words that appear as operands in the module's assembly.
StringSet list_assembly_operands(const IrModule *module);

// Adds the global symbols that some top-level assembly clearly defines, and that the module does
// not list as defined. They are weak, since the file's compiled object will have the last word.
void add_symbols_defined_in(IrModule *module, Bytes assembly);

// Visits each name that may be that of one of the module's statics.
void visit_statics(const IrModule *module, NameVisitor *visit, void *context);

// Whether LTO leaves this static's name and module alone. Only ThinLTO promises that, and only for
// a static marked `used`: it neither renames one, nor imports its module's assembly into another.
bool keeps_static_in_place(const IrModule *module, const char *name);
