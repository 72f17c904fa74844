// GNU program properties, which gnu_properties.h explains. The first part reads, merges and writes
// the notes, and the second applies the command-line options.
#include "elf/sections/gnu_properties.h"

#include "elf/format.h"
#include "elf/symbols/resolve.h"
#include "elf/synthetic/memtag.h"

#include <stdio.h>
#include <stdlib.h>

// Notes

static const char owner[] = "GNU";

static Property *find_property(Properties properties, u32 type) {
  EACH(property, properties)
    if (property->type == type)
      return property;
  return NULL;
}

u32 property_value(Properties properties, u32 type) {
  const Property *property = find_property(properties, type);
  return property ? property->value : 0;
}

void set_property(Properties *properties, u32 type, u32 value) {
  Property *known = find_property(*properties, type);
  if (known)
    known->value = value;
  else
    PUSH(properties, (Property){type, value});
}

void add_to_property(Properties *properties, u32 type, u32 bits) {
  set_property(properties, type, property_value(*properties, type) | bits);
}

static PropertyRule rule_for(u32 type, const Target *target) {
  if (type >= GNU_PROPERTY_UINT32_AND_LO && type <= GNU_PROPERTY_UINT32_AND_HI)
    return PROPERTY_AND;
  if (type >= GNU_PROPERTY_UINT32_OR_LO && type <= GNU_PROPERTY_UINT32_OR_HI)
    return PROPERTY_OR;
  return target->property_rule ? target->property_rule(type) : PROPERTY_DROPPED;
}

static u32 value_of_data(Bytes data) {
  if (data.size == sizeof(u32))
    return load32(data.data);
  for (u64 i = 0; i < data.size; i++)
    if (data.data[i])
      return true;
  return false;
}

// Reads a note's descriptor. Properties that will be dropped are recorded too, since a target may
// need to inspect them. The limit keeps the linear searches short.
static bool read_property_array(Bytes data, const Target *target, Properties *properties) {
  enum { MAX_PROPERTIES = 64 };
  for (u64 at = 0; at < data.size;) {
    if (!fits(at, 8, data.size) || !fits(at + 8, load32(data.data + at + 4), data.size) ||
        properties->count == MAX_PROPERTIES)
      return false;
    u32 type = load32(data.data + at), size = load32(data.data + at + 4);
    if (size == sizeof(u32) || rule_for(type, target) == PROPERTY_DROPPED)
      add_to_property(properties, type, value_of_data((Bytes){data.data + at + 8, size}));
    at += 8 + align_up(size, target->class->word);
  }
  return true;
}

bool read_properties(Bytes section, const Target *target, Properties *properties) {
  for (u64 at = 0; fits(at, sizeof(ElfNhdr), section.size);) {
    const ElfNhdr *note = (const ElfNhdr *)(section.data + at);
    u64 data = at + sizeof(ElfNhdr) + align_up(note->n_namesz, 4);
    if (!fits(data, note->n_descsz, section.size))
      return false;
    if (note->n_type == NT_GNU_PROPERTY_TYPE_0 && note->n_namesz == sizeof owner &&
        memcmp(note + 1, owner, sizeof owner) == 0 &&
        !read_property_array((Bytes){section.data + data, note->n_descsz}, target, properties))
      return false;
    at = align_up(data + note->n_descsz, target->class->word);
  }
  return true;
}

void merge_properties(Properties *total, Properties more, bool is_first, const Target *target) {
  u32 kept = 0;
  EACH(property, *total) {
    PropertyRule rule = rule_for(property->type, target);
    u32 value = property_value(more, property->type);
    value = rule == PROPERTY_AND ? property->value & value : property->value | value;
    if (rule == PROPERTY_OR || find_property(more, property->type))
      total->items[kept++] = (Property){property->type, value};
  }
  total->count = kept;
  EACH(property, more) {
    PropertyRule rule = rule_for(property->type, target);
    if (is_first ? rule != PROPERTY_DROPPED
                 : rule == PROPERTY_OR && !find_property(*total, property->type))
      PUSH(total, *property);
  }
}

static int compare_types(const void *a, const void *b) {
  u32 left = ((const Property *)a)->type, right = ((const Property *)b)->type;
  return (left > right) - (left < right);
}

