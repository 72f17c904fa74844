// Secure gateways, which cmse.h explains. In order: finding the entry functions, giving each
// gateway its place, making the object that holds them, and checking the layout.
#include "elf/arch/arm/cmse.h"

#include "base/glob.h"
#include "elf/arch/arm/fields.h"
#include "elf/arch/arm/import_library.h"
#include "elf/arch/arm/tags.h"
#include "elf/input/inputs.h"
#include "elf/input/object_builder.h"
#include "elf/input/symbol_builder.h"
#include "elf/symbols/read_symbols.h"

#include <stdlib.h>

#define SPECIAL_PREFIX "__acle_se_"
#define GATEWAY_SECTION ".gnu.sgstubs"

enum { SG = 0xe97fe97f, SG_SIZE = 4, GATEWAY_SIZE = 8 };
enum { BRANCH_BITS = 25 };        // Of the offset in B.W.
enum { SAU_GRANULE = 32 };        // Memory is marked as non-secure callable in units of this size.
enum { GATEWAYS_INDEX = 1 };      // The index of the section in the gateways' object.
enum { LONGEST_TABLE = 1 << 24 }; // An import library that asks for more is taken to be damaged.

typedef struct {
  const char *special_name, *name;
  const ElfSym *symbol; // The standard symbol, as its object has it.
  bool needs_gateway;   // It is false if the function has an SG of its own.
  u32 offset;           // That of its gateway in the table.
} EntryFunction;

typedef VEC(EntryFunction) EntryFunctions;

typedef struct Gateways {
  EntryFunctions entries; // Sorted by name.
  ImportLibrary previous;
  u32 previous_start; // The address of the table in the previous link.
  u32 size;           // That of the table of gateways, with its holes and padding.
} Gateways;

// Finding the entry functions

static void note_attribute(void *is_found, Text name) {
  *(bool *)is_found |= text_is(name, "cmse_nonsecure_entry");
}

// IR has no special symbols, since only code generation makes them.
static bool may_define_entries(const IrModule *module) {
  bool is_found = false;
  if (module->compiler == COMPILER_LLVM && matches_one_of(module->triple, "*v8m.* *v8.1m.*"))
    visit_llvm_string_attributes(module, note_attribute, &is_found);
  else if (module->compiler == COMPILER_GCC && strstr(copy_text(module->options), "'-mcmse'"))
    visit_gcc_identifiers(module, note_attribute, &is_found);
  return is_found;
}

static u64 profile_of(const ElfFile *file) {
  for (u32 i = file->section_count; file->base.kind == FILE_OBJECT && i > 1; i--)
    if (section_header(file, i - 1).sh_type == SHT_ARM_ATTRIBUTES)
      return peek_arm_profile(section_bytes(file, i - 1));
  return 0;
}

// Profiles cannot be mixed, so the first object that has one speaks for all. This spares the large
// programs of the A profile a look at each symbol.
static bool is_for_m_profile(const Resolution *resolution) {
  u64 profile = 0;
  for (FileId id = 1; id < resolution->file_count && !profile; id++)
    profile = profile_of(elf_file(resolution, id));
  return profile == 'M';
}

// Returns NULL if the name is not that of a special symbol.
static const char *standard_name(const char *name) {
  return starts_with(name, SPECIAL_PREFIX) ? name + strlen(SPECIAL_PREFIX) : NULL;
}

// Returns what is wrong with one of an entry function's two symbols, or NULL.
static const char *check_symbol(const ElfSym *symbol) {
  if (st_bind(symbol) == STB_LOCAL)
    return "is not global";
  if (st_type(symbol) != STT_FUNC)
    return "is not a function";
  return symbol->st_value & THUMB_BIT ? NULL : "is not Thumb code";
}

