// What a module says of its definitions and its symbol table does not: which are aliases, and which
// functions the optimiser must leave alone.
//
// Globals, and then constants, are numbered as their records come. A function names a list of
// groups of attributes.
#include "lto/ir.h"
#include "lto/llvm/globals.h"

enum { ALIAS_TARGET = 4, FUNCTION_ATTRIBUTES = 6 };
enum { PLAIN_ATTRIBUTE, NUMBER_ATTRIBUTE, NO_INLINE = 14, OPTIMISE_NONE = 37 };

typedef struct {
  u64 name_offset, name_size;
  u64 target;     // of an alias or a cast, from 1
  u64 attributes; // a bit for each
  bool is_static;
} Value;

typedef struct {
  u64 id, attributes;
} AttributeGroup;

typedef struct {
  VEC(Value) values;
  VEC(AttributeGroup) groups;
  VEC(u64) lists;
  u32 first_value; // of the current module
  Bytes strings;
} Reading;

static bool enters(void *context, u32 block) {
  Reading *reading = context;
  if (block == BLOCK_MODULE) {
    reading->first_value = reading->values.count;
    reading->groups.count = reading->lists.count = 0;
  }
  return block == BLOCK_MODULE || block == BLOCK_ATTRIBUTE_LISTS ||
         block == BLOCK_ATTRIBUTE_GROUPS || block == BLOCK_CONSTANTS || block == BLOCK_STRINGS;
}

// After its id and what it applies to, a group has the plain attributes before all others.
static AttributeGroup read_group(const BitRecord *record) {
  AttributeGroup group = {.id = operand(record, 0)};
  for (u32 i = 2; i < record->operands.count && operand(record, i) <= NUMBER_ATTRIBUTE;
       i += 2 + operand(record, i))
    group.attributes |= operand(record, i + 1) < 64 ? (u64)1 << operand(record, i + 1) : 0;
  return group;
}

static u64 read_list(const Reading *reading, const BitRecord *record) {
  u64 attributes = 0;
  EACH(id, record->operands)
    EACH(group, reading->groups)
      attributes |= group->id == *id ? group->attributes : 0;
  return attributes;
}

static void read_global(Reading *reading, const BitRecord *record) {
  Value value = {operand(record, NAME_OFFSET), .name_size = operand(record, NAME_SIZE),
                 .is_static = is_static(record)};
  u64 list = operand(record, FUNCTION_ATTRIBUTES) - 1;
  if (record->code == MODULE_ALIAS)
    value.target = reading->first_value + operand(record, ALIAS_TARGET) + 1;
  else if (record->code == MODULE_FUNCTION)
    value.attributes = list < reading->lists.count ? reading->lists.items[list] : 0;
  else if (record->code != MODULE_VARIABLE && record->code != MODULE_IFUNC)
    return;
  PUSH(&reading->values, value);
}

static bool reads_on(void *context, const BitRecord *record) {
  Reading *reading = context;
  if (record->block == BLOCK_STRINGS)
    reading->strings = record->blob;
  else if (record->block == BLOCK_ATTRIBUTE_GROUPS)
    PUSH(&reading->groups, read_group(record));
  else if (record->block == BLOCK_ATTRIBUTE_LISTS)
    PUSH(&reading->lists, read_list(reading, record));
  else if (record->block == BLOCK_MODULE)
    read_global(reading, record);
  else if (record->code == CONSTANT_CAST)
    PUSH(&reading->values,
         (Value){.target = reading->first_value + operand(record, CAST_SOURCE) + 1});
  else if (record->code != CONSTANT_TYPE)
    PUSH(&reading->values, (Value){0});
  return true;
}

static Text name_of(const Reading *reading, const Value *value) {
  return fits(value->name_offset, value->name_size, reading->strings.size)
             ? (Text){(const char *)reading->strings.data + value->name_offset, value->name_size}
             : text_of("");
}

// Damaged bitcode could go round in a circle.
static const Value *follow(const Reading *reading, const Value *value) {
  enum { LONGEST_CHAIN = 16 };
  for (u32 i = 0; i < LONGEST_CHAIN && value->target - 1 < reading->values.count; i++)
    value = &reading->values.items[value->target - 1];
  return value;
}

IrDetails list_llvm_details(const IrModule *module) {
  Reading reading = {0};
  IrDetails details = {0};
  walk_bitstream(module->bytes, (BitVisitor){enters, reads_on, &reading});
  EACH(value, reading.values) {
    const Value *target = follow(&reading, value);
    if (value->name_size)
      PUSH(&details, (IrDetail){name_of(&reading, value),
                                target == value ? text_of("") : name_of(&reading, target),
                                .is_unoptimised = target->attributes >> OPTIMISE_NONE & 1,
                                .is_never_inlined = target->attributes >> NO_INLINE & 1,
                                .is_static = value->is_static});
  }
  return details;
}
