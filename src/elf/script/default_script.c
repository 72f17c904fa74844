// The text of the default linker script: its fixed parts first, and then the functions that join
// them and add what depends on the options and the target.
//
// The GNU C library's build edits this text, and adds lines after those with .jcr and .dynbss.
// Users' scripts INSERT at the sections of GNU ld's default script, so even the rare ones are here.
#include "elf/script/default_script.h"

#include "elf/options.h"

// With -r, sections must keep their names, so nearly all are left as orphans.
static const char relocatable_script[] = "SECTIONS {\n"
                                         "  .text : { *(.text) }\n"
                                         "  .rodata : { *(.rodata) }\n"
                                         "  .data : { *(.data) }\n"
                                         "  .tbss : { *(.tbss) *(.tcommon) }\n"
                                         "  .bss : { *(.bss) *(COMMON) }\n"
                                         "  .lbss : { *(.lbss) *(LARGE_COMMON) }\n"
                                         "  .comment : { *(.comment) }\n"
                                         "}\n";

// For --relocatable-merge-sections. Constructors keep their names, which hold their priorities.
// Mergeable sections do too, so that the final link can still merge their contents.
static const char merging_relocatable_script[] =
    "SECTIONS {\n"
    "  .text : { *(.text .text.*) }\n"
    "  .rodata : { INPUT_SECTION_FLAGS(!SHF_MERGE) *(.rodata .rodata.*) }\n"
    "  .gcc_except_table : { *(.gcc_except_table .gcc_except_table.*) }\n"
    "  .tdata : { *(.tdata .tdata.*) }\n"
    "  .tbss : { *(.tbss .tbss.*) *(.tcommon) }\n"
    "  .data.rel.ro : { *(.data.rel.ro .data.rel.ro.*) }\n"
    "  .data : { *(.data .data.*) }\n"
    "  .sdata : { *(.sdata .sdata.*) }\n"
    "  .sbss : { *(.sbss .sbss.*) }\n"
    "  .bss : { *(.bss .bss.*) *(COMMON) }\n"
    "  .lbss : { *(.lbss .lbss.*) *(LARGE_COMMON) }\n"
    "  .lrodata : { INPUT_SECTION_FLAGS(!SHF_MERGE) *(.lrodata .lrodata.*) }\n"
    "  .ldata : { *(.ldata .ldata.*) }\n"
    "  .comment : { *(.comment) }\n"
    "}\n";

static const char loader_tables[] = "  .interp : { KEEP(*(.interp)) }\n"
                                    "  .note.gnu.property : { *(.note.gnu.property) }\n"
                                    "  .note.gnu.build-id : { *(.note.gnu.build-id) }\n"
                                    "  .note.package : { *(.note.package) }\n"
                                    "  .note.android.memtag : { *(.note.android.memtag) }\n"
                                    "  .hash : { *(.hash) }\n"
                                    "  .gnu.hash : { *(.gnu.hash) }\n"
                                    "  .dynsym : { *(.dynsym) }\n"
                                    "  .dynstr : { *(.dynstr) }\n"
                                    "  .gnu.version : { *(.gnu.version) }\n"
                                    "  .gnu.version_d : { *(.gnu.version_d) }\n"
                                    "  .gnu.version_r : { *(.gnu.version_r) }\n";

static const char rodata[] = "  .rodata : { *(.rodata .rodata.* .gnu.linkonce.r.*) }\n"
                             "  .rodata1 : { *(.rodata1) }\n";

static const char unwind_tables[] =
    "  .eh_frame_hdr : { *(.eh_frame_hdr) }\n"
    "  .eh_frame : { KEEP(*(.eh_frame)) }\n"
    "  .sframe : { KEEP(*(.sframe)) *(.sframe.*) }\n"
    "  .gcc_except_table : { *(.gcc_except_table .gcc_except_table.*) }\n";

static const char relro_sections[] =
    "  .tdata : { PROVIDE_HIDDEN(__tdata_start = .); *(.tdata .tdata.* .gnu.linkonce.td.*) }\n"
    "  .tbss : { *(.tbss .tbss.* .gnu.linkonce.tb.*) *(.tcommon) }\n"
    "  .preinit_array : {\n"
    "    PROVIDE_HIDDEN(__preinit_array_start = .);\n"
    "    KEEP(*(.preinit_array))\n"
    "    PROVIDE_HIDDEN(__preinit_array_end = .);\n"
    "  }\n"
    "  .init_array : {\n"
    "    PROVIDE_HIDDEN(__init_array_start = .);\n"
    "    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) SORT_BY_INIT_PRIORITY(.ctors.*)))\n"
    "    KEEP(*(.init_array EXCLUDE_FILE(*crtbegin.o *crtbegin?.o *crtend.o *crtend?.o) .ctors))\n"
    "    PROVIDE_HIDDEN(__init_array_end = .);\n"
    "  }\n"
    "  .fini_array : {\n"
    "    PROVIDE_HIDDEN(__fini_array_start = .);\n"
    "    KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*) SORT_BY_INIT_PRIORITY(.dtors.*)))\n"
    "    KEEP(*(.fini_array EXCLUDE_FILE(*crtbegin.o *crtbegin?.o *crtend.o *crtend?.o) .dtors))\n"
    "    PROVIDE_HIDDEN(__fini_array_end = .);\n"
    "  }\n"
    "  .ctors : { KEEP(*(.ctors)) }\n"
    "  .dtors : { KEEP(*(.dtors)) }\n"
    "  .jcr : { KEEP(*(.jcr)) }\n"
    "  .data.rel.ro : {\n"
    "    *(.data.rel.ro.local* .gnu.linkonce.d.rel.ro.local.*)\n"
    "    *(.data.rel.ro .data.rel.ro.* .gnu.linkonce.d.rel.ro.*)\n"
    "  }\n";

