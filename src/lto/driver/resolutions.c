// LTO symbol resolutions: the LDPR_* value that a compiler is given for each symbol of a batch.
//
// The optimiser may inline, change or delete a definition only if it knows of every use. So these
// values decide both how good the code is and whether it is right. Most of the work is to find the
// uses that no symbol table shows.
#include "base/glob.h"
#include "base/parallel.h"
#include "lto/driver/working_set.h"
#include "lto/llvm/scan.h"

// Hidden uses

// Code generation may add calls to these after the optimiser has found their definitions unused. A
// helper that is missing from this list costs a second compilation.
static bool is_runtime_helper(const char *name) {
  static const char *const patterns[] = {"memcpy",
                                         "memmove",
                                         "memset",
                                         "memcmp",
                                         "bcmp",
                                         "strlen",
                                         "calloc",
                                         "puts",
                                         "putchar",
                                         "fwrite",
                                         "abort",
                                         "__stack_chk_*",
                                         "_Unwind_Resume",
                                         "__*[sdtx][ifc][234]",
                                         "__aeabi_*",
                                         "__gnu_thumb1_case_*",
                                         "__cxa_end_cleanup"};
  for (u32 i = 0; i < COUNT_OF(patterns); i++)
    if (*name == *patterns[i]) {
      Glob glob = make_glob(patterns[i]);
      if (glob_matches(&glob, name))
        return true;
    }
  return false;
}

static bool is_table_section(const void *context, const char *name) {
  const LtoState *lto = context;
  return lto->host->is_table_section(lto->host->format, name);
}

// Finds the exports and the hidden uses among a file's definitions. GCC's IR does not say which
// symbol is in which section. So if such a file may use a table section (see LtoHost), all of its
// definitions are kept. So are all the functions of a file that may have an entry function.
static void examine_definitions(void *context, FileId id) {
  const BatchView *view = context;
  const LtoState *lto = view->lto;
  const LinkedFile *linked = &lto->resolution->files[id];
  if (!view->is_inside[id])
    return;
  lto->host->find_exports(lto->host->format, lto->resolution, id, view->exports);
  bool may_fill_tables = may_use_section(linked->file->ir, is_table_section, lto);
  bool may_define_entries = lto->host->may_define_entries(lto->host->format, linked->file->ir);
  for (u32 i = 0; i < linked->file->global_count; i++) {
    const IrSymbol *symbol = &linked->file->ir->symbols.items[i];
    if (lto->resolution->resolved[linked->symbols[i]].file != id)
      continue;
    view->has_hidden_use[linked->symbols[i]] |=
        may_fill_tables || (may_define_entries && symbol->type != IR_VARIABLE) ||
        is_runtime_helper(copy_text(symbol->name)) ||
        map_get(&lto->learned, name_of(lto->resolution, linked->symbols[i])) ||
        (symbol->section.size && is_table_section(lto, copy_text(symbol->section)));
  }
}

static void mark_outside_uses(BatchView *view) {
  const Resolution *resolution = view->lto->resolution;
  for (FileId id = 0; id < resolution->file_count; id++) {
    const LinkedFile *linked = &resolution->files[id];
    for (u32 i = 0; linked->file->ir && !view->is_inside[id] && i < linked->file->global_count; i++)
      view->has_hidden_use[linked->symbols[i]] = true;
  }
  // The compiler does not know that --wrap will send a reference to another name.
  const Wraps *wraps = &view->lto->lazy->wraps;
  for (NameId name = 0; name < wraps->limit; name++)
    view->has_hidden_use[symbol_named(resolution, wraps->targets[name])] = true;
}

// A function's assembly may name a global, as an RTOS's `bl switch_context` does. To find that out
// from the compiled code would cost a second compilation.
static void mark_assembly_uses(BatchView *view, Compiler compiler) {
  const LtoState *lto = view->lto;
  EACH_FILE(linked, lto->resolution) {
    const StringList *operands = linked->lazy_file < lto->assembly_operands.count
                                     ? lto->assembly_operands.items[linked->lazy_file]
                                     : NULL;
    if (operands && linked->file->ir && linked->file->ir->compiler == compiler)
      EACH(operand, *operands)
        view->has_hidden_use[find_symbol(lto->resolution, text_of(*operand))] = true;
  }
}

// GCC's symbol table lacks alignments. So GCC is told that its common symbol prevails even where
// another file's does. It then writes the symbol out, still common, and the two are merged as
// usual.
static void find_largest_commons(BatchView *view, IdList file_ids) {
  const Resolution *resolution = view->lto->resolution;
  u64 *sizes_to_beat = NEW_ARRAY(u64, resolution->symbol_limit);
  EACH(id, file_ids) {
    const LinkedFile *linked = &resolution->files[*id];
    const IrModule *module = linked->file->ir;
    for (u32 i = 0; module->compiler == COMPILER_GCC && i < linked->file->global_count; i++) {
      SymbolId symbol = linked->symbols[i];
      const ResolvedSymbol *resolved = &resolution->resolved[symbol];
      if (rank_of(linked->file, i) != RANK_COMMON || !is_common_winner(resolved) ||
          view->is_inside[resolved->file] || module->symbols.items[i].size < sizes_to_beat[symbol])
        continue;
      sizes_to_beat[symbol] = module->symbols.items[i].size + 1;
      view->nominal_winners[symbol] = *id;
    }
  }
}

// Earlier versions of ThinLTO make a COMDAT local if its prevailing copy is not IR, which gives it
// a second address, and parts a function from its table of labels. So one copy is said to prevail.
// The compiled copy then loses as any COMDAT does.
enum { FIRST_THINLTO_TO_SHARE_LOST_COMDATS = 17 };

