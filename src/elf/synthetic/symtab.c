// .symtab, which symtab.h explains. The code decides which symbols are listed, counts them by part,
// makes the ElfSym of a symbol, and writes the parts.
#include "elf/synthetic/symtab.h"

#include "base/diagnostics.h"
#include "base/file.h"
#include "base/parallel.h"
#include "elf/sections/mapping_symbols.h"
#include "elf/symbols/versions.h"
#include "elf/write/image.h"

enum { SYMBOLS_PER_PART = GRAIN_OF(2048) };

// Which symbols are listed

// Everything that decides whether a symbol is listed.
typedef struct {
  const Link *link;
  const CopyRelocs *copies;
  const EmittedRelocs *emitted;
  const Map *retained; // As in Symtab.
} SymbolFilter;

static bool is_used_by_emitted(const SymbolFilter *filter, SymbolId id) {
  return filter->emitted->is_referenced && filter->emitted->is_referenced[id];
}

static bool is_retained(const SymbolFilter *filter, SymbolId id, Text name) {
  return is_used_by_emitted(filter, id) || map_get(filter->retained, name);
}

// The next link needs the symbols of the relocations. It also needs the mapping symbols, to know
// which bytes are instructions.
static bool is_needed_later(const SymbolFilter *filter, const SymbolView *view, u32 index) {
  return is_used_by_emitted(filter, view->first_local + index) ||
         (UNLIKELY(is_relocatable(filter->link->options)) && filter->link->target->isa_bit &&
          is_mapping_symbol(symbol_name(&view->table, index)));
}

static bool lists_local(const SymbolFilter *filter, const SymbolView *view, u32 index) {
  Discard discard =
      is_needed_later(filter, view, index) ? DISCARD_NONE : filter->link->options->discard;
  if (st_type(&view->table.entries[index]) == STT_SECTION || discard == DISCARD_ALL ||
      (UNLIKELY(filter->retained) &&
       !is_retained(filter, view->first_local + index, text_of(symbol_name(&view->table, index)))))
    return false;
  Symbol symbol = own_symbol(view, index);
  if (symbol.kind != SYMBOL_IN_SECTION)
    return symbol.kind == SYMBOL_ABSOLUTE;
  if (!filter->link->liveness->live[symbol.section])
    return false;
  // An assembler keeps its temporary .L labels only where a relocation needs them, which is mostly
  // in mergeable sections. By default those are dropped, and -X drops all .L labels.
  u8 kind = filter->link->sections->kinds[symbol.section];
  if (discard == DISCARD_NONE || (discard == DISCARD_MERGED && kind == SECTION_PLAIN))
    return true;
  return !starts_with(symbol_name(&view->table, index), ".L");
}

static bool lists_global(const SymbolFilter *filter, SymbolId id) {
  Symbol symbol = filter->link->symbols->globals[id];
  if (UNLIKELY(filter->retained) && is_defined(symbol) &&
      !is_retained(filter, id, name_of(filter->link->resolution, id)))
    return false;
  if (symbol.kind == SYMBOL_IN_SECTION)
    return filter->link->liveness->live[symbol.section];
  if (symbol.kind != SYMBOL_IMPORTED && symbol.kind != SYMBOL_UNDEFINED)
    return is_defined(symbol);
  if (is_relocatable(filter->link->options))
    return filter->link->resolution->resolved[id].flags & (SEEN_IN_OBJECT | SEEN_ON_COMMAND_LINE);
  return copy_reloc_of(filter->copies, id) || is_used_by_emitted(filter, id) ||
         (!(symbol.flags & IS_LOCAL) &&
          is_import_referenced(filter->link->symbols, filter->link->liveness, filter->link->options,
                               id));
}

// Returns a global symbol's name, with any @VERSION that it has in its own file.
static Text listed_name_of(const Resolution *resolution, SymbolId id) {
  const ResolvedSymbol *resolved = &resolution->resolved[id];
  if (LIKELY(!resolved->has_version))
    return name_of(resolution, id);
  const ElfFile *file = elf_file(resolution, resolved->file);
  if (file->base.kind == FILE_INTERNAL &&
      unpack_anchor(elf_sym_of(resolution, id)->st_value).kind == ANCHOR_VERSION)
    return split_version(name_of(resolution, id)).base;
  const SymbolTable *table = &file->symbols;
  return text_of(symbol_name(table, table->first_global + resolved->global));
}

