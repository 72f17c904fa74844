// LLVM lists its statics, and calls built-in functions through intrinsics such as `llvm.sqrt.f32`.
// GCC has both among the identifiers of a file's declarations, with its types and their fields.
#include "lto/mentions.h"

void visit_statics(const IrModule *module, NameVisitor *visit, void *context) {
  if (module->compiler == COMPILER_GCC) {
    visit_gcc_identifiers(module, visit, context);
    return;
  }
  // Only the symbol table has the labels of top-level assembly, and some bitcode has no such table.
  IrSymbols listed = list_llvm_statics(module);
  EACH(symbol, listed)
    visit(context, symbol->name);
  IrDetails globals = list_llvm_details(module);
  EACH(global, globals) {
    u32 mark = global->name.size && *global->name.data == '\1'; // an asm label has given the name
    if (global->is_static)
      visit(context, (Text){global->name.data + mark, global->name.size - mark});
  }
}

void visit_builtins(const IrModule *module, NameVisitor *visit, void *context) {
  if (module->compiler == COMPILER_GCC) {
    visit_gcc_identifiers(module, visit, context);
    return;
  }
  IrDetails globals = list_llvm_details(module);
  EACH(global, globals) {
    StringList parts = split_string(copy_text(global->name), ".");
    if (parts.count < 3 || !equal(parts.items[0], "llvm"))
      continue;
    const char *type = parts.items[2];
    visit(context, text_of(format("%s%s", parts.items[1],
                                  equal(type, "f32")                          ? "f"
                                  : equal(type, "f80") || equal(type, "f128") ? "l"
                                                                              : "")));
  }
}
