// Builds the input sections. Each file is given a range of ids first, so that all files can then be
// read in parallel. The code below goes from one section, to one file, to the whole link.
#include "elf/sections/input_sections.h"

#include "base/diagnostics.h"
#include "base/glob.h"
#include "base/parallel.h"
#include "elf/input/inputs.h"
#include "elf/relocs/split_stack.h"
#include "elf/sections/comdat.h"
#include "elf/sections/contents.h"
#include "elf/sections/init_array.h"
#include "elf/sections/sframe.h"

typedef struct {
  InputSections *sections;
  const ElfOptions *options;
  const Target *target;
  Bytes comment;          // The strings that weld adds to .comment.
  u64 *first_ids;         // Indexed by FileId: the start of the file's range of SectionIds.
  FileSummary *summaries; // Indexed by FileId.
  FileRules *file_rules;  // Indexed by FileId.
  FileSummary *summary;   // In a task's own copy of the reader: where it notes what it finds.
} SectionReader;

const char *describe_place(const InputSections *sections, SectionId id, u64 offset) {
  const InputSection *section = &sections->all[id];
  return format("%s:(%s+0x%lx)", file_name(sections->resolution->files[section->file].file),
                section->name, offset);
}

static const ElfFile *file_of(const SectionReader *reader, const InputSection *section) {
  return elf_file(reader->sections->resolution, section->file);
}

// Reports an error, and returns false for the caller to pass on.
static bool refuse(const SectionReader *reader, const InputSection *section, const char *problem) {
  report_error(section - reader->sections->all, "%s: section %s: %s",
               file_name(&file_of(reader, section)->base), section->name, problem);
  return false;
}

// Classifying one section

static bool is_debug_information(const InputSection *section) {
  return !is_alloc(section) &&
         (starts_with(section->name, ".debug") || starts_with(section->name, ".zdebug") ||
          starts_with(section->name, ".stab"));
}

bool is_non_alloc_root(const InputSection *section) {
  return !is_alloc(section) && (section->type == SHT_NOTE || section->is_gc_root) &&
         !is_debug_information(section);
}

// Records in the file's summary what a section tells the linker. Returns true if that is the
// section's only purpose, so that it must not be copied to the output.
static bool consume_metadata(const SectionReader *reader, const InputSection *section) {
  FileSummary *summary = reader->summary;
  if (!is_alloc(section) && equal(section->name, ".note.GNU-stack")) {
    summary->wants_executable_stack |= (section->flags & SHF_EXECINSTR) != 0;
    return true;
  }
  if (section->type == reader->target->attributes.type) {
    summary->attributes = (Bytes){section->data, section->size};
    return true;
  }
  if (section->type == reader->target->unsupported_section.type)
    refuse(reader, section, reader->target->unsupported_section.problem);
  summary->has_code |= section->flags & SHF_EXECINSTR && section->size;
  if (section->type != SHT_NOTE)
    return false;
  if (equal(section->name, ".note.gnu.build-id"))
    return true; // Tools would mistake an input's build ID for the output's.
  if (!equal(section->name, ".note.gnu.property"))
    return false;
  PUSH(&summary->property_sections, section - reader->sections->all);
  return true;
}

// SHF_MERGE only permits merging, so a section that cannot be split safely is copied whole. It must
// consist of whole entries, and its last string must be terminated.
static bool is_mergeable(const InputSection *section) {
  u32 entry_size = section->entsize;
  if ((section->flags & (SHF_MERGE | SHF_WRITE)) != SHF_MERGE || !section->data || !entry_size ||
      !section->size || section->size > INT32_MAX || section->size % entry_size)
    return false;
  for (u32 i = 1; section->flags & SHF_STRINGS && i <= entry_size; i++)
    if (section->data[section->size - i])
      return false;
  return true;
}

// -r merges only non-alloc sections, which are where the savings are. It leaves those of split
// DWARF, which have SHF_EXCLUDE, because the offsets into them have no relocations.
static bool may_merge(const ElfOptions *options, const InputSection *section) {
  return !is_relocatable(options) || !(section->flags & (SHF_ALLOC | SHF_EXCLUDE));
}

