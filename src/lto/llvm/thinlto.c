// Compiles LLVM bitcode, with ThinLTO's backends as LTO jobs where that is useful.
//
// Full LTO merges all modules into one and optimises that. ThinLTO keeps the modules separate:
//
//   1. The compiler gives each module a summary of its globals, with their calls and references.
//   2. The thin link reads only the summaries. It decides which functions each module should
//      import from others in order to inline them, and which symbols are dead or can be local.
//   3. A backend for each module imports those functions, optimises, and generates an object.
//
// The plugin can do steps 2 and 3, with a thread for each backend, and weld lets it when there is
// no cache and no distributor. Otherwise weld stops the plugin after the thin link, with
// `thinlto-index-only`. That leaves two files beside each module, from which Clang can run the
// backend as a job:
//
//   a.o.thinlto.bc   the module's summary index (index.h)
//   a.o.imports      the paths of the modules that it imports from
//
//   clang -c -xir a.o -fthinlto-index=a.o.thinlto.bc -o a.o.native
//
// A job's first cache key covers its module, its index, and the whole of each module that it
// imports from. Suppose that a.o imports `twice` from b.o, and some other function of b.o is
// edited. The first key changes, although the object will not. So the job has a second key: its IR
// just after importing, which Clang writes out under -save-temps. jobs/jobs.h calls that the
// checkpoint.
//
// For a few settings, llvm-lto2 stands in for the plugin in all of this (lto2.h).
//
// The first half of this file makes the jobs, and the second half runs the plugin.
#include "base/diagnostics.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/jobserver.h"
#include "base/output_file.h"
#include "base/parallel.h"
#include "base/process.h"
#include "base/resources.h"
#include "base/scratch.h"
#include "lto/jobs/messages.h"
#include "lto/jobs/schedule.h"
#include "lto/llvm/index.h"
#include "lto/llvm/lto2.h"
#include "lto/llvm/settings.h"
#include "lto/plugin/plan.h"
#include "lto/plugin/process.h"

#include <stdlib.h>
#include <unistd.h>

// -save-temps writes the IR after each stage. All but the import stage go to /dev/null.
static void add_checkpoint(Job *job) {
  static const char *const unwanted[] = {"0.preopt", "1.promote", "2.internalize", "4.opt",
                                         "5.precodegen"};
  for (u32 i = 0; i < COUNT_OF(unwanted); i++)
    if (symlink("/dev/null", format("%s.%s.bc", job->outputs.items[0], unwanted[i])) != 0)
      return;
  job->checkpoint = format("%s.3.import.bc", job->outputs.items[0]);
  job->checkpoint_arguments = STRINGS("-Xclang", "-save-temps=obj");
}

typedef struct {
  const Modules *modules;
  const CompilePlan *plan;
  Key *contents; // The hash of each module, or NULL if there is no cache.
  Job *jobs;     // Indexed by module.
  const DsoLocals *dso_locals;
  bool has_profile, tests_types;
  StringList shared_inputs; // Files that every job reads.
  bool is_local_only;       // The jobs read files that a worker does not have.
} JobPlanner;

static void hash_module(void *context, u32 number) {
  const JobPlanner *planner = context;
  planner->contents[number] = make_key("module", planner->modules->all.items[number].input->bytes);
}

static void key_job(const JobPlanner *planner, u32 number, IdList imports, Bytes bytes, Key added) {
  Job *job = &planner->jobs[number];
  IndexDigest index = digest_index(bytes, planner->modules->folder, planner->has_profile);
  KeyMaker dependencies = start_key("imports");
  mix_key(&dependencies, index.key);
  mix_key(&dependencies, added);
  EACH(other, imports)
    mix_key(&dependencies, planner->contents[*other]);
  job->key_parts = (KeyParts){.compiler = planner->plan->compiler,
                              .options = planner->plan->job_options,
                              .code = planner->contents[number],
                              .dependencies = finish_key(&dependencies)};
  job->why_uncacheable = index.is_readable ? job->why_uncacheable : "its index cannot be read";
  if (!job->why_uncacheable && !index.has_unknown_records && !planner->tests_types)
    add_checkpoint(job);
}

