// Finds a function's stack check by its `cmp`, and rewrites it as x86_split_stack.h shows. x86.h
// explains the ModRM byte.
#include "elf/arch/x86_split_stack.h"

enum { REX_R = 0x04, MODRM_REG = 0x38, LONGEST_CHECK = 9 };

// One processor's instructions, encoded with register 0.
typedef struct {
  u8 cmp[LONGEST_CHECK], cmp_size;
  u8 register_bits[LONGEST_CHECK]; // The bits of `cmp` that select the register.
  u8 lea[4], lea_size;             // Without the 32-bit displacement that follows.
  u8 stc_and_nop[LONGEST_CHECK];   // It is as long as `cmp`.
} StackCheck;

static bool is_cmp(const StackCheck *check, const u8 *code) {
  for (u32 i = 0; i < check->cmp_size; i++)
    if ((code[i] & ~check->register_bits[i]) != check->cmp[i])
      return false;
  return true;
}

// Whether `lea` loads the register that `cmp` compares. After the segment prefix of `cmp`, the two
// have the register in the same bits.
static bool is_lea_for(const StackCheck *check, const u8 *lea, const u8 *cmp) {
  for (u32 i = 0; i < check->lea_size; i++)
    if (lea[i] != (check->lea[i] | (cmp[i + 1] & check->register_bits[i + 1])))
      return false;
  return true;
}

// Returns false if no `lea` comes before the `cmp` at `offset`, or if its displacement cannot hold
// the new size.
static bool enlarge_frame(const StackCheck *check, u8 *code, u64 offset, u64 extra) {
  u32 size = check->lea_size + sizeof(i32);
  if (offset < size || !is_lea_for(check, code + offset - size, code + offset))
    return false;
  u8 *field = code + offset - sizeof(i32);
  i64 displacement = (i32)load32(field);
  if (extra > (u64)(displacement - INT32_MIN))
    return false;
  store32(field, displacement - extra);
  return true;
}

static bool adjust(const StackCheck *check, u8 *code, u64 size, u64 extra) {
  for (u64 offset = 0; offset + check->cmp_size <= size; offset++) {
    if (!is_cmp(check, code + offset))
      continue;
    if (!enlarge_frame(check, code, offset, extra))
      memcpy(code + offset, check->stc_and_nop, check->cmp_size);
    return true;
  }
  return false;
}

bool x86_64_adjust_stack_check(u8 *code, u64 size, u64 extra) {
  static const StackCheck check = {
      .cmp = {0x64, 0x48, 0x3b, 0x04, 0x25, 0x70, 0, 0, 0}, // cmp %fs:0x70, %rax
      .cmp_size = 9,
      .register_bits = {0, REX_R, 0, MODRM_REG},
      .lea = {0x48, 0x8d, 0x84, 0x24}, // lea N(%rsp), %rax
      .lea_size = 4,
      .stc_and_nop = {0xf9, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0}};
  return adjust(&check, code, size, extra);
}

bool i386_adjust_stack_check(u8 *code, u64 size, u64 extra) {
  static const StackCheck check = {
      .cmp = {0x65, 0x3b, 0x05, 0x30, 0, 0, 0}, // cmp %gs:0x30, %eax
      .cmp_size = 7,
      .register_bits = {0, 0, MODRM_REG},
      .lea = {0x8d, 0x84, 0x24}, // lea N(%esp), %eax
      .lea_size = 3,
      .stc_and_nop = {0xf9, 0x8d, 0xb6, 0, 0, 0, 0}}; // The no-op is lea 0(%esi), %esi.
  return adjust(&check, code, size, extra);
}