static SectionKind kind_of(const SectionReader *reader, const InputSection *section) {
  if (section->flags & SHF_MERGE)
    return is_mergeable(section) && may_merge(reader->options, section) ? SECTION_MERGEABLE
                                                                        : SECTION_PLAIN;
  if (section->type == reader->target->exidx.type && is_alloc(section) &&
      !is_relocatable(reader->options))
    return SECTION_EXIDX;
  // Here and below, a test of one letter spares most sections the string comparison.
  bool is_eh_frame =
      section->name[0] && section->name[1] == 'e' && equal(section->name, ".eh_frame");
  return is_eh_frame && section->data && is_alloc(section) ? SECTION_EH_FRAME : SECTION_PLAIN;
}

// The loader and other tools find these sections through the dynamic section or the program
// headers, so no relocation refers to them. A note in a group or with SHF_LINK_ORDER follows the
// sections that it belongs to.
static bool is_used_without_reference(const InputSection *section) {
  return section->type == SHT_INIT_ARRAY || section->type == SHT_FINI_ARRAY ||
         section->type == SHT_PREINIT_ARRAY ||
         (section->type == SHT_NOTE && !(section->flags & (SHF_GROUP | SHF_LINK_ORDER)));
}

// libgomp reads the host's tables of offloaded functions and variables only if the link has a
// device image, which brings in the symbol __OFFLOAD_TABLE__.
static bool is_offload_table(const Resolution *resolution, const char *name) {
  return name[0] && name[1] == 'g' && starts_with(name, ".gnu.offload_") &&
         find_symbol(resolution, text_of("__OFFLOAD_TABLE__"));
}

bool is_unique_section(const ElfOptions *options, const InputSection *section) {
  return (options->unique.count && matches_any(section->name, options->unique)) ||
         (section->flags & SHF_GROUP && keeps_groups(options)) ||
         (section->flags & SHF_EXCLUDE && is_alloc(section));
}

static u8 traits_of(const InputSection *section) {
  u32 flags = section->flags, type = section->type;
  return TRAIT_EXISTS | (flags & SHF_ALLOC ? TRAIT_ALLOC : 0) |
         (type != SHT_NOBITS ? TRAIT_HAS_BYTES : 0) | (flags & SHF_WRITE ? TRAIT_WRITABLE : 0) |
         (flags & SHF_EXECINSTR ? TRAIT_CODE : 0) | (flags & SHF_TLS ? TRAIT_TLS : 0) |
         (type != SHT_NOBITS && type != SHT_PROGBITS ? TRAIT_SPECIAL_TYPE : 0);
}

void classify_section(InputSections *sections, SectionId id, SectionKind kind, u32 rule) {
  sections->kinds[id] = sections->all[id].kind = kind;
  sections->traits[id] = kind == SECTION_DROPPED ? 0 : traits_of(&sections->all[id]);
  sections->rules[id] = rule;
}

// A reference to `__start_NAME` or `__stop_NAME` keeps the sections called NAME alive. If a script
// defines the symbol with PROVIDE, garbage collection cannot see that connection, but the program
// still reads the sections. They are then made roots.
static bool has_provided_bound(const SectionReader *reader, const InputSection *section) {
  const Resolution *resolution = reader->sections->resolution;
  if (reader->options->z_start_stop_gc || section->flags & SHF_LINK_ORDER)
    return false;
  static const char *const prefixes[] = {"__start_", "__stop_"};
  for (u32 i = 0; reader->options->gc_sections && i < COUNT_OF(prefixes); i++) {
    SymbolId id = find_symbol(resolution, text_of(format("%s%s", prefixes[i], section->name)));
    if (resolution->resolved[id].rank == RANK_PROVIDED && is_referenced(&resolution->resolved[id]))
      return true;
  }
  return false;
}

// An unwinder finds .eh_frame through .eh_frame_hdr, through the start-up code's call of
// __register_frame_info, or by the symbols of a script that places it. Firmware often has none of
// these, and relies on GC to remove the records.
static bool collects_orphan_eh_frame(const SectionReader *reader) {
  const ElfOptions *options = reader->options;
  return options->gc_sections && !options->eh_frame_hdr && !is_relocatable(options) &&
         !find_symbol(reader->sections->resolution, text_of("__register_frame_info"));
}