// -z unique-symbol gives a suffix even to the first `f`, or the second could collide with a real
// `f.1`. Mapping symbols such as `$x` get none, since tools recognise them by name.
static bool takes_suffix(const SymbolView *view, u32 index) {
  const char *name = symbol_name(&view->table, index);
  return st_type(&view->table.entries[index]) != STT_FILE && *name && *name != '$';
}

static u32 *number_duplicate_names(const SymbolFilter *filter) {
  const Symbols *symbols = filter->link->symbols;
  Map counts = {0};
  u32 *suffixes = NEW_ARRAY(u32, symbols->limit);
  for (const SymbolView *view = symbols->views;
       view < symbols->views + symbols->resolution->file_count; view++)
    for (u32 i = 1; i < view->table.first_global; i++)
      if (lists_local(filter, view, i) && takes_suffix(view, i))
        suffixes[view->first_local + i] =
            (*map_slot(&counts, text_of(symbol_name(&view->table, i))))++;
  return suffixes;
}

static Text local_name_of(const Symtab *symtab, const SymbolView *view, u32 index) {
  const char *name = symbol_name(&view->table, index);
  if (UNLIKELY(symtab->suffixes) && takes_suffix(view, index))
    name = format("%s.%x", name, symtab->suffixes[view->first_local + index]);
  return text_of(name);
}

// Counting

typedef struct {
  SymbolId begin, end;
} Part;

// The parts of local symbols come first in the table, though their ids come last.
static Part part_at(const Symbols *symbols, u32 number) {
  u32 local_parts = divide_up(symbols->limit - symbols->global_limit, SYMBOLS_PER_PART);
  bool is_local = number < local_parts;
  SymbolId begin = is_local ? symbols->global_limit + number * SYMBOLS_PER_PART
                            : (number - local_parts) * SYMBOLS_PER_PART;
  return (Part){begin,
                min(begin + SYMBOLS_PER_PART, is_local ? symbols->limit : symbols->global_limit)};
}

// Returns the view of a local symbol's file, which is `view` or a later one.
static const SymbolView *advance_view(const SymbolView *view, SymbolId id) {
  while (id - view->first_local >= view->table.first_global)
    view++;
  return view;
}

typedef struct {
  const SymbolFilter *filter;
  Symtab *symtab;
} PartCounter;

static SymtabCounts count_locals(const PartCounter *counter, Part part) {
  enum { AHEAD = 64 };
  SymtabCounts counts = {0};
  const SymbolView *view = view_of_local(counter->filter->link->symbols, part.begin);
  for (SymbolId id = part.begin; id < part.end; id++) {
    view = advance_view(view, id);
    u32 index = id - view->first_local;
    prefetch(&view->table.entries[min(index + AHEAD, view->table.first_global)]);
    if (index && lists_local(counter->filter, view, index)) {
      counter->symtab->is_listed[id] = true;
      counts.locals++;
      counts.names_size += local_name_of(counter->symtab, view, index).size + 1;
    }
  }
  return counts;
}

static SymtabCounts count_globals(const PartCounter *counter, Part part) {
  const Link *link = counter->filter->link;
  const Symbol *globals = link->symbols->globals;
  // An STT_FILE symbol covers the local symbols after it. A nameless one keeps the globals that
  // have become local from seeming to belong to the last object.
  SymtabCounts counts = {.locals = part.begin == 0 && !is_relocatable(link->options)};
  for (SymbolId id = part.begin; id < part.end; id++)
    if (lists_global(counter->filter, id)) {
      counter->symtab->is_listed[id] = true;
      *(globals[id].flags & IS_LOCAL && is_defined(globals[id]) ? &counts.locals
                                                                : &counts.globals) += 1;
      counts.names_size += listed_name_of(link->resolution, id).size + 1;
    }
  return counts;
}

static void count_part(void *context, u32 number) {
  const PartCounter *counter = context;
  const Symbols *symbols = counter->filter->link->symbols;
  Part part = part_at(symbols, number);
  counter->symtab->starts[number] =
      (part.begin < symbols->global_limit ? count_globals : count_locals)(counter, part);
}

