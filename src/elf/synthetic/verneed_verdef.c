// The version tables, which verneed_verdef.h explains. .gnu.version_d and .gnu.version_r hold no
// addresses, so they are built whole while planning and only copied when the output is written.
#include "elf/synthetic/verneed_verdef.h"

#include "base/atomic.h"
#include "base/diagnostics.h"
#include "base/file.h"
#include "base/parallel.h"
#include "elf/synthetic/hash_tables.h"
#include "elf/synthetic/mark_plt.h"
#include "elf/write/image.h"

#define RELR_VERSION "GLIBC_ABI_DT_RELR"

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

// An old loader would ignore DT_RELR and run the program unrelocated. So glibc requires a module
// that uses RELR to need GLIBC_ABI_DT_RELR, which old loaders fail to find. The libc.so in the link
// may itself be too old to define that version, and then it is added to the library's list here.
static StringList available_versions(const LinkedFile *library, bool has_relr) {
  StringList names = as_elf(library->file)->shared->verdef_names;
  bool is_glibc = false, has_version = false;
  EACH(name, names) {
    is_glibc |=
        *name && starts_with(*name, "GLIBC_2.") && starts_with(library->library_name, "libc.so.");
    has_version |= *name && equal(*name, RELR_VERSION);
  }
  return has_relr && is_glibc && !has_version ? join_lists(names, STRINGS(RELR_VERSION)) : names;
}

static u16 *initial_needs(StringList names, bool has_relr) {
  u16 *needs = NEW_ARRAY(u16, names.count);
  for (u32 i = 0; has_relr && i < names.count; i++)
    needs[i] = names.items[i] && equal(names.items[i], RELR_VERSION);
  return needs;
}

Versions plan_versions(const Link *link, const Dynsym *dynsym, const u32 *library_names,
                       bool has_relr, Buffer *strings) {
  const Symbols *symbols = link->symbols;
  const Resolution *resolution = symbols->resolution;
  Versions versions = {.imported = NEW_ARRAY(u16 *, resolution->file_count)};
  add_verdefs(&versions, strings, link->policy, link->options, symbols->new_versions);

  StringList *available = NEW_ARRAY(StringList, resolution->file_count);
  for (FileId id = 0; id < resolution->file_count; id++)
    if (is_direct_library(&resolution->files[id])) {
      available[id] = available_versions(&resolution->files[id], has_relr);
      versions.imported[id] = initial_needs(available[id], has_relr);
      need_version_for_marked_plt(link, id, &available[id], &versions.imported[id]);
    }
  parallel_ranges(dynsym->count, FINE_GRAIN, mark_used_versions,
                  &(VersionMarker){&versions, symbols, dynsym});

  u32 next_index = max(versions.verdef_count + 1, FIRST_VERSION), last_size = 0;
  for (FileId id = 0; id < resolution->file_count; id++) {
    if (!versions.imported[id])
      continue;
    u32 size = add_verneed(&versions, strings, available[id], versions.imported[id],
                           library_names[id], &next_index);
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
