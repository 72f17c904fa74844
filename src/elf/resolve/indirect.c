// Libraries that are only needed by others take part in resolution, but only to say what they
// mention.
#include "elf/resolve/indirect.h"

#include "base/diagnostics.h"
#include "base/file.h"
#include "base/parallel.h"
#include "elf/input/needed.h"

static const NamedFile *find_on_command_line(const Catalog *catalog, const char *name) {
  for (u32 i = 0; i < catalog->inputs->sources.count; i++) {
    const Source *source = source_at(catalog, i);
    if (source->kind != SOURCE_SHARED)
      continue;
    const NamedFile *named = read_candidate(catalog, catalog->shelves[i].first_candidate);
    const SharedInfo *shared = named->file->shared;
    if (shared && equal(shared->soname ? shared->soname : base_name(source->path), name))
      return named;
  }
  return NULL;
}

const NamedFile *read_needed_library(const Catalog *catalog, const Options *options,
                                     const InputFile *needer, const char *name) {
  const NamedFile *known = find_on_command_line(catalog, name);
  if (known)
    return known;
  Found found = find_needed_library(options, &catalog->inputs->search, needer, name);
  InputFile *file =
      found.path ? parse_file((Origin){found.path, .bytes = found.bytes}, &catalog->rules) : NULL;
  if (!file || !file->shared) {
    report_warning(0, "cannot find %s, which %s needs; name its folder with -rpath or -rpath-link",
                   name, file_name(needer));
    return NULL;
  }
  NamedFile *named = NEW(NamedFile);
  *named = name_file(catalog->interner, file);
  return named;
}

typedef struct {
  const Resolution *resolution;
  const ExportPolicy *policy;
  IdList *unmet; // by unit
} Job;

static bool is_provided(const Job *job, SymbolId id) {
  const Binding *binding = &job->resolution->bindings[id];
  return binding->traits & DEFINED_BY_SHARED ||
         (is_defined_here(binding) && exposure_of(job->policy, job->resolution, id).exported);
}

static void find_unmet(void *context, UnitId number) {
  const Job *job = context;
  const Unit *unit = &job->resolution->units[number];
  for (u32 i = 0; unit->file->shared && i < unit->named->count; i++) {
    if (role_at(unit->named, i) != ROLE_SHARED_REFERENCE || is_provided(job, unit->symbols[i]))
      continue;
    Text name = split_version(name_of(job->resolution, unit->symbols[i])).base;
    if (!starts_with(name.data, "__start_") && !starts_with(name.data, "__stop_") &&
        !lets_stay_undefined(job->policy->options, name))
      PUSH(&job->unmet[number], unit->symbols[i]);
  }
}

// The loader lets a reference with no version have an old one, if that is all there is.
static const bool *find_versioned_names(const Job *job) {
  const Resolution *resolution = job->resolution;
  bool *has_any_version = NEW_ARRAY(bool, resolution->name_limit);
  for (SymbolId id = 1; id < resolution->symbol_limit; id++) {
    NameId base = plain_name_of(resolution->interner, resolution->bindings[id].name);
    has_any_version[base] |= base && is_provided(job, id);
  }
  return has_any_version;
}

static void report_unmet(const Job *job, UnitId user, SymbolId id) {
  const Resolution *resolution = job->resolution;
  const Binding *binding = &resolution->bindings[id];
  const char *cause = is_defined_here(binding)
                          ? format("\n  %s defines it, but it is hidden",
                                   file_name(resolution->units[binding->unit].file))
                          : "";
  undefined_reporter(job->policy->options)(id, "undefined symbol: %s\n  referenced by %s%s",
                                           demangle(name_of(resolution, id)),
                                           file_name(resolution->units[user].file), cause);
}

void check_library_references(const Resolution *resolution, const ExportPolicy *policy) {
  if (!checks_libraries(policy->options) || !resolution->has_shared ||
      !resolution->selection.knows_all_libraries)
    return;
  Job job = {resolution, policy, NEW_ARRAY(IdList, resolution->unit_count)};
  parallel_for(resolution->unit_count, find_unmet, &job);
  const bool *has_any_version = NULL;
  for (UnitId user = 0, errors = 0; user < resolution->unit_count; user++)
    EACH(id, job.unmet[user]) {
      has_any_version = has_any_version ? has_any_version : find_versioned_names(&job);
      if (!has_any_version[resolution->bindings[*id].name] && errors++ <= most_errors_shown())
        report_unmet(&job, user, *id);
    }
}
