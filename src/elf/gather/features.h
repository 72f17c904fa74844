// What the command line asks of the output's properties: features to claim or to withhold, and
// reports of the inputs that lack them. An option for another processor changes nothing.
#pragma once

#include "elf/gather/properties.h"
#include "elf/input/file.h"

// Reports the features that an object lacks.
void check_features(Properties properties, const InputFile *file, const Target *target,
                    const Options *options);

// The loader turns the guarded control stack off, or refuses to go on, if a library lacks it.
void check_library_features(const InputFile *file, const Target *target, const Options *options);

// Turns what the objects have in common into what the output claims.
void apply_feature_options(Properties *properties, const Target *target, const Options *options);
