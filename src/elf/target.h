// A processor, as a constant descriptor. Its functions take a section or a table at a time, so
// that the loops over relocations inside them are compiled for that processor alone.
#pragma once

#include "base/types.h"

struct Scan;  // live/scan.h
struct Patch; // write/patch.h

// How the inputs' values for one GNU property combine.
typedef enum {
  PROPERTY_DROPPED,
  PROPERTY_AND,    // features that all code supports
  PROPERTY_OR,     // features that any code needs
  PROPERTY_OR_AND, // features that any code uses, known only if all of it says
} PropertyRule;

// The procedure linkage table, and the slots that its entries jump through.
typedef struct {
  u8 *plt, *secondary, *slots; // `secondary` is NULL unless indirect branches are guarded
  u64 plt_address, secondary_address, slots_address;
  u32 begin, end; // the entries to write; the header goes with the first
  bool has_header;
} PltImage;

typedef struct {
  const char *name;      // for people
  const char *emulation; // for -m
  const char *format;    // for OUTPUT_FORMAT
  const char *triples;   // a pattern for what compilers call it
  u16 machine;
  const char *interpreter;
  const char *const *library_paths; // ends with NULL
  u64 page_size, image_base;
  u8 code_fill;

  // The types of the relocations that the loader applies.
  struct {
    u32 word, relative, irelative, got_entry, jump_slot, copy;
    u32 tls_module, tls_offset, tp_offset, tls_descriptor;
  } dynamic;

  u32 plt_header_size, plt_entry_size, reserved_plt_slots;

  // The property in which code claims protections. The first is that of indirect branches.
  u32 features_property;
  const char *feature_names[2];

  const char *(*reloc_name)(u32 type);
  PropertyRule (*property_rule)(u32 type);
  void (*scan)(struct Scan *scan);
  void (*relocate)(struct Patch *patch);
  void (*relocate_unloaded)(struct Patch *patch);
  void (*write_plt)(const PltImage *image);
} Target;

extern const Target x86_64_target;

// The target that -m names, or the default one for NULL. An unknown name ends the process.
const Target *find_target(const char *emulation);

// Prints the lines by which libtool learns that weld makes ELF shared libraries.
void print_targets(void);
