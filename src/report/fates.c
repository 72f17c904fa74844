// What became of each definition in the IR. That goes by the objects that the compilers made, and
// not by what they were allowed to do.
#include "report/findings.h"
#include <stdlib.h>

// What the output has of one name, counting a compiler's copies and parts of it.
typedef struct {
  bool is_present, is_global;
  u8 type;
  u64 size;
  StringList callers; // that it was inlined into
} Trace;

typedef struct {
  Map numbers;
  VEC(Trace) all;
} Traces;

static Trace *trace_of(Traces *traces, const char *name) {
  u32 *number = map_slot(&traces->numbers, text_of(name));
  if (!*number) {
    PUSH(&traces->all, (Trace){0});
    *number = traces->all.count;
  }
  return &traces->all.items[*number - 1];
}

static void trace_object(Traces *traces, const Addresses *addresses, const SymbolView *view) {
  for (u32 i = 1; i < view->table.count; i++) {
    const ElfSymbol *entry = &view->table.entries[i];
    Symbol symbol =
        is_common(entry) ? addresses->symbols->globals[id_in(view, i)] : own_symbol(view, i);
    if (!symbol.section || symbol.flags & IS_SECTION)
      continue;
    Trace *trace = trace_of(traces, original_name(name_key(symbol_name(&view->table, i))));
    bool is_live = addresses->liveness->live[symbol.section];
    trace->is_present |= is_live;

    trace->is_global |= is_live && i >= view->table.first_global &&
                        !(addresses->globals[id_in(view, i)].flags & IS_LOCAL);
    trace->type = type_of(entry);
    trace->size += is_live ? entry->size : 0;
  }
}

static Traces trace_names(const Addresses *addresses, Remarks remarks) {
  const Resolution *resolution = addresses->symbols->resolution;
  Traces traces = {0};
  for (UnitId id = 0; id < resolution->unit_count; id++)
    if (resolution->units[id].is_compiled)
      trace_object(&traces, addresses, &addresses->symbols->views[id]);
  EACH(remark, remarks)
    if (!*remark->refusal)
      PUSH(&trace_of(&traces, remark->callee)->callers, remark->caller);
  return traces;
}

static int compare_strings(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

// The order of remarks depends on the compiler's threads.
static json_t *list_callers(StringList callers) {
  json_t *names = json_array();
  if (callers.count)
    qsort(callers.items, callers.count, sizeof(const char *), compare_strings);
  EACH(caller, callers)
    if (caller == callers.items || !equal(caller[-1], *caller))
      json_array_append_new(names, json_name(text_of(*caller)));
  return names;
}

static json_t *describe_keeper(Keeper keeper) {
  static const char *const kinds[] = {[KEPT_BY_NOTHING] = "ir",
                                      [KEPT_BY_OBJECT] = "object",
                                      [KEPT_BY_OTHER_IR] = "ir",
                                      [KEPT_BY_LIBRARY] = "library",
                                      [KEPT_BY_OPTION] = "option",
                                      [KEPT_BY_SCRIPT] = "script",
                                      [KEPT_BY_EXPORT_DYNAMIC] = "option",
                                      [KEPT_BY_SHARED_OUTPUT] = "option",
                                      [KEPT_BY_COMPILER] = "compiler"};
  return json_pack("{ss so}", "kind", kinds[keeper.kind], "name",
                   json_text(keeper.name ? keeper.name : "other modules of the IR"));
}

static json_t *describe_definition(const IrDefinition *definition, const Trace *trace) {
  bool is_visible =
      trace->is_present && !definition->is_private && (definition->keeper.kind || trace->is_global);
  const char *fate = is_visible             ? "visible"
                     : trace->is_present    ? "local"
                     : trace->callers.count ? "inlined"
                                            : "removed";
  bool is_function = definition->type == IR_FUNCTION || trace->callers.count ||
                     trace->type == STT_FUNC || trace->type == STT_GNU_IFUNC;
  const char *kind = is_function                                      ? "function"
                     : definition->type == IR_VARIABLE || trace->type ? "variable"
                                                                      : NULL;
  return json_pack("{so so so so sb ss sI so so}", "name", json_name(definition->name), "symbol",
                   json_text(copy_text(definition->name)), "kind", json_text(kind), "file",
                   json_text(file_name(definition->file)), "is_static", definition->is_private,
                   "fate", fate, "size", trace->size, "inlined_into", list_callers(trace->callers),
                   "kept_by", is_visible ? describe_keeper(definition->keeper) : json_null());
}

json_t *describe_fates(const ReportSources *from, Remarks remarks) {
  Traces traces = trace_names(from->addresses, remarks);
  json_t *all = json_array();
  EACH(definition, from->lto->definitions)
    json_array_append_new(
        all,
        describe_definition(
            definition, trace_of(&traces, original_name(name_key(copy_text(definition->name))))));
  return all;
}
