// What the command line asks for.
#pragma once

#include "lto/options.h"
#include "script/rule.h"

#define WELD_VERSION "0.1.0"

// The options that apply to the inputs after them, and that --push-state saves.
typedef struct {
  bool as_needed;
  bool whole_archive;
  bool static_only;
  bool is_binary;
} InputMode;

typedef enum {
  INPUT_PATH,
  INPUT_LIBRARY,
  INPUT_SCRIPT,
  INPUT_DEFINITION,
  INPUT_JUST_SYMBOLS,
  INPUT_GROUP_START,
  INPUT_GROUP_END,
} InputKind;

typedef struct {
  InputKind kind;
  const char *name;
  InputMode mode;
} InputArgument;

typedef enum { CHOICE_DEFAULT, CHOICE_YES, CHOICE_NO } Choice;
typedef enum { OUTPUT_EXECUTABLE, OUTPUT_PIE, OUTPUT_SHARED, OUTPUT_OBJECT } OutputKind;
typedef enum { HASH_SYSV = 1, HASH_GNU = 2 } HashStyle;
typedef enum { BUILD_ID_NONE, BUILD_ID_HASH, BUILD_ID_RANDOM, BUILD_ID_GIVEN } BuildIdKind;
typedef enum { STRIP_NOTHING, STRIP_DEBUG, STRIP_ALL } Strip;
typedef enum { DISCARD_MERGED, DISCARD_NONE, DISCARD_LABELS, DISCARD_ALL } Discard;
typedef enum { STACK_FROM_INPUTS, STACK_EXECUTABLE, STACK_NOT_EXECUTABLE } StackMode;
typedef enum { PAGING_USUAL, PAGING_NONE, PAGING_NONE_WRITABLE } Paging;
typedef enum {
  ORPHANS_PLACED,
  ORPHANS_DISCARDED,
  ORPHANS_REPORTED,
  ORPHANS_REFUSED
} OrphanHandling;

typedef struct {
  const char *name;
  u64 address;
} Start;

typedef VEC(Start) Starts;

// Which of a shared library's definitions its own references bind to.
typedef enum {
  SYMBOLIC_NONE,
  SYMBOLIC_NON_WEAK_FUNCTIONS,
  SYMBOLIC_FUNCTIONS,
  SYMBOLIC_NON_WEAK,
  SYMBOLIC_ALL,
} Symbolic;

typedef struct {
  // Inputs
  VEC(InputArgument) inputs;
  StringList library_paths;
  const char *sysroot;
  const char *emulation;
  bool only_given_paths, dependent_libraries;
  InputMode final_mode;

  // Symbols
  const char *entry, *init, *fini;
  StringList undefined, wrapped, excluded_archives;
  StringList version_scripts, dynamic_lists, exported_patterns;
  Symbolic symbolic;
  bool export_dynamic;
  Choice allow_shlib_undefined;
  bool no_undefined, no_undefined_version, allow_multiple_definition;

  // The output
  const char *output;
  bool has_output_name;
  OutputKind kind;
  bool gc_sections, eh_frame_hdr, relax;
  bool emit_relocs, allocate_commons, dissolve_groups;
  BuildIdKind build_id;
  Bytes build_id_bytes; // only the size, unless they are given
  Strip strip;
  Discard discard;
  u64 max_page_size, common_page_size, stack_size;
  StackMode stack;
  bool relro, separate_code;

  // Layout
  const char *default_script, *format;
  bool writes_binary;
  Starts section_starts, segment_starts;
  Paging paging;
  OrphanHandling orphan_handling;
  SortKey sort_sections;
  StringList separated_sections;
  bool separates_orphans, allows_overlaps;

  // Dynamic linking
  const char *interpreter, *soname;
  bool no_interpreter;
  StringList run_paths, link_time_run_paths;
  bool new_dtags;
  HashStyle hash_style;
  bool bind_now, forbid_text_relocations, no_copy_relocations;
  bool origin, no_delete, no_dlopen, init_first, interpose;

  // Link-time optimisation
  LtoOptions lto;
  Choice fat_objects;

  // weld itself
  u32 threads; // 0 leaves it to weld
  const char *time_trace, *dependency_file;
  bool perf, fatal_warnings, verbose, print_memory_usage;
  bool show_help, show_version, stop_after_version;
} Options;

// Response files are expanded first. A bad option ends the process.
Options parse_options(int argc, char **argv);

void print_help(void);

static inline bool is_shared(const Options *options) { return options->kind == OUTPUT_SHARED; }

static inline bool is_partial(const Options *options) { return options->kind == OUTPUT_OBJECT; }

static inline bool retains_relocs(const Options *options) {
  return is_partial(options) || options->emit_relocs;
}
static inline bool retains_groups(const Options *options) {
  return is_partial(options) && !options->dissolve_groups;
}
static inline bool is_position_independent(const Options *options) {
  return options->kind == OUTPUT_PIE || is_shared(options);
}

// Whether what the shared libraries in the link need must be there too.
static inline bool checks_libraries(const Options *options) {
  return options->allow_shlib_undefined == CHOICE_DEFAULT
             ? !is_shared(options)
             : options->allow_shlib_undefined == CHOICE_NO;
}

// The address that was last given for a name, or NULL.
static inline const u64 *find_start(const Starts *starts, const char *name) {
  for (u32 i = starts->count; i-- > 0;)
    if (equal(starts->items[i].name, name))
      return &starts->items[i].address;
  return NULL;
}
