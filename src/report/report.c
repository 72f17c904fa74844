// The link report: puts the JSON document together from its parts, and writes it in each form.
#include "report/report.h"

#include "base/glob.h"
#include "base/output_file.h"
#include "base/timing.h"
#include "cli/help.h"
#include "report/document.h"

json_t *json_text(const char *text) {
  json_t *string = text ? json_string(text) : json_null();
  Buffer spelt = {0};
  for (const char *at = text; !string && *at; at++)
    append_format(&spelt, (u8)*at < 0x80 ? "%c" : "\\x%02x", (u8)*at);
  return string ? string : json_stringn((const char *)spelt.items, spelt.count);
}

static json_t *describe_time(const LtoSession *session) {
  json_t *phases = json_array(), *jobs = json_array();
  PhaseTimes times = list_phase_times();
  EACH(phase, times)
    json_array_append_new(phases, json_pack("{ss sf sf}", "name", phase->name, "start",
                                            phase->start, "end", phase->end));
  WorkLog log = session ? session->log : (WorkLog){0};
  EACH(work, log)
    json_array_append_new(jobs, json_pack("{so sb ss so sf sf si}", "name", json_text(work->name),
                                          "is_whole", work->is_whole, "outcome",
                                          describe_outcome(work->outcome), "miss_cause",
                                          json_text(work->miss_cause), "start", work->start, "end",
                                          work->end, "lane", work->lane));
  return json_pack("{sf so so}", "total", times.items[times.count - 1].end, "phases", phases,
                   "jobs", jobs);
}

static json_t *describe_lto(const LinkSummary *summary, const IrIndex *index) {
  const LtoSession *session = summary->lto->session;
  if (!session)
    return json_null();
  return json_pack("{so so so}", "no_remarks_because", json_text(session->why_no_remarks),
                   "symbols", describe_outcomes(summary, index), "obstacles",
                   describe_missed_optimisations(summary, index));
}

static Buffer render_json(const json_t *report) {
  Buffer text = {0};
  append_format(&text, "%s\n", json_dumps(report, JSON_COMPACT | JSON_REAL_PRECISION(9)));
  return text;
}

void write_reports(const LinkSummary *summary, const char *output, StringList paths) {
  const LtoSession *session = summary->lto->session;
  json_t *time = describe_time(session);
  IrIndex index = make_ir_index(summary);
  json_t *report = json_pack("{si ss so ss so so so so}", "format", REPORT_FORMAT, "weld",
                             WELD_VERSION, "output", json_text(output), "target", summary->target,
                             "size", describe_size(summary, &index), "lto",
                             describe_lto(summary, &index), "no_lto_because",
                             json_text(session ? NULL : explain_no_lto(summary)), "time", time);
  if (summary->regions.count) {
    json_object_set_new(report, "failed", json_boolean(summary->has_failed));
    json_object_set_new(report, "regions", describe_regions(summary, &index));
  }
  EACH(path, paths) {
    Buffer text = matches_one_of(*path, "*.json *.JSON")               ? render_json(report)
                  : matches_one_of(*path, "*.html *.htm *.HTML *.HTM") ? render_page(report)
                                                                       : render_text(report);
    write_file_or_print(*path, bytes_in(text));
  }
}
