// The x86-64 Target descriptor and its table of relocation types. x86_64.h introduces the
// processor.
#include "base/arena.h"
#include "elf/arch/x86.h"
#include "elf/arch/x86_64/x86_64.h"
#include "elf/arch/x86_split_stack.h"
#include "elf/sections/sframe.h"

// The columns are the psABI's number and name, the RelocKind, the width in bytes, and the Range.
// UNKNOWN marks the types that only the loader applies, which an object file must not have.
#define RELOC_TYPES(X)                                                                             \
  X(0, NONE, NONE, 0, ANY)                                                                         \
  X(1, 64, ABS_WORD, 8, ANY)                                                                       \
  X(2, PC32, PC, 4, SIGNED)                                                                        \
  X(3, GOT32, GOT_OFF, 4, SIGNED)                                                                  \
  X(4, PLT32, PLT_PC, 4, SIGNED)                                                                   \
  X(5, COPY, UNKNOWN, 0, ANY)                                                                      \
  X(6, GLOB_DAT, UNKNOWN, 0, ANY)                                                                  \
  X(7, JUMP_SLOT, UNKNOWN, 0, ANY)                                                                 \
  X(8, RELATIVE, UNKNOWN, 0, ANY)                                                                  \
  X(9, GOTPCREL, GOT_PC, 4, SIGNED)                                                                \
  X(10, 32, ABS, 4, UNSIGNED)                                                                      \
  X(11, 32S, ABS, 4, SIGNED)                                                                       \
  X(12, 16, ABS, 2, EITHER)                                                                        \
  X(13, PC16, PC, 2, WRAPPING)                                                                     \
  X(14, 8, ABS, 1, EITHER)                                                                         \
  X(15, PC8, PC, 1, SIGNED)                                                                        \
  X(16, DTPMOD64, UNKNOWN, 0, ANY)                                                                 \
  X(17, DTPOFF64, DTPOFF, 8, ANY)                                                                  \
  X(18, TPOFF64, TLS_LE, 8, ANY)                                                                   \
  X(19, TLSGD, TLS_GD, 4, SIGNED)                                                                  \
  X(20, TLSLD, TLS_LD, 4, SIGNED)                                                                  \
  X(21, DTPOFF32, DTPOFF, 4, SIGNED)                                                               \
  X(22, GOTTPOFF, TLS_IE, 4, SIGNED)                                                               \
  X(23, TPOFF32, TLS_LE, 4, SIGNED)                                                                \
  X(24, PC64, PC, 8, ANY)                                                                          \
  X(25, GOTOFF64, GOTREL, 8, ANY)                                                                  \
  X(26, GOTPC32, GOT_BASE_PC, 4, SIGNED)                                                           \
  X(27, GOT64, GOT_OFF, 8, ANY)                                                                    \
  X(28, GOTPCREL64, GOT_PC, 8, ANY)                                                                \
  X(29, GOTPC64, GOT_BASE_PC, 8, ANY)                                                              \
  X(30, GOTPLT64, GOT_OFF, 8, ANY)                                                                 \
  X(31, PLTOFF64, PLT_GOTREL, 8, ANY)                                                              \
  X(32, SIZE32, SIZE, 4, UNSIGNED)                                                                 \
  X(33, SIZE64, SIZE, 8, ANY)                                                                      \
  X(34, GOTPC32_TLSDESC, TLSDESC, 4, SIGNED)                                                       \
  X(35, TLSDESC_CALL, TLSDESC_CALL, 2, ANY)                                                        \
  X(36, TLSDESC, UNKNOWN, 0, ANY)                                                                  \
  X(37, IRELATIVE, UNKNOWN, 0, ANY)                                                                \
  X(38, RELATIVE64, UNKNOWN, 0, ANY)                                                               \
  X(39, PC32_BND, PC, 4, SIGNED)                                                                   \
  X(40, PLT32_BND, PLT_PC, 4, SIGNED)                                                              \
  X(41, GOTPCRELX, RELAX_GOT, 4, SIGNED)                                                           \
  X(42, REX_GOTPCRELX, RELAX_GOT, 4, SIGNED)                                                       \
  X(43, CODE_4_GOTPCRELX, RELAX_GOT, 4, SIGNED)                                                    \
  X(44, CODE_4_GOTTPOFF, TLS_IE, 4, SIGNED)                                                        \
  X(45, CODE_4_GOTPC32_TLSDESC, TLSDESC, 4, SIGNED)                                                \
  X(46, CODE_5_GOTPCRELX, GOT_PC, 4, SIGNED)                                                       \
  X(47, CODE_5_GOTTPOFF, TLS_IE, 4, SIGNED)                                                        \
  X(48, CODE_5_GOTPC32_TLSDESC, TLSDESC, 4, SIGNED)                                                \
  X(49, CODE_6_GOTPCRELX, GOT_PC, 4, SIGNED)                                                       \
  X(50, CODE_6_GOTTPOFF, TLS_IE, 4, SIGNED)                                                        \
  X(51, CODE_6_GOTPC32_TLSDESC, TLSDESC, 4, SIGNED)