Bytes make_property_note(Properties properties, u32 word) {
  Properties nonzero = {0};
  EACH(property, properties)
    if (property->value)
      PUSH(&nonzero, *property);
  if (!nonzero.count)
    return (Bytes){0};
  qsort(nonzero.items, nonzero.count, sizeof(Property), compare_types);

  Buffer note = {0};
  append(&note, &(ElfNhdr){sizeof owner, 0, NT_GNU_PROPERTY_TYPE_0}, sizeof(ElfNhdr));
  append(&note, owner, sizeof owner);
  EACH(property, nonzero) {
    u32 size = property->type == GNU_PROPERTY_MEMORY_SEAL ? 0 : sizeof property->value;
    append(&note, (u32[]){property->type, size, property->value, 0},
           2 * sizeof(u32) + align_up(size, word));
  }
  ((ElfNhdr *)note.items)->n_descsz = note.count - sizeof(ElfNhdr) - sizeof owner;
  return (Bytes){note.items, note.count};
}

// Command-line options

static const struct {
  const char *name, *compiler_flag;
  bool warns_if_forced; // By default, MARKING_ALWAYS warns about each object without the feature.
} features[FEATURE_COUNT] = {
    [FEATURE_IBT] = {"IBT", "-fcf-protection", true},
    [FEATURE_SHSTK] = {"SHSTK", "-fcf-protection", true},
    [FEATURE_LAM_U48] = {.name = "LAM_U48"},
    [FEATURE_LAM_U57] = {.name = "LAM_U57"},
    [FEATURE_BTI] = {"BTI", "-mbranch-protection=standard", true},
    [FEATURE_GCS] = {"GCS", "-mbranch-protection=standard", true},
    [FEATURE_ZICFILP_UNLABELED] = {"Zicfilp without labels", "-fcf-protection=branch", false},
    [FEATURE_ZICFILP_FUNC_SIG] = {"Zicfilp with func-sig labels",
                                  "-fcf-protection=branch -mcf-branch-label-scheme=func-sig",
                                  false},
    [FEATURE_ZICFISS] = {"Zicfiss", "-fcf-protection=return", false},
};

// As in GNU ld, an option such as -z ibt overrides -z cet-report for its feature.
static Severity severity_of(Feature feature, const ElfOptions *options) {
  FeatureRequest request = options->features[feature];
  if (request.marking == MARKING_QUIETLY)
    return REPORT_NOTHING;
  if (request.report != REPORT_DEFAULT)
    return request.report;
  return request.marking == MARKING_ALWAYS && features[feature].warns_if_forced ? REPORT_WARNING
                                                                                : REPORT_NOTHING;
}

static bool has_feature(Properties properties, Feature feature, const Target *target) {
  return target->features.bits[feature] & property_value(properties, target->features.property);
}

static void check_feature(Properties properties, Feature feature, Severity severity,
                          const ElfFile *file, const Target *target) {
  if (severity == REPORT_NOTHING || !target->features.bits[feature] ||
      has_feature(properties, feature, target))
    return;
  const char *flag = features[feature].compiler_flag;
  (severity == REPORT_ERROR ? report_error : report_warning)(
      0, "%s: it is not marked as fit for %s%s", file_name(&file->base), features[feature].name,
      flag ? format("; compile it with %s", flag) : "");
}

// RISC-V's two schemes for landing pads exclude each other.
static void check_label_scheme(Properties properties, const ElfFile *file, const Target *target,
                               const ElfOptions *options) {
  bool is_unlabeled = has_feature(properties, FEATURE_ZICFILP_UNLABELED, target),
       is_labeled = has_feature(properties, FEATURE_ZICFILP_FUNC_SIG, target);
  Feature other = is_labeled ? FEATURE_ZICFILP_UNLABELED : FEATURE_ZICFILP_FUNC_SIG;
  if (is_unlabeled && is_labeled)
    report_error(0, "%s: it is marked for landing pads both with and without labels",
                 file_name(&file->base));
  else if ((is_unlabeled || is_labeled) && options->features[other].marking == MARKING_ALWAYS)
    report_warning(0, "%s: its landing pads follow another scheme than -z zicfilp names",
                   file_name(&file->base));
}

