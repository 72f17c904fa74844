// Symbol resolution by atomic maximum: the layout of a precedence, the passes that submit COMDAT
// keys and symbols, and the numbering of the winners. resolve.h explains resolution, and
// elf/sections/comdat.h explains COMDAT groups.
#include "symbols/resolve.h"

#include "base/atomic.h"
#include "base/diagnostics.h"
#include "base/parallel.h"

#include <assert.h>

// Precedence

// The compilers were told who won each name before LTO, and resolving again must not change that.
// So between symbols of equal rank, the higher LtoPriority wins, and link order only breaks a tie.
typedef enum {
  LTO_NO_PRIORITY,
  // The IR won this COMDAT key. A compiler may turn such a group into plain code, so the IR itself
  // has to keep later copies out.
  LTO_WON_BY_IR,
  LTO_COMPILED,
  LTO_WON_BY_OBJECT,
} LtoPriority;

// From the most significant bit down, a precedence has:
//
//    4 bits   the rank
//    2 bits   the LtoPriority
//   26 bits   the file, counted backwards so that earlier files win
//    1 bit    HAS_VERSION, for a file that has both `f` and `f@@V`
//   31 bits   the symbol's index, counted backwards
//
// No precedence is 0, so zeroed memory means that no file has the name.
static Precedence make_precedence(SymbolRank rank, LtoPriority priority, SymbolRef symbol,
                                  bool has_version) {
  return (u64)rank << 60 | (u64)priority << 58 | (u64)(MOST_FILES - symbol.file) << 32 |
         (u64)has_version << 31 | (INT32_MAX - symbol.index);
}

static SymbolRef symbol_in(Precedence precedence) {
  return (SymbolRef){MOST_FILES - (precedence >> 32 & (2 * MOST_FILES - 1)),
                     INT32_MAX - (precedence & INT32_MAX)};
}

SymbolRef winner_of(const Resolver *resolver, NameId name) {
  return symbol_in(resolver->best[name]);
}

SymbolRank winning_rank(const Resolver *resolver, NameId name) {
  return resolver->best[name] >> 60;
}

SymbolRef comdat_winner(const Resolution *resolution, NameId key) {
  return symbol_in(resolution->comdat_winners[key]);
}

SymbolId find_symbol(const Resolution *resolution, Text name) {
  return symbol_named(resolution, find_interned(resolution->interner, name));
}

static LtoPriority lto_priority(const Resolver *resolver, const LinkedFile *linked, NameId name,
                                bool is_comdat_key) {
  const Resolution *before = resolver->before_lto;
  if (LIKELY(!before))
    return LTO_NO_PRIORITY;
  if (linked->is_compiled)
    return LTO_COMPILED;
  FileId winner =
      is_comdat_key ? comdat_winner(before, name).file : resolved_name(before, name)->file;
  if (before->files[winner].file != linked->file)
    return LTO_NO_PRIORITY;
  return linked->file->ir ? LTO_WON_BY_IR : LTO_WON_BY_OBJECT;
}

Resolver start_resolving(const Interner *interner, LinkedFiles files,
                         const Resolution *before_lto) {
  assert(files.count && files.items[INTERNAL_FILE].file->kind == FILE_INTERNAL);
  if (files.count >= MOST_FILES)
    fatal("a link may have at most %d files", MOST_FILES);
  NameId name_limit = interned_limit(interner);
  Resolution *resolution = NEW(Resolution);
  *resolution = (Resolution){.interner = interner,
                             .files = ENLARGE(files.items, files.count, files.count),
                             .file_count = files.count,
                             .name_limit = name_limit,
                             .comdat_winners = NEW_SHARED_ARRAY(Precedence, name_limit)};
  Resolver resolver = {.resolution = resolution,
                       .before_lto = before_lto,
                       .best = NEW_SHARED_ARRAY(Precedence, name_limit),
                       .flags = NEW_ARRAY(u16, name_limit),
                       .names = NEW_ARRAY(NameId *, files.count)};
  for (FileId id = 0; id < files.count; id++) {
    const InputFile *file = files.items[id].file;
    resolver.names[id] = file->names;
    resolution->has_ir |= file->ir && !before_lto;
    resolution->has_shared |= file->kind == FILE_SHARED;
  }
  return resolver;
}

