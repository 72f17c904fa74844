// Every option that weld takes: its spellings, its help and its effect.
#include "cli/table.h"

#include "base/diagnostics.h"
#include "base/file.h"
#include "base/parallel.h"
#include "cli/values.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

static u64 parse_page_size(const char *option, const char *text) {
  u64 size = parse_number(option, text);
  if (!is_power_of_two(size) || size > 1 << 30)
    fatal("%s needs a power of two up to 1 GiB, not '%s'", option, text);
  return size;
}

static void set_max_page_size(OptionState *state, const char *text) {
  state->options.max_page_size = parse_page_size("-z max-page-size", text);
}

static void set_common_page_size(OptionState *state, const char *text) {
  state->options.common_page_size = parse_page_size("-z common-page-size", text);
}

static void set_stack_size(OptionState *state, const char *text) {
  state->options.stack_size = parse_number("-z stack-size", text);
}

static void set_threads(OptionState *state, const char *text) {
  u64 count = text ? parse_number("--threads", text) : 0;
  if (text && count == 0)
    fatal("--threads needs a count of at least 1");
  state->options.threads = lesser(count, MOST_THREADS);
}

static void check_level(OptionState *state, const char *text) { parse_number("-O", text); }

// A folder is a run path, as it was for Sun's linker.
static void add_symbols_or_run_path(OptionState *state, const char *path) {
  if (file_exists(path))
    PUSH(&state->options.inputs, (InputArgument){INPUT_JUST_SYMBOLS, path, state->mode});
  else
    PUSH(&state->options.run_paths, path);
}

static void set_input_format(OptionState *state, const char *name) {
  state->mode.is_binary = equal(name, "binary");
  if (!state->mode.is_binary && !starts_with(name, "elf") && !equal(name, "default"))
    fatal("the format of inputs is binary or one of ELF's, not '%s'", name);
}

static void set_section_start(OptionState *state, const char *text) {
  const char *sign = strrchr(text, '=');
  if (!sign)
    fatal("--section-start needs SECTION=ADDRESS, not '%s'", text);
  PUSH(&state->options.section_starts,
       (Start){copy_text((Text){text, sign - text}), parse_address("--section-start", sign + 1)});
}

static void set_image_base(OptionState *state, const char *text) {
  PUSH(&state->options.segment_starts, (Start){"text-segment", parse_number("--image-base", text)});
}

static void separate_sections(OptionState *state, const char *pattern) {
  if (pattern)
    PUSH(&state->options.separated_sections, pattern);
  else
    state->options.separates_orphans = true;
}

static void set_nmagic(OptionState *state, const char *unused) {
  state->options.paging = PAGING_NONE;
  state->mode.static_only = true;
}

static void set_omagic(OptionState *state, const char *unused) {
  state->options.paging = PAGING_NONE_WRITABLE;
  state->mode.static_only = true;
}

static void set_verbose(OptionState *state, const char *level) { state->options.verbose = true; }

static void start_group(OptionState *state, const char *unused) {
  state->open_groups++;
  PUSH(&state->options.inputs, (InputArgument){.kind = INPUT_GROUP_START});
}

static void end_group(OptionState *state, const char *unused) {
  if (state->open_groups-- == 0)
    fatal("--end-group has no --start-group before it");
  PUSH(&state->options.inputs, (InputArgument){.kind = INPUT_GROUP_END});
}

static void push_state(OptionState *state, const char *unused) {
  PUSH(&state->saved_modes, state->mode);
}

static void pop_state(OptionState *state, const char *unused) {
  if (state->saved_modes.count == 0)
    fatal("--pop-state has no --push-state before it");
  state->mode = state->saved_modes.items[--state->saved_modes.count];
}

static void clear_pie(OptionState *state, const char *unused) {
  if (state->options.kind == OUTPUT_PIE)
    state->options.kind = OUTPUT_EXECUTABLE;
}

