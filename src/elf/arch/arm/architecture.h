// The versions of the Arm architecture, and which of them can run code for which others.
#pragma once

#include "base/types.h"

// The values of Tag_CPU_arch. They were numbered as they appeared, so a higher number need not
// include a lower one.
typedef enum {
  ARCH_PRE_V4,
  ARCH_V4,
  ARCH_V4T,
  ARCH_V5T,
  ARCH_V5TE,
  ARCH_V5TEJ,
  ARCH_V6,
  ARCH_V6KZ,
  ARCH_V6T2,
  ARCH_V6K,
  ARCH_V7,
  ARCH_V6_M,
  ARCH_V6S_M,
  ARCH_V7E_M,
  ARCH_V8_A,
  ARCH_V8_R,
  ARCH_V8_M_BASE,
  ARCH_V8_M_MAIN,
  ARCH_V8_1_A,
  ARCH_V8_2_A,
  ARCH_V8_3_A,
  ARCH_V8_1_M_MAIN,
  ARCH_V9_A,
  // Thumb code that runs on both v4T and v6-M. Objects say this with Tag_also_compatible_with.
  ARCH_V4T_AND_V6_M,
  ARCH_COUNT
} ArmArch;

// Finds the least architecture that runs code for both `a` and `b`. Returns false if none does.
bool combine_arm_archs(ArmArch a, ArmArch b, ArmArch *result);

// Returns a name such as "v7E-M".
const char *arm_arch_name(ArmArch arch);

// In these, `profile` is a value of Tag_CPU_arch_profile: 'A', 'R', 'M', 'S' for A or R, or 0.
u32 arm_arch_features(ArmArch arch, u64 profile); // The bits that attributes.h lists.
bool arm_arch_has_divide(ArmArch arch, u64 profile);
