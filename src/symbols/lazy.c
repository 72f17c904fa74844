// Builds the lazy symbol index, in four parallel steps: open the archives, list their members and
// lazy symbols, prefetch the members that will probably be needed, and check that each archive's
// own symbol index could be trusted.
#include "symbols/lazy.h"

#include "base/atomic.h"
#include "base/diagnostics.h"
#include "base/parallel.h"
#include "base/worklist.h"

// Reading files

static const char *open_lazy_file(const LazyIndex *lazy, const LazyFile *file, Origin *origin) {
  const InputSource *source = source_at(lazy, file->source);
  *origin = (Origin){.path = source->path, .bytes = source->bytes, .disk_path = source->path};
  return source->kind == SOURCE_ARCHIVE
             ? open_member(&lazy->sources[file->source].archive, file->member, origin)
             : NULL;
}

Origin origin_of_lazy_file(const LazyIndex *lazy, u32 number) {
  Origin origin;
  open_lazy_file(lazy, &lazy->files[number], &origin);
  return origin;
}

static InputFile *parse_lazy_file(const LazyIndex *lazy, const LazyFile *file) {
  Origin origin;
  const char *problem = open_lazy_file(lazy, file, &origin);
  return lazy->reader.parse(lazy->reader.format, file->source, origin, problem);
}

void read_file_symbols(LazyIndex *lazy, InputFile *file) {
  lazy->reader.read_symbols(file, lazy->interner);
  apply_wraps(&lazy->wraps, file);
}

const InputFile *read_lazy_file(LazyIndex *lazy, u32 number) {
  LazyFile *entry = &lazy->files[number];
  if (!entry->file) {
    InputFile *file = parse_lazy_file(lazy, entry);
    read_file_symbols(lazy, file);
    entry->file = file;
  }
  return entry->file;
}

NameId find_name(const LazyIndex *lazy, const char *name) {
  Text key;
  lazy->reader.take_keys(&(Bytes){(const u8 *)name, strlen(name) + 1}, 1, &key);
  return find_interned(lazy->interner, key);
}

// Listing the files of each source

// The sources that the index is taking in.
typedef struct {
  LazyIndex *lazy;
  u32 first;
  OffsetList *members; // Indexed by source. A source that is not an archive has one, at offset 0.
} NewSources;

// A symbol index lists the names of one member together. So the members can be listed from the
// index, without touching their pages.
static void list_indexed_members(const ArchiveIndex *index, OffsetList *members) {
  for (u32 i = 0; i < index->count; i++)
    if (i == 0 || indexed_member(index, i) != members->items[members->count - 1])
      PUSH(members, indexed_member(index, i));
}

// An `ar` that has no plugin for some bitcode leaves that member out of the index. Looking for such
// members means touching them all, so it is done only where the link shows some sign of bitcode.
static bool omits_bitcode(const LazyIndex *lazy, const Archive *archive, OffsetList indexed) {
  OffsetList all = {0};
  if ((!lazy->expects_bitcode && indexed.count && indexed.items[0] == archive->first_member) ||
      list_members(archive, &all))
    return false;
  u32 next = 0;
  EACH(member, all) {
    Origin origin;
    if (next < indexed.count && indexed.items[next] == *member)
      next++;
    else if (!open_member(archive, *member, &origin) && is_llvm_bitcode(origin.bytes))
      return true;
  }
  return false;
}

static void open_source(void *context, u32 index) {
  const NewSources *new = context;
  u32 number = new->first + index;
  const InputSource *input = source_at(new->lazy, number);
  LazySource *source = &new->lazy->sources[number];
  OffsetList *members = &new->members[number];
  *members = (OffsetList){0};
  if (input->kind != SOURCE_ARCHIVE) {
    PUSH(members, 0);
    return;
  }
  const char *problem = open_archive(&source->archive, input->path, input->bytes);
  source->trusts_index =
      source->archive.has_index && !input->ever_whole_archive && !source->index_is_incomplete;
  if (source->trusts_index) {
    list_indexed_members(&source->archive.index, members);
    source->trusts_index = !omits_bitcode(new->lazy, &source->archive, *members);
  }
  if (!source->trusts_index && !problem) {
    *members = (OffsetList){0};
    problem = list_members(&source->archive, members);
  }
  if (problem)
    report_error(number, "%s: %s", input->path, problem);
}

