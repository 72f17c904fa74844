// The driver: link_elf runs every phase of a link, in order, and stores each result in the Link.
//
// The phases' names appear in --perf, --time-trace and the JSON report, so they must not change.
//
// Only the Inputs and the lazy index are changed after they are made, because extraction and LTO
// find more files to read. They enter the Link when symbol resolution is over.
#include "elf/link.h"

#include "base/output_file.h"
#include "cli/link_process.h"
#include "elf/diagnostics/undefined.h"
#include "elf/gateways.h"
#include "elf/input/paths.h"
#include "elf/layout/addresses.h"
#include "elf/layout/checks.h"
#include "elf/layout/spill.h"
#include "elf/lto/host.h"
#include "elf/report/dependencies.h"
#include "elf/report/map.h"
#include "elf/report/notices.h"
#include "elf/report/summary.h"
#include "elf/sections/icf.h"
#include "elf/sections/merge_strings.h"
#include "elf/sections/order.h"
#include "elf/sections/sframe.h"
#include "elf/sections/why_live.h"
#include "elf/symbols/extract.h"
#include "elf/symbols/linker_defined.h"
#include "elf/symbols/needed_libraries.h"
#include "elf/symbols/read_symbols.h"
#include "elf/symbols/undefined_glob.h"
#include "elf/write/write.h"
#include "input/depfile.h"
#include "report/report.h"
#include "symbols/archive_stats.h"
#include "symbols/why_extract.h"

// Opens the inputs, which settle the target and some of the options.
static Inputs *open_files(Link *link, const ElfOptions *given) {
  set_section_lister(list_elf_sections);
  scale_to_inputs(&given->common, given->inputs.count, 0);
  Inputs *inputs = NEW(Inputs);
  *inputs = open_inputs(given);
  const Target *target = inputs->search.target;
  link->options = settle_options(given, &inputs->script, target);
  link->target = target->apply_options ? target->apply_options(target, link->options) : target;
  ExportPolicy policy = read_export_policy(link->options, inputs);
  link->policy = NEW_COPY(policy);
  scale_to_inputs(&link->options->common, link->options->inputs.count, inputs->total_size);
  end_phase("open files");
  return inputs;
}

// Decides which files take part and which definition each name has. IR is compiled on the way.
// Returns the entries of compiled code's constructor arrays, which gather_sections puts in order.
static ConstructorEntries resolve(Link *link, Inputs *inputs) {
  const ElfOptions *options = link->options;
  LazyIndex *lazy = index_inputs(
      inputs, make_internal_file(link->policy, &inputs->script, link->target, options), options);
  end_phase("read symbols");
  if (options->undefined_glob.count)
    refer_to_matching_names(inputs, lazy, options);
  LinkedFiles files = extract_files(inputs, lazy, options);
  end_phase("select files");

  Link before_lto = *link;
  before_lto.inputs = inputs;
  before_lto.lazy = lazy;
  before_lto.resolution = resolve_symbols(lazy->interner, files, NULL, options);
  give_resolution_notices(before_lto.resolution, inputs, options);
  protect_inputs(&before_lto);
  check_version_script(link->policy, options, before_lto.resolution);

  LtoLog *log = NEW(LtoLog);
  LtoResult result = compile_ir(before_lto.resolution, inputs, lazy, link->policy, options, log);
  if (ends_in_plugin(&options->common.lto)) {
    stop_on_errors();
    end_without_plugin(&options->common.lto);
  }
  link->inputs = inputs;
  link->lazy = lazy;
  link->lto = log;
  link->resolution = result.resolution;
  if (options->common.why_extract)
    explain_extractions(link->resolution, entry_name(options), options->common.why_extract);
  if (options->common.print_archive_stats)
    write_archive_stats(lazy, link->resolution, options->common.print_archive_stats);
  check_library_references(link->resolution, lazy, link->policy, options);
  if (link->target->gateways && !is_relocatable(options)) {
    stop_on_errors();
    GatewayResult added = link->target->gateways->add(link);
    link->resolution = added.resolution;
    link->gateways = added.gateways;
    link->gateway_file = added.file;
  }
  end_phase("resolve symbols");
  return result.constructors;
}

