// Android's packed relocations, which android_relocs.h explains: listing the relocations for a
// provisional layout, dividing them into groups, and encoding those.
#include "elf/synthetic/android_relocs.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "elf/relocs/apply.h"

enum {
  RELOCATION_GROUPED_BY_INFO_FLAG = 1,
  RELOCATION_GROUPED_BY_OFFSET_DELTA_FLAG = 2,
  RELOCATION_GROUPED_BY_ADDEND_FLAG = 4,
  RELOCATION_GROUP_HAS_ADDEND_FLAG = 8,
};

// Listing the relocations

// Relocates a copy of each input section that has entries in .rela.dyn.
static void relocate_copies(void *context, u32 begin, u32 end) {
  const Image *trial = context;
  const Link *link = trial->link;
  Image image = *trial;
  u64 room = 0;
  for (SectionId id = begin; id < end; id++) {
    DynRelocCounts counts = link->liveness->dyn_relocs[id];
    if (!(counts.relative | counts.symbolic) || !link->folding->is_written[id])
      continue;
    const InputSection *section = &link->sections->all[id];
    if (section->size > room) {
      room = max(section->size, 2 * room);
      image.data = allocate(room);
    }
    memcpy(image.data, section->data, section->size);
    RelocContext relocation = make_reloc_context(&image, id);
    relocation.file_offset = 0;
    relocation.mode.emits_relocs = false;
    relocation.is_trial = true;
    link->target->relocate(&relocation);
  }
}

// The order makes the differences small. Any order is correct, so a key of 32 bits is enough.
static void sort_by_offset(ElfRela *relocs, u32 count) {
  if (!count)
    return;
  const ElfRela *unsorted = ENLARGE(relocs, count, count);
  Keyed *order = NEW_ARRAY(Keyed, count);
  for (u32 i = 0; i < count; i++)
    order[i] = keyed(relocs[i].r_offset, i);
  order = sort_by_key(order, count, UINT32_MAX);
  for (u32 i = 0; i < count; i++)
    relocs[i] = unsorted[value_of(order[i])];
}

// Returns what .rela.dyn would hold, with its relative relocations in order of address.
static const ElfRela *list_relocs(const Link *link) {
  const Synthetic *synthetic = link->synthetic;
  ElfRela *relocs = NEW_SHARED_ARRAY(ElfRela, synthetic->dynamic.relocs.count);
  Image trial = {
      .link = link,
      .synthetic = {[SYN_RELA_DYN] = (u8 *)relocs,
                    [SYN_RELA_IPLT] = allocate(irelative_count(&synthetic->got) * sizeof(ElfRela)),
                    [SYN_GOT] = allocate(synthetic->extents[SYN_GOT].size),
                    [SYN_COPIES_RELRO] = allocate(synthetic->extents[SYN_COPIES_RELRO].size)}};
  parallel_ranges(link->sections->first_synthetic, FINE_GRAIN, relocate_copies, &trial);
  write_got(&trial);
  write_copy_relocs(&trial);
  sort_rela_dyn(&trial);
  sort_by_offset(relocs, synthetic->dynamic.relocs.first_symbolic);
  return relocs;
}

// Grouping

typedef struct {
  const ElfClass *class;
  const ElfRela *relocs;
  u32 count;
  u64 addend; // The addend that the loader will have when it has read `bytes`.
  Buffer bytes;
} Encoder;

static u64 offset_delta_of(const Encoder *encoder, u32 index) {
  return encoder->relocs[index].r_offset - (index ? encoder->relocs[index - 1].r_offset : 0);
}

static u64 info_of(const Encoder *encoder, u32 index) {
  const ElfRela *reloc = &encoder->relocs[index];
  return (u64)reloc->r_sym << (is_elf64(encoder->class) ? 32 : 8) | reloc->r_type;
}

static u64 addend_of(const Encoder *encoder, u32 index) {
  return encoder->class->is_rela ? encoder->relocs[index].r_addend : 0;
}

static bool shares_info_with_next(const Encoder *encoder, u32 index) {
  return index + 1 < encoder->count && info_of(encoder, index) == info_of(encoder, index + 1);
}

// Counts the relocations from `first` on that share r_info and a step in r_offset, up to `most`.
static u32 measure_run(const Encoder *encoder, u32 first, u32 most) {
  u32 size = 1;
  while (size < most && shares_info_with_next(encoder, first + size - 1) &&
         offset_delta_of(encoder, first + size) == offset_delta_of(encoder, first))
    size++;
  return size;
}

// A group for a run saves a byte for each member, but its header and that of the next group cost
// about this many.
enum { LONG_RUN = 8 };

