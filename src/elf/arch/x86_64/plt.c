// x86-64's PLT code. synthetic/plt.h explains the PLT and lazy binding. The forms are the psABI's,
// because debuggers and disassemblers recognise entries by their bytes.
//
// Entry n jumps through its word of .got.plt, which has an R_X86_64_JUMP_SLOT relocation. With
// indirect branch tracking (IBT), whatever an indirect jump may reach must start with `endbr64`.
// Both halves of the entry need one, and 16 bytes are too few, so the first moves to .plt.sec:
//
//   Without IBT                             With IBT
//   .plt:   push .got.plt+8(%rip)           .plt:      (the same header)
//           jmp *.got.plt+16(%rip)          .plt.sec:
//   f@plt:  jmp *f@got.plt(%rip)            f@plt:     endbr64
//                                                      jmp *f@got.plt(%rip)
//   lazy:   push $n                         lazy:      endbr64           (in .plt)
//           jmp .plt                                   push $n
//                                                      jmp .plt
//
// The word of .got.plt points at `lazy` until the loader has bound the function.
#include "elf/arch/x86_64/x86_64.h"

#include "base/diagnostics.h"
#include "elf/synthetic/plt_unwind.h"

enum { PLT_HEADER_SIZE = 16, PLT_ENTRY_SIZE = 16, GOT_PLT_HEADER_WORDS = 3 };
_Static_assert(PLT_HEADER_SIZE == PLT_ENTRY_SIZE, "copy_template() copies both");

// clang-format off
static const u8 header[PLT_HEADER_SIZE] = {
  0xff, 0x35, 0, 0, 0, 0,             // push .got.plt+8(%rip)
  0xff, 0x25, 0, 0, 0, 0,             // jmp *.got.plt+16(%rip)
  0x0f, 0x1f, 0x40, 0x00,             // nop
};

static const u8 lazy_entry[PLT_ENTRY_SIZE] = {
  0xff, 0x25, 0, 0, 0, 0,             // jmp *f@got.plt(%rip)
  0x68, 0, 0, 0, 0,                   // push $n
  0xe9, 0, 0, 0, 0,                   // jmp .plt
};

static const u8 ibt_lazy_entry[PLT_ENTRY_SIZE] = {
  0xf3, 0x0f, 0x1e, 0xfa,             // endbr64
  0x68, 0, 0, 0, 0,                   // push $n
  0xe9, 0, 0, 0, 0,                   // jmp .plt
  0x66, 0x90,                         // nop
};

static const u8 ibt_plt_sec_entry[PLT_ENTRY_SIZE] = {
  0xf3, 0x0f, 0x1e, 0xfa,             // endbr64
  0xff, 0x25, 0, 0, 0, 0,             // jmp *f@got.plt(%rip)
  0x66, 0x0f, 0x1f, 0x44, 0x00, 0x00, // nop
};
// clang-format on

// The header is reached with the entry's number on the stack. The other rows follow each `push`.
enum { DWARF_RSP = 7, DWARF_RIP = 16 };
static const PltFrames frames = {DWARF_RSP, DWARF_RIP, .ra_size = 8, .header = {{0, 8}, {6, 16}},
                                 .entry = {{0, 0}, {11, 8}}};
static const PltFrames ibt_frames = {DWARF_RSP, DWARF_RIP, .ra_size = 8,
                                     .header = {{0, 8}, {6, 16}}, .entry = {{0, 0}, {9, 8}}};

// The header or an entry, in the output.
typedef struct {
  u8 *data;
  u64 address;
} PltCode;

PltShape x86_64_shape_plt(PltOptions plt_options) {
  return (PltShape){.header_size = PLT_HEADER_SIZE,
                    .entry_size = PLT_ENTRY_SIZE,
                    .ifunc_entry_size = PLT_ENTRY_SIZE,
                    .got_plt_header_words = GOT_PLT_HEADER_WORDS,
                    .has_plt_sec = plt_options.has_landing_pads,
                    .frames = plt_options.has_landing_pads ? &ibt_frames : &frames,
                    .options = plt_options};
}

static PltCode copy_template(u8 *table, u64 address, u64 offset,
                             const u8 code[static PLT_ENTRY_SIZE]) {
  return (PltCode){memcpy(table + offset, code, PLT_ENTRY_SIZE), address + offset};
}

// Fills in the displacement at the offset `field`, which ends its instruction.
static void store_pc32(PltCode code, u32 field, u64 target) {
  i64 distance = (i64)(target - (code.address + field + 4));
  if (distance != (i32)distance)
    report_error(0, "the PLT is more than 2 GiB from .got.plt");
  store32(code.data + field, distance);
}

static void write_entry(const PltImage *image, u64 number) {
  u64 slot = (GOT_PLT_HEADER_WORDS + number) * sizeof(u64);
  u64 offset = image->shape.header_size + number * PLT_ENTRY_SIZE;
  PltCode entry = copy_template(image->plt, image->plt_address, offset,
                                image->plt_sec ? ibt_lazy_entry : lazy_entry);
  u32 push = image->plt_sec ? 4 : 6; // The offset of the `push`.
  store32(entry.data + push + 1, number);
  store_pc32(entry, push + 6, image->plt_address);
  store64(image->got_plt + slot, entry.address + (image->plt_sec ? 0 : push));
  if (image->plt_sec)
    store_pc32(copy_template(image->plt_sec, image->plt_sec_address, number * PLT_ENTRY_SIZE,
                             ibt_plt_sec_entry),
               6, image->got_plt_address + slot);
  else
    store_pc32(entry, 2, image->got_plt_address + slot);
}

void x86_64_write_plt(const PltImage *image) {
  if (image->shape.header_size && image->begin == 0) {
    PltCode code = copy_template(image->plt, image->plt_address, 0, header);
    store_pc32(code, 2, image->got_plt_address + 8);
    store_pc32(code, 8, image->got_plt_address + 16);
  }
  for (u32 i = image->begin; i < image->end; i++)
    write_entry(image, i);
}
