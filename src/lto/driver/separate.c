// IR files that must be compiled separately, because they would behave differently in a batch.
//
// A compiler binds a name to the definition that it can see, whatever the linker would have done,
// and it cannot read assembly. Each reason here stands for a program that the compilers get wrong
// when left to themselves. Such a file is compiled as if there were no LTO, and is an ordinary
// object from then on. docs/lto.md lists the reasons for users.
//
// A reason is the rest of a sentence that starts with "it", such as "has top-level assembly".
#include "base/diagnostics.h"
#include "lto/driver/state.h"
#include "lto/gcc/bodies.h"
#include "lto/init_array.h"
#include "lto/itanium.h"
#include "lto/llvm/arm.h"
#include "lto/llvm/constructors.h"
#include "lto/llvm/scan.h"
#include "lto/llvm_options.h"

// Symbols

// Earlier versions of GCC inline a weak definition even when told that machine code has overridden
// it.
enum { FIRST_GCC_TO_DROP_LOST_WEAK = 16 };

static bool would_use_lost_definition(const Resolution *resolution, const bool *is_inside,
                                      FileId id, u32 global) {
  const LinkedFile *linked = &resolution->files[id];
  const IrModule *module = linked->file->ir;
  const IrSymbol *symbol = &module->symbols.items[global];
  FileId winner = resolution->resolved[linked->symbols[global]].file;
  // The copies of a COMDAT are alike, so any of them may be inlined. So are those of an inline
  // thread_local variable's initialiser, though they are no COMDAT.
  if (winner == id || symbol->kind != IR_DEFINED || symbol->comdat.size ||
      (symbol->weak && mangled_class(symbol->name, TLS_INIT_PREFIX).size))
    return false;
  return !symbol->weak || (module->compiler == COMPILER_GCC &&
                           module->version < FIRST_GCC_TO_DROP_LOST_WEAK && !is_inside[winner]);
}

static const char *find_symbol_reason(const LtoState *lto, const bool *is_inside, FileId id) {
  const InputFile *file = file_at(lto, id);
  for (u32 i = 0; i < file->global_count; i++) {
    const char *reason = NULL;
    if (is_object_reference(rank_of(file, i)))
      reason = file->ranks[i] & HAS_VERSION ? "uses the version" : NULL;
    else if (wrap_target(&lto->lazy->wraps, file->names[i]) != file->names[i])
      reason = "defines the wrapped symbol";
    else if (would_use_lost_definition(lto->resolution, is_inside, id, i))
      reason = "has an overridden definition of";
    if (reason)
      return format("%s %s", reason, demangle(interned_text(lto->lazy->interner, file->names[i])));
  }
  return NULL;
}

// Constructors

// Without LTO, the entry of a weak constructor calls the function that overrides it. GCC drops it.
static bool may_lose_weak_constructor(const Resolution *resolution, FileId id) {
  const LinkedFile *linked = &resolution->files[id];
  const IrModule *module = linked->file->ir;
  for (u32 i = 0; module->compiler == COMPILER_GCC && i < linked->file->global_count; i++) {
    const IrSymbol *symbol = &module->symbols.items[i];
    if (symbol->kind == IR_DEFINED && symbol->type != IR_VARIABLE && !symbol->comdat.size &&
        resolution->resolved[linked->symbols[i]].file != id)
      return may_mark_constructors(module);
  }
  return false;
}

// LLVM keeps that entry. But for Arm, earlier versions crash if the module has no function left.
enum { FIRST_LLVM_KNOWN_TO_WRITE_LONE_ENTRIES = 22 };

static bool may_leave_lone_entry(const Resolution *resolution, FileId id) {
  const IrModule *module = resolution->files[id].file->ir;
  if (!is_for_arm(module) || module->version >= FIRST_LLVM_KNOWN_TO_WRITE_LONE_ENTRIES)
    return false;
  LlvmConstructors entries = list_llvm_constructors(module->bytes);
  EACH(entry, entries)
    if (entry->function.size && !entry->key.size &&
        resolution->resolved[find_symbol(resolution, entry->function)].file != id)
      return true;
  return false;
}

