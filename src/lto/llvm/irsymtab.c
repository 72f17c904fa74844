// Reads the symbols of LLVM bitcode from its irsymtab, a ready-made symbol table for linkers.
//
// The irsymtab spares a linker from parsing the modules. It is the blob of the SYMTAB_BLOCK: a
// header and arrays of structs, all made of little-endian 32-bit words. Its strings are ranges of
// the STRTAB_BLOCK's blob. The structs and flags below follow llvm/Object/IRSymtab.h.
//
// Some tools, such as llvm-cat, write no irsymtab. The plugin then lists the symbols
// (plugin/symbols.h), and the modules' own records supply what its list lacks.
//
// The first half of this file reads those records, which also name the producer. The second half
// reads the irsymtab.
#include "base/map.h"
#include "lto/assembly.h"
#include "lto/ir.h"
#include "lto/llvm/arm.h"
#include "lto/llvm/bitstream.h"
#include "lto/llvm/globals.h"
#include "lto/llvm/vendor.h"

#include <stdlib.h>

typedef struct {
  u32 module_count; // 0 if the file is damaged.
  // "22.1.8" for LLVM22.1.8. Of several modules, a vendor's counts, or else the newest.
  const char *producer;
  const char *vendor;          // See vendor.h.
  const char *triple, *source; // Of the first module.
  IrSymbols globals;           // With only their names, types, sections and alignments.
} ModuleInfo;

typedef struct {
  u64 name_offset, name_size;
  IrSymbol symbol;
} UnnamedGlobal;

typedef struct {
  ModuleInfo info;
  bool with_globals;
  StringList sections;        // The current module's section names.
  VEC(UnnamedGlobal) unnamed; // Globals that wait for the next STRTAB_BLOCK, which has their names.
} ModuleInfoReader;

static bool enters_for_info(void *context, u32 block) {
  ModuleInfoReader *reader = context;
  if (block == MODULE_BLOCK_ID) {
    reader->info.module_count++;
    reader->sections.count = 0;
  }
  return block == IDENTIFICATION_BLOCK_ID || block == MODULE_BLOCK_ID ||
         block == METADATA_BLOCK_ID || block == STRTAB_BLOCK_ID;
}

static void note_producer(ModuleInfo *info, const char *producer) {
  producer += starts_with(producer, "LLVM") ? strlen("LLVM") : 0;
  if (info->vendor)
    return;
  info->vendor = vendor_of_producer(producer);
  if (info->vendor || strtoul(producer, NULL, 10) > strtoul(info->producer, NULL, 10))
    info->producer = producer;
}

static void read_global(ModuleInfoReader *reader, const BitRecord *record) {
  bool is_function = record->code == MODULE_CODE_FUNCTION;
  const u64 *operands = record->operands.items;
  u32 at = is_function ? FUNCTION_ALIGNMENT : GLOBALVAR_ALIGNMENT;
  if (record->operands.count <= at + 1)
    return;
  // The record has the alignment's logarithm and the section's index, each plus one, or 0 for none.
  u64 alignment = operands[at] - 1, section = operands[at + 1] - 1;
  IrSymbol symbol = {.type = is_function ? IR_FUNCTION : IR_VARIABLE,
                     .align = alignment < 64 ? (u64)1 << alignment : 1};
  if (section < reader->sections.count)
    symbol.section = text_of(reader->sections.items[section]);
  PUSH(&reader->unnamed,
       (UnnamedGlobal){operands[GLOBAL_STRTAB_OFFSET], operands[GLOBAL_STRTAB_SIZE], symbol});
}

static void name_globals(ModuleInfoReader *reader, Bytes strings) {
  EACH(global, reader->unnamed) {
    if (!strings.data || !fits(global->name_offset, global->name_size, strings.size))
      continue;
    global->symbol.name =
        (Text){(const char *)strings.data + global->name_offset, global->name_size};
    PUSH(&reader->info.globals, global->symbol);
  }
  reader->unnamed.count = 0;
}

