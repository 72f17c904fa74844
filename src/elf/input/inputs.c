// Building the list of inputs. The files that are named by path are opened first, in parallel. The
// arguments are then handled in order, since a script's SEARCH_DIR can change what a later search
// finds.
#include "elf/input/inputs.h"

#include "base/diagnostics.h"
#include "base/file.h"
#include "base/map.h"
#include "base/parallel.h"
#include "base/reproduce.h"
#include "elf/input/search.h"
#include "elf/script/default_script.h"
#include "elf/script/script.h"
#include "input/archive.h"

#include <assert.h>
#include <stdio.h>

enum { DEEPEST_NESTING = 16 };

// Every rule for remapping applies to the names in a script, wherever its option is.
#define AFTER_ALL_ARGUMENTS UINT32_MAX

// A file name without wildcards in a script's rule, such as `start.o(.text)`.
typedef struct {
  FilePattern *pattern;
  const char *path; // The file that was found for it, or NULL.
  const char *script;
} RuleFile;

typedef struct {
  Inputs *inputs;
  const ElfOptions *options;
  FileIdentity output;
  u32 position; // The current argument's index, by which errors are sorted.
  u32 depth;    // How deeply the current script is nested.

  bool describes_memory; // Whether a -T script has MEMORY or PHDRS.
  VEC(RuleFile) rule_files;
  // The base names of the files that rules have added. Such a file is linked at the script's
  // position, even if a later argument names it.
  Map named_by_rules;
  // These map a base name and a FileIdentity to the last source that has it, as an index plus one.
  // They are filled on demand.
  Map by_base_name, by_identity;
  u32 sources_indexed;
  u32 missing_libraries;
} InputReader;

// A file that has been opened. `is_source` is false for a script or an unknown format.
typedef struct {
  const char *path;
  Bytes bytes;
  int error;
  bool is_source, is_bitcode;
  SourceKind kind;
  Treatment treatment;
} OpenedFile;

static InputReader new_reader(Inputs *inputs, const ElfOptions *options) {
  return (InputReader){inputs, options, .output = identify_file(options->common.output)};
}

static OpenedFile classify(const char *path, Bytes bytes) {
  OpenedFile file = {.path = path, .bytes = bytes, .is_source = true, .kind = SOURCE_OBJECT};
  if (is_archive(bytes))
    file.kind = SOURCE_ARCHIVE;
  else if (!bytes_start_with(bytes, ELFMAG))
    file.is_source = file.is_bitcode = is_llvm_bitcode(bytes);
  else if (bytes.size >= offsetof(ElfEhdr, e_machine) &&
           ((const ElfEhdr *)bytes.data)->e_type == ET_DYN)
    file.kind = SOURCE_SHARED;
  return file;
}

static OpenedFile open_path(const char *path) {
  Bytes bytes = {0};
  int error = read_input(path, &bytes);
  return error ? (OpenedFile){path, .error = error} : classify(path, bytes);
}

static void add_source(InputReader *reader, OpenedFile file, const char *given_name,
                       InputMode mode) {
  Inputs *inputs = reader->inputs;
  if (file.kind == SOURCE_SHARED && mode.bstatic) {
    report_error(reader->position, "%s: a static link cannot use a shared library", file.path);
    return;
  }
  // A library that is named twice is one source. An object is a new source each time.
  u32 own = 0;
  u32 *number =
      file.kind == SOURCE_OBJECT ? &own : map_slot(&inputs->libraries, text_of(file.path));
  if (!*number) {
    PUSH(&inputs->list.sources, (InputSource){.kind = file.kind,
                                              .path = file.path,
                                              .bytes = file.bytes,
                                              .is_bitcode = file.is_bitcode});
    PUSH(&inputs->source_options, (SourceOptions){given_name, .treatment = file.treatment});
    assert(inputs->source_options.count == inputs->list.sources.count);
    *number = inputs->list.sources.count;
    inputs->total_size += file.kind == SOURCE_SHARED ? 0 : file.bytes.size;
  }
  bool whole = file.kind == SOURCE_ARCHIVE && mode.whole_archive;
  bool is_lazy = file.kind == SOURCE_SHARED
                     ? mode.as_needed
                     : (file.kind == SOURCE_ARCHIVE || mode.start_lib) && !mode.whole_archive;
  InputSource *source = &inputs->list.sources.items[*number - 1];
  inputs->source_options.items[*number - 1].copy_dt_needed_entries |=
      file.kind == SOURCE_SHARED && mode.copy_dt_needed_entries;
  source->ever_whole_archive |= whole;
  source->ever_lazy |= is_lazy;
  PUSH(&inputs->list.items, (InputItem){ITEM_SOURCE, *number - 1, is_lazy});
}

