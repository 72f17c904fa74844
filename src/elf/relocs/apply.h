// Applying relocations: the second of the two passes over them. scan.h is the first.
//
// By now every address is known, and the section's bytes have been copied into the output. Each
// relocation's formula (see reloc_types.h) is computed and stored in its field. If the value is
// known only at run time, a dynamic relocation is written to .rela.dyn instead (see references.h).
//
// A processor supplies Target.relocate, which is a single call of relocate_section (apply_loop.h).
// The loop computes every RelocKind before FIRST_ARCH_RELOC, and stores into fields of whole bytes.
// The processor's own functions must:
//
//   - store a value into the bits of an instruction (ArchStore), after check_range and
//     check_alignment;
//   - compute and store the other kinds (ArchApply), with the functions below for S, L and G;
//   - relax exactly the instructions that the scan expected to be relaxed, and skip the same
//     relocations. A GOT entry, a PLT entry or room for a dynamic relocation exists only if the
//     scan asked for it;
//   - call note_rewrite or note_new_type for each rewritten instruction, for --emit-relocs;
//   - touch only the bytes and relocations within SLICE_MARGIN of the field: see slices.h.
//
// The scan has checked each relocation's symbol index and offset, so they can be trusted here. Code
// that looks at the bytes around a field must check those bounds itself. Sections are relocated in
// parallel. Non-alloc sections are not scanned, and have a loop of their own in non_alloc.c.
#pragma once

#include "elf/relocs/references.h"
#include "elf/write/image.h"

// The state of one thread's work on one section, one slice or one .eh_frame record.
typedef struct RelocContext {
  const Image *image;
  const Link *link;
  // These two repeat what the Link has, to save the loop a load for each relocation.
  const Addresses *addresses;
  OutputMode mode;
  const SymbolView *view;
  const InputSection *section;
  SectionId id;
  const ElfRela *relocs;
  u32 reloc_count;
  u64 end; // The offset in the input section before which every field must end.
  // Adding r_offset to these gives a field's position in the file and its address, P. For an
  // .eh_frame record, they are shifted by the distance that the record has moved in its section.
  u64 file_offset, address;
  // The indexes of the section's next entries in .rela.dyn. The scan counted those entries, and
  // applying must write exactly as many.
  DynRelocCounts next;
  const u64 *own_addresses; // Those of the section's file, or NULL. See find_own_addresses.
  bool is_trial; // The addresses are provisional, so a value that does not fit is not reported.
} RelocContext;

RelocContext make_reloc_context(const Image *image, SectionId id);

// A context without an image, with which relaxation can compute values but store nothing.
RelocContext dry_run_context(const Link *link, SectionId id);

// Narrows the context of an .eh_frame section to one of its records.
static inline RelocContext context_for_eh_record(const RelocContext *whole,
                                                 const EhRecordIterator *at) {
  RelocContext context = *whole;
  context.relocs = at->record->reloc_count ? whole->relocs + at->record->first_reloc : NULL;
  context.reloc_count = at->record->reloc_count;
  context.end = at->record->offset + at->record->size;
  context.file_offset += (u64)at->offset - at->record->offset;
  context.address += (u64)at->offset - at->record->offset;
  return context;
}

// The rare cases of store_field: a narrow field, or a value that may be out of range.
void store_checked(const RelocContext *context, const ElfRela *reloc, RelocType type, u8 *field,
                   u64 value);

// Reports "PLACE: relocation TYPE against SYMBOL PROBLEM".
void report_bad_reloc(const RelocContext *context, const ElfRela *reloc, const char *problem) COLD;

static ALWAYS_INLINE u8 *field_of(const RelocContext *context, const ElfRela *reloc) {
  return context->image->data + (context->file_offset + reloc->r_offset);
}

// Returns a relocation's symbol, whose `value` is its final address.
static ALWAYS_INLINE Symbol symbol_for(const RelocContext *context, const ElfRela *reloc) {
  const SymbolView *view = context->view;
  u32 index = reloc->r_sym, first_global = view->table.first_global;
  if (index >= first_global)
    return context->addresses->globals[view->globals[index - first_global]];
  return place_symbol(context->link, own_symbol(view, index), reloc->r_addend);
}

// Returns 0 if find_own_addresses does not have the symbol.
static ALWAYS_INLINE u64 own_address_for(const RelocContext *context, const ElfRela *reloc) {
  return LIKELY(context->own_addresses) ? context->own_addresses[reloc->r_sym] : 0;
}

// Works like symbol_for, but an own symbol comes with no section and no flags. That takes one cache
// miss, instead of up to five.
static ALWAYS_INLINE Symbol quick_symbol_for(const RelocContext *context, const ElfRela *reloc) {
  u64 address = own_address_for(context, reloc);
  return address ? (Symbol){address, .kind = SYMBOL_IN_SECTION} : symbol_for(context, reloc);
}

static ALWAYS_INLINE SymbolId id_of(const RelocContext *context, const ElfRela *reloc) {
  return id_in(context->view, reloc->r_sym);
}

