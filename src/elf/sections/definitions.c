// Symbol definitions, which definitions.h explains. `define` makes the Symbol for one global, by
// cases: undefined or imported, defined by the linker, or defined in an object. Lookups come last.
#include "elf/sections/definitions.h"

#include "base/atomic.h"
#include "base/diagnostics.h"
#include "base/parallel.h"
#include "elf/symbols/versions.h"

typedef struct {
  Symbols *symbols;
  const InputSections *sections;
  const ExportPolicy *policy;
  const ElfOptions *options;
  bool has_unknown_versions; // An exported symbol names a version that no script defines.
} SymbolDefiner;

// Defining the global symbols

static IdList start_stop_sections_named(const InputSections *sections, const char *name) {
  u32 number = map_get(&sections->start_stop_numbers, text_of(name));
  return number ? sections->start_stop_sections.items[number - 1] : (IdList){0};
}

// `__start_NAME` and `__stop_NAME` are the bounds of the output section NAME, if there is one and
// its name is a C identifier. Most links have none, and are spared a cache miss on every name in
// their libraries.
static bool find_section_bound(const InputSections *sections, Text name, SymbolAnchor *anchor) {
  const char *bounded = sections->start_stop_sections.count ? section_bounded_by(name) : NULL;
  IdList ids = bounded ? start_stop_sections_named(sections, bounded) : (IdList){0};
  if (ids.count)
    *anchor = (SymbolAnchor){
        starts_with(name.data, "__start_") ? ANCHOR_OUTPUT_START : ANCHOR_OUTPUT_END, ids.items[0]};
  return ids.count;
}

// Adds a definition's version, and the flags that say how other modules see it.
static Symbol apply_export_policy(SymbolDefiner *definer, SymbolId id, Symbol symbol) {
  ExportStatus status =
      export_status_of(definer->policy, definer->options, definer->sections->resolution, id);
  if (status.unknown_version.data && status.exported)
    STORE_RELAXED(&definer->has_unknown_versions, true);
  if (UNLIKELY(symbol.flags & IS_IFUNC) && status.exported)
    STORE_RELAXED(&definer->symbols->exports_ifuncs, true);
  symbol.version = status.version;
  symbol.flags |= (status.local ? IS_LOCAL : 0) | (status.exported ? IS_EXPORTED : 0);
  if (status.preemptible)
    symbol.flags = (symbol.flags | IS_PREEMPTIBLE) & ~IS_IFUNC;
  return symbol;
}

// For -r, which leaves the symbol to the final link.
static Symbol leave_undefined(const Resolution *resolution, SymbolId id) {
  bool is_strong = resolution->resolved[id].flags & STRONGLY_REFERENCED ||
                   st_bind(elf_sym_of(resolution, id)) != STB_WEAK;
  return (Symbol){.kind = SYMBOL_UNDEFINED, .flags = is_strong ? 0 : IS_WEAK};
}

// For a symbol that no object defines: a section bound, an import, or an undefined symbol.
static Symbol define_external(SymbolDefiner *definer, SymbolId id) {
  const Resolution *resolution = definer->sections->resolution;
  const ElfOptions *options = definer->options;
  const ResolvedSymbol *resolved = &resolution->resolved[id];
  SymbolAnchor anchor;
  if (find_section_bound(definer->sections, name_of(resolution, id), &anchor)) {
    Symbol bound = apply_export_policy(
        definer, id, (Symbol){.value = pack_anchor(anchor), .kind = SYMBOL_ANCHORED});
    bound.flags &= ~IS_PREEMPTIBLE;
    if (hides_section_bounds(options))
      bound.flags = (bound.flags & ~IS_EXPORTED) | IS_LOCAL;
    return bound;
  }

  u8 flags = flags_for_type(st_type(elf_sym_of(resolution, id))) & (IS_FUNCTION | IS_TLS);
  flags |= resolved->flags & STRONGLY_REFERENCED ? 0 : IS_WEAK;
  // A hidden or protected symbol must be defined in this module, so no library can satisfy it.
  if (resolved->flags & (DECLARED_HIDDEN | DECLARED_PROTECTED))
    return (Symbol){.kind = SYMBOL_UNDEFINED, .flags = flags | IS_LOCAL};
  if (resolved->rank == RANK_SHARED)
    return (Symbol){.kind = SYMBOL_IMPORTED, .flags = flags | IS_PREEMPTIBLE};
  // The loader may still find an undefined symbol. A versioned reference cannot be left to it,
  // because .gnu.version_r would have to name the library.
  bool has_loader =
      is_shared(options) || (is_dynamic(options, resolution) && !options->no_dynamic_linker);
  has_loader &= !(flags & IS_WEAK && options->z_nodynamic_undefined_weak);
  return (Symbol){.kind = SYMBOL_UNDEFINED,
                  .flags = flags | (has_loader && !resolved->has_version ? IS_PREEMPTIBLE : 0)};
}

