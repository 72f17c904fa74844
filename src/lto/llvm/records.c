// Splits records: first the output, then the kinds of operand, and then the loop over a layout.
#include "lto/llvm/records.h"

// A number is written in ULEB128.
void put_number(RecordSplitter *splitter, u64 number) {
  for (; number >= 0x80; number >>= 7)
    PUSH(&splitter->text, (u8)(number | 0x80));
  PUSH(&splitter->text, (u8)number);
}

void put_text(RecordSplitter *splitter, Text text) {
  put_number(splitter, text.size);
  if (text.size)
    append(&splitter->text, text.data, text.size);
}

// The mark is a zero with a redundant byte, which put_number never writes.
void put_reference(RecordSplitter *splitter, IdSpace space, u64 id) {
  PUSH(&splitter->text, 0x80);
  PUSH(&splitter->text, 0);
  PUSH(&splitter->references, (IdReference){space, min(id, UINT32_MAX)});
}

const TypeFacts *function_type(const RecordSplitter *splitter, u64 id) {
  const TypeFacts *type = id < splitter->types.count ? &splitter->types.items[id] : NULL;
  return type && type->code == TYPE_CODE_FUNCTION && type->part_count ? type : NULL;
}

typedef struct {
  RecordSplitter *splitter;
  const BitRecord *record;
  u32 at, next_value;
  SplitRecord result;
} Cursor;

static bool has_more(const Cursor *cursor) {
  return cursor->result.fits && cursor->at < cursor->record->operands.count;
}

static u64 take(Cursor *cursor) {
  cursor->result.fits = has_more(cursor);
  return cursor->result.fits ? cursor->record->operands.items[cursor->at++] : 0;
}

static u64 copy_number(Cursor *cursor) {
  u64 number = take(cursor);
  put_number(cursor->splitter, number);
  return number;
}

static void copy_numbers(Cursor *cursor, u64 count) {
  for (; count && cursor->result.fits; count--)
    copy_number(cursor);
}

static void copy_until_zero(Cursor *cursor) {
  while (copy_number(cursor))
    continue;
}

static void copy_id(Cursor *cursor, IdSpace space) {
  put_reference(cursor->splitter, space, take(cursor));
}

static void copy_optional_id(Cursor *cursor, IdSpace space) {
  u64 number = take(cursor);
  if (number)
    put_reference(cursor->splitter, space, number - 1);
  else
    put_number(cursor->splitter, 0);
}

// Returns whether the value is defined later. Its distance has then wrapped around in 32 bits.
static bool copy_relative_id(Cursor *cursor, IdSpace space) {
  u32 id = cursor->next_value - (u32)take(cursor);
  put_reference(cursor->splitter, space, id);
  return id >= cursor->next_value;
}

static void copy_value_and_type(Cursor *cursor) {
  if (copy_relative_id(cursor, VALUES))
    copy_id(cursor, TYPES);
}

// The lowest bit is the sign.
static void copy_phi_operand(Cursor *cursor) {
  u64 number = take(cursor), next = cursor->next_value;
  if (has_more(cursor))
    put_reference(cursor->splitter, VALUES, number & 1 ? next + number / 2 : next - number / 2);
  else
    put_number(cursor->splitter, number);
}

static void copy_name(Cursor *cursor) {
  Bytes strtab = cursor->splitter->strtab;
  u64 offset = take(cursor), size = take(cursor);
  cursor->result.fits &= fits(offset, size, strtab.size);
  put_text(cursor->splitter, size && cursor->result.fits
                                 ? (Text){(const char *)strtab.data + offset, size}
                                 : text_of(""));
}

// A bound of more than 64 bits takes several words. One operand has the counts for both bounds.
static void copy_range(Cursor *cursor, u64 width) {
  u64 counts = width > 64 ? copy_number(cursor) : (u64)1 << 32 | 1;
  copy_numbers(cursor, (counts >> 32) + (u32)counts);
}

static void copy_range_list(Cursor *cursor) {
  u64 count = copy_number(cursor), width = copy_number(cursor);
  for (; count && cursor->result.fits; count--)
    copy_range(cursor, width);
}

