// The dso_local symbols: first finding them, and then adding their summaries to an index. A job
// imports whatever its index says that another module defines, so the added summaries claim that
// the job's own module does.
#include "lto/llvm/dso_local.h"

#include "base/diagnostics.h"
#include "base/file.h"
#include "base/parallel.h"
#include "lto/llvm/bitstream.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { IS_LIVE = 1 << 5, IS_DSO_LOCAL = 1 << 6 }; // Bits of a summary's flags.

typedef struct {
  const Modules *modules;
  Map locality;  // From a GUID to one of the values below.
  GuidSet *sets; // Indexed by module.
} DsoLocals;

enum { UNKNOWN, PREEMPTIBLE, DSO_LOCAL };

static Text as_text(const u64 *guid) { return (Text){(const char *)guid, sizeof *guid}; }

// A symbol is dso_local only if all its copies are.
static void note_locality(DsoLocals *locals, const u64 *guid, bool is_dso_local) {
  u32 *known = map_slot(&locals->locality, as_text(guid));
  *known = is_dso_local && *known != PREEMPTIBLE ? DSO_LOCAL : PREEMPTIBLE;
}

// No index has the summaries of a full LTO module. They say only what the compiler knew, so weld
// works them out from the module's symbols. In a file with a module of each kind, the full LTO
// module holds the virtual tables.
static void note_full_module(DsoLocals *locals, const Module *module) {
  EACH(symbol, module->input->module->symbols) {
    bool is_vtable = symbol->name.size > 3 && memcmp(symbol->name.data, "_ZT", 3) == 0;
    if (symbol->kind == IR_UNDEFINED || (module->facts.has_thin && !is_vtable))
      continue;
    u64 *guid = NEW(u64);
    *guid = guid_of(text_of(""), symbol->name);
    if (!module->facts.has_thin || !map_get(&locals->locality, as_text(guid)))
      note_locality(locals, guid,
                    !module->facts.is_for_library || symbol->visibility != IR_DEFAULT);
  }
}

static void list_symbols(void *context, u32 number) {
  DsoLocals *locals = context;
  Guids guids = {0};
  EACH(symbol, locals->modules->all.items[number].input->module->symbols) {
    u64 guid = guid_of(text_of(""), symbol->name);
    if (map_get(&locals->locality, as_text(&guid)) == DSO_LOCAL)
      PUSH(&guids, guid);
  }
  locals->sets[number] = make_guid_set(guids);
}

const GuidSet *find_dso_locals(const Modules *modules, const ModuleIndex *indexes) {
  u32 count = modules->all.count;
  DsoLocals locals = {modules, .sets = NEW_ARRAY(GuidSet, count)};
  for (u32 i = 0; i < count; i++)
    EACH(summary, indexes[i].summaries)
      note_locality(&locals, &summary->fields[SUMMARY_GUID],
                    summary->fields[SUMMARY_FLAGS] & IS_DSO_LOCAL);
  EACH(module, modules->all)
    if (module->facts.has_full_summary)
      note_full_module(&locals, module);
  parallel_for(count, list_symbols, &locals);
  return locals.sets;
}

static void add_unseen(Guids *missing, Map *seen, GuidSet guids) {
  EACH(guid, guids)
    if (map_add(seen, as_text(guid)))
      PUSH(missing, *guid);
}

// Lists the dso_local symbols that a job may use and that its index lacks. Imported code may use
// any symbol of the module that it comes from.
static Guids list_missing(u32 module, const ModuleIndex *index, const GuidSet *dso_locals) {
  Map seen = {0};
  EACH(summary, index->summaries)
    map_add(&seen, as_text(&summary->fields[SUMMARY_GUID]));
  Guids missing = {0};
  add_unseen(&missing, &seen, dso_locals[module]);
  EACH(import, index->imports)
    add_unseen(&missing, &seen, dso_locals[import->module]);
  return missing;
}

// Every added summary is a variable's, which is the shortest kind and works for a function too.
static Buffer write_summaries(const ModuleIndex *index, Guids guids) {
  BitWriter writer = {.width = MIN_ABBREV_WIDTH};
  write_record(&writer, FS_VERSION, &index->version, 1);
  for (u32 i = 0; i < guids.count; i++) {
    u64 value = index->value_count + i, guid = guids.items[i];
    if (index->splits_guids)
      write_record(&writer, FS_VALUE_GUID, (u64[]){value, guid >> 32, (u32)guid}, 3);
    else
      write_record(&writer, FS_VALUE_GUID, (u64[]){value, guid}, 2);
    write_record(&writer, FS_COMBINED_GLOBALVAR_INIT_REFS,
                 (u64[]){value, index->own_id, IS_LIVE | IS_DSO_LOCAL, 0}, 4);
  }
  return finish_block(&writer);
}

// Several threads do this at once, and the old file is still mapped.
static void replace_file(const char *path, Bytes contents) {
  unlink(path);
  int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  int error = fd < 0 ? errno : write_descriptor(fd, contents);
  if (error)
    fatal("cannot write %s: %s", path, strerror(error));
  close(fd);
}

void add_dso_locals(const Modules *modules, u32 module, const ModuleIndex *index,
                    const GuidSet *dso_locals) {
  const Module *own = &modules->all.items[module];
  // LLVM clears dso_local from every declaration in -fPIC code, unless the output is not PIC.
  if (!index->value_count ||
      (own->facts.is_for_library && modules->request.output_kind != LDPO_EXEC))
    return;
  Guids missing = list_missing(module, index, dso_locals);
  if (missing.count)
    replace_file(index_path(own->input->disk_path),
                 add_block(index->file, GLOBALVAL_SUMMARY_BLOCK_ID,
                           bytes_in(write_summaries(index, missing))));
}
