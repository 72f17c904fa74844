// Writes .symtab and its names, each part where the plan put it.
#include "base/parallel.h"
#include "elf/write/parts.h"

// A thread-local symbol's value is its offset in the block.
static u32 locate_entry(const Addresses *addresses, Symbol symbol, const Output *output,
                        ElfSymbol *entry) {
  entry->value = symbol.value - (symbol.flags & IS_TLS ? addresses->tls_start : 0);
  entry->section = narrow_index(output->header);
  return output->header;
}

// The entry still has the input's value and size.
static u32 describe_own(const Addresses *addresses, Symbol symbol, ElfSymbol *entry) {
  if (symbol.kind != SYMBOL_IN_SECTION)
    return 0; // absolute, and right as it is
  const Shrinkage *shrinkage = shrinkage_of(&addresses->layout->adjustments, symbol.section);
  if (shrinkage)
    entry->size -= removed_before(shrinkage, entry->value + entry->size) -
                   removed_before(shrinkage, entry->value);
  return locate_entry(addresses, symbol, output_holding(addresses->layout, symbol.section), entry);
}

static u8 visibility_for(const Addresses *addresses, SymbolId id) {
  const Resolution *resolution = addresses->symbols->resolution;
  u8 visibility = merged_visibility(resolution, id);
  bool is_section_bound =
      addresses->globals[id].kind == SYMBOL_PLACED && !is_defined_here(&resolution->bindings[id]);
  return is_section_bound && visibility == STV_DEFAULT
             ? addresses->tables->symtab.options->start_stop_visibility
             : visibility;
}

// The loader binds such a function at once, since lazy binding would not keep its registers.
static u8 convention_for(const Binding *binding) {
  return binding->traits & DECLARED_VARIANT_PCS ? SYMBOL_HAS_VARIANT_CALL : 0;
}

static u32 describe_external(const Addresses *addresses, SymbolId id, ElfSymbol *entry) {
  Symbol symbol = addresses->globals[id];
  const Copy *copy = copy_of(&addresses->tables->copies, id);
  if (copy) {
    entry->other = STV_DEFAULT;
    return locate_entry(
        addresses, symbol,
        output_holding(addresses->layout, table_section(addresses->sections, copy->table)), entry);
  }
  const Resolution *resolution = addresses->symbols->resolution;
  const Binding *binding = &resolution->bindings[id];
  u8 other = convention_for(binding) | visibility_for(addresses, id);
  if (is_bound_to_common(binding)) { // under -r, where it stays common
    *entry = (ElfSymbol){0,
                         entry->info,
                         other,
                         entry->section,
                         resolution->common_aligns[binding->name],
                         resolution->common_sizes[binding->name]};
    return 0;
  }
  u8 type = symbol.flags & IS_FUNCTION ? STT_FUNC : type_of(entry);
  *entry = (ElfSymbol){.info = ELF64_ST_INFO(symbol.flags & IS_WEAK ? STB_WEAK : STB_GLOBAL, type),
                       .other = other,
                       .value = symbol.value};
  return 0;
}

u32 describe_global(const Addresses *addresses, SymbolId id, ElfSymbol *entry) {
  const Resolution *resolution = addresses->symbols->resolution;
  const Binding *binding = &resolution->bindings[id];
  Symbol symbol = addresses->globals[id];
  *entry = *entry_of(resolution, id);
  if (!is_defined(symbol))
    return describe_external(addresses, id, entry);

  u8 type = type_of(entry), bind = binding_of(entry);
  Place place = unpack_place(addresses->symbols->globals[id].value);
  if (is_bound_to_common(binding)) {
    type = type == STT_TLS ? STT_TLS : STT_OBJECT;
    entry->size = addresses->sections->all[symbol.section].size;
  } else if (is_placed(symbol)) {
    Nature nature = place.kind == PLACE_ASSIGNED ? addresses->symbols->natures[place.number]
                                                 : (Nature){.type = type};
    type = nature.type;
    bind = STB_GLOBAL;
    entry->size = nature.size;
  }
  entry->info = ELF64_ST_INFO(symbol.flags & IS_LOCAL ? STB_LOCAL : bind, type);
  entry->other = convention_for(binding) |
                 (symbol.flags & IS_LOCAL ? STV_DEFAULT : visibility_for(addresses, id));
  if (!is_placed(symbol))
    return describe_own(addresses, symbol, entry);
  const Output *output = output_of_place(addresses, place);
  entry->value = symbol.value;
  return output ? locate_entry(addresses, symbol, output, entry) : 0;
}

