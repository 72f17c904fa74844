// Missed optimisations: the report's "What stopped LTO", which the JSON calls "obstacles".
//
// LTO works best when it sees all of the code, may change any symbol, and can inline any call. This
// file finds where that was not so, and groups the cases by cause. Each cause has a title, advice
// if weld knows a remedy, and the symbols or calls that it affects:
//
//   geometry.o has no IR
//     Compile it with -flto.
//       it defines area
//
// The causes are ranked by how many items they have.
#include "base/file.h"
#include "base/glob.h"
#include "report/document.h"

#include <stdlib.h>

typedef struct {
  const char *kind, *title;
  const char *advice; // NULL if weld knows no remedy.
  json_t *items;
} Cause;

typedef struct {
  const LinkSummary *summary;
  const IrIndex *index;
  Map fat_object_numbers; // From a file's address to its UnusedFatObject, counted from 1.
  VEC(Cause) all;
  Map numbers;    // From a title to its position in `all`, counted from 1.
  Map seen_items; // The pairs of a cause and an item that have been listed.
  Map seen_calls; // The calls that were inlined, or that have been listed.
} Causes;

static void add_item(Causes *causes, Cause cause, const char *item) {
  Cause *listed = MAP_ITEM(&causes->numbers, &causes->all, text_of(cause.title));
  if (!listed->items) {
    *listed = cause;
    listed->items = json_array();
  }
  if (map_add(&causes->seen_items, text_of(format("%td %s", listed - causes->all.items, item))))
    json_array_append_new(listed->items, json_text(item));
}

// Objects that took no part in LTO

static Cause unused_ir_cause(const LinkSummary *summary, const UnusedFatObject *object) {
  const char *path = object->file->origin.path;
  if (object->is_mismatched)
    return (Cause){.kind = "unused-ir",
                   .title = format("%s has IR that does not match its machine code", path),
                   .advice = summary->advice.for_mismatched_ir};
  return (Cause){.kind = "unused-ir",
                 .title = format("%s has IR that the link did not use", path),
                 .advice = "Link with -flto, using the compiler that made it."};
}

const char *explain_no_lto(const LinkSummary *summary) {
  if (!summary->unused_fat_objects.count)
    return "No input had IR. For link-time optimisation, compile and link with -flto.";
  Cause cause = unused_ir_cause(summary, &summary->unused_fat_objects.items[0]);
  return format("%s. %s", cause.title, cause.advice);
}

static Cause native_object_cause(const Causes *causes, const InputFile *file) {
  const LinkSummary *summary = causes->summary;
  u32 number = map_get(&causes->fat_object_numbers, address_key(&file));
  if (number)
    return unused_ir_cause(summary, &summary->unused_fat_objects.items[number - 1]);
  return (Cause){.kind = "no-ir",
                 .title = format("%s has no IR", file->origin.path),
                 .advice = "Compile it with -flto."};
}

static void add_native_object(Causes *causes, const InputFile *file, const char *item) {
  if (!matches_one_of(base_name(file->origin.path), causes->summary->advice.toolchain_files))
    add_item(causes, native_object_cause(causes, file), item);
}

// Lists the symbols that an IR file uses and that only machine code defines.
static void check_references(Causes *causes, const LinkedFile *ir) {
  const Resolution *resolution = causes->summary->resolution;
  for (u32 i = 0; i < ir->file->global_count; i++) {
    const ResolvedSymbol *resolved = &resolution->resolved[ir->symbols[i]];
    const LinkedFile *definer = &resolution->files[resolved->file];
    if (is_object_reference(rank_of(ir->file, i)) && is_defined_here(resolved) &&
        definer->file->kind == FILE_OBJECT && !definer->is_compiled && !definer->file->is_from_ir &&
        !causes->summary->files[resolved->file].is_made_by_linker)
      add_native_object(causes, definer->file,
                        format("it defines %s", demangle(name_of(resolution, ir->symbols[i]))));
  }
}

// Definitions that the optimiser could not change

