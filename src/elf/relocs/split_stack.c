// Split stacks, which split_stack.h explains. For each object this lists the functions and their
// references to symbols, finds which functions call ordinary code, and adjusts those.
#include "elf/relocs/split_stack.h"

#include "base/parallel.h"

#include <stdlib.h>

typedef struct Function Function;
struct Function {
  SectionId section;
  u64 begin, end; // Offsets in the section.
  const char *name;
  // A compiler may move the rarely run blocks of `f` to another section, as `f.cold`. They run in
  // f's frame, so this points to `f`. For anything else it points to the function itself.
  Function *whole;
  bool calls_morestack, calls_ordinary_code;
};

// A relocation, and the function that it is in.
typedef struct {
  Function *function;
  u32 number; // Among the relocations of the function's section.
} Reference;

typedef struct {
  InputSections *sections;
  const Target *target;
  const ElfOptions *options;
} Adjuster;

// The work on one object.
typedef struct {
  const Adjuster *adjuster;
  FileId id;
  const ElfFile *file;
  u32 morestack, morestack_non_split; // Indexes in the file's symbol table.
  VEC(Function) functions;            // In order of section and offset.
  VEC(Reference) references;          // In order of section.
} SplitObject;

// Functions and their references

// Returns 0 if the symbol is not in a section that is linked.
static SectionId section_of(const SplitObject *object, u32 symbol) {
  u32 index = section_index_of(&object->file->symbols, symbol);
  return index < object->file->section_count ? object->adjuster->sections->ids[object->id][index]
                                             : 0;
}

// Of the aliases of one function, the one with the largest size comes last.
static int compare_functions(const void *left, const void *right) {
  const Function *a = left, *b = right;
  if (a->section != b->section)
    return a->section < b->section ? -1 : 1;
  if (a->begin != b->begin)
    return a->begin < b->begin ? -1 : 1;
  return a->end != b->end ? (a->end < b->end ? -1 : 1) : strcmp(a->name, b->name);
}

// Returns the function that covers an offset in a section, or NULL.
static Function *function_at(const SplitObject *object, SectionId section, u64 offset) {
  Function *functions = object->functions.items;
  u32 after = 0;
  for (u32 high = object->functions.count; after < high;) {
    u32 middle = after + (high - after) / 2;
    const Function *at = &functions[middle];
    if (at->section < section || (at->section == section && at->begin <= offset))
      after = middle + 1;
    else
      high = middle;
  }
  Function *last = after ? &functions[after - 1] : NULL;
  return last && last->section == section && offset < last->end ? last : NULL;
}

// A function with no size, from an assembly file, is taken to reach to the next one.
static void list_functions(SplitObject *object) {
  const SymbolTable *table = &object->file->symbols;
  for (u32 i = 1; i < table->count; i++) {
    const ElfSym *symbol = &table->entries[i];
    SectionId id = section_of(object, i);
    const InputSection *section = &object->adjuster->sections->all[id];
    if (is_function(symbol) && section->data && section->flags & SHF_EXECINSTR &&
        fits(symbol->st_value, symbol->st_size, section->size))
      PUSH(&object->functions,
           (Function){id, symbol->st_value,
                      symbol->st_size ? symbol->st_value + symbol->st_size : section->size,
                      .name = symbol_name(table, i)});
  }
  if (object->functions.count)
    qsort(object->functions.items, object->functions.count, sizeof(Function), compare_functions);
}

static void join_cold_parts(const SplitObject *object) {
  Map numbers = {0};
  EACH(function, object->functions)
    *map_slot(&numbers, text_of(function->name)) = function - object->functions.items + 1;
  EACH(function, object->functions) {
    u32 number =
        ends_with(function->name, ".cold")
            ? map_get(&numbers, (Text){function->name, strlen(function->name) - strlen(".cold")})
            : 0;
    const Function *named = number ? &object->functions.items[number - 1] : NULL;
    Function *whole = named ? function_at(object, named->section, named->begin) : NULL;
    function->whole = whole ? whole : function;
  }
}

