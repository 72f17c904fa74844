// Tracing constructors through LTO. GCC's entries are traced by their functions, and LLVM's by
// counting. trace_init_arrays, at the end, lists the entries, traces them and sorts them.
//
// An IR file is identified here by its `ir_number`, which is its position in the batch.
#include "elf/lto/constructors.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "elf/sections/contents.h"
#include "lto/gcc/bodies.h"
#include "lto/llvm/constructors.h"

#include <stdlib.h>

// An entry that stays untraced, and puts no file in doubt, is one that the compiler has added.
typedef struct {
  const ElfFile *object;
  ConstructorEntry entry; // Its `object` and `ir_file` are positions in the batch.
  u32 rank;               // Its order among its file's entries in sections of the same name.
  bool is_traced;         // Whether `entry.ir_file` and `rank` are known.
} TracedEntry;

typedef struct {
  const Resolution *resolution;
  const Batch *batch;
  const Target *target;
  // The entries of the objects made from many files, in their order there.
  VEC(TracedEntry) entries;
  bool *in_doubt; // By ir_number: whether the file may have an entry that could not be traced.
} Tracing;

static const IrModule *module_at(const Tracing *tracing, u32 ir_number) {
  return tracing->resolution->files[tracing->batch->file_ids.items[ir_number]].file->ir;
}

static void assign_entry(TracedEntry *entry, u32 ir_number, u32 rank) {
  entry->entry.ir_file = ir_number;
  entry->rank = rank;
  entry->is_traced = true;
}

// GCC

// weld turns off the pass in which GCC joins constructors (CDTOR_PASS), so each entry points to a
// function of one file. The function's name leads to its body in the IR, and so to its file and its
// order there. If several files have the name, the body's digest decides (see lto/gcc/bodies.h). If
// the bodies are identical too, as those from a header are, their order decides.

typedef struct {
  u32 entry; // An index in Tracing.entries.
  const char *name;
  BodyDigest body;
} EntryFunction;

typedef struct {
  u32 ir_number;
  GccBody body;
  bool is_global;
} Definition;

typedef VEC(Definition) Definitions;

// The definitions that share a name, and perhaps a digest, and the functions compiled from them.
typedef struct {
  Definitions definitions;
  KeyedList compiled; // Each function's order in the whole program, and its object.
  bool is_sorted;
} Candidates;

typedef struct {
  Tracing *tracing;
  VEC(EntryFunction) functions; // The functions that the entries point to.
  Map names;                    // Their names, as the source spells them.
  Definitions *found;           // By ir_number: the file's bodies that have one of those names.
  VEC(Candidates) lists;
  Map numbers; // For MAP_ITEM on `lists`. See candidates_for for the keys.
} GccTracing;

static Text address_key(const SymbolTable *table, u32 symbol, i64 addend) {
  return text_of(
      format("%u+%lu", section_index_of(table, symbol), table->entries[symbol].st_value + addend));
}

static InputSection read_array(const ElfFile *object, u32 index, const Target *target) {
  Bytes bytes = section_bytes(object, index);
  InputSection array = {bytes.data, .size = bytes.size};
  for (u32 i = 1; i < object->section_count; i++)
    if (object->section_uses[i] == USE_RELOCATIONS && section_header(object, i).sh_info == index)
      read_relocs(&array, section_header(object, i).sh_type, section_bytes(object, i), target);
  return array;
}

// An index of one object's functions by address. Several symbols may share an address.
typedef struct {
  const ElfFile *object;
  Map lasts;    // From an address to the highest index of a function symbol there.
  u32 *earlier; // By symbol: the next lower index at the same address, or 0.
  BodyDigests digests;
} FunctionIndex;

static FunctionIndex index_functions(const ElfFile *object) {
  const SymbolTable *table = &object->symbols;
  FunctionIndex functions = {object, .earlier = NEW_ARRAY(u32, table->count),
                             .digests = read_body_digests(object->base.origin.bytes)};
  for (u32 i = 1; i < table->count; i++) {
    if (!is_function(&table->entries[i]))
      continue;
    u32 *last = map_slot(&functions.lasts, address_key(table, i, 0));
    functions.earlier[i] = *last;
    *last = i;
  }
  return functions;
}

