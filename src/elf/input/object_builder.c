// Builds an object: the ELF header, the caller's sections, the symbol and string tables, and the
// section headers, in that order.
#include "elf/input/object_builder.h"

typedef struct {
  const ElfClass *class;
  Buffer file, names;
  VEC(ElfShdr) headers;
} ObjectBuilder;

Bytes narrowed(const ElfClass *class, RecordKind record, const void *wide, u32 count) {
  u64 size = (u64)count * class->sizes[record];
  u8 *data = allocate(size);
  if (count)
    narrow(class, record, wide, count, data);
  return (Bytes){data, size};
}

// Returns the offset of the bytes, which is a multiple of the word size.
static u32 append_aligned(ObjectBuilder *builder, Bytes bytes) {
  while (builder->file.count % builder->class->word)
    PUSH(&builder->file, 0);
  return append(&builder->file, bytes.data, bytes.size);
}

static u32 add_name(ObjectBuilder *builder, const char *name) {
  return append(&builder->names, name, strlen(name) + 1);
}

static void add_contents(ObjectBuilder *builder, ElfShdr header, Bytes contents) {
  header.sh_offset = append_aligned(builder, contents);
  header.sh_size = contents.size;
  PUSH(&builder->headers, header);
}

static void add_tables(ObjectBuilder *builder, SymbolTable symbols) {
  const ElfClass *class = builder->class;
  add_contents(builder,
               (ElfShdr){.sh_name = add_name(builder, ".symtab"),
                         .sh_type = SHT_SYMTAB,
                         .sh_link = builder->headers.count + 1,
                         .sh_info = symbols.first_global,
                         .sh_addralign = class->word,
                         .sh_entsize = class->sizes[RECORD_SYM]},
               narrowed(class, RECORD_SYM, symbols.entries, symbols.count));
  ElfShdr strings = {
      .sh_name = add_name(builder, ".strtab"), .sh_type = SHT_STRTAB, .sh_addralign = 1};
  add_contents(builder, strings, (Bytes){(const u8 *)symbols.names.data, symbols.names.size});
  strings.sh_name = add_name(builder, ".shstrtab");
  add_contents(builder, strings, bytes_in(builder->names));
}

Bytes build_object(const Target *target, u32 flags, const BuiltSection *sections, u32 count,
                   SymbolTable symbols) {
  const ElfClass *class = target->class;
  ObjectBuilder builder = {.class = class};
  append(&builder.file, &(ElfEhdr){0}, class->sizes[RECORD_EHDR]);
  PUSH(&builder.headers, (ElfShdr){.sh_name = add_name(&builder, "")});
  for (u32 i = 0; i < count; i++) {
    ElfShdr header = sections[i].header;
    header.sh_name = add_name(&builder, sections[i].name);
    header.sh_link = header.sh_type == reloc_section_type(class) ? count + 1 : 0;
    add_contents(&builder, header, sections[i].contents);
  }
  add_tables(&builder, symbols);

  ElfEhdr header = new_elf_header(target, ET_REL, flags);
  header.e_shoff = append_aligned(
      &builder, narrowed(class, RECORD_SHDR, builder.headers.items, builder.headers.count));
  header.e_shentsize = class->sizes[RECORD_SHDR];
  header.e_shnum = builder.headers.count;
  header.e_shstrndx = builder.headers.count - 1;
  narrow(class, RECORD_EHDR, &header, 1, builder.file.items);
  return bytes_in(builder.file);
}