static const char dynamic_section[] = "  .dynamic : { *(.dynamic) }\n";

static const char bss[] = "  .bss : {\n"
                          "    *(.dynbss)\n"
                          "    *(.bss .bss.* .gnu.linkonce.b.*) *(COMMON)\n"
                          "  }\n";

static const char large_data[] =
    "  .lbss : { *(.lbss .lbss.*) *(LARGE_COMMON) }\n"
    "  . = SEGMENT_START(\"ldata-segment\", .);\n"
    "  .lrodata : ALIGN(CONSTANT(MAXPAGESIZE)) { *(.lrodata .lrodata.*) }\n"
    "  .ldata : ALIGN(CONSTANT(MAXPAGESIZE)) { *(.ldata .ldata.*) }\n"
    "  . = ALIGN(8);\n";

static const char non_alloc_sections[] =
    "  .comment : { *(.comment) }\n"
    "  .gnu.build.attributes : { *(.gnu.build.attributes .gnu.build.attributes.*) }\n"
    "  .debug_aranges : { *(.debug_aranges) }\n"
    "  .debug_info : { *(.debug_info) }\n"
    "  .debug_abbrev : { *(.debug_abbrev) }\n"
    "  .debug_line : { *(.debug_line .debug_line.*) }\n"
    "  .debug_str : { *(.debug_str) }\n"
    "  .debug_line_str : { *(.debug_line_str) }\n"
    "  .debug_loclists : { *(.debug_loclists) }\n"
    "  .debug_macro : { *(.debug_macro) }\n"
    "  .debug_rnglists : { *(.debug_rnglists) }\n"
    "  .symtab : { *(.symtab) }\n"
    "  .symtab_shndx : { *(.symtab_shndx) }\n"
    "  .strtab : { *(.strtab) }\n"
    "  /DISCARD/ : { *(.gnu.lto_* .gnu_debuglink .note.GNU-split-stack .llvm.lto) }\n";

static void add(Buffer *script, const char *text) {
  if (text)
    append(script, text, strlen(text));
}

// Adds a symbol such as `_end`. An executable always defines it, but a shared library does so only
// if it is referenced.
static void add_boundary_symbol(Buffer *script, const ElfOptions *options, const char *name) {
  append_format(script, is_shared(options) ? "  PROVIDE(%s = .);\n" : "  %s = .;\n", name);
}

// Compilers mark cold and hot code with prefixes such as .text.unlikely. Each kind is kept
// together, and -z keep-text-section-prefix gives each an output section of its own.
static void add_code(Buffer *script, const ElfOptions *options) {
  static const char *const kinds[] = {"unlikely", "exit", "startup", "hot", "split"};
  add(script, "  .init : { KEEP(*(SORT_NONE(.init))) }\n"
              "  .plt : { *(.plt) }\n"
              "  .plt.got : { *(.plt.got) }\n"
              "  .plt.sec : { *(.plt.sec) }\n");
  add(script, options->z_keep_text_section_prefix ? "" : "  .text : {\n");
  for (u32 i = 0; i < COUNT_OF(kinds) - !options->z_keep_text_section_prefix; i++) {
    const char *rule = format("*(.text.%s .text.%s.*)", kinds[i], kinds[i]);
    add(script, options->z_keep_text_section_prefix
                    ? format("  .text.%s : { %s }\n", kinds[i], rule)
                    : format("    %s\n", rule));
  }
  add(script, options->z_keep_text_section_prefix ? "  .text : {\n" : "");
  add(script, "    *(SORT(.text.sorted.*))\n"
              "    *(.text .text.* .gnu.linkonce.t.*)\n"
              "  }\n"
              "  .fini : { KEEP(*(SORT_NONE(.fini))) }\n"
              "  PROVIDE(__etext = .); PROVIDE(_etext = .); PROVIDE(etext = .);\n");
}

static void add_constants(Buffer *script, const Target *target) {
  add(script, rodata);
  add(script, target->script.after_rodata);
  add(script, unwind_tables);
}

