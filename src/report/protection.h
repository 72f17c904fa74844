// Keeps a slip on the command line from destroying a file. Each check ends the process.
#pragma once

#include "elf/resolve/exports.h"

// Before anything is read: that the files to be written can be, and that no two are one.
void check_written_paths(const Options *options);

// Before anything is written: that none of them is an input.
void protect_inputs(const Inputs *inputs, const Resolution *resolution, const ExportPolicy *policy);
