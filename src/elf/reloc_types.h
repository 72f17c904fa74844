// What a type of relocation does. Each processor has a table of these.
#pragma once

#include "base/types.h"

// In the terms of the ABIs: S is the symbol, A the addend, P the place and GOT the table's base.
typedef enum {
  RELOC_UNKNOWN, // or, if it has a name, known but not supported in an object
  RELOC_NONE,
  RELOC_POINTER,       // S + A, in a whole word
  RELOC_ABSOLUTE,      // S + A, in less
  RELOC_RELATIVE,      // S + A - P
  RELOC_DISTANCE,      // the same, and the loader can do it too
  RELOC_CALL,          // the same, through the PLT if need be
  RELOC_SLOT,          // the symbol's GOT slot + A - P
  RELOC_SLOT_OFFSET,   // its slot + A - GOT
  RELOC_FROM_GOT,      // S + A - GOT
  RELOC_CALL_FROM_GOT, // the same, through the PLT if need be
  RELOC_GOT_BASE,      // GOT + A - P
  RELOC_SIZE,          // the symbol's size + A

  // From here on, each processor has its own way.
  RELOC_RELAXABLE_SLOT, // a load from the GOT, in an instruction that may be rewritten
  RELOC_BRANCH,         // like RELOC_CALL, in an instruction of limited reach
  RELOC_LOW_PART,       // of what the relocation at S has the high part of
  RELOC_ARITHMETIC,     // S + A is added to a number, or taken from it, or the like

  // From here on, they are for thread-local variables.
  RELOC_TLS_INDEX,  // general dynamic
  RELOC_TLS_MODULE, // local dynamic
  RELOC_TLS_OFFSET, // within the module's block
  RELOC_TP_SLOT,    // initial exec
  RELOC_TP_OFFSET,  // local exec
  RELOC_DESCRIPTOR,
  RELOC_DESCRIPTOR_CALL,

  FIRST_OWN_RELOC = RELOC_RELAXABLE_SLOT,
  FIRST_TLS_RELOC = RELOC_TLS_INDEX,
} RelocKind;

typedef enum {
  RANGE_ANY,
  RANGE_SIGNED,
  RANGE_UNSIGNED,
  RANGE_EITHER,
  RANGE_WRAPPING, // for code in which addresses are as narrow as the field
} Range;

typedef struct __attribute__((aligned(8))) {
  u8 kind;
  u8 width; // in bytes
  u8 range;
  // For a field that is some bits of an instruction
  u8 form;        // 0 if it is whole bytes; otherwise the processor's own
  u8 shift, bits; // what is dropped of the value, and the size of its range
} RelocType;

static ALWAYS_INLINE bool fits_in_bits(u64 value, Range range, u32 bits) {
  return range == RANGE_ANY ||
         (value + (range == RANGE_SIGNED ? (u64)1 << (bits - 1) : 0)) >> bits == 0;
}

typedef struct {
  const RelocType *types; // one more than `limit`, which is unknown
  const char *const *names;
  u32 limit;
  const char *prefix;
} RelocTable;

// For a list of X(number, name, kind, width, range).
#define AS_RELOC_TYPE(number, name, kind, width, range)                                            \
  [number] = {RELOC_##kind, width, RANGE_##range, 0, 0, 0},
#define AS_RELOC_NAME(number, name, ...) [number] = #name,

static ALWAYS_INLINE RelocType look_up_reloc(const RelocTable *table, u32 type) {
  return table->types[lesser(type, table->limit)];
}
