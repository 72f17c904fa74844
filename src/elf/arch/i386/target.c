// The i386 Target descriptor and its table of relocation types. i386.h introduces the processor.
#include "elf/arch/i386/i386.h"
#include "elf/arch/x86.h"
#include "elf/arch/x86_split_stack.h"

// The columns are the psABI's number and name, the RelocKind, the width in bytes, and the Range.
// UNKNOWN marks the types that only the loader applies, and those that only Sun's tools write.
#define RELOC_TYPES(X)                                                                             \
  X(0, NONE, NONE, 0, ANY)                                                                         \
  X(1, 32, ABS_WORD, 4, ANY)                                                                       \
  X(2, PC32, PC_DYNAMIC, 4, ANY)                                                                   \
  X(3, GOT32, RELAX_GOT, 4, ANY)                                                                   \
  X(4, PLT32, PLT_PC, 4, ANY)                                                                      \
  X(5, COPY, UNKNOWN, 0, ANY)                                                                      \
  X(6, GLOB_DAT, UNKNOWN, 0, ANY)                                                                  \
  X(7, JUMP_SLOT, UNKNOWN, 0, ANY)                                                                 \
  X(8, RELATIVE, UNKNOWN, 0, ANY)                                                                  \
  X(9, GOTOFF, GOTREL, 4, ANY)                                                                     \
  X(10, GOTPC, GOT_BASE_PC, 4, ANY)                                                                \
  X(11, 32PLT, UNKNOWN, 0, ANY)                                                                    \
  X(14, TLS_TPOFF, UNKNOWN, 0, ANY)                                                                \
  X(15, TLS_IE, TLS_IE, 4, ANY)                                                                    \
  X(16, TLS_GOTIE, TLS_IE, 4, ANY)                                                                 \
  X(17, TLS_LE, TLS_LE, 4, ANY)                                                                    \
  X(18, TLS_GD, TLS_GD, 4, ANY)                                                                    \
  X(19, TLS_LDM, TLS_LD, 4, ANY)                                                                   \
  X(20, 16, ABS, 2, WRAPPING)                                                                      \
  X(21, PC16, PC, 2, WRAPPING)                                                                     \
  X(22, 8, ABS, 1, WRAPPING)                                                                       \
  X(23, PC8, PC, 1, SIGNED)                                                                        \
  X(24, TLS_GD_32, UNKNOWN, 0, ANY)                                                                \
  X(25, TLS_GD_PUSH, UNKNOWN, 0, ANY)                                                              \
  X(26, TLS_GD_CALL, UNKNOWN, 0, ANY)                                                              \
  X(27, TLS_GD_POP, UNKNOWN, 0, ANY)                                                               \
  X(28, TLS_LDM_32, UNKNOWN, 0, ANY)                                                               \
  X(29, TLS_LDM_PUSH, UNKNOWN, 0, ANY)                                                             \
  X(30, TLS_LDM_CALL, UNKNOWN, 0, ANY)                                                             \
  X(31, TLS_LDM_POP, UNKNOWN, 0, ANY)                                                              \
  X(32, TLS_LDO_32, DTPOFF, 4, ANY)                                                                \
  X(33, TLS_IE_32, TLS_IE, 4, ANY)                                                                 \
  X(34, TLS_LE_32, TLS_LE, 4, ANY)                                                                 \
  X(35, TLS_DTPMOD32, UNKNOWN, 0, ANY)                                                             \
  X(36, TLS_DTPOFF32, DTPOFF, 4, ANY)                                                              \
  X(37, TLS_TPOFF32, UNKNOWN, 0, ANY)                                                              \
  X(38, SIZE32, SIZE, 4, ANY)                                                                      \
  X(39, TLS_GOTDESC, TLSDESC, 4, ANY)                                                              \
  X(40, TLS_DESC_CALL, TLSDESC_CALL, 0, ANY)                                                       \
  X(41, TLS_DESC, UNKNOWN, 0, ANY)                                                                 \
  X(42, IRELATIVE, UNKNOWN, 0, ANY)                                                                \
  X(43, GOT32X, RELAX_GOT, 4, ANY)

enum { TYPE_LIMIT = 44 };

// The output never claims IBT or shadow stacks. Linux offers neither to 32-bit programs, and the
// code in plt.c is not written for them.
static PropertyRule property_rule(u32 type) {
  return type == GNU_PROPERTY_X86_FEATURE_1_AND ? PROPERTY_DROPPED : x86_property_rule(type);
}

static bool is_branch(const u8 *code, const ElfRela *reloc) {
  return x86_is_branch(look_up_reloc(&i386_target.relocs, reloc->r_type).kind, code, reloc);
}

const Target i386_target = {
    .name = "i386",
    .emulations = "elf_i386",
    .format = "elf32-i386",
    .triples = "i[3-6]86-*",
    .compilers = "[ix][3-8]*6*-*",
    .compiler_flag = "-m32",
    .machine = EM_386,
    .class = &elf32_rel,
    .interpreter = "/lib/ld-linux.so.2",
    .library_paths =
        (const char *const[]){"=/usr/local/lib/i386-linux-gnu", "=/lib/i386-linux-gnu",
                              "=/usr/lib/i386-linux-gnu", "=/usr/local/lib32", "=/lib32",
                              "=/usr/lib32", "=/usr/local/lib", "=/lib", "=/usr/lib", NULL},
    .page_size = 4096,
    .max_page_size = 4096,
    .separate_code = true,
    .image_base = 0x8048000,
    .code_fill = 0x90909090, // nop
    .relocs = {.types = (const RelocType[TYPE_LIMIT + 1]){RELOC_TYPES(AS_RELOC_TYPE)},
               .names = (const char *const[TYPE_LIMIT]){RELOC_TYPES(AS_RELOC_NAME)},
               .limit = TYPE_LIMIT,
               .prefix = "R_386_"},
    .offset_reloc = R_386_32,
    .dynamic = {.abs_word = R_386_32,
                .pc32 = R_386_PC32,
                .relative = R_386_RELATIVE,
                .irelative = R_386_IRELATIVE,
                .glob_dat = R_386_GLOB_DAT,
                .jump_slot = R_386_JMP_SLOT,
                .copy = R_386_COPY,
                .dtpmod = R_386_TLS_DTPMOD32,
                .dtpoff = R_386_TLS_DTPOFF32,
                .tpoff = R_386_TLS_TPOFF,
                .tlsdesc = R_386_TLS_DESC,
                .negated_tpoff = R_386_TLS_TPOFF32},
    .tls = {.dtpoff_becomes_tpoff = true},
    .features = {.property = GNU_PROPERTY_X86_FEATURE_1_AND,
                 .bits = {[FEATURE_IBT] = 1, [FEATURE_SHSTK] = 2}},
    .eh_frame_type = SHT_X86_64_UNWIND,
    .property_rule = property_rule,
    .is_branch = is_branch,
    .adjust_stack_check = i386_adjust_stack_check,
    .scan = i386_scan,
    .relocate = i386_relocate,
    .shape_plt = i386_shape_plt,
    .write_plt = i386_write_plt,
};