// Each version definition gets an absolute symbol of the same name. The loader would confuse that
// with a real symbol of that name, so it is left out if there is one.
static Symbol define_version_name(const Resolution *resolution, SymbolId id) {
  const ElfSym *entry = elf_sym_of(resolution, id);
  SymbolId other = find_symbol(resolution, split_version(name_of(resolution, id)).base);
  if (other && (is_referenced(&resolution->resolved[other]) ||
                elf_sym_of(resolution, other)->st_shndx != SHN_ABS))
    return (Symbol){.kind = SYMBOL_UNUSED};
  return (Symbol){.value = entry->st_value,
                  .kind = SYMBOL_COMPUTED,
                  .flags = IS_EXPORTED,
                  .version = unpack_anchor(entry->st_value).number};
}

// Whether a linker-defined symbol stands for something that this output lacks. It must then stay
// undefined: start-up code tests `_DYNAMIC`, for example, to learn whether there is a .dynamic.
static bool is_anchor_missing(const SymbolDefiner *definer, SymbolAnchor anchor) {
  const ElfOptions *options = definer->options;
  if (anchor.kind == ANCHOR_ASSIGNED)
    return !definer->symbols->script_symbols[anchor.number].is_assigned;
  return anchor.kind == ANCHOR_SYNTHETIC &&
         ((anchor.number == SYN_DYNAMIC && !is_dynamic(options, definer->sections->resolution)) ||
          (anchor.number == SYN_EH_FRAME_HDR && !options->eh_frame_hdr));
}

// If the script's assignment has no effect, an object's definition of the name applies after all.
static Symbol define_without_anchor(SymbolDefiner *definer, SymbolId id, SymbolAnchor anchor) {
  Symbol old = anchor.kind == ANCHOR_ASSIGNED ? overridden_symbol(definer->symbols, anchor.number)
                                              : (Symbol){0};
  if (old.kind == SYMBOL_IN_SECTION)
    return apply_export_policy(definer, id, old);
  u16 flags = definer->sections->resolution->resolved[id].flags;
  if (!(flags & SEEN_IN_OBJECT))
    return (Symbol){.kind = SYMBOL_UNUSED};
  return (Symbol){.kind = SYMBOL_UNDEFINED,
                  .flags = IS_LOCAL | (flags & STRONGLY_REFERENCED ? 0 : IS_WEAK)};
}

