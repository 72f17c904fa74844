// The rule has the form that compilers write under -MP, which make and ninja both read.
#include "report/dependencies.h"

#include "base/diagnostics.h"
#include "base/file.h"
#include "base/map.h"
#include "base/output_file.h"

#include "report/map.h"

typedef struct {
  StringList paths;
  Map seen;
} Files;

static void add(Files *files, const char *path) {
  if (path && !(*map_slot(&files->seen, text_of(path)))++)
    PUSH(&files->paths, path);
}

static void add_all(Files *files, StringList paths) {
  EACH(path, paths)
    add(files, *path);
}

static StringList list_lists(const Options *options) {
  return STRINGS(options->retained_symbols, options->symbol_order, options->call_order);
}

StringList list_files_read(const Inputs *inputs, const Resolution *resolution,
                           const ExportPolicy *policy) {
  Files files = {0};
  EACH(source, inputs->sources)
    add(&files, source->path);
  for (UnitId id = 0; id < resolution->unit_count; id++)
    add(&files, resolution->units[id].file->origin.holder);
  add_all(&files, inputs->scripts);
  add_all(&files, inputs->script.included);
  add_all(&files, policy->files);
  add_all(&files, list_lists(policy->options));
  return files.paths;
}

// Backslashes are ordinary, except before a character that one would escape.
static const char *escape(const char *path, bool is_target) {
  Buffer text = {0};
  u32 backslashes = 0;
  for (const char *at = path; *at; at++) {
    bool is_special = strchr(" \t#:;|", *at) || (is_target && strchr("%=", *at));
    for (u32 i = 0; is_special && i <= backslashes; i++)
      PUSH(&text, '\\');
    if (*at == '$')
      PUSH(&text, '$');
    PUSH(&text, *at);
    backslashes = *at == '\\' ? backslashes + 1 : 0;
  }
  if (backslashes || strchr(path, '\n'))
    fatal("--dependency-file: a makefile cannot name the file '%s'", path);
  return copy_text((Text){(const char *)text.items, text.count});
}

void write_dependency_file(const char *path, const char *output, StringList files) {
  Buffer text = {0};
  append_format(&text, "%s:", escape(output, true));
  // make would take a first prerequisite with an = for a variable, and ninja knows no escape for
  // it.
  if (files.count && strchr(files.items[0], '='))
    append_format(&text, " /dev/null");
  EACH(file, files)
    append_format(&text, " \\\n  %s", escape(*file, false));
  append_format(&text, "\n");
  // These keep make from failing when one of the files is deleted.
  EACH(file, files)
    if (!strpbrk(*file, "=;|"))
      append_format(&text, "\n%s:\n", escape(*file, true));
  write_whole_file(path, bytes_in(text));
}

static void refuse_among(const char *path, StringList files, const char *role) {
  FileIdentity identity = path ? identify_file(path) : (FileIdentity){0};
  EACH(file, files)
    if (identity.inode && is_same_file(identify_file(*file), identity))
      fatal("%s is both an input and %s", *file, role);
}

static void claim_path(Map *written, const char *path) {
  const char *full = format("%s/%s", real_path(path_beside(path, ".")), base_name(path));
  if ((*map_slot(written, text_of(full)))++ && !starts_with(full, "/dev/"))
    fatal("%s is named for two things that the link writes", path);
}

// Objects and libraries were compared with the output as they were opened, which is cheaper.
void protect_inputs(const Inputs *inputs, const Resolution *resolution,
                    const ExportPolicy *policy) {
  const Options *options = policy->options;
  Files texts = {0};
  add_all(&texts, inputs->script.included);
  add_all(&texts, policy->files);
  add_all(&texts, options->response_files);
  add_all(&texts, list_lists(options));
  u64 size = identify_file(options->output).size;
  for (UnitId id = 0; id < resolution->unit_count; id++)
    if (resolution->units[id].file->origin.bytes.size == size)
      add(&texts, resolution->units[id].file->origin.holder);
  refuse_among(options->output, texts.paths, "the output");

  StringList reports = STRINGS(map_path(options), options->reproduce);
  PathList others = list_side_outputs((Options *)options);
  EACH(path, others)
    PUSH(&reports, **path);
  Map written = {0};
  claim_path(&written, options->output);
  EACH(path, reports)
    if (*path && !equal(*path, "-")) {
      claim_path(&written, *path);
      refuse_among(*path, options->response_files, "a report");
      refuse_among(*path, list_files_read(inputs, resolution, policy), "a report");
      check_writable(*path);
    }
}
