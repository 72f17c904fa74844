// Merging .debug_names, which debug_names.h explains. This file reads the inputs, finds the names
// that are equal, orders them for the hash table and writes the index. name_entries.c translates
// the entries.
//
// The names of all inputs are numbered in link order, and each is an *occurrence*. A stable sort by
// hash brings the occurrences of one name together and leaves them in link order, so the result
// does not depend on the threads.
#include "elf/debug/debug_names.h"

#include "base/atomic.h"
#include "base/parallel.h"
#include "elf/debug/initial_length.h"
#include "elf/debug/name_entries.h"

#include <stdlib.h>

// Reading the inputs

typedef struct {
  InputIndex input;
  SectionId section;
  u64 offset; // Where the index starts in its input section, for errors.
  u32 first_occurrence;
} PlacedIndex;

typedef VEC(PlacedIndex) PlacedIndexes;

const OutputSection *debug_names_to_merge(const Link *link) {
  if (link->options->debug_names)
    EACH_OUTPUT(output, link->layout)
      if (has_file_bytes(output) && !(output->flags & SHF_ALLOC) &&
          equal(output->name, ".debug_names"))
        return output;
  return NULL;
}

static void check(const Link *link, const PlacedIndex *placed, const char *problem) {
  if (problem)
    report_error(placed->section, "%s: %s",
                 describe_place(link->sections, placed->section, placed->offset), problem);
}

typedef struct {
  const Link *link;
  const OutputSection *output;
  const u8 *contents;
  PlacedIndexes *found; // By input section. The output of `ld -r` has several indexes in one.
} IndexFinder;

// `ld -r` aligns each index to 4 bytes if its section asks for that. An initial length can start
// with zeros too, so zeros are padding only if no index starts with them.
static void skip_padding(Reader *reader, u64 offset) {
  static const u8 zeros[4] = {0};
  Reader next = *reader, padded = *reader;
  Reader index = read_block(&next, &(u32){0});
  if (!next.failed && read_fixed(&index, 4) == NAME_INDEX_VERSION)
    return;
  Bytes padding = read_part(&padded, -offset % 4);
  if (!padded.failed && memcmp(padding.data, zeros, padding.size) == 0)
    *reader = padded;
}

static void read_input_section(void *context, u32 number) {
  const IndexFinder *finder = context;
  const Layout *layout = finder->link->layout;
  SectionId id = layout->inputs.ids[finder->output->first_input + number];
  u64 size = layout->inputs.sizes[finder->output->first_input + number];
  const u8 *start = finder->contents + (layout->section_addresses[id] - finder->output->vma);
  const char *problem = NULL;
  for (Reader reader = {.rest = {start, size}}; reader.rest.size && !problem;) {
    PlacedIndex placed = {.section = id, .offset = size - reader.rest.size};
    problem = read_name_index(&reader, &placed.input.index);
    check(finder->link, &placed, problem);
    PUSH(&finder->found[number], placed);
    skip_padding(&reader, size - reader.rest.size);
  }
}

static PlacedIndexes read_indexes(const Link *link, const u8 *contents) {
  const OutputSection *output = debug_names_to_merge(link);
  u32 count = output->end_input - output->first_input;
  IndexFinder finder = {link, output, contents, NEW_ARRAY(PlacedIndexes, count)};
  parallel_for(count, read_input_section, &finder);
  stop_on_errors();
  PlacedIndexes all = {0};
  for (u32 i = 0; i < count; i++)
    EACH(placed, finder.found[i])
      PUSH(&all, *placed);
  return all;
}

static MergedLists merge_lists(const Link *link, PlacedIndexes indexes, u64 debug_info_size) {
  MergedLists lists = {0};
  EACH(placed, indexes)
    check(link, placed, merge_units(&lists, &placed->input, debug_info_size));
  stop_on_errors();
  EACH(placed, indexes)
    merge_abbreviations(&lists, &placed->input);
  append(&lists.abbreviations, "", 1);
  return lists;
}

// Listing the occurrences

typedef struct {
  const Link *link;
  PlacedIndexes indexes;
  const MergedLists *lists;
  Bytes strings; // .debug_str, up to its last NUL.
  bool lacks_hashes;

  // The arrays are indexed by occurrence.
  u32 count;
  u64 *string_offsets;
  u32 *sizes;    // The size of its entries in the output, which is 0 if all are left out.
  u32 *offsets;  // Where those go in the entry pool.
  Keyed *hashes; // Each key is a hash, and its value is the occurrence. This one gets sorted.
} Occurrences;

