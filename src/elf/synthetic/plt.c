// The PLT, which plt.h explains: numbering its entries, sizing its sections, and writing them.
#include "elf/synthetic/plt.h"

#include "base/parallel.h"
#include "elf/synthetic/got.h"
#include "elf/synthetic/mark_plt.h"
#include "elf/write/image.h"

static PltEntryKind kind_of_entry(const Symbols *symbols, SymbolId id, Symbol symbol) {
  if (symbol.flags & IS_IFUNC)
    return PLT_IFUNC;
  if (!(symbol.flags & IS_PREEMPTIBLE))
    return PLT_ABSOLUTE;
  return is_preemptible_ifunc(symbols, id) ? PLT_PREEMPTIBLE_IFUNC : PLT_IMPORTED;
}

u32 add_plt_entry(PltEntries *plt, PltCounts *next, const Symbols *symbols, SymbolId id,
                  Symbol symbol) {
  PltEntryKind kind = kind_of_entry(symbols, id, symbol);
  u32 entry = first_plt_entry(plt, kind) + next->of_kind[kind]++;
  if (plt->symbols)
    plt->symbols[entry] = id;
  return entry;
}

u32 irelative_count(const Got *got) {
  return got->plt.counts.of_kind[PLT_IFUNC] + got->counts.relocs[RELOCS_IRELATIVE];
}

// Android's loader accepts them in .rela.plt. Its packed table would be too early for a resolver
// that reads what RELR fills in.
u32 rela_iplt_count(const Link *link, const Got *got) {
  bool are_in_rela_dyn = link->target->has_only_jump_slots && link->mode->is_dynamic &&
                         !link->options->pack_dyn_relocs_android;
  return are_in_rela_dyn ? 0 : irelative_count(got);
}

// The lowest bit of the feature property is IBT on x86, BTI on AArch64, and one of two schemes for
// landing pads on RISC-V.
static bool needs_landing_pads(const InputSections *sections, const Target *target,
                               const ElfOptions *options) {
  return (options->z_ibtplt && target->features.bits[FEATURE_IBT]) ||
         property_value(sections->properties, target->features.property) &
             (1 | target->features.bits[FEATURE_ZICFILP_FUNC_SIG]);
}

PltShape plan_plt(const Link *link, const Got *got) {
  const Target *target = link->target;
  const ElfOptions *options = link->options;
  PltShape shape = target->shape_plt(
      (PltOptions){.has_landing_pads = needs_landing_pads(link->sections, target, options),
                   .has_pac = options->z_pac_plt,
                   .is_pic = is_pic(options),
                   .abi_features = link->sections->abi.features});
  shape.imported_count = jump_slot_count(&got->plt);
  // Only lazy binding goes through the header of .plt.
  if (!shape.imported_count)
    shape.header_size = 0;
  bool needs_got_plt = plt_count(&got->plt) || irelative_count(got) ||
                       (defines_got_symbol(link->symbols) && !target->got_has_base);
  if (!needs_got_plt)
    shape.got_plt_header_words = 0;
  return shape;
}

// Returns the offset of an entry's slot in .got.plt.
static u64 slot_offset(const PltShape *shape, const ElfClass *class, u32 entry) {
  return (shape->got_plt_header_words + (u64)entry) * class->word;
}

void size_plt(Extent *extents, const Link *link, const PltShape *shape, const Got *got) {
  const ElfClass *class = link->target->class;
  u32 count = plt_count(&got->plt);
  u64 entries_size = plt_entry_offset(shape, count), reloc_size = class->sizes[RECORD_RELA];
  extents[SYN_PLT].size = shape->header_size + entries_size;
  extents[SYN_PLT_SEC].size = shape->has_plt_sec ? entries_size : 0;
  extents[SYN_GOT_PLT].size = slot_offset(shape, class, count);
  extents[SYN_RELA_PLT].size = jump_slot_count(&got->plt) * reloc_size;
  extents[SYN_RELA_IPLT].size = rela_iplt_count(link, got) * reloc_size;
}

