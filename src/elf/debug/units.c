// Reading units, which units.h explains: collecting names, then finding them in DIEs, then finding
// them in the lists of public names.
#include "elf/debug/units.h"

#include "base/demangle.h"
#include "base/diagnostics.h"
#include "base/parallel.h"
#include "elf/debug/initial_length.h"
#include "elf/debug/libdw.h"
#include "elf/relocs/apply.h"

#include <stdlib.h>

// Names wait here until there are enough to intern together.
typedef struct {
  Interner *interner;
  KeyedList list;
  Text waiting[INTERN_CHUNK]; // The names of the last items of the list, which have no keys yet.
  u32 waiting_count;
} NameCollector;

static KeyedList collected_names(NameCollector *collector) {
  u32 numbers[INTERN_CHUNK], count = collector->waiting_count;
  intern_chunk(collector->interner, collector->waiting, count, numbers);
  for (u32 i = 0; i < count; i++)
    collector->list.items[collector->list.count - count + i] |= keyed(numbers[i], 0);
  collector->waiting_count = 0;
  return collector->list;
}

static void add_name(NameCollector *collector, Text name, u8 kind) {
  PUSH(&collector->list, keyed(0, kind));
  collector->waiting[collector->waiting_count++] = name;
  if (collector->waiting_count == INTERN_CHUNK)
    collected_names(collector);
}

// DIEs

typedef struct {
  const Libdw *dw;
  const Link *link;
  Bytes image;
  DebugUnits units;
  CodeRange code;               // The range that covers all executable sections.
  Dwarf *handles[MOST_THREADS]; // One for each thread, since libdw's handles are not thread-safe.
} UnitReader;

typedef struct {
  u64 offset;
  const char *scope;
} Declaration;

typedef struct {
  const Libdw *dw;
  const DebugUnit *unit;
  NameCollector *names;
  VEC(Declaration) declarations; // Those so far that are inside a scope, sorted by offset.
  bool is_c;                     // In C, types and enumerators are private to their unit.
  bool nests_functions;          // In Fortran, a function's children can be functions.
} DieVisitor;

static void visit_children(DieVisitor *visitor, Dwarf_Die *parent, const char *scope, u32 depth);

// GCC and gdb spell the integer types in a template's arguments differently.
static const char *as_gdb_spells(const char *name) {
  static const char *const pairs[][2] = {{"long long unsigned int", "unsigned long long"},
                                         {"long unsigned int", "unsigned long"},
                                         {"short unsigned int", "unsigned short"},
                                         {"long int", "long"},
                                         {"short int", "short"}};
  for (u32 i = 0; i < COUNT_OF(pairs); i++)
    for (const char *at; (at = strstr(name, pairs[i][0]));)
      name = format("%.*s%s%s", (int)(at - name), name, pairs[i][1], at + strlen(pairs[i][0]));
  return name;
}

static void add_definition(DieVisitor *visitor, Dwarf_Die *die, const char *qualified, u8 kind) {
  const char *linkage_name = linkage_name_of(visitor->dw, die);
  bool is_external = visitor->dw->dwarf_hasattr_integrate(die, DW_AT_external);
  const char *name = linkage_name && starts_with(linkage_name, "_Z")
                         ? demangle_name(text_of(linkage_name), false)
                         : qualified;
  if (name)
    add_name(visitor->names, text_of(name), kind | (is_external ? 0 : NAME_IS_STATIC));
}

// For bsearch among records that start with an offset.
static int compare_offsets(const void *offset, const void *record) {
  u64 a = load64(offset), b = load64(record);
  return (a > b) - (a < b);
}

// GCC puts many definitions at the top level. DW_AT_specification then leads to a declaration,
// which is in the true scope.
static const char *true_scope(const DieVisitor *visitor, Dwarf_Die *die, const char *scope) {
  const Libdw *dw = visitor->dw;
  Dwarf_Attribute attribute;
  Dwarf_Die declared;
  if (!visitor->declarations.count ||
      !dw->dwarf_formref_die(dw->dwarf_attr_integrate(die, DW_AT_specification, &attribute),
                             &declared))
    return scope;
  const Declaration *found =
      bsearch(&(u64){dw->dwarf_dieoffset(&declared)}, visitor->declarations.items,
              visitor->declarations.count, sizeof *found, compare_offsets);
  return found ? found->scope : scope;
}

