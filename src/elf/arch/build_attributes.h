// The format of a build attributes section, in which an object records how it was compiled. Arm
// defined it in "Addenda to, and Errata in, the ABI for the Arm Architecture", and RISC-V adopted
// it. AArch64 has a different one.
//
// The section is laid out like this, and each size includes everything from its own line on:
//
//   'A'
//   u32 size, "aeabi\0"          a vendor's subsection; those of other vendors are skipped
//     Tag_File, u32 size         the attributes of the whole file; those of its parts are skipped
//       ULEB128 tag, value ...   a value is a ULEB128 number, a string, or one after the other
#pragma once

#include "base/arena.h"

// The tag alone tells which parts a value has, by a rule that is the vendor's.
typedef struct {
  const char *name;
  bool (*has_number)(u64 tag);
  bool (*has_string)(u64 tag);
} AttributeVendor;

typedef struct {
  u64 tag, number;
  const char *string; // NULL if the tag has none.
} BuildAttribute;

typedef VEC(BuildAttribute) BuildAttributes;

// Replaces the contents of `list` with the vendor's attributes. Returns false if the section is
// damaged.
bool read_build_attributes(Bytes contents, const AttributeVendor *vendor, BuildAttributes *list);

// Returns the contents of a section, which are empty if the list is.
Bytes write_build_attributes(const AttributeVendor *vendor, BuildAttributes list);
