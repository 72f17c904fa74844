// Unwind records for the PLT.
//
// A signal may interrupt the program anywhere, as a profiler's does. If it lands in the PLT, the
// unwinder needs a record for that code, or else the backtrace ends there. No compiler wrote the
// PLT (plt.h), so the linker supplies the records, unless --no-ld-generated-unwind-info is given.
// It adds them only to the tables that the inputs have: .eh_frame, .sframe or both.
//
// All that an unwinder must know about the PLT is how much it has pushed. Each processor says that
// once, in a PltFrames, and both kinds of record are derived from it. On x86-64:
//
//                              pushed   the canonical frame address (CFA)
//   f@plt+0   jmp *slot(%rip)  0        %rsp+8, since the call pushed the return address
//        +6   push $n          0
//        +11  jmp .plt         8        %rsp+16
//
// In .eh_frame, one DWARF expression covers any number of such entries, by computing the CFA from
// the low bits of the instruction's address: %rsp + 8 + (((%rip & 15) >= 11) << 3).
#pragma once

#include "elf/synthetic/plt.h"

// From the offset `start` in its block of code, the PLT has `pushed` bytes on the stack.
typedef struct {
  u8 start, pushed;
} FrameRow;

// The first row of a block starts at 0, and any other row that does so is unused. So rows that are
// all zero describe code that never moves the stack pointer.
enum { MOST_FRAME_ROWS = 4 };

typedef struct PltFrames {
  u8 sp_register, ra_register; // The DWARF numbers of the stack pointer and the return address.
  u8 ra_size;                  // What a call pushes. It is 0 if the address stays in a register.
  FrameRow header[MOST_FRAME_ROWS], entry[MOST_FRAME_ROWS];
  // This is for an ifunc's entry, and only if that differs in size from the others.
  FrameRow ifunc_entry[MOST_FRAME_ROWS];
} PltFrames;

static inline u8 cfa_offset(const PltFrames *frames, const FrameRow *row) {
  return frames->ra_size + row->pushed;
}

// Consecutive blocks of code that have the same rows. Each range gets one FDE.
typedef struct {
  SyntheticSection section;
  u64 offset;
  u32 block_size, block_count;
  const FrameRow *rows;
  u32 row_count;
} PltRange;

typedef struct {
  const PltFrames *frames;
  VEC(PltRange) ranges;
  u32 eh_fde_count; // The number of ranges, or 0 if the output has no .eh_frame for them.
} PltUnwind;

PltUnwind plan_plt_unwind(const Link *link, const PltShape *shape, const PltEntries *entries);

// These cover the records in .eh_frame. Writing also fills in the end of Image.fde_table.
void size_plt_eh_frame(Extent *extents, const PltUnwind *unwind, const ElfClass *class);
void write_plt_eh_frame(const struct Image *image);
