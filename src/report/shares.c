// Shares: first cutting the extents into shares, then adding them up by object and by archive.
#include "report/shares.h"

#include "base/parallel.h"

#include <stdlib.h>

// An extent, and where it came from.
typedef struct {
  Extent extent;
  u32 breakdown, position;
} ListedExtent;

// Some bytes that one file has in one extent.
typedef struct {
  u32 extent; // An index into Cutter.extents.
  u64 size;
  const char *name;        // The symbol's demangled name, or NULL if the bytes have no symbol.
  const InputFile *source; // The IR file to attribute them to, or NULL for the object itself.
} Share;

typedef VEC(Share) Shares;

typedef struct {
  const LinkSummary *summary;
  const IrIndex *index;
  VEC(ListedExtent) extents; // Those of all the breakdowns.
  IdList *section_extents;   // Indexed by section.
  Shares *shares;            // Indexed by FileId.
} Cutter;

// Cutting the extents into shares

// Returns how much of a range of the extent's section is in the extent.
static u64 size_in_extent(const Cutter *cutter, u32 number, u64 offset, u64 size) {
  const Extent *extent = &cutter->extents.items[number].extent;
  u64 start = max(offset, extent->offset), end = min(offset + size, extent->offset + extent->size);
  return end - min(start, end);
}

// Sorts pointers to one file's symbols by address. Of the symbols at one address, the first gets
// the bytes: that is the largest, and a global rather than a local alias.
static int compare_symbols(const void *left, const void *right) {
  const ReportSymbol *a = *(const ReportSymbol *const *)left,
                     *b = *(const ReportSymbol *const *)right;
  u64 first[] = {a->contribution, a->offset, ~a->size, a->is_local},
      second[] = {b->contribution, b->offset, ~b->size, b->is_local};
  for (u32 i = 0; i < COUNT_OF(first); i++)
    if (first[i] != second[i])
      return first[i] < second[i] ? -1 : 1;
  return (a > b) - (a < b);
}

// Fills in a share's name and source. A symbol that LTO compiled gets those that it had in the IR.
// An object that was made from a single IR file already has that file's name.
static Share name_share(const IrIndex *index, const LinkedFile *linked,
                        const ReportSymbol *symbol) {
  Text name = text_of(symbol->name);
  if (!linked->is_compiled)
    return (Share){.name = demangle(name)};
  const IrDefinition *definition =
      only_match(index, match_compiled_symbol(index, linked->file, symbol->name, symbol->is_local));
  if (!definition)
    return (Share){.name = demangle(text_of(original_name(name)))};
  bool has_source_name = linked->file->is_from_ir || is_thin_module(index, definition->file);
  return (Share){.name = demangle(definition->name),
                 .source = has_source_name ? NULL : definition->file};
}

static void add_symbol_shares(void *context, FileId id) {
  Cutter *cutter = context;
  const ReportFile *file = &cutter->summary->files[id];
  const LinkedFile *linked = &cutter->summary->resolution->files[id];
  const ReportSymbol **sorted = NEW_ARRAY(const ReportSymbol *, file->symbols.count);
  for (u32 i = 0; i < file->symbols.count; i++)
    sorted[i] = &file->symbols.items[i];
  qsort(sorted, file->symbols.count, sizeof(const ReportSymbol *), compare_symbols);

  u64 taken = 0; // The offset in the current contribution at which the last share ended.
  for (u32 i = 0; i < file->symbols.count; i++) {
    const ReportSymbol *symbol = sorted[i];
    const ReportContribution *contribution = &file->contributions.items[symbol->contribution];
    if (i && sorted[i - 1]->contribution != symbol->contribution)
      taken = 0;
    u64 limit = contribution->size, offset = min(symbol->offset, limit);
    u64 start = max(taken, offset), end = min(offset + min(symbol->size, limit), limit);
    if (end <= start)
      continue;
    EACH(extent, cutter->section_extents[contribution->section]) {
      u64 size = size_in_extent(cutter, *extent, contribution->offset + start, end - start);
      if (!size)
        continue;
      Share share = name_share(cutter->index, linked, symbol);
      share.extent = *extent;
      share.size = size;
      PUSH(&cutter->shares[id], share);
    }
    taken = end;
  }
}

// Adds a share for what a file has in each extent besides its symbols. `left` is scratch space,
// indexed by extent, which is all zero before and after.
static void add_unnamed_shares(Cutter *cutter, FileId id, u64 *left) {
  IdList extents = {0};
  EACH(contribution, cutter->summary->files[id].contributions)
    EACH(extent, cutter->section_extents[contribution->section]) {
      if (!left[*extent])
        PUSH(&extents, *extent);
      left[*extent] += size_in_extent(cutter, *extent, contribution->offset, contribution->size);
    }
  EACH(share, cutter->shares[id])
    left[share->extent] -= share->size;
  EACH(extent, extents) {
    if (left[*extent])
      PUSH(&cutter->shares[id], (Share){.extent = *extent, .size = left[*extent]});
    left[*extent] = 0;
  }
}

