// Every option of the ELF linker: its spellings, its help and its effect. Most rows just set a
// field. The actions of those that do more come first. cli/common_options.c has the rows for LTO,
// reports and messages.
#include "base/file.h"
#include "elf/options.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <sys/random.h>

// These are in the order of Severity, from REPORT_WARNING on.
#define SEVERITY_WORDS "warning error none"
#define MEMTAG_WORDS "none sync async"

// A file has no row of its own. For an option, the row's value is the kind of input.
static void add_input(void *context, OptionUse use) {
  ElfOptionState *state = context;
  InputKind kind = use.option ? use.option->value : INPUT_PATH;
  PUSH(&state->options.inputs, (InputArgument){kind, use.argument, state->mode});
}

static void set_start(Starts *starts, const char *name, u64 address) {
  *MAP_ITEM(&starts->numbers, &starts->addresses, text_of(name)) = address;
}

// The row's text is the name of the section or segment.
static void set_named_start(void *state, OptionUse use) {
  set_start(field_for(state, use), use.option->text, parse_address(use.spelling, use.argument));
}

static u64 parse_page_size(const char *option, const char *text) {
  u64 size = parse_number(option, text);
  if (!is_power_of_two(size) || size > 1 << 30)
    fatal("%s needs a power of two up to 1 GiB, not '%s'", option, text);
  return size;
}

static void set_max_page_size(void *context, OptionUse use) {
  ElfOptionState *state = context;
  state->options.z_max_page_size = parse_page_size("-z max-page-size", use.argument);
}

static void set_common_page_size(void *context, OptionUse use) {
  ElfOptionState *state = context;
  state->options.z_common_page_size = parse_page_size("-z common-page-size", use.argument);
}

// A folder is a run path, as it was for Sun's linker.
static void add_symbols_or_run_path(void *context, OptionUse use) {
  ElfOptionState *state = context;
  const char *path = use.argument;
  if (file_exists(path))
    PUSH(&state->options.inputs, (InputArgument){INPUT_JUST_SYMBOLS, path, state->mode});
  else
    PUSH(&state->options.rpath, path);
}

static void set_input_format(void *context, OptionUse use) {
  ElfOptionState *state = context;
  const char *name = use.argument;
  state->mode.is_binary = equal(name, "binary");
  if (!state->mode.is_binary && !target_of_format(name) && !equal(name, "default"))
    fatal("the format of inputs must be binary, default or an ELF format, not '%s'", name);
}

static void set_section_start(void *context, OptionUse use) {
  ElfOptionState *state = context;
  const char *text = use.argument;
  const char *sign = strrchr(text, '=');
  if (!sign)
    fatal("--section-start needs SECTION=ADDRESS, not '%s'", text);
  set_start(&state->options.section_start, copy_text((Text){text, sign - text}),
            parse_address("--section-start", sign + 1));
}

static void set_image_base(void *context, OptionUse use) {
  ElfOptionState *state = context;
  state->options.has_image_base = true;
  set_start(&state->options.segment_start, "text-segment",
            parse_number("--image-base", use.argument));
}

static void separate_sections(void *context, OptionUse use) {
  ElfOptionState *state = context;
  if (use.argument)
    PUSH(&state->options.unique, use.argument);
  else
    state->options.unique_orphans = true;
}

static void set_nmagic(void *context, OptionUse use) {
  ElfOptionState *state = context;
  state->options.paging = PAGING_NONE;
  state->mode.bstatic = true;
}

static void set_omagic(void *context, OptionUse use) {
  ElfOptionState *state = context;
  state->options.paging = PAGING_NONE_WRITABLE;
  state->mode.bstatic = true;
}

// For the next two, the row's value says whether code gets pages of its own.
static void set_rosegment(void *context, OptionUse use) {
  ElfOptionState *state = context;
  state->options.z_separate_code = use.option->value;
  state->options.rosegment = use.option->value == CHOICE_YES;
}

static void set_separate_code(void *context, OptionUse use) {
  ElfOptionState *state = context;
  state->options.z_separate_code = use.option->value;
  state->options.z_separate_loadable_segments = false;
}

static void separate_segments(void *context, OptionUse use) {
  ElfOptionState *state = context;
  state->options.z_separate_code = CHOICE_YES;
  state->options.z_separate_loadable_segments = true;
}

static void start_group(void *context, OptionUse use) {
  ElfOptionState *state = context;
  enum { DEEPEST = 32 };
  if (state->open_groups++ == DEEPEST)
    fatal("groups nest more than %d deep; is an --end-group missing?", DEEPEST);
  PUSH(&state->options.inputs, (InputArgument){.kind = INPUT_GROUP_START});
}

static void end_group(void *context, OptionUse use) {
  ElfOptionState *state = context;
  if (state->open_groups-- == 0)
    fatal("--end-group has no --start-group before it");
  PUSH(&state->options.inputs, (InputArgument){.kind = INPUT_GROUP_END});
}

static void push_state(void *context, OptionUse use) {
  ElfOptionState *state = context;
  PUSH(&state->saved_modes, state->mode);
}

static void pop_state(void *context, OptionUse use) {
  ElfOptionState *state = context;
  if (state->saved_modes.count == 0)
    fatal("--pop-state has no --push-state before it");
  state->mode = state->saved_modes.items[--state->saved_modes.count];
}

static void clear_pie(void *context, OptionUse use) {
  ElfOptionState *state = context;
  if (state->options.kind == OUTPUT_PIE)
    state->options.kind = OUTPUT_EXECUTABLE;
}

static void set_interpreter(void *context, OptionUse use) {
  ElfOptionState *state = context;
  state->options.dynamic_linker = use.argument;
  state->options.no_dynamic_linker = false;
}

static Bytes parse_hex_bytes(const char *text) {
  Buffer bytes = {0};
  for (const char *at = text + 2; *at || bytes.count == 0;) {
    if (*at == '-' || *at == ':') {
      at++;
      continue;
    }
    if (!isxdigit((u8)at[0]) || !isxdigit((u8)at[1]))
      fatal("--build-id needs pairs of hexadecimal digits, not '%s'", text);
    PUSH(&bytes, strtoul((char[]){at[0], at[1], '\0'}, NULL, 16));
    at += 2;
  }
  return (Bytes){bytes.items, bytes.count};
}

static void set_build_id(void *context, OptionUse use) {
  ElfOptionState *state = context;
  const char *style = use.argument;
  static const struct {
    const char *name;
    BuildIdKind kind;
    u32 size;
  } styles[] = {{"sha1", BUILD_ID_HASH, 20},   {"tree", BUILD_ID_HASH, 20},
                {"md5", BUILD_ID_HASH, 16},    {"fast", BUILD_ID_HASH, 8},
                {"xx", BUILD_ID_HASH, 16},     {"sha256", BUILD_ID_SHA256, 32},
                {"uuid", BUILD_ID_RANDOM, 16}, {"none", BUILD_ID_NONE, 0}};
  for (u32 i = 0; i < COUNT_OF(styles); i++)
    if (!style || equal(style, styles[i].name)) {
      state->options.build_id = styles[i].kind;
      state->options.build_id_bytes = (Bytes){NULL, styles[i].size};
      return;
    }
  if (!starts_with(style, "0x") && !starts_with(style, "0X"))
    fatal("--build-id must be sha1, sha256, md5, xx, fast, uuid, none or 0xHEX, not '%s'", style);
  state->options.build_id = BUILD_ID_GIVEN;
  state->options.build_id_bytes = parse_hex_bytes(style);
}

static void strip_debug(void *context, OptionUse use) {
  ElfOptionState *state = context;
  if (state->options.strip == STRIP_NOTHING)
    state->options.strip = STRIP_DEBUG;
}

static void exclude_archives(void *context, OptionUse use) {
  ElfOptionState *state = context;
  StringList names = split_string(use.argument, ",:");
  EACH(name, names)
    PUSH(&state->options.exclude_libs, *name);
}

static void set_verbose(void *context, OptionUse use) {
  ElfOptionState *state = context;
  state->options.verbose = true;
}
static void trace_more(void *context, OptionUse use) {
  ElfOptionState *state = context;
  state->options.trace++;
}
static void print_map(void *context, OptionUse use) {
  ElfOptionState *state = context;
  state->options.map = "";
}

