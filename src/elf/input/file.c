// The part of parsing that all ELF files share: string tables, symbol tables, the ELF header and
// the section header table. parse_file, near the end, passes each kind of file on to object.c,
// shared_library.c or ir.c.
#include "elf/input/parse.h"
#include "lto/plugin/symbols.h"

bool reject(ElfFile *file, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  file->base.problem = format_list(pattern, arguments);
  va_end(arguments);
  return false;
}

bool check_section_extent(ElfFile *file, u32 index) {
  ElfShdr section = section_header(file, index);
  if (fits(section.sh_offset, section.sh_size, file->base.origin.bytes.size) ||
      section.sh_type == SHT_NOBITS || section.sh_type == SHT_NULL)
    return true;
  return reject(file, "section %u runs past the end of the file", index);
}

bool read_string_table(ElfFile *file, u32 index, StringTable *table) {
  if (index >= file->section_count || section_header(file, index).sh_type != SHT_STRTAB)
    return reject(file, "section %u should be a string table, and is not", index);
  if (!check_section_extent(file, index))
    return false;
  Bytes bytes = section_bytes(file, index);
  if (bytes.size && bytes.data[bytes.size - 1] != '\0')
    return reject(file, "the string table in section %u does not end in a NUL", index);
  *table = (StringTable){(const char *)bytes.data, bytes.size};
  return true;
}

static bool has_long_strings(StringTable table) {
  enum { BLOCK = 4096 };
  for (u64 at = 0; fits(at, BLOCK, table.size); at += BLOCK)
    if (!memchr(table.data + at, '\0', BLOCK))
      return true;
  return false;
}

// Names may overlap in a string table, so a small file could give each of a million symbols a huge
// name. This refuses a file whose names would take too long to read. The records are symbols or
// section headers, which both start with the offset of their name.
static bool check_names(ElfFile *file, StringTable table, const void *records, u64 count,
                        u64 record_size) {
  u64 limit = (64 << 20) + 64 * file->base.origin.bytes.size, total = 0;
  if (count * table.size <= limit || !has_long_strings(table))
    return true;
  for (u64 i = 0; i < count && total <= limit; i++) {
    u32 name = load32((const u8 *)records + i * record_size);
    total += name < table.size ? strlen(table.data + name) : 0;
  }
  return total <= limit ||
         reject(file,
                "its symbol or section names share bytes, and their total length is more than %s",
                spell_size(limit));
}

bool read_symbol_table(ElfFile *file, u32 index) {
  ElfShdr section = section_header(file, index);
  SymbolTable *table = &file->symbols;
  u64 count = section.sh_size / file->class->sizes[RECORD_SYM];
  if (table->entries)
    return reject(file, "it has two symbol tables");
  if (section.sh_size % file->class->sizes[RECORD_SYM] || count > INT32_MAX ||
      section.sh_info > count || (count && !section.sh_info))
    return reject(file, "its symbol table has a bad size or a bad count of local symbols");
  table->entries = widen(file->class, RECORD_SYM, section_bytes(file, index));
  table->count = count;
  table->first_global = section.sh_info;
  return read_string_table(file, section.sh_link, &table->names) &&
         check_names(file, table->names, table->entries, count, sizeof(ElfSym));
}

bool note_warning(ElfFile *file, u32 index) {
  const char *name = section_name(file, index);
  // The test of one letter spares most sections the comparison. The prefix must be followed by a
  // dot or by the name's NUL, which strchr also finds.
  bool is_warning =
      name[0] && name[1] == 'g' && section_header(file, index).sh_type == SHT_PROGBITS &&
      starts_with(name, WARNING_SECTION) && strchr(".", name[strlen(WARNING_SECTION)]);
  if (is_warning)
    PUSH(&file->warnings, index);
  return is_warning;
}

const char *describe_other_target(Bytes bytes, const Target *target) {
  const ElfEhdr *header = (const ElfEhdr *)bytes.data;
  const Target *own = target_of_elf(bytes);
  if (is_same_processor(own, target) || !bytes_start_with(bytes, ELFMAG) ||
      bytes.size < offsetof(ElfEhdr, e_version))
    return NULL;
  if (own)
    return format("it is for %s", own->name);
  if (header->e_ident[EI_DATA] != ELFDATA2LSB)
    return "it is not little-endian";
  return format("it is %d-bit, for ELF machine type %u",
                header->e_ident[EI_CLASS] == ELFCLASS32 ? 32 : 64, header->e_machine);
}

