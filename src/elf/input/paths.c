// Lists the paths that an ELF link reads, then those that it writes, and has them compared.
#include "elf/input/paths.h"

#include "base/file.h"
#include "base/map.h"
#include "elf/input/inputs.h"
#include "elf/report/map.h"
#include "elf/symbols/exports.h"
#include "input/protect.h"

static void add_path(StringSet *files, const char *path) {
  if (path)
    add_to_set(files, path);
}

static void add_paths(StringSet *files, StringList paths) {
  EACH(path, paths)
    add_path(files, *path);
}

// Lists the files that were not opened as inputs, such as version scripts and ordering files.
static StringList list_auxiliary_files(const Link *link) {
  const ElfOptions *options = link->options;
  StringSet files = {0};
  add_paths(&files, link->inputs->script.included);
  add_paths(&files, link->inputs->remaps.files);
  add_paths(&files, link->policy->files);
  add_paths(&files, STRINGS(options->retain_symbols_file, options->symbol_ordering_file,
                            options->call_graph_ordering_file));
  add_paths(&files, list_plugin_inputs(&options->common.lto));
  return files.list;
}

static StringSet list_all_but_import_library(const Link *link) {
  const Resolution *resolution = link->resolution;
  StringSet files = {0};
  EACH(source, link->inputs->list.sources)
    add_path(&files, source->path);
  FileIdentity output = identify_file(link->options->common.output);
  for (FileId id = 0; id < resolution->file_count; id++) {
    const Origin *origin = &resolution->files[id].file->origin;
    add_path(&files, origin->disk_path);
    if (resolution->files[id].is_indirect && !is_same_file(identify_file(origin->path), output))
      add_path(&files, origin->path);
  }
  add_paths(&files, link->inputs->scripts);
  add_paths(&files, list_auxiliary_files(link));
  return files;
}

StringList list_files_read(const Link *link) {
  StringSet files = list_all_but_import_library(link);
  if (link->target->gateways && !is_relocatable(link->options))
    add_path(&files, link->options->in_implib);
  return files.list;
}

static StringList list_side_output_files(const ElfOptions *options) {
  StringList all = join_lists(
      STRINGS(map_path(options), options->separate_debug_file, options->print_symbol_order),
      list_side_outputs(&options->common));
  StringList paths = {0};
  EACH(path, all)
    if (*path && !equal(*path, "-"))
      PUSH(&paths, *path);
  return paths;
}

void check_written_paths(const ElfOptions *options) {
  StringList paths = list_side_output_files(options);
  if (options->writes_implib)
    PUSH(&paths, options->out_implib);
  check_side_outputs(options->common.output, paths);
}

// Lists the inputs that may yet be the output. The objects and libraries of the command line were
// compared with it as they were opened, which is cheaper. Of the other linked files, such as the
// members of thin archives, only one of the output's size can be the output.
static StringList list_unchecked_inputs(const Link *link) {
  const CommonOptions *options = &link->options->common;
  StringList paths = list_auxiliary_files(link);
  EACH(path, options->response_files)
    PUSH(&paths, *path);
  if (link->options->in_implib)
    PUSH(&paths, link->options->in_implib);
  u64 size = identify_file(options->output).size;
  EACH_FILE(linked, link->resolution) {
    const Origin *origin = &linked->file->origin;
    // An indirect library may rightly be the previous version of the library that is being made.
    if (origin->bytes.size == size && origin->disk_path && !linked->is_indirect)
      PUSH(&paths, origin->disk_path);
  }
  return paths;
}

void protect_inputs(const Link *link) {
  const ElfOptions *options = link->options;
  // A script's OUTPUT command may have changed the paths since they were first checked, and the
  // target may have added one.
  if (link->inputs->script.output || options->writes_implib)
    check_written_paths(options);
  ArchiveList archives = {0};
  for (u32 i = 0; i < link->lazy->source_count; i++)
    if (source_at(link->lazy, i)->kind == SOURCE_ARCHIVE)
      PUSH(&archives, &link->lazy->sources[i].archive);
  check_output_is_not_input(options->common.output, list_unchecked_inputs(link), archives);

  StringList side_outputs = list_side_output_files(options);
  if (side_outputs.count)
    check_side_outputs_are_not_inputs(
        side_outputs, join_lists(options->common.response_files, list_files_read(link)), archives,
        "a report");
  // The new import library may replace the one that --in-implib names.
  if (options->writes_implib)
    check_side_outputs_are_not_inputs(
        STRINGS(options->out_implib),
        join_lists(options->common.response_files, list_all_but_import_library(link).list),
        archives, "the import library");
}