// Finds the functions that one array points to. The search is by address, because an assembler
// turns a reference to a static function into a section symbol and an offset.
static void find_targets(GccTracing *gcc, const FunctionIndex *functions, u32 first_entry) {
  const SymbolTable *table = &functions->object->symbols;
  ConstructorEntry first = gcc->tracing->entries.items[first_entry].entry;
  InputSection array = read_array(functions->object, first.section, gcc->tracing->target);
  for (u32 n = 0; n < array.reloc_count; n++) {
    const ElfRela *reloc = &array.relocs[n];
    if (reloc->r_sym >= table->count || reloc->r_offset >= array.size)
      continue;
    for (u32 i = map_get(&functions->lasts, address_key(table, reloc->r_sym, reloc->r_addend)); i;
         i = functions->earlier[i]) {
      const char *name = symbol_name(table, i);
      PUSH(&gcc->functions, (EntryFunction){first_entry + reloc->r_offset / first.size, name,
                                            find_body_digest(&functions->digests, name)});
      map_add(&gcc->names, name_in_source(name));
    }
  }
}

static void find_functions(GccTracing *gcc) {
  FunctionIndex functions = {0};
  for (u32 n = 0; n < gcc->tracing->entries.count; n++) {
    const TracedEntry *entry = &gcc->tracing->entries.items[n];
    if (!n || entry->object != functions.object)
      functions = index_functions(entry->object);
    if (!entry->entry.offset)
      find_targets(gcc, &functions, n);
  }
}

static bool defines_global(const IrModule *module, const char *name) {
  EACH(symbol, module->symbols)
    if (symbol->kind == IR_DEFINED && text_is(symbol->name, name))
      return true;
  return false;
}

static void find_definitions(void *context, u32 ir_number) {
  const GccTracing *gcc = context;
  const IrModule *module = module_at(gcc->tracing, ir_number);
  GccBodies bodies = list_gcc_bodies(module->bytes);
  EACH(body, bodies)
    if (map_get(&gcc->names, name_in_source(body->name)))
      PUSH(&gcc->found[ir_number],
           (Definition){ir_number, *body, defines_global(module, body->name)});
}

// A key is a function's name and one detail: its body's digest, or one of these.
#define ANY "any"
#define GLOBAL "global"

static Candidates *candidates_for(GccTracing *gcc, const char *name, const char *detail) {
  Text key = text_of(format("%s %.*s", detail, TEXT_ARGS(name_in_source(name))));
  return MAP_ITEM(&gcc->numbers, &gcc->lists, key);
}

static void index_definition(GccTracing *gcc, Definition definition) {
  const char *details[] = {ANY, digest_body(&definition.body), GLOBAL};
  for (u32 i = 0; i < COUNT_OF(details) - !definition.is_global; i++) {
    Definitions *list = &candidates_for(gcc, definition.body.name, details[i])->definitions;
    PUSH(list, definition);
  }
}

// Sorts the functions that have the same name and body, and drops repeats. They can be paired with
// their definitions by order only if there is one for each file and their orders are comparable.
// Otherwise the list is emptied.
static void sort_identical(const GccTracing *gcc, Candidates *candidates) {
  KeyedList *compiled = &candidates->compiled;
  qsort(compiled->items, compiled->count, sizeof *compiled->items, compare_keyed);
  u32 count = 1;
  for (u32 i = 1; i < compiled->count; i++)
    if (compiled->items[i] != compiled->items[count - 1])
      compiled->items[count++] = compiled->items[i];
  bool pair_off = count == candidates->definitions.count;
  bool orders_span_partitions =
      module_at(gcc->tracing, 0)->version < FIRST_GCC_WITH_STABLE_PARTITIONS;
  for (u32 i = 1; pair_off && i < count; i++)
    pair_off =
        candidates->definitions.items[i].ir_number !=
            candidates->definitions.items[i - 1].ir_number &&
        key_of(compiled->items[i]) != key_of(compiled->items[i - 1]) &&
        (orders_span_partitions || value_of(compiled->items[i]) == value_of(compiled->items[0]));
  compiled->count = pair_off ? count : 0;
  candidates->is_sorted = true;
}

static Definitions match_by_order(const GccTracing *gcc, Candidates *candidates, u32 order) {
  if (!candidates->is_sorted)
    sort_identical(gcc, candidates);
  if (!candidates->compiled.count)
    return candidates->definitions;
  u32 rank = find_key(candidates->compiled.items, candidates->compiled.count, order);
  return (Definitions){candidates->definitions.items + rank, .count = 1};
}

