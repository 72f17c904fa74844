// The image is weld's own, so it needs no checking.
#include "elf/finish/parts.h"

#include "base/diagnostics.h"

Parts take_apart(Bytes image) {
  const ElfHeader *header = (const ElfHeader *)image.data;
  const ElfSection *sections = (const ElfSection *)(image.data + header->sections_offset);
  const ElfSegment *segments = (const ElfSegment *)(image.data + header->segments_offset);
  u32 count = header->section_count ? header->section_count : sections[0].size;
  Parts parts = {.head = {image.data, sizeof *header + header->segment_count * sizeof *segments}};
  for (u32 i = 0; i < header->segment_count; i++)
    parts.head.size = greater(
        parts.head.size, segments[i].file_size ? segments[i].offset + segments[i].file_size : 0);

  const char *names = (const char *)image.data + sections[count - 1].offset;
  for (u32 i = 0; i + 1 < count; i++) {
    Part part = {sections[i], .name = names + sections[i].name};
    if (i && sections[i].type != SHT_NOBITS)
      PUSH(&part.contents, (Bytes){image.data + sections[i].offset, sections[i].size});
    PUSH(&parts.all, part);
  }
  return parts;
}

Part *find_part(const Parts *parts, const char *name) {
  EACH(part, parts->all)
    if (!part->is_dropped && equal(part->name, name))
      return part;
  return NULL;
}

void add_part(Parts *parts, const char *name, Bytes contents, u64 align) {
  Part part = {{.type = SHT_PROGBITS, .offset = UINT64_MAX, .align = align}, .name = name};
  PUSH(&part.contents, contents);
  PUSH(&parts->all, part);
}

u64 total_size(Chunks chunks) {
  u64 size = 0;
  EACH(chunk, chunks)
    size += chunk->size;
  return size;
}

typedef struct {
  Chunks chunks;
  u64 size;
  u32 *indexes; // by part
  bool renumbers;
  VEC(ElfSection) headers;
  Buffer names;
} Assembly;

static u64 add_chunks(Assembly *assembly, Chunks chunks, u64 align) {
  u64 offset = align_up(assembly->size, greater(align, 1));
  PUSH(&assembly->chunks, (Bytes){allocate(offset - assembly->size), offset - assembly->size});
  EACH(chunk, chunks)
    PUSH(&assembly->chunks, *chunk);
  assembly->size = offset + total_size(chunks);
  return offset;
}

static u64 add_bytes(Assembly *assembly, const void *data, u64 size, u64 align) {
  return add_chunks(assembly, (Chunks){&(Bytes){data, size}, 1, 1}, align);
}

static Chunks renumber_symbols(const Assembly *assembly, Bytes table) {
  ElfSymbol *symbols = enlarge(table.data, table.size, table.size);
  for (u64 i = 0; i < table.size / sizeof *symbols; i++)
    if (symbols[i].section && symbols[i].section < SHN_LORESERVE)
      symbols[i].section =
          assembly->indexes[symbols[i].section] ? assembly->indexes[symbols[i].section] : SHN_ABS;
  Chunks chunks = {0};
  PUSH(&chunks, (Bytes){(const u8 *)symbols, table.size});
  return chunks;
}

static void add_section(Assembly *assembly, const Part *part, u64 head_size) {
  ElfSection header = part->header;
  header.name = append(&assembly->names, part->name, strlen(part->name) + 1);
  header.link = header.type ? assembly->indexes[header.link] : 0;
  if (header.type == SHT_RELA || header.type == SHT_REL)
    header.info = assembly->indexes[header.info];
  if (header.type == SHT_NOBITS && !(header.flags & SHF_TLS)) {
    header.offset = lesser(header.offset, assembly->size);
  } else if (part->contents.count && header.offset >= head_size) {
    bool renumbers = assembly->renumbers && header.type == SHT_SYMTAB;
    header.offset = add_chunks(
        assembly, renumbers ? renumber_symbols(assembly, bytes_of_part(part)) : part->contents,
        header.align);
    header.size = total_size(part->contents);
  }
  PUSH(&assembly->headers, header);
}

static void number_parts(Assembly *assembly, const Parts *parts) {
  assembly->indexes = NEW_ARRAY(u32, parts->all.count);
  for (u32 i = 0, next = 0; i < parts->all.count; i++) {
    assembly->renumbers |= parts->all.items[i].is_dropped;
    assembly->indexes[i] = parts->all.items[i].is_dropped ? 0 : next++;
  }
  if (assembly->renumbers && parts->all.count >= SHN_LORESERVE)
    fatal("debug sections cannot be taken out of an output with %u sections", parts->all.count);
}

Chunks put_together(const Parts *parts) {
  Assembly assembly = {0};
  number_parts(&assembly, parts);
  ElfHeader *header = enlarge(parts->head.data, sizeof *header, sizeof *header);
  add_bytes(&assembly, header, sizeof *header, 1);
  add_bytes(&assembly, parts->head.data + sizeof *header, parts->head.size - sizeof *header, 1);
  EACH(part, parts->all)
    if (!part->is_dropped)
      add_section(&assembly, part, parts->head.size);

  u32 name = append(&assembly.names, ".shstrtab", sizeof ".shstrtab"),
      last = assembly.headers.count;
  u64 offset = add_bytes(&assembly, assembly.names.items, assembly.names.count, 1);
  PUSH(&assembly.headers,
       (ElfSection){name, SHT_STRTAB, .offset = offset, .size = assembly.names.count, .align = 1});
  count_sections(header, assembly.headers.items, last + 1);
  header->sections_offset =
      add_bytes(&assembly, assembly.headers.items, (last + 1) * sizeof(ElfSection), 8);
  return assembly.chunks;
}
