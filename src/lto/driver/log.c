// Lists the definitions of a batch in the LTO log. A definition may be preserved for several
// reasons, and the log records only the first that why_preserved finds.
#include "lto/driver/log.h"

#include "lto/driver/state.h"

// Returns an array indexed by symbol: the first file outside the batch that mentions it. An object
// or IR is preferred to a shared library.
static const InputFile **find_outside_users(const BatchView *view) {
  const Resolution *resolution = view->lto->resolution;
  const InputFile **users = NEW_ARRAY(const InputFile *, resolution->symbol_limit);
  for (FileId id = 1; id < resolution->file_count; id++) {
    const LinkedFile *linked = &resolution->files[id];
    for (u32 i = 0; !view->is_inside[id] && i < linked->file->global_count; i++) {
      const InputFile **user = &users[linked->symbols[i]];
      if (!*user || ((*user)->kind == FILE_SHARED && linked->file->kind != FILE_SHARED))
        *user = linked->file;
    }
  }
  return users;
}

static PreserveReason why_preserved(const BatchView *view, SymbolId id, const InputFile *user) {
  const LtoHost *host = view->lto->host;
  const Resolution *resolution = view->lto->resolution;
  if (user) {
    PreserveKind kind = user->kind == FILE_SHARED ? PRESERVED_FOR_LIBRARY
                        : user->ir                ? PRESERVED_FOR_OTHER_IR
                                                  : PRESERVED_FOR_OBJECT;
    return (PreserveReason){kind, file_name(user), user};
  }
  if (resolution->resolved[id].flags & SEEN_ON_COMMAND_LINE)
    return host->why_named(host->format, name_of(resolution, id));
  if (host->output_type == LDPO_REL)
    return (PreserveReason){PRESERVED_FOR_OPTION, .name = "-r"};
  if (view->has_hidden_use[id])
    return (PreserveReason){PRESERVED_FOR_COMPILER, .name = "uses that the IR does not show"};
  if (view->is_kept[id] && view->exports[id] == EXPORT_NONE)
    return (PreserveReason){PRESERVED_FOR_OPTION, .name = "--lto-working-set"};
  return host->why_exported;
}

static void log_globals(LtoLog *log, const BatchView *view, FileId id, const InputFile **users) {
  const Resolution *resolution = view->lto->resolution;
  const LinkedFile *linked = &resolution->files[id];
  for (u32 i = 0; i < linked->file->global_count; i++) {
    const IrSymbol *symbol = &linked->file->ir->symbols.items[i];
    const ResolvedSymbol *resolved = &resolution->resolved[linked->symbols[i]];
    if (resolved->file != id || resolved->global != i || !is_defined_here(resolved))
      continue;
    IrDefinition definition = {.name = symbol->name,
                               .file = linked->file,
                               .type = symbol->type,
                               .is_replaceable = symbol->weak && !symbol->comdat.size,
                               .is_used = symbol->is_used};
    if (resolution_at(view, id, i) != LDPR_PREVAILING_DEF_IRONLY)
      definition.preserved = why_preserved(view, linked->symbols[i], users[linked->symbols[i]]);
    PUSH(&log->definitions, definition);
  }
}

static void log_statics(LtoLog *log, const InputFile *file) {
  IrSymbols statics =
      file->ir->compiler == COMPILER_GCC ? list_gcc_statics(file->ir) : list_llvm_statics(file->ir);
  EACH(symbol, statics)
    PUSH(&log->definitions, (IrDefinition){symbol->name, file, symbol->type, .is_static = true});
}

// The log's definitions from `first` on are those of the module.
static void add_details(LtoLog *log, u32 first, const IrModule *module) {
  bool is_gcc = module->compiler == COMPILER_GCC;
  IrDetails details = is_gcc ? (IrDetails){0} : list_llvm_details(module);
  IrDetail otherwise = {.is_unoptimised = is_gcc && is_unoptimised_gcc(module)};
  Map numbers = {0};
  EACH(detail, details)
    *map_slot(&numbers, detail->name) = detail - details.items + 1;
  for (u32 i = first; i < log->definitions.count; i++) {
    u32 number = map_get(&numbers, log->definitions.items[i].name);
    log->definitions.items[i].detail = number ? details.items[number - 1] : otherwise;
  }
}

void log_definitions(LtoLog *log, const LtoState *lto, IdList file_ids) {
  BatchView view = view_from_batch(lto, file_ids);
  const InputFile **users = find_outside_users(&view);
  EACH(id, file_ids) {
    u32 first = log->definitions.count;
    log_globals(log, &view, *id, users);
    log_statics(log, file_at(lto, *id));
    add_details(log, first, file_at(lto, *id)->ir);
  }
}

const char *describe_working_set(const LtoLog *log) {
  if (!log->working_set.count)
    return log->why_exact ? format("LTO working set: none, since %s", log->why_exact) : NULL;
  Buffer names = {0};
  EACH(name, log->working_set)
    append_format(&names, " %s", *name);
  return format("LTO working set:%.*s", (int)names.count, (const char *)names.items);
}
