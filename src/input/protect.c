// Protects the user's files: first outputs from one another, then inputs from outputs.
#include "input/protect.h"

#include "base/diagnostics.h"
#include "base/file.h"
#include "base/map.h"
#include "base/output_file.h"

// An output may not exist yet, so outputs are compared by their folder's real path and their name.
static void add_destination(Map *destinations, const char *path, OutputFileKind kind) {
  const char *destination = destination_of(path, kind);
  if (!destination)
    return;
  const char *folder = real_path(path_beside(destination, "."));
  if (!map_add(destinations, text_of(format("%s/%s", folder, base_name(destination)))))
    fatal("%s is given as the name of two different outputs", path);
}

void check_side_outputs(const char *output, StringList side_outputs) {
  Map destinations = {0};
  if (side_outputs.count)
    add_destination(&destinations, output, AS_PROGRAM);
  EACH(path, side_outputs) {
    add_destination(&destinations, *path, AS_REPORT);
    check_writable(*path);
  }
}

// Inputs are compared by device and inode, since links give one file many names. `what` describes
// the file at `path` in the error.
static void check_against_inputs(const char *path, StringList inputs, const char *what) {
  FileIdentity identity = identify_file(path);
  EACH(input, inputs)
    if (identity.inode && is_same_file(identify_file(*input), identity))
      fatal("%s is both an input and %s", *input, what);
}

// There may be very many members, so only those with the same base name cost a system call.
static void check_against_thin_members(const char *path, ArchiveList archives, const char *what) {
  if (!file_exists(path))
    return;
  const char *name = base_name(real_path(path));
  EACH(archive, archives) {
    StringList members = list_thin_members(*archive);
    EACH(member, members)
      if (equal(base_name(*member), name))
        check_against_inputs(path, STRINGS(*member), what);
  }
}

void check_output_is_not_input(const char *output, StringList inputs, ArchiveList archives) {
  check_against_inputs(output, inputs, "the output");
  check_against_thin_members(output, archives, "the output");
}

void check_side_outputs_are_not_inputs(StringList side_outputs, StringList inputs,
                                       ArchiveList archives, const char *what) {
  EACH(path, side_outputs) {
    check_against_inputs(*path, inputs, what);
    check_against_thin_members(*path, archives, what);
  }
}
