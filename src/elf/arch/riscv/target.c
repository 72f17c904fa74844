// The RV32 and RV64 Target descriptors and their table of relocation types. riscv.h introduces the
// processor.
#include "elf/arch/riscv/riscv.h"

// The columns are the psABI's number and name, the RelocKind, the Form, the width in bytes, the
// Range, and the number of bits that the Range applies to (for ADD_SUB, the bits of the field).
// Which of R_RISCV_32 and R_RISCV_64 is as wide as an address depends on the target.
// clang-format off
#define RELOC_TYPES(X, kind_of_32, kind_of_64) \
  X(0, NONE, NONE, DATA, 0, ANY, 0) \
  X(1, 32, kind_of_32, DATA, 4, EITHER, 32) \
  X(2, 64, kind_of_64, DATA, 8, ANY, 64) \
  X(3, RELATIVE, UNKNOWN, DATA, 0, ANY, 0) \
  X(4, COPY, UNKNOWN, DATA, 0, ANY, 0) \
  X(5, JUMP_SLOT, UNKNOWN, DATA, 0, ANY, 0) \
  X(6, TLS_DTPMOD32, UNKNOWN, DATA, 0, ANY, 0) \
  X(7, TLS_DTPMOD64, UNKNOWN, DATA, 0, ANY, 0) \
  X(8, TLS_DTPREL32, DTPOFF, DATA, 4, EITHER, 32) \
  X(9, TLS_DTPREL64, DTPOFF, DATA, 8, ANY, 64) \
  X(10, TLS_TPREL32, UNKNOWN, DATA, 0, ANY, 0) \
  X(11, TLS_TPREL64, UNKNOWN, DATA, 0, ANY, 0) \
  X(12, TLSDESC, UNKNOWN, DATA, 0, ANY, 0) \
  X(16, BRANCH, BRANCH, B, 4, SIGNED, 13) \
  X(17, JAL, BRANCH, J, 4, SIGNED, 21) \
  X(18, CALL, BRANCH, CALL, 8, SIGNED, 32) \
  X(19, CALL_PLT, BRANCH, CALL, 8, SIGNED, 32) \
  X(20, GOT_HI20, GOT_PC, U, 4, SIGNED, 32) \
  X(21, TLS_GOT_HI20, TLS_IE, U, 4, SIGNED, 32) \
  X(22, TLS_GD_HI20, TLS_GD, U, 4, SIGNED, 32) \
  X(23, PCREL_HI20, PC, U, 4, SIGNED, 32) \
  X(24, PCREL_LO12_I, PCREL_LO, I, 4, ANY, 0) \
  X(25, PCREL_LO12_S, PCREL_LO, S, 4, ANY, 0) \
  X(26, HI20, ABS, U, 4, SIGNED, 32) \
  X(27, LO12_I, ABS, I, 4, ANY, 0) \
  X(28, LO12_S, ABS, S, 4, ANY, 0) \
  X(29, TPREL_HI20, TLS_LE, U, 4, SIGNED, 32) \
  X(30, TPREL_LO12_I, TLS_LE, I, 4, ANY, 0) \
  X(31, TPREL_LO12_S, TLS_LE, S, 4, ANY, 0) \
  X(32, TPREL_ADD, NONE, DATA, 4, ANY, 0) \
  X(33, ADD8, ADD_SUB, ADD, 1, ANY, 8) \
  X(34, ADD16, ADD_SUB, ADD, 2, ANY, 16) \
  X(35, ADD32, ADD_SUB, ADD, 4, ANY, 32) \
  X(36, ADD64, ADD_SUB, ADD, 8, ANY, 64) \
  X(37, SUB8, ADD_SUB, SUB, 1, ANY, 8) \
  X(38, SUB16, ADD_SUB, SUB, 2, ANY, 16) \
  X(39, SUB32, ADD_SUB, SUB, 4, ANY, 32) \
  X(40, SUB64, ADD_SUB, SUB, 8, ANY, 64) \
  X(41, GOT32_PCREL, GOT_PC, DATA, 4, SIGNED, 32) \
  X(43, ALIGN, NONE, DATA, 0, ANY, 0) \
  X(44, RVC_BRANCH, BRANCH, CB, 2, SIGNED, 9) \
  X(45, RVC_JUMP, BRANCH, CJ, 2, SIGNED, 12) \
  X(46, RVC_LUI, ABS, CLUI, 2, SIGNED, 18) \
  X(51, RELAX, NONE, DATA, 0, ANY, 0) \
  X(52, SUB6, ADD_SUB, SUB, 1, ANY, 6) \
  X(53, SET6, ADD_SUB, SET, 1, ANY, 6) \
  X(54, SET8, ADD_SUB, SET, 1, ANY, 8) \
  X(55, SET16, ADD_SUB, SET, 2, ANY, 16) \
  X(56, SET32, ADD_SUB, SET, 4, ANY, 32) \
  X(57, 32_PCREL, PC, DATA, 4, SIGNED, 32) \
  X(58, IRELATIVE, UNKNOWN, DATA, 0, ANY, 0) \
  X(59, PLT32, PLT_PC, DATA, 4, SIGNED, 32) \
  X(60, SET_ULEB128, ADD_SUB, ULEB128, 1, ANY, 0) \
  X(61, SUB_ULEB128, ADD_SUB, ULEB128, 1, ANY, 0) \
  X(62, TLSDESC_HI20, TLSDESC, U, 4, SIGNED, 32) \
  X(63, TLSDESC_LOAD_LO12, PCREL_LO, I, 4, ANY, 0) \
  X(64, TLSDESC_ADD_LO12, PCREL_LO, I, 4, ANY, 0) \
  X(65, TLSDESC_CALL, PCREL_LO, I, 4, ANY, 0)