static void start_library(void *context, OptionUse use) {
  ElfOptionState *state = context;
  state->mode.start_lib = true;
  start_group(state, use);
}

static void end_library(void *context, OptionUse use) {
  ElfOptionState *state = context;
  if (!state->mode.start_lib)
    fatal("--end-lib has no --start-lib before it");
  state->mode.start_lib = false;
  end_group(state, use);
}

static void choose_libraries(void *context, OptionUse use) {
  ElfOptionState *state = context;
  state->mode.bstatic = parse_word("-a", use.argument, "archive shared default") == 0;
}

static void require_symbol(void *context, OptionUse use) {
  ElfOptionState *state = context;
  PUSH(&state->options.require_defined, use.argument);
  PUSH(&state->options.undefined, use.argument);
}

static void set_unresolved(void *context, OptionUse use) {
  ElfOptionState *state = context;
  // The words are in the order that makes a bit of each half.
  u32 ignored = parse_word("--unresolved-symbols", use.argument,
                           "report-all ignore-in-object-files ignore-in-shared-libs ignore-all");
  state->options.allow_undefined = ignored & 1 ? CHOICE_YES : CHOICE_NO;
  state->options.allow_shlib_undefined = ignored & 2 ? CHOICE_YES : CHOICE_NO;
}

static void make_group_library(void *context, OptionUse use) {
  ElfOptionState *state = context;
  state->options.dt_flags_1 |= DF_1_GROUP;
  set_unresolved(state, (OptionUse){.argument = "report-all"});
}

static void set_packing(void *context, OptionUse use) {
  ElfOptionState *state = context;
  // The words are in the order that makes a bit of each format.
  u32 formats = parse_word("--pack-dyn-relocs", use.argument, "none relr android android+relr");
  state->options.z_pack_relative_relocs = formats & 1;
  state->options.pack_dyn_relocs_android = formats & 2;
}

static void set_android_memtag_mode(void *context, OptionUse use) {
  ElfOptionState *state = context;
  state->options.z_memtag_mode = parse_word(use.spelling, use.argument, MEMTAG_WORDS);
  state->options.android_memtag_note = true;
}

static void fix_843419(void *context, OptionUse use) {
  ElfOptionState *state = context;
  state->options.fix_cortex_a53_843419 = true;
}

static void refuse_unless_none(void *context, OptionUse use) {
  if (!use.argument || !equal(use.argument, "none"))
    refuse_option(context, use);
}

static void set_thumb_entry(void *context, OptionUse use) {
  ElfOptionState *state = context;
  state->options.entry = use.argument;
  state->options.has_thumb_entry = true;
}

static void set_cet_report(void *context, OptionUse use) {
  ElfOptionState *state = context;
  FeatureRequest *features = state->options.features;
  features[FEATURE_IBT].report = features[FEATURE_SHSTK].report =
      REPORT_WARNING + parse_word("-z cet-report", use.argument, SEVERITY_WORDS);
}

static void set_lam_report(void *context, OptionUse use) {
  ElfOptionState *state = context;
  FeatureRequest *features = state->options.features;
  features[FEATURE_LAM_U48].report = features[FEATURE_LAM_U57].report =
      REPORT_WARNING + parse_word("-z lam-report", use.argument, SEVERITY_WORDS);
}

// Choosing one scheme for landing pads rules out the other.
static void set_zicfilp(void *context, OptionUse use) {
  ElfOptionState *state = context;
  enum { UNLABELED, FUNC_SIG, NEVER, IMPLICIT };
  u32 word = parse_word("-z zicfilp", use.argument, "unlabeled func-sig never implicit");
  Marking otherwise = word == IMPLICIT ? MARKING_IMPLICIT : MARKING_NEVER;
  FeatureRequest *features = state->options.features;
  features[FEATURE_ZICFILP_UNLABELED].marking = word == UNLABELED ? MARKING_ALWAYS : otherwise;
  features[FEATURE_ZICFILP_FUNC_SIG].marking = word == FUNC_SIG ? MARKING_ALWAYS : otherwise;
}

// Code that leaves 15 bits of an address to its tags also leaves 6.
static void claim_lam_u48(void *context, OptionUse use) {
  ElfOptionState *state = context;
  FeatureRequest *features = state->options.features;
  features[FEATURE_LAM_U48].marking = features[FEATURE_LAM_U57].marking = MARKING_QUIETLY;
}

// Takes one byte from the text. %XX and a few of HTML's names, as in %[comma], stand for bytes that
// could not get past a shell or a compiler's -Wl.
static char take_escaped_byte(const char **text) {
  static const struct {
    const char *name;
    char byte;
  } named[] = {{"%[comma]", ','},
               {"%[lbrace]", '{'},
               {"%[quot]", '"'},
               {"%[rbrace]", '}'},
               {"%[space]", ' '}};
  const char *at = *text;
  for (u32 i = 0; i < COUNT_OF(named); i++)
    if (starts_with(at, named[i].name)) {
      *text += strlen(named[i].name);
      return named[i].byte;
    }
  bool is_hex = *at == '%' && isxdigit((u8)at[1]) && isxdigit((u8)at[2]);
  *text += is_hex ? 3 : 1;
  return (char)(is_hex ? strtol((char[]){at[1], at[2], '\0'}, NULL, 16) : *at);
}

static void set_package_metadata(void *context, OptionUse use) {
  ElfOptionState *state = context;
  const char *text = use.argument;
  char *json = allocate(text ? strlen(text) + 1 : 1), *end = json;
  while (text && *text)
    *end++ = take_escaped_byte(&text);
  json_error_t error;
  if (*json && !json_loads(json, 0, &error))
    fatal("--package-metadata needs JSON: %s", error.text);
  state->options.package_metadata = *json ? json : NULL;
}

static void set_level(void *context, OptionUse use) {
  ElfOptionState *state = context;
  state->options.tail_merge = strtoul(use.argument, NULL, 10) >= 2;
}

static void set_profile_sort(void *context, OptionUse use) {
  ElfOptionState *state = context;
  state->options.no_call_graph_profile_sort =
      use.argument &&
      parse_word("--call-graph-profile-sort", use.argument, "none hfsort cdsort") == 0;
}

static void set_debug_compression(void *context, OptionUse use) {
  ElfOptions *options = &((ElfOptionState *)context)->options;
  const char *option = "--compress-debug-sections", *colon = strchr(use.argument, ':');
  const char *word = colon ? copy_text((Text){use.argument, colon - use.argument}) : use.argument;
  options->compress_debug_sections = parse_word(option, word, "none zlib zlib-gabi zlib-gnu zstd");
  CompressionLevels levels = levels_of(method_of(options->compress_debug_sections));
  u64 level = colon ? parse_number(option, colon + 1) : levels.usual;
  if (colon && options->compress_debug_sections == DEBUG_AS_IS)
    fatal("%s=none takes no level", option);
  if (level < levels.least || level > levels.most)
    fatal("%s=%s needs a level from %u to %u, not '%s'", option, word, levels.least, levels.most,
          colon + 1);
  options->compress_debug_sections_level = level;
}

static void add_tombstone_rule(void *context, OptionUse use) {
  ElfOptionState *state = context;
  const char *text = use.argument, *sign = strrchr(text, '=');
  if (!sign || sign == text)
    fatal("%s needs GLOB=VALUE, not '%s'", use.spelling, text);
  PUSH(&state->options.z_dead_reloc_in_nonalloc,
       (TombstoneRule){make_glob(copy_text((Text){text, sign - text})),
                       parse_number(use.spelling, sign + 1)});
}

static void add_shuffle(void *context, OptionUse use) {
  ElfOptionState *state = context;
  const char *text = use.argument;
  const char *sign = text ? strrchr(text, '=') : NULL, *digits = sign ? sign + 1 : text;
  u64 seed = !digits               ? 0
             : equal(digits, "-1") ? SEED_THAT_REVERSES
                                   : parse_number("--shuffle-sections", digits);
  if (!seed && getrandom(&seed, sizeof seed, 0) != sizeof seed)
    fatal("--shuffle-sections cannot get a random seed");
  PUSH(&state->options.shuffle_sections,
       (Shuffle){make_glob(sign ? copy_text((Text){text, sign - text}) : "*"), seed});
}