// Returns what is wrong with the entry function whose special symbol is `index`, or NULL.
static const char *check_entry(const Resolution *resolution, FileId file, u32 index,
                               const char *name) {
  SymbolId standard = find_symbol(resolution, text_of(name));
  const SymbolTable *table = &elf_file(resolution, file)->symbols;
  const ResolvedSymbol *resolved = &resolution->resolved[standard];
  if (check_symbol(&table->entries[index]))
    return format("%s %s", symbol_name(table, index), check_symbol(&table->entries[index]));
  if (!is_defined_here(resolved))
    return format("there is no global definition of %s", name);
  if (resolved->file != file)
    return format("%s is defined by %s instead", name,
                  file_name(resolution->files[resolved->file].file));
  const ElfSym *symbol = elf_sym_of(resolution, standard);
  if (check_symbol(symbol))
    return format("%s %s", name, check_symbol(symbol));
  if (section_index_of(table, table->first_global + resolved->global) !=
      section_index_of(table, index))
    return format("%s and %s are in different sections", name, symbol_name(table, index));
  return symbol->st_size ? NULL : "it is empty; give it a .size";
}

// Whether the link uses this definition. An absolute one, as from --just-symbols, belongs to
// another program.
static bool is_own_definition(const Resolution *resolution, FileId file, u32 index) {
  const SymbolTable *table = &elf_file(resolution, file)->symbols;
  const ElfSym *symbol = &table->entries[index];
  if (symbol->st_shndx == SHN_UNDEF || symbol->st_shndx == SHN_ABS)
    return false;
  if (index < table->first_global)
    return true;
  u32 global = index - table->first_global;
  const ResolvedSymbol *winner = &resolution->resolved[resolution->files[file].symbols[global]];
  return winner->file == file && winner->global == global && is_defined_here(winner);
}

static void add_if_entry(EntryFunctions *entries, const Resolution *resolution, FileId id,
                         u32 index) {
  const ElfFile *file = elf_file(resolution, id);
  const char *special_name = symbol_name(&file->symbols, index);
  const char *name = standard_name(special_name);
  if (!name || !is_own_definition(resolution, id, index))
    return;
  const char *problem = check_entry(resolution, id, index, name);
  if (problem) {
    report_error((u64)id << 32 | index, "%s: entry function %s: %s", file_name(&file->base),
                 demangle(text_of(name)), problem);
    return;
  }
  const ElfSym *symbol = elf_sym_of(resolution, find_symbol(resolution, text_of(name)));
  PUSH(entries,
       (EntryFunction){special_name, name, symbol,
                       .needs_gateway = symbol->st_value == file->symbols.entries[index].st_value});
}

static int compare_names(const void *a, const void *b) {
  return strcmp(((const EntryFunction *)a)->name, ((const EntryFunction *)b)->name);
}

// They are sorted, so that the gateways' addresses depend on neither the link order nor LTO.
static EntryFunctions find_entries(const Resolution *resolution) {
  EntryFunctions entries = {0};
  for (FileId id = 1; id < resolution->file_count; id++) {
    const ElfFile *file = elf_file(resolution, id);
    for (u32 i = 1; file->base.kind == FILE_OBJECT && i < file->symbols.count; i++)
      add_if_entry(&entries, resolution, id, i);
  }
  if (entries.count)
    qsort(entries.items, entries.count, sizeof *entries.items, compare_names);
  return entries;
}

static const EntryFunction *find_entry(EntryFunctions entries, const char *name) {
  return entries.count ? bsearch(&(EntryFunction){.name = name}, entries.items, entries.count,
                                 sizeof *entries.items, compare_names)
                       : NULL;
}

// Placing the gateways

// An import library also has the functions that have an SG of their own, which may be anywhere.
static bool was_in_table(const Gateways *gateways, const ImportedGateway *old) {
  const EntryFunction *entry = find_entry(gateways->entries, old->name);
  return entry ? entry->needs_gateway : old->size == GATEWAY_SIZE;
}

