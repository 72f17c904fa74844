// The headers, which headers.h introduces: first the ELF header, then the section headers. Layout
// has already made the program headers.
#include "elf/write/headers.h"

#include "base/diagnostics.h"
#include "elf/layout/segments.h"

#include <stdlib.h>

// The ELF header

static Symbol placed_symbol_named(const Addresses *addresses, const Resolution *resolution,
                                  const char *name) {
  return addresses->globals[find_symbol(resolution, text_of(name))];
}

// The entry point is the entry symbol, or else its name read as a number, or else the start of
// .text. A script with no ENTRY, such as a ROM's, may well have no entry symbol, and gets no
// warning.
static u64 entry_point(const Image *image) {
  const ElfOptions *options = image->link->options;
  const Layout *layout = image->link->layout;
  const Script *script = &image->link->inputs->script;
  const char *name = entry_name(options);
  Symbol symbol = placed_symbol_named(image->link->addresses, image->link->resolution,
                                      preferred_entry_name(options, script));
  symbol = is_defined(symbol)
               ? symbol
               : placed_symbol_named(image->link->addresses, image->link->resolution, name);
  // Under -r the value is an offset in the symbol's section. Linux's kexec runs its purgatory so.
  if (is_relocatable(options) && !options->entry)
    return 0;
  if (is_defined(symbol))
    return symbol.value;
  char *end;
  u64 number = strtoull(name, &end, 0);
  if (!*end)
    return number;
  // A library needs no entry point unless -e names one. GNU ld's script for it has ENTRY(_start).
  if (is_relocatable(options) || (is_shared(options) && options->entry == script->entry))
    return 0;
  u64 text = layout->outputs[find_output(layout->plan, ".text")].vma;
  if (!options->oformat_binary && (options->entry || !script->has_own_layout))
    report_warning(0, "cannot find entry symbol %s; starting at %#lx", name, text);
  return text;
}

// These features use values that are reserved for the OS, so EI_OSABI must say which OS is meant.
static bool uses_gnu_extensions(const Layout *layout, const Synthetic *synthetic,
                                const Symbols *symbols) {
  EACH_OUTPUT(output, layout)
    if (output->flags & (SHF_GNU_RETAIN | SHF_GNU_MBIND))
      return true;
  return synthetic->extents[SYN_RELA_IPLT].size || symbols->has_gnu_extensions;
}

static ElfEhdr make_elf_header(const Image *image) {
  const ElfClass *class = image->link->target->class;
  static const u16 types[] = {[OUTPUT_EXECUTABLE] = ET_EXEC,
                              [OUTPUT_PIE] = ET_DYN,
                              [OUTPUT_SHARED] = ET_DYN,
                              [OUTPUT_RELOCATABLE] = ET_REL};
  const Layout *layout = image->link->layout;
  if (layout->segments.count >= PN_XNUM)
    fatal("the output would have %u segments, and ELF allows %d", layout->segments.count,
          PN_XNUM - 1);
  // A PIE that is given an address becomes ET_EXEC, because the kernel loads ET_DYN where it likes.
  // --image-base alone is only a preference.
  bool has_fixed_address = image->link->options->kind == OUTPUT_PIE && layout->image_base &&
                           !image->link->options->has_image_base;
  u8 isa_bit = image->link->options->has_thumb_entry ? image->link->target->isa_bit : 0;
  bool is_gnu = uses_gnu_extensions(layout, image->link->synthetic, image->link->symbols);
  ElfEhdr header = new_elf_header(image->link->target,
                                  has_fixed_address ? ET_EXEC : types[image->link->options->kind],
                                  image->link->sections->abi.flags);
  header.e_ident[EI_OSABI] = is_gnu ? ELFOSABI_GNU : ELFOSABI_NONE;
  header.e_entry = entry_point(image) | isa_bit;
  header.e_phoff = layout->segments.count ? class->sizes[RECORD_EHDR] : 0;
  header.e_phentsize = layout->segments.count ? class->sizes[RECORD_PHDR] : 0;
  header.e_phnum = layout->segments.count;
  return header;
}

// The section headers

