// The loop that applies an alloc section's relocations, which apply.h explains. It is inlined into
// each processor's Target.relocate, so that the processor's functions are inlined in turn.
#pragma once

#include "elf/relocs/apply.h"

// Stores a value that the loop has computed.
typedef void ArchStore(const RelocContext *context, const ElfRela *reloc, RelocType type,
                       u64 value);

// Applies a relocation whose kind is FIRST_ARCH_RELOC or later. Returns how many of the following
// relocations to skip.
typedef u32 ArchApply(RelocContext *context, const ElfRela *reloc, RelocType type, Symbol symbol);

// Sees each relocation before the loop does. Returns true if it has applied it.
typedef bool ArchIntercept(RelocContext *context, const ElfRela *reloc, RelocType type);

// A processor's part in the loop. All but `relocate_own` may be NULL.
typedef struct {
  ArchIntercept *intercept;
  ArchStore *store_own;       // For the types that have a `form`.
  ArchStore *store_undefined; // For an undefined symbol, if the loop has computed the value.
  ArchApply *relocate_own;
} ArchRelocator;

static ALWAYS_INLINE u64 generic_value(RelocContext *context, const ElfRela *reloc, RelocKind kind,
                                       Symbol symbol) {
  u64 addend = reloc->r_addend, place = context->address + reloc->r_offset,
      got = context->addresses->got_base;
  switch (kind) {
  case R_ABS_WORD:
    return pointer_for(context, reloc, symbol);
  case R_ABS:
    return address_for(context, reloc, symbol) + addend;
  case R_PC:
    return address_for(context, reloc, symbol) + addend - place;
  case R_PC_DYNAMIC:
    return distance_for(context, reloc, symbol);
  case R_PLT_PC:
    return call_address_for(context, reloc, symbol) + addend - place;
  case R_GOT_PC:
    return got_entry_address(context, reloc) + addend - place;
  case R_GOT_OFF:
    return got_entry_address(context, reloc) + addend - got;
  case R_GOTREL:
    return address_for(context, reloc, symbol) + addend - got;
  case R_PLT_GOTREL:
    return call_address_for(context, reloc, symbol) + addend - got;
  case R_GOT_BASE_PC:
    return got + addend - place;
  case R_SEGMENT_REL:
    return offset_in_segment(context, address_for(context, reloc, symbol)) + addend;
  default: // R_SIZE
    return size_for(context, reloc, symbol);
  }
}

// Whether the kind's formula comes to S + A - P for one of the output's own symbols.
static ALWAYS_INLINE bool is_pc_relative(RelocKind kind) {
  _Static_assert(R_PC_DYNAMIC == R_PC + 1 && R_PLT_PC == R_PC + 2, "this tests for a range");
  return kind >= R_PC && kind <= R_PLT_PC;
}

static ALWAYS_INLINE void relocate_section(RelocContext *context, const RelocTable *table,
                                           ArchRelocator arch) {
  const RelocTable types = *table;
  for (const ElfRela *reloc = context->relocs, *end = reloc + context->reloc_count; reloc < end;
       reloc++) {
    RelocType type = look_up_reloc(&types, reloc->r_type);
    if (arch.intercept && arch.intercept(context, reloc, type))
      continue;
    // Most relocations take this path, which has no branch that the processor could guess wrongly.
    u64 address = own_address_for(context, reloc);
    if (LIKELY((address != 0) & is_pc_relative(type.kind) & !(arch.store_own && type.form))) {
      store_field(context, reloc, type, field_of(context, reloc),
                  address + reloc->r_addend - (context->address + reloc->r_offset));
      continue;
    }
    Symbol symbol = type.kind < FIRST_ARCH_RELOC ? quick_symbol_for(context, reloc)
                                                 : symbol_for(context, reloc);
    if (UNLIKELY(type.kind == R_NONE || symbol.kind == SYMBOL_DISCARDED))
      continue;
    if (type.kind >= FIRST_ARCH_RELOC)
      reloc += arch.relocate_own(context, reloc, type, symbol);
    else if (arch.store_undefined && UNLIKELY(symbol.kind == SYMBOL_UNDEFINED))
      arch.store_undefined(context, reloc, type, generic_value(context, reloc, type.kind, symbol));
    else if (arch.store_own && type.form)
      arch.store_own(context, reloc, type, generic_value(context, reloc, type.kind, symbol));
    else
      store_field(context, reloc, type, field_of(context, reloc),
                  generic_value(context, reloc, type.kind, symbol));
  }
}
