// Reads GCC's IR: its symbol table, its top-level assembly, and the names in its string tables.
//
// GCC keeps IR in sections of an ordinary object file. Their names start with `.gnu.lto_`, and most
// end in an ID that is random for each compilation. These are the ones that weld reads:
//
//   .gnu.lto_.lto.ID            the version of the format
//   .gnu.lto_.symtab.ID         the global symbols, for linkers
//   .gnu.lto_.ext_symtab.ID     whether each of those is a function or a variable
//   .gnu.lto_.opts              the flags that the file was compiled with
//   .gnu.lto_.symbol_nodes.ID   the call graph and the variables
//   .gnu.lto_.decls.ID          declarations and types
//   .gnu.lto_.asm.ID            top-level assembly
//   .gnu.lto_NAME.ORDER.ID      the body of one function (see bodies.h)
//
// The first four are plain. The others are compressed streams whose layout changes with each
// version of GCC, so weld takes only strings from them. See "LTO file sections" in the GCC
// Internals manual.
//
// An entry of the symbol table uses the values of the plugin interface (plugin/api.h). This is the
// entry for `int twice(int x) { ... }`:
//
//   74 77 69 63 65 00         the name, "twice"
//   00                        the COMDAT key, which is empty
//   00                        the kind, LDPK_DEF
//   00                        the visibility, LDPV_DEFAULT
//   00 00 00 00 00 00 00 00   the size, which matters only for a common symbol
//   cc 00 00 00               the slot, by which the resolution file will refer to the symbol
#include "lto/ir.h"
#include "base/compression.h"
#include "base/map.h"
#include "base/reader.h"
#include "lto/assembly.h"
#include "lto/container.h"
#include "lto/gcc/bodies.h"
#include "lto/plugin/symbols.h"

#include <ctype.h>

// GCC allocates a table as long as the highest slot number, so a damaged slot could exhaust its
// memory. A real slot stands for at least one byte of the IR before compression.
enum { FIXED_PART_SIZE = 14, MOST_SLOTS_PER_BYTE = 1024 };

static bool take_string(Bytes *rest, Text *string) {
  const u8 *end = memchr(rest->data, '\0', rest->size);
  if (!end)
    return false;
  *string = (Text){(const char *)rest->data, end - rest->data};
  *rest = (Bytes){end + 1, rest->size - string->size - 1};
  return true;
}

static const char *read_symbols(Bytes section, IrModule *module) {
  for (Bytes rest = section; rest.size;) {
    IrSymbol symbol = {.align = 1};
    if (!take_string(&rest, &symbol.name) || !take_string(&rest, &symbol.comdat) ||
        rest.size < FIXED_PART_SIZE)
      return "its GCC IR symbol table is cut short";
    u8 kind = rest.data[0], visibility = rest.data[1];
    if (kind > LDPK_COMMON || visibility > LDPV_HIDDEN ||
        load32(rest.data + 10) / MOST_SLOTS_PER_BYTE > module->bytes.size)
      return "its GCC IR symbol table is damaged";
    set_plugin_attributes(&symbol, kind, visibility);
    symbol.size = load64(rest.data + 2);
    PUSH(&module->symbols, symbol);
    rest = (Bytes){rest.data + FIXED_PART_SIZE, rest.size - FIXED_PART_SIZE};
  }
  return NULL;
}

// The .ext_symtab section has a version byte, and then two bytes for each symbol of the preceding
// .symtab section. The first of the two is an ld_plugin_symbol_type.
static void read_types(Bytes section, IrModule *module) {
  u64 count = section.size / 2;
  for (u64 i = 0; section.size % 2 && count <= module->symbols.count && i < count; i++)
    module->symbols.items[module->symbols.count - count + i].type =
        section.data[1 + 2 * i] == LDST_FUNCTION   ? IR_FUNCTION
        : section.data[1 + 2 * i] == LDST_VARIABLE ? IR_VARIABLE
                                                   : IR_UNKNOWN;
}

const char *read_gcc_section(const char *name, Bytes section, IrModule *module) {
  if (starts_with(name, ".symtab"))
    return read_symbols(section, module);
  if (starts_with(name, ".ext_symtab"))
    read_types(section, module);
  else if (starts_with(name, ".asm"))
    PUSH(&module->assembly, section);
  else if (starts_with(name, ".symbol_nodes"))
    PUSH(&module->nodes, section);
  else if (equal(name, ".opts"))
    module->options = (Text){(const char *)section.data, section.size};
  else if (starts_with(name, ".lto.") && section.size >= 4)
    module->version = max(load32(section.data) & 0xffff, 10); // GCC 10 wrote 9.
  return NULL;
}

