// Converts the contents of input sections: first their bytes, and then their relocations.
#include "elf/sections/contents.h"

#include "base/compression.h"
#include "base/sort.h"
#include "elf/input/crel.h"

// Bytes

static const char *decompress_payload(InputSection *section, Compression method, u64 header_size,
                                      u64 size) {
  Bytes compressed = {section->data + header_size, section->size - header_size};
  bool is_within_limit = allows_expansion(compressed, size);
  section->data = is_within_limit ? decompress(method, compressed, size) : NULL;
  section->size = size;
  section->flags &= ~SHF_COMPRESSED;
  if (!is_within_limit)
    return format("its compressed data claims to expand from %s to %s, which is past the limit",
                  spell_size(compressed.size), spell_size(size));
  return section->data ? NULL : "its compressed data is damaged";
}

// A .zdebug section starts with "ZLIB" and the uncompressed size, as a big-endian 64-bit number.
static const char *decompress_zdebug(InputSection *section) {
  enum { HEADER_SIZE = 12 };
  if (section->size < HEADER_SIZE || memcmp(section->data, "ZLIB", 4) != 0)
    return "its compression header is damaged";
  section->name = format(".%s", section->name + strlen(".z"));
  return decompress_payload(section, COMPRESSION_ZLIB, HEADER_SIZE,
                            __builtin_bswap64(load64(section->data + 4)));
}

const char *decompress_section(InputSection *section, const ElfClass *class) {
  if (!section->data)
    return "it is marked as compressed, but has no data";
  if (!(section->flags & SHF_COMPRESSED))
    return decompress_zdebug(section);
  u64 header_size = class->sizes[RECORD_CHDR];
  const ElfChdr *header =
      widen(class, RECORD_CHDR, (Bytes){section->data, min(section->size, header_size)});
  if (section->size < header_size || header->ch_addralign > 1 << 30)
    return "its compression header is damaged";
  if (header->ch_type != ELFCOMPRESS_ZLIB && header->ch_type != ELFCOMPRESS_ZSTD)
    return format("it is compressed by an unknown method, number %u", header->ch_type);
  section->align_log2 = ceil_log2(header->ch_addralign);
  return decompress_payload(
      section, header->ch_type == ELFCOMPRESS_ZLIB ? COMPRESSION_ZLIB : COMPRESSION_ZSTD,
      header_size, header->ch_size);
}

void reverse_pointers(InputSection *section, u32 word) {
  u64 size = section->size;
  if (!section->data || size % word)
    return;
  u8 *data = allocate(size);
  for (u64 at = 0; at < size; at += word)
    memcpy(data + size - word - at, section->data + at, word);
  ElfRela *relocs = NEW_ARRAY(ElfRela, section->reloc_count);
  for (u32 i = 0; i < section->reloc_count; i++) {
    relocs[i] = section->relocs[i];
    relocs[i].r_offset = size - word - relocs[i].r_offset;
  }
  section->data = data;
  section->relocs = relocs;
}

// Relocations

void sort_relocs(InputSection *section) {
  u32 count = section->reloc_count, in_order = 0;
  const ElfRela *old = section->relocs;
  bool keeps_all = section->kind != SECTION_EH_FRAME;
  while (in_order < count && (keeps_all || old[in_order].r_type) &&
         (!in_order || old[in_order - 1].r_offset <= old[in_order].r_offset))
    in_order++;
  if (in_order == count)
    return;
  Keyed *order = NEW_ARRAY(Keyed, count);
  u32 kept = 0;
  for (u32 i = 0; i < count; i++)
    if (keeps_all || old[i].r_type)
      order[kept++] = keyed(min(old[i].r_offset, UINT32_MAX), i);
  order = sort_by_key(order, kept, UINT32_MAX);
  ElfRela *relocs = NEW_ARRAY(ElfRela, kept);
  for (u32 i = 0; i < kept; i++)
    relocs[i] = old[value_of(order[i])];
  section->relocs = relocs;
  section->reloc_count = kept;
}

void unpack_rel(const InputSection *section, const Elf32Rel *table, u32 count, const Target *target,
                ElfRela *relocs) {
  Bytes contents = {section->data, section->size};
  if (target->read_relocs) {
    target->read_relocs(contents, table, count, relocs);
    return;
  }
  for (u32 i = 0; i < count; i++) {
    ElfRela reloc = widen_rel(table[i]);
    u32 width = look_up_reloc(&target->relocs, reloc.r_type).width;
    if (width && fits(reloc.r_offset, width, contents.size))
      reloc.r_addend = whole_addend(contents.data + reloc.r_offset, width);
    relocs[i] = reloc;
  }
}

static ElfRela *read_rel_table(const InputSection *section, Bytes table, const Target *target) {
  u32 count = table.size / sizeof(Elf32Rel);
  ElfRela *relocs = NEW_ARRAY(ElfRela, count);
  unpack_rel(section, (const Elf32Rel *)table.data, count, target, relocs);
  return relocs;
}

// For a processor that uses REL, LLVM leaves part of a CREL addend in the contents: the bias of an
// Arm branch, for example. A table may also have no addends of its own.
static void add_implicit_addends(const InputSection *section, Relocs relocs, const Target *target) {
  Bytes table = {.size = (u64)relocs.count * target->class->sizes[RECORD_RELA]};
  u8 *rel = allocate(table.size);
  narrow(target->class, RECORD_RELA, relocs.items, relocs.count, rel);
  table.data = rel;
  const ElfRela *implicit = read_rel_table(section, table, target);
  for (u32 i = 0; i < relocs.count; i++)
    relocs.items[i].r_addend = (i32)((u64)relocs.items[i].r_addend + implicit[i].r_addend);
}

bool read_relocs(InputSection *section, u32 format, Bytes table, const Target *target) {
  Relocs relocs = {.count = table.size / target->class->sizes[RECORD_RELA]};
  if (format == SHT_REL)
    relocs.items = read_rel_table(section, table, target);
  else if (format != SHT_CREL)
    relocs.items = (ElfRela *)widen(target->class, RECORD_RELA, table);
  else if (!decode_crel(table, &relocs))
    return false;
  if (format == SHT_CREL && !target->class->is_rela)
    add_implicit_addends(section, relocs, target);
  section->relocs = relocs.items;
  section->reloc_count = relocs.count;
  return true;
}

IdList list_reloc_symbols(u32 format, Bytes table, const ElfClass *class) {
  IdList symbols = {0};
  Relocs compact = {0};
  if (format == SHT_CREL && decode_crel(table, &compact))
    EACH(reloc, compact)
      PUSH(&symbols, reloc->r_sym);
  // An entry is r_offset, r_info and perhaps r_addend. The symbol index is the high 32 bits of
  // r_info in ELF64, and the high 24 bits in ELF32.
  u32 size = (format == SHT_REL ? 2 : 3) * class->word;
  for (u64 at = 0; format != SHT_CREL && at + size <= table.size; at += size)
    PUSH(&symbols,
         is_elf64(class) ? load32(table.data + at + 12) : load32(table.data + at + 4) >> 8);
  return symbols;
}