static bool starts_long_run(const Encoder *encoder, u32 first) {
  return measure_run(encoder, first, LONG_RUN) == LONG_RUN;
}

// A group is a long run, or else neighbours that share r_info, or else neighbours that do not.
static u32 find_group_end(const Encoder *encoder, u32 first) {
  if (starts_long_run(encoder, first))
    return first + measure_run(encoder, first, UINT32_MAX);
  u32 end = first + 1;
  if (shares_info_with_next(encoder, first))
    while (shares_info_with_next(encoder, end - 1) && !starts_long_run(encoder, end))
      end++;
  else
    while (end < encoder->count && !shares_info_with_next(encoder, end))
      end++;
  return end;
}

static u32 flags_of_group(const Encoder *encoder, u32 first, u32 end) {
  bool same_info = true, same_delta = true, same_addend = true;
  for (u32 i = first + 1; i < end; i++) {
    same_info &= info_of(encoder, i) == info_of(encoder, first);
    same_delta &= offset_delta_of(encoder, i) == offset_delta_of(encoder, first);
    same_addend &= addend_of(encoder, i) == addend_of(encoder, first);
  }
  u32 flags = same_info * RELOCATION_GROUPED_BY_INFO_FLAG |
              same_delta * RELOCATION_GROUPED_BY_OFFSET_DELTA_FLAG;
  if (same_addend && !addend_of(encoder, first))
    return flags;
  return flags | RELOCATION_GROUP_HAS_ADDEND_FLAG | same_addend * RELOCATION_GROUPED_BY_ADDEND_FLAG;
}

// Encoding

// The loader computes in words, so a number wraps around at that size.
static void add_sleb128(Encoder *encoder, u64 word) {
  i64 number = is_elf64(encoder->class) ? (i64)word : (i32)word;
  for (; number < -0x40 || number >= 0x40; number >>= 7)
    PUSH(&encoder->bytes, (number & 0x7f) | 0x80);
  PUSH(&encoder->bytes, number & 0x7f);
}

// Adds those fields of a relocation whose RELOCATION_GROUPED_BY_ flags are in `fields`.
static void add_fields(Encoder *encoder, u32 index, u32 fields) {
  if (fields & RELOCATION_GROUPED_BY_OFFSET_DELTA_FLAG)
    add_sleb128(encoder, offset_delta_of(encoder, index));
  if (fields & RELOCATION_GROUPED_BY_INFO_FLAG)
    add_sleb128(encoder, info_of(encoder, index));
  if (fields & RELOCATION_GROUPED_BY_ADDEND_FLAG) {
    add_sleb128(encoder, addend_of(encoder, index) - encoder->addend);
    encoder->addend = addend_of(encoder, index);
  }
}

static void add_group(Encoder *encoder, u32 first, u32 end) {
  u32 flags = flags_of_group(encoder, first, end), own_fields = ~flags;
  if (!(flags & RELOCATION_GROUP_HAS_ADDEND_FLAG)) {
    own_fields &= ~RELOCATION_GROUPED_BY_ADDEND_FLAG;
    encoder->addend = 0;
  }
  add_sleb128(encoder, end - first);
  add_sleb128(encoder, flags);
  add_fields(encoder, first, flags);
  for (u32 i = first; i < end; i++)
    add_fields(encoder, i, own_fields);
}

Buffer encode_android_relocs(const Layout *layout, const Link *link, u64 room) {
  Link provisional = *link;
  provisional.layout = layout;
  provisional.addresses = find_addresses(&provisional);
  Encoder encoder = {.class = link->target->class,
                     .relocs = list_relocs(&provisional),
                     .count = link->synthetic->dynamic.relocs.count};
  append(&encoder.bytes, "APS2", 4);
  add_sleb128(&encoder, encoder.count);
  add_sleb128(&encoder, 0);
  for (u32 first = 0, end; first < encoder.count; first = end) {
    end = find_group_end(&encoder, first);
    add_group(&encoder, first, end);
  }
  while (encoder.bytes.count < room || encoder.bytes.count % encoder.class->word)
    PUSH(&encoder.bytes, 0);
  return encoder.bytes;
}

void size_android_relocs(Extent *extents, bool has_android_relocs, const ElfClass *class) {
  extents[SYN_ANDROID_RELA].size = has_android_relocs ? class->word : 0;
}

void write_android_relocs(const Image *image) {
  const Buffer *bytes = &image->link->layout->android_relocs;
  if (bytes->count)
    memcpy(synthetic_data(image, SYN_ANDROID_RELA), bytes->items, bytes->count);
}