static void add_file(InputReader *reader, OpenedFile file, const char *given_name, InputMode mode);

static Text identity_of(const char *path) {
  FileIdentity file = identify_file(locate_input(path));
  return (Text){(const char *)NEW_COPY(file), file.inode ? offsetof(FileIdentity, size) : 0};
}

static const InputSource *look_up_source(InputReader *reader, const Map *map, Text key) {
  const InputList *list = &reader->inputs->list;
  while (reader->sources_indexed < list->sources.count) {
    const char *path = list->sources.items[reader->sources_indexed++].path;
    *map_slot(&reader->by_base_name, text_of(base_name(path))) = reader->sources_indexed;
    *map_slot(&reader->by_identity, identity_of(path)) = reader->sources_indexed;
  }
  u32 number = key.size ? map_get(map, key) : 0;
  return number ? &list->sources.items[number - 1] : NULL;
}

// Returns the source that is the same file as `path`, however each is spelt, or NULL.
static const InputSource *find_source(InputReader *reader, const char *path) {
  return look_up_source(reader, &reader->by_identity, identity_of(path));
}

static void add_found(InputReader *reader, FoundFile found, const char *name, InputMode mode,
                      const char *script) {
  const SearchPath *search = &reader->inputs->search;
  if (found.path) {
    const char *given_name = starts_with(name, "-l") ? base_name(found.path) : name;
    add_file(reader, classify(found.path, found.bytes), given_name, mode);
    return;
  }
  // Looking for a similar file reads every folder, so only the first few errors get that hint.
  enum { MOST_EXPLAINED = 20 };
  const char *cause = starts_with(name, "-l") && reader->missing_libraries++ < MOST_EXPLAINED
                          ? explain_missing_library(search, name + 2)
                          : "";
  if (found.skipped)
    cause = format(" (%s is not for %s)", found.skipped, search->target->name);
  report_error(reader->position, "%s%scannot find %s%s", script, *script ? ": " : "", name, cause);
}

// Works like remapped_name, and says what it does under --verbose.
static const char *remap(const InputReader *reader, const char *name, u32 position) {
  const Remap *rule = find_remap(&reader->inputs->remaps, name, position);
  if (rule && reader->options->verbose && rule->replacement)
    printf("remap input file '%s' to '%s' based upon pattern '%s'\n", name, rule->replacement,
           rule->pattern);
  else if (rule && reader->options->verbose)
    printf("remove input file '%s'\n", name);
  return rule ? rule->replacement : name;
}

// For -lNAME, GNU ld remaps NAME, and lld remaps the path that the search finds. weld tries the
// first, and then the second.
static void add_library(InputReader *reader, const char *given, InputMode mode,
                        const char *script) {
  u32 position = *script ? AFTER_ALL_ARGUMENTS : reader->position;
  const char *name = remap(reader, given, position);
  if (!name)
    return;
  FoundFile found = find_library(&reader->inputs->search, name, mode.bstatic);
  const char *path = found.path && name == given ? remap(reader, found.path, position) : found.path;
  if (path == found.path)
    add_found(reader, found, format("-l%s", name), mode, script);
  else if (path)
    add_file(reader, open_path(path), base_name(path), mode);
}

static void move_last_item_to_front(Inputs *inputs) {
  InputItem *items = inputs->list.items.items;
  u32 others = inputs->list.items.count - 1;
  InputItem last = items[others];
  memmove(items + 1, items, others * sizeof last);
  items[0] = last;
}

