// GCC keeps its IR in sections of an ELF file, and lists the IR's symbols in `.gnu.lto_.symtab.*`.
//
// An entry is a name and a COMDAT key, each ending in a NUL, then a byte each for the kind and the
// visibility, an 8-byte size and a 4-byte slot number. The two bytes use the plugin ABI's values.
#include "lto/ir.h"
#include "lto/plugin_abi.h"

enum { FIXED_PART_SIZE = 14 };

static bool take_string(Bytes *rest, Text *string) {
  const u8 *end = memchr(rest->data, '\0', rest->size);
  if (!end)
    return false;
  *string = (Text){(const char *)rest->data, end - rest->data};
  *rest = (Bytes){end + 1, rest->size - string->size - 1};
  return true;
}

const char *read_gcc_symbols(Bytes section, IrModule *module) {
  static const IrKind kinds[] = {[PLUGIN_DEFINED] = IR_DEFINED,
                                 [PLUGIN_WEAK_DEFINED] = IR_DEFINED,
                                 [PLUGIN_UNDEFINED] = IR_UNDEFINED,
                                 [PLUGIN_WEAK_UNDEFINED] = IR_UNDEFINED,
                                 [PLUGIN_COMMON] = IR_COMMON};
  static const IrVisibility visibilities[] = {IR_DEFAULT, IR_PROTECTED, IR_HIDDEN, IR_HIDDEN};

  for (Bytes rest = section; rest.size;) {
    IrSymbol symbol = {.align = 1};
    if (!take_string(&rest, &symbol.name) || !take_string(&rest, &symbol.comdat) ||
        rest.size < FIXED_PART_SIZE)
      return "its GCC IR symbol table is cut short";
    u8 kind = rest.data[0], visibility = rest.data[1];
    if (kind >= COUNT_OF(kinds) || visibility >= COUNT_OF(visibilities))
      return "its GCC IR symbol table is damaged";
    symbol.kind = kinds[kind];
    symbol.weak = kind == PLUGIN_WEAK_DEFINED || kind == PLUGIN_WEAK_UNDEFINED;
    symbol.visibility = visibilities[visibility];
    symbol.size = load64(rest.data + 2);
    PUSH(&module->symbols, symbol);
    rest = (Bytes){rest.data + FIXED_PART_SIZE, rest.size - FIXED_PART_SIZE};
  }
  return NULL;
}