static void check_preserved(Causes *causes, const IrDefinition *definition) {
  const FormatAdvice *advice = &causes->summary->advice;
  // An object that was made from IR does not lack -flto. If its IR had to be compiled separately,
  // that is listed as a cause of its own.
  if (definition->preserved.file && definition->preserved.file->is_from_ir)
    return;
  const char *name = demangle(definition->name);
  switch (definition->preserved.kind) {
  case PRESERVED_FOR_OBJECT:
    add_native_object(causes, definition->preserved.file, format("it uses %s", name));
    break;
  case PRESERVED_FOR_OTHER_IR:
    add_item(causes,
             (Cause){.kind = "other-compiler",
                     .title = "The IR is not all one compiler's",
                     .advice = "Compile all the files with the same compiler."},
             name);
    break;
  case PRESERVED_FOR_EXPORT_DYNAMIC:
    add_item(causes,
             (Cause){.kind = "rdynamic",
                     .title = advice->export_dynamic_title,
                     .advice = advice->for_export_dynamic},
             name);
    break;
  case PRESERVED_FOR_SHARED_OUTPUT:
    if (advice->for_library_exports)
      add_item(causes,
               (Cause){.kind = "exports",
                       .title = "The library exports every symbol that is not hidden",
                       .advice = advice->for_library_exports},
               name);
    break;
  default:
    break;
  }
}

static void check_optimisation_level(Causes *causes, const IrDefinition *definition) {
  if (definition->detail.is_unoptimised && definition->type == IR_FUNCTION)
    add_item(
        causes,
        (Cause){.kind = "not-optimised",
                .title = "Some functions were compiled without optimisation",
                .advice = "Compile and link with -O2, and without attributes that turn it off."},
        format("%s, in %s", demangle(definition->name), file_name(definition->file)));
}

// Calls between files that were not inlined

// Each row has globs for the reasons that GCC and LLVM give, and the advice for those reasons.
static const char *advise_on_refusal(const char *reason) {
  static const char *const table[][2] = {
      {"*import*", "Raise -Wl,-mllvm,-import-instr-limit=N from 100."},
      {"*weak*", "Do not make the function weak."},
      {"*noinline* *not?inlinable*", "Remove the noinline attribute, or what rules inlining out, "
                                     "such as setjmp or variable arguments."},
      {"varargs *variable?arg*",
       "If the call is hot, give the function a form with fixed arguments."},
      {"recursive* *twice* *indirect?branch* *setjmp* *alloca*",
       "If the call is hot, move that part to a function of its own."},
      {"--param*", "Use -O3, or raise that parameter when compiling."},
      {"*costly*", "Use -O3 or a profile, or raise -Wl,-mllvm,-inline-threshold=N from 225."},
      {"*overwritten* *interposable*",
       "Compile with -fno-semantic-interposition, and do not make the function weak."},
      {"*mismatch* *conflicting*", "Compile both files with the same -O, -m and -f flags."},
      {"*unlikely* *size*", "If the call is hot, compile with a profile, and not for size."},
  };
  for (u32 i = 0; i < COUNT_OF(table); i++)
    if (matches_one_of(reason, table[i][0]))
      return table[i][1];
  return NULL;
}

typedef struct {
  const IrDefinition *caller, *callee; // Each is NULL unless its name has exactly one match.
} IrCall;

static IrCall call_in(const IrIndex *index, const Remark *remark) {
  return (IrCall){only_match(index, match_caller(index, remark)),
                  only_match(index, match_subject(index, remark))};
}

// Returns whether the call had not been seen before.
static bool mark_seen(Causes *causes, IrCall call) {
  const char *key = format("%p %p", (const void *)call.caller, (const void *)call.callee);
  return map_add(&causes->seen_calls, text_of(key));
}

// Unoptimised functions are left out, whatever reason the compiler gives, because
// check_optimisation_level lists the real cause.
static void add_call(Causes *causes, IrCall call, const char *reason) {
  if (!call.callee || !call.caller || call.callee->file == call.caller->file ||
      call.callee->detail.is_unoptimised || call.caller->detail.is_unoptimised ||
      !mark_seen(causes, call))
    return;
  add_item(causes,
           (Cause){.kind = "not-inlined",
                   .title = format("Calls between files were not inlined: %s", reason),
                   .advice = advise_on_refusal(reason)},
           format("%s calls %s", demangle(call.caller->name), demangle(call.callee->name)));
}

