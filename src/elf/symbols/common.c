// Common symbols: their sizes, and GNU ld's rules for them beside weak and shared definitions.
// Archive member extraction goes by the same rules as resolution does.
#include "elf/symbols/common.h"

#include "base/atomic.h"
#include "base/parallel.h"
#include "elf/symbols/resolve.h"

bool initialises_variable(const InputFile *input, u32 global) {
  const ElfFile *file = as_elf(input);
  const ElfSym *symbol = global_at(input, global);
  if (rank_of(input, global) != RANK_SHARED)
    return rank_of(input, global) == RANK_DEFINED && !is_function(symbol);
  return st_type(symbol) == STT_OBJECT && st_bind(symbol) == STB_GLOBAL &&
         symbol->st_shndx < file->section_count &&
         section_header(file, symbol->st_shndx).sh_type != SHT_NOBITS;
}

CommonState next_common_state(CommonState state, const InputFile *file, u32 global) {
  if (state == HELD_AS_HIDDEN_COMMON)
    return state;
  switch (rank_of(file, global)) {
  case RANK_WEAK:
    return state == HELD_AS_COMMON ? state : HELD_WEAKLY;
  case RANK_COMMON:
    if (st_visibility(global_at(file, global)) != STV_DEFAULT)
      return HELD_AS_HIDDEN_COMMON;
    return state == HELD_BY_LIBRARY_DATA ? state : HELD_AS_COMMON;
  case RANK_SHARED:
    if ((state == HELD_BY_NONE || state == HELD_AS_COMMON) && initialises_variable(file, global))
      return HELD_BY_LIBRARY_DATA;
    return state == HELD_BY_NONE ? HELD_BY_LIBRARY : state;
  default:
    return state;
  }
}

typedef struct {
  const Resolution *resolution;
  Commons commons;
} Measuring;

// A common symbol's st_value is its alignment.
static void measure_file(void *context, FileId id) {
  const Measuring *measuring = context;
  const InputFile *file = measuring->resolution->files[id].file;
  for (u32 i = 0; file->has_commons && i < file->global_count; i++)
    if (rank_of(file, i) == RANK_COMMON) {
      ATOMIC_MAX(&measuring->commons.sizes[file->names[i]], global_at(file, i)->st_size);
      ATOMIC_MAX(&measuring->commons.aligns[file->names[i]], global_at(file, i)->st_value);
    }
}

Commons measure_commons(const Resolution *resolution) {
  bool has_commons = false;
  EACH_FILE(linked, resolution)
    has_commons |= linked->file->has_commons;
  if (!has_commons)
    return (Commons){0};
  Measuring measuring = {
      resolution, {NEW_ARRAY(u64, resolution->name_limit), NEW_ARRAY(u64, resolution->name_limit)}};
  parallel_for(resolution->file_count, measure_file, &measuring);
  return measuring.commons;
}

// If a common symbol wins over a library's variable, the library will use it too. So it must be as
// large and as aligned as the library's.
static void make_room_for(Commons *commons, NameId name, const InputFile *library, u32 global) {
  const ElfSym *symbol = global_at(library, global);
  if (st_type(symbol) != STT_OBJECT || symbol->st_size >= INPUT_SIZE_LIMIT)
    return;
  commons->sizes[name] = max(commons->sizes[name], symbol->st_size);
  commons->aligns[name] = max(commons->aligns[name], shared_alignment_of(as_elf(library), symbol));
}

// The state of a name, and the symbol that last changed it.
typedef struct {
  CommonState state;
  SymbolRef symbol;
} Holder;

static void update_holders(const Resolver *resolver, Commons *commons, FileId id, Holder *holders) {
  const LinkedFile *linked = &resolver->resolution->files[id];
  const InputFile *file = linked->file;
  for (u32 i = 0; i < file->global_count; i++) {
    NameId name = resolver->names[id][i];
    SymbolRank winner = winning_rank(resolver, name);
    if ((winner != RANK_COMMON && winner != RANK_LARGEST_COMMON) ||
        resolver->flags[name] & (DECLARED_HIDDEN | DECLARED_PROTECTED))
      continue;
    if (rank_of(file, i) == RANK_SHARED)
      make_room_for(commons, name, file, i);
    if (linked->is_indirect ||
        effective_rank(resolver->resolution, (SymbolRef){id, i}) == RANK_UNDEFINED)
      continue;
    CommonState state = next_common_state(holders[name].state, file, i);
    if (state != holders[name].state)
      holders[name] = (Holder){state, {id, i}};
  }
}

void match_commons_with_libraries(Resolver *resolver, Commons *commons) {
  const Resolution *resolution = resolver->resolution;
  if (!commons->sizes || !resolution->has_shared)
    return;
  Holder *holders = NEW_ARRAY(Holder, resolution->name_limit);
  for (FileId id = 0; id < resolution->file_count; id++)
    if (!is_replaced_ir(resolver, &resolution->files[id]))
      update_holders(resolver, commons, id, holders);
  for (NameId name = 0; name < resolution->name_limit; name++) {
    Holder holder = holders[name];
    if (holder.state != HELD_BY_LIBRARY_DATA && holder.state != HELD_WEAKLY)
      continue;
    SymbolRank rank = rank_of(resolution->files[holder.symbol.file].file, holder.symbol.index);
    set_winner(resolver, name, holder.symbol, rank);
    resolver->flags[name] |= STRONGLY_REFERENCED;
  }
}