static void number_section_and_group_symbols(Symtab *symtab, const Plan *plan,
                                             const EmittedRelocs *emitted) {
  symtab->section_symbols = NEW_ARRAY(u32, plan->outputs.count);
  symtab->group_symbols = NEW_ARRAY(u32, emitted->groups.count);
  for (OutputId id = 0; id < plan->outputs.count; id++)
    if (emitted->has_sections[id])
      symtab->section_symbols[id] = symtab->total.locals++;
  for (u32 i = 0; i < emitted->groups.count; i++)
    if (!emitted->groups.items[i].symbol) {
      symtab->group_symbols[i] = symtab->total.locals++;
      symtab->total.names_size += strlen(emitted->groups.items[i].signature) + 1;
    }
}

static const Map *read_names(const char *path) {
  Map *names = NEW(Map);
  StringList words = split_string(read_text_file(path, "list of symbols"), " \t\r\n");
  EACH(word, words)
    *map_slot(names, text_of(*word)) = 1;
  return names;
}

static void check_names_size(u64 size) {
  if (size > UINT32_MAX)
    fatal("the symbols' names take more than the 4 GiB that ELF allows; link with -s or -x");
}

Symtab plan_symtab(const Link *link, const CopyRelocs *copies, const EmittedRelocs *emitted,
                   const char *plt_mapping) {
  const ElfOptions *options = link->options;
  const Symbols *symbols = link->symbols;
  Symtab symtab = {0};
  if (options->retain_symbols_file)
    symtab.retained = read_names(options->retain_symbols_file);
  else if (options->strip == STRIP_ALL && !options->separate_debug_file)
    return symtab;
  SymbolFilter filter = {
      .link = link, .copies = copies, .emitted = emitted, .retained = symtab.retained};
  if (options->z_unique_symbol)
    symtab.suffixes = number_duplicate_names(&filter);
  symtab.part_count = divide_up(symbols->limit - symbols->global_limit, SYMBOLS_PER_PART) +
                      divide_up(symbols->global_limit, SYMBOLS_PER_PART);
  symtab.is_listed = NEW_ARRAY(bool, symbols->limit);
  symtab.starts = NEW_ARRAY(SymtabCounts, symtab.part_count);
  parallel_for(symtab.part_count, count_part, &(PartCounter){&filter, &symtab});

  symtab.total = (SymtabCounts){.locals = 1, .names_size = 1};
  if (emits_relocs(options))
    number_section_and_group_symbols(&symtab, link->plan, emitted);
  if (plt_mapping && options->discard != DISCARD_ALL && !symtab.retained) {
    symtab.plt_mapping = plt_mapping;
    symtab.total.locals++;
    symtab.total.names_size += strlen(plt_mapping) + 1;
  }
  for (u32 i = 0; i < symtab.part_count; i++) {
    SymtabCounts own = symtab.starts[i];
    symtab.starts[i] = symtab.total;
    symtab.total.locals += own.locals;
    symtab.total.globals += own.globals;
    symtab.total.names_size += own.names_size;
  }
  check_names_size(symtab.total.names_size);
  return symtab;
}

void size_symtab(Extent *extents, const Symtab *symtab, const Plan *plan,
                 const EmittedRelocs *emitted, const ElfClass *class) {
  u64 count = symtab->total.locals + symtab->total.globals;
  // The number of sections is not known before layout, so an upper bound decides on .symtab_shndx.
  u64 most_headers = plan->outputs.count * (emitted->reloc_counts ? 2 : 1) + emitted->groups.count;
  extents[SYN_SYMTAB].size = count * class->sizes[RECORD_SYM];
  extents[SYN_SYMTAB_SHNDX].size = most_headers >= SHN_LORESERVE ? count * sizeof(ElfWord) : 0;
  extents[SYN_STRTAB].size = symtab->total.names_size;
}

// The symbols of thunks, which are known only during the layout

