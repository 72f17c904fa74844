// Remapping inputs: --remap-inputs and --remap-inputs-file, with which a user replaces or removes
// some of a link's files without changing the build that names them. With
//
//   --remap-inputs='*/parse.o=fixed/parse.o' --remap-inputs=profile.o=/dev/null
//
// the link takes fixed/parse.o for src/parse.o, and leaves out profile.o. The first rule that
// matches a name decides, and its result is not remapped again.
#pragma once

#include "base/glob.h"

typedef struct {
  const char *pattern;
  const char *replacement; // NULL if the input is left out.
  u32 position;            // The place of its option on the command line.
} Remap;

// A zeroed value has no rules.
typedef struct {
  VEC(Remap) rules;
  GlobIndex index;
  StringList files; // The files that rules were read from.
} Remaps;

// These add PATTERN=FILE, and the rules in a file. A bad rule ends the process. Call
// finish_glob_index on the index after the last of them.
void add_remap(Remaps *remaps, const char *rule, u32 position);
void read_remap_file(Remaps *remaps, const char *path, u32 position);

// Returns the first rule that matches a name and comes before `position`, or NULL.
const Remap *find_remap(const Remaps *remaps, const char *name, u32 position);

// Returns the name to use instead, which is `name` itself if no rule applies, or NULL if the input
// is left out.
static inline const char *remapped_name(const Remaps *remaps, const char *name, u32 position) {
  const Remap *rule = find_remap(remaps, name, position);
  return rule ? rule->replacement : name;
}