// Returns the definitions that a function may have been compiled from. More than one means doubt.
static Definitions find_sources(GccTracing *gcc, const EntryFunction *function) {
  // Without LTO, a weak constructor has an entry in each file that defines it.
  Definitions globals = candidates_for(gcc, function->name, GLOBAL)->definitions;
  if (globals.count > 1)
    return globals;
  Candidates *candidates =
      function->body.digest ? candidates_for(gcc, function->name, function->body.digest) : NULL;
  return candidates && candidates->definitions.count
             ? match_by_order(gcc, candidates, function->body.order)
             : candidates_for(gcc, function->name, ANY)->definitions;
}

static void trace_function(GccTracing *gcc, const EntryFunction *function) {
  Tracing *tracing = gcc->tracing;
  TracedEntry *entry = &tracing->entries.items[function->entry];
  Definitions sources = find_sources(gcc, function);
  // An empty function can share its address with the next one, and then the entry is ambiguous.
  if (sources.count && entry->is_traced)
    tracing->in_doubt[entry->entry.ir_file] = true;
  EACH(source, sources) {
    tracing->in_doubt[source->ir_number] |= sources.count > 1 || entry->is_traced;
    assign_entry(entry, source->ir_number, source->body.order);
  }
}

static void trace_gcc_entries(Tracing *tracing) {
  u32 ir_count = tracing->batch->file_ids.count;
  GccTracing gcc = {tracing, .found = NEW_ARRAY(Definitions, ir_count)};
  find_functions(&gcc);
  if (gcc.functions.count)
    parallel_for(ir_count, find_definitions, &gcc);
  for (u32 ir_number = 0; ir_number < ir_count; ir_number++)
    EACH(definition, gcc.found[ir_number])
      index_definition(&gcc, *definition);
  EACH(function, gcc.functions)
    if (function->body.digest)
      PUSH(&candidates_for(&gcc, function->name, function->body.digest)->compiled,
           keyed(function->body.order, tracing->entries.items[function->entry].entry.object));
  EACH(function, gcc.functions)
    trace_function(&gcc, function);
}

// LLVM

// LLVM joins the modules' arrays in link order. It evaluates none of their constructors (see
// lto/llvm/constructors.h), so it neither drops an entry nor moves one past another of the same
// priority. The entries can therefore be traced by counting. If the counts differ, all the files
// with such entries are in doubt.
//
// An entry may have a COMDAT key. Each key gets a section, and the entries without one share a
// section. So without LTO a file's entries run section by section, in the order of each section's
// first entry.

typedef struct {
  u32 ir_number, rank;
} ExpectedEntry;

// All entries of one kind and priority that have a key, or all that have none.
typedef struct {
  VEC(ExpectedEntry) expected; // From the bitcode.
  IdList found;                // From the compiled objects, as indexes in Tracing.entries.
} EntrySeries;

typedef struct {
  Tracing *tracing;
  LlvmConstructors *lists; // By ir_number.
  bool *is_thin; // By ir_number: ThinLTO gave the file its own object, so it needs no tracing.
  VEC(EntrySeries) series;
  Map numbers; // For MAP_ITEM on `series`.
} LlvmTracing;

static EntrySeries *series_of(LlvmTracing *llvm, const char *section, bool has_key) {
  return MAP_ITEM(&llvm->numbers, &llvm->series, text_of(format("%d%s", has_key, section)));
}

static const char *section_for(const LlvmConstructor *entry) {
  enum { DEFAULT_PRIORITY = 65535 };
  const char *name = entry->is_destructor ? ".fini_array" : ".init_array";
  return entry->priority >= DEFAULT_PRIORITY ? name : format("%s.%u", name, entry->priority);
}

// An entry with a key is dropped if another file's copy of the key has won.
static bool is_kept(const Tracing *tracing, u32 ir_number, const LlvmConstructor *entry) {
  const Resolution *resolution = tracing->resolution;
  return !entry->key.size || entry->has_local_key ||
         resolution->resolved[find_symbol(resolution, entry->key)].file ==
             tracing->batch->file_ids.items[ir_number];
}

static void expect_entries(LlvmTracing *llvm, u32 ir_number) {
  Map ranks = {0}; // Keyed by section name and COMDAT key.
  EACH(entry, llvm->lists[ir_number]) {
    if (!is_kept(llvm->tracing, ir_number, entry))
      continue;
    const char *section = section_for(entry);
    u32 *rank = map_slot(&ranks, text_of(format("%s %.*s", section, TEXT_ARGS(entry->key))));
    bool is_first = !*rank;
    *rank = is_first ? ranks.count : *rank;
    if (is_first || !entry->key.size)
      PUSH(&series_of(llvm, section, entry->key.size)->expected, (ExpectedEntry){ir_number, *rank});
  }
}

