// Assembly in IR that names a static function or variable.
//
// Neither compiler reads assembly. So LTO may rename the static, move it away from the assembly, or
// put the assembly beside another file's static of the same name, which it would silently use.
//
// So a name that assembly uses, an *operand*, is unsafe if it could mean both a static and some
// other static or global. If only one static has the name, the worst that LTO can do is to rename
// or delete it. The compiled objects then have an undefined symbol of that name. It counts as a
// global, so the next round finds the operand unsafe.
#include "base/parallel.h"
#include "lto/assembly.h"
#include "lto/driver/state.h"
#include "lto/llvm_options.h"

typedef struct {
  const LtoState *lto;
  IdList file_ids;
  StringList *
      *known_operands; // The items of LtoState.assembly_operands, which the search fills in.
  StringSet operands;  // Those of all the files together.
  StringSet *statics;  // Parallel to `file_ids`: the operands that may be the file's own statics.
} OperandSearch;

static const IrModule *module_at(const OperandSearch *search, u32 position) {
  return file_at(search->lto, search->file_ids.items[position])->ir;
}

// Reading a file's assembly is slow, so its operands are kept from one round to the next.
static StringList **operands_at(const OperandSearch *search, u32 position) {
  const LinkedFile *linked = &search->lto->resolution->files[search->file_ids.items[position]];
  return &search->known_operands[linked->lazy_file];
}

static void read_operands(void *context, u32 position) {
  StringList **operands = operands_at(context, position);
  if (*operands)
    return;
  *operands = NEW(StringList);
  **operands = list_assembly_operands(module_at(context, position)).list;
}

typedef struct {
  const StringSet *operands;
  Map globals;
  StringSet *found;
} StaticFilter;

static void add_static(void *context, Text name) {
  StaticFilter *filter = context;
  u32 number = number_in_set(filter->operands, name);
  if (number && !map_get(&filter->globals, name))
    add_to_set(filter->found, filter->operands->list.items[number - 1]);
}

static void read_statics(void *context, u32 position) {
  const OperandSearch *search = context;
  const IrModule *module = module_at(search, position);
  StaticFilter filter = {&search->operands, .found = &search->statics[position]};
  // Only GCC's globals can be ruled out. If top-level assembly uses a static, LLVM lists that as an
  // undefined global too.
  EACH(symbol, module->symbols)
    if (module->compiler == COMPILER_GCC && number_in_set(&search->operands, symbol->name))
      map_add(&filter.globals, symbol->name);
  visit_statics(module, add_static, &filter);
}

static bool is_global(const LtoState *lto, Text name) {
  NameId id = find_interned(lto->lazy->interner, name);
  return resolved_name(lto->resolution, id)->rank >= RANK_SHARED ||
         first_lazy_symbol(lto->lazy, id) || map_get(&lto->learned, name);
}

// `static_counts` says how many of the files may have a static of each name.
static const char *find_unsafe(const OperandSearch *search, const Map *static_counts,
                               u32 position) {
  EACH(operand, **operands_at(search, position)) {
    Text name = text_of(*operand);
    u32 count = map_get(static_counts, name);
    bool is_own = number_in_set(&search->statics[position], name);
    if (count && ((is_own && count > 1) || is_global(search->lto, name)) &&
        (merges_thin_modules(search->lto->host->options->plugin_opt[COMPILER_LLVM]) ||
         !keeps_static_in_place(module_at(search, position), *operand)))
      return *operand;
  }
  return NULL;
}

const char **find_unsafe_operands(LtoState *lto, IdList file_ids) {
  const char **unsafe = NEW_ARRAY(const char *, lto->resolution->file_count);
  while (lto->assembly_operands.count < lto->lazy->file_count)
    PUSH(&lto->assembly_operands, NULL);
  OperandSearch search = {lto, file_ids, lto->assembly_operands.items,
                          .statics = NEW_ARRAY(StringSet, file_ids.count)};
  parallel_for(file_ids.count, read_operands, &search);
  for (u32 n = 0; n < file_ids.count; n++)
    EACH(operand, **operands_at(&search, n))
      add_to_set(&search.operands, *operand);
  if (!search.operands.list.count)
    return unsafe;
  parallel_for(file_ids.count, read_statics, &search);
  Map static_counts = {0};
  for (u32 n = 0; n < file_ids.count; n++)
    EACH(name, search.statics[n].list)
      ++*map_slot(&static_counts, text_of(*name));
  for (u32 n = 0; n < file_ids.count; n++)
    unsafe[file_ids.items[n]] = find_unsafe(&search, &static_counts, n);
  return unsafe;
}
