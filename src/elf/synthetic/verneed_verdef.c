// The version tables, which verneed_verdef.h explains. .gnu.version_d and .gnu.version_r hold no
// addresses, so they are built whole while planning and only copied when the output is written.
#include "elf/synthetic/verneed_verdef.h"

#include "base/atomic.h"
#include "base/diagnostics.h"
#include "base/file.h"
#include "base/parallel.h"
#include "elf/synthetic/glibc_abi_tags.h"
#include "elf/synthetic/hash_tables.h"
#include "elf/write/image.h"

// .gnu.version_d

static void add_verdef(Versions *versions, Buffer *strings, const char *name, StringList parents,
                       bool is_last) {
  u32 name_count = 1 + parents.count;
  ElfVerdef definition = {.vd_version = VER_DEF_CURRENT,
                          .vd_flags = versions->verdef_count ? 0 : VER_FLG_BASE,
                          .vd_ndx = versions->verdef_count + 1,
                          .vd_cnt = name_count,
                          .vd_hash = sysv_hash(text_of(name)),
                          .vd_aux = sizeof definition,
                          .vd_next =
                              is_last ? 0 : sizeof definition + name_count * sizeof(ElfVerdaux)};
  append(&versions->verdef, &definition, sizeof definition);
  PUSH(&versions->name_offsets, strings->count);
  for (u32 i = 0; i < name_count; i++) {
    ElfVerdaux entry = {.vda_name = add_string(strings, i ? parents.items[i - 1] : name),
                        .vda_next = i + 1 < name_count ? sizeof entry : 0};
    append(&versions->verdef, &entry, sizeof entry);
  }
  versions->verdef_count++;
}

// `unscripted` has the versions that an executable's symbols name and no version script defines.
static void add_verdefs(Versions *versions, Buffer *strings, const ExportPolicy *policy,
                        const ElfOptions *options, StringList unscripted) {
  u32 scripted = policy->versions.node_numbers.count, left = scripted + unscripted.count;
  if (!left)
    return;
  add_verdef(versions, strings,
             options->soname ? options->soname : base_name(options->common.output), (StringList){0},
             false);
  EACH(node, policy->versions.nodes)
    if (node->name)
      add_verdef(versions, strings, node->name, node->parents, --left == 0);
  EACH(name, unscripted)
    add_verdef(versions, strings, *name, (StringList){0}, --left == 0);
}

// .gnu.version_r

// Returns an imported symbol's element of Versions.imported, or NULL if the symbol has no version.
static u16 *imported_version(const Versions *versions, const Resolution *resolution, SymbolId id) {
  const ResolvedSymbol *resolved = &resolution->resolved[id];
  const ElfFile *library = elf_file(resolution, resolved->file);
  u32 index = library->symbols.first_global + resolved->global;
  if (!shared_version_of(library, index))
    return NULL;
  return &versions->imported[resolved->file][library->shared->versym[index].value & ~VERSYM_HIDDEN];
}

typedef struct {
  const Versions *versions;
  const Symbols *symbols;
  const Dynsym *dynsym;
} VersionMarker;

static void mark_used_versions(void *context, u32 begin, u32 end) {
  const VersionMarker *marker = context;
  for (u32 i = begin; i < end; i++) {
    SymbolId id = marker->dynsym->symbols[i];
    if (marker->symbols->globals[id].kind != SYMBOL_IMPORTED)
      continue;
    u16 *version = imported_version(marker->versions, marker->symbols->resolution, id);
    if (version)
      ATOMIC_OR(version, 1);
  }
}

// Adds one library's Verneed and its Vernaux records. `indexes` is parallel to `names`. It has a 1
// for each version that is needed, which is replaced by the output's index for that version.
// Returns the size of the records, which is 0 if no version is needed.
static u32 add_verneed(Versions *versions, Buffer *strings, StringList names, u16 *indexes,
                       u32 library_name, u32 *next_index) {
  u32 left = 0;
  for (u32 i = 0; i < names.count; i++)
    left += indexes[i];
  if (!left)
    return 0;
  ElfVerneed file = {.vn_version = VER_NEED_CURRENT,
                     .vn_cnt = left,
                     .vn_file = library_name,
                     .vn_aux = sizeof file,
                     .vn_next = sizeof file + left * sizeof(ElfVernaux)};
  append(&versions->verneed, &file, sizeof file);
  versions->verneed_count++;
  for (u32 i = 0; i < names.count; i++) {
    if (!indexes[i])
      continue;
    indexes[i] = (*next_index)++;
    ElfVernaux need = {.vna_hash = sysv_hash(text_of(names.items[i])),
                       .vna_other = indexes[i],
                       .vna_name = add_string(strings, names.items[i]),
                       .vna_next = --left ? sizeof need : 0};
    append(&versions->verneed, &need, sizeof need);
  }
  return file.vn_next;
}

