// LLVM bitcode carries a ready-made symbol table for linkers, the irsymtab.
//
// Two blocks each hold one blob: the symbol table, which is arrays of little-endian words, and the
// strings that it points into. The modules themselves are stepped over unread.
#include "lto/ir.h"
#include "lto/llvm/bitstream.h"

#include <stdlib.h>

typedef struct {
  Bytes symbols, strings;
  bool damaged;
} Tables;

static bool is_table(void *tables, u32 block) {
  return block == BLOCK_STRINGS || block == BLOCK_SYMBOLS;
}

static bool take_blob(void *context, const BitRecord *record) {
  Tables *tables = context;
  *(record->block == BLOCK_SYMBOLS ? &tables->symbols : &tables->strings) = record->blob;
  return false;
}

typedef struct PACKED {
  u32 offset, size;
} Range;

typedef struct PACKED {
  u32 version;
  Range producer, modules, comdats, symbols, extras, triple, source, coff_options, libraries;
} Header;

typedef struct PACKED {
  Range name;
  u32 selection;
} Comdat;

typedef struct PACKED {
  Range name, ir_name;
  u32 comdat, flags;
} Symbol;

typedef struct PACKED {
  u32 common_size, common_align;
  Range weak_fallback, section;
} Extra;

enum {
  OLDEST_VERSION = 3,
  NEWEST_VERSION = 4,
  SELECT_ALL_COPIES = 3,
  VISIBILITY_BITS = 3,
  HAS_EXTRA = 1 << 2,
  IS_UNDEFINED = 1 << 3,
  IS_WEAK = 1 << 4,
  IS_COMMON = 1 << 5,
  IS_USED = 1 << 7,
  IS_GLOBAL = 1 << 10,
  IS_LLVMS_OWN = 1 << 11,
  IS_CODE = 1 << 13,
};

static Text string_at(Tables *tables, Range range) {
  if (fits(range.offset, range.size, tables->strings.size))
    return (Text){(const char *)tables->strings.data + range.offset, range.size};
  tables->damaged = true;
  return text_of("");
}

static const void *element_at(Tables *tables, Range array, u32 index, u64 size) {
  static const u8 zeros[sizeof(Symbol) + sizeof(Extra)];
  if (index < array.size && fits(array.offset, array.size * size, tables->symbols.size))
    return tables->symbols.data + array.offset + index * size;
  tables->damaged = true;
  return zeros;
}

static IrSymbol convert(Tables *tables, const Header *header, const Symbol *symbol) {
  static const IrVisibility visibilities[] = {IR_DEFAULT, IR_HIDDEN, IR_PROTECTED, IR_DEFAULT};
  IrSymbol result = {.name = string_at(tables, symbol->name),
                     .visibility = visibilities[symbol->flags & VISIBILITY_BITS],
                     .type = symbol->flags & IS_CODE ? IR_FUNCTION : IR_VARIABLE,
                     .weak = symbol->flags & IS_WEAK,
                     .is_used = symbol->flags & IS_USED};
  if (symbol->flags & IS_UNDEFINED)
    result.kind = IR_UNDEFINED;
  else if (symbol->flags & IS_COMMON)
    result.kind = IR_COMMON;
  if (symbol->comdat != UINT32_MAX) {
    const Comdat *comdat = element_at(tables, header->comdats, symbol->comdat, sizeof(Comdat));
    if (comdat->selection != SELECT_ALL_COPIES)
      result.comdat = string_at(tables, comdat->name);
  }
  return result;
}

static void read_symbols(Tables *tables, const Header *header, IrModule *module) {
  u32 extras_used = 0;
  for (u32 i = 0; i < header->symbols.size && !tables->damaged; i++) {
    const Symbol *symbol = element_at(tables, header->symbols, i, sizeof(Symbol));
    IrSymbol converted = convert(tables, header, symbol);
    if (symbol->flags & HAS_EXTRA) {
      const Extra *extra = element_at(tables, header->extras, extras_used++, sizeof(Extra));
      converted.size = extra->common_size;
      converted.align = extra->common_align;
      converted.section = string_at(tables, extra->section);
    }
    if (symbol->flags & IS_LLVMS_OWN &&
        memmem(converted.name.data, converted.name.size, ".type.", 6))
      module->tests_types = true;
    if ((symbol->flags & (IS_GLOBAL | IS_LLVMS_OWN)) == IS_GLOBAL)
      PUSH(&module->symbols, converted);
  }
}

static void read_header(Tables *tables, const Header *header, IrModule *module) {
  const char *producer = copy_text(string_at(tables, header->producer));
  module->version = strtoul(producer, NULL, 10);
  module->producer = format("LLVM %s", producer);
  module->triple = copy_text(string_at(tables, header->triple));
  module->source = copy_text(string_at(tables, header->source));
  for (u32 i = 0; i < header->libraries.size && !tables->damaged; i++) {
    const Range *name = element_at(tables, header->libraries, i, sizeof(Range));
    PUSH(&module->libraries, copy_text(string_at(tables, *name)));
  }
}

bool is_llvm_bitcode(Bytes file) { return bytes_start_with(file, "BC\xc0\xde"); }

const char *read_llvm_module(Bytes file, IrModule *module) {
  *module = (IrModule){COMPILER_LLVM, .bytes = file};
  Tables tables = {0};
  if (!walk_bitstream(file, (BitVisitor){is_table, take_blob, &tables}) || !tables.strings.data)
    return "its LLVM bitcode is damaged or cut short";
  if (tables.symbols.size < sizeof(Header))
    return "its LLVM bitcode has no symbol table; give the module a target triple and data layout";
  const Header *header = (const Header *)tables.symbols.data;
  if (header->version < OLDEST_VERSION || header->version > NEWEST_VERSION)
    return format("its LLVM symbol table has version %u, and weld reads versions %d to %d",
                  header->version, OLDEST_VERSION, NEWEST_VERSION);
  read_header(&tables, header, module);
  read_symbols(&tables, header, module);
  return tables.damaged ? "its LLVM symbol table is damaged" : NULL;
}

// The file has been read once, and so is sound.
IrSymbols list_llvm_statics(const IrModule *module) {
  Tables tables = {0};
  walk_bitstream(module->bytes, (BitVisitor){is_table, take_blob, &tables});
  const Header *header = (const Header *)tables.symbols.data;
  IrSymbols statics = {0};
  for (u32 i = 0; header && i < header->symbols.size; i++) {
    const Symbol *symbol = element_at(&tables, header->symbols, i, sizeof(Symbol));
    IrSymbol converted = convert(&tables, header, symbol);
    if (!(symbol->flags & (IS_GLOBAL | IS_LLVMS_OWN | IS_UNDEFINED)) &&
        !is_compilers_own(converted.name))
      PUSH(&statics, converted);
  }
  return statics;
}