// Matches a section against the script's rules, classifies it, and decides whether it is a GC root.
// Returns false if the section is discarded.
static bool apply_rules(const SectionReader *reader, SectionId id, SectionKind kind) {
  InputSection *section = &reader->sections->all[id];
  RuleMatch match = match_rule(&reader->file_rules[section->file], section->name, section->flags);
  u32 rule = match.number;
  const RuleEntry *entry = &reader->sections->script_rules->entries[rule];
  // A script may neither discard the symbol table and the other sections from SYN_GNU_STACK on, nor
  // put them into an output section of another name.
  bool is_indispensable = id >= synthetic_section_id(reader->sections, SYN_GNU_STACK);
  if (is_indispensable ? rule && !equal(entry->output->name, section->name)
                       : !entry->discards && is_unique_section(reader->options, section))
    entry = &reader->sections->script_rules->entries[rule = ORPHAN];
  if (entry->discards ||
      (!rule && reader->options->orphan_handling == ORPHANS_DISCARDED && section->file))
    return false;
  if (!rule && kind == SECTION_EH_FRAME && collects_orphan_eh_frame(reader))
    return false;
  // The unwinder searches one table, so the orphans must not each get an output section.
  if (!rule && kind == SECTION_EXIDX)
    section->name = ".ARM.exidx";
  if (rule && entry->output->type == OUTPUT_NOLOAD && kind != SECTION_SYNTHETIC)
    kind = SECTION_PLAIN;
  classify_section(reader->sections, id, kind, rule);
  section->is_gc_root =
      match.is_kept || section->flags & SHF_GNU_RETAIN || is_used_without_reference(section);
  section->is_gc_root |= is_offload_table(reader->sections->resolution, section->name);
  FileSummary *summary = reader->summary;
  summary->alloc_size += is_alloc(section) ? section->size : 0;
  if (!is_c_identifier(section->name))
    return true;
  if (!rule || equal(entry->output->name, section->name))
    PUSH(&summary->c_identifier_sections, id);
  section->is_gc_root |= has_provided_bound(reader, section);
  return true;
}

// Reading a file's sections

// With --separate-debug-file, debug information is linked first and moved out afterwards.
static bool is_stripped(const ElfOptions *options, const InputSection *section) {
  return options->strip != STRIP_NOTHING && !options->separate_debug_file &&
         is_debug_information(section);
}

// Binutils gave .sframe a type of its own only in version 2.45.
static bool is_sframe(const InputSection *section) {
  return section->type == SHT_GNU_SFRAME ||
         (section->name[0] && section->name[1] == 's' && equal(section->name, ".sframe"));
}

// Any one of these sections may come to hold the table for all of them. So none keeps its own type
// or flags, which could tie that table to a group or to another section.
static bool add_sframe_section(const SectionReader *reader, SectionId id) {
  InputSection *section = &reader->sections->all[id];
  section->type = SHT_PROGBITS;
  section->flags = SHF_ALLOC;
  if (reader->options->discard_sframe || !section->data || !apply_rules(reader, id, SECTION_SFRAME))
    return false;
  if (section->kind == SECTION_SFRAME)
    PUSH(&reader->summary->sframe_sections, id);
  return true;
}

// Fills in the InputSection `id`. Returns whether the section takes part in the link.
static bool add_section(const SectionReader *reader, SectionId id, FileId file_id, u32 index) {
  const ElfFile *file = elf_file(reader->sections->resolution, file_id);
  ElfShdr header = section_header(file, index);
  InputSection *section = &reader->sections->all[id];
  *section = (InputSection){
      .data = header.sh_type == SHT_NOBITS ? NULL : file->base.origin.bytes.data + header.sh_offset,
      .name = section_name(file, index),
      .size = header.sh_size,
      .file = file_id,
      .type = header.sh_type == reader->target->eh_frame_type ? SHT_PROGBITS : header.sh_type,
      .flags = header.sh_flags,
      .entsize = header.sh_entsize <= UINT16_MAX ? header.sh_entsize : 0,
      .align_log2 = ceil_log2(header.sh_addralign)};
  if (header.sh_addralign > 1 << 30 || header.sh_addralign & (header.sh_addralign - 1))
    return refuse(reader, section, "its alignment is not a power of two up to 1 GiB");
  if (header.sh_size >= INPUT_SIZE_LIMIT)
    return refuse(reader, section, "it is larger than the address space");
  if (consume_metadata(reader, section) || is_stripped(reader->options, section))
    return false;
  const char *problem =
      is_compressed(section) ? decompress_section(section, reader->target->class) : NULL;
  if (problem)
    return refuse(reader, section, problem);
  return is_sframe(section) ? add_sframe_section(reader, id)
                            : apply_rules(reader, id, kind_of(reader, section));
}

