// Compiling a batch of IR: the request to the plugin, and reading its objects back as inputs.
#include "base/diagnostics.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/parallel.h"
#include "base/reproduce.h"
#include "lto/driver/state.h"
#include "lto/init_array.h"
#include "lto/llvm/constructors.h"
#include "lto/llvm/scan.h"
#include "lto/llvm_options.h"
#include "lto/plugin/request.h"

// What all requests have in common

static bool is_undefined(const ld_plugin_symbol *symbol) {
  return symbol->def == LDPK_UNDEF || symbol->def == LDPK_WEAKUNDEF;
}

static IrInput describe_input(const InputFile *file) {
  Bytes bytes = file->ir->bytes;
  return (IrInput){.name = file_name(file),
                   .disk_path = locate_input(file->origin.disk_path),
                   .offset = file->origin.offset + (bytes.data - file->origin.bytes.data),
                   .bytes = bytes,
                   .module = file->ir};
}

static void keep_constructors(void *inputs, u32 number) {
  IrInput *input = (IrInput *)inputs + number;
  input->bytes = forbid_constructor_evaluation(input->bytes);
}

static void prepare_inputs(LtoRequest *request) {
  if (request->backend->compiler == COMPILER_LLVM && !ends_in_plugin(request->options))
    parallel_for(request->inputs.count, keep_constructors, request->inputs.items);
}

static InputFile *parse_compiled(const LtoHost *host, Origin origin, Bytes bytes) {
  origin.bytes = bytes;
  InputFile *file = host->parse_compiled(host->format, origin);
  if (file->problem || file->kind != FILE_OBJECT)
    report_error(0, "the plugin did not make an object of %s: %s", origin.path,
                 file->problem ? file->problem : "it is of another kind");
  return file;
}

// One file by itself

static ld_plugin_symbol_resolution resolve_alone(const void *optional, u32 input,
                                                 const ld_plugin_symbol *symbol) {
  if (is_undefined(symbol))
    return LDPR_UNDEF;
  u32 chosen = optional ? map_get(optional, text_of(symbol->name)) : 0;
  return chosen ? chosen : LDPR_PREVAILING_DEF;
}

// The part of resolve_alone's answers that the file does not determine.
static Bytes mark_optional_symbols(const IrModule *module, const Map *optional) {
  Buffer marks = {0};
  EACH(symbol, module->symbols)
    if (optional && optional->count)
      PUSH(&marks, map_get(optional, symbol->name));
  return bytes_in(marks);
}

const InputFile *adopt_object(LtoState *lto, InputFile *object) {
  object->is_from_ir = true;
  read_file_symbols(lto->lazy, object);
  return object;
}

LtoRequest request_alone(const LtoState *lto, const Backend *backend, FileId id,
                         AloneOptions options) {
  const InputFile *file = file_at(lto, id);
  LtoRequest request = {.backend = backend,
                        .options = lto->host->options,
                        .output_kind = LDPO_REL,
                        .goal = MAKE_AS_WITHOUT_LTO,
                        .resolve = resolve_alone,
                        .context = options.optional,
                        .may_keep_dead_code = true,
                        .is_quiet = options.is_quiet};
  PUSH(&request.inputs, describe_input(file));
  request.inputs.items[0].resolutions = mark_optional_symbols(file->ir, options.optional);
  prepare_inputs(&request);
  return request;
}

InputFiles compile_alone(LtoState *lto, const Backend *backend, FileId id, AloneOptions options) {
  const InputFile *file = file_at(lto, id);
  LtoRequest request = request_alone(lto, backend, id, options);
  ByteList compiled = compile_request(lto->session, &request).objects;
  InputFiles objects = {0};
  EACH(bytes, compiled) {
    InputFile *object = parse_compiled(lto->host, file->origin, *bytes);
    if (backend->compiler == COMPILER_LLVM && !object->problem && fills_arrays_by_hand(file->ir))
      object = parse_compiled(lto->host, file->origin, lto->host->put_variables_first(object));
    PUSH(&objects, adopt_object(lto, object));
  }
  return objects;
}

InputFiles objects_for(LtoState *lto, const Backend *backend, FileId id, AloneOptions options) {
  const InputFile *file = file_at(lto, id);
  if (!file->ir->is_fat)
    return compile_alone(lto, backend, id, options);
  InputFiles objects = {0};
  PUSH(&objects, adopt_object(lto, lto->host->parse_machine_code(lto->host->format, file->origin)));
  return objects;
}

