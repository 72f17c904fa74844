// The tags of Arm's public build attributes: their numbers, their values and their encoding. The
// names are those of "Addenda to, and Errata in, the ABI for the Arm Architecture".
#pragma once

#include "elf/arch/arm/architecture.h"
#include "elf/target.h"

typedef enum {
  TAG_CPU_RAW_NAME = 4,
  TAG_CPU_NAME = 5,
  TAG_CPU_ARCH = 6,
  TAG_CPU_ARCH_PROFILE = 7,
  TAG_ARM_ISA_USE = 8,
  TAG_THUMB_ISA_USE = 9,
  TAG_FP_ARCH = 10,
  TAG_WMMX_ARCH = 11,
  TAG_ADVANCED_SIMD_ARCH = 12,
  TAG_PCS_CONFIG = 13,
  TAG_ABI_PCS_R9_USE = 14,
  TAG_ABI_PCS_RW_DATA = 15,
  TAG_ABI_PCS_RO_DATA = 16,
  TAG_ABI_PCS_GOT_USE = 17,
  TAG_ABI_PCS_WCHAR_T = 18,
  TAG_ABI_FP_ROUNDING = 19,
  TAG_ABI_FP_DENORMAL = 20,
  TAG_ABI_FP_EXCEPTIONS = 21,
  TAG_ABI_FP_USER_EXCEPTIONS = 22,
  TAG_ABI_FP_NUMBER_MODEL = 23,
  TAG_ABI_ALIGN_NEEDED = 24,
  TAG_ABI_ALIGN_PRESERVED = 25,
  TAG_ABI_ENUM_SIZE = 26,
  TAG_ABI_HARDFP_USE = 27,
  TAG_ABI_VFP_ARGS = 28,
  TAG_ABI_WMMX_ARGS = 29,
  TAG_ABI_OPTIMIZATION_GOALS = 30,
  TAG_ABI_FP_OPTIMIZATION_GOALS = 31,
  TAG_COMPATIBILITY = 32,
  TAG_CPU_UNALIGNED_ACCESS = 34,
  TAG_FP_HP_EXTENSION = 36,
  TAG_ABI_FP_16BIT_FORMAT = 38,
  TAG_MPEXTENSION_USE = 42,
  TAG_DIV_USE = 44,
  TAG_DSP_EXTENSION = 46,
  TAG_MVE_ARCH = 48,
  TAG_PAC_EXTENSION = 50,
  TAG_BTI_EXTENSION = 52,
  TAG_NODEFAULTS = 64,
  TAG_ALSO_COMPATIBLE_WITH = 65,
  TAG_T2EE_USE = 66,
  TAG_CONFORMANCE = 67,
  TAG_VIRTUALIZATION_USE = 68,
  TAG_MPEXTENSION_USE_LEGACY = 70,
  TAG_FRAMEPOINTER_USE = 72,
  TAG_BTI_USE = 74,
  TAG_PACRET_USE = 76,
  TAG_LIMIT
} ArmTag;

enum { R9_CALLEE_SAVED, R9_STATIC_BASE, R9_THREAD_POINTER, R9_UNUSED };
enum { RW_DATA_SB_RELATIVE = 2 };
enum { ENUMS_SMALLEST = 1, ENUMS_32_BIT, ENUMS_WIDE_AT_INTERFACES };
enum { VFP_ARGS_BASE, VFP_ARGS_VFP, VFP_ARGS_CUSTOM, VFP_ARGS_COMPATIBLE };
enum { DIV_FORBIDDEN = 1 };

// How two numbers of one tag are combined.
typedef enum {
  MERGE_UNKNOWN,      // The ABI defines no such tag.
  MERGE_SPECIAL,      // aeabi.c has code for the tag.
  MERGE_HIGHEST,      // A higher value demands more.
  MERGE_LOWEST,       // A higher value promises more.
  MERGE_ONE_OVER_TWO, // A higher value demands more, except that 1 demands more than 2.
  MERGE_BITS,         // Each bit is a demand.
  MERGE_UNANIMOUS,    // The value is a claim, which holds only if every input makes it.
  MERGE_FIRST,        // The value is only a remark.
} MergeRule;

// The attributes of one file.
typedef struct {
  u64 numbers[TAG_LIMIT]; // Indexed by tag. That of Tag_nodefaults is 1 if the tag is present.
  ArmArch arch;           // From Tag_CPU_arch and Tag_also_compatible_with.
  const char *cpu_raw_name, *cpu_name, *conformance; // Each may be NULL.
} ArmAttributes;

MergeRule arm_merge_rule(ArmTag tag);

// Returns what a file with this attribute does, such as "uses R9 as the static base".
const char *describe_arm_attribute(ArmTag tag, u64 value);

// Returns false if the file has no public attributes, or has some that weld cannot understand.
// The latter is reported as an error at `order`.
bool read_arm_attributes(const FileAbi *file, u64 order, ArmAttributes *attributes);

// Returns Tag_CPU_arch_profile from the contents of an attributes section, or 0. It reports
// nothing.
u64 peek_arm_profile(Bytes section);

Bytes write_arm_attributes(const ArmAttributes *attributes);
