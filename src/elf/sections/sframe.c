// Reads the inputs' .sframe sections, which sframe.h explains. The code goes from one function, to
// one table, to one section, to the whole link.
#include "elf/sections/sframe.h"

#include "base/diagnostics.h"
#include "base/parallel.h"
#include "elf/sections/definitions.h"
#include "elf/sections/icf.h"

// The state of one thread's work on one section. A function that fails sets `damage` or `obstacle`.
typedef struct {
  const Link *link;
  const InputSection *section;
  u32 next_reloc;
  SframeFunctions functions;
  u8 version; // The newest in the section, or 0 if it has no table.
  bool is_pcrel;
  const char *damage;   // How the section breaks the format. That is an error.
  const char *obstacle; // Why weld cannot use a section that may be valid. That is a warning.
} SframeReader;

typedef struct {
  const SframeHeader *header;
  Bytes fres;       // The FRE sub-section.
  u64 fres_claimed; // How many of its bytes the functions so far have used.
} InputTable;

static bool damaged(SframeReader *reader, const char *problem) {
  reader->damage = problem;
  return false;
}

static bool unusable(SframeReader *reader, const char *problem) {
  reader->obstacle = problem;
  return false;
}

// Before version 2.45, GNU ld's -r merged the tables, but put the relocations where they would be
// had it concatenated them. Nothing then says for certain which function an FDE describes.
static bool has_misplaced_relocs(SframeReader *reader) {
  return unusable(reader, "its relocations do not match its functions, as happens after -r in GNU "
                          "ld 2.44 and earlier");
}

// One function

// Passes the relocations before `offset`, which must all be R_*_NONE.
static bool skip_relocs_before(SframeReader *reader, u64 offset) {
  const InputSection *section = reader->section;
  for (; reader->next_reloc < section->reloc_count; reader->next_reloc++) {
    const ElfRela *reloc = &section->relocs[reader->next_reloc];
    if (reloc->r_offset >= offset)
      break;
    if (reloc->r_type)
      return has_misplaced_relocs(reader);
  }
  return true;
}

// Finds the function from the relocation at the start of its FDE. In every version the assembler
// makes S + A the function's address. The section stays 0 if an earlier -r discarded the function.
static bool locate_function(SframeReader *reader, u8 version, u64 fde, SframeFunction *function) {
  const InputSection *section = reader->section;
  const SymbolView *view = &reader->link->symbols->views[section->file];
  if (!skip_relocs_before(reader, fde))
    return false;
  if (reader->next_reloc == section->reloc_count ||
      section->relocs[reader->next_reloc].r_offset != fde)
    return has_misplaced_relocs(reader);
  const ElfRela *reloc = &section->relocs[reader->next_reloc++];
  if (!reloc->r_type)
    return true;
  if (reloc->r_type != sframe_reloc_type(reader->link->target, version) ||
      reloc->r_sym >= view->table.count)
    return damaged(reader, "a function has a bad relocation");
  Symbol symbol = own_symbol(view, reloc->r_sym);
  function->section = symbol.section;
  function->offset = symbol.value + reloc->r_addend;
  return true;
}

// This function and the next return the offset of the function's first FRE in the FRE sub-section.
static u64 read_old_fde(const InputTable *table, const SframeFde *fde, SframeFunction *function) {
  enum { DEFINED_INFO_BITS = 0x3f }; // Version 3 gives a meaning to one of the others.
  function->size = fde->sfde_func_size;
  function->num_fres = fde->sfde_func_num_fres;
  function->info = fde->sfde_func_info & DEFINED_INFO_BITS;
  if (table->header->sfp_version == SFRAME_VERSION_2)
    function->rep_size = fde->sfde_func_rep_size;
  return fde->sfde_func_start_fre_off;
}