static NewSources open_new_sources(LazyIndex *lazy) {
  u32 count = lazy->inputs->sources.count;
  NewSources new = {lazy, lazy->source_count, NEW_ARRAY(OffsetList, count)};
  lazy->sources = ENLARGE(lazy->sources, lazy->source_count, count);
  lazy->source_count = count;
  parallel_for(count - new.first, open_source, &new);
  return new;
}

static void list_lazy_files(const NewSources *new) {
  LazyIndex *lazy = new->lazy;
  const LazySource *last = new->first ? &lazy->sources[new->first - 1] : &(LazySource){0};
  u32 known = lazy->file_count = last->first_file + last->file_count;
  for (u32 i = new->first; i < lazy->source_count; i++) {
    lazy->sources[i].first_file = lazy->file_count;
    lazy->sources[i].file_count = new->members[i].count;
    lazy->file_count += new->members[i].count;
  }
  lazy->files = ENLARGE(lazy->files, known, lazy->file_count);
  LazyFile *next = lazy->files + known;
  for (u32 i = new->first; i < lazy->source_count; i++)
    EACH(member, new->members[i])
      *next++ = (LazyFile){.source = i, .member = *member};
}

static void read_unless_indexed(void *context, u32 number) {
  LazyIndex *lazy = context;
  if (!lazy->sources[lazy->files[number].source].trusts_index)
    read_lazy_file(lazy, number);
}

// Listing the lazy symbols

// Lists the definitions in a source's files, or only counts them if `symbols` is NULL.
static u32 list_from_files(const LazyIndex *lazy, const LazySource *source, LazySymbol *symbols) {
  u32 count = 0;
  for (u32 n = source->first_file; n < source->first_file + source->file_count; n++) {
    const InputFile *file = lazy->files[n].file;
    // Without a symbol index, nothing shows that the link can do without a damaged object.
    if (!symbols && file->is_damaged_object)
      report_error(n, "%s: %s", file_name(file), file->problem);
    for (u32 i = 0; i < file->global_count; i++) {
      if (rank_of(file, i) < RANK_SHARED)
        continue;
      if (symbols)
        symbols[count] = (LazySymbol){.name = file->names[i], .file = n};
      count++;
    }
  }
  return count;
}

static void list_from_index(LazyIndex *lazy, const LazySource *source, LazySymbol *symbols) {
  const ArchiveIndex *index = &source->archive.index;
  Bytes rest = index->names;
  while (rest.size && rest.data[rest.size - 1] != '\0')
    rest.size--;
  u32 file = source->first_file;
  for (u32 begin = 0; begin < index->count; begin += INTERN_CHUNK) {
    Text keys[INTERN_CHUNK];
    NameId names[INTERN_CHUNK];
    u32 size = min(index->count - begin, INTERN_CHUNK);
    if (lazy->reader.take_keys(&rest, size, keys) < size) {
      report_error(file, "%s: the archive's symbol index is cut short", source->archive.path);
      return;
    }
    intern_chunk(lazy->interner, keys, size, names);
    for (u32 i = 0; i < size; i++) {
      file += indexed_member(index, begin + i) != lazy->files[file].member;
      symbols[begin + i] = (LazySymbol){.name = names[i], .file = file};
    }
  }
}

static void count_symbols(void *context, u32 number) {
  LazyIndex *lazy = context;
  LazySource *source = &lazy->sources[number];
  if (source->trusts_index)
    source->symbol_count = source->archive.index.count;
  else if (source_at(lazy, number)->ever_lazy)
    source->symbol_count = list_from_files(lazy, source, NULL);
}

