// Serves an LTO request from the cache, or else hands it to gcc/ or llvm/.
//
// This is the first level of the cache: when nothing has changed, no compiler starts at all. The
// parts of a request's entry are the compiler's messages, its remarks, and then the objects.
#include "lto/plugin/request.h"

#include "base/parallel.h"
#include "base/timing.h"
#include "lto/plugin/plan.h"

const char *describe_inputs(const LtoRequest *request) {
  const char *first = request->inputs.items[0].name;
  u32 more = request->inputs.count - 1;
  return more ? format("%s and %u more", first, more) : first;
}

typedef struct {
  const LtoRequest *request;
  Key *keys;
} InputHashes;

static void hash_input(void *context, u32 number) {
  const InputHashes *hashes = context;
  hashes->keys[number] = make_key("input", hashes->request->inputs.items[number].bytes);
}

static KeyParts make_key_parts(const LtoRequest *request, const CompilePlan *plan) {
  u32 count = request->inputs.count;
  InputHashes hashes = {request, NEW_ARRAY(Key, count)};
  parallel_for(count, hash_input, &hashes);
  KeyMaker resolutions = start_key("verdicts"); // The string is fixed by the cache's format.
  mix_number(&resolutions, request->output_kind);
  mix_number(&resolutions, request->goal);
  EACH(input, request->inputs)
    mix_bytes(&resolutions, input->resolutions);
  return (KeyParts){.compiler = plan->compiler,
                    .options = plan->options,
                    .code =
                        make_key("inputs", (Bytes){(const u8 *)hashes.keys, count * sizeof(Key)}),
                    .dependencies = finish_key(&resolutions)};
}

static bool load_result(LtoSession *session, Key key, ByteList *objects) {
  ByteList parts;
  if (!load_entry(session->cache, key, &parts) || parts.count < 2)
    return false;
  report_messages(session, parts.items[0]);
  if (parts.items[1].size)
    append(&session->remarks, parts.items[1].data, parts.items[1].size);
  *objects = (ByteList){parts.items + 2, parts.count - 2, parts.count - 2};
  return true;
}

static void store_result(LtoSession *session, Key key, u32 first_remark, ByteList objects) {
  ByteList parts = {0};
  PUSH(&parts, bytes_in(session->messages));
  PUSH(&parts,
       (Bytes){first_remark ? session->remarks.items + first_remark : session->remarks.items,
               session->remarks.count - first_remark});
  EACH(object, objects)
    PUSH(&parts, *object);
  store_entry(session->cache, key, parts);
}

static const char *describe_miss(const char *cause, const CompileResult *compiled) {
  if (!compiled->why_no_jobs || compiled->why_uncacheable)
    return cause;
  return format("%s%sthe plugin compiled every module, as %s", cause ? cause : "",
                cause ? "; " : "", compiled->why_no_jobs);
}

LtoReply compile_request(LtoSession *session, const LtoRequest *request) {
  bool is_gcc = request->backend->compiler == COMPILER_GCC;
  WorkItem work = {
      format("%s: %s", compiler_name(request->backend->compiler), describe_inputs(request)),
      .start = timing_start(), .is_whole = true};
  CompilePlan plan = (is_gcc ? plan_gcc : plan_llvm)(session, request);
  // A remote job's messages may differ from a local one's, or be lost, so the distributor is part
  // of the key.
  if (session->options->distributor) {
    plan.options = make_key(session->options->distributor, BYTES_OF(plan.options));
    plan.job_options = make_key(session->options->distributor, BYTES_OF(plan.job_options));
  }
  CompileResult compiled = {.why_uncacheable = plan.why_uncacheable ? plan.why_uncacheable
                                                                    : plan.why_whole_uncacheable};
  bool is_cacheable = session->cache && !compiled.why_uncacheable;
  KeyParts key_parts = is_cacheable ? make_key_parts(request, &plan) : (KeyParts){0};
  session->messages.count = 0;

  bool is_hit = is_cacheable && load_result(session, result_key(key_parts), &compiled.objects);
  if (!is_hit && request->only_from_cache)
    return (LtoReply){.has_missed = true};
  if (is_cacheable) {
    const char *name = format("%s\n%s\n%d", session->options->output, work.name, request->goal);
    work.miss_cause = explain_miss(session->cache, name, key_parts);
  }
  if (is_hit) {
    work.outcome = FOUND_IN_CACHE;
    work.miss_cause = NULL;
    session->counts.link_hits++;
  } else {
    u32 first_remark = session->remarks.count;
    session->sifts_remarks = !is_gcc && plan.has_remarks;
    (is_gcc ? compile_with_gcc : compile_with_llvm)(session, request, &plan, &compiled);
    session->sifts_remarks = false;
    if (session->cache && !compiled.why_uncacheable && !compiled.is_unverified)
      store_result(session, result_key(key_parts), first_remark, compiled.objects);
    work.miss_cause =
        session->cache && compiled.why_uncacheable ? compiled.why_uncacheable : work.miss_cause;
    if (request->goal != MAKE_AS_WITHOUT_LTO) // One file would be only one job.
      work.miss_cause = describe_miss(work.miss_cause, &compiled);
    session->counts.link_misses++;
  }
  work.end = timing_start();
  PUSH(&session->log, work);
  return (LtoReply){compiled.objects,
                    .why_uncached = compiled.is_unverified
                                        ? "the distributor's results are not cached"
                                        : compiled.why_uncacheable};
}