static void set_interpreter(OptionState *state, const char *path) {
  state->options.interpreter = path;
  state->options.no_interpreter = false;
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

static void set_build_id(OptionState *state, const char *style) {
  static const struct {
    const char *name;
    BuildIdKind kind;
    u32 size;
  } styles[] = {{"sha1", BUILD_ID_HASH, 20},   {"tree", BUILD_ID_HASH, 20},
                {"md5", BUILD_ID_HASH, 16},    {"fast", BUILD_ID_HASH, 8},
                {"uuid", BUILD_ID_RANDOM, 16}, {"none", BUILD_ID_NONE, 0}};
  for (u32 i = 0; i < COUNT_OF(styles); i++)
    if (!style || equal(style, styles[i].name)) {
      state->options.build_id = styles[i].kind;
      state->options.build_id_bytes = (Bytes){NULL, styles[i].size};
      return;
    }
  if (!starts_with(style, "0x") && !starts_with(style, "0X"))
    fatal("--build-id is sha1, md5, fast, uuid, none or 0xHEX, not '%s'", style);
  state->options.build_id = BUILD_ID_GIVEN;
  state->options.build_id_bytes = parse_hex_bytes(style);
}

static void strip_debug(OptionState *state, const char *unused) {
  if (state->options.strip == STRIP_NOTHING)
    state->options.strip = STRIP_DEBUG;
}

static void name_plugin(OptionState *state, const char *path) {
  add_plugin(&state->options.lto, path);
}

static void pass_to_plugin(OptionState *state, const char *option) {
  add_plugin_option(&state->options.lto, option);
}

static void exclude_archives(OptionState *state, const char *list) {
  StringList names = split_string(list, ",:");
  EACH(name, names)
    PUSH(&state->options.excluded_archives, *name);
}

#define FIELD(name) .field = offsetof(OptionState, name)
#define HEADING(title)                                                                             \
  { .help = (title), .action = OPTION_HEADING }
#define IGNORED .action = OPTION_IGNORED
#define SET(name, on) .action = OPTION_SETS_FLAG, FIELD(options.name), .value = (on)
#define MODE(name, on) .action = OPTION_SETS_FLAG, FIELD(mode.name), .value = (on)
#define CHOOSE(name, choice) .action = OPTION_SETS_CHOICE, FIELD(options.name), .value = (choice)
#define STRING(name) .action = OPTION_SETS_STRING, FIELD(options.name)
#define ADD(name) .action = OPTION_ADDS_STRING, FIELD(options.name)
#define WORD(name, first, words)                                                                   \
  .action = OPTION_SETS_WORD, FIELD(options.name), .value = (first), .forward = (words)
#define INPUT(kind) .action = OPTION_ADDS_INPUT, .value = (kind)
#define START(list, name) .action = OPTION_ADDS_START, FIELD(options.list), .forward = (name)
#define LLVM(name) .action = OPTION_GOES_TO_LLVM, .forward = (name)
#define LLVM_JOINED(name) LLVM(name), .value = true
#define CALL(function) .action = OPTION_CALLS, .call = (function)

// clang-format off
const Option option_table[] = {
  HEADING("Inputs"),
  {"l library", "NAME", "Link libNAME.so or libNAME.a; with :NAME, that very file", INPUT(INPUT_LIBRARY)},
  {"L library-path", "DIR", "Search DIR for libraries", ADD(library_paths)},
  {"nostdlib", NULL, "Search only the folders given with -L", SET(only_given_paths, true)},
  {"sysroot", "DIR", "Take the system's libraries from under DIR", STRING(sysroot)},
  {"m", "EMULATION", "Link for this processor", STRING(emulation)},
  {"b format", "FORMAT", "With 'binary', take later files as raw data; with ELF's name or 'default', stop", CALL(set_input_format)},
  {"just-symbols", "FILE", "Use the addresses of FILE's symbols, and nothing else of it", INPUT(INPUT_JUST_SYMBOLS)},
  {"R", "PATH", "The same for a file; for a folder, the same as --rpath", CALL(add_symbols_or_run_path)},
  {"Bstatic static dn non_shared", NULL, "Use no shared libraries from here on", MODE(static_only, true)},
  {"Bdynamic dy call_shared", NULL, "Use shared libraries again", MODE(static_only, false)},
  {"as-needed", NULL, "Depend on later shared libraries only if they are used", MODE(as_needed, true)},
  {"no-as-needed", NULL, "Depend on every later shared library (default)", MODE(as_needed, false)},
  {"whole-archive", NULL, "Link every member of later archives", MODE(whole_archive, true)},
  {"no-whole-archive", NULL, "Link only the members that are needed (default)", MODE(whole_archive, false)},
  {"( start-group", NULL, "Start a group of archives that need each other", CALL(start_group)},
  {") end-group", NULL, "End the group", CALL(end_group)},
  {"push-state", NULL, "Save -Bstatic, --as-needed and --whole-archive", CALL(push_state)},
  {"pop-state", NULL, "Restore them", CALL(pop_state)},
  {"dependent-libraries", NULL, "Link the libraries that #pragma comment(lib) names (default)", SET(dependent_libraries, true)},
  {"no-dependent-libraries", NULL, "Do not", SET(dependent_libraries, false)},

  HEADING("Output"),
  {"o output", "FILE", "Write FILE (default: a.out)", STRING(output)},
  {"shared Bshareable", NULL, "Make a shared library", CHOOSE(kind, OUTPUT_SHARED)},
  {"pie pic-executable", NULL, "Make a position-independent executable", CHOOSE(kind, OUTPUT_PIE)},
  {"no-pie", NULL, "Make an executable with fixed addresses (default)", CALL(clear_pie)},
  {"r i relocatable Ur", NULL, "Make an object, for a later link", CHOOSE(kind, OUTPUT_OBJECT)},
  {"d dc dp", NULL, "Give common symbols their room even so", SET(allocate_commons, true)},
  {"force-group-allocation", NULL, "Make ordinary sections of COMDAT groups even so", SET(dissolve_groups, true)},
  {"q emit-relocs", NULL, "Keep the inputs' relocations in a finished output", SET(emit_relocs, true)},
  {"gc-sections", NULL, "Drop sections that nothing uses", SET(gc_sections, true)},
  {"no-gc-sections", NULL, "Keep them (default)", SET(gc_sections, false)},
  {"eh-frame-hdr", NULL, "Index the unwind tables", SET(eh_frame_hdr, true)},
  {"no-eh-frame-hdr", NULL, "Do not (default)", SET(eh_frame_hdr, false)},
  {"relax", NULL, "Turn loads from the GOT into direct references (default)", SET(relax, true)},
  {"no-relax", NULL, "Leave them", SET(relax, false)},
  {"build-id", "[STYLE]", "Add a build id: sha1 (default), md5, fast, uuid, none or 0xHEX", CALL(set_build_id)},
  {"s strip-all", NULL, "Leave out the symbol table and debug information", CHOOSE(strip, STRIP_ALL)},
  {"S strip-debug", NULL, "Leave out debug information", CALL(strip_debug)},
  {"x discard-all", NULL, "Leave out local symbols", CHOOSE(discard, DISCARD_ALL)},
  {"X discard-locals", NULL, "Leave out the assembler's .L labels", CHOOSE(discard, DISCARD_LABELS)},
  {"discard-none", NULL, "Keep every local symbol", CHOOSE(discard, DISCARD_NONE)},

  HEADING("Layout"),
  {"T script", "FILE", "Lay the output out by this linker script", INPUT(INPUT_SCRIPT)},
  {"dT default-script", "FILE", "The same, unless there is a -T", STRING(default_script)},
  {"section-start", "SECTION=ADDRESS", "Put SECTION at this hexadecimal address", CALL(set_section_start)},
  {"Ttext", "ADDRESS", "The same for .text", START(section_starts, ".text")},
  {"Tdata", "ADDRESS", "The same for .data", START(section_starts, ".data")},
  {"Tbss", "ADDRESS", "The same for .bss", START(section_starts, ".bss")},
  {"Ttext-segment", "ADDRESS", "Start the output at this hexadecimal address", START(segment_starts, "text-segment")},
  {"Trodata-segment", "ADDRESS", "Start its constants there", START(segment_starts, "rodata-segment")},
  {"Tldata-segment", "ADDRESS", "Start its large data there", START(segment_starts, "ldata-segment")},
  {"image-base", "ADDRESS", "Start the output at this address", CALL(set_image_base)},
  {"orphan-handling", "MODE", "Sections that the script does not place: place (default), discard, warn or error", WORD(orphan_handling, ORPHANS_PLACED, "place discard warn error")},
  {"sort-section", "KEY", "Sort what the script's wildcards match by name or alignment", WORD(sort_sections, SORT_BY_NAME, "name alignment")},
  {"unique", "[GLOB]", "Give each such input section, or each orphan, an output section of its own", CALL(separate_sections)},
  {"check-sections", NULL, "Refuse sections that overlap (default)", SET(allows_overlaps, false)},
  {"no-check-sections", NULL, "Allow them", SET(allows_overlaps, true)},
  {"n nmagic", NULL, "Do not align sections to pages in the file, and use no shared libraries", CALL(set_nmagic)},
  {"N omagic", NULL, "Nor in memory, and make code writable", CALL(set_omagic)},
  {"no-omagic no-nmagic", NULL, "Align them (default)", CHOOSE(paging, PAGING_USUAL)},
  {"oformat", "FORMAT", "With 'binary', write only the bytes that are loaded", STRING(format)},
  {"print-memory-usage", NULL, "Print how full each memory region is", SET(print_memory_usage, true)},

  HEADING("Symbols"),
  {"e entry", "SYMBOL", "Start the program at SYMBOL (default: _start)", STRING(entry)},
  {"u undefined", "SYMBOL", "Link and keep SYMBOL as if something used it", ADD(undefined)},
  {"defsym", "SYMBOL=EXPRESSION", "Define SYMBOL, as a linker script would", INPUT(INPUT_DEFINITION)},
  {"wrap", "SYMBOL", "Send uses of SYMBOL to __wrap_SYMBOL, and of __real_SYMBOL to it", ADD(wrapped)},
  {"exclude-libs", "LIST", "Export nothing from these archives, or from ALL", CALL(exclude_archives)},
  {"no-undefined", NULL, "Refuse undefined symbols in a shared library too", SET(no_undefined, true)},
  {"allow-shlib-undefined", NULL, "Let the link's libraries have undefined symbols (default with -shared)", CHOOSE(allow_shlib_undefined, CHOICE_YES)},
  {"no-allow-shlib-undefined", NULL, "Refuse them (default otherwise)", CHOOSE(allow_shlib_undefined, CHOICE_NO)},
  {"allow-multiple-definition", NULL, "Take the first of several definitions", SET(allow_multiple_definition, true)},
  {"E export-dynamic", NULL, "Export all of an executable's global symbols", SET(export_dynamic, true)},
  {"no-export-dynamic", NULL, "Export only those that its libraries use (default)", SET(export_dynamic, false)},
  {"export-dynamic-symbol", "GLOB", "Export these symbols, and let them be interposed", ADD(exported_patterns)},
  {"dynamic-list", "FILE", "The same for those in FILE; a library binds the rest to itself", ADD(dynamic_lists)},
  {"version-script", "FILE", "Hide and version symbols as FILE says", ADD(version_scripts)},
  {"no-undefined-version", NULL, "Refuse a version script that names a missing symbol", SET(no_undefined_version, true)},
  {"undefined-version", NULL, "Allow it (default)", SET(no_undefined_version, false)},
  {"Bsymbolic", NULL, "Bind a library's references to its own definitions", CHOOSE(symbolic, SYMBOLIC_ALL)},
  {"Bsymbolic-functions", NULL, "The same, for functions only", CHOOSE(symbolic, SYMBOLIC_FUNCTIONS)},
  {"Bsymbolic-non-weak", NULL, "The same, except for weak definitions", CHOOSE(symbolic, SYMBOLIC_NON_WEAK)},
  {"Bsymbolic-non-weak-functions", NULL, "The same, for functions that are not weak", CHOOSE(symbolic, SYMBOLIC_NON_WEAK_FUNCTIONS)},
  {"Bno-symbolic", NULL, "Let them all be interposed (default)", CHOOSE(symbolic, SYMBOLIC_NONE)},

  HEADING("Dynamic linking"),
  {"I dynamic-linker", "PATH", "Have PATH load the program", CALL(set_interpreter)},
  {"no-dynamic-linker", NULL, "Name no loader: the program relocates itself", SET(no_interpreter, true)},
  {"h soname", "NAME", "Give the shared library this name", STRING(soname)},
  {"rpath", "DIR", "Search DIR for libraries at run time", ADD(run_paths)},
  {"rpath-link", "DIR", "Search DIR now for the libraries that libraries need", ADD(link_time_run_paths)},
  {"enable-new-dtags", NULL, "Record those folders as DT_RUNPATH (default)", SET(new_dtags, true)},
  {"disable-new-dtags", NULL, "Record them as DT_RPATH", SET(new_dtags, false)},
  {"hash-style", "STYLE", "Index dynamic symbols by sysv, gnu or both (default)", WORD(hash_style, HASH_SYSV, "sysv gnu both")},
  {"init", "SYMBOL", "Call SYMBOL on loading (default: _init)", STRING(init)},
  {"fini", "SYMBOL", "Call SYMBOL on unloading (default: _fini)", STRING(fini)},

  HEADING("Link-time optimisation"),
  {"plugin", "PLUGIN", "Have this compiler plugin turn IR into code, if it can read it", CALL(name_plugin)},
  {"plugin-opt", "OPTION", "Pass OPTION to the plugin", CALL(pass_to_plugin)},
  {"lto-gcc", "DRIVER", "Compile GCC's IR with this gcc, and search for no other", STRING(lto.gcc)},
  {"lto-llvm-plugin", "PLUGIN", "Compile LLVM's IR with this LLVMgold.so, likewise", STRING(lto.llvm_plugin)},
  {"fat-lto-objects", NULL, "Use the IR of objects that have machine code too", CHOOSE(fat_objects, CHOICE_YES)},
  {"no-fat-lto-objects", NULL, "Use their machine code, even under their compiler's plugin", CHOOSE(fat_objects, CHOICE_NO)},

  HEADING("Link-time optimisation with LLVM"),
  {"lto-O0", NULL, "Do not optimise", LLVM("O0")},
  {"lto-O1", NULL, "Optimise a little", LLVM("O1")},
  {"lto-O2", NULL, "Optimise (default)", LLVM("O2")},
  {"lto-O3", NULL, "Optimise more", LLVM("O3")},
  {"lto-partitions", "N", "Generate full LTO's code in N threads", LLVM("lto-partitions")},
  {"thinlto-jobs", "N", "Compile N ThinLTO modules at once, or as many as there are processors for 'all'", LLVM("jobs")},
  {"thinlto-cache-dir", "DIR", "Keep ThinLTO's objects in DIR for later links", LLVM("cache-dir")},
  {"thinlto-cache-policy", "POLICY", "Prune that cache as POLICY says", LLVM("cache-policy")},
  {"thinlto-index-only", "[FILE]", "Write each module's index, list the modules in FILE, and stop", LLVM("thinlto-index-only")},
  {"thinlto-emit-imports-files", NULL, "With it, list what each module imports from", LLVM("thinlto-emit-imports-files")},
  {"thinlto-prefix-replace", "OLD;NEW", "With it, write those files under NEW in place of OLD", LLVM("thinlto-prefix-replace")},
  {"thinlto-object-suffix-replace", "OLD;NEW", "With it, name the modules with NEW in place of OLD", LLVM("thinlto-object-suffix-replace")},
  {"lto-obj-path", "FILE", "Keep full LTO's object as FILE", LLVM("obj-path")},
  {"lto-emit-asm", NULL, "Write assembly, and stop", LLVM("emit-asm")},
  {"lto-emit-llvm", NULL, "Write the merged bitcode, and stop", LLVM("emit-llvm")},
  {"save-temps", NULL, "Keep the bitcode of each stage, and the objects", LLVM("save-temps")},
  {"mllvm", "OPTION", "Pass OPTION to LLVM itself", LLVM_JOINED("")},
  {"lto-sample-profile", "FILE", "Optimise by this sampled profile", LLVM("sample-profile")},
  {"lto-cs-profile-generate", NULL, "Instrument for a context-sensitive profile", LLVM("cs-profile-generate")},
  {"lto-cs-profile-file", "FILE", "Write or use that profile", LLVM("cs-profile-path")},
  {"lto-whole-program-visibility", NULL, "Assume that no class is derived from outside the IR", LLVM("whole-program-visibility")},
  {"lto-debug-pass-manager", NULL, "Print each pass as it runs", LLVM("debug-pass-manager")},
  {"disable-verify", NULL, "Do not check the IR", LLVM("disable-verify")},
  {"opt-remarks-filename", "FILE", "Write the optimiser's remarks to FILE", LLVM("opt-remarks-filename")},
  {"opt-remarks-passes", "REGEX", "Only those of these passes", LLVM("opt-remarks-passes")},
  {"opt-remarks-format", "FORMAT", "As yaml (default) or bitstream", LLVM("opt-remarks-format")},
  {"opt-remarks-with-hotness", NULL, "With how often the code runs", LLVM("opt-remarks-with-hotness")},
  {"opt-remarks-hotness-threshold", "N", "Only for code that runs N times or more", LLVM("opt-remarks-hotness-threshold")},

  HEADING("Running weld"),
  {"threads", "[N]", "Use N threads; the output is the same for any N", CALL(set_threads)},
  {"dependency-file", "FILE", "Write a makefile rule with the files that the link read", STRING(dependency_file)},
  {"perf", NULL, "Print the time that each phase took", SET(perf, true)},
  {"time-trace", "FILE", "Write what each thread did to FILE, in Chrome's trace format", STRING(time_trace)},
  {"fatal-warnings", NULL, "Treat warnings as errors", SET(fatal_warnings, true)},
  {"no-fatal-warnings", NULL, "Do not (default)", SET(fatal_warnings, false)},
  {"verbose dll-verbose", "[LEVEL]", "Print the version and the linker script", CALL(set_verbose)},
  {"v V", NULL, "Print the version, then link if there are inputs", SET(show_version, true)},
  {"version", NULL, "Print the version and stop", SET(stop_after_version, true)},
  {"help", NULL, "Print this list and stop", SET(show_help, true)},

  HEADING("Accepted, and without effect"),
  {"O", "LEVEL", "weld always merges strings and sizes its hash tables well", CALL(check_level)},
  {"lto-CGO0 lto-CGO1 lto-CGO2 lto-CGO3", NULL, "Code is generated at the level of --lto-O", IGNORED},
  {"sort-common", "[ORDER]", "Common symbols stay in the order of their files", IGNORED},
  {"no-copy-dt-needed-entries", NULL, "It is how weld always behaves", IGNORED},
  {"no-keep-memory reduce-memory-overheads", NULL, "They tune the memory use of GNU ld", IGNORED},
  {"no-warn-rwx-segments no-warn-execstack", NULL, "weld gives neither warning", IGNORED},
  {0},
};

const Option keyword_table[] = {
  HEADING("Keywords"),
  {"now", NULL, "Bind every function on loading", SET(bind_now, true)},
  {"lazy", NULL, "Bind each on its first call (default)", SET(bind_now, false)},
  {"relro", NULL, "Make tables read-only once they are relocated (default)", SET(relro, true)},
  {"norelro", NULL, "Leave them writable", SET(relro, false)},
  {"execstack", NULL, "Make the stack executable", CHOOSE(stack, STACK_EXECUTABLE)},
  {"noexecstack", NULL, "Do not, even if an input asks for it", CHOOSE(stack, STACK_NOT_EXECUTABLE)},
  {"stack-size", "SIZE", "Ask for a stack of this size", CALL(set_stack_size)},
  {"text", NULL, "Refuse to have read-only sections relocated on loading", SET(forbid_text_relocations, true)},
  {"notext textoff", NULL, "Allow it, with a warning (default)", SET(forbid_text_relocations, false)},
  {"defs", NULL, "The same as --no-undefined", SET(no_undefined, true)},
  {"undefs", NULL, "Undo it", SET(no_undefined, false)},
  {"muldefs", NULL, "The same as --allow-multiple-definition", SET(allow_multiple_definition, true)},
  {"nocopyreloc", NULL, "Never copy a library's variable into the program", SET(no_copy_relocations, true)},
  {"separate-code", NULL, "Keep data out of executable pages (default)", SET(separate_code, true)},
  {"noseparate-code", NULL, "Let read-only data share them", SET(separate_code, false)},
  {"max-page-size", "SIZE", "Align segments for pages up to this size", CALL(set_max_page_size)},
  {"common-page-size", "SIZE", "Give CONSTANT(COMMONPAGESIZE) this value", CALL(set_common_page_size)},
  {"origin", NULL, "Mark the output as using $ORIGIN", SET(origin, true)},
  {"nodelete", NULL, "Never unload the library", SET(no_delete, true)},
  {"nodlopen", NULL, "Refuse dlopen of the library", SET(no_dlopen, true)},
  {"initfirst", NULL, "Initialise the library before all others", SET(init_first, true)},
  {"interpose", NULL, "Let the library's symbols override other libraries'", SET(interpose, true)},
  {"combreloc", NULL, "Sort dynamic relocations, as weld always does", IGNORED},
  {0},
};
// clang-format on
