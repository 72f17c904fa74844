// .gdb_index. The first half of this file reads each DWARF unit's names and address ranges, and the
// second half writes the index.
//
// A unit's names come from .debug_gnu_pubnames and .debug_gnu_pubtypes, which -ggnu-pubnames and
// -gsplit-dwarf make. A unit without those has its debugging information entries (DIEs) read one by
// one, because gdb assumes that an index is complete.
#include "elf/debug/gdb_index.h"

#include "base/demangle.h"
#include "base/diagnostics.h"
#include "base/map.h"
#include "base/parallel.h"
#include "elf/debug/initial_length.h"
#include "elf/debug/libdw.h"

#include <ctype.h>
#include <stdlib.h>

// A symbol's kind and its static bit, as the top four bits of a CU vector's entry have them.
enum { NAMES_TYPE = 1, NAMES_VARIABLE = 2, NAMES_FUNCTION = 3, NAME_IS_STATIC = 8 };

typedef struct {
  const char *name;
  u8 kind;
} DebugName;

typedef struct {
  u64 start, end;
} CodeRange;

typedef struct {
  u64 offset, size;
  u64 root; // The offset of the unit's first DIE.
  VEC(CodeRange) ranges;
  VEC(DebugName) names;

  // The rest are for a type unit.
  bool is_type;
  u64 type_offset, signature;
} DebugUnit;

typedef VEC(DebugUnit) DebugUnits;

typedef struct {
  const Libdw *dw;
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
  DebugUnit *unit;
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
    PUSH(&visitor->unit->names, (DebugName){name, kind | (is_external ? 0 : NAME_IS_STATIC)});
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
  const char *own = dw->dwarf_diename(die);
  own = own && strchr(own, '<') ? as_gdb_spells(own) : own;
  own = own || tag != DW_TAG_namespace ? own : "(anonymous namespace)";
  const char *name = own && *scope ? format("%s::%s", scope, own) : own;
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
      PUSH(&visitor->unit->names,
           (DebugName){name, tag == DW_TAG_enumerator ? NAMES_VARIABLE | static_bit
                                                      : NAMES_TYPE | NAME_IS_STATIC});
    return;
  case DW_TAG_namespace:
  case DW_TAG_module:
  case DW_TAG_class_type:
  case DW_TAG_structure_type:
  case DW_TAG_union_type:
  case DW_TAG_enumeration_type:
    if (name)
      PUSH(&visitor->unit->names, (DebugName){name, NAMES_TYPE | static_bit});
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

static void read_names(const Libdw *dw, DebugUnit *unit, Dwarf_Die *root) {
  int language = dw->dwarf_srclang(root);
  bool is_c = language == DW_LANG_C || language == DW_LANG_C89 || language == DW_LANG_C99 ||
              language == DW_LANG_C11;
  bool is_fortran = language == DW_LANG_Fortran90 || language == DW_LANG_Fortran95 ||
                    language == DW_LANG_Fortran03 || language == DW_LANG_Fortran08;
  visit_children(&(DieVisitor){.dw = dw, .unit = unit, .is_c = is_c, .nests_functions = is_fortran},
                 root, "", 0);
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
  DebugUnit *unit = &dwarf->units.items[number];
  Dwarf_Die root;
  if (unit->is_type || !dwarf->dw->dwarf_offdie(dwarf_of_thread(dwarf), unit->root, &root))
    return;
  // The ranges of discarded code lie near address 0, and must be left out.
  Dwarf_Addr base, start, end;
  for (ptrdiff_t at = 0; (at = dwarf->dw->dwarf_ranges(&root, at, &base, &start, &end)) > 0;)
    if (start >= dwarf->code.start && start < end && end <= dwarf->code.end)
      PUSH(&unit->ranges, (CodeRange){start, end});
  if (!unit->names.count)
    read_names(dwarf->dw, unit, &root);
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
      read_names(dw, &unit, &root);
    } else if (unit.offset < info.size) {
      Reader rest = {.rest = {info.data + unit.offset, info.size - unit.offset}};
      read_block(&rest, &(u32){0});
      unit.size = rest.rest.data - info.data - unit.offset;
    }
    PUSH(&dwarf->units, unit);
  }
}

// A list has a version, its unit's offset and size, and then entries of a DIE's offset, a byte of
// flags and a name. An offset of 0 ends it.
static void read_pubnames(DebugUnits units, Bytes section) {
  for (Reader reader = {.rest = section}; reader.rest.size;) {
    u32 width;
    Reader list = read_block(&reader, &width);
    read_fixed(&list, 2);
    u64 offset = read_fixed(&list, width);
    read_fixed(&list, width);
    DebugUnit *unit = bsearch(&offset, units.items, units.count, sizeof *unit, compare_offsets);
    while (unit && read_fixed(&list, width)) {
      u8 kind = read_fixed(&list, 1) >> 4;
      PUSH(&unit->names, (DebugName){read_string(&list), kind});
    }
  }
}