// A file that a rule names joins the link, unless it is there already. Unlike INPUT, a rule looks
// in the current folder first. A missing file is no error yet, since the name may be that of an
// archive member.
static void add_rule_file(InputReader *reader, ScriptInput input, const char *script,
                          InputMode mode) {
  FoundFile found = find_script_input(&reader->inputs->search, input.name,
                                      input_exists(input.name) ? "" : script);
  PUSH(&reader->rule_files, (RuleFile){input.pattern, found.path, script});
  if (!found.path || is_archive(found.bytes) || find_source(reader, found.path))
    return;
  *map_slot(&reader->named_by_rules, text_of(base_name(found.path))) = 1;
  add_found(reader, found, input.name, mode, script);
}

// Gives a rule the path by which the link knows its file. If the file does not exist, but the link
// has one of that name in another folder, the rule would silently match nothing. That is an error.
static void resolve_rule_file(InputReader *reader, const RuleFile *named) {
  const char *name = named->pattern->name.pattern;
  const InputSource *source = named->path ? find_source(reader, named->path) : NULL;
  named->pattern->path = source ? source->path : NULL;
  const InputSource *same_name =
      named->path ? NULL : look_up_source(reader, &reader->by_base_name, text_of(base_name(name)));
  if (same_name)
    report_error(reader->position,
                 "%s: cannot find %s, which an input section description names\n  the link has %s; "
                 "to take it from any folder, write */%s",
                 named->script, name, same_name->path, base_name(name));
}

static void add_script_file(InputReader *reader, ScriptInput input, const char *script,
                            InputMode mode) {
  input.name = remap(reader, input.name, AFTER_ALL_ARGUMENTS);
  if (input.name && input.kind == SCRIPT_FILE_IN_RULE)
    add_rule_file(reader, input, script, mode);
  else if (input.name)
    add_found(reader, find_script_input(&reader->inputs->search, input.name, script), input.name,
              mode, script);
}

static void add_script_input(InputReader *reader, ScriptInput input, const char *script,
                             InputMode mode) {
  Inputs *inputs = reader->inputs;
  if (input.kind == SCRIPT_GROUP_START || input.kind == SCRIPT_GROUP_END) {
    PUSH(&inputs->list.items,
         (InputItem){.kind = input.kind == SCRIPT_GROUP_START ? ITEM_GROUP_START : ITEM_GROUP_END});
    return;
  }
  mode.as_needed |= input.as_needed;
  mode.start_lib |= input.is_lazy;
  mode.is_binary = input.is_binary;
  u32 count = inputs->list.items.count;
  if (input.kind != SCRIPT_FILE_IN_RULE && starts_with(input.name, "-l"))
    add_library(reader, input.name + 2, mode, script);
  else
    add_script_file(reader, input, script, mode);
  if (input.kind == SCRIPT_STARTUP_FILE && inputs->list.items.count > count)
    move_last_item_to_front(inputs);
}

static void add_script(InputReader *reader, typeof(parse_script) *parse, const char *path,
                       const char *text, InputMode mode) {
  if (++reader->depth > DEEPEST_NESTING)
    fatal("%s: scripts nest more than %d deep; does it name itself?", path, DEEPEST_NESTING);
  if (reader->depth > 1)
    count_inclusion(path, text);
  PUSH(&reader->inputs->scripts, path);
  Script *script = &reader->inputs->script;
  u32 first_folder = script->search_paths.count, first_input = script->inputs.count;
  script->enable_linker_version = mode.enable_linker_version;
  parse(script, text, path, reader->inputs->search.folders);
  for (u32 i = first_folder; i < script->search_paths.count; i++)
    add_search_folder(&reader->inputs->search, script->search_paths.items[i]);
  // A script among these inputs appends more, and handles those itself. So the end is fixed first.
  for (u32 i = first_input, end = script->inputs.count; i < end; i++)
    add_script_input(reader, script->inputs.items[i], path, mode);
  reader->depth--;
}

static void add_named_script(InputReader *reader, typeof(parse_script) *parse, const char *name,
                             InputMode mode) {
  const char *path = find_script(&reader->inputs->search, name);
  if (is_same_file(identify_file(path), reader->output))
    fatal("%s is both an input and the output", path);
  add_script(reader, parse, path, read_text_file(path, "linker script"), mode);
}

