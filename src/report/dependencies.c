// The rule has the form that compilers write under -MP, which make and ninja both read.
#include "report/dependencies.h"

#include "base/diagnostics.h"
#include "base/map.h"
#include "base/output_file.h"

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

StringList list_files_read(const Inputs *inputs, const Resolution *resolution,
                           const Options *options) {
  Files files = {0};
  EACH(source, inputs->sources)
    add(&files, source->path);
  for (UnitId id = 0; id < resolution->unit_count; id++)
    add(&files, resolution->units[id].file->origin.holder);
  add_all(&files, inputs->scripts);
  add_all(&files, inputs->script.included);
  add_all(&files, options->version_scripts);
  add_all(&files, options->dynamic_lists);
  return files.paths;
}

// Backslashes are ordinary, except before a character that one would escape.
static const char *escape(const char *path, bool is_target) {
  Buffer text = {0};
  u32 backslashes = 0;
  for (const char *at = path; *at; at++) {
    bool is_special = strchr(" \t#:", *at) || (is_target && *at == '%');
    for (u32 i = 0; is_special && i <= backslashes; i++)
      PUSH(&text, '\\');
    if (*at == '$')
      PUSH(&text, '$');
    PUSH(&text, *at);
    backslashes = *at == '\\' ? backslashes + 1 : 0;
  }
  if (backslashes || strpbrk(path, "\n;=|"))
    fatal("--dependency-file: a makefile cannot name the file '%s'", path);
  return copy_text((Text){(const char *)text.items, text.count});
}

void write_dependency_file(const char *path, const char *output, StringList files) {
  Buffer text = {0};
  append_format(&text, "%s:", escape(output, true));
  EACH(file, files)
    append_format(&text, " \\\n  %s", escape(*file, false));
  append_format(&text, "\n");
  // These keep make from failing when one of the files is deleted.
  EACH(file, files)
    append_format(&text, "\n%s:\n", escape(*file, true));
  write_text_file(path, text);
}
