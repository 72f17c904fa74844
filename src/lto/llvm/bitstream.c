// The LLVM bitstream: first the reader, from single fields up to blocks, and then the writer.
//
// The input is untrusted. The reader sets `damaged` and stops, and never reads outside the file.
#include "lto/llvm/bitstream.h"

enum { BLOCKINFO_BLOCK_ID = 0, BLOCKINFO_CODE_SETBID = 1, BLOCK_ID_LIMIT = 32, DEEPEST_BLOCK = 8 };
// FIXED to BLOB have the values that DEFINE_ABBREV uses. The stream marks a literal with a separate
// bit.
typedef enum { LITERAL, FIXED, VBR, ARRAY, CHAR6, BLOB } Encoding;

typedef struct {
  Encoding encoding;
  u64 value; // A literal's value, or the width of a Fixed or VBR field.
} AbbrevOp;

typedef VEC(AbbrevOp) Abbrev;
typedef VEC(Abbrev) Abbrevs;

typedef struct {
  BitReader bits;
  BitVisitor visitor;
  // The abbreviations that the BLOCKINFO block defined, by block ID.
  Abbrevs block_info[BLOCK_ID_LIMIT];
  BitRecord record;
  bool damaged;
} BitstreamParser;

// `count` is at most 32.
static ALWAYS_INLINE u64 read_bits(BitReader *reader, u32 count) {
  u64 at = reader->position / 8, word = 0;
  if (LIKELY(at + sizeof word <= reader->bytes.size))
    word = load64(reader->bytes.data + at);
  else
    for (u64 i = at; i < reader->bytes.size; i++)
      word |= (u64)reader->bytes.data[i] << 8 * (i - at);
  word >>= reader->position % 8;
  reader->position += count;
  return word & (((u64)1 << count) - 1);
}

u64 read_vbr(BitReader *reader, u32 width) {
  u64 value = 0, more = (u64)1 << (width - 1), chunk = more;
  for (u32 shift = 0; chunk & more && shift < 64; shift += width - 1) {
    chunk = read_bits(reader, width);
    value |= (chunk & ~more) << shift;
  }
  return value;
}

// Reads a count of things that take at least a bit each, and so cannot exceed the bits that are
// left.
static u64 read_count(BitstreamParser *parser, u32 width) {
  u64 count = read_vbr(&parser->bits, width);
  parser->damaged |= !fits(parser->bits.position, count, 8 * parser->bits.bytes.size);
  return parser->damaged ? 0 : count;
}

// Reads bytes that are aligned to 32 bits at both ends.
static Bytes read_bytes(BitstreamParser *parser, u64 size) {
  u64 start = align_up(parser->bits.position, 32) / 8;
  parser->damaged |= !fits(start, size, parser->bits.bytes.size);
  if (parser->damaged)
    return (Bytes){0};
  parser->bits.position = align_up(start + size, 4) * 8;
  return (Bytes){parser->bits.bytes.data + start, size};
}

static Abbrev read_abbrev(BitstreamParser *parser) {
  enum { MOST_OPS = 256 };
  Abbrev abbrev = {0};
  for (u64 left = read_count(parser, 5); left && !parser->damaged; left--) {
    bool is_literal = read_bits(&parser->bits, 1);
    AbbrevOp op = {.encoding = is_literal ? LITERAL : read_bits(&parser->bits, 3)};
    op.value = op.encoding <= VBR ? read_vbr(&parser->bits, is_literal ? 8 : 5) : 0;
    // A field of no bits is the literal 0.
    if (op.encoding <= VBR && !op.value)
      op.encoding = LITERAL;
    parser->damaged |= op.encoding > BLOB || left > MOST_OPS ||
                       (op.encoding != LITERAL && op.value > 32) ||
                       (op.encoding == VBR && op.value < 2) || (op.encoding == ARRAY && left != 2);
    PUSH(&abbrev, op);
  }
  parser->damaged |= !abbrev.count;
  return abbrev;
}