static Symbol define_by_linker(SymbolDefiner *definer, SymbolId id) {
  const Resolution *resolution = definer->sections->resolution;
  const ElfSym *entry = elf_sym_of(resolution, id);
  SymbolAnchor anchor = unpack_anchor(entry->st_value);
  if (anchor.kind == ANCHOR_VERSION && is_dynamic(definer->options, resolution))
    return define_version_name(resolution, id);
  // Debuggers look for _DYNAMIC, so it needs no reference.
  bool is_dynamic_symbol = anchor.kind == ANCHOR_SYNTHETIC && anchor.number == SYN_DYNAMIC;
  if (!(resolution->resolved[id].flags & WANTS_PROVIDE) && !is_dynamic_symbol)
    return (Symbol){.kind = SYMBOL_UNUSED};
  if (is_anchor_missing(definer, anchor))
    return define_without_anchor(definer, id, anchor);
  ScriptSymbol script_symbol = anchor.kind == ANCHOR_ASSIGNED
                                   ? definer->symbols->script_symbols[anchor.number]
                                   : (ScriptSymbol){.type = st_type(entry)};
  return apply_export_policy(
      definer, id,
      (Symbol){.value = entry->st_value,
               .kind = script_symbol.is_absolute ? SYMBOL_COMPUTED : SYMBOL_ANCHORED,
               .flags = flags_for_type(script_symbol.type)});
}

static Symbol define(SymbolDefiner *definer, SymbolId id) {
  const ResolvedSymbol *resolved = &definer->sections->resolution->resolved[id];
  bool has_storage =
      is_common_winner(resolved) ? definer->sections->commons[id] : is_defined_here(resolved);
  if (is_relocatable(definer->options) && !has_storage)
    return leave_undefined(definer->sections->resolution, id);
  if (!is_defined_here(resolved))
    return define_external(definer, id);
  if (resolved->file == INTERNAL_FILE)
    return define_by_linker(definer, id);
  const SymbolView *view = &definer->symbols->views[resolved->file];
  Symbol symbol = own_symbol(view, view->table.first_global + resolved->global);
  if (is_common_winner(resolved) && definer->sections->commons[id])
    symbol = (Symbol){.section = definer->sections->commons[id],
                      .kind = SYMBOL_IN_SECTION,
                      .flags = symbol.flags};
  return symbol.kind == SYMBOL_DISCARDED ? symbol : apply_export_policy(definer, id, symbol);
}

static bool is_gnu_extension(const Resolution *resolution, SymbolId id) {
  if (!is_defined_here(&resolution->resolved[id]))
    return false;
  const ElfSym *entry = elf_sym_of(resolution, id);
  return st_bind(entry) == STB_GNU_UNIQUE || st_type(entry) == STT_GNU_IFUNC;
}

static void define_range(void *context, u32 begin, u32 end) {
  enum { AHEAD = 24 };
  SymbolDefiner *definer = context;
  const Resolution *resolution = definer->symbols->resolution;
  for (SymbolId id = max(begin, 1); id < end; id++) {
    prefetch(elf_sym_of(resolution, min(id + AHEAD, end - 1)));
    definer->symbols->globals[id] = define(definer, id);
    if (UNLIKELY(is_gnu_extension(resolution, id)))
      STORE_RELAXED(&definer->symbols->has_gnu_extensions, true);
  }
}

// Handles exported symbols whose versions no version script defines. That is an error in a shared
// library. An executable gets new version definitions, numbered after the script's.
static void number_unknown_versions(const SymbolDefiner *definer) {
  Symbols *symbols = definer->symbols;
  const Resolution *resolution = symbols->resolution;
  u32 first = FIRST_VERSION + definer->policy->versions.node_numbers.count;
  Map numbers = {0};
  for (SymbolId id = 1; id < symbols->global_limit; id++) {
    if (!resolution->resolved[id].has_version || !(symbols->globals[id].flags & IS_EXPORTED))
      continue;
    Text version =
        export_status_of(definer->policy, definer->options, resolution, id).unknown_version;
    if (!version.data)
      continue;
    if (is_shared(definer->options))
      report_error(id, "%s: symbol %s has version %.*s, which no version script defines",
                   file_name(resolution->files[resolution->resolved[id].file].file),
                   demangle(split_version(name_of(resolution, id)).base), TEXT_ARGS(version));
    const char **name = MAP_ITEM(&numbers, &symbols->new_versions, version);
    if (!*name)
      *name = copy_text(version);
    symbols->globals[id].version |= first + (name - symbols->new_versions.items);
  }
}

