// .interp and the notes: small sections that tell the kernel and tools about the output.
//
//   .interp               The path of the dynamic loader, which the kernel starts for the program.
//   .note.gnu.build-id    An id by which debuggers match a program to its debug information.
//   .note.package         The JSON text of --package-metadata.
//   .note.gnu.property    The inputs' merged properties (sections/gnu_properties.h).
//   .note.android.memtag  A request for memory tagging (memtag.h).
//
// A note is an ElfNhdr, an owner's name and a *descriptor*, each padded to four bytes (gABI,
// chapter 5, "Note Section"). A build id, for example, is:
//
//   n_namesz 4   n_descsz 20   n_type NT_GNU_BUILD_ID   "GNU\0"   1e d6 6e 86 ...
//
// weld's line in .comment is not made here. It is merged with the inputs' strings, so
// sections/input_sections.c adds it as an input.
#pragma once

#include "elf/sections/input_sections.h"

// The contents of each section, which are empty if the output does not have it.
typedef struct {
  Bytes interp, properties, package, android_memtag;
  Bytes build_id; // The descriptor is zero, and stays so while the output is hashed.
} Notes;

Notes make_notes(const Link *link);

// Fills in the build id, when all other bytes are final. The default, fast hash is computed
// from `span_digests` (write/write.h).
void write_build_id(const struct Image *image, Bytes span_digests);