// COMDAT groups

// Whether this object defines a name that was left undefined before LTO. That happens when an IR
// file wins a COMDAT group, and its copy lacks one of the names in the object's copy, as it may if
// another compiler made it. The object's groups then compete on equal terms with the compiled ones.
static bool lost_a_definition(const Resolution *before_lto, const LinkedFile *linked) {
  const InputFile *file = linked->file;
  for (u32 i = 0; !linked->is_compiled && !file->ir && i < file->global_count; i++)
    if (rank_of(file, i) >= RANK_WEAK &&
        !is_defined_here(resolved_name(before_lto, file->names[i])))
      return true;
  return false;
}

typedef struct {
  const Resolver *resolver;
  FileId id;
  LtoPriority least;
} GroupSubmission;

static void submit_groups(void *context, u32 begin, u32 end) {
  const GroupSubmission file = *(GroupSubmission *)context;
  const Resolver *resolver = file.resolver;
  const LinkedFile *linked = &resolver->resolution->files[file.id];
  for (u32 i = begin; i < end; i++) {
    NameId key = linked->file->comdat_keys[i];
    if (!key)
      continue;
    LtoPriority priority = max(file.least, lto_priority(resolver, linked, key, true));
    ATOMIC_MAX(&resolver->resolution->comdat_winners[key],
               make_precedence(RANK_NONE, priority, (SymbolRef){file.id, i}, false));
  }
}

static void submit_comdats(void *context, FileId id) {
  const Resolver *resolver = context;
  const LinkedFile *linked = &resolver->resolution->files[id];
  LtoPriority least = resolver->before_lto && lost_a_definition(resolver->before_lto, linked)
                          ? LTO_COMPILED
                          : LTO_NO_PRIORITY;
  parallel_ranges(linked->file->group_count, FINE_GRAIN, submit_groups,
                  &(GroupSubmission){resolver, id, least});
}

void choose_comdats(Resolver *resolver) {
  parallel_for(resolver->resolution->file_count, submit_comdats, resolver);
}

// Symbols

void submit_symbols(Resolver *resolver, SymbolRef first, u32 count, const u8 *ranks,
                    const u16 *flags) {
  const LinkedFile *linked = &resolver->resolution->files[first.file];
  const NameId *names = resolver->names[first.file] + first.index;
  const u8 *own_ranks = linked->file->ranks + first.index;
  for (u32 i = 0; i < count; i++) {
    prefetch(&resolver->flags[names[i]]);
    prefetch(&resolver->best[names[i]]);
  }
  for (u32 i = 0; i < count; i++) {
    ATOMIC_OR(&resolver->flags[names[i]], flags[i]);
    if (ranks[i] != RANK_NONE)
      ATOMIC_MAX(&resolver->best[names[i]],
                 make_precedence(ranks[i], lto_priority(resolver, linked, names[i], false),
                                 (SymbolRef){first.file, first.index + i},
                                 own_ranks[i] & HAS_VERSION));
  }
}

void set_winner(Resolver *resolver, NameId name, SymbolRef symbol, SymbolRank rank) {
  resolver->best[name] = make_precedence(rank, LTO_NO_PRIORITY, symbol, false);
}

void redirect_symbol(Resolver *resolver, SymbolRef symbol, NameId name) {
  const InputFile *file = resolver->resolution->files[symbol.file].file;
  NameId **names = &resolver->names[symbol.file];
  if (*names == file->names)
    *names = ENLARGE(file->names, file->global_count, file->global_count);
  (*names)[symbol.index] = name;
}

