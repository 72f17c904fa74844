// The records are those of "LLVM Bitcode File Format". Each module follows a block that identifies
// its producer, and its globals' names are in the next block of strings.
#include "lto/llvm/outline.h"

#include "lto/llvm/globals.h"
#include "lto/llvm/vendor.h"

#include <stdlib.h>

enum { IDENTIFICATION_STRING = 1, MODULE_TRIPLE = 2, MODULE_SOURCE = 16 };

// A function has one more field than a variable before its alignment, and its section follows that.
enum { VARIABLE_ALIGNMENT = 6 };

typedef struct {
  u64 name_offset, name_size;
  IrSymbol symbol;
} Global;

typedef struct {
  Outline outline;
  bool with_globals;
  StringList sections; // of the current module
  VEC(Global) unnamed;
} Reading;

static bool enters(void *context, u32 block) {
  Reading *reading = context;
  if (block == BLOCK_MODULE) {
    reading->outline.module_count++;
    reading->sections.count = 0;
  }
  return block == BLOCK_IDENTIFICATION || block == BLOCK_MODULE || block == BLOCK_METADATA ||
         block == BLOCK_STRINGS;
}

static void note_producer(Outline *outline, const char *producer) {
  producer += starts_with(producer, "LLVM") ? strlen("LLVM") : 0;
  if (outline->vendor)
    return;
  outline->vendor = vendor_of_producer(producer);
  if (outline->vendor || strtoul(producer, NULL, 10) > strtoul(outline->producer, NULL, 10))
    outline->producer = producer;
}

static void read_global(Reading *reading, const BitRecord *record) {
  bool is_function = record->code == MODULE_FUNCTION;
  const u64 *operands = record->operands.items;
  u32 at = VARIABLE_ALIGNMENT + is_function;
  if (record->operands.count <= at + 1)
    return;
  u64 alignment = operands[at] - 1, section = operands[at + 1] - 1; // 0 stands for none
  IrSymbol symbol = {.type = is_function ? IR_FUNCTION : IR_VARIABLE,
                     .align = alignment < 64 ? (u64)1 << alignment : 1};
  if (section < reading->sections.count)
    symbol.section = text_of(reading->sections.items[section]);
  PUSH(&reading->unnamed, (Global){operands[NAME_OFFSET], operands[NAME_SIZE], symbol});
}

static void name_globals(Reading *reading, Bytes strings) {
  EACH(global, reading->unnamed) {
    if (!strings.data || !fits(global->name_offset, global->name_size, strings.size))
      continue;
    global->symbol.name =
        (Text){(const char *)strings.data + global->name_offset, global->name_size};
    PUSH(&reading->outline.globals, global->symbol);
  }
  reading->unnamed.count = 0;
}

static void read_module_record(Reading *reading, const BitRecord *record) {
  Outline *outline = &reading->outline;
  if (record->code == MODULE_TRIPLE && !*outline->triple)
    outline->triple = string_in(record);
  else if (record->code == MODULE_SOURCE && !*outline->source)
    outline->source = string_in(record);
  else if (record->code == MODULE_SECTION_NAME)
    PUSH(&reading->sections, string_in(record));
  else if (record->code == MODULE_VARIABLE || record->code == MODULE_FUNCTION)
    read_global(reading, record);
}

// The strings come first in a block of metadata, and the rest of it is passed over.
static bool reads_on(void *context, const BitRecord *record) {
  Reading *reading = context;
  Outline *outline = &reading->outline;
  if (record->block == BLOCK_MODULE && reading->with_globals)
    read_module_record(reading, record);
  else if (record->block == BLOCK_IDENTIFICATION && record->code == IDENTIFICATION_STRING)
    note_producer(outline, string_in(record));
  else if (record->block == BLOCK_METADATA && record->code == METADATA_STRINGS && !outline->vendor)
    outline->vendor = vendor_of_metadata(record->blob);
  else if (record->block == BLOCK_STRINGS)
    name_globals(reading, record->blob);
  return record->block == BLOCK_MODULE;
}

Outline read_outline(Bytes file, bool with_globals) {
  Reading reading = {{.producer = "", .triple = "", .source = ""}, .with_globals = with_globals};
  if (!walk_bitstream(file, (BitVisitor){enters, reads_on, &reading}))
    reading.outline.module_count = 0;
  return reading.outline;
}