static ALWAYS_INLINE const GotIndexes *got_indexes_for(const RelocContext *context,
                                                       const ElfRela *reloc) {
  return got_indexes_of(&context->link->synthetic->got, id_of(context, reloc));
}

// Returns S. The address of an ifunc or of an imported function is that of its PLT entry, which the
// scan has asked for.
static ALWAYS_INLINE u64 address_for(const RelocContext *context, const ElfRela *reloc,
                                     Symbol symbol) {
  bool is_in_plt =
      UNLIKELY(is_called_through_plt(symbol)) &&
      (symbol.flags & IS_IFUNC || (symbol.flags & IS_FUNCTION && symbol.kind == SYMBOL_IMPORTED));
  return is_in_plt ? plt_address(context->link, id_of(context, reloc)) : symbol.value;
}

// Returns L, the address that a call goes to.
static ALWAYS_INLINE u64 call_address_for(const RelocContext *context, const ElfRela *reloc,
                                          Symbol symbol) {
  return has_plt_entry_for_calls(context->mode, symbol)
             ? plt_address(context->link, id_of(context, reloc))
             : symbol.value;
}

// The same, for a symbol that is known by its id.
static inline u64 call_address_by_id(const Link *link, SymbolId id) {
  Symbol symbol = placed_by_id(link, id);
  return has_plt_entry_for_calls(*link->mode, symbol) ? plt_address(link, id) : symbol.value;
}

// Returns GOT + G.
static ALWAYS_INLINE u64 got_entry_address(const RelocContext *context, const ElfRela *reloc) {
  return got_address(context->link, got_indexes_for(context, reloc)->address);
}

// Stores a value in a field of whole bytes, and reports an overflow.
static ALWAYS_INLINE void store_field(const RelocContext *context, const ElfRela *reloc,
                                      RelocType type, u8 *field, u64 value) {
  if (LIKELY(type.width == 4 &&
             (type.range == RANGE_SIGNED ? (i64)value == (i32)value : value == (u32)value)))
    store32(field, value);
  else if (type.width == 8)
    store64(field, value);
  else
    store_checked(context, reloc, type, field, value);
}

// The checks below are for a value that goes into some bits of an instruction.
COLD void report_range(const RelocContext *context, const ElfRela *reloc, RelocType type,
                       u64 value);
COLD void report_branch_range(const RelocContext *context, const ElfRela *reloc, u64 distance,
                              u32 bits);

static ALWAYS_INLINE void check_range(const RelocContext *context, const ElfRela *reloc,
                                      RelocType type, u64 value) {
  if (UNLIKELY(!fits_in_bits(value, type.range, type.bits)))
    report_range(context, reloc, type, value);
}

static ALWAYS_INLINE void check_branch_range(const RelocContext *context, const ElfRela *reloc,
                                             u64 distance, u32 bits) {
  if (UNLIKELY(!fits_in_bits(distance, RANGE_SIGNED, bits)))
    report_branch_range(context, reloc, distance, bits);
}

static ALWAYS_INLINE void check_alignment(const RelocContext *context, const ElfRela *reloc,
                                          u64 value, u32 align) {
  if (UNLIKELY(value & (align - 1)))
    report_bad_reloc(context, reloc, format("needs an address that is a multiple of %u", align));
}

// Returns an address less the start of the loaded segment that holds it.
u64 offset_in_segment(const RelocContext *context, u64 address);

// Returns Z.
u64 size_of_symbol(const RelocContext *context, const ElfRela *reloc);

// These return the field's contents for R_ABS_WORD, R_PC_DYNAMIC and R_SIZE, in that order. Each
// also writes a dynamic relocation if one is needed.
u64 pointer_for(RelocContext *context, const ElfRela *reloc, Symbol symbol);
u64 distance_for(RelocContext *context, const ElfRela *reloc, Symbol symbol);
u64 size_for(RelocContext *context, const ElfRela *reloc, Symbol symbol);

// Code that rewrites an instruction calls note_rewrite with the relocation that the new instruction
// would have, for --emit-relocs. Its offset and symbol index are still those of the input file.
void record_rewrite(const RelocContext *context, const ElfRela *reloc, ElfRela rewritten);

static ALWAYS_INLINE void note_rewrite(const RelocContext *context, const ElfRela *reloc,
                                       ElfRela rewritten) {
  if (UNLIKELY(context->mode.emits_relocs))
    record_rewrite(context, reloc, rewritten);
}

// Like note_rewrite, where only the type changes. Type 0 says that the instruction needs no
// relocation.
static ALWAYS_INLINE void note_new_type(const RelocContext *context, const ElfRela *reloc,
                                        u32 type) {
  note_rewrite(context, reloc,
               (ElfRela){.r_offset = reloc->r_offset,
                         .r_type = type,
                         .r_sym = type ? reloc->r_sym : 0,
                         .r_addend = type ? reloc->r_addend : 0});
}

// Returns the value that a relocation's field gets in place of an address in a discarded section.
u64 tombstone_for(const RelocContext *context, const ElfRela *reloc);

void relocate_non_alloc(RelocContext *context);