void add_alias(Resolver *resolver, Alias alias, u16 mask) {
  resolver->flags[alias.meaning] |= resolver->flags[alias.name] & mask;
  resolver->best[alias.name] = 0;
  PUSH(&resolver->aliases, alias);
}

// Numbering
//
// There are three passes over the files: to count the names that each has won, to number those, and
// to look up the numbers of the rest.

typedef struct {
  const Resolver *resolver;
  Resolution *resolution;
  u64 *firsts;    // Indexed by file: first its count of wins, and then its first SymbolId.
  IdList *losers; // Indexed by file.
} Numbering;

// Until number_wins runs, a file's `symbols` has 1 for each global that won, and 0 for the rest.
static void count_wins(void *context, FileId id) {
  const Numbering *numbering = context;
  const Resolver *resolver = numbering->resolver;
  LinkedFile *linked = &numbering->resolution->files[id];
  const InputFile *file = linked->file;
  linked->symbols = NEW_ARRAY(SymbolId, file->global_count);
  u32 wins = 0;
  for (u32 i = 0; i < file->global_count; i++) {
    Precedence best = resolver->best[resolver->names[id][i]];
    bool has_won = best && symbol_in(best).file == id && symbol_in(best).index == i;
    linked->symbols[i] = has_won;
    wins += has_won;
    if (!has_won && rank_of(file, i) == RANK_DEFINED)
      PUSH(&numbering->losers[id], i);
  }
  numbering->firsts[id] = wins;
}

static void number_wins(void *context, FileId id) {
  const Numbering *numbering = context;
  const Resolver *resolver = numbering->resolver;
  Resolution *resolution = numbering->resolution;
  LinkedFile *linked = &resolution->files[id];
  const InputFile *file = linked->file;
  SymbolId next = numbering->firsts[id];
  u32 common_count = 0;
  for (u32 i = 0; i < file->global_count; i++) {
    if (!linked->symbols[i])
      continue;
    NameId name = resolver->names[id][i];
    ResolvedSymbol resolved = {.file = id,
                               .global = i,
                               .name = name,
                               .flags = resolver->flags[name],
                               .rank = winning_rank(resolver, name),
                               .has_version = file->ranks[i] & HAS_VERSION};
    common_count += is_common_winner(&resolved);
    resolution->resolved[next] = resolved;
    resolution->symbols[name] = next++;
  }
  linked->common_count = common_count;
}

static void look_up_symbols(void *context, FileId id) {
  const Numbering *numbering = context;
  LinkedFile *linked = &numbering->resolution->files[id];
  const NameId *names = numbering->resolver->names[id];
  for (u32 i = 0, count = linked->file->global_count; i < count; i++)
    linked->symbols[i] = numbering->resolution->symbols[names[i]];
}

const IdList *number_symbols(Resolver *resolver) {
  Resolution *resolution = resolver->resolution;
  Numbering numbering = {.resolver = resolver,
                         .resolution = resolution,
                         .firsts = NEW_ARRAY(u64, resolution->file_count),
                         .losers = NEW_ARRAY(IdList, resolution->file_count)};
  parallel_for(resolution->file_count, count_wins, &numbering);
  resolution->symbol_limit = prefix_sum(numbering.firsts, resolution->file_count, 1);
  resolution->resolved = NEW_SHARED_ARRAY(ResolvedSymbol, resolution->symbol_limit);
  resolution->symbols = NEW_ARRAY(SymbolId, resolution->name_limit);
  parallel_for(resolution->file_count, number_wins, &numbering);
  // This goes backwards, because the meaning of one alias may itself have become an alias later.
  for (u32 i = resolver->aliases.count; i--;) {
    Alias alias = resolver->aliases.items[i];
    resolution->symbols[alias.name] = resolution->symbols[alias.meaning];
  }
  parallel_for(resolution->file_count, look_up_symbols, &numbering);
  return numbering.losers;
}