// Returns NULL if the DIE has no name.
static const char *qualified_name(const Libdw *dw, Dwarf_Die *die, const char *scope) {
  const char *own = dw->dwarf_diename(die);
  own = own && strchr(own, '<') ? as_gdb_spells(own) : own;
  own = own || dw->dwarf_tag(die) != DW_TAG_namespace ? own : "(anonymous namespace)";
  return own && *scope ? format("%s::%s", scope, own) : own;
}

static void visit_die(DieVisitor *visitor, Dwarf_Die *die, const char *scope, u32 depth) {
  const Libdw *dw = visitor->dw;
  int tag = dw->dwarf_tag(die);
  bool is_declaration = dw->dwarf_hasattr(die, DW_AT_declaration);
  if (is_declaration && *scope)
    PUSH(&visitor->declarations, (Declaration){dw->dwarf_dieoffset(die), scope});
  // A type unit declares the classes that enclose its type.
  if (tag == DW_TAG_member || (is_declaration && !visitor->unit->is_type))
    return;
  scope = true_scope(visitor, die, scope);
  const char *name = qualified_name(dw, die, scope);
  u8 static_bit = visitor->is_c ? NAME_IS_STATIC : 0;
  switch (tag) {
  case DW_TAG_subprogram:
    if (dw->dwarf_hasattr(die, DW_AT_low_pc) || dw->dwarf_hasattr(die, DW_AT_ranges) ||
        dw->dwarf_hasattr(die, DW_AT_inline))
      add_definition(visitor, die, name, NAMES_FUNCTION);
    if (visitor->nests_functions)
      visit_children(visitor, die, "", depth + 1);
    return;
  case DW_TAG_variable:
    if (dw->dwarf_hasattr(die, DW_AT_location) || dw->dwarf_hasattr(die, DW_AT_const_value))
      add_definition(visitor, die, name, NAMES_VARIABLE);
    return;
  case DW_TAG_enumerator:
  case DW_TAG_typedef:
  case DW_TAG_base_type:
    if (name)
      add_name(visitor->names, text_of(name),
               tag == DW_TAG_enumerator ? NAMES_VARIABLE | static_bit
                                        : NAMES_TYPE | NAME_IS_STATIC);
    return;
  case DW_TAG_namespace:
  case DW_TAG_module:
  case DW_TAG_class_type:
  case DW_TAG_structure_type:
  case DW_TAG_union_type:
  case DW_TAG_enumeration_type:
    if (name)
      add_name(visitor->names, text_of(name), NAMES_TYPE | static_bit);
    bool is_scope = name && !visitor->is_c &&
                    (tag != DW_TAG_enumeration_type || dw->dwarf_hasattr(die, DW_AT_enum_class));
    visit_children(visitor, die, is_scope ? name : scope, depth + 1);
    return;
  default:
    return;
  }
}

static void visit_children(DieVisitor *visitor, Dwarf_Die *parent, const char *scope, u32 depth) {
  enum { DEEPEST_SCOPE = 64 };
  Dwarf_Die die;
  for (int end = visitor->dw->dwarf_child(parent, &die); !end && depth < DEEPEST_SCOPE;
       end = visitor->dw->dwarf_siblingof(&die, &die))
    visit_die(visitor, &die, scope, depth);
}

static void read_names(const UnitReader *dwarf, DebugUnit *unit, Dwarf_Die *root) {
  const Libdw *dw = dwarf->dw;
  int language = dw->dwarf_srclang(root);
  bool is_c = language == DW_LANG_C || language == DW_LANG_C89 || language == DW_LANG_C99 ||
              language == DW_LANG_C11;
  bool is_fortran = language == DW_LANG_Fortran90 || language == DW_LANG_Fortran95 ||
                    language == DW_LANG_Fortran03 || language == DW_LANG_Fortran08;
  NameCollector names = {.interner = dwarf->units.names};
  visit_children(&(DieVisitor){dw, unit, &names, .is_c = is_c, .nests_functions = is_fortran}, root,
                 "", 0);
  PUSH(&unit->name_lists, collected_names(&names));
}

static Dwarf *dwarf_of_thread(UnitReader *dwarf) {
  Dwarf **reader = &dwarf->handles[thread_number()];
  if (!*reader)
    *reader = dwarf->dw->dwarf_begin_elf(
        dwarf->dw->elf_memory((char *)dwarf->image.data, dwarf->image.size), DWARF_C_READ, NULL);
  return *reader;
}