// A section with very many relocations is shared among threads, which needs them unpacked.
static bool stays_in_rel_table(const SectionReader *reader, const InputSection *section,
                               ElfShdr header) {
  enum { LARGEST_TABLE = GRAIN_OF(1 << 21) };
  return reader->sections->rel_tables && header.sh_type == SHT_REL &&
         header.sh_size <= LARGEST_TABLE && section->kind == SECTION_PLAIN &&
         is_debug_information(section);
}

// Gives a section the relocations in the relocation section `header`.
static void attach_relocs(const SectionReader *reader, InputSection *section, ElfShdr header) {
  if (section->reloc_count || (!section->data && header.sh_size)) {
    refuse(reader, section,
           section->reloc_count ? "it has two tables of relocations"
                                : "it has relocations, but no data");
    return;
  }
  SectionId id = section - reader->sections->all;
  u32 rule = reader->sections->rules[id];
  const OutputStatement *output = reader->sections->script_rules->entries[rule].output;
  if (output && output->type == OUTPUT_NOLOAD)
    return;
  Bytes table = {file_of(reader, section)->base.origin.bytes.data + header.sh_offset,
                 header.sh_size};
  if (stays_in_rel_table(reader, section, header)) {
    reader->sections->rel_tables[id] = (const Elf32Rel *)table.data;
    section->reloc_count = table.size / sizeof(Elf32Rel);
  } else if (!read_relocs(section, header.sh_type, table, reader->target)) {
    refuse(reader, section, "its relocations are damaged");
  }
  // Reading unwind tables and deleting bytes from code both need relocations in order of offset. A
  // section with relocations is not merged, since equal bytes may differ once they are relocated.
  if (section->kind == SECTION_EH_FRAME || section->kind == SECTION_SFRAME ||
      (reader->target->deletes_code && section->flags & SHF_EXECINSTR))
    sort_relocs(section);
  else if (section->kind == SECTION_MERGEABLE && section->reloc_count)
    classify_section(reader->sections, id, SECTION_PLAIN, rule);
}

static bool is_ctors_or_dtors(const char *name) {
  return name[0] && name[1] && name[2] == 't' &&
         (starts_with(name, ".ctors") || starts_with(name, ".dtors"));
}

static bool moves_to_init_or_fini_array(const SectionReader *reader, SectionId id) {
  const InputSection *section = &reader->sections->all[id];
  const OutputStatement *output =
      reader->sections->script_rules->entries[reader->sections->rules[id]].output;
  return is_ctors_or_dtors(section->name) && output &&
         (equal(output->name, ".init_array") || equal(output->name, ".fini_array"));
}

// Whether the section that an SHF_LINK_ORDER section describes is kept. The whole chain of sh_link
// is followed, because a section that comes later in the file has not been dropped yet.
static bool links_to_kept_section(const ElfFile *file, const SectionId *ids, u32 index) {
  for (u32 i = 0; i < MAX_LINK_ORDER_DEPTH && section_header(file, index).sh_flags & SHF_LINK_ORDER;
       i++) {
    index = section_header(file, index).sh_link;
    if (!index || index >= file->section_count)
      break;
    if (!ids[index])
      return false;
  }
  return true;
}

static bool is_only_for_gdb_index(const ElfOptions *options, const InputSection *section) {
  return options->gdb_index && !is_alloc(section) && section->data &&
         matches_one_of(section->name, ".debug_gnu_pubnames .debug_gnu_pubtypes");
}

static void drop_section(InputSections *sections, SectionId *id) {
  classify_section(sections, *id, SECTION_DROPPED, sections->rules[*id]);
  *id = 0;
}

