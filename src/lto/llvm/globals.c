// Reads what a module's records say about its globals and the irsymtab does not: which are aliases,
// which functions the optimiser must leave alone, and which sections they are in.
//
// A function's record names a list of attribute groups, and each group has some attributes.
#include "lto/llvm/globals.h"

#include "lto/ir.h"

// An attribute in a group starts with one of these, and then has an ATTR_KIND_* key. An integer
// attribute also has a value.
enum { ENUM_ATTRIBUTE, INTEGER_ATTRIBUTE };
enum { ATTR_KIND_NO_INLINE = 14, ATTR_KIND_OPTIMIZE_NONE = 37 };

typedef struct {
  u64 name_offset, name_size;
  u64 target;     // For an alias or a cast, the index of its operand in `values`, plus one.
  u64 attributes; // A bit for each ATTR_KIND_* value below 64.
  bool is_static;
} NamedValue;

typedef struct {
  u64 id, attributes;
} AttributeGroup;

typedef struct {
  VEC(NamedValue) values;
  VEC(AttributeGroup) groups;
  VEC(u64) lists;  // For each attribute list, the union of its groups' attributes.
  u32 first_value; // The index in `values` of the current module's value ID 0.
  Bytes strings;
} DetailReader;

static bool enters_for_details(void *context, u32 block) {
  DetailReader *reader = context;
  if (block == MODULE_BLOCK_ID) {
    reader->first_value = reader->values.count;
    reader->groups.count = reader->lists.count = 0;
  }
  return block == MODULE_BLOCK_ID || block == PARAMATTR_BLOCK_ID ||
         block == PARAMATTR_GROUP_BLOCK_ID || block == CONSTANTS_BLOCK_ID ||
         block == STRTAB_BLOCK_ID;
}

// A group's record has its ID, the parameter that it applies to, and its attributes. The enum and
// integer attributes come before the string ones, where this stops.
static AttributeGroup read_group(const BitRecord *record) {
  AttributeGroup group = {.id = operand(record, 0)};
  for (u32 i = 2; i < record->operands.count && operand(record, i) <= INTEGER_ATTRIBUTE;
       i += 2 + operand(record, i))
    group.attributes |= operand(record, i + 1) < 64 ? (u64)1 << operand(record, i + 1) : 0;
  return group;
}

static u64 read_list(const DetailReader *reader, const BitRecord *record) {
  u64 attributes = 0;
  EACH(id, record->operands)
    EACH(group, reader->groups)
      attributes |= group->id == *id ? group->attributes : 0;
  return attributes;
}

static void read_global(DetailReader *reader, const BitRecord *record) {
  NamedValue value = {.name_offset = operand(record, GLOBAL_STRTAB_OFFSET),
                      .name_size = operand(record, GLOBAL_STRTAB_SIZE),
                      .is_static = is_static(record)};
  u64 list = operand(record, FUNCTION_PARAMATTR) - 1;
  if (record->code == MODULE_CODE_ALIAS)
    value.target = reader->first_value + operand(record, ALIAS_ALIASEE) + 1;
  else if (record->code == MODULE_CODE_FUNCTION)
    value.attributes = list < reader->lists.count ? reader->lists.items[list] : 0;
  if (declares_global(record))
    PUSH(&reader->values, value);
}

static bool read_detail_record(void *context, const BitRecord *record) {
  DetailReader *reader = context;
  if (record->block == STRTAB_BLOCK_ID)
    reader->strings = record->blob;
  else if (record->block == PARAMATTR_GROUP_BLOCK_ID)
    PUSH(&reader->groups, read_group(record));
  else if (record->block == PARAMATTR_BLOCK_ID)
    PUSH(&reader->lists, read_list(reader, record));
  else if (record->block == MODULE_BLOCK_ID)
    read_global(reader, record);
  else if (record->code == CST_CODE_CE_CAST)
    PUSH(&reader->values,
         (NamedValue){.target = reader->first_value + operand(record, CE_CAST_OPVAL) + 1});
  else if (record->code != CST_CODE_SETTYPE)
    PUSH(&reader->values, (NamedValue){0});
  return true;
}

