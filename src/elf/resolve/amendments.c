// The rules of GNU ld that depend on more than rank. They concern versions and common symbols.
#include "elf/resolve/auction.h"
#include "elf/resolve/commons.h"

static void rename_global(Auction *auction, Claimant symbol, NameId name) {
  const NamedFile *named = auction->resolution->units[symbol.unit].named;
  NameId **names = &auction->names[symbol.unit];
  if (*names == named->names)
    *names = memcpy(NEW_ARRAY(NameId, named->count), named->names, named->count * sizeof(NameId));
  (*names)[symbol.index] = name;
}

// The meaning inherits those of the name's traits that are in `mask`.
static void make_alias(Auction *auction, Alias alias, u16 mask) {
  auction->traits[alias.meaning] |= auction->traits[alias.name] & mask;
  auction->bids[alias.name] = 0;
  PUSH(&auction->aliases, alias);
}

static const ElfSymbol *winning_entry(const Auction *auction, NameId name) {
  Claimant winner = claimant_in(auction->bids[name]);
  return global_at(auction->resolution->units[winner.unit].named, winner.index);
}

static void absorb_plain_name(Auction *auction, Claimant versioned) {
  const NamedFile *named = auction->resolution->units[versioned.unit].named;
  const ElfSymbol *symbol = global_at(named, versioned.index);
  NameId name = named->names[versioned.index],
         base = plain_name_of(auction->resolution->interner, name);
  for (u32 i = 0; base && i < named->count; i++)
    if (named->names[i] == base && !(named->roles[i] & ROLE_HAS_VERSION) &&
        global_at(named, i)->section == symbol->section &&
        global_at(named, i)->value == symbol->value) {
      rename_global(auction, (Claimant){versioned.unit, i}, name);
      PUSH(&auction->absorbed, (Alias){base, name});
    }
}

// After `.symver f, f@V` an object has both names for one function, and means only the second.
void absorb_plain_names(Auction *auction) {
  for (UnitId id = 0; id < auction->resolution->unit_count; id++) {
    const NamedFile *named = auction->resolution->units[id].named;
    for (u32 i = 0; named->has_versions && named->file->kind == FILE_OBJECT && i < named->count;
         i++)
      if (named->roles[i] & ROLE_HAS_VERSION && role_at(named, i) >= ROLE_WEAK_DEFINITION)
        absorb_plain_name(auction, (Claimant){id, i});
  }
}

// The number of a default version's other name, or 0 if it has none that a file mentions.
static NameId other_name(const Auction *auction, Claimant symbol) {
  const Resolution *resolution = auction->resolution;
  Text name = name_with_default_version(resolution->units[symbol.unit].named, symbol.index);
  NameId number = name.data ? find_interned(resolution->interner, name) : 0;
  return auction->bids[number] ? number : 0;
}

// `f@V` and `f@@V` are one symbol, so the stronger definition stands for both. Two strong ones are
// duplicates, which shows once they have one name.
static void join_definitions(Auction *auction, NameId old, NameId base) {
  if (role_in(auction->bids[old]) > role_in(auction->bids[base])) {
    make_alias(auction, (Alias){base, old}, UINT16_MAX);
    auction->traits[old] |= HAS_DEFAULT_VERSION;
    return;
  }
  rename_global(auction, claimant_in(auction->bids[old]), base);
  make_alias(auction, (Alias){old, base}, UINT16_MAX);
}

// `f@V` is met by the `f@@V` that holds the name `f`, unless an object defines the one and a
// library the other, or libraries define both. Returns whether it is.
static bool bind_to_holder(Auction *auction, NameId wanted, NameId base) {
  Role own = role_in(auction->bids[wanted]), holder = role_in(auction->bids[base]);
  if (holder < ROLE_SHARED_DEFINITION ||
      (holder == ROLE_SHARED_DEFINITION && own >= ROLE_SHARED_DEFINITION) ||
      other_name(auction, claimant_in(auction->bids[base])) != wanted)
    return false;
  if (own > ROLE_SHARED_DEFINITION)
    join_definitions(auction, wanted, base);
  else
    make_alias(auction, (Alias){wanted, base}, UINT16_MAX);
  return true;
}

