// The link report (--report): what LTO did and what held it back, what takes up space in the
// output and in each memory region, and where the link's time went. docs/report.md is its manual.
//
// The data flows one way:
//
//   a format's results -> LinkSummary -> one JSON document -> JSON, text or a web page
//
// The format makes the LinkSummary (summary.h), so nothing here depends on it. size.c, regions.c,
// outcomes.c and missed_optimisations.c each make one part of the document. text.c and page.c read
// only the document, so the three forms of the report cannot disagree.
#pragma once

#include "report/summary.h"

// Writes the report on the file `output` to each of `paths`, in the form that the path's extension
// asks for. "-" is the standard output.
void write_reports(const LinkSummary *summary, const char *output, StringList paths);