// This is the only reader of section header tables. If e_shnum or e_shstrndx is too large for the
// ELF header, it is in section header 0 (gABI, "ELF Header").
static bool read_section_table(ElfFile *file, const ElfEhdr *header) {
  Bytes bytes = file->base.origin.bytes;
  u64 entry_size = file->class->sizes[RECORD_SHDR];
  if (!header->e_shoff)
    return reject(file, "it has no section headers");
  if (header->e_shentsize != entry_size)
    return reject(file, "its section headers have the wrong size");
  if (!fits(header->e_shoff, entry_size, bytes.size))
    return reject(file, "it is cut short: the section headers lie past its end");
  const u8 *table = bytes.data + header->e_shoff;
  if (is_elf64(file->class))
    file->headers64 = (const ElfShdr *)table;
  else
    file->headers32 = (const Elf32Shdr *)table;
  u64 count = header->e_shnum ? header->e_shnum : section_header(file, 0).sh_size;
  if (count > min((bytes.size - header->e_shoff) / entry_size, INT32_MAX))
    return reject(file, "it is cut short: the section headers run past its end");
  file->section_count = count;
  u32 names =
      header->e_shstrndx == SHN_XINDEX ? section_header(file, 0).sh_link : header->e_shstrndx;
  return read_string_table(file, names, &file->section_names) &&
         check_names(file, file->section_names, table, count, entry_size);
}

bool read_elf_header(ElfFile *file, const ParseRules *rules) {
  Bytes bytes = file->base.origin.bytes;
  const char *foreign = describe_other_target(bytes, rules->target);
  if (!bytes_start_with(bytes, ELFMAG))
    return reject(file, "file format not recognised");
  if (foreign)
    return reject(file, "not a file for %s: %s", rules->target->name, foreign);
  file->class = rules->target->class;
  if (bytes.size < file->class->sizes[RECORD_EHDR])
    return reject(file, "it is cut short, within its ELF header");
  file->header =
      widen(file->class, RECORD_EHDR, (Bytes){bytes.data, file->class->sizes[RECORD_EHDR]});
  return read_section_table(file, file->header);
}

static bool parse_elf(ElfFile *file, const ParseRules *rules) {
  if (!read_elf_header(file, rules))
    return false;
  const ElfEhdr *header = file->header;
  if (header->e_type == ET_REL)
    return parse_object(file, rules);
  if (header->e_type == ET_DYN && !file->base.origin.member)
    return parse_shared(file);
  if (header->e_type == ET_DYN)
    return reject(file, "a shared library cannot be linked from inside an archive");
  return reject(file, header->e_type == ET_EXEC ? "an executable cannot be linked"
                                                : "it is neither an object nor a shared library");
}

IrModule *read_bitcode(ElfFile *file, Bytes bitcode, const ParseRules *rules) {
  IrModule *module = NEW(IrModule);
  file->base.problem = read_llvm_module(bitcode, module);
  if (!file->base.problem && !is_same_processor(target_of_triple(module->triple), rules->target))
    reject(file, "not a file for %s: its LLVM bitcode is for %s", rules->target->name,
           module->triple);
  if (!file->base.problem && module->lacks_table && rules->lto)
    file->base.problem = ask_plugin_for_symbols(rules->lto, module);
  return module;
}

ElfFile *parse_file(Origin origin, const ParseRules *rules) {
  ElfFile *file = NEW(ElfFile);
  file->base.origin = origin;
  if (is_llvm_bitcode(origin.bytes))
    make_ir_file(file, read_bitcode(file, origin.bytes, rules));
  else
    parse_elf(file, rules);
  if (file->base.problem)
    *file = (ElfFile){.base.origin = origin, .base.problem = file->base.problem};
  return file;
}

ElfFile *parse_with_ir_rule(Origin origin, const ParseRules *rules, IrRule ir) {
  ParseRules changed = *rules;
  changed.ir = ir;
  return parse_file(origin, &changed);
}

ElfFile read_section_headers(Bytes bytes) {
  ElfFile file = {.base.origin.bytes = bytes};
  ParseRules rules = {.target = target_of_elf(bytes)};
  if (rules.target)
    read_elf_header(&file, &rules);
  else
    reject(&file, "file format not recognised");
  return file;
}

ContainedSections list_elf_sections(Bytes bytes) {
  ElfFile file = read_section_headers(bytes);
  if (file.base.problem)
    return (ContainedSections){0};
  ContainedSections sections = {0};
  for (u32 i = 1; i < file.section_count; i++) {
    if (!check_section_extent(&file, i))
      return (ContainedSections){0};
    PUSH(&sections, (NamedBytes){section_name(&file, i), section_bytes(&file, i)});
  }
  return sections;
}