static void read_bitcode_entries(void *context, u32 ir_number) {
  const LlvmTracing *llvm = context;
  if (!llvm->is_thin[ir_number])
    llvm->lists[ir_number] = list_llvm_constructors(module_at(llvm->tracing, ir_number)->bytes);
}

static void match_series(Tracing *tracing, const EntrySeries *series) {
  for (u32 i = 0; i < series->expected.count; i++) {
    ExpectedEntry expected = series->expected.items[i];
    if (series->expected.count == series->found.count)
      assign_entry(&tracing->entries.items[series->found.items[i]], expected.ir_number,
                   expected.rank);
    else
      tracing->in_doubt[expected.ir_number] = true;
  }
}

static void trace_llvm_entries(Tracing *tracing) {
  u32 ir_count = tracing->batch->file_ids.count;
  LlvmTracing llvm = {tracing, NEW_ARRAY(LlvmConstructors, ir_count),
                      .is_thin = NEW_ARRAY(bool, ir_count)};
  EACH(object, tracing->batch->objects)
    llvm.is_thin[object->ir_number] |= object->file->is_from_ir;
  parallel_for(ir_count, read_bitcode_entries, &llvm);
  for (u32 ir_number = 0; ir_number < ir_count; ir_number++)
    expect_entries(&llvm, ir_number);
  for (u32 n = 0; n < tracing->entries.count; n++) {
    const TracedEntry *entry = &tracing->entries.items[n];
    bool has_key = section_header(entry->object, entry->entry.section).sh_flags & SHF_GROUP;
    PUSH(&series_of(&llvm, section_name(entry->object, entry->entry.section), has_key)->found, n);
  }
  EACH(series, llvm.series)
    match_series(tracing, series);
}

// Both compilers

// An object made from one file needs no tracing. A section in a COMDAT group comes from one file,
// so it counts as one entry. GCC makes no such section.
static void list_entries(Tracing *tracing, u32 number) {
  const BatchObject *object = &tracing->batch->objects.items[number];
  const ElfFile *file = as_elf(object->file);
  for (u32 i = 1; !file->base.is_from_ir && i < file->section_count; i++) {
    ElfShdr header = section_header(file, i);
    if (header.sh_type != SHT_INIT_ARRAY && header.sh_type != SHT_FINI_ARRAY)
      continue;
    u64 size = header.sh_flags & SHF_GROUP ? header.sh_size : tracing->target->class->word;
    for (u64 at = 0; size && header.sh_size % size == 0 && at < header.sh_size; at += size)
      PUSH(&tracing->entries, (TracedEntry){file, .entry = {.object = number,
                                                            .section = i,
                                                            .offset = at,
                                                            .size = size,
                                                            .ir_file = object->ir_number}});
  }
}

static int compare_entries(const void *left, const void *right) {
  const TracedEntry *a = left, *b = right;
  const u64 pairs[][2] = {{a->entry.ir_file, b->entry.ir_file},
                          {a->rank, b->rank},
                          {a->entry.object, b->entry.object},
                          {a->entry.section, b->entry.section},
                          {a->entry.offset, b->entry.offset}};
  for (u32 i = 0; i < COUNT_OF(pairs); i++)
    if (pairs[i][0] != pairs[i][1])
      return pairs[i][0] < pairs[i][1] ? -1 : 1;
  return 0;
}

const bool *trace_init_arrays(const Resolution *resolution, Batch *batch, const Target *target) {
  Tracing tracing = {.resolution = resolution,
                     .batch = batch,
                     .target = target,
                     .in_doubt = NEW_ARRAY(bool, batch->file_ids.count)};
  for (u32 n = 0; n < batch->objects.count; n++)
    list_entries(&tracing, n);
  if (module_at(&tracing, 0)->compiler == COMPILER_GCC)
    trace_gcc_entries(&tracing);
  else
    trace_llvm_entries(&tracing);
  if (tracing.entries.count)
    qsort(tracing.entries.items, tracing.entries.count, sizeof(TracedEntry), compare_entries);
  EACH(traced, tracing.entries)
    PUSH(&batch->constructors, traced->entry);
  return tracing.in_doubt;
}
