// Reading a name index, which name_index.h explains: first its abbreviations, and then its header.
#include "elf/debug/name_index.h"

#include "elf/debug/initial_length.h"

#include <stdlib.h>

enum { UNKNOWN_FORM = -1 };

// An index uses constants, references and flags.
static int size_of_form(u64 form) {
  switch (form) {
  case DW_FORM_flag_present:
    return 0;
  case DW_FORM_data1:
  case DW_FORM_ref1:
  case DW_FORM_flag:
    return 1;
  case DW_FORM_data2:
  case DW_FORM_ref2:
    return 2;
  case DW_FORM_data4:
  case DW_FORM_ref4:
    return 4;
  case DW_FORM_data8:
  case DW_FORM_ref8:
  case DW_FORM_ref_sig8:
    return 8;
  case DW_FORM_data16:
    return 16;
  case DW_FORM_udata:
  case DW_FORM_sdata:
  case DW_FORM_ref_udata:
    return LEB128_SIZED;
  default:
    return UNKNOWN_FORM;
  }
}

// Pairs of an attribute and a form follow the tag, up to a pair of zeros.
static const char *read_abbreviation(Reader *table, IndexAbbreviation *abbreviation) {
  abbreviation->tag = read_unsigned(table);
  for (;;) {
    u64 name = read_unsigned(table), form = read_unsigned(table);
    if (!name && !form)
      return NULL;
    if (!name || name > UINT16_MAX || size_of_form(form) == UNKNOWN_FORM)
      return format("an abbreviation has the unknown attribute %#lx of form %#lx", name, form);
    if (abbreviation->count == MOST_INDEX_ATTRIBUTES)
      return format("an abbreviation has more than %d attributes", MOST_INDEX_ATTRIBUTES);
    abbreviation->attributes[abbreviation->count++] =
        (IndexAttribute){name, form, size_of_form(form)};
  }
}

static const char *read_abbreviations(Reader table, NameIndex *index) {
  for (u64 code; (code = read_unsigned(&table));) {
    IndexAbbreviation abbreviation = {0};
    const char *problem = code > UINT32_MAX ? "an abbreviation's code is too large"
                                            : read_abbreviation(&table, &abbreviation);
    if (problem)
      return problem;
    PUSH(&index->codes, keyed(code, index->abbreviations.count));
    PUSH(&index->abbreviations, abbreviation);
  }
  if (index->codes.count)
    qsort(index->codes.items, index->codes.count, sizeof(Keyed), compare_keyed);
  return table.failed ? "the abbreviations are cut short" : NULL;
}

static IndexTable read_table(Reader *reader, u32 count, u32 item_size) {
  return (IndexTable){read_part(reader, (u64)count * item_size).data, count, item_size};
}

const char *read_name_index(Reader *section, NameIndex *index) {
  Reader reader = read_block(section, &index->offset_size);
  if (section->failed || reader.rest.size > UINT32_MAX)
    return "the name index is longer than its section, or than 4 GiB";
  u32 version = read_fixed(&reader, 2), unit_counts[UNIT_KIND_COUNT];
  if (version != NAME_INDEX_VERSION)
    return format("the name index has version %u, and only %d is known", version,
                  NAME_INDEX_VERSION);
  read_part(&reader, 2);
  for (UnitKind kind = 0; kind < UNIT_KIND_COUNT; kind++)
    unit_counts[kind] = read_fixed(&reader, 4);
  u32 bucket_count = read_fixed(&reader, 4), name_count = read_fixed(&reader, 4);
  u32 abbreviations_size = read_fixed(&reader, 4);
  index->augmentation = read_part(&reader, align_up(read_fixed(&reader, 4), 4));
  for (UnitKind kind = 0; kind < UNIT_KIND_COUNT; kind++)
    index->units[kind] =
        read_table(&reader, unit_counts[kind], kind == UNIT_FOREIGN_TYPE ? 8 : index->offset_size);
  read_table(&reader, bucket_count, 4);
  index->hashes = read_table(&reader, bucket_count ? name_count : 0, 4);
  index->string_offsets = read_table(&reader, name_count, index->offset_size);
  index->entry_offsets = read_table(&reader, name_count, index->offset_size);
  Reader abbreviations = {.rest = read_part(&reader, abbreviations_size)};
  index->entry_pool = reader.rest;
  return reader.failed ? "the name index is cut short" : read_abbreviations(abbreviations, index);
}
