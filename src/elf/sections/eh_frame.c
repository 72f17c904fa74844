// .eh_frame and .eh_frame_hdr, which eh_frame.h explains. The code has the same three steps as the
// explanation: splitting, pruning and writing.
#include "elf/sections/eh_frame.h"

#include "base/atomic.h"
#include "base/diagnostics.h"
#include "base/intern.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "elf/relocs/apply.h"
#include "elf/write/image.h"

#include <assert.h>
#include <dwarf.h>

// Splitting

typedef struct {
  EhFrames *result;
  const InputSections *sections;
  const Symbols *symbols;
  const Target *target;
} EhSplitter;

// Returns the index of the CIE at this offset, or UINT32_MAX.
static u32 find_cie(const EhSection *eh_section, u64 offset) {
  u32 low = 0, high = eh_section->cies.count;
  while (low < high) {
    u32 middle = low + (high - low) / 2;
    if (eh_section->cies.items[middle].offset == offset)
      return middle;
    if (eh_section->cies.items[middle].offset < offset)
      low = middle + 1;
    else
      high = middle;
  }
  return UINT32_MAX;
}

// Whether an FDE covers no code. PC range follows PC begin, and has the same width. On RISC-V,
// where relaxation changes a function's size, the field holds 0, and a pair of relocations computes
// it as the distance between two labels.
static bool has_empty_pc_range(const EhSplitter *splitter, const EhRecord *fde,
                               const ElfRela *relocs) {
  const InputSection *section = &splitter->sections->all[fde->section];
  const SymbolView *view = &splitter->symbols->views[section->file];
  u32 width = look_up_reloc(&splitter->target->relocs, relocs->r_type).width;
  const u8 *length = section->data + fde->offset + EH_PC_BEGIN_OFFSET + width;
  if (!width || EH_PC_BEGIN_OFFSET + 2 * width > fde->size)
    return false;
  for (u32 i = 0; i < width; i++)
    if (length[i])
      return false;
  if (fde->reloc_count < 2 || relocs[1].r_offset != relocs->r_offset + width)
    return true;
  if (fde->reloc_count < 3 || relocs[2].r_offset != relocs[1].r_offset)
    return false;
  Symbol end = own_symbol(view, relocs[1].r_sym), start = own_symbol(view, relocs[2].r_sym);
  return end.section == start.section &&
         end.value + relocs[1].r_addend == start.value + relocs[2].r_addend;
}

// Adds a record to the CIEs or the FDEs, unless it is an FDE that can never be needed. Returns
// NULL, or what is wrong with the record.
static const char *add_record(const EhSplitter *splitter, EhSection *eh_section, EhRecord record) {
  const InputSection *section = &splitter->sections->all[eh_section->section];
  const SymbolView *view = &splitter->symbols->views[section->file];
  const ElfRela *relocs = record.reloc_count ? section->relocs + record.first_reloc : NULL;
  for (u32 i = 0; i < record.reloc_count; i++)
    if (relocs[i].r_offset < record.offset + EH_PC_BEGIN_OFFSET ||
        relocs[i].r_sym >= view->table.count)
      return "it has a bad relocation";

  u32 pointer = load32(section->data + record.offset + EH_CIE_POINTER_OFFSET);
  if (!pointer) {
    PUSH(&eh_section->cies, record);
    return NULL;
  }
  record.cie = find_cie(eh_section, (u64)record.offset + EH_CIE_POINTER_OFFSET - pointer);
  if (record.cie == UINT32_MAX)
    return "it points to no CIE";
  // When `ld -r` discards a function, it may leave the FDE behind with no relocation for PC begin.
  if (!record.reloc_count || relocs->r_offset != record.offset + EH_PC_BEGIN_OFFSET)
    return NULL;
  if (record.size < EH_PC_BEGIN_OFFSET + 8)
    return "it is too short";
  // The unwinder's binary search could stop at an empty FDE, and miss the function that starts at
  // the same address.
  if (has_empty_pc_range(splitter, &record, relocs))
    return NULL;
  record.function = own_symbol(view, relocs->r_sym).section;
  RelocKind kind = look_up_reloc(&splitter->target->relocs, relocs->r_type).kind;
  record.skipped_relocs = kind == R_PC || kind == R_PC_DYNAMIC;
  // An FDE for a discarded section is dropped. So is one for a section that cannot be code: an
  // FDE's relocations are scanned with its function's, so they would go unchecked.
  const InputSection *function = &splitter->sections->all[record.function];
  if (function->kind == SECTION_PLAIN && is_alloc(function))
    PUSH(&eh_section->fdes, record);
  return NULL;
}