static void fill_symbols(void *context, u32 number) {
  LazyIndex *lazy = context;
  const LazySource *source = &lazy->sources[number];
  if (source->trusts_index)
    list_from_index(lazy, source, lazy->symbols + source->first_symbol);
  else if (source->symbol_count)
    list_from_files(lazy, source, lazy->symbols + source->first_symbol);
}

static void chain_symbols(void *context, u32 begin, u32 end) {
  LazyIndex *lazy = context;
  for (u32 i = begin; i < end; i++)
    prefetch(&lazy->first_symbols[lazy->symbols[i].name]);
  for (u32 i = max(begin, 1); i < end; i++) {
    LazySymbol *symbol = &lazy->symbols[i];
    symbol->next = __atomic_exchange_n(&lazy->first_symbols[symbol->name], i, __ATOMIC_RELAXED);
  }
}

static void list_lazy_symbols(LazyIndex *lazy) {
  parallel_for(lazy->source_count, count_symbols, lazy);
  lazy->symbol_limit = 1;
  for (u32 i = 0; i < lazy->source_count; i++) {
    lazy->sources[i].first_symbol = lazy->symbol_limit;
    lazy->symbol_limit += lazy->sources[i].symbol_count;
  }
  lazy->symbols = NEW_SHARED_ARRAY(LazySymbol, lazy->symbol_limit);
  parallel_for(lazy->source_count, fill_symbols, lazy);
  lazy->name_limit = interned_limit(lazy->interner);
  lazy->first_symbols = NEW_ARRAY(u32, lazy->name_limit);
  parallel_ranges(lazy->symbol_limit, FINE_GRAIN, chain_symbols, lazy);
}

// Prefetching
//
// Starting from the files that are sure to be linked, each undefined symbol leads to the first lazy
// file that defines it, and that file is read. A wrong guess costs only time: a file that is read
// need not be linked, and one that was missed is read when it is extracted.

typedef struct {
  LazyIndex *lazy;
  bool *is_followed; // Indexed by name.
} Prefetch;

static void follow_references(const Prefetch *state, const InputFile *file, IdList *found) {
  LazyIndex *lazy = state->lazy;
  for (u32 i = 0; i < file->global_count; i++) {
    NameId name = file->names[i];
    if ((rank_of(file, i) != RANK_UNDEFINED && rank_of(file, i) != RANK_HIDDEN_UNDEFINED) ||
        !first_lazy_symbol(lazy, name) || !set_once(&state->is_followed[name]))
      continue;
    u32 definer = lazy->symbols[earliest_lazy_symbol(lazy, name)].file;
    if (set_once(&lazy->files[definer].is_prefetched))
      PUSH(found, definer);
  }
}

static void prefetch_files(void *context, const u32 *numbers, u32 count, IdList *found) {
  const Prefetch *state = context;
  for (u32 i = 0; i < count; i++)
    follow_references(state, read_lazy_file(state->lazy, numbers[i]), found);
}

static void prefetch_likely_files(LazyIndex *lazy) {
  Prefetch state = {lazy, NEW_ARRAY(bool, lazy->name_limit)};
  IdList seeds = {0};
  for (u32 i = 0; i < lazy->file_count; i++) {
    const InputSource *source = source_at(lazy, lazy->files[i].source);
    if ((source->kind == SOURCE_OBJECT && !source->ever_lazy) || source->ever_whole_archive) {
      lazy->files[i].is_prefetched = true;
      PUSH(&seeds, i);
    }
  }
  follow_references(&state, lazy->internal, &seeds);
  parallel_traverse(seeds, 1, prefetch_files, &state);
}

// Symbol indexes that omit symbols of GCC's IR

static bool has_gcc_ir(const LazyIndex *lazy) {
  for (u32 i = 0; i < lazy->file_count; i++) {
    const InputFile *file = lazy->files[i].file;
    if (file && file->ir && file->ir->compiler == COMPILER_GCC)
      return true;
  }
  return false;
}

