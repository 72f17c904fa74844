// Merging Arm's public build attributes, which aeabi.h introduces. Where the ABI leaves the result
// open, it is the one that GNU ld gives.
#include "elf/arch/arm/aeabi.h"

#include "base/diagnostics.h"
#include "base/map.h"
#include "elf/arch/arm/tags.h"

typedef struct {
  ArmAttributes out;
  const FileAbi *sources[TAG_LIMIT];       // The input that each number came from, for messages.
  const FileAbi *arch_sources[ARCH_COUNT]; // The first input for each architecture.
  const FileAbi *file;                     // The input that is being merged.
  u32 order;                               // Its position, by which messages are sorted.
} Merger;

static void set_number(Merger *merger, ArmTag tag, u64 value) {
  if (merger->out.numbers[tag] != value)
    merger->sources[tag] = merger->file;
  merger->out.numbers[tag] = value;
}

// Reports that the current input does one thing, and that an earlier input does another.
static void report_mismatch(const Merger *merger, Reporter *report, const char *does,
                            const FileAbi *other, const char *other_does) {
  if (!merger->file->options.no_warn_mismatch)
    report(merger->order, "%s %s, but %s %s", merger->file->file, does, other->file, other_does);
}

static void report_values(const Merger *merger, Reporter *report, ArmTag tag, u64 value) {
  report_mismatch(merger, report, describe_arm_attribute(tag, value), merger->sources[tag],
                  describe_arm_attribute(tag, merger->out.numbers[tag]));
}

// For a tag whose values exclude each other, except for `neutral`, which goes with all of them.
// `report` may be NULL.
static void merge_choice(Merger *merger, ArmTag tag, u64 value, u64 neutral, Reporter *report) {
  u64 old = merger->out.numbers[tag];
  if (old == neutral)
    set_number(merger, tag, value);
  else if (value != neutral && value != old && report)
    report_values(merger, report, tag, value);
}

// The merged architecture may be that of no input, so this looks for an input to name.
static void report_arch(const Merger *merger, ArmArch arch) {
  ArmArch other = merger->out.arch, combined;
  for (ArmArch seen = 0; seen < ARCH_COUNT; seen++)
    if (merger->arch_sources[seen] && !combine_arm_archs(arch, seen, &combined))
      other = seen;
  const FileAbi *source = merger->arch_sources[other];
  report_mismatch(merger, report_error, format("is for Arm %s", arm_arch_name(arch)),
                  source ? source : merger->sources[TAG_CPU_ARCH],
                  format("is for Arm %s", arm_arch_name(other)));
}

// The processor's name is that of the first input that has the output's architecture.
static bool merge_arch(Merger *merger, const ArmAttributes *in) {
  ArmAttributes *out = &merger->out;
  ArmArch arch = out->arch;
  if (in->arch != arch && !combine_arm_archs(out->arch, in->arch, &arch)) {
    report_arch(merger, in->arch);
    return false;
  }
  if (!merger->arch_sources[in->arch])
    merger->arch_sources[in->arch] = merger->file;
  if (arch != out->arch) {
    out->arch = arch;
    out->cpu_name = arch == in->arch ? in->cpu_name : NULL;
    out->cpu_raw_name = arch == in->arch ? in->cpu_raw_name : NULL;
    merger->sources[TAG_CPU_ARCH] = merger->file;
  }
  return true;
}

static void merge_profile(Merger *merger, u64 profile) {
  u64 old = merger->out.numbers[TAG_CPU_ARCH_PROFILE];
  if (old == 'S' && (profile == 'A' || profile == 'R'))
    set_number(merger, TAG_CPU_ARCH_PROFILE, profile);
  else if (profile != 'S' || (old != 'A' && old != 'R'))
    merge_choice(merger, TAG_CPU_ARCH_PROFILE, profile, 0, report_error);
}

// From VFPv3 on, each version has two values of Tag_FP_arch: an odd one for 32 double-precision
// registers, and the next one for 16. The earlier versions have 16.
static u64 combine_fp_archs(u64 a, u64 b) {
  enum { VFP_V3 = 3 };
  u64 later = max(a, b), earlier = min(a, b);
  return later % 2 == 0 && earlier % 2 == 1 && earlier >= VFP_V3 ? later - 1 : later;
}

// Tag_ABI_HardFP_use narrows Tag_FP_arch to single precision, and means nothing without it.
static void merge_fp_hardware(u64 *out, const u64 *in) {
  if (!out[TAG_FP_ARCH])
    out[TAG_ABI_HARDFP_USE] = in[TAG_ABI_HARDFP_USE];
  else if (in[TAG_FP_ARCH] && in[TAG_ABI_HARDFP_USE] != out[TAG_ABI_HARDFP_USE])
    out[TAG_ABI_HARDFP_USE] = 0;
  out[TAG_FP_ARCH] = combine_fp_archs(out[TAG_FP_ARCH], in[TAG_FP_ARCH]);
}

// It does not matter how code that has no floating-point numbers would pass them. Most assembly
// code is marked like that.
static void merge_vfp_args(Merger *merger, const u64 *in) {
  if (!merger->out.numbers[TAG_ABI_FP_NUMBER_MODEL]) {
    set_number(merger, TAG_ABI_VFP_ARGS, in[TAG_ABI_VFP_ARGS]);
    merger->sources[TAG_ABI_VFP_ARGS] = merger->file;
  } else if (in[TAG_ABI_FP_NUMBER_MODEL]) {
    merge_choice(merger, TAG_ABI_VFP_ARGS, in[TAG_ABI_VFP_ARGS], VFP_ARGS_COMPATIBLE, report_error);
  }
}

