// Reads and writes the LLVM bitstream, which is the container format of bitcode. See "Bitstream
// Format" in LLVM's "Bitcode File Format". `llvm-bcanalyzer -dump` prints any such file.
//
// A bitstream is a tree of blocks that hold records. A record is a code and a list of integer
// operands. A block states its length, so a reader can skip it. Fields are packed from the lowest
// bit of each byte upwards, with no regard for byte boundaries, in these encodings:
//
//   Fixed(n)   n bits.
//   VBR(n)     A variable bit rate: chunks of n bits, lowest first, whose top bit says that
//              another chunk follows. In VBR(6), 100 is the chunks 1'00100 and 0'00011.
//   Char6      6 bits for one of the characters a-z, A-Z, 0-9, '.' and '_'.
//   Array      A VBR(6) count, and that many elements of another encoding.
//   Blob       A VBR(6) size, and that many bytes, aligned to 32 bits at both ends.
//
// Everything in a block starts with an abbreviation ID, whose width the block chooses. An
// unabbreviated record has its code, its operand count and its operands all in VBR(6). Most records
// are shorter than that, because they follow an abbreviation: a list of encodings and literal
// values that was defined earlier in the block, or for all blocks of a kind in the BLOCKINFO block.
//
// A file from Clang 22 starts with the bytes 42 43 c0 de 35 14 00 00 05 00 00 00 62 0c 30 24:
//
//   32 bits    "BC" c0 de   the magic number
//   Fixed(2)   1            ENTER_SUBBLOCK; IDs are 2 bits wide at the top level
//   VBR(8)     13             IDENTIFICATION_BLOCK_ID
//   VBR(4)     5              IDs in this block are 5 bits wide; padding to 32 bits follows
//   32 bits    5              the block is 5 words long
//   Fixed(5)   2            DEFINE_ABBREV, which defines ID 4
//   VBR(5)     3              it has three operands:
//   1, VBR(8)  1, 1           the literal 1, which is the code IDENTIFICATION_CODE_STRING
//   1, 3 bits  0, 3           an Array
//   1, 3 bits  0, 4           of Char6
//   Fixed(5)   4            a record that follows abbreviation 4; its code takes no bits
//   VBR(6)     10             the Array has 10 elements
//   Char6      37 ...         "LLVM22.1.8"
//
// What the blocks and records mean is a separate layer, which globals.h and index.h describe.
#pragma once

#include "base/arena.h"

// The abbreviation IDs. Those that a stream defines are numbered from FIRST_APPLICATION_ABBREV.
enum { END_BLOCK, ENTER_SUBBLOCK, DEFINE_ABBREV, UNABBREV_RECORD, FIRST_APPLICATION_ABBREV };

// The blocks that weld reads, as llvm/Bitcode/LLVMBitCodes.h names them.
typedef enum {
  MODULE_BLOCK_ID = 8,
  PARAMATTR_BLOCK_ID = 9,
  PARAMATTR_GROUP_BLOCK_ID = 10,
  CONSTANTS_BLOCK_ID = 11,
  FUNCTION_BLOCK_ID = 12,
  IDENTIFICATION_BLOCK_ID = 13,
  VALUE_SYMTAB_BLOCK_ID = 14,
  METADATA_BLOCK_ID = 15,
  METADATA_ATTACHMENT_ID = 16,
  TYPE_BLOCK_ID_NEW = 17,
  MODULE_STRTAB_BLOCK_ID = 19,
  GLOBALVAL_SUMMARY_BLOCK_ID = 20,
  OPERAND_BUNDLE_TAGS_BLOCK_ID = 21,
  METADATA_KIND_BLOCK_ID = 22,
  STRTAB_BLOCK_ID = 23,
  FULL_LTO_GLOBALVAL_SUMMARY_BLOCK_ID = 24,
  SYMTAB_BLOCK_ID = 25,
  SYNC_SCOPE_NAMES_BLOCK_ID = 26,
} BlockId;

typedef struct {
  u32 block, code;
  u32 depth;         // How many blocks enclose the record's own.
  VEC(u64) operands; // Valid only until the next record is read.
  Bytes blob;
  u64 start, end; // The range of the operands, in bits. Both are 0 if the record is abbreviated.
  u64 record_start, record_end; // The range of the whole record, in bits.
} BitRecord;

typedef struct {
  bool (*enters)(void *context, u32 block); // Returns whether to read a block, or else skip it.
  // Receives a record, and returns whether to read the rest of its block.
  bool (*reads_on)(void *context, const BitRecord *record);
  void *context;
} BitVisitor;

// Returns false if the stream is damaged.
bool walk_bitstream(Bytes file, BitVisitor visitor);

// Reading past the end of the bytes gives zeros.
typedef struct {
  Bytes bytes;
  u64 position; // In bits.
} BitReader;

u64 read_vbr(BitReader *reader, u32 width);

// The writer does only what weld needs to add a little to a module or an index.

typedef struct {
  u32 width; // The width of abbreviation IDs in the current block.
  Buffer bytes;
  u64 position; // In bits.
} BitWriter;

enum { MIN_ABBREV_WIDTH = 2 }; // Enough for the four standard IDs.

// Writes an unabbreviated record.
void write_record(BitWriter *writer, u32 code, const u64 *operands, u32 count);

// `start` and `end` are in bits.
void copy_bits(BitWriter *writer, Bytes file, u64 start, u64 end);
void pad_to_word(BitWriter *writer);
Buffer finish_block(BitWriter *writer);

// Returns a copy of the file with a block added at the end of its module. `contents` must have been
// written with MIN_ABBREV_WIDTH. The module must be the file's first block and must end in a
// subblock, as in a ThinLTO index. Any other file is returned unchanged.
Bytes add_block(Bytes file, BlockId block, Bytes contents);
