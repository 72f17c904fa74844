// A module's own assembly is one record. That of a function is among the function's constants.
#include "lto/llvm/globals.h"
#include "lto/llvm/survey.h"
#include "lto/mentions.h"

enum { MODULE_ASSEMBLY = 4, FUNCTION_BLOCK_COUNT = 1 };
enum { CONSTANT_ASSEMBLY_BEFORE_14 = 28, CONSTANT_ASSEMBLY = 30 };

typedef struct {
  LlvmAssembly found;
  bool is_past_globals;
} Reading;

static bool enters(void *context, u32 block) {
  Reading *reading = context;
  if (block == BLOCK_MODULE || block == BLOCK_FUNCTION) {
    reading->is_past_globals = block == BLOCK_FUNCTION;
    return true;
  }
  return block == BLOCK_CONSTANTS && reading->is_past_globals;
}

// In a function's assembly `$0` is an operand, so a dollar sign is written twice.
static const char *without_escapes(char *text) {
  char *to = text;
  for (const char *from = text; *from; from += 1 + (from[0] == '$' && from[1] == '$'))
    *to++ = *from;
  *to = '\0';
  return text;
}

static bool reads_on(void *context, const BitRecord *record) {
  Reading *reading = context;
  if (record->block == BLOCK_FUNCTION) // its constants come before its instructions
    return record->code == FUNCTION_BLOCK_COUNT;
  // The length of the text follows the flags, and since LLVM 14 the type too.
  u32 length = record->code == CONSTANT_ASSEMBLY ? 2 : 1;
  if (record->block == BLOCK_MODULE && record->code == MODULE_ASSEMBLY)
    PUSH(&reading->found.of_modules, string_in(record));
  else if (record->block == BLOCK_CONSTANTS && length < record->operands.count &&
           (record->code == CONSTANT_ASSEMBLY || record->code == CONSTANT_ASSEMBLY_BEFORE_14))
    PUSH(&reading->found.of_functions,
         without_escapes(characters(record, length + 1, record->operands.items[length])));
  return true;
}

LlvmAssembly list_llvm_assembly(Bytes file) {
  Reading reading = {0};
  walk_bitstream(file, (BitVisitor){enters, reads_on, &reading});
  return reading.found;
}

bool keeps_static_in_place(const IrModule *module, const char *name) {
  if (module->compiler == COMPILER_GCC || !survey_bitcode(module->bytes, true).has_thin)
    return false;
  IrSymbols statics = list_llvm_statics(module);
  EACH(symbol, statics)
    if (symbol->is_used && text_is(symbol->name, name))
      return true;
  return false;
}
