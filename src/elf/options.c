// The ELF linker's defaults, and what follows from its options once they have all been read.
#include "elf/options.h"

#include "elf/script/script.h"

#include <stdlib.h>

static void finish_relocatable(ElfOptions *options) {
  if (options->kind != OUTPUT_EXECUTABLE)
    fatal("-r cannot be combined with %s", is_shared(options) ? "-shared" : "-pie");
  options->kind = OUTPUT_RELOCATABLE;
  if (options->gc_sections && !options->entry && !options->undefined.count &&
      !options->undefined_glob.count && !options->gc_keep_exported)
    fatal("--gc-sections with -r needs a symbol to start from; name one with -e or -u");
  EACH(input, options->inputs)
    input->mode.bstatic = true;
  options->eh_frame_hdr = false;
  // An object cannot do without the symbols that its relocations name.
  if (options->strip == STRIP_ALL) {
    options->strip = STRIP_DEBUG;
    options->discard = DISCARD_ALL;
  }
}

// Nothing could find a symbol table or debug information without section headers.
static void finish_nosectionheader(ElfOptions *options) {
  if (emits_relocs(options) || options->separate_debug_file)
    fatal("-z nosectionheader cannot be combined with -r, --emit-relocs or --separate-debug-file");
  options->strip = STRIP_ALL;
  options->compress_debug_sections = DEBUG_AS_IS;
  options->gdb_index = false;
}

static void refuse_conflicts(const ElfOptions *options) {
  if (options->spare_program_headers >= PN_XNUM)
    fatal("--spare-program-headers must be less than %d", PN_XNUM);
  if (options->emit_relocs && options->strip == STRIP_ALL)
    fatal("--emit-relocs needs the symbol table that -s leaves out");
  if (emits_relocs(options) && options->separate_debug_file)
    fatal("--separate-debug-file cannot be combined with -r or --emit-relocs");
  if (is_relocatable(options) && (options->gdb_index || options->icf))
    fatal("%s cannot be combined with -r", options->icf ? "--icf" : "--gdb-index");
  if (is_relocatable(options) && options->debug_names)
    fatal("--debug-names cannot be combined with -r");
  if (!is_shared(options) && (options->filter.count || options->auxiliary.count))
    fatal("%s %s needs -shared", options->filter.count ? "-F" : "-f",
          *(options->filter.count ? options->filter : options->auxiliary).items);
}

// The variable is added to the arguments too, so that --reproduce records it.
static void use_ld_run_path(ElfOptions *options) {
  const char *run_path = getenv("LD_RUN_PATH");
  if (options->rpath.count || !run_path || !*run_path)
    return;
  PUSH(&options->rpath, run_path);
  PUSH(&options->common.arguments, format("--rpath=%s", run_path));
}

static void name_outputs(ElfOptions *options) {
  CommonOptions *common = &options->common;
  options->has_output_name = common->output;
  common->output = common->output ? common->output : "a.out";
  finish_common_options(common);
  options->map = output_path_for(common, options->map);
  options->print_symbol_order = output_path_for(common, options->print_symbol_order);
  options->separate_debug_file = output_path_for(common, options->separate_debug_file);
  if (options->separate_debug_file && !*options->separate_debug_file)
    options->separate_debug_file = format("%s.dbg", common->output);
}

static void finish_options(ElfOptionState *state) {
  ElfOptions *options = &state->options;
  for (; state->open_groups; state->open_groups--)
    PUSH(&options->inputs, (InputArgument){.kind = INPUT_GROUP_END});
  if (options->execute_only)
    options->z_separate_code = CHOICE_YES;
  if (options->paging != PAGING_USUAL) {
    options->z_separate_code = CHOICE_NO;
    options->z_separate_loadable_segments = options->execute_only = false;
    options->z_relro = CHOICE_NO;
  }
  if (state->relocatable)
    finish_relocatable(options);
  if (options->z_nosectionheader)
    finish_nosectionheader(options);
  options->final_mode = state->mode;
  options->common.lto.gc_sections = options->gc_sections;
  use_ld_run_path(options);
  name_outputs(options);
  refuse_conflicts(options);
}

ElfOptions parse_elf_options(int argc, char **argv) {
  ElfOptionState state = {.options = {.common = start_common_options(argc, argv),
                                      .sysroot = "",
                                      .init = "_init",
                                      .fini = "_fini",
                                      .hash_style = HASH_SYSV | HASH_GNU,
                                      .z_start_stop_visibility = STV_PROTECTED,
                                      .dependent_libraries = true,
                                      .relax = true,
                                      .split_stack_adjust_size = 1 << 20,
                                      .padding_limit = 1 << 30,
                                      .enable_new_dtags = true}};
  parse_arguments(&elf_dialect, state.options.common.arguments, &state);
  set_diagnostic_style(state.options.common.diagnostics);
  finish_options(&state);
  stop_on_errors();
  return state.options;
}

static void settle_output_format(ElfOptions *options, const Script *script, const Target *target) {
  ScriptName format = options->oformat ? (ScriptName){.name = options->oformat} : script->format;
  options->oformat_binary = format.name && equal(format.name, "binary");
  if (format.name && !options->oformat_binary && !equal(format.name, target->format))
    script_error(format.where, "this link makes %s, not %s", target->format, format.name);
  if (options->oformat_binary && options->separate_debug_file)
    fatal("--separate-debug-file cannot be combined with the format binary");
}

const ElfOptions *settle_options(const ElfOptions *given, const Script *script,
                                 const Target *target) {
  ElfOptions *options = memcpy(NEW(ElfOptions), given, sizeof *given);
  settle_output_format(options, script, target);
  if (script->output && !given->has_output_name)
    options->common.output = options->common.lto.output = script->output;
  options->entry = given->entry ? given->entry : script->entry;
  options->define_common |= script->force_common_allocation;
  options->force_group_allocation |= script->force_group_allocation;
  options->undefined = join_lists(given->undefined, script->externs);
  options->writes_implib = given->out_implib && target->gateways && !is_relocatable(given);
  if (given->out_implib && given->cmse_implib && is_relocatable(given))
    fatal("-r makes no secure gateways, so there can be no import library of them");
  // Relaxation moves code, so RISC-V's objects keep a label for nearly every line.
  if (target->deletes_code && given->discard == DISCARD_MERGED)
    options->discard = DISCARD_LABELS;
  // The loader sets a register from this symbol, before it runs any of the program's code.
  if (target->global_pointer && given->kind == OUTPUT_EXECUTABLE)
    options->export_dynamic_symbol =
        join_lists(given->export_dynamic_symbol, STRINGS(target->global_pointer));
  return options;
}