// Returns NULL, or what is wrong with the record at `*offset`. The relocations must be sorted. The
// LSB's 64-bit extended length is not supported, and is reported as a wrong length.
static const char *split_records(const EhSplitter *splitter, u32 number, u32 *offset) {
  EhSection *eh_section = &splitter->result->inputs[number];
  const InputSection *section = &splitter->sections->all[eh_section->section];
  if (section->size > INT32_MAX)
    return "the section is larger than 2 GiB";
  for (u32 next_reloc = 0; fits(*offset, 4, section->size);) {
    u64 size = 4 + (u64)load32(section->data + *offset);
    if (size == 4) { // This is a terminator. The output gets its own.
      *offset += size;
      continue;
    }
    if (size < EH_PC_BEGIN_OFFSET || !fits(*offset, size, section->size))
      return "its length is wrong";
    EhRecord record = {.offset = *offset,
                       .size = size,
                       .first_reloc = next_reloc,
                       .section = eh_section->section,
                       .input_index = number};
    while (next_reloc < section->reloc_count &&
           section->relocs[next_reloc].r_offset < *offset + size)
      next_reloc++;
    record.reloc_count = next_reloc - record.first_reloc;
    const char *problem = add_record(splitter, eh_section, record);
    if (problem)
      return problem;
    *offset += size;
  }
  return NULL;
}

static void split_section(void *context, u32 number) {
  const EhSplitter *splitter = context;
  EhSection *eh_section = &splitter->result->inputs[number];
  const InputSection *section = &splitter->sections->all[eh_section->section];
  // This guess avoids growing the vector: an FDE has a relocation, and most have a section each.
  eh_section->fdes.capacity = min(
      section->reloc_count, kept_sections_of(splitter->sections->resolution, section->file)->count);
  eh_section->fdes.items = NEW_ARRAY(EhRecord, eh_section->fdes.capacity);

  const SymbolTable *table = &splitter->symbols->views[section->file].table;
  read_ahead(section->data, section->size);
  read_ahead(section->relocs, section->reloc_count * sizeof(ElfRela));
  read_ahead(table->entries, min(table->first_global, 4 * section->reloc_count) * sizeof(ElfSym));
  u32 offset = 0;
  const char *problem = split_records(splitter, number, &offset);
  if (problem)
    report_error(eh_section->section, "%s: damaged unwind record: %s",
                 describe_place(splitter->sections, eh_section->section, offset), problem);
  EACH(fde, eh_section->fdes)
    if (fde->reloc_count > fde->skipped_relocs || eh_section->cies.items[fde->cie].reloc_count)
      fde->next = __atomic_exchange_n(&splitter->result->fdes_to_scan[fde->function], fde,
                                      __ATOMIC_RELAXED);
}

static bool is_eh_frame(const void *sections, SectionId id) {
  return ((const InputSections *)sections)->kinds[id] == SECTION_EH_FRAME;
}

const EhFrames *split_eh_frames(const InputSections *sections, const Symbols *symbols,
                                const Target *target) {
  IdList ids = parallel_filter(sections->limit, is_eh_frame, sections);
  EhFrames eh_frames = {.inputs = NEW_ARRAY(EhSection, ids.count),
                        .input_count = ids.count,
                        .fdes_to_scan = NEW_SHARED_ARRAY(const EhRecord *, sections->limit)};
  for (u32 i = 0; i < ids.count; i++)
    eh_frames.inputs[i].section = ids.items[i];
  EhSplitter splitter = {
      .result = &eh_frames, .sections = sections, .symbols = symbols, .target = target};
  parallel_for(ids.count, split_section, &splitter);
  return NEW_COPY(eh_frames);
}

// Pruning

// Equal CIEs are interned to one number. Four parallel passes over the sections then keep the first
// copy of each, whatever the order in which the threads run.
typedef struct {
  KeptEhFrames *result;
  const Link *link;
  Interner *interner;
  u32 **numbers;          // Indexed by EhSection and then by CIE. 0 if no kept FDE uses the CIE.
  u64 *first_copies;      // Indexed by number: the highest precedence of any copy.
  CieLocation *locations; // Indexed by number.
} CieMerger;

// Two CIEs are equal if they have the same bytes, and the same relocations against the same
// symbols.
static Text cie_key(const CieMerger *merger, const EhRecord *cie) {
  const InputSection *section = &merger->link->sections->all[cie->section];
  if (!cie->reloc_count)
    return (Text){(const char *)section->data + cie->offset, cie->size};
  Buffer key = {0};
  append(&key, section->data + cie->offset, cie->size);
  for (u32 i = 0; i < cie->reloc_count; i++) {
    ElfRela reloc = section->relocs[cie->first_reloc + i];
    reloc.r_offset -= cie->offset;
    reloc.r_sym = id_in(&merger->link->symbols->views[section->file], reloc.r_sym);
    append(&key, &reloc, sizeof reloc);
  }
  return (Text){(const char *)key.items, key.count};
}

