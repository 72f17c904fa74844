// Translating the inputs' name indexes, which name_entries.h explains: first their units, then
// their abbreviations, and then their entries.
#include "elf/debug/name_entries.h"

#include <stdlib.h>

// Units

const char *merge_units(MergedLists *lists, InputIndex *input, u64 debug_info_size) {
  for (UnitKind kind = 0; kind < UNIT_KIND_COUNT; kind++) {
    IndexTable table = input->index.units[kind];
    u32 *numbers = input->unit_numbers[kind] = NEW_ARRAY(u32, table.count);
    u64 *units = NEW_ARRAY(u64, table.count), tombstone = UINT64_MAX >> (64 - 8 * table.item_size);
    bool is_foreign = kind == UNIT_FOREIGN_TYPE;
    for (u32 i = 0; i < table.count; i++) {
      units[i] = table_item(table, i);
      numbers[i] = DROPPED_UNIT;
      if (!is_foreign && units[i] == tombstone)
        continue;
      if (!is_foreign && units[i] >= debug_info_size)
        return "a unit lies outside .debug_info";
      u32 *number = map_slot(&lists->unit_numbers[kind], (Text){(char *)&units[i], sizeof *units});
      if (*number && !is_foreign)
        continue;
      if (!*number) {
        PUSH(&lists->units[kind], units[i]);
        *number = lists->units[kind].count;
      }
      numbers[i] = *number - 1;
    }
  }
  return NULL;
}

// Returns how many bytes an entry needs for a unit's number.
static u32 unit_number_size(const MergedLists *lists, u32 attribute) {
  u64 count = attribute == DW_IDX_compile_unit ? lists->units[UNIT_COMPILATION].count
                                               : (u64)lists->units[UNIT_LOCAL_TYPE].count +
                                                     lists->units[UNIT_FOREIGN_TYPE].count;
  return count <= UINT8_MAX ? 1 : count <= UINT16_MAX ? 2 : 4;
}

// Abbreviations

typedef enum { ATTRIBUTE_COPIED, ATTRIBUTE_UNIT, ATTRIBUTE_PARENT, ATTRIBUTE_DROPPED } Treatment;

// A parent that is a flag says that the parent has no entry. One that is a constant is not an
// offset in the pool, but a position in the table of names, and debuggers can do without it.
static Treatment treatment_of(IndexAttribute attribute) {
  if (attribute.name == DW_IDX_compile_unit || attribute.name == DW_IDX_type_unit)
    return ATTRIBUTE_UNIT;
  if (attribute.name != DW_IDX_parent || attribute.form == DW_FORM_flag_present)
    return ATTRIBUTE_COPIED;
  bool is_reference = attribute.form >= DW_FORM_ref1 && attribute.form <= DW_FORM_ref_udata;
  return is_reference ? ATTRIBUTE_PARENT : ATTRIBUTE_DROPPED;
}

// Counts bytes, and also writes them unless `data` is NULL.
typedef struct {
  u8 *data;
  u64 size;
} ByteWriter;

static ALWAYS_INLINE void put_bytes(ByteWriter *out, const void *bytes, u64 size) {
  if (out->data && size)
    memcpy(out->data + out->size, bytes, size);
  out->size += size;
}

static ALWAYS_INLINE void put_unsigned(ByteWriter *out, u64 value) {
  for (; value >= 0x80; value >>= 7)
    put_bytes(out, &(u8){value | 0x80}, 1);
  put_bytes(out, &(u8){value}, 1);
}

static void put_attribute(ByteWriter *out, const MergedLists *lists, IndexAttribute attribute) {
  static const u8 constant_forms[] = {
      [1] = DW_FORM_data1, [2] = DW_FORM_data2, [4] = DW_FORM_data4};
  Treatment treatment = treatment_of(attribute);
  if (treatment == ATTRIBUTE_DROPPED)
    return;
  put_unsigned(out, attribute.name);
  if (treatment == ATTRIBUTE_UNIT)
    put_unsigned(out, constant_forms[unit_number_size(lists, attribute.name)]);
  else
    put_unsigned(out, treatment == ATTRIBUTE_PARENT ? DW_FORM_ref4 : attribute.form);
}

static bool has_attribute(const IndexAbbreviation *abbreviation, u32 name) {
  for (u32 i = 0; i < abbreviation->count; i++)
    if (abbreviation->attributes[i].name == name)
      return true;
  return false;
}