// Writing

ElfRela *irelative_relocs(const Image *image) {
  const Synthetic *synthetic = image->link->synthetic;
  if (rela_iplt_count(image->link, &synthetic->got))
    return synthetic_data(image, SYN_RELA_IPLT);
  return (ElfRela *)synthetic_data(image, SYN_RELA_DYN) + synthetic->dynamic.relocs.first_irelative;
}

static void write_slot_relocs(const Image *image, u32 begin, u32 end) {
  const Link *link = image->link;
  const Target *target = link->target;
  const Synthetic *synthetic = link->synthetic;
  const PltEntries *plt = &synthetic->got.plt;
  ElfRela *jump_slots = synthetic_data(image, SYN_RELA_PLT);
  ElfRela *irelatives = irelative_relocs(image);
  u32 first_ifunc = first_plt_entry(plt, PLT_IFUNC);
  end = min(end, first_plt_entry(plt, PLT_ABSOLUTE));
  for (u32 i = begin; i < end; i++) {
    SymbolId id = plt->symbols[i];
    u64 slot = link->addresses->got_plt + slot_offset(&synthetic->plt, target->class, i);
    if (i < first_ifunc)
      jump_slots[i] =
          (ElfRela){.r_offset = slot,
                    .r_type = target->dynamic.jump_slot,
                    .r_sym = synthetic->dynamic.dynsym.indexes[id],
                    .r_addend = marks_plt(link) ? (i64)indirect_jump_address(link, id) : 0};
    else
      irelatives[i - first_ifunc] = (ElfRela){.r_offset = slot,
                                              .r_type = target->dynamic.irelative,
                                              .r_addend = (i64)placed_by_id(link, id).value};
  }
}

static void write_entries(void *context, u32 begin, u32 end) {
  const Image *image = context;
  const Link *link = image->link;
  const PltShape *shape = &link->synthetic->plt;
  const PltEntries *plt = &link->synthetic->got.plt;
  const ElfClass *class = link->target->class;
  u8 *got_plt = synthetic_data(image, SYN_GOT_PLT);
  write_slot_relocs(image, begin, end);
  link->target->write_plt(
      &(PltImage){.shape = *shape,
                  .plt = synthetic_data(image, SYN_PLT),
                  .plt_sec = shape->has_plt_sec ? synthetic_data(image, SYN_PLT_SEC) : NULL,
                  .got_plt = got_plt,
                  .plt_address = synthetic_address(link, SYN_PLT),
                  .plt_sec_address = synthetic_address(link, SYN_PLT_SEC),
                  .got_plt_address = link->addresses->got_plt,
                  .begin = begin,
                  .end = end,
                  .word = class->word});
  // The target has set the slots up for lazy binding. An absolute entry's slot holds the address
  // instead. Under REL an ifunc's slot holds the resolver, which is its relocation's addend.
  u32 first_with_value = first_plt_entry(plt, class->is_rela ? PLT_ABSOLUTE : PLT_IFUNC);
  for (u32 i = max(begin, first_with_value); i < end; i++)
    store_word(class, got_plt + slot_offset(shape, class, i),
               placed_by_id(link, plt->symbols[i]).value);
}

void write_plt(const Image *image) {
  const Link *link = image->link;
  const PltShape *shape = &link->synthetic->plt;
  const ElfClass *class = link->target->class;
  parallel_ranges(plt_count(&link->synthetic->got.plt), FINE_GRAIN, write_entries, (void *)image);
  if (!shape->got_plt_header_words)
    return;
  u8 *header = memset(synthetic_data(image, SYN_GOT_PLT), 0, slot_offset(shape, class, 0));
  bool may_be_base = !link->target->got_has_base || link->target->got_base_starts_output;
  if (link->mode->is_dynamic && may_be_base)
    store_word(class, header, synthetic_address(link, SYN_DYNAMIC));
}
