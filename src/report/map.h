// -Map and --cref: what went where, in the form that GNU ld gives it and that tools read.
#pragma once

#include "elf/layout/addresses.h"

void write_map(const Addresses *addresses, const Target *target, const Options *options);

// Where the map goes, or NULL for the standard output or for no map.
const char *map_path(const Options *options);