static u64 read_split_fde(const InputTable *table, const SframeFdeIndex *index,
                          SframeFunction *function) {
  u64 start = index->sfdi_func_start_fre_off;
  function->size = index->sfdi_func_size;
  if (fits(start, sizeof(SframeFdeAttribute), table->fres.size)) {
    const SframeFdeAttribute *attribute = (const SframeFdeAttribute *)(table->fres.data + start);
    function->num_fres = attribute->sfda_func_num_fres;
    function->info = attribute->sfda_func_info;
    function->info2 = attribute->sfda_func_info2;
    function->rep_size = attribute->sfda_func_rep_size;
  }
  return start + sizeof(SframeFdeAttribute);
}

// An FRE is a start address, an info byte, and some data words. The FDE's info byte gives the size
// of the address, and the FRE's gives the number and size of the words. Sizes are 1, 2 or 4 bytes.
static bool measure_fres(SframeReader *reader, InputTable *table, u64 start,
                         SframeFunction *function) {
  enum { LARGEST_SIZE_LOG2 = 2 };
  u32 fre_type = function->info & 0xf, left = function->num_fres;
  if (fre_type > LARGEST_SIZE_LOG2)
    return damaged(reader, "a function has an unknown type of FRE");
  u64 end = start, address_size = 1 << fre_type;
  for (; left && end + address_size < table->fres.size; left--) {
    u32 info = table->fres.data[end + address_size], word_size_log2 = info >> 5 & 3;
    if (word_size_log2 > LARGEST_SIZE_LOG2)
      return damaged(reader, "an FRE has an unknown size of data word");
    end += address_size + 1 + ((info >> 1 & 0xf) << word_size_log2);
  }
  // Counting the bytes keeps a small table whose functions all share their FREs from growing huge.
  table->fres_claimed += end - start;
  if (left || end > table->fres.size || table->fres_claimed > table->fres.size)
    return damaged(reader, "a function's FREs do not fit in the table");
  function->fres = table->fres.data + start;
  function->fres_size = end - start;
  return true;
}

// An empty function would hide the one at the same address from a binary search. An FDE without
// FREs marks the outermost frame in version 3, but says nothing in the versions before. Version 1
// does not say how often a function's FREs repeat.
static bool is_worth_listing(const SframeFunction *function, u8 version) {
  return function->size && (function->num_fres || version == SFRAME_VERSION_3) &&
         (function->rep_size || !(function->info & SFRAME_FDE_PCTYPE_MASK_BIT));
}

// `fde` is an offset in the section.
static bool read_function(SframeReader *reader, InputTable *table, u64 fde) {
  u8 version = table->header->sfp_version;
  SframeFunction function = {0};
  if (!locate_function(reader, version, fde, &function))
    return false;
  const InputSection *code = &reader->link->sections->all[function.section];
  if (!reader->link->folding->is_written[function.section] || code->kind != SECTION_PLAIN ||
      !is_alloc(code))
    return true;
  const void *fields = reader->section->data + fde;
  u64 first_fre = version == SFRAME_VERSION_3 ? read_split_fde(table, fields, &function)
                                              : read_old_fde(table, fields, &function);
  if (!fits(function.offset, function.size, code->size))
    return damaged(reader, format("a function does not fit in section %s", code->name));
  if (!measure_fres(reader, table, first_fre, &function))
    return false;
  if (is_worth_listing(&function, version))
    PUSH(&reader->functions, function);
  return true;
}

// One table

static bool check_header(SframeReader *reader, const SframeHeader *header) {
  enum { KNOWN = SFRAME_F_FDE_SORTED | SFRAME_F_FRAME_POINTER | SFRAME_F_FDE_FUNC_START_PCREL };
  const Target *target = reader->link->target;
  if (header->sfp_magic != SFRAME_MAGIC)
    return damaged(reader, "its magic number is wrong");
  if (header->sfp_version < SFRAME_VERSION_1 || header->sfp_version > SFRAME_VERSION_3)
    return unusable(reader, format("weld does not know version %u", header->sfp_version));
  if (header->sfp_flags & ~KNOWN)
    return unusable(reader, format("weld does not know the flags %#x", header->sfp_flags & ~KNOWN));
  if (!target->sframe.abi_arch || header->sfh_abi_arch != target->sframe.abi_arch ||
      header->sfh_cfa_fixed_ra_offset != target->sframe.cfa_fixed_ra_offset ||
      header->sfh_cfa_fixed_fp_offset || header->sfh_auxhdr_len)
    return unusable(reader, format("its ABI is not one that weld knows for %s", target->name));
  return true;
}

