// "Undefined symbol" errors. This file has the guesses at a cause that are particular to ELF, then
// the order of all the guesses, and then the report itself.
#include "elf/diagnostics/undefined.h"

#include "base/hint.h"
#include "elf/diagnostics/library_hints.h"
#include "elf/diagnostics/places.h"
#include "elf/diagnostics/source_line.h"
#include "elf/input/inputs.h"
#include "elf/symbols/resolve.h"
#include "elf/symbols/versions.h"
#include "symbols/suggest.h"

#include <stdlib.h>

// Guesses

// Some file defines the name, but the rules of resolution keep the reference from using that.
static const char *guess_unusable_definition(const UndefinedName *undefined) {
  const Resolution *resolution = undefined->resolution;
  const ResolvedSymbol *resolved = &resolution->resolved[undefined->id];
  const LinkedFile *linked = &resolution->files[resolved->file];
  if (resolved->rank == RANK_SHARED)
    return format("it is declared hidden, so the definition in %s cannot serve",
                  file_name(linked->file));
  for (const LinkedFile *library = resolution->files;
       library < resolution->files + resolution->file_count; library++)
    for (u32 i = 0; library->is_indirect && i < library->file->global_count; i++)
      if (library->symbols[i] == undefined->id && rank_of(library->file, i) == RANK_SHARED)
        return format("%s defines it, but is not on the command line", file_name(library->file));
  if (rank_of(linked->file, resolved->global) >= RANK_WEAK && linked->file->kind == FILE_OBJECT)
    return format(
        "%s defines it in a COMDAT group, but the copy of that group that was kept does not",
        file_name(linked->file));
  return NULL;
}

// Returns a file's .symtab. A shared library's static and hidden symbols are there, as local
// symbols, and not in the .dynsym that the link has read.
static SymbolTable full_symbol_table(const ElfFile *file) {
  ElfFile copy = *file;
  copy.symbols = (SymbolTable){0};
  for (u32 i = 1; file->shared && i < file->section_count; i++)
    if (section_header(file, i).sh_type == SHT_SYMTAB && read_symbol_table(&copy, i))
      return copy.symbols;
  return file->base.kind == FILE_OBJECT ? file->symbols : (SymbolTable){0};
}

// The mangled name of a static C++ function has an extra L: _ZL1fv for _Z1fv.
static bool is_same_name(const char *local, const UndefinedName *undefined) {
  return text_is(undefined->name, local) ||
         (starts_with(local, "_ZL") && starts_with(undefined->name.data, "_Z") &&
          text_is((Text){undefined->name.data + 2, undefined->name.size - 2}, local + 3));
}

static const char *guess_local_definition(const UndefinedName *undefined) {
  const Resolution *resolution = undefined->resolution;
  for (FileId id = 0; id < resolution->file_count; id++) {
    const ElfFile *file = elf_file(resolution, id);
    SymbolTable table = full_symbol_table(file);
    for (u32 i = 1; i < table.first_global; i++)
      if (st_type(&table.entries[i]) != STT_FILE && is_same_name(symbol_name(&table, i), undefined))
        return file->shared ? format("%s has it, but does not export it: it is static or hidden, "
                                     "or a version script leaves it out",
                                     file_name(&file->base))
                            : format("%s defines it%s, but as a local symbol; is it static?",
                                     file_name(&file->base), source_of_symbol(file, i));
  }
  return NULL;
}

