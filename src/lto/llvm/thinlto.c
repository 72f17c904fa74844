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
// `thinlto-index-only`. That leaves a summary index (index.h) beside each module, with which Clang
// can run the backend as a job:
//
//   clang -c -xir a.o -fthinlto-index=a.o.thinlto.bc -o a.o.native
//
// Each job has a cache key (job_keys.h). If nearly all of them miss, starting Clang for each would
// be a waste. The plugin then runs every backend after all, and its objects are cached as the
// jobs'.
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
#include "lto/llvm/arm.h"
#include "lto/llvm/dso_local.h"
#include "lto/llvm/job_keys.h"
#include "lto/llvm/lto2.h"
#include "lto/llvm/settings.h"
#include "lto/plugin/plan.h"
#include "lto/plugin/process.h"

typedef struct {
  LtoSession *session;
  const CompilePlan *plan;
  ThinLink link;
  const KeyParts *keys;     // Indexed by module, or NULL if there is no cache.
  Job *jobs;                // Indexed by module.
  StringList shared_inputs; // Files that every job reads.
  bool is_local_only;       // The jobs read files that a worker does not have.
  bool has_plugin_run;      // The plugin has compiled every module, into `plugin_objects`.
  ByteList plugin_objects;
} ThinJobs;

// The plugin compiles each module for its own triple. On x86 it never marks GOT loads as relaxable,
// so Clang must not either. For Arm, Clang's driver would add an FPU, a float ABI and other
// features of its own choosing, which no flag takes away. So the triple goes past the driver.
static StringList flags_for_triple(const IrModule *module) {
  const char *triple = module->triple;
  if (is_for_arm(module))
    return STRINGS("--target=unknown-unknown-elf", "-fintegrated-as", "-Xclang", "-triple",
                   "-Xclang", triple);
  StringList flags = STRINGS(format("--target=%s", triple));
  return matches_one_of(triple, "x86_64* amd64* i?86*")
             ? join_lists(flags, STRINGS("-Xassembler", "-mrelax-relocations=no"))
             : flags;
}

static void key_job(const ThinJobs *thin, u32 number) {
  Job *job = &thin->jobs[number];
  job->key_parts = thin->keys[number];
  job->key_parts.compiler = thin->plan->compiler;
  job->key_parts.options = thin->plan->job_options;
  KeyMaker names = start_key("aliases");
  EACH(path, job->inputs)
    mix_string(&names, base_name(*path));
  job->input_names = finish_key(&names);
}

static void plan_job(void *context, u32 number) {
  const ThinJobs *thin = context;
  const Module *all = thin->link.modules->all.items, *module = &all[number];
  if (!module->facts.has_thin)
    return;
  const char *path = module->input->disk_path;
  const char *index = index_path(path), *object = format("%s.native", path);
  Job *job = &thin->jobs[number];
  StringList files = STRINGS(path, format("-fthinlto-index=%s", index), "-o", object);
  *job = (Job){.name = module->input->name,
               .arguments = join_lists(flags_for_triple(module->input->module), files),
               .inputs = join_lists(STRINGS(path, index), thin->shared_inputs),
               .outputs = STRINGS(object),
               .weight = module->input->bytes.size,
               .is_local_only = thin->is_local_only};
  bool reads_files = module->facts.module_reads_files || module->facts.function_reads_files;
  EACH(import, thin->link.indexes[number].imports) {
    PUSH(&job->inputs, all[import->module].input->disk_path);
    reads_files |= all[import->module].facts.function_reads_files;
  }
  job->why_uncacheable = !thin->link.indexes[number].is_readable ? "its index cannot be read"
                         : reads_files                           ? READS_FILES
                                                                 : NULL;
  if (thin->keys)
    key_job(thin, number);
}

