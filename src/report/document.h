// The report's JSON document: the functions that make its parts, and those that render it.
//
// docs/report.md lists its fields. Programs read them, so their names are fixed, and some differ
// from the words in the code: a symbol's outcome is its "fate", the reason that it was preserved is
// "kept_by", and missed optimisations are "obstacles".
#pragma once

#include "base/diagnostics.h"
#include "report/ir_index.h"

#include <jansson.h>

enum { REPORT_FORMAT = 1 };

// These make the fields "size", "regions", "lto.symbols" and "lto.obstacles".
json_t *describe_size(const LinkSummary *summary, const IrIndex *index);
json_t *describe_regions(const LinkSummary *summary, const IrIndex *index);
json_t *describe_outcomes(const LinkSummary *summary, const IrIndex *index);
json_t *describe_missed_optimisations(const LinkSummary *summary, const IrIndex *index);

// Says why there was no LTO, and what to do about it.
const char *explain_no_lto(const LinkSummary *summary);

Buffer render_text(const json_t *report);
Buffer render_page(const json_t *report);

// Makes a JSON string, or null of NULL. A name may be any bytes, but JSON has only Unicode. So if
// the text is not valid UTF-8, its non-ASCII bytes are spelt \xNN.
json_t *json_text(const char *text);

// Makes a JSON number. Jansson's integers are signed, so a size of 2^63 or more, which a memory
// region can have, is rounded to a real.
static inline json_t *json_size(u64 size) {
  return size <= INT64_MAX ? json_integer((json_int_t)size) : json_real((double)size);
}

// Makes a Map key of a file's address. A map does not copy its keys, so `*file` must stay where it
// is once the key has been added.
static inline Text address_key(const InputFile *const *file) {
  return (Text){(const char *)file, sizeof(void *)};
}
