// The files that a link read, and a makefile rule that says so.
#pragma once

#include "elf/resolve/exports.h"
#include "elf/resolve/resolution.h"

// Each once, in the order of the command line.
StringList list_files_read(const Inputs *inputs, const Resolution *resolution,
                           const ExportPolicy *policy);

// Those of them that are neither objects nor libraries, nor stand in the place of one.
StringList list_other_files_read(const Inputs *inputs, const ExportPolicy *policy);

void write_dependency_file(const char *path, const char *output, StringList files);
