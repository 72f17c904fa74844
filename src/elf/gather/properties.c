// Every property that weld carries over is a 32-bit mask, and its type says how masks combine.
#include "elf/gather/properties.h"

#include "elf/format.h"

#include <stdlib.h>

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

static bool read_note_data(Bytes data, u32 word, Properties *properties) {
  enum { MOST_PROPERTIES = 64 };
  for (u64 at = 0; at < data.size;) {
    if (!fits(at, 8, data.size) || !fits(at + 8, load32(data.data + at + 4), data.size) ||
        properties->count == MOST_PROPERTIES)
      return false;
    u32 type = load32(data.data + at), size = load32(data.data + at + 4);
    Property *known = find_property(*properties, type);
    if (size == 4 && known)
      known->value |= load32(data.data + at + 8);
    else if (size == 4)
      PUSH(properties, (Property){type, load32(data.data + at + 8)});
    at += 8 + align_up(size, word);
  }
  return true;
}

bool read_properties(Bytes section, u32 word, Properties *properties) {
  for (u64 at = 0; fits(at, sizeof(ElfNote), section.size);) {
    const ElfNote *note = (const ElfNote *)(section.data + at);
    u64 data = at + sizeof(ElfNote) + align_up(note->name_size, 4);
    if (!fits(data, note->data_size, section.size))
      return false;
    if (note->type == NT_GNU_PROPERTY_TYPE_0 && note->name_size == sizeof owner &&
        memcmp(note + 1, owner, sizeof owner) == 0 &&
        !read_note_data((Bytes){section.data + data, note->data_size}, word, properties))
      return false;
    at = align_up(data + note->data_size, word);
  }
  return true;
}

static PropertyRule rule_for(u32 type, const Target *target) {
  if (type >= GNU_PROPERTY_UINT32_AND_LO && type <= GNU_PROPERTY_UINT32_AND_HI)
    return PROPERTY_AND;
  if (type >= GNU_PROPERTY_UINT32_OR_LO && type <= GNU_PROPERTY_UINT32_OR_HI)
    return PROPERTY_OR;
  return target->property_rule(type);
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
  Properties stated = {0};
  EACH(property, properties)
    if (property->value)
      PUSH(&stated, *property);
  if (!stated.count)
    return (Bytes){0};
  qsort(stated.items, stated.count, sizeof(Property), compare_types);

  u32 entry_size = 2 * sizeof(u32) + word;
  Buffer note = {0};
  append(&note, &(ElfNote){sizeof owner, stated.count * entry_size, NT_GNU_PROPERTY_TYPE_0},
         sizeof(ElfNote));
  append(&note, owner, sizeof owner);
  EACH(property, stated)
    append(&note, (u32[]){property->type, sizeof property->value, property->value, 0}, entry_size);
  return (Bytes){note.items, note.count};
}

static void add_bits(Properties *properties, u32 type, u32 bits) {
  Property *known = find_property(*properties, type);
  if (known)
    known->value |= bits;
  else
    PUSH(properties, (Property){type, bits});
}

void force_properties(Properties *properties, const Target *target, const Options *options) {
  if (target->features_property)
    add_bits(properties, target->features_property, options->forced_features);
  add_bits(properties, GNU_PROPERTY_X86_ISA_1_NEEDED, options->needed_level);
  add_bits(properties, GNU_PROPERTY_1_NEEDED,
           options->forbids_adoption ? GNU_PROPERTY_1_NEEDED_INDIRECT_EXTERN_ACCESS : 0);
}

void check_features(Properties properties, const char *file, const Target *target,
                    const Options *options) {
  for (u32 bit = 0; bit < COUNT_OF(target->feature_names); bit++)
    if (target->feature_names[bit] &&
        !(property_value(properties, target->features_property) >> bit & 1))
      (options->missing_features == REPORT_ERROR ? report_error : report_warning)(
          0, "%s: it is not marked as fit for %s", file, target->feature_names[bit]);
}