static bool implies_compilation_unit(const NameIndex *index,
                                     const IndexAbbreviation *abbreviation) {
  if (has_attribute(abbreviation, DW_IDX_compile_unit))
    return false;
  return !has_attribute(abbreviation, DW_IDX_type_unit) ||
         (index->units[UNIT_FOREIGN_TYPE].count && index->units[UNIT_COMPILATION].count == 1);
}

// Returns the code of an abbreviation, which is added to the table if it is new.
static u32 code_for(MergedLists *lists, Text encoded) {
  u32 code = map_get(&lists->codes, encoded);
  if (code)
    return code;
  code = lists->codes.count + 1;
  *map_slot(&lists->codes,
            (Text){enlarge(encoded.data, encoded.size, encoded.size), encoded.size}) = code;
  u8 bytes[sizeof code + 1];
  ByteWriter out = {.data = bytes};
  put_unsigned(&out, code);
  append(&lists->abbreviations, bytes, out.size);
  append(&lists->abbreviations, encoded.data, encoded.size);
  return code;
}

void merge_abbreviations(MergedLists *lists, InputIndex *input) {
  enum { LONGEST_LEB128 = 10, LONGEST_PAIR = 4 };
  NewAbbreviation *next = input->abbreviations =
      NEW_ARRAY(NewAbbreviation, input->index.abbreviations.count);
  EACH(abbreviation, input->index.abbreviations) {
    u8 bytes[LONGEST_LEB128 + LONGEST_PAIR * (MOST_INDEX_ATTRIBUTES + 2)];
    ByteWriter out = {.data = bytes};
    bool adds_unit = implies_compilation_unit(&input->index, abbreviation);
    put_unsigned(&out, abbreviation->tag);
    for (u32 i = 0; i < abbreviation->count; i++)
      put_attribute(&out, lists, abbreviation->attributes[i]);
    if (adds_unit)
      put_attribute(&out, lists, (IndexAttribute){.name = DW_IDX_compile_unit});
    put_bytes(&out, "\0", 2);
    *next++ = (NewAbbreviation){code_for(lists, (Text){(char *)bytes, out.size}), adds_unit};
  }
}

// Entries

// One thread's work on one input. The same code runs twice, to measure and then to write.
typedef struct {
  const MergedLists *lists;
  const InputIndex *input;
  Reader entries;
  u64 bytes_read;
  ByteWriter out;
  const char *problem;

  // Writing fills in these two. In both, a key is the offset of an entry in the input's pool.
  KeyedList moves;   // The value is the entry's offset in the output's pool.
  KeyedList parents; // The value is the offset there of a DW_IDX_parent that refers to the entry.
} EntryTranslator;

// Returns the number that the output has for a unit, or DROPPED_UNIT.
static u32 translate_unit(EntryTranslator *translator, u32 attribute, u64 unit) {
  const InputIndex *input = translator->input;
  u32 local_count = input->index.units[UNIT_LOCAL_TYPE].count;
  UnitKind kind = attribute == DW_IDX_compile_unit ? UNIT_COMPILATION
                  : unit < local_count             ? UNIT_LOCAL_TYPE
                                                   : UNIT_FOREIGN_TYPE;
  bool is_foreign = kind == UNIT_FOREIGN_TYPE;
  unit -= is_foreign ? local_count : 0;
  if (unit < input->index.units[kind].count)
    return input->unit_numbers[kind][unit] +
           (is_foreign ? translator->lists->units[UNIT_LOCAL_TYPE].count : 0);
  translator->problem = "an entry belongs to a unit that the index does not list";
  return DROPPED_UNIT;
}

typedef struct {
  const IndexAbbreviation *abbreviation;
  NewAbbreviation translated;
  Bytes values[MOST_INDEX_ATTRIBUTES];
  u32 value_count;
  u32 units[DW_IDX_type_unit + 1]; // By attribute: the unit's number in the output.
} Entry;

// Reads the attributes of an entry. Returns whether the output has its unit.
static bool read_entry(EntryTranslator *translator, Entry *entry) {
  const NameIndex *index = &translator->input->index;
  entry->translated =
      translator->input->abbreviations[entry->abbreviation - index->abbreviations.items];
  entry->units[DW_IDX_compile_unit] = entry->units[DW_IDX_type_unit] = 0;
  entry->value_count = entry->abbreviation->count;
  for (u32 i = 0; i < entry->value_count; i++) {
    IndexAttribute attribute = entry->abbreviation->attributes[i];
    entry->values[i] = read_attribute(&translator->entries, attribute);
    if (treatment_of(attribute) == ATTRIBUTE_UNIT)
      entry->units[attribute.name] =
          translate_unit(translator, attribute.name, attribute_number(entry->values[i], attribute));
  }
  if (entry->translated.adds_unit && index->units[UNIT_COMPILATION].count != 1)
    translator->problem = "an entry does not say which unit it belongs to";
  else if (entry->translated.adds_unit)
    entry->units[DW_IDX_compile_unit] = translator->input->unit_numbers[UNIT_COMPILATION][0];
  return entry->units[DW_IDX_compile_unit] != DROPPED_UNIT &&
         entry->units[DW_IDX_type_unit] != DROPPED_UNIT;
}