static Text name_of(const DetailReader *reader, const NamedValue *value) {
  return fits(value->name_offset, value->name_size, reader->strings.size)
             ? (Text){(const char *)reader->strings.data + value->name_offset, value->name_size}
             : text_of("");
}

// Follows aliases and casts to the global behind them. The limit is for damaged bitcode, which
// could have a cycle.
static const NamedValue *follow(const DetailReader *reader, const NamedValue *value) {
  enum { LONGEST_CHAIN = 16 };
  for (u32 i = 0; i < LONGEST_CHAIN && value->target - 1 < reader->values.count; i++)
    value = &reader->values.items[value->target - 1];
  return value;
}

IrDetails list_llvm_details(const IrModule *module) {
  DetailReader reader = {0};
  IrDetails details = {0};
  walk_bitstream(module->bytes, (BitVisitor){enters_for_details, read_detail_record, &reader});
  EACH(value, reader.values) {
    const NamedValue *target = follow(&reader, value);
    if (value->name_size)
      PUSH(&details,
           (IrDetail){.name = name_of(&reader, value),
                      .alias_of = target == value ? text_of("") : name_of(&reader, target),
                      .is_unoptimised = target->attributes >> ATTR_KIND_OPTIMIZE_NONE & 1,
                      .is_never_inlined = target->attributes >> ATTR_KIND_NO_INLINE & 1,
                      .is_static = value->is_static});
  }
  return details;
}

typedef struct {
  NameVisitor *visit;
  void *context;
} AttributeVisitor;

static bool enters_for_attributes(void *context, u32 block) {
  return block == MODULE_BLOCK_ID || block == PARAMATTR_GROUP_BLOCK_ID;
}

// Each string ends in a 0, and no key has a control character. So the strings can be found without
// knowing the form of each other attribute, which changes between versions of LLVM.
static bool visit_strings_of_group(void *context, const BitRecord *record) {
  const AttributeVisitor *visitor = context;
  if (record->block == MODULE_BLOCK_ID)
    return !declares_global(record); // The groups come before the globals.
  for (u32 start = 0, at = 0; at < record->operands.count; at++) {
    if (!operand(record, at) && at > start)
      visitor->visit(visitor->context, text_of(characters(record, start, at - start)));
    start = operand(record, at) < ' ' ? at + 1 : start;
  }
  return true;
}

void visit_llvm_string_attributes(const IrModule *module, NameVisitor *visit, void *context) {
  walk_bitstream(module->bytes, (BitVisitor){enters_for_attributes, visit_strings_of_group,
                                             &(AttributeVisitor){visit, context}});
}

static bool is_strtab(void *context, u32 block) { return block == STRTAB_BLOCK_ID; }

static bool take_strtab(void *strings, const BitRecord *record) {
  *(Bytes *)strings = record->blob;
  return false;
}

Bytes find_strtab(Bytes file) {
  Bytes strings = {0};
  walk_bitstream(file, (BitVisitor){is_strtab, take_strtab, &strings});
  return strings;
}

static bool is_module(void *context, u32 block) { return block == MODULE_BLOCK_ID; }

// The section names come before the globals, so reading stops at the first global.
static bool read_section_name(void *context, const BitRecord *record) {
  if (record->code == MODULE_CODE_SECTIONNAME)
    PUSH((StringList *)context, string_in(record));
  return record->code != MODULE_CODE_GLOBALVAR && record->code != MODULE_CODE_FUNCTION;
}

StringList list_llvm_sections(Bytes file) {
  StringList names = {0};
  walk_bitstream(file, (BitVisitor){is_module, read_section_name, &names});
  return names;
}
