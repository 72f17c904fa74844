// The ELF linker's options, which are those of GNU ld and lld.
//
// A field is named for its option: --gc-sections sets `gc_sections`, and -z now sets `z_now`. The
// table in option_table.c has each option's help, and docs/architecture.md says how to add one.
#pragma once

#include "base/compression.h"
#include "base/glob.h"
#include "cli/common_options.h"
#include "elf/script/rule.h"
#include "elf/target.h"

// The options that apply to the inputs after them, and that --push-state saves.
typedef struct {
  bool as_needed, whole_archive, bstatic, copy_dt_needed_entries;
  bool is_binary; // -b binary
  bool start_lib; // The input is between --start-lib and --end-lib.
  bool enable_linker_version;
} InputMode;

typedef enum {
  INPUT_PATH,
  INPUT_LIBRARY,    // -l
  INPUT_SCRIPT,     // -T
  INPUT_DEFINITION, // --defsym
  INPUT_JUST_SYMBOLS,
  INPUT_REMAP,      // --remap-inputs
  INPUT_REMAP_FILE, // --remap-inputs-file
  INPUT_GROUP_START,
  INPUT_GROUP_END,
} InputKind;

// An argument whose place on the command line matters.
typedef struct {
  InputKind kind;
  const char *name;
  InputMode mode;
} InputArgument;

typedef enum { OUTPUT_EXECUTABLE, OUTPUT_PIE, OUTPUT_SHARED, OUTPUT_RELOCATABLE } OutputKind;
typedef enum {
  BUILD_ID_NONE,
  BUILD_ID_HASH,
  BUILD_ID_SHA256,
  BUILD_ID_RANDOM,
  BUILD_ID_GIVEN
} BuildIdKind;
typedef enum { STRIP_NOTHING, STRIP_DEBUG, STRIP_ALL } Strip;
// By default, only the .L labels in mergeable sections are discarded.
typedef enum { DISCARD_MERGED, DISCARD_NONE, DISCARD_LABELS, DISCARD_ALL } Discard;
typedef enum { STACK_FROM_INPUTS, STACK_EXECUTABLE, STACK_NOT_EXECUTABLE } StackMode;
// The default, --no-warn-execstack, --warn-execstack-objects and --warn-execstack.
typedef enum { EXECSTACK_DEFAULT, EXECSTACK_QUIET, EXECSTACK_OBJECTS, EXECSTACK_ANY } StackWarning;
// The default, --nmagic and --omagic.
typedef enum { PAGING_USUAL, PAGING_NONE, PAGING_NONE_WRITABLE } Paging;

// Which of a shared library's definitions its own references bind to: the -Bsymbolic options.
typedef enum {
  SYMBOLIC_NONE,
  SYMBOLIC_NON_WEAK_FUNCTIONS,
  SYMBOLIC_FUNCTIONS,
  SYMBOLIC_NON_WEAK,
  SYMBOLIC_ALL,
} Symbolic;

// The next enums are in the order of the words that their options take.
typedef enum { HASH_NONE, HASH_SYSV = 1, HASH_GNU = 2 } HashStyle;
typedef enum { ISA_LEVELS_NONE, ISA_LEVELS_NEEDED = 1, ISA_LEVELS_USED = 2 } IsaLevelReport;
typedef enum { MEMTAG_NONE, MEMTAG_SYNC, MEMTAG_ASYNC } MemtagMode;
// For these two, 0 means that no option was given.
typedef enum { TARGET2_REL = 1, TARGET2_ABS, TARGET2_GOT_REL } Target2;
typedef enum { V4BX_TO_MOV = 1, V4BX_TO_VENEER } V4bxFix;
typedef enum { ICF_NONE, ICF_SAFE, ICF_ALL } IcfMode;
typedef enum { REPORT_DEFAULT, REPORT_WARNING, REPORT_ERROR, REPORT_NOTHING } Severity;
typedef enum {
  ORPHANS_PLACED,
  ORPHANS_DISCARDED,
  ORPHANS_REPORTED,
  ORPHANS_REFUSED
} OrphanHandling;
typedef enum {
  DEBUG_AS_IS,
  DEBUG_ZLIB,
  DEBUG_ZLIB_GABI,
  DEBUG_ZLIB_GNU,
  DEBUG_ZSTD
} DebugCompression;

static inline Compression method_of(DebugCompression style) {
  return style == DEBUG_ZSTD ? COMPRESSION_ZSTD : COMPRESSION_ZLIB;
}

