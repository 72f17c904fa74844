// i386's PLT code. synthetic/plt.h explains the PLT and lazy binding.
//
// An i386 instruction cannot address memory relative to itself. So an entry either has the absolute
// address of its word of .got.plt (relocated by R_386_JMP_SLOT), or relies on the psABI's rule that
// position-independent code has the address of .got.plt in %ebx at every call through the PLT:
//
//           At a fixed address     Position-independent
//   .plt:   push .got.plt+4        push 4(%ebx)
//           jmp *.got.plt+8        jmp *8(%ebx)
//   f@plt:  jmp *f@got.plt         jmp *f@got.plt-.got.plt(%ebx)
//           push $offset           push $offset                    (of f's relocation in .rel.plt)
//           jmp .plt               jmp .plt
//
// An ifunc's entry also serves as the function's address, so a call through a pointer may reach it
// with anything in %ebx. In position-independent output it has a third form, pic_ifunc_entry.
#include "elf/arch/i386/i386.h"

#include "base/diagnostics.h"
#include "elf/synthetic/plt_unwind.h"

enum { PLT_ENTRY_SIZE = 16, PIC_IFUNC_ENTRY_SIZE = 32 };

// Adding this to a ModRM byte turns the operand N (00...101) into N(%ebx) (10...011).
enum { MODRM_TO_EBX_BASE = 0x83 - 0x05 };

// clang-format off
static const u8 header[PLT_ENTRY_SIZE] = {
  0xff, 0x35, 0, 0, 0, 0, // push .got.plt+4
  0xff, 0x25, 0, 0, 0, 0, // jmp *.got.plt+8
};

static const u8 lazy_entry[PLT_ENTRY_SIZE] = {
  0xff, 0x25, 0, 0, 0, 0, // jmp *f@got.plt
  0x68, 0, 0, 0, 0,       // push $offset
  0xe9, 0, 0, 0, 0,       // jmp .plt
};

// This entry finds its own address with a call. Any register may hold an argument, so it restores
// %eax, and jumps by leaving the target on the stack for `ret`.
static const u8 pic_ifunc_entry[PIC_IFUNC_ENTRY_SIZE] = {
  0x50,                   // push %eax
  0xe8, 0, 0, 0, 0,       // call here
  0x58,                   // here: pop %eax
  0x8b, 0x80, 0, 0, 0, 0, // mov f@got.plt-here(%eax), %eax
  0x87, 0x04, 0x24,       // xchg %eax, (%esp)
  0xc3,                   // ret
};
// clang-format on

// The header is reached with the relocation's offset on the stack. The other rows follow each
// `push`, `call` and `pop`.
enum { DWARF_ESP = 4, DWARF_EIP = 8 };
static const PltFrames frames = {DWARF_ESP,
                                 DWARF_EIP,
                                 .ra_size = 4,
                                 .header = {{0, 4}, {6, 8}},
                                 .entry = {{0, 0}, {11, 4}},
                                 .ifunc_entry = {{0, 0}, {1, 4}, {6, 8}, {7, 4}}};

PltShape i386_shape_plt(PltOptions plt_options) {
  if (plt_options.has_landing_pads)
    fatal("indirect branch tracking is not supported for i386");
  return (PltShape){.header_size = PLT_ENTRY_SIZE,
                    .entry_size = PLT_ENTRY_SIZE,
                    .ifunc_entry_size = plt_options.is_pic ? PIC_IFUNC_ENTRY_SIZE : PLT_ENTRY_SIZE,
                    .got_plt_header_words = 3,
                    .frames = &frames,
                    .options = plt_options};
}

// Makes a `push` or `jmp` refer to the word of .got.plt whose index is `slot`.
static void store_got_plt_operand(const PltImage *image, u8 *instruction, u32 slot) {
  instruction[1] += image->shape.options.is_pic ? MODRM_TO_EBX_BASE : 0;
  store32(instruction + 2,
          (image->shape.options.is_pic ? 0 : image->got_plt_address) + slot * sizeof(u32));
}

static void write_entry(const PltImage *image, u32 number) {
  u64 offset = image->shape.header_size + plt_entry_offset(&image->shape, number),
      address = image->plt_address + offset;
  u32 slot = image->shape.got_plt_header_words + number;
  if (image->shape.options.is_pic && number >= image->shape.imported_count) {
    u8 *code = memcpy(image->plt + offset, pic_ifunc_entry, sizeof pic_ifunc_entry);
    store32(code + 9, image->got_plt_address + slot * sizeof(u32) - (address + 6));
    return;
  }
  u8 *code = memcpy(image->plt + offset, lazy_entry, sizeof lazy_entry);
  store_got_plt_operand(image, code, slot);
  store32(code + 7, number * sizeof(Elf32Rel));
  store32(code + 12, -(offset + PLT_ENTRY_SIZE));
  store32(image->got_plt + slot * sizeof(u32), address + 6);
}

void i386_write_plt(const PltImage *image) {
  if (image->shape.header_size && image->begin == 0) {
    memcpy(image->plt, header, sizeof header);
    store_got_plt_operand(image, image->plt, 1);
    store_got_plt_operand(image, image->plt + 6, 2);
  }
  for (u32 i = image->begin; i < image->end; i++)
    write_entry(image, i);
}