// The objects of a batch
//
// A plugin does not say what it made each object from. That matters for the link order, for linker
// scripts and for messages, so it is worked out from the objects' symbols.

// The objects are not shared yet, so their origins may still be changed.
typedef struct {
  LtoState *lto;
  Compiler compiler;
  ByteList bytes;
  InputFile **files;
} NewObjects;

static void read_object(void *context, u32 number) {
  const NewObjects *new = context;
  Origin origin = {.path = batch_object_name(new->compiler, number)};
  new->files[number] = parse_compiled(new->lto->host, origin, new->bytes.items[number]);
  read_file_symbols(new->lto->lazy, new->files[number]);
}

static void name_after(InputFile *object, const InputFile *ir_file) {
  object->origin.path = ir_file->origin.path;
  object->origin.member = ir_file->origin.member;
}

// GCC copies each file's early debug information into an object of its own. That object defines
// the symbol by which the code refers to it.
static void name_debug_objects(NewObjects *new, IdList file_ids) {
  Map owners = {0};
  EACH(id, file_ids)
    EACH(symbol, file_at(new->lto, *id)->ir->debug_symbols)
      *map_slot(&owners, text_of(*symbol)) = *id;
  for (u32 n = 0; owners.count && n < new->bytes.count; n++) {
    InputFile *object = new->files[n];
    FileId owner = 0;
    for (u32 i = 0; !owner && i < object->global_count; i++)
      if (!is_object_reference(rank_of(object, i)))
        owner = map_get(&owners, interned_text(new->lto->lazy->interner, object->names[i]));
    if (owner)
      name_after(object, file_at(new->lto, owner));
  }
}

// ThinLTO makes one object from each module, in order, and each takes its module's place and name.
// An object that is made of many files takes the place of the first of those.
static void place_objects(NewObjects *new, Batch *batch) {
  u32 next = 0, first_merged = 0;
  for (u32 n = 0; n < batch->objects.count; n++) {
    InputFile *object = new->files[n];
    for (u32 i = next; i < batch->file_ids.count && !object->is_from_ir; i++) {
      const InputFile *file = file_at(new->lto, batch->file_ids.items[i]);
      if (!file->ir->source)
        break;
      if (!equal(base_name(file->ir->source), new->lto->host->source_name(object)) ||
          !scan_bitcode(file->ir->bytes, true).has_thin)
        continue;
      object->is_from_ir = true;
      name_after(object, file);
      batch->objects.items[n].ir_number = i;
      first_merged += first_merged == i && i + 1 < batch->file_ids.count;
      next = i + 1;
    }
  }
  EACH(object, batch->objects)
    if (!object->file->is_from_ir)
      object->ir_number = first_merged;
}

static void add_objects(Batch *batch, LtoState *lto, Compiler compiler, ByteList bytes) {
  NewObjects new = {lto, compiler, bytes, NEW_ARRAY(InputFile *, bytes.count)};
  parallel_for(bytes.count, read_object, &new);
  stop_on_errors();
  for (u32 n = 0; n < bytes.count; n++)
    PUSH(&batch->objects, (BatchObject){.file = new.files[n]});
  name_debug_objects(&new, batch->file_ids);
  place_objects(&new, batch);
}

// The request for a batch

// The plugin numbers its inputs by their positions in the batch.
typedef struct {
  BatchView view;
  IdList file_ids;
} BatchRequest;

static ld_plugin_symbol_resolution resolve_in_batch(const void *context, u32 input,
                                                    const ld_plugin_symbol *symbol) {
  const BatchRequest *batch = context;
  return resolution_of(&batch->view, batch->file_ids.items[input], symbol->name,
                       is_undefined(symbol));
}

// Whether a relocatable output can be IR again. An object that had both IR and machine code would
// lose the code when it is linked. Nor can IR record which archive members its code will need.
static bool can_stay_ir(const LtoState *lto, IdList file_ids) {
  EACH(source, lto->lazy->inputs->sources)
    if (source->ever_lazy)
      return false;
  // GCC would garble the table of device code.
  EACH(id, file_ids)
    if (file_at(lto, *id)->ir->has_offload_ir)
      return false;
  return file_ids.count + 1 == lto->resolution->file_count && lto->host->may_output_ir;
}

