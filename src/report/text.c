// The report as text, rendered from the JSON document. It lists the outcome of every symbol in the
// IR, so that grep finds any of them, but only the largest few entries of each size breakdown.
#include "report/document.h"

#include <stdlib.h>

enum { ROWS_SHOWN = 15, EXAMPLES_SHOWN = 5 };

// Reading the document

// Replaces control characters, so that a name can neither send commands to the terminal nor pass
// for a line of the report. A value that is not a string gives "".
static const char *printable(const json_t *string) {
  char *text = copy_text(text_of(json_is_string(string) ? json_string_value(string) : ""));
  for (char *at = text; *at; at++)
    *at = (u8)*at < ' ' || *at == 0x7f ? '?' : *at;
  return text;
}

static const char *text_at(const json_t *object, const char *key) {
  return printable(json_object_get(object, key));
}

static u64 size_at(const json_t *object, const char *key) {
  const json_t *size = json_object_get(object, key);
  if (!json_is_real(size))
    return json_integer_value(size);
  return json_real_value(size) < 0x1p64 ? (u64)json_real_value(size) : UINT64_MAX;
}

static double duration_of(const json_t *span) {
  return json_number_value(json_object_get(span, "end")) -
         json_number_value(json_object_get(span, "start"));
}

// LTO

static void put_missed_optimisations(Buffer *out, const json_t *causes) {
  append_format(out, "\nWhat stopped LTO\n%s", json_array_size(causes) ? "" : "  Nothing.\n");
  for (size_t rank = 0; rank < json_array_size(causes); rank++) {
    const json_t *cause = json_array_get(causes, rank);
    const json_t *items = json_object_get(cause, "items");
    u64 count = json_array_size(items);
    append_format(out, "  %zu. %s (%lu)\n", rank + 1, text_at(cause, "title"), count);
    if (*text_at(cause, "advice"))
      append_format(out, "     %s\n", text_at(cause, "advice"));
    for (u32 i = 0; i < min(count, EXAMPLES_SHOWN); i++)
      append_format(out, "       %s\n", printable(json_array_get(items, i)));
    if (count > EXAMPLES_SHOWN)
      append_format(out, "       and %lu more\n", count - EXAMPLES_SHOWN);
  }
}

static void put_outcome(Buffer *out, const json_t *symbol) {
  const char *outcome = text_at(symbol, "fate");
  const json_t *callers = json_object_get(symbol, "inlined_into");
  append_format(out, "  %s (%s): ", text_at(symbol, "name"), text_at(symbol, "file"));
  if (equal(outcome, "visible"))
    append_format(out, "kept visible by %s", text_at(json_object_get(symbol, "kept_by"), "name"));
  else if (equal(outcome, "local"))
    append_format(out, json_is_true(json_object_get(symbol, "is_static")) ? "still local"
                                                                          : "made local");
  else if (equal(outcome, "removed"))
    append_format(out, "removed");
  for (size_t i = 0; i < json_array_size(callers); i++)
    append_format(out, "%s%s",
                  i                           ? ", "
                  : equal(outcome, "inlined") ? "inlined into "
                                              : "; also inlined into ",
                  printable(json_array_get(callers, i)));
  append_format(out, "%s\n",
                json_is_true(json_object_get(symbol, "is_shared"))
                    ? " (or another symbol with this name)"
                    : "");
}

// The variants of a constructor or destructor have one name and one outcome, and get one line.
static bool is_new_name(Map *seen, const json_t *symbol) {
  const char *key = format("%s\n%s", text_at(symbol, "name"), text_at(symbol, "file"));
  return map_add(seen, text_of(key));
}

static void put_lto(Buffer *out, const json_t *lto) {
  static const char *const outcomes[] = {"inlined", "removed", "local", "visible"};
  const json_t *symbols = json_object_get(lto, "symbols");
  u32 counts[COUNT_OF(outcomes)] = {0};
  Buffer lines = {0};
  Map seen = {0};
  for (u32 i = 0; i < COUNT_OF(outcomes); i++)
    for (size_t n = 0; n < json_array_size(symbols); n++) {
      const json_t *symbol = json_array_get(symbols, n);
      if (equal(text_at(symbol, "fate"), outcomes[i]) && is_new_name(&seen, symbol)) {
        counts[i]++;
        put_outcome(&lines, symbol);
      }
    }
  put_missed_optimisations(out, json_object_get(lto, "obstacles"));
  append_format(
      out,
      "\nFunctions and variables in the IR: %u inlined, %u removed, %u local, %u kept visible\n",
      counts[0], counts[1], counts[2], counts[3]);
  if (*text_at(lto, "no_remarks_because"))
    append_format(out, "  Inlining is not shown, because %s.\n",
                  text_at(lto, "no_remarks_because"));
  if (lines.count)
    append(out, lines.items, lines.count);
}

// Size

static int compare_sizes(const void *left, const void *right) {
  const json_t *a = *(const json_t *const *)left, *b = *(const json_t *const *)right;
  u64 first = size_at(a, "size"), second = size_at(b, "size");
  return first != second ? (first < second) - (first > second)
                         : strcmp(text_at(a, "name"), text_at(b, "name"));
}

// Names a row of a breakdown. With `objects`, a symbol's name is followed by its object's.
static const char *name_row(const json_t *row, const json_t *objects) {
  const json_t *object = json_array_get(objects, size_at(row, "object"));
  return object ? format("%s (%s)", text_at(row, "name"), text_at(object, "name"))
                : text_at(row, "name");
}

