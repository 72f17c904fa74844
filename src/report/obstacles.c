// What stopped LTO. Each obstacle lists the symbols or calls that it affects, and is ranked by how
// many they are.
#include "base/file.h"
#include "base/glob.h"
#include "report/findings.h"

#include <stdlib.h>

typedef struct {
  const char *kind, *title, *advice;
  json_t *items;
} Obstacle;

typedef struct {
  const ReportSources *from;
  VEC(Obstacle) all;
  Map numbers;     // by title
  Map listed;      // by title and item
  Map definitions; // by name, from 1; UINT32_MAX if several files have one
} Finder;

static void add(Finder *finder, Obstacle obstacle, const char *item) {
  u32 *number = map_slot(&finder->numbers, text_of(obstacle.title));
  if (!*number) {
    obstacle.items = json_array();
    PUSH(&finder->all, obstacle);
    *number = finder->all.count;
  }
  if (!(*map_slot(&finder->listed, text_of(format("%u %s", *number, item))))++)
    json_array_append_new(finder->all.items[*number - 1].items, json_text(item));
}

// Nobody is going to recompile the compiler's own start-up files and libraries.
static void blame_object(Finder *finder, const InputFile *file, const char *item) {
  if (!matches_one_of(base_name(file->origin.path),
                      "*crt*.o libgcc*.a lib[cm].a libm-*.a libc_nonshared.a libstdc++*.a "
                      "libc++*.a libclang_rt*"))
    add(finder,
        (Obstacle){"no-ir", format("%s has no IR", file->origin.path),
                   .advice = "Compile it with -flto."},
        item);
}

static void blame_keeper(Finder *finder, const IrDefinition *definition) {
  const char *name = demangle(definition->name);
  switch (definition->keeper.kind) {
  case KEPT_BY_OBJECT:
    blame_object(finder, definition->keeper.file, format("it uses %s", name));
    break;
  case KEPT_BY_OTHER_IR:
    add(finder,
        (Obstacle){"other-compiler", "The IR is not all one compiler's",
                   .advice = "Compile all the files with the same compiler."},
        name);
    break;
  case KEPT_BY_EXPORT_DYNAMIC:
    add(finder,
        (Obstacle){"rdynamic", "-rdynamic exports symbols that nothing in the link needs",
                   .advice = "Drop -rdynamic, and name what plugins use with "
                             "--export-dynamic-symbol or --dynamic-list."},
        name);
    break;
  case KEPT_BY_SHARED_OUTPUT:
    if (!finder->from->options->version_scripts.count)
      add(finder,
          (Obstacle){
              "exports", "The library exports every symbol that is not hidden",
              .advice = "Export only its interface, with a version script or -fvisibility=hidden."},
          name);
    break;
  default:
    break;
  }
}

static void blame_native_definitions(Finder *finder, const Unit *ir) {
  const Resolution *resolution = finder->from->addresses->symbols->resolution;
  for (u32 i = 0; i < ir->named->count; i++) {
    const Binding *binding = &resolution->bindings[ir->symbols[i]];
    const Unit *definer = &resolution->units[binding->unit];
    if (is_reference(role_at(ir->named, i)) && is_defined_here(binding) &&
        definer->file->kind == FILE_OBJECT && !definer->is_compiled &&
        !definer->file->has_no_code && !definer->file->is_from_ir)
      blame_object(finder, definer->file,
                   format("it defines %s", demangle(name_of(resolution, ir->symbols[i]))));
  }
}

// The IR file that defines a name, or NULL if that cannot be told.
static const InputFile *file_defining(const Finder *finder, const char *name) {
  u32 number = map_get(&finder->definitions, text_of(name));
  return number && number != UINT32_MAX ? finder->from->lto->definitions.items[number - 1].file
                                        : NULL;
}

