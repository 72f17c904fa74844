// Decides which symbols are listed, and counts them.
#include "elf/synth/symtab.h"

#include "base/diagnostics.h"
#include "base/file.h"
#include "base/parallel.h"

static bool is_named(const Symtab *symtab, SymbolId id) {
  return symtab->retained->is_named && symtab->retained->is_named[id];
}

static bool is_retained(const Symtab *symtab, SymbolId id, Text name) {
  return is_named(symtab, id) || map_get(symtab->only, name);
}

bool lists_local(const Symtab *symtab, const SymbolView *view, u32 index) {
  Discard discard =
      is_named(symtab, view->first_local + index) ? DISCARD_NONE : symtab->options->discard;
  if (type_of(&view->table.entries[index]) == STT_SECTION || discard == DISCARD_ALL ||
      (UNLIKELY(symtab->only) &&
       !is_retained(symtab, view->first_local + index, text_of(symbol_name(&view->table, index)))))
    return false;
  Symbol symbol = own_symbol(view, index);
  if (symbol.kind != SYMBOL_IN_SECTION)
    return symbol.kind == SYMBOL_ABSOLUTE;
  if (!symtab->liveness->live[symbol.section])
    return false;
  // An assembler keeps its own labels only where a relocation needs them, as in merged sections.
  u8 kind = symtab->sections->kinds[symbol.section];
  if (discard == DISCARD_NONE || (discard == DISCARD_MERGED && kind == SECTION_PLAIN))
    return true;
  return !starts_with(symbol_name(&view->table, index), ".L");
}

bool lists_global(const Symtab *symtab, SymbolId id) {
  Symbol symbol = symtab->symbols->globals[id];
  if (UNLIKELY(symtab->only) && is_defined(symbol) &&
      !is_retained(symtab, id, name_of(symtab->symbols->resolution, id)))
    return false;
  if (symbol.kind == SYMBOL_IN_SECTION)
    return symtab->liveness->live[symbol.section];
  if (symbol.kind != SYMBOL_IMPORTED && symbol.kind != SYMBOL_UNDEFINED)
    return is_defined(symbol);
  if (is_partial(symtab->options))
    return symtab->symbols->resolution->bindings[id].traits &
           (SEEN_IN_OBJECT | SEEN_ON_COMMAND_LINE);
  return copy_of(symtab->copies, id) || is_named(symtab, id) ||
         (!(symbol.flags & IS_LOCAL) &&
          is_wanted_from_outside(symtab->symbols, symtab->liveness, symtab->options, id));
}

Text listed_name_of(const Resolution *resolution, SymbolId id) {
  const Binding *binding = &resolution->bindings[id];
  if (LIKELY(!binding->has_version))
    return name_of(resolution, id);
  const InputFile *file = resolution->units[binding->unit].file;
  if (file->kind == FILE_INTERNAL &&
      unpack_place(entry_of(resolution, id)->value).kind == PLACE_VERSION)
    return split_version(name_of(resolution, id)).base;
  const SymbolTable *table = &file->symbols;
  return text_of(symbol_name(table, table->first_global + binding->global));
}

// Every name gets a suffix, or `f` could become a namesake of `f.1`. Mapping symbols such as `$x`
// mean something by their names.
static bool takes_suffix(const SymbolView *view, u32 index) {
  const char *name = symbol_name(&view->table, index);
  return type_of(&view->table.entries[index]) != STT_FILE && *name && *name != '$';
}

static void number_namesakes(Symtab *symtab) {
  const Symbols *symbols = symtab->symbols;
  Map counts = {0};
  symtab->suffixes = NEW_ARRAY(u32, symbols->limit);
  for (const SymbolView *view = symbols->views;
       view < symbols->views + symbols->resolution->unit_count; view++)
    for (u32 i = 1; i < view->table.first_global; i++)
      if (lists_local(symtab, view, i) && takes_suffix(view, i))
        symtab->suffixes[view->first_local + i] =
            (*map_slot(&counts, text_of(symbol_name(&view->table, i))))++;
}