ThunkSymbols choose_thunk_symbols(const Link *link, ThunkSymbolList all) {
  const Symtab *symtab = &link->synthetic->symtab;
  ThunkSymbols symbols = {.all = all};
  if (!symtab->part_count || link->options->discard == DISCARD_ALL)
    return symbols;
  Map counts = {0};
  EACH(original, all) {
    ThunkSymbol symbol = *original;
    if (symtab->retained && !map_get(symtab->retained, text_of(symbol.name)))
      continue;
    if (symtab->suffixes && symbol.size)
      symbol.name = format("%s.%x", symbol.name, (*map_slot(&counts, text_of(symbol.name)))++);
    PUSH(&symbols.listed, symbol);
    symbols.names_size += strlen(symbol.name) + 1;
  }
  check_names_size(symtab->total.names_size + symbols.names_size);
  return symbols;
}

u64 final_symtab_size(const Link *link, SyntheticSection table) {
  const ThunkSymbols *added = &link->layout->relaxation.thunk_symbols;
  u64 planned = link->synthetic->extents[table].size;
  u64 entry_size = kind_of_synthetic(table, link->target->class).entry_size;
  if (!planned)
    return 0;
  return planned + (table == SYN_STRTAB ? added->names_size : added->listed.count * entry_size);
}

u64 first_global_index(const Link *link) {
  return link->synthetic->symtab.total.locals + link->layout->relaxation.thunk_symbols.listed.count;
}

// Making entries. Like describe_global, these functions return the index of the symbol's section.

// A thread-local symbol's value is its offset in the TLS segment.
static u32 set_value_and_section(const Addresses *addresses, Symbol symbol,
                                 const OutputSection *output, ElfSym *entry) {
  entry->st_value = symbol.value - (symbol.flags & IS_TLS ? addresses->tls_start : 0);
  entry->st_shndx = shndx_or_xindex(output->shndx);
  return output->shndx;
}

// `entry` arrives with the value and size that the symbol has in its input file.
static u32 describe_definition(const Link *link, Symbol symbol, ElfSym *entry) {
  const Layout *layout = link->layout;
  if (symbol.kind != SYMBOL_IN_SECTION)
    return 0; // An absolute symbol's entry needs no change.
  // The section that keeps a merged string may have spilled to another output section.
  if (spill_number_of(layout->plan, symbol.section) &&
      mergeable_section_of(link->merged, symbol.section))
    symbol.section =
        merged_place(mergeable_section_of(link->merged, symbol.section), (i64)entry->st_value)
            .section;
  const RelaxedSection *relaxed = relaxed_section_of(&layout->relaxation, symbol.section);
  if (relaxed)
    entry->st_size -= deleted_before(relaxed, entry->st_value + entry->st_size) -
                      deleted_before(relaxed, entry->st_value);
  return set_value_and_section(link->addresses, symbol, output_holding(layout, symbol.section),
                               entry);
}

static u8 visibility_for(const Addresses *addresses, const Resolution *resolution,
                         const ElfOptions *options, SymbolId id) {
  u8 visibility = merged_visibility(resolution, id);
  bool is_start_stop =
      addresses->globals[id].kind == SYMBOL_ANCHORED && !is_defined_here(&resolution->resolved[id]);
  return is_start_stop && visibility == STV_DEFAULT ? options->z_start_stop_visibility : visibility;
}

// The loader binds a function with this flag at start-up, since lazy binding would not preserve the
// registers that its calling convention uses.
static u8 variant_pcs_flag(const ResolvedSymbol *resolved) {
  return resolved->flags & DECLARED_VARIANT_PCS ? STO_AARCH64_VARIANT_PCS : 0;
}

// For a symbol that is undefined, defined by a library, or left common by -r.
static u32 describe_external(const Link *link, SymbolId id, ElfSym *entry) {
  Symbol symbol = link->addresses->globals[id];
  const CopyReloc *copy = copy_reloc_of(&link->synthetic->copies, id);
  if (copy) {
    // The executable is searched first, so its copy is unique without GNU's extension.
    if (st_bind(entry) == STB_GNU_UNIQUE)
      entry->st_info = ELF64_ST_INFO(STB_GLOBAL, st_type(entry));
    entry->st_other = STV_DEFAULT;
    return set_value_and_section(
        link->addresses, symbol,
        output_holding(link->layout, synthetic_section_id(link->sections, copy->section)), entry);
  }
  const Resolution *resolution = link->resolution;
  const ResolvedSymbol *resolved = &resolution->resolved[id];
  u8 other = variant_pcs_flag(resolved) |
             visibility_for(link->addresses, link->resolution, link->options, id);
  if (is_common_winner(resolved)) {
    // The value of a common symbol is its alignment.
    *entry = (ElfSym){.st_info = entry->st_info,
                      .st_other = other,
                      .st_shndx = entry->st_shndx,
                      .st_value = commons_of(resolution)->aligns[resolved->name],
                      .st_size = commons_of(resolution)->sizes[resolved->name]};
    return 0;
  }
  u8 type = symbol.flags & IS_FUNCTION ? STT_FUNC : st_type(entry);
  *entry = (ElfSym){.st_info = ELF64_ST_INFO(symbol.flags & IS_WEAK ? STB_WEAK : STB_GLOBAL, type),
                    .st_other = other,
                    .st_value = symbol.value};
  return 0;
}

