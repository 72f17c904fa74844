// Describes an ELF link for --report, in the format-neutral terms of report/summary.h.
#pragma once

#include "elf/debug/compress_and_separate.h"
#include "elf/link.h"
#include "report/summary.h"

// Returns whether the link has memory regions to describe. With -r, no section has an address yet.
bool reports_regions(const Link *link);

// `written` is NULL if the layout had errors, so that no file was written.
const LinkSummary *summarise_link(const Link *link, const FileSizes *written);
