// .dynamic, which dynamic.h explains. The code lists the entries that hold names, then those that
// describe the output, and finally writes them all.
#include "elf/synthetic/dynamic.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "elf/layout/plan.h"
#include "elf/synthetic/mark_plt.h"
#include "elf/synthetic/memtag.h"
#include "elf/write/image.h"

#include <stdlib.h>

static void add_entry(Dynamic *dynamic, u64 tag, DynamicValueKind kind, u64 value) {
  PUSH(&dynamic->entries, (DynamicEntry){tag, kind, value});
}

static void add_number(Dynamic *dynamic, u64 tag, u64 value) {
  add_entry(dynamic, tag, ENTRY_NUMBER, value);
}

static void add_synthetic(Dynamic *dynamic, u64 tag, SyntheticSection synthetic) {
  add_entry(dynamic, tag, ENTRY_SYNTHETIC, synthetic);
}

// Entries that hold names

// A string that is also a symbol's name is stored once. Tools such as patchelf expect that.
static void add_name(Dynamic *dynamic, const Resolution *resolution, u64 tag, Text name) {
  u32 index = dynamic->dynsym.indexes[find_symbol(resolution, name)];
  if (index && dynamic_name_of(resolution, dynamic->dynsym.symbols[index]).size == name.size)
    add_entry(dynamic, tag, ENTRY_SYMBOL_NAME, index);
  else
    add_number(dynamic, tag, add_string(&dynamic->strings, copy_text(name)));
}

// Adds one entry whose string is the distinct paths, joined by colons.
static void add_path_list(Dynamic *dynamic, const Resolution *resolution, u64 tag,
                          StringList paths) {
  Map seen = {0};
  Buffer joined = {0};
  EACH(path, paths)
    if (map_add(&seen, text_of(*path)))
      append_format(&joined, "%s:", *path);
  if (joined.count)
    add_name(dynamic, resolution, tag, (Text){(const char *)joined.items, joined.count - 1});
}

static void add_filters_and_auditors(Dynamic *dynamic, const Resolution *resolution,
                                     const LazyIndex *lazy, const ElfOptions *options) {
  EACH(name, options->filter)
    add_number(dynamic, DT_FILTER, add_string(&dynamic->strings, *name));
  EACH(name, options->auxiliary)
    add_number(dynamic, DT_AUXILIARY, add_string(&dynamic->strings, *name));
  StringList inherited = copy_strings(options->depaudit);
  // As in GNU ld, even a library that --as-needed leaves out passes its auditors on.
  for (u32 i = 0; i < lazy->source_count; i++) {
    const SharedInfo *shared = source_at(lazy, i)->kind == SOURCE_SHARED
                                   ? as_elf(lazy->files[lazy->sources[i].first_file].file)->shared
                                   : NULL;
    if (shared && shared->auditors)
      inherited = join_lists(inherited, split_string(shared->auditors, ":"));
  }
  add_path_list(dynamic, resolution, DT_AUDIT, options->audit);
  add_path_list(dynamic, resolution, DT_DEPAUDIT, inherited);
}

// The loader searches libraries in the order of DT_NEEDED, which must be that of the command line.
// The order of the files differs if a library became needed in a later pass over a group.
static KeyedList list_libraries(const Resolution *resolution) {
  KeyedList libraries = {0};
  for (FileId id = 0; id < resolution->file_count; id++)
    if (is_direct_library(&resolution->files[id]))
      PUSH(&libraries, keyed(resolution->files[id].named_at, id));
  if (libraries.count)
    qsort(libraries.items, libraries.count, sizeof(Keyed), compare_keyed);
  return libraries;
}

// Returns the offset of each library's name in .dynstr, indexed by FileId.
static u32 *add_library_names(Dynamic *dynamic, const Resolution *resolution,
                              const ElfOptions *options) {
  u32 *library_names = NEW_ARRAY(u32, resolution->file_count);
  KeyedList libraries = list_libraries(resolution);
  EACH(library, libraries) {
    FileId id = value_of(*library);
    library_names[id] = add_string(&dynamic->strings, resolution->files[id].library_name);
    add_number(dynamic, DT_NEEDED, library_names[id]);
  }
  if (options->soname)
    add_number(dynamic, DT_SONAME, add_string(&dynamic->strings, options->soname));
  add_path_list(dynamic, resolution, options->enable_new_dtags ? DT_RUNPATH : DT_RPATH,
                options->rpath);
  return library_names;
}