// Code that addresses its data from the static base needs that in R9, whatever else it declares.
static void merge_r9_use(Merger *merger, const u64 *in) {
  u64 old = merger->out.numbers[TAG_ABI_PCS_R9_USE];
  if (in[TAG_ABI_PCS_RW_DATA] == RW_DATA_SB_RELATIVE && old != R9_STATIC_BASE && old != R9_UNUSED)
    report_values(merger, report_error, TAG_ABI_PCS_R9_USE, R9_STATIC_BASE);
  else
    merge_choice(merger, TAG_ABI_PCS_R9_USE, in[TAG_ABI_PCS_R9_USE], R9_UNUSED, report_error);
}

static void merge_type_sizes(Merger *merger, const u64 *in) {
  AbiOptions options = merger->file->options;
  merge_choice(merger, TAG_ABI_PCS_WCHAR_T, in[TAG_ABI_PCS_WCHAR_T], 0,
               options.no_wchar_size_warning ? NULL : report_warning);
  if (!merger->out.numbers[TAG_ABI_ENUM_SIZE])
    set_number(merger, TAG_ABI_ENUM_SIZE, in[TAG_ABI_ENUM_SIZE]);
  else if (in[TAG_ABI_ENUM_SIZE])
    merge_choice(merger, TAG_ABI_ENUM_SIZE, in[TAG_ABI_ENUM_SIZE], ENUMS_WIDE_AT_INTERFACES,
                 options.no_enum_size_warning ? NULL : report_warning);
}

// Tag_DIV_use is 0 for code that divides if its architecture can, so 0 may demand more than
// DIV_FORBIDDEN does.
static u64 rank_div_use(const ArmAttributes *attributes) {
  u64 use = attributes->numbers[TAG_DIV_USE];
  if (use)
    return use == DIV_FORBIDDEN ? 1 : 3;
  return arm_arch_has_divide(attributes->arch, attributes->numbers[TAG_CPU_ARCH_PROFILE]) ? 2 : 0;
}

static u64 combine_numbers(MergeRule rule, u64 old, u64 new) {
  switch (rule) {
  case MERGE_HIGHEST:
    return max(old, new);
  case MERGE_LOWEST:
    return min(old, new);
  case MERGE_ONE_OVER_TWO:
    return max(old, new) == 2 && min(old, new) == 1 ? 1 : max(old, new);
  case MERGE_BITS:
    return old | new;
  case MERGE_UNANIMOUS:
    return old == new ? old : 0;
  default:
    return old;
  }
}

static void merge_attributes(Merger *merger, const ArmAttributes *in) {
  ArmAttributes *out = &merger->out;
  const u64 *numbers = in->numbers;
  if (merge_arch(merger, in))
    merge_profile(merger, numbers[TAG_CPU_ARCH_PROFILE]);
  merge_fp_hardware(out->numbers, numbers);
  merge_vfp_args(merger, numbers);
  merge_r9_use(merger, numbers);
  merge_type_sizes(merger, numbers);
  merge_choice(merger, TAG_PCS_CONFIG, numbers[TAG_PCS_CONFIG], 0, report_warning);
  merge_choice(merger, TAG_ABI_FP_16BIT_FORMAT, numbers[TAG_ABI_FP_16BIT_FORMAT], 0, report_error);
  if (numbers[TAG_ABI_WMMX_ARGS] != out->numbers[TAG_ABI_WMMX_ARGS])
    report_values(merger, report_error, TAG_ABI_WMMX_ARGS, numbers[TAG_ABI_WMMX_ARGS]);
  if (rank_div_use(in) > rank_div_use(out))
    out->numbers[TAG_DIV_USE] = numbers[TAG_DIV_USE];
  if (out->conformance && !(in->conformance && equal(in->conformance, out->conformance)))
    out->conformance = NULL;
  // merge_vfp_args has to see the number model of the earlier inputs, so this comes after it.
  for (ArmTag tag = 0; tag < TAG_LIMIT; tag++)
    out->numbers[tag] = combine_numbers(arm_merge_rule(tag), out->numbers[tag], numbers[tag]);
}

static void start_merging(Merger *merger, const ArmAttributes *first) {
  merger->out = *first;
  merger->arch_sources[first->arch] = merger->file;
  for (ArmTag tag = 0; tag < TAG_LIMIT; tag++)
    merger->sources[tag] = merger->file;
}

// Thousands of objects have only a few different sections among them, and a repeated one makes no
// new demand, so it is skipped. A conflict is therefore reported for the first file that has it.
AeabiSummary merge_aeabi_attributes(const FileAbi *abis, u32 count) {
  Merger merger = {0};
  Map seen = {0};
  bool any_names_cpu = false;
  for (u32 n = 0; n < count; n++) {
    Bytes contents = abis[n].attributes;
    ArmAttributes in;
    if (!contents.size || !map_add(&seen, (Text){(const char *)contents.data, contents.size}) ||
        !read_arm_attributes(&abis[n], n, &in))
      continue;
    any_names_cpu |= in.cpu_name != NULL;
    bool is_first = !merger.file;
    merger.file = &abis[n];
    merger.order = n;
    if (is_first)
      start_merging(&merger, &in);
    else
      merge_attributes(&merger, &in);
  }
  if (!merger.file)
    return (AeabiSummary){.arch = ARCH_V4T};
  ArmAttributes *out = &merger.out;
  if (!out->cpu_name && any_names_cpu)
    out->cpu_name = format("ARM %s", arm_arch_name(out->arch));
  return (AeabiSummary){.contents = write_arm_attributes(out),
                        .arch = out->arch,
                        .profile = out->numbers[TAG_CPU_ARCH_PROFILE],
                        .is_hard_float = out->numbers[TAG_ABI_VFP_ARGS] == VFP_ARGS_VFP};
}