static const IrDefinition *definition_of(const Causes *causes, FileId id, u32 symbol_index) {
  const InputFile *object = causes->summary->resolution->files[id].file;
  const CompiledSymbol *symbol = &causes->summary->files[id].compiled_symbols.items[symbol_index];
  return only_match(causes->index,
                    match_compiled_symbol(causes->index, object, symbol->name, symbol->is_local));
}

// LLVM makes no remark on a call whose callee ThinLTO did not import. The call is still in the
// object, though, and the callee's IR shows the likely reason.
static void check_external_calls(Causes *causes, FileId id) {
  EACH(external, causes->summary->files[id].external_calls) {
    IrCall call = {definition_of(causes, id, external->caller),
                   definition_of(causes, id, external->callee)};
    if (call.callee)
      add_call(causes, call,
               call.callee->is_replaceable            ? "the function is weak"
               : call.callee->detail.is_never_inlined ? "noinline function attribute"
                                                      : "ThinLTO did not import the function");
  }
}

static void check_calls(Causes *causes) {
  const IrIndex *index = causes->index;
  // A compiler may refuse a call in one pass and inline it in another, so inlined calls go first.
  EACH(remark, index->remarks)
    if (remark->kind == REMARK_INLINED)
      mark_seen(causes, call_in(index, remark));
  EACH(remark, index->remarks)
    if (remark->kind == REMARK_REFUSED)
      add_call(causes, call_in(index, remark), remark->refusal);
  // Without remarks, a call that LLVM refused would look like one that it never considered.
  if (!causes->summary->lto->session->why_no_remarks)
    for (FileId id = 0; id < causes->summary->resolution->file_count; id++)
      check_external_calls(causes, id);
}

// The ranked list

static Causes find_causes(const LinkSummary *summary, const IrIndex *index) {
  const Resolution *resolution = summary->resolution;
  Causes causes = {.summary = summary, .index = index};
  EACH(object, summary->unused_fat_objects)
    *map_slot(&causes.fat_object_numbers, address_key(&object->file)) =
        object - summary->unused_fat_objects.items + 1;
  EACH(definition, summary->lto->definitions) {
    check_optimisation_level(&causes, definition);
    check_preserved(&causes, definition);
  }
  for (FileId id = 0; id < resolution->file_count; id++)
    if (resolution->files[id].file->ir)
      check_references(&causes, &resolution->files[id]);
  EACH(separate, summary->lto->separate_files)
    add_item(&causes,
             (Cause){.kind = "compiled-alone",
                     .title = "Some files had to be compiled by themselves",
                     .advice = "Move the cause to a small file of its own."},
             format("%s %s", separate->file, separate->reason));
  EACH(name, summary->lto->working_set)
    add_item(&causes,
             (Cause){.kind = "working-set",
                     .title = "The working set was compiled apart from the rest",
                     .advice = "For a release, link without --lto-working-set."},
             *name);
  check_calls(&causes);
  return causes;
}

static int compare_causes(const void *left, const void *right) {
  const Cause *a = left, *b = right;
  u64 first = json_array_size(a->items), second = json_array_size(b->items);
  return first != second ? (first < second) - (first > second) : strcmp(a->title, b->title);
}

json_t *describe_missed_optimisations(const LinkSummary *summary, const IrIndex *index) {
  Causes causes = find_causes(summary, index);
  if (causes.all.count)
    qsort(causes.all.items, causes.all.count, sizeof(Cause), compare_causes);
  json_t *all = json_array();
  EACH(cause, causes.all)
    json_array_append_new(all, json_pack("{ss so so so}", "kind", cause->kind, "title",
                                         json_text(cause->title), "advice",
                                         json_text(cause->advice), "items", cause->items));
  return all;
}
