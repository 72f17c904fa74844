// The instructions of each kind of veneer, and the choice among them.
//
// A veneer may change only ip (r12) and the condition flags (AAPCS32, "Use of IP by the linker").
// The shortest ones load the destination from a word that follows them, but not every core or
// program allows that:
//
//   - Execute-only code cannot be read, so the address must be built from immediates.
//   - Before Armv5T, loading the program counter never changes the state. Only BX does.
//   - The 16-bit Thumb instructions can load only r0 to r7. An older core changes to Arm state
//     instead. Armv6-M has none, and must save a register on the stack.
#include "elf/arch/arm/veneer_code.h"

#include "elf/arch/arm/fields.h"

static VeneerKind choose_arm_veneer(const Link *link, VeneerNeeds needs) {
  if (needs.is_execute_only && core_has(link, ARM_HAS_MOVW))
    return needs.is_pic ? ARM_MOVW_PIC : ARM_MOVW;
  if (needs.is_pic)
    return needs.is_to_thumb ? ARM_ADD_AND_BX : ARM_ADD_TO_PC;
  return needs.is_to_thumb && !core_has(link, ARM_HAS_BLX) ? ARM_LOAD_AND_BX : ARM_LOAD_PC;
}

VeneerKind choose_veneer(const Link *link, VeneerNeeds needs) {
  if (!needs.is_thumb)
    return choose_arm_veneer(link, needs);
  if (core_has(link, ARM_HAS_THUMB2) && !needs.is_pic && !needs.is_execute_only)
    return THUMB2_LOAD_PC;
  if (core_has(link, ARM_HAS_MOVW))
    return needs.is_pic ? THUMB_MOVW_PIC : THUMB_MOVW;
  if (core_has(link, ARM_HAS_ARM_STATE))
    return THUMB_TO_ARM_VENEER + choose_arm_veneer(link, needs);
  if (needs.is_execute_only)
    return needs.is_pic ? THUMB1_BYTES_PIC : THUMB1_BYTES;
  return needs.is_pic ? THUMB1_LOAD_PIC : THUMB1_LOAD;
}

// Emitting instructions

static const char ARM_CODE[] = "$a", THUMB_CODE[] = "$t", DATA[] = "$d";

static void emit(VeneerCode *code, const char *mapping, u32 bits, u32 size) {
  if (!code->part_count || code->parts[code->part_count - 1].mapping != mapping) {
    code->parts[code->part_count].mapping = mapping;
    code->parts[code->part_count++].offset = code->size;
  }
  memcpy(code->bytes + code->size, &bits, size);
  code->size += size;
}

static void arm(VeneerCode *code, u32 instruction) { emit(code, ARM_CODE, instruction, 4); }
static void thumb(VeneerCode *code, u32 instruction) { emit(code, THUMB_CODE, instruction, 2); }
static void word(VeneerCode *code, u32 value) { emit(code, DATA, value, 4); }

static void thumb32(VeneerCode *code, u32 instruction) {
  emit(code, THUMB_CODE, swap_halfwords(instruction), 4);
}

static u32 with_part(u32 instruction, Form form, u32 value, u32 shift) {
  return encode_field(instruction, (RelocType){.form = form, .shift = shift}, value);
}

static void thumb_branch(VeneerCode *code, u32 start, u32 destination) {
  u32 pc = start + code->size + pc_bias(true);
  thumb32(code, with_thumb_branch_offset(THUMB_B, (destination & ~THUMB_BIT) - pc));
}

// The veneers. `to` is the destination, and `distance` is how far that is from the first
// instruction. A number that is subtracted from it is the value that the `add` reads from pc.

static void assemble_arm_jump(VeneerCode *code, VeneerKind kind, u32 to, u32 distance) {
  enum { MOVW_IP = 0xe300c000, MOVT_IP = 0xe340c000, BX_IP = 0xe12fff1c };
  if (kind == ARM_LOAD_PC) {
    arm(code, 0xe51ff004); // ldr pc, [pc, #-4]
    word(code, to);
  } else if (kind == ARM_ADD_TO_PC) {
    arm(code, 0xe59fc000); // ldr ip, [pc]
    arm(code, 0xe08ff00c); // add pc, pc, ip
    word(code, distance - 12);
  } else if (kind == ARM_LOAD_AND_BX) {
    arm(code, 0xe59fc000); // ldr ip, [pc]
    arm(code, BX_IP);
    word(code, to);
  } else if (kind == ARM_ADD_AND_BX) {
    arm(code, 0xe59fc004); // ldr ip, [pc, #4]
    arm(code, 0xe08fc00c); // add ip, pc, ip
    arm(code, BX_IP);
    word(code, distance - 12);
  } else {
    u32 value = kind == ARM_MOVW_PIC ? distance - 16 : to;
    arm(code, with_part(MOVW_IP, FORM_ARM_MOV, value, 0));
    arm(code, with_part(MOVT_IP, FORM_ARM_MOV, value, 16));
    if (kind == ARM_MOVW_PIC)
      arm(code, 0xe08fc00c); // add ip, pc, ip
    arm(code, BX_IP);
  }
}