static void read_module_record(ModuleInfoReader *reader, const BitRecord *record) {
  ModuleInfo *info = &reader->info;
  if (record->code == MODULE_CODE_TRIPLE && !*info->triple)
    info->triple = string_in(record);
  else if (record->code == MODULE_CODE_SOURCE_FILENAME && !*info->source)
    info->source = string_in(record);
  else if (record->code == MODULE_CODE_SECTIONNAME)
    PUSH(&reader->sections, string_in(record));
  else if (record->code == MODULE_CODE_GLOBALVAR || record->code == MODULE_CODE_FUNCTION)
    read_global(reader, record);
}

// METADATA_STRINGS is the first record of a METADATA_BLOCK, so the rest of that block is skipped.
static bool read_info_record(void *context, const BitRecord *record) {
  ModuleInfoReader *reader = context;
  ModuleInfo *info = &reader->info;
  if (record->block == MODULE_BLOCK_ID && reader->with_globals)
    read_module_record(reader, record);
  else if (record->block == IDENTIFICATION_BLOCK_ID && record->code == IDENTIFICATION_CODE_STRING)
    note_producer(info, string_in(record));
  else if (record->block == METADATA_BLOCK_ID && record->code == METADATA_STRINGS && !info->vendor)
    info->vendor = vendor_of_metadata(record->blob);
  else if (record->block == STRTAB_BLOCK_ID)
    name_globals(reader, record->blob);
  return record->block == MODULE_BLOCK_ID;
}

// Without `with_globals`, only the module count, the producer and the vendor are read.
static ModuleInfo read_module_info(Bytes file, bool with_globals) {
  ModuleInfoReader reader = {{.producer = "", .triple = "", .source = ""},
                             .with_globals = with_globals};
  if (!walk_bitstream(file, (BitVisitor){enters_for_info, read_info_record, &reader}))
    reader.info.module_count = 0;
  return reader.info;
}

// The irsymtab.

typedef struct {
  Bytes symbols, strings;
  bool damaged;
} Irsymtab;

static bool is_symtab_or_strtab(void *context, u32 block) {
  return block == STRTAB_BLOCK_ID || block == SYMTAB_BLOCK_ID;
}

static bool take_blob(void *context, const BitRecord *record) {
  Irsymtab *table = context;
  *(record->block == SYMTAB_BLOCK_ID ? &table->symbols : &table->strings) = record->blob;
  return false;
}

typedef struct PACKED {
  // A string's bytes in the string table, or an array's offset and element count in the irsymtab.
  u32 offset, size;
} StorageRange;

typedef struct PACKED {
  u32 version;
  StorageRange producer, modules, comdats, symbols, uncommons, triple, source, coff_options,
      libraries;
} Header;

typedef struct PACKED {
  StorageRange name;
  u32 selection_kind;
} Comdat;

typedef struct PACKED {
  StorageRange name, ir_name;
  u32 comdat, flags;
} StorageSymbol;

// Each symbol that has FB_HAS_UNCOMMON takes the next of these. The size of a common symbol comes
// just before it: see size_of_common_size.
typedef struct PACKED {
  u32 common_align;
  StorageRange coff_weak_fallback, section;
} Uncommon;

enum {
  OLDEST_VERSION = 3,
  NEWEST_VERSION = 4,
  // The COMDAT selection kind under which every copy is kept.
  NO_DEDUPLICATE = 3,
  // Masks for a symbol's flags.
  FB_VISIBILITY = 3,
  FB_HAS_UNCOMMON = 1 << 2,
  FB_UNDEFINED = 1 << 3,
  FB_WEAK = 1 << 4,
  FB_COMMON = 1 << 5,
  FB_USED = 1 << 7,
  FB_GLOBAL = 1 << 10,
  // The symbol is LLVM's own, such as an intrinsic, and will not be in the object.
  FB_FORMAT_SPECIFIC = 1 << 11,
  FB_UNNAMED_ADDR = 1 << 12,
  FB_EXECUTABLE = 1 << 13,
};

static Text string_at(Irsymtab *table, StorageRange range) {
  if (fits(range.offset, range.size, table->strings.size))
    return (Text){(const char *)table->strings.data + range.offset, range.size};
  table->damaged = true;
  return text_of("");
}

static const void *element_at(Irsymtab *table, StorageRange array, u32 index, u64 size) {
  static const u8 zeros[sizeof(StorageSymbol) + sizeof(Uncommon)];
  if (index < array.size && fits(array.offset, array.size * size, table->symbols.size))
    return table->symbols.data + array.offset + index * size;
  table->damaged = true;
  return zeros;
}