const u32 *start_dynamic(Dynamic *dynamic, const Resolution *resolution, const LazyIndex *lazy,
                         const ElfOptions *options) {
  add_string(&dynamic->strings, "");
  const u32 *library_names = add_library_names(dynamic, resolution, options);
  add_filters_and_auditors(dynamic, resolution, lazy, options);
  return library_names;
}

// Entries that describe the output

static void add_function(Dynamic *dynamic, u64 tag, const Symbols *symbols, const char *name) {
  SymbolId id = find_symbol(symbols->resolution, text_of(name));
  if (is_defined(symbols->globals[id]))
    add_entry(dynamic, tag, ENTRY_SYMBOL, id);
}

typedef struct {
  const Link *link;
  OutputId output;
} OutputQuery;

static bool is_nonempty_input(const void *context, SectionId id) {
  const OutputQuery *query = context;
  const Link *link = query->link;
  return output_of(link->plan, id) == query->output && link->liveness->live[id] &&
         link->sections->all[id].size;
}

static void add_array(Dynamic *dynamic, u64 tag, u64 size_tag, const Link *link, const char *name) {
  OutputQuery query = {link, find_output(link->plan, name)};
  if (!query.output || !parallel_filter(link->sections->limit, is_nonempty_input, &query).count)
    return;
  add_entry(dynamic, tag, ENTRY_OUTPUT, query.output);
  add_entry(dynamic, size_tag, ENTRY_OUTPUT_SIZE, query.output);
}

static void add_constructors(Dynamic *dynamic, const Link *link) {
  add_function(dynamic, DT_INIT, link->symbols, link->options->init);
  add_function(dynamic, DT_FINI, link->symbols, link->options->fini);
  add_array(dynamic, DT_PREINIT_ARRAY, DT_PREINIT_ARRAYSZ, link, ".preinit_array");
  add_array(dynamic, DT_INIT_ARRAY, DT_INIT_ARRAYSZ, link, ".init_array");
  add_array(dynamic, DT_FINI_ARRAY, DT_FINI_ARRAYSZ, link, ".fini_array");
}

static void add_symbol_tables(Dynamic *dynamic, const ElfOptions *options, const ElfClass *class) {
  if (options->hash_style & HASH_SYSV)
    add_synthetic(dynamic, DT_HASH, SYN_SYSV_HASH);
  if (options->hash_style & HASH_GNU)
    add_synthetic(dynamic, DT_GNU_HASH, SYN_GNU_HASH);
  add_synthetic(dynamic, DT_STRTAB, SYN_DYNSTR);
  add_synthetic(dynamic, DT_SYMTAB, SYN_DYNSYM);
  add_number(dynamic, DT_STRSZ, dynstr_size(&dynamic->dynsym, &dynamic->strings));
  add_number(dynamic, DT_SYMENT, class->sizes[RECORD_SYM]);

  const Versions *versions = &dynamic->versions;
  if (has_versions(versions))
    add_synthetic(dynamic, DT_VERSYM, SYN_VERSYM);
  if (versions->verdef_count) {
    add_synthetic(dynamic, DT_VERDEF, SYN_VERDEF);
    add_number(dynamic, DT_VERDEFNUM, versions->verdef_count);
  }
  if (versions->verneed_count) {
    add_synthetic(dynamic, DT_VERNEED, SYN_VERNEED);
    add_number(dynamic, DT_VERNEEDNUM, versions->verneed_count);
  }
}

typedef struct {
  u32 address, size, entry_size;
} TableTags;

static void add_table(Dynamic *dynamic, TableTags tags, SyntheticSection table, u64 entry_size) {
  add_synthetic(dynamic, tags.address, table);
  add_entry(dynamic, tags.size, ENTRY_SYNTHETIC_SIZE, table);
  add_number(dynamic, tags.entry_size, entry_size);
}

