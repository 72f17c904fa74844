// Prints notices: first those about symbol resolution, then those about live sections. The lines
// that builds are known to parse have GNU ld's wording.
#include "elf/report/notices.h"

#include "elf/diagnostics/places.h"
#include "elf/symbols/versions.h"
#include "symbols/why_extract.h"

#include <stdio.h>

// `level` is the number of times that --trace was given. Twice adds the archive members.
static void trace_files(const Resolution *resolution, const Inputs *inputs, u32 level) {
  EACH(path, inputs->scripts)
    puts(*path);
  EACH(source, inputs->list.sources)
    puts(source->path);
  EACH_FILE(linked, resolution)
    if (level > 1 && linked->file->origin.member)
      printf("(%s)%s\n", linked->file->origin.path, linked->file->origin.member);
}

static void trace_symbols(const Resolution *resolution, const LinkedFile *linked,
                          const StringSet *traced) {
  for (u32 i = 0; i < linked->file->global_count; i++) {
    SymbolRank rank = rank_of(linked->file, i);
    if (rank == RANK_NONE)
      continue;
    Text name = interned_text(resolution->interner, linked->file->names[i]);
    if (number_in_set(traced, name) || number_in_set(traced, split_version(name).base))
      fprintf(stderr, "weld: %s: %s %.*s\n", file_name(linked->file),
              rank >= RANK_SHARED ? "definition of" : "reference to", TEXT_ARGS(name));
  }
}

static void warn_of_commons(const Resolution *resolution, const LinkedFile *linked) {
  for (u32 i = 0; linked->file->has_commons && i < linked->file->global_count; i++) {
    const ResolvedSymbol *resolved = &resolution->resolved[linked->symbols[i]];
    const InputFile *winner = resolution->files[resolved->file].file;
    if (rank_of(linked->file, i) == RANK_COMMON && winner != linked->file)
      report_warning(linked->symbols[i], "%s: the common symbol %s %s %s", file_name(linked->file),
                     demangle(name_of(resolution, linked->symbols[i])),
                     is_common_winner(resolved) ? "is merged with the one in"
                                                : "is overridden by the definition in",
                     file_name(winner));
  }
}

void give_resolution_notices(const Resolution *resolution, const Inputs *inputs,
                             const ElfOptions *options) {
  if (options->trace)
    trace_files(resolution, inputs, options->trace);
  if (options->trace_symbol.list.count)
    EACH_FILE(linked, resolution)
      trace_symbols(resolution, linked, &options->trace_symbol);
  if (options->warn_common)
    EACH_FILE(linked, resolution)
      warn_of_commons(resolution, linked);
  if (options->warn_backrefs)
    warn_of_backward_references(resolution, options->warn_backrefs_exclude);
}

// Warns at a file's first reference to a symbol from a live alloc section, if it has one.
static void warn_first_use(const InputSections *sections, const Symbols *symbols,
                           const Liveness *liveness, SymbolRef user, Text warning) {
  const SymbolView *view = &symbols->views[user.file];
  for (u32 i = 1; i < view->section_count; i++) {
    SectionId id = view->sections[i];
    const InputSection *section = &sections->all[id];
    for (u32 n = 0; liveness->live[id] && is_alloc(section) && n < section->reloc_count; n++)
      if (section->relocs[n].r_sym == view->table.first_global + user.index) {
        report_warning(id, "%s: %.*s",
                       describe_use(sections, symbols, id, section->relocs[n].r_offset),
                       TEXT_ARGS(warning));
        return;
      }
  }
}

// The text of a section named `.gnu.warning` is printed whenever its object is linked. That of
// `.gnu.warning.f` is printed for each object that uses `f`. In a shared library only the second
// form counts, and only if the link uses that library's definition of `f`.
static void print_gnu_warning(const InputSections *sections, const Symbols *symbols,
                              const Liveness *liveness, const LinkedFile *owner, u32 section) {
  const Resolution *resolution = sections->resolution;
  const ElfFile *file = as_elf(owner->file);
  Bytes bytes = section_bytes(file, section);
  Text warning = {(const char *)bytes.data,
                  strnlen((const char *)bytes.data, min(bytes.size, 4096))};
  const char *suffix =
      file->section_names.data + section_header(file, section).sh_name + strlen(WARNING_SECTION);
  SymbolId id = *suffix ? find_symbol(resolution, text_of(suffix + 1)) : 0;
  if (!*suffix && !file->shared)
    report_warning(0, "%s: %.*s", file_name(owner->file), TEXT_ARGS(warning));
  const LinkedFile *definer = &resolution->files[resolution->resolved[id].file];
  if (!(resolution->resolved[id].flags & STRONGLY_REFERENCED) || (file->shared && definer != owner))
    return;
  EACH_FILE(linked, resolution)
    for (u32 i = 0;
         linked->file->kind == FILE_OBJECT && linked != definer && i < linked->file->global_count;
         i++)
      if (linked->symbols[i] == id)
        warn_first_use(sections, symbols, liveness, (SymbolRef){linked - resolution->files, i},
                       warning);
}

static void print_gc_sections(const InputSections *sections, const Liveness *liveness) {
  Buffer text = {0};
  for (SectionId id = 1; id < sections->first_synthetic; id++) {
    const InputSection *section = &sections->all[id];
    if (sections->kinds[id] && !liveness->live[id] && section->size)
      append_format(&text, "weld: removing unused section '%s' in file '%s'\n", section->name,
                    file_name(sections->resolution->files[section->file].file));
  }
  if (text.count)
    fwrite(text.items, 1, text.count, stderr);
}

// GNU ld warns about objects by default, so there --error-execstack is enough to make an error.
static void report_executable_stack(const InputSections *sections, const ElfOptions *options) {
  StackWarning mode = options->warn_execstack;
  if (mode == EXECSTACK_DEFAULT)
    mode = options->error_execstack ? EXECSTACK_OBJECTS : EXECSTACK_QUIET;
  bool is_from_option = options->z_execstack == STACK_EXECUTABLE;
  if (mode == EXECSTACK_QUIET || (mode == EXECSTACK_OBJECTS && is_from_option))
    return;
  const InputFile *asker = sections->resolution->files[sections->executable_stack_asker].file;
  (options->error_execstack ? report_error : report_warning)(
      0, "%s has an executable stack, which %s asks for", options->common.output,
      is_from_option ? "-z execstack" : file_name(asker));
}

void give_liveness_notices(const Link *link) {
  const ElfOptions *options = link->options;
  const InputSections *sections = link->sections;
  const Resolution *resolution = sections->resolution;
  if (options->print_gc_sections)
    print_gc_sections(sections, link->liveness);
  if (sections->has_executable_stack)
    report_executable_stack(sections, options);
  if (!is_relocatable(options))
    EACH_FILE(linked, resolution)
      EACH(section, as_elf(linked->file)->warnings)
        print_gnu_warning(sections, link->symbols, link->liveness, linked, *section);
}