static void assemble_thumb2_jump(VeneerCode *code, VeneerKind kind, u32 to, u32 distance) {
  enum { MOVW_IP = 0xf2400c00, MOVT_IP = 0xf2c00c00 };
  if (kind == THUMB2_LOAD_PC) {
    thumb32(code, 0xf8dff000); // ldr.w pc, [pc]
    word(code, to);
    return;
  }
  u32 value = kind == THUMB_MOVW_PIC ? distance - 12 : to;
  thumb32(code, with_part(MOVW_IP, FORM_THUMB_MOV, value, 0));
  thumb32(code, with_part(MOVT_IP, FORM_THUMB_MOV, value, 16));
  if (kind == THUMB_MOVW_PIC)
    thumb(code, 0x44fc); // add ip, pc
  thumb(code, 0x4760);   // bx ip
}

// These push two words, overwrite the second with the destination, and pop that into pc.
static void assemble_thumb1_jump(VeneerCode *code, VeneerKind kind, u32 to, u32 distance) {
  bool is_pic = kind == THUMB1_LOAD_PIC || kind == THUMB1_BYTES_PIC, loads = kind < THUMB1_BYTES;
  u32 value = is_pic ? distance - (loads ? 8 : 20) : to;
  thumb(code, 0xb403); // push {r0, r1}
  if (loads)
    thumb(code, is_pic ? 0x4802 : 0x4801); // ldr r0, word
  else
    thumb(code, 0x2000 | value >> 24); // movs r0, #byte
  for (u32 shift = 24; !loads && shift;) {
    shift -= 8;
    thumb(code, 0x0200);                            // lsls r0, r0, #8
    thumb(code, 0x3000 | bits_of(value, shift, 8)); // adds r0, #byte
  }
  if (is_pic)
    thumb(code, 0x4478); // add r0, pc
  thumb(code, 0x9001);   // str r0, [sp, #4]
  thumb(code, 0xbd01);   // pop {r0, pc}
  if (is_pic)
    thumb(code, THUMB_NOP);
  if (loads)
    word(code, value);
}

static void assemble_jump(VeneerCode *code, VeneerKind kind, u32 to, u32 distance) {
  if (kind < THUMB_TO_ARM_VENEER) {
    assemble_arm_jump(code, kind, to, distance);
  } else if (kind < THUMB2_LOAD_PC) {
    thumb(code, 0x4778); // bx pc
    thumb(code, THUMB_NOP);
    assemble_arm_jump(code, kind - THUMB_TO_ARM_VENEER, to, distance - 4);
  } else if (kind < THUMB1_LOAD) {
    assemble_thumb2_jump(code, kind, to, distance);
  } else {
    assemble_thumb1_jump(code, kind, to, distance);
  }
}

// A descriptor is an argument and then a function, which takes the descriptor's address in r0.
static void assemble_tlsdesc_call(VeneerCode *code, bool is_thumb) {
  if (is_thumb) {
    thumb(code, 0x4470); // add r0, lr
    thumb(code, 0x6841); // ldr r1, [r0, #4]
    thumb(code, 0x4708); // bx r1
  } else {
    arm(code, 0xe08e0000); // add r0, lr, r0
    arm(code, 0xe5901004); // ldr r1, [r0, #4]
    arm(code, 0xe12fff11); // bx r1
  }
}

static void assemble_bx(VeneerCode *code, u32 source) {
  arm(code, 0xe3100001 | source << 16); // tst rN, #1
  arm(code, 0x01a0f000 | source);       // moveq pc, rN
  arm(code, 0xe12fff10 | source);       // bx rN
}

static void assemble_patch(VeneerCode *code, VeneerKind kind, VeneerOperands operands) {
  if (kind == ARM_PATCH) {
    u32 offset = operands.destination - (operands.address + pc_bias(false));
    arm(code, with_arm_branch_offset(ARM_B, offset));
    return;
  }
  if (kind == THUMB_CONDITIONAL_PATCH) {
    thumb(code, 0xd002 | operands.condition << 8); // b<cond> past the next two instructions
    thumb(code, THUMB_NOP);
    thumb_branch(code, operands.address, operands.next);
  }
  thumb_branch(code, operands.address, operands.destination);
}

VeneerCode assemble_veneer(VeneerKind kind, VeneerOperands operands) {
  VeneerCode code = {0};
  if (is_jump_veneer(kind))
    assemble_jump(&code, kind, operands.destination, operands.destination - operands.address);
  else if (is_erratum_patch(kind))
    assemble_patch(&code, kind, operands);
  else if (kind == ARM_V4BX)
    assemble_bx(&code, operands.destination);
  else
    assemble_tlsdesc_call(&code, kind == THUMB_TLSDESC_CALL);
  if (code.size % 4)
    thumb(&code, THUMB_NOP);
  return code;
}
