// The workaround for erratum 657417 of the Cortex-A8, which Arm's errata notice for that core
// describes.
//
// The core may take a 32-bit Thumb branch to the wrong place if all of these hold:
//
//   - the branch has its two halfwords in two 4 KiB pages;
//   - its destination is in the first of them;
//   - it follows a 32-bit instruction that is not a branch.
//
// Only the linker knows where pages begin. It sends such a branch to a patch in another page, which
// is placed like a veneer, and which goes on to the destination:
//
//   ...f00  loop:  ...                        loop:  ...
//   ...ffa         add.w r0, r0, #1                  add.w r0, r0, #1
//   ...ffe         b.w   loop           =>           b.w   patch
//                                             patch: b.w   loop
//
// As in GNU ld, this is the default for Armv7-A, since any such program may meet a Cortex-A8.
#pragma once

#include "elf/arch/arm/veneer_code.h"
#include "elf/layout/thunks.h"

enum { CORTEX_A8_PAGE = 4096 };

static inline bool fixes_cortex_a8(const Link *link) {
  Choice choice = link->options->fix_cortex_a8;
  return choice == CHOICE_DEFAULT ? core_has(link, ARM_MAY_BE_CORTEX_A8) : choice == CHOICE_YES;
}

static inline bool crosses_page(u64 address, u64 size) {
  return address % CORTEX_A8_PAGE + size > CORTEX_A8_PAGE;
}

void request_cortex_a8_patches(RelaxPass *relax, SectionId id);

// Points the branch at its patch, and returns the patch's code. The branch's section must have been
// relocated already. The code is empty if a later layout has left the branch in no need of it.
VeneerCode apply_cortex_a8_patch(const Image *image, Thunk patch);
