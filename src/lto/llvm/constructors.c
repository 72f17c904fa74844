// LLVM's constructor arrays: first reading them, and then marking one so that LLVM does not
// evaluate it.
//
// An array is an aggregate constant that lists the value IDs of its entries, and each entry lists
// those of its fields. globals.h explains value IDs.
#include "lto/llvm/constructors.h"

#include "lto/llvm/bitstream.h"
#include "lto/llvm/globals.h"

enum { ENTRY_PRIORITY, ENTRY_FUNCTION, ENTRY_KEY };

typedef struct {
  Text name; // For a global.
  bool is_local;
  u64 number;   // For an integer.
  IdList parts; // The value IDs of an aggregate's elements, or of a cast's operand.
} ModuleValue;

typedef struct {
  Bytes strings;
  VEC(ModuleValue) values; // The current module's values, indexed by value ID.
  u64 arrays[2]; // The value IDs, plus one, of the arrays of constructors and destructors.
  LlvmConstructors found;
} ConstructorReader;

static const ModuleValue *value_at(const ConstructorReader *reader, u64 number) {
  static const ModuleValue nothing = {0};
  return number < reader->values.count ? &reader->values.items[number] : &nothing;
}

static const ModuleValue *part_of(const ConstructorReader *reader, const ModuleValue *whole,
                                  u32 index) {
  return value_at(reader, index < whole->parts.count ? whole->parts.items[index] : UINT64_MAX);
}

static void finish_module(ConstructorReader *reader) {
  for (u32 kind = 0; kind < COUNT_OF(reader->arrays); kind++) {
    const ModuleValue *array = value_at(reader, reader->arrays[kind] - 1);
    for (u32 i = 0; i < array->parts.count; i++) {
      const ModuleValue *entry = part_of(reader, array, i),
                        *key = part_of(reader, entry, ENTRY_KEY);
      key = key->parts.count ? part_of(reader, key, 0) : key;
      const ModuleValue *function = part_of(reader, entry, ENTRY_FUNCTION);
      PUSH(&reader->found,
           (LlvmConstructor){.is_destructor = kind,
                             .priority = part_of(reader, entry, ENTRY_PRIORITY)->number,
                             .function = function->is_local ? (Text){0} : function->name,
                             .key = key->name,
                             .has_local_key = key->is_local});
    }
    reader->arrays[kind] = 0;
  }
  reader->values.count = 0;
}

static bool enters_for_values(void *reader, u32 block) {
  if (block == MODULE_BLOCK_ID)
    finish_module(reader);
  return block == MODULE_BLOCK_ID || block == CONSTANTS_BLOCK_ID;
}

static void read_global(ConstructorReader *reader, const BitRecord *record) {
  if (!declares_global(record))
    return;
  Text name = name_of_global(reader->strings, record);
  PUSH(&reader->values, (ModuleValue){name, .is_local = is_static(record)});
  if (text_is(name, LLVM_CONSTRUCTORS) || text_is(name, LLVM_DESTRUCTORS))
    reader->arrays[text_is(name, LLVM_DESTRUCTORS)] = operand(record, GLOBALVAR_INITID);
}

static void read_constant(ConstructorReader *reader, const BitRecord *record) {
  ModuleValue value = {0};
  if (record->code == CST_CODE_INTEGER)
    value.number = operand(record, 0) >> 1; // The lowest bit is the sign.
  else if (record->code == CST_CODE_CE_CAST)
    PUSH(&value.parts, operand(record, CE_CAST_OPVAL));
  for (u32 i = 0; record->code == CST_CODE_AGGREGATE && i < record->operands.count; i++)
    PUSH(&value.parts, operand(record, i));
  if (record->code != CST_CODE_SETTYPE)
    PUSH(&reader->values, value);
}

static bool read_value(void *reader, const BitRecord *record) {
  (record->block == MODULE_BLOCK_ID ? read_global : read_constant)(reader, record);
  return true;
}

LlvmConstructors list_llvm_constructors(Bytes file) {
  ConstructorReader reader = {.strings = find_strtab(file)};
  if (bytes_contain(reader.strings, LLVM_CONSTRUCTORS) ||
      bytes_contain(reader.strings, LLVM_DESTRUCTORS))
    walk_bitstream(file, (BitVisitor){enters_for_values, read_value, &reader});
  finish_module(&reader);
  return reader.found;
}

// No option stops GlobalOpt from evaluating constructors, but it leaves the array alone if that is
// marked `externally_initialized`. The mark changes nothing else.
//
// The mark makes the array's record longer. But the module holds the offsets of its later blocks,
// so those must not move. The room comes from dropping the IDENTIFICATION_BLOCK, which is optional:
//
//   before   | identification | module: ... array ...             | subblocks ...
//   after    | module: ... marked array ... filler records        | subblocks ...

enum { NAMES_IN_STRING_TABLE = 2 };
enum { WORD = 4, WORD_BITS = 32, BLOCK_HEADER_SIZE = 2 * WORD };