u32 describe_global(const Link *link, SymbolId id, ElfSym *entry) {
  const Resolution *resolution = link->resolution;
  const ResolvedSymbol *resolved = &resolution->resolved[id];
  Symbol symbol = link->addresses->globals[id];
  *entry = *elf_sym_of(resolution, id);
  if (!is_defined(symbol))
    return describe_external(link, id, entry);

  u8 type = st_type(entry), bind = st_bind(entry);
  SymbolAnchor anchor = unpack_anchor(link->symbols->globals[id].value);
  if (is_common_winner(resolved)) {
    type = type == STT_TLS ? STT_TLS : STT_OBJECT;
    entry->st_size = link->sections->all[symbol.section].size;
  } else if (is_anchored(symbol)) {
    ScriptSymbol script_symbol = anchor.kind == ANCHOR_ASSIGNED
                                     ? link->symbols->script_symbols[anchor.number]
                                     : (ScriptSymbol){.type = type};
    type = script_symbol.type;
    bind = STB_GLOBAL;
    entry->st_size = script_symbol.size;
  }
  entry->st_info = ELF64_ST_INFO(symbol.flags & IS_LOCAL ? STB_LOCAL : bind, type);
  entry->st_other = variant_pcs_flag(resolved) |
                    (symbol.flags & IS_LOCAL
                         ? STV_DEFAULT
                         : visibility_for(link->addresses, link->resolution, link->options, id));
  if (!is_anchored(symbol))
    return describe_definition(link, symbol, entry);
  const OutputSection *output = output_of_anchor(link->layout, link->sections, anchor);
  entry->st_value = symbol.value;
  return output ? set_value_and_section(link->addresses, symbol, output, entry) : 0;
}

// Writing

typedef struct {
  ElfSym *entries;
  ElfWord *extended_indexes; // .symtab_shndx, or NULL.
  char *names;
  SymtabCounts next;
  u32 *indexes; // Image.symbol_indexes, or NULL.
} SymtabWriter;

static void write_symbol(SymtabWriter *writer, SymbolId id, ElfSym entry, u32 section, Text name) {
  u64 index = st_bind(&entry) == STB_LOCAL ? writer->next.locals++ : writer->next.globals++;
  entry.st_name = name.data ? writer->next.names_size : 0;
  writer->entries[index] = entry;
  if (writer->indexes && id)
    writer->indexes[id] = index;
  if (writer->extended_indexes)
    writer->extended_indexes[index].value = entry.st_shndx == SHN_XINDEX ? section : 0;
  if (!name.data)
    return;
  memcpy(writer->names + entry.st_name, name.data, name.size);
  writer->names[entry.st_name + name.size] = '\0';
  writer->next.names_size += name.size + 1;
}

static void write_locals(SymtabWriter *writer, const Link *link, Part part) {
  const Symtab *symtab = &link->synthetic->symtab;
  const SymbolView *view = view_of_local(link->symbols, part.begin);
  for (SymbolId id = part.begin; id < part.end; id++) {
    if (!symtab->is_listed[id])
      continue;
    view = advance_view(view, id);
    u32 i = id - view->first_local;
    ElfSym entry = view->table.entries[i];
    entry.st_info = ELF64_ST_INFO(STB_LOCAL, st_type(&entry));
    u32 section = describe_definition(link, place_symbol(link, own_symbol(view, i), 0), &entry);
    write_symbol(writer, id, entry, section, local_name_of(symtab, view, i));
  }
}

