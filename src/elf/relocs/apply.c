// The out-of-line parts of applying relocations: making a context, writing dynamic relocations, and
// reporting values that are out of range.
#include "elf/relocs/apply.h"

#include "base/diagnostics.h"
#include "elf/diagnostics/places.h"

static ALWAYS_INLINE RelocContext context_for(const Link *link, SectionId id) {
  const InputSection *section = &link->sections->all[id];
  return (RelocContext){.link = link,
                        .addresses = link->addresses,
                        .mode = *link->mode,
                        .view = &link->symbols->views[section->file],
                        .section = section,
                        .id = id,
                        .relocs = section->relocs,
                        .reloc_count = section->reloc_count,
                        .end = section->size,
                        .address = link->layout->section_addresses[id]};
}

RelocContext dry_run_context(const Link *link, SectionId id) { return context_for(link, id); }

RelocContext make_reloc_context(const Image *image, SectionId id) {
  const DynRelocCounts *starts = image->link->synthetic->dynamic.relocs.section_starts;
  RelocContext context = context_for(image->link, id);
  context.image = image;
  context.own_addresses = image->own_addresses ? image->own_addresses[context.section->file] : NULL;
  context.file_offset = file_offset_of(image->link->layout, id);
  context.next = starts ? starts[id] : (DynRelocCounts){0};
  return context;
}

u64 offset_in_segment(const RelocContext *context, u64 address) {
  u64 start = 0;
  EACH(segment, context->link->layout->segments)
    if (segment->p_type == PT_LOAD && segment->p_vaddr <= address)
      start = max(start, segment->p_vaddr);
  return address - start;
}

u64 size_of_symbol(const RelocContext *context, const ElfRela *reloc) {
  const Symbols *symbols = context->link->symbols;
  if (reloc->r_sym < context->view->table.first_global)
    return context->view->table.entries[reloc->r_sym].st_size;
  SymbolId id = id_of(context, reloc);
  const ResolvedSymbol *resolved = &symbols->resolution->resolved[id];
  if (is_common_winner(resolved))
    return commons_of(symbols->resolution)->sizes[resolved->name];
  SymbolAnchor anchor = unpack_anchor(symbols->globals[id].value);
  if (is_anchored(symbols->globals[id]) && anchor.kind == ANCHOR_ASSIGNED)
    return symbols->script_symbols[anchor.number].size;
  return elf_sym_of(symbols->resolution, id)->st_size;
}

// Returns what the field must hold: the addend for REL, which has no other place for it, or else 0.
static u64 add_symbolic_reloc(RelocContext *context, const ElfRela *reloc, u32 type) {
  ElfRela *table = synthetic_data(context->image, SYN_RELA_DYN);
  u32 index = context->link->synthetic->dynamic.dynsym.indexes[id_of(context, reloc)];
  table[context->next.symbolic++] = (ElfRela){.r_offset = context->address + reloc->r_offset,
                                              .r_type = type,
                                              .r_sym = index,
                                              .r_addend = reloc->r_addend};
  return context->link->target->class->is_rela ? 0 : reloc->r_addend;
}

u64 pointer_for(RelocContext *context, const ElfRela *reloc, Symbol symbol) {
  const Target *target = context->link->target;
  RelocAction action =
      action_for(context->mode, symbol, ADDRESS_ABS_WORD, is_writable(context->section));
  if (action == ACTION_SYMBOLIC)
    return add_symbolic_reloc(context, reloc, target->dynamic.abs_word);
  u64 value = address_for(context, reloc, symbol) + reloc->r_addend;
  ElfRela *table = synthetic_data(context->image, SYN_RELA_DYN);
  if (action == ACTION_RELATIVE && !goes_in_relr(context->mode, context->section, reloc->r_offset))
    table[context->next.relative++] = (ElfRela){.r_offset = context->address + reloc->r_offset,
                                                .r_type = target->dynamic.relative,
                                                .r_addend = (i64)value};
  return value;
}

u64 distance_for(RelocContext *context, const ElfRela *reloc, Symbol symbol) {
  if (action_for(context->mode, symbol, ADDRESS_PC_DYNAMIC, is_writable(context->section)) ==
      ACTION_SYMBOLIC)
    return add_symbolic_reloc(context, reloc, context->link->target->dynamic.pc32);
  return address_for(context, reloc, symbol) + reloc->r_addend -
         (context->address + reloc->r_offset);
}

u64 size_for(RelocContext *context, const ElfRela *reloc, Symbol symbol) {
  return is_sized_by_loader(context->mode, symbol, is_writable(context->section))
             ? add_symbolic_reloc(context, reloc, reloc->r_type)
             : size_of_symbol(context, reloc) + reloc->r_addend;
}

void record_rewrite(const RelocContext *context, const ElfRela *reloc, ElfRela rewritten) {
  const InputSection *section = context->section;
  ElfRela **shared = &context->image->rewritten_relocs[context->id];
  ElfRela *relocs = __atomic_load_n(shared, __ATOMIC_ACQUIRE);
  // Threads may share the section, and must then agree on one copy.
  if (!relocs) {
    ElfRela *copy = ENLARGE(section->relocs, section->reloc_count, section->reloc_count);
    if (__atomic_compare_exchange_n(shared, &relocs, copy, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE))
      relocs = copy;
  }
  relocs[reloc - section->relocs] = rewritten;
}

void report_bad_reloc(const RelocContext *context, const ElfRela *reloc, const char *problem) {
  if (context->is_trial)
    return;
  report_reloc(context->link->sections, context->link->symbols, context->link->target, context->id,
               reloc, report_recoverable, problem);
}

static const char *advise_on_overflow(const RelocContext *context, i64 most) {
  if (most < INT32_MAX)
    return "";
  return is_alloc(context->section) ? "; recompile with -mcmodel=medium, or with -mcmodel=large if "
                                      "the symbol is in code"
                                    : "; recompile with -gdwarf64 or -gsplit-dwarf";
}

void store_checked(const RelocContext *context, const ElfRela *reloc, RelocType type, u8 *field,
                   u64 value) {
  i64 half = (i64)1 << (8 * type.width - 1),
      most = (type.range == RANGE_SIGNED ? half : 2 * half) - 1;
  i64 least = type.range == RANGE_UNSIGNED ? 0 : type.range == RANGE_WRAPPING ? -2 * half : -half;
  i64 number = is_elf64(context->link->target->class) ? (i64)value : (i32)value;
  if (type.range != RANGE_ANY && (number < least || number > most))
    report_bad_reloc(context, reloc,
                     format("is out of range: %ld is not in [%ld, %ld]%s", number, least, most,
                            advise_on_overflow(context, most)));
  memcpy(field, &value, type.width);
}

void report_range(const RelocContext *context, const ElfRela *reloc, RelocType type, u64 value) {
  i64 least = type.range == RANGE_SIGNED ? -((i64)1 << (type.bits - 1)) : 0;
  report_bad_reloc(context, reloc,
                   format("is out of range: %ld is not in [%ld, %ld]%s", (i64)value, least,
                          least + ((i64)1 << type.bits) - 1,
                          type.kind == R_GOT_PC ? "; recompile with -fPIC" : ""));
}

void report_branch_range(const RelocContext *context, const ElfRela *reloc, u64 distance,
                         u32 bits) {
  u64 place = context->address + reloc->r_offset;
  report_bad_reloc(
      context, reloc,
      format("is out of range: the branch from %#lx to %#lx goes %lu bytes, and can go %s", place,
             place + distance, min(distance, -distance), spell_size((u64)1 << (bits - 1))));
}
