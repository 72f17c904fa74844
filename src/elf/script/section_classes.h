// lld's section classes, which separate selecting input sections from placing them. See "Section
// Classes" in lld's "Linker Script implementation notes and policy".
//
//     SECTIONS {
//       CLASS(hot) { *(.text.isr) *(.text.dsp.*) }
//       .text : { *(.text .text.*) } >flash
//       .itcm : { CLASS(hot) } >itcm
//       .sram : { CLASS(hot) } >sram
//     }
//
// The class selects its sections where it is defined, so .text does not get them. They go to the
// first reference to the class, and those that do not fit there spill to the next, as
// elf/layout/spill.h explains.
//
// The parser replaces each reference by copies of the class's rules. Only the matching of rules
// needs to know of classes, since it tries the copies at the position of the definition.
#pragma once

#include "elf/script/script.h"

// Adds an empty class to the script.
SectionClass *define_class(Script *script, ScriptName name);

// Returns the rules that stand for a reference to a class.
InputRules expand_class(Script *script, const InputRule *reference, ScriptLocation where);

// Ends the process if some class has no reference, and so gives its sections no place.
void check_classes(const Script *script);
