// Reading and writing build attributes sections. build_attributes.h shows their layout.
#include "elf/arch/build_attributes.h"

#include "base/reader.h"

enum { FORMAT_VERSION = 'A', TAG_FILE = 1 };

// Reads a size and returns the bytes after it. The size includes itself and `start` earlier bytes.
static Reader read_sized(Reader *reader, u64 start) {
  u64 size = read_fixed(reader, 4);
  return (Reader){.rest = read_part(reader, size - 4 - start)};
}

static bool read_list(Reader reader, const AttributeVendor *vendor, BuildAttributes *list) {
  while (reader.rest.size) {
    BuildAttribute attribute = {.tag = read_unsigned(&reader)};
    if (vendor->has_number(attribute.tag))
      attribute.number = read_unsigned(&reader);
    if (vendor->has_string(attribute.tag))
      attribute.string = read_string(&reader);
    PUSH(list, attribute);
  }
  return !reader.failed;
}

static bool read_subsection(Reader reader, const AttributeVendor *vendor, BuildAttributes *list) {
  bool is_wanted = equal(read_string(&reader), vendor->name);
  while (is_wanted && reader.rest.size) {
    bool is_for_file = read_fixed(&reader, 1) == TAG_FILE;
    Reader attributes = read_sized(&reader, 1);
    if (is_for_file && !read_list(attributes, vendor, list))
      return false;
  }
  return !reader.failed;
}

bool read_build_attributes(Bytes contents, const AttributeVendor *vendor, BuildAttributes *list) {
  Reader section = {.rest = contents};
  list->count = 0;
  bool is_valid = !contents.size || read_fixed(&section, 1) == FORMAT_VERSION;
  while (is_valid && section.rest.size)
    is_valid = read_subsection(read_sized(&section, 0), vendor, list);
  return is_valid && !section.failed;
}

static void put_number(Buffer *out, u64 number) {
  for (; number > 0x7f; number >>= 7)
    PUSH(out, number | 0x80);
  PUSH(out, number);
}

static void put_string(Buffer *out, const char *string) { append(out, string, strlen(string) + 1); }

Bytes write_build_attributes(const AttributeVendor *vendor, BuildAttributes list) {
  if (!list.count)
    return (Bytes){0};
  Buffer out = {0};
  PUSH(&out, FORMAT_VERSION);
  u32 subsection = append(&out, &(u32){0}, 4);
  put_string(&out, vendor->name);
  u32 file = append(&out, (u8[5]){TAG_FILE}, 5);
  EACH(attribute, list) {
    put_number(&out, attribute->tag);
    if (vendor->has_number(attribute->tag))
      put_number(&out, attribute->number);
    if (vendor->has_string(attribute->tag))
      put_string(&out, attribute->string);
  }
  store32(out.items + subsection, out.count - subsection);
  store32(out.items + file + 1, out.count - file);
  return bytes_in(out);
}
