// The driver: every phase of a link, in order.
//
// A phase reads the results of those before it and returns its own, which no later phase changes.
// docs/architecture.md follows a symbol and a relocation through them.
#include "elf/link.h"

#include "base/diagnostics.h"
#include "base/output_file.h"
#include "base/timing.h"
#include "elf/compile/compile.h"
#include "elf/effort.h"
#include "elf/layout/default_script.h"
#include "elf/resolve/indirect.h"
#include "elf/write/write.h"
#include "report/dependencies.h"

static void end_phase(const char *name) {
  stop_on_errors();
  note_phase(name);
}

static Resolution resolve(Inputs *inputs, const Script *script, const Rules *rules,
                          const ExportPolicy *policy, const Target *target) {
  const Options *options = policy->options;
  Catalog catalog = make_catalog(inputs, make_internal_file(options, script), target, options);
  end_phase("read symbols");
  Selection selection = select_files(&catalog, options);
  end_phase("select files");
  Resolution resolution = resolve_symbols(catalog.interner, selection, NULL, options);
  check_version_script(policy, &resolution);
  if (resolution.has_ir) {
    end_phase("resolve IR");
    resolution = compile_ir(resolution, &catalog, policy, rules);
    end_phase("compile IR");
  }
  check_library_references(&resolution, policy);
  end_phase("resolve symbols");
  return resolution;
}

u64 link_elf(const Options *options) {
  const Target *target = find_target(options->emulation);
  Script script = default_script(options, target);
  ExportPolicy policy = read_export_policy(options);
  scale_effort(options, 0);
  Inputs inputs = open_inputs(options, target);
  scale_effort(options, inputs.total_size);
  end_phase("open files");

  const Rules *rules = compile_rules(&script);
  Resolution resolution = resolve(&inputs, &script, rules, &policy, target);

  Sections sections = gather_sections(&resolution, rules, target, options);
  end_phase("gather sections");
  Plan plan = make_plan(&script, &sections);
  Symbols symbols = define_symbols(&sections, &plan, &policy);
  end_phase("define symbols");
  Frames frames = split_frames(&sections, &symbols);
  end_phase("split unwind tables");
  Liveness liveness = trace_liveness(&symbols, &sections, &frames, &plan, target, options);
  end_phase("trace relocations");
  Merged merged = merge_pieces(&sections, &plan, &liveness);
  Unwind unwind = prune_frames(&frames, &sections, &symbols, &liveness);
  end_phase("merge");
  const Tables *tables =
      plan_tables(&symbols, &sections, &plan, &liveness, &unwind, &policy, target);
  end_phase("plan tables");

  Members members =
      order_members(&sections, &plan, &liveness, (Sizes){&merged, &unwind, tables->extents});
  Layout layout = lay_out(&sections, &plan, members, target, options);
  Addresses addresses = find_addresses(&layout, &sections, &symbols, &liveness, &merged, tables);
  end_phase("lay out");

  OutputFile output = open_output(options->output, layout.file_size, !is_partial(options));
  end_phase("open output");
  write_image(output.data, &addresses, &unwind, target, options);
  end_phase("write");
  commit_output(&output);
  end_phase("close output");
  if (options->dependency_file)
    write_dependency_file(options->dependency_file, options->output,
                          list_files_read(&inputs, &resolution, options));
  return inputs.total_size;
}
