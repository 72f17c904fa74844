// Files that are named by path are opened in parallel. The command line is then walked in order,
// since a script can change what a later search finds.
#include "elf/input/inputs.h"

#include "base/diagnostics.h"
#include "base/file.h"
#include "base/map.h"
#include "base/parallel.h"
#include "elf/input/archive.h"
#include "elf/input/search.h"
#include "script/script.h"

enum { DEEPEST_NESTING = 16 };

typedef struct {
  Inputs *inputs;
  FileIdentity output;
  u32 position; // orders errors
  u32 depth;    // of scripts within scripts
} Walk;

// A file, and its kind unless it is a script or nothing that weld knows.
typedef struct {
  const char *path;
  Bytes bytes;
  int error;
  bool is_source, is_bitcode;
  SourceKind kind;
} Opened;

static Opened classify(const char *path, Bytes bytes) {
  Opened file = {path, bytes, .is_source = true, .kind = SOURCE_OBJECT};
  if (is_archive(bytes))
    file.kind = SOURCE_ARCHIVE;
  else if (!bytes_start_with(bytes, ELFMAG))
    file.is_source = file.is_bitcode = is_llvm_bitcode(bytes);
  else if (bytes.size >= sizeof(ElfHeader) && ((const ElfHeader *)bytes.data)->type == ET_DYN)
    file.kind = SOURCE_SHARED;
  return file;
}

static void add_source(Walk *walk, Opened file, const char *given_name, InputMode mode) {
  Inputs *inputs = walk->inputs;
  if (file.kind == SOURCE_SHARED && mode.static_only) {
    report_error(walk->position, "%s: a static link cannot use a shared library", file.path);
    return;
  }
  u32 own = 0;
  u32 *number =
      file.kind == SOURCE_OBJECT ? &own : map_slot(&inputs->libraries, text_of(file.path));
  if (!*number) {
    PUSH(&inputs->sources,
         (Source){file.kind, file.path, file.bytes, given_name, .is_bitcode = file.is_bitcode});
    *number = inputs->sources.count;
    inputs->total_size += file.kind == SOURCE_SHARED ? 0 : file.bytes.size;
  }
  bool whole = file.kind == SOURCE_ARCHIVE && mode.whole_archive;
  bool optional =
      file.kind == SOURCE_ARCHIVE ? !whole : file.kind == SOURCE_SHARED && mode.as_needed;
  inputs->sources.items[*number - 1].ever_whole |= whole;
  inputs->sources.items[*number - 1].ever_optional |= optional;
  PUSH(&inputs->items, (Item){ITEM_SOURCE, *number - 1, optional});
}

static void add_file(Walk *walk, Opened file, const char *given_name, InputMode mode);

static void add_found(Walk *walk, Found found, const char *name, InputMode mode,
                      const char *script) {
  if (found.path) {
    const char *given_name = starts_with(name, "-l") ? base_name(found.path) : name;
    add_file(walk, classify(found.path, found.bytes), given_name, mode);
    return;
  }
  report_error(walk->position, "%s%scannot find %s%s", script, *script ? ": " : "", name,
               found.passed_over ? format(" (%s is not for %s)", found.passed_over,
                                          walk->inputs->search.target->name)
                                 : "");
}

static void add_script_input(Walk *walk, const ScriptInput *input, const char *script,
                             InputMode mode) {
  if (input->kind != SCRIPT_FILE) {
    ItemKind kind = input->kind == SCRIPT_GROUP_START ? ITEM_GROUP_START : ITEM_GROUP_END;
    PUSH(&walk->inputs->items, (Item){.kind = kind});
    return;
  }
  mode.as_needed |= input->as_needed;
  Found found = starts_with(input->name, "-l")
                    ? find_library(&walk->inputs->search, input->name + 2, mode.static_only)
                    : find_script_input(&walk->inputs->search, input->name, script);
  add_found(walk, found, input->name, mode, script);
}

