// The output's SFrame table, which sframe_table.h explains: planning it, and then writing its FREs,
// its FDEs and its header.
#include "elf/synthetic/sframe_table.h"

#include "base/atomic.h"
#include "base/diagnostics.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "elf/write/image.h"

// Version 3 has only 16 bits for the number of a function's FREs, where the others have 32.
static bool can_describe(u8 version, const SframeFunction *function) {
  return version < SFRAME_VERSION_3 || function->num_fres <= UINT16_MAX;
}

static u32 attribute_size(u8 version) {
  return version == SFRAME_VERSION_3 ? sizeof(SframeFdeAttribute) : 0;
}

static u64 fde_offset(u8 version, u64 number) {
  return sizeof(SframeHeader) + number * sframe_fde_size(version);
}

// Planning

// Each FRE has a start address of one byte, and one data word, which gives the CFA from the stack
// pointer. That is enough, since the PLT moves neither the frame pointer nor the return address.
static SframeFunction describe_plt_range(const Link *link, const PltFrames *frames,
                                         const PltRange *range) {
  enum { SFRAME_BASE_REG_SP = 1, ONE_DATA_WORD = 1 << 1 };
  Buffer fres = {0};
  for (const FrameRow *row = range->rows; row < range->rows + range->row_count; row++)
    append(&fres, (u8[]){row->start, SFRAME_BASE_REG_SP | ONE_DATA_WORD, cfa_offset(frames, row)},
           3);
  bool repeats = range->block_count > 1 && range->row_count > 1;
  return (SframeFunction){.fres = fres.items,
                          .offset = range->offset,
                          .section = synthetic_section_id(link->sections, range->section),
                          .size = range->block_count * range->block_size,
                          .num_fres = range->row_count,
                          .fres_size = fres.count,
                          .info = repeats ? SFRAME_FDE_PCTYPE_MASK_BIT : 0,
                          .rep_size = repeats ? range->block_size : 0};
}

typedef struct {
  const SframePart *parts;
  SframeCounts *counts; // Parallel to `parts`.
  u8 version;
} PartCounter;

static void count_part(void *context, u32 index) {
  const PartCounter *counter = context;
  SframeCounts counts = {0};
  EACH(function, counter->parts[index].functions)
    if (can_describe(counter->version, function)) {
      counts.fdes++;
      counts.fres += function->num_fres;
      counts.fre_len += attribute_size(counter->version) + function->fres_size;
    }
  counter->counts[index] = counts;
}

// Sets where each part starts, and returns the totals.
static SframeCounts place_parts(SframePart *parts, u32 count, u8 version) {
  PartCounter counter = {parts, NEW_ARRAY(SframeCounts, count), version};
  parallel_for(count, count_part, &counter);
  SframeCounts total = {0};
  for (u32 i = 0; i < count; i++) {
    parts[i].before = total;
    total.fdes += counter.counts[i].fdes;
    total.fres += counter.counts[i].fres;
    total.fre_len += counter.counts[i].fre_len;
  }
  return total;
}

// The relocations refer to section symbols, which the PLT would otherwise lack.
static void reserve_relocs(EmittedRelocs *emitted, const Plan *plan, const SframeTable *table) {
  emitted->reloc_counts[table->section] = table->total.fdes;
  emitted->has_sections[output_of(plan, table->section)] = true;
  EACH(function, table->parts[table->part_count - 1].functions)
    emitted->has_sections[output_of(plan, function->section)] = true;
}

