// Both the choice of files and the auction go by these rules.
#include "elf/resolve/commons.h"

bool initialises_variable(const NamedFile *named, u32 global) {
  const InputFile *file = named->file;
  const ElfSymbol *symbol = global_at(named, global);
  if (role_at(named, global) != ROLE_SHARED_DEFINITION)
    return role_at(named, global) == ROLE_DEFINITION && !is_function(symbol);
  return type_of(symbol) == STT_OBJECT && binding_of(symbol) == STB_GLOBAL &&
         symbol->section < file->section_count &&
         file->sections[symbol->section].type != SHT_NOBITS;
}

Hold next_hold(Hold hold, const NamedFile *named, u32 global) {
  if (hold == HELD_AS_HIDDEN_COMMON)
    return hold;
  switch (role_at(named, global)) {
  case ROLE_WEAK_DEFINITION:
    return hold == HELD_AS_COMMON ? hold : HELD_WEAKLY;
  case ROLE_COMMON:
    if (visibility_of(global_at(named, global)) != STV_DEFAULT)
      return HELD_AS_HIDDEN_COMMON;
    return hold == HELD_BY_LIBRARY_DATA ? hold : HELD_AS_COMMON;
  case ROLE_SHARED_DEFINITION:
    if ((hold == HELD_BY_NONE || hold == HELD_AS_COMMON) && initialises_variable(named, global))
      return HELD_BY_LIBRARY_DATA;
    return hold == HELD_BY_NONE ? HELD_BY_LIBRARY : hold;
  default:
    return hold;
  }
}
