// RELRO: see relro.h. First come the script's DATA_SEGMENT functions, then the shift that is chosen
// between runs of the script, and last the PT_GNU_RELRO segment.
#include "elf/layout/relro.h"

u64 data_segment_align(DataSegment *data, u64 dot, u64 page_size) {
  u64 offset_in_page =
      data->starts_page ? 0 : (data->is_shifted ? data->shift : dot) & (page_size - 1);
  data->relro_align = 1;
  data->start = round_up(dot, page_size) + offset_in_page;
  return data->start;
}

// The size is rounded up so that the shifted start suits every section's alignment.
u64 data_segment_relro_end(DataSegment *data, u64 offset, u64 end, u64 max_page_size) {
  data->relro_size = align_up(end + offset - data->start, data->relro_align);
  data->relro_end = align_up(end + offset, max_page_size);
  return data->relro_end - offset;
}

u64 data_segment_end(DataSegment *data, u64 end) { return data->end = end; }

void note_relro_alignment(DataSegment *data, const OutputSection *output) {
  if (output->size)
    data->relro_align = max(data->relro_align, output->align);
}

// Without RELRO, the segment is shifted only if starting on a page boundary saves a page of memory.
// It does when the parts in the segment's first and last pages would fit in one.
void shift_data_segment(DataSegment *data, u64 common_page_size) {
  u64 page = common_page_size;
  u64 head = -data->start & (page - 1), tail = data->end & (page - 1);
  bool saves_page = head && tail && head + tail <= page && data->start / page != data->end / page;
  data->is_shifted = data->relro_end || saves_page;
  data->shift = data->relro_end ? -data->relro_size : align_up(data->start, page);
}

bool is_relro(const DataSegment *data, const OutputSection *output) {
  return output->vma >= data->start && output->vma < data->relro_end;
}

void extend_relro(ElfPhdr *relro, Segments segments, const DataSegment *data, u64 max_page_size) {
  u64 end = data->relro_end;
  ElfPhdr *container = NULL;
  EACH(load, segments) {
    if (load->p_type != PT_LOAD)
      continue;
    if (load->p_vaddr <= relro->p_vaddr)
      container = load;
    else // The range must stop short of the pages of a later segment.
      end = min(end, max(load->p_vaddr & -max_page_size, relro->p_vaddr));
  }
  if (!container || end <= relro->p_vaddr)
    return;
  u64 offset = relro->p_vaddr - container->p_vaddr;
  container->p_memsz = max(container->p_memsz, end - container->p_vaddr);
  relro->p_memsz = end - relro->p_vaddr;
  relro->p_filesz = min(relro->p_memsz, container->p_filesz - min(container->p_filesz, offset));
}
