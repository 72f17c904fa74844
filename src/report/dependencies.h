// The files that a link read, and a makefile rule that says so.
#pragma once

#include "elf/resolve/exports.h"
#include "elf/resolve/resolution.h"

// Each once, in the order of the command line.
StringList list_files_read(const Inputs *inputs, const Resolution *resolution,
                           const ExportPolicy *policy);

void write_dependency_file(const char *path, const char *output, StringList files);

// Ends the process if the output, or any other file that is to be written, is one of those.
void protect_inputs(const Inputs *inputs, const Resolution *resolution, const ExportPolicy *policy);
