// Applies x86-64 relocations. Those of loaded sections were checked when they were scanned.
#include "elf/arch/x86_64/relax.h"
#include "elf/write/patch.h"

static void store_narrow(const Patch *patch, const ElfReloc *reloc, RelocType type, u8 *field,
                         u64 value) {
  i64 half = (i64)1 << (8 * type.width - 1);
  i64 least = type.range == RANGE_UNSIGNED ? 0 : -half,
      most = (type.range == RANGE_SIGNED ? half : 2 * half) - 1;
  if ((i64)value < least || (i64)value > most)
    report_overflow(patch, reloc, value, least, most);
  memcpy(field, &value, type.width);
}

static ALWAYS_INLINE void store(const Patch *patch, const ElfReloc *reloc, RelocType type,
                                u8 *field, u64 value) {
  if (LIKELY(type.width == 4 &&
             (type.range == RANGE_SIGNED ? (i64)value == (i32)value : value == (u32)value)))
    store32(field, value);
  else if (type.width == 8)
    store64(field, value);
  else
    store_narrow(patch, reloc, type, field, value);
}

static Site site_of(const Patch *patch, const ElfReloc *reloc) {
  return (Site){patch->section->data, patch->end, reloc, patch->relocs + patch->reloc_count};
}

static u64 size_of_symbol(const Patch *patch, const ElfReloc *reloc) {
  if (reloc->symbol < patch->view->table.first_global)
    return patch->view->table.entries[reloc->symbol].size;
  return entry_of(patch->addresses->symbols->resolution, id_of(patch, reloc))->size;
}

// Stores the distance from the end of a field to a word of the GOT.
static void store_slot(const Patch *patch, const ElfReloc *reloc, u8 *field, u32 word) {
  u64 place = patch->address + reloc->offset + (field - field_of(patch, reloc));
  store(patch, reloc, type_of_reloc(reloc), field,
        got_word_address(patch->addresses, word) + reloc->addend - place);
}

// The addend of a relocation that was relative to %rip has 4 taken off for the field's own size.
static void store_tp_offset(const Patch *patch, const ElfReloc *reloc, u8 *field, Symbol symbol) {
  store(patch, reloc, type_of_reloc(reloc), field,
        symbol.value + reloc->addend + 4 - patch->addresses->thread_pointer);
}

// Returns how many of the following relocations this one has made needless.
static u32 relocate_tls_call(const Patch *patch, const ElfReloc *reloc, Symbol symbol,
                             TlsModel model) {
  u8 *field = field_of(patch, reloc);
  bool is_module = reloc->type == R_X86_64_TLSLD;
  TlsCall call = model == TLS_DYNAMIC ? (TlsCall){0} : match_tls_call(site_of(patch, reloc));
  if (!call.size)
    store_slot(patch, reloc, field,
               is_module ? patch->addresses->tables->got.tls_module
                         : slots_for(patch, reloc)->tls_index);
  else if (is_module)
    call_to_thread_pointer(field, call);
  else if (model == TLS_LOCAL_EXEC)
    store_tp_offset(patch, reloc, call_to_local_exec(field, call), symbol);
  else
    store_slot(patch, reloc, call_to_initial_exec(field, call), slots_for(patch, reloc)->tp_offset);
  return call.size > 0;
}

static void relocate_tls_load(const Patch *patch, const ElfReloc *reloc, Symbol symbol,
                              TlsModel model) {
  u8 *field = field_of(patch, reloc);
  bool is_descriptor = type_of_reloc(reloc).kind == RELOC_DESCRIPTOR;
  if (model == TLS_LOCAL_EXEC && (is_descriptor || can_inline_tp_offset(site_of(patch, reloc)))) {
    load_to_immediate(field, reloc);
    store_tp_offset(patch, reloc, field, symbol);
  } else if (is_descriptor && model == TLS_DYNAMIC) {
    store_slot(patch, reloc, field, slots_for(patch, reloc)->tls_descriptor);
  } else {
    if (is_descriptor)
      descriptor_to_initial_exec(field);
    store_slot(patch, reloc, field, slots_for(patch, reloc)->tp_offset);
  }
}

static u32 relocate_tls(const Patch *patch, const ElfReloc *reloc, RelocType type, Symbol symbol) {
  const Addresses *addresses = patch->addresses;
  TlsModel model = best_tls_model(patch->linkage, symbol);
  if (type.kind == RELOC_TLS_INDEX || type.kind == RELOC_TLS_MODULE)
    return relocate_tls_call(patch, reloc, symbol, model);
  if (type.kind == RELOC_TP_SLOT || type.kind == RELOC_DESCRIPTOR) {
    relocate_tls_load(patch, reloc, symbol, model);
  } else if (type.kind != RELOC_DESCRIPTOR_CALL) {
    // An executable's code has been rewritten to start from the thread pointer.
    bool from_pointer = type.kind == RELOC_TP_OFFSET ||
                        (model != TLS_DYNAMIC && patch->section->flags & SHF_EXECINSTR);
    store(patch, reloc, type, field_of(patch, reloc),
          symbol.value + reloc->addend -
              (from_pointer ? addresses->thread_pointer : addresses->tls_start));
  } else if (model != TLS_DYNAMIC) {
    drop_descriptor_call(field_of(patch, reloc));
  }
  return 0;
}

