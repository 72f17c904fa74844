// The ELF side of the lazy symbol index: how a file is parsed, and how each of its global symbols
// gets a key and a rank.
#include "elf/symbols/read_symbols.h"

#include "base/atomic.h"
#include "base/parallel.h"
#include "elf/input/binary_and_just_symbols.h"
#include "elf/symbols/versions.h"

// Objects and IR

// STB_GNU_UNIQUE marks the static data of templates and inline functions, which many files define.
// In the internal file, STB_WEAK stands for PROVIDE: see linker_defined.h.
static SymbolRank rank_in_object(const ElfFile *file, const ElfSym *symbol) {
  bool is_weak = st_bind(symbol) == STB_WEAK;
  if (symbol->st_shndx == SHN_UNDEF) {
    if (is_weak)
      return RANK_WEAK_UNDEFINED;
    return st_visibility(symbol) == STV_DEFAULT ? RANK_UNDEFINED : RANK_HIDDEN_UNDEFINED;
  }
  if (file->base.kind == FILE_INTERNAL)
    return is_weak ? RANK_PROVIDED : RANK_ASSIGNED;
  if (is_common(symbol))
    return RANK_COMMON;
  return is_weak || st_bind(symbol) == STB_GNU_UNIQUE ? RANK_WEAK : RANK_DEFINED;
}

// Returns NULL, or what is wrong with the symbol.
static const char *check_symbol(const ElfFile *file, u32 global) {
  const SymbolTable *table = &file->symbols;
  u32 index = table->first_global + global;
  const ElfSym *symbol = &table->entries[index];
  if (symbol->st_name >= table->names.size)
    return format("the name of symbol %u lies outside the string table", index);
  if (st_bind(symbol) == STB_LOCAL)
    return format("the local symbol %s is among the global ones", symbol_name(table, index));
  if (symbol->st_shndx == SHN_UNDEF || symbol->st_shndx == SHN_ABS)
    return NULL;
  if (is_common(symbol)) {
    if (symbol->st_value > 1 << 30 || symbol->st_size >= INPUT_SIZE_LIMIT)
      return format("the common symbol %s is too large", symbol_name(table, index));
    return NULL;
  }
  u32 section = section_index_of(table, index);
  if (!section || section >= file->section_count)
    return format("the section of symbol %s does not exist", symbol_name(table, index));
  return NULL;
}

// This and read_shared_symbol set the symbol's rank, and return its key.
static Text read_object_symbol(ElfFile *file, u32 global) {
  u32 index = file->symbols.first_global + global;
  if (file->base.problem)
    return text_of("");
  SymbolRank rank = rank_in_object(file, &file->symbols.entries[index]);
  const char *name = symbol_name(&file->symbols, index);
  Text key = {name, strchrnul(name, '@') - name};
  file->base.ranks[global] = rank;
  if (rank == RANK_COMMON)
    STORE_RELAXED(&file->base.has_commons, true);
  if (LIKELY(!name[key.size]))
    return key;
  file->base.ranks[global] |= HAS_VERSION;
  STORE_RELAXED(&file->has_versions, true);
  return name_key(name);
}

// Shared libraries

static Text read_shared_reference(ElfFile *file, u32 global, Text name, const char *version) {
  bool is_weak = st_bind(global_at(&file->base, global)) == STB_WEAK;
  file->base.ranks[global] = is_weak ? RANK_SHARED_WEAK_UNDEFINED : RANK_SHARED_UNDEFINED;
  if (!version)
    return name;
  file->base.ranks[global] |= HAS_VERSION;
  STORE_RELAXED(&file->has_versions, true);
  return add_version(name, version);
}

// A library keeps its versions in .gnu.version, so they are joined to the names here. A definition
// that the library does not export keeps RANK_NONE.
static Text read_shared_symbol(ElfFile *file, u32 global) {
  u32 index = file->symbols.first_global + global;
  const ElfSym *symbol = &file->symbols.entries[index];
  u32 versym = file->shared->versym ? file->shared->versym[index].value : VER_NDX_GLOBAL;
  Text name = text_of(symbol_name(&file->symbols, index));
  if (symbol->st_shndx == SHN_UNDEF)
    return read_shared_reference(file, global, name, shared_version_of(file, index));
  if (versym == VER_NDX_LOCAL || st_bind(symbol) == STB_LOCAL ||
      st_visibility(symbol) == STV_HIDDEN || st_visibility(symbol) == STV_INTERNAL)
    return name;
  file->base.ranks[global] = RANK_SHARED;
  if (!(versym & VERSYM_HIDDEN))
    return name;
  const char *old_version = shared_version_of(file, index);
  return add_version(name, old_version ? old_version : "");
}