static void write_globals(SymtabWriter *writer, const Link *link, Part part) {
  enum { AHEAD = 8 };
  const bool *is_listed = link->synthetic->symtab.is_listed;
  if (part.begin == 0 && !is_relocatable(link->options))
    write_symbol(writer, 0, (ElfSym){.st_info = STT_FILE, .st_shndx = SHN_ABS}, 0, (Text){0});
  for (SymbolId id = part.begin; id < part.end; id++) {
    if (id + AHEAD < part.end && is_listed[id + AHEAD])
      prefetch_global(link->resolution, id + AHEAD);
    if (!is_listed[id])
      continue;
    ElfSym entry;
    u32 section = describe_global(link, id, &entry);
    write_symbol(writer, id, entry, section, listed_name_of(link->resolution, id));
  }
}

// The section header of group i has index 1 + i.
static void write_section_and_group_symbols(SymtabWriter *writer, const Layout *layout,
                                            const Synthetic *synthetic) {
  const Symtab *symtab = &synthetic->symtab;
  EACH_OUTPUT(output, layout)
    if (symtab->section_symbols[output - layout->outputs])
      write_symbol(writer, 0,
                   (ElfSym){.st_info = STT_SECTION,
                            .st_shndx = shndx_or_xindex(output->shndx),
                            .st_value = output->vma},
                   output->shndx, (Text){0});
  for (u32 i = 0; i < synthetic->emitted.groups.count; i++)
    if (symtab->group_symbols[i])
      write_symbol(writer, 0, (ElfSym){.st_shndx = shndx_or_xindex(1 + i)}, 1 + i,
                   text_of(synthetic->emitted.groups.items[i].signature));
}

static SymtabWriter make_writer(const Image *image, SymtabCounts start) {
  start.globals += first_global_index(image->link);
  return (SymtabWriter){.entries = synthetic_data(image, SYN_SYMTAB),
                        .extended_indexes = synthetic_size(image, SYN_SYMTAB_SHNDX)
                                                ? synthetic_data(image, SYN_SYMTAB_SHNDX)
                                                : NULL,
                        .names = synthetic_data(image, SYN_STRTAB),
                        .next = start,
                        .indexes = image->symbol_indexes};
}

static void write_own_symbol(SymtabWriter *writer, const Layout *layout, ThunkSymbol symbol) {
  u32 shndx = output_holding(layout, symbol.section)->shndx;
  ElfSym entry = {.st_info = ELF64_ST_INFO(STB_LOCAL, symbol.size ? STT_FUNC : STT_NOTYPE),
                  .st_shndx = shndx_or_xindex(shndx),
                  .st_value = symbol.address,
                  .st_size = symbol.size};
  write_symbol(writer, 0, entry, shndx, text_of(symbol.name));
}

static void write_thunk_symbols(const Image *image) {
  const Layout *layout = image->link->layout;
  SymtabWriter writer = make_writer(image, image->link->synthetic->symtab.total);
  EACH(symbol, layout->relaxation.thunk_symbols.listed)
    write_own_symbol(&writer, layout, *symbol);
}

static void write_part(void *context, u32 number) {
  const Link *link = ((const Image *)context)->link;
  SymtabWriter writer = make_writer(context, link->synthetic->symtab.starts[number]);
  Part part = part_at(link->symbols, number);
  (part.begin < link->symbols->global_limit ? write_globals : write_locals)(&writer, link, part);
}

void write_symtab(const Image *image) {
  const Symtab *symtab = &image->link->synthetic->symtab;
  if (!symtab->part_count)
    return;
  SymtabWriter writer = make_writer(image, (SymtabCounts){0});
  write_symbol(&writer, 0, (ElfSym){0}, 0, text_of(""));
  if (symtab->section_symbols)
    write_section_and_group_symbols(&writer, image->link->layout, image->link->synthetic);
  if (symtab->plt_mapping)
    write_own_symbol(&writer, image->link->layout,
                     (ThunkSymbol){symtab->plt_mapping,
                                   synthetic_section_id(image->link->sections, SYN_PLT),
                                   .address = synthetic_address(image->link, SYN_PLT)});
  parallel_for(symtab->part_count, write_part, (void *)image);
  write_thunk_symbols(image);
}
