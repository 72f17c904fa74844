// Three passes over the units: to count what each has won, to number that, and to look up the rest.
#include "elf/resolve/numbering.h"

#include "base/parallel.h"
#include "elf/resolve/duplicates.h"

typedef struct {
  const Auction *auction;
  u64 *firsts; // by unit: how many names it won, then the number of the first
} Numbering;

static bool has_won(const Auction *auction, UnitId id, u32 global) {
  u64 best = auction->bids[auction->names[id][global]];
  Claimant winner = claimant_in(best);
  return best && winner.unit == id && winner.index == global;
}

// Leaves in `symbols` a mark on each global that won.
static void count_wins(void *job, UnitId id) {
  const Numbering *numbering = job;
  Unit *unit = &numbering->auction->resolution->units[id];
  unit->symbols = NEW_ARRAY(SymbolId, unit->named->count);
  u32 wins = 0;
  for (u32 i = 0; i < unit->named->count; i++) {
    bool won = has_won(numbering->auction, id, i);
    unit->symbols[i] = won;
    wins += won;
    if (!won && role_at(unit->named, i) == ROLE_DEFINITION)
      check_for_duplicate(numbering->auction, (Claimant){id, i});
  }
  numbering->firsts[id] = wins;
}

static void number_wins(void *job, UnitId id) {
  const Numbering *numbering = job;
  const Auction *auction = numbering->auction;
  Resolution *resolution = auction->resolution;
  Unit *unit = &resolution->units[id];
  SymbolId next = numbering->firsts[id];
  for (u32 i = 0; i < unit->named->count; i++) {
    if (!unit->symbols[i])
      continue;
    NameId name = auction->names[id][i];
    Binding binding = {id,
                       i,
                       name,
                       auction->traits[name],
                       role_in(auction->bids[name]),
                       unit->named->roles[i] & ROLE_HAS_VERSION};
    unit->common_count += is_bound_to_common(&binding);
    resolution->bindings[next] = binding;
    resolution->symbols[name] = next++;
  }
}

static void translate_names(void *job, UnitId id) {
  const Auction *auction = job;
  const Unit *unit = &auction->resolution->units[id];
  for (u32 i = 0; i < unit->named->count; i++)
    unit->symbols[i] = auction->resolution->symbols[auction->names[id][i]];
}

void number_symbols(Auction *auction) {
  Resolution *resolution = auction->resolution;
  Numbering numbering = {auction, NEW_ARRAY(u64, resolution->unit_count)};
  parallel_for(resolution->unit_count, count_wins, &numbering);
  report_duplicates(auction);
  resolution->symbol_limit = prefix_sum(numbering.firsts, resolution->unit_count, 1);
  resolution->bindings = NEW_SHARED_ARRAY(Binding, resolution->symbol_limit);
  resolution->symbols = NEW_ARRAY(SymbolId, resolution->name_limit);
  parallel_for(resolution->unit_count, number_wins, &numbering);
  // Backwards, since a name that one alias means may itself have become an alias later.
  for (u32 i = auction->aliases.count; i--;)
    resolution->symbols[auction->aliases.items[i].name] =
        resolution->symbols[auction->aliases.items[i].meaning];
  parallel_for(resolution->unit_count, translate_names, auction);
}