static void check_previous_places(const Gateways *gateways) {
  const char *path = gateways->previous.path;
  const char **owners = NEW_ARRAY(const char *, gateways->size / GATEWAY_SIZE);
  EACH(old, gateways->previous.gateways) {
    if (!was_in_table(gateways, old))
      continue;
    if (old->size != GATEWAY_SIZE || old->address % GATEWAY_SIZE)
      fatal("%s: %s has %u bytes at %#x, but a gateway has %d bytes at a multiple of %d", path,
            old->name, old->size, old->address, GATEWAY_SIZE, GATEWAY_SIZE);
    const char **owner = &owners[(old->address - gateways->previous_start) / GATEWAY_SIZE];
    if (*owner)
      fatal("%s: %s and %s have the same address", path, *owner, old->name);
    *owner = old->name;
  }
}

// The table starts as long as the previous one. That may have begun with a hole, which its import
// library does not show, so its start is rounded down to the table's alignment.
static void reserve_previous_places(Gateways *gateways) {
  u64 start = UINT32_MAX, end = 0;
  EACH(old, gateways->previous.gateways)
    if (was_in_table(gateways, old)) {
      start = min(start, old->address & -SAU_GRANULE);
      end = max(end, (u64)old->address + GATEWAY_SIZE);
    }
  if (!end)
    return;
  if (end - start > LONGEST_TABLE)
    fatal("%s: its gateways are spread over %s, and so cannot be in one section",
          gateways->previous.path, spell_size(end - start));
  gateways->previous_start = start;
  gateways->size = end - start;
  check_previous_places(gateways);
}

static void place_gateways(Gateways *gateways) {
  reserve_previous_places(gateways);
  EACH(entry, gateways->entries) {
    const ImportedGateway *old = find_imported(&gateways->previous, text_of(entry->name));
    if (!entry->needs_gateway)
      continue;
    entry->offset = old ? old->address - gateways->previous_start : gateways->size;
    gateways->size += old ? 0 : GATEWAY_SIZE;
  }
  gateways->size = align_up(gateways->size, SAU_GRANULE);
}

static void warn_of_changes(const Gateways *gateways, const ElfOptions *options) {
  const ImportLibrary *previous = &gateways->previous;
  u64 order = 0;
  EACH(old, previous->gateways)
    if (!find_entry(gateways->entries, old->name))
      report_warning(order++, "entry function %s disappeared from secure code, but %s has it",
                     demangle(text_of(old->name)), previous->path);
  EACH(entry, gateways->entries)
    if (previous->path && !options->out_implib && !find_imported(previous, text_of(entry->name)))
      report_warning(order++,
                     "entry function %s is not in %s, and no --out-implib records its address",
                     demangle(text_of(entry->name)), previous->path);
}

// The gateways' object

typedef struct {
  u8 *code;
  SymbolBuilder symbols;
  VEC(ElfRela) relocs;
} GatewayObject;

static void add_gateway(GatewayObject *object, const EntryFunction *entry) {
  u32 branch = entry->offset + SG_SIZE;
  store_thumb32(object->code + entry->offset, SG);
  store_thumb32(object->code + branch, with_thumb_branch_offset(THUMB_B, -pc_bias(true)));
  PUSH(&object->relocs, (ElfRela){.r_offset = branch,
                                  .r_type = R_ARM_THM_JUMP24,
                                  .r_sym = object->symbols.entries.count});
  add_symbol(&object->symbols, text_of(entry->special_name),
             (ElfSym){.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_NOTYPE)});
  add_symbol(&object->symbols, text_of(entry->name),
             (ElfSym){.st_info = entry->symbol->st_info,
                      .st_shndx = GATEWAYS_INDEX,
                      .st_value = entry->offset | THUMB_BIT,
                      .st_size = GATEWAY_SIZE});
}