SframeTable plan_sframe_table(const Link *link, const PltUnwind *plt, EmittedRelocs *emitted) {
  const Sframes *sframes = link->sframes;
  if (!sframes->first)
    return (SframeTable){0};
  // SHT_GNU_SFRAME came with the PC-relative form. GNU ld refuses the type before Binutils 2.45,
  // and requires it afterwards.
  SframeTable table = {.section = sframes->first,
                       .type = sframes->is_pcrel || sframes->version == SFRAME_VERSION_3
                                   ? SHT_GNU_SFRAME
                                   : SHT_PROGBITS,
                       .parts = NEW_ARRAY(SframePart, sframes->input_count + 1),
                       .part_count = sframes->input_count + 1};
  for (u32 i = 0; i < sframes->input_count; i++)
    table.parts[i].functions = sframes->inputs[i];
  EACH(range, plt->ranges)
    PUSH(&table.parts[sframes->input_count].functions,
         describe_plt_range(link, plt->frames, range));
  table.total = place_parts(table.parts, table.part_count, sframes->version);
  if (!table.total.fdes)
    return (SframeTable){0};
  table.size = fde_offset(sframes->version, table.total.fdes) + table.total.fre_len;
  if (table.size > UINT32_MAX)
    fatal(".sframe would be larger than 4 GiB; link with --discard-sframe");
  if (emitted->reloc_counts)
    reserve_relocs(emitted, link->plan, &table);
  return table;
}

u32 sframe_output(const Layout *layout, const InputSections *sections, const SframeTable *table) {
  if (!table->size)
    return 0;
  OutputId id = output_of(layout->plan, table->section);
  SectionId first = layout->inputs.ids[layout->outputs[id].first_input];
  return sections->kinds[first] == SECTION_SFRAME ? id : 0;
}

// Writing

typedef struct {
  const SframeFunction *function;
  u64 address;
  u32 fre_offset;
} PlacedFunction;

typedef struct {
  const Image *image;
  const SframeTable *table;
  u8 version;
  u8 *data; // The table in the output.
  u64 address;
  PlacedFunction *functions; // In the order of the FREs.
  Keyed *order;              // Each value is an index in `functions`.
  bool has_wide_addresses;   // The high 32 bits of some function's address are not the table's.
} SframeWriter;

static void write_fres(void *context, u32 index) {
  SframeWriter *writer = context;
  const SframePart *part = &writer->table->parts[index];
  const u64 *section_addresses = writer->image->link->layout->section_addresses;
  u8 *fres = writer->data + fde_offset(writer->version, writer->table->total.fdes);
  u32 number = part->before.fdes, offset = part->before.fre_len;
  EACH(function, part->functions) {
    if (!can_describe(writer->version, function))
      continue;
    u64 address = section_addresses[function->section] + function->offset;
    if (address >> 32 != writer->address >> 32)
      STORE_RELAXED(&writer->has_wide_addresses, true);
    writer->functions[number] = (PlacedFunction){function, address, offset};
    writer->order[number] = keyed(address, number);
    number++;
    if (writer->version == SFRAME_VERSION_3)
      *(SframeFdeAttribute *)(fres + offset) =
          (SframeFdeAttribute){.sfda_func_num_fres = function->num_fres,
                               .sfda_func_info = function->info,
                               .sfda_func_info2 = function->info2,
                               .sfda_func_rep_size = function->rep_size};
    offset += attribute_size(writer->version);
    memcpy(fres + offset, function->fres, function->fres_size);
    offset += function->fres_size;
  }
}

// A key has only 32 bits. The sort is stable, so a second one by the high bits completes the order.
static void sort_by_address(SframeWriter *writer) {
  u32 count = writer->table->total.fdes;
  writer->order = sort_by_key(writer->order, count, UINT32_MAX);
  if (!writer->has_wide_addresses)
    return;
  for (u32 i = 0; i < count; i++) {
    u32 number = value_of(writer->order[i]);
    writer->order[i] = keyed(writer->functions[number].address >> 32, number);
  }
  writer->order = sort_by_key(writer->order, count, UINT32_MAX);
}

static void store_fde(u8 *out, u8 version, const PlacedFunction *placed, i64 start) {
  const SframeFunction *function = placed->function;
  if (version == SFRAME_VERSION_3) {
    *(SframeFdeIndex *)out = (SframeFdeIndex){.sfdi_func_start_offset = start,
                                              .sfdi_func_size = function->size,
                                              .sfdi_func_start_fre_off = placed->fre_offset};
    return;
  }
  SframeFde fde = {.sfde_func_start_address = (i32)start,
                   .sfde_func_size = function->size,
                   .sfde_func_start_fre_off = placed->fre_offset,
                   .sfde_func_num_fres = function->num_fres,
                   .sfde_func_info = function->info,
                   .sfde_func_rep_size = function->rep_size};
  memcpy(out, &fde, sframe_fde_size(version));
}

