// The default layout is an ordinary linker script. It makes four runs of pages: what the loader
// reads, code, constants, and writable data, whose first part becomes read-only after relocation.
#include "elf/layout/default_script.h"

// The holes are filled in this order: the base address, twice; the ifunc bounds; a page break,
// twice; the PLT's slots, if they are bound early and if they are not; and three symbols.
#define SCRIPT                                                                                     \
  "SECTIONS {\n"                                                                                   \
  "  PROVIDE(__executable_start = %#lx);\n"                                                        \
  "  . = %#lx + SIZEOF_HEADERS;\n"                                                                 \
  "  .interp : { *(.interp) }\n"                                                                   \
  "  .note.gnu.property : { *(.note.gnu.property) }\n"                                             \
  "  .note.gnu.build-id : { *(.note.gnu.build-id) }\n"                                             \
  "  .hash : { *(.hash) }\n"                                                                       \
  "  .gnu.hash : { *(.gnu.hash) }\n"                                                               \
  "  .dynsym : { *(.dynsym) }\n"                                                                   \
  "  .dynstr : { *(.dynstr) }\n"                                                                   \
  "  .gnu.version : { *(.gnu.version) }\n"                                                         \
  "  .gnu.version_d : { *(.gnu.version_d) }\n"                                                     \
  "  .gnu.version_r : { *(.gnu.version_r) }\n"                                                     \
  "  .rela.dyn : { *(.rela.dyn) }\n"                                                               \
  "  .rela.plt : { *(.rela.plt) %s }\n"                                                            \
  "  %s\n"                                                                                         \
  "  .init : { KEEP(*(.init)) }\n"                                                                 \
  "  .plt : { *(.plt) }\n"                                                                         \
  "  .plt.sec : { *(.plt.sec) }\n"                                                                 \
  "  .text : {\n"                                                                                  \
  "    *(.text.unlikely .text.unlikely.*)\n"                                                       \
  "    *(.text.exit .text.exit.*)\n"                                                               \
  "    *(.text.startup .text.startup.*)\n"                                                         \
  "    *(.text.hot .text.hot.*)\n"                                                                 \
  "    *(SORT(.text.sorted.*))\n"                                                                  \
  "    *(.text .text.* .gnu.linkonce.t.*)\n"                                                       \
  "  }\n"                                                                                          \
  "  .fini : { KEEP(*(.fini)) }\n"                                                                 \
  "  PROVIDE(__etext = .); PROVIDE(_etext = .); PROVIDE(etext = .);\n"                             \
  "  %s\n"                                                                                         \
  "  .rodata : { *(.rodata .rodata.* .gnu.linkonce.r.*) }\n"                                       \
  "  .eh_frame_hdr : { *(.eh_frame_hdr) }\n"                                                       \
  "  .eh_frame : { KEEP(*(.eh_frame)) }\n"                                                         \
  "  .gcc_except_table : { *(.gcc_except_table .gcc_except_table.*) }\n"                           \
  "  . = DATA_SEGMENT_ALIGN(CONSTANT(MAXPAGESIZE), CONSTANT(COMMONPAGESIZE));\n"                   \
  "  .tdata : { PROVIDE_HIDDEN(__tdata_start = .); *(.tdata .tdata.* .gnu.linkonce.td.*) }\n"      \
  "  .tbss : { *(.tbss .tbss.* .gnu.linkonce.tb.*) *(.tcommon) }\n"                                \
  "  .preinit_array : {\n"                                                                         \
  "    PROVIDE_HIDDEN(__preinit_array_start = .);\n"                                               \
  "    KEEP(*(.preinit_array))\n"                                                                  \
  "    PROVIDE_HIDDEN(__preinit_array_end = .);\n"                                                 \
  "  }\n"                                                                                          \
  "  .init_array : {\n"                                                                            \
  "    PROVIDE_HIDDEN(__init_array_start = .);\n"                                                  \
  "    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) SORT_BY_INIT_PRIORITY(.ctors.*)))\n"            \
  "    KEEP(*(.init_array EXCLUDE_FILE(*crtbegin.o *crtbegin?.o *crtend.o *crtend?.o) .ctors))\n"  \
  "    PROVIDE_HIDDEN(__init_array_end = .);\n"                                                    \
  "  }\n"                                                                                          \
  "  .fini_array : {\n"                                                                            \
  "    PROVIDE_HIDDEN(__fini_array_start = .);\n"                                                  \
  "    KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*) SORT_BY_INIT_PRIORITY(.dtors.*)))\n"            \
  "    KEEP(*(.fini_array EXCLUDE_FILE(*crtbegin.o *crtbegin?.o *crtend.o *crtend?.o) .dtors))\n"  \
  "    PROVIDE_HIDDEN(__fini_array_end = .);\n"                                                    \
  "  }\n"                                                                                          \
  "  .ctors : { KEEP(*(.ctors)) }\n"                                                               \
  "  .dtors : { KEEP(*(.dtors)) }\n"                                                               \
  "  .data.rel.ro : {\n"                                                                           \
  "    *(.data.rel.ro.local* .gnu.linkonce.d.rel.ro.local.*)\n"                                    \
  "    *(.data.rel.ro .data.rel.ro.* .gnu.linkonce.d.rel.ro.*)\n"                                  \
  "  }\n"                                                                                          \
  "  .dynamic : { *(.dynamic) }\n"                                                                 \
  "  .got : { *(.got) }\n"                                                                         \
  "  %s\n"                                                                                         \
  "  . = DATA_SEGMENT_RELRO_END(0, .);\n"                                                          \
  "  %s\n"                                                                                         \
  "  .data : { *(.data .data.* .gnu.linkonce.d.*) }\n"                                             \
  "  %s; PROVIDE(edata = .); %s;\n"                                                                \
  "  .bss : { *(.dynbss) *(.bss .bss.* .gnu.linkonce.b.*) *(COMMON) }\n"                           \
  "  .lbss : { *(.lbss .lbss.*) *(LARGE_COMMON) }\n"                                               \
  "  .lrodata ALIGN(CONSTANT(MAXPAGESIZE)) : { *(.lrodata .lrodata.*) }\n"                         \
  "  .ldata ALIGN(CONSTANT(MAXPAGESIZE)) : { *(.ldata .ldata.*) }\n"                               \
  "  . = ALIGN(8);\n"                                                                              \
  "  %s; PROVIDE(end = .);\n"                                                                      \
  "  .comment : { *(.comment) }\n"                                                                 \
  "  .gnu.build.attributes : { *(.gnu.build.attributes .gnu.build.attributes.*) }\n"               \
  "  .debug_aranges : { *(.debug_aranges) }\n"                                                     \
  "  .debug_info : { *(.debug_info) }\n"                                                           \
  "  .debug_abbrev : { *(.debug_abbrev) }\n"                                                       \
  "  .debug_line : { *(.debug_line .debug_line.*) }\n"                                             \
  "  .debug_str : { *(.debug_str) }\n"                                                             \
  "  .debug_line_str : { *(.debug_line_str) }\n"                                                   \
  "  .debug_loclists : { *(.debug_loclists) }\n"                                                   \
  "  .debug_macro : { *(.debug_macro) }\n"                                                         \
  "  .debug_rnglists : { *(.debug_rnglists) }\n"                                                   \
  "  .symtab : { *(.symtab) }\n"                                                                   \
  "  .symtab_shndx : { *(.symtab_shndx) }\n"                                                       \
  "  .strtab : { *(.strtab) }\n"                                                                   \
  "  /DISCARD/ : {\n"                                                                              \
  "    *(.gnu.lto_* .gnu.warning* .gnu_debuglink .note.GNU-split-stack .llvm.lto .sframe)\n"       \
  "  }\n"                                                                                          \
  "}\n"

// An executable has these whether it uses them or not.
static const char *landmark(const Options *options, const char *name) {
  return is_shared(options) ? format("PROVIDE(%s = .)", name) : format("%s = .", name);
}

Script default_script(const Options *options, const Target *target) {
  u64 base = image_base(options, target);
  // Only a static executable with fixed addresses has no loader to call its ifunc resolvers.
  const char *ifuncs = is_position_independent(options)
                           ? "*(.rela.iplt)"
                           : "PROVIDE_HIDDEN(__rela_iplt_start = .); *(.rela.iplt) "
                             "PROVIDE_HIDDEN(__rela_iplt_end = .);";
  const char *page_break = options->separate_code ? ". = ALIGN(CONSTANT(MAXPAGESIZE));" : "";
  const char *plt_slots = ".got.plt : { *(.got.plt) }";
  const char *text =
      format(SCRIPT, base, base, ifuncs, page_break, page_break, options->bind_now ? plt_slots : "",
             options->bind_now ? "" : plt_slots, landmark(options, "_edata"),
             landmark(options, "__bss_start"), landmark(options, "_end"));
  return parse_script(text, "the built-in linker script");
}