// A source file can put a pointer into an array of constructors itself, with the `section`
// attribute. A compiler that joins files reorders such variables. ThinLTO does not join them.
static bool would_move_hand_made_entries(const LtoOptions *options, const IrModule *module) {
  return fills_arrays_by_hand(module) &&
         (module->compiler == COMPILER_GCC || !scan_bitcode(module->bytes, true).has_thin ||
          merges_thin_modules(options->plugin_opt[COMPILER_LLVM]));
}

static const char *find_constructor_reason(const LtoState *lto, FileId id) {
  u32 lazy_file = lto->resolution->files[id].lazy_file;
  if (lto->untraceable.count && map_get(&lto->untraceable, key_of_lazy_file(lazy_file)))
    return "has a constructor or destructor that cannot be told from another file's";
  if (may_lose_weak_constructor(lto->resolution, id) || may_leave_lone_entry(lto->resolution, id))
    return "may have a weak constructor or destructor that another file overrides";
  if (!ends_in_plugin(lto->host->options) &&
      would_move_hand_made_entries(lto->host->options, file_at(lto, id)->ir))
    return "puts a variable in an array of constructors or destructors";
  return NULL;
}

// The whole

static const char *find_reason(const LtoState *lto, const bool *is_inside, FileId id,
                               const char *unsafe_operand) {
  const InputFile *file = file_at(lto, id);
  if (unsafe_operand)
    return format("seems to have assembly that uses %s, which is the name of a static",
                  unsafe_operand);
  const char *reason = find_symbol_reason(lto, is_inside, id);
  if (reason)
    return reason;
  Origin joined = {.path = batch_object_name(file->ir->compiler, 0)};
  if (lto->host->distinguishes(lto->host->format, &file->origin, &joined))
    return "is singled out by the linker script";
  if (file->ir->has_thumb_set && !ends_in_plugin(lto->host->options))
    return "has top-level assembly with .thumb_set";
  return has_opaque_assembly(file->ir) ? "has top-level assembly"
                                       : find_constructor_reason(lto, id);
}

static bool defines_vtable(const IrModule *module) {
  EACH(symbol, module->symbols)
    if (symbol->kind == IR_DEFINED && mangled_class(symbol->name, VTABLE_PREFIX).size)
      return true;
  return false;
}

// `needs_all_classes` says that other files in the batch test types, for CFI or devirtualisation.
static void check_separable(const LtoState *lto, const InputFile *file, const char *reason,
                            bool needs_all_classes) {
  if (ends_in_plugin(lto->host->options))
    fatal(
        "%s: it %s, so it must be compiled separately, which is impossible with " NO_OBJECT_OPTIONS
        "; compile it without -flto",
        file_name(file), reason);
  if (needs_all_classes && (file->ir->tests_types || defines_vtable(file->ir)))
    fatal("%s: it %s, so it cannot be optimised with the other files, as -fsanitize=cfi and "
          "-fwhole-program-vtables need; move that to a file of its own",
          file_name(file), reason);
}

bool compile_separately(LtoState *lto, const Backend *backend, IdList file_ids) {
  const bool *is_inside = mark_files(lto, file_ids);
  bool has_replaced = false, tests_types = false;
  EACH(id, file_ids)
    tests_types |= file_at(lto, *id)->ir->tests_types;
  const char **unsafe_operands = find_unsafe_operands(lto, file_ids);
  EACH(id, file_ids) {
    const InputFile *file = file_at(lto, *id);
    const char *reason = find_reason(lto, is_inside, *id, unsafe_operands[*id]);
    if (reason)
      check_separable(lto, file, reason, tests_types && file_ids.count > 1);
    else if (!can_read(backend, file->ir))
      reason = "has IR that the compiler cannot read";
    else
      continue;
    PUSH(&lto->log->separate_files, (SeparateFile){file_name(file), reason});
    lto->lazy->files[lto->resolution->files[*id].lazy_file].replacements =
        objects_for(lto, backend, *id, (AloneOptions){0});
    has_replaced = true;
  }
  return has_replaced;
}
