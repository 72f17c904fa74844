// The records of an LLVM module, and especially those that declare its globals: variables,
// functions, aliases and ifuncs. See "MODULE_BLOCK Contents" in LLVM's "Bitcode File Format".
//
// A file of bitcode has these blocks, among others (bitstream.h explains blocks and records):
//
//   IDENTIFICATION_BLOCK        the producer, such as "LLVM22.1.8"
//   MODULE_BLOCK                records for the triple, section names and each global, and:
//     PARAMATTR_GROUP_BLOCK       groups of attributes, such as noinline
//     PARAMATTR_BLOCK             lists of those groups
//     CONSTANTS_BLOCK             the initialisers of variables
//     METADATA_BLOCK              debug information and module flags
//     FUNCTION_BLOCK              one for each function's body
//     GLOBALVAL_SUMMARY_BLOCK     the summary for ThinLTO
//   SYMTAB_BLOCK                the irsymtab
//   STRTAB_BLOCK                the names of the globals
//
// A record refers to a global or a constant by its value ID. The IDs are implicit: the globals and
// then the constants are numbered from 0, in the order of their records.
#pragma once

#include "lto/llvm/bitstream.h"

// The record codes that weld reads, by block, as llvm/Bitcode/LLVMBitCodes.h names them.
enum { IDENTIFICATION_CODE_STRING = 1 };
enum {
  MODULE_CODE_VERSION = 1,
  MODULE_CODE_TRIPLE = 2,
  MODULE_CODE_ASM = 4,
  MODULE_CODE_SECTIONNAME = 5,
  MODULE_CODE_GLOBALVAR = 7,
  MODULE_CODE_FUNCTION = 8,
  MODULE_CODE_ALIAS = 14,
  MODULE_CODE_SOURCE_FILENAME = 16,
  MODULE_CODE_HASH = 17,
  MODULE_CODE_IFUNC = 18,
  MODULE_CODE_GUIDLIST = 20,
};
enum {
  CST_CODE_SETTYPE = 1,
  CST_CODE_INTEGER = 4,
  CST_CODE_AGGREGATE = 7,
  CST_CODE_CE_CAST = 11,
  CST_CODE_INLINEASM_OLD3 = 28, // Before LLVM 14.
  CST_CODE_INLINEASM = 30,
};
enum { FUNC_CODE_DECLAREBLOCKS = 1 };
enum {
  TYPE_CODE_VOID = 2,
  TYPE_CODE_LABEL = 5,
  TYPE_CODE_OPAQUE = 6,
  TYPE_CODE_POINTER = 8,
  TYPE_CODE_METADATA = 16,
  TYPE_CODE_STRUCT_NAMED = 20,
  TYPE_CODE_FUNCTION = 21,
};
enum {
  METADATA_VALUE = 2,
  METADATA_NODE = 3,
  METADATA_NAME = 4,
  METADATA_KIND = 6,
  METADATA_NAMED_NODE = 10,
  METADATA_FILE = 16,
  METADATA_DERIVED_TYPE = 17,
  METADATA_COMPOSITE_TYPE = 18,
  METADATA_COMPILE_UNIT = 20,
  METADATA_SUBPROGRAM = 21,
  METADATA_STRINGS = 35,
  METADATA_GLOBAL_DECL_ATTACHMENT = 36,
  METADATA_INDEX_OFFSET = 38,
  METADATA_INDEX = 39,
};

// The positions of operands in those records. The GLOBAL_* ones hold for every kind of global.
enum {
  GLOBAL_STRTAB_OFFSET = 0,
  GLOBAL_STRTAB_SIZE = 1,
  GLOBAL_TYPE = 2,
  GLOBAL_LINKAGE = 5,
  GLOBALVAR_INITID = 4, // The initialiser's value ID plus one, or 0 for none.
  GLOBALVAR_ALIGNMENT = 6,
  GLOBALVAR_EXTERNALLY_INITIALIZED = 11,
  FUNCTION_ISPROTO = 4,
  FUNCTION_PARAMATTR = 6,
  FUNCTION_ALIGNMENT = 7,
  ALIAS_ALIASEE = 4,
  CE_CAST_OPVAL = 2,
};

#define LLVM_CONSTRUCTORS "llvm.global_ctors"
#define LLVM_DESTRUCTORS "llvm.global_dtors"

// A record may leave out its last operands, which then count as 0.
static inline u64 operand(const BitRecord *record, u32 index) {
  return index < record->operands.count ? record->operands.items[index] : 0;
}

// Returns the string that has an operand for each character from `first` on, up to `most` of them.
static inline char *characters(const BitRecord *record, u32 first, u64 most) {
  u64 count = min(most, record->operands.count - first);
  char *text = allocate(count + 1);
  for (u64 i = 0; i < count; i++)
    text[i] = (char)record->operands.items[first + i];
  return text;
}

static inline const char *string_in(const BitRecord *record) {
  return characters(record, 0, UINT64_MAX);
}

// Whether a record of the MODULE_BLOCK declares a global, and so takes a value ID.
static inline bool declares_global(const BitRecord *record) {
  return record->code == MODULE_CODE_GLOBALVAR || record->code == MODULE_CODE_FUNCTION ||
         record->code == MODULE_CODE_ALIAS || record->code == MODULE_CODE_IFUNC;
}

static inline bool is_static(const BitRecord *global) {
  enum { INTERNAL_LINKAGE = 3, PRIVATE_LINKAGE = 9 };
  return operand(global, GLOBAL_LINKAGE) == INTERNAL_LINKAGE ||
         operand(global, GLOBAL_LINKAGE) == PRIVATE_LINKAGE;
}

// Returns the blob of the STRTAB_BLOCK, which comes after the modules whose names it holds.
Bytes find_strtab(Bytes file);

static inline Text name_of_global(Bytes strings, const BitRecord *record) {
  u64 offset = operand(record, GLOBAL_STRTAB_OFFSET), size = operand(record, GLOBAL_STRTAB_SIZE);
  return size && fits(offset, size, strings.size)
             ? (Text){(const char *)strings.data + offset, size}
             : text_of("");
}

// METADATA_STRINGS has a count and the offset of the characters in its blob. The blob starts with
// all the lengths, in VBR(6).
typedef struct {
  BitReader lengths;
  u64 left, at;
} MetadataStrings;

static inline MetadataStrings open_metadata_strings(const BitRecord *record) {
  return (MetadataStrings){{record->blob, 0}, operand(record, 0), operand(record, 1)};
}

// Returns false after the last string, or at a damaged one.
static inline bool next_metadata_string(MetadataStrings *strings, Text *string) {
  Bytes blob = strings->lengths.bytes;
  if (!strings->left || strings->lengths.position >= 8 * blob.size)
    return false;
  u64 size = read_vbr(&strings->lengths, 6);
  if (!fits(strings->at, size, blob.size))
    return false;
  *string = (Text){(const char *)blob.data + strings->at, size};
  strings->at += size;
  strings->left--;
  return true;
}