static Bytes build_gateway_object(const Gateways *gateways, const Target *target) {
  GatewayObject object = {allocate(gateways->size), .symbols = new_symbol_builder()};
  add_symbol(&object.symbols, text_of("$t"), (ElfSym){.st_shndx = GATEWAYS_INDEX});
  u32 first_global = object.symbols.entries.count;
  EACH(entry, gateways->entries)
    if (entry->needs_gateway)
      add_gateway(&object, entry);
  const BuiltSection sections[] = {
      {GATEWAY_SECTION,
       {.sh_type = SHT_PROGBITS,
        .sh_flags = SHF_ALLOC | SHF_EXECINSTR | SHF_GNU_RETAIN,
        .sh_addralign = SAU_GRANULE},
       {object.code, gateways->size}},
      {".rel" GATEWAY_SECTION,
       {.sh_type = SHT_REL, .sh_info = GATEWAYS_INDEX},
       narrowed(target->class, RECORD_RELA, object.relocs.items, object.relocs.count)}};
  return build_object(target, 0, sections, COUNT_OF(sections),
                      built_symbols(&object.symbols, first_global));
}

static const InputFile *make_gateway_file(const Gateways *gateways, const Link *link) {
  Origin origin = {"secure-gateways.o", .bytes = build_gateway_object(gateways, link->target)};
  ElfFile *file = parse_file(origin, &link->inputs->rules);
  file->header = NULL; // It has no ABI to merge with the others'.
  file->has_no_code = true;
  read_elf_symbols(&file->base, link->lazy->interner);
  // Like a script's assignment, a gateway overrides the object's definition of its name.
  for (u32 i = 0; i < file->base.global_count; i++)
    if (!is_object_reference(rank_of(&file->base, i)))
      file->base.ranks[i] = RANK_ASSIGNED;
  return &file->base;
}

static const Resolution *resolve_with_gateways(const Gateways *gateways, const Link *link) {
  LinkedFiles files = {0};
  for (FileId id = 0; id < link->resolution->file_count; id++)
    PUSH(&files, link->resolution->files[id]);
  if (gateways->size)
    PUSH(&files, (LinkedFile){.file = make_gateway_file(gateways, link)});
  const Resolution *resolution =
      resolve_symbols(link->lazy->interner, files, link->resolution, link->options);
  // No gateway keeps these functions alive, so they become roots, as if by -u.
  EACH(entry, gateways->entries)
    if (!entry->needs_gateway)
      resolution->resolved[find_symbol(resolution, text_of(entry->name))].flags |=
          SEEN_ON_COMMAND_LINE;
  return resolution;
}

static GatewayResult add_gateways(const Link *link) {
  const ElfOptions *options = link->options;
  if (options->in_implib && !options->cmse_implib)
    fatal("--in-implib needs --cmse-implib");
  Gateways gateways = {0};
  if (options->cmse_implib || is_for_m_profile(link->resolution))
    gateways.entries = find_entries(link->resolution);
  if (!gateways.entries.count && !options->cmse_implib)
    return (GatewayResult){.resolution = link->resolution};
  stop_on_errors();
  if (!gateways.entries.count && options->out_implib)
    fatal("there is no entry function to put in the import library %s; compile with -mcmse",
          options->out_implib);
  if (options->in_implib)
    gateways.previous = read_import_library(options->in_implib, link->target);
  place_gateways(&gateways);
  warn_of_changes(&gateways, options);
  return (GatewayResult){resolve_with_gateways(&gateways, link), NEW_COPY(gateways),
                         gateways.size ? link->resolution->file_count : 0};
}

// Checking the layout

static bool has_chosen_address(const Link *link, const char *output_name) {
  EACH(statement, link->inputs->script.statements)
    if (statement->kind == STATEMENT_OUTPUT && equal(statement->output->name, output_name) &&
        (!statement->output->is_orphan || statement->output->vma))
      return true;
  return find_start(&link->options->section_start, output_name);
}

// Returns a section that is not for gateways but shares their output section, or NULL.
static const InputSection *find_stranger(const Link *link, const OutputSection *output) {
  for (u32 i = output->first_input; i < output->end_input; i++) {
    const InputSection *section = &link->sections->all[link->layout->inputs.ids[i]];
    if (section->size && !starts_with(section->name, GATEWAY_SECTION))
      return section;
  }
  return NULL;
}

