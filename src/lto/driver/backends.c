// Chooses the compiler for a batch: its vendor and its version. The choice is made to suit one of
// the files, preferably one that has only IR. A *fat* object has machine code as well. It joins the
// batch if the chosen compiler can read its IR, and otherwise its machine code is used.
#include "base/diagnostics.h"
#include "base/parallel.h"
#include "lto/driver/state.h"
#include "lto/llvm/arm.h"
#include "lto/llvm/scan.h"
#include "lto/llvm/vendor.h"
#include "lto/llvm_options.h"

bool can_read(const Backend *backend, const IrModule *module) {
  if (module->vendor && !backend->is_chosen && !is_same_vendor(module->vendor, backend->vendor))
    return false;
  if (!backend->plugin || !backend->version)
    return backend->plugin;
  return module->compiler == COMPILER_GCC ? backend->version == module->version
                                          : backend->version >= module->version;
}

// Whether the compiler should be chosen for `file` rather than for `best`. A vendor's LLVM, such as
// Intel's, reads upstream's IR too, so a vendor's file is preferred.
static bool has_more_say(const InputFile *file, const InputFile *best) {
  if (!best || best->ir->is_fat != file->ir->is_fat)
    return !best || best->ir->is_fat;
  if (!is_same_vendor(file->ir->vendor, best->ir->vendor))
    return !best->ir->vendor;
  return file->ir->compiler == COMPILER_LLVM && file->ir->version > best->ir->version;
}

static void check_gcc_versions(const InputFile *first, const InputFile *file) {
  if (file->ir->compiler != COMPILER_GCC || file->ir->is_fat || first->ir->is_fat ||
      file->ir->version == first->ir->version)
    return;
  fatal("%s holds IR from %s, and %s holds IR from %s\n"
        "  IR from two major versions of GCC cannot be linked together; recompile one of them with "
        "the other's compiler, or without -flto",
        file_name(first), first->ir->producer, file_name(file), file->ir->producer);
}

static _Noreturn void report_no_compiler(const InputFile *file, const Backend *backend) {
  const IrModule *module = file->ir;
  if (module->vendor && !backend->plugin)
    fatal("%s holds IR from %s, and no plugin from %s was found that can read it\n"
          "  link with that compiler, put it on the PATH, or name its plugin with "
          "--lto-llvm-plugin; or recompile the file without LTO",
          file_name(file), module->producer, module->vendor);
  bool is_gcc = module->compiler == COMPILER_GCC;
  const char *option = is_gcc ? "--lto-gcc" : "--lto-llvm-plugin";
  const char *problem = backend->plugin ? format("%s names %s %u, which cannot read it", option,
                                                 compiler_name(module->compiler), backend->version)
                                        : "no compiler was found that can read it";
  fatal("%s holds IR from %s, and %s\n"
        "  install %s %u%s and put it on the PATH or name it with %s, or recompile the file",
        file_name(file), module->producer, problem, is_gcc ? "GCC" : "the LLVMgold.so of LLVM",
        module->version, is_gcc ? "" : " or later", option);
}

static Backend find_backend(const LtoState *lto, const IrModule *module) {
  const LtoOptions *options = lto->host->options;
  if (module->compiler == COMPILER_LLVM)
    return find_llvm(options, module->vendor, module->version);
  // For a fat object, prefer the GCC that runs the link, even if another version compiled the
  // object.
  u32 named = module->is_fat ? named_gcc_version(options) : 0;
  return find_gcc(options, (WantedGcc){named ? named : module->version, module->release,
                                       lto->host->gcc_machines, lto->host->gcc_flag});
}

// The files that are left out make a batch of their own. Each LLVM then optimises its own files, as
// GCC and LLVM do when they meet.
static IdList leave_out_unreadable(const LtoState *lto, const Backend *backend,
                                   const InputFile *decider, IdList file_ids) {
  IdList readable = {0};
  const InputFile *other = NULL;
  bool tests_types = false;
  EACH(id, file_ids) {
    const InputFile *file = file_at(lto, *id);
    tests_types |= file->ir->tests_types;
    if (file->ir->is_fat || can_read(backend, file->ir))
      PUSH(&readable, *id);
    else if (!other)
      other = file;
  }
  if (other && (tests_types || ends_in_plugin(lto->host->options)))
    fatal("%s holds IR from %s, and %s holds IR from %s\n"
          "  %s needs one LLVM that reads both, and none was found; recompile one of them with the "
          "other's compiler",
          file_name(decider), decider->ir->producer, file_name(other), other->ir->producer,
          tests_types ? "-fsanitize=cfi or -fwhole-program-vtables" : NO_OBJECT_OPTIONS);
  return readable;
}

typedef struct {
  const IrModule *module;
  ArmVariant variant;
} ArmModule;

static void read_variant(void *modules, u32 position) {
  ArmModule *arm = (ArmModule *)modules + position;
  arm->variant = read_arm_variant(arm->module);
}

// Files for another variant of Arm wait for a batch of their own, and then meet the rest as machine
// code does. That is impossible if LLVM must see all the files together.
static IdList leave_out_other_variants(const LtoState *lto, const Backend *backend,
                                       IdList file_ids) {
  ArmModule *modules = NEW_ARRAY(ArmModule, file_ids.count);
  for (u32 n = 0; n < file_ids.count; n++) {
    const IrModule *module = modules[n].module = file_at(lto, file_ids.items[n])->ir;
    if (!is_for_arm(module) || module->tests_types || ends_in_plugin(lto->host->options))
      return file_ids;
  }
  parallel_for(file_ids.count, read_variant, modules);
  IdList alike = {0};
  ArmVariant common = {0};
  bool merges_all = merges_thin_modules(backend->options);
  for (u32 n = 0; n < file_ids.count; n++)
    if (join_arm_variant(&common, modules[n].variant,
                         merges_all || scan_bitcode(modules[n].module->bytes, true).has_full))
      PUSH(&alike, file_ids.items[n]);
  return alike;
}

const Backend *choose_backend(Backends *backends, const LtoState *lto, IdList *file_ids) {
  Compiler compiler = file_at(lto, file_ids->items[0])->ir->compiler;
  const InputFile *decider = backends->chosen_for[compiler];
  // A vendor's file from an earlier batch must not choose the compiler for this one.
  if (decider && decider->ir->vendor)
    decider = NULL;
  EACH(id, *file_ids) {
    if (has_more_say(file_at(lto, *id), decider))
      decider = file_at(lto, *id);
    check_gcc_versions(decider, file_at(lto, *id));
  }
  Backend *backend = &backends->found[compiler];
  if (decider != backends->chosen_for[compiler])
    *backend = find_backend(lto, decider->ir);
  backends->chosen_for[compiler] = decider;
  if (!decider->ir->is_fat && !can_read(backend, decider->ir))
    report_no_compiler(decider, backend);
  *file_ids = leave_out_unreadable(lto, backend, decider, *file_ids);
  *file_ids = leave_out_other_variants(lto, backend, *file_ids);
  return backend;
}
