// An assignment may use a symbol that a later one defines, so they are read until nothing changes.
#include "elf/gather/assigned.h"

#include "elf/resolve/internal.h"
#include "elf/resolve/wraps.h"

enum { MOST_PASSES = 100 };

typedef struct {
  const Resolution *resolution;
  const Options *options;
  Nature *natures;
} Study;

SymbolId find_mentioned(const Resolution *resolution, const Options *options, const char *name) {
  return find_symbol(resolution, text_of(wrapped_name(&options->wrapped, name)));
}

static u32 slot_of_symbol(const Resolution *resolution, SymbolId id) {
  const Binding *binding = &resolution->bindings[id];
  if (binding->unit != INTERNAL_UNIT || !is_defined_here(binding))
    return UINT32_MAX;
  Place place = unpack_place(entry_of(resolution, id)->value);
  return place.kind == PLACE_ASSIGNED ? place.number : UINT32_MAX;
}

u32 slot_of(const Assignment *assignment, const Resolution *resolution) {
  SymbolId id = find_symbol(resolution, name_key(assignment->symbol));
  u32 slot = slot_of_symbol(resolution, id);
  if (assignment->provide && (slot != assignment->number || !is_wanted(&resolution->bindings[id])))
    return UINT32_MAX;
  return slot;
}

static Nature nature_of(const Study *study, const char *name) {
  SymbolId id = find_mentioned(study->resolution, study->options, name);
  u32 slot = slot_of_symbol(study->resolution, id);
  if (slot != UINT32_MAX)
    return study->natures[slot];
  const Binding *binding = &study->resolution->bindings[id];
  if (!is_defined_here(binding) || binding->unit == INTERNAL_UNIT)
    return (Nature){0};
  const ElfSymbol *entry = entry_of(study->resolution, id);
  return (Nature){entry->section == SHN_ABS, type_of(entry), entry->size};
}

static bool names_address(const void *study, const char *name) {
  return !nature_of(study, name).is_number;
}

// Inside an output section, a number is an offset into it.
static Nature study_assignment(const Study *study, const Assignment *assignment) {
  const Expression *value = assignment->value;
  Nature nature = value->operation == OP_SYMBOL ? nature_of(study, value->name) : (Nature){0};
  nature.is_number = (!assignment->is_in_output || value->operation == OP_ABSOLUTE) &&
                     !is_address(value, names_address, study);
  return nature;
}

const Nature *find_natures(const Script *script, const Resolution *resolution,
                           const Options *options) {
  u64 size = script->symbols.count * sizeof(Nature);
  Study study = {resolution, options, allocate(size)};
  Nature *before = allocate(size);
  for (u32 pass = 0, changes = 1; changes && pass < MOST_PASSES; pass++) {
    memcpy(before, study.natures, size);
    EACH(assignment, script->symbols) {
      u32 slot = slot_of(*assignment, resolution);
      if (slot != UINT32_MAX)
        study.natures[slot] = study_assignment(&study, *assignment);
    }
    changes = 0;
    for (u32 i = 0; i < script->symbols.count; i++)
      changes += before[i].is_number != study.natures[i].is_number ||
                 before[i].type != study.natures[i].type;
  }
  return study.natures;
}
