// The file's own description: the ELF header, the program headers and the section headers.
#include "base/diagnostics.h"
#include "base/parallel.h"
#include "elf/write/parts.h"

#include <stdlib.h>

static u64 entry_point(const Image *image) {
  const Addresses *addresses = image->addresses;
  const Layout *layout = addresses->layout;
  const char *name = entry_name(image->options);
  Symbol symbol = addresses->globals[find_symbol(addresses->symbols->resolution, text_of(name))];
  if (is_defined(symbol))
    return symbol.value;
  char *end;
  u64 number = strtoull(name, &end, 0);
  if (!*end)
    return number;
  if (is_shared(image->options) && !image->options->entry)
    return 0;
  u64 text = layout->outputs[map_get(&layout->plan->output_ids, text_of(".text"))].address;
  report_warning(0, "cannot find the entry symbol %s; starting at %#lx", name, text);
  return text;
}

static bool is_gnu_extension(const void *context, SymbolId id) {
  const Resolution *resolution = context;
  if (!is_defined_here(&resolution->bindings[id]))
    return false;
  const ElfSymbol *entry = entry_of(resolution, id);
  return binding_of(entry) == STB_GNU_UNIQUE || type_of(entry) == STT_GNU_IFUNC;
}

static bool uses_gnu_extensions(const Addresses *addresses) {
  const Resolution *resolution = addresses->symbols->resolution;
  return addresses->tables->extents[TABLE_RELA_IPLT].size ||
         parallel_filter(resolution->symbol_limit, is_gnu_extension, resolution).count;
}

static void write_file_header(const Image *image) {
  const Layout *layout = image->addresses->layout;
  u32 names_index = layout->header_count - 1;
  if (layout->segments.count >= PN_XNUM)
    fatal("the output would have %u segments, and ELF allows %d", layout->segments.count,
          PN_XNUM - 1);
  *(ElfHeader *)image->data =
      (ElfHeader){.ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT,
                            uses_gnu_extensions(image->addresses) ? ELFOSABI_GNU : ELFOSABI_NONE},
                  .type = is_position_independent(image->options) ? ET_DYN : ET_EXEC,
                  .machine = image->target->machine,
                  .version = EV_CURRENT,
                  .entry = entry_point(image),
                  .segments_offset = sizeof(ElfHeader),
                  .sections_offset = layout->headers_offset,
                  .header_size = sizeof(ElfHeader),
                  .segment_size = sizeof(ElfSegment),
                  .segment_count = layout->segments.count,
                  .section_size = sizeof(ElfSection),
                  .section_count = layout->header_count < SHN_LORESERVE ? layout->header_count : 0,
                  .section_names = names_index < SHN_LORESERVE ? names_index : SHN_XINDEX};
  memcpy(image->data + sizeof(ElfHeader), layout->segments.items,
         layout->segments.count * sizeof(ElfSegment));
}

static u32 header_of(const Image *image, Table table) {
  const Addresses *addresses = image->addresses;
  return table_size(image, table)
             ? output_holding(addresses->layout, table_section(addresses->sections, table))->header
             : 0;
}

static void link_table(const Image *image, Table table, Table linked, u32 info) {
  ElfSection *headers = (ElfSection *)(image->data + image->addresses->layout->headers_offset);
  if (!header_of(image, table))
    return;
  headers[header_of(image, table)].link = header_of(image, linked);
  headers[header_of(image, table)].info = info;
}

// Tables name the other tables that their entries refer to.
static void link_tables(const Image *image) {
  const Tables *tables = image->addresses->tables;
  Table reloc_symbols = table_size(image, TABLE_DYNSYM) ? TABLE_DYNSYM : TABLE_SYMTAB;
  link_table(image, TABLE_SYSV_HASH, TABLE_DYNSYM, 0);
  link_table(image, TABLE_GNU_HASH, TABLE_DYNSYM, 0);
  link_table(image, TABLE_DYNSYM, TABLE_DYNSTR, 1);
  link_table(image, TABLE_VERSYM, TABLE_DYNSYM, 0);
  link_table(image, TABLE_VERDEF, TABLE_DYNSTR, tables->dynamic.versions.definition_count);
  link_table(image, TABLE_VERNEED, TABLE_DYNSTR, tables->dynamic.versions.library_count);
  link_table(image, TABLE_RELA_DYN, TABLE_DYNSYM, 0);
  link_table(image, TABLE_RELA_PLT, reloc_symbols, header_of(image, TABLE_GOT_PLT));
  link_table(image, TABLE_RELA_IPLT, reloc_symbols, header_of(image, TABLE_GOT_PLT));
  link_table(image, TABLE_DYNAMIC, TABLE_DYNSTR, 0);
  link_table(image, TABLE_SYMTAB, TABLE_STRTAB, tables->symtab.total.locals);
  link_table(image, TABLE_SYMTAB_SHNDX, TABLE_SYMTAB, 0);
}

static void write_section_headers(const Image *image) {
  const Layout *layout = image->addresses->layout;
  char *names = (char *)image->data + layout->names_offset, *name = names + 1;
  ElfSection *headers = (ElfSection *)(image->data + layout->headers_offset);
  u32 last = layout->header_count - 1;
  // Counts that are too large for the file's header stand here.
  headers[0] = (ElfSection){.size = last + 1 < SHN_LORESERVE ? 0 : last + 1,
                            .link = last < SHN_LORESERVE ? 0 : last};
  for (const Output *output = layout->outputs; output < layout->outputs + layout->output_limit;
       output++) {
    if (!output->size)
      continue;
    headers[output->header] = (ElfSection){
        name - names,   output->type, output->flags,          output->address,
        output->offset, output->size, .align = output->align, .entry_size = output->entry_size};
    name = stpcpy(name, output->name) + 1;
  }
  headers[last] = (ElfSection){name - names, SHT_STRTAB, .offset = layout->names_offset,
                               .size = layout->names_size, .align = 1};
  stpcpy(name, SECTION_NAMES_NAME);
  link_tables(image);
}

void write_headers(const Image *image) {
  write_file_header(image);
  write_section_headers(image);
}
