// A processor, as a constant descriptor. Its functions take a section or a table at a time, so
// that the loops over relocations inside them are compiled for that processor alone.
#pragma once

#include "elf/class.h"
#include "elf/features.h"
#include "elf/format.h"
#include "elf/reloc_types.h"

struct Scan;      // live/scan.h
struct Patch;     // write/patch.h
struct Adjuster;  // layout/islands.h
struct Image;     // write/image.h
struct Addresses; // layout/addresses.h
struct Summary;   // gather/summary.h

// How the inputs' values for one GNU property combine.
typedef enum {
  PROPERTY_DROPPED,
  PROPERTY_AND,    // features that all code supports
  PROPERTY_OR,     // features that any code needs
  PROPERTY_OR_AND, // features that any code uses, known only if all of it says
} PropertyRule;

typedef struct {
  bool is_guarded; // against stray indirect branches
  bool is_signed;  // its slots are
  bool is_relocatable;
} PltWishes;

// The procedure linkage table has a header, entries for imported functions, and those for ifuncs.
typedef struct {
  u32 header_size, entry_size, ifunc_entry_size;
  u32 reserved_slots; // at the start of .got.plt, for the loader
  bool has_secondary; // calls go to a second entry in .plt.sec
  u32 imported_count;
  PltWishes wishes;
  u32 tags[2]; // of the dynamic section, which tell the loader of its form; or 0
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
  u32 word;
} PltImage;

// What a file says of the conventions that its code follows.
typedef struct {
  const char *file;
  u32 flags; // of its header
  Bytes attributes;
  bool has_code, is_library;
  bool may_differ; // the user says that it does not matter
} AbiClaim;

typedef struct {
  u32 flags;
  Bytes attributes;
  bool has_no_global_pointer; // its register has another use
} Abi;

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
  u64 page_size, largest_page_size, image_base;
  bool separates_code; // from constants, by default
  u32 code_fill;

  RelocTable relocs;
  u32 offset_reloc; // the type that debug information has for a 32-bit offset

  // The types of the relocations that the loader applies.
  struct {
    u32 word, distance, relative, irelative, got_entry, jump_slot, copy;
    u32 tls_module, tls_offset, tp_offset, tls_descriptor;
    u32 negated_tp_offset; // 0 if the processor has none
  } dynamic;

  // A thread's block of variables either ends at its thread pointer, or follows that after a gap.
  struct {
    bool follows_pointer;
    u32 gap;
    u32 bias;             // that offsets within a block have taken off
    bool rebases_offsets; // in a program's code, those come to count from the thread pointer
  } tls;
  bool got_has_base;    // _GLOBAL_OFFSET_TABLE_ is in .got, and not in .got.plt
  u32 variant_call_tag; // tells the loader that some calls through the PLT keep more registers
  const char *global_pointer; // the symbol near which small data lies, or NULL
  bool shrinks_code;

  // The section in which objects describe themselves. Without a way to merge those, it is dropped.
  struct {
    const char *name;
    u32 type, segment_type; // the second is 0 if it has no segment
  } attributes;
  Abi (*merge_abis)(const AbiClaim *claims, u32 count);

  // Adds to an object's properties what it states in other ways, and refuses what weld cannot
  // honour. It may be NULL.
  void (*read_markings)(const char *file, struct Summary *summary);
  // A type of section that asks the linker for something that weld does not do.
  struct {
    u32 type;
    const char *problem;
  } unsupported_section;

  // The property in which code claims protections. Its first bit is that of indirect branches.
  struct {
    u32 property;
    u32 bits[FEATURE_COUNT]; // 0 for another processor's feature
    u32 beyond_plt;          // the bits that would need a kind of PLT that weld does not make
  } features;
  PropertyRule (*property_rule)(u32 type);
  // Whether a relocation that has been scanned is that of a call or a jump.
  bool (*is_branch)(const u8 *code, const ElfReloc *reloc);
  // Whether a section's code may compute its own address with no relocation. NULL if none can.
  bool (*takes_own_address)(Bytes code);

  void (*scan)(struct Scan *scan);
  void (*relocate)(struct Patch *patch);
  PltShape (*shape_plt)(PltWishes wishes);
  void (*write_plt)(const PltImage *image);

  // These may be NULL. The first returns whether it has changed any size: see layout/adjustments.h.
  bool (*adjust)(const struct Adjuster *adjuster);
  // Returns whether it has asked for more slots of the GOT, so that the tables must be made again.
  bool (*add_far_slots)(const struct Addresses *addresses);
  void (*write_stubs)(const struct Image *image);
  void (*calculate)(const struct Patch *patch, const ElfReloc *reloc,
                    RelocType type); // RELOC_ARITHMETIC
} Target;

extern const Target x86_64_target, i386_target, aarch64_target, riscv64_target, riscv32_target;

// The target that -m names, or the default one for NULL. An unknown name ends the process.
const Target *find_target(const char *emulation);

// These return NULL if there is none.
const Target *target_of_elf(Bytes file);
const Target *target_of_triple(const char *triple);
const Target *target_of_format(const char *format);

// Prints the lines by which libtool learns that weld makes ELF shared libraries.
void print_targets(void);

const char *reloc_name(const Target *target, u32 type);

// What is wrong with a relocation of the kind RELOC_UNKNOWN.
const char *explain_unknown_reloc(const Target *target, u32 type);
