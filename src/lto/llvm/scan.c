// Scans bitcode: first for its assembly, and then for BitcodeFacts. Both enter only the few blocks
// that matter.
//
// A module's top-level assembly is in MODULE_CODE_ASM records. A function's inline assembly is
// among the constants of its FUNCTION_BLOCK.
#include "lto/llvm/scan.h"

#include "lto/assembly.h"
#include "lto/cache/hidden_inputs.h"
#include "lto/llvm/globals.h"

typedef struct {
  LlvmAssembly found;
  bool is_past_globals;
} AssemblyReader;

static bool enters_for_assembly(void *context, u32 block) {
  AssemblyReader *reader = context;
  if (block == MODULE_BLOCK_ID || block == FUNCTION_BLOCK_ID) {
    reader->is_past_globals = block == FUNCTION_BLOCK_ID;
    return true;
  }
  return block == CONSTANTS_BLOCK_ID && reader->is_past_globals;
}

// In inline assembly `$0` is an operand, so a literal dollar sign is written twice.
static const char *without_escapes(char *text) {
  char *to = text;
  for (const char *from = text; *from; from += 1 + (from[0] == '$' && from[1] == '$'))
    *to++ = *from;
  *to = '\0';
  return text;
}

static bool read_assembly_record(void *context, const BitRecord *record) {
  AssemblyReader *reader = context;
  // A function's constants come before its instructions, which are skipped.
  if (record->block == FUNCTION_BLOCK_ID)
    return record->code == FUNC_CODE_DECLAREBLOCKS;
  // The text's length follows the flags, and since LLVM 14 also the function type.
  u32 length = record->code == CST_CODE_INLINEASM ? 2 : 1;
  if (record->block == MODULE_BLOCK_ID && record->code == MODULE_CODE_ASM)
    PUSH(&reader->found.of_modules, string_in(record));
  else if (record->block == CONSTANTS_BLOCK_ID && length < record->operands.count &&
           (record->code == CST_CODE_INLINEASM || record->code == CST_CODE_INLINEASM_OLD3))
    PUSH(&reader->found.of_functions,
         without_escapes(characters(record, length + 1, record->operands.items[length])));
  return true;
}

LlvmAssembly list_llvm_assembly(Bytes file) {
  AssemblyReader reader = {0};
  walk_bitstream(file, (BitVisitor){enters_for_assembly, read_assembly_record, &reader});
  return reader.found;
}

enum { CHECKSUM_MD5 = 1, MD5_DIGITS = 32 };

typedef struct {
  BitcodeFacts facts;
  Bytes file;
  bool only_kinds, is_past_globals, has_pic_level, has_pie_level, has_files;
  u32 modules, thin_modules;
  // The strings of the current module's metadata, and then those of the current function's. Each
  // set has the first IDs of its block.
  VEC(Text) strings;
  u32 module_string_count, module_node_count;
} BitcodeScanner;

static bool enters_for_facts(void *context, u32 block) {
  BitcodeScanner *scanner = context;
  scanner->thin_modules += block == GLOBALVAL_SUMMARY_BLOCK_ID;
  scanner->facts.has_full_summary |= block == FULL_LTO_GLOBALVAL_SUMMARY_BLOCK_ID;
  scanner->is_past_globals |= block == FUNCTION_BLOCK_ID;
  if (block == MODULE_BLOCK_ID) {
    scanner->modules++;
    scanner->is_past_globals = false;
    scanner->strings.count = scanner->module_string_count = scanner->module_node_count = 0;
    return true;
  }
  if (block == FUNCTION_BLOCK_ID) {
    scanner->strings.count = scanner->module_string_count;
    return scanner->has_files;
  }
  return !scanner->only_kinds && block == METADATA_BLOCK_ID;
}

static bool reads_files(StringList assembly) {
  EACH(text, assembly)
    if (assembly_reads_files(bytes_of(*text)))
      return true;
  return false;
}

static Text string_at(const BitcodeScanner *scanner, u64 index) {
  return index < scanner->strings.count ? scanner->strings.items[index] : text_of("");
}

// Metadata refers to a string by its ID plus one, and to none by 0.
static Text string_operand(const BitcodeScanner *scanner, u64 number) {
  u64 id = number - 1;
  return string_at(scanner,
                   id < scanner->module_string_count ? id : id - scanner->module_node_count);
}

// The string after "target-abi" is that module flag's value.
static void read_strings(BitcodeScanner *scanner, const BitRecord *record) {
  MetadataStrings strings = open_metadata_strings(record);
  for (Text string; next_metadata_string(&strings, &string);) {
    PUSH(&scanner->strings, string);
    if (scanner->is_past_globals)
      continue;
    if (text_is(string_at(scanner, (u64)scanner->strings.count - 2), "target-abi"))
      scanner->facts.abi = copy_text(string);
    scanner->has_pic_level |= text_is(string, "PIC Level");
    scanner->has_pie_level |= text_is(string, "PIE Level");
  }
}