// The hash is DJB's, of the name with its case folded (DWARF 5, sections 6.1.1.4.5 and 7.33). Only
// an input without a hash table needs it computed. Folding other letters than ASCII's would take
// Unicode's tables, so for such a name the output does without a hash table too.
static u32 hash_name(Occurrences *all, const u8 *name) {
  u32 hash = 5381;
  for (; *name; name++) {
    hash = hash * 33 + (*name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name);
    if (*name >= 0x80)
      STORE_RELAXED(&all->lacks_hashes, true);
  }
  return hash;
}

static void list_occurrences_of(void *context, u32 number) {
  Occurrences *all = context;
  const PlacedIndex *placed = &all->indexes.items[number];
  const NameIndex *index = &placed->input.index;
  u32 at = placed->first_occurrence;
  const char *problem = measure_entries(all->lists, &placed->input, all->sizes + at);
  for (u32 name = 0; name < index->string_offsets.count && !problem; name++, at++) {
    u64 offset = all->string_offsets[at] = table_item(index->string_offsets, name);
    if (all->sizes[at] && offset >= all->strings.size)
      problem = "a name lies outside .debug_str";
    else if (all->sizes[at])
      all->hashes[at] = keyed(index->hashes.count ? table_item(index->hashes, name)
                                                  : hash_name(all, all->strings.data + offset),
                              at);
  }
  check(all->link, placed, problem);
}

static Occurrences list_occurrences(const Link *link, PlacedIndexes indexes,
                                    const MergedLists *lists, Bytes strings) {
  while (strings.size && strings.data[strings.size - 1])
    strings.size--;
  Occurrences all = {link, indexes, lists, .strings = strings};
  EACH(placed, indexes) {
    placed->first_occurrence = all.count;
    if (__builtin_add_overflow(all.count, placed->input.index.string_offsets.count, &all.count))
      fatal("--debug-names cannot merge more than %u names", UINT32_MAX);
  }
  all.string_offsets = NEW_SHARED_ARRAY(u64, all.count);
  all.sizes = NEW_SHARED_ARRAY(u32, all.count);
  all.offsets = NEW_SHARED_ARRAY(u32, all.count);
  all.hashes = NEW_SHARED_ARRAY(Keyed, all.count);
  parallel_for(indexes.count, list_occurrences_of, &all);
  stop_on_errors();
  return all;
}

// Finding the distinct names

typedef struct {
  const Occurrences *occurrences;
  Keyed *sorted; // The occurrences that have entries, with their hashes as keys.
  u32 sorted_count;
  IdList starts; // Where each group starts in `sorted`. A group is first a hash, and then a name.
} Groups;

static u32 end_of_group(const Groups *groups, u32 group) {
  return group + 1 < groups->starts.count ? groups->starts.items[group + 1] : groups->sorted_count;
}

// Strings have been merged, so equal names nearly always have one offset, and need not be read.
static int compare_names(const Occurrences *all, Keyed a, Keyed b) {
  u64 first = all->string_offsets[value_of(a)], second = all->string_offsets[value_of(b)];
  const char *strings = (const char *)all->strings.data;
  return first == second ? 0 : strcmp(strings + first, strings + second);
}

static int compare_occurrences(const void *a, const void *b, void *all) {
  int order = compare_names(all, *(const Keyed *)a, *(const Keyed *)b);
  return order ? order : compare_keyed(a, b);
}

static bool starts_hash(const void *context, u32 at) {
  const Groups *groups = context;
  return !at || key_of(groups->sorted[at - 1]) != key_of(groups->sorted[at]);
}

static bool starts_name(const void *context, u32 at) {
  const Groups *groups = context;
  return starts_hash(groups, at) ||
         compare_names(groups->occurrences, groups->sorted[at - 1], groups->sorted[at]) != 0;
}

// Different names can have one hash, as `node` and `Node` do.
static void separate_collisions(void *context, u32 begin, u32 end) {
  const Groups *groups = context;
  for (u32 group = begin; group < end; group++) {
    u32 first = groups->starts.items[group], last = end_of_group(groups, group), at = first + 1;
    while (at < last && !starts_name(groups, at))
      at++;
    if (at < last)
      qsort_r(groups->sorted + first, last - first, sizeof(Keyed), compare_occurrences,
              (void *)groups->occurrences);
  }
}