// Returns the indexes of the modules that one imports from. Each file's name starts with its index.
static IdList read_imports(const Modules *modules, const char *path) {
  const char *text = try_read_text(format("%s.imports", path));
  StringList lines = split_string(text ? text : "", "\n");
  IdList imports = {0};
  EACH(line, lines)
    PUSH(&imports, min(strtoul(base_name(*line), NULL, 10), modules->all.count - 1));
  return imports;
}

// The plugin compiles each module for its own triple. On x86 it never marks GOT loads as relaxable,
// so Clang must not either.
static StringList flags_for_triple(const char *triple) {
  StringList flags = STRINGS(format("--target=%s", triple));
  return matches_one_of(triple, "x86_64* amd64* i?86*")
             ? join_lists(flags, STRINGS("-Xassembler", "-mrelax-relocations=no"))
             : flags;
}

static void plan_job(void *context, u32 number) {
  const JobPlanner *planner = context;
  const Module *all = planner->modules->all.items, *module = &all[number];
  if (!module->facts.has_thin)
    return;
  const char *path = module->input->disk_path;
  const char *index = index_path(path), *object = format("%s.native", path);
  Job *job = &planner->jobs[number];
  StringList files = STRINGS(path, format("-fthinlto-index=%s", index), "-o", object);
  *job = (Job){.name = module->input->name,
               .arguments = join_lists(flags_for_triple(module->input->module->triple), files),
               .inputs = join_lists(STRINGS(path, index), planner->shared_inputs),
               .outputs = STRINGS(object),
               .weight = module->input->bytes.size,
               .is_local_only = planner->is_local_only};
  bool reads_files = module->facts.module_reads_files || module->facts.function_reads_files;
  IdList imports = read_imports(planner->modules, path);
  EACH(other, imports) {
    PUSH(&job->inputs, all[*other].input->disk_path);
    reads_files |= all[*other].facts.function_reads_files;
  }
  job->why_uncacheable = reads_files ? READS_FILES : NULL;
  Bytes bytes = {0};
  read_file(index, &bytes);
  Key added = add_dso_locals(planner->dso_locals, number, imports, bytes);
  if (planner->contents)
    key_job(planner, number, imports, bytes, added);
}

// A worker sees only the modules' folder, so the jobs read a file of basic block clusters from
// there.
static StringList with_copied_clusters(StringList command, const Modules *modules,
                                       StringList *copies) {
  command = copy_strings(command);
  EACH(flag, command) {
    Bytes clusters;
    if (!starts_with(*flag, CLANG_CLUSTER_FLAG) ||
        read_file(*flag + strlen(CLANG_CLUSTER_FLAG), &clusters))
      continue;
    const char *copy = format("%s/clusters%u", modules->folder, copies->count);
    write_whole_file(copy, clusters);
    PUSH(copies, copy);
    *flag = format(CLANG_CLUSTER_FLAG "%s", copy);
  }
  return command;
}

// llvm-lto2 prints LLVM's messages with none of the labels that Clang adds.
static bool has_no_messages(Buffer *messages) { return !messages->count; }