// clang-format on

#define AS_TYPE(number, name, KIND, FORM, WIDTH, RANGE, BITS)                                      \
  [number] = {.kind = R_##KIND,                                                                    \
              .width = (WIDTH),                                                                    \
              .range = RANGE_##RANGE,                                                              \
              .form = FORM_##FORM,                                                                 \
              .bits = (BITS)},

enum { TYPE_LIMIT = 66 };
_Static_assert(TYPE_LIMIT <= UINT8_MAX, "RelaxedSection.types keeps each type in a byte");

// The bits of GNU_PROPERTY_RISCV_FEATURE_1_AND: landing pads without labels (Zicfilp), the shadow
// stack (Zicfiss), and landing pads that are labelled by function signature.
enum { CFI_LP_UNLABELED = 1, CFI_SS = 2, CFI_LP_FUNC_SIG = 4 };

static PropertyRule property_rule(u32 type) {
  return type == GNU_PROPERTY_RISCV_FEATURE_1_AND ? PROPERTY_AND : PROPERTY_DROPPED;
}

// A PC-relative low part counts as a branch because it does not take its symbol's address either.
// The symbol is only a label on the high part.
static bool is_branch(const u8 *code, const ElfRela *reloc) {
  RelocKind kind = look_up_reloc(&riscv64_target.relocs, reloc->r_type).kind;
  return kind == R_BRANCH || kind == R_PCREL_LO;
}

#define RISCV(XLEN, abi, kind_of_32, kind_of_64)                                                   \
  {                                                                                                \
    .name = "RISC-V " #XLEN,                                                                       \
    .emulations = "elf" #XLEN "lriscv elf" #XLEN "lriscv_" abi " elf" #XLEN "lriscv_" abi "f",     \
    .format = "elf" #XLEN "-littleriscv", .triples = "riscv" #XLEN "-*", .compilers = "riscv*-*",  \
    .compiler_flag = "", .machine = EM_RISCV, .class = &elf##XLEN,                                 \
    .interpreter = "/lib/ld-linux-riscv" #XLEN "-" abi "d.so.1",                                   \
    .library_paths = (const char *const[]){"=/usr/local/lib/riscv" #XLEN "-linux-gnu",             \
                                           "=/lib/riscv" #XLEN "-linux-gnu",                       \
                                           "=/usr/lib/riscv" #XLEN "-linux-gnu",                   \
                                           "=/lib" #XLEN "/" abi "d",                              \
                                           "=/usr/lib" #XLEN "/" abi "d",                          \
                                           "=/lib" #XLEN,                                          \
                                           "=/usr/lib" #XLEN,                                      \
                                           "=/usr/local/lib",                                      \
                                           "=/lib",                                                \
                                           "=/usr/lib",                                            \
                                           "=/usr/riscv" #XLEN "-linux-gnu/lib",                   \
                                           NULL},                                                  \
    .page_size = 4096, .max_page_size = 4096, .image_base = 0x10000,                               \
    .code_fill = C_NOP << 16 | C_NOP,                                                              \
    .relocs = {.types = (const RelocType[TYPE_LIMIT + 1]){RELOC_TYPES(AS_TYPE, kind_of_32,         \
                                                                      kind_of_64)},                \
               .names = (const char *const[TYPE_LIMIT]){RELOC_TYPES(AS_RELOC_NAME, , )},           \
               .limit = TYPE_LIMIT,                                                                \
               .prefix = "R_RISCV_"},                                                              \
    .offset_reloc = R_RISCV_32,                                                                    \
    .dynamic = {.abs_word = R_RISCV_##XLEN,                                                        \
                .relative = R_RISCV_RELATIVE,                                                      \
                .irelative = R_RISCV_IRELATIVE,                                                    \
                .glob_dat = R_RISCV_##XLEN,                                                        \
                .jump_slot = R_RISCV_JUMP_SLOT,                                                    \
                .copy = R_RISCV_COPY,                                                              \
                .dtpmod = R_RISCV_TLS_DTPMOD##XLEN,                                                \
                .dtpoff = R_RISCV_TLS_DTPREL##XLEN,                                                \
                .tpoff = R_RISCV_TLS_TPREL##XLEN,                                                  \
                .tlsdesc = R_RISCV_TLSDESC},                                                       \
    .tls = {.is_variant_1 = true, .dtp_bias = 0x800}, .got_has_base = true,                        \
    .variant_pcs_tag = DT_RISCV_VARIANT_CC,                                                        \
    .attributes = {.name = ".riscv.attributes",                                                    \
                   .type = SHT_RISCV_ATTRIBUTES,                                                   \
                   .segment_type = PT_RISCV_ATTRIBUTES},                                           \
    .merge_abis = riscv_merge_abis, .global_pointer = "__global_pointer$", .deletes_code = true,   \
    .features = {.property = GNU_PROPERTY_RISCV_FEATURE_1_AND,                                     \
                 .bits = {[FEATURE_ZICFILP_UNLABELED] = CFI_LP_UNLABELED,                          \
                          [FEATURE_ZICFILP_FUNC_SIG] = CFI_LP_FUNC_SIG,                            \
                          [FEATURE_ZICFISS] = CFI_SS}},                                            \
    .property_rule = property_rule, .is_branch = is_branch, .scan = riscv_scan,                    \
    .relax = riscv_relax, .write_thunks = riscv_write_padding, .relocate = riscv_relocate,         \
    .apply_add_sub = riscv_apply_add_sub, .shape_plt = riscv_shape_plt,                            \
    .write_plt = riscv_write_plt,                                                                  \
  }

const Target riscv64_target = RISCV(64, "lp64", ABS, ABS_WORD);
const Target riscv32_target = RISCV(32, "ilp32", ABS_WORD, ABS);
