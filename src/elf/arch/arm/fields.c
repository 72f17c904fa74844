// The fields of instructions, which fields.h lists: decoding them, encoding them, and checking that
// a value fits. The addends of REL relocations come last.
#include "elf/arch/arm/fields.h"

#include "elf/sections/contents.h"

// A load or store holds the magnitude of its offset, and adds that if U is set. ADD and SUB are two
// opcodes, as are the two forms of ADR.W.
enum { U_BIT = 1 << 23, ALU_ADD = 1 << 23, ALU_SUB = 1 << 22, ADR_SUBTRACTS = 1 << 23 | 1 << 21 };

static u32 magnitude_of(u32 value) { return (i32)value < 0 ? -value : value; }
static i32 negated_if(bool is_negative, u32 magnitude) {
  return (i32)(is_negative ? -magnitude : magnitude);
}

// Decoding

static u32 decode_rotated(u32 instruction) {
  u32 byte = instruction & 0xff, rotation = 2 * bits_of(instruction, 8, 4);
  return byte >> rotation | byte << (-rotation & 31);
}

static u32 decode_thumb_imm12(u32 instruction) {
  return bits_of(instruction, 26, 1) << 11 | bits_of(instruction, 12, 3) << 8 |
         (instruction & 0xff);
}

static i32 decode_jump19(u32 instruction) {
  return sign_extend(bits_of(instruction, 26, 1) << 20 | bits_of(instruction, 11, 1) << 19 |
                         bits_of(instruction, 13, 1) << 18 | bits_of(instruction, 16, 6) << 12 |
                         bits_of(instruction, 0, 11) << 1,
                     21);
}

// A field that only goes forwards holds an addend of -4 as its largest value.
static i32 with_bias_of_4(u32 value, u32 bits) { return (i32)bits_of(value + 4, 0, bits) - 4; }

i32 decode_field(u32 instruction, RelocType type) {
  bool is_down = !(instruction & U_BIT);
  switch ((Form)type.form) {
  case FORM_PREL31:
    return sign_extend(instruction, 31);
  case FORM_ARM_BRANCH:
    return arm_branch_offset(instruction);
  case FORM_ARM_MOV:
    return sign_extend(bits_of(instruction, 16, 4) << 12 | (instruction & 0xfff), 16);
  case FORM_ARM_ALU:
    return negated_if(instruction & ALU_SUB, decode_rotated(instruction));
  case FORM_ARM_LDR:
  case FORM_THUMB_PC12:
    return negated_if(is_down, instruction & 0xfff);
  case FORM_ARM_LDRS:
    return negated_if(is_down, bits_of(instruction, 8, 4) << 4 | (instruction & 0xf));
  case FORM_ARM_LDC:
    return negated_if(is_down, (instruction & 0xff) << 2);
  case FORM_THUMB_BRANCH:
    return thumb_branch_offset(instruction);
  case FORM_THUMB_JUMP19:
    return decode_jump19(instruction);
  case FORM_THUMB_JUMP11:
    return sign_extend(instruction << 1, 12);
  case FORM_THUMB_JUMP8:
    return sign_extend(instruction << 1, 9);
  case FORM_THUMB_CBZ:
    return with_bias_of_4(bits_of(instruction, 9, 1) << 6 | bits_of(instruction, 3, 5) << 1, 7);
  case FORM_THUMB_MOV:
    return sign_extend(bits_of(instruction, 16, 4) << 12 | decode_thumb_imm12(instruction), 16);
  case FORM_THUMB_BYTE:
    return (u8)instruction;
  case FORM_THUMB_ABS5:
    return (i32)bits_of(instruction, 6, 5) << 2;
  case FORM_THUMB_PC8:
    return with_bias_of_4(instruction << 2, 10);
  case FORM_THUMB_ADR:
    return negated_if(instruction & ADR_SUBTRACTS, decode_thumb_imm12(instruction));
  default:
    return 0;
  }
}

// Encoding

// An Arm immediate is a byte at an even position. Returns the position of the highest such byte.
static u32 top_byte_position(u32 value) {
  return value >> 8 ? 24 - (__builtin_clz(value) & ~1) : 0;
}

// A long offset is spread over up to three instructions, each of which takes a *group*: the highest
// byte of what the earlier ones have left. This returns what is left for the group `number`.
static u32 residual(u32 magnitude, u32 number) {
  for (; number; number--)
    magnitude &= (1U << top_byte_position(magnitude)) - 1;
  return magnitude;
}

static u32 encode_rotated(u32 magnitude) {
  u32 position = top_byte_position(magnitude);
  return (-position & 31) / 2 << 8 | magnitude >> position;
}

static u32 encode_thumb_imm12(u32 value) {
  return bits_of(value, 11, 1) << 26 | bits_of(value, 8, 3) << 12 | (value & 0xff);
}

static u32 encode_jump19(u32 value) {
  return bits_of(value, 20, 1) << 26 | bits_of(value, 19, 1) << 11 | bits_of(value, 18, 1) << 13 |
         bits_of(value, 12, 6) << 16 | bits_of(value, 1, 11);
}

static u32 replace(u32 instruction, u32 mask, u32 bits) {
  return (instruction & ~mask) | (bits & mask);
}

