// Rewriting non-alloc sections: first splitting the image into sections, and then assembling a file
// from them, with new offsets and section indexes.
#include "elf/debug/rewrite_non_alloc.h"

#include "base/diagnostics.h"
#include "elf/input/file.h"

ImageSections split_image(Bytes image) {
  ElfFile file = read_section_headers(image);
  if (file.base.problem)
    fatal("cannot rewrite the output's debug sections: %s", file.base.problem);
  const ElfEhdr *header = file.header;
  Bytes segment_table = {image.data + header->e_phoff, (u64)header->e_phnum * header->e_phentsize};
  ImageSections sections = {.class = file.class,
                            .header = *header,
                            .segments = widen(file.class, RECORD_PHDR, segment_table),
                            .head = {image.data, size_of_headers(header)}};
  for (u32 i = 0; i < header->e_phnum; i++) {
    const ElfPhdr *segment = &sections.segments[i];
    if (segment->p_filesz && segment->p_memsz)
      sections.head.size = max(sections.head.size, segment->p_offset + segment->p_filesz);
  }
  // The last section is .shstrtab, which is made afresh.
  for (u32 i = 0; i + 1 < file.section_count; i++) {
    ElfShdr shdr = section_header(&file, i);
    ImageSection section = {.header = shdr, .name = section_name(&file, i)};
    if (i && shdr.sh_type != SHT_NOBITS)
      PUSH(&section.contents, (Bytes){image.data + shdr.sh_offset, shdr.sh_size});
    PUSH(&sections.all, section);
  }
  return sections;
}

ImageSection *find_image_section(const ImageSections *sections, const char *name) {
  EACH(section, sections->all)
    if (!section->is_dropped && equal(section->name, name))
      return section;
  return NULL;
}

void add_image_section(ImageSections *sections, const char *name, Bytes contents, u64 align) {
  ImageSection section = {{.sh_type = SHT_PROGBITS, .sh_offset = UINT64_MAX, .sh_addralign = align},
                          .name = name};
  PUSH(&section.contents, contents);
  PUSH(&sections->all, section);
}

void replace_contents(ImageSections *sections, ImageSection *section, Bytes contents) {
  section->contents.items[0] = contents;
  section->header.sh_size = contents.size;
  EACH(other, sections->all)
    if (other->header.sh_type == SHT_RELA || other->header.sh_type == SHT_REL)
      other->is_dropped |= other->header.sh_info == section - sections->all.items;
}

typedef struct {
  const ElfClass *class;
  ByteList chunks;
  u64 size;
  u32 *indexes;   // Each section's new index, by its old one. It is 0 for a dropped section.
  bool renumbers; // Whether any section is dropped, so that symbols need new section indexes.
  VEC(ElfShdr) headers;
  Buffer names;
} FileBuilder;

static u64 add_chunks(FileBuilder *builder, ByteList chunks, u64 align) {
  u64 offset = align_up(builder->size, max(align, 1));
  PUSH(&builder->chunks, (Bytes){allocate(offset - builder->size), offset - builder->size});
  EACH(chunk, chunks)
    PUSH(&builder->chunks, *chunk);
  builder->size = offset + total_size(chunks);
  return offset;
}

static u64 add_bytes(FileBuilder *builder, const void *data, u64 size, u64 align) {
  return add_chunks(builder, (ByteList){&(Bytes){data, size}, 1, 1}, align);
}

static ByteList renumber_symbols(const FileBuilder *builder, Bytes table) {
  u64 count = table.size / builder->class->sizes[RECORD_SYM];
  ElfSym *symbols = ENLARGE((ElfSym *)widen(builder->class, RECORD_SYM, table), count, count);
  for (u64 i = 0; i < count; i++)
    if (symbols[i].st_shndx && symbols[i].st_shndx < SHN_LORESERVE)
      symbols[i].st_shndx =
          builder->indexes[symbols[i].st_shndx] ? builder->indexes[symbols[i].st_shndx] : SHN_ABS;
  u8 *out = allocate(table.size);
  narrow(builder->class, RECORD_SYM, symbols, count, out);
  ByteList chunks = {0};
  PUSH(&chunks, (Bytes){out, table.size});
  return chunks;
}

