// AArch64, as Arm's ELF and System V ABIs describe it.
#include "elf/arch/aarch64/aarch64.h"

// Number, name, kind, form, shift, range, and the bits that the range has.
#define DATA(X, number, name, kind, range, bits) X(number, name, kind, DATA, 0, range, bits)
#define UNSUPPORTED(X, number, name) DATA(X, number, name, UNKNOWN, ANY, 0)
#define LOADS(X, number, prefix, suffix, kind, form, shift)                                        \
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
  X(number + 5, model##_ADD_##base##_HI12, kind, HIGH_12, 0, UNSIGNED, 24)                         \
  LOADS(X, number + 6, model##_ADD_##base, _LO12, kind, LOW_12, 0)                                 \
  LOADS(X, number + 8, model##_LDST8_##base, _LO12, kind, LOW_12, 0)                               \
  LOADS(X, number + 10, model##_LDST16_##base, _LO12, kind, LOW_12, 1)                             \
  LOADS(X, number + 12, model##_LDST32_##base, _LO12, kind, LOW_12, 2)                             \
  LOADS(X, number + 14, model##_LDST64_##base, _LO12, kind, LOW_12, 3)                             \
  LOADS(X, wide_number, model##_LDST128_##base, _LO12, kind, LOW_12, 4)

// clang-format off
#define RELOC_TYPES(X) \
  DATA(X, 0, NONE, NONE, ANY, 0) \
  DATA(X, 256, NONE, NONE, ANY, 0) \
  DATA(X, 257, ABS64, POINTER, ANY, 64) \
  DATA(X, 258, ABS32, ABSOLUTE, EITHER, 32) \
  DATA(X, 259, ABS16, ABSOLUTE, EITHER, 16) \
  DATA(X, 260, PREL64, RELATIVE, ANY, 64) \
  DATA(X, 261, PREL32, RELATIVE, SIGNED, 32) \
  DATA(X, 262, PREL16, RELATIVE, SIGNED, 16) \
  X(263, MOVW_UABS_G0, ABSOLUTE, MOVK, 0, UNSIGNED, 16) \
  X(264, MOVW_UABS_G0_NC, ABSOLUTE, MOVK, 0, ANY, 0) \
  X(265, MOVW_UABS_G1, ABSOLUTE, MOVK, 16, UNSIGNED, 32) \
  X(266, MOVW_UABS_G1_NC, ABSOLUTE, MOVK, 16, ANY, 0) \
  X(267, MOVW_UABS_G2, ABSOLUTE, MOVK, 32, UNSIGNED, 48) \
  X(268, MOVW_UABS_G2_NC, ABSOLUTE, MOVK, 32, ANY, 0) \
  X(269, MOVW_UABS_G3, ABSOLUTE, MOVK, 48, ANY, 0) \
  X(270, MOVW_SABS_G0, ABSOLUTE, MOVN_OR_MOVZ, 0, SIGNED, 17) \
  X(271, MOVW_SABS_G1, ABSOLUTE, MOVN_OR_MOVZ, 16, SIGNED, 33) \
  X(272, MOVW_SABS_G2, ABSOLUTE, MOVN_OR_MOVZ, 32, SIGNED, 49) \
  X(273, LD_PREL_LO19, RELATIVE, 19, 2, SIGNED, 21) \
  X(274, ADR_PREL_LO21, RELATIVE, ADR, 0, SIGNED, 21) \
  X(275, ADR_PREL_PG_HI21, RELATIVE, PAGE, 0, SIGNED, 33) \
  X(276, ADR_PREL_PG_HI21_NC, RELATIVE, PAGE, 0, ANY, 0) \
  X(277, ADD_ABS_LO12_NC, RELATIVE, IN_PAGE, 0, ANY, 0) \
  X(278, LDST8_ABS_LO12_NC, RELATIVE, IN_PAGE, 0, ANY, 0) \
  X(279, TSTBR14, BRANCH, 14, 2, SIGNED, 16) \
  X(280, CONDBR19, BRANCH, 19, 2, SIGNED, 21) \
  X(282, JUMP26, BRANCH, 26, 2, SIGNED, 28) \
  X(283, CALL26, BRANCH, 26, 2, SIGNED, 28) \
  X(284, LDST16_ABS_LO12_NC, RELATIVE, IN_PAGE, 1, ANY, 0) \
  X(285, LDST32_ABS_LO12_NC, RELATIVE, IN_PAGE, 2, ANY, 0) \
  X(286, LDST64_ABS_LO12_NC, RELATIVE, IN_PAGE, 3, ANY, 0) \
  X(287, MOVW_PREL_G0, RELATIVE, MOVN_OR_MOVZ, 0, SIGNED, 17) \
  X(288, MOVW_PREL_G0_NC, RELATIVE, MOVK, 0, ANY, 0) \
  X(289, MOVW_PREL_G1, RELATIVE, MOVN_OR_MOVZ, 16, SIGNED, 33) \
  X(290, MOVW_PREL_G1_NC, RELATIVE, MOVK, 16, ANY, 0) \
  X(291, MOVW_PREL_G2, RELATIVE, MOVN_OR_MOVZ, 32, SIGNED, 49) \
  X(292, MOVW_PREL_G2_NC, RELATIVE, MOVK, 32, ANY, 0) \
  X(293, MOVW_PREL_G3, RELATIVE, MOVN_OR_MOVZ, 48, ANY, 0) \
  X(299, LDST128_ABS_LO12_NC, RELATIVE, IN_PAGE, 4, ANY, 0) \
  X(300, MOVW_GOTOFF_G0, SLOT_OFFSET, MOVN_OR_MOVZ, 0, SIGNED, 17) \
  X(301, MOVW_GOTOFF_G0_NC, SLOT_OFFSET, MOVK, 0, ANY, 0) \
  X(302, MOVW_GOTOFF_G1, SLOT_OFFSET, MOVN_OR_MOVZ, 16, SIGNED, 33) \
  X(303, MOVW_GOTOFF_G1_NC, SLOT_OFFSET, MOVK, 16, ANY, 0) \
  X(304, MOVW_GOTOFF_G2, SLOT_OFFSET, MOVN_OR_MOVZ, 32, SIGNED, 49) \
  X(305, MOVW_GOTOFF_G2_NC, SLOT_OFFSET, MOVK, 32, ANY, 0) \
  X(306, MOVW_GOTOFF_G3, SLOT_OFFSET, MOVN_OR_MOVZ, 48, ANY, 0) \
  DATA(X, 307, GOTREL64, FROM_GOT, ANY, 64) \
  DATA(X, 308, GOTREL32, FROM_GOT, SIGNED, 32) \
  X(309, GOT_LD_PREL19, SLOT, 19, 2, SIGNED, 21) \
  X(310, LD64_GOTOFF_LO15, SLOT_OFFSET, LOW_12, 3, UNSIGNED, 15) \
  X(311, ADR_GOT_PAGE, RELAXABLE_SLOT, PAGE, 0, SIGNED, 33) \
  X(312, LD64_GOT_LO12_NC, RELAXABLE_SLOT, IN_PAGE, 3, ANY, 0) \
  X(313, LD64_GOTPAGE_LO15, SLOT, GOT_PAGE, 3, UNSIGNED, 15) \
  DATA(X, 314, PLT32, CALL, SIGNED, 32) \
  DATA(X, 315, GOTPCREL32, SLOT, SIGNED, 32) \
  UNSUPPORTED(X, 316, PATCHINST) \
  UNSUPPORTED(X, 317, FUNCINIT64) \
  X(512, TLSGD_ADR_PREL21, TLS_INDEX, ADR, 0, SIGNED, 21) \
  X(513, TLSGD_ADR_PAGE21, TLS_INDEX, PAGE, 0, SIGNED, 33) \
  X(514, TLSGD_ADD_LO12_NC, TLS_INDEX, IN_PAGE, 0, ANY, 0) \
  X(515, TLSGD_MOVW_G1, TLS_INDEX, MOVN_OR_MOVZ, 16, SIGNED, 33) \
  X(516, TLSGD_MOVW_G0_NC, TLS_INDEX, MOVK, 0, ANY, 0) \
  X(517, TLSLD_ADR_PREL21, TLS_MODULE, ADR, 0, SIGNED, 21) \
  X(518, TLSLD_ADR_PAGE21, TLS_MODULE, PAGE, 0, SIGNED, 33) \
  X(519, TLSLD_ADD_LO12_NC, TLS_MODULE, IN_PAGE, 0, ANY, 0) \
  X(520, TLSLD_MOVW_G1, TLS_MODULE, MOVN_OR_MOVZ, 16, SIGNED, 33) \
  X(521, TLSLD_MOVW_G0_NC, TLS_MODULE, MOVK, 0, ANY, 0) \
  X(522, TLSLD_LD_PREL19, TLS_MODULE, 19, 2, SIGNED, 21) \
  TLS_OFFSETS(X, 523, 572, TLSLD, DTPREL, TLS_OFFSET) \
  X(539, TLSIE_MOVW_GOTTPREL_G1, TP_SLOT, MOVN_OR_MOVZ, 16, SIGNED, 33) \
  X(540, TLSIE_MOVW_GOTTPREL_G0_NC, TP_SLOT, MOVK, 0, ANY, 0) \
  X(541, TLSIE_ADR_GOTTPREL_PAGE21, TP_SLOT, PAGE, 0, SIGNED, 33) \
  X(542, TLSIE_LD64_GOTTPREL_LO12_NC, TP_SLOT, IN_PAGE, 3, ANY, 0) \
  X(543, TLSIE_LD_GOTTPREL_PREL19, TP_SLOT, 19, 2, SIGNED, 21) \
  TLS_OFFSETS(X, 544, 570, TLSLE, TPREL, TP_OFFSET) \
  X(560, TLSDESC_LD_PREL19, DESCRIPTOR, 19, 2, SIGNED, 21) \
  X(561, TLSDESC_ADR_PREL21, DESCRIPTOR, ADR, 0, SIGNED, 21) \
  X(562, TLSDESC_ADR_PAGE21, DESCRIPTOR, PAGE, 0, SIGNED, 33) \
  X(563, TLSDESC_LD64_LO12, DESCRIPTOR, IN_PAGE, 3, ANY, 0) \
  X(564, TLSDESC_ADD_LO12, DESCRIPTOR, IN_PAGE, 0, ANY, 0) \
  X(565, TLSDESC_OFF_G1, DESCRIPTOR, MOVN_OR_MOVZ, 16, SIGNED, 33) \
  X(566, TLSDESC_OFF_G0_NC, DESCRIPTOR, MOVK, 0, ANY, 0) \
  X(567, TLSDESC_LDR, DESCRIPTOR_CALL, 26, 0, ANY, 0) \
  X(568, TLSDESC_ADD, DESCRIPTOR_CALL, 26, 0, ANY, 0) \
  X(569, TLSDESC_CALL, DESCRIPTOR_CALL, 26, 0, ANY, 0) \
  UNSUPPORTED(X, 580, AUTH_ABS64) \
  UNSUPPORTED(X, 1024, COPY) \
  UNSUPPORTED(X, 1025, GLOB_DAT) \
  UNSUPPORTED(X, 1026, JUMP_SLOT) \
  UNSUPPORTED(X, 1027, RELATIVE) \
  UNSUPPORTED(X, 1028, TLS_DTPMOD64) \
  DATA(X, 1029, TLS_DTPREL64, TLS_OFFSET, ANY, 64) \
  UNSUPPORTED(X, 1030, TLS_TPREL64) \
  UNSUPPORTED(X, 1031, TLSDESC) \
  UNSUPPORTED(X, 1032, IRELATIVE)
// clang-format on

#define AS_TYPE(number, name, kind, form, shift, range, bits)                                      \
  [number] = {RELOC_##kind, FORM_##form ? 4 : (bits) / 8, RANGE_##range, FORM_##form, shift, bits},

enum { TYPE_LIMIT = 1033, MEMTAG_GLOBALS_TYPE = 0x70000007 };

static PropertyRule property_rule(u32 type) {
  return type == GNU_PROPERTY_AARCH64_FEATURE_1_AND ? PROPERTY_AND : PROPERTY_DROPPED;
}

static bool is_branch(const u8 *code, const ElfReloc *reloc) {
  return look_up_reloc(&aarch64_target.relocs, reloc->type).kind == RELOC_BRANCH;
}

// Looks for the tiny code model's `adr` of the section's start. Switches use others.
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
    .largest_page_size = 65536,
    .image_base = 0x400000,
    .code_fill = NOP,
    .relocs = {(const RelocType[TYPE_LIMIT + 1]){RELOC_TYPES(AS_TYPE)},
               (const char *const[TYPE_LIMIT]){RELOC_TYPES(AS_RELOC_NAME)}, TYPE_LIMIT,
               "R_AARCH64_"},
    .offset_reloc = R_AARCH64_ABS32,
    .dynamic = {.word = R_AARCH64_ABS64,
                .relative = R_AARCH64_RELATIVE,
                .irelative = R_AARCH64_IRELATIVE,
                .got_entry = R_AARCH64_GLOB_DAT,
                .jump_slot = R_AARCH64_JUMP_SLOT,
                .copy = R_AARCH64_COPY,
                .tls_module = R_AARCH64_TLS_DTPMOD,
                .tls_offset = R_AARCH64_TLS_DTPREL,
                .tp_offset = R_AARCH64_TLS_TPREL,
                .tls_descriptor = R_AARCH64_TLSDESC},
    .tls = {.follows_pointer = true, .gap = 16},
    .got_has_base = true,
    .variant_call_tag = DT_AARCH64_VARIANT_PCS,
    .attributes = {".ARM.attributes", .type = SHT_ARM_ATTRIBUTES},
    .read_markings = aarch64_read_markings,
    .unsupported_section =
        {MEMTAG_GLOBALS_TYPE,
         "memtag globals are not supported; compile without -fsanitize=memtag-globals"},
    .features = {GNU_PROPERTY_AARCH64_FEATURE_1_AND,
                 .bits = {[FEATURE_BTI] = 1, [FEATURE_GCS] = 4}},
    .property_rule = property_rule,
    .is_branch = is_branch,
    .takes_own_address = takes_own_address,
    .scan = aarch64_scan,
    .adjust = aarch64_add_stubs,
    .relocate = aarch64_relocate,
    .write_stubs = aarch64_write_stubs,
    .shape_plt = aarch64_shape_plt,
    .write_plt = aarch64_write_plt,
};