// Does the work that needs all of a file's sections and relocations: it sets lists of public names
// aside, reverses .ctors and .dtors, and ties an SHF_LINK_ORDER section to the one it describes.
static void finish_section(const SectionReader *reader, SectionId *ids, u32 index) {
  InputSection *all = reader->sections->all, *section = &all[ids[index]];
  const ElfFile *file = file_of(reader, section);
  if (is_only_for_gdb_index(reader->options, section)) {
    sort_relocs(section);
    PUSH(&reader->summary->pubnames_sections, ids[index]);
    drop_section(reader->sections, &ids[index]);
    return;
  }
  if (moves_to_init_or_fini_array(reader, ids[index]) && !is_relocatable(reader->options))
    reverse_pointers(section, reader->target->class->word);
  u32 link = section->flags & SHF_LINK_ORDER ? section_header(file, index).sh_link : 0;
  if (!link || link >= file->section_count)
    return;
  section->linked_to = ids[link];
  if (section->kind == SECTION_EXIDX)
    section->align_log2 = min(section->align_log2, 2); // A table has no gaps.
  add_dependent(all, ids[link], ids[index]);
  if (!links_to_kept_section(file, ids, index))
    drop_section(reader->sections, &ids[index]);
}

// Makes a zero-filled section for one common symbol. The names are those that GNU ld scripts use.
static void add_common(const SectionReader *reader, SectionId id, FileId file_id, SymbolId symbol) {
  const Resolution *resolution = reader->sections->resolution;
  const ElfSym *entry = elf_sym_of(resolution, symbol);
  NameId name = resolution->resolved[symbol].name;
  InputSection section = {.name = "COMMON",
                          .size = commons_of(resolution)->sizes[name],
                          .file = file_id,
                          .type = SHT_NOBITS,
                          .flags = SHF_ALLOC | SHF_WRITE,
                          .align_log2 = ceil_log2(commons_of(resolution)->aligns[name])};
  if (st_type(entry) == STT_TLS) {
    section.name = ".tcommon";
    section.flags |= SHF_TLS;
  } else if (entry->st_shndx == SHN_X86_64_LCOMMON) {
    section.name = "LARGE_COMMON";
    section.flags |= SHF_X86_64_LARGE;
  }
  reader->sections->all[id] = section;
  reader->sections->commons[symbol] = apply_rules(reader, id, SECTION_PLAIN) ? id : 0;
}

static void add_commons(const SectionReader *reader, SectionId next, FileId id) {
  const Resolution *resolution = reader->sections->resolution;
  const LinkedFile *linked = &resolution->files[id];
  for (u32 i = 0; linked->common_count && i < linked->file->global_count; i++) {
    const ResolvedSymbol *resolved = &resolution->resolved[linked->symbols[i]];
    if (is_common_winner(resolved) && resolved->file == id && resolved->global == i)
      add_common(reader, next++, id, linked->symbols[i]);
  }
}

// Most sections need no call of finish_section.
static bool needs_finishing(const ElfOptions *options, const InputSection *section) {
  return section->flags & SHF_LINK_ORDER || is_ctors_or_dtors(section->name) ||
         is_only_for_gdb_index(options, section);
}

// Threads share a file that has more section headers than this.
enum { HEADERS_PER_RANGE = GRAIN_OF(4096) };

typedef struct {
  const SectionReader *reader;
  FileId id;
  FileSummary *later_summaries; // For each range but the first, which uses the file's own.
} FileReading;

static void add_sections(void *context, u32 begin, u32 end) {
  const FileReading *reading = context;
  SectionReader reader = *reading->reader;
  if (begin)
    reader.summary = &reading->later_summaries[begin / HEADERS_PER_RANGE - 1];
  const ElfFile *file = elf_file(reader.sections->resolution, reading->id);
  SectionId *ids = reader.sections->ids[reading->id];
  for (u32 i = begin; i < end; i++) {
    prefetch_headers_after(file, i);
    if (ids[i] && !add_section(&reader, ids[i], reading->id, i))
      ids[i] = 0;
    if (ids[i] && needs_finishing(reader.options, &reader.sections->all[ids[i]]))
      PUSH(&reader.summary->unfinished, i);
  }
}

static void add_to_summary(FileSummary *summary, const FileSummary *later) {
  summary->attributes = later->attributes.data ? later->attributes : summary->attributes;
  summary->wants_executable_stack |= later->wants_executable_stack;
  summary->has_code |= later->has_code;
  summary->alloc_size += later->alloc_size;
  append_ids(&summary->c_identifier_sections, later->c_identifier_sections);
  append_ids(&summary->sframe_sections, later->sframe_sections);
  append_ids(&summary->property_sections, later->property_sections);
  append_ids(&summary->unfinished, later->unfinished);
}

