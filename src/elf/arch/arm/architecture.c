// The partial order of Arm's architectures ("Combining attribute values" in the ABI's addenda).
//
// One architecture includes another if it can run the other's code. A program needs the least one
// that includes those of all its objects, which may be none of theirs: v6KZ and v6T2 give v7.
#include "elf/arch/arm/architecture.h"

#include "elf/arch/arm/attributes.h"

#define BIT(arch) (1U << ARCH_##arch)

static const struct {
  const char *name;
  u32 extends; // The architectures that it includes directly.
} archs[ARCH_COUNT] = {
    [ARCH_PRE_V4] = {"pre-v4", 0},
    [ARCH_V4] = {"v4", BIT(PRE_V4)},
    [ARCH_V4T_AND_V6_M] = {"v4T and v6-M", 0},
    [ARCH_V4T] = {"v4T", BIT(V4) | BIT(V4T_AND_V6_M)},
    [ARCH_V5T] = {"v5T", BIT(V4T)},
    [ARCH_V5TE] = {"v5TE", BIT(V5T)},
    [ARCH_V5TEJ] = {"v5TEJ", BIT(V5TE)},
    [ARCH_V6] = {"v6", BIT(V5TEJ)},
    [ARCH_V6_M] = {"v6-M", BIT(V4T_AND_V6_M)},
    [ARCH_V6S_M] = {"v6S-M", BIT(V6_M)},
    [ARCH_V6K] = {"v6K", BIT(V6) | BIT(V6S_M)},
    [ARCH_V6KZ] = {"v6KZ", BIT(V6K)},
    [ARCH_V6T2] = {"v6T2", BIT(V6)},
    [ARCH_V7] = {"v7", BIT(V6KZ) | BIT(V6T2)},
    [ARCH_V7E_M] = {"v7E-M", BIT(V7)},
    [ARCH_V8_M_BASE] = {"v8-M.baseline", BIT(V6S_M)},
    [ARCH_V8_M_MAIN] = {"v8-M.mainline", BIT(V8_M_BASE) | BIT(V7E_M)},
    [ARCH_V8_1_M_MAIN] = {"v8.1-M.mainline", BIT(V8_M_MAIN)},
    [ARCH_V8_R] = {"v8-R", BIT(V7E_M)},
    [ARCH_V8_A] = {"v8", BIT(V8_R)},
    [ARCH_V8_1_A] = {"v8.1-A", BIT(V8_A)},
    [ARCH_V8_2_A] = {"v8.2-A", BIT(V8_1_A)},
    [ARCH_V8_3_A] = {"v8.3-A", BIT(V8_2_A)},
    [ARCH_V9_A] = {"v9", BIT(V8_3_A)},
};

enum {
  WITHOUT_THUMB = BIT(PRE_V4) | BIT(V4),
  BEFORE_PROFILES = (1U << ARCH_V7) - 1,
  V8_M = BIT(V8_M_BASE) | BIT(V8_M_MAIN) | BIT(V8_1_M_MAIN),
  M_PROFILE = BIT(V6_M) | BIT(V6S_M) | BIT(V7E_M) | V8_M,
};

static bool is_among(ArmArch arch, u32 set) { return set >> arch & 1; }

static bool includes(ArmArch arch, ArmArch other) {
  bool is_found = arch == other;
  for (u32 rest = archs[arch].extends; rest && !is_found; rest &= rest - 1)
    is_found = includes(__builtin_ctz(rest), other);
  return is_found;
}

// The order is loose about the M profile, because v7 stands for v7-A, v7-R and v7-M alike. These
// pairs have an upper bound in it, but are a sign of a wrong build, and GNU ld refuses them too.
static bool excludes(ArmArch arch, ArmArch other) {
  return (is_among(arch, M_PROFILE) && is_among(other, WITHOUT_THUMB)) ||
         (is_among(arch, V8_M) && is_among(other, BEFORE_PROFILES)) ||
         (arch == ARCH_V8_M_BASE && is_among(other, BIT(V7) | BIT(V7E_M)));
}

bool combine_arm_archs(ArmArch a, ArmArch b, ArmArch *result) {
  if (excludes(a, b) || excludes(b, a))
    return false;
  bool is_found = false;
  for (ArmArch arch = 0; arch < ARCH_COUNT; arch++)
    if (includes(arch, a) && includes(arch, b) && (!is_found || includes(*result, arch))) {
      *result = arch;
      is_found = true;
    }
  return is_found;
}

const char *arm_arch_name(ArmArch arch) { return archs[arch].name; }

// The profile counts for more than the architecture: v4T and v6-M give v6K with profile M, which is
// meant for a v6-M processor.
u32 arm_arch_features(ArmArch arch, u64 profile) {
  bool is_m = profile ? profile == 'M' : is_among(arch, M_PROFILE);
  bool has_thumb2 = includes(arch, ARCH_V6T2), has_blx = !is_m && includes(arch, ARCH_V5T);
  return (is_m ? 0 : ARM_HAS_ARM_STATE) | (is_among(arch, WITHOUT_THUMB) ? 0 : ARM_HAS_BX) |
         (has_blx ? ARM_HAS_BLX : 0) | (has_thumb2 || is_m ? ARM_HAS_WIDE_BL : 0) |
         (has_thumb2 ? ARM_HAS_MOVW | ARM_HAS_THUMB2 : 0) |
         (is_among(arch, V8_M) ? ARM_HAS_MOVW | ARM_HAS_CMSE : 0) |
         (has_blx && !has_thumb2 ? ARM_MAY_BE_ARM1176 : 0) |
         (arch == ARCH_V7 && profile != 'R' && !is_m ? ARM_MAY_BE_CORTEX_A8 : 0);
}

bool arm_arch_has_divide(ArmArch arch, u64 profile) {
  return arch == ARCH_V7 ? profile == 'R' || profile == 'M'
                         : includes(arch, ARCH_V7E_M) || arch == ARCH_V8_M_BASE;
}