static DebugUnits read_debug_units(Bytes image, const ImageSections *sections) {
  UnitReader dwarf = {load_libdw(), image, .code = {UINT64_MAX, 0}};
  if (!dwarf.dw)
    fatal("--gdb-index needs libdw.so.1, from elfutils");
  EACH(section, sections->all)
    if (section->header.sh_flags & SHF_EXECINSTR)
      dwarf.code =
          (CodeRange){min(dwarf.code.start, section->header.sh_addr),
                      max(dwarf.code.end, section->header.sh_addr + section->header.sh_size)};
  list_units(&dwarf, contents_of(find_image_section(sections, ".debug_info")));
  // DWARF 4's type units come last, and their offsets count from the start of .debug_types. They
  // are left out of the search by offset.
  DebugUnits sorted = dwarf.units;
  while (sorted.count && sorted.items[sorted.count - 1].is_type)
    sorted.count--;
  if (sorted.count) {
    read_pubnames(sorted, contents_of(find_image_section(sections, ".debug_gnu_pubnames")));
    read_pubnames(sorted, contents_of(find_image_section(sections, ".debug_gnu_pubtypes")));
  }
  parallel_for(dwarf.units.count, read_unit, &dwarf);
  return dwarf.units;
}

// Writing the index

enum { VERSION = 8, KIND_SHIFT = 28 };

typedef struct {
  u32 version;
  u32 cu_list, types_cu_list, address_area, symbol_table, constant_pool; // Offsets in the section.
} IndexHeader;

typedef struct {
  const char *name;
  IdList cu_vector; // The CU vector: each entry is a unit's number, with the symbol's kind on top.
  u32 cu_vector_offset;
} IndexSymbol;

typedef struct {
  VEC(IndexSymbol) symbols;
  Map numbers; // For MAP_ITEM on `symbols`, keyed by name.
  u32 unit_count;
  Buffer out;
} GdbIndex;

static void put32(Buffer *out, u32 value) { append(out, &value, sizeof value); }
static void put64(Buffer *out, u64 value) { append(out, &value, sizeof value); }

static void add_unit(GdbIndex *index, const DebugUnit *unit) {
  put64(&index->out, unit->offset);
  put64(&index->out, unit->is_type ? unit->type_offset : unit->size);
  if (unit->is_type)
    put64(&index->out, unit->signature);
  EACH(name, unit->names) {
    IndexSymbol *symbol = MAP_ITEM(&index->numbers, &index->symbols, text_of(name->name));
    symbol->name = name->name;
    IdList *cu_vector = &symbol->cu_vector;
    u32 value = (u32)name->kind << KIND_SHIFT | index->unit_count;
    if (!cu_vector->count || cu_vector->items[cu_vector->count - 1] != value)
      PUSH(cu_vector, value);
  }
  index->unit_count++;
}

static void add_address_area(Buffer *out, DebugUnits units) {
  u32 number = 0;
  EACH(unit, units) {
    EACH(range, unit->ranges) {
      put64(out, range->start);
      put64(out, range->end);
      put32(out, number);
    }
    number += !unit->is_type;
  }
}

// gdb's manual specifies this hash, and the probing in add_symbol_table.
static u32 hash_name(const char *name) {
  u32 hash = 0;
  for (; *name; name++)
    hash = hash * 67 + tolower((u8)*name) - 113;
  return hash;
}

// Appends the hash table to the index, and returns the constant pool that it refers to.
static Buffer add_symbol_table(GdbIndex *index) {
  Buffer pool = {0};
  EACH(symbol, index->symbols) {
    symbol->cu_vector_offset = append(&pool, &symbol->cu_vector.count, sizeof(u32));
    append(&pool, symbol->cu_vector.items, symbol->cu_vector.count * sizeof(u32));
  }
  u32 mask = (1U << ceil_log2(index->symbols.count * 4 / 3 + 2)) - 1;
  u64 *slots = NEW_ARRAY(u64, mask + 1);
  EACH(symbol, index->symbols) {
    u32 hash = hash_name(symbol->name), slot = hash & mask;
    while (slots[slot])
      slot = (slot + ((hash * 17 & mask) | 1)) & mask;
    slots[slot] =
        (u64)symbol->cu_vector_offset << 32 | append(&pool, symbol->name, strlen(symbol->name) + 1);
  }
  append(&index->out, slots, (mask + 1) * sizeof *slots);
  return pool;
}

Bytes make_gdb_index(Bytes image, const ImageSections *sections) {
  DebugUnits units = read_debug_units(image, sections);
  GdbIndex index = {0};
  IndexHeader header = {.version = VERSION};
  append(&index.out, &header, sizeof header);
  header.cu_list = index.out.count;
  EACH(unit, units)
    if (!unit->is_type)
      add_unit(&index, unit);
  header.types_cu_list = index.out.count;
  EACH(unit, units)
    if (unit->is_type)
      add_unit(&index, unit);
  header.address_area = index.out.count;
  add_address_area(&index.out, units);
  header.symbol_table = index.out.count;
  Buffer pool = add_symbol_table(&index);
  header.constant_pool = index.out.count;
  if (pool.count)
    append(&index.out, pool.items, pool.count);
  return (Bytes){memcpy(index.out.items, &header, sizeof header), index.out.count};
}