static Groups group_by_name(const Occurrences *all) {
  Groups groups = {.occurrences = all};
  for (u32 i = 0; i < all->count; i++)
    if (all->sizes[i])
      all->hashes[groups.sorted_count++] = all->hashes[i];
  groups.sorted = sort_by_key(all->hashes, groups.sorted_count, UINT32_MAX);
  groups.starts = parallel_filter(groups.sorted_count, starts_hash, &groups);
  parallel_ranges(groups.starts.count, FINE_GRAIN, separate_collisions, &groups);
  groups.starts = parallel_filter(groups.sorted_count, starts_name, &groups);
  return groups;
}

// The hash table and the table of names

typedef struct {
  const Groups *names;
  u32 offset_size, bucket_count;
  Keyed *order; // The names in the order of the output. A key is a bucket, and its value a group.
  u64 *series;  // Parallel to `order`: the size of the name's series, and later its offset.

  u32 *buckets, *hashes;
  u8 *string_offsets, *entry_offsets, *entry_pool;
  u64 pool_size;
} NameTable;

static Keyed first_occurrence_of(const Groups *names, u32 group) {
  return names->sorted[names->starts.items[group]];
}

static void choose_buckets(void *context, u32 begin, u32 end) {
  const NameTable *table = context;
  for (u32 group = begin; group < end; group++)
    table->order[group] =
        keyed(key_of(first_occurrence_of(table->names, group)) % table->bucket_count, group);
}

// Gives each occurrence of a name its offset, from `offset` on. Returns the end of the series.
static u64 place_series(const Groups *names, u32 group, u64 offset) {
  const Occurrences *all = names->occurrences;
  for (u32 at = names->starts.items[group], end = end_of_group(names, group); at < end; at++) {
    all->offsets[value_of(names->sorted[at])] = offset;
    offset += all->sizes[value_of(names->sorted[at])];
  }
  return offset + 1;
}

static void measure_names(void *context, u32 begin, u32 end) {
  const NameTable *table = context;
  for (u32 i = begin; i < end; i++)
    table->series[i] = place_series(table->names, value_of(table->order[i]), 0);
}

// A bucket holds the position of its first name, counted from 1.
static void write_names(void *context, u32 begin, u32 end) {
  const NameTable *table = context;
  const u64 *string_offsets = table->names->occurrences->string_offsets;
  u64 size = table->offset_size;
  for (u32 i = begin; i < end; i++) {
    u32 bucket = key_of(table->order[i]), group = value_of(table->order[i]);
    Keyed first = first_occurrence_of(table->names, group);
    if (!i || key_of(table->order[i - 1]) != bucket)
      table->buckets[bucket] = i + 1;
    table->hashes[i] = key_of(first);
    memcpy(table->string_offsets + i * size, &string_offsets[value_of(first)], size);
    memcpy(table->entry_offsets + i * size, &table->series[i], size);
    place_series(table->names, group, table->series[i]);
  }
}

static void write_entries_of(void *context, u32 number) {
  const NameTable *table = context;
  const Occurrences *all = table->names->occurrences;
  const PlacedIndex *placed = &all->indexes.items[number];
  check(all->link, placed,
        write_entries(all->lists, &placed->input, all->offsets + placed->first_occurrence,
                      table->entry_pool));
}

static NameTable make_name_table(const Groups *names, u32 offset_size) {
  enum { NAMES_PER_BUCKET = 4 };
  u32 count = names->starts.count;
  NameTable table = {names, offset_size, .bucket_count = divide_up(count, NAMES_PER_BUCKET),
                     .order = NEW_SHARED_ARRAY(Keyed, count),
                     .series = NEW_SHARED_ARRAY(u64, count)};
  parallel_ranges(count, FINE_GRAIN, choose_buckets, &table);
  table.order = sort_by_key(table.order, count, table.bucket_count);
  parallel_ranges(count, FINE_GRAIN, measure_names, &table);
  table.pool_size = prefix_sum(table.series, count, 0);
  if (table.pool_size > UINT32_MAX)
    fatal("--debug-names cannot merge more than 4 GiB of entries");

  table.buckets = NEW_SHARED_ARRAY(u32, table.bucket_count);
  table.hashes = NEW_SHARED_ARRAY(u32, count);
  table.string_offsets = allocate_for_threads((u64)count * offset_size);
  table.entry_offsets = allocate_for_threads((u64)count * offset_size);
  table.entry_pool = allocate_for_threads(table.pool_size);
  parallel_ranges(count, FINE_GRAIN, write_names, &table);
  parallel_for(names->occurrences->indexes.count, write_entries_of, &table);
  stop_on_errors();
  return table;
}