// Returns the index of the output section that holds a synthetic section, or 0 if none does.
static u32 shndx_of(const Image *image, SyntheticSection synthetic) {
  const Link *link = image->link;
  SectionId id = synthetic_section_id(link->sections, synthetic);
  return synthetic_size(image, synthetic) && link->sections->kinds[id] != SECTION_DROPPED
             ? output_holding(link->layout, id)->shndx
             : 0;
}

static void set_link(const Image *image, ElfShdr *headers, SyntheticSection synthetic,
                     SyntheticSection linked, u32 info) {
  u32 shndx = shndx_of(image, synthetic);
  if (!shndx)
    return;
  headers[shndx].sh_link = shndx_of(image, linked);
  headers[shndx].sh_info = info;
  if (info && (synthetic == SYN_RELA_PLT || synthetic == SYN_RELA_IPLT))
    headers[shndx].sh_flags |= SHF_INFO_LINK;
}

// sh_link names the symbol or string table that a section's entries refer to. sh_info depends on
// the type: for a symbol table it is the index of the first global symbol. A static executable's
// .rela.iplt links to nothing, since LLVM's tools refuse alloc relocations that link to .symtab.
static void set_links(const Image *image, ElfShdr *headers) {
  const Synthetic *synthetic = image->link->synthetic;
  set_link(image, headers, SYN_SYSV_HASH, SYN_DYNSYM, 0);
  set_link(image, headers, SYN_GNU_HASH, SYN_DYNSYM, 0);
  set_link(image, headers, SYN_DYNSYM, SYN_DYNSTR, 1);
  set_link(image, headers, SYN_VERSYM, SYN_DYNSYM, 0);
  set_link(image, headers, SYN_VERDEF, SYN_DYNSTR, synthetic->dynamic.versions.verdef_count);
  set_link(image, headers, SYN_VERNEED, SYN_DYNSTR, synthetic->dynamic.versions.verneed_count);
  set_link(image, headers, SYN_RELA_DYN, SYN_DYNSYM, 0);
  set_link(image, headers, SYN_ANDROID_RELA, SYN_DYNSYM, 0);
  set_link(image, headers, SYN_RELA_PLT, SYN_DYNSYM, shndx_of(image, SYN_GOT_PLT));
  set_link(image, headers, SYN_RELA_IPLT, SYN_DYNSYM, shndx_of(image, SYN_GOT_PLT));
  set_link(image, headers, SYN_DYNAMIC, SYN_DYNSTR, 0);
  set_link(image, headers, SYN_SYMTAB, SYN_STRTAB, first_global_index(image->link));
  set_link(image, headers, SYN_SYMTAB_SHNDX, SYN_SYMTAB, 0);
}

typedef struct {
  ElfShdr *headers;
  char *names;
  u32 next_name;
} HeaderWriter;

static u32 add_name(HeaderWriter *writer, const char *prefix, const char *name) {
  u32 start = writer->next_name;
  writer->next_name = stpcpy(stpcpy(writer->names + start, prefix), name) + 1 - writer->names;
  return start;
}

static u32 link_order_shndx(const Layout *layout, const InputSections *sections,
                            const OutputSection *output) {
  SectionId linked = output->flags & SHF_LINK_ORDER
                         ? sections->all[layout->inputs.ids[output->first_input]].linked_to
                         : 0;
  return linked ? output_holding(layout, linked)->shndx : 0;
}