// Also gives each object's local symbols their range of ids.
static void make_views(Symbols *symbols, const InputSections *sections) {
  const Resolution *resolution = symbols->resolution;
  u64 next = resolution->symbol_limit;
  for (FileId id = 0; id < resolution->file_count; id++) {
    const ElfFile *file = elf_file(resolution, id);
    symbols->views[id].first_local = next; // symbol_by_id searches the views of all files.
    if (file->base.kind != FILE_OBJECT)
      continue;
    symbols->views[id] = (SymbolView){.table = file->symbols,
                                      .globals = resolution->files[id].symbols,
                                      .sections = sections->ids[id],
                                      .section_count = file->section_count,
                                      .first_local = next};
    next += file->symbols.first_global;
  }
  if (next > INT32_MAX)
    fatal("a link may have at most %d symbols", INT32_MAX);
  symbols->limit = next;
}

const Symbols *define_symbols(const Link *link) {
  const InputSections *sections = link->sections;
  const Resolution *resolution = sections->resolution;
  Symbols symbols = {.resolution = resolution,
                     .target = link->target,
                     .globals = NEW_SHARED_ARRAY(Symbol, resolution->symbol_limit),
                     .global_limit = resolution->symbol_limit,
                     .views = NEW_ARRAY(SymbolView, resolution->file_count),
                     .script_symbols = analyse_script_symbols(link)};
  make_views(&symbols, sections);
  SymbolDefiner definer = {
      .symbols = &symbols, .sections = sections, .policy = link->policy, .options = link->options};
  parallel_ranges(symbols.global_limit, FINE_GRAIN, define_range, &definer);
  if (definer.has_unknown_versions)
    number_unknown_versions(&definer);
  return NEW_COPY(symbols);
}

// Lookups

Symbol overridden_symbol(const Symbols *symbols, u32 slot) {
  SymbolRef old = symbols->script_symbols[slot].overridden;
  const SymbolView *view = &symbols->views[old.file];
  return old.file ? own_symbol(view, view->table.first_global + old.index) : (Symbol){0};
}

SectionId section_kept_for(const Symbols *symbols, Symbol symbol) {
  SymbolAnchor anchor = unpack_anchor(symbol.value);
  if (is_anchored(symbol) && anchor.kind == ANCHOR_ASSIGNED &&
      symbols->script_symbols[anchor.number].reads_overridden)
    symbol = overridden_symbol(symbols, anchor.number);
  return symbol.kind == SYMBOL_IN_SECTION ? symbol.section : 0;
}

const SymbolView *view_of_local(const Symbols *symbols, SymbolId id) {
  FileId low = 0, high = symbols->resolution->file_count;
  while (high - low > 1) {
    FileId middle = low + (high - low) / 2;
    *(symbols->views[middle].first_local <= id ? &low : &high) = middle;
  }
  return &symbols->views[low];
}

Symbol symbol_by_id(const Symbols *symbols, SymbolId id) {
  if (id < symbols->global_limit)
    return symbols->globals[id];
  const SymbolView *view = view_of_local(symbols, id);
  return own_symbol(view, id - view->first_local);
}

const char *describe_symbol(const Symbols *symbols, FileId file_id, u32 index) {
  const ElfFile *file = elf_file(symbols->resolution, file_id);
  u32 section = section_index_of(&file->symbols, index);
  if (st_type(&file->symbols.entries[index]) == STT_SECTION && section < file->section_count)
    return section_name(file, section);
  return demangle(text_of(symbol_name(&file->symbols, index)));
}

IdList sections_bounded_by(const InputSections *sections, Symbol symbol) {
  SymbolAnchor anchor = unpack_anchor(symbol.value);
  bool is_bound = symbol.kind == SYMBOL_ANCHORED &&
                  (anchor.kind == ANCHOR_OUTPUT_START || anchor.kind == ANCHOR_OUTPUT_END);
  return is_bound ? start_stop_sections_named(sections, sections->all[anchor.number].name)
                  : (IdList){0};
}