static void finish_index(void *context, const Job *job) {
  const ThinJobs *thin = context;
  u32 number = job - thin->jobs;
  add_dso_locals(thin->link.modules, number, &thin->link.indexes[number], thin->link.dso_locals);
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

// `thin` needs only its session and its plan.
static Jobs make_thin_jobs(ThinJobs *thin, const Modules *modules) {
  const CompilePlan *plan = thin->plan;
  const LtoOptions *options = thin->session->options;
  u32 count = modules->all.count;
  bool has_profile = first_match(plan->plugin_options, "sample-profile=*");
  const ModuleIndex *indexes = read_indexes(modules, has_profile);
  thin->link = (ThinLink){modules, indexes, find_dso_locals(modules, indexes)};
  thin->keys = thin->session->cache ? make_job_keys(thin->session->cache, thin->link) : NULL;
  thin->jobs = NEW_ARRAY(Job, count);
  thin->is_local_only = has_profile || first_match(plan->plugin_options, PASS_PLUGIN "=*");
  StringList command = with_copied_clusters(plan->job_command, modules, &thin->shared_inputs);
  parallel_for(count, plan_job, thin);

  Jobs jobs = {.shared = {command, .environment = STRINGS("CCC_OVERRIDE_OPTIONS",
                                                          "CLANG_NO_DEFAULT_CONFIG=1")},
               .job_limit = plan->job_limit,
               .reword = plan->lto2_command.count ? has_no_messages : reword_as_llvm_plugin,
               .keeps_objects_in_memory = true,
               .finish_inputs = finish_index,
               .context = thin};
  const char *own = plan->job_command.items[0],
             *remote = options->remote_compiler ? options->remote_compiler : own;
  if (options->remote_compiler_prepend_arg.count ||
      !is_same_file(identify_file(remote), identify_file(own)))
    jobs.remote_command = join_lists(STRINGS(remote), options->remote_compiler_prepend_arg);
  for (u32 i = 0; i < count; i++)
    if (modules->all.items[i].facts.has_thin)
      PUSH(&jobs.all, &thin->jobs[i]);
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
  StringList more = STRINGS("thinlto-index-only", format("obj-path=%s", merged));
  run_plugin(session, &modules->request,
             &(PluginRun){join_lists(plan->plugin_options, more), .exits_early = true});
  ByteList objects = {0};
  for (const char *path = merged; modules->has_full && file_exists(path);
       path = format("%s%u", merged, objects.count))
    PUSH(&objects, read_compiled(path));
  return objects;
}

// Nothing says which module one of the plugin's messages is about, so after any message its objects
// cannot be cached as jobs. A record remembers whether an output's latest link had messages.

static Key key_of_message_record(const LtoSession *session) {
  return make_key("had messages", bytes_of(session->options->output));
}

static bool had_messages(const LtoSession *session) {
  Bytes record;
  return load_record(session->cache, key_of_message_record(session), &record) && record.size;
}

static void record_messages(LtoSession *session) {
  bool has_messages = session->held.count;
  if (has_messages != had_messages(session))
    store_record(session->cache, key_of_message_record(session), bytes_of(has_messages ? "1" : ""));
}

// Whether the plugin would give just the jobs' objects, and nothing else that a job's entry needs.
// A vendor's plugin may differ from its Clang in ways that weld does not know.
static bool can_plugin_do_jobs(const LtoSession *session, const Modules *modules,
                               const CompilePlan *plan) {
  const LtoOptions *options = session->options;
  EACH(module, modules->all)
    if (module->input->module->tests_types || module->input->module->vendor)
      return false;
  return session->cache && !options->distributor && !options->remote_compiler_arg.count &&
         modules->request.backend->clang && !modules->has_full && !plan->has_remarks &&
         !plan->lto2_command.count && !session->held.count && !had_messages(session);
}

// The plugin gives its objects in the order of the modules.
static ByteList compile_together(void *context) {
  ThinJobs *thin = context;
  thin->plugin_objects = leave_to_plugin(thin->session, thin->link.modules, thin->plan);
  thin->has_plugin_run = true;
  return thin->session->held.count ? (ByteList){0} : thin->plugin_objects;
}

// Returns the objects, or none if the jobs were abandoned, in which case `result` says why.
static ByteList compile_as_jobs(LtoSession *session, Modules *modules, const CompilePlan *plan,
                                CompileResult *result) {
  u32 first_remark = session->remarks.count;
  write_modules(modules);
  ByteList objects = run_thin_link(session, modules, plan);
  ThinJobs thin = {.session = session, .plan = plan};
  Jobs jobs = make_thin_jobs(&thin, modules);
  jobs.compile_together = can_plugin_do_jobs(session, modules, plan) ? compile_together : NULL;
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
  if (session->cache)
    record_messages(session);
  if (thin.has_plugin_run)
    return thin.plugin_objects;
  EACH(job, jobs.all)
    PUSH(&objects, (*job)->object.size ? (*job)->object : read_compiled((*job)->outputs.items[0]));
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