static void find_lost_comdats(BatchView *view, FileId id) {
  const Resolution *resolution = view->lto->resolution;
  const LinkedFile *linked = &resolution->files[id];
  const IrModule *module = linked->file->ir;
  if (module->compiler != COMPILER_LLVM || module->version >= FIRST_THINLTO_TO_SHARE_LOST_COMDATS ||
      !scan_bitcode(module->bytes, true).has_thin)
    return;
  for (u32 i = 0; i < linked->file->global_count; i++) {
    const IrSymbol *symbol = &module->symbols.items[i];
    const ResolvedSymbol *resolved = &resolution->resolved[linked->symbols[i]];
    if (symbol->comdat.size && is_defined_here(resolved) && !view->is_inside[resolved->file] &&
        !view->nominal_winners[linked->symbols[i]])
      view->nominal_winners[linked->symbols[i]] = id;
  }
}

BatchView view_from_batch(const LtoState *lto, IdList file_ids) {
  const Resolution *resolution = lto->resolution;
  BatchView view = {.lto = lto,
                    .is_inside = mark_files(lto, file_ids),
                    .has_hidden_use = NEW_ARRAY(bool, resolution->symbol_limit),
                    .is_kept = NEW_ARRAY(bool, resolution->symbol_limit),
                    .exports = NEW_ARRAY(u8, resolution->symbol_limit),
                    .nominal_winners = NEW_ARRAY(FileId, resolution->symbol_limit)};
  parallel_for(resolution->file_count, examine_definitions, &view);
  mark_outside_uses(&view);
  mark_assembly_uses(&view, file_at(lto, file_ids.items[0])->ir->compiler);
  keep_for_working_set(&view);
  find_largest_commons(&view, file_ids);
  EACH(id, file_ids)
    find_lost_comdats(&view, *id);
  return view;
}

// Resolutions

static ld_plugin_symbol_resolution resolution_of_winner(const BatchView *view, SymbolId id) {
  const ResolvedSymbol *resolved = &view->lto->resolution->resolved[id];
  if (resolved->flags & (SEEN_IN_OBJECT | SEEN_ON_COMMAND_LINE) || view->has_hidden_use[id] ||
      view->is_kept[id] || view->lto->host->output_type == LDPO_REL)
    return LDPR_PREVAILING_DEF;
  if (view->exports[id] == EXPORT_NONE)
    return LDPR_PREVAILING_DEF_IRONLY;
  // Under IRONLY_EXP the compiler may drop an inline function, since whoever needs it has a copy.
  return view->exports[id] == EXPORT_REFERENCED || resolved->has_version
             ? LDPR_PREVAILING_DEF
             : LDPR_PREVAILING_DEF_IRONLY_EXP;
}

static ld_plugin_symbol_resolution resolution_of_reference(const BatchView *view, NameId name) {
  NameId target = wrap_target(&view->lto->lazy->wraps, name);
  const ResolvedSymbol *resolved = resolved_name(view->lto->resolution, target);
  // A function in the working set is often renamed before its callers are. The answer does not
  // matter to a link that will fail, and this one lets it fail without compiling the joint part.
  if (view->lto->working_set && is_missing(view->lto, resolved))
    return LDPR_RESOLVED_EXEC;
  if (!is_defined_here(resolved))
    return resolved->rank == RANK_SHARED ? LDPR_RESOLVED_DYN : LDPR_UNDEF;
  return view->is_inside[resolved->file] && target == name ? LDPR_RESOLVED_IR : LDPR_RESOLVED_EXEC;
}

static ld_plugin_symbol_resolution resolution_of_definition(const BatchView *view, FileId file,
                                                            NameId name) {
  SymbolId id = symbol_named(view->lto->resolution, name);
  const ResolvedSymbol *resolved = &view->lto->resolution->resolved[id];
  if (view->nominal_winners[id])
    return view->nominal_winners[id] == file ? LDPR_PREVAILING_DEF : LDPR_PREEMPTED_IR;
  if (!is_defined_here(resolved) || !view->is_inside[resolved->file])
    return LDPR_PREEMPTED_REG;
  return resolved->file == file ? resolution_of_winner(view, id) : LDPR_PREEMPTED_IR;
}

ld_plugin_symbol_resolution resolution_of(const BatchView *view, FileId file, const char *name,
                                          bool is_reference) {
  NameId number = find_name(view->lto->lazy, name);
  return is_reference ? resolution_of_reference(view, number)
                      : resolution_of_definition(view, file, number);
}

// A reference goes by its text, because the file's NameId for it has been through --wrap already.
ld_plugin_symbol_resolution resolution_at(const BatchView *view, FileId id, u32 global) {
  const InputFile *file = file_at(view->lto, id);
  return is_object_reference(rank_of(file, global))
             ? resolution_of(view, id, copy_text(file->ir->symbols.items[global].name), true)
             : resolution_of_definition(view, id, file->names[global]);
}

bool resolution_covers(ld_plugin_symbol_resolution given, ld_plugin_symbol_resolution actual) {
  switch (given) {
  case LDPR_UNDEF:
  case LDPR_RESOLVED_DYN:
    return actual != LDPR_RESOLVED_IR;
  case LDPR_PREVAILING_DEF:
    return actual == given || resolution_covers(LDPR_PREVAILING_DEF_IRONLY_EXP, actual);
  case LDPR_PREVAILING_DEF_IRONLY_EXP:
    return actual == given || actual == LDPR_PREVAILING_DEF_IRONLY;
  default:
    return actual == given;
  }
}