// Whether the output's GNU property note says that it supports a feature such as BTI.
typedef enum {
  MARKING_DEFAULT,
  MARKING_ALWAYS, // Except on RISC-V, each object that lacks the feature gets a warning by default.
  MARKING_NEVER,
  MARKING_IMPLICIT, // The output is marked if every object is. That is also the default.
  MARKING_QUIETLY,  // The output is always marked, and there is no warning.
} Marking;

typedef struct {
  Marking marking;
  Severity report; // What an object gets if it lacks the feature.
} FeatureRequest;

typedef struct {
  Glob sections;
  u64 seed;
} Shuffle;

#define SEED_THAT_REVERSES UINT64_MAX

typedef struct {
  Glob sections;
  u64 value;
} TombstoneRule;

// --dynamic-list-data, --dynamic-list-cpp-new and --dynamic-list-cpp-typeinfo.
enum { LIST_DATA = 1, LIST_NEW = 2, LIST_TYPEINFO = 4 };

// The address that was last given for each of some sections or segments.
typedef struct {
  Map numbers;
  VEC(u64) addresses;
} Starts;

typedef struct ElfOptions {
  CommonOptions common; // This comes first, so that common_option_table's offsets hold.

  // Inputs
  VEC(InputArgument) inputs;
  InputMode
      final_mode; // The mode at the end of the command line, for libraries that are added later.
  StringList library_path;
  const char *sysroot, *emulation;
  bool nostdlib, dependent_libraries;

  // Symbols
  const char *entry, *init, *fini;
  StringList undefined, undefined_glob, require_defined, exclude_libs;
  StringSet wrap;
  StringList version_script, dynamic_list, export_dynamic_symbol_list, export_dynamic_symbol;
  u32 dynamic_list_kinds;
  Symbolic bsymbolic;
  bool export_dynamic, default_symver;
  u32 z_start_stop_visibility;

  // Undefined and duplicate symbols
  Choice allow_undefined; // -z undefs, or its opposite, --no-undefined.
  Choice allow_shlib_undefined;
  StringSet ignore_unresolved_symbol;
  bool warn_unresolved_symbols, no_undefined_version, allow_multiple_definition;
  bool z_nodynamic_undefined_weak;

  // The output
  bool has_output_name;
  OutputKind kind;
  bool gc_sections, gc_keep_exported, z_start_stop_gc;
  bool eh_frame_hdr, relax;
  bool discard_sframe, no_ld_generated_unwind_info;
  bool emit_relocs, define_common, force_group_allocation;
  BuildIdKind build_id;
  Bytes build_id_bytes; // Only the size is set, unless the kind is BUILD_ID_GIVEN.
  const char *package_metadata;
  u64 z_max_page_size, z_common_page_size, z_stack_size;
  StackMode z_execstack;
  Choice z_separate_code;
  bool z_separate_loadable_segments, rosegment, execute_only, z_nosectionheader;
  u64 spare_program_headers;
  Choice z_relro;
  bool z_nognustack;

  // Optimisation
  IcfMode icf;
  StringList keep_unique;
  bool ignore_function_address_equality, ignore_data_address_equality, print_icf_sections;
  bool tail_merge; // -O2
  const char *symbol_ordering_file, *call_graph_ordering_file, *print_symbol_order;
  bool no_call_graph_profile_sort, no_warn_symbol_ordering, z_keep_text_section_prefix;
  VEC(Shuffle) shuffle_sections;

  // Processors
  FeatureRequest features[FEATURE_COUNT];
  Severity z_gcs_report_dynamic;
  u64 split_stack_adjust_size;
  u32 z_x86_64_isa_level; // GNU_PROPERTY_X86_ISA_1_* bits.
  IsaLevelReport z_isa_level_report;
  MemtagMode z_memtag_mode;
  bool z_memtag_heap, z_memtag_stack, android_memtag_note;
  bool z_mark_plt;
  bool z_ibtplt, z_pac_plt, z_indirect_extern_access;
  Choice fix_cortex_a8;
  V4bxFix fix_v4bx;
  Target2 target2;
  const char *in_implib, *out_implib;
  bool cmse_implib;
  bool writes_implib; // --out-implib applies to this link. Only settle_options sets it.
  bool has_thumb_entry, target1_rel, use_blx, no_fix_arm1176, pic_veneer, no_merge_exidx_entries;
  bool fix_cortex_a53_843419, fix_cortex_a53_835769, no_relax_gp, no_warn_mismatch;
  bool no_enum_size_warning, no_wchar_size_warning;

  // The symbol table and debug information
  Strip strip;
  Discard discard;
  const char *retain_symbols_file, *separate_debug_file;
  DebugCompression compress_debug_sections;
  u32 compress_debug_sections_level;
  bool gdb_index, debug_names, z_unique_symbol;
  VEC(TombstoneRule) z_dead_reloc_in_nonalloc;

  // Layout
  const char *default_script, *oformat;
  bool oformat_binary;
  const char *section_ordering_file;
  bool enable_non_contiguous_regions, enable_non_contiguous_regions_warnings;
  bool relocatable_merge_sections;
  Starts section_start, segment_start;
  bool has_image_base; // Unlike -Ttext-segment, --image-base lets a PIE be loaded elsewhere.
  Paging paging;
  OrphanHandling orphan_handling;
  SortKey sort_section;
  StringList unique;
  bool unique_orphans; // --unique without a pattern.
  bool no_check_sections;
  u64 padding_limit;

  // Dynamic linking
  const char *dynamic_linker, *soname;
  bool no_dynamic_linker;
  StringList rpath, rpath_link;
  StringList filter, auxiliary, audit, depaudit;
  bool enable_new_dtags, z_pack_relative_relocs;
  bool pack_dyn_relocs_android, use_android_relr_tags, z_rodynamic, z_memory_seal;
  Choice gnu_tls_tag, gnu2_tls_tag;
  HashStyle hash_style;
  Choice z_notext;
  bool z_now, z_nocopyreloc, z_unique;
  u32 dt_flags_1;
  u64 spare_dynamic_tags;

  // What to tell the user
  const char *map; // It is "" for the standard output.
  StringSet trace_symbol;
  StringList warn_backrefs_exclude;
  u32 trace; // How many times it was given.
  bool cref, print_dependencies, print_gc_sections, print_memory_usage;
  bool warn_common, warn_backrefs, error_execstack, error_rwx_segments;
  StackWarning warn_execstack;
  Choice warn_rwx_segments;
  bool show_version;    // -v, which goes on to link.
  bool show_emulations; // -V
  bool verbose, version, print_output_format, print_sysroot;
} ElfOptions;

