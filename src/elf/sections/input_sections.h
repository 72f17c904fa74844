// Input sections: the sections of all the objects in the link, numbered in one array.
//
// An input section is the unit that a linker keeps, discards and moves. Once symbols are resolved,
// this phase gives each one a SectionId and an InputSection, which has all that later phases need
// from its section header and its relocation section. Those phases keep their own results in arrays
// indexed by SectionId. The ids are in link order:
//
//   0   | a.o: .text .data COMMON | b.o: .text .rodata | .interp ... .got ... .strtab
//   none                                                 synthetic sections
//
// Each common symbol gets a section of its own, and the linker's synthetic sections come last, so
// that layout can treat them all alike. The members of a discarded COMDAT group get no id (see
// comdat.h). A section that is discarded for another reason, such as /DISCARD/ or --strip-debug,
// uses up an id, and has the kind SECTION_DROPPED.
//
// Some sections are not for the output at all, but tell the linker about their object:
// .note.GNU-stack, .note.gnu.property and the processor's attributes. What they say is collected in
// a FileSummary for each object, and the summaries are merged into totals for the link.
#pragma once

#include "elf/link.h"
#include "elf/sections/gnu_properties.h"
#include "elf/sections/script_rules.h"
#include "elf/symbols/resolve.h"
#include "elf/synthetic_sections.h"
#include "lto/driver/driver.h"

// An SHF_LINK_ORDER section may link to another such section. Chains are followed only this far,
// which is more than compilers need, and which stops a cycle in a damaged file.
enum { MAX_LINK_ORDER_DEPTH = 8 };

// Sections are numbered from 1 in link order. 0 means no section.
typedef u32 SectionId;

typedef enum {
  SECTION_DROPPED,   // Not in the output.
  SECTION_PLAIN,     // Copied whole.
  SECTION_MERGEABLE, // Strings or constants (SHF_MERGE), of which the output keeps one copy each.
  SECTION_EH_FRAME,  // Split into records: see eh_frame.h.
  SECTION_SFRAME,    // Merged into one table: see sframe.h.
  SECTION_EXIDX,     // Sorted into one table: see exidx.h.
  SECTION_SYNTHETIC, // Made by the linker.
} SectionKind;
_Static_assert(SECTION_DROPPED == 0, "a section is dropped unless it is classified");

typedef struct {
  const u8 *data;        // NULL if the section is all zeros.
  const ElfRela *relocs; // NULL if they are still in InputSections.rel_tables.
  const char *name;
  u64 size;
  u32 reloc_count;
  FileId file;
  // The next in a circular list of sections that are kept or removed together, or 0. See comdat.h.
  SectionId next_dependent;
  SectionId linked_to; // The section that an SHF_LINK_ORDER section describes (sh_link), or 0.
  u32 type, flags;     // sh_type and sh_flags.
  u16 entsize;         // sh_entsize, or 0 if that does not fit.
  u8 align_log2;
  u8 kind;         // A SectionKind.
  bool is_gc_root; // --gc-sections keeps the section even if nothing refers to it.
} InputSection;

// A section's type and flags in one byte. An orphan section is placed near sections whose traits
// are like its own.
enum {
  TRAIT_EXISTS = 1 << 0, // Set for every section that is not dropped.
  TRAIT_ALLOC = 1 << 1,
  TRAIT_HAS_BYTES = 1 << 2, // The type is not SHT_NOBITS.
  TRAIT_WRITABLE = 1 << 3,
  TRAIT_CODE = 1 << 4,
  TRAIT_TLS = 1 << 5,
  TRAIT_SPECIAL_TYPE = 1 << 6, // The type is neither SHT_PROGBITS nor SHT_NOBITS.
};

// What one object means for the link as a whole. It is filled in as the object's sections are read.
typedef struct FileSummary {
  Properties properties;
  Bytes
      attributes; // The contents of the processor's attributes section, such as .riscv.attributes.
  bool wants_executable_stack, has_code;
  u64 alloc_size;               // The total size of its SHF_ALLOC sections.
  IdList c_identifier_sections; // The sections that can have __start_ and __stop_ symbols.
  IdList sframe_sections, pubnames_sections, property_sections;
  IdList unfinished; // The indexes of the sections that need more work once all have been read.
} FileSummary;