// A relocation with a bad symbol or offset is left out, for the scan to report.
static void list_references(SplitObject *object) {
  const InputSections *sections = object->adjuster->sections;
  for (u32 i = 1; i < object->file->section_count; i++) {
    SectionId id = sections->ids[object->id][i];
    const InputSection *section = &sections->all[id];
    for (u32 n = 0; section->flags & SHF_EXECINSTR && n < section->reloc_count; n++) {
      const ElfRela *reloc = &section->relocs[n];
      Function *function = function_at(object, id, reloc->r_offset);
      if (!function || !reloc->r_sym || reloc->r_sym >= object->file->symbols.count)
        continue;
      PUSH(&object->references, (Reference){function, n});
      function->whole->calls_morestack |= reloc->r_sym == object->morestack;
    }
  }
}

// Finding calls of ordinary code

// These need no large stack, whichever object supplies them. i386 code calls the last two to learn
// its own address, and the link keeps just one copy of each, often that of a start file.
static bool is_exempt(const char *name) {
  return starts_with(name, "__morestack") || starts_with(name, "__x86.get_pc_thunk.") ||
         starts_with(name, "__i686.get_pc_thunk.");
}

// LTO puts ordinary and split-stack functions into one object, so there the note does not tell them
// apart. It also gives each function a section, for which a relocation's symbol may stand.
static bool is_ordinary_after_lto(const SplitObject *object, u32 symbol) {
  const LinkedFile *linked = &object->adjuster->sections->resolution->files[object->id];
  if (!linked->is_compiled && !linked->file->is_from_ir)
    return false;
  const Function *callee = function_at(object, section_of(object, symbol),
                                       object->file->symbols.entries[symbol].st_value);
  return callee && !callee->whole->calls_morestack && !is_exempt(callee->name);
}

// Any reference to a function counts, since the code may call it through a register. A symbol with
// no type, such as an undefined one, counts if the code branches to it.
static bool leads_to_ordinary_code(const SplitObject *object, Reference reference) {
  const Resolution *resolution = object->adjuster->sections->resolution;
  const InputSection *section = &object->adjuster->sections->all[reference.function->section];
  const ElfRela *reloc = &section->relocs[reference.number];
  const SymbolTable *table = &object->file->symbols;
  SymbolId id = reloc->r_sym < table->first_global
                    ? 0
                    : resolution->files[object->id].symbols[reloc->r_sym - table->first_global];
  const ResolvedSymbol *callee = &resolution->resolved[id];
  bool is_defined = callee->rank >= RANK_SHARED;
  if (!id || (is_defined && callee->file == object->id))
    return is_ordinary_after_lto(object, reloc->r_sym);
  if ((is_defined && elf_file(resolution, callee->file)->split_stack_note) ||
      is_exempt(symbol_name(table, reloc->r_sym)))
    return false;
  return is_function(elf_sym_of(resolution, id)) ||
         object->adjuster->target->is_branch(section->data, reloc);
}

// Adjusting

static bool needs_adjusting(const Function *function) {
  return function->whole->calls_morestack && function->whole->calls_ordinary_code;
}

static void adjust_stack_checks(const SplitObject *object) {
  const Adjuster *adjuster = object->adjuster;
  SectionId copied = 0;
  u8 *copy = NULL;
  EACH(function, object->functions) {
    if (function->whole != function || !needs_adjusting(function))
      continue;
    InputSection *section = &adjuster->sections->all[function->section];
    if (!copy || copied != function->section)
      section->data = copy = ENLARGE(section->data, section->size, section->size);
    copied = function->section;
    if (!adjuster->target->adjust_stack_check(copy + function->begin,
                                              function->end - function->begin,
                                              adjuster->options->split_stack_adjust_size))
      report_warning(function->section,
                     "%s: %s calls code that was built without -fsplit-stack, and may overflow its "
                     "stack, because weld does not recognise its stack check",
                     file_name(&object->file->base), demangle(text_of(function->name)));
  }
}