// The line has GNU ld's form.
static void print_isa_levels(const ElfFile *file, const char *kind, u32 levels) {
  static const char *const names[] = {"baseline", "v2", "v3", "v4"};
  const char *list = "";
  for (; levels; levels &= levels - 1) {
    u32 bit = __builtin_ctz(levels);
    list = format("%s%s%s", list, *list ? ", " : "",
                  bit < COUNT_OF(names) ? format("x86-64-%s", names[bit])
                                        : format("<unknown: %x>", 1U << bit));
  }
  if (*list)
    fprintf(stderr, "%s: x86 ISA %s: %s\n", file_name(&file->base), kind, list);
}

static bool has_isa_levels(const Target *target) {
  return target->property_rule &&
         target->property_rule(GNU_PROPERTY_X86_ISA_1_NEEDED) != PROPERTY_DROPPED;
}

void check_features(Properties properties, const ElfFile *file, const Target *target,
                    const ElfOptions *options) {
  for (Feature feature = 0; feature < FEATURE_COUNT; feature++)
    check_feature(properties, feature, severity_of(feature, options), file, target);
  check_label_scheme(properties, file, target, options);
  if (options->z_isa_level_report & ISA_LEVELS_NEEDED && has_isa_levels(target))
    print_isa_levels(file, "needed", property_value(properties, GNU_PROPERTY_X86_ISA_1_NEEDED));
  if (options->z_isa_level_report & ISA_LEVELS_USED && has_isa_levels(target))
    print_isa_levels(file, "used", property_value(properties, GNU_PROPERTY_X86_ISA_1_USED));
}

static Properties read_library_properties(const ElfFile *file, const Target *target) {
  Properties properties = {0};
  for (u32 i = 1; i < file->section_count; i++) {
    ElfShdr section = section_header(file, i);
    if (section.sh_type == SHT_NOTE &&
        fits(section.sh_offset, section.sh_size, file->base.origin.bytes.size))
      read_properties(section_bytes(file, i), target, &properties);
  }
  return properties;
}

void check_library_features(Properties output, const Resolution *resolution, const Target *target,
                            const ElfOptions *options) {
  Severity severity = options->z_gcs_report_dynamic,
           for_objects = severity_of(FEATURE_GCS, options);
  // By default, libraries are reported as objects are, but never as errors.
  if (severity == REPORT_DEFAULT)
    severity = for_objects == REPORT_ERROR ? REPORT_WARNING : for_objects;
  if (severity == REPORT_NOTHING || !has_feature(output, FEATURE_GCS, target))
    return;
  for (FileId id = 0; id < resolution->file_count; id++) {
    const ElfFile *file = elf_file(resolution, id);
    if (file->shared)
      check_feature(read_library_properties(file, target), FEATURE_GCS, severity, file, target);
  }
}

static void warn_of_other_target(const char *name, const Target *target) {
  report_warning(0, "the -z option for %s is ignored: %s has no such feature", name, target->name);
}

void apply_feature_options(Properties *properties, const Target *target,
                           const ElfOptions *options) {
  u32 bits = property_value(*properties, target->features.property);
  for (Feature feature = 0; feature < FEATURE_COUNT; feature++) {
    Marking marking = options->features[feature].marking;
    bool is_forced = marking == MARKING_ALWAYS || marking == MARKING_QUIETLY;
    if (is_forced && !target->features.bits[feature])
      warn_of_other_target(features[feature].name, target);
    if (is_forced)
      bits |= target->features.bits[feature];
    else if (marking == MARKING_NEVER)
      bits &= ~target->features.bits[feature];
  }
  set_property(properties, target->features.property, bits);

  if (has_isa_levels(target))
    add_to_property(properties, GNU_PROPERTY_X86_ISA_1_NEEDED, options->z_x86_64_isa_level);
  else if (options->z_x86_64_isa_level)
    warn_of_other_target("a level of x86-64", target);
  if (options->z_indirect_extern_access)
    add_to_property(properties, GNU_PROPERTY_1_NEEDED,
                    GNU_PROPERTY_1_NEEDED_INDIRECT_EXTERN_ACCESS);
  if (options->z_memory_seal)
    set_property(properties, GNU_PROPERTY_MEMORY_SEAL, true);
  check_memtag_options(options, target);
}