// Adds a script from -T or -dT. It replaces the default layout only if it has a layout of its own,
// and does not merely name files, assign symbols or use INSERT.
static void add_layout_script(InputReader *reader, const char *name, InputMode mode) {
  Script *script = &reader->inputs->script;
  u32 first = script->statements.count,
      regions_and_phdrs = script->regions.count + script->phdrs.count;
  add_named_script(reader, parse_script, name, mode);
  if (has_layout_from(script, first)) {
    script->has_own_layout = true;
    script->first_movable = script->statements.count;
  }
  reader->describes_memory |= script->regions.count + script->phdrs.count > regions_and_phdrs;
}

static void add_file(InputReader *reader, OpenedFile file, const char *given_name, InputMode mode) {
  if (mode.is_binary && file.kind != SOURCE_ARCHIVE)
    file = (OpenedFile){.path = file.path,
                        .bytes = file.bytes,
                        .error = file.error,
                        .is_source = true,
                        .treatment = TAKE_AS_BINARY};
  const char *text = file.is_source || file.error ? NULL : bytes_as_string(file.bytes);
  if (file.error)
    report_error(reader->position, "cannot open %s: %s", file.path, strerror(file.error));
  else if (file.bytes.size == reader->output.size &&
           is_same_file(identify_file(file.path), reader->output))
    report_error(reader->position, "%s is both an input and the output", file.path);
  else if (file.is_source)
    add_source(reader, file, given_name, mode);
  else if (file.bytes.size && file.bytes.size < SELFMAG && *file.bytes.data == ELFMAG0)
    report_error(reader->position, "%s: the file is cut short", file.path);
  else if (text)
    add_script(reader, parse_script, file.path, text, mode);
  else
    report_error(reader->position, "%s: file format not recognised", file.path);
}

typedef struct {
  const InputArgument *arguments;
  const Remaps *remaps;
  OpenedFile *files;
} OpenTasks;

// A file that is remapped to nothing is left zeroed.
static void open_paths(void *context, u32 begin, u32 end) {
  const OpenTasks *tasks = context;
  for (u32 i = begin; i < end; i++) {
    if (tasks->arguments[i].kind != INPUT_PATH && tasks->arguments[i].kind != INPUT_JUST_SYMBOLS)
      continue;
    const char *path = remapped_name(tasks->remaps, tasks->arguments[i].name, i);
    if (path)
      tasks->files[i] = open_path(path);
  }
}

static void add_argument(InputReader *reader, const InputArgument *argument, OpenedFile opened) {
  switch (argument->kind) {
  case INPUT_PATH:
    if (remap(reader, argument->name, reader->position) &&
        (!map_get(&reader->named_by_rules, text_of(base_name(opened.path))) ||
         !find_source(reader, opened.path)))
      add_file(reader, opened, opened.path, argument->mode);
    break;
  case INPUT_LIBRARY:
    add_library(reader, argument->name, argument->mode, "");
    break;
  case INPUT_SCRIPT:
    add_layout_script(reader, argument->name, argument->mode);
    break;
  case INPUT_DEFINITION:
    parse_definition(&reader->inputs->script, argument->name);
    break;
  case INPUT_JUST_SYMBOLS:
    if (remap(reader, argument->name, reader->position))
      add_file(reader,
               (OpenedFile){.path = opened.path,
                            .bytes = opened.bytes,
                            .error = opened.error,
                            .is_source = true,
                            .treatment = TAKE_JUST_SYMBOLS},
               opened.path, (InputMode){0});
    break;
  case INPUT_REMAP:
  case INPUT_REMAP_FILE:
    break;
  case INPUT_GROUP_START:
    PUSH(&reader->inputs->list.items, (InputItem){.kind = ITEM_GROUP_START});
    break;
  case INPUT_GROUP_END:
    PUSH(&reader->inputs->list.items, (InputItem){.kind = ITEM_GROUP_END});
    break;
  }
}

// The target comes from -m, or else from the first file that has one, or else from --oformat.
static const Target *choose_target(const ElfOptions *options, const OpenedFile *files) {
  const Target *target = NULL;
  for (u32 i = 0; i < options->inputs.count && !target && !options->emulation; i++)
    if (files[i].is_source && !options->inputs.items[i].mode.is_binary)
      target = target_of_file(files[i].path, files[i].bytes);
  if (!target && !options->emulation && options->oformat)
    target = target_of_format(options->oformat);
  if (target && target->with_loader && options->dynamic_linker)
    target = target->with_loader;
  return target && may_be_inferred(target) ? target : find_target(options->emulation);
}