static const char *advise_on_refusal(const char *reason) {
  static const char *const table[][2] = {
      {"*import*", "Raise -Wl,-mllvm,-import-instr-limit=N from 100, or remove noinline."},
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
  return "If the call is hot, make the function smaller, or mark it always_inline.";
}

// `settled` has the calls that are accounted for: one that was inlined may have been refused first.
static void blame_refusal(Finder *finder, Remark remark, Map *settled) {
  const InputFile *callee = file_defining(finder, remark.callee),
                  *caller = file_defining(finder, remark.caller);
  if (!callee || !caller || callee == caller ||
      (*map_slot(settled, text_of(format("%s %s", remark.caller, remark.callee))))++)
    return;
  add(finder,
      (Obstacle){"not-inlined", format("Calls between files were not inlined: %s", remark.refusal),
                 .advice = advise_on_refusal(remark.refusal)},
      format("%s calls %s", demangle(text_of(remark.caller)), demangle(text_of(remark.callee))));
}

// LLVM says nothing of a call whose callee ThinLTO has not imported, but the object still has it.
static void blame_imports(Finder *finder, const SymbolView *view, Map *settled) {
  const Addresses *addresses = finder->from->addresses;
  for (u32 i = 1; i < view->table.count; i++) {
    Symbol caller = own_symbol(view, i);
    const Section *section = &addresses->sections->all[caller.section];
    if (!(caller.flags & IS_FUNCTION) || !addresses->liveness->live[caller.section])
      continue;
    for (const ElfReloc *reloc = section->relocs;
         reloc && reloc < section->relocs + section->reloc_count; reloc++)
      if (reloc->offset - caller.value < view->table.entries[i].size &&
          reloc->symbol < view->table.count &&
          view->table.entries[reloc->symbol].section == SHN_UNDEF &&
          finder->from->target->is_branch(section->data, reloc))
        blame_refusal(finder,
                      (Remark){original_name(text_of(symbol_name(&view->table, reloc->symbol))),
                               original_name(text_of(symbol_name(&view->table, i))),
                               "ThinLTO did not import the function"},
                      settled);
  }
}

static void blame_calls(Finder *finder, Remarks remarks) {
  const Symbols *symbols = finder->from->addresses->symbols;
  Map settled = {0};
  EACH(remark, remarks)
    if (!*remark->refusal)
      *map_slot(&settled, text_of(format("%s %s", remark->caller, remark->callee))) = 1;
  EACH(remark, remarks)
    blame_refusal(finder, *remark, &settled);
  for (UnitId id = 0;
       !finder->from->lto->session->why_no_remarks && id < symbols->resolution->unit_count; id++)
    if (symbols->resolution->units[id].is_compiled &&
        symbols->resolution->units[id].file->is_from_ir)
      blame_imports(finder, &symbols->views[id], &settled);
}

static int compare_obstacles(const void *left, const void *right) {
  const Obstacle *a = left, *b = right;
  u64 first = json_array_size(a->items), second = json_array_size(b->items);
  return first != second ? (first < second) - (first > second) : strcmp(a->title, b->title);
}

json_t *describe_obstacles(const ReportSources *from, Remarks remarks) {
  const Resolution *resolution = from->addresses->symbols->resolution;
  Finder finder = {.from = from};
  EACH(definition, from->lto->definitions) {
    u32 *number = map_slot(&finder.definitions, definition->name);
    *number = *number ? UINT32_MAX : definition - from->lto->definitions.items + 1;
    if (!definition->keeper.file || !definition->keeper.file->is_from_ir)
      blame_keeper(&finder, definition);
  }
  for (UnitId id = 0; id < resolution->unit_count; id++)
    if (resolution->units[id].file->ir)
      blame_native_definitions(&finder, &resolution->units[id]);
  EACH(isolation, from->lto->isolations)
    add(&finder,
        (Obstacle){"compiled-alone", "Some files had to be compiled by themselves",
                   .advice = "Move the cause to a small file of its own."},
        format("%s %s", isolation->file, isolation->reason));
  blame_calls(&finder, remarks);

  if (finder.all.count)
    qsort(finder.all.items, finder.all.count, sizeof(Obstacle), compare_obstacles);
  json_t *all = json_array();
  EACH(obstacle, finder.all)
    json_array_append_new(all, json_pack("{ss so ss so}", "kind", obstacle->kind, "title",
                                         json_text(obstacle->title), "advice", obstacle->advice,
                                         "items", obstacle->items));
  return all;
}
