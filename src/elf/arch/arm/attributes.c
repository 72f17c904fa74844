// The ABI of a 32-bit Arm output: its e_flags ("ELF Header" in AAELF32), and what follows from its
// build attributes, which aeabi.c merges.
//
// An object's e_flags give the version of the EABI that it follows. Those of a linked file also
// give its floating-point ABI, so that the loader need not read its attributes.
#include "elf/arch/arm/attributes.h"

#include "base/arena.h"
#include "base/diagnostics.h"
#include "elf/arch/arm/aeabi.h"

#define EF_ARM_EABIMASK 0xff000000
#define EF_ARM_EABI_VER4 0x04000000
#define EF_ARM_EABI_VER5 0x05000000
#define EF_ARM_ABI_FLOAT_SOFT 0x200
#define EF_ARM_ABI_FLOAT_HARD 0x400

// Versions 4 and 5 have the same calling convention and relocations.
static bool follows_eabi(const FileAbi *file) {
  u32 version = file->flags & EF_ARM_EABIMASK;
  return version == EF_ARM_EABI_VER4 || version == EF_ARM_EABI_VER5;
}

static const char *describe_version(const FileAbi *file) {
  u32 version = file->flags >> 24;
  return version ? format("version %u of the EABI", version) : "an ABI from before the EABI";
}

// The e_flags of a file without code are ignored. Tools such as objcopy leave them 0. As in GNU ld,
// the version is all that is checked of a shared library.
static void check_versions(const FileAbi *abis, u32 count) {
  const FileAbi *good = abis;
  while (good < abis + count && !follows_eabi(good))
    good++;
  for (const FileAbi *file = abis; file < abis + count; file++) {
    if (follows_eabi(file) || !file->has_code || file->options.no_warn_mismatch)
      continue;
    report_error(file - abis, "%s is for %s, but %s", file->file, describe_version(file),
                 good < abis + count ? format("%s is for %s", good->file, describe_version(good))
                                     : "weld links only versions 4 and 5 of the EABI");
  }
}

static u32 float_flags(const FileAbi *abis, u32 count, bool is_hard_float) {
  if (!count)
    return 0;
  if (abis->options.is_relocatable)
    return follows_eabi(abis) ? abis->flags & (EF_ARM_ABI_FLOAT_SOFT | EF_ARM_ABI_FLOAT_HARD) : 0;
  return is_hard_float ? EF_ARM_ABI_FLOAT_HARD : EF_ARM_ABI_FLOAT_SOFT;
}

Abi arm_merge_abis(const FileAbi *abis, u32 count) {
  check_versions(abis, count);
  AeabiSummary merged = merge_aeabi_attributes(abis, count);
  return (Abi){.flags = EF_ARM_EABI_VER5 | float_flags(abis, count, merged.is_hard_float),
               .attributes = merged.contents,
               .features = arm_arch_features(merged.arch, merged.profile),
               .interpreter = merged.is_hard_float ? "/lib/ld-linux-armhf.so.3" : NULL};
}