u32 find_version_name(StringList names, const char *name) {
  u32 index = 0;
  while (index < names.count && !(names.items[index] && equal(names.items[index], name)))
    index++;
  return index;
}

// Marks the ABI tags that the output needs from a library in `*indexes`, and returns the names that
// the array is then parallel to. A tag that the library does not define is added at the end.
static StringList need_abi_tags(const Link *link, const Got *got, const LinkedFile *library,
                                u16 **indexes) {
  StringList names = as_elf(library->file)->shared->verdef_names;
  bool has_other_needs = false;
  for (u32 i = 0; i < names.count; i++)
    has_other_needs |= (*indexes)[i];
  StringList tags = list_glibc_abi_tags(link, got, library, has_other_needs);
  EACH(tag, tags) {
    u32 index = find_version_name(names, *tag);
    if (index == names.count) {
      *indexes = ENLARGE(*indexes, index, index + 1);
      names = join_lists(names, STRINGS(*tag));
    }
    (*indexes)[index] = 1;
  }
  return names;
}

Versions plan_versions(const Link *link, const Dynsym *dynsym, const Got *got,
                       const u32 *library_names, Buffer *strings) {
  const Symbols *symbols = link->symbols;
  const Resolution *resolution = symbols->resolution;
  Versions versions = {.imported = NEW_ARRAY(u16 *, resolution->file_count)};
  add_verdefs(&versions, strings, link->policy, link->options, symbols->new_versions);

  for (FileId id = 0; id < resolution->file_count; id++)
    if (is_direct_library(&resolution->files[id]))
      versions.imported[id] = NEW_ARRAY(u16, elf_file(resolution, id)->shared->verdef_names.count);
  parallel_ranges(dynsym->count, FINE_GRAIN, mark_used_versions,
                  &(VersionMarker){&versions, symbols, dynsym});

  u32 next_index = max(versions.verdef_count + 1, FIRST_VERSION), last_size = 0;
  for (FileId id = 0; id < resolution->file_count; id++) {
    if (!versions.imported[id])
      continue;
    StringList names = need_abi_tags(link, got, &resolution->files[id], &versions.imported[id]);
    u32 size = add_verneed(&versions, strings, names, versions.imported[id], library_names[id],
                           &next_index);
    last_size = size ? size : last_size;
  }
  if (last_size)
    ((ElfVerneed *)(versions.verneed.items + versions.verneed.count - last_size))->vn_next = 0;
  if (next_index > VERSYM_HIDDEN)
    fatal("the output has more than %d symbol versions", VERSYM_HIDDEN - 1);
  return versions;
}

void size_versions(Extent *extents, const Versions *versions, const Dynsym *dynsym) {
  extents[SYN_VERSYM].size = has_versions(versions) ? dynsym->count * sizeof(ElfHalf) : 0;
  extents[SYN_VERDEF].size = versions->verdef.count;
  extents[SYN_VERNEED].size = versions->verneed.count;
}

// .gnu.version, and writing

static u16 versym_of(const Versions *versions, const Symbols *symbols, SymbolId id) {
  Symbol symbol = symbols->globals[id];
  if (is_defined(symbol))
    return symbol.version;
  const u16 *imported =
      symbol.kind == SYMBOL_IMPORTED ? imported_version(versions, symbols->resolution, id) : NULL;
  return imported ? *imported : VER_NDX_GLOBAL;
}

static void write_versyms(void *context, u32 begin, u32 end) {
  const Image *image = context;
  const Symbols *symbols = image->link->symbols;
  const Dynamic *dynamic = &image->link->synthetic->dynamic;
  ElfHalf *versyms = synthetic_data(image, SYN_VERSYM);
  for (u32 i = begin; i < end; i++)
    versyms[i].value =
        i ? versym_of(&dynamic->versions, symbols, dynamic->dynsym.symbols[i]) : VER_NDX_LOCAL;
}

void write_versions(const Image *image) {
  const Dynamic *dynamic = &image->link->synthetic->dynamic;
  const Versions *versions = &dynamic->versions;
  if (versions->verdef_count)
    memcpy(synthetic_data(image, SYN_VERDEF), versions->verdef.items, versions->verdef.count);
  if (versions->verneed_count)
    memcpy(synthetic_data(image, SYN_VERNEED), versions->verneed.items, versions->verneed.count);
  if (has_versions(versions))
    parallel_ranges(dynamic->dynsym.count, FINE_GRAIN, write_versyms, (void *)image);
}