enum { TYPE_LIMIT = 52 };

static bool is_branch(const u8 *code, const ElfRela *reloc) {
  return x86_is_branch(look_up_reloc(&x86_64_target.relocs, reloc->r_type).kind, code, reloc);
}

// Looks for a `lea N(%rip)` that points into its own section, which the assembler resolves with no
// relocation. N is 0 in an instruction that does have a relocation.
static bool takes_own_address(Bytes code) {
  enum { LEA = 0x8d, LEA_SIZE = 6 };
  for (u64 at = 0; at + LEA_SIZE <= code.size; at++) {
    if (code.data[at] != LEA || (code.data[at + 1] & 0xc7) != 0x05)
      continue;
    i64 distance = (i32)load32(code.data + at + 2);
    if (distance && at + LEA_SIZE + distance < code.size)
      return true;
  }
  return false;
}

const Target x86_64_target = {
    .name = "x86-64",
    .emulations = "elf_x86_64",
    .format = "elf64-x86-64",
    .triples = "x86_64-*",
    .compilers = "x86_64-*",
    .compiler_flag = "",
    .machine = EM_X86_64,
    .class = &elf64,
    .interpreter = "/lib64/ld-linux-x86-64.so.2",
    .library_paths =
        (const char *const[]){"=/usr/local/lib/x86_64-linux-gnu", "=/lib/x86_64-linux-gnu",
                              "=/usr/lib/x86_64-linux-gnu", "=/usr/local/lib64", "=/lib64",
                              "=/usr/lib64", "=/usr/local/lib", "=/lib", "=/usr/lib", NULL},
    .page_size = 4096,
    .max_page_size = 4096,
    .separate_code = true,
    .image_base = 0x400000,
    .code_fill = 0x90909090, // nop
    .relocs = {.types = (const RelocType[TYPE_LIMIT + 1]){RELOC_TYPES(AS_RELOC_TYPE)},
               .names = (const char *const[TYPE_LIMIT]){RELOC_TYPES(AS_RELOC_NAME)},
               .limit = TYPE_LIMIT,
               .prefix = "R_X86_64_"},
    .offset_reloc = R_X86_64_32,
    .sframe = {SFRAME_ABI_AMD64_ENDIAN_LITTLE, -8, R_X86_64_PC32, R_X86_64_PC64},
    .dynamic = {.abs_word = R_X86_64_64,
                .relative = R_X86_64_RELATIVE,
                .irelative = R_X86_64_IRELATIVE,
                .glob_dat = R_X86_64_GLOB_DAT,
                .jump_slot = R_X86_64_JUMP_SLOT,
                .copy = R_X86_64_COPY,
                .dtpmod = R_X86_64_DTPMOD64,
                .dtpoff = R_X86_64_DTPOFF64,
                .tpoff = R_X86_64_TPOFF64,
                .tlsdesc = R_X86_64_TLSDESC},
    .tls = {.dtpoff_becomes_tpoff = true},
    .features = {.property = GNU_PROPERTY_X86_FEATURE_1_AND,
                 .bits = {[FEATURE_IBT] = 1,
                          [FEATURE_SHSTK] = 2,
                          [FEATURE_LAM_U48] = 4,
                          [FEATURE_LAM_U57] = 8}},
    .eh_frame_type = SHT_X86_64_UNWIND,
    .property_rule = x86_property_rule,
    .is_branch = is_branch,
    .takes_own_address = takes_own_address,
    .adjust_stack_check = x86_64_adjust_stack_check,
    .scan = x86_64_scan,
    .add_far_got_entries = x86_64_add_far_got_entries,
    .relocate = x86_64_relocate,
    .shape_plt = x86_64_shape_plt,
    .write_plt = x86_64_write_plt,
};