static IrSymbol convert_symbol(Irsymtab *table, const Header *header, const StorageSymbol *symbol) {
  static const IrVisibility visibilities[] = {IR_DEFAULT, IR_HIDDEN, IR_PROTECTED, IR_DEFAULT};
  IrSymbol result = {.name = string_at(table, symbol->name),
                     .visibility = visibilities[symbol->flags & FB_VISIBILITY],
                     .type = symbol->flags & FB_EXECUTABLE ? IR_FUNCTION : IR_VARIABLE,
                     .weak = symbol->flags & FB_WEAK,
                     .is_used = symbol->flags & FB_USED,

                     .has_unnamed_addr = symbol->flags & FB_UNNAMED_ADDR};
  if (symbol->flags & FB_UNDEFINED)
    result.kind = IR_UNDEFINED;
  else if (symbol->flags & FB_COMMON)
    result.kind = IR_COMMON;
  if (symbol->comdat != UINT32_MAX) {
    const Comdat *comdat = element_at(table, header->comdats, symbol->comdat, sizeof(Comdat));
    if (comdat->selection_kind != NO_DEDUPLICATE)
      result.comdat = string_at(table, comdat->name);
  }
  return result;
}

// Matches intrinsics such as llvm.type.test and llvm.type.checked.load.
static bool is_type_test(Text intrinsic) {
  return memmem(intrinsic.data, intrinsic.size, ".type.", 6);
}

// LLVM 23 widened CommonSize from 4 bytes to 8, and kept the table's version. The array of
// dependent libraries follows that of Uncommon records, so the distance between them tells which
// this is. Returns 0 if it is neither.
static u32 size_of_common_size(const Header *header) {
  u64 extent = header->libraries.offset - header->uncommons.offset;
  for (u32 size = sizeof(u32); size <= sizeof(u64); size *= 2)
    if (extent == header->uncommons.size * (size + sizeof(Uncommon)))
      return size;
  return 0;
}

// The irsymtab has `name` as undefined after `.thumb_set name, function`.
static void add_thumb_aliases(IrModule *module) {
  StringList texts = list_llvm_assembly(module->bytes).of_modules;
  EACH(text, texts)
    if (strstr(*text, ".thumb_set")) {
      module->has_thumb_set = true;
      add_symbols_defined_in(module, bytes_of(*text));
    }
}

static void read_symbols(Irsymtab *table, const Header *header, IrModule *module) {
  u32 uncommons_used = 0, width = size_of_common_size(header);
  bool has_assembly_reference = false;
  for (u32 i = 0; i < header->symbols.size && !table->damaged; i++) {
    const StorageSymbol *symbol = element_at(table, header->symbols, i, sizeof(StorageSymbol));
    IrSymbol converted = convert_symbol(table, header, symbol);
    if (symbol->flags & FB_HAS_UNCOMMON) {
      const u8 *record =
          element_at(table, header->uncommons, uncommons_used++, width + sizeof(Uncommon));
      const Uncommon *uncommon = (const Uncommon *)(record + width);
      converted.size = width == sizeof(u64) ? load64(record) : load32(record);
      converted.align = uncommon->common_align;
      converted.section = string_at(table, uncommon->section);
    }
    if (symbol->flags & FB_FORMAT_SPECIFIC && is_type_test(converted.name))
      module->tests_types = true;
    if ((symbol->flags & (FB_GLOBAL | FB_FORMAT_SPECIFIC)) == FB_GLOBAL)
      PUSH(&module->symbols, converted);
    has_assembly_reference |= converted.kind == IR_UNDEFINED && !symbol->ir_name.size;
  }
  if (has_assembly_reference && is_for_arm(module))
    add_thumb_aliases(module);
}

// The irsymtab has the version of LLVM, even where a vendor's modules have that of its product.
static void name_producer(IrModule *module, const ModuleInfo *info, const char *in_table) {
  const char *llvm = in_table ? in_table : info->producer;
  module->vendor = info->vendor ? info->vendor : vendor_of_producer(llvm);
  module->version = strtoul(vendor_of_producer(llvm) ? info->producer : llvm, NULL, 10);
  if (vendor_of_producer(info->producer))
    module->producer = info->producer;
  else if (module->vendor)
    module->producer = format("%s's LLVM %s", module->vendor, info->producer);
  else
    module->producer = format("LLVM %s", llvm);
}

