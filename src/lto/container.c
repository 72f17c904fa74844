// Both classes of ELF have the same fields in the same order, and differ in the size of a word.
#include "lto/container.h"

#include "base/reader.h"

#include <elf.h>

typedef struct {
  u32 name, link;
  u64 size;
  Bytes bytes;
} Header;

static Reader reader_at(Bytes file, u64 offset) {
  Reader reader = {.rest = file};
  read_part(&reader, offset);
  return reader;
}

static Header read_header(Reader *table, Bytes file, u32 word) {
  Header header = {.name = read_fixed(table, 4)};
  u32 type = read_fixed(table, 4);
  read_part(table, 2 * word);
  Reader contents = reader_at(file, read_fixed(table, word));
  header.size = read_fixed(table, word);
  header.link = read_fixed(table, 4);
  read_part(table, 4 + 2 * word);
  header.bytes = read_part(&contents, type == SHT_NULL || type == SHT_NOBITS ? 0 : header.size);
  table->failed |= contents.failed;
  return header;
}

ContainedSections list_sections(Bytes file) {
  if (file.size < EI_NIDENT || !bytes_start_with(file, ELFMAG))
    return (ContainedSections){0};
  u32 word = file.data[EI_CLASS] == ELFCLASS64 ? 8 : 4;
  Reader head = reader_at(file, EI_NIDENT + 8 + 2 * word);
  Reader table = reader_at(file, read_fixed(&head, word));
  read_part(&head, 12);
  u64 count = read_fixed(&head, 2), names = read_fixed(&head, 2);

  VEC(Header) headers = {0};
  PUSH(&headers, read_header(&table, file, word));
  count = count ? count : headers.items[0].size;
  names = names == SHN_XINDEX ? headers.items[0].link : names;
  while (headers.count < count && !table.failed)
    PUSH(&headers, read_header(&table, file, word));

  ContainedSections sections = {0};
  for (u32 i = 1; i < headers.count && !table.failed && names < headers.count; i++) {
    Reader name = reader_at(headers.items[names].bytes, headers.items[i].name);
    PUSH(&sections, (NamedBytes){read_string(&name), headers.items[i].bytes});
  }
  return sections;
}
