// The two Arm Target descriptors and their table of relocation types. arm.h introduces the
// processor.
#include "elf/arch/arm/cmse.h"
#include "elf/arch/arm/fields.h"

// The columns are AAELF32's number and name, the RelocKind, the Form, the width in bytes, how many
// low bits of the value the field leaves out (or its group), the Range, the number of bits that the
// Range applies to, and whether the formula lacks the Thumb bit. The macros abbreviate rows.
#define MARKER(X, number, name, kind) X(number, name, kind, DATA, 0, 0, ANY, 0, false)
#define ADDRESS(X, number, name, kind) X(number, name, kind, DATA, 4, 0, ANY, 32, false)
#define DISTANCE(X, number, name, kind) X(number, name, kind, DATA, 4, 0, SIGNED, 32, false)
#define BRANCH(X, number, name, form, width, bits)                                                 \
  X(number, name, BRANCH, form, width, 0, SIGNED, bits, false)
#define MOVES(X, number, prefix, suffix, kind, form)                                               \
  X(number, prefix##W_##suffix##_NC, kind, form, 4, 0, ANY, 0, false)                              \
  X(number + 1, prefix##T_##suffix, kind, form, 4, 16, ANY, 0, false)
#define LOAD(X, number, name, kind, form, group)                                                   \
  X(number, name, kind, form, 4, group, SIGNED, 0, true)
#define LOADS(X, number, name, kind, form)                                                         \
  LOAD(X, number, name##_G0, kind, form, 0)                                                        \
  LOAD(X, number + 1, name##_G1, kind, form, 1)                                                    \
  LOAD(X, number + 2, name##_G2, kind, form, 2)
#define ADDS(X, number, name, kind)                                                                \
  X(number, name##_G0_NC, kind, ARM_ALU, 4, 0, ANY, 0, false)                                      \
  X(number + 1, name##_G0, kind, ARM_ALU, 4, 0, SIGNED, 0, false)                                  \
  X(number + 2, name##_G1_NC, kind, ARM_ALU, 4, 1, ANY, 0, false)                                  \
  X(number + 3, name##_G1, kind, ARM_ALU, 4, 1, SIGNED, 0, false)                                  \
  X(number + 4, name##_G2, kind, ARM_ALU, 4, 2, SIGNED, 0, false)

// UNKNOWN marks the types that only the loader applies, and those that no current tool writes.
// TARGET1, TARGET2 and V4BX are changed by apply_options.
// clang-format off
#define RELOC_TYPES(X) \
  MARKER(X, 0, NONE, NONE) \
  BRANCH(X, 1, PC24, ARM_BRANCH, 4, 26) \
  ADDRESS(X, 2, ABS32, ABS_WORD) \
  DISTANCE(X, 3, REL32, PC) \
  LOAD(X, 4, LDR_PC_G0, PC, ARM_LDR, 0) \
  X(5, ABS16, ABS, DATA, 2, 0, EITHER, 16, true) \
  LOAD(X, 6, ABS12, ABS, ARM_LDR, 0) \
  X(7, THM_ABS5, ABS, THUMB_ABS5, 2, 0, UNSIGNED, 7, true) \
  X(8, ABS8, ABS, DATA, 1, 0, EITHER, 8, true) \
  DISTANCE(X, 9, SBREL32, SEGMENT_REL) \
  BRANCH(X, 10, THM_CALL, THUMB_BRANCH, 4, 25) \
  X(11, THM_PC8, PC, THUMB_PC8, 2, 0, UNSIGNED, 10, true) \
  MARKER(X, 12, BREL_ADJ, UNKNOWN) \
  MARKER(X, 13, TLS_DESC, UNKNOWN) \
  MARKER(X, 17, TLS_DTPMOD32, UNKNOWN) \
  MARKER(X, 18, TLS_DTPOFF32, UNKNOWN) \
  MARKER(X, 19, TLS_TPOFF32, UNKNOWN) \
  MARKER(X, 20, COPY, UNKNOWN) \
  MARKER(X, 21, GLOB_DAT, UNKNOWN) \
  MARKER(X, 22, JUMP_SLOT, UNKNOWN) \
  MARKER(X, 23, RELATIVE, UNKNOWN) \
  DISTANCE(X, 24, GOTOFF32, GOTREL) \
  DISTANCE(X, 25, BASE_PREL, GOT_BASE_PC) \
  DISTANCE(X, 26, GOT_BREL, GOT_OFF) \
  BRANCH(X, 27, PLT32, ARM_BRANCH, 4, 26) \
  BRANCH(X, 28, CALL, ARM_BRANCH, 4, 26) \
  BRANCH(X, 29, JUMP24, ARM_BRANCH, 4, 26) \
  BRANCH(X, 30, THM_JUMP24, THUMB_BRANCH, 4, 25) \
  MARKER(X, 31, BASE_ABS, UNKNOWN) \
  ADDRESS(X, 38, TARGET1, ABS_WORD) \
  MARKER(X, 39, SBREL31, UNKNOWN) \
  MARKER(X, 40, V4BX, NONE) \
  DISTANCE(X, 41, TARGET2, PC) \
  X(42, PREL31, PLT_PC, PREL31, 4, 0, SIGNED, 31, false) \
  MOVES(X, 43, MOV, ABS, ABS, ARM_MOV) \
  MOVES(X, 45, MOV, PREL, PC, ARM_MOV) \
  MOVES(X, 47, THM_MOV, ABS, ABS, THUMB_MOV) \
  MOVES(X, 49, THM_MOV, PREL, PC, THUMB_MOV) \
  BRANCH(X, 51, THM_JUMP19, THUMB_JUMP19, 4, 21) \
  X(52, THM_JUMP6, BRANCH, THUMB_CBZ, 2, 0, UNSIGNED, 7, false) \
  X(53, THM_ALU_PREL_11_0, PC, THUMB_ADR, 4, 0, SIGNED, 0, false) \
  LOAD(X, 54, THM_PC12, PC, THUMB_PC12, 0) \
  X(55, ABS32_NOI, ABS_WORD, DATA, 4, 0, ANY, 32, true) \
  X(56, REL32_NOI, PC, DATA, 4, 0, SIGNED, 32, true) \
  ADDS(X, 57, ALU_PC, PC) \
  LOAD(X, 62, LDR_PC_G1, PC, ARM_LDR, 1) \
  LOAD(X, 63, LDR_PC_G2, PC, ARM_LDR, 2) \
  LOADS(X, 64, LDRS_PC, PC, ARM_LDRS) \
  LOADS(X, 67, LDC_PC, PC, ARM_LDC) \
  ADDS(X, 70, ALU_SB, SEGMENT_REL) \
  LOADS(X, 75, LDR_SB, SEGMENT_REL, ARM_LDR) \
  LOADS(X, 78, LDRS_SB, SEGMENT_REL, ARM_LDRS) \
  LOADS(X, 81, LDC_SB, SEGMENT_REL, ARM_LDC) \
  MOVES(X, 84, MOV, BREL, SEGMENT_REL, ARM_MOV) \
  X(86, MOVW_BREL, SEGMENT_REL, ARM_MOV, 4, 0, UNSIGNED, 16, false) \
  MOVES(X, 87, THM_MOV, BREL, SEGMENT_REL, THUMB_MOV) \
  X(89, THM_MOVW_BREL, SEGMENT_REL, THUMB_MOV, 4, 0, UNSIGNED, 16, false) \
  DISTANCE(X, 90, TLS_GOTDESC, TLSDESC) \
  X(91, TLS_CALL, TLSDESC_CALL, ARM_BRANCH, 4, 0, SIGNED, 26, false) \
  X(92, TLS_DESCSEQ, TLSDESC_CALL, NO_FIELD, 4, 0, ANY, 0, false) \
  X(93, THM_TLS_CALL, TLSDESC_CALL, THUMB_BRANCH, 4, 0, SIGNED, 25, false) \
  MARKER(X, 94, PLT32_ABS, UNKNOWN) \
  MARKER(X, 95, GOT_ABS, UNKNOWN) \
  DISTANCE(X, 96, GOT_PREL, GOT_PC) \
  LOAD(X, 97, GOT_BREL12, GOT_OFF, ARM_LDR, 0) \
  LOAD(X, 98, GOTOFF12, GOTREL, ARM_LDR, 0) \
  MARKER(X, 100, GNU_VTENTRY, NONE) \
  MARKER(X, 101, GNU_VTINHERIT, NONE) \
  BRANCH(X, 102, THM_JUMP11, THUMB_JUMP11, 2, 12) \
  BRANCH(X, 103, THM_JUMP8, THUMB_JUMP8, 2, 9) \
  DISTANCE(X, 104, TLS_GD32, TLS_GD) \
  DISTANCE(X, 105, TLS_LDM32, TLS_LD) \
  DISTANCE(X, 106, TLS_LDO32, DTPOFF) \
  DISTANCE(X, 107, TLS_IE32, TLS_IE) \
  DISTANCE(X, 108, TLS_LE32, TLS_LE) \
  LOAD(X, 109, TLS_LDO12, DTPOFF, ARM_LDR, 0) \
  LOAD(X, 110, TLS_LE12, TLS_LE, ARM_LDR, 0) \
  MARKER(X, 111, TLS_IE12GP, UNKNOWN) \
  X(129, THM_TLS_DESCSEQ16, TLSDESC_CALL, NO_FIELD, 2, 0, ANY, 0, false) \
  MARKER(X, 130, THM_TLS_DESCSEQ32, UNKNOWN) \
  MARKER(X, 131, THM_GOT_BREL12, UNKNOWN) \
  X(132, THM_ALU_ABS_G0_NC, ABS, THUMB_BYTE, 2, 0, ANY, 0, false) \
  X(133, THM_ALU_ABS_G1_NC, ABS, THUMB_BYTE, 2, 8, ANY, 0, false) \
  X(134, THM_ALU_ABS_G2_NC, ABS, THUMB_BYTE, 2, 16, ANY, 0, false) \
  X(135, THM_ALU_ABS_G3, ABS, THUMB_BYTE, 2, 24, ANY, 0, false) \
  X(136, THM_BF16, PC, THUMB_BF, 4, 0, SIGNED, 17, false) \
  X(137, THM_BF12, PC, THUMB_BF, 4, 0, SIGNED, 13, false) \
  X(138, THM_BF18, PC, THUMB_BF, 4, 0, SIGNED, 19, false) \
  MARKER(X, 160, IRELATIVE, UNKNOWN)
// clang-format on

enum { TYPE_LIMIT = 161 };

#define AS_TYPE(number, name, KIND, FORM, WIDTH, SHIFT, RANGE, BITS, OMITS_T)                      \
  [number] = {.kind = R_##KIND,                                                                    \
              .width = (WIDTH),                                                                    \
              .range = RANGE_##RANGE,                                                              \
              .form = FORM_##FORM,                                                                 \
              .shift = (SHIFT),                                                                    \
              .bits = (BITS),                                                                      \
              .omits_isa_bit = (OMITS_T)},

static const RelocType types[TYPE_LIMIT + 1] = {RELOC_TYPES(AS_TYPE)};
static const char *const names[TYPE_LIMIT] = {RELOC_TYPES(AS_RELOC_NAME)};

// TARGET1 is for constructor arrays, and TARGET2 for the type that a `catch` names. AAELF32 leaves
// it to each platform which other type they stand for, so that one object can suit them all.
static const Target *apply_options(const Target *target, const ElfOptions *options) {
  static const u32 target2_types[] = {
      [TARGET2_REL] = R_ARM_REL32, [TARGET2_ABS] = R_ARM_ABS32, [TARGET2_GOT_REL] = R_ARM_GOT_PREL};
  Target2 usual = target == &arm_linux_target ? TARGET2_GOT_REL : TARGET2_REL;
  RelocType *own = ENLARGE(types, COUNT_OF(types), COUNT_OF(types));
  own[R_ARM_TARGET1] = types[options->target1_rel ? R_ARM_REL32 : R_ARM_ABS32];
  own[R_ARM_TARGET2] = types[target2_types[options->target2 ? options->target2 : usual]];
  if (options->fix_v4bx)
    own[R_ARM_V4BX] = (RelocType){.kind = R_BRANCH, .width = 4, .form = FORM_NO_FIELD};
  Target *adapted = ENLARGE(target, 1, 1);
  adapted->relocs.types = own;
  return adapted;
}

static bool is_branch(const u8 *code, const ElfRela *reloc) {
  return look_up_reloc(&arm_eabi_target.relocs, reloc->r_type).kind == R_BRANCH;
}

// Whether an instruction adds the program counter to a register.
static bool adds_pc(Bytes code, u64 at, bool is_thumb) {
  return fits(at, is_thumb ? 2 : 4, code.size) &&
         (is_thumb ? (load_sized(code.data + at, 2) & 0xff78) == 0x4478
                   : (load32(code.data + at) & 0x0fef0ff0) == 0x008f0000);
}

// A function gets the address of its section's first byte with no relocation by an ADR, or by
// adding the program counter to a literal word that cancels it.
static bool takes_own_address(Bytes code) {
  const RelocType arm_adr = {.form = FORM_ARM_ALU}, thumb_adr = {.form = FORM_THUMB_ADR};
  for (u32 at = 0; at + 4 <= code.size; at += 2) {
    u32 word = load32(code.data + at), thumb = swap_halfwords(word), back = -(word & ~THUMB_BIT);
    if ((at % 4 == 0 && (adds_pc(code, back - 4, true) || adds_pc(code, back - 8, false))) ||
        ((word & 0x0fff0000) == 0x024f0000 && at + 8 + decode_field(word, arm_adr) <= THUMB_BIT) ||
        ((thumb & 0xfbff8000) == 0xf2af0000 &&
         (at & ~3) + 4 + decode_field(thumb, thumb_adr) <= THUMB_BIT))
      return true;
  }
  return false;
}

// The lines of the default script

#define UNWIND_TABLES                                                                              \
  "  .ARM.extab : { *(.ARM.extab*) }\n"                                                            \
  "  .ARM.exidx : {\n"                                                                             \
  "    PROVIDE_HIDDEN(__exidx_start = .);\n"                                                       \
  "    *(.ARM.exidx*)\n"                                                                           \
  "    PROVIDE_HIDDEN(__exidx_end = .);\n"                                                         \
  "  }\n"

// newlib's start-up code clears the memory between these two names.
#define BSS_START "  PROVIDE(__bss_start__ = .);\n"
#define BSS_END "  . = ALIGN(4); PROVIDE(__bss_end__ = .); PROVIDE(_bss_end__ = .);\n"

// Start-up code neither initialises .persistent nor clears .noinit.
#define PERSISTENT                                                                                 \
  "  PROVIDE(__data_start = ADDR(.data));\n"                                                       \
  "  .persistent : ALIGN(4) {\n"                                                                   \
  "    PROVIDE(__persistent_start = .); *(.persistent .persistent.*) PROVIDE(__persistent_end = "  \
  ".);\n"                                                                                          \
  "  }\n"
#define NOINIT                                                                                     \
  "  .noinit (NOLOAD) : ALIGN(4) {\n"                                                              \
  "    PROVIDE(__noinit_start = .); *(.noinit .noinit.*) PROVIDE(__noinit_end = .);\n"             \
  "  }\n"

// clang-format off
#define ARM_TARGET \
  .name = "Arm", \
  .format = "elf32-littlearm", \
  .compiler_flag = "", \
  .machine = EM_ARM, \
  .class = &elf32_rel, \
  .interpreter = "/lib/ld-linux.so.3", \
  .page_size = 4096, \
  .max_page_size = 4096, \
  .isa_bit = THUMB_BIT, \
  .execute_only_flag = SHF_ARM_PURECODE, \
  .relocs = {types, names, TYPE_LIMIT, "R_ARM_"}, \
  .offset_reloc = R_ARM_ABS32, \
  .dynamic = {.abs_word = R_ARM_ABS32, \
              .relative = R_ARM_RELATIVE, \
              .irelative = R_ARM_IRELATIVE, \
              .glob_dat = R_ARM_GLOB_DAT, \
              .jump_slot = R_ARM_JUMP_SLOT, \
              .copy = R_ARM_COPY, \
              .dtpmod = R_ARM_TLS_DTPMOD32, \
              .dtpoff = R_ARM_TLS_DTPOFF32, \
              .tpoff = R_ARM_TLS_TPOFF32, \
              .tlsdesc = R_ARM_TLS_DESC}, \
  .has_only_jump_slots = true, \
  .tls = {.is_variant_1 = true, .tcb_size = 8}, \
  .exidx = {SHT_ARM_EXIDX, PT_ARM_EXIDX, R_ARM_PREL31}, \
  .gateways = &arm_gateway_hooks, \
  .got_has_base = true, \
  .got_base_starts_output = true, \
  .attributes = {".ARM.attributes", .type = SHT_ARM_ATTRIBUTES}, \
  .merge_abis = arm_merge_abis, \
  .apply_options = apply_options, \
  .read_relocs = arm_read_relocs, \
  .write_addend = arm_write_addend, \
  .is_branch = is_branch, \
  .takes_own_address = takes_own_address, \
  .scan = arm_scan, \
  .relocate = arm_relocate, \
  .shape_plt = arm_shape_plt, \
  .write_plt = arm_write_plt, \
  .relax = arm_add_veneers, \
  .name_thunk = arm_name_veneer, \
  .write_thunks = arm_write_veneers
// clang-format on

const Target arm_linux_target = {
    ARM_TARGET,
    .emulations = "armelf_linux_eabi",
    .triples = "arm-*linux* armv*-*linux* thumb-*linux* thumbv*-*linux*",
    .compilers = "arm[-v]*linux* arm[-v]*",
    .library_paths =
        (const char *const[]){"=/usr/local/lib/arm-linux-gnueabihf", "=/lib/arm-linux-gnueabihf",
                              "=/usr/lib/arm-linux-gnueabihf", "=/usr/local/lib", "=/lib",
                              "=/usr/lib", "=/usr/arm-linux-gnueabihf/lib", NULL},
    .image_base = 0x10000,
    .script = {.after_rodata = UNWIND_TABLES,
               .before_bss = BSS_START,
               .after_bss = BSS_END "  PROVIDE(__end__ = .);\n"},
};

const Target arm_eabi_target = {
    ARM_TARGET,
    .emulations = "armelf",
    .triples = "arm-* armv*-* thumb-* thumbv*-*",
    .compilers = "arm-none-eabi arm[-v]*",
    .library_paths = (const char *const[]){"=/usr/lib/arm-none-eabi/lib", NULL},
    .image_base = 0x8000,
    .is_bare_metal = true,
    .with_loader = &arm_linux_target,
    .script = {.after_rodata = UNWIND_TABLES,
               .after_data = PERSISTENT,
               .before_bss = BSS_START,
               .after_bss = BSS_END NOINIT "  . = ALIGN(8); PROVIDE(__end__ = .);\n"
                                           "  PROVIDE(_stack = 0x80000);\n"},
};