// Writes the relocation of the FDE `number`, for which S + A is `value`.
static void emit_reloc(const SframeWriter *writer, u32 number, SectionId code, u64 value) {
  const Link *link = writer->image->link;
  OutputId output = output_of(link->plan, code);
  ElfRela reloc = {.r_offset = writer->address + fde_offset(writer->version, number),
                   .r_type = sframe_reloc_type(link->target, writer->version),
                   .r_sym = link->synthetic->symtab.section_symbols[output],
                   .r_addend = (i64)(value - link->layout->outputs[output].vma)};
  narrow(link->target->class, RECORD_RELA, &reloc, 1,
         emitted_reloc_data(writer->image, writer->table->section, number));
}

static void write_fdes(void *context, u32 begin, u32 end) {
  const SframeWriter *writer = context;
  const Link *link = writer->image->link;
  bool is_final = !is_relocatable(link->options);
  for (u32 i = begin; i < end; i++) {
    const PlacedFunction *placed = &writer->functions[value_of(writer->order[i])];
    const SframeFunction *function = placed->function;
    u64 field = fde_offset(writer->version, i);
    // A start that counts from the table is that much further from its field.
    u64 value = placed->address + (is_final && !link->sframes->is_pcrel ? field : 0);
    i64 start = is_final ? (i64)(value - writer->address - field) : 0;
    if (writer->version < SFRAME_VERSION_3 && start != (i32)start)
      report_error(function->section,
                   "%s: the function is more than 2 GiB from .sframe; link with --discard-sframe",
                   describe_place(link->sections, function->section, function->offset));
    store_fde(writer->data + field, writer->version, placed, start);
    if (emits_relocs(link->options))
      emit_reloc(writer, i, function->section, value);
  }
}

// SFRAME_F_FRAME_POINTER is never set, since nothing is known of the objects without a table.
static SframeHeader make_header(const Link *link, SframeCounts total) {
  return (SframeHeader){.sfp_magic = SFRAME_MAGIC,
                        .sfp_version = link->sframes->version,
                        .sfp_flags = (is_relocatable(link->options) ? 0 : SFRAME_F_FDE_SORTED) |
                                     (link->sframes->is_pcrel ? SFRAME_F_FDE_FUNC_START_PCREL : 0),
                        .sfh_abi_arch = link->target->sframe.abi_arch,
                        .sfh_cfa_fixed_ra_offset = link->target->sframe.cfa_fixed_ra_offset,
                        .sfh_num_fdes = total.fdes,
                        .sfh_num_fres = total.fres,
                        .sfh_fre_len = total.fre_len,
                        .sfh_freoff = total.fdes * sframe_fde_size(link->sframes->version)};
}

void write_sframe_table(const Image *image) {
  const Link *link = image->link;
  const SframeTable *table = &link->synthetic->sframe;
  if (!table->size)
    return;
  bool is_in_file = has_file_bytes(output_holding(link->layout, table->section));
  SframeWriter writer = {.image = image,
                         .table = table,
                         .version = link->sframes->version,
                         .data = is_in_file
                                     ? image->data + file_offset_of(link->layout, table->section)
                                     : allocate(table->size),
                         .address = link->layout->section_addresses[table->section],
                         .functions = NEW_SHARED_ARRAY(PlacedFunction, table->total.fdes),
                         .order = NEW_SHARED_ARRAY(Keyed, table->total.fdes)};
  parallel_for(table->part_count, write_fres, &writer);
  if (!is_relocatable(link->options))
    sort_by_address(&writer);
  parallel_ranges(table->total.fdes, FINE_GRAIN, write_fdes, &writer);
  *(SframeHeader *)writer.data = make_header(link, table->total);
}
