// Amendments: two ways to change some of a layout's output section descriptions and keep the rest.
// Both are carried out on the syntax tree once every script has been read, so that later phases see
// an ordinary script. Suppose that the layout has
//
//     .text : { *(.text .text.*) }
//
// A description in lld's OVERWRITE_SECTIONS takes the place of the one with its name, and its rules
// are tried before all others. If there is no such description, it is placed as an orphan would be.
//
//     OVERWRITE_SECTIONS { .text : ALIGN(64) { *(.boot) } }     .text : ALIGN(64) { *(.boot) }
//
// A description in the file of GNU ld's --section-ordering-file adds to the start of one:
//
//     .text : { *(.text.main) }                    .text : { *(.text.main) *(.text .text.*) }
#pragma once

#include "elf/script/script.h"

// Carries out OVERWRITE_SECTIONS. The statements from `first_built_in` on are those of the built-in
// script.
void overwrite_sections(Script *script, u32 first_built_in);

// Puts the body of each of `additions` at the start of the script's description of that name.
void prepend_to_outputs(Script *script, OutputStatements additions);