Text local_name_of(const Symtab *symtab, const SymbolView *view, u32 index) {
  const char *name = symbol_name(&view->table, index);
  if (UNLIKELY(symtab->suffixes) && takes_suffix(view, index))
    name = format("%s.%x", name, symtab->suffixes[view->first_local + index]);
  return text_of(name);
}

static SymtabCounts count_locals(const Symtab *symtab, const SymbolView *view) {
  SymtabCounts counts = {0};
  for (u32 i = 1; i < view->table.first_global; i++)
    if (lists_local(symtab, view, i)) {
      counts.locals++;
      counts.names_size += local_name_of(symtab, view, i).size + 1;
    }
  return counts;
}

static SymtabCounts count_globals(const Symtab *symtab, SymbolId begin) {
  const Symbols *symbols = symtab->symbols;
  // A nameless file symbol keeps hidden globals from passing for the last object's own.
  SymtabCounts counts = {.locals = begin == 0 && !is_partial(symtab->options)};
  for (SymbolId id = begin; id < lesser(begin + SYMTAB_GLOBALS_PER_PART, symbols->global_limit);
       id++)
    if (lists_global(symtab, id)) {
      *(symbols->globals[id].flags & IS_LOCAL && is_defined(symbols->globals[id])
            ? &counts.locals
            : &counts.globals) += 1;
      counts.names_size += listed_name_of(symbols->resolution, id).size + 1;
    }
  return counts;
}

static void count_part(void *job, u32 part) {
  const Symtab *symtab = job;
  u32 unit_count = symtab->symbols->resolution->unit_count;
  symtab->starts[part] = part < unit_count
                             ? count_locals(symtab, &symtab->symbols->views[part])
                             : count_globals(symtab, (part - unit_count) * SYMTAB_GLOBALS_PER_PART);
}

static void number_anchors(Symtab *symtab, const Plan *plan) {
  const Retained *retained = symtab->retained;
  symtab->section_symbols = NEW_ARRAY(u32, plan->outputs.count);
  symtab->group_symbols = NEW_ARRAY(u32, retained->groups.count);
  for (OutputId id = 0; id < plan->outputs.count; id++)
    if (retained->has_sections[id])
      symtab->section_symbols[id] = symtab->total.locals++;
  for (u32 i = 0; i < retained->groups.count; i++)
    if (!retained->groups.items[i].symbol) {
      symtab->group_symbols[i] = symtab->total.locals++;
      symtab->total.names_size += strlen(retained->groups.items[i].signature) + 1;
    }
}

static const Map *read_names(const char *path) {
  Map *names = NEW(Map);
  StringList words = split_string(read_text_file(path, "list of symbols"), " \t\r\n");
  EACH(word, words)
    *map_slot(names, text_of(*word)) = 1;
  return names;
}

Symtab plan_symtab(const Symbols *symbols, const Sections *sections, const Liveness *liveness,
                   const Plan *plan, const Copies *copies, const Retained *retained,
                   const Options *options) {
  Symtab symtab = {symbols, sections, liveness, copies, retained, .options = options};
  if (options->retained_symbols)
    symtab.only = read_names(options->retained_symbols);
  else if (options->strip == STRIP_ALL && !options->debug_file)
    return symtab;
  if (options->z_unique_symbol)
    number_namesakes(&symtab);
  symtab.part_count =
      symbols->resolution->unit_count + divide_up(symbols->global_limit, SYMTAB_GLOBALS_PER_PART);
  symtab.starts = NEW_ARRAY(SymtabCounts, symtab.part_count);
  parallel_for(symtab.part_count, count_part, &symtab);

  symtab.total = (SymtabCounts){.locals = 1, .names_size = 1};
  if (retains_relocs(options))
    number_anchors(&symtab, plan);
  for (u32 i = 0; i < symtab.part_count; i++) {
    SymtabCounts own = symtab.starts[i];
    symtab.starts[i] = symtab.total;
    symtab.total.locals += own.locals;
    symtab.total.globals += own.globals;
    symtab.total.names_size += own.names_size;
  }
  if (symtab.total.names_size > UINT32_MAX)
    fatal("the symbols' names take more than the 4 GiB that ELF allows; link with -s or -x");
  return symtab;
}