static u32 encode_signed_offset(u32 instruction, RelocType type, u32 value) {
  bool is_negative = (i32)value < 0;
  u32 rest = residual(magnitude_of(value), type.shift), up = is_negative ? 0 : U_BIT;
  switch ((Form)type.form) {
  case FORM_ARM_ALU:
    return replace(instruction, ALU_ADD | ALU_SUB | 0xfff,
                   (is_negative ? ALU_SUB : ALU_ADD) | encode_rotated(rest));
  case FORM_ARM_LDRS:
    return replace(instruction, U_BIT | 0xf0f, up | bits_of(rest, 4, 4) << 8 | (rest & 0xf));
  case FORM_ARM_LDC:
    return replace(instruction, U_BIT | 0xff, up | bits_of(rest, 2, 8));
  case FORM_THUMB_ADR:
    return replace(instruction, ADR_SUBTRACTS | 0x040070ff,
                   (is_negative ? ADR_SUBTRACTS : 0) | encode_thumb_imm12(rest));
  default:
    return replace(instruction, U_BIT | 0xfff, up | (rest & 0xfff));
  }
}

u32 encode_field(u32 instruction, RelocType type, u32 value) {
  u32 part = value >> type.shift;
  switch ((Form)type.form) {
  case FORM_PREL31:
    return replace(instruction, 0x7fffffff, value);
  case FORM_ARM_BRANCH:
    return with_arm_branch_offset(instruction, value);
  case FORM_ARM_MOV:
    return replace(instruction, 0xf0fff, bits_of(part, 12, 4) << 16 | (part & 0xfff));
  case FORM_THUMB_BRANCH:
    return with_thumb_branch_offset(instruction, value);
  case FORM_THUMB_JUMP19:
    return replace(instruction, 0x043f2fff, encode_jump19(value));
  case FORM_THUMB_JUMP11:
    return replace(instruction, 0x7ff, value >> 1);
  case FORM_THUMB_JUMP8:
    return replace(instruction, 0xff, value >> 1);
  case FORM_THUMB_CBZ:
    return replace(instruction, 0x2f8, bits_of(value, 6, 1) << 9 | bits_of(value, 1, 5) << 3);
  case FORM_THUMB_MOV:
    return replace(instruction, 0x040f70ff, bits_of(part, 12, 4) << 16 | encode_thumb_imm12(part));
  case FORM_THUMB_BYTE:
    return replace(instruction, 0xff, part);
  case FORM_THUMB_ABS5:
    return replace(instruction, 0x7c0, value >> 2 << 6);
  case FORM_THUMB_PC8:
    return replace(instruction, 0xff, value >> 2);
  case FORM_DATA:
  case FORM_NO_FIELD:
    return instruction;
  default:
    return encode_signed_offset(instruction, type, value);
  }
}

// Checking

static bool has_signed_offset(Form form) {
  return (form >= FORM_ARM_ALU && form <= FORM_ARM_LDC) || form >= FORM_THUMB_PC12;
}

// The field must take all that the earlier groups have left.
static void check_signed_offset(const RelocContext *context, const ElfRela *reloc, RelocType type,
                                u32 value, u32 encoded) {
  if (type.range != RANGE_ANY &&
      magnitude_of(decode_field(encoded, type)) != residual(magnitude_of(value), type.shift))
    report_bad_reloc(
        context, reloc,
        format("is out of range: the instruction cannot encode an offset of %d", (i32)value));
}

void store_arm_field(const RelocContext *context, const ElfRela *reloc, RelocType type, u64 value) {
  u8 *field = field_of(context, reloc);
  if (!type.form) {
    store_field(context, reloc, type, field, value);
    return;
  }
  if (type.form >= FORM_THUMB_PC8)
    value += (context->address + reloc->r_offset) & 2;
  u32 encoded = encode_field(load_instruction(field, type), type, value);
  if (has_signed_offset(type.form))
    check_signed_offset(context, reloc, type, value, encoded);
  else
    check_range(context, reloc, type, (i32)value);
  if (type.form == FORM_THUMB_ABS5 || type.form == FORM_THUMB_PC8)
    check_alignment(context, reloc, value, 4);
  store_instruction(field, type, encoded);
}

// Addends

// Nearly all addends in code are words or are in long branches. Those come in no order that the
// processor could predict, so all three are decoded and one is picked.
static ALWAYS_INLINE i64 read_addend(const u8 *field, RelocType type) {
  bool is_usual = (type.width == 4) & ((type.form == FORM_DATA) | (type.form == FORM_ARM_BRANCH) |
                                       (type.form == FORM_THUMB_BRANCH));
  if (UNLIKELY(!is_usual))
    return type.form ? decode_field(load_instruction(field, type), type)
                     : whole_addend(field, type.width);
  u32 word = load32(field);
  i32 addends[] = {(i32)word, arm_branch_offset(word), thumb_branch_offset(swap_halfwords(word))};
  return addends[(type.form == FORM_ARM_BRANCH) + 2 * (type.form == FORM_THUMB_BRANCH)];
}

void arm_read_relocs(Bytes contents, const Elf32Rel *table, u32 count, ElfRela *relocs) {
  const RelocTable types = arm_eabi_target.relocs;
  for (u32 i = 0; i < count; i++) {
    ElfRela reloc = widen_rel(table[i]);
    RelocType type = look_up_reloc(&types, reloc.r_type);
    if (type.width && fits(reloc.r_offset, type.width, contents.size))
      reloc.r_addend = reloc.r_type == R_ARM_ABS32
                           ? (i32)load32(contents.data + reloc.r_offset)
                           : read_addend(contents.data + reloc.r_offset, type);
    relocs[i] = reloc;
  }
}

// The addend is that of the whole value, whichever part or group of it the field is for.
void arm_write_addend(const RelocContext *context, const ElfRela *reloc, i64 addend) {
  RelocType type = look_up_reloc(&context->link->target->relocs, reloc->r_type);
  type.shift = 0;
  u8 *field = field_of(context, reloc);
  u32 encoded = encode_field(load_instruction(field, type), type, addend);
  if (decode_field(encoded, type) != addend)
    report_bad_reloc(
        context, reloc,
        format("needs an addend of %ld under -r, which its instruction cannot hold", addend));
  store_instruction(field, type, encoded);
}
