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
  return target->property_rule(type);
}

static u32 value_of_data(Bytes data) {
  if (data.size == sizeof(u32))
    return load32(data.data);
  for (u64 i = 0; i < data.size; i++)
    if (data.data[i])
      return true;
  return false;
}

static bool read_note_data(Bytes data, const Target *target, Properties *properties) {
  enum { MOST_PROPERTIES = 64 };
  for (u64 at = 0; at < data.size;) {
    if (!fits(at, 8, data.size) || !fits(at + 8, load32(data.data + at + 4), data.size) ||
        properties->count == MOST_PROPERTIES)
      return false;
    u32 type = load32(data.data + at), size = load32(data.data + at + 4);
    if (size == sizeof(u32) || rule_for(type, target) == PROPERTY_DROPPED)
      add_to_property(properties, type, value_of_data((Bytes){data.data + at + 8, size}));
    at += 8 + align_up(size, target->class->word);
  }
  return true;
}

bool read_properties(Bytes section, const Target *target, Properties *properties) {
  for (u64 at = 0; fits(at, sizeof(ElfNote), section.size);) {
    const ElfNote *note = (const ElfNote *)(section.data + at);
    u64 data = at + sizeof(ElfNote) + align_up(note->name_size, 4);
    if (!fits(data, note->data_size, section.size))
      return false;
    if (note->type == NT_GNU_PROPERTY_TYPE_0 && note->name_size == sizeof owner &&
        memcmp(note + 1, owner, sizeof owner) == 0 &&
        !read_note_data((Bytes){section.data + data, note->data_size}, target, properties))
      return false;
    at = align_up(data + note->data_size, target->class->word);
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