static bool is_metadata_node(u32 code) {
  return code != METADATA_NAME && code != METADATA_KIND && code != METADATA_NAMED_NODE &&
         code != METADATA_STRINGS && code != METADATA_GLOBAL_DECL_ATTACHMENT &&
         code != METADATA_INDEX_OFFSET && code != METADATA_INDEX;
}

// The operands of METADATA_FILE are [distinct, filename, directory, checksum kind, checksum].
static void read_source_file(BitcodeScanner *scanner, const BitRecord *record) {
  scanner->has_files = true;
  Text digits = string_operand(scanner, operand(record, 4));
  if (operand(record, 3) == CHECKSUM_MD5 && digits.size == MD5_DIGITS)
    PUSH(&scanner->facts.checksums,
         (SourceChecksum){copy_text(string_operand(scanner, operand(record, 2))),
                          copy_text(string_operand(scanner, operand(record, 1))),
                          (const u8 *)digits.data - scanner->file.data});
}

// Metadata that only one function uses is in that function's block, and so may a source file be.
static void read_metadata(BitcodeScanner *scanner, const BitRecord *record) {
  if (record->code == METADATA_STRINGS)
    read_strings(scanner, record);
  else if (record->code == METADATA_FILE)
    read_source_file(scanner, record);
  if (!scanner->is_past_globals) {
    scanner->module_string_count = scanner->strings.count;
    scanner->module_node_count += is_metadata_node(record->code);
  }
}

static bool read_fact(void *context, const BitRecord *record) {
  BitcodeScanner *scanner = context;
  BitcodeFacts *facts = &scanner->facts;
  // A function's metadata comes before its instructions, which are skipped.
  if (record->block == FUNCTION_BLOCK_ID)
    return record->code == FUNC_CODE_DECLAREBLOCKS;
  if (record->block == METADATA_BLOCK_ID) {
    read_metadata(scanner, record);
  } else if (record->code == MODULE_CODE_HASH && record->operands.count == 5 && !facts->hash_end) {
    facts->hash_start = record->start;
    facts->hash_end = record->end;
  }
  return true;
}

BitcodeFacts scan_bitcode(Bytes file, bool only_kinds) {
  BitcodeScanner scanner = {.file = file, .only_kinds = only_kinds};
  // Damaged bitcode is left to the plugin, which reports it.
  if (!walk_bitstream(file, (BitVisitor){enters_for_facts, read_fact, &scanner}))
    return (BitcodeFacts){.has_full = true, .module_reads_files = true};
  LlvmAssembly assembly = only_kinds ? (LlvmAssembly){0} : list_llvm_assembly(file);
  scanner.facts.module_reads_files = reads_files(assembly.of_modules);
  scanner.facts.function_reads_files = reads_files(assembly.of_functions);
  scanner.facts.has_thin = scanner.thin_modules;
  scanner.facts.has_full = scanner.modules > scanner.thin_modules;
  scanner.facts.is_pic = scanner.has_pic_level;
  scanner.facts.is_for_library = scanner.has_pic_level && !scanner.has_pie_level;
  return scanner.facts;
}

// The hash is five 32-bit operands in VBR(6). Nothing may move, so the new operands must take as
// many chunks as the old. LLVM makes the suffix from the first two, and the others are zeros that
// take up the remaining chunks.
void set_module_hash(u8 *file, const BitcodeFacts *facts, u64 hash) {
  enum { WORDS = 5, CHUNK_BITS = 6, MOST_CHUNKS = 7 };
  u64 at = facts->hash_start, left = (facts->hash_end - at) / CHUNK_BITS;
  if (left < 2 * MOST_CHUNKS + 3 || left > WORDS * MOST_CHUNKS)
    return;
  for (u32 word = 0; word < WORDS; word++, hash >>= 32) {
    u32 chunks = min(MOST_CHUNKS, left - (WORDS - 1 - word));
    left -= chunks;
    for (u64 value = (u32)hash; chunks--; value >>= CHUNK_BITS - 1)
      for (u32 bit = 0; bit < CHUNK_BITS; bit++, at++) {
        u32 is_set = bit + 1 < CHUNK_BITS ? value >> bit & 1 : chunks > 0;
        file[at / 8] = (file[at / 8] & ~(1 << at % 8)) | is_set << at % 8;
      }
  }
}

bool keeps_static_in_place(const IrModule *module, const char *name) {
  if (module->compiler == COMPILER_GCC || !scan_bitcode(module->bytes, true).has_thin)
    return false;
  IrSymbols statics = list_llvm_statics(module);
  EACH(symbol, statics)
    if (symbol->is_used && text_is(symbol->name, name))
      return true;
  return false;
}
