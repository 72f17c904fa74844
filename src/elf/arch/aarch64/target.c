// The AArch64 Target descriptor and its table of relocation types. aarch64.h introduces the
// processor.
#include "elf/arch/aarch64/aarch64.h"
#include "elf/sections/sframe.h"

// The columns are AAELF64's number and name, the RelocKind, the Form, how many low bits of the
// value the instruction leaves out, the Range, and the number of bits that the Range applies to.
// The macros abbreviate rows, and runs of rows that repeat with another prefix.
#define DATA(X, number, name, kind, range, bits) X(number, name, kind, DATA, 0, range, bits)
#define UNSUPPORTED(X, number, name) DATA(X, number, name, UNKNOWN, ANY, 0)
#define CHECKED_AND_NC(X, number, prefix, suffix, kind, form, shift)                               \
  X(number, prefix##suffix, kind, form, shift, UNSIGNED, 12)                                       \
  X(number + 1, prefix##suffix##_NC, kind, form, shift, ANY, 0)
#define SIGNED_MOVES(X, number, prefix, kind)                                                      \
  X(number, prefix##_G2, kind, MOVN_OR_MOVZ, 32, SIGNED, 49)                                       \
  X(number + 1, prefix##_G1, kind, MOVN_OR_MOVZ, 16, SIGNED, 33)                                   \
  X(number + 2, prefix##_G1_NC, kind, MOVK, 16, ANY, 0)                                            \
  X(number + 3, prefix##_G0, kind, MOVN_OR_MOVZ, 0, SIGNED, 17)                                    \
  X(number + 4, prefix##_G0_NC, kind, MOVK, 0, ANY, 0)
#define TLS_OFFSETS(X, number, wide_number, model, base, kind)                                     \
  SIGNED_MOVES(X, number, model##_MOVW_##base, kind)                                               \
  X(number + 5, model##_ADD_##base##_HI12, kind, HI12, 0, UNSIGNED, 24)                            \
  CHECKED_AND_NC(X, number + 6, model##_ADD_##base, _LO12, kind, LO12, 0)                          \
  CHECKED_AND_NC(X, number + 8, model##_LDST8_##base, _LO12, kind, LO12, 0)                        \
  CHECKED_AND_NC(X, number + 10, model##_LDST16_##base, _LO12, kind, LO12, 1)                      \
  CHECKED_AND_NC(X, number + 12, model##_LDST32_##base, _LO12, kind, LO12, 2)                      \
  CHECKED_AND_NC(X, number + 14, model##_LDST64_##base, _LO12, kind, LO12, 3)                      \
  CHECKED_AND_NC(X, wide_number, model##_LDST128_##base, _LO12, kind, LO12, 4)

// clang-format off
#define RELOC_TYPES(X) \
  DATA(X, 0, NONE, NONE, ANY, 0) \
  DATA(X, 256, NONE, NONE, ANY, 0) \
  DATA(X, 257, ABS64, ABS_WORD, ANY, 64) \
  DATA(X, 258, ABS32, ABS, EITHER, 32) \
  DATA(X, 259, ABS16, ABS, EITHER, 16) \
  DATA(X, 260, PREL64, PC, ANY, 64) \
  DATA(X, 261, PREL32, PC, SIGNED, 32) \
  DATA(X, 262, PREL16, PC, SIGNED, 16) \
  X(263, MOVW_UABS_G0, ABS, MOVK, 0, UNSIGNED, 16) \
  X(264, MOVW_UABS_G0_NC, ABS, MOVK, 0, ANY, 0) \
  X(265, MOVW_UABS_G1, ABS, MOVK, 16, UNSIGNED, 32) \
  X(266, MOVW_UABS_G1_NC, ABS, MOVK, 16, ANY, 0) \
  X(267, MOVW_UABS_G2, ABS, MOVK, 32, UNSIGNED, 48) \
  X(268, MOVW_UABS_G2_NC, ABS, MOVK, 32, ANY, 0) \
  X(269, MOVW_UABS_G3, ABS, MOVK, 48, ANY, 0) \
  X(270, MOVW_SABS_G0, ABS, MOVN_OR_MOVZ, 0, SIGNED, 17) \
  X(271, MOVW_SABS_G1, ABS, MOVN_OR_MOVZ, 16, SIGNED, 33) \
  X(272, MOVW_SABS_G2, ABS, MOVN_OR_MOVZ, 32, SIGNED, 49) \
  X(273, LD_PREL_LO19, PC, IMM19, 2, SIGNED, 21) \
  X(274, ADR_PREL_LO21, PC, ADR, 0, SIGNED, 21) \
  X(275, ADR_PREL_PG_HI21, PC, PAGE, 0, SIGNED, 33) \
  X(276, ADR_PREL_PG_HI21_NC, PC, PAGE, 0, ANY, 0) \
  X(277, ADD_ABS_LO12_NC, PC, PAGE_OFFSET, 0, ANY, 0) \
  X(278, LDST8_ABS_LO12_NC, PC, PAGE_OFFSET, 0, ANY, 0) \
  X(279, TSTBR14, BRANCH, IMM14, 2, SIGNED, 16) \
  X(280, CONDBR19, BRANCH, IMM19, 2, SIGNED, 21) \
  X(282, JUMP26, BRANCH, IMM26, 2, SIGNED, 28) \
  X(283, CALL26, BRANCH, IMM26, 2, SIGNED, 28) \
  X(284, LDST16_ABS_LO12_NC, PC, PAGE_OFFSET, 1, ANY, 0) \
  X(285, LDST32_ABS_LO12_NC, PC, PAGE_OFFSET, 2, ANY, 0) \
  X(286, LDST64_ABS_LO12_NC, PC, PAGE_OFFSET, 3, ANY, 0) \
  X(287, MOVW_PREL_G0, PC, MOVN_OR_MOVZ, 0, SIGNED, 17) \
  X(288, MOVW_PREL_G0_NC, PC, MOVK, 0, ANY, 0) \
  X(289, MOVW_PREL_G1, PC, MOVN_OR_MOVZ, 16, SIGNED, 33) \
  X(290, MOVW_PREL_G1_NC, PC, MOVK, 16, ANY, 0) \
  X(291, MOVW_PREL_G2, PC, MOVN_OR_MOVZ, 32, SIGNED, 49) \
  X(292, MOVW_PREL_G2_NC, PC, MOVK, 32, ANY, 0) \
  X(293, MOVW_PREL_G3, PC, MOVN_OR_MOVZ, 48, ANY, 0) \
  X(299, LDST128_ABS_LO12_NC, PC, PAGE_OFFSET, 4, ANY, 0) \
  X(300, MOVW_GOTOFF_G0, GOT_OFF, MOVN_OR_MOVZ, 0, SIGNED, 17) \
  X(301, MOVW_GOTOFF_G0_NC, GOT_OFF, MOVK, 0, ANY, 0) \
  X(302, MOVW_GOTOFF_G1, GOT_OFF, MOVN_OR_MOVZ, 16, SIGNED, 33) \
  X(303, MOVW_GOTOFF_G1_NC, GOT_OFF, MOVK, 16, ANY, 0) \
  X(304, MOVW_GOTOFF_G2, GOT_OFF, MOVN_OR_MOVZ, 32, SIGNED, 49) \
  X(305, MOVW_GOTOFF_G2_NC, GOT_OFF, MOVK, 32, ANY, 0) \
  X(306, MOVW_GOTOFF_G3, GOT_OFF, MOVN_OR_MOVZ, 48, ANY, 0) \
  DATA(X, 307, GOTREL64, GOTREL, ANY, 64) \
  DATA(X, 308, GOTREL32, GOTREL, SIGNED, 32) \
  X(309, GOT_LD_PREL19, GOT_PC, IMM19, 2, SIGNED, 21) \
  X(310, LD64_GOTOFF_LO15, GOT_OFF, LO12, 3, UNSIGNED, 15) \
  X(311, ADR_GOT_PAGE, RELAX_GOT, PAGE, 0, SIGNED, 33) \
  X(312, LD64_GOT_LO12_NC, RELAX_GOT, PAGE_OFFSET, 3, ANY, 0) \
  X(313, LD64_GOTPAGE_LO15, GOT_PC, GOT_PAGE, 3, UNSIGNED, 15) \
  DATA(X, 314, PLT32, PLT_PC, SIGNED, 32) \
  DATA(X, 315, GOTPCREL32, GOT_PC, SIGNED, 32) \
  UNSUPPORTED(X, 316, PATCHINST) \
  UNSUPPORTED(X, 317, FUNCINIT64) \
  X(512, TLSGD_ADR_PREL21, TLS_GD, ADR, 0, SIGNED, 21) \
  X(513, TLSGD_ADR_PAGE21, TLS_GD, PAGE, 0, SIGNED, 33) \
  X(514, TLSGD_ADD_LO12_NC, TLS_GD, PAGE_OFFSET, 0, ANY, 0) \
  X(515, TLSGD_MOVW_G1, TLS_GD, MOVN_OR_MOVZ, 16, SIGNED, 33) \
  X(516, TLSGD_MOVW_G0_NC, TLS_GD, MOVK, 0, ANY, 0) \
  X(517, TLSLD_ADR_PREL21, TLS_LD, ADR, 0, SIGNED, 21) \
  X(518, TLSLD_ADR_PAGE21, TLS_LD, PAGE, 0, SIGNED, 33) \
  X(519, TLSLD_ADD_LO12_NC, TLS_LD, PAGE_OFFSET, 0, ANY, 0) \
  X(520, TLSLD_MOVW_G1, TLS_LD, MOVN_OR_MOVZ, 16, SIGNED, 33) \
  X(521, TLSLD_MOVW_G0_NC, TLS_LD, MOVK, 0, ANY, 0) \
  X(522, TLSLD_LD_PREL19, TLS_LD, IMM19, 2, SIGNED, 21) \
  TLS_OFFSETS(X, 523, 572, TLSLD, DTPREL, DTPOFF) \
  X(539, TLSIE_MOVW_GOTTPREL_G1, TLS_IE, MOVN_OR_MOVZ, 16, SIGNED, 33) \
  X(540, TLSIE_MOVW_GOTTPREL_G0_NC, TLS_IE, MOVK, 0, ANY, 0) \
  X(541, TLSIE_ADR_GOTTPREL_PAGE21, TLS_IE, PAGE, 0, SIGNED, 33) \
  X(542, TLSIE_LD64_GOTTPREL_LO12_NC, TLS_IE, PAGE_OFFSET, 3, ANY, 0) \
  X(543, TLSIE_LD_GOTTPREL_PREL19, TLS_IE, IMM19, 2, SIGNED, 21) \
  TLS_OFFSETS(X, 544, 570, TLSLE, TPREL, TLS_LE) \
  X(560, TLSDESC_LD_PREL19, TLSDESC, IMM19, 2, SIGNED, 21) \
  X(561, TLSDESC_ADR_PREL21, TLSDESC, ADR, 0, SIGNED, 21) \
  X(562, TLSDESC_ADR_PAGE21, TLSDESC, PAGE, 0, SIGNED, 33) \
  X(563, TLSDESC_LD64_LO12, TLSDESC, PAGE_OFFSET, 3, ANY, 0) \
  X(564, TLSDESC_ADD_LO12, TLSDESC, PAGE_OFFSET, 0, ANY, 0) \
  X(565, TLSDESC_OFF_G1, TLSDESC, MOVN_OR_MOVZ, 16, SIGNED, 33) \
  X(566, TLSDESC_OFF_G0_NC, TLSDESC, MOVK, 0, ANY, 0) \
  X(567, TLSDESC_LDR, TLSDESC_CALL, IMM26, 0, ANY, 0) \
  X(568, TLSDESC_ADD, TLSDESC_CALL, IMM26, 0, ANY, 0) \
  X(569, TLSDESC_CALL, TLSDESC_CALL, IMM26, 0, ANY, 0) \
  UNSUPPORTED(X, 580, AUTH_ABS64) \
  UNSUPPORTED(X, 1024, COPY) \
  UNSUPPORTED(X, 1025, GLOB_DAT) \
  UNSUPPORTED(X, 1026, JUMP_SLOT) \
  UNSUPPORTED(X, 1027, RELATIVE) \
  UNSUPPORTED(X, 1028, TLS_DTPMOD64) \
  DATA(X, 1029, TLS_DTPREL64, DTPOFF, ANY, 64) \
  UNSUPPORTED(X, 1030, TLS_TPREL64) \
  UNSUPPORTED(X, 1031, TLSDESC) \
  UNSUPPORTED(X, 1032, IRELATIVE)
// clang-format on

#define AS_TYPE(number, name, KIND, FORM, SHIFT, RANGE, BITS)                                      \
  [number] = {.kind = R_##KIND,                                                                    \
              .width = FORM_##FORM ? 4 : (BITS) / 8,                                               \
              .range = RANGE_##RANGE,                                                              \
              .form = FORM_##FORM,                                                                 \
              .shift = (SHIFT),                                                                    \
              .bits = (BITS)},

enum { TYPE_LIMIT = 1033 };

static PropertyRule property_rule(u32 type) {
  return type == GNU_PROPERTY_AARCH64_FEATURE_1_AND ? PROPERTY_AND : PROPERTY_DROPPED;
}

static bool is_branch(const u8 *code, const ElfRela *reloc) {
  return look_up_reloc(&aarch64_target.relocs, reloc->r_type).kind == R_BRANCH;
}

// Looks for an `adr` of the section's first byte, with which a function in the tiny code model
// takes its own address with no relocation. An `adr` of a later byte belongs to a jump table.
static bool takes_own_address(Bytes code) {
  for (u64 at = 0; at + 4 <= code.size; at += 4) {
    u32 word = load32(code.data + at), distance = (word >> 3 & 0x1ffffc) | (word >> 29 & 3);
    if ((word & 0x9f000000) == 0x10000000 && !((at + distance) & 0x1fffff))
      return true;
  }
  return false;
}

const Target aarch64_target = {
    .name = "AArch64",
    .emulations = "aarch64linux aarch64elf",
    .format = "elf64-littleaarch64",
    .triples = "aarch64-*",
    .compilers = "aarch64-*",
    .compiler_flag = "",
    .machine = EM_AARCH64,
    .class = &elf64,
    .interpreter = "/lib/ld-linux-aarch64.so.1",
    .library_paths =
        (const char *const[]){"=/usr/local/lib/aarch64-linux-gnu", "=/lib/aarch64-linux-gnu",
                              "=/usr/lib/aarch64-linux-gnu", "=/usr/local/lib64", "=/lib64",
                              "=/usr/lib64", "=/usr/local/lib", "=/lib", "=/usr/lib",
                              "=/usr/aarch64-linux-gnu/lib", NULL},
    .page_size = 4096,
    .max_page_size = 65536,
    .image_base = 0x400000,
    .code_fill = NOP,
    .relocs = {.types = (const RelocType[TYPE_LIMIT + 1]){RELOC_TYPES(AS_TYPE)},
               .names = (const char *const[TYPE_LIMIT]){RELOC_TYPES(AS_RELOC_NAME)},
               .limit = TYPE_LIMIT,
               .prefix = "R_AARCH64_"},
    .offset_reloc = R_AARCH64_ABS32,
    .sframe = {SFRAME_ABI_AARCH64_ENDIAN_LITTLE, 0, R_AARCH64_PREL32, R_AARCH64_PREL64},
    .dynamic = {.abs_word = R_AARCH64_ABS64,
                .relative = R_AARCH64_RELATIVE,
                .irelative = R_AARCH64_IRELATIVE,
                .glob_dat = R_AARCH64_GLOB_DAT,
                .jump_slot = R_AARCH64_JUMP_SLOT,
                .copy = R_AARCH64_COPY,
                .dtpmod = R_AARCH64_TLS_DTPMOD,
                .dtpoff = R_AARCH64_TLS_DTPREL,
                .tpoff = R_AARCH64_TLS_TPREL,
                .tlsdesc = R_AARCH64_TLSDESC},
    .tls = {.is_variant_1 = true, .tcb_size = 16},
    .execute_only_flag = SHF_AARCH64_PURECODE,
    .got_has_base = true,
    .variant_pcs_tag = DT_AARCH64_VARIANT_PCS,
    .attributes = {".ARM.attributes", .type = SHT_ARM_ATTRIBUTES},
    .read_markings = aarch64_read_markings,
    .unsupported_section =
        {SHT_AARCH64_MEMTAG_GLOBALS_STATIC,
         "memtag globals are not supported; compile without -fsanitize=memtag-globals"},
    .features = {.property = GNU_PROPERTY_AARCH64_FEATURE_1_AND,
                 .bits = {[FEATURE_BTI] = 1, [FEATURE_GCS] = 4}},
    .property_rule = property_rule,
    .is_branch = is_branch,
    .takes_own_address = takes_own_address,
    .scan = aarch64_scan,
    .relax = aarch64_add_thunks,
    .relocate = aarch64_relocate,
    .name_thunk = aarch64_name_thunk,
    .write_thunks = aarch64_write_thunks,
    .shape_plt = aarch64_shape_plt,
    .write_plt = aarch64_write_plt,
};