static void read_header(Irsymtab *table, const Header *header, IrModule *module) {
  module->triple = copy_text(string_at(table, header->triple));
  module->source = copy_text(string_at(table, header->source));
  for (u32 i = 0; i < header->libraries.size && !table->damaged; i++) {
    const StorageRange *name = element_at(table, header->libraries, i, sizeof(StorageRange));
    PUSH(&module->libraries, copy_text(string_at(table, *name)));
  }
}

bool is_llvm_bitcode(Bytes file) { return bytes_start_with(file, "BC\xc0\xde"); }

// An irsymtab that counts too few modules was made before its file was concatenated with another.
static bool is_readable(const Irsymtab *table, u32 module_count) {
  const Header *header = (const Header *)table->symbols.data;
  return table->symbols.size >= sizeof(Header) && header->version >= OLDEST_VERSION &&
         header->version <= NEWEST_VERSION && header->modules.size == module_count &&
         size_of_common_size(header);
}

static const char *read_without_table(IrModule *module) {
  ModuleInfo info = read_module_info(module->bytes, true);
  name_producer(module, &info, NULL);
  module->triple = info.triple;
  module->source = info.source;
  module->lacks_table = true;
  return *info.triple ? NULL
                      : "its LLVM bitcode names no processor; give the module a target triple "
                        "and data layout";
}

const char *read_llvm_module(Bytes file, IrModule *module) {
  *module = (IrModule){COMPILER_LLVM, .bytes = file};
  Irsymtab table = {0};
  ModuleInfo info = read_module_info(file, false);
  if (!info.module_count ||
      !walk_bitstream(file, (BitVisitor){is_symtab_or_strtab, take_blob, &table}) ||
      !table.strings.data)
    return "its LLVM bitcode is damaged or cut short";
  if (!is_readable(&table, info.module_count))
    return read_without_table(module);
  const Header *header = (const Header *)table.symbols.data;
  name_producer(module, &info, copy_text(string_at(&table, header->producer)));
  read_header(&table, header, module);
  read_symbols(&table, header, module);
  return table.damaged ? "its LLVM symbol table is damaged" : NULL;
}

// The plugin's list lacks types, sections, alignments and intrinsics, so the modules supply those.
void set_llvm_symbols(IrModule *module, IrSymbols symbols) {
  IrSymbols globals = read_module_info(module->bytes, true).globals;
  Map numbers = {0};
  EACH(global, globals) {
    u32 *number = map_slot(&numbers, global->name);
    if (!*number || global->section.size || global->align > globals.items[*number - 1].align)
      *number = global - globals.items + 1; // Prefer a definition to another module's declaration.
    module->tests_types |=
        starts_with(copy_text(global->name), "llvm.") && is_type_test(global->name);
  }
  EACH(symbol, symbols) {
    u32 number = map_get(&numbers, symbol->name);
    if (!number)
      continue;
    symbol->type = globals.items[number - 1].type;
    symbol->section = globals.items[number - 1].section;
    symbol->align = globals.items[number - 1].align;
  }
  module->symbols = symbols;
}

// read_llvm_module has already checked the irsymtab.
IrSymbols list_llvm_statics(const IrModule *module) {
  Irsymtab table = {0};
  walk_bitstream(module->bytes, (BitVisitor){is_symtab_or_strtab, take_blob, &table});
  const Header *header = (const Header *)table.symbols.data;
  IrSymbols statics = {0};
  for (u32 i = 0; header && !module->lacks_table && i < header->symbols.size; i++) {
    const StorageSymbol *symbol = element_at(&table, header->symbols, i, sizeof(StorageSymbol));
    IrSymbol converted = convert_symbol(&table, header, symbol);
    if (!(symbol->flags & (FB_GLOBAL | FB_FORMAT_SPECIFIC | FB_UNDEFINED)) &&
        !is_compiler_generated(converted.name))
      PUSH(&statics, converted);
  }
  return statics;
}
