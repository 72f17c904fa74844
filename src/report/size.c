// The breakdown of the output file. Each section is one extent (see shares.h), and the rest of the
// file is one more.
#include "report/shares.h"

static void add_section(Breakdown *breakdown, u32 number, ReportSection section) {
  PUSH(&breakdown->extents, (Extent){.section = number, .size = section.file_size});
  json_array_append_new(json_object_get(breakdown->description, "sections"),
                        json_pack("{so sI sI}", "name", json_text(section.name), "size",
                                  section.file_size, "memory_size", section.memory_size));
}

json_t *describe_size(const LinkSummary *summary, const IrIndex *index) {
  u64 in_sections = 0;
  EACH(section, summary->sections)
    in_sections += section->file_size;
  u64 total = summary->has_failed ? in_sections : summary->file_size;
  json_t *saved = json_pack("{sI sI sI}", "garbage_collection", summary->collected_size, "folding",
                            summary->folded_size, "merging", summary->merged_size);
  Breakdown file = {.description =
                        json_pack("{sI so s[]}", "total", total, "saved", saved, "sections")};
  for (u32 i = 0; i < summary->sections.count; i++)
    add_section(&file, i, summary->sections.items[i]);
  add_section(&file, NO_SECTION,
              (ReportSection){.name = "(headers and padding)",
                              .file_size = total - min(total, in_sections)});
  describe_shares(summary, index, &file, 1);
  return file.description;
}
