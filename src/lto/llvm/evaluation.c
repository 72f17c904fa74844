// No option stops LLVM's GlobalOpt from evaluating constructors, but it leaves an array alone that
// is marked `externally_initialized`. The mark changes nothing else.
//
// The array's record grows by the mark, yet the module has the offsets of its later blocks, which
// must not move. So the optional block before the module, which names its producer, makes room.
#include "lto/llvm/constructors.h"
#include "lto/llvm/globals.h"

enum { BLOCK_IDENTIFICATION = 13, ENTER_BLOCK = 1, PLAIN_RECORD = 3, NAMES_IN_STRING_TABLE = 2 };
enum { WORD = 4, WORD_BITS = 32, BLOCK_HEADER_SIZE = 2 * WORD, CHUNK_BITS = 6 };

// Positions are in bits from the start of the file.
typedef struct {
  Bytes strings;
  BitRecord array;    // the record of the constructors, once it is found
  u64 end_of_records; // those that follow it, up to the next block
  bool is_complete;
} Search;

static bool enters(void *context, u32 block) {
  Search *search = context;
  search->is_complete = search->end_of_records;
  return block == BLOCK_MODULE && !search->is_complete;
}

static bool reads_on(void *context, const BitRecord *record) {
  Search *search = context;
  if (search->is_complete)
    return false;
  if (record->code == MODULE_VARIABLE && record->operands.count > LINKAGE &&
      text_is(name_of_global(search->strings, record), LLVM_CONSTRUCTORS)) {
    u32 count = greater(record->operands.count, EXTERNALLY_INITIALISED + 1);
    search->array = *record;
    search->array.operands.items = ENLARGE(record->operands.items, record->operands.count, count);
    search->array.operands.count = count;
  }
  search->end_of_records = search->array.code ? record->item_end : 0;
  return true;
}

// It writes over zeros, and drops what does not fit.
typedef struct {
  u8 *data;
  u64 position, limit;
} BitWriter;

static void write_bits(BitWriter *writer, u64 value, u32 count) {
  for (; count; count--, value >>= 1, writer->position++)
    if (writer->position < writer->limit)
      writer->data[writer->position / 8] |= (value & 1) << writer->position % 8;
}

static void write_chunked(BitWriter *writer, u64 value) {
  const u64 more = 1 << (CHUNK_BITS - 1);
  for (; value >= more; value /= more)
    write_bits(writer, value % more | more, CHUNK_BITS);
  write_bits(writer, value, CHUNK_BITS);
}

static void write_record(BitWriter *writer, u32 width, u32 code, const u64 *operands, u32 count) {
  write_bits(writer, PLAIN_RECORD, width);
  write_chunked(writer, code);
  write_chunked(writer, count);
  for (u32 i = 0; i < count; i++)
    write_chunked(writer, operands[i]);
}

static void copy_bits(BitWriter *writer, Bytes file, u64 start, u64 end) {
  for (u64 at = start; at < end; at++)
    write_bits(writer, file.data[at / 8] >> at % 8, 1);
}

// A block at the top level has a word for its id and its items' width, and one for its length.
typedef struct {
  u64 start, end; // in bytes
  u32 id, width;
} TopBlock;

static TopBlock block_at(Bytes file, u64 start) {
  if (!fits(start, BLOCK_HEADER_SIZE, file.size))
    return (TopBlock){start, .end = UINT64_MAX};
  BitReader header = {file, 8 * start + 2};
  TopBlock block = {start, .end = start + BLOCK_HEADER_SIZE +
                                  (u64)WORD * load32(file.data + start + WORD)};
  block.id = read_chunked(&header, 8);
  block.width = read_chunked(&header, 4);
  return block;
}

// The position after the header of the block that is entered here, or 0 if none is.
static u64 pass_block_header(Bytes file, u64 position, u32 width) {
  for (u32 i = 0; i < width; i++, position++)
    if ((file.data[position / 8] >> position % 8 & 1) != (ENTER_BLOCK >> i & 1))
      return 0;
  BitReader header = {file, position};
  read_chunked(&header, 8);
  read_chunked(&header, 4);
  return header.position;
}

static Bytes rewrite(Bytes file, TopBlock before, TopBlock module, const Search *search) {
  const BitRecord *array = &search->array;
  u64 header_end = pass_block_header(file, search->end_of_records, module.width);
  u64 limit = align_up(header_end, WORD_BITS), room = module.start - before.start;
  if (!header_end || limit / 8 > file.size)
    return file;
  u8 *copy = enlarge(file.data, file.size, file.size);
  u64 kept = array->item_start / 8;
  memset(copy + before.start, 0, limit / 8 - before.start);
  memcpy(copy + before.start, file.data + module.start, kept - module.start);
  u32 length = load32(file.data + module.start + WORD) + room / WORD;
  memcpy(copy + before.start + WORD, &length, WORD);

  BitWriter writer = {copy, 8 * (kept - room), limit};
  copy_bits(&writer, file, 8 * kept, array->item_start);
  array->operands.items[EXTERNALLY_INITIALISED] = 1;
  write_record(&writer, module.width, array->code, array->operands.items, array->operands.count);
  copy_bits(&writer, file, array->item_end, search->end_of_records);
  // Repeating the module's version fills the rest, to within the word that a header is padded to.
  while (writer.position + header_end - search->end_of_records <= limit - WORD_BITS)
    write_record(&writer, module.width, MODULE_VERSION, &(u64){NAMES_IN_STRING_TABLE}, 1);
  copy_bits(&writer, file, search->end_of_records, header_end);
  return align_up(writer.position, WORD_BITS) == limit ? (Bytes){copy, file.size} : file;
}

Bytes forbid_constructor_evaluation(Bytes file) {
  Search search = {.strings = find_llvm_strings(file)};
  if (!has_string(search.strings, LLVM_CONSTRUCTORS) ||
      !walk_bitstream(file, (BitVisitor){enters, reads_on, &search}) || !search.is_complete)
    return file;
  TopBlock before = {0}, module = block_at(file, WORD);
  while (module.end <= search.array.item_start / 8) {
    before = module;
    module = block_at(file, module.end);
  }
  bool has_room = before.id == BLOCK_IDENTIFICATION && module.id == BLOCK_MODULE;
  return has_room && module.width < WORD_BITS && search.end_of_records / 8 + WORD < module.end
             ? rewrite(file, before, module, &search)
             : file;
}