// If no -T script has a layout, the -dT script is used, or else the built-in one. The built-in
// script assigns no memory regions or segments, so it is not added to a script that has only MEMORY
// or PHDRS. All sections are then orphans.
static void complete_layout(InputReader *reader, const Target *target) {
  Script *script = &reader->inputs->script;
  if (reader->options->default_script && !script->has_own_layout)
    add_layout_script(reader, reader->options->default_script, reader->options->final_mode);
  script->has_own_layout |= reader->describes_memory && !script->has_insertions;
  u32 first_built_in = script->statements.count;
  if (!script->has_own_layout)
    parse_script(script, default_script(reader->options, target), "the built-in linker script",
                 (StringList){0});
  finish_script(script, first_built_in);
  if (reader->options->section_ordering_file)
    add_named_script(reader, parse_section_ordering, reader->options->section_ordering_file,
                     reader->options->final_mode);
}

// By default, the IR of a fat object is used only if the link was given its compiler's plugin.
static ParseRules choose_parse_rules(const Target *target, const ElfOptions *options) {
  ParseRules rules = {target, .is_relocatable = is_relocatable(options),
                      .is_shared = is_shared(options), .lto = &options->common.lto};
  for (Compiler compiler = 0; compiler < COMPILER_COUNT; compiler++)
    rules.wants_fat_ir[compiler] = options->common.fat_lto_objects == CHOICE_DEFAULT
                                       ? options->common.lto.plugins[compiler] != NULL
                                       : options->common.fat_lto_objects == CHOICE_YES;
  return rules;
}

static Remaps read_remaps(const ElfOptions *options) {
  Remaps remaps = {0};
  for (u32 i = 0; i < options->inputs.count; i++) {
    const InputArgument *argument = &options->inputs.items[i];
    if (argument->kind == INPUT_REMAP)
      add_remap(&remaps, argument->name, i);
    else if (argument->kind == INPUT_REMAP_FILE)
      read_remap_file(&remaps, argument->name, i);
  }
  finish_glob_index(&remaps.index);
  return remaps;
}

Inputs open_inputs(const ElfOptions *options) {
  Remaps remaps = read_remaps(options);
  OpenTasks tasks = {options->inputs.items, &remaps, NEW_ARRAY(OpenedFile, options->inputs.count)};
  parallel_ranges(options->inputs.count, 32, open_paths, &tasks);

  const Target *target = choose_target(options, tasks.files);
  Inputs inputs = {.rules = choose_parse_rules(target, options),
                   .search = make_search_path(options, target),
                   .remaps = remaps};
  InputReader reader = new_reader(&inputs, options);
  for (; reader.position < options->inputs.count; reader.position++)
    add_argument(&reader, &tasks.arguments[reader.position], tasks.files[reader.position]);
  complete_layout(&reader, target);
  EACH(named, reader.rule_files)
    resolve_rule_file(&reader, named);
  return inputs;
}

// GNU ld ignores dependent libraries, so a missing one is only a warning: the link may not need it.
void add_dependent_library(Inputs *inputs, const char *name, const char *asker,
                           const ElfOptions *options) {
  if (!map_add(&inputs->requested, text_of(name)))
    return;
  FoundFile found = find_library(&inputs->search, name, options->final_mode.bstatic);
  if (!found.path)
    found = find_script_input(&inputs->search, name, "");
  InputReader reader = new_reader(inputs, options);
  InputMode mode = options->final_mode;
  mode.whole_archive = false;
  if (!found.path)
    report_warning(0, "%s: cannot find the library %s, which it asks for", asker, name);
  else if (!map_get(&inputs->libraries, text_of(found.path)))
    add_file(&reader, classify(found.path, found.bytes), base_name(found.path), mode);
}

void add_needed_library(Inputs *inputs, FoundFile found, const char *name,
                        const ElfOptions *options) {
  if (!found.path || map_get(&inputs->libraries, text_of(found.path)))
    return;
  InputReader reader = new_reader(inputs, options);
  add_file(&reader, classify(found.path, found.bytes), name,
           (InputMode){.as_needed = true, .copy_dt_needed_entries = true});
}