static void add_relocations(Dynamic *dynamic, const Link *link) {
  static const TableTags rel = {DT_REL, DT_RELSZ, DT_RELENT},
                         rela = {DT_RELA, DT_RELASZ, DT_RELAENT},
                         relr = {DT_RELR, DT_RELRSZ, DT_RELRENT},
                         android_rel = {DT_ANDROID_REL, DT_ANDROID_RELSZ, DT_RELENT},
                         android_rela = {DT_ANDROID_RELA, DT_ANDROID_RELASZ, DT_RELAENT},
                         android_relr = {DT_ANDROID_RELR, DT_ANDROID_RELRSZ, DT_ANDROID_RELRENT};
  const ElfClass *class = link->target->class;
  u64 size = class->sizes[RECORD_RELA];
  bool has_plain_table = dynamic->relocs.count && is_kept_synthetic(link->sections, SYN_RELA_DYN);
  if (has_plain_table)
    add_table(dynamic, class->is_rela ? rela : rel, SYN_RELA_DYN, size);
  if (dynamic->has_android_relocs)
    add_table(dynamic, class->is_rela ? android_rela : android_rel, SYN_ANDROID_RELA, size);
  if (dynamic->has_relr)
    add_table(dynamic, link->options->use_android_relr_tags ? android_relr : relr, SYN_RELR_DYN,
              class->word);
  if (has_plain_table && dynamic->relocs.first_symbolic)
    add_number(dynamic, class->is_rela ? DT_RELACOUNT : DT_RELCOUNT,
               dynamic->relocs.first_symbolic);
}

// .rela.iplt follows .rela.plt, and DT_JMPREL describes the two as one table. The tags are in GNU
// ld's order, because Syslinux's loader takes the later of DT_PLTREL and DT_JMPREL for the address.
static void add_plt_relocations(Dynamic *dynamic, const Link *link, const Got *got) {
  const ElfClass *class = link->target->class;
  u64 count = (u64)jump_slot_count(&got->plt) + rela_iplt_count(link, got);
  if (!count)
    return;
  add_synthetic(dynamic, DT_PLTGOT, SYN_GOT_PLT);
  add_number(dynamic, DT_PLTRELSZ, count * class->sizes[RECORD_RELA]);
  add_number(dynamic, DT_PLTREL, class->is_rela ? DT_RELA : DT_REL);
  add_synthetic(dynamic, DT_JMPREL, jump_slot_count(&got->plt) ? SYN_RELA_PLT : SYN_RELA_IPLT);
}

// These tags are the psABI's own, such as DT_AARCH64_VARIANT_PCS and DT_AARCH64_BTI_PLT.
static void add_plt_tags(Dynamic *dynamic, const Resolution *resolution, const Target *target,
                         const Got *got, const PltShape *plt) {
  bool has_variant_pcs = false;
  for (u32 i = 0; target->variant_pcs_tag && i < jump_slot_count(&got->plt); i++)
    has_variant_pcs |=
        (resolution->resolved[got->plt.symbols[i]].flags & DECLARED_VARIANT_PCS) != 0;
  if (has_variant_pcs)
    add_number(dynamic, target->variant_pcs_tag, 0);
  for (u32 i = 0; i < COUNT_OF(plt->tags); i++)
    if (plt->tags[i] && plt_count(&got->plt))
      add_number(dynamic, plt->tags[i], 0);
}

// mark_plt.h explains these tags.
static void mark_plt(Dynamic *dynamic, const Got *got, const PltShape *plt) {
  u64 entries_size = plt_entry_offset(plt, plt_count(&got->plt));
  add_synthetic(dynamic, DT_X86_64_PLT, plt->has_plt_sec ? SYN_PLT_SEC : SYN_PLT);
  add_number(dynamic, DT_X86_64_PLTSZ, (plt->has_plt_sec ? 0 : plt->header_size) + entries_size);
  add_number(dynamic, DT_X86_64_PLTENT, plt->entry_size);
}