// An attribute is a kind, a key, and for some kinds a value. See "PARAMATTR_GRP_CODE_ENTRY Record"
// in LLVM's "Bitcode File Format".
static void copy_attribute(Cursor *cursor) {
  enum { ENUM, INTEGER, STRING = 3, STRING_PAIR, NO_TYPE, TYPE, RANGE, RANGE_LIST };
  u64 kind = copy_number(cursor);
  if (kind == STRING || kind == STRING_PAIR)
    copy_until_zero(cursor);
  else
    copy_number(cursor);
  if (kind == INTEGER)
    copy_number(cursor);
  else if (kind == STRING_PAIR)
    copy_until_zero(cursor);
  else if (kind == TYPE)
    copy_id(cursor, TYPES);
  else if (kind == RANGE)
    copy_range(cursor, copy_number(cursor));
  else if (kind == RANGE_LIST)
    copy_range_list(cursor);
  else
    cursor->result.fits &= kind == ENUM || kind == STRING || kind == NO_TYPE;
}

static u32 code_of_part(const RecordSplitter *splitter, const TypeFacts *type, u32 part) {
  u32 id = splitter->type_parts.items[type->first_part + part];
  return id < splitter->types.count ? splitter->types.items[id].code : 0;
}

// An argument of the type `metadata` has a metadata ID, but relative to the next value's ID.
static void copy_call(Cursor *cursor) {
  const TypeFacts *type = function_type(cursor->splitter, operand(cursor->record, cursor->at));
  if (!type) {
    cursor->result.fits = false;
    return;
  }
  cursor->result.has_result = code_of_part(cursor->splitter, type, 0) != TYPE_CODE_VOID;
  copy_id(cursor, TYPES);
  copy_value_and_type(cursor);
  for (u32 i = 1; i < type->part_count && cursor->result.fits; i++) {
    u32 code = code_of_part(cursor->splitter, type, i);
    cursor->result.fits = code != TYPE_CODE_LABEL;
    copy_relative_id(cursor, code == TYPE_CODE_METADATA ? METADATA : VALUES);
  }
  while (has_more(cursor))
    copy_value_and_type(cursor);
}

static void copy_size(Cursor *cursor, u32 flag) {
  if (operand(cursor->record, 0) & flag)
    copy_optional_id(cursor, METADATA);
  else
    copy_number(cursor);
}

static void copy_operand(Cursor *cursor, char letter) {
  enum { CALL_FMF = 17 };
  switch (letter) { // clang-format off
  case 'n': copy_number(cursor); break;
  case '-': take(cursor); break;
  case 'i': put_number(cursor->splitter, take(cursor) != 0); break;
  case 'N': copy_name(cursor); break;
  case 't': copy_id(cursor, TYPES); break;
  case 'c': copy_id(cursor, VALUES); break;
  case 'M': copy_id(cursor, METADATA); break;
  case 'o': copy_optional_id(cursor, VALUES); break;
  case 'm': copy_optional_id(cursor, METADATA); break;
  case 'a': copy_optional_id(cursor, ATTRIBUTE_LISTS); break;
  case 'g': copy_optional_id(cursor, ATTRIBUTE_GROUPS); break;
  case 'k': copy_optional_id(cursor, COMDATS); break;
  case 'e': copy_optional_id(cursor, SECTION_NAMES); break;
  case 'G': copy_optional_id(cursor, GC_NAMES); break;
  case 'y': copy_size(cursor, 1 << 1); break;
  case 'z': copy_size(cursor, 1 << 2); break;
  case 'v': copy_relative_id(cursor, VALUES); break;
  case 'w': copy_value_and_type(cursor); break;
  case 's': copy_phi_operand(cursor); break;
  case 'F': copy_numbers(cursor, operand(cursor->record, 1) >> CALL_FMF & 1); break;
  case 'f': copy_call(cursor); break;
  case 'l': copy_numbers(cursor, copy_number(cursor)); break;
  case 'r': copy_range(cursor, copy_number(cursor)); break;
  case 'A': copy_attribute(cursor); break;
  default: cursor->result.fits = false;
  } // clang-format on
}

SplitRecord split_record(RecordSplitter *splitter, const BitRecord *record, const char *layout,
                         u32 next_value) {
  Cursor cursor = {splitter, record, .next_value = next_value, .result.fits = !record->blob.size};
  put_number(splitter, record->block);
  put_number(splitter, record->code);
  put_number(splitter, record->operands.count);
  for (const char *repeated = ""; has_more(&cursor); layout++) {
    if (*layout == '*')
      repeated = ++layout;
    layout = *layout ? layout : repeated;
    copy_operand(&cursor, *layout);
  }
  return cursor.result;
}