// No symbol index lists what top-level assembly in GCC's IR defines.
static void look_for_assembly(void *context, u32 number) {
  LazyIndex *lazy = context;
  LazySource *source = &lazy->sources[number];
  OffsetList members = {0};
  if (!source->trusts_index || list_members(&source->archive, &members))
    return;
  EACH(member, members) {
    const InputFile *file = parse_lazy_file(lazy, &(LazyFile){.source = number, .member = *member});
    source->index_is_incomplete |= file->ir && has_opaque_assembly(file->ir);
  }
}

// Returns whether an index that has been trusted is incomplete. An `ar` that has no plugin takes
// a *slim* object, which has GCC's IR and no machine code, for an ordinary one, and lists only its
// marker symbol.
static bool find_incomplete_indexes(LazyIndex *lazy) {
  NameId marker = find_name(lazy, "__gnu_lto_slim");
  for (u32 at = first_lazy_symbol(lazy, marker); at; at = lazy->symbols[at].next)
    lazy->sources[lazy->files[lazy->symbols[at].file].source].index_is_incomplete = true;
  if (has_gcc_ir(lazy))
    parallel_for(lazy->source_count, look_for_assembly, lazy);
  bool found = false;
  for (u32 i = 0; i < lazy->source_count; i++)
    found |= lazy->sources[i].trusts_index && lazy->sources[i].index_is_incomplete;
  return found;
}

// The whole

// If some symbol index turns out to be incomplete, this starts again, once, without trusting it.
static void index_new_sources(NewSources *new) {
  LazyIndex *lazy = new->lazy;
  for (bool is_retry = false;; is_retry = true) {
    list_lazy_files(new);
    parallel_for(lazy->file_count, read_unless_indexed, lazy);
    list_lazy_symbols(lazy);
    prefetch_likely_files(lazy);
    if (!find_incomplete_indexes(lazy) || is_retry)
      return;
    parallel_for(lazy->source_count - new->first, open_source, new);
  }
}

void update_lazy_index(LazyIndex *lazy) {
  NewSources new = open_new_sources(lazy);
  index_new_sources(&new);
}

// The guess only saves the interner from growing.
static u64 guess_name_count(const LazyIndex *lazy) {
  enum { BYTES_PER_NAME = 2048, NAMES_PER_LIBRARY = 2000 };
  u64 count = 0;
  for (u32 i = 0; i < lazy->source_count; i++) {
    const Archive *archive = &lazy->sources[i].archive;
    if (source_at(lazy, i)->kind == SOURCE_SHARED)
      count += NAMES_PER_LIBRARY + source_at(lazy, i)->bytes.size / BYTES_PER_NAME;
    else if (archive->has_index)
      count += archive->index.count;
    else
      count += source_at(lazy, i)->bytes.size / BYTES_PER_NAME;
  }
  return count;
}

static bool expects_bitcode(const InputList *inputs, const LtoOptions *lto) {
  bool is_expected = lto->plugins[COMPILER_LLVM] || lto->plugin_opt[COMPILER_LLVM].count;
  EACH(source, inputs->sources)
    is_expected |= source->is_bitcode;
  return is_expected;
}

LazyIndex *make_lazy_index(const InputList *inputs, FileReader reader, InputFile *internal,
                           StringList wrap, const LtoOptions *lto) {
  LazyIndex *lazy = NEW(LazyIndex);
  *lazy = (LazyIndex){.inputs = inputs,
                      .reader = reader,
                      .expects_bitcode = expects_bitcode(inputs, lto),
                      .internal = internal};
  NewSources new = open_new_sources(lazy);
  lazy->interner = new_interner(guess_name_count(lazy));
  lazy->wraps = make_wraps(lazy->interner, wrap);
  // --wrap is not applied here, because the format applied it when it made the internal file.
  reader.read_symbols(internal, lazy->interner);
  index_new_sources(&new);
  return lazy;
}
