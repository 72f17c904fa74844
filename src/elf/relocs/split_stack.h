// Split stacks: making room for ordinary code that is called from code built with -fsplit-stack.
//
// With -fsplit-stack, which gccgo uses by default, a thread's stack is a chain of small segments.
// Each function starts with a *stack check*. If its frame would not fit in the current segment, it
// calls libgcc's __morestack, which runs the rest of the function on a new one:
//
//   f:  cmp  %fs:0x70, %rsp      is the stack pointer near the segment's end?
//       jb   1f
//       ...                      the body
//   1:  mov  $24, %r10d          the size of the frame
//       mov  $0, %r11d           and of the arguments
//       call __morestack
//
// *Ordinary code*, such as the C library, makes no check, and would run off the end of a segment.
// Only the linker knows which calls lead there. So if a function refers to an ordinary one, the
// linker makes its check stricter, and has it call __morestack_non_split instead. That function
// ensures a large stack, of about 1 MiB.
//
// An object with split-stack code has an empty section called .note.GNU-split-stack, and every
// function in it counts as split-stack code. So does every function of a shared library in which
// gold has kept that section. weld keeps it only with -r, because a library may export ordinary
// functions too. The section .note.GNU-no-split-stack says that some function has no check. weld
// has no need of it, since it leaves alone any function that does not call __morestack.
//
// GCC's wiki describes the scheme under "Split Stacks in GCC".
#pragma once

#include "elf/sections/input_sections.h"

// Gives each section with a function that calls ordinary code an adjusted copy of its contents and
// relocations. This is a step of gather_sections, so later phases see only the copies, and ICF
// cannot fold a function that was adjusted into one that was not.
void adjust_split_stack_code(InputSections *sections, const Target *target,
                             const ElfOptions *options);
