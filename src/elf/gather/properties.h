// GNU property notes, in which an object states what it needs of the processor and which
// protections, such as shadow stacks, its code is fit for.
#pragma once

#include "base/arena.h"
#include "cli/options.h"
#include "elf/target.h"

typedef struct {
  u32 type, value;
} Property;

typedef VEC(Property) Properties;

// Adds those in a `.note.gnu.property` section. Returns false if it is damaged.
bool read_properties(Bytes section, u32 word, Properties *properties);

// Combines one more object's properties into those of the objects before it.
void merge_properties(Properties *total, Properties more, bool is_first, const Target *target);

// The output's note, which is empty if there is nothing to say.
Bytes make_property_note(Properties properties, u32 word);

u32 property_value(Properties properties, u32 type);

// Adds what the command line claims or demands.
void force_properties(Properties *properties, const Target *target, const Options *options);

// Reports an object that is not fit for the processor's protections.
void check_features(Properties properties, const char *file, const Target *target,
                    const Options *options);