// A distributed ThinLTO build expects an index for each file that it named, whether used or not.
static void add_unused_inputs(LtoRequest *request, const LtoState *lto) {
  const LazyIndex *lazy = lto->lazy;
  bool *is_used = NEW_ARRAY(bool, lazy->file_count);
  EACH_FILE(linked, lto->resolution)
    is_used[linked->lazy_file] = true;
  for (u32 i = 0; i < lazy->file_count; i++) {
    const InputFile *file = lazy->files[i].file;
    if (is_used[i] || !file || !file->ir || file->ir->compiler != COMPILER_LLVM ||
        file->origin.member)
      continue;
    IrInput input = describe_input(file);
    input.is_unused = true;
    PUSH(&request->inputs, input);
  }
}

// --thinlto-emit-index-files asks for the indexes as well as the link. They come from a thin link
// of their own, since they must describe the user's files, which weld changes before it compiles
// them.
static void emit_index_files(const LtoState *lto, LtoRequest request) {
  request.inputs.items = ENLARGE(request.inputs.items, request.inputs.count, request.inputs.count);
  request.inputs.capacity = request.inputs.count;
  add_unused_inputs(&request, lto);
  write_thinlto_indexes(lto->session, request);
}

static BatchInput record_resolutions(const BatchView *view, FileId id) {
  const LinkedFile *linked = &view->lto->resolution->files[id];
  BatchInput input = {linked->lazy_file, NEW_ARRAY(u8, linked->file->global_count)};
  for (u32 i = 0; i < linked->file->global_count; i++)
    input.resolutions[i] = resolution_at(view, id, i);
  return input;
}

Batch compile_batch(LtoState *lto, const Backend *backend, IdList file_ids, bool only_from_cache) {
  const LtoHost *host = lto->host;
  BatchRequest context = {view_from_batch(lto, file_ids), file_ids};
  bool needs_code = host->output_type == LDPO_REL && !can_stay_ir(lto, file_ids);
  LtoRequest request = {.backend = validate_vtables(lto, backend, file_ids),
                        .options = host->options,
                        .output_kind = host->output_type,
                        .goal = needs_code ? MAKE_MACHINE_CODE : MAKE_FOR_OUTPUT,
                        .resolve = resolve_in_batch,
                        .context = &context,
                        .may_keep_dead_code = lto->working_set,
                        .only_from_cache = only_from_cache};
  Batch batch = {file_ids, .inputs = NEW_ARRAY(BatchInput, file_ids.count)};
  for (u32 n = 0; n < file_ids.count; n++) {
    const InputFile *file = file_at(lto, file_ids.items[n]);
    batch.inputs[n] = record_resolutions(&context.view, file_ids.items[n]);
    IrInput input = describe_input(file);
    input.resolutions = (Bytes){batch.inputs[n].resolutions, file->global_count};
    PUSH(&request.inputs, input);
  }
  if (backend->compiler == COMPILER_LLVM && ends_in_plugin(host->options))
    add_unused_inputs(&request, lto);
  else if (first_match(backend->options, EMIT_INDEX_FILES))
    emit_index_files(lto, request);
  prepare_inputs(&request);
  LtoReply reply = compile_request(lto->session, &request);
  lto->has_missed = reply.has_missed;
  batch.why_uncached = reply.why_uncached;
  add_objects(&batch, lto, backend->compiler, reply.objects);
  return batch;
}

// Returns false unless the batch's files are all still in the link as IR, and in the same order.
static bool find_batch_files(Batch *batch, const LtoState *lto) {
  const Resolution *resolution = lto->resolution;
  FileId *ids = NEW_ARRAY(FileId, lto->lazy->file_count);
  for (FileId id = 0; id < resolution->file_count; id++)
    if (resolution->files[id].file->ir)
      ids[resolution->files[id].lazy_file] = id;
  for (u32 n = 0; n < batch->file_ids.count; n++) {
    batch->file_ids.items[n] = ids[batch->inputs[n].lazy_file];
    if (batch->file_ids.items[n] <= (n ? batch->file_ids.items[n - 1] : 0))
      return false;
  }
  return true;
}

bool revalidate_batch(Batch *batch, const LtoState *lto) {
  if (!find_batch_files(batch, lto))
    return false;
  BatchView view = view_from_batch(lto, batch->file_ids);
  for (u32 n = 0; n < batch->file_ids.count; n++) {
    FileId id = batch->file_ids.items[n];
    for (u32 i = 0; i < file_at(lto, id)->global_count; i++)
      if (!resolution_covers(batch->inputs[n].resolutions[i], resolution_at(&view, id, i)))
        return false;
  }
  return true;
}
