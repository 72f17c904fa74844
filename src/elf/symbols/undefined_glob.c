// --undefined-glob. A trial extraction shows which names the link defines anyway. Those get a weak
// reference, which keeps them through LTO and GC, and the rest get one that extracts a member.
#include "elf/symbols/undefined_glob.h"

#include "elf/input/symbol_builder.h"
#include "elf/symbols/extract.h"
#include "elf/symbols/read_symbols.h"

typedef struct {
  const Interner *interner;
  StringList patterns;
  bool *is_seen; // Indexed by name.
  SymbolBuilder references;
} NameMatcher;

static void refer_if_matching(NameMatcher *matcher, NameId name, u8 binding) {
  if (matcher->is_seen[name])
    return;
  matcher->is_seen[name] = true;
  Text text = interned_text(matcher->interner, name);
  if (matches_any(copy_text(text), matcher->patterns))
    add_symbol(&matcher->references, text, (ElfSym){.st_info = ELF64_ST_INFO(binding, STT_NOTYPE)});
}

void refer_to_matching_names(Inputs *inputs, LazyIndex *lazy, const ElfOptions *options) {
  LinkedFiles taken = extract_files(inputs, lazy, options);
  stop_on_errors();
  ElfFile internal = *as_elf(lazy->internal);
  NameMatcher matcher = {lazy->interner, options->undefined_glob,
                         .is_seen = NEW_ARRAY(bool, interned_limit(lazy->interner)),
                         .references = extend_symbols(&internal.symbols)};
  EACH(linked, taken)
    for (u32 i = 0; i < linked->file->global_count; i++)
      if (rank_of(linked->file, i) >= RANK_WEAK)
        refer_if_matching(&matcher, linked->file->names[i], STB_WEAK);
  for (u32 i = 1; i < lazy->symbol_limit; i++)
    if (source_at(lazy, lazy->files[lazy->symbols[i].file].source)->kind != SOURCE_SHARED)
      refer_if_matching(&matcher, lazy->symbols[i].name, STB_GLOBAL);
  internal.symbols = built_symbols(&matcher.references, internal.symbols.first_global);
  read_elf_symbols(&internal.base, lazy->interner);
  lazy->internal = &NEW_COPY(internal)->base;
}
