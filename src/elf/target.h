// A processor, as a constant descriptor. Its functions take a section or a table at a time, so
// that the loops over relocations inside them are compiled for that processor alone.
#pragma once

#include "elf/class.h"
#include "elf/format.h"
#include "elf/reloc_types.h"

struct Scan;  // live/scan.h
struct Patch; // write/patch.h

// How the inputs' values for one GNU property combine.
typedef enum {
  PROPERTY_DROPPED,
  PROPERTY_AND,    // features that all code supports
  PROPERTY_OR,     // features that any code needs
  PROPERTY_OR_AND, // features that any code uses, known only if all of it says
} PropertyRule;

// The procedure linkage table has a header, entries for imported functions, and those for ifuncs.
typedef struct {
  u32 header_size, entry_size, ifunc_entry_size;
  u32 reserved_slots; // at the start of .got.plt, for the loader
  bool has_secondary; // calls go to a second entry in .plt.sec
  u32 imported_count;
} PltShape;

// From the end of the header.
static inline u64 plt_entry_offset(const PltShape *shape, u32 number) {
  u64 imported = lesser(number, shape->imported_count);
  return imported * shape->entry_size + (number - imported) * shape->ifunc_entry_size;
}

// The table, and the slots that its entries jump through.
typedef struct {
  PltShape shape;
  u8 *plt, *secondary, *slots;
  u64 plt_address, secondary_address, slots_address;
  u32 begin, end; // the entries to write; the header goes with the first
  bool is_relocatable;
} PltImage;

typedef struct {
  const char *name;          // for people
  const char *emulations;    // for -m, separated by spaces
  const char *format;        // for OUTPUT_FORMAT
  const char *triples;       // a pattern for what compilers call it
  const char *compilers;     // likewise, for the GCCs that can compile for it
  const char *compiler_flag; // that they need for that, or ""
  u16 machine;
  const ElfClass *class;
  const char *interpreter;
  const char *const *library_paths; // ends with NULL
  u64 page_size, image_base;
  u8 code_fill;

  RelocTable relocs;
  u32 offset_reloc; // the type that debug information has for a 32-bit offset

  // The types of the relocations that the loader applies.
  struct {
    u32 word, distance, relative, irelative, got_entry, jump_slot, copy;
    u32 tls_module, tls_offset, tp_offset, tls_descriptor;
  } dynamic;

  // The property in which code claims protections. The first is that of indirect branches.
  u32 features_property;
  const char *feature_names[2];
  PropertyRule (*property_rule)(u32 type);
  // Whether a relocation that has been scanned is that of a call or a jump.
  bool (*is_branch)(const u8 *code, const ElfReloc *reloc);

  void (*scan)(struct Scan *scan);
  void (*relocate)(struct Patch *patch);
  PltShape (*shape_plt)(bool is_guarded, bool is_relocatable);
  void (*write_plt)(const PltImage *image);
} Target;

extern const Target x86_64_target, i386_target;

// The target that -m names, or the default one for NULL. An unknown name ends the process.
const Target *find_target(const char *emulation);

// These return NULL if there is none.
const Target *target_of_elf(Bytes file);
const Target *target_of_triple(const char *triple);
const Target *target_of_format(const char *format);

// Prints the lines by which libtool learns that weld makes ELF shared libraries.
void print_targets(void);

const char *reloc_name(const Target *target, u32 type);