static void add_script(Walk *walk, const char *path, const char *text, InputMode mode) {
  if (++walk->depth > DEEPEST_NESTING)
    fatal("%s: scripts nest more than %d deep; does it name itself?", path, DEEPEST_NESTING);
  PUSH(&walk->inputs->scripts, path);
  Script script = parse_script(text, path);
  if (script.sections.count)
    fatal("%s: SECTIONS is not supported in a script that is given as an input", path);
  if (script.format && !equal(script.format, walk->inputs->search.target->format))
    fatal("%s: the script is for %s, not %s", path, script.format,
          walk->inputs->search.target->format);
  EACH(folder, script.search_paths)
    add_search_folder(&walk->inputs->search, *folder);
  EACH(input, script.inputs)
    add_script_input(walk, input, path, mode);
  walk->depth--;
}

static void add_file(Walk *walk, Opened file, const char *given_name, InputMode mode) {
  const char *text = file.is_source || file.error ? NULL : bytes_as_string(file.bytes);
  if (file.error)
    report_error(walk->position, "cannot open %s: %s", file.path, strerror(file.error));
  else if (file.bytes.size == walk->output.size &&
           is_same_file(identify_file(file.path), walk->output))
    report_error(walk->position, "%s is both an input and the output", file.path);
  else if (file.is_source)
    add_source(walk, file, given_name, mode);
  else if (text)
    add_script(walk, file.path, text, mode);
  else
    report_error(walk->position, "%s: file format not recognised", file.path);
}

typedef struct {
  const InputArgument *arguments;
  Opened *files;
} Opening;

static void open_paths(void *job, u32 begin, u32 end) {
  const Opening *opening = job;
  for (u32 i = begin; i < end; i++) {
    if (opening->arguments[i].kind != INPUT_PATH)
      continue;
    const char *path = opening->arguments[i].name;
    Bytes bytes = {0};
    int error = read_file(path, &bytes);
    opening->files[i] = error ? (Opened){path, .error = error} : classify(path, bytes);
  }
}

static void add_argument(Walk *walk, const InputArgument *argument, Opened opened) {
  switch (argument->kind) {
  case INPUT_PATH:
    add_file(walk, opened, argument->name, argument->mode);
    break;
  case INPUT_LIBRARY:
    add_found(walk, find_library(&walk->inputs->search, argument->name, argument->mode.static_only),
              format("-l%s", argument->name), argument->mode, "");
    break;
  case INPUT_GROUP_START:
    PUSH(&walk->inputs->items, (Item){.kind = ITEM_GROUP_START});
    break;
  case INPUT_GROUP_END:
    PUSH(&walk->inputs->items, (Item){.kind = ITEM_GROUP_END});
    break;
  }
}

Inputs open_inputs(const Options *options, const Target *target) {
  Opening opening = {options->inputs.items, NEW_ARRAY(Opened, options->inputs.count)};
  parallel_ranges(options->inputs.count, 32, open_paths, &opening);

  Inputs inputs = {.search = make_search_path(options, target)};
  Walk walk = {&inputs, .output = identify_file(options->output)};
  for (; walk.position < options->inputs.count; walk.position++)
    add_argument(&walk, &opening.arguments[walk.position], opening.files[walk.position]);
  return inputs;
}

// GNU ld ignores these requests, so one that cannot be met must not fail a link that needs no more.
void add_dependent_library(Inputs *inputs, const char *name, const char *asker,
                           const Options *options) {
  if ((*map_slot(&inputs->requested, text_of(name)))++)
    return;
  Found found = find_library(&inputs->search, name, options->final_mode.static_only);
  if (!found.path)
    found = find_script_input(&inputs->search, name, "");
  Walk walk = {inputs, .output = identify_file(options->output)};
  InputMode mode = options->final_mode;
  mode.whole_archive = false;
  if (!found.path)
    report_warning(0, "%s: cannot find the library %s, which it asks for", asker, name);
  else if (!map_get(&inputs->libraries, text_of(found.path)))
    add_file(&walk, classify(found.path, found.bytes), base_name(found.path), mode);
}