// Reads the table at `*offset`, and moves the offset past it.
static bool read_table(SframeReader *reader, u64 *offset) {
  const InputSection *section = reader->section;
  if (!fits(*offset, sizeof(SframeHeader), section->size))
    return damaged(reader, "its header is cut short");
  const SframeHeader *header = (const SframeHeader *)(section->data + *offset);
  if (!check_header(reader, header))
    return false;
  u64 body = *offset + sizeof *header, fde_size = sframe_fde_size(header->sfp_version);
  u64 fdes = body + header->sfh_fdeoff, fdes_end = fdes + header->sfh_num_fdes * fde_size;
  u64 fres = body + header->sfh_freoff, end = max(fdes_end, fres + header->sfh_fre_len);
  if (end > section->size)
    return damaged(reader, "it does not fit in the section");
  InputTable table = {.header = header, .fres = {section->data + fres, header->sfh_fre_len}};
  for (u64 fde = fdes; fde < fdes_end; fde += fde_size)
    if (!read_function(reader, &table, fde))
      return false;
  reader->version = max(reader->version, header->sfp_version);
  reader->is_pcrel |= (header->sfp_flags & SFRAME_F_FDE_FUNC_START_PCREL) != 0;
  *offset = end;
  return true;
}

// One section

// The -r of a linker that does not know SFrame concatenates tables, with zeros between them.
static bool read_tables(SframeReader *reader, u64 *offset) {
  while (*offset < reader->section->size)
    if (*offset && !reader->section->data[*offset])
      ++*offset;
    else if (!read_table(reader, offset))
      return false;
  return skip_relocs_before(reader, UINT64_MAX);
}

static void read_section(void *context, u32 index) {
  SframeReader *reader = (SframeReader *)context + index;
  const InputSections *sections = reader->link->sections;
  SectionId id = sections->sframe_sections.items[index];
  if (!reader->link->folding->is_written[id])
    return;
  // The work is done in a copy, since neighbouring readers belong to other threads.
  SframeReader own = {.link = reader->link, .section = &sections->all[id]};
  own.functions.capacity = own.section->reloc_count;
  own.functions.items = NEW_ARRAY(SframeFunction, own.functions.capacity);
  u64 offset = 0;
  if (read_tables(&own, &offset))
    *reader = own;
  else if (own.damage)
    report_error(id, "%s: damaged SFrame table: %s\n  to link without it, use --discard-sframe",
                 describe_place(sections, id, offset), own.damage);
  else
    report_warning(id, "%s: its SFrame table is left out: %s",
                   file_name(sections->resolution->files[own.section->file].file), own.obstacle);
}

// The whole link

const Sframes *read_sframes(const Link *link) {
  IdList ids = link->sections->sframe_sections;
  SframeReader *readers = NEW_ARRAY(SframeReader, ids.count);
  for (u32 i = 0; i < ids.count; i++)
    readers[i].link = link;
  parallel_for(ids.count, read_section, readers);

  Sframes sframes = {.inputs = NEW_ARRAY(SframeFunctions, ids.count), .input_count = ids.count};
  for (u32 i = 0; i < ids.count; i++) {
    sframes.inputs[i] = readers[i].functions;
    sframes.version = max(sframes.version, readers[i].version);
    sframes.is_pcrel |= readers[i].is_pcrel;
    if (!sframes.first && readers[i].version)
      sframes.first = ids.items[i];
  }
  return NEW_COPY(sframes);
}