static void put_unit(EntryTranslator *translator, const Entry *entry, u32 attribute) {
  put_bytes(&translator->out, &entry->units[attribute],
            unit_number_size(translator->lists, attribute));
}

static void put_entry(EntryTranslator *translator, const Entry *entry, u32 input_offset) {
  ByteWriter *out = &translator->out;
  if (out->data)
    PUSH(&translator->moves, keyed(input_offset, out->size));
  put_unsigned(out, entry->translated.code);
  for (u32 i = 0; i < entry->value_count; i++) {
    IndexAttribute attribute = entry->abbreviation->attributes[i];
    Treatment treatment = treatment_of(attribute);
    if (treatment == ATTRIBUTE_COPIED) {
      put_bytes(out, entry->values[i].data, entry->values[i].size);
    } else if (treatment == ATTRIBUTE_UNIT) {
      put_unit(translator, entry, attribute.name);
    } else if (treatment == ATTRIBUTE_PARENT) {
      if (out->data)
        PUSH(&translator->parents,
             keyed(min(attribute_number(entry->values[i], attribute), UINT32_MAX), out->size));
      out->size += sizeof(u32);
    }
  }
  if (entry->translated.adds_unit)
    put_unit(translator, entry, DW_IDX_compile_unit);
}

static void translate_series(EntryTranslator *translator, u32 name) {
  const NameIndex *index = &translator->input->index;
  Reader *entries = &translator->entries;
  *entries = (Reader){.rest = index->entry_pool};
  read_part(entries, table_item(index->entry_offsets, name));
  const u8 *start = entries->rest.data;
  for (Entry entry; !translator->problem;) {
    u32 offset = entries->rest.data - index->entry_pool.data;
    u64 code = read_unsigned(entries);
    if (!code)
      break;
    entry.abbreviation = find_abbreviation(index, code);
    if (!entry.abbreviation)
      translator->problem = format("an entry has the undefined abbreviation %lu", code);
    else if (read_entry(translator, &entry))
      put_entry(translator, &entry, offset);
  }
  translator->bytes_read += entries->rest.data - start;
  if (entries->failed)
    translator->problem = "a name's entries lie outside the entry pool";
  else if (translator->bytes_read > index->entry_pool.size)
    translator->problem = "the entries of two names overlap";
}

const char *measure_entries(const MergedLists *lists, const InputIndex *input, u32 *sizes) {
  EntryTranslator translator = {.lists = lists, .input = input};
  for (u32 name = 0; name < input->index.entry_offsets.count && !translator.problem; name++) {
    translator.out.size = 0;
    translate_series(&translator, name);
    sizes[name] = min(translator.out.size, UINT32_MAX);
  }
  return translator.problem;
}

// Compilers write the series in the order of the names, so `moves` is nearly always sorted already.
static const char *write_parents(KeyedList parents, KeyedList moves, u8 *pool) {
  for (u32 i = 1; i < moves.count; i++)
    if (moves.items[i - 1] > moves.items[i])
      qsort(moves.items, moves.count, sizeof(Keyed), compare_keyed);
  EACH(parent, parents) {
    u32 at = find_key(moves.items, moves.count, key_of(*parent));
    if (at == moves.count || key_of(moves.items[at]) != key_of(*parent))
      return "an entry's parent is not an entry";
    store32(pool + value_of(*parent), value_of(moves.items[at]));
  }
  return NULL;
}

const char *write_entries(const MergedLists *lists, const InputIndex *input, const u32 *offsets,
                          u8 *pool) {
  static _Thread_local KeyedList moves, parents; // Their memory serves all of a thread's inputs.
  moves.count = parents.count = 0;
  EntryTranslator translator = {lists, input, .out.data = pool, .moves = moves, .parents = parents};
  for (u32 name = 0; name < input->index.entry_offsets.count; name++) {
    translator.out.size = offsets[name];
    translate_series(&translator, name);
  }
  moves = translator.moves;
  parents = translator.parents;
  return write_parents(parents, moves, pool);
}