// Something else has taken the plain name, so the library's symbol is free to go by its other one.
static void bind_to_library(Auction *auction, Claimant symbol) {
  NameId name = other_name(auction, symbol);
  if (!name)
    return;
  const NamedFile *library = auction->resolution->units[symbol.unit].named;
  u16 replaceable = replacing_traits(global_at(library, symbol.index));
  auction->traits[name] |= DEFINED_BY_SHARED | replaceable;
  NameId base = library->names[symbol.index];
  if (auction->bids[base] && replaceable & replacing_traits(winning_entry(auction, base)))
    auction->traits[base] |= auction->traits[name] & WANTED_BY_SHARED;
  if (!is_reference(role_in(auction->bids[name])) ||
      auction->resolution->units[symbol.unit].is_indirect)
    return;
  rename_global(auction, symbol, name);
  auction->bids[name] = make_bid(ROLE_SHARED_DEFINITION, STANDING_ORDINARY, symbol, false);
}

void bind_across_versions(Auction *auction) {
  const Resolution *resolution = auction->resolution;
  bool *is_sought = NEW_ARRAY(bool, resolution->name_limit);
  for (UnitId id = 0; id < resolution->unit_count; id++) {
    const NamedFile *named = resolution->units[id].named;
    for (u32 i = 0; named->has_versions && i < named->count; i++) {
      NameId name = named->names[i];
      if (!(named->roles[i] & ROLE_HAS_VERSION) || !auction->bids[name])
        continue;
      NameId base = plain_name_of(resolution->interner, name);
      if (auction->bids[base] && !bind_to_holder(auction, name, base))
        is_sought[base] = true;
    }
  }
  for (UnitId id = 0; id < resolution->unit_count; id++) {
    const NamedFile *named = resolution->units[id].named;
    for (u32 i = 0; named->file->shared && i < named->count; i++)
      if (is_sought[named->names[i]])
        bind_to_library(auction, (Claimant){id, i});
  }
  // Other objects' references to an absorbed name follow it, unless it has a definition of its own.
  // A library that uses the plain name does not mean the old version.
  EACH(alias, auction->absorbed)
    if (auction->bids[alias->meaning] &&
        role_in(auction->bids[alias->name]) <= ROLE_SHARED_DEFINITION)
      make_alias(auction, *alias, ~(WANTED_BY_SHARED | REPLACEABLE));
}

// A common symbol that stays serves as a library's variable too, and must be large enough for both.
static void make_room_for(const Resolution *resolution, NameId name, const NamedFile *library,
                          u32 global) {
  const ElfSymbol *symbol = global_at(library, global);
  if (type_of(symbol) != STT_OBJECT || symbol->size >> 47)
    return;
  resolution->common_sizes[name] = greater(resolution->common_sizes[name], symbol->size);
  resolution->common_aligns[name] =
      greater(resolution->common_aligns[name], shared_alignment_of(library->file, symbol));
}

typedef struct {
  Hold hold;
  Claimant holder;
} Tenure;

static void pass_common_names(const Auction *auction, UnitId id, Tenure *tenures) {
  const Unit *unit = &auction->resolution->units[id];
  const NamedFile *named = unit->named;
  for (u32 i = 0; i < named->count; i++) {
    NameId name = auction->names[id][i];
    Role winner = role_in(auction->bids[name]);
    if ((winner != ROLE_COMMON && winner != ROLE_LARGEST_COMMON) ||
        auction->traits[name] & (DECLARED_HIDDEN | DECLARED_PROTECTED))
      continue;
    if (role_at(named, i) == ROLE_SHARED_DEFINITION)
      make_room_for(auction->resolution, name, named, i);
    if (unit->is_indirect || settled_role(auction->resolution, unit, i) == ROLE_REFERENCE)
      continue;
    Hold hold = next_hold(tenures[name].hold, named, i);
    if (hold != tenures[name].hold)
      tenures[name] = (Tenure){hold, {id, i}};
  }
}

// `int optind;` in old C code declares the C library's variable, whose initial value is 1.
void match_commons_with_libraries(Auction *auction) {
  const Resolution *resolution = auction->resolution;
  if (!resolution->common_sizes || !resolution->has_shared)
    return;
  Tenure *tenures = NEW_ARRAY(Tenure, resolution->name_limit);
  for (UnitId id = 0; id < resolution->unit_count; id++)
    if (!is_spent(auction, &resolution->units[id]))
      pass_common_names(auction, id, tenures);
  for (NameId name = 0; name < resolution->name_limit; name++) {
    Tenure tenure = tenures[name];
    if (tenure.hold != HELD_BY_LIBRARY_DATA && tenure.hold != HELD_WEAKLY)
      continue;
    Role role = role_at(resolution->units[tenure.holder.unit].named, tenure.holder.index);
    auction->bids[name] = make_bid(role, STANDING_ORDINARY, tenure.holder, false);
    auction->traits[name] |= WANTED_STRONGLY;
  }
}
