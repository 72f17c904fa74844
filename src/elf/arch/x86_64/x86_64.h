// What the parts of the x86-64 target share: the table of relocation types.
#pragma once

#include "elf/format.h"
#include "elf/target.h"

// In the psABI's terms: S is the symbol, A the addend, P the place and GOT the table's base.
typedef enum {
  RELOC_UNKNOWN,
  RELOC_NONE,
  RELOC_POINTER,        // S + A, in 64 bits
  RELOC_ABSOLUTE,       // S + A, in fewer
  RELOC_RELATIVE,       // S + A - P
  RELOC_CALL,           // the same, through the PLT if need be
  RELOC_SLOT,           // the symbol's GOT slot + A - P
  RELOC_RELAXABLE_SLOT, // the same, in an instruction that may be rewritten
  RELOC_SLOT_OFFSET,    // its slot + A - GOT
  RELOC_FROM_GOT,       // S + A - GOT
  RELOC_CALL_FROM_GOT,  // the same, through the PLT if need be
  RELOC_GOT_BASE,       // GOT + A - P
  RELOC_SIZE,           // the symbol's size + A
  // Those from here on are for thread-local variables.
  RELOC_TLS_INDEX,  // general dynamic
  RELOC_TLS_MODULE, // local dynamic
  RELOC_TLS_OFFSET, // within the module's block
  RELOC_TP_SLOT,    // initial exec
  RELOC_TP_OFFSET,  // local exec
  RELOC_DESCRIPTOR,
  RELOC_DESCRIPTOR_CALL,
} RelocKind;

typedef enum { RANGE_ANY, RANGE_SIGNED, RANGE_UNSIGNED, RANGE_EITHER } Range;

typedef struct {
  u8 kind;
  u8 width; // in bytes
  u8 range;
} RelocType;

// Types for instructions with APX's longer prefixes, which older C libraries do not name.
enum {
  RELOC_TYPE_CODE_4_TLSDESC = 45,
  RELOC_TYPE_LIMIT = 52,
};

extern const RelocType x86_64_reloc_types[RELOC_TYPE_LIMIT + 1];

static ALWAYS_INLINE RelocType type_of_reloc(const ElfReloc *reloc) {
  return x86_64_reloc_types[lesser(reloc->type, RELOC_TYPE_LIMIT)];
}

void x86_64_scan(struct Scan *scan);
void x86_64_relocate(struct Patch *patch);
void x86_64_relocate_unloaded(struct Patch *patch);
void x86_64_write_plt(const PltImage *image);

enum { PLT_HEADER_SIZE = 16, PLT_ENTRY_SIZE = 16, RESERVED_PLT_SLOTS = 3 };