static void put_sizes(Buffer *out, const json_t *size, const char *list, const char *title,
                      const json_t *objects) {
  VEC(const json_t *) rows = {0};
  const json_t *entries = json_object_get(size, list);
  for (size_t i = 0; i < json_array_size(entries); i++) {
    const json_t *row = json_array_get(entries, i);
    if (size_at(row, "size") && !equal(text_at(row, "name"), "(no symbol)"))
      PUSH(&rows, row);
  }
  if (rows.count)
    qsort(rows.items, rows.count, sizeof(const json_t *), compare_sizes);
  u64 total = size_at(size, "total"), rest = total;
  append_format(out, "\n%s\n", title);
  for (u32 i = 0; i <= min(rows.count, ROWS_SHOWN) && rest; i++) {
    bool is_rest = i == min(rows.count, ROWS_SHOWN);
    u64 bytes = is_rest ? rest : size_at(rows.items[i], "size");
    append_format(out, "  %12lu %5.1f%%  %s\n", bytes, 100.0 * (double)bytes / (double)total,
                  is_rest ? "(everything else)" : name_row(rows.items[i], objects));
    rest -= bytes;
  }
}

// Memory regions

static void put_region_use(Buffer *out, const json_t *region) {
  u64 used = size_at(region, "used"), length = size_at(region, "length");
  append_format(out, "\nMemory region %s, at %s: %lu of %lu bytes used", text_at(region, "name"),
                text_at(region, "origin"), used, length);
  if (length)
    append_format(out, " (%.2f%%)", 100.0 * (double)used / (double)length);
  append_format(out, ", %lu free\n", size_at(region, "free"));
  if (size_at(region, "uncounted"))
    append_format(out,
                  "  Sections placed by address take %lu more bytes, which --print-memory-usage "
                  "does not count.\n",
                  size_at(region, "uncounted"));
  if (size_at(region, "overflow"))
    append_format(out, "  It overflows by %lu bytes.\n", size_at(region, "overflow"));
}

static void put_region_section(Buffer *out, const json_t *section) {
  const char *kind = text_at(section, "kind");
  u64 size = size_at(section, "full_size"), counted = size_at(section, "size");
  append_format(out, "  %12s %10lu  %s", text_at(section, "address"), size,
                text_at(section, "name"));
  if (equal(kind, "copied"))
    append_format(out, ": copied from %s", text_at(section, "load_address"));
  else if (equal(kind, "load_image"))
    append_format(out, ": load image for %s", text_at(section, "run_address"));
  else if (!equal(kind, "gap") && !equal(kind, "free"))
    append_format(out, ": %s", kind);
  if (counted < size && !equal(kind, "free"))
    append_format(out, "; overlaps the above, and adds %lu", counted);
  append_format(out, "\n");
}

static void put_region(Buffer *out, const json_t *region) {
  const json_t *sections = json_object_get(region, "sections");
  const char *name = text_at(region, "name");
  put_region_use(out, region);
  if (!size_at(region, "total"))
    return;
  for (size_t i = 0; i < json_array_size(sections); i++)
    put_region_section(out, json_array_get(sections, i));
  put_sizes(out, region, "archives", format("%s by archive", name), NULL);
  put_sizes(out, region, "objects", format("%s by object", name), NULL);
  put_sizes(out, region, "symbols", format("%s by symbol", name),
            json_object_get(region, "objects"));
}

static void put_regions(Buffer *out, const json_t *regions) {
  for (size_t i = 0; i < json_array_size(regions); i++)
    put_region(out, json_array_get(regions, i));
}

// Time

static void put_time(Buffer *out, const json_t *time) {
  const json_t *phases = json_object_get(time, "phases"), *jobs = json_object_get(time, "jobs");
  append_format(out, "\nTime in ms\n");
  for (size_t i = 0; i < json_array_size(phases); i++) {
    const json_t *phase = json_array_get(phases, i);
    append_format(out, "  %10.2f  %s\n", duration_of(phase), text_at(phase, "name"));
  }
  append_format(out, "%s", json_array_size(jobs) ? "\nLTO jobs, in ms\n" : "");
  for (size_t i = 0; i < json_array_size(jobs); i++) {
    const json_t *job = json_array_get(jobs, i);
    const char *miss_cause = text_at(job, "miss_cause");
    append_format(out, "  %10.2f  %s: %s%s%s\n", duration_of(job), text_at(job, "name"),
                  text_at(job, "outcome"), *miss_cause ? ", since " : "", miss_cause);
  }
}

Buffer render_text(const json_t *report) {
  const json_t *size = json_object_get(report, "size"), *saved = json_object_get(size, "saved");
  const json_t *time = json_object_get(report, "time"), *lto = json_object_get(report, "lto");
  const json_t *regions = json_object_get(report, "regions");
  Buffer out = {0};
  if (json_is_true(json_object_get(report, "failed"))) {
    append_format(&out, "%s: not written, because the link failed\n", text_at(report, "output"));
    put_regions(&out, regions);
    return out;
  }
  append_format(&out, "%s: %lu bytes, linked in %.1f ms\n", text_at(report, "output"),
                size_at(size, "total"), json_number_value(json_object_get(time, "total")));
  append_format(&out, "Bytes saved: %lu by garbage collection, %lu by folding, %lu by merging\n",
                size_at(saved, "garbage_collection"), size_at(saved, "folding"),
                size_at(saved, "merging"));
  put_regions(&out, regions);
  if (json_is_object(lto))
    put_lto(&out, lto);
  else
    append_format(&out, "\n%s\n", text_at(report, "no_lto_because"));
  put_sizes(&out, size, "sections", "Size by section", NULL);
  put_sizes(&out, size, "archives", "Size by archive", NULL);
  put_sizes(&out, size, "objects", "Size by object", NULL);
  put_sizes(&out, size, "symbols", "Size by symbol", NULL);
  put_time(&out, time);
  return out;
}
