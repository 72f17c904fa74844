// Only a record's length and CIE pointer are read. Its relocations tell the rest.
#include "elf/gather/frames.h"

#include "base/diagnostics.h"
#include "base/parallel.h"

typedef struct {
  Frames *frames;
  const Sections *sections;
  const Symbols *symbols;
  const Target *target;
} Job;

// The number of the CIE at this offset, or UINT32_MAX.
static u32 find_cie(const FrameList *list, u64 offset) {
  u32 low = 0, high = list->cies.count;
  while (low < high) {
    u32 middle = low + (high - low) / 2;
    if (list->cies.items[middle].offset == offset)
      return middle;
    if (list->cies.items[middle].offset < offset)
      low = middle + 1;
    else
      high = middle;
  }
  return UINT32_MAX;
}

// The length of an FDE's code follows its address, in as many bytes. Where the linker may shrink
// code, the length is left to it, as two relocations that give the distance between two labels.
static bool covers_nothing(const Job *job, const Frame *fde, const ElfReloc *relocs) {
  const Section *section = &job->sections->all[fde->section];
  const SymbolView *view = &job->symbols->views[section->unit];
  u32 width = look_up_reloc(&job->target->relocs, relocs->type).width;
  const u8 *length = section->data + fde->offset + FRAME_ADDRESS + width;
  if (!width || FRAME_ADDRESS + 2 * width > fde->size)
    return false;
  for (u32 i = 0; i < width; i++)
    if (length[i])
      return false;
  if (fde->reloc_count < 2 || relocs[1].offset != relocs->offset + width)
    return true;
  if (fde->reloc_count < 3 || relocs[2].offset != relocs[1].offset)
    return false;
  Symbol end = own_symbol(view, relocs[1].symbol), start = own_symbol(view, relocs[2].symbol);
  return end.section == start.section &&
         end.value + relocs[1].addend == start.value + relocs[2].addend;
}

static const char *add_record(const Job *job, FrameList *list, Frame frame) {
  const Section *section = &job->sections->all[list->section];
  const SymbolView *view = &job->symbols->views[section->unit];
  const ElfReloc *relocs = frame.reloc_count ? section->relocs + frame.first_reloc : NULL;
  for (u32 i = 0; i < frame.reloc_count; i++)
    if (relocs[i].offset < frame.offset + FRAME_ADDRESS || relocs[i].symbol >= view->table.count)
      return "it has a bad relocation";

  u32 pointer = load32(section->data + frame.offset + FRAME_CIE_POINTER);
  if (!pointer) {
    PUSH(&list->cies, frame);
    return NULL;
  }
  frame.cie = find_cie(list, (u64)frame.offset + FRAME_CIE_POINTER - pointer);
  if (frame.cie == UINT32_MAX)
    return "it points to no CIE";
  // `ld -r` leaves an FDE with no address behind when it drops a function.
  if (!frame.reloc_count || relocs->offset != frame.offset + FRAME_ADDRESS)
    return NULL;
  if (frame.size < FRAME_ADDRESS + 8)
    return "it is too short";
  // The unwinder's binary search could stop at it, and miss the function that has the same address.
  if (covers_nothing(job, &frame, relocs))
    return NULL;
  frame.function = own_symbol(view, relocs->symbol).section;
  RelocKind kind = look_up_reloc(&job->target->relocs, relocs->type).kind;
  frame.plain_relocs = kind == RELOC_RELATIVE || kind == RELOC_DISTANCE;
  // A record is scanned with its function, so one for what cannot be code would go unchecked.
  const Section *function = &job->sections->all[frame.function];
  if (function->kind == SECTION_PLAIN && is_loaded(function))
    PUSH(&list->fdes, frame);
  return NULL;
}

static const char *split(const Job *job, u32 number, u32 *offset) {
  FrameList *list = &job->frames->lists[number];
  const Section *section = &job->sections->all[list->section];
  if (section->size > INT32_MAX)
    return "the section is larger than 2 GiB";
  for (u32 next_reloc = 0; fits(*offset, 4, section->size);) {
    u64 size = 4 + (u64)load32(section->data + *offset);
    if (size == 4) { // a terminator; the output gets its own
      *offset += size;
      continue;
    }
    if (size < FRAME_ADDRESS || !fits(*offset, size, section->size))
      return "its length is wrong";
    Frame frame = {*offset, size, next_reloc, .section = list->section, .list = number};
    while (next_reloc < section->reloc_count && section->relocs[next_reloc].offset < *offset + size)
      next_reloc++;
    frame.reloc_count = next_reloc - frame.first_reloc;
    const char *problem = add_record(job, list, frame);
    if (problem)
      return problem;
    *offset += size;
  }
  return NULL;
}

static void split_section(void *context, u32 number) {
  const Job *job = context;
  FrameList *list = &job->frames->lists[number];
  const Section *section = &job->sections->all[list->section];
  list->fdes.capacity =
      lesser(section->reloc_count, job->sections->resolution->units[section->unit].section_count);
  list->fdes.items = NEW_ARRAY(Frame, list->fdes.capacity);

  u32 offset = 0;
  const char *problem = split(job, number, &offset);
  if (problem)
    report_error(list->section, "%s: damaged unwind record: %s",
                 describe_place(job->sections, list->section, offset), problem);
  EACH(fde, list->fdes)
    if (fde->reloc_count > fde->plain_relocs || list->cies.items[fde->cie].reloc_count)
      fde->next =
          __atomic_exchange_n(&job->frames->referring[fde->function], fde, __ATOMIC_RELAXED);
}

static bool holds_frames(const void *sections, SectionId id) {
  return ((const Sections *)sections)->kinds[id] == SECTION_FRAMES;
}

Frames split_frames(const Sections *sections, const Symbols *symbols, const Target *target) {
  IdList ids = parallel_filter(sections->limit, holds_frames, sections);
  Frames frames = {NEW_ARRAY(FrameList, ids.count), ids.count,
                   NEW_SHARED_ARRAY(const Frame *, sections->limit)};
  for (u32 i = 0; i < ids.count; i++)
    frames.lists[i].section = ids.items[i];
  parallel_for(ids.count, split_section, &(Job){&frames, sections, symbols, target});
  return frames;
}
