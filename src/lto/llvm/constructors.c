// A module's globals, and then its constants, are numbered as their records come. An array is a
// constant that lists the numbers of its entries, and an entry lists those of its fields.
#include "lto/llvm/constructors.h"

#include "lto/arrays.h"
#include "lto/llvm/globals.h"

enum { CONSTANT_INTEGER = 4, CONSTANT_AGGREGATE = 7 };
enum { FIELD_PRIORITY, FIELD_FUNCTION, FIELD_KEY };

typedef struct {
  Text name; // of a global
  bool is_local;
  u64 number;   // of an integer
  IdList parts; // of an aggregate, or the source of a cast
} Value;

typedef struct {
  Bytes strings;
  VEC(Value) values; // of the current module
  u64 arrays[2];     // of its constructors and destructors: their values' numbers, from 1
  LlvmConstructors found;
} Reading;

static bool is_string_table(void *context, u32 block) { return block == BLOCK_STRINGS; }

static bool take_strings(void *strings, const BitRecord *record) {
  *(Bytes *)strings = record->blob;
  return false;
}

Bytes find_llvm_strings(Bytes file) {
  Bytes strings = {0};
  walk_bitstream(file, (BitVisitor){is_string_table, take_strings, &strings});
  return strings;
}

static const Value *value_at(const Reading *reading, u64 number) {
  static const Value nothing = {0};
  return number < reading->values.count ? &reading->values.items[number] : &nothing;
}

static const Value *part_of(const Reading *reading, const Value *whole, u32 index) {
  return value_at(reading, index < whole->parts.count ? whole->parts.items[index] : UINT64_MAX);
}

static void finish_module(Reading *reading) {
  for (u32 kind = 0; kind < COUNT_OF(reading->arrays); kind++) {
    const Value *array = value_at(reading, reading->arrays[kind] - 1);
    for (u32 i = 0; i < array->parts.count; i++) {
      const Value *entry = part_of(reading, array, i), *key = part_of(reading, entry, FIELD_KEY);
      key = key->parts.count ? part_of(reading, key, 0) : key;
      PUSH(&reading->found, (LlvmConstructor){kind, part_of(reading, entry, FIELD_PRIORITY)->number,
                                              key->name, key->is_local});
    }
    reading->arrays[kind] = 0;
  }
  reading->values.count = 0;
}

static bool enters(void *reading, u32 block) {
  if (block == BLOCK_MODULE)
    finish_module(reading);
  return block == BLOCK_MODULE || block == BLOCK_CONSTANTS;
}

static void read_global(Reading *reading, const BitRecord *record) {
  if (record->code != MODULE_VARIABLE && record->code != MODULE_FUNCTION &&
      record->code != MODULE_ALIAS && record->code != MODULE_IFUNC)
    return;
  Text name = name_of_global(reading->strings, record);
  PUSH(&reading->values, (Value){name, .is_local = is_static(record)});
  if (text_is(name, LLVM_CONSTRUCTORS) || text_is(name, LLVM_DESTRUCTORS))
    reading->arrays[text_is(name, LLVM_DESTRUCTORS)] = operand(record, VARIABLE_INITIALISER);
}

static void read_constant(Reading *reading, const BitRecord *record) {
  Value value = {0};
  if (record->code == CONSTANT_INTEGER)
    value.number = operand(record, 0) >> 1; // the lowest bit is the sign
  else if (record->code == CONSTANT_CAST)
    PUSH(&value.parts, operand(record, CAST_SOURCE));
  for (u32 i = 0; record->code == CONSTANT_AGGREGATE && i < record->operands.count; i++)
    PUSH(&value.parts, operand(record, i));
  if (record->code != CONSTANT_TYPE)
    PUSH(&reading->values, value);
}

static bool read_value(void *reading, const BitRecord *record) {
  (record->block == BLOCK_MODULE ? read_global : read_constant)(reading, record);
  return true;
}

LlvmConstructors list_llvm_constructors(Bytes file) {
  Reading reading = {.strings = find_llvm_strings(file)};
  if (bytes_contain(reading.strings, LLVM_CONSTRUCTORS) ||
      bytes_contain(reading.strings, LLVM_DESTRUCTORS))
    walk_bitstream(file, (BitVisitor){enters, read_value, &reading});
  finish_module(&reading);
  return reading.found;
}

static bool is_module(void *context, u32 block) { return block == BLOCK_MODULE; }

// The names come before the globals.
static bool read_section_name(void *context, const BitRecord *record) {
  if (record->code == MODULE_SECTION_NAME)
    PUSH((StringList *)context, string_in(record));
  return record->code != MODULE_VARIABLE && record->code != MODULE_FUNCTION;
}

StringList list_llvm_sections(Bytes file) {
  StringList names = {0};
  walk_bitstream(file, (BitVisitor){is_module, read_section_name, &names});
  return names;
}
