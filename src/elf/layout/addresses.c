// Works out the global symbols' addresses once, since each is used many times.
#include "elf/layout/addresses.h"

#include "base/parallel.h"
#include "elf/layout/segments.h"

Value value_of_place(const Layout *layout, const Sections *sections, Place place) {
  OutputId id;
  switch (place.kind) {
  case PLACE_ASSIGNED:
    return layout->assigned[place.number].value;
  case PLACE_TABLE:
    id = output_of(layout->plan, table_section(sections, place.number));
    return (Value){id, layout->section_addresses[table_section(sections, place.number)] -
                           layout->outputs[id].address};
  case PLACE_OUTPUT_START:
  case PLACE_OUTPUT_END:
    id = find_output(layout->plan, sections->all[place.number].name);
    return (Value){id, place.kind == PLACE_OUTPUT_END ? layout->outputs[id].size : 0};
  case PLACE_VERSION:
    return (Value){0};
  default:
    return (Value){ABSOLUTE_ADDRESS, layout->image_base};
  }
}

const Output *output_of_place(const Addresses *addresses, Place place) {
  const Layout *layout = addresses->layout;
  if (place.kind == PLACE_ASSIGNED)
    return layout->assigned[place.number].home
               ? &layout->outputs[layout->assigned[place.number].home]
               : NULL;
  if (place.kind == PLACE_VERSION)
    return NULL;
  if (place.kind == PLACE_TLS_BASE)
    EACH_OUTPUT(output, layout)
      if (output->flags & SHF_TLS)
        return output;
  return &layout->outputs[value_of_place(layout, addresses->sections, place).section];
}

static u64 address_of_place(const Addresses *addresses, Place place) {
  if (place.kind == PLACE_TLS_BASE)
    return addresses->module_base;
  Value value = value_of_place(addresses->layout, addresses->sections, place);
  return addresses->layout->outputs[value.section].address + value.offset;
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
    if (is_placed(symbol))
      symbol.value = address_of_place(addresses, unpack_place(symbol.value));
    else if (symbol.kind == SYMBOL_IMPORTED)
      symbol.value = adopted_address(addresses, id);
    addresses->globals[id] = symbol;
  }
}

Addresses find_addresses(const Layout *layout, const LayoutSources *from) {
  const Symbols *symbols = from->symbols;
  const Tables *tables = from->tables;
  const Target *target = from->target;
  Addresses addresses = {layout,
                         from->sections,
                         symbols,
                         from->liveness,
                         from->merged,
                         tables,
                         .globals = NEW_SHARED_ARRAY(Symbol, symbols->global_limit)};
  addresses.got = table_address(&addresses, TABLE_GOT);
  addresses.plt_slots = table_address(&addresses, TABLE_GOT_PLT);
  addresses.got_base = target->got_has_base ? addresses.got : addresses.plt_slots;
  addresses.plt_calls = tables->plt.has_secondary
                            ? table_address(&addresses, TABLE_PLT_SEC)
                            : table_address(&addresses, TABLE_PLT) + tables->plt.header_size;
  const ElfSegment *tls = find_segment(layout, PT_TLS);
  if (tls) {
    addresses.tls_start = tls->address;
    addresses.tls_base = tls->address + target->tls.bias;
    addresses.thread_pointer = target->tls.follows_pointer
                                   ? tls->address - align_up(target->tls.gap, tls->align)
                                   : align_up(tls->address + tls->memory_size, tls->align);
    addresses.module_base = target->tls.rebases_offsets && !from->liveness->linkage.shared
                                ? addresses.thread_pointer
                                : addresses.tls_start;
  }
  parallel_ranges(symbols->global_limit, FINE_GRAIN, place_globals, &addresses);
  if (target->global_pointer && !from->options->spares_global_pointer &&
      !from->sections->abi.has_no_global_pointer) {
    Symbol pointer =
        addresses.globals[find_symbol(symbols->resolution, text_of(target->global_pointer))];
    addresses.global_pointer = is_defined(pointer) ? pointer.value : 0;
  }
  return addresses;
}
