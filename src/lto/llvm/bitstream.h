// The container of LLVM's bitcode: nested blocks of records, packed into a stream of bits.
//
// A record is a code and some numbers. A block states its length, so it can be stepped over unread.
#pragma once

#include "base/arena.h"

// The number that starts each item of a block.
enum { END_BLOCK, ENTER_BLOCK, DEFINE_PATTERN, PLAIN_RECORD, FIRST_PATTERN };

typedef enum {
  BLOCK_MODULE = 8,
  BLOCK_ATTRIBUTE_LISTS = 9,
  BLOCK_ATTRIBUTE_GROUPS = 10,
  BLOCK_CONSTANTS = 11,
  BLOCK_FUNCTION = 12,
  BLOCK_IDENTIFICATION = 13,
  BLOCK_METADATA = 15,
  BLOCK_MODULE_PATHS = 19,
  BLOCK_THIN_SUMMARY = 20,
  BLOCK_STRINGS = 23,
  BLOCK_FULL_SUMMARY = 24,
  BLOCK_SYMBOLS = 25,
} BlockId;

typedef struct {
  u32 block, code;
  VEC(u64) operands; // valid until the next record
  Bytes blob;
  u64 start, end; // of the operands, in bits, if the record is not abbreviated; else both 0
  u64 item_start, item_end; // of the whole record, in bits
} BitRecord;

typedef struct {
  bool (*enters)(void *context, u32 block);
  bool (*reads_on)(void *context, const BitRecord *record); // or skips the rest of its block
  void *context;
} BitVisitor;

// Returns false if the stream is damaged.
bool walk_bitstream(Bytes file, BitVisitor visitor);

// Past the end of its bytes it gives zeros.
typedef struct {
  Bytes bytes;
  u64 position; // in bits
} BitReader;

// A number in chunks of `width` bits, of which the top one says that more follow.
u64 read_chunked(BitReader *reader, u32 width);