static void count_fdes_and_intern_cies(void *context, u32 index) {
  const CieMerger *merger = context;
  KeptEhSection *kept = &merger->result->all[index];
  u32 *numbers = merger->numbers[index] = NEW_ARRAY(u32, kept->input->cies.count);
  EACH(fde, kept->input->fdes) {
    if (!merger->link->folding->is_written[fde->function])
      continue;
    kept->fde_count++;
    kept->size += padded_size(fde);
    if (!numbers[fde->cie])
      numbers[fde->cie] =
          intern(merger->interner, cie_key(merger, &kept->input->cies.items[fde->cie]));
  }
}

// An earlier copy has a higher precedence. Every precedence is above 0.
static u64 precedence_of(u32 index, u32 cie) { return ~((u64)index << 32 | cie); }

static void choose_first_copies(void *context, u32 index) {
  const CieMerger *merger = context;
  for (u32 i = 0; i < merger->result->all[index].input->cies.count; i++)
    if (merger->numbers[index][i])
      ATOMIC_MAX(&merger->first_copies[merger->numbers[index][i]], precedence_of(index, i));
}

static void assign_cie_offsets(void *context, u32 index) {
  const CieMerger *merger = context;
  KeptEhSection *kept = &merger->result->all[index];
  u32 offset = 0;
  for (u32 i = 0; i < kept->input->cies.count; i++) {
    u32 number = merger->numbers[index][i];
    if (merger->first_copies[number] != precedence_of(index, i))
      continue;
    merger->locations[number] = (CieLocation){kept->input->section, offset};
    offset += padded_size(&kept->input->cies.items[i]);
  }
  kept->size += offset;
}

static void record_cie_locations(void *context, u32 index) {
  const CieMerger *merger = context;
  KeptEhSection *kept = &merger->result->all[index];
  kept->cie_locations = NEW_ARRAY(CieLocation, kept->input->cies.count);
  for (u32 i = 0; i < kept->input->cies.count; i++)
    kept->cie_locations[i] = merger->locations[merger->numbers[index][i]];
}

const KeptEhFrames *prune_eh_frames(const Link *link) {
  const EhFrames *eh_frames = link->eh_frames;
  u32 count = eh_frames->input_count;
  KeptEhFrames kept_eh_frames = {.all = NEW_ARRAY(KeptEhSection, count), .count = count};
  for (u32 i = 0; i < count; i++)
    kept_eh_frames.all[i].input = &eh_frames->inputs[i];

  CieMerger merger = {.result = &kept_eh_frames,
                      .link = link,
                      .interner = new_interner(0),
                      .numbers = NEW_ARRAY(u32 *, count)};
  parallel_for(count, count_fdes_and_intern_cies, &merger);
  merger.first_copies = NEW_ARRAY(u64, interned_limit(merger.interner));
  merger.locations = NEW_ARRAY(CieLocation, interned_limit(merger.interner));
  parallel_for(count, choose_first_copies, &merger);
  parallel_for(count, assign_cie_offsets, &merger);
  parallel_for(count, record_cie_locations, &merger);

  for (u32 i = 0; i < count; i++) {
    kept_eh_frames.all[i].first_fde = kept_eh_frames.fde_count;
    kept_eh_frames.fde_count += kept_eh_frames.all[i].fde_count;
  }
  return NEW_COPY(kept_eh_frames);
}

const KeptEhSection *kept_eh_section_of(const KeptEhFrames *kept_eh_frames, SectionId id) {
  u32 low = 0, high = kept_eh_frames->count;
  while (high - low > 1) {
    u32 middle = low + (high - low) / 2;
    *(kept_eh_frames->all[middle].input->section <= id ? &low : &high) = middle;
  }
  return &kept_eh_frames->all[low];
}

// Writing

// Copies a record to the output, pads it and relocates it. `whole` is the context for the whole
// input section. A zero byte is DW_CFA_nop, so the padding becomes part of the record.
static u8 *write_record(const RelocContext *whole, const EhRecordIterator *at) {
  const EhRecord *record = at->record;
  u8 *out = memcpy(whole->image->data + whole->file_offset + at->offset,
                   whole->section->data + record->offset, record->size);
  for (u32 i = record->size; i < padded_size(record); i++)
    out[i] = 0;
  store32(out, padded_size(record) - 4);
  if (record->reloc_count && !is_relocatable(whole->link->options)) {
    RelocContext context = context_for_eh_record(whole, at);
    whole->link->target->relocate(&context);
  }
  return out;
}