static void read_unit(void *context, u32 number) {
  UnitReader *dwarf = context;
  DebugUnit *unit = &dwarf->units.all.items[number];
  Dwarf_Die root;
  if (unit->is_type || !dwarf->dw->dwarf_offdie(dwarf_of_thread(dwarf), unit->root, &root))
    return;
  // The ranges of discarded code lie near address 0, and must be left out.
  Dwarf_Addr base, start, end;
  for (ptrdiff_t at = 0; (at = dwarf->dw->dwarf_ranges(&root, at, &base, &start, &end)) > 0;)
    if (start >= dwarf->code.start && start < end && end <= dwarf->code.end)
      PUSH(&unit->ranges, (CodeRange){start, end});
  if (!unit->name_lists.count)
    read_names(dwarf, unit, &root);
}

static void list_units(UnitReader *dwarf, Bytes info) {
  const Libdw *dw = dwarf->dw;
  Dwarf_Die root, type;
  u8 kind;
  for (Dwarf_CU *at = NULL;
       dw->dwarf_get_units(dwarf_of_thread(dwarf), at, &at, NULL, &kind, &root, NULL) == 0;) {
    DebugUnit unit = {.root = dw->dwarf_dieoffset(&root), .is_type = kind == DW_UT_type};
    unit.offset = unit.root - dw->dwarf_cuoffset(&root);
    if (unit.is_type &&
        dw->dwarf_cu_info(at, NULL, NULL, NULL, &type, &unit.signature, NULL, NULL) == 0) {
      unit.type_offset = dw->dwarf_cuoffset(&type);
      read_names(dwarf, &unit, &root);
    } else if (unit.offset < info.size) {
      Reader rest = {.rest = {info.data + unit.offset, info.size - unit.offset}};
      read_block(&rest, &(u32){0});
      unit.size = rest.rest.data - info.data - unit.offset;
    }
    PUSH(&dwarf->units.all, unit);
  }
}

// Lists of public names
//
// A list has a header: its length, a version, and its unit's offset and size. Each entry is a DIE's
// offset, a byte of flags and a name. An offset of 0 ends the list.

typedef struct {
  u64 unit_offset;
  KeyedList names;
} NameList;

typedef VEC(NameList) NameLists;

typedef struct {
  const UnitReader *dwarf;
  NameLists *lists; // Parallel to InputSections.pubnames_sections.
} PubnamesReader;

enum { HEADER_SIZE_32 = 14, HEADER_SIZE_64 = 30 };

// On RISC-V a length can be the difference of two labels in the section. That has been dropped, so
// each label is replaced by its offset.
static const ElfRela *without_own_labels(const RelocContext *context) {
  ElfRela *relocs = ENLARGE(context->relocs, context->reloc_count, context->reloc_count);
  for (ElfRela *reloc = relocs; reloc < relocs + context->reloc_count; reloc++) {
    if (look_up_reloc(&context->link->target->relocs, reloc->r_type).kind != R_ADD_SUB ||
        reloc->r_sym >= context->view->table.first_global)
      continue;
    Symbol label = own_symbol(context->view, reloc->r_sym);
    if (label.kind == SYMBOL_DISCARDED)
      *reloc = (ElfRela){.r_offset = reloc->r_offset,
                         .r_type = reloc->r_type,
                         .r_addend = (i64)(reloc->r_addend + label.value)};
  }
  return relocs;
}

// Copies the header at `offset` and relocates it. `rest` has the relocations from there on.
static Bytes relocate_header(RelocContext *rest, u64 offset, u8 *copy) {
  const InputSection *section = rest->section;
  Reader input = {.rest = {section->data + offset, section->size - offset}};
  bool is_wide = input.rest.size >= 4 && load32(input.rest.data) == DWARF64_ESCAPE;
  Bytes header = read_part(&input, is_wide ? HEADER_SIZE_64 : HEADER_SIZE_32);
  for (; rest->reloc_count && rest->relocs->r_offset < offset; rest->reloc_count--)
    rest->relocs++;
  RelocContext context = *rest;
  context.image = &(Image){.data = memcpy(copy, header.data, header.size)};
  context.file_offset = -offset;
  context.end = offset + header.size;
  for (context.reloc_count = 0; context.reloc_count < rest->reloc_count &&
                                rest->relocs[context.reloc_count].r_offset < context.end;)
    context.reloc_count++;
  context.relocs = without_own_labels(&context);
  relocate_non_alloc(&context);
  return (Bytes){copy, header.size};
}