static void add_sections_in_parallel(const SectionReader *reader, FileId id, u32 count) {
  u32 later_ranges = (max(count, 1) - 1) / HEADERS_PER_RANGE;
  FileReading reading = {reader, id, NEW_ARRAY(FileSummary, later_ranges)};
  parallel_ranges(count, HEADERS_PER_RANGE, add_sections, &reading);
  for (u32 i = 0; i < later_ranges; i++)
    add_to_summary(reader->summary, &reading.later_summaries[i]);
}

// A file's notes all add to one list of properties, so one thread reads them, in order.
static void read_property_notes(const SectionReader *reader) {
  EACH(note, reader->summary->property_sections) {
    const InputSection *section = &reader->sections->all[*note];
    if (!read_properties((Bytes){section->data, section->size}, reader->target,
                         &reader->summary->properties))
      refuse(reader, section, "its notes are damaged, or have more than 64 properties");
  }
}

// A REL relocation's addend is read from the section's contents, which nothing has touched yet.
static void prefetch_addends(const ElfFile *file, const u8 *uses, u32 index) {
  enum { AHEAD = 12, MOST_BYTES = 4096 };
  index += AHEAD;
  if (index >= file->section_count || uses[index] != USE_RELOCATIONS)
    return;
  u32 target = section_header(file, index).sh_info;
  if (uses[target] != USE_ALLOC)
    return;
  Bytes contents = section_bytes(file, target);
  prefetch_bytes(contents.data, min(contents.size, MOST_BYTES));
  prefetch(section_bytes(file, index).data);
}

static void attach_all_relocs(const SectionReader *reader, const ElfFile *file, const u8 *uses,
                              const SectionId *ids) {
  for (u32 i = 1; i < file->section_count; i++) {
    if (!reader->target->class->is_rela)
      prefetch_addends(file, uses, i);
    if (uses[i] == USE_RELOCATIONS && ids[section_header(file, i).sh_info])
      attach_relocs(reader, &reader->sections->all[ids[section_header(file, i).sh_info]],
                    section_header(file, i));
  }
}

// Uses the file's range of ids for its kept sections, and then for its common symbols.
static void add_file_sections(void *context, FileId id) {
  SectionReader own = *(SectionReader *)context, *reader = &own;
  reader->summary = &reader->summaries[id];
  const ElfFile *file = elf_file(reader->sections->resolution, id);
  const u8 *uses = kept_sections_of(reader->sections->resolution, id)->uses;
  reader->file_rules[id] = rules_for_file(reader->sections->script_rules, &file->base.origin);
  if (file->base.kind != FILE_OBJECT)
    return;
  InputSection *all = reader->sections->all;
  SectionId *ids = reader->sections->ids[id] = NEW_ARRAY(SectionId, file->section_count);
  SectionId next = reader->first_ids[id];
  for (u32 i = 1; i < file->section_count; i++) {
    ids[i] = uses[i] >= USE_ALLOC ? next : 0;
    next += uses[i] >= USE_ALLOC;
  }
  add_sections_in_parallel(reader, id, file->section_count);
  read_property_notes(reader);
  attach_all_relocs(reader, file, uses, ids);
  link_group_members(all, file, ids);
  EACH(index, reader->summary->unfinished)
    finish_section(reader, ids, *index);
  if (!is_relocatable(reader->options) || reader->options->define_common)
    add_commons(reader, next, id);
}

// The whole link

// GNU ld makes a section of dynamic relocations for each section that has some, such as .rela.data
// for .data. A script that was written for it may place only those, and discard everything else. So
// the one table goes by the first of these names that the script places.
static const char *name_dynamic_relocs(const SectionReader *reader, const InputSection *section) {
  static const char *const suffixes[] = {"dyn", "data", "got", "data.rel.ro", "rodata", "text"};
  const ScriptRules *rules = reader->sections->script_rules;
  for (u32 i = 0; i < COUNT_OF(suffixes); i++) {
    const char *name = format(".%s.%s", reloc_prefix(reader->target->class), suffixes[i]);
    u32 rule = match_rule(&reader->file_rules[section->file], name, section->flags).number;
    if (rule != ORPHAN && !rules->entries[rule].discards)
      return name;
  }
  return section->name;
}