static void reverse_sections(void *context, OptionUse use) {
  ElfOptionState *state = context;
  add_shuffle(state, (OptionUse){.argument = "-1"});
}

#define OPTION_STATE ElfOptionState
#define INPUT(kind) .action = add_input, .value = (kind)
#define START(starts, name) .action = set_named_start, FIELD_OF(Starts, starts), .text = (name)
#define MARK(feature, how) CHOOSE(options.features[FEATURE_##feature].marking, MARKING_##how)
#define MARKING(feature)                                                                           \
  WORD(options.features[FEATURE_##feature].marking, MARKING_ALWAYS, "always never implicit")
#define REPORT(feature)                                                                            \
  WORD(options.features[FEATURE_##feature].report, REPORT_WARNING, SEVERITY_WORDS)

// clang-format off
static const Option option_table[] = {
  HEADING("Inputs"),
  {"l library", "NAME", "Link libNAME.so or libNAME.a; with :NAME, link the file of exactly that name", INPUT(INPUT_LIBRARY)},
  {"L Y library-path", "DIR", "Search DIR for libraries", ADD(options.library_path)},
  {"nostdlib", NULL, "Search only the folders given with -L", SET(options.nostdlib, true)},
  {"sysroot", "DIR", "Take the system's libraries from under DIR", STRING(options.sysroot)},
  {"m", "EMULATION", "Link for the processor that EMULATION names, such as elf_x86_64", STRING(options.emulation)},
  {"b format", "FORMAT", "Take later files as raw data if FORMAT is 'binary'; an ELF format's name or 'default' ends that", CALL(set_input_format)},
  {"just-symbols", "FILE", "Use the addresses of FILE's symbols, without linking FILE", INPUT(INPUT_JUST_SYMBOLS)},
  {"R", "PATH", "Act as --just-symbols if PATH is a file, and as --rpath if it is a folder", CALL(add_symbols_or_run_path)},
  {"remap-inputs", "PATTERN=FILE", "Link FILE instead of each later input that matches PATTERN; /dev/null leaves the input out", INPUT(INPUT_REMAP)},
  {"remap-inputs-file", "FILE", "Act as --remap-inputs for each line of FILE", INPUT(INPUT_REMAP_FILE)},
  {"Bstatic static dn non_shared", NULL, "Use no shared libraries for later -l options", SET(mode.bstatic, true)},
  {"Bdynamic dy call_shared", NULL, "Allow shared libraries for later -l options (default)", SET(mode.bstatic, false)},
  {"as-needed", NULL, "Depend on later shared libraries only if they are used", SET(mode.as_needed, true)},
  {"no-as-needed", NULL, "Depend on every later shared library (default)", SET(mode.as_needed, false)},
  {"whole-archive", NULL, "Link every member of later archives", SET(mode.whole_archive, true)},
  {"no-whole-archive", NULL, "Link only the archive members that are needed (default)", SET(mode.whole_archive, false)},
  {"( start-group", NULL, "Start a group of archives, which are searched repeatedly", CALL(start_group)},
  {") end-group", NULL, "End a group of archives", CALL(end_group)},
  {"start-lib", NULL, "Treat the objects that follow as the members of an archive", CALL(start_library)},
  {"end-lib", NULL, "End what --start-lib began", CALL(end_library)},
  {"copy-dt-needed-entries add-needed", NULL, "Resolve symbols also against the libraries that later shared libraries need", SET(mode.copy_dt_needed_entries, true)},
  {"no-copy-dt-needed-entries no-add-needed", NULL, "Resolve symbols only against libraries on the command line (default)", SET(mode.copy_dt_needed_entries, false)},
  {"a", "KIND", "Act as -Bstatic if KIND is 'archive', and as -Bdynamic if it is 'shared' or 'default'", CALL(choose_libraries)},
  {"push-state", NULL, "Save the state of -Bstatic, --as-needed and --whole-archive", CALL(push_state)},
  {"pop-state", NULL, "Restore the state that --push-state saved", CALL(pop_state)},
  {"dependent-libraries", NULL, "Link the libraries that #pragma comment(lib) names (default)", SET(options.dependent_libraries, true)},
  {"no-dependent-libraries", NULL, "Ignore #pragma comment(lib)", SET(options.dependent_libraries, false)},

  HEADING("Output"),
  {"o output", "FILE", "Write FILE (default: a.out); - is the standard output", STRING(options.common.output)},
  {"shared Bshareable", NULL, "Make a shared library", CHOOSE(options.kind, OUTPUT_SHARED)},
  {"pie pic-executable", NULL, "Make a position-independent executable", CHOOSE(options.kind, OUTPUT_PIE)},
  {"no-pie", NULL, "Make an executable with fixed addresses (default)", CALL(clear_pie)},
  {"r i relocatable Ur", NULL, "Make a relocatable object, as input for a later link", SET(relocatable, true)},
  {"d dc dp", NULL, "Allocate space for common symbols even with -r", SET(options.define_common, true)},
  {"force-group-allocation", NULL, "Turn the members of COMDAT groups into ordinary sections even with -r", SET(options.force_group_allocation, true)},
  {"relocatable-merge-sections", NULL, "With -r, join .text.* into .text, .data.* into .data, and so on", SET(options.relocatable_merge_sections, true)},
  {"q emit-relocs", NULL, "Keep the inputs' relocations in an executable or a shared library", SET(options.emit_relocs, true)},
  {"gc-sections", NULL, "Remove the sections that nothing refers to", SET(options.gc_sections, true)},
  {"no-gc-sections", NULL, "Keep unused sections (default)", SET(options.gc_sections, false)},
  {"gc-keep-exported", NULL, "With --gc-sections, keep every global symbol that is not hidden", SET(options.gc_keep_exported, true)},
  {"eh-frame-hdr", NULL, "Add .eh_frame_hdr, the index by which exceptions find unwind information", SET(options.eh_frame_hdr, true)},
  {"no-eh-frame-hdr", NULL, "Add no .eh_frame_hdr (default)", SET(options.eh_frame_hdr, false)},
  {"ld-generated-unwind-info", NULL, "Add unwind records for the PLT (default)", SET(options.no_ld_generated_unwind_info, false)},
  {"no-ld-generated-unwind-info", NULL, "Add no unwind records for the PLT", SET(options.no_ld_generated_unwind_info, true)},
  {"discard-sframe", NULL, "Leave out .sframe, the table for stack traces", SET(options.discard_sframe, true)},
  {"relax", NULL, "Shorten instruction sequences, and turn GOT loads into direct references (default)", SET(options.relax, true)},
  {"no-relax", NULL, "Do no optional relaxation", SET(options.relax, false)},
  {"split-stack-adjust-size", "SIZE", "Have a -fsplit-stack function with a large frame ask for SIZE more bytes if it calls ordinary code (default: 1 MiB)", NUMBER(options.split_stack_adjust_size)},
  {"build-id", "[STYLE]", "Add a build id: sha1 (default), sha256, md5, xx, fast, uuid, none or 0xHEX", CALL(set_build_id)},
  {"no-build-id", NULL, "Add no build id (default)", CHOOSE(options.build_id, BUILD_ID_NONE)},
  {"package-metadata", "[JSON]", "Add a note that says which package the output belongs to", CALL(set_package_metadata)},
  {"rosegment", NULL, "Act as -z separate-code, and put all read-only data in one segment", CALL(set_rosegment), .value = CHOICE_YES},
  {"no-rosegment", NULL, "Let read-only data share a segment with code", CALL(set_rosegment), .value = CHOICE_NO},
  {"execute-only", NULL, "Make code unreadable", SET(options.execute_only, true)},
  {"no-execute-only", NULL, "Leave code readable (default)", SET(options.execute_only, false)},
  {"spare-program-headers", "N", "Add N unused program headers, for a later tool to fill in", NUMBER(options.spare_program_headers)},

  HEADING("Optimisation"),
  {"icf", "MODE", "Fold identical code: none (default), safe (only where no address is taken) or all", WORD(options.icf, ICF_NONE, "none safe all")},
  {"no-icf", NULL, "Act as --icf=none", CHOOSE(options.icf, ICF_NONE)},
  {"keep-unique", "SYMBOL", "Keep --icf from folding SYMBOL", ADD(options.keep_unique)},
  {"ignore-function-address-equality", NULL, "Let --icf fold functions even if their addresses are taken", SET(options.ignore_function_address_equality, true)},
  {"ignore-data-address-equality", NULL, "Let --icf fold read-only data even if its address is taken", SET(options.ignore_data_address_equality, true)},
  {"print-icf-sections", NULL, "Print the sections that --icf folds", SET(options.print_icf_sections, true)},
  {"no-print-icf-sections", NULL, "Do not print folded sections (default)", SET(options.print_icf_sections, false)},
  {"O", "LEVEL", "At level 2 and above, merge each string that is the tail of another", CALL(set_level)},
  {"symbol-ordering-file", "FILE", "Put first the sections of the symbols that FILE lists, in that order", STRING(options.symbol_ordering_file)},
  {"call-graph-ordering-file", "FILE", "Order functions by the call graph in FILE, whose lines are CALLER CALLEE COUNT", STRING(options.call_graph_ordering_file)},
  {"call-graph-profile-sort", "[METHOD]", "Order functions by the call graph profiles in Clang's objects (default), unless METHOD is none", CALL(set_profile_sort)},
  {"no-call-graph-profile-sort", NULL, "Ignore call graph profiles", SET(options.no_call_graph_profile_sort, true)},
  {"print-symbol-order", "FILE", "Write the order that the call graph gives to FILE, as a symbol ordering file", STRING(options.print_symbol_order)},
  {"warn-symbol-ordering", NULL, "Warn if a symbol in the ordering file cannot be moved (default)", SET(options.no_warn_symbol_ordering, false)},
  {"no-warn-symbol-ordering", NULL, "Do not warn about the symbols in the ordering file", SET(options.no_warn_symbol_ordering, true)},
  {"shuffle-sections", "[GLOB=SEED]", "Shuffle the input sections that match GLOB, or all; seed 0 is random, and -1 reverses them", CALL(add_shuffle)},
  {"reverse-sections", NULL, "Reverse the order of the input sections", CALL(reverse_sections)},

  HEADING("Debug information and the symbol table"),
  {"s strip-all", NULL, "Leave out the symbol table and debug information", CHOOSE(options.strip, STRIP_ALL)},
  {"S strip-debug", NULL, "Leave out debug information", CALL(strip_debug)},
  {"x discard-all", NULL, "Leave out local symbols", CHOOSE(options.discard, DISCARD_ALL)},
  {"X discard-locals", NULL, "Leave out the assembler's .L labels", CHOOSE(options.discard, DISCARD_LABELS)},
  {"discard-none", NULL, "Keep every local symbol", CHOOSE(options.discard, DISCARD_NONE)},
  {"retain-symbols-file", "FILE", "Leave out of the symbol table all definitions but those that FILE names", STRING(options.retain_symbols_file)},
  {"compress-debug-sections", "METHOD", "Compress debug information: none (default), zlib, zlib-gnu or zstd, with an optional level as in zstd:19", CALL(set_debug_compression)},
  {"gdb-index", NULL, "Add .gdb_index, with which gdb starts faster", SET(options.gdb_index, true)},
  {"no-gdb-index", NULL, "Add no .gdb_index (default)", SET(options.gdb_index, false)},
  {"debug-names", NULL, "Merge the objects' .debug_names into one index, with which lldb starts faster", SET(options.debug_names, true)},
  {"no-debug-names", NULL, "Leave each object's .debug_names as it is (default)", SET(options.debug_names, false)},
  {"separate-debug-file", "[FILE]", "Put debug information in FILE (default: the output's name plus .dbg)", STRING(options.separate_debug_file)},

  HEADING("Layout"),
  {"T script", "FILE", "Use FILE as the linker script", INPUT(INPUT_SCRIPT)},
  {"dT default-script", "FILE", "Use FILE as the linker script if there is no -T", STRING(options.default_script)},
  {"section-ordering-file", "FILE", "Put the rules in FILE at the start of the linker script's output sections", STRING(options.section_ordering_file)},
  {"enable-non-contiguous-regions", NULL, "Move sections that overflow a memory region to the next rule that matches them", SET(options.enable_non_contiguous_regions, true)},
  {"enable-non-contiguous-regions-warnings", NULL, "Warn about each section that is moved for that reason", SET(options.enable_non_contiguous_regions_warnings, true)},
  {"enable-linker-version", NULL, "Let LINKER_VERSION in later scripts store weld's version", SET(mode.enable_linker_version, true)},
  {"disable-linker-version", NULL, "Ignore LINKER_VERSION in later scripts (default)", SET(mode.enable_linker_version, false)},
  {"section-start", "SECTION=ADDRESS", "Put SECTION at this hexadecimal address", CALL(set_section_start)},
  {"Ttext", "ADDRESS", "Put .text at this hexadecimal address", START(options.section_start, ".text")},
  {"Tdata", "ADDRESS", "Put .data at this hexadecimal address", START(options.section_start, ".data")},
  {"Tbss", "ADDRESS", "Put .bss at this hexadecimal address", START(options.section_start, ".bss")},
  {"Ttext-segment", "ADDRESS", "Start the first segment at this hexadecimal address", START(options.segment_start, "text-segment")},
  {"Trodata-segment", "ADDRESS", "Start the read-only data segment at this hexadecimal address", START(options.segment_start, "rodata-segment")},
  {"Tldata-segment", "ADDRESS", "Start the large data segment at this hexadecimal address", START(options.segment_start, "ldata-segment")},
  {"image-base", "ADDRESS", "Start the first segment at this address; a PIE stays position-independent", CALL(set_image_base)},
  {"orphan-handling", "MODE", "Choose what to do with sections that the script does not place: place (default), discard, warn or error", WORD(options.orphan_handling, ORPHANS_PLACED, "place discard warn error")},
  {"sort-section", "KEY", "Sort the sections that the script's wildcards match, by name or by alignment", WORD(options.sort_section, SORT_BY_NAME, "name alignment")},
  {"unique", "[GLOB]", "Give each input section that matches GLOB, or each orphan, its own output section", CALL(separate_sections)},
  {"check-sections", NULL, "Refuse sections that overlap (default)", SET(options.no_check_sections, false)},
  {"no-check-sections", NULL, "Allow sections to overlap", SET(options.no_check_sections, true)},
  {"padding-limit", "N", "Refuse an output that has more than N bytes of padding (default: 1 GiB)", NUMBER(options.padding_limit)},
  {"n nmagic", NULL, "Do not align sections to pages in the file, and use no shared libraries", CALL(set_nmagic)},
  {"N omagic", NULL, "Do not align sections to pages at all, make code writable, and use no shared libraries", CALL(set_omagic)},
  {"no-omagic no-nmagic", NULL, "Align segments to pages (default)", CHOOSE(options.paging, PAGING_USUAL)},
  {"oformat", "FORMAT", "Write this format; 'binary' is a memory image without headers", STRING(options.oformat)},

  HEADING("Symbols"),
  {"e entry", "SYMBOL", "Start the program at SYMBOL (default: _start)", STRING(options.entry)},
  {"u undefined", "SYMBOL", "Treat SYMBOL as referenced, so that it is linked and kept", ADD(options.undefined)},
  {"undefined-glob", "GLOB", "Act as -u for each symbol that matches GLOB and that an object or an archive defines", ADD(options.undefined_glob)},
  {"require-defined", "SYMBOL", "Act as -u, and fail if nothing defines SYMBOL", CALL(require_symbol)},
  {"defsym", "SYMBOL=EXPRESSION", "Define SYMBOL, as a linker script would", INPUT(INPUT_DEFINITION)},
  {"wrap", "SYMBOL", "Send references to SYMBOL to __wrap_SYMBOL, and references to __real_SYMBOL to SYMBOL", INCLUDE(options.wrap)},
  {"exclude-libs", "LIST", "Export no symbols from the archives in LIST, or from any archive if it is ALL", CALL(exclude_archives)},
  {"no-undefined", NULL, "Report undefined symbols even when making a shared library", CHOOSE(options.allow_undefined, CHOICE_NO)},
  {"allow-shlib-undefined", NULL, "Allow undefined symbols in the shared libraries of the link (default with -shared)", CHOOSE(options.allow_shlib_undefined, CHOICE_YES)},
  {"no-allow-shlib-undefined", NULL, "Report undefined symbols in the shared libraries of the link (default without -shared)", CHOOSE(options.allow_shlib_undefined, CHOICE_NO)},
  {"unresolved-symbols", "METHOD", "Choose which undefined symbols to report: report-all, ignore-all, ignore-in-object-files or ignore-in-shared-libs", CALL(set_unresolved)},
  {"ignore-unresolved-symbol", "SYMBOL", "Let SYMBOL stay undefined", INCLUDE(options.ignore_unresolved_symbol)},
  {"warn-unresolved-symbols", NULL, "Report undefined symbols as warnings", SET(options.warn_unresolved_symbols, true)},
  {"error-unresolved-symbols", NULL, "Report undefined symbols as errors (default)", SET(options.warn_unresolved_symbols, false)},
  {"no-allow-multiple-definition", NULL, "Report duplicate definitions of a symbol as errors (default)", SET(options.allow_multiple_definition, false)},
  {"allow-multiple-definition", NULL, "Allow duplicate definitions of a symbol, and use the first", SET(options.allow_multiple_definition, true)},
  {"E export-dynamic", NULL, "Export all of an executable's global symbols", SET(options.export_dynamic, true)},
  {"no-export-dynamic", NULL, "Export only the symbols that the executable's libraries use (default)", SET(options.export_dynamic, false)},
  {"export-dynamic-symbol", "GLOB", "Export the symbols that match GLOB, and let them be interposed", ADD(options.export_dynamic_symbol)},
  {"dynamic-list", "FILE", "Export the symbols that FILE lists; in a shared library, only they can be interposed", ADD(options.dynamic_list)},
  {"dynamic-list-data", NULL, "Add all variables to the dynamic list", BITS(options.dynamic_list_kinds, LIST_DATA)},
  {"dynamic-list-cpp-new", NULL, "Add operator new and operator delete to the dynamic list", BITS(options.dynamic_list_kinds, LIST_NEW)},
  {"dynamic-list-cpp-typeinfo", NULL, "Add C++ type information to the dynamic list", BITS(options.dynamic_list_kinds, LIST_TYPEINFO)},
  {"export-dynamic-symbol-list", "FILE", "Act as --export-dynamic-symbol for each pattern in FILE", ADD(options.export_dynamic_symbol_list)},
  {"default-symver", NULL, "Use the soname as the version of symbols that have none", SET(options.default_symver, true)},
  {"version-script", "FILE", "Hide and version symbols as FILE says", ADD(options.version_script)},
  {"no-undefined-version", NULL, "Fail if the version script names a symbol that is not defined", SET(options.no_undefined_version, true)},
  {"undefined-version", NULL, "Let the version script name symbols that are not defined (default)", SET(options.no_undefined_version, false)},
  {"Bsymbolic", NULL, "Bind a shared library's references to its own definitions", CHOOSE(options.bsymbolic, SYMBOLIC_ALL)},
  {"Bsymbolic-functions", NULL, "Act as -Bsymbolic for functions only", CHOOSE(options.bsymbolic, SYMBOLIC_FUNCTIONS)},
  {"Bsymbolic-non-weak", NULL, "Act as -Bsymbolic for definitions that are not weak", CHOOSE(options.bsymbolic, SYMBOLIC_NON_WEAK)},
  {"Bsymbolic-non-weak-functions", NULL, "Act as -Bsymbolic for functions that are not weak", CHOOSE(options.bsymbolic, SYMBOLIC_NON_WEAK_FUNCTIONS)},
  {"Bno-symbolic", NULL, "Let a shared library's definitions be interposed (default)", CHOOSE(options.bsymbolic, SYMBOLIC_NONE)},

  HEADING("Dynamic linking"),
  {"I dynamic-linker", "PATH", "Use PATH as the program's dynamic loader", CALL(set_interpreter)},
  {"no-dynamic-linker", NULL, "Name no dynamic loader, for a program that relocates itself", SET(options.no_dynamic_linker, true)},
  {"h soname", "NAME", "Set the shared library's DT_SONAME", STRING(options.soname)},
  {"rpath", "DIR", "Search DIR for libraries at run time", ADD(options.rpath)},
  {"rpath-link", "DIR", "Search DIR at link time for the libraries that shared libraries need", ADD(options.rpath_link)},
  {"enable-new-dtags", NULL, "Record --rpath as DT_RUNPATH (default)", SET(options.enable_new_dtags, true)},
  {"disable-new-dtags", NULL, "Record --rpath as DT_RPATH", SET(options.enable_new_dtags, false)},
  {"hash-style", "STYLE", "Choose the hash table of dynamic symbols: sysv, gnu, both (default) or none", WORD(options.hash_style, HASH_NONE, "none sysv gnu both")},
  {"init", "SYMBOL", "Have the loader call SYMBOL on loading (default: _init)", STRING(options.init)},
  {"fini", "SYMBOL", "Have the loader call SYMBOL on unloading (default: _fini)", STRING(options.fini)},
  {"F filter", "LIBRARY", "Make a filter, whose definitions come from LIBRARY at run time (DT_FILTER)", ADD(options.filter)},
  {"f auxiliary", "LIBRARY", "Make a filter that prefers LIBRARY's definitions, where it has them (DT_AUXILIARY)", ADD(options.auxiliary)},
  {"audit", "LIBRARY", "Have LIBRARY audit the dynamic loader (DT_AUDIT)", ADD(options.audit)},
  {"P depaudit", "LIBRARY", "Record that a dependency wants LIBRARY to audit the loader (DT_DEPAUDIT)", ADD(options.depaudit)},
  {"Bgroup", NULL, "Mark the library as finding symbols only in its own dependencies", CALL(make_group_library)},
  {"pack-dyn-relocs", "STYLE", "Pack dynamic relocations: none (default), relr (as -z pack-relative-relocs), android or android+relr", CALL(set_packing)},
  {"use-android-relr-tags", NULL, "Give RELR the section type and dynamic tags that Android 9 and 10 know", SET(options.use_android_relr_tags, true)},
  {"no-use-android-relr-tags", NULL, "Give RELR the standard section type and dynamic tags (default)", SET(options.use_android_relr_tags, false)},
  {"gnu2-tls-tag", NULL, "Have x86 code with TLS descriptors need GLIBC_ABI_GNU2_TLS (default if libc.so has that version)", CHOOSE(options.gnu2_tls_tag, CHOICE_YES)},
  {"no-gnu2-tls-tag", NULL, "Never need GLIBC_ABI_GNU2_TLS", CHOOSE(options.gnu2_tls_tag, CHOICE_NO)},
  {"gnu-tls-tag", NULL, "Have i386 code that calls ___tls_get_addr need GLIBC_ABI_GNU_TLS (default if libc.so has that version)", CHOOSE(options.gnu_tls_tag, CHOICE_YES)},
  {"no-gnu-tls-tag", NULL, "Never need GLIBC_ABI_GNU_TLS", CHOOSE(options.gnu_tls_tag, CHOICE_NO)},
  {"spare-dynamic-tags", "N", "Leave room for N more entries in the dynamic section", NUMBER(options.spare_dynamic_tags)},

  HEADING("32-bit Arm"),
  {"target1-abs", NULL, "Treat R_ARM_TARGET1 as R_ARM_ABS32 (default)", SET(options.target1_rel, false)},
  {"target1-rel", NULL, "Treat R_ARM_TARGET1 as R_ARM_REL32", SET(options.target1_rel, true)},
  {"target2", "TYPE", "Treat R_ARM_TARGET2 as rel (default for bare metal), abs or got-rel (default for Linux)", WORD(options.target2, TARGET2_REL, "rel abs got-rel")},
  {"thumb-entry", "SYMBOL", "Act as --entry, and start in Thumb state", CALL(set_thumb_entry)},
  {"pic-veneer", NULL, "Make veneers position-independent, even if the output is not", SET(options.pic_veneer, true)},
  {"use-blx", NULL, "Use BLX, even if no object says that the core has it", SET(options.use_blx, true)},
  {"fix-v4bx", NULL, "Replace each BX by a MOV, for Armv4", CHOOSE(options.fix_v4bx, V4BX_TO_MOV)},
  {"fix-v4bx-interworking", NULL, "Replace each BX by a veneer that suits both Armv4 and Armv4T", CHOOSE(options.fix_v4bx, V4BX_TO_VENEER)},
  {"fix-cortex-a8", NULL, "Work around Cortex-A8 erratum 657417 (default for Armv7-A)", CHOOSE(options.fix_cortex_a8, CHOICE_YES)},
  {"no-fix-cortex-a8", NULL, "Do not work around erratum 657417", CHOOSE(options.fix_cortex_a8, CHOICE_NO)},
  {"fix-arm1176", NULL, "Avoid BLX in code that an ARM1176 could run (default)", SET(options.no_fix_arm1176, false)},
  {"no-fix-arm1176", NULL, "Use BLX from Armv5T on", SET(options.no_fix_arm1176, true)},
  {"merge-exidx-entries", NULL, "Drop an entry of .ARM.exidx that repeats the one before it (default)", SET(options.no_merge_exidx_entries, false)},
  {"no-merge-exidx-entries", NULL, "Keep every entry of .ARM.exidx", SET(options.no_merge_exidx_entries, true)},
  {"out-implib", "FILE", "Write an import library: an object with the addresses of the global symbols. Other processors ignore this", STRING(options.out_implib)},
  {"cmse-implib", NULL, "Put only the secure gateways of Armv8-M in the import library", SET(options.cmse_implib, true)},
  {"in-implib", "FILE", "Keep each secure gateway at the address that this import library has for it", STRING(options.in_implib)},

  HEADING("AArch64 and RISC-V"),
  {"fix-cortex-a53-843419", "[METHOD]", "Work around Cortex-A53 erratum 843419, by branching to a copy of the load or store", CALL(fix_843419)},
  {"no-fix-cortex-a53-843419", NULL, "Do not work around erratum 843419 (default)", SET(options.fix_cortex_a53_843419, false)},
  {"fix-cortex-a53-835769", NULL, "Work around Cortex-A53 erratum 835769, by branching to a copy of the multiply-accumulate", SET(options.fix_cortex_a53_835769, true)},
  {"android-memtag-note", NULL, "Repeat the -z memtag keywords in the note that Android reads", SET(options.android_memtag_note, true)},
  {"android-memtag-mode", "MODE", "Act as -z memtag-mode and --android-memtag-note", CALL(set_android_memtag_mode)},
  {"android-memtag-heap", NULL, "Act as -z memtag-heap", SET(options.z_memtag_heap, true)},
  {"no-android-memtag-heap", NULL, "Do not ask for a tagged heap (default)", SET(options.z_memtag_heap, false)},
  {"android-memtag-stack", NULL, "Act as -z memtag-stack", SET(options.z_memtag_stack, true)},
  {"no-android-memtag-stack", NULL, "Do not ask for a tagged stack (default)", SET(options.z_memtag_stack, false)},
  {"relax-gp", NULL, "Address data relative to __global_pointer$, if that is defined (default)", SET(options.no_relax_gp, false)},
  {"no-relax-gp", NULL, "Do not address data relative to __global_pointer$", SET(options.no_relax_gp, true)},
  {"no-warn-mismatch", NULL, "Allow objects for conflicting ABIs or Arm architectures", SET(options.no_warn_mismatch, true)},
  {"no-enum-size-warning", NULL, "Do not warn if Arm objects disagree on the size of enums", SET(options.no_enum_size_warning, true)},
  {"no-wchar-size-warning", NULL, "Do not warn if Arm objects disagree on the size of wchar_t", SET(options.no_wchar_size_warning, true)},

  HEADING("The link map, and tracing"),
  {"Map", "FILE", "Write a link map to FILE, which may be a folder; % stands for the output's name", STRING(options.map)},
  {"M print-map", NULL, "Print the link map", CALL(print_map)},
  {"cref", NULL, "Add to the map a table of the files that mention each symbol", SET(options.cref, true)},
  {"t trace", NULL, "Print the input files; if given twice, print archive members too", CALL(trace_more)},
  {"y trace-symbol", "SYMBOL", "Print the files that mention SYMBOL", INCLUDE(options.trace_symbol)},
  {"print-dependencies", NULL, "Print each section's references to the symbols of other files", SET(options.print_dependencies, true)},
  {"print-gc-sections", NULL, "Print the sections that --gc-sections removes", SET(options.print_gc_sections, true)},
  {"no-print-gc-sections", NULL, "Do not print removed sections (default)", SET(options.print_gc_sections, false)},
  {"print-memory-usage", NULL, "Print how full each memory region is", SET(options.print_memory_usage, true)},

  HEADING("Optional warnings"),
  {"warn-common", NULL, "Warn if a common symbol is merged with another or overridden", SET(options.warn_common, true)},
  {"no-warn-common", NULL, "Do not warn about common symbols (default)", SET(options.warn_common, false)},
  {"warn-backrefs", NULL, "Warn if a library comes before the file that needs it", SET(options.warn_backrefs, true)},
  {"no-warn-backrefs", NULL, "Do not warn about backward references (default)", SET(options.warn_backrefs, false)},
  {"warn-backrefs-exclude", "GLOB", "Do not warn about backward references to the libraries that match GLOB", ADD(options.warn_backrefs_exclude)},
  {"warn-execstack", NULL, "Warn if the stack is executable", CHOOSE(options.warn_execstack, EXECSTACK_ANY)},
  {"warn-execstack-objects", NULL, "Warn if an object makes the stack executable, but not if -z execstack does", CHOOSE(options.warn_execstack, EXECSTACK_OBJECTS)},
  {"no-warn-execstack", NULL, "Do not warn about an executable stack (default)", CHOOSE(options.warn_execstack, EXECSTACK_QUIET)},
  {"error-execstack", NULL, "Make that warning an error; by itself, also act as --warn-execstack-objects", SET(options.error_execstack, true)},
  {"no-error-execstack", NULL, "Undo --error-execstack", SET(options.error_execstack, false)},
  {"warn-rwx-segments", NULL, "Warn if a segment is both writable and executable", CHOOSE(options.warn_rwx_segments, CHOICE_YES)},
  {"no-warn-rwx-segments", NULL, "Do not warn about writable code (default)", CHOOSE(options.warn_rwx_segments, CHOICE_NO)},
  {"error-rwx-segments", NULL, "Make that warning an error; by itself, also act as --warn-rwx-segments", SET(options.error_rwx_segments, true)},
  {"no-error-rwx-segments", NULL, "Undo --error-rwx-segments", SET(options.error_rwx_segments, false)},

  HEADING("Information"),
  {"print-output-format", NULL, "Print the name of the output's format", SET(options.print_output_format, true)},
  {"print-sysroot", NULL, "Print the system root", SET(options.print_sysroot, true)},
  {"verbose dll-verbose", "[LEVEL]", "Print the version, the built-in linker script and each attempt to open a library", CALL(set_verbose)},
  {"v", NULL, "Print the version, then link if there are inputs", SET(options.show_version, true)},
  {"V", NULL, "Act as -v, and list the emulations too", SET(options.show_emulations, true)},
  {"version", NULL, "Print the version and stop", SET(options.version, true)},
  {0},
};

static const Option unused_option_table[] = {
  HEADING("Accepted, and without effect"),
  {"sort-common", "[ORDER]", "Common symbols stay in the order of their files", IGNORED},
  {"no-keep-memory reduce-memory-overheads", NULL, "These tune the memory use of GNU ld", IGNORED},
  {"hash-size max-cache-size", "N", "These size the tables and caches of GNU ld", IGNORED},
  {"mmap-output-file no-mmap-output-file quick-exit no-quick-exit", NULL, "These tune other linkers", IGNORED},
  {"warn-once warn-textrel warn-shared-textrel", NULL, "weld warns in this way by default", IGNORED},
  {"lto-pgo-warn-mismatch no-lto-pgo-warn-mismatch time-trace-granularity", "[N]", "These tune what lld reports", IGNORED},
  {"gnu-unique fortran-common no-separate-debug-file detach no-detach", NULL, "This is how weld behaves by default", IGNORED},
  {"ctf-variables ctf-share-types", "[METHOD]", "CTF is copied as it is", IGNORED},
  {"warn-constructors warn-multiple-gp warn-section-align warn-alternate-em", NULL, "weld has no such warning", IGNORED},
  {"no-warn-search-mismatch no-accept-unknown-input-arch", NULL, "weld refuses an object for another processor, and skips such a library", IGNORED},
  {"apply-dynamic-relocs no-apply-dynamic-relocs", NULL, "The loader overwrites the relocated words anyway", IGNORED},
  {"print-map-discarded no-print-map-discarded map-whole-files no-map-whole-files", NULL, "The link map has only one form", IGNORED},
  {"strip-discarded traditional-format no-ctf-variables", NULL, "This is how weld always behaves", IGNORED},
  {"long-plt", NULL, "Arm's PLT entries always reach any address", IGNORED},
  {"check-uleb128 no-check-uleb128", NULL, "weld always makes its own checks of ULEB128 relocations", IGNORED},
  {"stub-group-size", "N", "weld chooses the spacing of thunks by itself", IGNORED},
  {"EL", NULL, "Every target is little-endian", IGNORED},
  {"flto flto-partition fuse-ld", "[VALUE]", "These are for the compiler", IGNORED},
  {"g p no-pipeline-knowledge Qy qmagic force-exe-suffix", NULL, "These are for other systems", IGNORED},
  {"G gpsize assert A architecture", "VALUE", "These are for other systems and processors", IGNORED},

  HEADING("Refused"),
  {"EB", NULL, "Every target is little-endian", REFUSED},
  {"be8", NULL, "Every target is little-endian", REFUSED},
  {"vfp11-denorm-fix fix-stm32l4xx-629360", "[METHOD]", "weld has no workaround for this erratum, and takes only the method none", CALL(refuse_unless_none)},
  {"c mri-script", "FILE", "Use a linker script", REFUSED},
  {"default-imported-symver no-define-common no-strip-discarded disable-multiple-abs-defs", NULL, "weld does not implement this change to the symbols", REFUSED},
  {"split-by-file split-by-reloc", "[N]", "weld never splits an output section", REFUSED},
  {"accept-unknown-input-arch embedded-relocs", NULL, "This option is for other systems", REFUSED},
  {"error-handling-script", "FILE", "weld runs no program on an error", REFUSED},
  {"no-gnu-unique no-fortran-common", NULL, "weld has no such mode", REFUSED},
  {"thinlto-single-module", "MODULE", "LLVM's plugin has no such setting; use --thinlto-index-only, and compile the module with Clang", REFUSED},
  {0},
};

static const Option keyword_table[] = {
  HEADING("Keywords"),
  {"now", NULL, "Have the loader bind every function at load time", SET(options.z_now, true)},
  {"lazy", NULL, "Have the loader bind each function on its first call (default)", SET(options.z_now, false)},
  {"relro", NULL, "Make data read-only once the loader has relocated it (default)", CHOOSE(options.z_relro, CHOICE_YES)},
  {"norelro", NULL, "Leave relocated data writable", CHOOSE(options.z_relro, CHOICE_NO)},
  {"rodynamic", NULL, "Make the dynamic section read-only, and leave out DT_DEBUG", SET(options.z_rodynamic, true)},
  {"memory-seal", NULL, "Ask the loader to seal the segments, so that their mappings cannot change", SET(options.z_memory_seal, true)},
  {"nomemory-seal", NULL, "Do not ask for sealed segments (default)", SET(options.z_memory_seal, false)},
  {"execstack", NULL, "Make the stack executable", CHOOSE(options.z_execstack, STACK_EXECUTABLE)},
  {"noexecstack", NULL, "Make the stack non-executable, even if an input asks otherwise", CHOOSE(options.z_execstack, STACK_NOT_EXECUTABLE)},
  {"stack-size", "SIZE", "Ask for a stack of this size", NUMBER(options.z_stack_size)},
  {"text", NULL, "Fail if a read-only section needs dynamic relocations", CHOOSE(options.z_notext, CHOICE_NO)},
  {"notext textoff", NULL, "Allow dynamic relocations in read-only sections, without the usual warning", CHOOSE(options.z_notext, CHOICE_YES)},
  {"defs", NULL, "Act as --no-undefined", CHOOSE(options.allow_undefined, CHOICE_NO)},
  {"undefs nodefs", NULL, "Undo -z defs", CHOOSE(options.allow_undefined, CHOICE_YES)},
  {"muldefs", NULL, "Act as --allow-multiple-definition", SET(options.allow_multiple_definition, true)},
  {"nocopyreloc", NULL, "Make no copy relocations", SET(options.z_nocopyreloc, true)},
  {"copyreloc", NULL, "Make copy relocations where the code needs them (default)", SET(options.z_nocopyreloc, false)},
  {"indirect-extern-access", NULL, "Make no copy relocations, and have the loader check that no other module does", SET(options.z_indirect_extern_access, true)},
  {"noindirect-extern-access", NULL, "Undo -z indirect-extern-access", SET(options.z_indirect_extern_access, false)},
  {"dynamic-undefined-weak", NULL, "Let the loader resolve undefined weak symbols (default)", SET(options.z_nodynamic_undefined_weak, false)},
  {"nodynamic-undefined-weak", NULL, "Resolve undefined weak symbols to zero", SET(options.z_nodynamic_undefined_weak, true)},
  {"pack-relative-relocs", NULL, "Store relative relocations as RELR, which needs glibc 2.36", SET(options.z_pack_relative_relocs, true)},
  {"nopack-relative-relocs", NULL, "Do not use RELR (default)", SET(options.z_pack_relative_relocs, false)},
  {"start-stop-gc", NULL, "Let --gc-sections remove sections that only __start_ and __stop_ symbols refer to", SET(options.z_start_stop_gc, true)},
  {"nostart-stop-gc", NULL, "Keep the sections that __start_ and __stop_ symbols refer to (default)", SET(options.z_start_stop_gc, false)},
  {"start-stop-visibility", "KIND", "Set the visibility of __start_ and __stop_ symbols: default, internal, hidden or protected (default)", WORD(options.z_start_stop_visibility, STV_DEFAULT, "default internal hidden protected")},
  {"nognustack", NULL, "Leave out the PT_GNU_STACK segment", SET(options.z_nognustack, true)},
  {"keep-text-section-prefix", NULL, "Give hot, unlikely, start-up and exit code an output section each", SET(options.z_keep_text_section_prefix, true)},
  {"nokeep-text-section-prefix", NULL, "Group hot, unlikely, start-up and exit code within .text (default)", SET(options.z_keep_text_section_prefix, false)},
  {"separate-code", NULL, "Keep data out of executable pages (default for x86)", CALL(set_separate_code), .value = CHOICE_YES},
  {"noseparate-code", NULL, "Let read-only data share pages with code", CALL(set_separate_code), .value = CHOICE_NO},
  {"separate-loadable-segments", NULL, "Start every loadable segment on a page of its own, in the file too", CALL(separate_segments)},
  {"sectionheader", NULL, "Write section headers (default)", SET(options.z_nosectionheader, false)},
  {"nosectionheader", NULL, "Leave out the section headers, and all that is not loaded", SET(options.z_nosectionheader, true)},
  {"max-page-size", "SIZE", "Align segments for pages up to this size", CALL(set_max_page_size)},
  {"common-page-size", "SIZE", "Give CONSTANT(COMMONPAGESIZE) this value", CALL(set_common_page_size)},
  {"origin", NULL, "Mark the output as using $ORIGIN", BITS(options.dt_flags_1, DF_1_ORIGIN)},
  {"nodelete", NULL, "Never unload the library", BITS(options.dt_flags_1, DF_1_NODELETE)},
  {"nodlopen", NULL, "Refuse dlopen of the library", BITS(options.dt_flags_1, DF_1_NOOPEN)},
  {"initfirst", NULL, "Initialise the library before all others", BITS(options.dt_flags_1, DF_1_INITFIRST)},
  {"interpose", NULL, "Let the library's symbols override other libraries'", BITS(options.dt_flags_1, DF_1_INTERPOSE)},
  {"global", NULL, "Make the library's symbols available to all that is loaded later", BITS(options.dt_flags_1, DF_1_GLOBAL)},
  {"globalaudit", NULL, "Audit every library of the program", BITS(options.dt_flags_1, DF_1_GLOBAUDIT)},
  {"loadfltr", NULL, "Load the libraries that a filter names at once", BITS(options.dt_flags_1, DF_1_LOADFLTR)},
  {"nodefaultlib", NULL, "Have the loader skip its default folders", BITS(options.dt_flags_1, DF_1_NODEFLIB)},
  {"nodump", NULL, "Refuse dldump of the output", BITS(options.dt_flags_1, DF_1_NODUMP)},
  {"unique", NULL, "Load the library only once, even in several namespaces", SET(options.z_unique, true)},
  {"nounique", NULL, "Load the library once in each namespace (default)", SET(options.z_unique, false)},
  {"dead-reloc-in-nonalloc", "GLOB=VALUE", "In the non-alloc sections that match GLOB, store VALUE for a reference to a discarded symbol", CALL(add_tombstone_rule)},
  {"unique-symbol", NULL, "Number each local symbol, as in name.0, so that no two have one name", SET(options.z_unique_symbol, true)},
  {"nounique-symbol", NULL, "Leave the names of local symbols as they are (default)", SET(options.z_unique_symbol, false)},

  HEADING("Keywords for x86"),
  {"mark-plt", NULL, "Tell the loader where x86-64's PLT is, so that it can make the jumps direct", SET(options.z_mark_plt, true)},
  {"nomark-plt", NULL, "Do not mark the PLT (default)", SET(options.z_mark_plt, false)},
  {"ibtplt", NULL, "Make a PLT that supports indirect branch tracking (IBT)", SET(options.z_ibtplt, true)},
  {"ibt", NULL, "Act as -z ibtplt, and mark the output as supporting IBT", MARK(IBT, QUIETLY)},
  {"force-ibt", NULL, "Act as -z ibt, and warn about each object that is not marked", MARK(IBT, ALWAYS)},
  {"shstk", NULL, "Mark the output as supporting a shadow stack (SHSTK)", MARK(SHSTK, QUIETLY)},
  {"cet-report", "LEVEL", "Report objects that are not marked for IBT or SHSTK: none (default), warning or error", CALL(set_cet_report)},
  {"lam-u48", NULL, "Mark the output as supporting linear address masking with 48 bits", CALL(claim_lam_u48)},
  {"lam-u57", NULL, "Mark the output as supporting linear address masking with 57 bits", MARK(LAM_U57, QUIETLY)},
  {"lam-u48-report", "LEVEL", "Report objects that are not marked for LAM_U48: none (default), warning or error", REPORT(LAM_U48)},
  {"lam-u57-report", "LEVEL", "Report objects that are not marked for LAM_U57: none (default), warning or error", REPORT(LAM_U57)},
  {"lam-report", "LEVEL", "Act as both -z lam-u48-report and -z lam-u57-report", CALL(set_lam_report)},
  {"isa-level-report", "KIND", "Print the levels of x86-64 that each object is marked with: none (default), needed, used or all", WORD(options.z_isa_level_report, ISA_LEVELS_NONE, "none needed used all")},
  {"x86-64-baseline", NULL, "Mark the output as needing the baseline x86-64 instruction set", BITS(options.z_x86_64_isa_level, GNU_PROPERTY_X86_ISA_1_BASELINE)},
  {"x86-64-v2", NULL, "Mark the output as needing x86-64-v2", BITS(options.z_x86_64_isa_level, GNU_PROPERTY_X86_ISA_1_V2)},
  {"x86-64-v3", NULL, "Mark the output as needing x86-64-v3", BITS(options.z_x86_64_isa_level, GNU_PROPERTY_X86_ISA_1_V3)},
  {"x86-64-v4", NULL, "Mark the output as needing x86-64-v4", BITS(options.z_x86_64_isa_level, GNU_PROPERTY_X86_ISA_1_V4)},

  HEADING("Keywords for AArch64"),
  {"force-bti", NULL, "Mark the output as supporting BTI, and warn about each object that is not marked", MARK(BTI, ALWAYS)},
  {"bti-report", "[LEVEL]", "Report objects that are not marked for BTI: none, warning (default with -z force-bti) or error", REPORT(BTI)},
  {"gcs", "[WHEN]", "Mark the output as supporting the guarded control stack: always, never, or implicit (default: if every object is marked)", MARKING(GCS)},
  {"gcs-report", "[LEVEL]", "Report objects that are not marked for GCS: none, warning (default with -z gcs=always) or error", REPORT(GCS)},
  {"gcs-report-dynamic", "[LEVEL]", "If the output is marked for GCS, report shared libraries that are not (default: as -z gcs-report, but at most warning)", WORD(options.z_gcs_report_dynamic, REPORT_WARNING, SEVERITY_WORDS)},
  {"pac-plt", NULL, "Make a PLT that authenticates the pointers that it loads", SET(options.z_pac_plt, true)},
  {"memtag-mode", "MODE", "Ask the loader to check memory tags (MTE): none (default), sync or async", WORD(options.z_memtag_mode, MEMTAG_NONE, MEMTAG_WORDS)},
  {"memtag-heap", NULL, "Ask the loader for a tagged heap", SET(options.z_memtag_heap, true)},
  {"memtag-stack", NULL, "Ask the loader for a stack that can be tagged", SET(options.z_memtag_stack, true)},

  HEADING("Keywords for RISC-V"),
  {"zicfilp", "WHEN", "Mark the output as having landing pads: unlabeled, func-sig, never, or implicit (default: if every object is marked)", CALL(set_zicfilp)},
  {"zicfilp-unlabeled-report", "LEVEL", "Report objects without unlabeled landing pads: none (default), warning or error", REPORT(ZICFILP_UNLABELED)},
  {"zicfilp-func-sig-report", "LEVEL", "Report objects without landing pads that are labelled by signature: none (default), warning or error", REPORT(ZICFILP_FUNC_SIG)},
  {"zicfiss", "WHEN", "Mark the output as supporting a shadow stack: always, never or implicit (default)", MARKING(ZICFISS)},
  {"zicfiss-report", "LEVEL", "Report objects not marked for a shadow stack: none (default), warning or error", REPORT(ZICFISS)},

  HEADING("Keywords that are accepted, and without effect"),
  {"combreloc nocombreloc", NULL, "Dynamic relocations are always in one sorted table", IGNORED},
  {"common nocommon", NULL, "A common symbol keeps the type that it has", IGNORED},
  {"call-nop", "PADDING", "A relaxed call is always padded with an addr32 prefix", IGNORED},
  {"noextern-protected-data rela execstack-if-needed", NULL, "This is how weld always behaves", IGNORED},
  {"report-relative-reloc", NULL, "readelf -r lists the relative relocations", IGNORED},

  HEADING("Keywords that are refused"),
  {"noreloc-overflow", NULL, "An address that does not fit would be cut short at run time", REFUSED},
  {"extern-protected-data", NULL, "The program and the library would have a variable each", REFUSED},
  {"retpolineplt ifunc-noplt", NULL, "weld makes no such PLT", REFUSED},
  {0},
};
// clang-format on

const Dialect elf_dialect = {
    .options =
        (const Option *const[]){option_table, common_option_table, unused_option_table, NULL},
    .keywords = (const Option *const[]){keyword_table, NULL},
    .summary = "a fast ELF linker with link-time optimisation",
    .flag_letters = "sSxXMtqrEnN",
    .add_file = add_input,
};