static u64 read_scalar(BitReader *bits, AbbrevOp op) {
  static const char characters[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
  switch (op.encoding) {
  case FIXED:
    return read_bits(bits, op.value);
  case VBR:
    return read_vbr(bits, op.value);
  case CHAR6:
    return characters[read_bits(bits, 6)];
  default:
    return op.value;
  }
}

static void read_array(BitstreamParser *parser, u64 count, AbbrevOp element) {
  parser->damaged |= count && element.encoding == LITERAL;
  for (; count && !parser->damaged; count--)
    PUSH(&parser->record.operands, read_scalar(&parser->bits, element));
}

// `abbrev` is NULL for an unabbreviated record.
static void read_record(BitstreamParser *parser, u32 block, const Abbrev *abbrev) {
  BitRecord *record = &parser->record;
  *record = (BitRecord){block, .operands = record->operands};
  record->operands.count = 0;
  if (!abbrev) {
    record->code = read_vbr(&parser->bits, 6);
    u64 count = read_count(parser, 6);
    record->start = parser->bits.position;
    read_array(parser, count, (AbbrevOp){VBR, 6});
    record->end = parser->bits.position;
    return;
  }
  record->code = read_scalar(&parser->bits, abbrev->items[0]);
  for (u32 i = 1; i < abbrev->count; i++)
    if (abbrev->items[i].encoding == ARRAY)
      read_array(parser, read_count(parser, 6), abbrev->items[++i]);
    else if (abbrev->items[i].encoding == BLOB)
      record->blob = read_bytes(parser, read_count(parser, 6));
    else
      PUSH(&record->operands, read_scalar(&parser->bits, abbrev->items[i]));
}

static void visit_block(BitstreamParser *parser, u32 depth);

// A block's abbreviations are numbered with those from BLOCKINFO first, and then its own.
static void read_block_contents(BitstreamParser *parser, u32 block, u32 width, u32 depth) {
  Abbrevs block_info = parser->block_info[block], own = {0}, *defined = &own;
  for (u64 abbrev_id;
       !parser->damaged && (abbrev_id = read_bits(&parser->bits, width)) != END_BLOCK;) {
    u64 number = abbrev_id - FIRST_APPLICATION_ABBREV;
    if (abbrev_id == ENTER_SUBBLOCK) {
      visit_block(parser, depth + 1);
    } else if (abbrev_id == DEFINE_ABBREV) {
      PUSH(defined, read_abbrev(parser));
    } else if (abbrev_id != UNABBREV_RECORD && number >= block_info.count + own.count) {
      parser->damaged = true;
    } else {
      u64 start = parser->bits.position - width;
      read_record(parser, block,
                  abbrev_id == UNABBREV_RECORD ? NULL
                  : number < block_info.count  ? &block_info.items[number]
                                               : &own.items[number - block_info.count]);
      parser->record.depth = depth;
      parser->record.record_start = start;
      parser->record.record_end = parser->bits.position;
      const BitRecord *record = &parser->record;
      if (block != BLOCKINFO_BLOCK_ID && !parser->visitor.reads_on(parser->visitor.context, record))
        return;
      if (block == BLOCKINFO_BLOCK_ID && record->code == BLOCKINFO_CODE_SETBID &&
          record->operands.count)
        defined = &parser->block_info[record->operands.items[0] % BLOCK_ID_LIMIT];
    }
  }
}

static void visit_block(BitstreamParser *parser, u32 depth) {
  u64 block = read_vbr(&parser->bits, 8), width = read_vbr(&parser->bits, 4);
  Bytes length = read_bytes(parser, 4);
  if (!length.data)
    return;
  u64 start = parser->bits.position;
  read_bytes(parser, 4 * (u64)load32(length.data));
  parser->damaged |= width > 32 || depth > DEEPEST_BLOCK;
  if (parser->damaged || block >= BLOCK_ID_LIMIT ||
      (block != BLOCKINFO_BLOCK_ID && !parser->visitor.enters(parser->visitor.context, block)))
    return;
  if (block == BLOCKINFO_BLOCK_ID)
    memset(parser->block_info, 0, sizeof parser->block_info);
  BitReader after = parser->bits;
  parser->bits = (BitReader){{after.bytes.data, after.position / 8}, start};
  read_block_contents(parser, block, width, depth);
  parser->bits = after;
}

bool walk_bitstream(Bytes file, BitVisitor visitor) {
  BitstreamParser parser = {.bits = {file, 32}, .visitor = visitor, .damaged = !file.data};
  while (!parser.damaged && read_bits(&parser.bits, 2) == ENTER_SUBBLOCK)
    visit_block(&parser, 0);
  return !parser.damaged;
}

// The writer.

static void write_bits(BitWriter *writer, u64 value, u32 count) {
  while (count) {
    u32 used = writer->position % 8, taken = min(count, 8 - used);
    if (!used)
      PUSH(&writer->bytes, 0);
    u8 part = (u8)value & 0xff >> (8 - taken) % 8;
    writer->bytes.items[writer->position / 8] |= part << used;
    writer->position += taken;
    value >>= taken;
    count -= taken;
  }
}

static void write_vbr(BitWriter *writer, u64 value, u32 width) {
  u64 more = (u64)1 << (width - 1);
  for (; value >= more; value >>= width - 1)
    write_bits(writer, value | more, width);
  write_bits(writer, value, width);
}

void copy_bits(BitWriter *writer, Bytes file, u64 start, u64 end) {
  for (u64 at = start; at < end; at++)
    write_bits(writer, file.data[at / 8] >> at % 8, 1);
}

void pad_to_word(BitWriter *writer) { write_bits(writer, 0, -writer->position % 32); }

void write_record(BitWriter *writer, u32 code, const u64 *operands, u32 count) {
  write_bits(writer, UNABBREV_RECORD, writer->width);
  write_vbr(writer, code, 6);
  write_vbr(writer, count, 6);
  for (u32 i = 0; i < count; i++)
    write_vbr(writer, operands[i], 6);
}

Buffer finish_block(BitWriter *writer) {
  write_bits(writer, END_BLOCK, writer->width);
  pad_to_word(writer);
  return writer->bytes;
}

// After the magic number, the module has a word with its block ID and a word with its length. Since
// a subblock ends on a word boundary, the module's END_BLOCK has the last word to itself.
Bytes add_block(Bytes file, BlockId block, Bytes contents) {
  BitReader outer = {file, 32 + 2};
  u32 kind = read_vbr(&outer, 8), width = read_vbr(&outer, 4);
  u32 words = file.size >= 12 ? load32(file.data + 8) : 0;
  u64 last_word = 8 + 4 * (u64)words;
  if (kind != MODULE_BLOCK_ID || !fits(last_word, 4, file.size) || load32(file.data + last_word))
    return file;

  BitWriter header = {0};
  write_bits(&header, ENTER_SUBBLOCK, width);
  write_vbr(&header, block, 8);
  write_vbr(&header, MIN_ABBREV_WIDTH, 4);
  pad_to_word(&header);
  write_bits(&header, contents.size / 4, 32);

  Buffer result = {0};
  append(&result, file.data, last_word);
  append(&result, header.bytes.items, header.bytes.count);
  append(&result, contents.data, contents.size);
  append(&result, file.data + last_word, file.size - last_word);
  store32(result.items + 8, words + (header.bytes.count + contents.size) / 4);
  return bytes_in(result);
}