// Returns the kind of a synthetic section. The contents of .comment, and of .note.GNU-stack under
// -r, are known already, so those two are treated like an object's sections.
static SectionKind fill_in_synthetic(const SectionReader *reader, SyntheticSection synthetic,
                                     InputSection *section) {
  if (synthetic == SYN_COMMENT && !is_relocatable(reader->options)) {
    section->data = reader->comment.data;
    section->size = reader->comment.size;
    return SECTION_MERGEABLE;
  }
  if (synthetic == SYN_ATTRIBUTES && reader->target->merge_abis) {
    section->name = reader->target->attributes.name;
    section->type = reader->target->attributes.type;
  }
  if (synthetic == SYN_RELA_DYN || synthetic == SYN_ANDROID_RELA)
    section->name = name_dynamic_relocs(reader, section);
  if (synthetic == SYN_RELR_DYN && reader->options->use_android_relr_tags)
    section->type = SHT_ANDROID_RELR;
  if (synthetic == SYN_DYNAMIC && reader->options->z_rodynamic)
    section->flags &= ~SHF_WRITE;
  if (synthetic == SYN_GNU_STACK && is_relocatable(reader->options)) {
    section->flags = reader->sections->has_executable_stack ? SHF_EXECINSTR : 0;
    return SECTION_PLAIN;
  }
  return SECTION_SYNTHETIC;
}

static void add_synthetic_sections(const SectionReader *reader) {
  SyntheticSection unused =
      reader->options->pack_dyn_relocs_android ? SYN_RELA_DYN : SYN_ANDROID_RELA;
  for (SyntheticSection synthetic = 0; synthetic < SYN_COUNT; synthetic++) {
    SyntheticKind kind = kind_of_synthetic(synthetic, reader->target->class);
    SectionId id = synthetic_section_id(reader->sections, synthetic);
    InputSection *section = &reader->sections->all[id];
    *section = (InputSection){.name = kind.name,
                              .type = kind.type,
                              .flags = kind.flags,
                              .entsize = kind.entry_size,
                              .align_log2 = ceil_log2(kind.align)};
    if (synthetic != unused)
      apply_rules(reader, id, fill_in_synthetic(reader, synthetic, section));
    section->is_gc_root = true;
  }
}

// Gives each entry an id in the range of the IR file that it came from. An IR file has no sections
// of its own, so its range is free for these. This uses up `first_ids`.
static const SectionId *number_constructor_entries(u64 *first_ids,
                                                   ConstructorEntries constructors) {
  SectionId *ids = NEW_ARRAY(SectionId, constructors.count);
  for (u32 n = 0; n < constructors.count; n++)
    ids[n] = first_ids[constructors.items[n].ir_file]++;
  return ids;
}

// Has the target check and combine the files' e_flags and attributes. It gets the objects first,
// and then the shared libraries.
static Abi merge_abis(const Resolution *resolution, const FileSummary *summaries,
                      const Target *target, const ElfOptions *options) {
  AbiOptions abi_options = {.no_warn_mismatch = options->no_warn_mismatch,
                            .no_enum_size_warning = options->no_enum_size_warning,
                            .no_wchar_size_warning = options->no_wchar_size_warning,
                            .is_relocatable = is_relocatable(options)};
  VEC(FileAbi) abis = {0};
  for (u32 is_library = 0; is_library < 2; is_library++)
    for (FileId id = 0; id < resolution->file_count; id++) {
      const ElfFile *file = elf_file(resolution, id);
      if (file->header && (file->shared != NULL) == is_library)
        PUSH(&abis, (FileAbi){.file = file_name(&file->base),
                              .flags = file->header->e_flags,
                              .attributes = summaries[id].attributes,
                              .has_code = summaries[id].has_code || is_library,
                              .is_library = is_library,
                              .options = abi_options});
    }
  return target->merge_abis(abis.items, abis.count);
}

