// Describes an ELF link for --report, in the format-neutral terms of report/summary.h.
#pragma once

#include "elf/debug/compress_and_separate.h"
#include "elf/link.h"
#include "report/summary.h"

// `written` is NULL if the layout had errors, so that no file was written.
const LinkSummary *summarise_link(const Link *link, const FileSizes *written);
