// Symbol resolution for ELF: the rank and the flags of each symbol, the "duplicate symbol" error,
// and the order in which ELF's rules are applied.
#include "elf/symbols/resolve.h"

#include "base/diagnostics.h"
#include "base/file.h"
#include "base/parallel.h"
#include "elf/diagnostics/source_line.h"
#include "elf/sections/comdat.h"
#include "elf/symbols/linker_defined.h"
#include "elf/symbols/versions.h"

// Ranks and flags

// A definition in a discarded COMDAT group is only a reference. One in a section that is never
// linked, such as a section with SHF_EXCLUDE, gives way to any other definition.
static ALWAYS_INLINE SymbolRank rank_in_link(const ElfFile *file, u32 global, const u8 *kept_uses,
                                             const Commons *commons) {
  SymbolRank rank = rank_of(&file->base, global);
  if (rank == RANK_COMMON)
    return global_at(&file->base, global)->st_size == commons->sizes[file->base.names[global]]
               ? RANK_LARGEST_COMMON
               : rank;
  if (rank != RANK_DEFINED && rank != RANK_WEAK)
    return rank;
  u32 section = section_index_of(&file->symbols, file->symbols.first_global + global);
  if (LIKELY(kept_uses[section] != USE_NOTHING) || !section)
    return rank;
  return file->section_uses[section] == USE_NOTHING ? RANK_WEAK : RANK_UNDEFINED;
}

SymbolRank effective_rank(const Resolution *resolution, SymbolRef symbol) {
  return rank_in_link(elf_file(resolution, symbol.file), symbol.index,
                      kept_sections_of(resolution, symbol.file)->uses, commons_of(resolution));
}

// Whether --exclude-libs hides the file's definitions.
static bool is_excluded(const LinkedFile *linked, const ElfOptions *options) {
  const Origin *origin = &linked->file->origin;
  EACH(name, options->exclude_libs) {
    const char *archive = base_name(origin->path);
    if (origin->member && !linked->is_compiled && !is_relocatable(options) &&
        (equal(*name, "ALL") || equal(*name, archive) ||
         (starts_with(archive, *name) && equal(archive + strlen(*name), ".a"))))
      return true;
  }
  return false;
}

static u16 visibility_flags(const InputFile *file, u32 global, bool is_hidden_file) {
  static const u16 flags[] = {[STV_INTERNAL] = DECLARED_HIDDEN,
                              [STV_HIDDEN] = DECLARED_HIDDEN,
                              [STV_PROTECTED] = DECLARED_PROTECTED};
  if (UNLIKELY(is_hidden_file) && !is_object_reference(rank_of(file, global)))
    return DECLARED_HIDDEN;
  return flags[st_visibility(global_at(file, global))];
}

// A program's `int times;` has nothing to do with the C library's `times@@GLIBC_2.2.5`, and
// exporting it would send every library's calls to the variable. GNU ld tells a function from a
// variable here only if the library's symbol has a version, and so does weld.
static u16 shared_definition_flags(const ElfFile *library, u32 global) {
  bool has_version = shared_version_of(library, library->symbols.first_global + global);
  return DEFINED_BY_SHARED |
         (has_version ? replacing_flags(global_at(&library->base, global)) : REPLACEABLE);
}

static u16 flags_of(const InputFile *file, u32 global, SymbolRank rank, bool is_hidden_file) {
  const ElfSym *symbol = global_at(file, global);
  // RISC-V's STO_RISCV_VARIANT_CC is the same bit.
  u16 flags = symbol->st_other & STO_AARCH64_VARIANT_PCS ? DECLARED_VARIANT_PCS : 0;
  if (file->kind == FILE_SHARED)
    return flags | (rank == RANK_SHARED ? shared_definition_flags(as_elf(file), global)
                                        : REFERENCED_BY_SHARED);
  if (file->kind == FILE_INTERNAL)
    return rank == RANK_PROVIDED || is_operand(symbol) ? 0 : SEEN_ON_COMMAND_LINE;
  flags |= rank == RANK_UNDEFINED || rank == RANK_HIDDEN_UNDEFINED ? STRONGLY_REFERENCED : 0;
  return flags | (file->ir ? 0 : SEEN_IN_OBJECT) | visibility_flags(file, global, is_hidden_file);
}

typedef struct {
  Resolver *resolver;
  ElfResolution *elf;
  const ElfOptions *options;
} Submission;

typedef struct {
  const Submission *submission;
  FileId id;
} FileSubmission;

