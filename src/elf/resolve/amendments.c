// The rules of GNU ld that depend on more than rank. All are rare, and cost nothing otherwise.
#include "elf/resolve/auction.h"

static void rename_global(Auction *auction, Claimant symbol, NameId name) {
  const NamedFile *named = auction->resolution->units[symbol.unit].named;
  NameId **names = &auction->names[symbol.unit];
  if (*names == named->names)
    *names = memcpy(NEW_ARRAY(NameId, named->count), named->names, named->count * sizeof(NameId));
  (*names)[symbol.index] = name;
}

static void make_alias(Auction *auction, Alias alias) {
  auction->traits[alias.meaning] |= auction->traits[alias.name];
  auction->bids[alias.name] = 0;
  PUSH(&auction->aliases, alias);
}

static NameId base_of(const Auction *auction, NameId name, Text *version) {
  VersionedName parts = split_version(interned_text(auction->resolution->interner, name));
  *version = parts.version;
  return parts.version.data ? find_interned(auction->resolution->interner, parts.base) : 0;
}

static void absorb_plain_name(Auction *auction, Claimant versioned) {
  const NamedFile *named = auction->resolution->units[versioned.unit].named;
  const ElfSymbol *symbol = global_at(named, versioned.index);
  NameId name = named->names[versioned.index], base = base_of(auction, name, &(Text){0});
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

// Something else has taken the plain name, so the library's symbol is free to go by `wanted`.
static void bind_to_library(Auction *auction, NameId wanted, NameId base, Text version) {
  const Resolution *resolution = auction->resolution;
  for (UnitId id = 0; id < resolution->unit_count; id++) {
    const NamedFile *named = resolution->units[id].named;
    for (u32 i = 0; resolution->units[id].needed_name && i < named->count; i++)
      if (named->names[i] == base && has_default_version(named, i, version)) {
        rename_global(auction, (Claimant){id, i}, wanted);
        auction->bids[wanted] =
            make_bid(ROLE_SHARED_DEFINITION, STANDING_ORDINARY, (Claimant){id, i}, false);
        return;
      }
  }
}

// A reference to `f@V` is met by `f@@V`, although that goes by the name `f`.
static void bind_default_version(Auction *auction, NameId wanted) {
  Text version;
  NameId base = base_of(auction, wanted, &version);
  if (!auction->bids[base] || !auction->bids[wanted] ||
      role_in(auction->bids[wanted]) >= ROLE_SHARED_DEFINITION)
    return;
  Claimant holder = claimant_in(auction->bids[base]);
  if (role_in(auction->bids[base]) >= ROLE_SHARED_DEFINITION &&
      has_default_version(auction->resolution->units[holder.unit].named, holder.index, version))
    make_alias(auction, (Alias){wanted, base});
  else
    bind_to_library(auction, wanted, base, version);
}

void bind_across_versions(Auction *auction) {
  for (UnitId id = 0; id < auction->resolution->unit_count; id++) {
    const NamedFile *named = auction->resolution->units[id].named;
    for (u32 i = 0; named->has_versions && i < named->count; i++)
      if (named->roles[i] & ROLE_HAS_VERSION && role_at(named, i) <= ROLE_HIDDEN_REFERENCE)
        bind_default_version(auction, named->names[i]);
  }
  // Other files' references to an absorbed name follow it, unless it has a definition of its own.
  EACH(alias, auction->absorbed)
    if (role_in(auction->bids[alias->name]) <= ROLE_SHARED_DEFINITION)
      make_alias(auction, *alias);
}

// `int optind;` in old C code declares the C library's variable, whose initial value is 1. If the
// library's has no initial value the common symbol stays, but must be large enough for both.
static void meet_library_variable(Auction *auction, Claimant variable) {
  const Resolution *resolution = auction->resolution;
  const NamedFile *named = resolution->units[variable.unit].named;
  const ElfSymbol *symbol = global_at(named, variable.index);
  NameId name = auction->names[variable.unit][variable.index];
  if (initialises_variable(named, variable.index)) {
    auction->bids[name] = make_bid(ROLE_SHARED_DEFINITION, STANDING_ORDINARY, variable, false);
    auction->traits[name] |= WANTED_STRONGLY;
  } else if (type_of(symbol) == STT_OBJECT && !(symbol->size >> 47)) {
    resolution->common_sizes[name] = greater(resolution->common_sizes[name], symbol->size);
    resolution->common_aligns[name] =
        greater(resolution->common_aligns[name], shared_alignment_of(named->file, symbol));
  }
}

void match_commons_with_libraries(Auction *auction) {
  const Resolution *resolution = auction->resolution;
  for (UnitId id = 0; resolution->common_sizes && id < resolution->unit_count; id++) {
    const NamedFile *named = resolution->units[id].named;
    for (u32 i = 0; resolution->units[id].needed_name && i < named->count; i++) {
      NameId name = auction->names[id][i];
      Role winner = role_in(auction->bids[name]);
      if ((winner == ROLE_COMMON || winner == ROLE_LARGEST_COMMON) &&
          role_at(named, i) == ROLE_SHARED_DEFINITION &&
          !(auction->traits[name] & (DECLARED_HIDDEN | DECLARED_PROTECTED)))
        meet_library_variable(auction, (Claimant){id, i});
    }
  }
}