static u64 slot_address(const Patch *patch, const ElfReloc *reloc) {
  return got_word_address(patch->addresses, slots_for(patch, reloc)->address);
}

static ALWAYS_INLINE u64 value_for(Patch *patch, const ElfReloc *reloc, RelocKind kind,
                                   Symbol symbol) {
  u64 addend = reloc->addend, place = patch->address + reloc->offset,
      got = patch->addresses->got_base;
  switch (kind) {
  case RELOC_POINTER:
    return pointer_for(patch, reloc, symbol);
  case RELOC_ABSOLUTE:
    return address_for(patch, reloc, symbol) + addend;
  case RELOC_RELATIVE:
    return address_for(patch, reloc, symbol) + addend - place;
  case RELOC_CALL:
    return call_address_for(patch, reloc, symbol) + addend - place;
  case RELOC_RELAXABLE_SLOT:
    if (!can_bypass_got(patch->linkage, symbol) || !can_skip_got(site_of(patch, reloc)))
      return slot_address(patch, reloc) + addend - place;
    skip_got(field_of(patch, reloc));
    return symbol.value + addend - place;
  case RELOC_SLOT:
    return slot_address(patch, reloc) + addend - place;
  case RELOC_SLOT_OFFSET:
    return slot_address(patch, reloc) + addend - got;
  case RELOC_FROM_GOT:
    return address_for(patch, reloc, symbol) + addend - got;
  case RELOC_CALL_FROM_GOT:
    return call_address_for(patch, reloc, symbol) + addend - got;
  case RELOC_GOT_BASE:
    return got + addend - place;
  default:
    return size_of_symbol(patch, reloc) + addend;
  }
}

void x86_64_relocate(Patch *patch) {
  for (const ElfReloc *reloc = patch->relocs, *end = reloc + patch->reloc_count; reloc < end;
       reloc++) {
    RelocType type = type_of_reloc(reloc);
    Symbol symbol = locate(patch, reloc);
    if (UNLIKELY(type.kind == RELOC_NONE || symbol.kind == SYMBOL_DISCARDED))
      continue;
    if (UNLIKELY(type.kind >= RELOC_TLS_INDEX))
      reloc += relocate_tls(patch, reloc, type, symbol);
    else
      store(patch, reloc, type, field_of(patch, reloc), value_for(patch, reloc, type.kind, symbol));
  }
}

static bool value_for_unloaded(const Patch *patch, const ElfReloc *reloc, RelocKind kind,
                               u64 *value) {
  switch (kind) {
  case RELOC_RELATIVE:
    *value -= patch->address + reloc->offset;
    return true;
  case RELOC_TLS_OFFSET:
    *value -= patch->addresses->tls_start;
    return true;
  case RELOC_FROM_GOT:
    *value -= patch->addresses->got_base;
    return true;
  case RELOC_GOT_BASE:
    *value = patch->addresses->got_base + reloc->addend - (patch->address + reloc->offset);
    return true;
  case RELOC_SIZE:
    *value = size_of_symbol(patch, reloc) + reloc->addend;
    return true;
  default:
    if (kind != RELOC_NONE)
      report_bad_reloc(patch, reloc, "is not possible in a section that is not loaded");
    return false;
  }
}

// No scan has read these before. Returns false if the rest are not worth reading.
static bool relocate_unloaded(const Patch *patch, const ElfReloc *reloc, u64 tombstone) {
  RelocType type = type_of_reloc(reloc);
  bool has_symbol = reloc->symbol < patch->view->table.count;
  if (UNLIKELY(!has_symbol || !fits(reloc->offset, type.width, patch->end))) {
    report_bad_reloc(patch, reloc, has_symbol ? "lies outside its section" : "has no symbol");
    return false;
  }
  Symbol symbol = locate(patch, reloc);
  u64 value = symbol.value + reloc->addend;
  if (LIKELY(type.kind == RELOC_ABSOLUTE || type.kind == RELOC_POINTER) ||
      value_for_unloaded(patch, reloc, type.kind, &value))
    store(patch, reloc, type, field_of(patch, reloc),
          symbol.kind == SYMBOL_DISCARDED ? tombstone : value);
  return true;
}

// This loop is most of a debug build's link. The shorter its common path, the more of its cache
// misses the processor can overlap.
void x86_64_relocate_unloaded(Patch *patch) {
  u64 tombstone = tombstone_for(patch->section), size = patch->end;
  MainStrings strings = find_main_strings(patch);
  const Pieces pieces = strings.pieces ? *strings.pieces : (Pieces){0};
  const u64 *addresses = patch->addresses->layout->section_addresses;
  u8 *out = patch->image->data + patch->file_offset;
  for (const ElfReloc *reloc = patch->relocs, *end = reloc + patch->reloc_count; reloc < end;
       reloc++) {
    if (reloc->symbol == strings.symbol && reloc->type == R_X86_64_32 &&
        (u64)reloc->addend < pieces.size && fits(reloc->offset, 4, size)) {
      u64 value = merged_address(&pieces, addresses, reloc->addend);
      store32(out + reloc->offset, value);
      if (LIKELY(value <= UINT32_MAX))
        continue;
    }
    if (!relocate_unloaded(patch, reloc, tombstone))
      return;
  }
}
