// The stack checks of -fsplit-stack on x86-64 and i386. relocs/split_stack.h explains why the
// linker adjusts them.
//
// The end of the stack segment is kept in the thread's control block, at %fs:0x70 or %gs:0x30. A
// small frame fits in some spare bytes beyond that, so the check just compares the stack pointer.
// It is made to fail always, and __morestack_non_split then decides whether the stack will do:
//
//   cmp  %fs:0x70, %rsp          =>   stc; nop
//
// For a larger frame, the check first computes where the frame would end. It is made to ask for
// --split-stack-adjust-size more:
//
//   lea  -N(%rsp), %r11          =>   lea  -(N + SIZE)(%rsp), %r11
//   cmp  %fs:0x70, %r11
//
// Neither need be the function's first instruction: `endbr64` or a patchable entry may come before.
#pragma once

#include "base/types.h"

// Target.adjust_stack_check, for each of the two.
bool x86_64_adjust_stack_check(u8 *code, u64 size, u64 extra);
bool i386_adjust_stack_check(u8 *code, u64 size, u64 extra);
