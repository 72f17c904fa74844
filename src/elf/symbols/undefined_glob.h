// --undefined-glob, which acts as -u for every defined name that matches a pattern.
//
// The names are not known until the archives' symbol indexes have been read, so the internal file
// gets its references to them afterwards. As in lld, a member is extracted for such a name only if
// the link would otherwise have no definition of it. A plain -u would take the first member that
// has one, and a broad pattern would then cause duplicate symbols.
#pragma once

#include "elf/input/inputs.h"
#include "symbols/lazy.h"

// Replaces the index's internal file with one that refers to the matching names. This comes before
// extract_files.
void refer_to_matching_names(Inputs *inputs, LazyIndex *lazy, const ElfOptions *options);
