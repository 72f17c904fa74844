// What weld knows of each of Arm's public attribute tags, and the translation between a section and
// an ArmAttributes.
#include "elf/arch/arm/tags.h"

#include "base/diagnostics.h"
#include "elf/arch/build_attributes.h"

static const MergeRule rules[TAG_LIMIT] = {
    [TAG_CPU_ARCH_PROFILE] = MERGE_SPECIAL,
    [TAG_ARM_ISA_USE] = MERGE_HIGHEST,
    [TAG_THUMB_ISA_USE] = MERGE_HIGHEST,
    [TAG_FP_ARCH] = MERGE_SPECIAL,
    [TAG_WMMX_ARCH] = MERGE_HIGHEST,
    [TAG_ADVANCED_SIMD_ARCH] = MERGE_HIGHEST,
    [TAG_PCS_CONFIG] = MERGE_SPECIAL,
    [TAG_ABI_PCS_R9_USE] = MERGE_SPECIAL,
    [TAG_ABI_PCS_RW_DATA] = MERGE_LOWEST,
    [TAG_ABI_PCS_RO_DATA] = MERGE_LOWEST,
    [TAG_ABI_PCS_GOT_USE] = MERGE_ONE_OVER_TWO,
    [TAG_ABI_PCS_WCHAR_T] = MERGE_SPECIAL,
    [TAG_ABI_FP_ROUNDING] = MERGE_HIGHEST,
    [TAG_ABI_FP_DENORMAL] = MERGE_ONE_OVER_TWO,
    [TAG_ABI_FP_EXCEPTIONS] = MERGE_HIGHEST,
    [TAG_ABI_FP_USER_EXCEPTIONS] = MERGE_HIGHEST,
    [TAG_ABI_FP_NUMBER_MODEL] = MERGE_HIGHEST,
    [TAG_ABI_ALIGN_NEEDED] = MERGE_ONE_OVER_TWO,
    [TAG_ABI_ALIGN_PRESERVED] = MERGE_LOWEST,
    [TAG_ABI_ENUM_SIZE] = MERGE_SPECIAL,
    [TAG_ABI_HARDFP_USE] = MERGE_SPECIAL,
    [TAG_ABI_VFP_ARGS] = MERGE_SPECIAL,
    [TAG_ABI_WMMX_ARGS] = MERGE_SPECIAL,
    [TAG_ABI_OPTIMIZATION_GOALS] = MERGE_FIRST,
    [TAG_ABI_FP_OPTIMIZATION_GOALS] = MERGE_FIRST,
    [TAG_COMPATIBILITY] = MERGE_HIGHEST,
    [TAG_CPU_UNALIGNED_ACCESS] = MERGE_HIGHEST,
    [TAG_FP_HP_EXTENSION] = MERGE_HIGHEST,
    [TAG_ABI_FP_16BIT_FORMAT] = MERGE_SPECIAL,
    [TAG_MPEXTENSION_USE] = MERGE_HIGHEST,
    [TAG_DIV_USE] = MERGE_SPECIAL,
    [TAG_DSP_EXTENSION] = MERGE_HIGHEST,
    [TAG_MVE_ARCH] = MERGE_HIGHEST,
    [TAG_PAC_EXTENSION] = MERGE_HIGHEST,
    [TAG_BTI_EXTENSION] = MERGE_HIGHEST,
    [TAG_NODEFAULTS] = MERGE_HIGHEST,
    [TAG_T2EE_USE] = MERGE_HIGHEST,
    [TAG_VIRTUALIZATION_USE] = MERGE_BITS,
    [TAG_FRAMEPOINTER_USE] = MERGE_UNANIMOUS,
    [TAG_BTI_USE] = MERGE_HIGHEST,
    [TAG_PACRET_USE] = MERGE_HIGHEST,
};

MergeRule arm_merge_rule(ArmTag tag) { return rules[tag]; }

const char *describe_arm_attribute(ArmTag tag, u64 value) {
  static const struct {
    ArmTag tag;
    const char *values[3];
  } phrases[] = {
      {TAG_ABI_PCS_R9_USE,
       {"uses R9 as an ordinary register", "uses R9 as the static base",
        "uses R9 as the thread pointer"}},
      {TAG_ABI_ENUM_SIZE, {NULL, "has enums of variable size", "has 32-bit enums"}},
      {TAG_ABI_VFP_ARGS,
       {"passes floating-point arguments in core registers (-mfloat-abi=soft or softfp)",
        "passes floating-point arguments in VFP registers (-mfloat-abi=hard)",
        "passes floating-point arguments in its toolchain's own way"}},
      {TAG_ABI_WMMX_ARGS,
       {"passes no arguments in iWMMXt registers", "passes arguments in iWMMXt registers",
        "passes iWMMXt arguments in its toolchain's own way"}},
      {TAG_ABI_FP_16BIT_FORMAT,
       {NULL, "uses the IEEE format for fp16", "uses the alternative format for fp16"}},
  };
  for (u32 n = 0; n < COUNT_OF(phrases); n++)
    if (phrases[n].tag == tag && value < COUNT_OF(phrases[n].values) && phrases[n].values[value])
      return phrases[n].values[value];
  if (tag == TAG_CPU_ARCH_PROFILE && value >= 'A' && value <= 'Z')
    return format("is for the %s profile", value == 'S' ? "A or R" : (char[]){value, '\0'});
  if (tag == TAG_ABI_PCS_WCHAR_T)
    return format("has a %lu-byte wchar_t", value);
  if (tag == TAG_PCS_CONFIG)
    return format("is for platform configuration %lu", value);
  return format("has the value %lu for build attribute %u", value, tag);
}