// Whole files

// A signature is nearly always one of the file's global names, and then needs no hashing.
static NameId comdat_key_of(Interner *interner, const ElfFile *file, const SectionGroup *group) {
  u32 first_global = file->symbols.first_global;
  if (group->signature && group->signature >= first_global)
    return file->base.names[group->signature - first_global];
  return intern(interner, text_of(signature_of(file, group)));
}

typedef struct {
  ElfFile *file;
  Interner *interner;
  u32 unchecked; // The number of globals from the first faulty one on.
} SymbolReader;

// A file with several faults gets the message for the first, whichever thread finds it.
static void check_range(void *context, u32 begin, u32 end) {
  SymbolReader *reader = context;
  while (begin < end && !check_symbol(reader->file, begin))
    begin++;
  if (begin < end)
    ATOMIC_MAX(&reader->unchecked, reader->file->base.global_count - begin);
}

static void read_range(void *context, u32 begin, u32 end) {
  const SymbolReader *reader = context;
  ElfFile *file = reader->file;
  for (u32 size; (size = min(end - begin, INTERN_CHUNK)); begin += size) {
    Text keys[INTERN_CHUNK];
    for (u32 i = 0; i < size; i++)
      keys[i] =
          file->shared ? read_shared_symbol(file, begin + i) : read_object_symbol(file, begin + i);
    intern_chunk(reader->interner, keys, size, file->base.names + begin);
  }
}

static void read_comdat_keys(void *context, u32 begin, u32 end) {
  const SymbolReader *reader = context;
  const ElfFile *file = reader->file;
  for (u32 i = begin; i < end; i++)
    if (file->groups.items[i].is_comdat)
      file->base.comdat_keys[i] = comdat_key_of(reader->interner, file, &file->groups.items[i]);
}

void read_elf_symbols(InputFile *input, Interner *interner) {
  ElfFile *file = (ElfFile *)input;
  u32 count = input->global_count = file->symbols.count - file->symbols.first_global;
  input->names = NEW_ARRAY(NameId, count);
  input->ranks = NEW_ARRAY(u8, count);
  SymbolReader reader = {file, .interner = interner};
  if (!file->shared)
    parallel_ranges(count, 4 * FINE_GRAIN, check_range, &reader);
  if (reader.unchecked)
    input->problem = check_symbol(file, count - reader.unchecked);
  parallel_ranges(count, FINE_GRAIN, read_range, &reader);
  input->group_count = file->groups.count;
  input->comdat_keys = NEW_ARRAY(NameId, file->groups.count);
  parallel_ranges(file->groups.count, FINE_GRAIN, read_comdat_keys, &reader);
  input->is_damaged_object = input->problem && (!input->origin.bytes.data ||
                                                bytes_start_with(input->origin.bytes, ELFMAG));
}

static u32 take_keys(Bytes *names, u32 most, Text *keys) {
  const char *name = (const char *)names->data, *end = name + names->size;
  u32 count = 0;
  for (; count < most && name < end; count++) {
    keys[count] = name_key(name);
    name += (name[keys[count].size] ? strlen(name) : keys[count].size) + 1;
  }
  *names = (Bytes){(const u8 *)name, end - name};
  return count;
}

static InputFile *parse_source(const void *format, u32 source, Origin origin, const char *problem) {
  const Inputs *inputs = format;
  const SourceOptions *how = &inputs->source_options.items[source];
  if (problem) {
    ElfFile *unreadable = NEW(ElfFile);
    unreadable->base = (InputFile){.origin = origin, .problem = problem};
    return &unreadable->base;
  }
  if (how->treatment == TAKE_AS_BINARY)
    return &wrap_binary(origin)->base;
  if (how->treatment == TAKE_JUST_SYMBOLS)
    return &take_just_symbols(origin, &inputs->rules)->base;
  ElfFile *file = parse_file(origin, &inputs->rules);
  if (file->shared)
    file->base.library_name = file->shared->soname ? file->shared->soname : how->given_name;
  return &file->base;
}

LazyIndex *index_inputs(const Inputs *inputs, ElfFile *internal, const ElfOptions *options) {
  FileReader reader = {.format = inputs,
                       .parse = parse_source,
                       .read_symbols = read_elf_symbols,
                       .take_keys = take_keys};
  return make_lazy_index(&inputs->list, reader, &internal->base, options->wrap.list,
                         &options->common.lto);
}