// A lone `.globl NAME` is harmless, and libstdc++'s <iostream> has one. It only adds a reference,
// which weld will find in the compiled object.
static bool is_declaration(const char *line) {
  return starts_with(line, ".globl ") && !strpbrk(line, ";\n");
}

// The .asm section has two sizes, a stream, and then strings, each after a byte that gives its
// length.
static bool has_only_declarations(Bytes section) {
  if (section.size < 8 || section.data[section.size - 1] != '\0')
    return false;
  u64 at = 8 + (u64)load32(section.data), found = 0;
  for (; at + 1 < section.size; at += 1 + section.data[at]) {
    if (section.data[at] && !is_declaration((const char *)section.data + at + 1))
      return false;
    found += section.data[at];
  }
  return found;
}

bool has_opaque_assembly(const IrModule *module) {
  EACH(section, module->assembly)
    if (!has_only_declarations(decompress_unlabelled(*section, &(Buffer){0})))
      return true;
  return false;
}

// The layout of .symbol_nodes changes with each version, but section names appear in it as plain
// strings. Nothing marks where a string starts, so every suffix of every string is tested.
bool may_use_section(const IrModule *module, SectionTest *test, const void *context) {
  enum { LONGEST_NAME = 200 };
  EACH(section, module->nodes) {
    Bytes nodes = decompress_unlabelled(*section, &(Buffer){0});
    for (u64 end = 0; end < nodes.size; end++)
      for (u64 size = 1;
           !nodes.data[end] && size <= min(end, LONGEST_NAME) && isgraph(nodes.data[end - size]);
           size++)
        if (test(context, (const char *)nodes.data + end - size))
          return true;
  }
  return false;
}

void add_assembly_symbols(IrModule *module) {
  EACH(section, module->assembly)
    add_symbols_defined_in(module, decompress_unlabelled(*section, &(Buffer){0}));
}

// The flags are listed in quotes, and the last -O counts.
bool is_unoptimised_gcc(const IrModule *module) {
  const char *level = "-O0";
  StringList options = split_string(copy_text(module->options), "' ");
  EACH(option, options)
    level = starts_with(*option, "-O") ? *option : level;
  return module->options.size && equal(level, "-O0");
}

// A static in a function has one numeric suffix, as in `count.0`. A name with any other suffix is
// that of a clone, such as `f.part.0`.
static bool is_source_name(const char *name) {
  const char *dot = strchr(name, '.');
  return !dot || (isdigit((u8)dot[1]) && !strchr(dot + 1, '.'));
}

// GCC's symbol table has only globals, so a body that it does not list is a static's.
IrSymbols list_gcc_statics(const IrModule *module) {
  Map seen = {0};
  EACH(symbol, module->symbols)
    *map_slot(&seen, symbol->name) = 1;
  IrSymbols statics = {0};
  GccBodies bodies = list_gcc_bodies(module->bytes);
  EACH(body, bodies) {
    Text name = text_of(body->name);
    if (is_source_name(body->name) && !is_compiler_generated(name) && map_add(&seen, name))
      PUSH(&statics, (IrSymbol){.name = name});
  }
  return statics;
}

typedef enum { STRING_CONSTANTS, IDENTIFIERS } StringKind;

// A section of trees starts with the sizes of its stream and of its string table, and ends with the
// table, in which each string follows its LEB128 length. That form has stayed the same while the
// stream's changes with each version. String constants and assembly end in a NUL, and identifiers
// do not.
static void visit_string_table(Bytes compressed, StringKind wanted, NameVisitor *visit,
                               void *context) {
  static _Thread_local Buffer buffer;
  Bytes section = decompress_unlabelled(compressed, &buffer);
  if (section.size < 8 || load32(section.data + 4) > section.size)
    return;
  u32 size = load32(section.data + 4);
  for (Reader table = {.rest = {section.data + section.size - size, size}}; table.rest.size;) {
    Bytes string = read_part(&table, read_unsigned(&table));
    if (!string.size || (string.data[string.size - 1] ? IDENTIFIERS : STRING_CONSTANTS) != wanted)
      continue;
    // GCC puts a star before a name that comes from an asm label.
    u32 star = wanted == IDENTIFIERS && *string.data == '*';
    visit(context, (Text){(const char *)string.data + star, string.size - star});
  }
}

void visit_gcc_function_strings(const IrModule *module, NameVisitor *visit, void *context) {
  GccBodies bodies = list_gcc_bodies(module->bytes);
  EACH(body, bodies)
    visit_string_table(body->bytes, STRING_CONSTANTS, visit, context);
}

void visit_gcc_identifiers(const IrModule *module, NameVisitor *visit, void *context) {
  ContainedSections sections = list_sections(module->bytes);
  EACH(section, sections)
    if (starts_with(section->name, GCC_IR_PREFIX ".decls"))
      visit_string_table(section->bytes, IDENTIFIERS, visit, context);
}