// Where the record of llvm.global_ctors is. Positions are in bits from the start of the file.
typedef struct {
  Bytes strings;
  BitRecord array;    // A copy of the record, with the mark set. Its code is 0 until it is found.
  u64 end_of_records; // The end of the records that follow it, where the next subblock starts.
  bool is_complete;
} CtorsLocation;

static bool enters_for_ctors(void *context, u32 block) {
  CtorsLocation *location = context;
  location->is_complete = location->end_of_records;
  return block == MODULE_BLOCK_ID && !location->is_complete;
}

static bool find_ctors_record(void *context, const BitRecord *record) {
  CtorsLocation *location = context;
  if (location->is_complete)
    return false;
  if (record->code == MODULE_CODE_GLOBALVAR && record->operands.count > GLOBAL_LINKAGE &&
      text_is(name_of_global(location->strings, record), LLVM_CONSTRUCTORS)) {
    u32 count = max(record->operands.count, GLOBALVAR_EXTERNALLY_INITIALIZED + 1);
    location->array = *record;
    location->array.operands.items = ENLARGE(record->operands.items, record->operands.count, count);
    location->array.operands.count = count;
    location->array.operands.items[GLOBALVAR_EXTERNALLY_INITIALIZED] = 1;
  }
  location->end_of_records = location->array.code ? record->record_end : 0;
  return true;
}

// A block at the top level starts with a word for its block ID and abbreviation width, and a word
// for its length.
typedef struct {
  u64 start, end; // In bytes.
  u32 id, width;
} TopBlock;

static TopBlock block_at(Bytes file, u64 start) {
  if (!fits(start, BLOCK_HEADER_SIZE, file.size))
    return (TopBlock){start, .end = UINT64_MAX};
  BitReader header = {file, 8 * start + 2};
  TopBlock block = {start, .end = start + BLOCK_HEADER_SIZE +
                                  (u64)WORD * load32(file.data + start + WORD)};
  block.id = read_vbr(&header, 8);
  block.width = read_vbr(&header, 4);
  return block;
}

// Returns the position after the ENTER_SUBBLOCK header at `position`, before its padding, or 0 if
// something else is there.
static u64 pass_block_header(Bytes file, u64 position, u32 width) {
  for (u32 i = 0; i < width; i++, position++)
    if ((file.data[position / 8] >> position % 8 & 1) != (ENTER_SUBBLOCK >> i & 1))
      return 0;
  BitReader header = {file, position};
  read_vbr(&header, 8);
  read_vbr(&header, 4);
  return header.position;
}

static Bytes mark_externally_initialized(Bytes file, TopBlock before, TopBlock module,
                                         const CtorsLocation *location) {
  const BitRecord *array = &location->array;
  u64 header_end = pass_block_header(file, location->end_of_records, module.width);
  u64 limit = align_up(header_end, WORD_BITS), room = module.start - before.start;
  if (!header_end || limit / 8 > file.size)
    return file;
  u64 kept = array->record_start / 8;
  BitWriter writer = {module.width, .position = 8 * (kept - room)};
  append(&writer.bytes, file.data, before.start);
  append(&writer.bytes, file.data + module.start, kept - module.start);
  store32(writer.bytes.items + before.start + WORD,
          load32(file.data + module.start + WORD) + room / WORD);

  copy_bits(&writer, file, 8 * kept, array->record_start);

  write_record(&writer, array->code, array->operands.items, array->operands.count);
  copy_bits(&writer, file, array->record_end, location->end_of_records);
  // Copies of the module's version record fill the gap, until less is left than the header's
  // padding will take up.
  while (writer.position + header_end - location->end_of_records <= limit - WORD_BITS)
    write_record(&writer, MODULE_CODE_VERSION, &(u64){NAMES_IN_STRING_TABLE}, 1);
  copy_bits(&writer, file, location->end_of_records, header_end);
  pad_to_word(&writer);
  if (writer.position != limit)
    return file;
  append(&writer.bytes, file.data + limit / 8, file.size - limit / 8);
  return bytes_in(writer.bytes);
}

Bytes forbid_constructor_evaluation(Bytes file) {
  CtorsLocation location = {.strings = find_strtab(file)};
  if (!bytes_contain(location.strings, LLVM_CONSTRUCTORS) ||
      !walk_bitstream(file, (BitVisitor){enters_for_ctors, find_ctors_record, &location}) ||
      !location.is_complete)
    return file;
  TopBlock before = {0}, module = block_at(file, WORD);
  while (module.end <= location.array.record_start / 8) {
    before = module;
    module = block_at(file, module.end);
  }
  bool has_room = before.id == IDENTIFICATION_BLOCK_ID && module.id == MODULE_BLOCK_ID;
  return has_room && module.width < WORD_BITS && location.end_of_records / 8 + WORD < module.end
             ? mark_externally_initialized(file, before, module, &location)
             : file;
}
