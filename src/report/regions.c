// The breakdown of each memory region: what lies at each of its addresses, in order.
//
// A section takes memory at the address where it runs. If its bytes are stored at another address,
// that *load image* takes memory too. So initialised data is in both RAM and flash:
//
//   FLASH   .text    stored               RAM   .data    copied
//           (gap)                               .bss     uninitialised
//           .data    load image                 .stack   reserved
//           (free)                              (free)
//
// The layout counts a region as used up to its next free address, gaps included. That address
// ignores a section that is in the region only because of its address, as with AT(ADDRESS). What
// such sections take beyond it is *uncounted*, and the room between them is still free.
#include "report/shares.h"

#include <stdlib.h>

// One section's run-time copy or load image in a region, or a range that has no section.
typedef struct {
  const char *kind;
  u32 section;    // An index into LinkSummary.sections, or NO_SECTION.
  u64 start, end; // These are offsets from the region's origin.
  u64 skipped;    // How much of the section lies before the origin.
} Placement;

typedef VEC(Placement) Placements;

// Finding the sections in a region

static bool is_in_some_region(const LinkSummary *summary, u64 address) {
  EACH(region, summary->regions)
    if (address - region->origin < region->length)
      return true;
  return false;
}

// Returns the part of a section at `address` that belongs to a region, which may be empty. `chosen`
// is the region that the script chose for it, or 0. A section that runs past the region's end
// overflows it, unless it has only an address and continues in another region.
static Placement place(const LinkSummary *summary, u32 number, u32 section, u64 address,
                       u32 chosen) {
  const ReportRegion *region = &summary->regions.items[number - 1];
  u64 size = summary->sections.items[section].memory_size;
  u64 skipped = region->origin - min(address, region->origin);
  u64 start = address + skipped - region->origin;
  if (skipped >= size || (chosen ? chosen != number : start >= region->length))
    return (Placement){0};
  u64 end = start + min(size - skipped, UINT64_MAX - start);
  if (!chosen && end > region->length &&
      is_in_some_region(summary, region->origin + region->length))
    end = region->length;
  return (Placement){.section = section, .start = start, .end = end, .skipped = skipped};
}

static const char *run_time_kind(const ReportSection *section) {
  if (section->file_size)
    return section->load_address == section->run_address ? "stored" : "copied";
  return section->is_reserved ? "reserved" : "uninitialised";
}

// Of the sections at one address, as in an overlay, the largest comes first and gets the bytes.
static int compare_placements(const void *left, const void *right) {
  const Placement *a = left, *b = right;
  if (a->start != b->start)
    return a->start < b->start ? -1 : 1;
  if (a->end != b->end)
    return a->end > b->end ? -1 : 1;
  return (a->section > b->section) - (a->section < b->section);
}

static Placements list_placements(const LinkSummary *summary, u32 number) {
  Placements placements = {0};
  for (u32 i = 0; i < summary->sections.count; i++) {
    const ReportSection *section = &summary->sections.items[i];
    if (!section->has_addresses)
      continue;
    Placement run = place(summary, number, i, section->run_address, section->run_region);
    Placement load = place(summary, number, i, section->load_address, section->load_region);
    bool is_in_place = section->load_address == section->run_address;
    run.kind = run_time_kind(section);
    load.kind = is_in_place ? run.kind : "load_image";
    if (run.end)
      PUSH(&placements, run);
    if (load.end && section->file_size && !(is_in_place && run.end))
      PUSH(&placements, load);
  }
  if (placements.count)
    qsort(placements.items, placements.count, sizeof(Placement), compare_placements);
  return placements;
}

// Describing a region, from its origin upwards

typedef struct {
  const LinkSummary *summary;
  const ReportRegion *region;
  Breakdown breakdown;
  json_t *sections;
  u64 reached; // The offset up to which the region has been described.
  u64 total, free;
} RegionWalk;

// An address is a string, because many readers of JSON round integers above 2^53.
static json_t *json_address(u64 address) { return json_text(format("0x%08lx", address)); }

// Adds a row, of which the last `size` bytes count towards the region's total.
static void add_row(RegionWalk *walk, Placement placement, u64 size) {
  const ReportSection *section =
      placement.section == NO_SECTION ? NULL : &walk->summary->sections.items[placement.section];
  u64 full_size = placement.end - placement.start;
  PUSH(&walk->breakdown.extents,
       (Extent){placement.section, placement.skipped + full_size - size, size});
  json_array_append_new(
      walk->sections,
      json_pack("{so ss so so so so so}", "name",
                json_text(section ? section->name : format("(%s)", placement.kind)), "kind",
                placement.kind, "address", json_address(walk->region->origin + placement.start),
                "size", json_size(size), "full_size", json_size(full_size), "run_address",
                section ? json_address(section->run_address) : json_null(), "load_address",
                section && section->file_size ? json_address(section->load_address) : json_null()));
  walk->total += size;
  walk->reached = max(walk->reached, placement.end);
}

// Describes the room up to `end`, which no section takes.
static void skip_to(RegionWalk *walk, u64 end) {
  u64 gap_end = min(end, walk->region->used), free_end = min(end, walk->region->length);
  if (walk->reached < gap_end)
    add_row(walk, (Placement){"gap", NO_SECTION, walk->reached, .end = gap_end},
            gap_end - walk->reached);
  if (walk->reached < free_end) {
    walk->free += free_end - walk->reached;
    add_row(walk, (Placement){"free", NO_SECTION, walk->reached, .end = free_end}, 0);
  }
  walk->reached = max(walk->reached, end);
}

static Breakdown break_down_region(const LinkSummary *summary, u32 number) {
  const ReportRegion *region = &summary->regions.items[number - 1];
  RegionWalk walk = {.summary = summary, .region = region, .sections = json_array()};
  Placements placements = list_placements(summary, number);
  EACH(placement, placements) {
    skip_to(&walk, placement->start);
    add_row(&walk, *placement, placement->end - min(placement->end, walk.reached));
  }
  skip_to(&walk, max(region->used, region->length));
  walk.breakdown.description =
      json_pack("{so so so so so so so so so}", "name", json_text(region->name), "origin",
                json_address(region->origin), "length", json_size(region->length), "used",
                json_size(region->used), "uncounted", json_size(walk.total - region->used), "total",
                json_size(walk.total), "free", json_size(walk.free), "overflow",
                json_size(walk.reached - region->length), "sections", walk.sections);
  return walk.breakdown;
}

json_t *describe_regions(const LinkSummary *summary, const IrIndex *index) {
  Breakdown *breakdowns = NEW_ARRAY(Breakdown, summary->regions.count);
  json_t *regions = json_array();
  for (u32 i = 0; i < summary->regions.count; i++) {
    breakdowns[i] = break_down_region(summary, i + 1);
    json_array_append_new(regions, breakdowns[i].description);
  }
  describe_shares(summary, index, breakdowns, summary->regions.count);
  return regions;
}