// The user must mark the gateways' memory as non-secure callable, and so must choose it. An output
// section of another name will do, unless a wide pattern has caught the gateways by accident.
static void check_output_section(const Link *link, SectionId id) {
  if (!id || !has_file_bytes(output_holding(link->layout, id)))
    fatal("the linker script leaves the secure gateways of " GATEWAY_SECTION " out of the image");
  const OutputSection *output = output_holding(link->layout, id);
  if (!has_chosen_address(link, output->name))
    fatal("no address is assigned to " GATEWAY_SECTION ", which has the secure gateways; place it "
          "in the linker script, or give --section-start=" GATEWAY_SECTION "=ADDRESS");
  if (!equal(output->name, GATEWAY_SECTION) && find_stranger(link, output))
    fatal("the linker script puts the secure gateways in %s along with %s; give " GATEWAY_SECTION
          " an output section of its own",
          output->name, find_stranger(link, output)->name);
  if (link->layout->section_addresses[id] % SAU_GRANULE)
    fatal("the linker script puts the secure gateways at %#lx, which is not a multiple of %d",
          link->layout->section_addresses[id], SAU_GRANULE);
}

static void check_table(const Link *link) {
  const Gateways *gateways = link->gateways;
  SectionId id = link->sections->ids[link->gateway_file][GATEWAYS_INDEX];
  check_output_section(link, id);
  u64 start = link->layout->section_addresses[id];
  EACH(old, gateways->previous.gateways)
    if (was_in_table(gateways, old) && start != gateways->previous_start)
      fatal("the secure gateways of " GATEWAY_SECTION " start at %#lx, but must start at %#x to "
            "keep the addresses in %s",
            start, gateways->previous_start, gateways->previous.path);
}

static Symbol placed_by_name(const Link *link, const char *name) {
  return without_isa_bit(link->target,
                         link->addresses->globals[find_symbol(link->resolution, text_of(name))]);
}

// A gateway that is too far gets no veneer, whose address constant could read as SG.
static const char *check_entry_address(const Link *link, const EntryFunction *entry) {
  Symbol gateway = placed_by_name(link, entry->name),
         function = placed_by_name(link, entry->special_name);
  if (!is_defined(function))
    return "the linker script discards it";
  i32 offset = (i32)(function.value - (gateway.value + SG_SIZE + pc_bias(true)));
  if (entry->needs_gateway && !fits_in_bits(offset, RANGE_SIGNED, BRANCH_BITS))
    return format("it is at %#lx, more than 16 MiB from its secure gateway at %#lx", function.value,
                  gateway.value);
  const ImportedGateway *old = find_imported(&link->gateways->previous, text_of(entry->name));
  if (old && old->address != gateway.value)
    return format("it is at %#lx, but %s has it at %#x", gateway.value,
                  link->gateways->previous.path, old->address);
  return NULL;
}

static void check_addresses(const Link *link) {
  const Gateways *gateways = link->gateways;
  if (gateways->entries.count && !core_has(link, ARM_HAS_CMSE))
    fatal("%s is an entry function, but the objects are not for Armv8-M",
          demangle(text_of(gateways->entries.items->name)));
  if (link->gateway_file)
    check_table(link);
  EACH(entry, gateways->entries) {
    const char *problem = check_entry_address(link, entry);
    if (problem)
      report_error(entry - gateways->entries.items, "entry function %s: %s",
                   demangle(text_of(entry->name)), problem);
  }
}

static Bytes make_import_library(const Link *link) {
  if (!link->options->cmse_implib)
    return build_import_library(link, list_global_definitions(link));
  IdList symbols = {0};
  EACH(entry, link->gateways->entries)
    PUSH(&symbols, find_symbol(link->resolution, text_of(entry->name)));
  return build_import_library(link, symbols);
}

const GatewayHooks arm_gateway_hooks = {.may_define_entries = may_define_entries,
                                        .add = add_gateways,
                                        .check_addresses = check_addresses,
                                        .make_import_library = make_import_library};
