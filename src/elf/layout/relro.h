// RELRO (relocation read-only): data that the dynamic loader writes at start-up, and then protects.
//
// The GOT, .dynamic, .init_array and constant tables of pointers (.data.rel.ro) hold addresses that
// the loader fills in, so they must be in a writable segment. But the program never changes them,
// and an attacker would like to. So the linker gathers them at the start of the writable segment,
// and describes that range with a PT_GNU_RELRO program header. Once the loader has applied the
// relocations, it makes the range read-only with mprotect. -z norelro turns this off.
//
// mprotect works on whole pages. The loader rounds the start of the range down, which is harmless,
// and its end down too, since .data must stay writable. So the range has to end on a page boundary.
// Padding after it would waste up to a page of the file. Instead the whole segment is moved up.
//
// A linker script marks the range with three functions ("Builtin Functions" in the GNU ld manual):
//
//   . = DATA_SEGMENT_ALIGN(CONSTANT(MAXPAGESIZE), CONSTANT(COMMONPAGESIZE));
//   .init_array, .fini_array, .data.rel.ro, .dynamic, .got
//   . = DATA_SEGMENT_RELRO_END(0, .);
//   .got.plt, .data, .bss
//   . = DATA_SEGMENT_END(.);
//
// Lazy binding writes to .got.plt while the program runs. With -z now it does not, so the default
// script then puts .got.plt inside the range. That is known as full RELRO.
//
// The size of the range is unknown when DATA_SEGMENT_ALIGN is first evaluated, so the first run of
// the script only measures it. In this x86-64 program the read-only data ends at 0x2084:
//
//                            size    first run   later runs
//   DATA_SEGMENT_ALIGN               0x3084      0x3e20
//   .init_array              0x8     0x3088      0x3e20
//   .fini_array              0x8     0x3090      0x3e28
//   .dynamic                 0x1a0   0x3098      0x3e30
//   .got                     0x28    0x3238      0x3fd0
//   the end of .got                  0x3260      0x3ff8
//   DATA_SEGMENT_RELRO_END           0x4000      0x4000
//
// The first run starts at the same offset in the next page, which needs no padding in the file. It
// finds that the range takes 0x3260 - 0x3084 = 0x1dc bytes, or 0x1e0 when rounded up to the
// sections' alignment of 8. Later runs start that far before a page boundary, and the result is:
//
//   Type        Offset   VirtAddr   FileSiz   MemSiz   Flg
//   LOAD        0x2e20   0x3e20     0x220     0x3d0    RW
//   GNU_RELRO   0x2e20   0x3e20     0x1e0     0x1e0    R
#pragma once

#include "elf/layout/layout.h"

// What the DATA_SEGMENT functions found in the latest run of the script.
typedef struct {
  bool starts_page; // -z separate-loadable-segments wants `start` on a page boundary.
  u64 start, end;
  u64 relro_end;   // A page boundary, or 0 if there is no RELRO range.
  u64 relro_size;  // The size of the range before its end was rounded up to a page.
  u64 relro_align; // The greatest alignment of any section since `start`.

  // shift_data_segment sets these. A shifted segment starts at `shift` modulo the page size.
  bool is_shifted;
  u64 shift;
} DataSegment;

// These return the values of DATA_SEGMENT_ALIGN(page_size, ...), DATA_SEGMENT_RELRO_END(offset,
// end) and DATA_SEGMENT_END(end). In the second, `offset` bytes after `end` are protected too.
u64 data_segment_align(DataSegment *data, u64 dot, u64 page_size);
u64 data_segment_relro_end(DataSegment *data, u64 offset, u64 end, u64 max_page_size);
u64 data_segment_end(DataSegment *data, u64 end);

// Call this for each output section as it gets its address and size.
void note_relro_alignment(DataSegment *data, const OutputSection *output);

// Decides, after the first run of the script, where the data segment starts in later runs.
void shift_data_segment(DataSegment *data, u64 common_page_size);

bool is_relro(const DataSegment *data, const OutputSection *output);

// Extends a PT_GNU_RELRO segment from the end of its last section to the page boundary. The PT_LOAD
// in `segments` that contains it is extended too if need be, since mprotect needs mapped memory.
void extend_relro(ElfPhdr *relro, Segments segments, const DataSegment *data, u64 max_page_size);