static KeyedList read_entries(Reader *list, u32 offset_size, Interner *interner) {
  Reader entries = *list;
  enum { USUAL_ENTRY_SIZE = 64, PREFETCH_DISTANCE = 2048 };
  u32 guess = min(entries.rest.size / USUAL_ENTRY_SIZE, INT32_MAX);
  NameCollector names = {interner, .list = {NEW_ARRAY(Keyed, guess), 0, guess}};
  while (entries.rest.size > offset_size + 1) {
    prefetch_bytes(entries.rest.data + min(PREFETCH_DISTANCE, entries.rest.size), 128);
    u8 kind = read_part(&entries, offset_size + 1).data[offset_size] >> 4;
    const char *name = read_string(&entries);
    if (*name)
      add_name(&names, (Text){name, (const char *)entries.rest.data - name - 1}, kind);
  }
  list->failed = entries.failed || entries.rest.size < offset_size;
  return collected_names(&names);
}

static void read_pubnames_section(void *context, u32 number) {
  const PubnamesReader *reader = context;
  const Link *link = reader->dwarf->link;
  RelocContext relocs = dry_run_context(link, link->sections->pubnames_sections.items[number]);
  const InputSection *section = relocs.section;
  for (Reader input = {.rest = {section->data, section->size}}; input.rest.size;) {
    u8 copy[HEADER_SIZE_64];
    u64 offset = input.rest.data - section->data;
    Reader header = {.rest = relocate_header(&relocs, offset, copy)};
    read_part(&input, header.rest.size);
    u32 offset_size;
    u64 length = read_initial_length(&header, &offset_size);
    Reader entries = {.rest = read_part(&input, length - min(length, header.rest.size))};
    read_fixed(&header, 2);
    NameList list = {read_fixed(&header, offset_size),
                     read_entries(&entries, offset_size, reader->dwarf->units.names)};
    if (input.failed || entries.failed) {
      report_error(relocs.id,
                   "%s: this list of public names is damaged, so --gdb-index cannot use it",
                   describe_place(link->sections, relocs.id, offset));
      return;
    }
    PUSH(&reader->lists[number], list);
  }
}

// DWARF 4's type units come last, and their offsets count from the start of .debug_types. They are
// left out of the search by offset.
static void read_pubnames(const UnitReader *dwarf) {
  u32 section_count = dwarf->link->sections->pubnames_sections.count;
  PubnamesReader reader = {dwarf, NEW_ARRAY(NameLists, section_count)};
  parallel_for(section_count, read_pubnames_section, &reader);
  DebugUnit *units = dwarf->units.all.items;
  u32 count = dwarf->units.all.count;
  while (count && units[count - 1].is_type)
    count--;
  for (u32 i = 0; count && i < section_count; i++)
    EACH(list, reader.lists[i]) {
      DebugUnit *unit = bsearch(&list->unit_offset, units, count, sizeof *unit, compare_offsets);
      if (unit && list->names.count)
        PUSH(&unit->name_lists, list->names);
    }
}

DebugUnits read_debug_units(Bytes image, const ImageSections *sections, const Link *link) {
  enum { BYTES_PER_NAME = 256 }; // This guess only saves the interner from growing.
  Bytes info = contents_of(find_image_section(sections, ".debug_info"));
  UnitReader dwarf = {load_libdw(), link, image,
                      .units.names = new_interner(info.size / BYTES_PER_NAME),
                      .code = {UINT64_MAX, 0}};
  if (!dwarf.dw)
    fatal("--gdb-index needs libdw.so.1, from elfutils");
  EACH(section, sections->all)
    if (section->header.sh_flags & SHF_EXECINSTR)
      dwarf.code =
          (CodeRange){min(dwarf.code.start, section->header.sh_addr),
                      max(dwarf.code.end, section->header.sh_addr + section->header.sh_size)};
  list_units(&dwarf, info);
  read_pubnames(&dwarf);
  parallel_for(dwarf.units.all.count, read_unit, &dwarf);
  return dwarf.units;
}