// Gives the linker the bytes that no file contributed: synthetic sections, padding, headers, and
// room that a script reserves.
static void add_linker_shares(Cutter *cutter) {
  u64 *contributed = NEW_ARRAY(u64, cutter->extents.count);
  for (FileId id = 0; id < cutter->summary->resolution->file_count; id++)
    EACH(share, cutter->shares[id])
      contributed[share->extent] += share->size;
  for (u32 i = 0; i < cutter->extents.count; i++) {
    u64 size = cutter->extents.items[i].extent.size;
    if (size > contributed[i])
      PUSH(&cutter->shares[INTERNAL_FILE], (Share){.extent = i, .size = size - contributed[i]});
  }
}

static void list_extents(Cutter *cutter, const Breakdown *breakdown, u32 number) {
  EACH(extent, breakdown->extents) {
    if (extent->size && extent->section != NO_SECTION)
      PUSH(&cutter->section_extents[extent->section], cutter->extents.count);
    PUSH(&cutter->extents, (ListedExtent){*extent, number, extent - breakdown->extents.items});
  }
}

static Cutter cut_into_shares(const LinkSummary *summary, const IrIndex *index,
                              const Breakdown *breakdowns, u32 count) {
  u32 file_count = summary->resolution->file_count;
  Cutter cutter = {.summary = summary,
                   .index = index,
                   .section_extents = NEW_ARRAY(IdList, summary->sections.count),
                   .shares = NEW_ARRAY(Shares, file_count)};
  for (u32 i = 0; i < count; i++)
    list_extents(&cutter, &breakdowns[i], i);
  parallel_for(file_count, add_symbol_shares, &cutter);
  u64 *scratch = NEW_ARRAY(u64, cutter.extents.count);
  for (FileId id = 0; id < file_count; id++)
    add_unnamed_shares(&cutter, id, scratch);
  add_linker_shares(&cutter);
  return cutter;
}

// Adding up the shares of each object and archive

typedef struct {
  const char *name;
  u64 size;
  u32 archive; // For an object, the index of its archive.
} SizeTotal;

typedef struct {
  VEC(SizeTotal) archives, objects;
  Map archive_numbers; // From a name to its position in `archives`, counted from 1.
  Map object_numbers;  // From a file's address to its position in `objects`, counted from 1.
  json_t *symbols;
} SizeTotals;

// Adds to the totals of an object and of its archive, and returns the object's index.
static u32 add_to_totals(SizeTotals *totals, const InputFile *const *file, bool is_linker,
                         u64 size) {
  SizeTotal *object = MAP_ITEM(&totals->object_numbers, &totals->objects, address_key(file));
  if (!object->name) {
    const Origin *origin = &(*file)->origin;
    const char *name = is_linker ? "(the linker)" : origin->member ? origin->path : "(no archive)";
    SizeTotal *archive = MAP_ITEM(&totals->archive_numbers, &totals->archives, text_of(name));
    archive->name = name;
    object->name = is_linker ? name : origin_name(origin);
    object->archive = archive - totals->archives.items;
  }
  object->size += size;
  totals->archives.items[object->archive].size += size;
  return object - totals->objects.items;
}

static void add_file_to_totals(const Cutter *cutter, FileId id, SizeTotals *all_totals) {
  EACH(share, cutter->shares[id]) {
    const ListedExtent *extent = &cutter->extents.items[share->extent];
    SizeTotals *totals = &all_totals[extent->breakdown];
    const InputFile *const *file =
        share->source ? &share->source : &cutter->summary->resolution->files[id].file;
    u32 object = add_to_totals(totals, file, id == INTERNAL_FILE, share->size);
    json_array_append_new(
        totals->symbols,
        json_pack("{so so si si}", "name", json_text(share->name ? share->name : "(no symbol)"),
                  "size", json_size(share->size), "section", extent->position, "object", object));
  }
}

static void describe_totals(const SizeTotals *totals, json_t *description) {
  json_t *archives = json_array(), *objects = json_array();
  EACH(archive, totals->archives)
    json_array_append_new(archives, json_pack("{so so}", "name", json_text(archive->name), "size",
                                              json_size(archive->size)));
  EACH(object, totals->objects)
    json_array_append_new(objects, json_pack("{so so si}", "name", json_text(object->name), "size",
                                             json_size(object->size), "archive", object->archive));
  json_object_update(description, json_pack("{so so so}", "archives", archives, "objects", objects,
                                            "symbols", totals->symbols));
}

void describe_shares(const LinkSummary *summary, const IrIndex *index, const Breakdown *breakdowns,
                     u32 count) {
  Cutter cutter = cut_into_shares(summary, index, breakdowns, count);
  SizeTotals *totals = NEW_ARRAY(SizeTotals, count);
  for (u32 i = 0; i < count; i++)
    totals[i].symbols = json_array();
  for (FileId id = 0; id < summary->resolution->file_count; id++)
    add_file_to_totals(&cutter, id, totals);
  for (u32 i = 0; i < count; i++)
    describe_totals(&totals[i], breakdowns[i].description);
}
