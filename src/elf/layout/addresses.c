// Works out the global symbols' addresses once, since each is used many times.
#include "elf/layout/addresses.h"

#include "base/parallel.h"
#include "elf/layout/segments.h"

const Output *output_of_place(const Addresses *addresses, Place place) {
  const Layout *layout = addresses->layout;
  switch (place.kind) {
  case PLACE_ASSIGNED:
    return &layout->outputs[layout->assigned[place.number].section];
  case PLACE_TABLE:
    return output_holding(layout, table_section(addresses->sections, place.number));
  case PLACE_OUTPUT_START:
  case PLACE_OUTPUT_END:
    return &layout->outputs[place.number];
  case PLACE_TLS_BASE:
    return &layout->outputs[map_get(&layout->plan->output_ids, text_of(".tbss"))];
  case PLACE_FILE_HEADER:
    break;
  }
  return &layout->outputs[0];
}

static u64 address_of_place(const Addresses *addresses, Place place) {
  const Output *output = output_of_place(addresses, place);
  switch (place.kind) {
  case PLACE_ASSIGNED:
    return output->address + addresses->layout->assigned[place.number].offset;
  case PLACE_TABLE:
    return table_address(addresses, place.number);
  case PLACE_OUTPUT_START:
    return output->address;
  case PLACE_OUTPUT_END:
    return output->address + output->size;
  case PLACE_TLS_BASE:
    // In an executable, the offsets that code adds to this count from the thread pointer.
    return addresses->liveness->linkage.shared ? addresses->tls_start : addresses->thread_pointer;
  case PLACE_FILE_HEADER:
    break;
  }
  return addresses->layout->image_base;
}

static u64 adopted_address(const Addresses *addresses, SymbolId id) {
  const Copy *copy = copy_of(&addresses->tables->copies, id);
  if (copy)
    return table_address(addresses, copy->table) + copy->offset;
  return addresses->liveness->needs[id] & NEEDS_PLT_AS_ADDRESS ? plt_address(addresses, id) : 0;
}

static void place_globals(void *job, u32 begin, u32 end) {
  const Addresses *addresses = job;
  for (SymbolId id = begin; id < end; id++) {
    Symbol symbol = place_symbol(addresses, addresses->symbols->globals[id], 0);
    if (symbol.kind == SYMBOL_PLACED)
      symbol.value = address_of_place(addresses, unpack_place(symbol.value));
    else if (symbol.kind == SYMBOL_IMPORTED)
      symbol.value = adopted_address(addresses, id);
    addresses->globals[id] = symbol;
  }
}

Addresses find_addresses(const Layout *layout, const Sections *sections, const Symbols *symbols,
                         const Liveness *liveness, const Merged *merged, const Tables *tables) {
  Addresses addresses = {layout,
                         sections,
                         symbols,
                         liveness,
                         merged,
                         tables,
                         .globals = NEW_SHARED_ARRAY(Symbol, symbols->global_limit)};
  addresses.got = table_address(&addresses, TABLE_GOT);
  addresses.got_base = table_address(&addresses, TABLE_GOT_PLT);
  addresses.plt_calls = tables->plt.has_secondary
                            ? table_address(&addresses, TABLE_PLT_SEC)
                            : table_address(&addresses, TABLE_PLT) + tables->plt.header_size;
  const ElfSegment *tls = find_segment(layout, PT_TLS);
  if (tls) {
    addresses.tls_start = tls->address;
    addresses.thread_pointer = align_up(tls->address + tls->memory_size, tls->align);
  }
  parallel_ranges(symbols->global_limit, FINE_GRAIN, place_globals, &addresses);
  return addresses;
}