static void submit_range(void *context, u32 begin, u32 end) {
  const Submission *submission = ((const FileSubmission *)context)->submission;
  FileId id = ((const FileSubmission *)context)->id;
  const LinkedFile *linked = &submission->resolver->resolution->files[id];
  const ElfFile *file = as_elf(linked->file);
  bool is_replaced = is_replaced_ir(submission->resolver, linked);
  bool is_hidden_file = is_excluded(linked, submission->options);
  const KeptSections *kept = &submission->elf->kept_sections[id];
  for (u32 count; (count = min(end - begin, SUBMIT_CHUNK)); begin += count) {
    u8 ranks[SUBMIT_CHUNK];
    u16 flags[SUBMIT_CHUNK];
    prefetch_bytes(global_at(&file->base, begin), count * sizeof(ElfSym));
    for (u32 i = 0; i < count; i++) {
      // A declaration in IR limits a symbol's visibility even if its use was optimised away.
      if (UNLIKELY(is_replaced)) {
        ranks[i] = RANK_NONE;
        flags[i] = visibility_flags(&file->base, begin + i, is_hidden_file);
        continue;
      }
      SymbolRank rank = rank_in_link(file, begin + i, kept->uses, &submission->elf->commons);
      flags[i] = rank ? flags_of(&file->base, begin + i, rank, is_hidden_file) : 0;
      // An indirect library says what it mentions, but must not win a name from any other file.
      ranks[i] = UNLIKELY(linked->is_indirect) && rank ? RANK_SHARED_WEAK_UNDEFINED : rank;
    }
    submit_symbols(submission->resolver, (SymbolRef){id, begin}, count, ranks, flags);
  }
}

static void submit_file(void *context, FileId id) {
  const Submission *submission = context;
  const Resolution *resolution = submission->resolver->resolution;
  const LinkedFile *linked = &resolution->files[id];
  if (as_elf(linked->file)->section_uses && !is_replaced_ir(submission->resolver, linked))
    submission->elf->kept_sections[id] = discard_duplicate_groups(resolution, id);
  parallel_ranges(linked->file->global_count, 2 * FINE_GRAIN, submit_range,
                  &(FileSubmission){submission, id});
}

// Duplicate symbols

// Two names for one address, as `.symver f, f@@V` makes, are no conflict. Nor is one absolute value
// that two files define.
static bool is_same_definition(const Resolution *resolution, SymbolRef a, SymbolRef b) {
  const ElfSym *first = elf_sym_at(resolution, a), *second = elf_sym_at(resolution, b);
  return first->st_value == second->st_value && first->st_shndx == second->st_shndx &&
         (a.file == b.file || first->st_shndx == SHN_ABS);
}

static bool is_duplicate(const Resolver *resolver, SymbolRef loser, NameId name) {
  const Resolution *resolution = resolver->resolution;
  if (is_replaced_ir(resolver, &resolution->files[loser.file]) ||
      effective_rank(resolution, loser) != RANK_DEFINED ||
      winning_rank(resolver, name) != RANK_DEFINED)
    return false;
  SymbolRef winner = winner_of(resolver, name);
  return !elf_file(resolution, loser.file)->is_just_symbols &&
         !elf_file(resolution, winner.file)->is_just_symbols &&
         !is_same_definition(resolution, winner, loser);
}

static const char *describe_definition(const Resolution *resolution, SymbolRef symbol,
                                       bool with_line) {
  const ElfFile *file = elf_file(resolution, symbol.file);
  return format("%s%s", file_name(&file->base),
                with_line ? source_of_symbol(file, file->symbols.first_global + symbol.index) : "");
}

// Source lines are slow to find, so only the first few errors get them.
static void report_duplicates(const Resolver *resolver, const IdList *losers) {
  enum { MOST_WITH_LINES = 100 };
  const Resolution *resolution = resolver->resolution;
  u64 count = 0;
  for (FileId id = 0; id < resolution->file_count; id++)
    EACH(index, losers[id]) {
      SymbolRef loser = {id, *index};
      NameId name = resolver->names[id][*index];
      if (!is_duplicate(resolver, loser, name))
        continue;
      bool with_line = count++ < min(most_errors_shown(), MOST_WITH_LINES);
      report_recoverable(count, "duplicate symbol: %s\n  defined in %s\n  defined in %s",
                         demangle(interned_text(resolution->interner, name)),
                         describe_definition(resolution, winner_of(resolver, name), with_line),
                         describe_definition(resolution, loser, with_line));
    }
}

// The whole

const Resolution *resolve_symbols(Interner *interner, LinkedFiles files,
                                  const Resolution *before_lto, const ElfOptions *options) {
  Resolver resolver = start_resolving(interner, files, before_lto);
  ElfResolution *elf = NEW(ElfResolution);
  *elf =
      (ElfResolution){NEW_ARRAY(KeptSections, files.count), measure_commons(resolver.resolution)};
  resolver.resolution->format_data = elf;

  choose_comdats(&resolver);
  Aliases absorbed = is_relocatable(options) ? (Aliases){0} : absorb_plain_names(&resolver);
  parallel_for(files.count, submit_file, &(Submission){&resolver, elf, options});
  bind_across_versions(&resolver, absorbed);
  match_commons_with_libraries(&resolver, &elf->commons);
  reference_provide_operands(&resolver);
  const IdList *losers = number_symbols(&resolver);
  if (!options->allow_multiple_definition)
    report_duplicates(&resolver, losers);
  return resolver.resolution;
}
