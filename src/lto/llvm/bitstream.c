// Each item starts with a number that says what it is. Most records are abbreviated: they follow a
// pattern of fields that was defined earlier in their block, or for all blocks of its kind.
#include "lto/llvm/bitstream.h"

enum { BLOCK_OF_PATTERNS = 0, CHOOSE_BLOCK = 1, BLOCK_ID_LIMIT = 32, DEEPEST_BLOCK = 8 };
typedef enum { LITERAL, FIXED, CHUNKED, ARRAY, CHARACTER, BLOB } Encoding;

typedef struct {
  Encoding encoding;
  u64 value; // or width
} Field;

typedef VEC(Field) Pattern;
typedef VEC(Pattern) Patterns;

typedef struct {
  BitReader bits;
  BitVisitor visitor;
  Patterns shared[BLOCK_ID_LIMIT];
  BitRecord record;
  bool damaged;
} Walk;

// At most 32.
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

u64 read_chunked(BitReader *reader, u32 width) {
  u64 value = 0, more = (u64)1 << (width - 1), chunk = more;
  for (u32 shift = 0; chunk & more && shift < 64; shift += width - 1) {
    chunk = read_bits(reader, width);
    value |= (chunk & ~more) << shift;
  }
  return value;
}

// Each of the things that are counted takes a bit at least.
static u64 read_count(Walk *walk, u32 width) {
  u64 count = read_chunked(&walk->bits, width);
  walk->damaged |= !fits(walk->bits.position, count, 8 * walk->bits.bytes.size);
  return walk->damaged ? 0 : count;
}

// Takes bytes from the next 32-bit boundary, and goes on to the one after them.
static Bytes read_bytes(Walk *walk, u64 size) {
  u64 start = align_up(walk->bits.position, 32) / 8;
  walk->damaged |= !fits(start, size, walk->bits.bytes.size);
  if (walk->damaged)
    return (Bytes){0};
  walk->bits.position = align_up(start + size, 4) * 8;
  return (Bytes){walk->bits.bytes.data + start, size};
}

static Pattern read_pattern(Walk *walk) {
  enum { MOST_FIELDS = 256 };
  Pattern pattern = {0};
  for (u64 left = read_count(walk, 5); left && !walk->damaged; left--) {
    bool is_literal = read_bits(&walk->bits, 1);
    Field field = {.encoding = is_literal ? LITERAL : read_bits(&walk->bits, 3)};
    field.value = field.encoding <= CHUNKED ? read_chunked(&walk->bits, is_literal ? 8 : 5) : 0;
    if (field.encoding <= CHUNKED && !field.value)
      field.encoding = LITERAL;
    walk->damaged |= field.encoding > BLOB || left > MOST_FIELDS ||
                     (field.encoding != LITERAL && field.value > 32) ||
                     (field.encoding == CHUNKED && field.value < 2) ||
                     (field.encoding == ARRAY && left != 2);
    PUSH(&pattern, field);
  }
  walk->damaged |= !pattern.count;
  return pattern;
}

static u64 read_field(BitReader *bits, Field field) {
  static const char characters[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
  switch (field.encoding) {
  case FIXED:
    return read_bits(bits, field.value);
  case CHUNKED:
    return read_chunked(bits, field.value);
  case CHARACTER:
    return characters[read_bits(bits, 6)];
  default:
    return field.value;
  }
}

static void read_array(Walk *walk, u64 count, Field element) {
  walk->damaged |= count && element.encoding == LITERAL;
  for (; count && !walk->damaged; count--)
    PUSH(&walk->record.operands, read_field(&walk->bits, element));
}

static void read_record(Walk *walk, u32 block, const Pattern *pattern) {
  BitRecord *record = &walk->record;
  *record = (BitRecord){block, .operands = record->operands};
  record->operands.count = 0;
  if (!pattern) {
    record->code = read_chunked(&walk->bits, 6);
    u64 count = read_count(walk, 6);
    record->start = walk->bits.position;
    read_array(walk, count, (Field){CHUNKED, 6});
    record->end = walk->bits.position;
    return;
  }
  record->code = read_field(&walk->bits, pattern->items[0]);
  for (u32 i = 1; i < pattern->count; i++)
    if (pattern->items[i].encoding == ARRAY)
      read_array(walk, read_count(walk, 6), pattern->items[++i]);
    else if (pattern->items[i].encoding == BLOB)
      record->blob = read_bytes(walk, read_count(walk, 6));
    else
      PUSH(&record->operands, read_field(&walk->bits, pattern->items[i]));
}

static void visit_block(Walk *walk, u32 depth);

static void read_items(Walk *walk, u32 block, u32 width, u32 depth) {
  Patterns shared = walk->shared[block], own = {0}, *defined = &own;
  for (u64 item; !walk->damaged && (item = read_bits(&walk->bits, width)) != END_BLOCK;) {
    u64 number = item - FIRST_PATTERN;
    if (item == ENTER_BLOCK) {
      visit_block(walk, depth + 1);
    } else if (item == DEFINE_PATTERN) {
      PUSH(defined, read_pattern(walk));
    } else if (item != PLAIN_RECORD && number >= shared.count + own.count) {
      walk->damaged = true;
    } else {
      u64 start = walk->bits.position - width;
      read_record(walk, block,
                  item == PLAIN_RECORD    ? NULL
                  : number < shared.count ? &shared.items[number]
                                          : &own.items[number - shared.count]);
      walk->record.item_start = start;
      walk->record.item_end = walk->bits.position;
      const BitRecord *record = &walk->record;
      if (block != BLOCK_OF_PATTERNS && !walk->visitor.reads_on(walk->visitor.context, record))
        return;
      if (block == BLOCK_OF_PATTERNS && record->code == CHOOSE_BLOCK && record->operands.count)
        defined = &walk->shared[record->operands.items[0] % BLOCK_ID_LIMIT];
    }
  }
}

static void visit_block(Walk *walk, u32 depth) {
  u64 block = read_chunked(&walk->bits, 8), width = read_chunked(&walk->bits, 4);
  Bytes length = read_bytes(walk, 4);
  if (!length.data)
    return;
  u64 start = walk->bits.position;
  read_bytes(walk, 4 * (u64)load32(length.data));
  walk->damaged |= width > 32 || depth > DEEPEST_BLOCK;
  if (walk->damaged || block >= BLOCK_ID_LIMIT ||
      (block != BLOCK_OF_PATTERNS && !walk->visitor.enters(walk->visitor.context, block)))
    return;
  if (block == BLOCK_OF_PATTERNS)
    memset(walk->shared, 0, sizeof walk->shared);
  BitReader after = walk->bits;
  walk->bits = (BitReader){{after.bytes.data, after.position / 8}, start};
  read_items(walk, block, width, depth);
  walk->bits = after;
}

bool walk_bitstream(Bytes file, BitVisitor visitor) {
  Walk walk = {{file, 32}, visitor, .damaged = !file.data};
  while (!walk.damaged && read_bits(&walk.bits, 2) == ENTER_BLOCK)
    visit_block(&walk, 0);
  return !walk.damaged;
}