typedef struct InputSections {
  const Resolution *resolution;    // Its FileIds and SymbolIds index `ids` and `commons`.
  const ScriptRules *script_rules; // Compiled by this phase. `rules` holds their numbers.
  SectionId limit;                 // One more than the last id.
  SectionId first_synthetic;
  SectionId first_generated; // The same, or the id of the gateways just before it: see gateways.h.

  // These are indexed by SectionId. The compact arrays spare a pass over all sections from reading
  // each InputSection.
  InputSection *all;
  u32 *rules; // The number of the script rule that selects the section, or ORPHAN.
  u8 *kinds;  // A copy of InputSection.kind.
  u8 *traits;
  // Most REL relocations are for debug information, and most links only apply those. They then stay
  // in their tables until that moment, which saves three times their size in memory. The array is
  // NULL if no section's may stay.
  const Elf32Rel **rel_tables;

  SectionId **ids;    // Indexed by FileId and then by section header. A discarded section has 0.
  SectionId *commons; // Indexed by SymbolId. NULL if the link has no common symbols.

  // If a section's name is a C identifier, the linker defines `__start_NAME` and `__stop_NAME`
  // around all the sections of that name. There is one list here for each such name.
  VEC(IdList) start_stop_sections;
  Map start_stop_numbers; // Maps a name to its position in start_stop_sections, from 1.

  IdList sframe_sections;   // Those of the kind SECTION_SFRAME, in order.
  IdList pubnames_sections; // Dropped, but read for --gdb-index: see debug/units.h.

  // The totals of the objects' summaries.
  Abi abi;
  Properties properties;
  bool has_executable_stack;
  FileId executable_stack_asker; // The first object that asks for one, or 0.
  u64 alloc_size;                // Measured before garbage collection and merging.
} InputSections;

// `constructors` lists the array entries that LTO has moved away from their files: see
// init_array.h.
const InputSections *gather_sections(const Link *link, ConstructorEntries constructors);

// Sets a section's kind and script rule. The arrays `kinds` and `traits` repeat what the
// InputSection says, and only this function writes them, so the two cannot disagree.
void classify_section(InputSections *sections, SectionId id, SectionKind kind, u32 rule);

// Returns a phrase for a message, such as "file.o:(.text+0x1f)".
const char *describe_place(const InputSections *sections, SectionId id, u64 offset);

static inline SectionId synthetic_section_id(const InputSections *sections,
                                             SyntheticSection synthetic) {
  return sections->first_synthetic + synthetic;
}

// A linker script may discard a synthetic section, and the options leave out one form of .rela.dyn.
static inline bool is_kept_synthetic(const InputSections *sections, SyntheticSection synthetic) {
  return sections->kinds[synthetic_section_id(sections, synthetic)] != SECTION_DROPPED;
}

// An .eh_frame section counts as read-only whatever its flags say, because its records are moved
// and shared between files.
static inline bool is_writable(const InputSection *section) {
  return section->flags & SHF_WRITE && section->kind != SECTION_EH_FRAME;
}

static inline bool is_alloc(const InputSection *section) { return section->flags & SHF_ALLOC; }

// Whether a non-alloc section keeps alive the sections that it refers to. A tracing probe's note
// does, since it is useless without the addresses that it names. Debug information never does.
bool is_non_alloc_root(const InputSection *section);

// Only the first few relocations are prefetched. After those, the processor's own prefetcher
// follows.
enum { PREFETCHED_RELOCS = 64 };
static inline void prefetch_relocs(const InputSection *section) {
  if (section->relocs)
    prefetch_bytes(section->relocs, min(section->reloc_count, PREFETCHED_RELOCS) * sizeof(ElfRela));
}

// Whether a section gets an output section of its own, which no script rule may override except to
// discard it. That is so for --unique, for the members of a group that -r preserves, and for an
// alloc section with SHF_EXCLUDE.
bool is_unique_section(const ElfOptions *options, const InputSection *section);