static void add_read_only_part(Buffer *script, const ElfOptions *options, const Target *target) {
  u64 base = is_pic(options) ? 0 : align_up(target->image_base, max(options->z_max_page_size, 1));
  // A library that refers to this symbol wants the executable's.
  if (!is_shared(options))
    append_format(script,
                  "  PROVIDE(__executable_start = SEGMENT_START(\"text-segment\", %#lx));\n", base);
  append_format(script, "  . = SEGMENT_START(\"text-segment\", %#lx)%s;\n", base,
                target->is_bare_metal && !is_pic(options) ? "" : " + SIZEOF_HEADERS");
  add(script, loader_tables);
  add(script, options->z_rodynamic ? dynamic_section : "");
  const char *rel = reloc_prefix(target->class);
  append_format(script, "  .%s.dyn : { *(.%s.dyn) }\n  .relr.dyn : { *(.relr.dyn) }\n", rel, rel);
  append_format(script, "  .%s.plt : {\n    *(.%s.plt)\n", rel, rel);
  // A static executable at a fixed address has no loader to call its ifunc resolvers. Its start-up
  // code does that, and finds their relocations between these two symbols.
  if (!is_pic(options))
    append_format(script, "    PROVIDE_HIDDEN(__%s_iplt_start = .);\n", rel);
  append_format(script, "    *(.%s.iplt)\n", rel);
  if (!is_pic(options))
    append_format(script, "    PROVIDE_HIDDEN(__%s_iplt_end = .);\n", rel);
  add(script, "  }\n");
  const char *page_break =
      (options->z_separate_code ? options->z_separate_code == CHOICE_YES : target->separate_code)
          ? "  . = ALIGN(CONSTANT(MAXPAGESIZE));\n"
          : "";
  // With --rosegment, the constants share the segment of the loader's tables.
  bool has_constants_first =
      options->rosegment && *page_break && !find_start(&options->segment_start, "rodata-segment");
  if (has_constants_first)
    add_constants(script, target);
  add(script, page_break);
  add_code(script, options);
  add(script, page_break);
  add(script, "  . = SEGMENT_START(\"rodata-segment\", .);\n");
  if (!has_constants_first)
    add_constants(script, target);
}

// On RISC-V, one instruction can address 2 KiB on either side of the global pointer. So the small
// variables are put together, and the global pointer is placed to cover them.
static void add_small_data(Buffer *script, const ElfOptions *options, const Target *target) {
  add(script, "  .sdata : { *(.srodata .srodata.*) *(.sdata .sdata.* .gnu.linkonce.s.*) }\n");
  if (!is_shared(options))
    append_format(script,
                  "  PROVIDE(%s = MIN(ADDR(.sdata) + 0x800, MAX(ADDR(.data) + 0x800, ADDR(.bss) + "
                  "SIZEOF(.bss) - 0x800)));\n",
                  target->global_pointer);
}

static void add_writable_part(Buffer *script, const ElfOptions *options, const Target *target) {
  const char *got_plt = "  .got.plt : { *(.got.plt) }\n";
  add(script, options->paging == PAGING_NONE_WRITABLE
                  ? "  . = .;\n"
                  : "  . = DATA_SEGMENT_ALIGN(CONSTANT(MAXPAGESIZE), CONSTANT(COMMONPAGESIZE));\n");
  add(script, relro_sections);
  add(script, options->z_rodynamic ? "" : dynamic_section);
  add(script, "  .got : { *(.got) }\n");
  // With -z now the loader fills .got.plt at start-up, so it can be part of RELRO.
  add(script, options->z_now ? got_plt : "");
  add(script, "  . = DATA_SEGMENT_RELRO_END(0, .);\n");
  add(script, options->z_now ? "" : got_plt);
  add(script, "  .data : { *(.data .data.* .gnu.linkonce.d.*) *(.tm_clone_table) }\n"
              "  .data1 : { *(.data1) }\n");
  if (target->global_pointer)
    add_small_data(script, options, target);
  add(script, "  . = .;\n");
  add_boundary_symbol(script, options, "_edata");
  add(script, "  PROVIDE(edata = .);\n");
  add(script, target->script.after_data);
  add_boundary_symbol(script, options, "__bss_start");
  add(script, target->script.before_bss);
  add(script, target->global_pointer ? "  .sbss : { *(.sbss .sbss.* .gnu.linkonce.sb.*) }\n" : "");
  add(script, bss);
  add(script, target->script.after_bss);
  add(script, large_data);
  add_boundary_symbol(script, options, "_end");
  add(script, "  PROVIDE(end = .);\n");
}

const char *default_script(const ElfOptions *options, const Target *target) {
  if (is_relocatable(options))
    return options->relocatable_merge_sections ? merging_relocatable_script : relocatable_script;
  Buffer script = {0};
  add(&script, "SECTIONS {\n");
  add_read_only_part(&script, options, target);
  add_writable_part(&script, options, target);
  add(&script, non_alloc_sections);
  append(&script, "}\n", sizeof "}\n");
  return (const char *)script.items;
}
