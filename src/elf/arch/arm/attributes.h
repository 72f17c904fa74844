// What the inputs of a 32-bit Arm link declare about themselves, and what that lets the linker do.
#pragma once

#include "elf/target.h"

// The bits of Abi.features. They describe the least processor that can run all of the inputs, and
// so say which instructions veneers and the PLT may use.
enum {
  ARM_HAS_ARM_STATE = 1 << 0,    // Every profile but M.
  ARM_HAS_BX = 1 << 1,           // v4T and later.
  ARM_HAS_BLX = 1 << 2,          // v5T and later, with Arm state. Loads of pc interwork too.
  ARM_HAS_WIDE_BL = 1 << 3,      // Thumb's BL reaches 16 MiB: v6T2, v7 and later, and M profile.
  ARM_HAS_MOVW = 1 << 4,         // v6T2, v7 and later, including v8-M baseline.
  ARM_HAS_THUMB2 = 1 << 5,       // ldr.w and nop.w: v6T2, v7 and later, except v8-M baseline.
  ARM_HAS_CMSE = 1 << 6,         // v8-M.
  ARM_MAY_BE_ARM1176 = 1 << 7,   // v5T to v6KZ, except v6T2.
  ARM_MAY_BE_CORTEX_A8 = 1 << 8, // v7, with profile A or none.
};

Abi arm_merge_abis(const FileAbi *abis, u32 count);