// The state that elf_dialect's tables write to.
typedef struct {
  ElfOptions options;
  InputMode mode;
  VEC(InputMode) saved_modes;
  u32 open_groups;
  bool relocatable;
} ElfOptionState;

_Static_assert(offsetof(ElfOptionState, options.common) == 0, "the common rows' offsets must hold");

extern const Dialect elf_dialect;

// A bad option ends the process.
ElfOptions parse_elf_options(int argc, char **argv);

// Returns a copy of the options, with what the linker script's commands and the processor imply.
// Where the command line and the script both give a value, the command line wins.
struct Script;
const ElfOptions *settle_options(const ElfOptions *given, const struct Script *script,
                                 const Target *target);

static inline bool is_shared(const ElfOptions *options) { return options->kind == OUTPUT_SHARED; }

// Whether this is a link with -r, whose output is an object.
static inline bool is_relocatable(const ElfOptions *options) {
  return options->kind == OUTPUT_RELOCATABLE;
}

// Whether the output is position-independent, so that it may be loaded at any address.
static inline bool is_pic(const ElfOptions *options) {
  return options->kind == OUTPUT_PIE || is_shared(options);
}

// Whether the inputs' relocations are copied to the output.
static inline bool emits_relocs(const ElfOptions *options) {
  return is_relocatable(options) || options->emit_relocs;
}

// Whether the output has section groups.
static inline bool keeps_groups(const ElfOptions *options) {
  return is_relocatable(options) && !options->force_group_allocation;
}

// Whether it is an error for a shared library in the link to need a symbol that nothing defines.
static inline bool checks_libraries(const ElfOptions *options) {
  return options->allow_shlib_undefined == CHOICE_DEFAULT
             ? !is_shared(options)
             : options->allow_shlib_undefined == CHOICE_NO;
}

// Returns NULL if no address was given for the name.
static inline const u64 *find_start(const Starts *starts, const char *name) {
  u32 number = map_get(&starts->numbers, text_of(name));
  return number ? &starts->addresses.items[number - 1] : NULL;
}

static inline bool allows_undefined(const ElfOptions *options) {
  return options->allow_undefined == CHOICE_DEFAULT ? is_shared(options)
                                                    : options->allow_undefined == CHOICE_YES;
}

static inline Reporter *undefined_reporter(const ElfOptions *options) {
  return options->warn_unresolved_symbols ? report_warning : report_recoverable;
}

static inline bool is_ignored_if_undefined(const ElfOptions *options, Text name) {
  return number_in_set(&options->ignore_unresolved_symbol, name);
}