// Putting the index together

// The output can claim a producer's conventions only if every input follows them.
static Bytes common_augmentation(PlacedIndexes indexes) {
  Bytes first = indexes.items[0].input.index.augmentation;
  EACH(placed, indexes) {
    Bytes own = placed->input.index.augmentation;
    if (own.size != first.size || memcmp(own.data, first.data, own.size) != 0)
      return (Bytes){first.data, 0};
  }
  return first;
}

// Returns the header after the initial length, and the lists of units.
static Bytes make_header(const NameTable *table) {
  const Occurrences *all = table->names->occurrences;
  const MergedLists *lists = all->lists;
  Bytes augmentation = common_augmentation(all->indexes);
  u32 words[] = {NAME_INDEX_VERSION,
                 lists->units[UNIT_COMPILATION].count,
                 lists->units[UNIT_LOCAL_TYPE].count,
                 lists->units[UNIT_FOREIGN_TYPE].count,
                 all->lacks_hashes ? 0 : table->bucket_count,
                 table->names->starts.count,
                 lists->abbreviations.count,
                 augmentation.size};
  Buffer out = {0};
  append(&out, words, sizeof words);
  append(&out, augmentation.data, augmentation.size);
  for (UnitKind kind = 0; kind < UNIT_KIND_COUNT; kind++)
    EACH(unit, lists->units[kind])
      append(&out, unit, kind == UNIT_FOREIGN_TYPE ? 8 : table->offset_size);
  return bytes_in(out);
}

static Bytes make_initial_length(u64 size, u32 offset_size) {
  enum { FIRST_RESERVED = 0xfffffff0 };
  Buffer out = {0};
  if (offset_size == 8)
    append(&out, &(u32){DWARF64_ESCAPE}, 4);
  else if (size >= FIRST_RESERVED)
    fatal("the merged .debug_names would be larger than 4 GiB; recompile with -gdwarf64");
  append(&out, &size, offset_size);
  return bytes_in(out);
}

static Bytes assemble_index(const NameTable *table) {
  const Occurrences *all = table->names->occurrences;
  u64 count = table->names->starts.count;
  ByteList chunks = {0};
  PUSH(&chunks, (Bytes){0});
  PUSH(&chunks, make_header(table));
  if (!all->lacks_hashes) {
    PUSH(&chunks, (Bytes){(const u8 *)table->buckets, table->bucket_count * sizeof(u32)});
    PUSH(&chunks, (Bytes){(const u8 *)table->hashes, count * sizeof(u32)});
  }
  PUSH(&chunks, (Bytes){table->string_offsets, count * table->offset_size});
  PUSH(&chunks, (Bytes){table->entry_offsets, count * table->offset_size});
  PUSH(&chunks, bytes_in(all->lists->abbreviations));
  PUSH(&chunks, (Bytes){table->entry_pool, table->pool_size});
  chunks.items[0] = make_initial_length(total_size(chunks), table->offset_size);
  u8 *out = allocate_for_threads(total_size(chunks));
  join_chunks(chunks, out);
  return (Bytes){out, total_size(chunks)};
}

void merge_debug_names(ImageSections *sections, const Link *link) {
  ImageSection *section = &sections->all.items[debug_names_to_merge(link)->shndx];
  PlacedIndexes indexes = read_indexes(link, contents_of(section).data);
  if (!indexes.count)
    return;
  u32 offset_size = 4;
  EACH(placed, indexes)
    offset_size = max(offset_size, placed->input.index.offset_size);
  MergedLists lists =
      merge_lists(link, indexes, contents_of(find_image_section(sections, ".debug_info")).size);
  Occurrences occurrences = list_occurrences(
      link, indexes, &lists, contents_of(find_image_section(sections, ".debug_str")));
  Groups names = group_by_name(&occurrences);
  NameTable table = make_name_table(&names, offset_size);
  replace_contents(sections, section, assemble_index(&table));
}