static void redirect_morestack_calls(const SplitObject *object) {
  SectionId copied = 0;
  ElfRela *copy = NULL;
  EACH(reference, object->references) {
    SectionId id = reference->function->section;
    InputSection *section = &object->adjuster->sections->all[id];
    if (!needs_adjusting(reference->function) ||
        section->relocs[reference->number].r_sym != object->morestack)
      continue;
    if (!copy || copied != id)
      section->relocs = copy = ENLARGE(section->relocs, section->reloc_count, section->reloc_count);
    copied = id;
    copy[reference->number].r_sym = object->morestack_non_split;
  }
}

// A program with its own __morestack may have no __morestack_non_split. Its code stays as it is.
static bool can_call_non_split(const SplitObject *object) {
  const Resolution *resolution = object->adjuster->sections->resolution;
  if (!object->morestack || !object->morestack_non_split)
    return false;
  u32 global = object->morestack_non_split - object->file->symbols.first_global;
  SymbolId id = resolution->files[object->id].symbols[global];
  return is_relocatable(object->adjuster->options) || resolution->resolved[id].rank >= RANK_SHARED;
}

static void adjust_object(const Adjuster *adjuster, FileId id) {
  const ElfFile *file = elf_file(adjuster->sections->resolution, id);
  SplitObject object = {adjuster, id, file, .morestack = find_global(&file->symbols, MORESTACK),
                        .morestack_non_split = find_global(&file->symbols, MORESTACK_NON_SPLIT)};
  if (!can_call_non_split(&object))
    return;
  list_functions(&object);
  join_cold_parts(&object);
  list_references(&object);
  EACH(reference, object.references)
    reference->function->whole->calls_ordinary_code |= leads_to_ordinary_code(&object, *reference);
  adjust_stack_checks(&object);
  redirect_morestack_calls(&object);
}

// The whole link

typedef struct {
  Adjuster adjuster;
  IdList objects;
} AdjustTasks;

static void adjust_one(void *context, u32 index) {
  const AdjustTasks *tasks = context;
  adjust_object(&tasks->adjuster, tasks->objects.items[index]);
}

static bool has_ordinary_code(const InputSections *sections) {
  for (SectionId id = 1; id < sections->first_synthetic; id++)
    if (sections->traits[id] & TRAIT_CODE && sections->all[id].size &&
        !elf_file(sections->resolution, sections->all[id].file)->split_stack_note)
      return true;
  return false;
}

static void drop_note(InputSections *sections, FileId file) {
  SectionId *id = &sections->ids[file][elf_file(sections->resolution, file)->split_stack_note];
  if (*id)
    classify_section(sections, *id, SECTION_DROPPED, sections->rules[*id]);
  *id = 0;
}

// With -r, split-stack objects alone give a split-stack object, for the final link to adjust. A
// mixture with ordinary code must lose the note, or calls to that code would go unnoticed. It is
// therefore adjusted now, and its undefined functions count as ordinary.
void adjust_split_stack_code(InputSections *sections, const Target *target,
                             const ElfOptions *options) {
  AdjustTasks tasks = {.adjuster = {sections, target, options}};
  for (FileId id = 0; id < sections->resolution->file_count; id++)
    if (elf_file(sections->resolution, id)->split_stack_note && sections->ids[id])
      PUSH(&tasks.objects, id);
  if (!tasks.objects.count || (is_relocatable(options) && !has_ordinary_code(sections)))
    return;
  if (target->adjust_stack_check)
    parallel_for(tasks.objects.count, adjust_one, &tasks);
  if (is_relocatable(options))
    EACH(id, tasks.objects)
      drop_note(sections, *id);
}
