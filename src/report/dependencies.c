// The rule has the form that compilers write under -MP, which make and ninja both read.
#include "report/dependencies.h"

#include "base/diagnostics.h"
#include "base/file.h"
#include "base/map.h"
#include "base/output_file.h"

static void add(StringSet *files, const char *path) {
  if (path)
    add_to_set(files, path);
}

static void add_all(StringSet *files, StringList paths) {
  EACH(path, paths)
    add(files, *path);
}

StringList list_other_files_read(const Inputs *inputs, const ExportPolicy *policy) {
  const Options *options = policy->options;
  StringSet files = {0};
  add_all(&files, inputs->script.included);
  add_all(&files, policy->files);
  add_all(&files, STRINGS(options->retained_symbols, options->symbol_order, options->call_order));
  add_all(&files, list_plugin_inputs(&options->lto));
  return files.list;
}

StringList list_files_read(const Inputs *inputs, const Resolution *resolution,
                           const ExportPolicy *policy) {
  StringSet files = {0};
  EACH(source, inputs->sources)
    add(&files, source->path);
  FileIdentity output = identify_file(policy->options->output);
  for (UnitId id = 0; id < resolution->unit_count; id++) {
    const Origin *origin = &resolution->units[id].file->origin;
    add(&files, origin->holder);
    if (resolution->units[id].is_indirect && !is_same_file(identify_file(origin->path), output))
      add(&files, origin->path);
  }
  add_all(&files, inputs->scripts);
  add_all(&files, list_other_files_read(inputs, policy));
  return files.list;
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
  write_file_or_print(path, bytes_in(text));
}