static Jobs make_thin_jobs(const LtoSession *session, const Modules *modules,
                           const CompilePlan *plan) {
  const LtoOptions *options = session->options;
  u32 count = modules->all.count;
  JobPlanner planner = {.modules = modules,
                        .plan = plan,
                        .contents = session->cache ? NEW_ARRAY(Key, count) : NULL,
                        .jobs = NEW_ARRAY(Job, count),
                        .dso_locals = find_dso_locals(modules),
                        .has_profile = first_match(plan->plugin_options, "sample-profile=*")};
  planner.is_local_only =
      planner.has_profile || first_match(plan->plugin_options, PASS_PLUGIN "=*");
  StringList command = with_copied_clusters(plan->job_command, modules, &planner.shared_inputs);
  EACH(module, modules->all)
    planner.tests_types |= module->input->module->tests_types;
  if (session->cache)
    parallel_for(count, hash_module, &planner);
  parallel_for(count, plan_job, &planner);

  Jobs jobs = {.shared = {command, .environment = STRINGS("CCC_OVERRIDE_OPTIONS",
                                                          "CLANG_NO_DEFAULT_CONFIG=1")},
               .job_limit = plan->job_limit,
               .reword = plan->lto2_command.count ? has_no_messages : reword_as_llvm_plugin};
  const char *own = plan->job_command.items[0],
             *remote = options->remote_compiler ? options->remote_compiler : own;
  if (options->remote_compiler_prepend_arg.count ||
      !is_same_file(identify_file(remote), identify_file(own)))
    jobs.remote_command = join_lists(STRINGS(remote), options->remote_compiler_prepend_arg);
  for (u32 i = 0; i < count; i++)
    if (modules->all.items[i].facts.has_thin)
      PUSH(&jobs.all, &planner.jobs[i]);
  return jobs;
}

// Returns NULL if the plan has a Clang command that compiles these modules as the plugin would.
static const char *why_clang_cannot_run_jobs(const CompilePlan *plan, const Modules *modules) {
  EACH(module, modules->all)
    if (!module->input->module->triple || !*module->input->module->triple)
      return format("%s has no target triple", module->input->name);
  return plan->why_no_jobs;
}

// Running the plugin, either for all the work or for the thin link alone.

// The progress of backends that the plugin runs itself. It creates a file for each, and fills the
// file when that backend ends.
typedef struct {
  Progress *progress;
  u32 expected, seen;
} PluginJobs;

static void count_finished_jobs(void *context) {
  PluginJobs *jobs = context;
  StringList paths = {0};
  list_matching_paths(&paths, scratch_folder(), "lto-llvm-*");
  u32 filled = 0;
  EACH(path, paths)
    filled += identify_file(*path).size > 0;
  for (; jobs->seen < min(filled, jobs->expected); jobs->seen++)
    count_job(jobs->progress, 1, false);
}

static u32 count_threads(const CompilePlan *plan, const Modules *modules) {
  u64 largest = 0;
  EACH(module, modules->all)
    largest = max(largest, module->input->bytes.size);
  if (plan->job_limit)
    return plan->job_limit;
  u64 wanted = min(min(available_processors(), modules->thin_count),
                   available_memory() / memory_for_job(largest));
  return wanted > 1 ? 1 + take_tokens(wanted - 1) : 1;
}

static ByteList leave_to_plugin(LtoSession *session, const Modules *modules,
                                const CompilePlan *plan) {
  PluginJobs jobs = {&session->progress, modules->thin_count, 0};
  for (u32 i = 0; i < jobs.expected; i++)
    expect_job(&session->progress, 1);
  keep_tokens(0);
  PluginRun run = {.options = join_lists(plan->plugin_options,
                                         STRINGS(format("jobs=%u", count_threads(plan, modules)))),
                   .exits_early = ends_in_plugin(session->options),
                   .update_progress = count_finished_jobs,
                   .context = &jobs};
  ByteList objects = run_plugin(session, &modules->request, &run);
  if (run.exits_early)
    exit_successfully(false);
  keep_tokens(0);
  for (; jobs.seen < jobs.expected; jobs.seen++)
    count_job(&session->progress, 1, false);
  return objects;
}

static ByteList leave_to_lto2(LtoSession *session, Modules *modules, const CompilePlan *plan) {
  write_modules(modules);
  keep_tokens(0);
  StringList threads = STRINGS(format("-thinlto-threads=%u", count_threads(plan, modules)));
  ByteList objects = run_lto2(session, modules, join_lists(plan->lto2_command, threads));
  keep_tokens(0);
  return objects;
}