static bool has_string(u64 tag) {
  return tag > TAG_COMPATIBILITY
             ? tag % 2
             : tag == TAG_CPU_RAW_NAME || tag == TAG_CPU_NAME || tag == TAG_COMPATIBILITY;
}

static bool has_number(u64 tag) { return tag == TAG_COMPATIBILITY || !has_string(tag); }

static const AttributeVendor aeabi = {"aeabi", has_number, has_string};

// Tag_compatibility names the toolchain that must process the file. weld stands in for this one.
static const char toolchain[] = "gnu";

// Strings of Tag_also_compatible_with, each of which is a tag and its value.
static const char also_v4t[] = {TAG_CPU_ARCH, ARCH_V4T, '\0'};
static const char also_v6_m[] = {TAG_CPU_ARCH, ARCH_V6_M, '\0'};

// Returns why a file with this attribute cannot be linked, or NULL if it can.
static const char *find_problem(BuildAttribute attribute) {
  u64 tag = attribute.tag;
  if (tag == TAG_CPU_ARCH)
    return attribute.number > ARCH_V9_A
               ? format("its Arm architecture, number %lu, is unknown", attribute.number)
               : NULL;
  if (tag == TAG_COMPATIBILITY && attribute.number && !equal(attribute.string, toolchain))
    return format("it must be linked by the toolchain '%s'", attribute.string);
  bool is_known = tag == TAG_CPU_RAW_NAME || tag == TAG_CPU_NAME || (tag < TAG_LIMIT && rules[tag]);
  bool is_default = attribute.string ? !*attribute.string : !attribute.number;
  bool is_optional = tag % 128 >= 64;
  return is_known || is_default || is_optional
             ? NULL
             : format("it requires the build attribute %lu, which is unknown", tag);
}

static void store_attribute(ArmAttributes *attributes, BuildAttribute attribute) {
  const char *string = attribute.string && *attribute.string ? attribute.string : NULL;
  u64 tag = attribute.tag == TAG_MPEXTENSION_USE_LEGACY ? TAG_MPEXTENSION_USE : attribute.tag;
  if (tag == TAG_CPU_RAW_NAME)
    attributes->cpu_raw_name = string;
  else if (tag == TAG_CPU_NAME)
    attributes->cpu_name = string;
  else if (tag == TAG_CONFORMANCE)
    attributes->conformance = string;
  else if (tag == TAG_CPU_ARCH)
    attributes->arch = attribute.number;
  else if (tag < TAG_LIMIT && rules[tag])
    attributes->numbers[tag] = tag == TAG_NODEFAULTS ? 1 : attribute.number;
}

bool read_arm_attributes(const FileAbi *file, u64 order, ArmAttributes *attributes) {
  BuildAttributes list = {0};
  if (!read_build_attributes(file->attributes, &aeabi, &list)) {
    report_error(order, "%s: its Arm build attributes are damaged", file->file);
    return false;
  }
  *attributes = (ArmAttributes){0};
  const char *also = "";
  EACH(attribute, list) {
    const char *problem = find_problem(*attribute);
    if (problem && !file->options.no_warn_mismatch) {
      report_error(order, "%s: %s", file->file, problem);
      return false;
    }
    if (attribute->tag == TAG_ALSO_COMPATIBLE_WITH)
      also = attribute->string;
    else if (!problem)
      store_attribute(attributes, *attribute);
  }
  if ((attributes->arch == ARCH_V4T && equal(also, also_v6_m)) ||
      (attributes->arch == ARCH_V6_M && equal(also, also_v4t)))
    attributes->arch = ARCH_V4T_AND_V6_M;
  return list.count != 0;
}

u64 peek_arm_profile(Bytes section) {
  BuildAttributes list = {0};
  if (read_build_attributes(section, &aeabi, &list))
    EACH(attribute, list)
      if (attribute->tag == TAG_CPU_ARCH_PROFILE)
        return attribute->number;
  return 0;
}

static BuildAttribute attribute_of(const ArmAttributes *attributes, ArmTag tag) {
  bool is_for_both = attributes->arch == ARCH_V4T_AND_V6_M;
  u64 number = attributes->numbers[tag];
  switch (tag) {
  case TAG_CPU_RAW_NAME:
    return (BuildAttribute){tag, .string = attributes->cpu_raw_name};
  case TAG_CPU_NAME:
    return (BuildAttribute){tag, .string = attributes->cpu_name};
  case TAG_CPU_ARCH:
    return (BuildAttribute){tag, .number = is_for_both ? ARCH_V4T : attributes->arch};
  case TAG_COMPATIBILITY:
    return (BuildAttribute){tag, number, number ? toolchain : NULL};
  case TAG_ALSO_COMPATIBLE_WITH:
    return (BuildAttribute){tag, .string = is_for_both ? also_v6_m : NULL};
  default:
    return (BuildAttribute){tag, .number = number};
  }
}

// The ABI wants Tag_conformance first, and Tag_nodefaults next.
Bytes write_arm_attributes(const ArmAttributes *attributes) {
  BuildAttributes list = {0};
  if (attributes->conformance)
    PUSH(&list, (BuildAttribute){TAG_CONFORMANCE, .string = attributes->conformance});
  if (attributes->numbers[TAG_NODEFAULTS])
    PUSH(&list, (BuildAttribute){.tag = TAG_NODEFAULTS});
  for (ArmTag tag = 0; tag < TAG_LIMIT; tag++) {
    BuildAttribute attribute = attribute_of(attributes, tag);
    if (tag != TAG_NODEFAULTS && (attribute.number || attribute.string))
      PUSH(&list, attribute);
  }
  return write_build_attributes(&aeabi, list);
}