static void add_section(FileBuilder *builder, const ImageSection *section, u64 head_size) {
  ElfShdr header = section->header;
  header.sh_name = append(&builder->names, section->name, strlen(section->name) + 1);
  header.sh_link = header.sh_type ? builder->indexes[header.sh_link] : 0;
  if (header.sh_type == SHT_RELA || header.sh_type == SHT_REL)
    header.sh_info = builder->indexes[header.sh_info];
  if (header.sh_type == SHT_NOBITS && !(header.sh_flags & SHF_TLS)) {
    header.sh_offset = min(header.sh_offset, builder->size);
  } else if (section->contents.count && header.sh_offset >= head_size) {
    bool renumbers = builder->renumbers && header.sh_type == SHT_SYMTAB;
    header.sh_offset = add_chunks(
        builder, renumbers ? renumber_symbols(builder, contents_of(section)) : section->contents,
        header.sh_addralign);
    header.sh_size = total_size(section->contents);
  }
  PUSH(&builder->headers, header);
}

// A segment that is not loaded into memory, such as PT_RISCV_ATTRIBUTES, moves with its section.
static void move_segments(const FileBuilder *builder, const ImageSections *sections, u8 *table) {
  u32 count = sections->header.e_phnum;
  ElfPhdr *segments = copy_segments(sections);
  for (ElfPhdr *segment = segments; segment < segments + count; segment++)
    for (u32 i = 0; i < sections->all.count && segment->p_filesz && !segment->p_memsz; i++) {
      const ImageSection *section = &sections->all.items[i];
      if (!section->is_dropped && section->header.sh_offset == segment->p_offset &&
          section->header.sh_size == segment->p_filesz) {
        segment->p_offset = builder->headers.items[builder->indexes[i]].sh_offset;
        break;
      }
    }
  narrow(sections->class, RECORD_PHDR, segments, count, table);
}

static void number_sections(FileBuilder *builder, const ImageSections *sections) {
  builder->indexes = NEW_ARRAY(u32, sections->all.count);
  for (u32 i = 0, next = 0; i < sections->all.count; i++) {
    builder->renumbers |= sections->all.items[i].is_dropped;
    builder->indexes[i] = sections->all.items[i].is_dropped ? 0 : next++;
  }
  if (builder->renumbers && sections->all.count >= SHN_LORESERVE)
    fatal("debug sections cannot be taken out of an output with %u sections", sections->all.count);
}

ByteList assemble_file(const ImageSections *sections) {
  const ElfClass *class = sections->class;
  FileBuilder builder = {.class = class};
  number_sections(&builder, sections);
  ElfEhdr header = sections->header;
  u64 headers_size = size_of_headers(&header);
  u8 *start = allocate(headers_size);
  add_bytes(&builder, start, headers_size, 1);
  add_bytes(&builder, sections->head.data + headers_size, sections->head.size - headers_size, 1);

  EACH(section, sections->all)
    if (!section->is_dropped)
      add_section(&builder, section, sections->head.size);
  move_segments(&builder, sections, start + header.e_ehsize);

  u32 name = append(&builder.names, ".shstrtab", sizeof ".shstrtab"), last = builder.headers.count;
  u64 offset = add_bytes(&builder, builder.names.items, builder.names.count, 1);
  PUSH(&builder.headers, (ElfShdr){.sh_name = name,
                                   .sh_type = SHT_STRTAB,
                                   .sh_offset = offset,
                                   .sh_size = builder.names.count,
                                   .sh_addralign = 1});
  set_section_count(&header, builder.headers.items, last + 1);
  u64 size = (u64)(last + 1) * header.e_shentsize;
  u8 *table = allocate(size);
  header.e_shoff = add_bytes(&builder, table, size, 8);
  narrow(class, RECORD_SHDR, builder.headers.items, last + 1, table);
  narrow(class, RECORD_EHDR, &header, 1, start);
  return builder.chunks;
}