typedef struct {
  ElfSymbol *entries;
  ElfWord *wide_sections; // or NULL
  char *names;
  SymtabCounts next;
  u32 *indexes; // by symbol, or NULL
} Writer;

static void put(Writer *writer, SymbolId id, ElfSymbol entry, u32 section, Text name) {
  u64 index = binding_of(&entry) == STB_LOCAL ? writer->next.locals++ : writer->next.globals++;
  entry.name = name.data ? writer->next.names_size : 0;
  writer->entries[index] = entry;
  if (writer->indexes && id)
    writer->indexes[id] = index;
  if (writer->wide_sections)
    writer->wide_sections[index].value = entry.section == SHN_XINDEX ? section : 0;
  if (!name.data)
    return;
  memcpy(writer->names + entry.name, name.data, name.size);
  writer->names[entry.name + name.size] = '\0';
  writer->next.names_size += name.size + 1;
}

static void write_locals(Writer *writer, const Addresses *addresses, const SymbolView *view) {
  for (u32 i = 1; i < view->table.first_global; i++) {
    if (!lists_local(&addresses->tables->symtab, view, i))
      continue;
    ElfSymbol entry = view->table.entries[i];
    entry.info = ELF64_ST_INFO(STB_LOCAL, type_of(&entry));
    u32 section = describe_own(addresses, place_symbol(addresses, own_symbol(view, i), 0), &entry);
    put(writer, view->first_local + i, entry, section,
        local_name_of(&addresses->tables->symtab, view, i));
  }
}

static void write_globals(Writer *writer, const Addresses *addresses, SymbolId begin) {
  const Symbols *symbols = addresses->symbols;
  if (begin == 0 && !is_partial(addresses->tables->symtab.options))
    put(writer, 0, (ElfSymbol){.info = STT_FILE, .section = SHN_ABS}, 0, (Text){0});
  for (SymbolId id = begin; id < lesser(begin + SYMTAB_GLOBALS_PER_PART, symbols->global_limit);
       id++) {
    if (!lists_global(&addresses->tables->symtab, id))
      continue;
    ElfSymbol entry;
    u32 section = describe_global(addresses, id, &entry);
    put(writer, id, entry, section, listed_name_of(symbols->resolution, id));
  }
}

// The symbols by which retained relocations know sections, and groups their signatures.
static void write_anchors(Writer *writer, const Addresses *addresses) {
  const Symtab *symtab = &addresses->tables->symtab;
  EACH_OUTPUT(output, addresses->layout)
    if (symtab->section_symbols[output - addresses->layout->outputs])
      put(writer, 0,
          (ElfSymbol){.info = STT_SECTION,
                      .section = narrow_index(output->header),
                      .value = output->address},
          output->header, (Text){0});
  for (u32 i = 0; i < symtab->retained->groups.count; i++)
    if (symtab->group_symbols[i])
      put(writer, 0, (ElfSymbol){.section = narrow_index(1 + i)}, 1 + i,
          text_of(symtab->retained->groups.items[i].signature));
}

static Writer make_writer(const Image *image, SymtabCounts start) {
  start.globals += image->addresses->tables->symtab.total.locals;
  return (Writer){table_data(image, TABLE_SYMTAB),
                  table_size(image, TABLE_SYMTAB_SHNDX) ? table_data(image, TABLE_SYMTAB_SHNDX)
                                                        : NULL,
                  table_data(image, TABLE_STRTAB), start, image->symbol_indexes};
}

static void write_part(void *job, u32 part) {
  const Addresses *addresses = ((const Image *)job)->addresses;
  Writer writer = make_writer(job, addresses->tables->symtab.starts[part]);
  u32 unit_count = addresses->symbols->resolution->unit_count;
  if (part < unit_count)
    write_locals(&writer, addresses, &addresses->symbols->views[part]);
  else
    write_globals(&writer, addresses, (part - unit_count) * SYMTAB_GLOBALS_PER_PART);
}

void write_symtab(const Image *image) {
  const Symtab *symtab = &image->addresses->tables->symtab;
  if (!symtab->part_count)
    return;
  Writer writer = make_writer(image, (SymtabCounts){0});
  put(&writer, 0, (ElfSymbol){0}, 0, text_of(""));
  if (symtab->section_symbols)
    write_anchors(&writer, image->addresses);
  parallel_for(symtab->part_count, write_part, (void *)image);
}