// This runs on one thread, so that the lists and the messages are in link order.
static void merge_summaries(InputSections *sections, const FileSummary *summaries,
                            const Target *target, const ElfOptions *options) {
  bool is_first = true;
  for (FileId id = 0; id < sections->resolution->file_count; id++) {
    const ElfFile *file = elf_file(sections->resolution, id);
    EACH(section, summaries[id].c_identifier_sections) {
      IdList *ids = MAP_ITEM(&sections->start_stop_numbers, &sections->start_stop_sections,
                             text_of(sections->all[*section].name));
      PUSH(ids, *section);
    }
    append_ids(&sections->sframe_sections, summaries[id].sframe_sections);
    append_ids(&sections->pubnames_sections, summaries[id].pubnames_sections);
    if (summaries[id].wants_executable_stack && !sections->has_executable_stack) {
      sections->has_executable_stack = true;
      sections->executable_stack_asker = id;
    }
    sections->alloc_size = min(sections->alloc_size + summaries[id].alloc_size, INT64_MAX);
    if (file->base.kind != FILE_OBJECT || file->has_no_code)
      continue;
    FileSummary summary = summaries[id];
    if (target->read_markings)
      target->read_markings(file_name(&file->base), &summary);
    check_features(summary.properties, file, target, options);
    merge_properties(&sections->properties, summary.properties, is_first, target);
    is_first = false;
  }
  if (target->merge_abis)
    sections->abi = merge_abis(sections->resolution, summaries, target, options);
  apply_feature_options(&sections->properties, target, options);
  check_library_features(sections->properties, sections->resolution, target, options);
  if (options->z_execstack != STACK_FROM_INPUTS)
    sections->has_executable_stack = options->z_execstack == STACK_EXECUTABLE;
}

// An output that was made with a working set says so, lest it be taken for a release.
static Bytes make_comment(const LtoLog *lto) {
  Buffer strings = {0};
  append_format(&strings, "weld " WELD_VERSION "%c", '\0');
  if (lto->working_set.count)
    append_format(&strings, "weld %s%c", describe_working_set(lto), '\0');
  return bytes_in(strings);
}

static bool only_applies_debug_relocs(const Link *link) {
  const ElfOptions *options = link->options;
  return !emits_relocs(options) && !options->gdb_index && !options->debug_names &&
         !options->print_dependencies && !link->inputs->script.nocrossrefs.count;
}

const InputSections *gather_sections(const Link *link, ConstructorEntries constructors) {
  const Resolution *resolution = link->resolution;
  u32 file_count = resolution->file_count;
  InputSections sections = {.resolution = resolution,
                            .script_rules = compile_rules(&link->inputs->script, resolution),
                            .ids = NEW_ARRAY(SectionId *, file_count)};
  SectionReader reader = {.sections = &sections,
                          .options = link->options,
                          .target = link->target,
                          .comment = make_comment(link->lto),
                          .first_ids = NEW_ARRAY(u64, file_count),
                          .summaries = NEW_ARRAY(FileSummary, file_count),
                          .file_rules = NEW_ARRAY(FileRules, file_count)};
  // Count the ids that each file needs. The prefix sum turns the counts into the starts of ranges.
  for (FileId id = 0; id < file_count; id++)
    reader.first_ids[id] =
        kept_sections_of(resolution, id)->count + resolution->files[id].common_count;
  EACH(constructor, constructors)
    reader.first_ids[constructor->ir_file]++;
  u64 first_synthetic = prefix_sum(reader.first_ids, file_count, 1);
  if (first_synthetic > INT32_MAX)
    fatal("a link may have at most %d sections", INT32_MAX);

  sections.first_synthetic = first_synthetic;
  sections.first_generated =
      link->gateway_file ? reader.first_ids[link->gateway_file] : first_synthetic;
  sections.limit = first_synthetic + SYN_COUNT;
  sections.all = NEW_SHARED_ARRAY(InputSection, sections.limit);
  sections.rules = NEW_ARRAY(u32, sections.limit);
  sections.kinds = NEW_ARRAY(u8, sections.limit);
  sections.traits = NEW_ARRAY(u8, sections.limit);
  if (!link->target->class->is_rela && only_applies_debug_relocs(link))
    sections.rel_tables = NEW_ARRAY(const Elf32Rel *, sections.limit);
  if (commons_of(resolution)->sizes)
    sections.commons = NEW_ARRAY(SectionId, resolution->symbol_limit);
  parallel_for(file_count, add_file_sections, &reader);
  move_constructor_entries(&sections, constructors,
                           number_constructor_entries(reader.first_ids, constructors));
  redirect_to_kept_comdats(&sections);
  adjust_split_stack_code(&sections, link->target, link->options);
  merge_summaries(&sections, reader.summaries, link->target, link->options);
  reader.summary = &reader.summaries[INTERNAL_FILE];
  add_synthetic_sections(&reader);
  return NEW_COPY(sections);
}
