// AArch64 build attributes, as "Build Attributes for the Arm 64-bit Architecture" describes them
// (buildattr64, at https://github.com/ARM-software/abi-aa).
//
// An object uses them to state which protections its code supports, such as BTI. They replace GNU
// property notes in objects, and GCC 16 writes nothing else. The loader still reads notes, so weld
// translates each object's attributes into properties. The output has only the note, even under -r.
//
// The section is the byte 'A' followed by subsections, each of which has:
//
//   u32      its size, including this field
//   string   its name, such as "aeabi_feature_and_bits"
//   u8       1 if a reader that does not know the name may skip it, or else 0
//   u8       the type of its values: 0 for ULEB128, or 1 for strings
//   ...      pairs of a ULEB128 tag and a value
#include "base/reader.h"
#include "elf/arch/aarch64/aarch64.h"
#include "elf/sections/input_sections.h"

enum { FEATURE_TAG_LIMIT = 32 };

typedef struct {
  bool has_features, uses_pauth;
  u32 features;        // Tag n is bit n of GNU_PROPERTY_AARCH64_FEATURE_1_AND.
  const char *unknown; // The name of an unknown subsection that may not be skipped, or NULL.
} Attributes;

// Returns a bit for each tag whose value is not 0. Tags from FEATURE_TAG_LIMIT on share one bit.
static u64 read_tags(Reader *subsection) {
  u64 tags = 0;
  subsection->failed |= read_fixed(subsection, 1) != 0; // The values must be ULEB128.
  while (subsection->rest.size) {
    u64 tag = read_unsigned(subsection);
    tags |= (u64)(read_unsigned(subsection) != 0) << min(tag, FEATURE_TAG_LIMIT);
  }
  return tags;
}

static bool read_attributes(Bytes bytes, Attributes *attributes) {
  Reader section = {.rest = bytes};
  section.failed = bytes.size && read_fixed(&section, 1) != 'A';
  while (!section.failed && section.rest.size) {
    Reader subsection = {.rest = read_part(&section, read_fixed(&section, 4) - 4)};
    const char *name = read_string(&subsection);
    bool is_optional = read_fixed(&subsection, 1);
    if (equal(name, "aeabi_feature_and_bits")) {
      attributes->has_features = true;
      attributes->features |= (u32)read_tags(&subsection);
    } else if (equal(name, "aeabi_pauthabi")) {
      attributes->uses_pauth |= read_tags(&subsection) != 0;
    } else if (!is_optional) {
      attributes->unknown = name;
    }
    section.failed |= subsection.failed;
  }
  return !section.failed;
}

// An object whose note and attributes disagree is ill-formed. Only a feature that both of them
// claim is safe to rely on.
static void translate_features(const char *file, u32 features, Properties *properties) {
  u32 noted = property_value(*properties, GNU_PROPERTY_AARCH64_FEATURE_1_AND);
  if (noted && noted != features)
    report_warning(0,
                   "%s: its build attributes claim the features %#x, but its property note claims "
                   "%#x; only those in both count",
                   file, features, noted);
  set_property(properties, GNU_PROPERTY_AARCH64_FEATURE_1_AND, noted ? noted & features : features);
}

void aarch64_read_markings(const char *file, FileSummary *summary) {
  Attributes attributes = {0};
  if (!read_attributes(summary->attributes, &attributes))
    report_error(0, "%s: its AArch64 build attributes are damaged", file);
  else if (attributes.unknown)
    report_error(0, "%s: it requires the build attributes '%s', which are unknown", file,
                 attributes.unknown);
  else if (attributes.uses_pauth ||
           property_value(summary->properties, GNU_PROPERTY_AARCH64_FEATURE_PAUTH))
    report_error(0, "%s: it follows the PAuth ABI, which is not supported", file);
  else if (attributes.has_features)
    translate_features(file, attributes.features, &summary->properties);
}