static void add_flags(Dynamic *dynamic, const Liveness *liveness, const ExportPolicy *policy,
                      const ElfOptions *options, const Got *got) {
  bool text = liveness->has_text_relocations, shared = is_shared(options);
  // DF_SYMBOLIC would also bind the symbols that a dynamic list keeps preemptible.
  bool symbolic = shared && options->bsymbolic == SYMBOLIC_ALL &&
                  !policy->dynamic_list.patterns.count && !options->dynamic_list_kinds;
  u64 flags = (options->dt_flags_1 & DF_1_ORIGIN ? DF_ORIGIN : 0) | symbolic * DF_SYMBOLIC |
              text * DF_TEXTREL | options->z_now * DF_BIND_NOW |
              (shared && got->uses_static_tls) * DF_STATIC_TLS;
  u32 for_libraries = DF_1_NODELETE | DF_1_NOOPEN | DF_1_INITFIRST;
  u64 flags_1 = (options->dt_flags_1 & ~(shared ? 0 : for_libraries)) | options->z_now * DF_1_NOW |
                (options->kind == OUTPUT_PIE) * DF_1_PIE;
  if (options->z_unique)
    add_number(dynamic, DT_GNU_FLAGS_1, 1); // DF_GNU_1_UNIQUE
  if (text)
    add_number(dynamic, DT_TEXTREL, 0);
  if (symbolic)
    add_number(dynamic, DT_SYMBOLIC, 0);
  // --disable-new-dtags is for loaders that predate DT_RUNPATH, and so DT_FLAGS too.
  if (options->z_now && !options->enable_new_dtags)
    add_number(dynamic, DT_BIND_NOW, 0);
  if (flags && (options->enable_new_dtags || flags & DF_STATIC_TLS))
    add_number(dynamic, DT_FLAGS, flags);
  if (flags_1)
    add_number(dynamic, DT_FLAGS_1, flags_1);
}

void finish_dynamic(Dynamic *dynamic, const Link *link, const Got *got, const PltShape *plt) {
  const ElfOptions *options = link->options;
  add_constructors(dynamic, link);
  add_symbol_tables(dynamic, options, link->target->class);
  add_relocations(dynamic, link);
  add_plt_relocations(dynamic, link, got);
  add_plt_tags(dynamic, link->resolution, link->target, got, plt);
  if (marks_plt(link) && plt_count(&got->plt))
    mark_plt(dynamic, got, plt);
  add_flags(dynamic, link->liveness, link->policy, options, got);
  MemtagEntries memtag = list_memtag_entries(options, link->target);
  EACH(entry, memtag)
    add_number(dynamic, entry->d_tag, entry->d_val);
  // The loader stores a pointer to its list of modules in DT_DEBUG, where debuggers find it.
  if (!is_shared(options) && !options->z_rodynamic)
    add_number(dynamic, DT_DEBUG, 0);
  // One DT_NULL ends the section. Any more leave room for a tool to add entries later.
  for (u32 i = 0; i <= min(options->spare_dynamic_tags, UINT16_MAX); i++)
    add_number(dynamic, DT_NULL, 0);
}

void size_dynamic(Extent *extents, const Dynamic *dynamic, const ElfClass *class) {
  extents[SYN_DYNAMIC].size = (u64)dynamic->entries.count * class->sizes[RECORD_DYN];
}

// Writing

static u64 value_of_entry(const Image *image, const DynamicEntry *entry) {
  const Link *link = image->link;
  switch (entry->kind) {
  case ENTRY_SYNTHETIC:
    return synthetic_address(link, entry->value);
  case ENTRY_SYNTHETIC_SIZE:
    return synthetic_size(image, entry->value);
  case ENTRY_OUTPUT:
    return link->layout->outputs[entry->value].vma;
  case ENTRY_OUTPUT_SIZE:
    return link->layout->outputs[entry->value].size;
  case ENTRY_SYMBOL_NAME:
    return link->synthetic->dynamic.strings.count +
           link->synthetic->dynamic.dynsym.name_offsets[entry->value];
  case ENTRY_SYMBOL:
    return link->addresses->globals[entry->value].value;
  case ENTRY_NUMBER:
    break;
  }
  return entry->value;
}

void write_dynamic(const Image *image) {
  ElfDyn *out = synthetic_data(image, SYN_DYNAMIC);
  EACH(entry, image->link->synthetic->dynamic.entries)
    *out++ = (ElfDyn){.d_tag = entry->tag, .d_val = value_of_entry(image, entry)};
}