static Keyed search_table_entry(const RelocContext *context, const EhRecord *fde, u64 fde_address) {
  const ElfRela *reloc = &context->relocs[fde->first_reloc];
  u64 base = synthetic_address(context->link, SYN_EH_FRAME_HDR);
  u64 function = quick_symbol_for(context, reloc).value + reloc->r_addend - base,
      record = fde_address - base;
  const ElfClass *class = context->link->target->class;
  if (!is_in_sdata4_range(class, function) || !is_in_sdata4_range(class, record))
    report_bad_reloc(context, reloc,
                     "is more than 2 GiB from .eh_frame_hdr; link with --no-eh-frame-hdr");
  return eh_frame_hdr_entry(function, record);
}

static void write_fde(const RelocContext *context, const EhRecordIterator *at) {
  u8 *out = write_record(context, at);
  CieLocation cie = at->kept->cie_locations[at->record->cie];
  u64 address = context->address + at->offset;
  u64 cie_address = context->link->layout->section_addresses[cie.section] + cie.offset;
  store32(out + EH_CIE_POINTER_OFFSET, address + EH_CIE_POINTER_OFFSET - cie_address);
  if (context->image->fde_table)
    context->image->fde_table[at->kept->first_fde + at->fde_count - 1] =
        search_table_entry(context, at->record, address);
}

// Threads share a section that has more records than this.
enum { RECORDS_PER_TASK = GRAIN_OF(FINE_GRAIN) };

typedef struct {
  RelocContext context;
  EhRecordIterator *starts; // Where each task starts.
} EhWriter;

static void write_records(void *context, u32 task) {
  const EhWriter *writer = context;
  EhRecordIterator at = writer->starts[task];
  for (u32 i = 0; i < RECORDS_PER_TASK; i++) {
    if (!next_eh_record(&at)) {
      // Pruning reserved the space, so it must have counted the same records as the iterator.
      assert(at.fde_count == at.kept->fde_count && at.offset == at.kept->size);
      return;
    }
    if (at.record->function)
      write_fde(&writer->context, &at);
    else
      write_record(&writer->context, &at);
  }
}

void write_eh_frame(const Image *image, SectionId id) {
  EhRecordIterator at = kept_eh_records(image->link, id);
  u32 most_tasks = (at.kept->input->cies.count + at.kept->fde_count) / RECORDS_PER_TASK + 1;
  EhWriter writer = {make_reloc_context(image, id), NEW_ARRAY(EhRecordIterator, most_tasks)};
  u32 task_count = 1;
  writer.starts[0] = at;
  for (u32 count = 1; task_count < most_tasks && next_eh_record(&at); count++)
    if (count % RECORDS_PER_TASK == 0)
      writer.starts[task_count++] = at;
  parallel_for(task_count, write_records, &writer);
}

typedef struct {
  const Keyed *entries;
  ElfWord *out;
} SearchTable;

static void write_search_table(void *context, u32 begin, u32 end) {
  const SearchTable *table = context;
  for (u64 i = begin; i < end; i++) {
    table->out[2 * i].value = key_of(table->entries[i]) ^ 1U << 31;
    table->out[2 * i + 1].value = value_of(table->entries[i]);
  }
}

// The version, three encodings, the address of .eh_frame and the count of FDEs.
enum { EH_FRAME_HDR_HEADER_SIZE = 12 };

u64 eh_frame_hdr_size(u32 fde_count) {
  return EH_FRAME_HDR_HEADER_SIZE + 2 * sizeof(ElfWord) * fde_count;
}

u32 total_fde_count(const Link *link) {
  return link->kept_eh_frames->fde_count + link->synthetic->plt_unwind.eh_fde_count;
}

void write_eh_frame_hdr(const Image *image) {
  enum {
    VERSION = 1,
    EH_FRAME_PTR_ENC = DW_EH_PE_pcrel | DW_EH_PE_sdata4,
    FDE_COUNT_ENC = DW_EH_PE_udata4,
    TABLE_ENC = DW_EH_PE_datarel | DW_EH_PE_sdata4,
  };
  const Link *link = image->link;
  if (!image->fde_table)
    return;
  u32 count = total_fde_count(link);
  u64 eh_frame =
      output_holding(link->layout, synthetic_section_id(link->sections, SYN_EH_FRAME_END))->vma;
  u8 *out = synthetic_data(image, SYN_EH_FRAME_HDR);
  memcpy(out, (u8[]){VERSION, EH_FRAME_PTR_ENC, FDE_COUNT_ENC, TABLE_ENC}, 4);
  store32(out + 4, eh_frame - (synthetic_address(link, SYN_EH_FRAME_HDR) + 4));
  store32(out + 8, count);
  SearchTable table = {sort_by_key(image->fde_table, count, UINT32_MAX),
                       (ElfWord *)(out + EH_FRAME_HDR_HEADER_SIZE)};
  parallel_ranges(count, 8 * FINE_GRAIN, write_search_table, &table);
}
