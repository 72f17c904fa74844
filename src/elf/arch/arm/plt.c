// Arm's PLT code. synthetic/plt.h explains the PLT and lazy binding.
//
//   .plt:  push {lr}                      f@plt:  add ip, pc, #0xN0000000
//          add  lr, pc, #0xN0000000               add ip, ip, #0x0NN00000
//          add  lr, lr, #0x0NN00000               add ip, ip, #0x000NN000
//          add  lr, lr, #0x000NN000               ldr pc, [ip, #0xNNN]!
//          ldr  pc, [lr, #0xNNN]!
//
// The immediates add up to the distance to a word of .got.plt, which may be anywhere, and the code
// holds no data, so it can be execute-only. The last instruction leaves that word's address in its
// register. For the header it is the third word. The loader tells which function is meant from the
// difference between ip and lr.
//
// A Cortex-M has no Arm state, so its PLT does the same with MOVW and MOVT:
//
//   .plt:  push  {lr}                     f@plt:  movw  ip, #0xNNNN
//          movw  lr, #0xNNNN                      movt  ip, #0xNNNN
//          movt  lr, #0xNNNN                      add   ip, pc
//          add   lr, pc                           ldr.w pc, [ip]
//          ldr.w pc, [lr, #8]!
#include "elf/arch/arm/fields.h"
#include "elf/synthetic/plt_unwind.h"

enum { ARM_HEADER_SIZE = 20, THUMB_HEADER_SIZE = 16, ENTRY_SIZE = 16, GOT_PLT_HEADER_WORDS = 3 };
enum { IP = 12, SP = 13, LR = 14, PC = 15 }; // DWARF has the same numbers.

static const PltFrames arm_frames = {SP, LR, .header = {{0, 0}, {4, 4}}};
static const PltFrames thumb_frames = {SP, LR, .header = {{0, 0}, {2, 4}}};

PltShape arm_shape_plt(PltOptions plt_options) {
  bool is_thumb = !(plt_options.abi_features & ARM_HAS_ARM_STATE);
  return (PltShape){.header_size = is_thumb ? THUMB_HEADER_SIZE : ARM_HEADER_SIZE,
                    .entry_size = ENTRY_SIZE,
                    .ifunc_entry_size = ENTRY_SIZE,
                    .got_plt_header_words = GOT_PLT_HEADER_WORDS,
                    .isa_bit = is_thumb ? THUMB_BIT : 0,
                    .mapping_symbol = is_thumb ? "$t" : "$a",
                    .frames = is_thumb ? &thumb_frames : &arm_frames,
                    .options = plt_options};
}

// In these two, `distance` is from `code` to the word of .got.plt.
static void write_arm_jump(u8 *code, u32 scratch, u32 distance) {
  enum { ADD = 0xe2800000, LDR_AND_UPDATE = 0xe5b0f000 };
  u32 offset = distance - pc_bias(false), add = ADD | scratch << 12;
  store32(code, add | PC << 16 | 2 << 8 | bits_of(offset, 28, 4));
  store32(code + 4, add | scratch << 16 | 6 << 8 | bits_of(offset, 20, 8));
  store32(code + 8, add | scratch << 16 | 10 << 8 | bits_of(offset, 12, 8));
  store32(code + 12, LDR_AND_UPDATE | scratch << 16 | bits_of(offset, 0, 12));
}

static void write_thumb_jump(u8 *code, u32 scratch, u32 distance, u32 load) {
  enum { MOVW = 0xf2400000, MOVT = 0xf2c00000, ADD_PC_TO_HIGH = 0x44f8 };
  u32 offset = distance - 8 - pc_bias(true);
  RelocType low = {.form = FORM_THUMB_MOV}, high = {.form = FORM_THUMB_MOV, .shift = 16};
  store_thumb32(code, encode_field(MOVW | scratch << 8, low, offset));
  store_thumb32(code + 4, encode_field(MOVT | scratch << 8, high, offset));
  store16(code + 8, ADD_PC_TO_HIGH | (scratch & 7));
  store_thumb32(code + 10, load);
}

static void write_header(const PltImage *image) {
  u32 distance = image->got_plt_address - image->plt_address;
  if (image->shape.isa_bit) {
    store16(image->plt, 0xb500);                                    // push {lr}
    write_thumb_jump(image->plt + 2, LR, distance - 2, 0xf85eff08); // ldr.w pc, [lr, #8]!
  } else {
    store32(image->plt, 0xe52de004); // push {lr}
    write_arm_jump(image->plt + 4, LR, distance + 8 - 4);
  }
}

static void write_entry(const PltImage *image, u32 number) {
  u32 offset = image->shape.header_size + plt_entry_offset(&image->shape, number);
  u32 slot = (GOT_PLT_HEADER_WORDS + number) * sizeof(u32);
  u32 distance = image->got_plt_address + slot - (image->plt_address + offset);
  if (image->shape.isa_bit) {
    write_thumb_jump(image->plt + offset, IP, distance, 0xf8dcf000); // ldr.w pc, [ip]
    store16(image->plt + offset + 14, THUMB_NOP);
  } else {
    write_arm_jump(image->plt + offset, IP, distance);
  }
  store32(image->got_plt + slot, image->plt_address | image->shape.isa_bit);
}

void arm_write_plt(const PltImage *image) {
  if (image->begin == 0 &&
      !(image->shape.options.abi_features & (ARM_HAS_ARM_STATE | ARM_HAS_THUMB2)))
    report_error(0, "the output needs a PLT, for which Armv6-M and Armv8-M Baseline lack the "
                    "instructions; link statically, or give the functions hidden visibility");
  if (image->shape.header_size && image->begin == 0)
    write_header(image);
  for (u32 i = image->begin; i < image->end; i++)
    write_entry(image, i);
}
