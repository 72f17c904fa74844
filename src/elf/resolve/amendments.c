// Two of GNU ld's rules that depend on more than rank. Both are rare, and cost nothing otherwise.
#include "elf/resolve/auction.h"

static void redirect(Auction *auction, Claimant symbol, NameId name) {
  const NamedFile *named = auction->resolution->units[symbol.unit].named;
  NameId **names = &auction->names[symbol.unit];
  if (*names == named->names)
    *names = memcpy(NEW_ARRAY(NameId, named->count), named->names, named->count * sizeof(NameId));
  (*names)[symbol.index] = name;
}

// Something else has taken the plain name, so the library's symbol is free to go by `wanted`.
static void bind_to_library(Auction *auction, NameId wanted, NameId base, Text version) {
  const Resolution *resolution = auction->resolution;
  for (UnitId id = 0; id < resolution->unit_count; id++) {
    const NamedFile *named = resolution->units[id].named;
    for (u32 i = 0; named->file->shared && i < named->count; i++)
      if (named->names[i] == base && has_default_version(named, i, version)) {
        redirect(auction, (Claimant){id, i}, wanted);
        auction->bids[wanted] =
            make_bid(ROLE_SHARED_DEFINITION, STANDING_ORDINARY, (Claimant){id, i}, false);
        return;
      }
  }
}

static void bind_default_version(Auction *auction, Claimant reference) {
  const Resolution *resolution = auction->resolution;
  NameId wanted = auction->names[reference.unit][reference.index];
  if (role_in(auction->bids[wanted]) >= ROLE_SHARED_DEFINITION)
    return;
  VersionedName name = split_version(interned_text(resolution->interner, wanted));
  NameId base = find_interned(resolution->interner, name.base);
  if (!name.version.data || !auction->bids[base])
    return;
  Claimant holder = claimant_in(auction->bids[base]);
  if (has_default_version(resolution->units[holder.unit].named, holder.index, name.version)) {
    redirect(auction, reference, base);
    auction->traits[base] |= auction->traits[wanted];
  } else {
    bind_to_library(auction, wanted, base, name.version);
  }
}

// A reference to `f@V` is met by `f@@V`, although that goes by the name `f`.
void bind_default_versions(Auction *auction) {
  for (UnitId id = 0; id < auction->resolution->unit_count; id++) {
    const NamedFile *named = auction->resolution->units[id].named;
    for (u32 i = 0; named->has_versioned_references && i < named->count; i++)
      if (named->roles[i] & ROLE_HAS_VERSION && role_at(named, i) <= ROLE_HIDDEN_REFERENCE)
        bind_default_version(auction, (Claimant){id, i});
  }
}

static bool is_initialised_variable(const NamedFile *named, u32 global) {
  const ElfSymbol *symbol = global_at(named, global);
  return role_at(named, global) == ROLE_SHARED_DEFINITION && type_of(symbol) == STT_OBJECT &&
         binding_of(symbol) == STB_GLOBAL && symbol->section < named->file->section_count &&
         named->file->sections[symbol->section].type != SHT_NOBITS;
}

// `int optind;` in old C code declares the C library's variable, whose initial value is 1.
void yield_commons_to_libraries(Auction *auction) {
  const Resolution *resolution = auction->resolution;
  for (UnitId id = 0; resolution->common_sizes && id < resolution->unit_count; id++) {
    const NamedFile *named = resolution->units[id].named;
    for (u32 i = 0; named->file->shared && i < named->count; i++) {
      NameId name = auction->names[id][i];
      Role role = role_in(auction->bids[name]);
      if ((role != ROLE_COMMON && role != ROLE_LARGEST_COMMON) ||
          auction->traits[name] & (DECLARED_HIDDEN | DECLARED_PROTECTED) ||
          !is_initialised_variable(named, i))
        continue;
      auction->bids[name] =
          make_bid(ROLE_SHARED_DEFINITION, STANDING_ORDINARY, (Claimant){id, i}, false);
      auction->traits[name] |= WANTED_STRONGLY;
    }
  }
}