// Firmware that does not fit gets its report all the same, to show what fills the memory regions.
static void report_failed_layout(const Link *link) {
  const CommonOptions *common = &link->options->common;
  if (!common->report.count || !reports_regions(link))
    return;
  note_phase("lay out");
  write_reports(summarise_link(link, NULL), common->output, common->report);
}

// Sizes the synthetic sections and gives everything an address. This nearly always takes one round,
// but a layout may show that sections must spill, or that the GOT needs more entries.
static void place_everything(Link *link) {
  bool may_add_entries = link->target->add_far_got_entries && !is_relocatable(link->options);
  for (;;) {
    link->synthetic = size_synthetic_sections(link);
    end_phase("plan tables");
    const Plan *spilled = spill_sections(link);
    if (spilled != link->plan) {
      link->plan = spilled;
      continue;
    }
    link->layout = lay_out(link);
    link->addresses = find_addresses(link);
    if (link->layout->error) {
      report_failed_layout(link);
      script_error(link->layout->error_location, "%s", link->layout->error);
    }
    const u8 *needs = may_add_entries ? link->target->add_far_got_entries(link) : NULL;
    if (!needs)
      return;
    link->far_got_needs = needs;
    link->synthetic = NULL;
    link->layout = NULL;
    link->addresses = NULL;
  }
}

// The import library is written first, so that make finds the output up to date even if the library
// is also an input. But it replaces the old one only if the link succeeds.
static FileSizes write_with_import_library(const Link *link) {
  Bytes contents = link->target->gateways->make_import_library(link);
  OutputFile library =
      write_chunks(link->options->out_implib, (ByteList){&contents, .count = 1}, AS_REPORT);
  FileSizes sizes = write_output(link);
  publish_output(&library);
  return sizes;
}

u64 link_elf(const ElfOptions *given) {
  Link link = {0};
  Inputs *inputs = open_files(&link, given);
  const ElfOptions *options = link.options;
  ConstructorEntries constructors = resolve(&link, inputs);

  link.sections = gather_sections(&link, constructors);
  link.mode = make_output_mode(&link);
  end_phase("gather sections");
  link.symbols = define_symbols(&link);
  if (options->print_dependencies)
    print_dependencies(link.sections, link.symbols);
  end_phase("define symbols");
  link.eh_frames = split_eh_frames(link.sections, link.symbols, link.target);
  end_phase("split unwind tables");

  link.liveness = mark_live_and_scan(&link);
  check_required_symbols(link.symbols, options);
  give_liveness_notices(&link);
  if (options->common.why_live.count)
    explain_liveness(&link);
  end_phase("trace relocations");

  link.plan = make_plan(&link);
  link.merged = merge_strings(&link);
  link.folding = fold_identical_sections(&link);
  link.kept_eh_frames = prune_eh_frames(&link);
  link.sframes = read_sframes(&link);
  end_phase("merge");

  link.section_order = order_sections(&link);
  place_everything(&link);
  check_nocrossrefs(&link);
  if (link.gateways)
    link.target->gateways->check_addresses(&link);
  if (options->print_memory_usage)
    print_memory_usage(link.layout, &inputs->script);
  if (options->map || options->cref)
    write_map(&link);
  if (has_errors())
    report_failed_layout(&link);
  end_phase("lay out");

  FileSizes sizes = options->writes_implib ? write_with_import_library(&link) : write_output(&link);
  const CommonOptions *common = &options->common;
  if (common->report.count)
    write_reports(summarise_link(&link, &sizes), common->output, common->report);
  if (common->dependency_file)
    write_depfile(common->dependency_file, common->output, list_files_read(&link));
  if (link.lto->session)
    remember_edits(link.lto->session);
  return link.inputs->total_size;
}
