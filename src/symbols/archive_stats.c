// Counts each archive's objects and extracted members, for --print-archive-stats.
#include "symbols/archive_stats.h"

#include "base/output_file.h"

// The lazy index lists only the members that define a symbol, so the archive is read again. A
// member that the format cannot parse, such as a text file, is not an object.
static u32 count_objects(const LazyIndex *lazy, u32 source) {
  const Archive *archive = &lazy->sources[source].archive;
  OffsetList members = {0};
  list_members(archive, &members);
  u32 count = 0;
  EACH(member, members) {
    Origin origin;
    count += !open_member(archive, *member, &origin) &&
             !lazy->reader.parse(lazy->reader.format, source, origin, NULL)->problem;
  }
  return count;
}

// Returns an array indexed by source. LTO may have put several objects in one member's place.
static u32 *count_extracted(const LazyIndex *lazy, const Resolution *resolution) {
  u32 *counts = NEW_ARRAY(u32, lazy->source_count);
  bool *is_counted = NEW_ARRAY(bool, lazy->file_count);
  EACH_FILE(linked, resolution) {
    if (linked->is_compiled || linked->is_indirect || is_counted[linked->lazy_file])
      continue;
    is_counted[linked->lazy_file] = true;
    counts[lazy->files[linked->lazy_file].source]++;
  }
  return counts;
}

void write_archive_stats(const LazyIndex *lazy, const Resolution *resolution, const char *path) {
  u32 *extracted = count_extracted(lazy, resolution), *objects = NEW_ARRAY(u32, lazy->source_count);
  Buffer text = {0};
  append_format(&text, "members\textracted\tarchive\n");
  EACH(item, lazy->inputs->items) {
    u32 source = item->source;
    if (item->kind != ITEM_SOURCE || source_at(lazy, source)->kind != SOURCE_ARCHIVE)
      continue;
    if (!objects[source])
      objects[source] = count_objects(lazy, source);
    append_format(&text, "%u\t%u\t%s\n", objects[source], extracted[source],
                  source_at(lazy, source)->path);
    extracted[source] = 0;
  }
  write_file_or_print(path, bytes_in(text));
}
