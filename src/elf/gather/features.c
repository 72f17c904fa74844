// Applies each feature's request to its bit in the Target. The reports have GNU ld's defaults.
#include "elf/gather/features.h"

static const struct {
  const char *name, *compiler_flag;
} features[FEATURE_COUNT] = {
    [FEATURE_IBT] = {"IBT", "-fcf-protection"},
    [FEATURE_SHSTK] = {"SHSTK", "-fcf-protection"},
    [FEATURE_LAM_U48] = {.name = "LAM_U48"},
    [FEATURE_LAM_U57] = {.name = "LAM_U57"},
    [FEATURE_BTI] = {"BTI", "-mbranch-protection=standard"},
    [FEATURE_GCS] = {"GCS", "-mbranch-protection=standard"},
    [FEATURE_ZICFILP] = {"Zicfilp", "-fcf-protection=branch"},
    [FEATURE_ZICFISS] = {"Zicfiss", "-fcf-protection=return"},
};

static Severity severity_of(FeatureRequest request) {
  if (request.report != REPORT_DEFAULT)
    return request.report;
  return request.marking == MARKING_ALWAYS ? REPORT_WARNING : REPORT_NOTHING;
}

static void check_feature(Properties properties, Feature feature, Severity severity,
                          const InputFile *file, const Target *target) {
  if (severity != REPORT_NOTHING &&
      target->features.bits[feature] & ~property_value(properties, target->features.property))
    (severity == REPORT_ERROR ? report_error : report_warning)(
        0, "%s: it is not marked as fit for %s; compile it with %s", file_name(file),
        features[feature].name, features[feature].compiler_flag);
}

void check_features(Properties properties, const InputFile *file, const Target *target,
                    const Options *options) {
  for (Feature feature = 0; feature < FEATURE_COUNT; feature++)
    check_feature(properties, feature, severity_of(options->features[feature]), file, target);
}

void check_library_features(const InputFile *file, const Target *target, const Options *options) {
  Severity severity = options->library_gcs_report,
           for_objects = options->features[FEATURE_GCS].report;
  if (severity == REPORT_DEFAULT)
    severity = for_objects == REPORT_ERROR ? REPORT_WARNING : for_objects;
  if (severity == REPORT_DEFAULT)
    return;
  Properties properties = {0};
  for (u32 i = 1; i < file->section_count; i++) {
    const ElfSection *section = &file->sections[i];
    if (section->type == SHT_NOTE && fits(section->offset, section->size, file->origin.bytes.size))
      read_properties(section_bytes(file, i), target, &properties);
  }
  check_feature(properties, FEATURE_GCS, severity, file, target);
}

static void warn_of_foreign(const char *name, const Target *target) {
  report_warning(0, "the -z option for %s is ignored: %s has no such feature", name, target->name);
}

void apply_feature_options(Properties *properties, const Target *target, const Options *options) {
  u32 claimed = property_value(*properties, target->features.property);
  for (Feature feature = 0; feature < FEATURE_COUNT; feature++) {
    Marking marking = options->features[feature].marking;
    bool is_forced = marking == MARKING_ALWAYS || marking == MARKING_QUIETLY;
    if (is_forced && !target->features.bits[feature])
      warn_of_foreign(features[feature].name, target);
    if (is_forced)
      claimed |= target->features.bits[feature];
    else if (marking == MARKING_NEVER)
      claimed &= ~target->features.bits[feature];
  }
  set_property(properties, target->features.property,
               is_partial(options) ? claimed : claimed & ~target->features.beyond_plt);

  if (target->property_rule(GNU_PROPERTY_X86_ISA_1_NEEDED) != PROPERTY_DROPPED)
    add_to_property(properties, GNU_PROPERTY_X86_ISA_1_NEEDED, options->needed_level);
  else if (options->needed_level)
    warn_of_foreign("a level of x86-64", target);
  if (options->forbids_adoption)
    add_to_property(properties, GNU_PROPERTY_1_NEEDED,
                    GNU_PROPERTY_1_NEEDED_INDIRECT_EXTERN_ACCESS);
}
