// Fills in the GOT, the PLT, and the relocations by which the loader completes them.
#include "base/parallel.h"
#include "elf/write/parts.h"

static u64 value_of_word(const Addresses *addresses, const GotWord *word) {
  Symbol symbol = placed_by_id(addresses, word->symbol);
  switch ((WordValue)word->value) {
  case WORD_ONE:
    return 1;
  case WORD_ADDRESS:
    return visible_address(addresses, symbol, word->symbol);
  case WORD_RESOLVER:
    return symbol.value;
  case WORD_TLS_OFFSET:
    return symbol.value - addresses->tls_start;
  case WORD_BIASED_OFFSET:
    return symbol.value - addresses->tls_base;
  case WORD_DYNAMIC_SECTION:
    return addresses->liveness->linkage.dynamic ? table_address(addresses, TABLE_DYNAMIC) : 0;
  case WORD_TP_OFFSET:
    return symbol.value - addresses->thread_pointer;
  case WORD_NEGATED_TLS_OFFSET:
    return addresses->tls_start - symbol.value;
  case WORD_NEGATED_TP_OFFSET:
    return addresses->thread_pointer - symbol.value;
  case WORD_ZERO:
    break;
  }
  return 0;
}

static ElfReloc *reloc_of_word(const Image *image, const GotWord *word) {
  const Tables *tables = image->addresses->tables;
  if (word->list == RELOCS_IFUNC)
    return (ElfReloc *)table_data(image, TABLE_RELA_IPLT) + tables->got.counts.ifunc_calls +
           word->reloc_index;
  u32 first = word->list == RELOCS_BY_BASE ? tables->dynamic.relocs.got_by_base
                                           : tables->dynamic.relocs.got_other;
  return (ElfReloc *)table_data(image, TABLE_RELA_DYN) + first + word->reloc_index;
}

static void write_words(void *job, u32 begin, u32 end) {
  const Image *image = job;
  const Addresses *addresses = image->addresses;
  const ElfClass *class = image->target->class;
  u8 *got = table_data(image, TABLE_GOT);
  for (u32 i = begin; i < end; i++) {
    const GotWord *word = &addresses->tables->got.words[i];
    u64 value = value_of_word(addresses, word);
    bool is_stored = !word->reloc_type || word->list == RELOCS_BY_BASE || !class->has_addends;
    store_word(class, got + (u64)i * class->word, is_stored ? value : 0);
    u32 symbol = word->by_name ? addresses->tables->dynamic.symbols.indexes[word->symbol] : 0;
    if (word->reloc_type)
      *reloc_of_word(image, word) =
          (ElfReloc){got_word_address(addresses, i), word->reloc_type, symbol, (i64)value};
  }
}

static u64 plt_slot_offset(const Tables *tables, u32 entry) {
  return (tables->plt.reserved_slots + (u64)entry) * tables->class->word;
}

static void write_plt_range(void *job, u32 begin, u32 end) {
  const Image *image = job;
  const Addresses *addresses = image->addresses;
  const Tables *tables = addresses->tables;
  u32 imported = tables->got.counts.imported_calls,
      relocated = imported + tables->got.counts.ifunc_calls;
  for (u32 i = begin; i < lesser(end, relocated); i++) {
    SymbolId id = tables->got.plt_symbols[i];
    u64 slot = addresses->plt_slots + plt_slot_offset(tables, i);
    if (i < imported)
      ((ElfReloc *)table_data(image, TABLE_RELA_PLT))[i] = (ElfReloc){
          slot, image->target->dynamic.jump_slot, tables->dynamic.symbols.indexes[id], 0};
    else
      ((ElfReloc *)table_data(image, TABLE_RELA_IPLT))[i - imported] = (ElfReloc){
          slot, image->target->dynamic.irelative, 0, (i64)placed_by_id(addresses, id).value};
  }
  image->target->write_plt(
      &(PltImage){.shape = tables->plt,
                  .plt = table_data(image, TABLE_PLT),
                  .secondary = tables->plt.has_secondary ? table_data(image, TABLE_PLT_SEC) : NULL,
                  .slots = table_data(image, TABLE_GOT_PLT),
                  .plt_address = table_address(addresses, TABLE_PLT),
                  .secondary_address = table_address(addresses, TABLE_PLT_SEC),
                  .slots_address = addresses->plt_slots,
                  .begin = begin,
                  .end = end,
                  .word = tables->class->word});
  // A slot holds an absolute address, or a resolver's if its relocation has no room for that.
  for (u32 i = greater(begin, tables->class->has_addends ? relocated : imported); i < end; i++)
    store_word(tables->class, (u8 *)table_data(image, TABLE_GOT_PLT) + plt_slot_offset(tables, i),
               placed_by_id(addresses, tables->got.plt_symbols[i]).value);
}

static void write_copies(const Image *image) {
  const Addresses *addresses = image->addresses;
  const Tables *tables = addresses->tables;
  if (table_size(image, TABLE_COPIES_RELRO))
    memset(table_data(image, TABLE_COPIES_RELRO), 0, table_size(image, TABLE_COPIES_RELRO));
  for (u32 i = 0; i < tables->copies.all.count; i++) {
    SymbolId id = tables->copies.all.items[i].symbol;
    ((ElfReloc *)table_data(image, TABLE_RELA_DYN))[tables->dynamic.relocs.copies + i] =
        (ElfReloc){addresses->globals[id].value, image->target->dynamic.copy,
                   tables->dynamic.symbols.indexes[id], 0};
  }
}

void write_got(const Image *image) {
  const Addresses *addresses = image->addresses;
  const Tables *tables = addresses->tables;
  parallel_ranges(tables->got.counts.words, FINE_GRAIN, write_words, (void *)image);
  parallel_ranges(plt_count(&tables->got), FINE_GRAIN, write_plt_range, (void *)image);
  write_copies(image);
  if (!tables->plt.reserved_slots)
    return;
  u8 *reserved = memset(table_data(image, TABLE_GOT_PLT), 0, plt_slot_offset(tables, 0));
  if (addresses->liveness->linkage.dynamic && !image->target->got_has_base)
    store_word(tables->class, reserved, table_address(addresses, TABLE_DYNAMIC));
}