// A section with emitted relocations shares its name with them: ".text" is the end of ".rela.text".
static void describe_output(HeaderWriter *writer, const Image *image, const OutputSection *output) {
  const Link *link = image->link;
  const ElfClass *class = link->target->class;
  const char *prefix = output->reloc_count ? format(".%s", reloc_prefix(class)) : "";
  u32 name = add_name(writer, prefix, output->name);
  writer->headers[output->shndx] = (ElfShdr){
      .sh_name = name + strlen(prefix),
      .sh_type = output->type,
      .sh_flags = output->flags,
      .sh_addr = output->vma,
      .sh_offset = output->offset,
      .sh_size = output->size,
      .sh_link = link_order_shndx(link->layout, link->sections, output),
      .sh_info =
          output->flags & SHF_GNU_MBIND ? mbind_kind_of(link->layout, link->sections, output) : 0,
      .sh_addralign = actual_alignment(output),
      .sh_entsize = output->entsize};
  if (output->reloc_count)
    writer->headers[output->shndx + 1] =
        (ElfShdr){.sh_name = name,
                  .sh_type = reloc_section_type(class),
                  .sh_flags = SHF_INFO_LINK | (output->flags & (SHF_GROUP | SHF_EXCLUDE)),
                  .sh_offset = output->relocs_offset,
                  .sh_size = output->reloc_count * class->sizes[RECORD_RELA],
                  .sh_link = shndx_of(image, SYN_SYMTAB),
                  .sh_info = output->shndx,
                  .sh_addralign = class->word,
                  .sh_entsize = class->sizes[RECORD_RELA]};
}

// A group's header must come before those of its sections, so the groups are first.
static void describe_groups(HeaderWriter *writer, const Image *image) {
  const Synthetic *synthetic = image->link->synthetic;
  const u64 *offsets = image->link->layout->group_offsets;
  u32 name = synthetic->emitted.groups.count ? add_name(writer, "", GROUP_NAME) : 0;
  for (u32 i = 0; i < synthetic->emitted.groups.count; i++) {
    SymbolId symbol = synthetic->emitted.groups.items[i].symbol;
    writer->headers[1 + i] = (ElfShdr){.sh_name = name,
                                       .sh_type = SHT_GROUP,
                                       .sh_offset = offsets[i],
                                       .sh_size = offsets[i + 1] - offsets[i],
                                       .sh_link = shndx_of(image, SYN_SYMTAB),
                                       .sh_info = symbol ? image->symbol_indexes[symbol]
                                                         : synthetic->symtab.group_symbols[i],
                                       .sh_addralign = sizeof(ElfWord),
                                       .sh_entsize = sizeof(ElfWord)};
  }
}

// The header and the entries of some PLTs are not multiples of the usual size.
static void correct_plt_entry_size(ElfShdr *plt) {
  if (plt->sh_entsize && plt->sh_size % plt->sh_entsize)
    plt->sh_entsize = 0;
}

static ElfShdr *make_section_headers(const Image *image) {
  const Layout *layout = image->link->layout;
  HeaderWriter writer = {.headers = NEW_ARRAY(ElfShdr, layout->header_count),
                         .names = (char *)image->data + layout->names_offset,
                         .next_name = 1};
  u32 last = layout->header_count - 1;

  describe_groups(&writer, image);
  EACH_OUTPUT(output, layout)
    if (output->is_present)
      describe_output(&writer, image, output);
  writer.headers[last] = (ElfShdr){.sh_name = add_name(&writer, "", SECTION_NAMES_NAME),
                                   .sh_type = SHT_STRTAB,
                                   .sh_offset = layout->names_offset,
                                   .sh_size = layout->names_size,
                                   .sh_addralign = 1};
  set_links(image, writer.headers);
  correct_plt_entry_size(&writer.headers[shndx_of(image, SYN_PLT)]);
  return writer.headers;
}

// Also fills in the fields of the ELF header that lead to the section headers.
static void write_section_headers(const Image *image, ElfEhdr *header) {
  const Layout *layout = image->link->layout;
  const ElfClass *class = image->link->target->class;
  ElfShdr *sections = make_section_headers(image);
  header->e_shoff = layout->headers_offset;
  header->e_shentsize = class->sizes[RECORD_SHDR];
  set_section_count(header, sections, layout->header_count);
  narrow(class, RECORD_SHDR, sections, layout->header_count, image->data + header->e_shoff);
}

void write_headers(const Image *image) {
  const Layout *layout = image->link->layout;
  const ElfClass *class = image->link->target->class;
  ElfEhdr header = make_elf_header(image);
  if (!image->link->options->z_nosectionheader)
    write_section_headers(image, &header);
  narrow(class, RECORD_EHDR, &header, 1, image->data);
  narrow(class, RECORD_PHDR, layout->segments.items, layout->segments.count,
         image->data + header.e_phoff);
}