void write_thinlto_indexes(LtoSession *session, LtoRequest request) {
  Backend backend = *request.backend;
  if (!scan_modules(&request, false).thin_count || merges_thin_modules(backend.options))
    return;
  backend.options = without_options(backend.options, PASS_SETTINGS " save-temps");
  PUSH(&backend.options, "thinlto-index-only");
  request.backend = &backend;
  StringList options = settle_llvm_options(&backend);
  plan_lto2(&request, &options); // This takes out what the plugin cannot obey.
  run_plugin(session, &request, &(PluginRun){options, .exits_early = true});
}

// The plugin also merges and compiles any full LTO modules in this run. Returns their objects.
static ByteList run_thin_link(LtoSession *session, const Modules *modules,
                              const CompilePlan *plan) {
  if (plan->lto2_command.count)
    return run_lto2(session, modules,
                    join_lists(plan->lto2_command, STRINGS("-thinlto-distributed-indexes")));
  const char *merged = format("%s/merged.o", modules->folder);
  StringList more =
      STRINGS("thinlto-index-only", "thinlto-emit-imports-files", format("obj-path=%s", merged));
  run_plugin(session, &modules->request,
             &(PluginRun){join_lists(plan->plugin_options, more), .exits_early = true});
  ByteList objects = {0};
  for (const char *path = merged; modules->has_full && file_exists(path);
       path = format("%s%u", merged, objects.count))
    PUSH(&objects, read_compiled(path));
  return objects;
}

// Returns the objects, or none if the jobs were abandoned, in which case `result` says why.
static ByteList compile_as_jobs(LtoSession *session, Modules *modules, const CompilePlan *plan,
                                CompileResult *result) {
  u32 first_remark = session->remarks.count;
  write_modules(modules);
  ByteList objects = run_thin_link(session, modules, plan);
  Jobs jobs = make_thin_jobs(session, modules, plan);
  run_jobs_for(result, session, &jobs);
  if (result->why_no_jobs) { // The plugin will repeat the messages and remarks.
    session->held.count = 0;
    session->remarks.count = first_remark;
    return (ByteList){0};
  }
  if (session->options->fatal_warnings && has_warning(bytes_in(session->held))) {
    release_messages(session);
    fatal("the plugin %s did not compile the IR of %s", modules->request.backend->plugin,
          describe_inputs(&modules->request));
  }
  EACH(job, jobs.all)
    PUSH(&objects, read_compiled((*job)->outputs.items[0]));
  return objects;
}

void compile_with_llvm(LtoSession *session, const LtoRequest *request, const CompilePlan *plan,
                       CompileResult *result) {
  bool wants_jobs = !plan->why_uncacheable && (session->cache || session->options->distributor);
  Modules modules = scan_modules(request, wants_jobs);
  EACH(module, modules.all)
    if (!result->why_uncacheable &&
        (module->facts.module_reads_files || module->facts.function_reads_files))
      result->why_uncacheable = READS_FILES;
  bool is_thin = modules.thin_count && !plan->why_uncacheable;
  // The outputs of separate -r links may be linked together later, and only the real hashes keep
  // their promoted names distinct.
  if (is_thin && request->output_kind != LDPO_REL)
    stabilise_module_hashes(&modules, session->llvm_batches);
  session->holds_messages = is_thin;

  Replacements from_placeholders = {0};
  if (is_thin && wants_jobs && !(result->why_no_jobs = why_clang_cannot_run_jobs(plan, &modules))) {
    from_placeholders = session->cache ? stabilise_checksums(&modules) : from_placeholders;
    result->objects = compile_as_jobs(session, &modules, plan, result);
  }
  if (!result->objects.count && plan->lto2_command.count) {
    result->objects = leave_to_lto2(session, &modules, plan);
  } else if (!result->objects.count) {
    if (!plan->why_uncacheable)
      rename_modules(&modules, NULL);
    result->objects = leave_to_plugin(session, &modules, plan);
  }
  release_messages(session);
  EACH(object, result->objects)
    *object = apply_replacements(&from_placeholders, *object);
}