static u32 has_other_version(const UndefinedName *undefined, Text other) {
  Text a = split_version(undefined->name).base, b = split_version(other).base;
  return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

static const char *guess_other_version(const UndefinedName *undefined) {
  return suggest_best_match(undefined, has_other_version, "its version differs from that of", "");
}

// From the surest to the least sure.
static Guess *const guesses[] = {
    guess_unusable_definition,
    guess_local_definition,
    guess_other_linkage,
    guess_other_signature,
    guess_other_version,
    guess_missing_main,
    NULL, // Stands for find_in_libraries, which needs the search path.
    guess_missing_key_function,
    guess_other_scope,
    guess_misspelling,
};

static const char *make_guess(const void *context, u64 id, u64 index) {
  const Link *link = context;
  UndefinedName undefined = make_undefined_name(link->resolution, link->lazy, id);
  return guesses[index] ? guesses[index](&undefined)
                        : find_in_libraries(&link->inputs->search, undefined.name);
}

// Returns a line to add to the error, or "".
static const char *likely_cause(const Link *link, SymbolId id) {
  // Libraries are searched in a separate process, so a damaged one does not end the other guesses.
  static HintProcess for_libraries, for_others;
  for (u32 i = 0; i < COUNT_OF(guesses); i++) {
    const char *cause =
        find_hint(guesses[i] ? &for_others : &for_libraries, make_guess, link, id, i);
    if (cause)
      return format("\n  %s", cause);
  }
  return "";
}

// The report

// Source lines and guesses are slow to find, so only the first MOST_EXPLAINED symbols get them.
enum { USES_SHOWN = 3, MOST_EXPLAINED = 50 };

static int compare_uses(const void *left, const void *right) {
  const UndefinedUse *a = left, *b = right;
  if (a->symbol != b->symbol)
    return a->symbol < b->symbol ? -1 : 1;
  if (a->section != b->section)
    return a->section < b->section ? -1 : 1;
  return (a->offset > b->offset) - (a->offset < b->offset);
}

// An object that LTO made combines many IR files, so its name does not tell the user where to look.
static const char *find_ir_user(const Resolution *resolution, SymbolId id) {
  for (FileId user = 0; user < resolution->file_count; user++) {
    const LinkedFile *linked = &resolution->files[user];
    for (u32 i = 0; linked->file->ir && i < linked->file->global_count; i++)
      if (linked->symbols[i] == id)
        return format("\n  first used in the IR of %s", file_name(linked->file));
  }
  return "";
}

static const char *describe_uses(const Link *link, const UndefinedUse *uses, u32 count,
                                 const char *cause) {
  const Resolution *resolution = link->resolution;
  const InputSections *sections = link->sections;
  const char *text = "";
  for (u32 i = 0; i < min(count, USES_SHOWN); i++)
    text = format("%s\n  referenced by %s", text,
                  describe_use(sections, link->symbols, uses[i].section, uses[i].offset));
  if (count > USES_SHOWN)
    text = format("%s\n  and %u more", text, count - USES_SHOWN);
  bool is_compiled = resolution->files[sections->all[uses->section].file].is_compiled;
  return format("%s%s%s", text, is_compiled ? find_ir_user(resolution, uses->symbol) : "",
                cause ? format("\n  %s", cause) : likely_cause(link, uses->symbol));
}

void report_undefined_uses(const Link *link, UseList list, const char *cause) {
  u32 count = list.count;
  if (!count)
    return;
  UndefinedUse *uses = ENLARGE(list.items, count, count);
  qsort(uses, count, sizeof *uses, compare_uses);
  for (u32 begin = 0, end = 0, reported = 0; begin < count; begin = end, reported++) {
    while (end < count && uses[end].symbol == uses[begin].symbol)
      end++;
    const UndefinedUse *first = &uses[begin];
    const char *details =
        reported < min(most_errors_shown(), MOST_EXPLAINED)
            ? describe_uses(link, first, end - begin, cause)
            : format("\n  referenced by %s",
                     describe_place(link->sections, first->section, first->offset));
    // Options can make an undefined symbol a warning, since the loader may yet find it. The loader
    // never looks for a hidden or protected symbol, so that stays an error.
    bool is_hidden =
        link->resolution->resolved[first->symbol].flags & (DECLARED_HIDDEN | DECLARED_PROTECTED);
    Reporter *report = is_hidden ? report_recoverable : undefined_reporter(link->options);
    report(first->symbol, "undefined symbol: %s%s",
           demangle(name_of(link->resolution, first->symbol)), details);
  }
}

void check_required_symbols(const Symbols *symbols, const ElfOptions *options) {
  EACH(name, options->require_defined)
    if (symbols->globals[find_symbol(symbols->resolution, text_of(*name))].kind == SYMBOL_UNDEFINED)
      report_error(0, "--require-defined: undefined symbol: %s", demangle(text_of(*name)));
}
