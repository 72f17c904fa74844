// Chooses the archive members and the --as-needed libraries that the link uses.
//
// GNU ld goes along the command line once. At each archive it takes the members that define
// something undefined so far, and goes round until no more do. That order decides which of two
// definitions is used and when constructors run, so weld replays it exactly. Then, where GNU ld
// would give up on a name, weld looks back at the archives it has passed.
#pragma once

#include "elf/resolve/catalog.h"

typedef enum {
  ARRIVED_FIRST,
  ARRIVED_FROM_IR,  // it is the output of link-time optimisation
  ARRIVED_AFTER_IR, // only that output needs it
} Arrival;

typedef struct {
  const NamedFile *named;
  const char *needed_name; // of a shared library
  u32 position;            // the item of the command line at which it was taken
  Arrival arrival;
  bool is_indirect;  // a library that is here only because another needs it
  NameId wanted_for; // of a member
} Chosen;

typedef VEC(Chosen) ChosenFiles;
typedef struct Selector Selector;

Selector *select_files(const Catalog *catalog, const Options *options);

// Whether all the libraries that the chosen ones need were looked for, and found.
bool knows_all_libraries(const Selector *selector);

// Adds the objects that were compiled from the IR, in its place, and whatever more they need.
void select_after_compiling(Selector *selector, const NamedFile *objects, u32 count);

// In link order. The first is the linker's internal file.
ChosenFiles chosen_files(const Selector *selector);
