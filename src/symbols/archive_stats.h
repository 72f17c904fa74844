// --print-archive-stats: how many objects each archive has, and how many of them the link uses.
#pragma once

#include "symbols/lazy.h"
#include "symbols/resolve.h"

// Writes lld's table, which has a row for each place where an archive is named. If an archive is
// named twice, its first row counts all the extracted members.
void write_archive_stats(const LazyIndex *lazy, const Resolution *resolution, const char *path);
